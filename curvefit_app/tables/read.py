"""Read a file or pasted text into a table.

Lines are split into rows (`splitting`, or `plain` and `bulk` when there are many), the tables
among the rows are found (`finding`), and the chosen one's columns are converted (`assembly`).
"""

import hashlib
import io
import os
import stat
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from msgspec import structs

from curvefit_app import limits
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import checkpoint
from curvefit_app.tables.layout.assembly import assemble
from curvefit_app.tables.reading import RAW_LINES, Reading, ReadOptions
from curvefit_app.tables.sources.decoding import Decoder, cleaned, in_whole_lines
from curvefit_app.tables.sources.text import (
    Sheet,
    sheet_of_parts,
    sheet_of_start,
    sheet_of_text,
)

SMALL_BYTES = 2**18  # below this, loading pandas takes longer than doing without it
PLAIN_BYTES = 6 * 2**20  # above this, pandas itself reads a file on every core
_BLOCK = 2**21
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_GUESS = ReadOptions()


def read_file(path: Path, options: ReadOptions = _GUESS) -> Reading:
    """Read a text file or a workbook, whatever its extension."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise CurvefitError(f"{path} is a folder, not a file.")
        _check_size(status.st_size)
        with path.open("rb") as file:
            return _read(file, status.st_size, options)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise CurvefitError(f"Cannot open {path}: {reason}.") from error
    except MemoryError as error:
        raise CurvefitError(f"There is not enough memory to read {path.name}.") from error


def read_text(text: str, options: ReadOptions = _GUESS) -> Reading:
    """Read text pasted from a spreadsheet or an editor."""
    _check_size(len(text))
    # Pasted text is whole even when no line end follows it.
    data = text.encode(errors="replace") + b"\n" * (not text.endswith(("\n", "\r")))
    file = io.BytesIO(data)
    as_utf8 = structs.replace(options, encoding="utf-8")
    reading = _read_lines(file, file.read(SMALL_BYTES), len(data), as_utf8, "pasted text")
    return replace(reading, used=structs.replace(reading.used, encoding=None))


def _check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise CurvefitError(f"The file is larger than the limit of {limits.FILE_BYTES / 1e9:g} GB.")


def _read(file: BinaryIO, size: int, options: ReadOptions) -> Reading:
    head = file.read(SMALL_BYTES)
    if head.startswith(_WORKBOOK_STARTS):
        from curvefit_app.tables.sources.workbook import read_workbook

        data = head + file.read()
        return replace(read_workbook(data, options), sha256=hashlib.sha256(data).hexdigest())
    return _read_lines(file, head, size, options)


def _read_lines(
    file: BinaryIO, head: bytes, size: int, options: ReadOptions, source: str = ""
) -> Reading:
    digest = hashlib.sha256(head)
    decoder = Decoder(options.encoding)
    whole = len(head) < SMALL_BYTES
    start = decoder.decode(head, final=whole)
    text = cleaned(start.decode())
    if text.lstrip()[:14].lower().startswith(("<?xml", "<html", "<!doctype", "<table", "%pdf")):
        raise CurvefitError(
            "This is a web page, an XML file or a PDF, not a table: save the data as CSV or xlsx."
        )
    edge = SMALL_BYTES // 128

    def blocks() -> Iterator[bytes]:
        """Short at the end, where odd lines are likely and a chunk may have to be parsed twice."""
        done = len(head)
        step = min(_BLOCK, max(SMALL_BYTES, size // 8))
        # Each chunk costs some time for every column, so long lines want long chunks.
        step = max(step, min(4 * _BLOCK, 500 * len(text) // (text.count("\n") + 1)))
        while block := file.read(min(step, size - done - edge) if size - done > edge else step):
            digest.update(block)
            done += len(block)
            _check_size(done)
            checkpoint(min(1.0, done / max(size, 1)))
            yield block

    def long_sheet() -> tuple[Sheet, str]:
        from curvefit_app.tables.sources.bulk import parse_chunks
        from curvefit_app.tables.sources.plain import plain_sheet

        if (
            not source
            and size > PLAIN_BYTES
            and (plain := plain_sheet(Path(file.name), head, text, options))
        ):
            return plain
        sample = sheet_of_start(text, options)
        assert sample.dialect
        chunks = in_whole_lines(chain((start[:edge], start[edge:]), decoder.blocks(blocks())))
        with closing(parse_chunks(chunks, sample.dialect, sample.mark)) as parts:
            return sheet_of_parts(parts, sample, options), digest.hexdigest()

    sheet, sha256 = (sheet_of_text(text, options), digest.hexdigest()) if whole else long_sheet()
    name = decoder.encoding.upper().removesuffix("-SIG").replace("CP125", "Windows-125")
    reading = assemble(sheet, options, source or name)
    return replace(
        reading,
        used=structs.replace(reading.used, encoding=decoder.encoding),
        raw_head="\n".join(text.split("\n", RAW_LINES)[:RAW_LINES]),
        sha256=sha256,
    )
