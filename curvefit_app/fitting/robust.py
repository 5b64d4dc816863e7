"""Tukey's bisquare, with Huber's covariance for an M-estimator."""

from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.arrays import Array, Indices, take
from curvefit_app.fitting.linear.problem import Problem, out_of_range
from curvefit_app.fitting.linear.reduction import reduce_rows
from curvefit_app.fitting.solution import Solution

TUNING = 4.685
_MEDIAN_OF_NORMAL = 0.6744897501960817


@dataclass(frozen=True)
class Bisquare:
    """Each point's weight (1 − u²)², where u is its residual over 4.685 robust SDs (the MAD)."""

    scale: float
    weights: Array
    error_scale: float  # takes the place of s in the covariance, but for the factor n/(n − p)
    correction: float  # Huber's small-sample term, to be multiplied by p


def bisquare(residuals: Array, rounding: float) -> Bisquare:
    scale = max(float(np.median(np.abs(residuals))) / _MEDIAN_OF_NORMAL, rounding, 1e-300)
    u = np.clip(residuals / (scale * TUNING), -1, 1)
    rest = 1 - u * u
    influence, slope = u * TUNING * rest**2, rest * (1 - 5 * u * u)
    return Bisquare(
        scale,
        rest**2,
        scale * float(np.sqrt(np.mean(influence**2)) / slope.mean()),
        float(slope.var() / slope.mean() ** 2) / len(u),
    )


def without_robust_weights(solution: Solution, problem: Problem) -> Solution:
    """Recompute the covariance roots under the ordinary weights, as Huber's formula requires."""
    root, shown = solution.root, solution.coefficient_root
    if root is None or shown is None or not root.size or solution.penalised:
        return solution

    def block(rows: slice | Indices) -> tuple[Array, Array]:
        terms = root.T @ solution.curve.gradient(take(problem.domain.x, rows))
        return terms if problem.root is None else terms * problem.root[rows], terms[:1] * 0

    r = reduce_rows(block, problem.domain.count, root.shape[1]).r
    if not np.isfinite(r).all():
        raise out_of_range()
    change = np.linalg.pinv(r)
    return replace(solution, root=root @ change, coefficient_root=shown @ change)
