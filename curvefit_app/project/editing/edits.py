"""Edits to the table. Each gives a new analysis that shares the columns it did not touch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from curvefit_app import limits
from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Computed
from curvefit_app.project.editing.computed import (
    check_new_name,
    recomputed,
    respelled,
    sources_of,
    with_column,
)
from curvefit_app.setting import with_columns_replaced
from curvefit_app.tables.editing import moved, with_cells
from curvefit_app.tables.table import Column, ColumnId, Table
from curvefit_app.tables.values.typed import decimal_of

_Move = Callable[[NDArray[Any], Any], NDArray[Any]]


def _with_table(analysis: Analysis, table: Table) -> Analysis:
    if link := analysis.link:
        now = {column.id: column for column in table.columns}
        for was in analysis.table.columns:
            kept = now.get(was.id)
            if was.id in link.columns and not (
                kept and kept.values is was.values and kept.name == was.name
            ):
                raise CurvefitError(
                    f"{was.name} follows the results of another analysis, so change it there. "
                    "Here you can exclude rows, and add columns of your own."
                )
    # A column beside another analysis's results changes nothing that was read from a file.
    edited = analysis.dataset.edited or not link
    return recomputed(analysis.with_dataset(table=table, edited=edited), analysis.table)


def exclude(
    analysis: Analysis, rows: Indices, excluded: bool | None = None, column: ColumnId | None = None
) -> Analysis:
    """Exclude or restore rows. With None: restore them if all are excluded, else exclude them.

    If `column` is one of several y columns, only its cells in those rows are meant.
    """
    y, before = analysis.settings.columns.y, analysis.excluded
    column = column if len(y) > 1 and column in y else None
    already = before.mask(analysis.table.row_count, column)[rows]
    wanted = not already.all() if excluded is None else excluded
    if (already == wanted).all():
        return analysis
    if column is None:
        return replace(analysis, excluded=before.with_rows(rows, wanted))
    return replace(analysis, excluded=before.with_cells(rows, column, wanted, y))


def set_cells(
    analysis: Analysis, rows: Sequence[int], left: int, block: Sequence[Sequence[str]]
) -> Analysis:
    """Write a block of typed cells, one line to each of `rows`. The table grows to hold it."""
    decimal = decimal_of((text for line in block for text in line), analysis.source.decimal)
    width, table = max(map(len, block), default=0), analysis.table
    if not width:
        return analysis
    if left + width > limits.COLUMNS:
        raise CurvefitError(f"The limit is {limits.COLUMNS:,} columns.")
    for name in table.names[left : left + width]:
        if any(computed.name == name for computed in analysis.dataset.computed):
            raise CurvefitError(f"{name} follows a formula, so its cells cannot be changed.")
    while len(analysis.table.columns) < left + width:
        analysis = add_column(analysis)
    if (extra := max(rows) + 1 - table.row_count) > 0:
        analysis = insert_rows(analysis, table.row_count, extra)
    columns = list(analysis.table.columns)
    for i in range(width):
        cells = {
            row: line[i].strip() for row, line in zip(rows, block, strict=True) if i < len(line)
        }
        columns[left + i] = with_cells(columns[left + i], cells, decimal)
    return _with_table(analysis, Table(tuple(columns)))


def clear_cells(analysis: Analysis, rows: Indices, places: Sequence[int]) -> Analysis:
    """Empty the cells. Those of a computed column follow their formula again at once."""
    columns, chosen = list(analysis.table.columns), np.zeros(analysis.table.row_count, bool)
    chosen[rows] = True
    for place in places:
        columns[place] = moved(columns[place], lambda cells, gap: np.where(chosen, gap, cells))
    return _with_table(analysis, Table(tuple(columns)))


def _with_rows(analysis: Analysis, move: _Move) -> Analysis:
    after = with_rows_moved(analysis, move)
    return _with_table(after.with_dataset(table=analysis.table), after.table)


def with_rows_moved(analysis: Analysis, move: _Move) -> Analysis:
    """`move(cells, gap)` inserts or removes cells. What refers to a row goes where it goes."""
    count = analysis.table.row_count

    def renumbered(rows: Indices) -> Indices:
        marked = np.zeros(count, bool)
        marked[rows] = True
        return np.flatnonzero(move(marked, False))

    amendments = tuple(
        structs.replace(typed, rows=tuple(rows.tolist()))
        for typed in analysis.amendments
        if len(rows := renumbered(np.array(typed.rows)))
    )
    table = Table(tuple(moved(column, move) for column in analysis.table.columns))
    excluded = analysis.excluded.moved(renumbered)
    return replace(analysis.with_dataset(table=table), excluded=excluded, amendments=amendments)


def insert_rows(analysis: Analysis, before: int, how_many: int = 1) -> Analysis:
    if analysis.table.row_count + how_many > limits.ROWS:
        raise CurvefitError(f"The limit is {limits.ROWS:,} rows.")
    return _with_rows(analysis, lambda cells, gap: np.insert(cells, before, np.full(how_many, gap)))


def remove_rows(analysis: Analysis, rows: Indices) -> Analysis:
    return _with_rows(analysis, lambda cells, _: np.delete(cells, rows))


def _free_names(table: Table, stem: str) -> Iterator[str]:
    numbered = (f"{stem} {number}" for number in count(len(table.columns) + 1))
    return (name for name in numbered if name not in table.names)


def add_column(analysis: Analysis) -> Analysis:
    table = analysis.table
    column = Column(next(_free_names(table, "Column")), np.full(table.row_count, np.nan))
    return _with_table(analysis, with_column(table, column))


def add_weight_column(analysis: Analysis) -> Analysis:
    """A column of ones that weights the fit, so that single weights can be typed."""
    table = analysis.table
    name = "Weight" if "Weight" not in table.names else next(_free_names(table, "Weight"))
    table = with_column(table, Column(name, np.ones(table.row_count)))
    return _with_table(analysis, table).with_weighting(kind="column", column=table.columns[-1].id)


def remove_columns(analysis: Analysis, places: Sequence[int]) -> Analysis:
    """A computed column that loses a source keeps its values and no longer follows."""
    gone = [analysis.table.columns[place] for place in places]
    kept = tuple(column for column in analysis.table.columns if column not in gone)
    if not kept:
        raise CurvefitError("The last column cannot be removed.")
    ids, names = {column.id for column in gone}, {column.name for column in gone}
    computed = tuple(c for c in analysis.dataset.computed if not names & {c.name, *sources_of(c)})
    analysis = replace(
        analysis.with_dataset(computed=computed),
        settings=with_columns_replaced(analysis.settings, lambda id: None if id in ids else id),
        excluded=analysis.excluded.without_columns(ids),
    )
    return _with_table(analysis, Table(kept))


def rename_column(analysis: Analysis, place: int, name: str) -> Analysis:
    """Only formulas spell a column's name. All else knows it by its id, which stays."""
    columns = list(analysis.table.columns)
    old = columns[place].name
    if name.strip() == old:
        return analysis
    name = check_new_name(analysis.table, name)
    columns[place] = replace(columns[place], name=name)
    computed = tuple(
        Computed(name if c.name == old else c.name, respelled(c.formula, {old: name}))
        for c in analysis.dataset.computed
    )
    return _with_table(analysis.with_dataset(computed=computed), Table(tuple(columns)))
