"""Finding a table's columns, and turning them into numbers to fit."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, sorting
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.rows import Series
from curvefit_app.project.settings import TimeUnit
from curvefit_app.tables.table import Column, ColumnId, Table
from curvefit_app.tables.values.cells import format_value

ROW_NUMBER = "Row number"
"""An x that every table has."""

SECONDS: dict[TimeUnit, float] = {"s": 1.0, "min": 60.0, "h": 3600.0, "d": 86400.0}
_QUOTED_TEXTS = 12


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def match_name(table: Table, name: str) -> str | None:
    """The column called `name`; letter case and outer spaces count only to break a tie."""
    if name in table.names:
        return name
    wanted = _folded(name)
    found = [c.name for c in table.columns if wanted in (_folded(c.name), _folded(c.label))]
    if len(found) > 1:
        raise CurvefitError(f"“{name}” could be the column {' or '.join(found)}: spell it exactly.")
    return found[0] if found else ROW_NUMBER if wanted == _folded(ROW_NUMBER) else None


def resolve(table: Table, reference: str) -> ColumnId:
    """The column that a user means by a name, or else by a number from 1."""
    if name := match_name(table, reference):
        return id_of(table, name)
    if reference.strip().isdecimal() and 1 <= int(reference) <= len(table.columns):
        return table.columns[int(reference) - 1].id
    raise no_such_column(table, reference)


def no_such_column(table: Table, name: str) -> CurvefitError:
    return CurvefitError(
        f"There is no column “{name}”; the columns are {listing(table.names, 12)}."
    )


def column_of(table: Table, id: ColumnId) -> Column | None:
    """The column, or None for the row number."""
    column = next((column for column in table.columns if column.id == id), None)
    if column is None and id != ROW_NUMBER:
        raise no_such_column(table, id)
    return column


def name_of(table: Table, id: ColumnId) -> str:
    """What the user calls the column now. One that is not in the table goes by its id."""
    return next((column.name for column in table.columns if column.id == id), id)


def id_of(table: Table, name: str) -> ColumnId:
    return next((column.id for column in table.columns if column.name == name), name)


def is_time(table: Table, id: ColumnId) -> bool:
    return any(c.id == id and c.is_time for c in table.columns)


@dataclass(frozen=True)
class Axis:
    """A column as the numbers that are fitted."""

    id: ColumnId
    name: str
    title: str
    values: Array
    origin: str | None = None  # the date or time that counts as zero
    column: Column | None = None

    @cached_property
    def _order(self) -> Indices:
        return sorting(self.values)

    def series(self, rows: Indices | None = None) -> Series:
        chosen = slice(None) if rows is None else rows
        column, gaps = self.column, []
        if column is not None and column.codes is not None:
            codes = column.codes[chosen]
            for code in np.unique(codes[codes >= 0])[:_QUOTED_TEXTS]:
                text = column.texts[code]
                shown = text if len(text) <= 30 else text[:29] + "…"
                gaps.append((f"{self.name} holds “{shown}”, not a number", codes == code))
        order = (lambda: self._order) if rows is None else None
        return Series(self.name, self.values[chosen], gaps, order)


def axis_of(table: Table, id: ColumnId, unit: TimeUnit) -> Axis:
    if (column := column_of(table, id)) is None:
        return Axis(id, ROW_NUMBER, ROW_NUMBER, np.arange(1.0, table.row_count + 1))
    if not column.is_time:
        return Axis(id, column.name, column.label, column.values, column=column)
    earliest = float(np.fmin.reduce(column.values, initial=np.inf))
    if column.kind == "duration" or np.isinf(earliest):
        values = column.values / SECONDS[unit]
        return Axis(id, column.name, f"{column.name} ({unit})", values, column=column)
    origin = format_value(earliest, column.kind)
    # Rounding to microseconds removes the error of holding a date as seconds since 1970.
    values = np.round(column.values - earliest, 6) / SECONDS[unit]
    return Axis(id, column.name, f"{column.name} ({unit} since {origin})", values, origin, column)


def unused_name(wanted: str, taken: Collection[str]) -> str:
    """A name or an id, with as many primes added as make it new."""
    while wanted in taken:
        wanted += "'"
    return wanted
