"""The rows of a table, grouped by what is written in one column."""

import re

import numpy as np

from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.tables.table import Column

MOST_GROUPS = 1000


def as_people_sort(text: str) -> tuple[str, str]:
    """A sorting key that puts well A2 before A10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold()), text


def groups_of(column: Column) -> tuple[dict[str, Indices], Indices]:
    """The rows of each written text in the column, and the rows whose cell is empty.

    Groups with a value come first, in its order, and then the others in the order of their names.
    """
    keys = np.zeros(len(column.values), np.intp)  # equal for cells that are stored alike
    firsts = keys[:1]
    for cells in (column.values, column.codes, column.decimals, column.spellings):
        if cells is not None:
            distinct, places = np.unique(cells, return_inverse=True)
            combined = keys * len(distinct) + places
            _, firsts, keys = np.unique(combined, return_index=True, return_inverse=True)
            if len(firsts) > 4 * MOST_GROUPS:  # a name may be stored in a few ways
                raise _too_many(column, len(firsts))
    names = [column.written(row).strip() for row in firsts.tolist()]
    value_of = dict(zip(names, np.nan_to_num(column.values[firsts], nan=np.inf), strict=True))
    ordered = sorted(filter(None, value_of), key=lambda n: (value_of[n], as_people_sort(n)))
    if len(ordered) > MOST_GROUPS:
        raise _too_many(column, len(ordered))
    number_of = {name: number for number, name in enumerate(["", *ordered])}
    numbers = np.array([number_of[name] for name in names], np.int16)[keys]
    counts = np.bincount(numbers, minlength=len(number_of))
    empty, *rows = np.split(np.argsort(numbers, kind="stable"), np.cumsum(counts)[:-1])
    return dict(zip(ordered, rows, strict=True)), empty


def _too_many(column: Column, count: int) -> CurvefitError:
    return CurvefitError(
        f"{column.name} has {count:,} different values; the limit is {MOST_GROUPS:,} groups."
    )
