"""Grids of starts for the named curves, laid out from the spacing and range of x.

A whole stack is served at once: the last axis of x and of every result runs over the curves.
Where one curve needs fewer starts than another, the rest are NaN.
"""

import math

import numpy as np

from curvefit_app.arrays import Array, Indices
from curvefit_app.fitting.nonlinear.starts.search import Guesses

_SIGNS: Array = np.array([1.0, -1.0])[:, None, None]


def _levels(x: Array, transform: np.ufunc = np.positive) -> tuple[Array, Indices]:
    """Each curve's distinct finite values of transform(x), at least two, and the last's index."""
    levels = np.vstack([transform(x), np.full(x.shape[1], np.inf)])
    levels[~np.isfinite(levels)] = np.inf
    levels[1:][levels[1:] == levels[:-1]] = np.inf  # x is in order, so repeats are neighbours
    levels.sort(axis=0)
    levels[0, np.isinf(levels[0])] = 0
    levels[1] = np.where(
        np.isinf(levels[1]), levels[0] + np.abs(levels[0]) + (levels[0] == 0), levels[1]
    )
    last = np.isfinite(levels).sum(axis=0) - 1
    return np.minimum(levels, levels[last, np.arange(len(last))]), last


def _at(levels: Array, places: Array) -> Array:
    """Linear interpolation at fractional indices."""
    below = np.minimum(places.astype(np.intp), len(levels) - 2)
    low, high = (np.take_along_axis(levels, below + i, axis=0) for i in (0, 1))
    return np.asarray(low + (high - low) * (places - below))


def _lengths(x: Array, ratio: float, transform: np.ufunc = np.positive) -> Array:
    """Distances from the finest spacing to many spans, each about `ratio` times the last."""
    levels, _ = _levels(x, transform)
    span = levels[-1] - levels[0]
    finest = np.minimum(levels[min(2, len(levels) - 1)] - levels[0], span / 30)
    low = np.maximum(finest / 2, span * 1e-9)
    whole = 20 * (span / low)
    count = np.nan_to_num(np.log(whole) / np.log(ratio)).clip(1, 24).astype(int)
    shares = np.arange(count.max() + 1)[:, None] / count
    return np.where(shares <= 1, low * whole**shares, np.nan)


def time_constants(x: Array) -> Array:
    return _SIGNS * _lengths(x, 2.5)


def rates(x: Array, transform: np.ufunc = np.positive) -> Array:
    return _SIGNS / _lengths(x, 2, transform)


def two_time_constants(x: Array) -> Guesses:
    taus = _lengths(x, 2.2)
    return dict(zip(("tau1", "tau2"), np.broadcast_arrays(taus[:, None], 1.2 * taus), strict=True))


def best_partners(costs: Array) -> tuple[Indices, Indices]:
    """Each of `two_time_constants` with its best partner, so that a faint part gets a try too."""
    size = math.isqrt(costs.shape[1])
    costs = costs.reshape(-1, size, size)
    picked = np.zeros(costs.shape, bool)
    for axis in 1, 2:  # under bounds, either of the two may be the fast one
        np.put_along_axis(picked, costs.argmin(axis, keepdims=True), True, axis)
    picked &= np.isfinite(costs)
    picked[:, 0, 0] |= ~picked.any(axis=(1, 2))
    curves, trials = np.nonzero(picked.reshape(len(costs), -1))
    return curves, trials


def half_points(x: Array) -> Array:
    """Doses at which a response may be half-way."""
    logs, _ = _levels(x, np.log)
    return np.exp(np.linspace(logs[0] - 2, logs[-1] + 4, 16))


def steps(x: Array, transform: np.ufunc = np.positive) -> tuple[Array, Array]:
    """The places and rates of S-shaped steps, with the places closer for the steeper ones."""
    levels, last = _levels(x, transform)
    span = levels[-1] - levels[0]
    outside = np.array([levels[0] - span / 3, levels[-1] + span / 3])
    places, steepness = [], []
    for rate, count in ((2, 3), (6, 5), (16, 9), (50, 13)):
        share = (np.arange(count)[:, None] + 0.5) / count
        # Both even in x and even in levels, for x that is crowded at one end.
        ends = 2 if rate < 10 else 0
        indices = np.vstack([share[::2], [[0], [1]]])[: len(share[::2]) + ends] * last
        places += [levels[0] + span * share, _at(levels, share[::2] * last), outside[:ends]]
        below, above = np.maximum(indices - 1, 0), np.minimum(indices + 1, last)
        gaps = (_at(levels, above) - _at(levels, below)) / (above - below) * (last + 1)
        steepness += [np.tile(rate / span, (count, 1)), rate / np.minimum(span, gaps)]
    return np.vstack(places), np.vstack(steepness)


def growth(x: Array, place: str = "midpoint") -> Guesses:
    places, steepness = steps(x)
    return {place: places, "rate": steepness * _SIGNS}


def dose_response(x: Array, dose: str, slope: str) -> Guesses:
    places, steepness = steps(x, np.log)
    return {dose: np.exp(places), slope: steepness * _SIGNS}
