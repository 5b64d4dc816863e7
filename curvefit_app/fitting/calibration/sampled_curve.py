"""A fitted curve on a grid of x, fine enough that it is monotonic between neighbouring nodes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from curvefit_app.arrays import Array, Indices, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.result import Fit

_OUTWARD = np.r_[np.geomspace(1e-3, 10, 50), np.geomspace(20, 1e12, 18)]  # in spans of x
_TO_ZERO = np.r_[np.geomspace(0.7, 1e-3, 14), np.geomspace(1e-4, 1e-30, 14)]
_ZOOM = np.linspace(0, 1, 65)
_FLAT_ERRORS = 2.0  # a curve that changes by fewer standard errors than this is flat


@dataclass(frozen=True, eq=False)
class SampledCurve:
    fit: Fit
    x: Array
    y: Array
    first: int  # the nodes at the lowest and the highest standard
    last: int
    ends: tuple[float, float]  # where the curve stops being defined; infinite if it never does

    @property
    def span(self) -> float:
        return float(self.x[self.last] - self.x[self.first])

    @property
    def inside(self) -> slice:
        return slice(self.first, self.last + 1)

    @cached_property
    def rounding(self) -> float:
        return 4e-15 * float(np.abs(self.y[self.inside]).max())

    @cached_property
    def turns(self) -> Indices:
        """The nodes where the curve changes direction, by more than rounding."""
        return _turns(self.y, self.rounding)

    @cached_property
    def stretches(self) -> list[slice]:
        """The monotonic runs of nodes that overlap the standards' range."""
        cuts = pairwise([0, *self.turns.tolist(), len(self.x) - 1])
        return [slice(a, b + 1) for a, b in cuts if b > self.first and a < self.last]

    @cached_property
    def is_flat(self) -> bool:
        """Whether the standards show no change in y that their own scatter does not explain."""
        x, y, root = self.x[self.inside], self.y[self.inside], self.fit.solution.root
        if np.ptp(y) <= 25 * self.rounding:
            return True
        if root is None or not self.fit.has_errors:
            return False
        # Compare several pairs of nodes, since a curve may be poorly known in just one place.
        probes = np.r_[y.argmin(), y.argmax(), 0 : len(x) : len(x) // 8 + 1]
        spread = root.T @ self.fit.solution.curve.gradient((x[probes],)) * self.fit.error_scale
        errors = length(spread[:, :, None] - spread[:, None])
        return not (np.abs(y[probes, None] - y[probes]) > _FLAT_ERRORS * errors).any()

    @cached_property
    def line_slope(self) -> float | None:
        """The slope, if the curve is a straight line."""
        x, y = self.x[self.inside], self.y[self.inside]
        slope = float(y[-1] - y[0]) / self.span
        bend = np.abs(y - y[0] - slope * (x - x[0])).max()
        return slope if bend <= 1e-10 * np.ptp(y) + 25 * self.rounding else None

    def at(self, x: Array) -> Array:
        return self.fit.values((x,))

    @np.errstate(all="ignore")
    def slope_at(self, x: Array) -> Array:
        """Central differences, with a shorter step where the curve bends within the usual one."""
        away = np.abs(x - x.clip(self.x[self.first], self.x[self.last]))
        step, middle = 1e-5 * np.maximum(self.span, away), self.at(x)
        slopes, which = np.full(len(x), np.nan), np.flatnonzero(np.isfinite(middle))
        for _ in range(8):
            here, left, right = x[which], x[which] - step[which], x[which] + step[which]
            below, above = np.split(self.at(np.r_[left, right]) - np.tile(middle[which], 2), 2)
            slope = (above - below) / (right - left)
            slope = np.where(np.isnan(below), above / (right - here), slope)
            slope = np.where(np.isnan(above), below / (left - here), slope)
            slopes[which] = np.where(np.isfinite(slope), slope, slopes[which])
            bend = np.abs(above * (here - left) / (right - here) + below)
            settled = bend <= 2e-4 * np.abs(above - below) + 1e4 * self.rounding
            which, step = which[~settled], step / 30
            if not len(which):
                break
        return slopes


def _turns(y: Array, rounding: float) -> Indices:
    steps = np.diff(y)
    moving = np.flatnonzero(np.abs(steps) > rounding)
    rising = steps[moving] > 0
    return moving[np.flatnonzero(rising[1:] != rising[:-1])] + 1


def _nodes(fit: Fit) -> Array:
    """The grid: even steps, geometric ones for curves in log x, and longer ones out of range."""
    (low, high), x = fit.domain.ranges[0], fit.domain.x[0]
    count = min(128 + 32 * len(fit.solution.names), 4096)
    span, sizes = high - low, np.abs(x)
    parts = [np.linspace(low, high, count), low - span * _OUTWARD, high + span * _OUTWARD]
    nearest, farthest = sizes.min(where=sizes > 0, initial=np.inf), max(-low, high)
    by_ratio = np.r_[np.geomspace(nearest, farthest, 48)[1:-1], nearest * _TO_ZERO]
    if high > 0:
        parts.append(by_ratio)
    if low < 0:
        parts.append(-by_ratio)
    # A narrow peak may fall between even steps, but the fit only has it where there are rows.
    parts += [np.zeros(1), x if len(x) <= 512 else np.linspace(low, high, 1024)]
    nodes = np.unique(np.concatenate(parts))
    return np.asarray(nodes[np.isfinite(nodes)])


def _edge(fit: Fit, defined: float, undefined: float) -> float:
    """The edge of the curve's domain, between an x where it is defined and one where it is not."""
    for _ in range(8):
        x = defined + (undefined - defined) * _ZOOM
        lost = max(int(np.isfinite(fit.values((x,))).argmin()), 1)
        if lost == 1 and defined == 0:
            break
        defined, undefined = x[lost - 1], x[lost]
    return float(defined)


def _extremes(fit: Fit, x: Array, y: Array, turns: Indices) -> Array:
    """Where exactly the curve turns, so that a reading just under a peak finds both sides."""
    low, high, sign = x[turns - 1], x[turns + 1], np.sign(y[turns] - y[turns - 1])
    rows = np.arange(len(turns))
    for _ in range(4 if len(turns) else 0):
        grid = low[:, None] + (high - low)[:, None] * _ZOOM
        heights = fit.values((grid.ravel(),)).reshape(grid.shape) * sign[:, None]
        best = np.nan_to_num(heights, nan=-np.inf).argmax(axis=1).clip(1, len(_ZOOM) - 2)
        low, high = grid[rows, best - 1], grid[rows, best + 1]
    return low / 2 + high / 2


@np.errstate(all="ignore")
def sample_curve(fit: Fit) -> SampledCurve:
    if len(fit.domain.x) > 1:
        raise CurvefitError("x can be read off a curve only when there is one x column.")
    low, high = fit.domain.ranges[0]
    if low == high:
        raise CurvefitError("Every standard has the same x, so there is no curve to read from.")
    x = _nodes(fit)
    y = fit.values((x,))
    lost, ends = ~np.isfinite(y), [-np.inf, np.inf]
    if len(below := np.flatnonzero(lost & (x < low))):
        ends[0] = _edge(fit, x[below[-1] + 1], x[below[-1]])
    if len(above := np.flatnonzero(lost & (x > high))):
        ends[1] = _edge(fit, x[above[0] - 1], x[above[0]])
    kept = ~lost & (x >= ends[0]) & (x <= ends[1])
    x, y = x[kept], y[kept]
    turns = _turns(y, 4e-15 * np.abs(y[(x >= low) & (x <= high)]).max())
    x = np.unique(np.r_[x, _extremes(fit, x, y, turns), [e for e in ends if np.isfinite(e)]])
    y = fit.values((x,))
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    first, last = x.searchsorted([low, high]).tolist()
    return SampledCurve(fit, x, y, first, last, (ends[0], ends[1]))
