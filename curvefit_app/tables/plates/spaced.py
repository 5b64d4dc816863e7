"""In a grid that is set out with spaces, only its place in the line says which well a cell is."""

import re

from curvefit_app.tables.plates.wells import row_named
from curvefit_app.tables.sources.rows import SourceRow, make_row


def continues(row: SourceRow, first: SourceRow) -> bool:
    """Whether it is a further line of the row of wells that `first` begins."""
    return _indent(row) > _indent(first) + 1


def _indent(row: SourceRow) -> int:
    return len(row.text) - len(row.text.lstrip())


def spread(row: SourceRow, heading: SourceRow, width: int) -> SourceRow:
    """The line as its letter, a cell under each of the heading's numbers, and its label."""
    letter = row.cells[0] if row_named(row.cells[0]) is not None else ""
    words = list(re.finditer(r"\S+", row.text))[1 if letter else 0 :]
    as_split = row if letter else make_row(row.line, ["", *row.cells], row.text)
    middles = [sum(word.span()) for word in re.finditer(r"\d+", heading.text)][-width:]
    middles.append(2 * middles[-1] - middles[-2])  # where a label would stand
    cells: list[list[str]] = [[] for _ in middles]
    for word in words:
        distances = [abs(middle - sum(word.span())) for middle in middles]
        cells[distances.index(min(distances))].append(word[0])
    lined_up = "  " in heading.text.strip() and all(len(cell) < 2 for cell in cells[:-1])
    # A full row that is a little to the right of its numbers has no gap and no label.
    if not lined_up or (cells[-1] and len(words) == width and all(cells[1:])):
        return as_split
    return make_row(row.line, [letter, *map(" ".join, cells)], row.text)
