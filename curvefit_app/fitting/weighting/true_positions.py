"""Where on a curve each point most likely lies, when x has errors as well as y."""

from collections.abc import Callable
from functools import partial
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
_MOST_RESTARTED = 1000  # points, the farthest from the curve first
_RESTARTS = np.array([-0.9, -0.5, -0.2, 0.2, 0.5, 0.9])  # as shares of a point's distance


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


def on_best_branch(
    curve: Function, now: Tangents, x: Array, y: Array, sx: Array, sy: Array
) -> Tangents | None:
    """The same, with points moved to a nearer part of the curve; None if there is no such part.

    Near a crest or a corner, Newton's method stays on the side where it began. Any nearer part lies
    within the point's present distance, so it is started again from places across that span.
    """
    distances = _distance(curve, now.u, x, y, sx, sy)
    far = np.argsort(-np.nan_to_num(distances * (sx > 0)))[:_MOST_RESTARTED]
    rows = np.repeat(far := far[sx[far] > 0], len(_RESTARTS))
    own = x[rows], y[rows], sx[rows], sy[rows]
    starts = x[rows] + sx[rows] * distances[rows] * np.tile(_RESTARTS, len(far))
    tried = nearest(curve, starts, *own)
    gains = np.nan_to_num(distances[rows] - _distance(curve, tried.u, *own))
    best = gains.reshape(len(far), len(_RESTARTS)).argmax(axis=1) + len(_RESTARTS) * np.arange(
        len(far)
    )
    if not len(best := best[gains[best] > 100 * ROUNDING]):
        return None
    moved = Tangents(now.u.copy(), now.slope.copy())
    moved.u[rows[best]], moved.slope[rows[best]] = tried.u[best], tried.slope[best]
    return moved


def _distance(curve: Function, u: Array, x: Array, y: Array, sx: Array, sy: Array) -> Array:
    """From each point to the curve at u, in SDs."""
    return np.hypot((x - u) / np.where(sx > 0, sx, 1), (y - curve(u)) / sy)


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
    distance = partial(_distance, curve, x=x, y=y, sx=sx, sy=sy)
    rounding = 1e-14 * (np.abs(x) / sx + np.abs(y) / sy)
    allowed = distance(u) + rounding
    for _ in range(_HALVINGS):
        if not (worse := ~(distance(u + step) <= allowed)).any():
            return step
        step = np.where(worse, step / 2, step)
    return np.where(worse, 0, step)
