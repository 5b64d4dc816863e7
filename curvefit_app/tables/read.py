"""Read a file or pasted text into a table.

`sources` turns bytes into rows, `layout` finds the tables among them, and `values` converts the
cells of the chosen one, which `assembly` puts together. `plates` rebuilds grids of wells.
"""

import csv
import hashlib
import io
import os
import re
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from msgspec import structs

from curvefit_app import limits
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import checkpoint
from curvefit_app.tables.assembly import check_columns, check_rows
from curvefit_app.tables.layout.dialects import layout_of_sample
from curvefit_app.tables.layout.finding import best_candidate, find_candidates
from curvefit_app.tables.layout.sheet import SheetLayout, with_cuts
from curvefit_app.tables.plates.grids import may_hold_grids
from curvefit_app.tables.plates.layout_sheets import names_a_layout
from curvefit_app.tables.plates.reading import assemble_with_plates, describe_sheet
from curvefit_app.tables.reading import RAW_LINES, Reading, ReadOptions
from curvefit_app.tables.sheets import Scanner, best_sheet, sound_sheets
from curvefit_app.tables.sources.chunks import CHUNK, chunks_of, rows_of
from curvefit_app.tables.sources.decoding import (
    cleaned,
    encoding_of,
    text_stream,
    without_end_padding,
)
from curvefit_app.tables.sources.jcamp import is_jcamp, spectrum_rows
from curvefit_app.tables.sources.rows import SourceRow, count_lines, expanded
from curvefit_app.tables.values.numbers import EXACT, shown
from curvefit_app.tables.values.patterns import value_pattern

if TYPE_CHECKING:
    from curvefit_app.tables.sources.workbook import WorkbookSource

_HEAD = 2**18  # characters from which the way to split lines is chosen
_PREAMBLE = 400  # lines with a value that may prove to be no part of the table
_MOST_PROSE = 200_000  # lines with no value
_SMALL_WORKBOOK = 300_000  # bytes, up to which every sheet is searched for a title
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SOFTMAX_HEADING = re.compile(r"\b(?:Time|Plate)Format\b")
_GUESS = ReadOptions()


@dataclass(frozen=True)
class _Scan:
    """A source's rows and tables, before any cell is converted."""

    layout: SheetLayout
    source: str  # as the summary names it
    head: str  # the first lines, as they are
    used: ReadOptions  # the options, with the encoding or the sheet filled in
    sheets: tuple[str, ...] = ()
    other_sheets: tuple[str, ...] = ()
    layouts: Mapping[str, SheetLayout] = field(default_factory=dict)  # the sheets with plate maps
    sheet_titles: Callable[[], Mapping[str, str]] = dict


def read_file(path: Path, options: ReadOptions = _GUESS) -> Reading:
    """Read a text file or a workbook, whatever its extension."""
    with _failures_reported(path):
        scan, sha256 = _scan_file(path, options)  # its bytes are freed before the columns are made
        return _assembled(scan, options, sha256)


def read_text(text: str, options: ReadOptions = _GUESS) -> Reading:
    """Read text pasted from a spreadsheet or an editor."""
    _check_size(len(text))
    layout, head = _scan_text(text.encode(errors="replace"), "utf-8", options)
    # Pasted text is whole even when no line end follows it.
    layout = replace(layout, ends_mid_line=False)
    used = structs.replace(options, encoding=None)
    return _assembled(_Scan(layout, "pasted text", head, used), options)


def _assembled(scan: _Scan, options: ReadOptions, sha256: str = "") -> Reading:
    # SoftMax Pro's text writes 0:30 for half a minute, even under the heading hh:mm:ss.
    if not (options.clock or scan.sheets) and _SOFTMAX_HEADING.search(scan.head):
        options = structs.replace(options, clock="m:ss")
    reading = assemble_with_plates(scan.layout, options, scan.source, scan.layouts)
    return replace(
        reading,
        used=structs.replace(reading.used, encoding=scan.used.encoding, sheet=scan.used.sheet),
        raw_head=scan.head,
        sha256=sha256,
        sheets=scan.sheets,
        other_sheets=scan.other_sheets,
        sheet_titles=scan.sheet_titles,
    )


def text_of_file(path: Path) -> str:
    """A file's whole text, with no search for a table. A workbook's sheet is joined by tabs."""
    with _failures_reported(path):
        data = _bytes_of(path)
        if data.startswith(_WORKBOOK_STARTS):
            out = io.StringIO()
            rows = list(expanded(_scan_workbook(data, _GUESS).layout.rows))
            commas = any(re.search(r"\d,\d", cell) for row in rows for cell in row.cells)
            writer = csv.writer(out, delimiter="\t", lineterminator="\n")
            line = 0
            for row in rows:
                writer.writerows([[]] * (row.line - line - 1))  # a run leaves out blank rows
                writer.writerow(
                    _unmistakable(cell) if commas else shown(cell) for cell in row.cells
                )
                line = row.line
            return out.getvalue()
        data = without_end_padding(data)
        text = cleaned(text_stream(data, encoding_of(data)).read())
        _refuse_markup(text[:_HEAD])
        return text


def _unmistakable(cell: str) -> str:
    """Beside a text cell such as 0,8, a sheet's number 1.234 would be taken for 1234."""
    return shown(cell) + "0" if re.fullmatch(EXACT + r"-?\d{1,3}\.\d{3}", cell) else shown(cell)


@contextmanager
def _failures_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise CurvefitError(
            f"Cannot open {path}: another program, such as Excel or the instrument's, has locked "
            "it, or you may not read it. Close it there, or open a copy."
        ) from error
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise CurvefitError(f"Cannot open {path}: {reason}.") from error
    except MemoryError as error:
        raise CurvefitError(f"There is not enough memory to read {path.name}.") from error
    except UnicodeError as error:
        raise CurvefitError(f"The file is not in that encoding: {error}.") from error


def _refuse_markup(head: str) -> None:
    if head.lstrip()[:14].lower().startswith(("<?xml", "<html", "<!doctype", "<table", "%pdf")):
        raise CurvefitError(
            "This is a web page, an XML file or a PDF, not a table: save the data as CSV or xlsx."
        )


def _bytes_of(path: Path) -> bytes:
    if path.is_dir():
        raise CurvefitError(f"{path} is a folder, not a file.")
    _check_size(size := path.stat().st_size)
    with path.open("rb") as file:
        parts = [file.read(size)]
        while block := file.read(_HEAD):  # a pipe has no size, and a log may have grown
            parts.append(block)
            _check_size(size := size + len(block))
            checkpoint()
    return b"".join(parts)


def _check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise CurvefitError(f"The file is larger than the limit of {limits.FILE_BYTES / 1e9:g} GB.")


def _scan_file(path: Path, options: ReadOptions) -> tuple[_Scan, str]:
    """The file's rows and tables, and the SHA-256 of its bytes."""
    data = _bytes_of(path)
    scan = _scan_workbook if data.startswith(_WORKBOOK_STARTS) else _scan_text_file
    if len(data) < CHUNK:  # hashed in less time than a thread takes to start
        return scan(data, options), hashlib.sha256(data).hexdigest()
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(hashlib.sha256, data)
        return scan(data, options), digest.result().hexdigest()


def _scan_text_file(data: bytes, options: ReadOptions) -> _Scan:
    data = without_end_padding(data)
    encoding = text_stream(b"", options.encoding or encoding_of(data)).encoding
    layout, head = _scan_text(data, encoding, options)
    name = encoding.upper().removesuffix("-SIG").replace("CP125", "Windows-125")
    source = f"{name}, JCAMP-DX" if layout.unpacked else name
    return _Scan(layout, source, head, structs.replace(options, encoding=encoding))


def _scan_text(data: bytes, encoding: str, options: ReadOptions) -> tuple[SheetLayout, str]:
    """The text's rows and tables, and its first lines as they are."""
    head = next(chunks_of(text_stream(data, encoding), _HEAD), b"").decode()
    _refuse_markup(head)
    lines = head.removesuffix("\n").split("\n", RAW_LINES)[:RAW_LINES]
    top = "\n".join(lines)
    if is_jcamp(head):
        points = with_cuts(spectrum_rows(cleaned(text_stream(data, encoding).read())), options)
        sheet = SheetLayout(points, find_candidates(points, "."), unpacked=True)
        return sheet, top
    sample = layout_of_sample(head.removesuffix("\n"), options)
    assert sample.dialect
    if sample.candidates and len(data) > CHUNK:  # a small file may hold spectra written across
        check_columns(best_candidate(sample.candidates).profile.width)
    stream, last = text_stream(data, encoding), b"\n"

    def chunks() -> Iterator[bytes]:
        nonlocal last
        # Each chunk costs some time for every column, so long lines want long chunks.
        size = min(8 * CHUNK, max(CHUNK, CHUNK * len(top) // len(lines) // 1000))
        for chunk in chunks_of(stream, size):
            checkpoint(cast("BinaryIO", stream.buffer).tell() / len(data))
            last = chunk[-1:] or last
            yield chunk

    rows: list[SourceRow] = []
    valued = prose = 0
    with closing(rows_of(chunks(), sample.dialect)) as parts:
        for part in parts:
            rows += part
            valued += count_lines(row for row in part if value_pattern(row.pattern))
            prose += sum(not value_pattern(row.pattern) for row in part if row.pattern)
            check_rows(valued - _PREAMBLE)
            if prose > _MOST_PROSE + valued:
                raise CurvefitError("No table was found: the file is nearly all words.")
    rows = with_cuts(rows, options)
    # A short file is its own sample, and a batch of them would spend much of its time here.
    content = attrgetter("line", "cells", "text", "run")
    if len(rows) == len(sample.rows) and [*map(content, rows)] == [*map(content, sample.rows)]:
        rows, candidates = list(sample.rows), sample.candidates  # its headers are among its rows
    else:
        candidates = find_candidates(rows, sample.mark)
    sheet = replace(sample, rows=rows, candidates=candidates, ends_mid_line=last != b"\n")
    return sheet, top


def _scan_workbook(data: bytes, options: ReadOptions) -> _Scan:
    """The sheet that is asked for, or else the visible one with the best table."""
    book, scan = _opened_workbook(data, options)
    name, layout, passed = best_sheet(book.names_to_try(options.sheet), scan)
    others = [other for other in book.names_to_try(None) if other not in {name, *passed}]
    first_rows = islice(expanded(layout.rows), RAW_LINES)
    maps = [other for other in others if names_a_layout(other) and not names_a_layout(name)]
    names = book.names
    which = f" ({names.index(name) + 1} of {len(names)})" if len(names) > 1 else ""
    return _Scan(
        layout,
        f"sheet “{name}”{which}",
        "\n".join("\t".join(map(shown, row.cells)) for row in first_rows),
        structs.replace(options, sheet=name),
        tuple(names),
        tuple(others),
        sound_sheets(maps, scan) if maps and may_hold_grids(layout.rows) else {},
        partial(_sheet_titles, data) if names[1:] and len(data) <= _SMALL_WORKBOOK else dict,
    )


def _opened_workbook(data: bytes, options: ReadOptions) -> tuple["WorkbookSource", Scanner]:
    from curvefit_app.tables.sources.workbook import WorkbookSource

    book = WorkbookSource(data)
    return book, lambda name: _scan_sheet(book.rows(name), options)


@lru_cache(maxsize=1)  # the window asks again for each sheet that is chosen
def _sheet_titles(data: bytes) -> dict[str, str]:
    book, scan = _opened_workbook(data, _GUESS)
    return {name: describe_sheet(sheet) for name, sheet in sound_sheets(book.names, scan).items()}


def _scan_sheet(rows: list[SourceRow], options: ReadOptions) -> SheetLayout:
    if rows and all(len(row.cells) == 1 and not row.cell(0).startswith(EXACT) for row in rows):
        # A text file opened with the wrong separator has whole lines in its first column.
        text = "".join(shown(cell) + "\n" for row in rows for cell in row.column(0))
        return _scan_text(text.encode(errors="replace"), "utf-8", options)[0]
    rows, mark = with_cuts(rows, options), options.decimal or "."
    return SheetLayout(rows, find_candidates(rows, mark), mark)
