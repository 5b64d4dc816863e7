"""How well a fit predicts rows that it has not seen."""

import math

import numpy as np

from curvefit_app.arrays import Array, blocks, length, take
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import BASES
from curvefit_app.fitting.diagnostics.influence import influence, whitened
from curvefit_app.fitting.engine import solver_for
from curvefit_app.fitting.problem import Problem
from curvefit_app.fitting.result import Fit
from curvefit_app.progress import checkpoint

_NEARLY_LINEAR_ROWS = 2_000  # with this many, a fold moves a curve too little for it to bend
_ROBUST_CAP = 4.685


@np.errstate(all="ignore")
def cross_validated_error(fit: Fit) -> float:
    """The root mean square miss at held-out x values, in the units of y; NaN if a fold fails.

    Each fold is fitted with the weights, the degree and the λ of the whole fit.
    """
    is_linear = fit.spec.model.kind in BASES or fit.n > _NEARLY_LINEAR_ROWS
    quick = is_linear and not (fit.is_penalised or fit.robust)
    try:
        misses = _by_updating(fit) if quick else _by_refitting(fit)
    except CurvefitError:
        return math.nan
    peak = np.abs(misses).max() or 1.0
    return float(peak * np.linalg.norm(misses / peak)) / math.sqrt(fit.n)


def _by_updating(fit: Fit) -> Array:
    """Taking a fold out of a linear fit moves its coefficients by −(I − ZZᵀ)⁻¹Ze."""
    misses, root = np.array(fit.residuals), fit.root_weights
    for fold in fit.domain.folds:
        checkpoint()
        parts = [fold[rows] for rows in blocks(len(fold))]
        size = whitened(fit, take(fit.domain.x, fold[:1])).shape[0]
        rest, pull = np.eye(size), np.zeros(size)
        for rows in parts:
            scale = 1.0 if root is None else root[rows]
            terms = whitened(fit, take(fit.domain.x, rows)) * scale
            rest -= terms @ terms.T
            pull += terms @ (fit.residuals[rows] * scale)
        if not np.isfinite(rest).all() or np.linalg.eigvalsh(rest)[0] < 1e-7:
            return _by_refitting(fit)  # the subtraction has left too few digits
        shift = np.linalg.solve(rest, pull)
        for rows in parts:
            misses[rows] += shift @ whitened(fit, take(fit.domain.x, rows))
    return misses


def _by_refitting(fit: Fit) -> Array:
    domain, misses = fit.domain, np.empty(fit.n)
    root = (fit.solved or fit.weights.problem).root
    solve = solver_for(fit.output.data, fit.spec)
    for fold in domain.folds:
        checkpoint()
        others = np.ones(fit.n) if root is None else np.array(root)
        others[fold] = 0
        if not length(others):
            raise CurvefitError("There are no rows left to fit.")
        curve = solve(Problem(domain, (fit.y,), others), 0, fit.solution, rough=True).curve
        misses[fold] = fit.y[fold] - curve.values(take(domain.x, fold))
    return misses


@np.errstate(all="ignore")
def surprise(fit: Fit) -> float:
    """The mean of −2·log(the density of each row, as predicted from all the others).

    Unlike AICc it can be compared across any weights. Blanks are passed over, as 1/x weights
    leave them out.
    """
    dof, count = fit.dof - 1, fit.solution.parameter_count
    if dof < 1:
        return math.inf
    leverage = np.full(fit.n, count / fit.n)
    if fit.solution.root is not None:
        leverage = np.minimum(influence(fit).leverage, 1 - 1e-9)
    # The weight that a new point would get, since one from a measured y knows the answer.
    spread = fit.weights.spread(fit.domain.x, fit.y - fit.residuals)
    squares = (fit.residuals / spread) ** 2
    if fit.robust:
        squares = np.minimum(squares, (_ROBUST_CAP * fit.robust.scale) ** 2)
    total, own = squares.sum(), squares / (1 - leverage)
    others = np.maximum(total - own, 1e-6 * total)
    each = np.log(others / (1 - leverage)) + 2 * np.log(spread) + (dof + 1) * np.log1p(own / others)
    used = (fit.domain.x[0] != 0) | (len(fit.domain.x) > 1)
    score = each[used].mean() + 2 * (math.lgamma(dof / 2) - math.lgamma((dof + 1) / 2))
    return math.inf if math.isnan(score) else float(score)
