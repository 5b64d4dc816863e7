"""How well a fit predicts rows that it has not seen."""

import math

import numpy as np

from curvefit_app.arrays import Array, Indices, blocks, length, take
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import BASES
from curvefit_app.fitting.diagnostics.influence import weighted_residuals, weighted_terms
from curvefit_app.fitting.engine import curves_under
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.uncertainty.tangent import whitened
from curvefit_app.fitting.weighting.robust import TUNING
from curvefit_app.progress import checkpoint

_NEARLY_LINEAR_ROWS = 2_000  # above this, a nonlinear fit's linearisation serves for a fold


@np.errstate(all="ignore")
def cross_validated_error(fit: Fit) -> float:
    """The root mean square error at held-out x values, in the units of y; NaN if a fold fails.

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
    misses = np.array(fit.residuals)
    for fold in fit.domain.folds:
        checkpoint()
        parts = [fold[rows] for rows in blocks(len(fold))]
        size = whitened(fit, take(fit.domain.x, fold[:1])).shape[0]
        rest, pull = np.eye(size), np.zeros(size)
        for rows in parts:
            terms = weighted_terms(fit, rows)
            rest -= terms @ terms.T
            pull += terms @ weighted_residuals(fit, rows)
        if not np.isfinite(rest).all() or np.linalg.eigvalsh(rest)[0] < 1e-7:
            return _by_refitting(fit)  # the subtraction has left too few digits
        shift = np.linalg.solve(rest, pull)
        for rows in parts:
            misses[rows] += shift @ whitened(fit, take(fit.domain.x, rows))
    return misses


def _by_refitting(fit: Fit) -> Array:
    domain, misses = fit.domain, np.empty(fit.n)
    root = (fit.solved or fit.weights.problem).root

    def without(fold: Indices) -> Array:
        others = np.ones(fit.n) if root is None else np.array(root)
        others[fold] = 0
        if not length(others):
            raise CurvefitError("There are no rows left to fit.")
        return others

    for fold, curve in zip(
        domain.folds, curves_under(fit, map(without, domain.folds)), strict=True
    ):
        misses[fold] = fit.y[fold] - curve.values(take(domain.x, fold))
    return misses


@np.errstate(all="ignore")
def log_gcv(fit: Fit) -> tuple[float, float]:
    """The log of the generalised cross-validation error: over all rows, and without blanks.

    The weights are divided by their geometric mean (Furnival's index), so that fits with any
    weights can be compared. n times it is on the
    scale of AICc. The second figure serves against 1/x weights, which leave the blanks out.
    """
    count = fit.solution.parameter_count + math.isfinite(fit.weights.dof)
    if fit.dof < 2 or count >= fit.n:
        return math.inf, math.inf
    sums = np.zeros((2, 3))
    for rows in blocks(fit.n):
        x, residuals = take(fit.domain.x, rows), fit.residuals[rows]
        # Weights come from the fitted y, since the measured y is what is being predicted.
        spread = fit.weights.spread(x, fit.y[rows] - residuals)
        squares = np.square(residuals / spread)
        if fit.robust:
            squares = np.minimum(squares, (TUNING * fit.robust.scale) ** 2)
        each = np.array([np.ones(len(spread)), squares, np.log(spread)])
        sums += each.sum(axis=1), each @ ((x[0] != 0) | (len(x) > 1))
    size, squares, logs = sums.T
    found = np.log(squares / size) + 2 * logs / size - 2 * math.log1p(-count / fit.n)
    found[np.isnan(found)] = np.inf
    return float(found[0]), float(found[1])
