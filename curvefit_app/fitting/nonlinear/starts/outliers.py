"""A start for the robust fit that outliers have not distorted.

A nonlinear curve can bend through a spike. The spike then has a small residual, so reweighting
never rejects it. A fit without the spikes, found by a running median, is tried as well.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from curvefit_app.arrays import Array, blocks
from curvefit_app.fitting.nonlinear.points import SortedPoints

_WINDOW = 5
_REACH = 7  # median residuals: about where the bisquare weight falls to zero
_WILD = 5  # times the usual step between neighbours, which is near one standard deviation


def without_spikes(rows: SortedPoints) -> SortedPoints | None:
    """The ordered rows, less those far from their neighbours' median. None if there are none."""
    if len(rows.x) > 1 or len(rows) < 2 * _WINDOW:
        return None
    windows = sliding_window_view(rows.y, _WINDOW)
    medians = np.concatenate([np.median(windows[part], axis=1) for part in blocks(len(windows))])
    root = np.sqrt(rows.weights)
    usual = np.median(np.abs(np.diff(rows.y)) * root[1:])
    tame = np.abs(rows.y - np.pad(medians, _WINDOW // 2, "edge")) * root <= _WILD * usual
    return None if tame.all() or tame.mean() < 0.5 else rows[np.flatnonzero(tame)]


def most_robust(rows: SortedPoints, curves: Sequence[Array]) -> int:
    """Which of `curves` has the least bisquare loss, on the scale of the closest one."""
    residuals = [
        np.nan_to_num((rows.y - curve) * np.sqrt(rows.weights), nan=np.inf) for curve in curves
    ]
    reach = _REACH * (min(np.median(np.abs(residual)) for residual in residuals) or 1e-300)
    gains = [((1 - np.clip(residual / reach, -1, 1) ** 2) ** 3).sum() for residual in residuals]
    return int(np.argmax(gains))
