"""Wells, their names, and the plates that hold them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from curvefit_app.tables.table import Column, Table

WELL = "Well"
"""The name of the column of wells in a plate's table."""

ROW_LETTERS = (*ascii_uppercase, "AA", "AB", "AC", "AD", "AE", "AF")
_ROWS = {letters: row for row, letters in enumerate(ROW_LETTERS)}
_NAME = re.compile(r"([A-Za-z]{1,2})[ :-]?0{0,2}([1-9][0-9]?)")
_NUMBERED = re.compile(r"\d+\(\d+,(\w+)\)")  # with its turn and its plate, as Luminex has it
_HEADING = re.compile(r"well|pos(?:ition)?\b|location", re.IGNORECASE)


class Well(NamedTuple):
    """A place on a plate, counted from 0. Wells sort row by row."""

    row: int
    column: int

    @property
    def name(self) -> str:
        return f"{ROW_LETTERS[self.row]}{self.column + 1}"


class PlateShape(NamedTuple):
    rows: int
    columns: int

    @property
    def size(self) -> int:
        return self.rows * self.columns

    def holds(self, well: Well) -> bool:
        return well.row < self.rows and well.column < self.columns

    def wells(self) -> list[Well]:
        return [Well(row, column) for row in range(self.rows) for column in range(self.columns)]


SHAPES = tuple(
    PlateShape(*shape) for shape in ((2, 3), (3, 4), (4, 6), (6, 8), (8, 12), (16, 24), (32, 48))
)
LIMIT = "the limit is 1,536 wells, from A1 to AF48"


def row_named(letters: str) -> int | None:
    """The row that is called A, b or AF."""
    return _ROWS.get(letters.upper())


@lru_cache(4096)
def well_named(text: str) -> Well | None:
    """The well that is called B7, b07, AF48 or 19(1,B7); None if no plate has it."""
    numbered = _NUMBERED.fullmatch(text)
    found = _NAME.fullmatch(numbered[1] if numbered else text.strip())
    if not found or (row := row_named(found[1])) is None:
        return None
    well = Well(row, int(found[2]) - 1)
    return well if SHAPES[-1].holds(well) else None


def shape_holding(wells: Iterable[Well]) -> PlateShape:
    """The smallest standard plate that has all these wells."""
    wells = list(wells)
    return next(shape for shape in SHAPES if all(map(shape.holds, wells)))


def well_column(table: Table) -> Column | None:
    """The column that says which well each row is, if there is one.

    Its heading must say so too, since samples are also called S1 and P12.
    """
    for column in table.columns:
        named = column.kind == "text" and column.texts and _HEADING.search(column.name)
        if named and all(map(well_named, column.texts)):
            return column
    return None


def wells_of(column: Column) -> list[Well | None]:
    """Each row's well, or None where its cell names none."""
    codes = np.full(len(column.values), -1) if column.codes is None else column.codes
    wells = [*map(well_named, column.texts), None]  # an empty cell's code is -1
    return [wells[code] for code in codes.tolist()]
