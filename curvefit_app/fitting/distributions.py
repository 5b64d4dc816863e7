"""Quantiles and tail areas, from scipy.special.

It is imported on first use, so that the window is on screen before it loads.
"""

import math

import numpy as np

from curvefit_app.arrays import Array


def t_quantile(probability: float, dof: float) -> float:
    """Student's t quantile; the normal one for infinite `dof`."""
    from scipy.special import stdtrit

    t = float(stdtrit(dof, probability))
    # With almost no degrees of freedom t overflows, and scipy returns a huge finite number.
    return math.copysign(math.inf, t) if abs(t) > 1e100 else t


def t_tails(t: Array, dof: float) -> Array:
    """The two-sided p-value."""
    from scipy.special import stdtr

    # At exactly one degree of freedom, stdtr loses digits near t = 0. There t is Cauchy.
    if dof == 1:
        return np.asarray(np.arctan2(1, np.abs(t)) * (2 / np.pi))
    return np.asarray(2 * stdtr(dof, -np.abs(t)))


def f_tail(f: float, numerator_dof: float, denominator_dof: float) -> float:
    from scipy.special import fdtrc

    return float(fdtrc(numerator_dof, denominator_dof, max(f, 0.0)))


def chi_squared_tail(value: float, dof: float) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(dof, value))
