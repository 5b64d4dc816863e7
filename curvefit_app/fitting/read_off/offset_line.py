"""Where a straight line, moved along x, meets the data: the proof stress of a tensile test."""

import re
from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve
from curvefit_app.fitting.read_off.measurement import (
    Measurement,
    error_terms,
    joint_quantile,
    symmetric,
)

# What a strain of 1% is in each unit, and the unit's name.
_FRACTION, _PERCENT, _MICRO = (0.01, "a fraction"), (1.0, "a percentage"), (1e4, "microstrain")
_STRAIN_UNITS = (
    (r".*(%|percent|pct).*", _PERCENT),
    (r"[µμu](ε|e|strain|m/m|in/in)|micro ?strain", _MICRO),
    (r"mm/m|‰|m(ε|strain)", (10.0, "mm/m")),
    (r"(\w+)/\1|strain|ε|[1-]", _FRACTION),
)
_WINDOW = 0.25  # of the offset, to each side of the crossing
_BREAK = 0.5  # of the load, lost within that window; the drop at a yield point is far smaller
_ENOUGH_DOF = 5  # for the points in the window to show their own scatter


def proof_stress(
    curve: SampledCurve, data: tuple[Array, Array], percent: float, unit: str
) -> Measurement:
    """`offset_crossing` for a plastic strain in percent, whatever the `unit` of x."""
    ends = curve.fit.domain.ranges[0]
    elastic, note = max(ends, key=abs), ""
    if unit:
        known = (own for words, own in _STRAIN_UNITS if re.fullmatch(words, unit.lower()))
        if (scale := next(known, None)) is None:
            raise CurvefitError(f"x is in {unit}, which is no strain: use an offset line.")
    else:
        # Solids leave their straight part at 0.05% to 5%, which tells the three units apart.
        scale = _FRACTION if abs(elastic) < 0.05 else _PERCENT if abs(elastic) < 50 else _MICRO
        note = f"x has no unit, and was taken as {scale[1]}."
    found = offset_crossing(curve, data, np.copysign(percent * scale[0], elastic))
    return replace(found, note=note)


def offset_crossing(curve: SampledCurve, data: tuple[Array, Array], offset: float) -> Measurement:
    """The y at which the data fall behind the line. `data` has the rows beyond the fit too.

    Near the crossing the data are a parabola, whose error is combined with that of the line.
    """
    fit, slope = curve.fit, curve.line_slope
    if not slope or not offset:
        raise CurvefitError("This needs an offset, and a sloping straight line as the model.")
    x, y = _loading(*data, np.sign(offset))
    ahead = np.sign((y - curve.at(x - offset)) * slope * offset)
    # Noise may cross the line many times. This cut leaves the fewest points on the wrong side.
    last = int(np.cumsum(ahead).argmax())
    low, high = fit.domain.ranges[0]
    if ahead[last] <= 0 or last == len(x) - 1 or low <= x[last] < high:
        if low <= x[-1] <= high or low <= x[last] < high:
            raise CurvefitError("Narrow the x range to the straight part first.")
        raise CurvefitError("The offset line does not meet the data.")
    middle = (x[last] + x[last + 1]) / 2
    reach = max(abs(offset) * _WINDOW, abs(x[last + 1] - middle) * (1 + 1e-6))
    near = np.abs(x - middle) <= reach
    load = (y - y[0]) * np.sign(slope * offset)
    if load[near].max() - load[last + 1 :][near[last + 1 :]].min() > _BREAK * load[near].max() > 0:
        raise CurvefitError("The offset line meets the data only where they drop, as at a break.")
    u, y = (x[near] - middle) / reach, y[near]
    count = min(3, len(np.unique(u)))
    powers = np.vander(u, count, increasing=True)
    solver = np.linalg.pinv(powers)
    local = np.polynomial.Polynomial(solver @ y)
    line = np.polynomial.Polynomial([curve.at(np.array([middle - offset]))[0], slope * reach])
    roots = (local - line).roots()
    if not len(roots := roots[np.isreal(roots) & (np.abs(roots) <= 1.001)].real):
        raise CurvefitError("The offset line does not meet the data clearly.")
    at = roots[np.abs(roots).argmin()]
    place, value, data_slope = middle + at * reach, float(local(at)), local.deriv()(at) / reach

    scatter, dof = fit.residual_sd, fit.dof
    if len(u) - count >= _ENOUGH_DOF or fit.root_weights is not None:
        dof = len(u) - count
        scatter = float(length(y - local(u)) / np.sqrt(dof)) if dof else np.nan
    of_data = scatter * length(at ** np.arange(count) @ solver) * slope
    of_line = length(error_terms(fit, np.array([place - offset])))[0] * data_slope
    errors = np.abs(np.array([of_data, of_line]) / (slope - data_slope))
    quantile = joint_quantile(fit.spec.level, errors, np.array([dof, fit.interval_dof]))
    along = np.linspace((low if offset > 0 else high) + offset, place, 41)
    return replace(
        symmetric(value, float(length(errors)), quantile),
        remark=f"At x = {place:.5g}, on a line of slope {slope:.5g} moved by {offset:g}.",
        point=(place, value),
        line=(along, curve.at(along - offset)),
    )


def _loading(x: Array, y: Array, direction: float) -> tuple[Array, Array]:
    """The rows in order of strain, without the way back that a logger records after the end."""
    onward = direction * x
    end = int(onward.argmax()) + 1
    order = np.argsort(onward[:end], kind="stable")
    is_logged = end > len(x) / 10 and np.corrcoef(order, np.arange(end))[0, 1] > 0.9
    if not is_logged:  # the rows are in some other order than that of time
        order = np.argsort(onward, kind="stable")
    return x[order], y[order]
