"""A result's unknowns, standards and detection limits."""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from curvefit_app.analysis.outcome import Outcome, Result, usual_acceptance
from curvefit_app.analysis.readings.acceptance import sampled_curve_of
from curvefit_app.analysis.readings.statuses import (
    Evidence,
    percentages_apply,
    signal_falls,
    statuses_of,
    support_of,
)
from curvefit_app.analysis.readings.table_unknowns import LEFT_OUT, unknowns_for
from curvefit_app.arrays import Array, Indices
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.calibration.detection import Limits, limits
from curvefit_app.fitting.calibration.inverse import Inversion, MeanReadings, solve, uncertainty
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve
from curvefit_app.project.records import Unknown
from curvefit_app.project.settings import Acceptance, LimitMethod

FLAT = "The curve is flat, so a reading says nothing about x."


@dataclass(frozen=True, eq=False)
class Unknowns:
    """One entry for each unknown that belongs to the curve. What does not exist is NaN."""

    samples: tuple[Unknown, ...]
    count: Indices  # of readings
    reading: Array  # their mean, as a response: less the blank, or as a percentage
    x: Array  # this and the next three are multiplied by the dilution
    se: Array
    low: Array  # infinite where the interval has no end
    high: Array
    undiluted: Array  # x as read off the curve
    each: tuple[list[float], ...]  # the x of each replicate, times the dilution
    cv_percent: Array  # of those
    status: tuple[str, ...]
    solutions: tuple[tuple[float, ...], ...]  # where there are several, times the dilution
    notes: tuple[str, ...]
    note: str  # about them all


def unknowns_of(outcome: Outcome, result: Result) -> Unknowns:
    own = unknowns_for(outcome, result)
    key = "unknowns", own, outcome.analysis.settings.readings, outcome.samples
    return result.kept(key, lambda: _read_unknowns(outcome, result, own))


@np.errstate(all="ignore")
def _read_unknowns(outcome: Outcome, result: Result, own: tuple[Unknown, ...]) -> Unknowns:
    curve = sampled_curve_of(result)
    values = np.fromiter(chain.from_iterable(u.readings for u in own), float)
    owners = np.arange(len(own)).repeat([len(u.readings) for u in own])[np.isfinite(values)]
    values, count = values[np.isfinite(values)], np.bincount(owners, minlength=len(own))
    response = result.curve.response
    y = response.from_reading(np.bincount(owners, values, len(own)) / count)
    weights = np.array([u.weight or math.nan for u in own])
    dilution = np.array([u.dilution for u in own])
    found = solve(curve, np.full(len(y), np.nan) if curve.is_flat else y)
    se, low, high = uncertainty(curve, MeanReadings(y, count.astype(float), weights), found.x)

    each = found.x[owners]
    if (replicated := count[owners] > 1).any() and not curve.is_flat:
        each[replicated] = solve(curve, response.from_reading(values[replicated])).x
    has_cv = (count > 1) & percentages_apply(outcome.x[0], result)
    cv = np.where(has_cv, _cv_percent(each, owners, count), np.nan)
    evidence = Evidence(
        samples=own,
        reading=y,
        found=found,
        bounded=np.isfinite(low) & np.isfinite(high),
        below_limit=found.x < _quantification_limit(outcome, result),
        # A CV of NaN counts as high: a replicate with no x cannot agree with the others.
        high_cv=has_cv & ~(cv <= outcome.analysis.settings.readings.cv_limit * (1 + 1e-12)),
        signal_falls=signal_falls(result),
    )
    status, reasons = statuses_of(evidence, support_of(outcome, result))

    notes = np.full(len(y), "", object)
    notes[has_cv & np.isnan(cv)] = "A replicate has no value of its own."
    notes[np.isinf(low) | np.isinf(high)] = "The curve is too flat here for the interval to end."
    notes[found.count == 0] = FLAT if curve.is_flat else "The curve does not reach this reading."
    notes[count == 0] = "There is no reading."
    solutions = _several(found, dilution)
    for i in np.flatnonzero(found.count > 1):
        notes[i] = f"The curve has this value at {listing([f'{x:.6g}' for x in solutions[i]])}."
    diluted = (each * dilution[owners]).tolist()
    return Unknowns(
        samples=own,
        count=count,
        reading=y,
        x=found.x * dilution,
        se=se * dilution,
        low=low * dilution,
        high=high * dilution,
        undiluted=found.x,
        each=tuple(diluted[a:b] for a, b in pairwise([0, *count.cumsum().tolist()])),
        cv_percent=cv,
        status=tuple(status),
        solutions=solutions,
        notes=tuple(map(_note, own, reasons, notes)),
        note=_caution(curve),
    )


def _cv_percent(each: Array, owners: Indices, count: Indices) -> Array:
    mean = np.bincount(owners, each, len(count)) / count
    squares = np.bincount(owners, (each / mean[owners] - 1) ** 2, len(count))
    return np.asarray(100 * np.sqrt(squares / (count - 1)))


def _note(unknown: Unknown, reason: str, about_curve: str) -> str:
    if not unknown.marks:
        return f"{reason} {about_curve}".strip()
    faults = [mark for mark in dict.fromkeys(unknown.marks) if mark.startswith(LEFT_OUT)]
    sentences = [f"A reading is {fault}." for fault in faults]
    if marks := [f"“{mark}”" for mark in dict.fromkeys(unknown.marks) if mark not in faults]:
        opening = "The mean leaves out" if unknown.readings else "It reads"
        sentences.append(f"{opening} {listing(marks)}.")
    if unknown.readings:
        sentences += [reason, about_curve]
    return " ".join(filter(None, sentences))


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
    """NaN until the user chooses a method, since the methods' limits differ threefold."""
    if method := outcome.analysis.settings.readings.limits:
        with suppress(CurvefitError):
            limit = limits_of(outcome, result, method).quantification
            return math.inf if math.isnan(limit) else limit
    return math.nan


def acceptance_of(outcome: Outcome) -> Acceptance:
    return outcome.acceptance or usual_acceptance(outcome.analysis)


def limits_of(outcome: Outcome, result: Result, method: LimitMethod) -> Limits:
    alpha = outcome.analysis.settings.readings.alpha
    return result.kept(
        ("limits", method, alpha),
        lambda: limits(sampled_curve_of(result), method, result.curve.response.blanks, alpha),
    )
