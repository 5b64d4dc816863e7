"""Where a straight line, moved along x, meets the data: the proof stress of a tensile test."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve
from curvefit_app.fitting.read_off.crossings import interval_about
from curvefit_app.fitting.read_off.measurement import Measurement, error_terms, joint_quantile


class StrainUnit(NamedTuple):
    one_percent: float
    spellings: str


STRAIN_UNITS = {
    "%": StrainUnit(1.0, r".*(%|percent|pct).*"),
    "µε": StrainUnit(1e4, r"[µμu](ε|e|strain|m/m|in/in)|micro ?strain"),
    "mm/m": StrainUnit(10.0, r"mm/m|‰|m(ε|strain)"),
    "mm/mm": StrainUnit(0.01, r"(\w+)/\1|strain|fraction|ε|[1-]"),
}
UNKNOWN_STRAIN = "The strain has no unit, and its values do not settle it."

_ONLY_A_FRACTION = 0.02  # in any other unit, no solid's straight part would end below this
_WINDOW = 0.25  # of the offset, to each side of the crossing
_BREAK = 0.5  # of the load, lost within that window; the drop at a yield point is far smaller
_ENOUGH_DOF = 5  # for the points in the window to show their own scatter


def strain_unit(text: str) -> StrainUnit:
    for unit in STRAIN_UNITS.values():
        if re.fullmatch(unit.spellings, text.lower()):
            return unit
    raise CurvefitError(f"{text} is no unit of strain, such as % or mm/mm: use an offset line.")


def is_plain_fraction(elastic_range: tuple[float, float]) -> bool:
    """Whether a strain needs no unit to be understood."""
    return max(map(abs, elastic_range)) < _ONLY_A_FRACTION


def proof_stress(
    curve: SampledCurve, data: tuple[Array, Array], percent: float, unit: str
) -> Measurement:
    """`offset_crossing` for a plastic strain in percent, whatever the `unit` of x."""
    ends = curve.fit.domain.ranges[0]
    if not (unit or is_plain_fraction(ends)):
        raise CurvefitError(f"{UNKNOWN_STRAIN} Give its unit, as in yield:{percent:g}:%.")
    offset = np.copysign(percent * strain_unit(unit or "mm/mm").one_percent, max(ends, key=abs))
    found = offset_crossing(curve, data, offset)
    return found if unit else replace(found, note="x has no unit, and was taken as a fraction.")


def offset_crossing(curve: SampledCurve, data: tuple[Array, Array], offset: float) -> Measurement:
    """The y at which the data fall behind the line. `data` has the rows beyond the fit too.

    Near the crossing the data are a parabola. The interval holds every y that the parabola reaches,
    within both their errors, at the same x as the line.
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

    def gap(x: Array) -> Array:
        return np.asarray(local((x - middle) / reach) - curve.at(x - offset))

    def errors(x: Array) -> Array:
        """The line's error moves the x at which the data are read, and so counts by their slope."""
        of_data = length(solver.T @ np.vander((x - middle) / reach, count, increasing=True).T)
        of_line = length(error_terms(fit, x - offset))
        return np.array([scatter * of_data, of_line * abs(data_slope / slope)])

    there = errors(np.array([place]))[:, 0]
    quantile = joint_quantile(fit.spec.level, there, np.array([dof, fit.interval_dof]))
    se = float(length(there) / abs(slope - data_slope))  # of `place`
    ends = interval_about(curve, gap, lambda x: length(errors(x)), quantile, place, se)
    along = np.linspace((low if offset > 0 else high) + offset, place, 41)
    least, most = sorted(value + slope * (end - place) for end in ends)
    return Measurement(
        value,
        se * abs(slope),
        least,
        most,
        remark=f"At x = {place:.5g}, on a line of slope {slope:.5g} moved by {offset:g}.",
        point=(place, value),
        line=(along, curve.at(along - offset)),
    )


def _loading(x: Array, y: Array, direction: float) -> tuple[Array, Array]:
    """The rows in order of strain, without the way back that a logger records after the end."""
    onward = direction * x
    end = int(onward.argmax()) + 1
    order = np.argsort(onward[:end], kind="stable")
    is_logged = end > max(1, len(x) / 10) and np.corrcoef(order, np.arange(end))[0, 1] > 0.9
    if not is_logged:  # the rows are in some other order than that of time
        order = np.argsort(onward, kind="stable")
    return x[order], y[order]
