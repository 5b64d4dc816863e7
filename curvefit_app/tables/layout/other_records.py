"""Rows among a log's readings that are records of another kind: markers and results."""

from collections.abc import Sequence

import numpy as np

from curvefit_app.arrays import Indices
from curvefit_app.tables.table import Column

_FEWEST_ROWS = 8  # that show a clock's pace
_USUAL = 0.8  # of the rows, which bear the tag of readings
_MOST_TAGS = 12


def other_records(columns: Sequence[Column]) -> list[tuple[int, str]]:
    """Each such row, with what to call it."""
    first = columns[0]
    if len(first.values) < _FEWEST_ROWS:
        return []
    if first.kind == "text":
        return [(row, f"“{first.written(row)[:24]}”") for row in _tagged_rows(columns).tolist()]
    return [(row, "a marker") for row in _marker_rows(columns).tolist()]


def _tagged_rows(columns: Sequence[Column]) -> Indices:
    """The rows of a log whose first cell is not the usual tag, and that are no readings.

    A rare tag may also mark a reading, as a balance's `US` or a `Blank` does. But an event has no
    numbers, and a result shares the time of the reading before it.
    """
    none, tags = np.empty(0, np.intp), columns[0].codes
    clocks = [c.values for c in columns if c.kind in ("datetime", "clock")]
    if tags is None or not clocks or not 1 < len(columns[0].texts) <= _MOST_TAGS:
        return none
    is_usual = tags == np.argmax(np.bincount(tags + 1)) - 1
    if is_usual.mean() < _USUAL:
        return none
    rows, typical = np.flatnonzero(~is_usual), np.flatnonzero(is_usual)[:200]
    odd = np.isfinite([column.values[rows] for column in columns[1:]]).sum(axis=0) == 0
    for clock in clocks:
        if np.diff(clock[typical]).all():
            odd |= clock[rows] == clock[rows - 1]
    others = [tag for tag in np.unique(tags[rows]) if odd[tags[rows] == tag].mean() >= 0.5]
    return rows[np.isin(tags[rows], others)]


def _marker_rows(columns: Sequence[Column]) -> Indices:
    """The rows in which a thermal analyser marks an event with a negative time, then zeros.

    The first column must otherwise be a clock that never runs back, with which they are far out
    of step, and each must have a zero, or its time again, in a column that otherwise has few.
    """
    none, clock = np.empty(0, np.intp), columns[0].values
    if not np.fmin.reduce(clock) <= -1:
        return none
    marked = clock < 0
    rows, times = np.flatnonzero(marked), clock[~marked]
    if 4 * len(rows) > len(clock) or (clock[rows] % 1).any() or (np.diff(times) < 0).any():
        return none
    leaps = len(columns) > 2 and times[0] - clock[rows].max() > 5 * np.median(np.diff(times))
    if rows[-1] < len(rows) and not leaps:  # all at the top, where a sweep may begin below zero
        return none
    zeros = [
        (c.values[rows] == 0) | (c.values[rows] == clock[rows])
        for c in columns[1:]
        if np.isin(c.values[~marked], (0, -1)).mean() < 0.1
    ]
    return rows if zeros and np.any(zeros, axis=0).all() else none
