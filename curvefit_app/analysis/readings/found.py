"""The values that were asked for on the Read off tab, for each curve."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from curvefit_app.analysis.curves import OUT_OF_RANGE
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.acceptance import sampled_curve_of
from curvefit_app.analysis.readings.pinned_curves import partner_of, pins_beside
from curvefit_app.analysis.units import unit_for, units_of
from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve, sample_curve
from curvefit_app.fitting.estimates import NO_RESPONSE, NOT_DETERMINED, Estimate, has_no_response
from curvefit_app.fitting.read_off.crossings import Partner
from curvefit_app.fitting.read_off.kinds import KINDS, OWN, Find
from curvefit_app.fitting.read_off.measurement import Measurement
from curvefit_app.fitting.read_off.own_values import check_names
from curvefit_app.fitting.result import Fit
from curvefit_app.memo import Memo
from curvefit_app.progress import checkpoint

NOT_FOUND = "not found"

_ALL_PAIRS = 6  # curves; more are crossed with the first alone
_KEPT = 64  # values of one curve


@dataclass(frozen=True)
class Found:
    place: int  # of its request, among the settings
    find: Find
    estimate: Estimate  # named by its label, such as "slope at 5"
    unit: str
    measurement: Measurement

    @property
    def note(self) -> str:
        return f"{self.measurement.note} {self.measurement.remark}".strip()


@dataclass(frozen=True)
class _CurveSubject:
    outcome: Outcome
    result: Result
    fit: Fit
    units: tuple[str, str]  # of x and of y

    @cached_property
    def curve(self) -> SampledCurve:
        if len(self.outcome.x) > 1:
            raise CurvefitError("This needs a curve with one x column.")
        is_own = self.fit is self.result.fit
        return sampled_curve_of(self.result) if is_own else sample_curve(self.fit)

    @property
    def data(self) -> tuple[Array, Array]:
        own = self.result.curve
        beyond = [each.rows for each in own.output.skipped if each.reason == OUT_OF_RANGE]
        wanted = np.isin(own.left_out.rows, np.concatenate([[], *beyond])) & ~own.excluded
        order = np.argsort(np.append(own.fitted.rows, own.left_out.rows[wanted]), kind="stable")
        x = np.append(own.fitted.x[0], own.left_out.x[0][wanted])
        return x[order], np.append(own.fitted.y, own.left_out.y[wanted])[order]

    @property
    def x_unit(self) -> str:
        return self.units[0] or ("%" if "%" in self.outcome.x[0].name else "")

    @property
    def partners(self) -> list[Partner]:
        outcome = self.outcome
        found = [partner_of(outcome, *each) for each in pins_beside(outcome, self.result)]
        for other in _earlier(outcome, self.result):
            if other.fit:
                found.append(Partner.of(other.curve.label, other.fit))
        if not found and len(outcome.results) == 1:
            raise CurvefitError("Pin this fit and make another, or fit two curves.")
        return found


def _earlier(outcome: Outcome, result: Result) -> tuple[Result, ...]:
    """The curves that this one is crossed with, so that each pair is given once."""
    results = outcome.results
    if len(results) <= _ALL_PAIRS:
        return results[: results.index(result)]
    return () if result is results[0] else results[:1]


def found_of(outcome: Outcome, result: Result) -> list[Found]:
    """One for each request, but for a crossing, which has one for each other curve."""
    finds = outcome.analysis.settings.readings.find
    if not finds or (fit := result.fit) is None:
        return []
    checkpoint()
    units = units_of(outcome, result.curve.y_columns)
    subject = _CurveSubject(outcome, result, fit, units)
    kept: Memo[list[Measurement]] = result.derived.get("found", lambda: Memo(_KEPT))
    pins = [(number, pin.name, pin.values) for number, pin in pins_beside(outcome, result)]
    surroundings = *pins, *_earlier(outcome, result), subject.x_unit
    found = []
    for place, find in enumerate(finds):
        unit = unit_for(KINDS[find.kind].dimension, *units)
        for each in kept.get((find, surroundings), partial(_measured, subject, find)):
            own_unit = "%" if each.is_percent else unit
            found.append(Found(place, find, _estimate(fit, find, each), own_unit, each))
    return found


def _measured(subject: _CurveSubject, find: Find) -> list[Measurement]:
    found = _attempted(subject, find)
    if not (KINDS[find.kind].follows_bands and (higher := subject.fit.one_degree_higher)):
        return found
    wider = {each.partner: each for each in _attempted(replace(subject, fit=higher), find)}
    return [_with_errors_of(wider.get(own.partner), own) for own in found]


@np.errstate(all="ignore")
def _attempted(subject: _CurveSubject, find: Find) -> list[Measurement]:
    try:
        found = KINDS[find.kind].measure(subject, find)
    except CurvefitError as error:
        return [Measurement(note=str(error))]
    return found if isinstance(found, list) else [found]


def _with_errors_of(wider: Measurement | None, own: Measurement) -> Measurement:
    if wider is None or math.isnan(wider.se + own.value):
        return own
    return replace(own, se=wider.se, low=min(wider.low, own.value), high=max(wider.high, own.value))


def _estimate(fit: Fit, find: Find, found: Measurement) -> Estimate:
    instead = ""
    if not math.isfinite(found.value):
        instead = NOT_FOUND
    elif KINDS[find.kind].dimension in ("x", None) and has_no_response(fit):
        instead = NO_RESPONSE
    elif math.isinf(found.low) or math.isinf(found.high):
        instead = NOT_DETERMINED
    label = f"{find.label} with {found.partner}" if found.partner else find.label
    if found.is_percent:
        label += " of full scale"
    if label in (*fit.solution.names, *(each.name for each in fit.solution.derived)):
        label += " (found)"  # tables have a column for each name
    value, se, low, high = map(float, (found.value, found.se, found.low, found.high))
    return Estimate(label, find.formula, value, se, low, high, math.nan, math.nan, instead)


def check_own_values(outcome: Outcome, finds: Iterable[Find]) -> None:
    """Refuse a formula with a name that none of the curves has."""
    for formula in (find.formula for find in finds if find.kind == OWN):
        if outcome.fitted:
            # Under Auto, the curve of the highest degree has every name.
            fits = (fit for _, fit in outcome.fitted)
            check_names(max(fits, key=lambda fit: len(fit.solution.names)), formula)
