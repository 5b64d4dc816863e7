"""Slopes, areas, turning points and inflections of any fitted curve, with delta-method errors.

A curve need not have a formula, so derivatives are five-point differences, and areas are
Gauss–Legendre sums. Both are weighted sums of the curve's values, which gives their errors too.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve
from curvefit_app.fitting.nonlinear.two_lines import BREAK
from curvefit_app.fitting.read_off.measurement import (
    Measurement,
    error_terms,
    height,
    outside_note,
    symmetric,
)

_STEPS = 2.0 ** -np.arange(10, 38, 3)  # in spans of x; powers of two add to x without rounding
_BOTH, _RIGHT, _LEFT = range(3)
_STENCILS = [np.arange(5.0) - before for before in (2, 0, 4)]  # for each of those sides
_TAYLOR = [np.linalg.inv(np.vander(each, increasing=True)) for each in _STENCILS]
_GAUSS_NODES, _GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(8)
_TANGENT_REACH = 0.15  # of the span of x, to each side


def _derivative(
    curve: SampledCurve, x: float, order: int, sides: Sequence[int] = (_BOTH, _RIGHT, _LEFT)
) -> tuple[float, Array]:
    """Its value and error terms, from the longest step over which the curve is smooth."""
    steps = _STEPS * 2.0 ** math.floor(math.log2(curve.span))
    steps = steps[steps > 4 * np.spacing(abs(x))]
    for stencil, taylor in ((_STENCILS[side], _TAYLOR[side]) for side in sides):
        nodes = x + steps[:, None] * stencil
        y = curve.at(nodes.ravel()).reshape(nodes.shape)
        terms = (y - y[:, :1]) @ taylor.T
        sizes, rounding = np.abs(terms), curve.rounding + 4e-15 * np.abs(y).max(axis=1)
        allowed = 1e-5 * sizes[:, 1] + 3e-3 * sizes[:, 2] + 5 * rounding
        if len(smooth := np.flatnonzero(sizes[:, 3:].max(axis=1) <= allowed)):
            best = smooth[0]
            scale = math.factorial(order) / steps[best] ** order
            errors = error_terms(curve.fit, nodes[best]) @ taylor[order]
            return float(terms[best, order] * scale), errors * scale
    raise CurvefitError(f"The curve has no slope at {x:.6g}.")


def slope(curve: SampledCurve, x: float) -> Measurement:
    fit = curve.fit
    value, errors = _derivative(curve, x, 1)
    y, along = height(fit, x), np.linspace(-1, 1, 41) * _TANGENT_REACH * curve.span
    return replace(
        symmetric(value, float(length(errors)), fit.quantile),
        note=outside_note(fit, x) or _corner_note(curve, x, value),
        point=(x, y),
        line=(x + along, y + value * along),
    )


def _corner_note(curve: SampledCurve, x: float, value: float) -> str:
    """At a corner the slope is that of one side, and near a fitted break the side is in doubt."""
    with suppress(CurvefitError):
        left = _derivative(curve, x, 1, [_LEFT])[0]
        usual = np.ptp(curve.y[curve.inside]) / curve.span
        if abs(left - value) > 1e-3 * max(abs(value), usual):
            return f"This is the slope to the right of a corner; to the left it is {left:.6g}."
    if curve.fit.spec.model.kind == "two-lines":
        corner = next(each for each in curve.fit.coefficients if each.name == BREAK)
        if corner.low <= x <= corner.high:
            side = "left" if x < corner.value else "right"
            return f"This is the {side} line's slope, but {x:g} may be on either side of the break."
    return ""


def area(curve: SampledCurve, start: float, stop: float) -> Measurement:
    """Between the curve and y = 0, where a part below zero counts as negative."""
    fit, (low, high) = curve.fit, sorted((start, stop))
    edges = np.union1d(np.linspace(low, high, 129), curve.x[(curve.x > low) & (curve.x < high)])
    halves = np.diff(edges)[:, None] / 2
    nodes = (edges[:-1, None] + halves * (1 + _GAUSS_NODES)).ravel()
    weights, y = (halves * _GAUSS_WEIGHTS).ravel(), curve.at(nodes)
    # A pole shows as a cell on which the rule's answer changes when the cell is halved.
    parts = [(edges[:-1, None] + halves * (side + _GAUSS_NODES / 2)).ravel() for side in (0.5, 1.5)]
    value = float((curve.at(parts[0]) + curve.at(parts[1])) @ weights / 2)
    if not abs(value - y @ weights) <= 1e-4 * (np.abs(y) @ weights):
        raise CurvefitError(f"The curve is undefined or infinite between {low:g} and {high:g}.")
    se = float(length(error_terms(fit, nodes) @ weights))
    return replace(
        symmetric(value, se, fit.quantile),
        note=outside_note(fit, low, high),
        shade=(edges, curve.at(edges)),
    )


def extreme(curve: SampledCurve, sign: int) -> Measurement:
    """The x of the highest point among the fitted rows or, if `sign` is −1, of the lowest."""
    x, y = curve.x[curve.inside], sign * curve.y[curve.inside]
    best = int(y.argmax())
    if y[best] - max(y[0], y[-1]) <= 25 * curve.rounding:
        word = "highest" if sign > 0 else "lowest"
        raise CurvefitError(f"The curve is {word} at an end of the fitted range.")
    # Just either side of it, the curve is equally high. Unlike a slope of zero, that also holds
    # at a corner, such as the break of two lines.
    nearby = x[min(best + 2, len(x) - 1)] - x[max(best - 2, 0)]
    sides = x[best] + np.array([-1, 1]) * nearby / 500
    before, after = (_derivative(curve, side, 1)[0] for side in sides)
    errors = np.diff(error_terms(curve.fit, sides))[:, 0]
    return _place(curve, float(x[best]), float(length(errors) / abs(after - before)))


def inflection(curve: SampledCurve) -> Measurement:
    """The steepest place among the fitted rows at which the curve changes its bend."""
    from scipy.optimize import brentq  # slow to load, and most fits never need it

    x = curve.x[curve.inside]
    x = x[np.append(True, np.diff(x) > 1e-4 * np.minimum(curve.span, np.abs(x[1:])))]
    slopes, noise = np.diff(curve.at(x)) / np.diff(x), 25 * curve.rounding / np.diff(x)
    bends = np.diff(slopes)
    bent = np.flatnonzero(np.abs(bends) > noise[1:] + noise[:-1])
    flips = np.flatnonzero(np.diff(np.sign(bends[bent])))

    def bend(at: float) -> float:
        return _derivative(curve, at, 2)[0]

    for flip in flips[np.argsort(-np.abs(slopes[bent[flips] + 1]))][:4]:
        for margin in (0, 1):
            low, high = x[bent[flip] + 1 - margin], x[bent[flip + 1] + 1 + margin]
            if np.sign(bend(low)) != np.sign(bend(high)):
                place = brentq(bend, low, high, xtol=1e-9 * (high - low))
                step = (high - low) / 200
                change = (bend(place + step) - bend(place - step)) / (2 * step)
                errors = _derivative(curve, place, 2)[1]
                return _place(curve, place, float(length(errors) / abs(change)))
    raise CurvefitError("The curve has no inflection in the fitted range.")


def _place(curve: SampledCurve, x: float, se: float) -> Measurement:
    """An interval that runs past the data says that the curve may not turn there at all."""
    found, y = symmetric(x, se, curve.fit.quantile), height(curve.fit, x)
    is_loose = math.isfinite(se) and outside_note(curve.fit, found.low, found.high)
    note = "Its interval runs past the fitted range." if is_loose else ""
    return replace(found, note=note, remark=f"y is {y:.6g} there.", point=(x, y))
