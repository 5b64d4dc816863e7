"""The first guess at x and y."""

import re
from itertools import islice, pairwise

import numpy as np

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.table import Column, Table

_COUNTER = re.compile(
    r"(?:\w+[ _])?(?:#|no|nr|n[°º]|№|num|number|index|idx)\.?|\w+#"
    r"|(?:(?:\w+\.? )?pts?|pnt|(?:data ?)?point|row|record|rec|obs|seq|id|s/n|s\.no)\.?",
    re.IGNORECASE,
)
_GLANCE = 1000  # rows that settle nearly every column without a pass over the rest


def guess_axes(table: Table) -> tuple[str | None, str]:
    """The names of x and y: the first two columns that hold varying numbers or times.

    A counter is passed over if its name says that it is one and two others remain. A constant
    column is used before the row number is, which is x (None) only beside a lone column.
    """
    usable = [column for column in _with_moments_joined(table) if _is_usable(column)]
    if not usable:
        raise CurvefitError("No column holds numbers, so there is nothing to fit.")
    if len(usable) == 1:
        return _beside_empty_readings(table, usable[0]) or (None, usable[0].name)
    varying = list(islice(filter(_varies, usable), 8))
    measured = [column for column in varying if not _is_counter(column)]
    if len(measured) >= 2:
        chosen = measured[:2]
    elif len(varying) >= 2:
        chosen = [*measured, *(column for column in varying if column not in measured)][:2]
    else:
        chosen = [*varying, *(column for column in usable if column not in varying)][:2]
    x, y = sorted(chosen, key=usable.index)
    return x.name, y.name


def _beside_empty_readings(table: Table, lone: Column) -> tuple[str, str] | None:
    """x and y, if the only numbers rise and stand beside a column with no readings yet."""
    beside = table.columns[table.columns.index(lone) + 1 :][:1]
    empty = beside and not beside[0].texts and not _has_values(beside[0])
    first = lone.values[:_GLANCE]
    rising = _varies(lone) and not (first[1:] < first[:-1]).any()
    return (lone.name, beside[0].name) if empty and rising else None


def joined_name(date: Column, clock: Column) -> str:
    """The name of the column that the reader makes from a date and the clock time beside it."""
    return f"{date.name} + {clock.name}"


def _with_moments_joined(table: Table) -> list[Column]:
    """The columns, with a date and its clock time replaced by the column that joins them."""
    columns = list(table.columns)
    by_name = dict(zip(table.names, columns, strict=True))
    for left, right in pairwise(table.columns):
        joined = by_name.get(joined_name(left, right)) or by_name.get(joined_name(right, left))
        if joined is not None and all(column in columns for column in (left, right, joined)):
            columns.remove(joined)
            columns[columns.index(left)] = joined
            columns.remove(right)
    return columns


def _is_usable(column: Column) -> bool:
    """Whether it could be x or y. A column in doubt can, so that the user hears of the doubt."""
    return column.kind != "text" and (bool(column.texts) or _has_values(column))


def _has_values(column: Column) -> bool:
    return not all(np.isnan(part).all() for part in (column.values[:_GLANCE], column.values))


def _varies(column: Column) -> bool:
    for part in (column.values[:_GLANCE], column.values):
        if len(part) and np.fmin.reduce(part) < np.fmax.reduce(part):
            return True
    return len(column.texts) > 1 and not _has_values(column)


def _is_counter(column: Column) -> bool:
    """Whether it numbers the rows. The name is not enough, since NO is also a gas."""
    if column.kind != "number" or not _COUNTER.fullmatch(column.name.strip()):
        return False
    values = column.values[:_GLANCE]
    values = np.unique(values[np.abs(values) < 1e15])
    whole = bool((values == np.round(values)).all())
    return whole and (len(values) < 2 or float(np.median(np.diff(values))) == 1)
