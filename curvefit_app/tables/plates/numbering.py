"""The numbers of a plate's columns along a line, and those of its rows down the margin."""

from collections.abc import Sequence
from dataclasses import dataclass

from curvefit_app.tables.plates.wells import ROW_LETTERS, SHAPES
from curvefit_app.tables.sources.rows import SourceRow, make_row
from curvefit_app.tables.values.numbers import EXACT

_NUMBERS = {
    text: number
    for number in range(1, SHAPES[-1].columns + 1)
    for text in (f"{number}", f"{number:02}", f"{number}.0", f"{EXACT}{number}.0")
}
_PREFIXED = {  # as R and people head a plate's columns
    f"{prefix}{number}": number for prefix in ("X", "V", "Col", "Col ") for number in range(1, 25)
}
HEIGHTS = {shape.columns: shape.rows for shape in SHAPES}
WIDE = (12, 24, 48)


@dataclass(frozen=True)
class Numbering:
    """Column numbers that follow one another in a line."""

    columns: range
    numbers: range

    def cells(self, row: SourceRow) -> list[str]:
        return row.cells[self.columns.start : self.columns.stop]


def numberings_in(row: SourceRow) -> list[Numbering]:
    if len(row.cells) in (13, 25) and not row.cells[0] and row.cells[1] in _PREFIXED:
        own = range(1, len(row.cells))
        is_whole = [_PREFIXED.get(cell) for cell in row.cells[1:]] == [*own]
        return [Numbering(own, own)] if is_whole else []
    if "nn" not in row.pattern or _NUMBERS.keys().isdisjoint(row.cells):
        return []
    found = []
    numbers = [_NUMBERS.get(cell, -1) for cell in row.cells]
    start = 0
    for stop in range(1, len(numbers) + 1):
        if stop == len(numbers) or numbers[stop] != numbers[stop - 1] + 1:
            if stop - start > 1:
                own = range(numbers[start], numbers[stop - 1] + 1)
                found.append(Numbering(range(start, stop), own))
            start = stop
    return found


def with_row_letters(
    rows: Sequence[SourceRow], at: int, numbering: Numbering
) -> Sequence[SourceRow]:
    """The rows, with letters in place of the numbers of a whole plate under an empty corner."""
    width, margin = len(numbering.numbers), numbering.columns.start - 1
    if width not in WIDE or margin < 0 or rows[at].cell(margin):
        return rows
    stop = at + 1 + HEIGHTS[width]
    numbers = [_NUMBERS.get(row.cell(margin)) for row in rows[at + 1 : stop + 1]] + [None]
    if numbers[: HEIGHTS[width] + 1] != [*range(1, HEIGHTS[width] + 1), None]:
        return rows
    lettered = (
        make_row(row.line, [*row.cells[:margin], letter, *row.cells[margin + 1 :]], row.text)
        for row, letter in zip(rows[at + 1 : stop], ROW_LETTERS, strict=False)
    )
    return [*rows[: at + 1], *lettered, *rows[stop:]]
