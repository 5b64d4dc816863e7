"""Leverage, studentised residuals, Cook's distance and suspect points."""

import math
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, blocks, frozen, take
from curvefit_app.fitting.distributions import t_quantile
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.uncertainty.tangent import whitened

SUSPECT_LEVEL = 0.05
_MANY_ROWS = 20_000
_TYPED = ("terms", "formula")  # these may have a pole between any two probes


@dataclass(frozen=True, eq=False)
class Influence:
    """One value for each row; NaN where it does not exist."""

    leverage: Array
    studentised: Array  # by the scatter of the other rows
    cooks: Array


@dataclass(frozen=True, eq=False)
class _ReferenceFit:
    """The least-squares fit that residuals are studentised by, stored as a change to the fit."""

    size: float  # √RSS
    dof: float
    aside: Mask | None = None  # rows that had no part in it
    shift: Array | None = None  # of the coefficients of the `whitened` terms
    stretch: Array | None = None  # makes those terms orthonormal over the other rows


def weighted_residuals(fit: Fit, rows: Indices | Mask | slice) -> Array:
    root = fit.root_weights
    return fit.residuals[rows] if root is None else fit.residuals[rows] * root[rows]


def is_exact(fit: Fit, rows: Mask | slice = slice(None)) -> bool:
    """Whether the residuals are only rounding, in which no pattern means anything."""
    return fit.dof < 1e-9 or _peak(weighted_residuals(fit, rows)) <= _rounding(fit)


def _rounding(fit: Fit) -> float:
    return 1e-12 * _peak(fit.y if fit.root_weights is None else fit.y * fit.root_weights)


def _peak(values: Array) -> float:
    return float(max(values.max(), -values.min()))


def weighted_terms(fit: Fit, rows: Indices | slice) -> Array:
    terms = whitened(fit, take(fit.domain.x, rows))
    if fit.root_weights is not None:
        terms *= fit.root_weights[rows]
    return terms


def critical_t(fit: Fit, dof: float) -> float:
    """The size of studentised residual that makes one of the fit's rows a suspect."""
    return -t_quantile(SUSPECT_LEVEL / 2 / fit.n, dof)


def _fit_without(fit: Fit, aside: Mask) -> _ReferenceFit | None:
    """One Gauss-Newton step to the ordinary fit of the other rows, if they can determine it."""
    assert fit.solution.root is not None
    count = fit.solution.root.shape[1]
    gram, pull, squares = np.zeros((count, count)), np.zeros(count), 0.0
    for rows in blocks(fit.n):
        terms, residuals = weighted_terms(fit, rows), weighted_residuals(fit, rows) * ~aside[rows]
        gram += (terms * ~aside[rows]) @ terms.T
        pull += terms @ residuals
        squares += float(residuals @ residuals)
    dof = fit.dof - np.count_nonzero(aside)
    if fit.is_penalised:  # the step would undo the penalty
        return _ReferenceFit(math.sqrt(squares), dof, aside)
    values, axes = np.linalg.eigh(np.nan_to_num(gram))
    if dof < 1 or values.min(initial=1) < 1e-9:
        return None
    stretch = (axes / np.sqrt(values)).T
    step = stretch @ pull
    size = max(math.sqrt(max(squares - step @ step, 0)), math.sqrt(dof) * _rounding(fit))
    return _ReferenceFit(size, dof, aside, step @ stretch, stretch)


def _reference_fit(fit: Fit) -> _ReferenceFit:
    """For a robust fit, the ordinary fit without the suspects among the rows that it ignores.

    Outliers then cannot mask each other. The robust fit's own residuals would not do: in a small
    set it follows the closest few points, and flags the rest in a fifth of good data sets.
    """
    if fit.robust is None:
        return _ReferenceFit(math.sqrt(fit.estimation.objective), fit.dof)
    aside = fit.robust.weights == 0
    while True:
        rows, found = np.flatnonzero(aside), _fit_without(fit, aside)
        if found is None:
            if not len(rows):
                return _ReferenceFit(math.nan, fit.dof)
            aside[:] = False
            continue
        fails = np.abs(_measure(fit, found, rows).studentised) > critical_t(fit, found.dof)
        if fails.all():
            return found
        aside[rows[~fails]] = False


def _measure(fit: Fit, by: _ReferenceFit, rows: Indices | None = None) -> Influence:
    """The influence measures of `rows`, or of every row (Belsley, Kuh and Welsch 1980)."""
    found = np.empty((3, fit.n if rows is None else len(rows)))
    for part in blocks(found.shape[1]):
        some = part if rows is None else rows[part]
        terms, residuals = weighted_terms(fit, some), weighted_residuals(fit, some)
        if by.shift is not None and by.stretch is not None:
            terms, residuals = by.stretch @ terms, residuals - by.shift @ terms
        leverage, share = np.einsum("ij,ij->j", terms, terms), residuals / by.size
        # A row with a leverage of 1 is fitted exactly whatever it holds.
        rest = np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan)
        own = share * share / rest
        t = np.sign(share) * np.sqrt(own * (by.dof - 1) / np.maximum(1 - own, 0))
        if by.dof <= 1:
            t[:] = np.nan
        cooks = own * by.dof * leverage / rest
        if by.aside is not None and (out := by.aside[some]).any():
            # What the row would have if it alone were put back.
            own, spread = share[out] ** 2 / (1 + leverage[out]), leverage[out]
            t[out] = np.sign(share[out]) * np.sqrt(own * by.dof)
            cooks[out] = (by.dof + 1) / (1 + 1 / own) * spread
            leverage[out] = spread / (1 + spread)
        found[:, part] = leverage.clip(0, 1), t, cooks / (fit.solution.parameter_count or np.nan)
    return Influence(*frozen(found))


@np.errstate(all="ignore")
def influence(fit: Fit) -> Influence:
    missing = frozen(np.full(fit.n, np.nan))
    if fit.solution.root is None:
        return Influence(missing, missing, missing)
    found = _measure(fit, _reference_fit(fit))
    return Influence(found.leverage, missing, missing) if is_exact(fit) else found


@np.errstate(all="ignore")
def suspects(fit: Fit) -> Indices:
    """The places of the rows whose studentised residual fails Bonferroni's test."""
    if fit.solution.root is None or fit.dof <= 1:
        return np.empty(0, np.intp)
    by = _reference_fit(fit)
    critical = critical_t(fit, by.dof - 1)
    rows = _possible_suspects(fit, by.size * critical / math.sqrt(by.dof + critical * critical))
    fails = np.abs(_measure(fit, by, rows).studentised) > critical
    rows = rows[fails if by.aside is None else fails | by.aside[rows]]
    return rows[:0] if len(rows) and is_exact(fit) else rows


def _possible_suspects(fit: Fit, limit: float) -> Indices:
    """The rows where |residual|/√(1 − leverage) may exceed `limit`. Only these need measuring."""
    if fit.robust:
        return np.arange(fit.n)
    most, root, found = _variance_bound(fit), fit.root_weights, []
    for rows in blocks(fit.n):
        needed = np.square(fit.residuals[rows] / limit)
        if most is None:
            terms = whitened(fit, take(fit.domain.x, rows))
            needed += np.einsum("ij,ij->j", terms, terms)
        else:
            needed += most
        if root is not None:
            needed *= np.square(root[rows])
        found.append(np.flatnonzero(~(needed < 1 - 1e-9)) + rows.start)
    return np.concatenate(found)


def _variance_bound(fit: Fit) -> float | None:
    """A bound on the leverage at weight 1, from a grid of x; None if unsafe or no quicker."""
    if fit.n < _MANY_ROWS or len(fit.domain.x) > 1 or fit.spec.model.kind in _TYPED:
        return None
    low, high = fit.domain.ranges[0]
    near_ends = (high - low) * np.geomspace(1e-12, 1e-3, 64)
    probes = np.r_[np.linspace(low, high, 4096), low + near_ends, high - near_ends]
    return float(4 * np.square(whitened(fit, (probes,))).sum(axis=0).max())


def normal_quantiles(residuals: Array) -> Array:
    """Where each residual would lie in a normal sample (Blom's positions); NaN stays NaN."""
    from scipy.special import ndtri

    count = int(np.count_nonzero(~np.isnan(residuals)))
    found = np.full(len(residuals), np.nan)
    found[np.argsort(residuals)[:count]] = ndtri((np.arange(count) + 0.625) / (count + 0.25))
    return found
