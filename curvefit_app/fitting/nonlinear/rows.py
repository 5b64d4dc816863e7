"""The rows of a fit: their one fixed order, and smaller sets that stand in for them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, take

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Rows:
    x: Inputs
    y: Array
    root_weights: Array | None

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | Indices) -> "Rows":
        weights = None if self.root_weights is None else self.root_weights[rows]
        return Rows(take(self.x, rows), self.y[rows], weights)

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

    def order(self) -> Indices | slice:
        """By the first input, with ties broken in a way that the given order does not affect."""
        x = self.x[0]
        if (x[1:] > x[:-1]).all():
            return slice(None)
        order = np.argsort(x)
        x = x[order]
        rises = x[1:] != x[:-1]
        if rises.all():
            return order
        # One sort by level and a hash of the rest is several times quicker than one a column.
        mixed = np.zeros(len(self), np.uint64)
        for column in (self.y, *self.x[1:], self.root_weights):
            if column is not None:
                mixed = (mixed ^ (mixed >> np.uint64(29)) ^ column.view(np.uint64)) * _MIXER
        level = np.append(0, np.cumsum(rises)).astype(np.uint64)
        return order[np.argsort(level << np.uint64(38) | mixed[order] >> np.uint64(26))]

    def huddled(self) -> "Rows | None":
        """The rows with each tight group at one x. None unless most of them are in such groups."""
        x = self.x[0]
        gaps = np.diff(self.levels)
        if len(self.x) > 1 or len(gaps) < 8:
            return None
        near = np.quantile(gaps, 0.5, weights=gaps / gaps.max(), method="inverted_cdf") / 10
        if np.count_nonzero(gaps < near) < len(gaps) / 4 or np.count_nonzero(gaps >= near) < 5:
            return None
        starts = np.append(True, np.diff(x) >= near)
        return Rows((x[starts][np.cumsum(starts) - 1],), self.y, self.root_weights)

    def thinned(self, size: int, average: bool) -> "Rows":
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
            return Rows(picked.x, picked.y, np.sqrt(totals))
        x, y = (
            np.add.reduceat(values * self.weights if weighted else values, firsts) / totals
            for values in (self.x[0], self.y)
        )
        x = np.clip(x, self.x[0][firsts], self.x[0][firsts + counts - 1])
        keep = totals > 0
        return Rows((x[keep],), y[keep], np.sqrt(totals[keep]))

    def _cuts(self, size: int) -> Indices:
        """Where runs start: evenly by count, x, log x, weight and change in y, to miss no part."""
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


def _even_cuts(amounts: Array, share: Array) -> Indices:
    running = np.cumsum(amounts)
    return np.asarray(running.searchsorted(share * running[-1]))
