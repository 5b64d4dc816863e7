"""A titled table of results. The window, the terminal and every file show the same sheets."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Cell = str | float | int | None
Cells = Sequence[Cell] | NDArray[Any]


@dataclass(frozen=True)
class Sheet:
    """Columns of one length. None and NaN are empty cells, and a string is always text."""

    title: str
    header: tuple[str, ...]
    columns: tuple[Cells, ...]
    note: str = ""
    flagged: Sequence[bool] | NDArray[np.bool_] | None = None  # rows that need attention
    first_rows: Mapping[Hashable, int] = field(default_factory=dict)  # where each curve starts

    @classmethod
    def of_rows(
        cls, title: str, header: Sequence[str], rows: Iterable[Sequence[Cell]], note: str = ""
    ) -> "Sheet":
        columns = tuple(zip(*rows, strict=True)) or ((),) * len(header)
        return cls(title, tuple(header), columns, note)

    @property
    def row_count(self) -> int:
        return len(self.columns[0])

    @property
    def flags(self) -> NDArray[np.bool_]:
        """`flagged`, as an array even if no row is flagged."""
        if self.flagged is None:
            return np.zeros(self.row_count, bool)
        return np.asarray(self.flagged, bool)

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[Cell, ...]]:
        parts = (column[start:stop] for column in self.columns)
        return zip(*(p.tolist() if isinstance(p, np.ndarray) else p for p in parts), strict=True)


def stack(labelled: Sequence[tuple[str, Sheet]]) -> Sheet:
    """Sheets with one header, end to end. If there are several, a Curve column names each."""
    first = labelled[0][1]
    if len(labelled) == 1:
        return first
    sheets = [sheet for _, sheet in labelled]
    labels = np.array([label for label, _ in labelled], object)
    columns: list[Cells] = [labels.repeat([sheet.row_count for sheet in sheets])]
    for parts in zip(*(sheet.columns for sheet in sheets), strict=True):
        arrays = all(isinstance(part, np.ndarray) for part in parts)
        columns.append(np.concatenate(parts) if arrays else [c for part in parts for c in part])
    notes = [f"{label}: {sheet.note}" for label, sheet in labelled if sheet.note]
    return Sheet(
        first.title,
        ("Curve", *first.header),
        tuple(columns),
        first.note if len({sheet.note for sheet in sheets}) == 1 else "\n".join(notes),
        np.concatenate([sheet.flags for sheet in sheets]),
    )


def brief(cell: Cell, digits: int = 6) -> str:
    """A cell for people to read. Files carry every digit instead."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, int | np.integer):
        return str(cell)
    if math.isnan(cell):
        return ""
    text = f"{cell:.{digits}g}"
    if text == "1" and cell < 1 - 1e-14:  # an R² of 0.9999997 must not pass for 1
        return f"{cell:.{2 - math.floor(math.log10(1 - cell))}f}"
    return text.replace("inf", "∞")
