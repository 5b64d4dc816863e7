"""Columns that hold the unit of another column, row by row."""

import re

from curvefit_app.tables.layout.header import is_unit
from curvefit_app.tables.table import Column, ColumnId, Table

# A heading that the file repeats ends in a number.
_UNIT_HEADING = re.compile(r"(?:(.*) )?(?:units?|uom|einheit|unités?)(?: \d+)?")
_MOST_UNITS = 50  # a column with more different words numbers things, and holds no units


def subject_of_units(units: Column) -> str | None:
    """“conc” for “Conc units”, and "" for plain “Unit”. None for a column that holds no units."""
    if units.kind != "text" or len(units.texts) > _MOST_UNITS:
        return None
    heading = _UNIT_HEADING.fullmatch(_words(units))
    # A “Unit” may as well be a machine: A, B and C, or Pump 1 and Pump 2.
    if heading and any(len(text) > 1 and is_unit(text.strip()) for text in units.texts):
        return heading[1] or ""
    return None


def unit_columns(table: Table) -> dict[ColumnId, Column]:
    """For each column that has one: “Conc units” anywhere, or plain “Unit” just to its right."""
    found = {}
    for before, units in zip((None, *table.columns), table.columns, strict=False):
        if (stem := subject_of_units(units)) is not None:
            for column in table.columns:
                if stem == _words(column) or (column is before and stem in _words(column)):
                    found[column.id] = units
    return found


def _words(column: Column) -> str:
    return " ".join(re.findall(r"[^\W_]+", column.name.casefold()))
