"""A grid of wells as it stands among a file's rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from curvefit_app.tables.plates.wells import Well
from curvefit_app.tables.sources.rows import SourceRow

MOST_LINES = 40  # in one row of wells
TEMPERATURE = re.compile(r"temp|T ?°", re.IGNORECASE)


@dataclass
class Layer:
    """One value for each well. A grid has several if a row of wells takes several lines."""

    label: str = ""  # written after each of its lines
    cells: dict[Well, str] = field(default_factory=dict)
    lines: dict[int, int] = field(default_factory=dict)  # the file's line for each row of wells

    def add(self, row: int, numbers: range, cells: Sequence[str], line: int) -> None:
        self.lines[row] = line
        for number, cell in zip(numbers, cells, strict=False):
            if cell:
                self.cells[Well(row, number - 1)] = cell


@dataclass(frozen=True)
class Grid:
    """It lies in `rows[start:stop]`, with its line of column numbers."""

    start: int
    stop: int
    lines: range  # of the file
    columns: range  # of the file's cells
    layers: list[Layer]
    corner: str = ""
    margin: tuple[tuple[str, str], ...] = ()  # with no row letters: the headed cells to its left
    lettered: bool = True


def lines_of(rows: Sequence[SourceRow], start: int, stop: int) -> range:
    return range(rows[start].line, rows[stop - 1].line + 1)


def next_filled(rows: Sequence[SourceRow], start: int) -> int:
    return next((at for at in range(start, len(rows)) if rows[at].pattern), len(rows))
