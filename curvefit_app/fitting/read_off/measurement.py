"""One value that was read off a curve, and the errors of the curve that it comes from."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.fitting.distributions import t_quantile
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.uncertainty.tangent import whitened

EXTRAPOLATED = "Extrapolated."


@dataclass(frozen=True)
class Measurement:
    """What does not exist is NaN, and an open end is infinite."""

    value: float = math.nan
    se: float = math.nan
    low: float = math.nan
    high: float = math.nan
    note: str = ""  # a doubt, or the reason why there is no value
    remark: str = ""  # anything else that is worth saying
    partner: str = ""  # the other curve of a crossing
    is_percent: bool = False  # of full scale, and so not in the unit of its kind

    # What the plot draws.
    point: tuple[float, float] | None = None
    line: tuple[Array, Array] | None = None
    shade: tuple[Array, Array] | None = None  # the curve, down to y = 0
    axis: Literal["x", "y"] | None = None  # on which an own value is a place


def symmetric(value: float, se: float, quantile: float) -> Measurement:
    return Measurement(float(value), float(se), value - quantile * se, value + quantile * se)


def error_terms(fit: Fit, x: Array) -> Array:
    """How each independent error moves the curve, as [error, point].

    Any weighted sum of the curve's values has the length of the same sum of columns as its
    standard error, which is the delta method.
    """
    if not fit.has_errors:
        return np.full((1, len(x)), np.nan)
    return np.asarray(fit.error_root.T @ whitened(fit, (x,)))


def height(fit: Fit, x: float) -> float:
    return float(fit.values((np.array([x]),))[0])


def outside_note(fit: Fit, *places: float) -> str:
    low, high = fit.domain.ranges[0]
    slack = 1e-3 * (high - low)  # the first of some logged x is seldom exactly zero
    return "" if all(low - slack <= x <= high + slack for x in places) else EXTRAPOLATED


def joint_quantile(level: float, errors: Array, dofs: Array) -> float:
    """t for a sum of independent errors, by Welch and Satterthwaite's rule."""
    shares = (errors / length(errors)) ** 2
    spread = float(np.sum(shares**2 / dofs))
    return t_quantile((1 + level) / 2, 1 / spread if spread > 0 else math.inf)
