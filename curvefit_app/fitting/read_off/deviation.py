"""Values that are one row's: the worst deviation from the curve, and the greatest reading."""

import numpy as np

from curvefit_app.arrays import Array, take
from curvefit_app.fitting.read_off.measurement import Measurement
from curvefit_app.fitting.result import Fit

_NEIGHBOURS = 30  # to each side of the greatest reading; they show its scatter
_RIVALS = 4.0  # SDs; a reading that is this near the greatest could have been it


def worst_deviation(fit: Fit) -> list[Measurement]:
    """In the unit of y, then as a percentage of full scale: the span of the fitted values."""
    place = np.array([np.abs(fit.residuals).argmax()])
    deviation, row = float(fit.residuals[place][0]), int(fit.domain.table_rows(place)[0]) + 1
    x, full_scale = take(fit.domain.x, place), float(np.ptp(fit.y - fit.residuals))
    point = (float(x[0][0]), float(fit.y[place][0])) if len(x) == 1 else None
    remark = f"Row {row}, {'below' if deviation < 0 else 'above'} the curve."
    size = Measurement(abs(deviation), remark=remark, point=point)
    if not full_scale > 1e-12 * np.abs(fit.y).max():
        return [size, Measurement(note="A flat curve has no full scale.", is_percent=True)]
    remark = f"Full scale is {full_scale:.6g}."
    return [size, Measurement(100 * size.value / full_scale, remark=remark, is_percent=True)]


def greatest_reading(data: tuple[Array, Array], level: float) -> Measurement:
    """The y that is farthest from zero, such as a tensile strength.

    The interval is for the true top. It reaches further towards zero, since noise lifts the
    greatest of several readings that are nearly equal.
    """
    from scipy.special import ndtri

    x, y = (each[np.argsort(data[0], kind="stable")] for each in data)
    place = int(np.abs(y).argmax())
    value, sign, point = float(y[place]), np.sign(y[place]), (float(x[place]), float(y[place]))
    remark = f"At x = {point[0]:.6g}."
    # Third differences remove the curve's own shape, and their median ignores a break.
    rough = np.abs(np.diff(y[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1], 3))
    if len(rough) < _NEIGHBOURS / 2 or not np.median(rough):
        return Measurement(value, remark=remark, point=point)
    sd = float(np.median(rough) / ndtri(0.75) / np.sqrt(20))
    rivals = np.count_nonzero(sign * (value - y) <= _RIVALS * sd)
    # The greatest of m normal errors is below z with the chance Φ(z)ᵐ. Only one row need be truly
    # at the top, so the outer end is that of a single reading.
    tail = (1 - level) / 2
    low, high = sorted(value - sign * sd * ndtri([tail, (1 - tail) ** (1 / rivals)]))
    return Measurement(value, sd, low, high, remark=remark, point=point)
