"""What types alone cannot say about saved settings and tables.

Only what the program could never have made is refused. Settings that merely do not fit, such as a
half-typed formula, are someone's unfinished work: they open, and the fit says what is wrong.
"""

import math
from collections.abc import Iterable

import numpy as np

from curvefit_app import limits
from curvefit_app.arrays import Indices, blocks
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import MODEL_OPTIONS, MODELS
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import ROW_NUMBER
from curvefit_app.project.dataset import Computed, Dataset
from curvefit_app.project.editing.computed import sources_of, tree_of
from curvefit_app.project.settings import Settings
from curvefit_app.project.storage.json_format import Invalid, require
from curvefit_app.project.view import View
from curvefit_app.setting import Record, check, used_columns
from curvefit_app.tables.plates.plate_map import PlateMap
from curvefit_app.tables.plates.wells import SHAPES
from curvefit_app.tables.table import Column


def _finite(numbers: Iterable[float | None]) -> bool:
    return all(number is None or math.isfinite(number) for number in numbers)


def check_size(rows: int, columns: int, unpacked_bytes: int) -> None:
    for amount, limit, words in (
        (rows, limits.ROWS, f"it has more than the limit of {limits.ROWS:,} rows"),
        (columns, limits.COLUMNS, f"it has more than the limit of {limits.COLUMNS:,} columns"),
        (
            unpacked_bytes,
            limits.UNPACKED_BYTES,
            f"it unpacks to more than the limit of {limits.UNPACKED_BYTES / 1e9:g} GB",
        ),
    ):
        if amount > limit:
            raise CurvefitError(words)


def check_declared(record: Record) -> None:
    """Hold every setting in the record to the range or the choices that it declares."""
    try:
        check(record)
        if isinstance(record, FitSpec):
            for option in MODEL_OPTIONS.values():
                option.checked(option.value_in(record))
    except CurvefitError as error:
        raise Invalid(str(error).replace("The ", "the ", 1).removesuffix(".")) from error


def check_fit(spec: FitSpec) -> None:
    model = spec.model
    require(model.kind in MODELS, f"there is no model called “{model.kind}”")
    for name in model.options:
        require(name in MODEL_OPTIONS, f"no model has an option “{name}”")
    check_declared(spec)
    for p in model.parameters:
        bounds = (bound for bound in (p.low, p.high) if bound is not None)
        usable = _finite((p.start, p.fixed)) and not any(map(math.isnan, bounds))
        require(usable, f"a value for the parameter {p.name} is not a number")


def check_settings(settings: Settings, view: View) -> None:
    check_declared(settings)
    check_fit(settings.fit)
    ends = (end for end in settings.rows.x_range if end is not None)
    require(not any(map(math.isnan, ends)), "an end of the x range is not a number")
    require(all(map(_finite, settings.readings.at)), "a point to evaluate is not a number")
    if settings.readings.lookup:
        settings.readings.lookup.checked()
    for find in settings.readings.find:
        try:
            find.checked()
        except CurvefitError as error:
            raise Invalid(f"a value to find cannot be read: {str(error).rstrip('.')}") from error
    for span in (view.x_limits, view.y_limits):
        require(_finite(span or ()), "a limit of the plot is not a number")
    require(view.slice_input < limits.COLUMNS, "the plot is along an input that does not exist")


def check_formula(computed: Computed) -> None:
    try:
        tree_of(computed)
    except CurvefitError as error:
        raise Invalid(f"the formula of “{computed.name}” cannot be read") from error


def check_map(plate_map: PlateMap | None) -> None:
    if plate_map is None:
        return
    require(plate_map.size in (None, *(s.size for s in SHAPES)), "no plate is the size of its map")
    names = {column.name for column in plate_map.columns if column.name.strip()}
    require(len(names) == len(plate_map.columns), "each column of its map needs its own name")
    for column in plate_map.columns:
        require(len(column.by_well) == len(column.cells), "its map names a well wrongly or twice")


def _check_column(column: Column) -> None:
    for rows in blocks(len(column.values), 2**20):
        require(not np.isinf(column.values[rows]).any(), f"{column.name} holds an infinite number")
        if column.codes is not None:
            codes = column.codes[rows]
            known = codes.min() >= -1 and codes.max() < len(column.texts)
            require(known, f"{column.name} refers to text that is missing")


def check_dataset(dataset: Dataset) -> None:
    columns, names = dataset.table.columns, set(dataset.table.names)
    require(all(name.strip() for name in names), "a column has no name")
    require(len(names) == len(columns), "two columns have the same name")
    require(len({column.id for column in columns}) == len(columns), "two columns have the same id")
    for column in columns:
        _check_column(column)
    check_map(dataset.plate_map)
    for computed in dataset.computed:
        require(computed.name in names, f"the computed column “{computed.name}” is missing")
        check_formula(computed)
        for name in sources_of(computed):
            require(name in names, f"“{computed.name}” needs the column “{name}”, which is missing")


def _check_rows(rows: Indices, row_count: int, what: str) -> None:
    in_order = not len(rows) or (rows[0] >= 0 and (rows[1:] > rows[:-1]).all())
    require(in_order, f"the {what} rows are out of order")
    require(not len(rows) or rows[-1] < row_count, f"an {what} row is not in the table")


def check_analysis(analysis: Analysis) -> None:
    table, excluded = analysis.table, analysis.excluded
    for rows in (excluded.rows, *excluded.cells.values(), *excluded.reasons.values()):
        _check_rows(rows, table.row_count, "excluded")
    for typed in analysis.amendments:
        require(typed.rows, "an unknown has no rows")
        _check_rows(np.array(typed.rows), table.row_count, "unknown's")
        require(_finite((typed.dilution, typed.weight)), "a value of an unknown is not a number")
    check_settings(analysis.settings, analysis.view)
    ids = {ROW_NUMBER, *(column.id for column in table.columns)}
    if link := analysis.link:
        is_whole = len(link.curves) == table.row_count and ids.issuperset(link.columns)
        require(is_whole, "a table of results does not match its curves")
    for id in used_columns(analysis.settings):
        require(id in ids, f"the fit's column “{id}” is missing")
    for unknown in analysis.unknowns:
        usable = _finite((*unknown.readings, unknown.dilution, unknown.weight))
        require(usable, "a value of an unknown is not a number")
    for pin in analysis.pins:
        check_fit(pin.fit)
        complete = len(pin.names) == len(pin.terms) == len(pin.values)
        require(complete, f"the pinned fit “{pin.name}” is incomplete")
