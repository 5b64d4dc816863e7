"""Find the grids of wells among a file's rows.

A grid is a line of column numbers over rows that are lettered, or that are as many as a plate has.
Samples A to C with replicates 1 to 3 look much the same, so the less a grid is shaped like a
plate, the more else must speak for it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.plates.numbering import (
    HEIGHTS,
    WIDE,
    Numbering,
    numberings_in,
    with_row_letters,
)
from curvefit_app.tables.plates.spaced import continues, spread
from curvefit_app.tables.plates.wells import LIMIT, SHAPES, Well, row_named, well_named
from curvefit_app.tables.sources.rows import SourceRow, make_row
from curvefit_app.tables.values.numbers import shown

_Z = 25
_MOST_LINES = 40  # in one row of wells
_TEMPERATURE = re.compile(r"temp|T ?°", re.IGNORECASE)
_PLATE_CORNER = re.compile(
    r"\W*|A?\d{3}(?: ?nm)?"
    r"|.*\b(?:plate|wells?|rows?|layout|raw|(?:abs|fluor|lumin|read)\w*|od|r[fl]u|c[qt])(?:\b|\d).*",
    re.IGNORECASE,
)
_LIST_CORNER = re.compile(
    r"(?:sample|group|subject|patient|treatment|condition|compound|batch|lot|name|id|item|run"
    r"|replicate|trial|series|site|operator|student|day|week|time)s?\b.*",
    re.IGNORECASE,
)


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


def may_hold_grids(rows: Sequence[SourceRow]) -> bool:
    """A quick look, which needs no run of lines to be unpacked."""
    filled = [row for row in rows if row.pattern]
    for at, (row, below) in enumerate(pairwise(filled)):
        if (row.cells[0], below.cells[0]) == ("A", "B") or _in_one_line(filled, at):
            return True
        for numbering in numberings_in(row):
            lettered = any(row_named(cell) is not None for cell in below.cells)
            if lettered or (numbering.numbers[0] == 1 and len(numbering.numbers) in HEIGHTS):
                return True
    return False


def find_grids(rows: Sequence[SourceRow], spaced: bool, expected: bool = False) -> list[Grid]:
    """The grids, in reading order. If they are `expected`, as in a map, any shape will do."""
    grids: list[Grid] = []
    at = 0
    while at < len(rows):
        found: list[Grid] = []
        letters = None
        numberings = numberings_in(rows[at])
        if len(numberings) == 1:
            rows = with_row_letters(rows, at, numberings[0])
        for numbering in numberings:
            own = _letter_column(rows, at, numbering, spaced)
            letters = letters if own is None else own
            if letters is None:
                found += _unlettered(rows, at, numbering, numberings[0].columns.start, grids)
            elif grid := _lettered(rows, at, numbering, letters, own is not None, spaced):
                known = expected or len(numberings) > 1 or bool(grids)
                if _is_plate(grid, rows, numbering, known):
                    found.append(grid)
        if found and _is_too_large(found[-1], rows, numberings[-1], letters):
            raise CurvefitError(
                f"The grid at line {rows[at].line} is too large for a plate: {LIMIT}. "
                "Read it as an ordinary table (--no-plate)."
            )
        grids += (found := found or _unnumbered(rows, at) or _in_one_line(rows, at))
        at = max((grid.stop for grid in found), default=at + 1)
    return grids


def _is_too_large(
    grid: Grid, rows: Sequence[SourceRow], numbering: Numbering, letters: int | None
) -> bool:
    """Whether the numbers or the letters go on past the largest plate's, which would be lost."""
    height, width = SHAPES[-1]
    if numbering.numbers[-1] == width:
        after = shown(rows[grid.start].cell(numbering.columns.stop))
        if after.removesuffix(".0") == str(width + 1):
            return True
    is_full = any(height - 1 in layer.lines for layer in grid.layers)
    if letters is None or not is_full or grid.stop == len(rows):
        return False
    return rows[grid.stop].cell(letters) in ("AG", "g")


def _lines(rows: Sequence[SourceRow], start: int, stop: int) -> range:
    return range(rows[start].line, rows[stop - 1].line + 1)


def _letter_column(
    rows: Sequence[SourceRow], at: int, numbering: Numbering, spaced: bool
) -> int | None:
    below = next((row for row in rows[at + 1 : at + 4] if row.pattern and not row.is_rule), None)
    # Spaces cannot hold an empty corner open, and a paste may have lost it.
    column = 0 if spaced else max(0, numbering.columns.start - 1)
    return column if below and row_named(below.cell(column)) is not None else None


def _rows_of_wells(
    rows: Sequence[SourceRow], at: int, letters: int, spaced: bool
) -> dict[int, list[int]]:
    """For each lettered row of wells below `rows[at]`, the places of its lines."""
    found: dict[int, list[int]] = {}
    last = -1
    for place in range(at + 1, len(rows)):
        row = rows[place]
        label = row.cell(letters)
        if spaced and found and continues(row, rows[found[last][0]]):
            label = ""
        number = row_named(label)
        if number is not None and last >= _Z > number and label.islower():
            number += _Z + 1  # some readers go on from Z with a to f
        if number is not None and last < number < SHAPES[-1].rows:
            found[last := number] = [place]
        elif not found and (not row.pattern or row.is_rule):
            continue
        elif not found or row.cells == rows[at].cells or len(found[last]) > _MOST_LINES:
            break
        elif not label or number == last:  # a merged cell repeats its letter
            found[last].append(place)
        else:
            break
    if found:
        # Nothing marks the end of the last row, so it is as deep as the others.
        lines = found[last]
        depths = [len(own) for number, own in found.items() if number != last]
        blank = [depth for depth, place in enumerate(lines) if not rows[place].pattern]
        del lines[max(depths) if depths else min(blank, default=len(lines)) :]
        while not rows[lines[-1]].pattern:
            lines.pop()
    return found


def _lettered(
    rows: Sequence[SourceRow], at: int, numbering: Numbering, letters: int, own: bool, spaced: bool
) -> Grid | None:
    """The grid under `numbering`. Unless the letters are its `own`, they are its neighbour's."""
    heading, width = rows[at], len(numbering.numbers)
    places = _rows_of_wells(rows, at, letters, spaced)
    if not places:
        return None
    first = letters + 1 if own else numbering.columns.start
    lines = [
        (number, depth, spread(rows[place], heading, width) if spaced else rows[place])
        for number, own_places in places.items()
        for depth, place in enumerate(own_places)
        if rows[place].pattern
    ]
    labels = [shown(row.cell(first + width)) for _, _, row in lines]
    keys = {(number, label) for (number, _, _), label in zip(lines, labels, strict=True)}
    # A label comes once in each row of wells. Anything else there is a note or a sum.
    labelled = len(keys) == len(lines) and len(set(labels)) <= max(map(len, places.values()))
    labelled = labelled and all(labels) and not heading.cell(numbering.columns.stop)
    layers: dict[tuple[str | int, int], Layer] = {}
    for (number, depth, row), label in zip(lines, labels, strict=True):
        parts = [cell.split("\n") for cell in row.cells[first : first + width]]
        for part in range(max(map(len, parts), default=1)):
            key = (label if labelled else depth, part)
            layer = layers.setdefault(key, Layer(label if labelled else ""))
            cells = ["".join(cell[part : part + 1]).strip() for cell in parts]
            layer.add(number, numbering.numbers, cells, row.line)
    left = heading.cells[: numbering.columns.start]
    corner = " ".join(map(shown, left if spaced else left[-1:]))
    stop, columns = places[max(places)][-1] + 1, range(first, first + width)
    return Grid(at, stop, _lines(rows, at, stop), columns, list(layers.values()), corner)


def _is_plate(grid: Grid, rows: Sequence[SourceRow], numbering: Numbering, known: bool) -> bool:
    """`known` says that the file has other grids."""
    letters = sorted({row for layer in grid.layers for row in layer.lines})
    height, width = len(letters), len(numbering.numbers)
    in_order = letters[-1] - letters[0] + 1 == height
    from_a1 = letters[0] == 0 and numbering.numbers[0] == 1 and in_order
    whole = from_a1 and HEIGHTS.get(width) == height
    if grid.corner == "<>" or (whole and width in WIDE):
        return True
    below = rows[grid.stop] if grid.stop < len(rows) else make_row(0, [""])
    goes_on = "n" in below.pattern[grid.columns.start :] and not numberings_in(below)
    goes_on = goes_on and len(below.pattern) == grid.columns.stop
    if known:
        return not goes_on or width in WIDE
    heading = rows[grid.start]
    if goes_on or heading.cell(numbering.columns.stop) or height * width < SHAPES[0].size:
        return False
    wide = numbering.numbers[0] == 1 and height <= HEIGHTS.get(width, 0) and width in WIDE
    if _PLATE_CORNER.fullmatch(grid.corner) or any(layer.label for layer in grid.layers):
        return wide or (in_order and (height <= 8 or height == 16 or width > 12))
    strips = from_a1 and height in (8, 16) and width >= 3
    named = all("n" not in row.pattern for row in rows[grid.start + 1 : grid.stop])
    return (whole or wide or strips) and (named or not _LIST_CORNER.fullmatch(grid.corner))


def _unlettered(
    rows: Sequence[SourceRow], at: int, numbering: Numbering, left: int, earlier: Sequence[Grid]
) -> list[Grid]:
    """Grids with no row letters: one, or one for each time that is written `left` of them."""
    width = len(numbering.numbers)
    if numbering.numbers[0] != 1 or width not in HEIGHTS:
        return []
    height, headings = HEIGHTS[width], [shown(cell) for cell in rows[at].cells[:left]]
    # Rows that were not read are blank, which only a known kind of grid can be allowed.
    known = any(map(_TEMPERATURE.match, headings)) or any(not g.lettered for g in earlier[-1:])
    if not known and width not in WIDE:
        return []
    grids: list[Grid] = []
    place = _next_filled(rows, at + 1)
    if place == len(rows) or not any(rows[place].cells[:left]):
        place = at + 1
    # Some transfers put an empty line after every line, the heading included.
    doubled = not any(row.pattern and (row.line - rows[at].line) % 2 for row in rows[at : at + 99])
    step = 2 if doubled and place > at + 1 else 1
    while place < len(rows):
        top, layer = rows[place], Layer()
        margin = tuple(zip(headings, top.cells, strict=False))
        stop = place
        end = top.line + height * step
        for row in rows[place : place + height * step]:
            if row.line >= end or (row is not top and any(row.cells[:left])):
                break
            number = (row.line - top.line) // step
            layer.add(number, numbering.numbers, numbering.cells(row), row.line)
            stop += 1
        filled = {well.row for well in layer.cells}
        after = rows[stop] if stop < len(rows) else make_row(0, [""])
        adjoins = after.line == end and "n" in after.pattern[left:]
        too_tall = adjoins and not any(after.cells[:left]) and after.cells != rows[at].cells
        cut_short = after.line < end and "n" in after.pattern[left:]
        if too_tall or cut_short or (len(filled) < height and not known):
            break
        lines = _lines(rows, place if grids else at, stop)
        grids.append(Grid(at, stop, lines, numbering.columns, [layer], "", margin, lettered=False))
        place = _next_filled(rows, stop)
        if place == len(rows) or rows[place].pattern[:left].strip("_")[:1] not in ("n", "d", "u"):
            break
    return grids


def _next_filled(rows: Sequence[SourceRow], start: int) -> int:
    return next((at for at in range(start, len(rows)) if rows[at].pattern), len(rows))


def _in_one_line(rows: Sequence[SourceRow], at: int) -> list[Grid]:
    """One read, or named reads, under a line of wells. With times, they would be a series."""
    if "t" * SHAPES[0].size not in rows[at].pattern or "n" in rows[at].pattern:
        return []
    wells = {c: well for c, cell in enumerate(rows[at].cells) if (well := well_named(cell))}
    if Well(0, 0) not in wells.values() or len(set(wells.values())) < max(len(wells), 6):
        return []
    columns = range(min(wells), max(wells) + 1)
    reads = _named_reads(rows, at, columns)
    labels = {place: shown(rows[place].cell(columns.start - 1)) for place in reads}
    place = len(rows) if labels else _next_filled(rows, at + 1)
    while place < len(rows) and "n" in rows[place].pattern[columns.start :] and len(reads) < 7:
        reads.append(place)
        place = _next_filled(rows, place + 1)
    margins = [rows[place].pattern[: columns.start] for place in reads]
    # SoftMax Pro writes a line for each of up to six wavelengths, with nothing in its first cell.
    wavelengths = any(map(_TEMPERATURE.match, rows[at].cells[1:2])) and len(reads) < 7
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
    return [Grid(at, stop, _lines(rows, at, stop), columns, layers, lettered=False)]


def _named_reads(rows: Sequence[SourceRow], at: int, columns: range) -> list[int]:
    """The lines under `Well, A1, A2`, if there are several and each has only a name before it."""
    if not rows[at].cell(max(0, columns.start - 1)).casefold().startswith("well"):
        return []
    below = rows[at + 1 : at + _MOST_LINES + 2]
    lines = list(takewhile(lambda row: row.pattern[columns.start :], below))
    is_named = all(row.pattern[: columns.start].lstrip("_") == "t" for row in lines)
    return (
        [*range(at + 1, at + 1 + len(lines))]
        if is_named and lines[1:] and not lines[_MOST_LINES:]
        else []
    )


def _unnumbered(rows: Sequence[SourceRow], at: int) -> list[Grid]:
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
    layer = Layer()
    for number, row in enumerate(lines[:height]):
        layer.add(number, range(1, width + 1), row.cells[1:], row.line)
    return [Grid(at, at + height, _lines(rows, at, at + height), range(1, width + 1), [layer])]
