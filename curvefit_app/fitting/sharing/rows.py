"""The rows of curves of any lengths, reduced to one small triangle a curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, Mask, blocks

_CELLS = 1 << 18  # of Jacobian, worked on at once


class JointModel(Protocol):
    """A curve's free parameters are its `own` first ones, then those that it shares."""

    own: int
    is_linear: Mask  # solved for exactly after every step
    is_scale: Mask  # stepped by ratios, so that it keeps its sign
    limits: Array  # [low or high, parameter]
    ridge: float  # the least damping, which stops a step along a direction that the data leave free

    def run(self, values: Array, curves: Indices, x: Inputs) -> list[Array]:
        """The gradient's columns and then the fitted y, for values[curve, parameter]."""


@dataclass(frozen=True)
class _Bucket:
    """Curves of about one length, as [curve, point]. Padding repeats a point, with no weight."""

    x: Inputs
    y: Array
    root: Array


class JointRows:
    """`roots` are √w. They are divided by `unit`, so that sums of squares stay in range."""

    def __init__(self, xs: Sequence[Inputs], ys: Sequence[Array], roots: Sequence[Array]) -> None:
        self.xs, self.ys, self.roots = xs, ys, roots
        self.counts = np.array([len(y) for y in ys])
        self.unit = max(float(np.abs(y * w).max()) for y, w in zip(ys, roots, strict=True)) or 1.0
        _, self._bucket = np.unique(np.ceil(np.log2(self.counts)), return_inverse=True)
        self._place = np.empty(len(ys), np.intp)
        self._buckets = []
        for number in range(self._bucket.max() + 1):
            curves = np.flatnonzero(self._bucket == number)
            self._place[curves] = np.arange(len(curves))
            counts = self.counts[curves, None]
            points = np.arange(counts.max())
            places = counts.cumsum()[:, None] - counts + np.minimum(points, counts - 1)
            columns = zip(*((*xs[i], ys[i], roots[i]) for i in curves.tolist()), strict=True)
            *x, y, root = (np.concatenate(parts)[places] for parts in columns)
            self._buckets.append(_Bucket(tuple(x), y, root / self.unit * (points < counts)))

    def __len__(self) -> int:
        return len(self.counts)

    def triangles(self, model: JointModel, values: Array, curves: Indices) -> Array:
        """R of the weighted [Jacobian | residual], for each of `curves` at its row of `values`."""
        size = values.shape[1] + 1
        found = np.zeros((len(curves), size, size))
        for number, bucket in enumerate(self._buckets):
            chosen = np.flatnonzero(self._bucket[curves] == number)
            for part in blocks(len(chosen), max(1, _CELLS // size // bucket.y.shape[1])):
                some = chosen[part]
                places = self._place[curves[some]]
                for points in blocks(bucket.y.shape[1], _CELLS // size):
                    x = tuple(each[places, points] for each in bucket.x)
                    *slopes, fitted = model.run(values[some], curves[some], x)
                    rows = np.empty((len(some), size, x[0].shape[1]))
                    for i, slope in enumerate(slopes):
                        rows[:, i] = slope
                    # As in a single fit, an infinite slope counts as none.
                    rows[~np.isfinite(rows)] = 0
                    rows[:, -1] = bucket.y[places, points] - fitted
                    rows *= bucket.root[places, None, points]
                    found[some] = np.linalg.qr(np.concatenate([found[some], rows.mT], axis=1), "r")
        return found

    def fitted(self, model: JointModel, values: Array) -> list[Array]:
        """Each curve's y at its own rows."""
        found = [np.empty(0)] * len(self)
        for number, bucket in enumerate(self._buckets):
            curves, y = np.flatnonzero(self._bucket == number), np.empty(bucket.y.shape)
            for points in blocks(bucket.y.shape[1], max(1, _CELLS // values.size)):
                x = tuple(each[:, points] for each in bucket.x)
                y[:, points] = model.run(values[curves], curves, x)[-1]
            for curve, row in zip(curves.tolist(), y, strict=True):
                found[curve] = row[: self.counts[curve]]
        return found
