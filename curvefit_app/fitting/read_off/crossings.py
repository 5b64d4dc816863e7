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
from curvefit_app.fitting.read_off.shared_rows import SharedRows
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
    fit: Fit | None = None  # None for a pin that is known only by its curve
    shares_rows: bool = False  # `fit` was made from the same observations as the curve
    doubt: str = ""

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

    ends = (*fit.domain.ranges[0], *other.span)
    if not len(roots := _roots(curve, gap, (min(ends), max(ends)))):
        return Measurement(note="The curves do not cross.", partner=other.name)
    errors, dofs = _errors_of_gap(fit, other)
    quantile = joint_quantile(fit.spec.level, errors(roots[:1])[:, 0], dofs)
    found = _inverted(curve, gap, lambda x: length(errors(x)), quantile, roots)
    y = height(fit, found.value)
    doubt = other.doubt
    if other.shares_rows and length(errors(roots[:1]))[0] < 1e-6 * other.errors(roots[:1])[0]:
        doubt = "These two models cross here whatever the readings are."
    return replace(
        found,
        note=f"{found.note} {doubt}".strip(),
        remark=f"y is {y:.6g} there. {found.remark}".strip(),
        partner=other.name,
        point=(found.value, y),
    )


def _errors_of_gap(fit: Fit, other: Partner) -> tuple[OfX, Array]:
    """Its independent standard errors, as [part, point], and their degrees of freedom."""
    theirs = other.fit
    if theirs and theirs.has_errors and fit.has_errors:
        if other.shares_rows:
            shared = SharedRows(fit, theirs)
            return shared.errors, shared.dofs
        # Curves that share parameters have their error terms in common.
        if theirs.estimation is fit.estimation and theirs.error_root.shape == fit.error_root.shape:
            dofs = np.array([fit.interval_dof])
            return lambda x: length(error_terms(fit, x) - error_terms(theirs, x))[None], dofs
    dofs = np.array([fit.interval_dof, other.dof])
    return lambda x: np.array([length(error_terms(fit, x)), other.errors(x)]), dofs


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


def interval_about(
    curve: SampledCurve, gap: OfX, error: OfX, quantile: float, root: float, se: float
) -> tuple[float, float]:
    """The stretch of x about `root` on which the gap is within `quantile` errors of zero."""

    def excess(x: Array) -> Array:
        return np.abs(gap(x)) - quantile * error(x)

    def end(side: int) -> float:
        x = np.union1d(curve.x, root + side * quantile * se * np.geomspace(0.25, 16, 25))
        x = np.append(root, x[side * (x - root) > 0][::side])
        over = excess(x)
        over[0] = min(over[0], 0)
        if not len(rejected := np.flatnonzero(over > 0)):
            return side * math.inf
        last, first = rejected[:1] - 1, rejected[:1]
        values = np.fmin(over[last], 0), over[first]
        return float(find_roots(lambda at, _: excess(at), (x[last], x[first]), values)[0])

    return (end(-1), end(1)) if math.isfinite(se) else (math.nan, math.nan)


def _inverted(
    curve: SampledCurve, gap: OfX, error: OfX, quantile: float, roots: Array
) -> Measurement:
    """The first of `roots`, with the others named."""
    root, fit = float(roots[0]), curve.fit
    cell = int(np.clip(curve.x.searchsorted(root), 2, len(curve.x) - 2))
    sides = root + np.array([-1, 1]) * (curve.x[cell + 1] - curve.x[cell - 2]) / 2000
    se = float(error(roots[:1])[0] * np.diff(sides)[0] / np.abs(np.diff(gap(sides))[0]))
    others = listing([f"{each:.6g}" for each in roots[1:]], 4) if len(roots) > 1 else ""
    place = root + (np.clip(root, *fit.domain.ranges[0]) - root) * np.linspace(0, 1, 41)
    return Measurement(
        root,
        se,
        *interval_about(curve, gap, error, quantile, root, se),
        note=f"It also crosses at {others}." if others else "",
        remark=outside_note(fit, root),  # usual for a crossing, and so no doubt
        line=(place, curve.at(place)) if outside_note(fit, root) else None,
    )
