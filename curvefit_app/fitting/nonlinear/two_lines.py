"""The break of two joined lines, found exactly by trying every gap in x (Hudson, 1966).

Within one gap, the same points lie on either side. Joining their two free lines at c then adds
d(c)²/v(c) to the RSS, where d is the distance between those lines and v its variance for unit
scatter. So the least RSS, and the ends of the profile interval, have closed forms in every gap.
"""

from typing import NamedTuple

import numpy as np

from curvefit_app.arrays import Array, Mask
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, NamedCurve, Quantity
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


def _running_lines(x: Array, y: Array, w: Array, fixed: Array | None) -> _FreeLines:
    """Through each curve's first 1, 2, … points. Welford's updates keep sums from cancelling."""
    total = np.maximum(np.cumsum(w, axis=1), 1e-300)
    first = np.arange(len(w))[:, None], (w > 0).argmax(axis=1, keepdims=True)
    centre, level = (v[first] + np.cumsum(w * (v - v[first]), axis=1) / total for v in (x, y))
    share = w[:, 1:] * total[:, :-1] / total[:, 1:]
    dx, dy = x[:, 1:] - centre[:, :-1], y[:, 1:] - level[:, :-1]
    sums = np.zeros((3, *x.shape))
    for out, a, b in zip(sums, (dx, dx, dy), (dx, dy, dy), strict=True):
        np.cumsum(share * a * b, axis=1, out=out[:, 1:])
    xx, xy, yy = sums
    slope = xy / xx if fixed is None else np.broadcast_to(fixed, xx.shape)
    spread = xx if fixed is None else np.full(xx.shape, np.inf)
    return _FreeLines(total, centre, level, spread, slope, yy - slope * (2 * xy - slope * xx))


def _reach(x: Array, is_used: Mask, is_free: bool) -> Array:
    """Each curve's least x that leaves a line enough different x at or below it."""
    least = np.where(is_used, x, np.inf).min(axis=1, keepdims=True)
    if is_free:
        least = np.where(is_used & (x > least), x, np.inf).min(axis=1, keepdims=True)
    return np.asarray(least)


class Gaps:
    """Those that leave two different x to each free slope, within the break's bounds.

    A break beyond them fits exactly as well as one at their outermost end. Arrays are
    [curve, gap], where a gap follows every point but the last.
    """

    def __init__(self, problem: SeparableProblem) -> None:
        stack, unit, span = problem.stack, problem.unit[:, None], problem.stack.spans[:, None]
        self._bounds = low, high = problem.bounds.get(BREAK, UNBOUNDED)
        slopes = [problem.constants.get(name) for name in _SLOPES]
        fixed = [None if slope is None else slope * span / unit for slope in slopes]
        given, w = stack.x[0], stack.roots**2
        self._first, self._last = given[:, :-1], given[:, 1:]
        self._lowest = _reach(given, w > 0, fixed[0] is None)
        self._highest = -_reach(-given, w > 0, fixed[1] is None)
        self.usable = (self._first >= self._lowest) & (self._last <= self._highest)
        self.usable &= (self._first < self._last) & (self._last >= low) & (self._first <= high)
        self._ends = np.array([self._first, self._last]).clip(low, high)
        x, y = (given - given[:, :1]) / span, stack.y / unit
        left = _FreeLines(*(part[:, :-1] for part in _running_lines(x, y, w, fixed[0])))
        backwards = _running_lines(x[:, ::-1], y[:, ::-1], w[:, ::-1], fixed[1])
        right = _FreeLines(*(part[:, -2::-1] for part in backwards))
        self._rss = np.where(self.usable, left.rss + right.rss, np.inf)
        # d and v, as polynomials in the share t of the way across the gap.
        width = np.diff(x)
        self._d, self._v = np.zeros((2, *width.shape)), np.zeros((3, *width.shape))
        for sign, line in ((1, left), (-1, right)):
            away = x[:, :-1] - line.centre
            self._d += sign * np.array([line.level + line.slope * away, line.slope * width])
            self._v += np.array([away * away, 2 * away * width, width * width]) / line.spread
            self._v[0] += 1 / line.weight

    def _tried(self, *shares: Array) -> tuple[Array, Array]:
        """Places and their RSS, as [curve, place]: `shares` across each gap, and at its ends."""
        width, d, v = self._last - self._first, self._d, self._v
        inside = (self._first + np.array(shares) * width).clip(*self._ends)
        places = np.concatenate([inside, self._ends])
        t = (places - self._first) / width
        rss = self._rss + (d[0] + d[1] * t) ** 2 / (v[0] + t * (v[1] + t * v[2]))
        return np.hstack(list(places)), np.hstack(list(np.where(np.isnan(rss), np.inf, rss)))

    def best(self) -> tuple[Array, Array]:
        """The breaks and their RSS: where the free lines meet, or else at an end of a gap."""
        places, rss = self._tried(-self._d[0] / self._d[1])
        return places[np.arange(len(rss)), rss.argmin(axis=1)], rss.min(axis=1)

    def intervals(self, rise: Array) -> Array:
        """The outermost breaks whose RSS is within `rise` of the least; infinite if open."""
        place, least = (each[:, None] for each in self.best())
        d, v, room = self._d, self._v, least + rise[:, None] - self._rss
        a, b, c = np.array([d[1] ** 2, 2 * d[0] * d[1], d[0] ** 2]) - room * v[::-1]
        q = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
        places, rss = self._tried(q / a, c / q)
        inside = np.where(rss <= least + rise[:, None] * (1 + 1e-6), places, place)
        low, high = np.minimum(inside, place).min(axis=1), np.maximum(inside, place).max(axis=1)
        low[low <= self._lowest[:, 0]] = self._bounds[0]
        high[high >= self._highest[:, 0]] = self._bounds[1]
        return np.column_stack([low, high])


def gaps_of(problem: SeparableProblem) -> Gaps | None:
    """None if the closed forms do not hold, as when a slope is bounded."""
    if problem.constants.keys() - {*_SLOPES} or problem.bounds.keys() - {BREAK}:
        return None
    gaps = Gaps(problem)
    return gaps if gaps.usable.any(axis=1).all() else None


def settle_on_corners(problem: SeparableProblem, found: Descent) -> None:
    """A search never converges on a break at one of the x, where the RSS has a corner."""
    for curve in np.flatnonzero(~found.converged).tolist() if problem.model.nonlinear else ():
        x, own = problem.stack.curve(curve).levels, np.array([curve])
        nearest = x[np.abs(x - found.states.theta[curve, 0]).argmin()]
        there = problem.at(problem.starts({BREAK: nearest}), own)
        if there.cost[0] <= found.states.cost[curve] * (1 + 1e-9):
            found.put(own, Descent(there, np.ones(1, bool), np.zeros(1, bool)))


def _guess_break(data: SearchData) -> Guesses:
    """For the search that such a fit needs: every x, and the middle of every gap."""
    x = data.problem.points.levels
    return {BREAK: np.append(x[1:-1], x[1:] / 2 + x[:-1] / 2) if len(x) > 1 else x}


TWO_LINES = {
    "two-lines": NamedCurve(
        "Two lines",
        "Two straight lines that meet at a break, such as the end point of a titration.",
        CurveDefinition(
            "level + slope1*(x - break) + (slope2 - slope1)*max(x - break, 0)",
            {
                "level": "y at the break",
                "slope1": "slope before the break",
                "slope2": "slope after the break",
                "break": "x where the lines meet",
            },
            guess=_guess_break,
            has_break=True,
            derived=(Quantity("intercept", "the first line at x = 0", "level - slope1*break"),),
            answers=("break", "slope1", "slope2"),
            units={"x": ("break",), "y": ("level", "intercept"), "y/x": ("slope1", "slope2")},
        ),
        (0.1, -2, 1, 0.45),
        course="turning",  # it can mimic any bend that goes one way
        handicap=12,
    ),
}
