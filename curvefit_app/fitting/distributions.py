"""Quantiles and tail areas.

Every fit needs Student's t, and scipy.special takes longer to load than a million rows take to
fit. So t is computed here, and scipy serves the tests that only some results ask for.
"""

import math
from functools import lru_cache

import numpy as np

from curvefit_app.arrays import Array

_NORMAL = 1e20  # degrees of freedom at which t is the normal distribution, to every digit
_LARGEST_LOG = 300.0


@lru_cache(maxsize=256)
def t_quantile(probability: float, dof: float) -> float:
    """Student's t quantile; the normal one for infinite `dof`."""
    if not (dof > 0 and 0 < probability < 1):
        return math.nan
    if probability == 0.5:
        return 0.0
    target = math.log(2 * min(probability, 1 - probability))
    # ln(tails) is concave in ln t, so Newton's method converges from any start.
    log_t = math.log(-2 * target) / 2
    for _ in range(100):
        log_tails, slope = _log_tails(math.exp(log_t), dof)
        step = (log_tails - target) / slope
        if log_t == _LARGEST_LOG and step > 0:
            return math.copysign(math.inf, probability - 0.5)
        log_t = min(log_t + step, _LARGEST_LOG)
        if abs(step) < 1e-9:
            break
    return math.copysign(math.exp(log_t), probability - 0.5)


def t_tails(t: Array, dof: float) -> Array:
    """The two-sided p-value."""

    def one(size: float) -> float:
        if math.isnan(size) or not dof > 0:
            return math.nan
        return math.exp(_log_tails(min(max(size, 1e-100), 1e140), dof)[0])

    return np.array([one(size) for size in np.abs(t).tolist()])


def _log_tails(t: float, dof: float) -> tuple[float, float]:
    """ln P(|T| > t), and minus its slope against ln t.

    P is the incomplete beta function I_x(a, ½), with a = dof/2 and x = dof/(dof + t²).
    """
    dof = min(dof, _NORMAL)
    a, x, y = dof / 2, dof / (dof + t * t), t * t / (dof + t * t)
    log_front = _log_gamma_ratio(a) - a * math.log1p(t * t / dof) + math.log(y / math.pi) / 2
    if t * t < min(dof, 6):  # the power series of 1 − P
        term = total = 2.0
        for n in range(200):
            term *= (a + 0.5 + n) / (1.5 + n) * y
            total += term
            if term < 1e-17 * total:
                break
        inside = math.exp(log_front) * total
        return math.log1p(-inside), 2 * math.exp(log_front) / (1 - inside)
    # DiDonato and Morris's continued fraction, which cancels nothing however large a is.
    gap = a * y - x / 2 + 1
    fraction = c = a * gap / (a + 1)
    d = 0.0
    for m in range(1, 500):
        share = m * (0.5 - m) * x / (a + 2 * m - 1)
        above = (a + m - 1) * (a + m - 0.5) * share * x / (a + 2 * m - 1)
        below = m + share + (a + m) * (gap + m * (2 - x)) / (a + 2 * m + 1)
        c, d = below + above / c, 1 / (below + above * d)
        fraction *= c * d
        if abs(c * d - 1) < 5e-16:
            break
    return log_front - math.log(fraction), 2 * fraction


def _log_gamma_ratio(a: float) -> float:
    """ln(Γ(a + ½)/Γ(a)). A difference of two large logarithms would lose digits."""
    if a < 50:
        return math.log(math.gamma(a + 0.5) / math.gamma(a))
    return math.log(a) / 2 - (1 / 8 - (1 / 192 - 1 / (640 * a * a)) / (a * a)) / a


def f_tail(f: float, numerator_dof: float, denominator_dof: float) -> float:
    from scipy.special import fdtrc

    return float(fdtrc(numerator_dof, denominator_dof, max(f, 0.0)))


def chi_squared_tail(value: float, dof: float) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(dof, value))
