"""Numbers that instruments write where they have no reading."""

import re
from collections.abc import Sequence

import numpy as np

from curvefit_app.arrays import Array, Indices
from curvefit_app.tables.table import Column

_CODE = re.compile(
    r"-999(?:\.25)?|-?(?:9\.9{3,}|99\.9{2,}|999\.9+|9{4,}(?:\.9+)?)|-99\.9|-32768|-[67]999|-8888"
    r"|-?(?:9\.9[19]?e\+37|9\.9+e\+(?:30|99)|1e\+(?:3[078]|99)|3\.40\d*e\+38|1\.79\d*e\+308)"
)
_SHORT_CODES = (-99, 999)  # which a reading among only a few may equal by chance
_MOST_CODES = 3  # at each end of a column's range
_FEWEST_ROWS = 8  # that show a column's range or a clock's pace


def missing_value_codes(values: Array) -> list[float]:
    """The codes, such as −9999 and 9.9E37, among a column's values.

    A number that is spelt like one must also lie far beyond the real values: twice as far from
    zero if it is repeated, and twelve times if it is not, as 9999 may end a tenfold series.
    """
    codes: list[float] = []
    for sign, extreme in ((-1, np.fmin), (1, np.fmax)):
        rest, suspects = values, []
        for _ in range(_MOST_CODES):
            end = float(extreme.reduce(rest)) if len(rest) else 0.0
            short = end in _SHORT_CODES and len(values) >= _FEWEST_ROWS
            if sign * end <= 0 or not (short or _CODE.fullmatch(repr(end).removesuffix(".0"))):
                break
            others = rest[rest != end]
            suspects.append((end, len(rest) - len(others)))
            rest = others
        if suspects and np.count_nonzero(~np.isnan(rest)) > 2:
            reach = sign * float(extreme.reduce(rest))
            codes += [c for c, count in suspects if abs(c) > reach * (2 if count > 1 else 12)]
    return codes


def marker_rows(columns: Sequence[Column]) -> Indices:
    """The rows in which a thermal analyser marks an event with a negative time, then zeros.

    The first column must otherwise be a clock that never runs back, with which they are far out
    of step, and each must have a zero in a column that otherwise has few.
    """
    none, clock = np.empty(0, np.intp), columns[0].values
    if len(clock) < _FEWEST_ROWS or not np.fmin.reduce(clock) <= -1:
        return none
    marked = clock < 0
    rows, times = np.flatnonzero(marked), clock[~marked]
    if 4 * len(rows) > len(clock) or (clock[rows] % 1).any() or (np.diff(times) < 0).any():
        return none
    leaps = len(columns) > 2 and times[0] - clock[rows].max() > 5 * np.median(np.diff(times))
    if rows[-1] < len(rows) and not leaps:  # all at the top, where a sweep may begin below zero
        return none
    zeros = [c.values[rows] == 0 for c in columns[1:] if (c.values[~marked] == 0).mean() < 0.1]
    return rows if zeros and np.any(zeros, axis=0).all() else none
