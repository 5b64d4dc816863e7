"""The points of one curve or of a stack, their fixed order, and thinned samples of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, Mask, take

STACK_CELLS = 1 << 15
"""Curves × points in one stack: enough to hide numpy's overheads, and little memory."""

_WIDTHS = 48, 200, 1_000, 5_000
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
    """Several curves' points, as [curve, point].

    A shorter curve is padded with copies of its last point, of zero weight.
    """

    x: Inputs
    y: Array
    root_weights: Array | None
    counts: Indices

    @classmethod
    def of(cls, curves: Sequence[SortedPoints]) -> "PointStack":
        xs, ys = [each.x for each in curves], [each.y for each in curves]
        return cls.padded(xs, ys, [each.root_weights for each in curves])

    @classmethod
    def padded(
        cls, xs: Sequence[Inputs], ys: Sequence[Array], roots: Sequence[Array | None]
    ) -> "PointStack":
        x, counts = tuple(map(stacked, zip(*xs, strict=True))), np.array([len(y) for y in ys])
        return cls(x, stacked(ys), stacked_roots(ys, roots), counts)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def width(self) -> int:
        return int(self.y.shape[1])

    @cached_property
    def padding(self) -> Mask | None:
        if self.counts.min() == self.width:
            return None
        return np.arange(self.width) >= self.counts[:, None]

    @property
    def roots(self) -> Array:
        """√w, also where there are no weights."""
        return np.ones(self.y.shape) if self.root_weights is None else self.root_weights

    @property
    def spans(self) -> Array:
        """Of the first input, as `SortedPoints.span`."""
        first, last = self.x[0][:, 0], self.x[0][:, -1]
        return np.where(last > first, last - first, np.abs(first) + (first == 0))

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

    def single(self, index: int | np.intp) -> "PointStack":
        """One curve as a stack of its own, with no padding."""
        own = slice(index, index + 1), slice(self.counts[index])
        root = None if self.root_weights is None else self.root_weights[own]
        return PointStack(tuple(x[own] for x in self.x), self.y[own], root, self.counts[own[0]])

    def take(self, curves: Indices | slice) -> "PointStack":
        root = None if self.root_weights is None else self.root_weights[curves]
        return PointStack(take(self.x, curves), self.y[curves], root, self.counts[curves])

    def thinned(self, size: int, average: bool) -> "PointStack":
        return PointStack.of([self.curve(i).thinned(size, average) for i in range(len(self))])

    def order(self) -> Indices | None:
        """By the first input, with ties broken whatever the given order. None if sorted."""
        x, padding = self.x[0], self.padding
        rises = x[:, 1:] > x[:, :-1]
        if (rises if padding is None else rises | padding[:, 1:]).all():
            return None
        if padding is None:
            return self._order_by(x)
        order = self._order_by(np.where(padding, np.inf, x))
        last = np.take_along_axis(order, self.counts[:, None] - 1, axis=1)
        return np.where(padding, last, order)

    def _order_by(self, x: Array) -> Indices:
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
        return PointStack(tuple(x), y, self.in_order(self.root_weights, order), self.counts)

    def in_order(self, root: Array | None, order: Indices | None) -> Array | None:
        """√w for these curves, once their points are put in `order`."""
        if root is None or order is None:
            return root
        root = np.take_along_axis(root, order, axis=1)
        return root if self.padding is None else np.where(self.padding, 0, root)


def stacked(arrays: Sequence[Array]) -> Array:
    """Arrays as rows. Short ones repeat their last value. A single one is not copied."""
    if len(arrays) == 1:
        return arrays[0][None]
    counts = np.array([len(each) for each in arrays])
    if not np.ptp(counts):
        return np.array(arrays)
    ends = np.cumsum(counts)[:, None]
    places = np.minimum(ends - counts[:, None] + np.arange(counts.max()), ends - 1)
    return np.asarray(np.concatenate(arrays)[places])


def stacked_roots(ys: Sequence[Array], roots: Sequence[Array | None]) -> Array | None:
    """√w as rows, with zeros after a short curve. None if all would be 1."""
    counts = np.array([len(y) for y in ys])
    is_real = np.arange(counts.max()) < counts[:, None] if np.ptp(counts) else None
    if all(root is None for root in roots):
        return None if is_real is None else is_real.astype(float)
    pairs = zip(ys, roots, strict=True)
    rows = stacked([np.ones(len(y)) if root is None else root for y, root in pairs])
    return rows if is_real is None else rows * is_real


def width_class(count: int) -> int:
    """Curves of one class are near enough in length to be padded into one stack."""
    return next((width for width in _WIDTHS if count <= width), count)


def _even_cuts(amounts: Array, share: Array) -> Indices:
    running = np.cumsum(amounts)
    return np.asarray(running.searchsorted(share * running[-1]))
