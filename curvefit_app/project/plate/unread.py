"""Rows for the wells that a map describes, but that the file left empty.

Without a row, a standard or a QC with no reading would not be counted, and the run could pass.
"""

import numpy as np

from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.edits import with_rows_moved
from curvefit_app.project.plate.places import WellPlaces
from curvefit_app.project.several_files.grouping import file_column, is_made_for_files
from curvefit_app.tables.editing import rows_of, with_cells
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.plates.plate_map import PlateMap
from curvefit_app.tables.plates.wells import Well, wells_of
from curvefit_app.tables.table import Table


def with_unread_wells(analysis: Analysis, plate_map: PlateMap, places: WellPlaces) -> Analysis:
    """Each file gets its own, in their places on the plate. Without any, nothing changes."""
    if analysis.link:  # its rows are another analysis's curves
        return analysis
    table, column = analysis.table, places.well_column
    files = file_column(table)
    parts = list(groups_of(files)[0].values()) if files else [np.arange(table.row_count)]
    if column is None or any(len(rows) > len(parts) for rows in places.rows.values()):
        return analysis  # a well has many rows, as in a kinetic read
    wells, mapped = wells_of(column), plate_map.wells
    group = analysis.settings.columns.group
    curves = next((own.by_well for own in plate_map.columns if own.id == group), {})
    added: list[tuple[int, int, Well]] = []  # the row to go before, a row of its file, the well
    for rows in parts:
        read = {well: row for row in rows.tolist() if (well := wells[row])}
        # A whole curve that was not read belongs to a fuller plate than this one.
        begun = {None, *map(curves.get, read)}
        in_order, last = list(read) == sorted(read), int(rows[-1])
        for well in mapped:
            if well not in read and curves.get(well) in begun:
                later = (row for other, row in read.items() if in_order and other > well)
                added.append((next(later, last + 1), last, well))
    if not added:
        return analysis
    added.sort()
    before, of_file = np.array([entry[:2] for entry in added]).T
    analysis = with_rows_moved(analysis, lambda cells, gap: np.insert(cells, before, gap))
    names = {row + count: well.name for count, (row, _, well) in enumerate(added)}
    alike = np.insert(np.arange(table.row_count), before, of_file)
    columns = []
    for old, new in zip(table.columns, analysis.table.columns, strict=True):
        if old.id == column.id:
            columns.append(with_cells(new, names, "."))
        else:
            columns.append(rows_of(old, alike) if is_made_for_files(old.id) else new)
    return analysis.with_dataset(table=Table(tuple(columns)))
