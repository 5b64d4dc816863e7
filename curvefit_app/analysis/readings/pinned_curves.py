"""A pinned fit as a curve that another can cross."""

import math

import numpy as np

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.arrays import Array
from curvefit_app.fitting.read_off.crossings import OfX, Partner
from curvefit_app.project.columns import SECONDS, is_time
from curvefit_app.project.records import Pin


def pins_beside(outcome: Outcome, result: Result) -> list[tuple[int, Pin]]:
    """This curve's own pins, numbered from 1. Where there are no groups, those of every group."""
    analysis, key = outcome.analysis, result.curve.key
    own = [p for p in analysis.pins if p.key.y == key.y and key.group in (None, p.key.group)]
    x = analysis.settings.columns.x
    return [(number, pin) for number, pin in enumerate(own, 1) if pin.x == x and pin.points]


def partner_of(outcome: Outcome, number: int, pin: Pin) -> Partner:
    """Cubic splines through its values and variances, which are exact for a straight line."""
    from scipy.interpolate import CubicSpline  # slow to load, and most fits never need it

    errors = pin.errors if len(pin.errors) == len(pin.points) else [math.nan] * len(pin.points)
    inside = np.column_stack([pin.points, errors])
    nodes = np.vstack([inside, np.reshape(pin.beyond, (-1, 3))])
    analysis, scale = outcome.analysis, 1.0
    if is_time(analysis.table, pin.x[0]):
        scale = SECONDS[pin.time_unit] / SECONDS[analysis.settings.columns.time_unit]
    nodes = nodes[np.isfinite(nodes[:, :2]).all(axis=1)]
    x, y, se = nodes[nodes[:, 0].argsort()].T
    # Nodes that differ only by rounding would make a spline swing.
    apart = np.diff(x, prepend=-np.inf) > 1e-6 * np.minimum(np.abs(x), np.ptp(inside[:, 0]))
    x, y, se = x[apart] * scale, y[apart], se[apart]

    def spline(values: Array) -> OfX:
        if len(x) < 2 or not np.isfinite(values).all():
            return lambda at: np.full(len(at), np.nan)
        through: OfX = CubicSpline(x, values, extrapolate=False)
        return through

    variance, span = spline(se**2), (inside[0, 0] * scale, inside[-1, 0] * scale)
    dof = pin.dof or math.inf
    return Partner(f"pin {number}", spline(y), lambda at: np.sqrt(variance(at).clip(0)), dof, span)
