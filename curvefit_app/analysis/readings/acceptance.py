"""The acceptance stage: standards that miss their limits are rejected, and the curve refitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curvefit_app.analysis.curves import CurveData, with_rejected
from curvefit_app.analysis.estimation import Result, estimated
from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve, sample_curve
from curvefit_app.fitting.calibration.standards import Standards, back_calculate
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.project.roles import Role
from curvefit_app.project.settings import Acceptance

# Each rejection costs a fit. Past these bounds the rows are a recording, and all stay in the fit.
MOST_ROWS = 2_000
MOST_REJECTED = 50


def sampled_curve_of(result: Result) -> SampledCurve:
    return result.kept("sampled curve", lambda: sample_curve(result.require_fit()))


def judged(result: Result, acceptance: Acceptance, most: int | None = None) -> Standards:
    """Every standard in the x range, fitted or not, or a random sample of about `most` of them."""
    return result.kept(("standards", acceptance, most), lambda: _judge(result, acceptance, most))


def _judge(result: Result, acceptance: Acceptance, most: int | None) -> Standards:
    sampled, curve = sampled_curve_of(result), result.curve
    if sampled.is_flat:
        raise CurvefitError("The curve is flat, so the standards cannot be read back from it.")
    if not len(places := _standard_places(curve, most)):
        raise CurvefitError("No row is a standard, so there is none to read back.")
    points, rejected = curve.points(places), np.isin(places, curve.inputs.rejected)
    left_out = np.isin(places, curve.output.lost, kind="table")
    excluded = curve.response.excluded[places] | left_out & ~rejected & np.isfinite(points.y)
    limits = acceptance.lowest, acceptance.middle, acceptance.highest
    found = back_calculate(sampled, points.rows, points.x[0], points.y, excluded, rejected, limits)
    return replace(found, rejection_failed=result.rejection_failed)


def _standard_places(curve: CurveData, most: int | None = None) -> Indices:
    """Where the standards are in the response's arrays, in the table's order."""
    response = curve.response
    x, (low, high) = response.x[0].values, curve.inputs.rules.rows.x_range
    inside = x.clip(-np.inf if low is None else low, high) == x
    places = np.flatnonzero((response.roles == Role.STANDARD) & inside)
    if most and len(places) > most:
        some = np.random.default_rng(0).integers(len(places), size=most)
        places = places[np.unique(np.r_[some, x[places].argmin(), x[places].argmax()])]
    return places if response.rows is None else places[response.rows[places].argsort(kind="stable")]


def accepted(results: Sequence[Result], spec: FitSpec, acceptance: Acceptance) -> list[Result]:
    """Each result without its failing standards, or with them all if that would not make it pass.

    The worst goes first, since it may be what makes the others fail. The curves take their steps
    together, so that each step's fits are solved as one stack.
    """
    final = list(results)
    trials = {i: r for i, r in enumerate(results) if r.fit and r.fit.n <= MOST_ROWS}
    for _ in range(MOST_REJECTED + 1):
        refits: dict[int, CurveData] = {}
        for i, trial in trials.items():
            standards = _judged_if_possible(trial, acceptance)
            if standards is None or not standards.could_pass:
                final[i] = _failed(results[i], acceptance)
            elif standards.failing.any():
                refits[i] = with_rejected(
                    trial.curve, _to_reject(trial, standards, spec, acceptance)
                )
            else:
                final[i] = trial
        if not refits:
            break
        fitted = estimated(list(refits.values()), spec, draft=False)
        trials = {i: fitted[curve] for i, curve in refits.items()}
    return final


def _judged_if_possible(result: Result, acceptance: Acceptance) -> Standards | None:
    try:
        return judged(result, acceptance)
    except CurvefitError:
        return None


def _failed(result: Result, acceptance: Acceptance) -> Result:
    """The fit of all the standards, marked as failed even if enough of them seem to pass."""
    standards = _judged_if_possible(result, acceptance)
    if standards and standards.curve_passed:
        return Result(result.curve, result.fit, rejection_failed=True)
    return result


def _to_reject(
    result: Result, standards: Standards, spec: FitSpec, acceptance: Acceptance
) -> Indices:
    """The worst standard, with any replicate that would pass only by pulling the curve to itself.

    Two that read 50% high and 50% low hold the curve between them. Without one, it bends to the
    other. So where a whole level fails on both sides, it is judged by the other levels' curve.
    """
    places, worst = _standard_places(result.curve), _worst(result, standards)
    level = standards.in_fit & (standards.nominal == standards.nominal[worst])
    errors, chosen = standards.error_percent[level], np.arange(len(places)) == worst
    if not standards.passed[level].any() and (errors > 0).any() and (errors < 0).any():
        others = with_rejected(result.curve, places[level])
        if apart := _judged_if_possible(estimated([others], spec, draft=False)[others], acceptance):
            chosen |= level & ~(np.abs(apart.error_percent) <= apart.limit)
    return np.asarray(places[chosen])


def _worst(result: Result, standards: Standards) -> int:
    """The failing standard with the largest error. One that has no x of its own is worse still."""
    failing = np.flatnonzero(standards.failing)
    error = np.nan_to_num(np.abs(standards.error_percent[failing]), nan=np.inf)
    miss = standards.reading[failing] - sampled_curve_of(result).at(standards.nominal[failing])
    return int(failing[np.lexsort((np.abs(miss), error))[-1]])
