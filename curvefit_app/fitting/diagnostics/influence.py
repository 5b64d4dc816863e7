"""Leverage, studentised residuals, Cook's distance and suspect points."""

import math
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, frozen, in_blocks, take
from curvefit_app.fitting.distributions import t_quantile
from curvefit_app.fitting.result import Fit

SUSPECT_LEVEL = 0.05
_MANY_ROWS = 20_000
_TYPED = ("terms", "formula")  # these may have a pole between any two probes


@dataclass(frozen=True, eq=False)
class Influence:
    """One value for each fitted row; NaN where it does not exist."""

    leverage: Array
    studentised: Array  # by the scatter of the other rows
    cooks: Array


def weighted_residuals(fit: Fit) -> Array:
    return fit.residuals if fit.root_weights is None else fit.residuals * fit.root_weights


def is_exact(fit: Fit) -> bool:
    """Whether the residuals are only rounding, in which no pattern means anything."""
    y = fit.y if fit.root_weights is None else fit.y * fit.root_weights
    return fit.dof < 1e-9 or _peak(weighted_residuals(fit)) <= 1e-12 * _peak(y)


def _peak(values: Array) -> float:
    return float(max(values.max(), -values.min()))


def whitened(fit: Fit, x: Inputs) -> Array:
    """The curve's gradient, in terms that are orthonormal over the weighted rows."""
    assert fit.solution.root is not None
    return fit.solution.root.T @ fit.solution.curve.gradient(x)


def _leverage(fit: Fit, rows: Indices | slice) -> Array:
    def work(part: Inputs) -> Array:
        terms = whitened(fit, part[1:]) * part[0]
        return np.asarray(np.einsum("ij,ij->j", terms, terms))

    root = np.broadcast_to(1.0, fit.n) if fit.root_weights is None else fit.root_weights
    return in_blocks(work, take((root, *fit.domain.x), rows)).clip(0, 1)


def _scatter(fit: Fit) -> tuple[float, float]:
    """√RSS and its degrees of freedom, without the rows that a robust fit ignores."""
    if fit.robust is None:
        return math.sqrt(fit.solution.rss), fit.dof
    kept = weighted_residuals(fit)[fit.robust.weights > 0]
    return float(np.linalg.norm(kept)), len(kept) - fit.solution.parameter_count


def _studentised(fit: Fit, rows: Indices | slice, leverage: Array) -> Array:
    size, dof = _scatter(fit)
    share = weighted_residuals(fit)[rows] / size
    # A row with a leverage of 1 is fitted exactly whatever it holds.
    alone = np.where(leverage < 1 - 1e-10, share / np.sqrt(1 - leverage), np.nan)
    found = alone * np.sqrt((dof - 1 if dof > 1 else np.nan) / np.maximum(1 - alone * alone, 0))
    if fit.robust:  # a row with no weight is already left out, so its residual is a prediction's
        ignored = share * np.sqrt((1 - leverage) * (dof if dof > 0 else np.nan))
        return np.where(fit.robust.weights[rows] > 0, found, ignored)
    return np.asarray(found)


@np.errstate(all="ignore")
def influence(fit: Fit) -> Influence:
    missing = frozen(np.full(fit.n, np.nan))
    if fit.solution.root is None:
        return Influence(missing, missing, missing)
    leverage = frozen(_leverage(fit, slice(None)))
    if is_exact(fit):
        return Influence(leverage, missing, missing)
    size, dof = _scatter(fit)
    cooks = (weighted_residuals(fit) / size / (1 - leverage)) ** 2 * leverage
    cooks *= np.where(leverage < 1 - 1e-10, dof / (fit.solution.parameter_count or np.nan), np.nan)
    return Influence(leverage, frozen(_studentised(fit, slice(None), leverage)), frozen(cooks))


@np.errstate(all="ignore")
def suspects(fit: Fit) -> Indices:
    """The places of the rows whose studentised residual fails Bonferroni's test."""
    size, dof = _scatter(fit)
    if fit.solution.root is None or dof <= 1:
        return np.empty(0, np.intp)
    critical = -t_quantile(SUSPECT_LEVEL / 2 / fit.n, dof - 1)
    rows = _worth_a_look(fit, size * critical / math.sqrt(dof + critical * critical))
    rows = rows[np.abs(_studentised(fit, rows, _leverage(fit, rows))) > critical]
    return rows[:0] if len(rows) and is_exact(fit) else rows


def _worth_a_look(fit: Fit, limit: float) -> Indices:
    """The rows that could pass `limit` if their leverage were as high as it can be."""
    if fit.n < _MANY_ROWS or len(fit.domain.x) > 1 or fit.spec.model.kind in _TYPED:
        return np.arange(fit.n)
    low, high = fit.domain.ranges[0]
    near_ends = (high - low) * np.geomspace(1e-12, 1e-3, 64)
    probes = np.r_[np.linspace(low, high, 4096), low + near_ends, high - near_ends]
    most = 4 * np.square(whitened(fit, (probes,))).sum(axis=0).max()
    if fit.root_weights is not None:
        most = most * np.square(fit.root_weights)
    return np.flatnonzero(~(np.square(weighted_residuals(fit) / limit) + most < 1))


def normal_quantiles(residuals: Array) -> Array:
    """Where each residual would lie in a normal sample (Blom's positions); NaN stays NaN."""
    from scipy.special import ndtri

    count = int(np.count_nonzero(~np.isnan(residuals)))
    found = np.full(len(residuals), np.nan)
    found[np.argsort(residuals)[:count]] = ndtri((np.arange(count) + 0.625) / (count + 0.25))
    return found
