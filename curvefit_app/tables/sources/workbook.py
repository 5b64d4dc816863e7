"""The sheets of an xlsx, xls or ods workbook become rows like those of a text file."""

import datetime
import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from msgspec import structs
from python_calamine import (
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.progress import Cancelled, checkpoint
from curvefit_app.tables.layout.assembly import assemble
from curvefit_app.tables.layout.finding import find_blocks
from curvefit_app.tables.reading import RAW_LINES, Reading, ReadOptions
from curvefit_app.tables.sources.archive import check_sheet_size, check_unpacked_size
from curvefit_app.tables.sources.decoding import cleaned
from curvefit_app.tables.sources.merged_cells import fill_merged
from curvefit_app.tables.sources.rows import SEPARATOR, Bulk, Parsed, Piece, Row, make_row
from curvefit_app.tables.sources.text import Sheet, sheet_of_text, weight_of, with_cuts
from curvefit_app.tables.sources.waiting import awaited
from curvefit_app.tables.values.cells import format_value
from curvefit_app.tables.values.numbers import EXACT, shown

_BATCH = 1000  # rows
_HAND_MADE = 100_000  # cells; finding the merged ones means reading the sheet again
_TIMES = {datetime.date, datetime.datetime, datetime.time, datetime.timedelta}
_DAY_ZERO = np.datetime64("1899-12-31")
_CONVINCING = 3  # the weight of a table with a header, two columns and three rows


def read_workbook(data: bytes, options: ReadOptions) -> Reading:
    """The sheet that is asked for, or else the first visible one that holds a table."""
    with _damage_reported():
        check_unpacked_size(data)
        book = _in_background(lambda: CalamineWorkbook.from_filelike(io.BytesIO(data)))
    listed = [meta for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
    names = [meta.name for meta in listed]
    visible = [meta.name for meta in listed if meta.visible == SheetVisibleEnum.Visible]
    best: tuple[str, Sheet] | None = None
    for name in [_named(options.sheet, names)] if options.sheet else visible or names:
        with _damage_reported():
            check_sheet_size(data, name)
            sheet = _sheet(book, name, options)
        if best is None or weight_of(sheet) > weight_of(best[1]):
            best = name, sheet
        if weight_of(sheet) >= _CONVINCING and not all(b.is_list_of_settings for b in sheet.blocks):
            break
    if best is None:
        raise CurvefitError("The workbook has no sheet of cells.")
    name, sheet = best
    head = "\n".join("\t".join(map(shown, row.cells)) for row in sheet.rows[:RAW_LINES])
    which = f" ({names.index(name) + 1} of {len(names)})" * (len(names) > 1)
    reading = assemble(sheet, options, f"sheet “{name}”{which}")
    used = structs.replace(reading.used, sheet=name)
    return replace(reading, used=used, sheets=tuple(names), raw_head=head)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (CurvefitError, Cancelled, KeyboardInterrupt):
        raise
    except PasswordError as error:
        raise CurvefitError("The workbook has a password: save a copy without it.") from error
    except BaseException as error:  # a panic in the library's Rust is not an Exception
        raise CurvefitError(
            "This is not a workbook that can be read: it is damaged, too big or of another kind."
        ) from error


def _in_background(work: Any) -> Any:
    pool = ThreadPoolExecutor(1)
    try:
        return awaited(pool.submit(work))
    finally:
        pool.shutdown(wait=False)


def _named(wanted: str, names: Sequence[str]) -> str:
    matches = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    if matches:
        return wanted if wanted in matches else matches[0]
    if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise CurvefitError(f"There is no sheet “{wanted}”: the workbook has {listing(names)}.")


def _sheet(book: CalamineWorkbook, name: str, options: ReadOptions) -> Sheet:
    cells = _in_background(lambda: book.get_sheet_by_name(name, load_merged_cells=False))
    rows: list[Row] = []
    if cells.start is None:
        return Sheet(rows, [])
    source = cells.iter_rows(preserve_errors=True)
    line, total = 1, cells.end[0] + 1
    if total * (cells.end[1] + 1) <= _HAND_MADE:
        with suppress(MergedCellsNotSupported):
            again = _in_background(lambda: book.get_sheet_by_name(name, load_merged_cells=True))
            whole = list(source)
            left = cells.end[1] + 1 - len(whole[-1])  # empty columns that the rows leave out
            ranges = [((a, b - left), (c, d - left)) for (a, b), (c, d) in again.merged_cell_ranges]
            fill_merged(whole, [span for span in ranges if span[0][1] >= 0])
            source = iter(whole)
    while batch := list(islice(source, _BATCH)):
        checkpoint(line / (total + 1))
        rows += _rows(batch, line)
        line += len(batch)
    if cells.width == 1 and not any(row.cell(0).startswith(EXACT) for row in rows):
        # A text file opened with the wrong separator has whole lines in its first column.
        return sheet_of_text("".join(row.cell(0) + "\n" for row in rows), options)
    rows = with_cuts(rows, options)
    mark = options.decimal or "."
    return Sheet(rows, find_blocks(rows, mark), mark)


def _rows(batch: list[list[Any]], line: int) -> list[Row]:
    """Deep in a sheet, a batch of like rows is kept in bulk, apart from its edges."""

    def singly(start: int, stop: int) -> list[Row]:
        return [make_row(line + at, list(map(_text, batch[at]))) for at in range(start, stop)]

    if line == 1 or len(batch) < _BATCH:
        return singly(0, len(batch))
    start, stop = 10, _BATCH - 10
    pieces: list[Piece] = []
    for column in zip(*batch[start:stop], strict=True):
        types = set(map(type, column))
        if types <= {float, int}:
            pieces.append(Parsed(np.array(column, np.float64)))
        elif column.count("") == len(column):
            pieces.append(Parsed.empty(len(column)))
        elif "" not in column and (types == {str} or types <= _TIMES):
            pieces.append(SEPARATOR.join(map(_text, column)))
        else:
            return singly(0, len(batch))
    (run,) = singly(start, start + 1)
    if run.pattern and not {float, int} & set(map(type, batch[start])):
        return singly(0, len(batch))
    run.bulk = Bulk(pieces, range(line + start, line + stop)) if run.pattern else None
    return [*singly(0, start), run, *singly(stop, _BATCH)]


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cleaned(cell).strip()
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float | int):
        return EXACT + repr(float(cell))
    if isinstance(cell, datetime.timedelta):
        return format_value(cell.total_seconds(), "duration")
    if isinstance(cell, datetime.date) and (cell.year, cell.month) == (1900, 1):
        # A time of over 24 hours in a clock's format is held as a day in January 1900.
        return format_value((np.datetime64(cell) - _DAY_ZERO) / np.timedelta64(1, "s"), "duration")
    return cell.value if isinstance(cell, CellError) else str(cell.isoformat())
