"""A plate map as a frozen value: what each well holds, in cells of text."""

import csv
import io
from collections.abc import Iterable, Mapping

from msgspec import structs

from curvefit_app.setting import Record
from curvefit_app.tables.plates.wells import SHAPES, PlateShape, Well, shape_holding, well_named
from curvefit_app.tables.table import Column, ColumnId


class MapColumn(Record, frozen=True):
    """One thing that is said of the wells, such as their Sample or their Conc."""

    name: str
    cells: tuple[tuple[str, str], ...] = ()  # a well's name and its text; none for an empty cell
    id: ColumnId = ""  # of the column that it has become in a table

    @property
    def by_well(self) -> dict[Well, str]:
        return {well: text for name, text in self.cells if (well := well_named(name))}

    def with_cells(self, cells: Mapping[Well, str]) -> "MapColumn":
        """An empty text clears its well."""
        merged = sorted((self.by_well | dict(cells)).items())
        return structs.replace(self, cells=tuple((w.name, text) for w, text in merged if text))


class PlateMap(Record, frozen=True):
    columns: tuple[MapColumn, ...] = ()
    size: int | None = None  # the wells of its plate; a list or part of a grid does not say

    @property
    def wells(self) -> list[Well]:
        """Those of which it says anything."""
        return sorted({well for column in self.columns for well in column.by_well})

    @property
    def shape(self) -> PlateShape:
        return next((s for s in SHAPES if s.size == self.size), None) or shape_holding(self.wells)

    def values_of(self, well: Well) -> dict[str, str]:
        """The well's cell in each column, by the column's name."""
        return {column.name: dict(column.cells).get(well.name, "") for column in self.columns}

    def unplaced(self) -> "PlateMap":
        """As it serves another table."""
        return PlateMap(tuple(structs.replace(c, id="") for c in self.columns), self.size)


def cells_of(column: Column, rows: Iterable[tuple[int, Well | None]]) -> dict[Well, str]:
    """A column's cells for a map. Numbers get a decimal point, so that they read one way only."""

    def text(row: int) -> str:
        written = column.written(row).strip()
        if column.kind != "number" or column.text_at(row) is not None or not written:
            return written
        value = float(column.values[row])
        plain = repr(value).removesuffix(".0")
        try:
            return written if float(written) == value else plain  # 007 may be a name
        except ValueError:
            return plain

    return {well: text(row) for row, well in rows if well}


def grids_text(plate_map: PlateMap) -> str:
    """The map as CSV: a grid for each column, with its name in the corner."""
    out, shape = io.StringIO(), plate_map.shape
    writer = csv.writer(out)
    for column in plate_map.columns:
        cells = column.by_well
        writer.writerow([column.name, *range(1, shape.columns + 1)])
        for row in range(shape.rows):
            wells = [Well(row, place) for place in range(shape.columns)]
            writer.writerow([wells[0].name[:-1], *(cells.get(well, "") for well in wells)])
        writer.writerow([])
    return out.getvalue()
