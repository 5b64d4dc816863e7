"""Where a curve meets y = 0 or another curve, with an inversion (Fieller) interval.

The interval is the stretch of x about the crossing on which the gap between the two is within
t standard errors of zero. It has no term for a new reading.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.calibration.inverse import find_roots
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve
from curvefit_app.fitting.read_off.measurement import (
    Measurement,
    error_terms,
    height,
    joint_quantile,
    outside_note,
)
from curvefit_app.fitting.result import Fit

OfX = Callable[[Array], Array]


@dataclass(frozen=True)
class Partner:
    """The other curve of a crossing."""

    name: str
    values: OfX
    errors: OfX  # standard errors
    dof: float
    span: tuple[float, float]  # of the x that it was fitted to
    fit: Fit | None = None  # None for a pin

    @classmethod
    def of(cls, name: str, fit: Fit) -> "Partner":
        def errors(x: Array) -> Array:
            return length(error_terms(fit, x))

        span = fit.domain.ranges[0]
        return cls(name, lambda x: fit.values((x,)), errors, fit.interval_dof, span, fit)


def x_intercept(curve: SampledCurve) -> Measurement:
    fit = curve.fit
    roots = _roots(curve, curve.at, fit.domain.ranges[0])
    if not len(roots):
        raise CurvefitError("The curve does not cross y = 0.")
    found = _inverted(curve, curve.at, lambda x: length(error_terms(fit, x)), fit.quantile, roots)
    return replace(found, point=(found.value, 0.0))


def crossing(curve: SampledCurve, other: Partner) -> Measurement:
    fit = curve.fit

    def gap(x: Array) -> Array:
        return curve.at(x) - other.values(x)

    # Curves that share parameters have their errors, and their degrees of freedom, in common.
    joint = other.fit if other.fit and other.fit.estimation is fit.estimation else None

    def error(x: Array) -> Array:
        own = error_terms(fit, x)
        if joint and (theirs := error_terms(joint, x)).shape == own.shape:
            return length(own - theirs)
        return np.asarray(np.hypot(length(own), other.errors(x)))

    ends = (*fit.domain.ranges[0], *other.span)
    if not len(roots := _roots(curve, gap, (min(ends), max(ends)))):
        return Measurement(note="The curves do not cross.", partner=other.name)
    errors = np.append(length(error_terms(fit, roots[:1])), other.errors(roots[:1]))
    dofs = np.array([fit.interval_dof, other.dof])
    quantile = fit.quantile if joint else joint_quantile(fit.spec.level, errors, dofs)
    found = _inverted(curve, gap, error, quantile, roots)
    y = height(fit, found.value)
    remark = f"y is {y:.6g} there. {found.remark}".strip()
    return replace(found, remark=remark, partner=other.name, point=(found.value, y))


def _roots(curve: SampledCurve, gap: OfX, span: tuple[float, float]) -> Array:
    """Those within `span`, in order; if there is none, the nearest one outside it."""
    x = np.union1d(curve.x, np.linspace(*span, 257))
    y = gap(x)
    # A pin is an interpolation, so a curve differs by a trifle even from its own pin.
    scale = np.abs(curve.y[curve.inside]).max()
    if not np.nanmax(np.abs(y[(x >= span[0]) & (x <= span[1])]), initial=0) > 1e-7 * scale:
        return np.empty(0)
    x, y = (each[np.abs(y) > 25 * curve.rounding] for each in (x, y))
    cells = np.flatnonzero((y[1:] > 0) != (y[:-1] > 0))
    ends, values = (x[cells], x[cells + 1]), (y[cells], y[cells + 1])
    roots = find_roots(lambda at, _: gap(at), ends, values)
    # Across a pole or a step, the sign changes where there is no crossing.
    roots = roots[np.abs(gap(roots)) <= 1e-6 * np.abs(values).min(axis=0) + 25 * curve.rounding]
    away = np.abs(roots - roots.clip(*span))
    return np.asarray(roots[away == away.min(initial=math.inf)])


def _inverted(
    curve: SampledCurve, gap: OfX, error: OfX, quantile: float, roots: Array
) -> Measurement:
    """The first of `roots`, with the others named."""
    root, fit = float(roots[0]), curve.fit
    cell = int(np.clip(curve.x.searchsorted(root), 2, len(curve.x) - 2))
    sides = root + np.array([-1, 1]) * (curve.x[cell + 1] - curve.x[cell - 2]) / 2000
    se = float(error(roots[:1])[0] * np.diff(sides)[0] / np.abs(np.diff(gap(sides))[0]))

    def excess(x: Array) -> Array:
        return np.abs(gap(x)) - quantile * error(x)

    ends = [math.nan, math.nan]
    for i, side in enumerate((-1, 1) if math.isfinite(se) else ()):
        near = root + side * quantile * se * np.geomspace(0.25, 16, 25)
        x = np.union1d(curve.x, near)
        x = np.append(root, x[side * (x - root) > 0][::side])
        over = excess(x)
        over[0] = min(over[0], 0)
        ends[i] = side * math.inf
        if len(rejected := np.flatnonzero(over > 0)):
            last, first = rejected[:1] - 1, rejected[:1]
            values = np.fmin(over[last], 0), over[first]
            ends[i] = float(find_roots(lambda at, _: excess(at), (x[last], x[first]), values)[0])
    others = listing([f"{each:.6g}" for each in roots[1:]], 4) if len(roots) > 1 else ""
    place = root + (np.clip(root, *fit.domain.ranges[0]) - root) * np.linspace(0, 1, 41)
    return Measurement(
        root,
        se,
        ends[0],
        ends[1],
        note=f"It also crosses at {others}." if others else "",
        remark=outside_note(fit, root),  # usual for a crossing, and so no doubt
        line=(place, curve.at(place)) if outside_note(fit, root) else None,
    )
