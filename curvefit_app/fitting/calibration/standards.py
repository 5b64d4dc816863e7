"""Standards read back off their own curve, and the verdict that they give."""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.fitting.calibration.inverse import solve
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve
from curvefit_app.progress import checkpoint

SHARE_NEEDED = 0.75
LEVELS_NEEDED = 6


@dataclass(frozen=True, eq=False)
class Levels:
    """One entry for each nominal value. The mean and the CV leave out excluded standards."""

    nominal: Array
    count: Indices
    passes: Indices
    mean: Array
    error_percent: Array
    cv_percent: Array
    limit: Array
    passed: Mask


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
    passed: Mask
    levels: Levels

    @property
    def enough_standards(self) -> bool:
        return bool(self.passed.sum() >= SHARE_NEEDED * len(self.rows))

    @property
    def enough_levels(self) -> bool:
        return bool(self.levels.passed.sum() >= LEVELS_NEEDED)

    @property
    def curve_passed(self) -> bool:
        return self.enough_standards and self.enough_levels

    @property
    def verdict(self) -> str:
        passes, count, excluded = self.passed.sum(), len(self.rows), self.excluded.sum()
        standards = f"{passes:,} of {count:,} standards are within their limits"
        standards += f", counting {excluded:,} excluded as failed" if excluded else ""
        levels = f"{self.levels.passed.sum():,} of {len(self.levels.passed):,} levels pass"
        if not self.enough_standards:
            standards += f" ({SHARE_NEEDED:.0%} are needed)"
        if not self.enough_levels:
            levels += f" ({LEVELS_NEEDED} are needed)"
        return f"The curve {'passes' if self.curve_passed else 'fails'}: {standards}, and {levels}."


@np.errstate(all="ignore")
def back_calculate(
    curve: SampledCurve,
    rows: Indices,
    nominal: Array,
    reading: Array,
    excluded: Mask,
    limits: tuple[float, float, float],
) -> Standards:
    """`limits` are in percent, for the lowest level, those in the middle and the highest."""
    found = solve(curve, reading)
    checkpoint()
    values, level, count = np.unique(nominal, return_inverse=True, return_counts=True)
    limit = np.full(len(values), limits[1])
    limit[-1], limit[0] = limits[2], limits[0]
    error = 100 * (found.x - nominal) / nominal
    # A standard exactly on its limit passes, whichever way the last digit was rounded.
    passed = (np.abs(error) <= limit[level] * (1 + 1e-12)) & ~excluded
    used = np.isfinite(error) & ~excluded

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
    )
    return Standards(
        rows, nominal, reading, found.x, found.count, error, limit[level], excluded, passed, levels
    )
