"""Plates with no line of column numbers: under a line of wells, or known by their shape alone."""

from collections.abc import Sequence
from itertools import takewhile

from curvefit_app.tables.layout.row_profile import direction
from curvefit_app.tables.plates.grid import (
    MOST_LINES,
    TEMPERATURE,
    Grid,
    Layer,
    lines_of,
    next_filled,
)
from curvefit_app.tables.plates.numbering import HEIGHTS, WIDE
from curvefit_app.tables.plates.wells import SHAPES, Well, row_named, well_named
from curvefit_app.tables.sources.rows import SourceRow, count_lines, expanded
from curvefit_app.tables.values.numbers import number_in, shown


def in_one_line(rows: Sequence[SourceRow], at: int) -> list[Grid]:
    """One read, or named reads, under a line of wells. With times, they would be a series."""
    if "t" * SHAPES[0].size not in rows[at].pattern or "n" in rows[at].pattern:
        return []
    wells = {c: well for c, cell in enumerate(rows[at].cells) if (well := well_named(cell))}
    if Well(0, 0) not in wells.values() or len(set(wells.values())) < max(len(wells), 6):
        return []
    columns = range(min(wells), max(wells) + 1)
    reads = _named_reads(rows, at, columns)
    labels = {place: shown(rows[place].cell(columns.start - 1)) for place in reads}
    place = len(rows) if labels else next_filled(rows, at + 1)
    while place < len(rows) and "n" in rows[place].pattern[columns.start :] and len(reads) < 7:
        reads.append(place)
        place = next_filled(rows, place + 1)
    margins = [rows[place].pattern[: columns.start] for place in reads]
    # SoftMax Pro writes a line for each of up to six wavelengths, with nothing in its first cell.
    wavelengths = any(map(TEMPERATURE.match, rows[at].cells[1:2])) and len(reads) < 7
    wavelengths = wavelengths and all(margin.startswith("_") for margin in margins)
    if not reads or "d" in margins[0] or (len(reads) > 1 and not (wavelengths or labels)):
        return []
    layers = [
        Layer(
            labels.get(place, ""),
            cells={well: cell for c, well in wells.items() if (cell := rows[place].cell(c))},
            lines={well.row: rows[place].line for well in wells.values()},
        )
        for place in reads
    ]
    stop = reads[-1] + 1
    return [Grid(at, stop, lines_of(rows, at, stop), columns, layers, lettered=False)]


def _named_reads(rows: Sequence[SourceRow], at: int, columns: range) -> list[int]:
    """The lines under `Well, A1, A2`, if there are several and each has only a name before it."""
    if not rows[at].cell(max(0, columns.start - 1)).casefold().startswith("well"):
        return []
    below = rows[at + 1 : at + MOST_LINES + 2]
    lines = list(takewhile(lambda row: row.pattern[columns.start :], below))
    is_named = all(row.pattern[: columns.start].lstrip("_") == "t" for row in lines)
    return (
        [*range(at + 1, at + 1 + len(lines))]
        if is_named and lines[1:] and not lines[MOST_LINES:]
        else []
    )


def unnumbered(rows: Sequence[SourceRow], at: int) -> list[Grid]:
    """A whole plate that begins at `rows[at]`, with row letters but no heading of any kind."""
    width = len(rows[at].pattern) - 1
    if width not in WIDE or rows[at].cells[0] != "A":
        return []
    above = [row for row in rows[max(0, at - 2) : at] if row.pattern]
    lines = rows[at : at + HEIGHTS[width] + 1]
    letters = [row_named(row.cell(0)) for row in lines] + [None]
    height = HEIGHTS[width]
    headed = any(len(row.pattern) >= width for row in above[-1:])
    if headed or letters[: height + 1] != [*range(height), None]:
        return []
    return [_whole_plate(rows, at, range(1, width + 1))]


def bare(rows: Sequence[SourceRow], at: int) -> list[Grid]:
    """A block of numbers with just a plate's shape, such as 8 by 12, whose first column is no x."""
    width = len(rows[at].pattern)
    if width not in WIDE or rows[at].pattern != "n" * width:
        return []
    if any(len(row.pattern) >= width / 2 for row in rows[max(0, at - 2) : at]):
        return []
    block = [*takewhile(lambda row: len(row.pattern) == width, rows[at : at + HEIGHTS[width] + 1])]
    if count_lines(block) != HEIGHTS[width]:
        return []
    first = [number_in(row.cell(0)) for row in expanded(block)]
    is_x = direction(first) and all(float(f"{v:.2g}") == v or v.is_integer() for v in first[:3])
    return [] if is_x else [_whole_plate(rows, at, range(width))]


def _whole_plate(rows: Sequence[SourceRow], at: int, columns: range) -> Grid:
    layer, stop = Layer(), min(len(rows), at + HEIGHTS[len(columns)])
    for number, row in enumerate(rows[at:stop]):
        layer.add(number, range(1, len(columns) + 1), row.cells[columns.start :], row.line)
    return Grid(at, stop, lines_of(rows, at, stop), columns, [layer])
