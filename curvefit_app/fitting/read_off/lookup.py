"""A curve as a table in even steps of x or y, with the error of interpolating in it."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import numpy as np

from curvefit_app import limits
from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve
from curvefit_app.setting import Record

_PROBES = np.linspace(0, 1, 17)
_ZOOMS = 4


class Steps(Record, frozen=True):
    """A request for a table. It may run downwards, and stops at the last whole step."""

    start: float
    stop: float
    step: float
    along: Literal["x", "y"] = "x"

    def checked(self, curves: int = 1) -> "Steps":
        if not all(map(math.isfinite, (self.start, self.stop, self.step))) or not self.step:
            raise CurvefitError("A table needs a start, an end and a step that is not zero.")
        if self._length >= limits.TABLE_STEPS + 1:
            raise CurvefitError(
                f"The limit for a table is {limits.TABLE_STEPS:,} steps: give a longer step."
            )
        if int(self._length) * curves > limits.TABLE_STEPS_IN_ALL:
            raise CurvefitError(
                f"The limit for the tables of {curves:,} curves is "
                f"{limits.TABLE_STEPS_IN_ALL // curves:,} steps each: give a longer step."
            )
        if self._length < 1:
            raise CurvefitError(
                "The table's step is longer than the way from its start to its end."
            )
        return self

    @property
    def _length(self) -> float:
        return abs((self.stop - self.start) / self.step) + 1e-9

    def values(self) -> Array:
        """Added up in decimal, so that three steps of 0.1 are 0.3."""
        start = Decimal(repr(self.start))
        step = Decimal(repr(math.copysign(self.step, self.stop - self.start)))
        return np.array([float(start + i * step) for i in range(int(self._length) + 1)])


@dataclass(frozen=True)
class LookupTable:
    """What does not exist is NaN."""

    x: Array
    y: Array
    y_errors: Array  # the most that a straight line to the next row misses the curve by

    @property
    @np.errstate(all="ignore")
    def x_errors(self) -> Array:
        return np.asarray(self.y_errors[:-1] * np.abs(np.diff(self.x) / np.diff(self.y)))

    @property
    def worst_in_y(self) -> float:
        return float(np.fmax.reduce(self.y_errors))

    @property
    def worst_in_x(self) -> float:
        return float(np.fmax.reduce(self.x_errors))


@np.errstate(all="ignore")
def lookup_table(curve: SampledCurve, steps: Steps) -> LookupTable:
    values = steps.checked().values()
    x, y = (values, curve.at(values)) if steps.along == "x" else (_solved(curve, values), values)
    return LookupTable(x, y, np.append(_chord_errors(curve, x, y), np.nan))


def _solved(curve: SampledCurve, y: Array) -> Array:
    from scipy.optimize.elementwise import find_root  # slow to import

    if len(curve.stretches) > 1 or curve.is_flat:
        raise CurvefitError("A table in steps of y needs a curve that only rises or only falls.")
    nodes, heights = curve.x[curve.stretches[0]], curve.y[curve.stretches[0]]
    sign = np.sign(heights[-1] - heights[0])
    after = np.maximum.accumulate(sign * heights).searchsorted(sign * y).clip(1, len(nodes) - 1)
    found = find_root(
        lambda x, wanted: curve.at(x) - wanted, (nodes[after - 1], nodes[after]), args=(y,)
    )
    return np.where(found.success, found.x, np.nan)


def _chord_errors(curve: SampledCurve, x: Array, y: Array) -> Array:
    """Each step is searched by closing in on its largest miss."""
    slopes, steps = np.diff(y) / np.diff(x), np.arange(len(x) - 1)
    low, high = x[:-1], x[1:]
    for _ in range(_ZOOMS):
        grid = low[:, None] + (high - low)[:, None] * _PROBES
        chords = y[:-1, None] + slopes[:, None] * (grid - x[:-1, None])
        misses = np.abs(curve.at(grid.ravel()).reshape(grid.shape) - chords)
        best = np.nan_to_num(misses).argmax(axis=1).clip(1, len(_PROBES) - 2)
        low, high = grid[steps, best - 1], grid[steps, best + 1]
    errors = misses.max(axis=1)
    # A narrow peak may lie between the probes, but not between the curve's own nodes.
    if len(known := np.flatnonzero(np.isfinite(errors))):
        starts, ends = np.sort([x[known], x[known + 1]], axis=0)
        order = np.argsort(starts)
        places = order[(starts[order].searchsorted(curve.x) - 1).clip(0)]
        inside, own = (starts[places] < curve.x) & (curve.x < ends[places]), known[places]
        at_nodes = np.abs(curve.y - y[own] - slopes[own] * (curve.x - x[own]))
        np.maximum.at(errors, own[inside], at_nodes[inside])
    rounding = 64 * np.spacing(np.fmax.reduce(np.abs(y)))  # all that a straight line misses by
    return np.where(errors <= rounding, 0.0, errors)
