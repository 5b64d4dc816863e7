"""A result's unknowns, standards and detection limits."""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.analysis.samples import Role
from curvefit_app.arrays import Array, Indices
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.calibration.detection import Limits, limits
from curvefit_app.fitting.calibration.inverse import Inversion, MeanReadings, solve, uncertainty
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve, sample_curve
from curvefit_app.fitting.calibration.standards import Standards, back_calculate
from curvefit_app.project.records import Unknown
from curvefit_app.project.settings import ACCEPTANCE_PRESETS, Acceptance, LimitMethod

OK = "ok"
BELOW_RANGE = "below range"
ABOVE_RANGE = "above range"
BELOW_LIMIT = "below the quantification limit"
SEVERAL = "several solutions"
NO_SOLUTION = "no solution"
FLAT = "The curve is flat, so a reading says nothing about x."


@dataclass(frozen=True, eq=False)
class Unknowns:
    """One entry for each unknown that belongs to the curve. What does not exist is NaN."""

    samples: tuple[Unknown, ...]
    count: Indices  # of readings
    reading: Array  # their mean, less the blank that was subtracted
    x: Array  # this and the next three are multiplied by the dilution
    se: Array
    low: Array  # infinite where the interval has no end
    high: Array
    undiluted: Array  # x as read off the curve
    status: tuple[str, ...]
    solutions: tuple[tuple[float, ...], ...]  # where there are several, times the dilution
    notes: tuple[str, ...]
    note: str  # about them all


def sampled_curve_of(result: Result) -> SampledCurve:
    if (fit := result.fit) is None:
        raise result.error or CurvefitError("There is no fit.")
    curve: SampledCurve = result.derived.get("sampled curve", lambda: sample_curve(fit))
    return curve


def unknowns_of(outcome: Outcome, result: Result) -> Unknowns:
    own = unknowns_for(outcome, result)
    key = "unknowns", own, outcome.analysis.settings.readings
    found: Unknowns = result.derived.get(key, lambda: _read_unknowns(outcome, result, own))
    return found


@np.errstate(all="ignore")
def _read_unknowns(outcome: Outcome, result: Result, own: tuple[Unknown, ...]) -> Unknowns:
    curve = sampled_curve_of(result)
    values = np.fromiter(chain.from_iterable(u.readings for u in own), float)
    owners = np.arange(len(own)).repeat([len(u.readings) for u in own])[np.isfinite(values)]
    count = np.bincount(owners, minlength=len(own))
    y = np.bincount(owners, values[np.isfinite(values)], len(own)) / count
    y -= result.curve.blank_offset
    weights = np.array([u.weight or math.nan for u in own])
    dilution = np.array([u.dilution for u in own])
    found = solve(curve, np.full(len(y), np.nan) if curve.is_flat else y)
    se, low, high = uncertainty(curve, MeanReadings(y, count.astype(float), weights), found.x)

    status = np.full(len(y), OK, object)
    status[found.x < _quantification_limit(outcome, result)] = BELOW_LIMIT
    status[found.count == 0], status[found.count > 1] = NO_SOLUTION, SEVERAL
    status[found.side < 0], status[found.side > 0] = BELOW_RANGE, ABOVE_RANGE
    notes = np.full(len(y), "", object)
    notes[np.isinf(low) | np.isinf(high)] = "The curve is too flat here for the interval to end."
    notes[found.count == 0] = FLAT if curve.is_flat else "The curve does not reach this reading."
    notes[count == 0] = "There is no reading."
    solutions = _several(found, dilution)
    for i in np.flatnonzero(found.count > 1):
        notes[i] = f"The curve has this value at {listing([f'{x:.6g}' for x in solutions[i]])}."
    return Unknowns(
        samples=own,
        count=count,
        reading=y,
        x=found.x * dilution,
        se=se * dilution,
        low=low * dilution,
        high=high * dilution,
        undiluted=found.x,
        status=tuple(status),
        solutions=solutions,
        notes=tuple(notes),
        note=_caution(curve),
    )


def _several(found: Inversion, dilution: Array) -> tuple[tuple[float, ...], ...]:
    listed: list[tuple[float, ...]] = [()] * len(dilution)
    values = found.several * dilution[found.owners]
    for owner, x in zip(found.owners.tolist(), values.tolist(), strict=True):
        listed[owner] += (x,)
    return tuple(listed)


def _caution(curve: SampledCurve) -> str:
    if curve.is_flat:
        return FLAT
    if curve.fit.solution.root is None:
        return "Lasso and elastic net give no errors, so the unknowns have no intervals."
    if not curve.fit.has_errors:
        return "The curve passes through every point, so the unknowns have no intervals."
    return ""


def _quantification_limit(outcome: Outcome, result: Result) -> float:
    """Only a method that the user chose counts, since they differ by a factor of three."""
    if method := outcome.analysis.settings.readings.limits:
        with suppress(CurvefitError):
            limit = limits_of(outcome, result, method).quantification
            return math.inf if math.isnan(limit) else limit
    return math.nan


def acceptance_of(outcome: Outcome) -> Acceptance:
    return outcome.analysis.settings.readings.standards or ACCEPTANCE_PRESETS["chromatography"]


def standards_of(outcome: Outcome, result: Result, acceptance: Acceptance) -> Standards:
    """The rows that were fitted, and those in the x range that the user excluded; no blanks."""

    def make() -> Standards:
        curve, left_out = sampled_curve_of(result), result.curve.left_out
        if curve.is_flat:
            raise CurvefitError("The curve is flat, so the standards cannot be read back from it.")
        fit, x = curve.fit, left_out.x[0]
        low, high = outcome.analysis.settings.rows.x_range
        inside = x.clip(-np.inf if low is None else low, high) == x
        extra = result.curve.excluded & inside
        rows = np.r_[fit.domain.table_rows(np.arange(fit.n)), left_out.rows[extra]]
        nominal, reading = np.r_[fit.domain.x[0], x[extra]], np.r_[fit.y, left_out.y[extra]]
        order = np.argsort(rows, kind="stable")
        order = order[outcome.samples.roles[rows[order]] == Role.STANDARD]
        allowed = acceptance.lowest, acceptance.middle, acceptance.highest
        return back_calculate(
            curve, rows[order], nominal[order], reading[order], order >= fit.n, allowed
        )

    found: Standards = result.derived.get(("standards", acceptance), make)
    return found


def limits_of(outcome: Outcome, result: Result, method: LimitMethod) -> Limits:
    alpha = outcome.analysis.settings.readings.alpha
    found: Limits = result.derived.get(
        ("limits", method, alpha),
        lambda: limits(sampled_curve_of(result), method, result.curve.response.blanks, alpha),
    )
    return found
