"""Standards read back off their own curve, and the verdict that they give."""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.errors import listing
from curvefit_app.fitting.calibration.inverse import solve
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve
from curvefit_app.progress import checkpoint

SHARE_NEEDED = 0.75
LEVELS_NEEDED = 6


@dataclass(frozen=True, eq=False)
class Levels:
    """One entry for each nominal value. The mean and the CV are of the standards in the fit."""

    nominal: Array
    count: Indices
    passes: Indices
    mean: Array
    error_percent: Array
    cv_percent: Array
    limit: Array
    passed: Mask
    rejected: Mask  # with every one of its standards


@dataclass(frozen=True, eq=False)
class Standards:
    """One entry for each standard, in the table's order."""

    rows: Indices
    nominal: Array
    reading: Array
    back_calculated: Array  # NaN unless there is exactly one solution
    solutions: Indices  # how many there are
    error_percent: Array
    limit: Array
    excluded: Mask
    rejected: Mask
    passed: Mask
    levels: Levels
    rejection_failed: bool = False  # rejecting those that fail was tried, and left too few

    @property
    def unreadable(self) -> Mask:
        return np.isnan(self.reading) & ~self.excluded

    @property
    def in_fit(self) -> Mask:
        return ~(self.excluded | self.rejected | self.unreadable)

    @property
    def failing(self) -> Mask:
        """Those that miss their limits and are still in the fit."""
        return self.in_fit & ~self.passed

    @property
    def range(self) -> tuple[float, float] | None:
        """The lowest and the highest level that pass."""
        passing = self.levels.nominal[self.levels.passed]
        return (float(passing[0]), float(passing[-1])) if len(passing) else None

    @property
    def could_pass(self) -> bool:
        """Whether the curve would pass if every standard that is still in the fit did."""
        level = self.levels.nominal.searchsorted(self.nominal)
        kept = np.bincount(level, self.in_fit, len(self.levels.count))
        levels = np.count_nonzero(2 * kept >= self.levels.count)
        return bool(kept.sum() >= SHARE_NEEDED * len(self.rows) and levels >= LEVELS_NEEDED)

    @property
    def enough_standards(self) -> bool:
        return bool(self.passed.sum() >= SHARE_NEEDED * len(self.rows))

    @property
    def enough_levels(self) -> bool:
        return bool(self.levels.passed.sum() >= LEVELS_NEEDED)

    @property
    def curve_passed(self) -> bool:
        return self.enough_standards and self.enough_levels and not self.rejection_failed

    @property
    def verdict(self) -> str:
        return f"The curve {'passes' if self.curve_passed else 'fails'}: {self.summary}."

    @property
    def summary(self) -> str:
        standards = f"{self.passed.sum():,} of {len(self.rows):,} standards are within their limits"
        lost = {"rejected": self.rejected, "excluded": self.excluded, "unreadable": self.unreadable}
        if counts := [f"{mask.sum():,} {kind}" for kind, mask in lost.items() if mask.any()]:
            standards += f", counting {listing(counts)} as failed"
        levels = f"{self.levels.passed.sum():,} of {len(self.levels.passed):,} levels pass"
        if not self.enough_standards:
            standards += f" ({SHARE_NEEDED:.0%} are needed)"
        if not self.enough_levels:
            levels += f" ({LEVELS_NEEDED} are needed)"
        text = f"{standards}, and {levels}"
        if self.rejection_failed:
            text += ". Too few would pass once those that fail were rejected"
        elif self.curve_passed and (span := self.range) and not self.levels.passed[[0, -1]].all():
            text += f". The range now runs from {span[0]:g} to {span[1]:g}"
        return text


@np.errstate(all="ignore")
def back_calculate(
    curve: SampledCurve,
    rows: Indices,
    nominal: Array,
    reading: Array,
    excluded: Mask,
    rejected: Mask,
    limits: tuple[float, float, float],
) -> Standards:
    """`limits` are in percent, for the lowest level, those in the middle and the highest.

    A level keeps its limit when those beyond it are left out. A reading may be NaN.
    """
    found = solve(curve, reading)
    checkpoint()
    values, level, count = np.unique(nominal, return_inverse=True, return_counts=True)
    limit = np.full(len(values), limits[1])
    limit[-1], limit[0] = limits[2], limits[0]
    error = 100 * (found.x - nominal) / nominal
    # A standard exactly on its limit passes, whichever way the last digit was rounded.
    passed = (np.abs(error) <= limit[level] * (1 + 1e-12)) & ~excluded & ~rejected
    used = np.isfinite(error) & ~excluded & ~rejected

    def totals(amounts: Array | Mask) -> Array:
        checkpoint()
        return np.bincount(level[used], amounts[used], len(values)).astype(float)

    mean_error = totals(error) / totals(used)
    sd = np.sqrt(totals((error - mean_error[level]) ** 2) / np.maximum(totals(used) - 1, 0))
    passes = totals(passed).astype(np.intp)
    levels = Levels(
        nominal=values,
        count=count,
        passes=passes,
        mean=totals(found.x) / totals(used),
        error_percent=mean_error,
        cv_percent=100 * sd / np.abs(100 + mean_error),
        limit=limit,
        passed=2 * passes >= count,
        rejected=np.bincount(level, rejected) == count,
    )
    return Standards(
        rows=rows,
        nominal=nominal,
        reading=reading,
        back_calculated=found.x,
        solutions=found.count,
        error_percent=error,
        limit=limit[level],
        excluded=excluded,
        rejected=rejected,
        passed=passed,
        levels=levels,
    )
