"""The columns that tell the files of a stacked table apart."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from curvefit_app.arrays import Indices
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import ROW_NUMBER, column_of, name_of
from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.dataset import FILE, Source
from curvefit_app.project.editing.computed import with_column
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.table import Column, ColumnId, Table

_ROW_IN_FILE = f"{FILE} row"


def file_column(table: Table) -> Column | None:
    return next((column for column in table.columns if column.id == FILE), None)


def is_made_for_files(id: ColumnId) -> bool:
    """Whether the column was added when the files were stacked, and so is in none of them."""
    return id.startswith(FILE)


def text_column(name: str, id: ColumnId, texts: Sequence[str], codes: Indices) -> Column:
    values = np.full(len(codes), np.nan)
    return Column(name, values, "text", codes=codes.astype(np.int32), texts=tuple(texts), id=id)


def with_new_column(table: Table, column: Column) -> Table:
    """In place of an earlier one with its id, or else last, under a name that is free."""
    if old := next((c for c in table.columns if c.id == column.id), None):
        return Table(tuple(replace(column, name=c.name) if c is old else c for c in table.columns))
    name, taken = column.name, {name.casefold() for name in table.names}
    while name.casefold() in taken:
        name = f"Source {name[0].lower()}{name[1:]}"
    return with_column(table, replace(column, name=name))


def _pair_id(group: ColumnId) -> ColumnId:
    return f"{FILE} and {group}"


def pair_name(file: str, group: str | None) -> str:
    return file if group is None else f"{file}: {group}"


def in_file(file: str, key: CurveKey) -> CurveKey:
    """The key of a file's curve, once other files are stacked with it."""
    return structs.replace(key, group=pair_name(file, key.group))


def by_file(analysis: Analysis) -> Analysis:
    """Settings for one file, made to serve each: one curve a file, or one for each group in it."""
    table, choice = analysis.table, analysis.settings.columns
    if not (files := file_column(table)):
        return analysis
    rows_of_files, group = groups_of(files)[0], FILE
    # The reference for potency is called by its curve's label, which is about to name the file.
    reference, first = analysis.settings.fit.reference, analysis.source.label
    wanted = (reference or "").strip().casefold()
    if len(choice.y) > 1 and any(name_of(table, y).casefold() == wanted for y in choice.y):
        reference = f"{reference}, {first}"
    if choice.group and choice.group != FILE and (own := column_of(table, choice.group)):
        own_names, own_codes = _numbered(own)
        file_names, file_codes = _numbered(files)
        known = (own_codes >= 0) & (file_codes >= 0)
        pairs, codes = np.unique(
            (file_codes * len(own_names) + own_codes)[known], return_inverse=True
        )
        places = (divmod(pair, len(own_names)) for pair in pairs.tolist())
        if named := [name for name in own_names if name.casefold() == wanted]:
            reference = pair_name(first, reference if reference in named else named[0])
        names = [pair_name(file_names[file], own_names[name]) for file, name in places]
        own_codes[known], own_codes[~known] = codes, -1
        group = _pair_id(own.id)
        table = with_new_column(table, text_column(f"File and {own.name}", group, names, own_codes))
    if ROW_NUMBER in choice.x:  # the table's own row numbers run on from file to file
        numbers = np.full(table.row_count, np.nan)
        for rows in rows_of_files.values():
            numbers[rows] = np.arange(1, len(rows) + 1)
        table = with_new_column(table, Column("Row in file", numbers, id=_ROW_IN_FILE))
    x = tuple(_ROW_IN_FILE if id == ROW_NUMBER else id for id in choice.x)
    fit = structs.replace(analysis.settings.fit, reference=reference)
    return analysis.with_dataset(table=table).with_settings(x=x, group=group, fit=fit)


def _numbered(column: Column) -> tuple[list[str], Indices]:
    """The column's groups, and each row's place among them; −1 for an empty cell."""
    groups, codes = groups_of(column)[0], np.full(len(column.values), -1, np.intp)
    for place, rows in enumerate(groups.values()):
        codes[rows] = place
    return list(groups), codes


def is_by_file(analysis: Analysis) -> bool:
    return is_made_for_files(analysis.settings.columns.group or "")


def for_one_file(analysis: Analysis) -> Analysis:
    """The reverse of `by_file`, for its settings: those that any one of the files would have."""
    choice = analysis.settings.columns
    within = {FILE: None} | {_pair_id(column.id): column.id for column in analysis.table.columns}
    x = tuple(ROW_NUMBER if id == _ROW_IN_FILE else id for id in choice.x)
    group = within.get(choice.group or "", choice.group)
    fit, first = analysis.settings.fit, analysis.source.label
    if fit.reference and is_by_file(analysis):
        alone = fit.reference.removeprefix(pair_name(first, "")).removesuffix(f", {first}")
        fit = structs.replace(fit, reference=alone)
    return analysis.with_settings(columns=structs.replace(choice, x=x, group=group), fit=fit)


def holds_file(analysis: Analysis, group: str | None, source: Source) -> bool:
    """Whether the group's curve may have rows from this file."""
    is_one_a_file = analysis.settings.columns.group == FILE
    return not is_one_a_file or group == source.label
