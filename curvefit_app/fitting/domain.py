"""The inputs of the rows being fitted, and facts about them that are worked out once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, blocks, sorting
from curvefit_app.fitting.solution import input_names

FOLDS = 10


@dataclass(frozen=True, eq=False)
class Domain:
    x: Inputs
    labels: tuple[str, ...]
    rows: Indices | None = None  # their places in the table; None for all of it
    order: Callable[[], Indices] | None = None  # gives a single input's cached sort order

    @property
    def count(self) -> int:
        return len(self.x[0])

    @property
    def names(self) -> tuple[str, ...]:
        return input_names(len(self.x))

    @property
    def label_of(self) -> dict[str, str]:
        return dict(zip(self.names, self.labels, strict=True))

    def table_rows(self, places: Indices) -> Indices:
        """Where some of the fitted rows are in the table."""
        return places if self.rows is None else self.rows[places]

    @cached_property
    def ranges(self) -> tuple[tuple[float, float], ...]:
        return tuple((float(values.min()), float(values.max())) for values in self.x)

    @cached_property
    def middles(self) -> tuple[float, ...]:
        # Fifteen digits, so that the middle of 0.1 and 0.5 reads 0.3 in a term's name.
        return tuple(float(f"{low / 2 + high / 2:.15g}") for low, high in self.ranges)

    @cached_property
    def halves(self) -> tuple[float, ...]:
        """Half of each input's span. A constant input gives its magnitude, to avoid a zero."""
        return tuple(
            float(f"{high / 2 - low / 2:.15g}") or abs(low) or 1.0 for low, high in self.ranges
        )

    @cached_property
    def distinct_values(self) -> Inputs:
        return tuple(np.unique(values) for values in self.x)

    @cached_property
    def _sorted(self) -> tuple[Indices, Indices]:
        """The row order that sorts the inputs, and each sorted row's level (distinct point)."""
        key: Array = self.x[0]
        if len(self.x) > 1:
            # A random combination of the scaled inputs gives each distinct point its own key.
            mix = np.random.default_rng(0).uniform(1, 2, len(self.x))
            parts = zip(self.x, self.middles, self.halves, mix, strict=True)
            key = sum(((v - mid) / half * m for v, mid, half, m in parts), np.zeros(self.count))
        order = self.order() if self.order else sorting(key)
        key = key[order]
        ranks = np.zeros(self.count, np.intp)
        steps = key[1:] != key[:-1]
        for part in blocks(len(steps), 1 << 18):  # one long cumsum would stall the window
            ranks[1:][part] = np.cumsum(steps[part]) + ranks[part.start]
        return order, ranks

    @property
    def level_count(self) -> int:
        """The number of distinct points. Replicates share a level."""
        return int(self._sorted[1][-1]) + 1

    @cached_property
    def levels(self) -> Indices:
        """Each row's level, numbered in order of x."""
        order, ranks = self._sorted
        levels = np.empty_like(ranks)
        levels[order] = ranks
        return levels

    def order_with(self, y: Array) -> Indices:
        """The rows in order of their level, and within a level in order of `y`."""
        order, ranks = self._sorted
        if self.level_count == self.count:
            return order
        return order[sorting(ranks + (y[order] - y.min()) / (2 * np.ptp(y) or 1.0))]

    @cached_property
    def folds(self) -> tuple[Indices, ...]:
        """The rows of each cross-validation fold.

        Levels go to the folds in turn, so replicates stay together and row order has no effect.
        """
        order, ranks = self._sorted
        dealt = np.empty(self.count, np.uint8)
        dealt[order] = ranks.astype(np.uint32) % FOLDS
        sizes = np.bincount(dealt)
        return tuple(np.split(np.argsort(dealt, kind="stable"), np.cumsum(sizes)[:-1]))
