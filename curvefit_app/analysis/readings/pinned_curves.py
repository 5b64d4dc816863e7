"""A pinned fit as a curve that another can cross."""

import math
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import structs

from curvefit_app.analysis.curves import CurveRules, curves_of
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.response import Response
from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.engine import fit_output
from curvefit_app.fitting.read_off.crossings import OfX, Partner
from curvefit_app.fitting.result import Fit
from curvefit_app.memo import Memo
from curvefit_app.project.columns import SECONDS, is_time
from curvefit_app.project.records import Pin
from curvefit_app.project.settings import RowRule

_CHANGED = "The pin's rows have changed, so the interval may be too wide."

_refits: WeakKeyDictionary[Response, Memo[list[Fit]]] = WeakKeyDictionary()


def pins_of(outcome: Outcome, result: Result) -> list[Pin]:
    """This curve's own pins. Where there are no groups now, those of every group."""
    pins, key = outcome.analysis.pins, result.curve.key
    return [pin for pin in pins if pin.key.y == key.y and key.group in (None, pin.key.group)]


def pins_beside(outcome: Outcome, result: Result) -> list[tuple[int, Pin]]:
    """Those that the curve can cross, each with its number among them all."""
    numbered = enumerate(pins_of(outcome, result), 1)
    return [(number, pin) for number, pin in numbered if pin.suits(outcome.analysis.settings)]


def partner_of(outcome: Outcome, result: Result, number: int, pin: Pin) -> Partner:
    """A pin keeps its curve but not its rows. Where it may share some, it is fitted again."""
    assert result.fit is not None
    kept, (low, high) = _interpolated(outcome, number, pin), result.fit.domain.ranges[0]
    if kept.span[1] < low or high < kept.span[0]:
        return kept
    refits = _refits.setdefault(result.curve.response, Memo(8))
    if fits := refits.get((pin.name, pin.values), lambda: _refitted(outcome, result, pin, kept)):
        return replace(Partner.of(kept.name, fits[0]), shares_rows=True)
    return replace(kept, doubt=_CHANGED)


def _refitted(outcome: Outcome, result: Result, pin: Pin, kept: Partner) -> list[Fit]:
    """The fit that gives the pin's curve again, if the rows in its range do.

    They are tried with the present exclusions, and then with none.
    """
    response, (low, high) = result.curve.response, kept.span
    slack = 1e-9 * (high - low)
    earlier = result.curve.inputs.rules
    rows = RowRule((low - slack, high + slack))
    rules = CurveRules(earlier.response, rows, pin.fit.weighting, earlier.has_limits)
    wanted = np.array(pin.points)
    x = np.interp(wanted[:, 0], wanted[[0, -1], 0], kept.span)  # in the present unit of time
    trials = [response]
    if response.excluded.any():
        trials.append(replace(response, excluded=np.zeros_like(response.excluded)))
    for trial in trials:
        try:
            output = curves_of(outcome.samples, [trial], rules)[0].output
            fit = fit_output(output, structs.replace(pin.fit, weighting=output.data.weighting))
        except CurvefitError:
            continue
        if np.abs(fit.values((x,)) - wanted[:, 1]).max() <= 1e-6 * np.ptp(fit.y):
            return [fit]
    return []


def _interpolated(outcome: Outcome, number: int, pin: Pin) -> Partner:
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
