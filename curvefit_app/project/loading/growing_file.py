"""A file that a logger is still writing: its new rows join the table, and all else stays."""

import zlib
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from curvefit_app.arrays import Array, Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import FILE, Source
from curvefit_app.project.editing.computed import recomputed
from curvefit_app.project.editing.edits import with_rows_moved
from curvefit_app.project.several_files.grouping import (
    by_file,
    file_column,
    for_one_file,
    is_by_file,
    is_made_for_files,
    text_column,
)
from curvefit_app.project.several_files.stacking import check_rows, doubt_of_file, matched_columns
from curvefit_app.tables.editing import end_to_end, moved
from curvefit_app.tables.table import Column, ColumnId, Table


class NotGrown(CurvefitError):
    """The file no longer begins with the rows that were read from it."""


@dataclass(frozen=True)
class FileExtent:
    """What a file held when it was read. The table cannot say, as it may have been edited."""

    row_count: int
    checksums: dict[str, tuple[int, int]]  # for each column: without its last row, and with it


def _rows_of(table: Table, source: Source) -> Indices:
    """One file's rows, in a table that may hold several."""
    if (files := file_column(table)) is None:
        return np.arange(table.row_count)
    if files.codes is None or source.label not in files.texts:
        return np.empty(0, np.intp)
    return np.flatnonzero(files.codes == files.texts.index(source.label))


def _values(column: Column, rows: Indices) -> Array:
    return np.nan_to_num(column.values[rows], nan=np.inf)  # a NaN has many bit patterns


def _checksums(column: Column, rows: Indices) -> tuple[int, int]:
    values = _values(column, rows)
    most = zlib.crc32(values[:-1].data)
    return most, zlib.crc32(values[-1:].data, most)


def _read_columns(analysis: Analysis) -> Table:
    """Those that came from files."""
    computed = {each.name for each in analysis.dataset.computed}
    own = (c for c in analysis.table.columns if c.name not in computed)
    return Table(tuple(column for column in own if not is_made_for_files(column.id)))


def extent_of(analysis: Analysis, source: Source) -> FileExtent:
    """For a file whose rows in the table are still just what it holds."""
    rows, columns = _rows_of(analysis.table, source), _read_columns(analysis).columns
    own = (column for column in columns if not np.isnan(column.values[rows]).all())
    return FileExtent(len(rows), {column.id: _checksums(column, rows) for column in own})


def grown(
    analysis: Analysis, place: int, was: FileExtent, fresh: Analysis
) -> tuple[Analysis, FileExtent]:
    """With the rows that `fresh`, a later reading of the file at `place`, has gained."""
    name, count, total = fresh.source.name, was.row_count, fresh.table.row_count
    if total < count:
        rows = f"{total:,} rows where it had {count:,}"
        raise NotGrown(f"{name} has been cut short or replaced: it has {rows}.")
    check_rows(analysis.table.row_count + total - count)
    ids = matched_columns(_read_columns(analysis), fresh)[1]
    columns = {ids[column.id]: column for column in fresh.table.columns}
    now = {id: _checksums(columns[id], np.arange(count)) for id in was.checksums if id in columns}
    same_start = all(id in now and now[id][0] == sums[0] for id, sums in was.checksums.items())
    # The last line may have been half written. It is read again, unless that could undo an edit.
    reread = int(now != was.checksums)
    if not same_start:
        raise NotGrown(f"{name} has been replaced: it no longer begins with the same data.")
    source, sources = analysis.dataset.sources[place], list(analysis.dataset.sources)
    own = _rows_of(analysis.table, source)
    if reread and not _ends_as_read(analysis.table, own, was):
        raise NotGrown(f"The last row read from {name} has changed there, and was edited here.")
    end = int(own[-1]) + 1 if len(own) else analysis.table.row_count

    def extended(column: Column) -> Column:
        new: Column | int = total - count + reread
        if column.id in columns:
            new = moved(columns[column.id], lambda cells, _: cells[count - reread :])
        elif column is file_column(analysis.table):
            new = text_column("", FILE, [source.label], np.zeros(total - count + reread, np.intp))
        before = moved(column, lambda cells, _: cells[: end - reread])
        return end_to_end(column, [before, new, moved(column, lambda cells, _: cells[end:])])

    # The next files' exclusions move down with their rows.
    after = with_rows_moved(
        analysis, lambda cells, gap: np.insert(cells, end, np.full(total - count, gap))
    )
    again = _as_read_again(source, fresh.source, ids) if sources[1:] else fresh.source
    sources[place] = structs.replace(again, cautions=source.cautions)
    table = Table(tuple(map(extended, analysis.table.columns)))
    after = recomputed(after.with_dataset(table=table, sources=tuple(sources)), analysis.table)
    extent = {id: _checksums(column, np.arange(total)) for id, column in columns.items()}
    return by_file(for_one_file(after)) if is_by_file(after) else after, FileExtent(total, extent)


def _ends_as_read(table: Table, rows: Indices, was: FileExtent) -> bool:
    columns = (column for column in table.columns if column.id in was.checksums)
    return all(
        zlib.crc32(_values(c, rows[-1:]).data, was.checksums[c.id][0]) == was.checksums[c.id][1]
        for c in columns
    )


def _as_read_again(old: Source, new: Source, ids: dict[ColumnId, ColumnId]) -> Source:
    """One of several files keeps its label, and the doubts from matching it with the others."""
    doubts = (*old.doubts, *(doubt_of_file(doubt, new, ids) for doubt in new.doubts))
    return structs.replace(new, label=old.label, doubts=tuple(dict.fromkeys(doubts)))
