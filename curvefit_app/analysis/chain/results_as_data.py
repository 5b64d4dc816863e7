"""An outcome's results as columns of data, one row a curve, beside what is known of each curve."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvefit_app.analysis.chain.trend import FLAG
from curvefit_app.analysis.curve_table import CurveRow, CurveTable, curve_table
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.arrays import Indices
from curvefit_app.progress import checkpoint
from curvefit_app.project.columns import unused_name
from curvefit_app.project.dataset import FILE
from curvefit_app.project.plate.mapping import columns_for, map_of
from curvefit_app.project.plate.places import well_places
from curvefit_app.project.several_files.dates import moments_of
from curvefit_app.project.several_files.grouping import is_made_for_files, text_column
from curvefit_app.tables.editing import moved
from curvefit_app.tables.plates.wells import WELL
from curvefit_app.tables.table import Column, ColumnId

RUN, DATE, OUTPUT = "Run", "Date", "Output"


@dataclass(frozen=True)
class ResultColumns:
    rows: tuple[CurveRow, ...]
    about: tuple[Column, ...]  # which curve it is, and what the map or the files say of it
    values: tuple[Column, ...]  # the answers first, each with its error


def result_columns(outcome: Outcome) -> ResultColumns:
    table = curve_table(outcome)
    values = tuple(_values(table))
    about = [*_of_groups(outcome, table.rows), *_of_outputs(outcome, table.rows)]
    files = next((column for column in about if column.id == FILE), None)
    if files:
        about = [files, *_of_files(outcome, files), *(c for c in about if c is not files)]
    return ResultColumns(table.rows, tuple(named_apart(about, values)), values)


def named_apart(columns: Sequence[Column], others: Sequence[Column]) -> Iterator[Column]:
    """The columns, with names and ids that neither they nor the `others` share."""
    names, ids = {c.name for c in others}, {c.id for c in others}
    for column in columns:
        names.add(name := unused_name(column.name, names))
        ids.add(id := unused_name(column.id, ids))
        yield replace(column, name=name, id=id)


def cells_at(rows: Indices, cells: NDArray[Any], gap: Any) -> NDArray[Any]:
    """The cells in these rows, and `gap` for each −1."""
    found = np.full(len(rows), gap, cells.dtype)
    found[rows >= 0] = cells[rows[rows >= 0]]
    return found


def at_rows(column: Column, rows: Indices) -> Column:
    """A short column of these rows, which keeps only the texts that they hold."""
    column = moved(column, partial(cells_at, rows))
    if column.codes is None:
        return column
    words = _words(column.name, [column.text_at(row) or "" for row in range(len(rows))])
    return replace(column, codes=words.codes, texts=words.texts)


def _words(name: str, cells: Sequence[str]) -> Column:
    codes = {text: code for code, text in enumerate(dict.fromkeys(filter(None, cells)))}
    return text_column(
        name, name, list(codes), np.array([codes.get(c, -1) for c in cells], np.intp)
    )


def _values(table: CurveTable) -> Iterator[Column]:
    """An undetermined value becomes text, such as “> 100”, so that it cannot be fitted."""
    columns = []
    for value in table.columns:
        found = [row.values.get(value.name) for row in table.rows]
        numbers = table.numbers(value.name)
        numbers[np.isinf(numbers)] = np.nan
        errors = np.array([each.se if each else np.nan for each in found], float)
        errors[np.isnan(numbers) | np.isinf(errors)] = np.nan
        column = Column(value.label, numbers, unit=value.unit)
        if (words := _words("", [each.instead if each else "" for each in found])).texts:
            column = replace(column, codes=words.codes, texts=words.texts)
        columns += [column, Column(f"{value.label} SE", errors, unit=value.unit)]
    explained = np.array([row.r_squared for row in table.rows], float)
    columns.append(Column("R²", np.where(np.isfinite(explained), explained, np.nan)))
    columns.append(_words(FLAG, [row.flag for row in table.rows]))
    return named_apart(columns, ())


def _of_outputs(outcome: Outcome, rows: Sequence[CurveRow]) -> Iterator[Column]:
    """Where the curves are columns: each one's name or, in a kinetic read, its well and map."""
    analysis = outcome.analysis
    if len({row.key.y for row in rows}) < 2:
        return
    places = well_places(analysis.table)
    well_of = {id: well for well, id in places.columns.items()} if places else {}
    wells = [well_of.get(row.key.y) for row in rows]
    if not all(wells):
        yield _words(OUTPUT, [row.result.curve.y_name for row in rows])
    if any(wells):
        yield _words(WELL, [well.name if well else "" for well in wells])
        if plate_map := map_of(analysis):
            yield from columns_for(plate_map, wells)


def _of_groups(outcome: Outcome, rows: Sequence[CurveRow]) -> Iterator[Column]:
    """The table's columns that are constant within each group, and each group's first date."""
    choice, groups = outcome.analysis.settings.columns, outcome.samples.groups
    if not choice.group:
        return
    own_rows = {name: own for name, own in groups.items() if own is not None}
    for column in outcome.analysis.table.columns:
        checkpoint()
        is_made = is_made_for_files(column.id) and column.id != FILE
        is_fitted = column.id in (*choice.x, *choice.y) and column.kind != "datetime"
        if is_made or is_fitted:
            continue
        if telling := _representative_rows(column, own_rows):
            yield at_rows(column, np.array([telling[row.key.group] for row in rows], np.intp))


def _representative_rows(
    column: Column, groups: dict[str | None, Indices]
) -> dict[str | None, int]:
    """A row of each group, or −1 where all its cells are empty. Nothing if any group varies."""
    found = {}
    for name, rows in groups.items():
        numbered = rows[~np.isnan(column.values[rows])]
        worded = rows[:0] if column.codes is None else rows[column.codes[rows] >= 0]
        if len(numbered):
            numbers = column.values[numbered]
            if column.kind != "datetime" and (len(worded) or numbers.min() < numbers.max()):
                return {}
            found[name] = int(numbered[numbers.argmin()])
        elif column.codes is not None and len(worded):
            if len({column.texts[code].strip() for code in np.unique(column.codes[worded])}) > 1:
                return {}
            found[name] = int(worded[0])
        else:
            found[name] = -1
    return found if max(found.values()) >= 0 else {}


def _of_files(outcome: Outcome, files: Column) -> Iterator[Column]:
    sources = outcome.analysis.dataset.sources
    place_of = {source.label: place for place, source in enumerate(sources)}
    places = [place_of.get(files.written(row), -1) for row in range(len(files.values))]
    yield at_rows(Column(RUN, np.arange(1.0, len(sources) + 1)), np.array(places))
    if moments := moments_of([source.date for source in sources]):
        yield at_rows(Column(DATE, np.array(moments), "datetime"), np.array(places))


def ids_of(columns: Sequence[Column]) -> tuple[ColumnId, ...]:
    return tuple(column.id for column in columns)
