"""The break of two joined lines, found exactly by trying every gap in x (Hudson, 1966).

Within one gap, the same points lie on either side. Joining their two free lines at c then adds
d(c)²/v(c) to the RSS, where d is the distance between those lines and v its variance for unit
scatter. So the least RSS, and the ends of the profile interval, have closed forms in every gap.
"""

from typing import NamedTuple

import numpy as np

from curvefit_app.arrays import Array, Indices
from curvefit_app.fitting.nonlinear.solver.levenberg_marquardt import Descent
from curvefit_app.fitting.nonlinear.solver.variable_projection import UNBOUNDED, SeparableProblem
from curvefit_app.fitting.nonlinear.starts.search import Guesses, SearchData

BREAK = "break"
_SLOPES = "slope1", "slope2"


class _FreeLines(NamedTuple):
    """For each gap, the least-squares line through the points on one side."""

    weight: Array
    centre: Array  # the mean x
    level: Array  # the mean y
    spread: Array  # Σ w·(x − centre)²; infinite for a fixed slope, which has no error
    slope: Array
    rss: Array


def _running_lines(
    x: Array, y: Array, w: Array, counts: Indices, fixed: float | None
) -> _FreeLines:
    """Through the first `counts` points. Welford's updates keep the sums from cancelling."""
    total = np.cumsum(w)
    centre, level = (v[0] + np.cumsum(w * (v - v[0])) / total for v in (x, y))
    share = w[1:] * total[:-1] / total[1:]
    dx, dy = x[1:] - centre[:-1], y[1:] - level[:-1]
    last, pairs = counts - 1, ((dx, dx), (dx, dy), (dy, dy))
    xx, xy, yy = (np.append(0, np.cumsum(share * a * b))[last] for a, b in pairs)
    slope = xy / xx if fixed is None else np.full(len(xx), fixed)
    spread = xx if fixed is None else np.full(len(xx), np.inf)
    rss = yy - slope * (2 * xy - slope * xx)
    return _FreeLines(total[last], centre[last], level[last], spread, slope, rss)


class Gaps:
    """Those that leave two different x to each free slope, within the break's `bounds`.

    A break beyond them fits exactly as well as one at their outermost end.
    """

    def __init__(self, problem: SeparableProblem, curve: int) -> None:
        points, unit = problem.stack.curve(curve), problem.unit[curve]
        bounds = problem.bounds.get(BREAK, UNBOUNDED)
        fixed = [problem.constants.get(name) for name in _SLOPES]
        fixed = [slope and slope * points.span / unit for slope in fixed]
        kept = points.weights > 0
        self._x, w, self._bounds = points.x[0][kept], points.weights[kept], bounds
        self._origin, self._span = float(points.x[0][0]), points.span
        x, y = (self._x - self._origin) / self._span, points.y[kept] / unit
        after = np.flatnonzero(np.diff(self._x) > 0) + 1  # each gap's first point beyond
        after = after[1 if fixed[0] is None else 0 : -1 if fixed[1] is None else None]
        self._outermost = np.append(self._x[after[:1] - 1], self._x[after[-1:]])
        after = after[(self._x[after] >= bounds[0]) & (self._x[after - 1] <= bounds[1])]
        self.count = len(after)
        if not self.count:
            return
        self._ends = np.array([self._x[after - 1], self._x[after]]).clip(*bounds)
        self._start, self._width = x[after - 1], x[after] - x[after - 1]
        self._first, self._last = self._x[after - 1], self._x[after]
        left = _running_lines(x, y, w, after, fixed[0])
        right = _running_lines(x[::-1], y[::-1], w[::-1], len(x) - after, fixed[1])
        self._rss = left.rss + right.rss
        # d and v, as polynomials in the share t of the way across the gap.
        self._d, self._v = np.zeros((2, self.count)), np.zeros((3, self.count))
        for sign, line in ((1, left), (-1, right)):
            away, width = self._start - line.centre, self._width
            self._d += sign * np.array([line.level + line.slope * away, line.slope * width])
            self._v += np.array([away * away, 2 * away * width, width * width]) / line.spread
            self._v[0] += 1 / line.weight

    def _place(self, t: Array) -> Array:
        return np.asarray(np.clip(self._first + t * (self._last - self._first), *self._ends))

    def _rss_at(self, places: Array) -> Array:
        t, d, v = (places - self._first) / (self._last - self._first), self._d, self._v
        rss = self._rss + (d[0] + d[1] * t) ** 2 / (v[0] + t * (v[1] + t * v[2]))
        return np.where(np.isnan(rss), np.inf, rss)

    def best(self) -> tuple[float, float]:
        """The break and its RSS: where the free lines meet, or else at an end of a gap."""
        places = np.vstack([self._place(-self._d[0] / self._d[1]), self._ends])
        rss = self._rss_at(places)
        return float(places.flat[rss.argmin()]), float(rss.min())

    def interval(self, rise: float) -> tuple[float, float]:
        """The outermost breaks whose RSS is within `rise` of the least; infinite if open."""
        place, least = self.best()
        d, v, room = self._d, self._v, least + rise - self._rss
        a, b, c = np.array([d[1] ** 2, 2 * d[0] * d[1], d[0] ** 2]) - room * v[::-1]
        q = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
        places = np.vstack([self._place(q / a), self._place(c / q), self._ends])
        inside = np.append(places[self._rss_at(places) <= least + rise * (1 + 1e-6)], place)
        low, high = inside.min(), inside.max()
        return (
            self._bounds[0] if low <= self._outermost[0] else float(low),
            self._bounds[1] if high >= self._outermost[1] else float(high),
        )


def gaps_of(problem: SeparableProblem, curve: int) -> Gaps | None:
    """None if the closed forms do not hold, as when a slope is bounded."""
    if problem.constants.keys() - {*_SLOPES} or problem.bounds.keys() - {BREAK}:
        return None
    gaps = Gaps(problem, curve)
    return gaps if gaps.count else None


def settle_on_corners(problem: SeparableProblem, found: Descent) -> None:
    """A search never converges on a break at one of the x, where the RSS has a corner."""
    for curve in np.flatnonzero(~found.converged).tolist() if problem.model.nonlinear else ():
        x, own = problem.stack.curve(curve).levels, np.array([curve])
        nearest = x[np.abs(x - found.states.theta[curve, 0]).argmin()]
        there = problem.at(problem.starts({BREAK: nearest}), own)
        if there.cost[0] <= found.states.cost[curve] * (1 + 1e-9):
            found.put(own, Descent(there, np.ones(1, bool), np.zeros(1, bool)))


def guess_break(data: SearchData) -> Guesses:
    """For the search that such a fit needs: every x, and the middle of every gap."""
    x = data.problem.points.levels
    return {BREAK: np.append(x[1:-1], x[1:] / 2 + x[:-1] / 2) if len(x) > 1 else x}
