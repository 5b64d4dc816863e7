"""A file that a logger is still writing: its new rows join the table, and all else stays."""

import zlib
from dataclasses import dataclass

import numpy as np

from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.computed import recomputed
from curvefit_app.tables.editing import end_to_end, moved
from curvefit_app.tables.table import Column, Table


class NotGrown(CurvefitError):
    """The file no longer begins with the rows that were read from it."""


@dataclass(frozen=True)
class FileExtent:
    """What a file held when it was read. The table cannot say, as it may have been edited."""

    row_count: int
    checksums: dict[str, tuple[int, int]]  # for each column: without its last row, and with it


def _checksums(column: Column, count: int) -> tuple[int, int]:
    values = np.nan_to_num(column.values[:count], nan=np.inf)  # a NaN has many bit patterns
    most = zlib.crc32(values[:-1].data)
    return most, zlib.crc32(values[-1:].data, most)


def extent_of(analysis: Analysis) -> FileExtent:
    """For a table that is still just what its file holds."""
    table, computed = analysis.table, {each.name for each in analysis.dataset.computed}
    own = (column for column in table.columns if column.name not in computed)
    return FileExtent(table.row_count, {c.id: _checksums(c, table.row_count) for c in own})


def grown(analysis: Analysis, was: FileExtent, fresh: Analysis) -> Analysis:
    """`analysis` with the rows that `fresh`, a later reading of its file, has gained."""
    name, count = fresh.source.name, was.row_count
    columns = {column.id: column for column in fresh.table.columns}
    if fresh.table.row_count < count:
        rows = f"{fresh.table.row_count:,} rows where it had {count:,}"
        raise NotGrown(f"{name} has been cut short or replaced: it has {rows}.")
    now = {id: _checksums(columns[id], count) for id in was.checksums if id in columns}
    same_start = all(id in now and now[id][0] == sums[0] for id, sums in was.checksums.items())
    # The last line may have been half written. It is read again, unless that could undo an edit.
    reread = int(now != was.checksums)
    if not same_start or (reread and analysis.dataset.edited):
        raise NotGrown(f"{name} has been replaced: it no longer begins with the same data.")
    kept, first_new = analysis.table.row_count - reread, count - reread

    def extended(column: Column) -> Column:
        new: Column | int = fresh.table.row_count - first_new
        if column.id in was.checksums:
            new = moved(columns[column.id], lambda cells, _: cells[first_new:])
        return end_to_end(column, [moved(column, lambda cells, _: cells[:kept]), new])

    table = Table(tuple(map(extended, analysis.table.columns)))
    after = analysis.with_dataset(table=table, sources=fresh.dataset.sources)
    return recomputed(after, analysis.table)
