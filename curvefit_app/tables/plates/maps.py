"""A plate map: grids with a title each, or a list with a column of wells."""

from collections import Counter
from collections.abc import Sequence

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.tables.plates.conversion import convert
from curvefit_app.tables.plates.grid import Grid
from curvefit_app.tables.plates.grids import find_grids
from curvefit_app.tables.plates.joining import CellColumn, WellTable, join_grids
from curvefit_app.tables.plates.plate_map import MapColumn, PlateMap, cells_of
from curvefit_app.tables.plates.wells import (
    LIMIT,
    SHAPES,
    WELL,
    PlateShape,
    Well,
    well_named,
    wells_of,
)
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.sources.rows import SourceRow
from curvefit_app.tables.sources.splitting import DELIMITERS, Dialect


def read_map(text: str) -> PlateMap:
    """A column for each grid, or for each heading of a list.

    `text` is pasted, or comes from `read.text_of_file`. Grids of readings in it are columns too,
    and of several plates the first is taken.
    """
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for delimiter in DELIMITERS:
        rows, spaced = Dialect(delimiter).rows(lines), delimiter == " "
        grids = find_grids(rows, spaced, expected=True)
        tables = join_grids(rows, grids, spaced)
        found = next((t for t in tables if t.lines and not t.is_series), None) or _listed(rows)
        if found:
            table, converter = convert(found, delimiter, ReadOptions())
            if converter.doubts:
                raise CurvefitError(converter.doubts[0].message)
            wells = list(enumerate(wells_of(table.columns[0])))
            columns = (MapColumn(c.name).with_cells(cells_of(c, wells)) for c in table.columns[1:])
            return PlateMap(tuple(columns), _size_of(grids[0]) if grids else None)
    raise CurvefitError(
        "No plate map was found: it needs grids with row letters and column numbers, "
        "or a list with a Well column."
    )


def _size_of(grid: Grid) -> int | None:
    """None if it shows only part of a plate."""
    rows = {row for layer in grid.layers for row in layer.lines}
    shape = PlateShape(len(rows), len(grid.columns))
    return shape.size if shape in SHAPES else None


def _listed(rows: Sequence[SourceRow]) -> WellTable | None:
    filled = [row for row in rows if row.pattern]
    for at, heading in enumerate(filled[:-1]):
        for column, name in enumerate(heading.cells):
            named = name.lower().startswith("well") and len(heading.pattern) > 1
            if named and well_named(filled[at + 1].cell(column)):
                return _list_under(heading, column, filled[at + 1 :])
    return None


def _list_under(heading: SourceRow, key: int, body: Sequence[SourceRow]) -> WellTable:
    entries: list[tuple[Well, SourceRow]] = []
    for row in body:
        if (well := well_named(row.cell(key))) is None:
            raise CurvefitError(
                f"“{row.cell(key)}” on line {row.line} of the map is not a well: {LIMIT}."
            )
        if len(row.pattern) > len(heading.cells):
            raise CurvefitError(f"Line {row.line} of the map has more cells than its header.")
        entries.append((well, row))
    counts = Counter(well for well, _ in entries)
    if twice := [well.name for well, count in counts.items() if count > 1]:
        raise CurvefitError(f"The map names {listing(twice)} more than once.")
    entries.sort(key=lambda entry: entry[0])
    columns = [CellColumn(WELL, [well.name for well, _ in entries])]
    columns += [
        CellColumn(name, [row.cell(at) for _, row in entries])
        for at, name in enumerate(heading.cells)
        if name and at != key
    ]
    return WellTable("", columns, [row.line for _, row in entries], [], "")
