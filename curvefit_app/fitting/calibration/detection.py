"""Detection and quantification limits, by the three ICH methods and by DIN 32645."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.calibration.inverse import find_roots
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve
from curvefit_app.fitting.distributions import t_quantile

METHODS = {
    "ich-blanks": "ICH, SD of the blanks",
    "ich-residual": "ICH, residual SD",
    "ich-intercept": "ICH, error of the intercept",
    "din": "DIN 32645",
}
_DETECTION, _QUANTIFICATION = 3.3, 10.0
_DIN_K = 3  # at DIN's quantification limit, the interval's half-width is a third of x
_ZERO = np.zeros(1)


@dataclass(frozen=True)
class Limits:
    """In the units of x. What a method does not define, or the curve never reaches, is NaN."""

    method: str
    decision: float
    detection: float
    quantification: float
    rule: str

    @property
    def label(self) -> str:
        return METHODS[self.method]


@np.errstate(all="ignore")
def limits(curve: SampledCurve, method: str, blanks: Array, alpha: float) -> Limits:
    if reason := _obstacle(curve, method, blanks):
        others = [f"“{name}”" for key, name in METHODS.items() if not _obstacle(curve, key, blanks)]
        remedy = f"use {listing(others).replace('” and “', '” or “')}"
        if not others:
            remedy = f"with two or more blanks that differ, “{METHODS['ich-blanks']}” would work"
        hopeless = not others and (method == "ich-blanks" or len(set(blanks[:9])) > 1)
        raise CurvefitError(
            f"There are no limits by “{METHODS[method]}”, as {reason}"
            + ("." if hopeless else f": {remedy}.")
        )
    if method == "din":
        return _din(curve, alpha)
    if method == "ich-blanks":
        sigma = float(length(np.sort(blanks) - np.sort(blanks).mean())) / math.sqrt(len(blanks) - 1)
        source = f"the SD of {len(blanks):,} blanks"
    elif method == "ich-residual":
        sigma, source = curve.fit.residual_sd, "the residual SD"
    else:
        sigma, source = float(curve.fit.curve_sd((_ZERO,))[0]), "the intercept's standard error"
    steps = _DETECTION * sigma, _QUANTIFICATION * sigma
    if slope := curve.line_slope:
        detection, quantification = (step / abs(slope) for step in steps)
        rule = "3.3σ/|slope| and 10σ/|slope|"
    else:
        detection, quantification = (_moved_by(curve, step) for step in steps)
        rule = "Where the curve is 3.3σ and 10σ from its value at zero"
    rule += f", with σ = {sigma:.4g}, {source}."
    if math.isnan(quantification):
        rule += " The curve never moves as far as 10σ."
    return Limits(method, math.nan, detection, quantification, rule)


def _obstacle(curve: SampledCurve, method: str, blanks: Array) -> str | None:
    """Why a method cannot be used."""
    fit = curve.fit
    if curve.is_flat:
        return "the curve is flat"
    if method == "ich-blanks":
        if len(blanks) < 2:
            return "it needs two or more readings at x = 0"
        if not np.ptp(blanks):
            return "the blanks are all the same"
        return None if np.isfinite(curve.at(_ZERO)[0]) else "the curve is undefined at x = 0"
    if curve.line_slope is None:
        return "it needs a straight line"
    if method != "ich-intercept" and fit.root_weights is not None:
        return "a weighted residual SD is not in the units of y"
    if method != "ich-residual" and fit.solution.root is None:
        return "this penalised fit has no errors"
    heaviest = 1.0 if fit.root_weights is None else fit.root_weights.max()
    if not fit.unit_sd > curve.rounding * heaviest:
        return "the line passes through every point"
    if method != "ich-residual" and not fit.curve_sd((_ZERO,))[0] > 1e-9 * fit.unit_sd / heaviest:
        return "the line has no fitted intercept"
    return None


def _first_above_zero(curve: SampledCurve, function: Callable[[Array], Array]) -> float:
    """The lowest positive x at which `function`, negative at zero, reaches zero."""
    x = curve.x[curve.x >= 0]
    values = function(x)
    if not (reached := int((values >= 0).argmax()) if len(x) else 0):
        return math.nan
    before, after = slice(reached - 1, reached), slice(reached, reached + 1)
    ends, heights = (x[before], x[after]), (values[before], values[after])
    return float(find_roots(lambda at, _: function(at), ends, heights)[0])


def _moved_by(curve: SampledCurve, step: float) -> float:
    """The lowest positive x at which the curve is `step` away from its value at zero."""
    start = curve.at(_ZERO)
    found = _first_above_zero(curve, lambda x: np.abs(curve.at(x) - start) - step)
    turns = curve.x[curve.turns]
    # Past a turn beyond the standards, the curve no longer describes the method.
    return math.nan if ((turns > curve.x[curve.last]) & (turns < found)).any() else found


def _din(curve: SampledCurve, alpha: float) -> Limits:
    fit, slope = curve.fit, abs(curve.line_slope or math.nan)

    def se(x: Array) -> Array:
        return np.asarray(np.hypot(fit.residual_sd, fit.curve_sd((x,))) / slope)

    decision = t_quantile(1 - alpha, fit.dof) * float(se(_ZERO)[0])
    factor = _DIN_K * t_quantile(1 - alpha / 2, fit.dof)
    quantification = _first_above_zero(curve, lambda x: x - factor * se(x))
    rule = f"α = β = {alpha:g}, k = {_DIN_K}, for one reading."
    if math.isnan(quantification):
        rule += " No x is known to within a third of itself, so there is no quantification limit."
    return Limits("din", decision, 2 * decision, quantification, rule)
