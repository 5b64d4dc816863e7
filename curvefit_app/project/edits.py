"""Edits to the table. Each gives a new project that shares the columns it did not touch."""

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
from curvefit_app.project.analysis import Analysis, RowSet
from curvefit_app.project.computed import (
    check_new_name,
    recomputed,
    respelled,
    sources_of,
    with_column,
)
from curvefit_app.project.settings import Computed
from curvefit_app.tables.editing import moved, with_cells
from curvefit_app.tables.table import Column, Table
from curvefit_app.tables.values.typed import decimal_of


def _with_table(analysis: Analysis, table: Table) -> Analysis:
    source = structs.replace(analysis.source, edited=True)
    return recomputed(replace(analysis, table=table, source=source), analysis.table)


def exclude(analysis: Analysis, rows: Indices, excluded: bool | None = None) -> Analysis:
    """Exclude or restore rows. With None: restore them if all are excluded, else exclude them."""
    mask = analysis.excluded.mask(analysis.table.row_count)
    wanted = not mask[rows].all() if excluded is None else excluded
    if (mask[rows] == wanted).all():
        return analysis
    mask[rows] = wanted
    return replace(analysis, excluded=RowSet(np.flatnonzero(mask)))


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
        if any(computed.name == name for computed in analysis.computed):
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


def _with_rows(analysis: Analysis, move: Callable[[NDArray[Any], Any], NDArray[Any]]) -> Analysis:
    excluded = move(analysis.excluded.mask(analysis.table.row_count), False)
    table = Table(tuple(moved(column, move) for column in analysis.table.columns))
    return _with_table(replace(analysis, excluded=RowSet(np.flatnonzero(excluded))), table)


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
    return _with_table(analysis, table).with_weighting(kind="column", column=name)


def remove_columns(analysis: Analysis, places: Sequence[int]) -> Analysis:
    """A computed column that loses a source keeps its values and no longer follows."""
    gone = {analysis.table.names[place] for place in places}
    kept = tuple(column for column in analysis.table.columns if column.name not in gone)
    if not kept:
        raise CurvefitError("The last column cannot be removed.")
    computed = tuple(c for c in analysis.computed if not gone & {c.name, *sources_of(c)})
    analysis = _renamed(replace(analysis, computed=computed), dict.fromkeys(gone))
    return _with_table(analysis, Table(kept))


def rename_column(analysis: Analysis, place: int, name: str) -> Analysis:
    columns = list(analysis.table.columns)
    old = columns[place].name
    if name.strip() == old:
        return analysis
    name = check_new_name(analysis.table, name)
    columns[place] = replace(columns[place], name=name)
    computed = tuple(
        Computed(name if c.name == old else c.name, respelled(c.formula, {old: name}))
        for c in analysis.computed
    )
    analysis = _renamed(replace(analysis, computed=computed), {old: name})
    return _with_table(analysis, Table(tuple(columns)))


def _renamed(analysis: Analysis, changes: dict[str, Any]) -> Analysis:
    """Follow new column names everywhere. A name that maps to None is gone."""

    def each(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(filter(None, (changes.get(name, name) for name in names)))

    def one(name: str | None) -> str | None:
        return name and changes.get(name, name)

    def curve(label: str | None) -> str | None:
        """A curve is called after its y, its group, or both."""
        if label is None or not settings.group or label in settings.y:
            return one(label) or label
        for y in settings.y if len(settings.y) > 1 else ():
            if label.startswith(f"{y}, "):
                return (one(y) or y) + label.removeprefix(y)
        return label

    settings, source = analysis.settings, analysis.source
    doubts = tuple(structs.replace(d, columns=each(d.columns)) for d in source.doubts)
    pins = tuple(
        structs.replace(pin, x=tuple(one(x) or x for x in pin.x), y=one(pin.y) or pin.y)
        for pin in analysis.pins
    )
    unknowns = tuple(structs.replace(u, curve=curve(u.curve)) for u in analysis.unknowns)
    source = structs.replace(source, doubts=doubts)
    analysis = replace(analysis, source=source, pins=pins, unknowns=unknowns)
    analysis = analysis.with_weighting(column=one(settings.fit.weighting.column))
    return analysis.with_settings(x=each(settings.x), y=each(settings.y), group=one(settings.group))
