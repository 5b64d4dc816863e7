"""Where a table keeps each well: in rows or, for a kinetic read, in a column."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Indices
from curvefit_app.tables.plates.wells import (
    PlateShape,
    Well,
    shape_holding,
    well_column,
    well_named,
)
from curvefit_app.tables.table import Column, ColumnId, Table

_FEWEST_COLUMNS = 6  # A1, A2 and B1 alone may as well be samples


@dataclass(frozen=True, eq=False)
class WellPlaces:
    """Either `rows` or `columns` is empty."""

    shape: PlateShape
    rows: dict[Well, Indices]
    columns: dict[Well, ColumnId]
    well_column: Column | None = None

    @property
    def wells(self) -> list[Well]:
        return sorted(self.rows or self.columns)

    def rows_of(self, wells: Iterable[Well]) -> Indices:
        own = [self.rows[well] for well in wells if well in self.rows]
        return np.sort(np.concatenate([np.empty(0, np.intp), *own]))


def well_places(table: Table) -> WellPlaces | None:
    """None if the table has no wells."""
    if (column := well_column(table)) and column.codes is not None:
        wells = [well_named(text) for text in column.texts]
        distinct = sorted(set(filter(None, wells)))
        place = {well: at for at, well in enumerate(distinct)}
        # A1 and A01 are one well, and an empty cell's code, −1, is the place of the last entry.
        places = np.array([*(place[well] for well in wells if well), -1], np.int16)[column.codes]
        order = np.argsort(places, kind="stable")
        parts = np.split(order, np.searchsorted(places[order], np.arange(len(distinct))))[1:]
        rows = {well: own for well, own in zip(distinct, parts, strict=True) if len(own)}
        return WellPlaces(shape_holding(rows), rows, {}, column) if rows else None
    columns: dict[Well, ColumnId] = {}
    for each in table.columns:
        if well := well_named(each.name.partition(" ")[0]):
            columns.setdefault(well, each.id)
    # Channels called T1 to T8 or V1 to V6 would otherwise pass for the wells of a huge plate.
    begins_early = any(well.row < 2 for well in columns)
    if len(columns) < max(_FEWEST_COLUMNS, len(table.columns) // 2) or not begins_early:
        return None
    return WellPlaces(shape_holding(columns), {}, columns)
