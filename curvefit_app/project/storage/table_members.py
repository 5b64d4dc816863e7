"""A table in a project's archive: each column's raw numbers, and its texts."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Annotated

import msgspec
import numpy as np

from curvefit_app.arrays import blocks
from curvefit_app.fitting.spec import Record
from curvefit_app.progress import checkpoint
from curvefit_app.project.storage.archive import entry_of, read_array, write_array, write_member
from curvefit_app.project.storage.json_format import json_bytes, require
from curvefit_app.project.storage.validation import check_size
from curvefit_app.tables.table import Column, ColumnId, Kind, Table

Count = Annotated[int, msgspec.Meta(ge=0)]

_TEXTS_A_LINE = 4096  # so that no single call holds the interpreter for long
_LONGEST_SPELLING = 2000  # bytes; the reader takes nothing longer for a number


class ColumnEntry(Record, frozen=True):
    """What the manifest says of a column."""

    name: str
    kind: Kind
    unit: str = ""
    has_codes: bool = False
    text_count: Count = 0
    id: ColumnId = ""  # if it is not the name
    has_decimals: bool = False
    spelling_bytes: Count = 0  # the width of each cell's spelling


def to_save(table: Table) -> tuple[Table, tuple[ColumnEntry, ...]]:
    columns = tuple(map(_without_spare_texts, table.columns))
    return Table(columns), tuple(
        ColumnEntry(
            c.name,
            c.kind,
            c.unit,
            c.codes is not None,
            len(c.texts),
            "" if c.id == c.name else c.id,
            c.decimals is not None,
            0 if c.spellings is None else c.spellings.itemsize,
        )
        for c in columns
    )


def _without_spare_texts(column: Column) -> Column:
    """What was typed over or removed must not linger in the file."""
    if column.codes is None:
        return replace(column, texts=())
    used = np.zeros(len(column.texts) + 1, bool)
    used[column.codes] = True
    if used[:-1].all():
        return column
    places = np.r_[used[:-1].cumsum() - 1, -1].astype(np.int32)
    return replace(column, codes=places[column.codes], texts=tuple(compress(column.texts, used)))


def write_table(archive: zipfile.ZipFile, folder: str, table: Table) -> None:
    for i, column in enumerate(table.columns):
        checkpoint(i / len(table.columns))
        stem = f"{folder}columns/{i}"
        write_array(archive, f"{stem}.f64", column.values, "<f8")
        if column.codes is not None:
            write_array(archive, f"{stem}.i32", column.codes, "<i4")
        if column.decimals is not None:
            write_array(archive, f"{stem}.i8", column.decimals, "i1")
        if column.spellings is not None:
            write_array(archive, f"{stem}.utf8", column.spellings, column.spellings.dtype.str)
        if column.texts:
            parts = blocks(len(column.texts), _TEXTS_A_LINE)
            write_member(archive, f"{stem}.jsonl", (json_bytes(column.texts[p]) for p in parts))


def check_entries(entries: Sequence[ColumnEntry], row_count: int) -> None:
    """Refuse a table that is too large before any memory is taken for it."""
    row_bytes = sum(8 + 4 * e.has_codes + e.has_decimals + e.spelling_bytes for e in entries)
    check_size(row_count, len(entries), row_count * row_bytes)
    require(all(e.spelling_bytes <= _LONGEST_SPELLING for e in entries), "a number is too long")
    most = max((entry.text_count for entry in entries), default=0)
    require(most <= row_count, "a column has more texts than cells")


def read_table(
    archive: zipfile.ZipFile, folder: str, entries: Sequence[ColumnEntry], count: int
) -> Table:
    columns = []
    for i, entry in enumerate(entries):
        checkpoint(i / len(entries))
        stem = f"{folder}columns/{i}"
        values = read_array(archive, f"{stem}.f64", "<f8", count)
        codes = read_array(archive, f"{stem}.i32", "<i4", count) if entry.has_codes else None
        texts = _texts(archive, f"{stem}.jsonl", entry.text_count)
        column = Column(entry.name, values, entry.kind, entry.unit, codes, texts, id=entry.id)
        if entry.has_decimals:
            column = replace(column, decimals=read_array(archive, f"{stem}.i8", "i1", count))
        if width := entry.spelling_bytes:
            spellings = read_array(archive, f"{stem}.utf8", f"S{width}", count)
            column = replace(column, spellings=spellings)
        columns.append(column)
    return Table(tuple(columns))


def _texts(archive: zipfile.ZipFile, name: str, count: int) -> tuple[str, ...]:
    texts: list[str] = []
    if count:
        with archive.open(entry_of(archive, name)) as member:
            for line in io.BufferedReader(member, 2**20):  # type: ignore[type-var]
                checkpoint()
                texts += msgspec.convert(json.loads(line), list[str])
                require(len(texts) <= count, f"{name} has the wrong length")
    require(len(texts) == count, f"{name} is cut short")
    return tuple(texts)
