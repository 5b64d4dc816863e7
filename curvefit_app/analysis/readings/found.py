"""The values that were asked for on the Read off tab, for each curve."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from curvefit_app.analysis.curves import CurveData
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.acceptance import sampled_curve_of
from curvefit_app.analysis.readings.pinned_curves import partner_of, pins_beside
from curvefit_app.analysis.units import unit_for, units_of
from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.calibration.sampled_curve import sample_curve
from curvefit_app.fitting.estimates import Estimate, awaits_profile, profile_together
from curvefit_app.fitting.read_off.crossings import Partner
from curvefit_app.fitting.read_off.kinds import KINDS, Find, Subject
from curvefit_app.fitting.read_off.measurement import Measurement
from curvefit_app.fitting.read_off.reading import as_estimate, crossed_with, measure
from curvefit_app.fitting.rows import OUT_OF_RANGE
from curvefit_app.memo import Memo
from curvefit_app.progress import checkpoint

_KEPT = 64  # values of one curve


@dataclass(frozen=True)
class Found:
    place: int  # of its request, among the settings
    find: Find
    estimate: Estimate
    unit: str
    measurement: Measurement

    @property
    def note(self) -> str:
        return f"{self.measurement.note} {self.measurement.remark}".strip()


def found_of(outcome: Outcome, result: Result) -> list[Found]:
    finds = outcome.analysis.settings.readings.find
    if not finds or (fit := result.fit) is None:
        return []
    checkpoint()
    if any(find.needs_profiles for find in finds) and awaits_profile(fit):
        profile_together(each for _, each in outcome.fitted)
    units = units_of(outcome, result.curve.y_columns)
    subject = Subject(
        fit,
        partial(_data, result.curve),
        partial(_partners, outcome, result),
        strain_unit_of(outcome),
        lambda each: sampled_curve_of(result) if each is fit else sample_curve(each),
    )
    kept: Memo[list[Measurement]] = result.kept("found", lambda: Memo(_KEPT))
    pins = [(number, pin.name, pin.values) for number, pin in pins_beside(outcome, result)]
    surroundings = *pins, *crossed_with(result, outcome.results), subject.x_unit
    found = []
    for place, find in enumerate(finds):
        unit = unit_for(KINDS[find.kind].dimension, *units)
        for each in kept.get((find, surroundings), partial(measure, subject, find)):
            own_unit = "%" if each.is_percent else unit
            found.append(Found(place, find, as_estimate(fit, find, each), own_unit, each))
    return found


def strain_unit_of(outcome: Outcome) -> str:
    """The unit of x, which a heading such as “% strain” gives too."""
    unit = units_of(outcome, outcome.results[0].curve.y_columns)[0]
    return unit or ("%" if "%" in outcome.x[0].name else "")


def _data(curve: CurveData) -> tuple[Array, Array]:
    beyond = [each.rows for each in curve.output.skipped if each.reason == OUT_OF_RANGE]
    fitted, others = curve.fitted, curve.left_out
    wanted = np.isin(others.rows, np.concatenate([[], *beyond])) & ~curve.excluded
    order = np.argsort(np.append(fitted.rows, others.rows[wanted]), kind="stable")
    x, y = np.append(fitted.x[0], others.x[0][wanted]), np.append(fitted.y, others.y[wanted])
    return x[order], y[order]


def _partners(outcome: Outcome, result: Result) -> list[Partner]:
    found = [partner_of(outcome, result, *each) for each in pins_beside(outcome, result)]
    others = crossed_with(result, outcome.results)
    found += [Partner.of(other.curve.label, other.fit) for other in others if other.fit]
    if not found and len(outcome.results) == 1:
        raise CurvefitError("Pin this fit and make another, or fit two curves.")
    return found


def check_own_values(outcome: Outcome, finds: Iterable[Find]) -> None:
    for find in finds:
        find.check_against([fit for _, fit in outcome.fitted])
