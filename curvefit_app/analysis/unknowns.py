"""Unknowns from a file and from pasted text."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from curvefit_app.analysis.unknown_lists import (
    OFF_SCALE,
    Curves,
    from_columns,
    split,
)
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import column_of, name_of
from curvefit_app.project.records import Unknown
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.read import read_file
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.table import Column, Table
from curvefit_app.tables.values.cells import format_cell
from curvefit_app.tables.values.dilution import stray_unit
from curvefit_app.tables.values.typed import decimal_of


def _cells(column: Column, rows: Sequence[int]) -> list[str]:
    cells = [format_cell(column, row).strip() for row in rows]
    unit = stray_unit(column.name, column.unit)
    return [cell and cell + unit for cell in cells]


def curves_of(analysis: Analysis) -> Curves:
    settings = analysis.settings
    column = column_of(analysis.table, settings.columns.group) if settings.columns.group else None
    name, groups = (column.name, tuple(groups_of(column)[0])) if column else (None, ())
    return Curves(
        tuple(name_of(analysis.table, y) for y in settings.columns.y),
        settings.columns.replicate_columns,
        name,
        groups,
        analysis.source.decimal,
        settings.columns.y,
    )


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
