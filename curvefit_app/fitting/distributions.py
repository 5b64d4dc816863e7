"""Quantiles and tail areas. scipy.special loads at first use, and far quicker than scipy.stats."""

import math

import numpy as np

from curvefit_app.arrays import Array


def t_quantile(probability: float, dof: float) -> float:
    """Student's t quantile; the normal one for infinite `dof`."""
    from scipy.special import ndtri, stdtrit

    return float(ndtri(probability) if math.isinf(dof) else stdtrit(dof, probability))


def t_tails(t: Array, dof: float) -> Array:
    """The two-sided p-value."""
    from scipy.special import ndtr, stdtr

    return np.asarray(2 * (ndtr(-np.abs(t)) if math.isinf(dof) else stdtr(dof, -np.abs(t))))


def f_tail(f: float, numerator_dof: float, denominator_dof: float) -> float:
    from scipy.special import fdtrc

    return float(fdtrc(numerator_dof, denominator_dof, max(f, 0.0)))


def chi_squared_tail(value: float, dof: float) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(dof, value))
