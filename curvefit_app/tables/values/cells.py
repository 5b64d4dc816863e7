"""One cell at a time: typed text becomes a value, by the rules for files, and back."""

import math
import re

from curvefit_app.tables.table import Column, Kind
from curvefit_app.tables.table import format_value as format_value
from curvefit_app.tables.values.numbers import EXACT, number_in, plain_text, shape_of, spelling
from curvefit_app.tables.values.times import Order, seconds, time_form

_PLAIN = re.compile(r"[-+]?[\d.]+(?:[eEdD][-+]?\d+)?")


def parse_number(text: str, decimal: str = ".") -> float | None:
    """The finite number in `text`, or None. Either mark is understood; `decimal` settles 1,234."""
    text = text.replace(EXACT, "").strip()
    spelt = spelling(shape_of(text))
    if spelt is None or spelt.unit:
        return None
    number = number_in(text, "," if decimal == "," else ".")
    return None if math.isnan(number) else number


def parse_cell(text: str, kind: Kind, decimal: str = ".") -> float | None:
    """The value of `text` in a column of this kind, or None.

    A date such as 03/04/2026, which could be either of two days, is not a value.
    """
    if kind in ("number", "text"):
        return parse_number(text, decimal)
    text = plain_text(text).strip()
    form = time_form(shape_of(text))
    if form is None or form.dated != (kind == "datetime"):
        return None
    orders: tuple[Order, ...] = ("dmy",) if form.dotted else ("dmy", "mdy")
    readings = [float(seconds(text, form, order)[0]) for order in orders]
    distinct = {reading for reading in readings if not math.isnan(reading)}
    return distinct.pop() if len(distinct) == 1 else None


def format_cell(column: Column, row: int) -> str:
    """The cell as it is shown and copied, in a form that `parse_cell` reads back.

    A number stays as written, such as 007, unless that has a comma, a space or a unit.
    """
    written, value = column.written(row), float(column.values[row])
    if column.text_at(row) is not None:
        return written
    plain = column.kind in ("number", "text") and _PLAIN.fullmatch(written)
    return written if plain and parse_number(written) == value else format_value(value, column.kind)
