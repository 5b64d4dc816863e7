"""Giving a table its plate map, and getting the map back from it.

Where a row is a well, each of the map's columns becomes a column of the table, so no later stage
knows of maps. Where a column is a well, the map is only kept, and describes the curves.
"""

from collections.abc import Collection

import numpy as np
from msgspec import structs

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import ROW_NUMBER, column_of, id_of, unused_name
from curvefit_app.project.editing.computed import recomputed
from curvefit_app.project.editing.edits import remove_columns, rename_column
from curvefit_app.project.plate.headings import CONC, DILUTION, SUPERSEDED, subject_of
from curvefit_app.project.plate.places import WellPlaces, well_places
from curvefit_app.project.plate.unread import with_unread_wells
from curvefit_app.tables.editing import moved, with_cells
from curvefit_app.tables.guess import group_column
from curvefit_app.tables.guess.headings import Meaning, meanings_of
from curvefit_app.tables.plates.axes import CONCENTRATION, is_reading, mapped_input, plate_axes
from curvefit_app.tables.plates.plate_map import MapColumn, PlateMap, cells_of
from curvefit_app.tables.plates.wells import Well, well_column
from curvefit_app.tables.table import Column, ColumnId, Table

_USUAL_SIZE = 96


def is_waiting(analysis: Analysis) -> bool:
    """Whether it is a plate that has no concentrations yet."""
    wells = well_column(analysis.table)
    return bool(wells and wells.id in analysis.settings.columns.x)


def has_own_layout(fresh: Analysis) -> bool:
    """Whether a plate that has just been opened came with its concentrations."""
    x = [column_of(fresh.table, id) for id in fresh.settings.columns.x]
    has_amounts = any(column and CONCENTRATION.search(column.name) for column in x)
    return has_amounts and well_column(fresh.table) is not None


def map_of(analysis: Analysis) -> PlateMap | None:
    """The map, with whatever has since been typed, renamed or removed in its columns."""
    kept = analysis.dataset.plate_map
    if not kept or not (places := well_places(analysis.table)) or not places.rows:
        return kept
    present = {column.id: column for column in analysis.table.columns}
    firsts = [(int(rows[0]), well) for well, rows in places.rows.items()]
    columns = tuple(
        structs.replace(own.with_cells(cells_of(column, firsts)), name=column.name)
        for own in kept.columns
        if (column := present.get(own.id))
    )
    return PlateMap(columns, kept.size) if columns else None


def columns_for(plate_map: PlateMap, wells: list[Well | None]) -> list[Column]:
    """The map's columns, for a table whose rows are these wells."""
    columns = []
    for own in plate_map.columns:
        by_well = own.by_well
        cells = {row: by_well[well] for row, well in enumerate(wells) if well in by_well}
        empty = Column(own.name, np.full(len(wells), np.nan), id=own.id)
        columns.append(with_cells(empty, cells, "."))
    return columns


def with_map(analysis: Analysis, plate_map: PlateMap) -> Analysis:
    """In place of any earlier map. Its concentrations become x, unless x is a time."""
    if not (places := well_places(analysis.table)):
        raise CurvefitError("A plate map needs wells, but this table has no column that names any.")
    _check_size(plate_map, places)
    if places.well_column is None:
        return analysis.with_dataset(plate_map=plate_map.unplaced())
    # The map is applied first, since it may say which curve each well belongs to.
    mapped = _with_columns(analysis, plate_map, places)
    placed = mapped.dataset.plate_map or plate_map
    longer = with_unread_wells(mapped, placed, places)
    if longer is mapped or not (places := well_places(longer.table)):
        return mapped
    return _with_columns(longer, placed, places)


def _with_columns(analysis: Analysis, plate_map: PlateMap, places: WellPlaces) -> Analysis:
    assert places.well_column is not None
    before, earlier = analysis, map_of(analysis) or PlateMap()
    plate_map = _with_ids(plate_map, earlier, analysis)
    ids, earlier_ids = ({c.id for c in each.columns} for each in (plate_map, earlier))
    gone = [at for at, c in enumerate(analysis.table.columns) if c.id in earlier_ids - ids]
    analysis = _with_names_freed(remove_columns(analysis, gone), plate_map, ids)

    entry = np.full(analysis.table.row_count, len(places.rows))  # the last entry is empty
    for at, rows in enumerate(places.rows.values()):
        entry[rows] = at
    short = columns_for(plate_map, [*places.rows, None])
    mapped = [moved(column, lambda cells, _: cells[entry]) for column in short]
    rest = [column for column in analysis.table.columns if column.id not in ids]
    after_wells = 1 + [column.id for column in rest].index(places.well_column.id)
    table = Table((*rest[:after_wells], *mapped, *rest[after_wells:]))
    analysis = analysis.with_dataset(table=table, plate_map=plate_map, edited=before.dataset.edited)
    return _with_axes(recomputed(analysis, before.table), mapped, places)


def _check_size(plate_map: PlateMap, places: WellPlaces) -> None:
    """Readings may cover only a corner of their plate, and then its size is not known."""
    plate, own = places.shape, plate_map.shape
    is_known = plate.size >= _USUAL_SIZE or len(places.wells) == plate.size
    too_small = plate_map.size and own.size < plate.size
    if too_small or (is_known and not all(map(plate.holds, plate_map.wells))):
        raise CurvefitError(f"The map is for {own.size} wells, but this plate has {plate.size}.")
    if plate_map.wells and set(plate_map.wells).isdisjoint(places.wells):
        names = listing([well.name for well in plate_map.wells], 3)
        raise CurvefitError(f"None of the map's wells ({names}) was read on this plate.")


def _with_ids(plate_map: PlateMap, earlier: PlateMap, analysis: Analysis) -> PlateMap:
    """Each column with its id in this table. One that was there already keeps its own.

    A map's file may hold the readings of the plate that it was made for. Those are left out.
    """
    known = {column.name: column.id for column in earlier.columns}
    y = analysis.settings.columns.y
    readings = {c.name for c in analysis.table.columns if c.id in y or is_reading(c)}
    taken = {column.id for column in analysis.table.columns}
    columns: list[MapColumn] = []
    for column in plate_map.columns:
        id = column.id if column.id in known.values() else known.get(column.name)
        if id is None:
            if column.name in readings and subject_of(column.name) != DILUTION:
                continue
            taken.add(id := unused_name(column.name, taken))
        columns.append(structs.replace(column, id=id))
    if not columns:
        raise CurvefitError("That holds only readings, and says nothing of what is in the wells.")
    return PlateMap(tuple(columns), plate_map.size)


def _with_names_freed(analysis: Analysis, plate_map: PlateMap, ids: Collection[str]) -> Analysis:
    """A column of the file that says what the map says keeps its cells, but is no longer read."""
    names = {column.name.casefold() for column in plate_map.columns}
    subjects = {subject_of(column.name) for column in plate_map.columns} - {None}
    chosen = analysis.settings.columns
    for at, column in enumerate(analysis.table.columns):
        subject = subject_of(column.name)
        is_rival = subject in subjects and (subject != CONC or column.id in chosen.x)
        is_spared = column.id in ids or column.name.endswith(SUPERSEDED)
        if (is_rival or column.name.casefold() in names) and not is_spared:
            analysis = rename_column(analysis, at, column.name + SUPERSEDED)
    return analysis


def _with_axes(analysis: Analysis, mapped: list[Column], places: WellPlaces) -> Analysis:
    table, was = analysis.table, analysis.settings.columns
    old = column_of(table, was.x[0]) if was.x else None
    new = mapped_input(mapped)
    if old in mapped and old and np.isfinite(old.values).any():
        return analysis
    if new is None:
        wells: tuple[ColumnId, ...] = (places.well_column.id,) if places.well_column else ()
        return analysis.with_settings(x=wells) if old in mapped or not was.x else analysis
    meanings = meanings_of(old) if old else frozenset()
    is_series = any(len(rows) > 1 for rows in places.rows.values())
    is_scanned = not meanings.isdisjoint({Meaning.TIME, Meaning.CYCLE, Meaning.SCANNED})
    if is_series and old and (is_scanned or old.is_time):
        return analysis
    y = was.y
    if old and is_reading(old) and (Meaning.RESPONSE in meanings or old.name[:3].isdecimal()):
        # With no concentrations in the list, one reading was guessed to follow another.
        y = (id_of(table, plate_axes(table, [c in mapped for c in table.columns])[1]),)
    analysis = analysis.with_settings(x=(new.id,), y=y, x_range=(None, None))
    if not was.group and y and y[0] != ROW_NUMBER and (readings := column_of(table, y[0])):
        group = group_column(Table(tuple(mapped)), new, readings)
        analysis = analysis.with_settings(group=group.id if group else None)
    return analysis.with_view(x_title=None, x_limits=None, y_limits=None)
