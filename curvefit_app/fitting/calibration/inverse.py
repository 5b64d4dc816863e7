"""Inverse prediction: solve f(x) = y, with a standard error and an inversion interval for x."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, blocks
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve
from curvefit_app.fitting.uncertainty.bands import Bands

_FARTHER = 4  # of two solutions outside the range, one this many times as far away is ignored
_SECANTS = 8


@np.errstate(all="ignore")
def find_roots(
    function: Callable[[Array, Indices], Array],
    ends: tuple[Array, Array],
    values: tuple[Array, Array],
    tolerance: float = 1e-13,
) -> Array:
    """A zero in each bracket, to within `tolerance` times the bracket's width.

    `function(x, which)` evaluates the problems numbered `which`, and has `values` at the `ends`.
    """
    (a, b), (fa, fb) = ends, values
    roots = np.where(np.abs(fa) <= np.abs(fb), a, b)
    wanted = np.flatnonzero((fa != 0) & (fb != 0) & (a != b))

    # Brackets differ in width, so each is solved for the fraction of the way across it.
    def x_at(fraction: Array, which: Indices) -> Array:
        return np.where(fraction < 1, a[which] + fraction * (b[which] - a[which]), b[which])

    def value_at(fraction: Array, which: Indices) -> Array:
        return function(x_at(fraction, which), which)

    if len(wanted):
        fractions = _by_secants(value_at, wanted, fa[wanted], fb[wanted])
        is_found = np.isfinite(fractions)
        roots[wanted[is_found]], wanted = x_at(fractions, wanted)[is_found], wanted[~is_found]
    if not len(wanted):
        return roots
    from scipy.optimize import elementwise  # slow to load, and most fits never need it

    found = elementwise.find_root(
        value_at,
        (0.0, 1.0),
        args=(wanted,),
        tolerances={"xatol": tolerance, "fatol": 0},
        maxiter=100,
    )
    # Rounding can undo the change of sign when a root is at an end. That end is then the answer.
    roots[wanted] = np.where(np.isnan(found.x), roots[wanted], x_at(found.x, wanted))
    return roots


def _by_secants(
    value_at: Callable[[Array, Indices], Array], which: Indices, start: Array, end: Array
) -> Array:
    """The zero between 0 and 1 of each function that is nearly straight there; NaN for the rest.

    Most are, and a few secants then take a tenth of the time of a guarded search.
    """
    found, before = np.full(len(which), np.nan), np.full(len(which), 0.5)
    was, now = value_at(before, which), start / (start - end)
    is_open = np.abs(was - (start + end) / 2) <= 0.2 * np.abs(end - start)
    for _ in range(_SECANTS):
        if not len(going := np.flatnonzero(is_open & (now >= 0) & (now <= 1))):
            break
        value, here = value_at(now[going], which[going]), now[going]
        step = np.where(value == 0, 0, value * (here - before[going]) / (value - was[going]))
        before[going], was[going], now[going] = here, value, here - step
        done = going[np.abs(step) < 1e-10]  # the error after such a step is far smaller still
        found[done], is_open[done] = now[done].clip(0, 1), False
    return found


@dataclass(frozen=True, eq=False)
class Inversion:
    """The solutions for each reading. One inside the standards' range hides any outside it."""

    x: Array  # NaN unless there is exactly one
    count: Indices
    side: Indices  # −1 below the range, 1 above it; known even past an asymptote
    owners: Indices  # the readings with several solutions, in order, once for each
    several: Array  # those solutions, in step with `owners`


@np.errstate(all="ignore")
def solve(curve: SampledCurve, y: Array) -> Inversion:
    """Outside the range the curve is followed only until it turns back."""
    owners, roots = _crossings(curve, y)
    low, high = curve.x[curve.first], curve.x[curve.last]
    away = np.abs(roots - roots.clip(low, high))
    away[away <= 1e-12 * np.minimum(curve.span, np.abs(roots) + 1e-3 * curve.span)] = 0
    nearest = np.full(len(y), np.inf)
    np.minimum.at(nearest, owners, away)
    kept = away <= _FARTHER * nearest[owners]
    owners, roots, away = owners[kept], roots[kept], away[kept]
    count, x = np.bincount(owners, minlength=len(y)), np.full(len(y), np.nan)
    alone, side = count[owners] == 1, np.zeros(len(y), np.intp)
    x[owners[alone]] = roots[alone]
    side[owners[alone]] = np.sign((roots - low) * away)[alone] if len(roots) else 0
    inside = curve.y[curve.inside]
    for beyond, place in ((y > inside.max(), inside.max()), (y < inside.min(), inside.min())):
        at_end = np.abs(inside[[0, -1]] - place) <= curve.rounding
        side[beyond & (count == 0)] = int(at_end[1]) - int(at_end[0])
    order = np.argsort(owners[~alone], kind="stable")
    return Inversion(x, count, side, owners[~alone][order], roots[~alone][order])


def _crossings(curve: SampledCurve, y: Array) -> tuple[Indices, Array]:
    """Every solution on the curve's monotonic stretches, with the reading that it belongs to."""
    owners, roots = [np.empty(0, np.intp)], [np.empty(0)]
    allowed = 1e-3 * np.ptp(curve.fit.y) + 25 * curve.rounding
    for number, stretch in enumerate(curve.stretches):
        x, heights = curve.x[stretch], curve.y[stretch]
        sign = 1.0 if heights[-1] > heights[0] else -1.0
        rising = np.maximum.accumulate(sign * heights)
        # A reading at the very turn belongs to the earlier stretch alone.
        started = sign * y > rising[0] if number else sign * y >= rising[0]
        reached = np.flatnonzero(started & (sign * y <= rising[-1]))
        for part in blocks(len(reached)):
            wanted = y[reached[part]]
            cell = rising.searchsorted(sign * wanted).clip(1, len(x) - 1)
            before, after = heights[cell - 1] - wanted, heights[cell] - wanted
            found = _within(curve, wanted, (x[cell - 1], x[cell]), (before, after))
            # Across a pole or a step, the sign changes where there is no solution.
            true = np.abs(curve.at(found) - wanted) <= allowed
            owners.append(reached[part][true])
            roots.append(found[true])
    return np.concatenate(owners), np.concatenate(roots)


def _within(
    curve: SampledCurve, y: Array, ends: tuple[Array, Array], values: tuple[Array, Array]
) -> Array:
    """The x in each bracket at which the curve equals `y`."""
    return find_roots(lambda x, which: curve.at(x) - y[which], ends, values)


@dataclass(frozen=True, eq=False)
class MeanReadings:
    """Each unknown's mean reading, how many were averaged, and its own weight or NaN."""

    y: Array
    count: Array
    weight: Array

    def take(self, which: Indices) -> "MeanReadings":
        return MeanReadings(self.y[which], self.count[which], self.weight[which])


def _sd(curve: SampledCurve, readings: MeanReadings, x: Array, fitted: Array) -> Array:
    """√v(x), the standard deviation of a mean reading less the curve."""
    bands = Bands(curve.fit)
    own = curve.fit.unit_sd / np.sqrt(readings.weight)
    scatter = np.where(np.isnan(own), bands.reading_sd((x,), fitted), own)
    return np.hypot(scatter / np.sqrt(readings.count), bands.comparison_sd((x,)))


@np.errstate(all="ignore")
def uncertainty(
    curve: SampledCurve, readings: MeanReadings, x: Array
) -> tuple[Array, Array, Array]:
    """The standard error of each solution `x`, and the ends of its interval."""
    se, ends = np.full(len(x), np.nan), np.full((2, len(x)), np.nan)
    known = np.flatnonzero(np.isfinite(x) & curve.fit.has_errors)
    for part in blocks(len(known), 4096):
        which = known[part]
        some = readings.take(which)
        se[which] = _sd(curve, some, x[which], some.y) / np.abs(curve.slope_at(x[which]))
        ends[:, which] = _interval(curve, some, x[which])
    return se, ends[0], ends[1]


def _interval(curve: SampledCurve, readings: MeanReadings, x: Array) -> Array:
    """The ends of the inversion (Fieller) interval: the x with (ȳ − f(x))² ≤ t²·v(x).

    It spans every such x inside the standards' range. Outside, it stops at the first that fails.
    """
    outer = _nearest_rejected(curve, readings, x)
    ends = np.repeat(curve.ends, len(x))
    closed = np.flatnonzero((outer >= 0) & (outer < len(curve.x)))
    upper, owner = np.divmod(closed, len(x))
    outer, some = outer[closed], readings.take(owner)
    inner = np.where(
        upper,
        np.maximum(curve.x[np.maximum(outer - 1, 0)], x[owner]),
        np.minimum(curve.x[np.minimum(outer + 1, len(curve.x) - 1)], x[owner]),
    )

    t = Bands(curve.fit).reading_quantile

    def excess(at: Array, which: Indices) -> Array:
        own, fitted = some.take(which), curve.at(at)
        return np.abs(own.y - fitted) - t * _sd(curve, own, at, fitted)

    every, bracket = np.arange(len(closed)), (inner, curve.x[outer])
    values = np.fmin(excess(inner, every), 0), np.fmax(excess(bracket[1], every), 0)
    ends[closed] = find_roots(excess, bracket, values, 1e-10)
    return ends.reshape(2, -1)


def _nearest_rejected(curve: SampledCurve, readings: MeanReadings, x: Array) -> Indices:
    """The grid node just below each interval, followed by the node just above each."""
    fit, bands, size = curve.fit, Bands(curve.fit), len(curve.x)
    unit = float(np.ptp(curve.y[curve.inside]))  # so that the squares stay in range
    t, heights = bands.reading_quantile / unit, curve.y / unit
    band = (t * bands.comparison_sd((curve.x,))) ** 2
    usual = (t * bands.reading_sd((curve.x,), curve.y)) ** 2
    own = (t * fit.unit_sd) ** 2 / readings.weight / readings.count
    share, own = np.isnan(own) / readings.count, np.nan_to_num(own)
    found = np.empty((2, len(x)), np.intp)
    before, after = curve.x.searchsorted(x), curve.x.searchsorted(x, "right")
    y, order = readings.y / unit, np.argsort(readings.y)
    for block in blocks(len(x), 128):
        part = order[block]
        # For speed, test only nodes beside a solution or beside a node inside some interval.
        widest = share[part].max() * usual + band + own[part].max()
        near = ~(np.square(heights.clip(y[part[0]], y[part[-1]]) - heights) > widest)
        near[before[part].clip(max=size - 1)] = True
        nodes = np.flatnonzero(np.convolve(near, [1, 1, 1], "same"))
        allowed = share[part, None] * usual[nodes] + band[nodes] + own[part, None]
        rejected = np.square(y[part, None] - heights[nodes]) > allowed
        among = ~rejected & (nodes >= curve.first) & (nodes <= curve.last)
        start = np.minimum(_first(among, nodes, size), before[part])
        stop = np.maximum(_first(among[:, ::-1], nodes[::-1], -1) + 1, after[part])
        found[0, part] = _first((rejected & (nodes < start[:, None]))[:, ::-1], nodes[::-1], -1)
        found[1, part] = _first(rejected & (nodes >= stop[:, None]), nodes, size)
    return found.ravel()


def _first(marks: Mask, nodes: Indices, missing: int) -> Indices:
    """For each row of `marks`, the node of its first True, or `missing` if it has none."""
    return np.where(marks.any(axis=1), nodes[marks.argmax(axis=1)], missing)
