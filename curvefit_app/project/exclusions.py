"""The observations that the user has left out: whole rows, and single cells of a y column."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from curvefit_app.arrays import Indices, Mask, frozen
from curvefit_app.errors import CurvefitError
from curvefit_app.tables.table import ColumnId

LONGEST_REASON = 300

Reasons = Mapping[tuple[ColumnId, str], Indices]
"""The rows for each column and reason. The column is "" where whole rows are meant."""


def _no_rows() -> Indices:
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Exclusions:
    """Rows are sorted and count from 0. Compared by identity, so a cheap key at any size."""

    rows: Indices = field(default_factory=_no_rows)
    cells: Mapping[ColumnId, Indices] = field(default_factory=dict)  # the rows, for each column
    reasons: Reasons = field(default_factory=dict)

    def __post_init__(self) -> None:
        for rows in (self.rows, *self.cells.values(), *self.reasons.values()):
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
        """Exclude or restore whole rows. Exclusions of single cells in them are dropped."""
        combine = np.union1d if excluded else np.setdiff1d
        cells = {column: np.setdiff1d(own, rows) for column, own in self.cells.items()}
        return _tidied(combine(self.rows, rows), cells, self.reasons)

    def with_cells(
        self, rows: Indices, column: ColumnId, excluded: bool, y: Collection[ColumnId]
    ) -> "Exclusions":
        """Restoring one cell of an excluded row leaves its cells in the other `y` excluded."""
        cells = {name: self.cells.get(name, _no_rows()) for name in {*self.cells, *y, column}}
        if excluded:
            cells[column] = np.union1d(cells[column], np.setdiff1d(rows, self.rows))
            return _tidied(self.rows, cells, self.reasons)
        opened = np.intersect1d(self.rows, rows)
        cells |= {name: np.union1d(cells[name], opened) for name in y}
        cells[column] = np.setdiff1d(cells[column], rows)
        return _tidied(np.setdiff1d(self.rows, rows), cells, self.reasons)

    def with_reason(self, rows: Indices, reason: str, column: ColumnId = "") -> "Exclusions":
        """For those of `rows` that are excluded, in place of any earlier reason."""
        reasons = {
            key: np.setdiff1d(own, rows) if column in ("", key[0]) else own
            for key, own in self.reasons.items()
        }
        if reason:
            reasons[column, reason] = np.union1d(reasons.get((column, reason), _no_rows()), rows)
        return _tidied(self.rows, self.cells, reasons)

    def explained(self, columns: Collection[ColumnId]) -> Iterator[tuple[str, Indices]]:
        """Each reason that was given for whole rows or for cells of `columns`, with its rows."""
        for (column, reason), rows in self.reasons.items():
            if not column or column in columns:
                yield reason, rows

    def moved(self, move: Callable[[Indices], Indices]) -> "Exclusions":
        """After rows have been inserted or removed. `move` gives the rows' new numbers."""
        cells = {name: move(own) for name, own in self.cells.items()}
        reasons = {key: move(own) for key, own in self.reasons.items()}
        return _tidied(move(self.rows), cells, reasons)

    def without_columns(self, gone: Collection[ColumnId]) -> "Exclusions":
        cells = {column: own for column, own in self.cells.items() if column not in gone}
        reasons = {key: own for key, own in self.reasons.items() if key[0] not in gone}
        return _tidied(self.rows, cells, reasons)


def _tidied(rows: Indices, cells: Mapping[ColumnId, Indices], reasons: Reasons) -> Exclusions:
    """A reason ends with the exclusion that it explains."""
    kept = {}
    for (column, reason), own in reasons.items():
        alone = [each for name, each in cells.items() if column in ("", name)]
        if len(still := np.intersect1d(own, np.concatenate([rows, *alone]))):
            kept[column, reason] = still
    return Exclusions(rows, {name: own for name, own in sorted(cells.items()) if len(own)}, kept)


def checked_reason(text: str) -> str:
    if len(text) > LONGEST_REASON:
        raise CurvefitError(f"The limit for a reason is {LONGEST_REASON} characters.")
    return " ".join(text.split())
