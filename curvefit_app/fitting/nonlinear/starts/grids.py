"""Grids of starts for the named curves, laid out from the spacing and range of x."""

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.nonlinear.starts.search import Guesses, Survey, leaders, sift

SIGNS = np.array([1.0, -1.0])


def _ladder(low: float, high: float, ratio: float, most: int = 24) -> Array:
    """Values from `low` to `high`, each about `ratio` times the last."""
    count = np.nan_to_num((np.log(high) - np.log(low)) / np.log(ratio))
    return np.geomspace(low, high, int(np.clip(count, 1, most)) + 1)


def _levels(survey: Survey, transform: np.ufunc = np.positive) -> Array:
    """The distinct finite values of x, transformed. There are always at least two."""
    levels = transform(survey.problem.rows.levels)
    levels = np.unique(levels[np.isfinite(levels)])
    if len(levels) > 1:
        return levels
    only = levels[0] if len(levels) else 0.0
    return np.array([only, only + (abs(only) or 1)])


def _lengths(levels: Array, ratio: float) -> Array:
    """Distances over which something may happen: from the finest spacing to many spans."""
    span = levels[-1] - levels[0]
    ends = min(levels[min(2, len(levels) - 1)] - levels[0], span / 30)
    return _ladder(max(ends / 2, span * 1e-9), 20 * span, ratio)


def _both_signs(values: Array) -> Array:
    return np.concatenate([values, -values])


def time_constants(survey: Survey) -> Array:
    return _both_signs(_lengths(_levels(survey), 2.5))


def rates(survey: Survey, transform: np.ufunc = np.positive) -> Array:
    return _both_signs(1 / _lengths(_levels(survey, transform), 2))


def two_time_constants(survey: Survey) -> Guesses:
    """Each time constant with its best partner, so that a faint part gets a try as well."""
    problem, taus = survey.problem, _lengths(_levels(survey), 2.2)
    if len(problem.model.nonlinear) < 2:
        return {"tau1": taus, "tau2": taus}
    pairs = problem.starts({"tau1": taus[:, None], "tau2": 1.2 * taus})
    costs = problem.costs(pairs).reshape(len(taus), -1)
    each = np.arange(len(taus))
    # Under bounds, either of the two may be the fast one.
    best = np.append(each * len(taus) + costs.argmin(1), costs.argmin(0) * len(taus) + each)
    theta = np.unique(pairs[best], axis=0)
    found = leaders(sift(problem, theta, len(theta)), 3)
    return dict(zip(problem.model.nonlinear, found.T, strict=True))


def half_points(survey: Survey) -> Array:
    """Doses at which a response may be half-way."""
    logs = _levels(survey, np.log)
    return np.exp(np.linspace(logs[0] - 2, logs[-1] + 4, 16))


def steps(survey: Survey, transform: np.ufunc = np.positive) -> tuple[Array, Array]:
    """The places and rates of S-shaped steps, with the places closer for the steeper ones."""
    levels = _levels(survey, transform)
    span = levels[-1] - levels[0]
    outside = np.array([levels[0] - span / 3, levels[-1] + span / 3])
    places, steepness = [], []
    for rate, count in ((2, 3), (6, 5), (16, 9), (50, 13)):
        share = (np.arange(count) + 0.5) / count
        # Both even in x and even in rows, for x that is crowded at one end.
        by_rows = np.interp(share[::2], np.linspace(0, 1, len(levels)), levels)
        found = np.concatenate([levels[0] + span * share, by_rows, outside[: 2 * (rate < 10)]])
        gaps = np.interp(found, levels, np.gradient(levels)) * len(levels)
        local = np.ones(len(found))
        local[count:] = np.maximum(1, span / gaps[count:])
        places.append(found)
        steepness.append(rate / span * local)
    return np.concatenate(places), np.concatenate(steepness)


def growth(survey: Survey, place: str = "midpoint") -> Guesses:
    places, steepness = steps(survey)
    return {place: places, "rate": steepness * SIGNS[:, None]}


def dose_response(survey: Survey, dose: str, slope: str, signs: Array = SIGNS) -> Guesses:
    places, steepness = steps(survey, np.log)
    return {dose: np.exp(places), slope: steepness * signs[:, None]}
