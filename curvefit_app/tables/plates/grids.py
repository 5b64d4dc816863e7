"""Find the grids of wells among a file's rows.

A grid is a line of column numbers over rows that are lettered, or that are as many as a plate has.
Samples A to C with replicates 1 to 3 look much the same, so the less a grid is shaped like a
plate, the more else must speak for it.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.plates.grid import (
    MOST_LINES,
    TEMPERATURE,
    Grid,
    Layer,
    lines_of,
    next_filled,
)
from curvefit_app.tables.plates.numbering import (
    HEIGHTS,
    WIDE,
    Numbering,
    numberings_in,
    with_row_letters,
)
from curvefit_app.tables.plates.spaced import continues, spread
from curvefit_app.tables.plates.unnumbered import bare, in_one_line, unnumbered
from curvefit_app.tables.plates.wells import LIMIT, SHAPES, row_named
from curvefit_app.tables.sources.rows import SourceRow, make_row
from curvefit_app.tables.values.numbers import shown

_Z = 25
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


def may_hold_grids(rows: Sequence[SourceRow]) -> bool:
    """A quick look, which needs no run of lines to be unpacked."""
    filled = [row for row in rows if row.pattern]
    for at, (row, below) in enumerate(pairwise(filled)):
        if (
            (row.cells[0], below.cells[0]) == ("A", "B")
            or in_one_line(filled, at)
            or bare(filled, at)
        ):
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
        grids += (found := found or unnumbered(rows, at) or in_one_line(rows, at) or bare(rows, at))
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
        elif not found or row.cells == rows[at].cells or len(found[last]) > MOST_LINES:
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
    return Grid(at, stop, lines_of(rows, at, stop), columns, list(layers.values()), corner)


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
    known = any(map(TEMPERATURE.match, headings)) or any(not g.lettered for g in earlier[-1:])
    if not known and width not in WIDE:
        return []
    grids: list[Grid] = []
    place = next_filled(rows, at + 1)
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
        lines = lines_of(rows, place if grids else at, stop)
        grids.append(Grid(at, stop, lines, numbering.columns, [layer], "", margin, lettered=False))
        place = next_filled(rows, stop)
        if place == len(rows) or rows[place].pattern[:left].strip("_")[:1] not in ("n", "d", "u"):
            break
    return grids
