"""One cell at a time: typed text becomes a value, by the rules for files, and back."""

import math

import numpy as np

from curvefit_app.tables.table import Column, Kind
from curvefit_app.tables.values.numbers import EXACT, number_in, plain_text, shape_of, spelling
from curvefit_app.tables.values.times import DAY, Order, seconds, time_form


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
    """The cell's text, or its value in a form that `parse_cell` reads back."""
    text = column.text_at(row)
    return format_value(float(column.values[row]), column.kind) if text is None else text


def format_value(value: float, kind: Kind) -> str:
    """The shortest exact number, an ISO date or h:mm:ss; "" where there is no value."""
    if not math.isfinite(value):
        return ""
    if kind in ("number", "text") or abs(value) > 1e14:
        return repr(float(value)).removesuffix(".0")
    if kind == "datetime":
        whole, fraction = _split_second(value)
        moment = str(np.datetime64(whole, "s"))
        return moment + fraction if whole % DAY or fraction else moment.partition("T")[0]
    whole, fraction = _split_second(abs(value))
    sign = "-" if value < 0 else ""
    return f"{sign}{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}{fraction}"


def _split_second(value: float) -> tuple[int, str]:
    """Whole seconds, and the fewest decimals (up to a nanosecond) that give `value` back."""
    whole = math.floor(value)
    for places in range(10):
        ticks = round((value - whole) * 10**places)
        if (whole * 10**places + ticks) / 10**places == value:
            break
    carry, ticks = divmod(ticks, 10**places)
    return whole + carry, f".{ticks:0{places}}".rstrip("0") if ticks else ""
