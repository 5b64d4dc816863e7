"""Leaving wells out of the fit."""

import re
from collections.abc import Collection

import numpy as np

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.plate.places import WellPlaces, well_places
from curvefit_app.tables.plates.wells import Well, well_named
from curvefit_app.tables.table import ColumnId
from curvefit_app.tables.values.typed import row_list

_WELLS = re.compile(r"\b([A-Za-z]{1,2}\d{1,3})(?:\s*[-–]\s*([A-Za-z]{1,2}\d{1,3}))?\b")


def block(one: Well, other: Well) -> list[Well]:
    """The wells of the rectangle that has these two at opposite corners."""
    rows, columns = (range(min(pair), max(pair) + 1) for pair in zip(one, other, strict=True))
    return [Well(row, column) for row in rows for column in columns]


def excluded_wells(analysis: Analysis, places: WellPlaces) -> set[Well]:
    count, y = analysis.table.row_count, analysis.settings.columns.y
    if places.columns:  # to look at a single well is not to exclude all the others
        return {well for well, id in places.columns.items() if id not in y and len(y) > 1}
    if not analysis.excluded:
        return set()
    left_out = np.logical_and.reduce([analysis.excluded.mask(count, id) for id in y or ("",)])
    return {well for well, rows in places.rows.items() if left_out[rows].all()}


def exclude_wells(
    analysis: Analysis,
    wells: Collection[Well],
    excluded: bool | None = None,
    column: ColumnId | None = None,
) -> Analysis:
    """As `edits.exclude`. In a kinetic read a well is a curve, which is fitted or not."""
    if not (places := well_places(analysis.table)):
        raise CurvefitError("This table has no wells, so only its rows can be excluded.")
    if missing := [well.name for well in wells if well not in (places.rows or places.columns)]:
        raise CurvefitError(f"The table has no well {listing(missing)}.")
    if places.rows:
        return exclude(analysis, places.rows_of(wells), excluded, column)
    ids, y = {places.columns[well] for well in wells}, set(analysis.settings.columns.y)
    if excluded is None:
        excluded = not ids.isdisjoint(y)
    if not (wanted := y - ids if excluded else y | ids):
        raise CurvefitError("That would leave no well to fit.")
    return analysis.with_settings(y=tuple(c.id for c in analysis.table.columns if c.id in wanted))


def exclude_listed(analysis: Analysis, text: str, column: ColumnId | None = None) -> Analysis:
    """`text` lists rows, wells and blocks of wells, as in 3,14-16,B7,H1-H12."""
    wells: list[Well] = []
    for found in _WELLS.finditer(text):
        first, last = well_named(found[1]), well_named(found[2] or found[1])
        if not (first and last):
            raise CurvefitError(f"“{found[0]}” is neither a row nor a well.")
        wells += block(first, last)
    rows = row_list(_WELLS.sub("", text), analysis.table.row_count)
    analysis = exclude(analysis, rows, True, column)
    return exclude_wells(analysis, wells, True, column) if wells else analysis
