"""Scans that follow one another with nothing between them, known by x starting again."""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Indices
from curvefit_app.tables.groups import MOST_GROUPS
from curvefit_app.tables.guess.grouping import heads_replicates
from curvefit_app.tables.guess.headings import Meaning, meanings_of
from curvefit_app.tables.table import Column, Table

RUN = "Run"
_ROWS = 50_000  # from the top, in which x must start again
_SHORTEST = 12  # rows; shorter series are more likely replicates of some standards
_SCAN, _PLAIN_SCAN = 20, 50  # rows that make a scan, and in a file of two columns


@dataclass(frozen=True)
class RunColumn:
    column: Column  # names each row's run
    are_scans: bool  # long and over the very same x, so that no one would pool them


def runs_in(table: Table, x: Column, y: Column, group: Column | None) -> RunColumn | None:
    """The runs that one curve would pool, if they differ by more than their noise."""
    if table.row_count < 2 * _SHORTEST or RUN.casefold() in map(str.casefold, table.names):
        return None
    if Meaning.CONCENTRATION in meanings_of(x) or not starts_again(x):
        return None
    starts = _starts(x.values)
    lengths = np.diff(starts, append=table.row_count)
    if not 1 < len(starts) <= MOST_GROUPS or np.median(lengths) < _SHORTEST:
        return None
    curves = [group.written(row) if group else "" for row in starts.tolist()]
    if curves.count(curves[0]) < 2:
        return None
    one, other = (
        slice(starts[at], starts[at] + lengths[at]) for at in (0, curves.index(curves[0], 1))
    )
    steady = [c for c in table.columns if c is not group and _tells_apart(c, one, other)]
    if any(map(heads_replicates, steady)) or not _differ(x.values, y.values, one, other):
        return None
    codes = np.repeat(np.arange(len(starts), dtype=np.int32), lengths)
    names = _names(curves, starts, steady)
    column = Column(RUN, np.full(table.row_count, np.nan), "text", codes=codes, texts=names)
    is_long = lengths[0] >= (_SCAN if len(table.columns) > 2 else _PLAIN_SCAN)
    return RunColumn(column, is_long and np.array_equal(x.values[one], x.values[other]))


def starts_again(x: Column) -> bool:
    return len(_starts(x.values[:_ROWS])) > 1


def _starts(x: Array) -> Indices:
    """The first row, and each at which an x that otherwise runs one way leaps most of it back."""
    rows = np.flatnonzero(np.abs(x) < 1e150)
    if len(rows) < 2:
        return np.zeros(1, np.intp)
    steps = np.diff(x[rows])
    steps *= np.sign(np.sign(steps).sum())
    leaps = steps < -0.5 * np.ptp(x[rows])
    is_ordered = np.count_nonzero((steps < 0) & ~leaps) <= len(steps) / 50
    return np.append(0, rows[1:][leaps & is_ordered])


def _tells_apart(column: Column, one: slice, other: slice) -> bool:
    ends = [{column.written(run.start), column.written(run.stop - 1)} for run in (one, other)]
    return len(ends[0]) == len(ends[1]) == 1 and ends[0] != ends[1]


def _differ(x: Array, y: Array, one: slice, other: slice) -> bool:
    """Whether their difference is smooth, by Durbin and Watson's ratio, which is 2 for noise."""
    order = np.argsort(x[other])
    with np.errstate(all="ignore"):
        gaps = y[one] - np.interp(x[one], x[other][order], y[other][order], np.nan, np.nan)
        gaps = gaps[np.isfinite(gaps)]
        least = 2 - 6 / max(1, len(gaps)) ** 0.5  # three standard errors below
        return bool(np.sum(np.diff(gaps) ** 2) < min(least, 1.5) * np.sum(gaps**2))


def _names(curves: list[str], starts: Indices, steady: list[Column]) -> tuple[str, ...]:
    """Each run's group, with what a column calls the run or else with its number."""
    own = ([c.written(row) for row in starts.tolist()] for c in steady if c.kind == "text")
    for labels in own:
        names = tuple(f"{a} {b}".strip() for a, b in zip(curves, labels, strict=True))
        if all(names) and len(set(names)) == len(names):
            return names
    return tuple(f"{name} {curves[:at].count(name) + 1}".strip() for at, name in enumerate(curves))
