"""How far the worst point lies from the curve, as a sensor's data sheet gives it."""

import numpy as np

from curvefit_app.arrays import take
from curvefit_app.fitting.read_off.measurement import Measurement
from curvefit_app.fitting.result import Fit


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
