"""What the points show before any peak is fitted: which way peaks point, and how wide one is."""

import numpy as np

from curvefit_app.fitting.nonlinear.peaks.search import CLEAR_PEAK
from curvefit_app.fitting.nonlinear.points import SortedPoints

_FEWEST = 7  # points, for a peak on a line to be judged


def apparent_sign(points: SortedPoints) -> int:
    """1 for peaks and −1 for dips. A peak bends more sharply at its top than at its feet, so the
    bend, measured over runs of points of every length, is skewed towards its sign."""
    sums = np.append(0, np.cumsum((points.y - points.y.mean()) / (np.ptp(points.y) or 1)))
    skew, run = 0.0, 1
    while run == 1 or run <= len(points) / 16:
        totals = sums[run:] - sums[:-run]
        bends = 2 * totals[run:-run] - totals[: -2 * run] - totals[2 * run :]
        if len(bends):  # the mean bend is the baseline's
            skew += float(((bends - bends.mean()) ** 3).sum()) / run**3
        run *= 2
    return -1 if skew < 0 else 1


def half_width_at(points: SortedPoints, place: float, sign: int) -> float | None:
    """Of the peak that `place` lies on, if any. A `sign` of 0 allows a dip too.

    Each trial peak is fitted on a line to its own neighbourhood alone, so that a larger peak
    further off cannot draw it away.
    """
    x, best, found = points.x[0], float(CLEAR_PEAK), None
    for half in points.span / 4 / 1.4 ** np.arange(int(np.log(len(x)) / np.log(1.4))):
        for centre in place + half * np.linspace(-1, 1, 5):
            near = np.abs(x - centre) <= 3 * half
            if near.sum() < _FEWEST:
                continue
            u, y = (x[near] - centre) / half, points.y[near] / (np.ptp(points.y) or 1)
            line = np.linalg.qr(np.c_[np.ones(len(u)), u])[0]
            shape, y = (each - line @ (each @ line) for each in (np.exp2(-u * u), y))
            height = shape @ y / (shape @ shape)
            left = y - height * shape
            explained, rss = height * (shape @ y), left @ left + 1e-300
            is_noise = left[1:] @ left[:-1] < 0.3 * rss
            score = explained / rss * (len(u) - 5)
            if sign * height >= 0 and score > best and (is_noise or explained > 2 * rss):
                best, found = score, float(half)
    return found
