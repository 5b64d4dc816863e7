"""Many bracketed roots at once."""

from collections.abc import Callable

import numpy as np

from curvefit_app.arrays import Array, Indices

_EPS = float(np.finfo(float).eps)
_ROUNDS = 100


@np.errstate(all="ignore")
def find_roots(
    function: Callable[[Array, Indices], Array],
    ends: tuple[Array, Array],
    values: tuple[Array, Array],
    closeness: float = 1e-13,
) -> Array:
    """A zero in each bracket, to `closeness` of its width, by Chandrupatla's method.

    `function(x, which)` evaluates the problems numbered `which`. The `values` at the two ends
    must not share a sign. scipy's version costs more to import than a thousand roots do to find.
    """
    (a, b), (fa, fb) = ends, values
    found = np.where(np.abs(fa) <= np.abs(fb), a, b)
    which = np.flatnonzero((fa != 0) & (fb != 0) & (a != b))
    a, b, fa, fb = a[which], b[which], fa[which], fb[which]
    floor = closeness * np.abs(b - a)
    step = np.nan_to_num(fa / (fa - fb), nan=0.5).clip(1e-6, 1 - 1e-6)
    for _ in range(_ROUNDS):
        if not len(which):
            break
        x = a + step * (b - a)
        fx = function(x, which)
        same = (fx > 0) == (fa > 0)
        c, fc = np.where(same, a, b), np.where(same, fa, fb)
        a, fa, b, fb = x, fx, np.where(same, b, a), np.where(same, fb, fa)
        found[which] = np.where(np.abs(fb) < np.abs(fa), b, a)
        least = (2 * _EPS * np.abs(a) + floor) / np.abs(b - a)
        along, rise = (a - b) / (c - b), (fa - fb) / (fc - fb)
        smooth = (rise * rise < along) & ((1 - rise) ** 2 < 1 - along)
        step = fa / (fb - fa) * (fc / (fb - fc))
        step += (c - a) / (b - a) * (fa / (fc - fa)) * (fb / (fc - fb))
        step = np.where(smooth, step, 0.5).clip(least, 1 - least)
        if not (going := (least < 0.5) & (fa != 0)).all():
            which, a, b, fa, fb, floor, step = (
                part[going] for part in (which, a, b, fa, fb, floor, step)
            )
    return found
