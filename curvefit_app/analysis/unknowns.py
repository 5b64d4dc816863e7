"""Unknowns from the data's own rows, from a file and from pasted text."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import structs

from curvefit_app.analysis.dilution import dilution_column, factor_in, stray_unit
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.unknown_lists import (
    NAME,
    NO_NAME,
    OFF_SCALE,
    Curves,
    from_columns,
    merged,
    split,
)
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import column_named, used_names
from curvefit_app.project.settings import Unknown
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.read import read_file
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.table import Column, Table
from curvefit_app.tables.values.cells import format_cell
from curvefit_app.tables.values.typed import decimal_of


def offered_row_count(outcome: Outcome) -> int:
    """How many rows have a y and no x. It is quick for any number of them."""
    if len(outcome.x) > 1:
        return 0
    offered = np.zeros(outcome.analysis.table.row_count, bool)
    for result in outcome.results:
        offered[result.response.unplaced.rows] = True
    return int(np.count_nonzero(offered))


def offered_unknowns(outcome: Outcome) -> tuple[Unknown, ...]:
    """The rows that have a y and no x."""
    if len(outcome.x) > 1:
        return ()
    found = (u for result in outcome.results for u in _offered(outcome, result))
    return tuple(structs.replace(u, from_rows=True) for u in found)


def _offered(outcome: Outcome, result: Result) -> tuple[Unknown, ...]:
    table, settings, response = outcome.analysis.table, outcome.analysis.settings, result.response
    rows = np.unique(response.unplaced.rows).tolist()
    if not rows:
        return ()
    y_names = settings.y if settings.replicate_columns else (response.y_name,)
    ys = [column for name in y_names if (column := column_named(table, name))]
    others = [c for c in table.columns if c.name not in used_names(settings)]
    dilutions, fault = [""] * len(rows), ""
    try:
        if (place := dilution_column([c.name for c in others])) is not None:
            dilutions = _cells(others.pop(place), rows)
    except CurvefitError:
        fault = "head its dilution column “Dilution”"
    names, merge = _names(others, outcome.x[0].column, rows)
    curve, found = response.label if len(outcome.results) > 1 else None, []
    for row, name, cell in zip(rows, names, dilutions, strict=True):
        name = f"Row {row + 1}" if NO_NAME.fullmatch(name) else name
        readings = tuple(float(y.values[row]) for y in ys if np.isfinite(y.values[row]))
        if (factor := factor_in(cell)) and not fault:
            found.append(Unknown(name, readings, factor, curve=curve))
        else:  # an offer is made unasked, so it cannot refuse; with no readings it gets no value
            why = fault or f"its dilution “{cell}” is not a factor"
            found.append(Unknown(f"{name} (not read: {why})", curve=curve))
    return merged(found) if merge else tuple(found)


def _cells(column: Column, rows: Sequence[int]) -> list[str]:
    cells = [format_cell(column, row).strip() for row in rows]
    unit = stray_unit(column.name, column.unit)
    return [cell and cell + unit for cell in cells]


def _names(
    others: Sequence[Column], x: Column | None, rows: Sequence[int]
) -> tuple[list[str], bool]:
    """The best labels for the rows, and whether equal ones surely mean one sample."""
    best, names = (False, False, 0), [""] * len(rows)
    for column in [*others, *([x] if x else [])]:
        headed, worded = bool(NAME.fullmatch(column.name)), bool(column.texts)
        cells = _cells(column, rows) if headed or column.kind == "text" or column is x else []
        distinct = sum(not NO_NAME.fullmatch(cell) for cell in set(cells))
        if distinct and (headed, worded, distinct) > best:
            best, names = (headed, worded, distinct), cells
    return names, best[0]


def curves_of(analysis: Analysis) -> Curves:
    settings = analysis.settings
    column = column_named(analysis.table, settings.group) if settings.group else None
    name, groups = (column.name, tuple(groups_of(column)[0])) if column else (None, ())
    return Curves(settings.y, settings.replicate_columns, name, groups, analysis.source.decimal)


def unknowns_from_table(table: Table, curves: Curves) -> tuple[Unknown, ...]:
    """One unknown a row. Columns named like the fit's y, if there are any, hold the readings."""
    cells = [_cells(column, range(table.row_count)) for column in table.columns]
    return from_columns(list(map(_header, table.columns)), cells, curves, ".")


def _header(column: Column) -> str:
    if column.name.casefold() == "weight":
        return column.label  # only the unit tells a mass from a statistical weight
    return "" if re.fullmatch(r"Column \d+", column.name) else column.name


def unknowns_from_file(path: Path, curves: Curves) -> tuple[Unknown, ...]:
    options, reading = ReadOptions(), read_file(path)
    if any(map(OFF_SCALE.fullmatch, reading.table.names)):  # a first sample, taken for a header
        reading = read_file(path, options := ReadOptions(header_rows=0, first_line=1))
    for doubt in reading.doubts:
        if not doubt.choices:
            raise CurvefitError(doubt.message)
        if any(choice.options.decimal for choice in doubt.choices):
            if curves.decimal != ",":
                raise CurvefitError(
                    f"The decimal mark of {listing(doubt.columns)} in {path.name} is ambiguous: "
                    "save it with no thousands separators, or as a workbook."
                )
            reading = read_file(path, structs.replace(options, decimal=","))
    return unknowns_from_table(reading.table, curves)


def unknowns_from_text(text: str, curves: Curves) -> tuple[Unknown, ...]:
    """One unknown a line. Every line counts, so this does not search for a table as files do."""
    header, columns = split(text)
    words = (word for column in columns for cell in column for word in re.split(r"[,;]? |;", cell))
    return from_columns(header, columns, curves, decimal_of(words, curves.decimal))
