"""Where on a curve each point most likely lies, when x has errors as well as y."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.catalogue import options_of
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.solution import Curve
from curvefit_app.fitting.spec import Model

Function = Callable[[Array], Array]

ROUNDING = 1e-4  # in SDs; below this, a move that no longer shrinks is the solver's own rounding

_NEWTON_STEPS = 40
_HALVINGS = 12


class Tangents(NamedTuple):
    """Where each point meets the curve, and the slope there."""

    u: Array
    slope: Array


def lowest_position(model: Model) -> float:
    """A dose or a resistance cannot truly be negative, even where the formula would allow it."""
    named = CURVES.get(model.kind)
    return 0.0 if named and named.define(options_of(model)).domain != "any" else -np.inf


def from_lowest(curve: Curve, lowest: float) -> Function:
    return lambda u: np.where(u < lowest, np.nan, curve.values((u,)))


def nearest(curve: Function, start: Array, x: Array, y: Array, sx: Array, sy: Array) -> Tangents:
    """Newton's method for each point's least (x − u)²/σx² + (y − f(u))²/σy²."""
    u, slope = np.where(np.isfinite(curve(start)), start, x), np.zeros(len(x))
    stuck, going = np.zeros(len(x), bool), np.flatnonzero(sx > 0)
    for _ in range(_NEWTON_STEPS):
        if not len(going):
            break
        own = x[going], y[going], sx[going], sy[going]
        step, slope[going] = _newton_step(curve, u[going], *own)
        taken = _shortened(curve, u[going], step, *own)
        u[going] += taken
        stuck[going] = np.abs(step) > ROUNDING * sx[going]
        going = going[np.abs(taken) > np.maximum(1e-8 * sx[going], 4 * np.spacing(abs(u[going])))]
    # At a corner, or where the curve ends, the slope that balances the two errors stands in.
    balancing = (u - x) / (y - curve(u)) * (sy / sx) ** 2
    return Tangents(u, np.where(stuck & np.isfinite(balancing), balancing, slope))


def _newton_step(
    curve: Function, u: Array, x: Array, y: Array, sx: Array, sy: Array
) -> tuple[Array, Array]:
    """The step in u, and the slope at u. Only the curve's shape within σx matters."""
    h = u + np.maximum(sx / 1024, 16 * np.spacing(np.abs(u))) - u
    here = curve(u)
    before, after = (here - curve(u - h)) / h, (curve(u + h) - here) / h
    before, after = (
        np.where(np.isfinite(a), a, np.nan_to_num(b)) for a, b in ((before, after), (after, before))
    )
    slope, bend = (before + after) / 2, (after - before) / h
    tilt, miss = slope * sx / sy, (y - here) / sy
    straight = 1 + tilt * tilt
    curvature = np.maximum(straight - miss * bend * sx * sx / sy, straight / 4)
    return np.nan_to_num(sx * ((x - u) / sx + tilt * miss) / curvature), slope


def _shortened(
    curve: Function, u: Array, step: Array, x: Array, y: Array, sx: Array, sy: Array
) -> Array:
    """Each step, halved until it brings its point nearer; 0 if it never does."""

    def distance(at: Array) -> Array:
        return np.hypot((x - at) / sx, (y - curve(at)) / sy)

    rounding = 1e-14 * (np.abs(x) / sx + np.abs(y) / sy)
    allowed = distance(u) + rounding
    for _ in range(_HALVINGS):
        if not (worse := ~(distance(u + step) <= allowed)).any():
            return step
        step = np.where(worse, step / 2, step)
    return np.where(worse, 0, step)
