"""Edits to the table. Each gives a new project that shares the columns it did not touch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from curvefit_app import limits
from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import checkpoint
from curvefit_app.project.analysis import Project, RowSet
from curvefit_app.project.computed import (
    check_new_name,
    recomputed,
    respelled,
    sources_of,
    with_column,
)
from curvefit_app.project.settings import Computed
from curvefit_app.tables.table import Column, Kind, Table
from curvefit_app.tables.values.cells import parse_cell
from curvefit_app.tables.values.typed import decimal_of

_TELLING_CELLS = 5  # a pasted column may begin with its name and unit


def _with_table(project: Project, table: Table) -> Project:
    source = structs.replace(project.source, edited=True)
    return recomputed(replace(project, table=table, source=source), project.table)


def exclude(project: Project, rows: Indices, excluded: bool | None = None) -> Project:
    """Exclude or restore rows. With None: restore them if all are excluded, else exclude them."""
    mask = project.excluded.mask(project.table.row_count)
    wanted = not mask[rows].all() if excluded is None else excluded
    if (mask[rows] == wanted).all():
        return project
    mask[rows] = wanted
    return replace(project, excluded=RowSet(np.flatnonzero(mask)))


def set_cells(
    project: Project, rows: Sequence[int], left: int, block: Sequence[Sequence[str]]
) -> Project:
    """Write a block of typed cells, one line to each of `rows`. The table grows to hold it."""
    decimal = decimal_of((text for line in block for text in line), project.source.decimal)
    width, table = max(map(len, block), default=0), project.table
    if not width:
        return project
    if left + width > limits.COLUMNS:
        raise CurvefitError(f"The limit is {limits.COLUMNS:,} columns.")
    for name in table.names[left : left + width]:
        if any(computed.name == name for computed in project.computed):
            raise CurvefitError(f"{name} follows a formula, so its cells cannot be changed.")
    while len(project.table.columns) < left + width:
        project = add_column(project)
    if (extra := max(rows) + 1 - table.row_count) > 0:
        project = insert_rows(project, table.row_count, extra)
    columns = list(project.table.columns)
    for i in range(width):
        cells = {
            row: line[i].strip() for row, line in zip(rows, block, strict=True) if i < len(line)
        }
        columns[left + i] = _written(columns[left + i], cells, decimal)
    return _with_table(project, Table(tuple(columns)))


def _written(column: Column, cells: dict[int, str], decimal: str) -> Column:
    kind, values = column.kind, column.values.copy()
    codes = np.full(len(values), -1, np.int32) if column.codes is None else column.codes.copy()
    values[list(cells)], codes[list(cells)] = np.nan, -1
    if np.isnan(values).all():  # no other value depends on the kind, so these cells may choose it
        kinds: tuple[Kind, ...] = (kind, "number", "datetime", "duration")
        firsts = islice(filter(None, cells.values()), _TELLING_CELLS)
        fitting = (k for t in firsts for k in kinds if parse_cell(t, k, decimal) is not None)
        kind = next(fitting, kind)
    code_of = {text: code for code, text in enumerate(column.texts)}
    texts = list(column.texts)
    for done, (row, text) in enumerate(cells.items()):
        if not done % 4096:
            checkpoint()
        if (value := parse_cell(text, kind, decimal)) is not None:
            values[row] = value
        elif text:
            if text not in code_of:
                code_of[text] = len(texts)
                texts.append(text)
            codes[row] = code_of[text]
    if not (written := np.count_nonzero(codes >= 0)):
        return Column(column.name, values, "number" if kind == "text" else kind, column.unit)
    if kind in ("number", "text"):
        kind = "number" if np.count_nonzero(np.isfinite(values)) >= written else "text"
    return Column(column.name, values, kind, column.unit, codes, tuple(texts))


def clear_cells(project: Project, rows: Indices, places: Sequence[int]) -> Project:
    """Empty the cells. Those of a computed column follow their formula again at once."""
    columns, chosen = list(project.table.columns), np.zeros(project.table.row_count, bool)
    chosen[rows] = True
    for place in places:
        columns[place] = _moved(columns[place], lambda cells, gap: np.where(chosen, gap, cells))
    return _with_table(project, Table(tuple(columns)))


def _moved(column: Column, move: Callable[[NDArray[Any], Any], NDArray[Any]]) -> Column:
    """The column after `move(cells, what an empty cell holds)`."""
    codes = None if column.codes is None else move(column.codes, -1)
    return replace(column, values=move(column.values, np.nan), codes=codes)


def _with_rows(project: Project, move: Callable[[NDArray[Any], Any], NDArray[Any]]) -> Project:
    excluded = move(project.excluded.mask(project.table.row_count), False)
    table = Table(tuple(_moved(column, move) for column in project.table.columns))
    return _with_table(replace(project, excluded=RowSet(np.flatnonzero(excluded))), table)


def insert_rows(project: Project, before: int, how_many: int = 1) -> Project:
    if project.table.row_count + how_many > limits.ROWS:
        raise CurvefitError(f"The limit is {limits.ROWS:,} rows.")
    return _with_rows(project, lambda cells, gap: np.insert(cells, before, np.full(how_many, gap)))


def remove_rows(project: Project, rows: Indices) -> Project:
    return _with_rows(project, lambda cells, _: np.delete(cells, rows))


def _free_names(table: Table, stem: str) -> Iterator[str]:
    numbered = (f"{stem} {number}" for number in count(len(table.columns) + 1))
    return (name for name in numbered if name not in table.names)


def add_column(project: Project) -> Project:
    table = project.table
    column = Column(next(_free_names(table, "Column")), np.full(table.row_count, np.nan))
    return _with_table(project, with_column(table, column))


def add_weight_column(project: Project) -> Project:
    """A column of ones that weights the fit, so that single weights can be typed."""
    table = project.table
    name = "Weight" if "Weight" not in table.names else next(_free_names(table, "Weight"))
    table = with_column(table, Column(name, np.ones(table.row_count)))
    return _with_table(project, table).with_weighting(kind="column", column=name)


def remove_columns(project: Project, places: Sequence[int]) -> Project:
    """A computed column that loses a source keeps its values and no longer follows."""
    gone = {project.table.names[place] for place in places}
    kept = tuple(column for column in project.table.columns if column.name not in gone)
    if not kept:
        raise CurvefitError("The last column cannot be removed.")
    computed = tuple(c for c in project.computed if not gone & {c.name, *sources_of(c)})
    project = _renamed(replace(project, computed=computed), dict.fromkeys(gone))
    return _with_table(project, Table(kept))


def rename_column(project: Project, place: int, name: str) -> Project:
    columns = list(project.table.columns)
    old = columns[place].name
    if name.strip() == old:
        return project
    name = check_new_name(project.table, name)
    columns[place] = replace(columns[place], name=name)
    computed = tuple(
        Computed(name if c.name == old else c.name, respelled(c.formula, {old: name}))
        for c in project.computed
    )
    project = _renamed(replace(project, computed=computed), {old: name})
    return _with_table(project, Table(tuple(columns)))


def _renamed(project: Project, changes: dict[str, Any]) -> Project:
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

    settings, source = project.settings, project.source
    doubts = tuple(structs.replace(d, columns=each(d.columns)) for d in source.doubts)
    pins = tuple(
        structs.replace(pin, x=tuple(one(x) or x for x in pin.x), y=one(pin.y) or pin.y)
        for pin in project.pins
    )
    unknowns = tuple(structs.replace(u, curve=curve(u.curve)) for u in project.unknowns)
    source = structs.replace(source, doubts=doubts)
    project = replace(project, source=source, pins=pins, unknowns=unknowns)
    project = project.with_weighting(column=one(settings.fit.weighting.column))
    return project.with_settings(x=each(settings.x), y=each(settings.y), group=one(settings.group))
