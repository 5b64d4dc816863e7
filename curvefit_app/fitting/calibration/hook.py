"""The hook effect: past some dose the signal turns back, so one reading has two causes."""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Mask

_REPLICATE_SPREAD = 0.1  # of the signal's span; a replicate further from its fellows is a slip


@dataclass(frozen=True)
class Hook:
    """The readings from `low` to `high` occur twice: before the turn, and again up to `x`."""

    low: float
    high: float
    x: float


def find_hook(x: Array, y: Array, astray: Mask, rising: bool) -> Hook | None:
    """Look in the standards themselves, since a monotonic model cannot show the turn.

    A level has turned back if it lies beyond the strongest level, all its readings are weaker,
    and most are `astray` from the curve. The last test tells a hook from scatter between close
    levels, and from good levels that follow one spike.
    """
    if not len(x):
        return None
    sign = 1.0 if rising else -1.0
    signal = sign * y
    nominal, level, count = np.unique(x, return_inverse=True, return_counts=True)
    mean = np.bincount(level, signal) / count
    weakest, strongest = np.full(len(nominal), np.inf), np.full(len(nominal), -np.inf)
    np.minimum.at(weakest, level, signal)
    np.maximum.at(strongest, level, signal)
    peak = int(mean.argmax())
    turned = (nominal > nominal[peak]) & (strongest < mean[peak])
    turned &= 2 * np.bincount(level, astray) > count
    if not turned[-1]:  # a signal that recovers has a bad level, not a hook
        return None
    floor = np.maximum(weakest, strongest - _REPLICATE_SPREAD * np.ptp(mean))[turned].min()
    low, high = sorted((sign * float(floor), sign * float(strongest[peak])))
    return Hook(low, high, float(nominal[-1]))
