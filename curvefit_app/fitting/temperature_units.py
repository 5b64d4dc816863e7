"""Whether a sensor's temperatures are in °C or in kelvin, when their heading does not say."""

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.nonlinear.sensors import ICE_POINT, UNKNOWN_UNIT, x_quantity

_BETA = 2000, 6000  # K; thermistors are made in this range
_NO_RESISTANCE = -50, 110  # K; where a metal's nearly straight line would reach zero


@np.errstate(all="ignore")
def unit_from_values(kind: str, x: Array, y: Array) -> str:
    """The one unit in which they could be a real sensor's, or else `UNKNOWN_UNIT`."""
    is_metal = x_quantity(kind) == "temperature"
    known = np.isfinite(x + y)
    temperature, resistance = (x[known], y[known]) if is_metal else (y[known], x[known])
    possible = []
    for unit, kelvin in (("C", temperature + ICE_POINT), ("K", temperature)):
        if len(kelvin) < 2 or kelvin.min() <= 0:
            continue
        if is_metal:
            zero = kelvin.mean() - resistance.mean() / _slope(kelvin, resistance)
            is_real = _NO_RESISTANCE[0] < zero < _NO_RESISTANCE[1]
        else:
            is_real = _BETA[0] < _slope(1 / kelvin, np.log(resistance)) < _BETA[1]
        if is_real:
            possible.append(unit)
    return possible[0] if len(possible) == 1 else UNKNOWN_UNIT


def _slope(x: Array, y: Array) -> np.float64:
    centred = x - x.mean()
    return np.float64(centred @ y / (centred @ centred))
