"""Tukey's bisquare, with Huber's covariance for an M-estimator."""

import math
from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.arrays import Array, Indices, take
from curvefit_app.fitting.linear.basis import LinearCurve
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


def bisquare(residuals: Array, rounding: float) -> Bisquare:
    scale = max(float(np.median(np.abs(residuals))) / _MEDIAN_OF_NORMAL, rounding, 1e-300)
    u = np.clip(residuals / (scale * TUNING), -1, 1)
    return Bisquare(scale, (1 - u * u) ** 2)


def huber_scale(residuals: Array, scale: float, dof: float, absolute: bool) -> float:
    """What takes the place of s in Huber's covariance, given the weighted residuals.

    On few points the fit settles on the closest of them, and its own `scale` is too small. So the
    p smallest residuals are left out of the median (after Hill and Holland 1977), and the result
    is widened by √(n/(n − p)), as simulation shows it must be. `absolute` SDs need neither.
    """
    n = len(residuals)
    p = n - dof
    if not absolute:
        middle = np.quantile(np.abs(residuals), min((n - 1 + p) / 2 / max(n - 1, 1), 1))
        scale = max(float(middle) / _MEDIAN_OF_NORMAL, scale)
    u = np.clip(residuals / (scale * TUNING), -1, 1)
    rest = 1 - u * u
    influence, slope = u * TUNING * rest**2, rest * (1 - 5 * u * u)
    inflation = 1 + p / n * slope.var() / slope.mean() ** 2
    huber = float(inflation * np.sqrt(influence @ influence / dof) / slope.mean())
    return huber if absolute else huber * scale * math.sqrt(n / dof)


def without_robust_weights(solution: Solution, problem: Problem) -> Solution:
    """Recompute the covariance roots under the ordinary weights, as Huber's formula requires."""
    root, shown = solution.root, solution.coefficient_root
    if root is None or shown is None or not root.size or solution.penalised:
        return solution

    def block(rows: slice | Indices) -> tuple[Array, Array]:
        terms = root.T @ solution.curve.gradient(take(problem.domain.x, rows))
        return terms if problem.root is None else terms * problem.root[rows], terms[:1] * 0

    if isinstance(solution.curve, LinearCurve):
        r = np.linalg.qr(problem.triangle(solution.curve.basis).r @ root).R
    else:
        r = reduce_rows(block, problem.domain.count, root.shape[1]).r
    if not np.isfinite(r).all():
        raise out_of_range()
    change = np.linalg.pinv(r)
    return replace(solution, root=root @ change, coefficient_root=shown @ change)
