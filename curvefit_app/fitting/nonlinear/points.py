"""The points of one curve or of a stack, their fixed order, and thinned samples of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, take

STACK_CELLS = 1 << 15
"""Curves × points in one stack: enough to hide numpy's overheads, and little memory."""

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class SortedPoints:
    """One curve's points, sorted by the first input."""

    x: Inputs
    y: Array
    root_weights: Array | None

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | Indices) -> "SortedPoints":
        weights = None if self.root_weights is None else self.root_weights[rows]
        return SortedPoints(take(self.x, rows), self.y[rows], weights)

    @cached_property
    def weights(self) -> Array:
        return np.ones(len(self)) if self.root_weights is None else self.root_weights**2

    @cached_property
    def levels(self) -> Array:
        """The distinct values of the first input, for rows that are in order."""
        x = self.x[0]
        return np.compress(np.append(True, x[1:] != x[:-1]), x)

    @property
    def span(self) -> float:
        return float(self.x[0][-1] - self.x[0][0]) or abs(float(self.x[0][0])) or 1.0

    def clustered(self) -> "SortedPoints | None":
        """The rows with each tight group at one x. None unless most of them are in such groups."""
        x = self.x[0]
        gaps = np.diff(self.levels)
        if len(self.x) > 1 or len(gaps) < 8:
            return None
        near = np.quantile(gaps, 0.5, weights=gaps / gaps.max(), method="inverted_cdf") / 10
        if np.count_nonzero(gaps < near) < len(gaps) / 4 or np.count_nonzero(gaps >= near) < 5:
            return None
        starts = np.append(True, np.diff(x) >= near)
        return SortedPoints((x[starts][np.cumsum(starts) - 1],), self.y, self.root_weights)

    def thinned(self, size: int, average: bool) -> "SortedPoints":
        """About `size` rows, each carrying the weight of the run of ordered rows that it replaces.

        A run's average has less noise than one row picked from it, but flattens a fast wave.
        """
        if len(self) <= size:
            return self
        firsts = self._cuts(size)
        counts = np.diff(firsts, append=len(self))
        weighted = self.root_weights is not None
        totals = np.add.reduceat(self.weights, firsts) if weighted else counts.astype(float)
        picked = self[firsts + np.random.default_rng(0).integers(counts)]
        if not average or len(self.x) > 1:
            return SortedPoints(picked.x, picked.y, np.sqrt(totals))
        x, y = (
            np.add.reduceat(values * self.weights if weighted else values, firsts) / totals
            for values in (self.x[0], self.y)
        )
        x = np.clip(x, self.x[0][firsts], self.x[0][firsts + counts - 1])
        keep = totals > 0
        return SortedPoints((x[keep],), y[keep], np.sqrt(totals[keep]))

    def _cuts(self, size: int) -> Indices:
        """Where runs start. Even in count, x, log x, weight and change in y, so none is missed."""
        x, share = self.x[0], np.linspace(0, 1, size // 4, endpoint=False)
        cuts = [(share * len(x)).astype(np.intp), np.searchsorted(x, x[0] + share * self.span)]
        if x[0] >= 0 and x[-1] > 0:
            least = x[np.searchsorted(x, 0, "right")]
            cuts.append(np.searchsorted(x, least ** (1 - share) * x[-1] ** share))
        if self.root_weights is not None:
            cuts.append(_even_cuts(self.weights, share))
        if len(x) <= 100 * size:
            steps = np.diff(self.y, prepend=self.y[0])
            cuts.append(_even_cuts((steps / (np.abs(steps).max() or 1)) ** 2, share))
        firsts = np.minimum(np.concatenate(cuts), len(x) - 1)
        if len(self.x) == 1:
            firsts = np.searchsorted(x, x[firsts])  # replicates stay together
            firsts = np.append(firsts, np.searchsorted(x, x[firsts[: size // 4]], "right") % len(x))
        return np.unique(firsts)


@dataclass(frozen=True)
class PointStack:
    """Several curves' points, as [curve, point]. Shorter curves are padded with zero weights."""

    x: Inputs
    y: Array
    root_weights: Array | None
    counts: Indices

    @classmethod
    def of(cls, curves: Sequence[SortedPoints]) -> "PointStack":
        counts = np.array([len(points) for points in curves])
        width = counts.max()

        def padded(arrays: Sequence[Array]) -> Array:
            if counts.min() < width:
                arrays = [np.pad(values, (0, width - len(values)), "edge") for values in arrays]
            return stacked(arrays)

        root = None
        if counts.min() < width or any(each.root_weights is not None for each in curves):
            roots = [np.ones(len(p)) if p.root_weights is None else p.root_weights for p in curves]
            root = padded(roots) * (np.arange(width) < counts[:, None])
        x = tuple(map(padded, zip(*(points.x for points in curves), strict=True)))
        return cls(x, padded([points.y for points in curves]), root, counts)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def width(self) -> int:
        return int(self.y.shape[1])

    @cached_property
    def shares_x(self) -> bool:
        return all((x[1:] == x[0]).all() for x in self.x)

    @cached_property
    def shares_weights(self) -> bool:
        return self.root_weights is None or bool((self.root_weights == self.root_weights[0]).all())

    def curve(self, index: int | np.intp) -> SortedPoints:
        own = index, slice(self.counts[index])
        root = None if self.root_weights is None else self.root_weights[own]
        return SortedPoints(tuple(x[own] for x in self.x), self.y[own], root)

    def take(self, curves: Indices, root_weights: Array | None) -> "PointStack":
        """Some of the curves, in order, under new weights."""
        own = slice(None) if len(curves) == len(self) else curves
        return PointStack(take(self.x, own), self.y[own], root_weights, self.counts[own])

    def thinned(self, size: int, average: bool) -> "PointStack":
        return PointStack.of([self.curve(i).thinned(size, average) for i in range(len(self))])

    def order(self) -> Indices | None:
        """By the first input, with ties broken whatever the given order. None if sorted."""
        x = self.x[0]
        if (x[:, 1:] > x[:, :-1]).all():
            return None
        order = np.argsort(x)
        x = np.take_along_axis(x, order, axis=1)
        rises = np.diff(x, prepend=x[:, :1]) != 0
        if rises[:, 1:].all():
            return order
        # One sort by level and a hash of the rest is several times quicker than one a column.
        mixed = np.zeros(x.shape, np.uint64)
        for column in (self.y, *self.x[1:], self.root_weights):
            if column is not None:
                mixed = (mixed ^ (mixed >> np.uint64(29)) ^ column.view(np.uint64)) * _MIXER
        keys = np.cumsum(rises, axis=1).astype(np.uint64) << np.uint64(38)
        keys |= np.take_along_axis(mixed, order, axis=1) >> np.uint64(26)
        return np.take_along_axis(order, np.argsort(keys), axis=1)

    def reordered(self, order: Indices | None) -> "PointStack":
        if order is None:
            return self
        y, *x = (np.take_along_axis(values, order, axis=1) for values in (self.y, *self.x))
        root = self.root_weights
        root = None if root is None else np.take_along_axis(root, order, axis=1)
        return PointStack(tuple(x), y, root, self.counts)


def stacked(arrays: Sequence[Array]) -> Array:
    """Arrays of one length as rows. A single one is not copied, as it may be very long."""
    return arrays[0][None] if len(arrays) == 1 else np.array(arrays)


def _even_cuts(amounts: Array, share: Array) -> Indices:
    running = np.cumsum(amounts)
    return np.asarray(running.searchsorted(share * running[-1]))
