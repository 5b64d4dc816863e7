"""A few likely starts for every curve of a stack at once, as arrays of [..., curve].

They need only be good for clear data: a fit that leaves any doubt is searched for thoroughly.
"""

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.nonlinear.points import PointStack
from curvefit_app.fitting.nonlinear.solver.small_matrices import fit_terms
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem
from curvefit_app.fitting.nonlinear.starts.search import Guesses

_SIGNS = np.array([[1.0], [-1.0]])
_E_FOLDS = np.array([[0.7], [3], [12]])  # over the range of x


def detrended(stack: PointStack, terms: int) -> Array:
    """The weighted residuals about a polynomial with this many terms."""
    u = (stack.x[0] - stack.x[0][:, :1]) / stack.spans[:, None]
    return fit_terms(u[..., None] ** np.arange(terms), stack.y, stack.roots)[1]


def _along(problem: SeparableProblem, transform: np.ufunc) -> Array:
    """transform(x). A zero dose, which has no logarithm, is put at the lowest of the others."""
    x: Array = transform(problem.stack.x[0])
    is_finite = np.isfinite(x)
    return np.where(is_finite, x, np.where(is_finite, x, np.inf).min(axis=1, keepdims=True))


def rates(problem: SeparableProblem, transform: np.ufunc = np.positive) -> Array:
    return np.asarray(_SIGNS[:, None] * _E_FOLDS / np.ptp(_along(problem, transform), axis=1))


def two_time_constants(problem: SeparableProblem) -> Guesses:
    fast = np.array([[0.012], [0.04], [0.12]]) * problem.stack.spans
    return {"tau1": fast, "tau2": np.array([4, 10])[:, None, None] * fast}


def _step(problem: SeparableProblem, transform: np.ufunc) -> tuple[Array, Array]:
    """The place and rate of a logistic step u from 0 to 1, from ∫u and ∫u·(1 − u) = 1/rate."""
    x, y = _along(problem, transform), problem.stack.y
    u = (y - y.min(axis=1, keepdims=True)) / np.ptp(y, axis=1, keepdims=True)
    u = np.where(u[:, -1:] < u[:, :1], 1 - u, u)
    u, gaps = (u[:, 1:] + u[:, :-1]) / 2, np.diff(x)
    return x[:, -1] - np.vecdot(u, gaps), 1 / np.vecdot(u * (1 - u), gaps)


def growth(problem: SeparableProblem, place: str = "midpoint") -> Guesses:
    middle, rate = _step(problem, np.positive)
    return {place: middle, "rate": rate * _SIGNS}


def dose_response(problem: SeparableProblem, dose: str, slope: str = "") -> Guesses:
    middle, rate = _step(problem, np.log)
    return {dose: np.exp(middle), slope: rate * _SIGNS}


def peak(problem: SeparableProblem, baseline_terms: int) -> tuple[Array, Array]:
    """The centres and half widths of a peak at the highest point, and of a dip at the lowest."""
    stack = problem.stack
    x, is_used = stack.x[0], stack.roots > 0
    y = np.where(is_used, detrended(stack, baseline_terms) / stack.roots, np.nan)
    ups = np.array([y, -y])
    ups = np.nan_to_num(ups - np.fmin.reduce(ups, axis=2, keepdims=True))
    high = ups > ups.max(axis=2, keepdims=True) / 2
    cells = np.gradient(x, axis=1) if stack.width > 1 else x
    return x[np.arange(len(x)), ups.argmax(axis=2)], np.vecdot(high, cells) / 2
