"""Files' tables one below another. Columns match by name, and each mismatch is named."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from curvefit_app import limits
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import unused_name
from curvefit_app.project.dataset import FILE, Source
from curvefit_app.project.editing.computed import recomputed
from curvefit_app.project.loading.shape import (
    difference,
    is_known_by_place,
    shape_of,
    unit_difference,
)
from curvefit_app.project.several_files.grouping import (
    by_file,
    file_column,
    for_one_file,
    in_file,
    is_by_file,
    is_made_for_files,
    pair_name,
    text_column,
    with_new_column,
)
from curvefit_app.tables.editing import end_to_end
from curvefit_app.tables.guess.headings import name_and_unit
from curvefit_app.tables.reading import Doubt
from curvefit_app.tables.table import Column, ColumnId, Table

# Tried from the strictest. A column that the user has renamed still has its file's name for an id.
_MATCH_BY: tuple[Callable[[Column], str], ...] = (
    lambda column: column.id,
    lambda column: column.label.casefold(),
    lambda column: name_and_unit(column)[0].strip().casefold(),
)


def check_count(count: int) -> None:
    if count > limits.FILES:
        raise CurvefitError(
            f"That makes {count:,} files; the limit on one plot is {limits.FILES:,}. "
            "A batch takes any number."
        )


def check_rows(count: int) -> None:
    if count > limits.ROWS:
        raise CurvefitError(f"Together the files have more than the limit of {limits.ROWS:,} rows.")


def label_of(source: Source) -> str:
    """What the file's curve is called."""
    return source.label or Path(source.name).stem.strip() or "Typed or pasted"


def stacked(analysis: Analysis, more: Sequence[Analysis]) -> Analysis:
    """With the rows of freshly opened files below its own, so all that was chosen stays put.

    A column that differs between the files is kept, with a doubt that stops it being fitted.
    """
    sources = [*(analysis.dataset.sources or (Source(),)), *(each.source for each in more)]
    check_count(len(sources))
    counts = [each.table.row_count for each in (analysis, *more)]
    check_rows(sum(counts))
    sources, first_new = _labelled(sources), len(sources) - len(more)
    computed = {each.name for each in analysis.dataset.computed}
    parts: dict[ColumnId, dict[int, Column]] = {c.id: {0: c} for c in analysis.table.columns}
    known = Table(tuple(c for c in analysis.table.columns if not is_made_for_files(c.id)))
    for place, each in enumerate(more, 1):
        known, ids = matched_columns(known, each)
        for column in each.table.columns:
            parts.setdefault(ids[column.id], {})[place] = column
        at = first_new + place - 1
        doubts = [doubt_of_file(doubt, each.source, ids) for doubt in each.source.doubts]
        doubts += _mismatches(analysis, each, known, parts, place, computed)
        sources[at] = structs.replace(sources[at], doubts=tuple(doubts))
    had_files = file_column(analysis.table) is not None
    if not had_files:
        parts[FILE] = {0: _named_rows(sources[0], counts[0])}
    for place, source in enumerate(sources[first_new:], 1):
        parts[FILE][place] = _named_rows(source, counts[place])
    models = {column.id: column for column in (*analysis.table.columns, *known.columns)}
    table = Table(tuple(_joined(model, parts[id], counts) for id, model in models.items()))
    table = with_new_column(table, _joined(_named_rows(sources[0], 0), parts[FILE], counts))
    after = recomputed(analysis.with_dataset(table=table, sources=tuple(sources)), analysis.table)
    if not had_files:
        return by_file(_with_work_on_first_file(after, label_of(sources[0])))
    return by_file(for_one_file(after)) if is_by_file(after) else after


def _labelled(sources: list[Source]) -> list[Source]:
    """Two files of one name are still two curves."""
    taken: set[str] = set()
    found = []
    for source in sources:
        label, number = label_of(source), 1
        while label in taken:
            label = f"{label_of(source)} ({(number := number + 1)})"
        taken.add(label)
        found.append(structs.replace(source, label=label))
    return found


def _named_rows(source: Source, count: int) -> Column:
    return text_column("File", FILE, [source.label], np.zeros(count, np.intp))


def matched_columns(known: Table, fresh: Analysis) -> tuple[Table, dict[ColumnId, ColumnId]]:
    """The columns so far with the file's new ones, and the id there of each of its own."""
    ids: dict[ColumnId, ColumnId] = {}
    free = {column.id: column for column in known.columns}
    for key in _MATCH_BY:
        if not (waiting := [column for column in fresh.table.columns if column.id not in ids]):
            break
        alike: dict[str, list[ColumnId]] = {}
        for column in free.values():
            alike.setdefault(key(column), []).append(column.id)
        for column in waiting:
            if len(found := alike.pop(key(column), [])) == 1:
                ids[column.id] = free.pop(found[0]).id
    for column in fresh.table.columns:
        if column.id not in ids:
            id = unused_name(column.id, {each.id for each in known.columns})
            known = with_new_column(known, replace(column, id=id))
            ids[column.id] = known.columns[-1].id
    return known, ids


def doubt_of_file(doubt: Doubt, source: Source, ids: dict[ColumnId, ColumnId]) -> Doubt:
    columns = tuple(ids.get(id, id) for id in doubt.columns)
    return structs.replace(doubt, columns=columns, message=f"{source.name}: {doubt.message}")


def _is_filled(column: Column) -> bool:
    return bool(column.texts) or not np.isnan(column.values).all()


def _mismatches(
    first: Analysis,
    fresh: Analysis,
    known: Table,
    parts: dict[ColumnId, dict[int, Column]],
    place: int,
    computed: set[str],
) -> Iterator[Doubt]:
    name, earlier = fresh.source.name, first.source.name or "the table"
    shapes = (shape_of(each, {n: n for n in each.table.names}) for each in (first, fresh))
    if by_place := difference(*(structs.replace(shape, units={}) for shape in shapes)):
        text = f"{earlier} has {by_place[0]}, but {name} has {by_place[1]}"
        unnamed = tuple(id for id in parts if is_known_by_place(id, parts))
        yield Doubt(unnamed, f"{text}, so columns with no name cannot be matched.")
    for column in known.columns:
        own = parts[column.id]
        if column.name in computed:
            continue
        if place not in own:
            others = listing([c.label for c in fresh.table.columns], 8)
            text = f"{name} has no column “{column.name}”; its columns are {others}."
            yield Doubt((column.id,), text)
        elif len(own) == 1:
            yield Doubt(
                (column.id,), f"{name} has a column “{column.name}”, but {earlier} has none."
            )
        elif _is_filled(own[place]):
            model = next(each for each in own.values() if _is_filled(each))
            if units := unit_difference(model, own[place]):
                yield Doubt((column.id,), f"{earlier} has {units[0]}, but {name} has {units[1]}.")


def _joined(model: Column, parts: dict[int, Column], counts: list[int]) -> Column:
    """One column from each file's part of it. A file that has none gets empty cells."""
    like = next(filter(_is_filled, parts.values()), model)
    pieces = [parts.get(place, count) for place, count in enumerate(counts)]
    return end_to_end(replace(model, kind=like.kind, unit=like.unit), pieces)


def _with_work_on_first_file(analysis: Analysis, label: str) -> Analysis:
    """Unknowns, pins and looks stay with the curves of the one file, which now take its name."""
    choice = analysis.settings.columns

    def renamed(record: Any) -> Any:
        is_for_all = record.group is None and choice.group is not None
        return (
            record if is_for_all else structs.replace(record, group=pair_name(label, record.group))
        )

    treated = tuple(renamed(each) if each.group else each for each in choice.treated)
    unknowns = tuple(map(renamed, analysis.unknowns))
    pins = tuple(structs.replace(pin, key=in_file(label, pin.key)) for pin in analysis.pins)
    looks = tuple(structs.replace(c, key=in_file(label, c.key)) for c in analysis.view.curves)
    hidden = tuple(in_file(label, key) for key in analysis.view.hidden)
    analysis = replace(analysis, unknowns=unknowns, pins=pins).with_settings(treated=treated)
    return analysis.with_view(curves=looks, hidden=hidden)
