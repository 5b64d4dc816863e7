"""The sheets of an xlsx, xls or ods workbook become rows like those of a text file."""

import datetime
import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import msgspec
import numpy as np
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
from curvefit_app.tables.sources.decoding import cleaned
from curvefit_app.tables.sources.merged_cells import fill_merged
from curvefit_app.tables.sources.rows import SourceRow, make_row
from curvefit_app.tables.sources.runs import FEWEST_LINES, packed
from curvefit_app.tables.sources.waiting import awaited
from curvefit_app.tables.sources.workbook_limits import check_sheet_size, check_unpacked_size
from curvefit_app.tables.table import format_value
from curvefit_app.tables.values.numbers import EXACT
from curvefit_app.tables.values.pieces import pieces_of

_BATCH = 5000  # rows
_HAND_MADE = 100_000  # cells; finding the merged ones means reading the sheet again
_TIMES = {datetime.date, datetime.datetime, datetime.time, datetime.timedelta}
# Workbooks count days from one of two dates, and the 1904 system is still met in files from Macs.
_DAY_ZERO = {1900: np.datetime64("1899-12-31"), 1904: np.datetime64("1904-01-01")}


class WorkbookSource:
    """An open workbook. `names` are those of its sheets of cells, hidden ones included."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        with _damage_reported():
            check_unpacked_size(data)
            self._book = _in_background(lambda: CalamineWorkbook.from_filelike(io.BytesIO(data)))
        self._sheets = [m for m in self._book.sheets_metadata if m.typ == SheetTypeEnum.WorkSheet]
        self.names: list[str] = [meta.name for meta in self._sheets]

    def names_to_try(self, wanted: str | None) -> list[str]:
        """The sheet that is asked for, or else the visible ones."""
        if wanted:
            return [_named(wanted, self.names)]
        return [m.name for m in self._sheets if m.visible == SheetVisibleEnum.Visible] or self.names

    def rows(self, name: str) -> list[SourceRow]:
        with _damage_reported():
            check_sheet_size(self._data, name)
            return _sheet_rows(self._book, name)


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


def _sheet_rows(book: CalamineWorkbook, name: str) -> list[SourceRow]:
    cells = _in_background(lambda: book.get_sheet_by_name(name, load_merged_cells=False))
    rows: list[SourceRow] = []
    if cells.start is None:
        return rows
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
    return rows


def _rows(batch: list[list[Any]], line: int) -> list[SourceRow]:
    def split(start: int, stop: int) -> list[SourceRow]:
        return [make_row(line + at, list(map(_text, batch[at]))) for at in range(start, stop)]

    if len(batch) >= FEWEST_LINES:
        columns = [pieces_of(_texts(cells)) for cells in zip(*batch, strict=True)]
        if set(map(len, columns)) == {1}:
            return packed([piece for (piece,) in columns], line, split)
    return split(0, len(batch))


def _texts(cells: Sequence[Any]) -> list[str]:
    """`_text` of each cell. The JSON encoder gives a number's digits far sooner than `repr`."""
    if set(map(type, cells)) != {float}:
        return list(map(_text, cells))
    numbers = msgspec.json.encode(cells).decode()[1:-1]
    texts = (EXACT + numbers.replace(",", "," + EXACT)).split(",")
    sizes = np.abs(np.fromiter(cells, float))
    plain = (sizes >= 1e-4) & (sizes < 1e16) | (sizes == 0)  # the two spell exponents differently
    for at in np.flatnonzero(~plain).tolist():
        texts[at] = _text(cells[at])
    return texts


def _text(cell: Any) -> str:
    if type(cell) in (float, int):
        return EXACT + repr(float(cell))
    if isinstance(cell, str):
        return cleaned(cell).strip()
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        return format_value(cell.total_seconds(), "duration")
    if isinstance(cell, datetime.date) and cell.year in _DAY_ZERO and cell.month == 1:
        # A time of over 24 hours in a clock's format is held as a day in the first January.
        elapsed = np.datetime64(cell) - _DAY_ZERO[cell.year]
        if elapsed >= np.timedelta64(1, "D"):
            return format_value(elapsed / np.timedelta64(1, "s"), "duration")
    return cell.value if isinstance(cell, CellError) else str(cell.isoformat())
