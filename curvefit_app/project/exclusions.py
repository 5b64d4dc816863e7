"""The observations that the user has left out: whole rows, and single cells of a y column."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from curvefit_app.arrays import Indices, Mask, frozen
from curvefit_app.tables.table import ColumnId


def _no_rows() -> Indices:
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Exclusions:
    """Rows are sorted and count from 0. Compared by identity, so a cheap key at any size."""

    rows: Indices = field(default_factory=_no_rows)
    cells: Mapping[ColumnId, Indices] = field(default_factory=dict)  # the rows, for each column

    def __post_init__(self) -> None:
        for rows in (self.rows, *self.cells.values()):
            frozen(rows)

    def __bool__(self) -> bool:
        return bool(len(self.rows) or self.cells)

    def mask(self, count: int, column: ColumnId | None = None) -> Mask:
        """The excluded rows, with the cells of `column` that are excluded alone."""
        mask = np.zeros(count, bool)
        mask[self.rows] = True
        if column and column in self.cells:
            mask[self.cells[column]] = True
        return mask

    def with_rows(self, rows: Indices, excluded: bool) -> "Exclusions":
        """Either way, no cell in these rows is then excluded alone."""
        combine = np.union1d if excluded else np.setdiff1d
        cells = {column: np.setdiff1d(own, rows) for column, own in self.cells.items()}
        return _tidied(combine(self.rows, rows), cells)

    def with_cells(
        self, rows: Indices, column: ColumnId, excluded: bool, y: Collection[ColumnId]
    ) -> "Exclusions":
        """Restoring one cell of an excluded row leaves its cells in the other `y` excluded."""
        cells = {name: self.cells.get(name, _no_rows()) for name in {*self.cells, *y, column}}
        if excluded:
            cells[column] = np.union1d(cells[column], np.setdiff1d(rows, self.rows))
            return _tidied(self.rows, cells)
        opened = np.intersect1d(self.rows, rows)
        cells |= {name: np.union1d(cells[name], opened) for name in y}
        cells[column] = np.setdiff1d(cells[column], rows)
        return _tidied(np.setdiff1d(self.rows, rows), cells)

    def moved(self, move: Callable[[Indices], Indices]) -> "Exclusions":
        """After rows have been inserted or removed. `move` gives the rows' new numbers."""
        return _tidied(move(self.rows), {name: move(own) for name, own in self.cells.items()})

    def without_columns(self, gone: Collection[ColumnId]) -> "Exclusions":
        return _tidied(self.rows, {c: own for c, own in self.cells.items() if c not in gone})


def _tidied(rows: Indices, cells: Mapping[ColumnId, Indices]) -> Exclusions:
    return Exclusions(rows, {name: own for name, own in sorted(cells.items()) if len(own)})
