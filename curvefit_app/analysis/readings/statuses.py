"""Whether an unknown may be called ok, and if not, the first reason why."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.acceptance import MOST_ROWS, judged, sampled_curve_of
from curvefit_app.analysis.readings.quality_controls import verdict_of
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.fitting.calibration.hook import Hook, find_hook
from curvefit_app.fitting.calibration.inverse import Inversion
from curvefit_app.project.columns import Axis
from curvefit_app.project.records import ABOUT_X, OVER_RANGE, UNDER_RANGE, Unknown
from curvefit_app.project.settings import ACCEPTANCE_PRESETS

OK = "ok"
BELOW_RANGE = "below range"
ABOVE_RANGE = "above range"
NO_READING = "no reading"
SEVERAL = "several solutions"
NO_SOLUTION = "no solution"
BELOW_LIMIT = "below the quantification limit"
STANDARDS_FAIL = "standards fail here"
NOT_QUANTIFIABLE = "not quantifiable"
HIGH_CV = "high CV"
RUN_FAILED = "run failed"

_TIME_UNIT = r"[nµμum]?s|(?i:secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?|years?)|h|d"
_TIME_NAME = re.compile(
    rf"t|t[ _/]+({_TIME_UNIT})|(?i:seconds|minutes|hours?|days?|weeks?|years?)"
    r"|(?i:(.*[ _])?(time|zeit|temps|tiempo|elapsed)([ _/].*)?)"
)
_ROUNDING = 1e-12  # an x that equals a level but for its last digits is on that level
_ASTRAY = 6  # median residuals, which is four SDs of normal scatter


@dataclass(frozen=True, eq=False)
class Support:
    """What a curve's standards say about where it can be read."""

    levels: Array  # in order; none if they cannot be judged, and then the fitted range holds
    passed: Mask
    hook: Hook | None = None
    run_failed: bool = False


@dataclass(frozen=True, eq=False)
class Evidence:
    """What is known of each unknown, before its dilution."""

    samples: Sequence[Unknown]
    reading: Array
    found: Inversion
    bounded: Mask  # whether its interval has two ends
    below_limit: Mask
    high_cv: Mask
    signal_falls: bool  # with x, before any conversion to a percentage


def percentages_apply(x: Axis, result: Result) -> bool:
    """An error in percent means nothing on a scale whose zero is arbitrary."""
    if x.column and (x.column.is_time or _named_as_time(x)):
        return False
    return bool(result.fit and result.fit.domain.ranges[0][0] >= 0)


def _named_as_time(x: Axis) -> bool:
    unit = x.column.unit if x.column else ""
    return bool(re.fullmatch(_TIME_UNIT, unit) or _TIME_NAME.fullmatch(x.name))


def support_of(outcome: Outcome, result: Result) -> Support:
    """With no limits chosen, the levels are judged by the widest usual ones."""
    curve, chosen = sampled_curve_of(result), outcome.acceptance
    nothing = np.empty(0), np.empty(0, bool)
    if curve.is_flat:
        return Support(*nothing)
    if chosen:
        standards = judged(result, chosen)
    else:
        standards = judged(result, ACCEPTANCE_PRESETS["ligand-binding"], MOST_ROWS)
    # Leaving the top standards out does not take the hook out of the assay. But a single reading
    # that the user excluded is taken for a slip.
    readable = np.isfinite(standards.reading)
    beyond = readable & (standards.nominal > curve.x[curve.last])
    believed = readable & ~standards.excluded
    if beyond.sum() > 1:
        believed |= beyond
    x, y = standards.nominal[believed], standards.reading[believed]
    rising = bool(curve.y[curve.last] > curve.y[curve.first])
    if chosen or percentages_apply(outcome.x[0], result):
        hook = find_hook(x, y, ~standards.passed[believed], rising)
        verdict = verdict_of(outcome, result)
        failed = verdict is not None and not verdict.passed
        return Support(standards.levels.nominal, standards.levels.passed, hook, failed)
    miss = np.abs(y - curve.at(x))
    return Support(*nothing, find_hook(x, y, miss > _ASTRAY * np.median(miss), rising))


def statuses_of(unknowns: Evidence, support: Support) -> tuple[list[str], list[str]]:
    """Each unknown's status, and a note where the status alone does not show its cause."""
    found, x = unknowns.found, unknowns.found.x
    over, under = (_marked(unknowns, side) for side in (1, -1))
    hooked, hook_note = np.zeros(len(x), bool), ""
    if hook := support.hook:
        hooked = (unknowns.reading >= hook.low) & (unknowns.reading <= hook.high) & (x < hook.x)
        hook_note = "Higher standards turn back to this reading: dilute the sample to tell."
    side, range_note = _sides(found, support)
    rules = [
        (over, ABOVE_RANGE, ""),
        (under, BELOW_RANGE, ""),
        (np.isnan(unknowns.reading), NO_READING, ""),
        (found.count > 1, SEVERAL, ""),
        (hooked, SEVERAL, hook_note),
        # Past an asymptote there is no solution, but it is known on which side the sample lies.
        ((found.count == 0) & (side == 0), NO_SOLUTION, ""),
        ((side < 0) & (found.count > 0), BELOW_RANGE, range_note),
        ((side > 0) & (found.count > 0), ABOVE_RANGE, range_note),
        (side < 0, BELOW_RANGE, ""),
        (side > 0, ABOVE_RANGE, ""),
        (unknowns.below_limit, BELOW_LIMIT, ""),
        (_beside_failure(x, support), STANDARDS_FAIL, "A level next to it misses its limit."),
        (~unknowns.bounded, NOT_QUANTIFIABLE, ""),
        (unknowns.high_cv, HIGH_CV, ""),
        (np.full(len(x), support.run_failed), RUN_FAILED, ""),
        (np.ones(len(x), bool), OK, ""),
    ]
    first = np.argmax([broken for broken, _, _ in rules], axis=0).tolist()
    return [rules[i][1] for i in first], [rules[i][2] for i in first]


def _marked(unknowns: Evidence, side: int) -> Mask:
    """Those with a mark that puts x above the range (1) or below it (−1).

    Where the signal falls with x, too much signal means too little x.
    """

    def is_on_side(mark: str) -> bool:
        is_reversed = unknowns.signal_falls and not ABOUT_X.search(mark)
        return bool((OVER_RANGE if (side > 0) != is_reversed else UNDER_RANGE).fullmatch(mark))

    return np.array(
        [bool(u.marks) and any(map(is_on_side, u.marks)) for u in unknowns.samples], bool
    )


def signal_falls(result: Result) -> bool:
    curve = sampled_curve_of(result)
    change = (curve.y[curve.last] - curve.y[curve.first]) * result.curve.response.scale
    return bool(change < 0) and not curve.is_flat


def _sides(found: Inversion, support: Support) -> tuple[Indices, str]:
    """−1 below the range and 1 above it, with a note if failing levels have narrowed it."""
    if not len(support.levels):
        return found.side, ""
    passing = support.levels[support.passed]
    low, high = (passing if len(passing) else support.levels)[[0, -1]]
    side = found.side.copy()
    side[np.isfinite(found.x)] = 0
    side[found.x < low - _ROUNDING * abs(low)] = -1
    side[found.x > high + _ROUNDING * abs(high)] = 1
    narrowed = low > support.levels[0] or high < support.levels[-1]
    return side, f"The levels that pass span {low:g} to {high:g}." if narrowed else ""


def _beside_failure(x: Array, support: Support) -> Mask:
    if not len(levels := support.levels):
        return np.zeros(len(x), bool)
    slack = _ROUNDING * np.abs(x)
    below = levels.searchsorted(x + slack, "right") - 1
    above = levels.searchsorted(x - slack)
    return ~(support.passed.take(below, mode="clip") & support.passed.take(above, mode="clip"))
