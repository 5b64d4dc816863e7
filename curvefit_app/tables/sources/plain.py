"""A large file that is only numbers under its heading, which pandas reads best in one call."""

import csv
import hashlib
import io
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from curvefit_app import limits
from curvefit_app.arrays import Array
from curvefit_app.progress import checkpoint
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.sources.bulk import Run
from curvefit_app.tables.sources.decoding import cleaned
from curvefit_app.tables.sources.rows import Parsed
from curvefit_app.tables.sources.splitting import Dialect
from curvefit_app.tables.sources.text import Sheet, sheet_of_parts, sheet_of_start
from curvefit_app.tables.sources.waiting import awaited
from curvefit_app.tables.values.numbers import Mark

_TOP_LINES, _BOTTOM_LINES = 100, 6  # stay text, for the table finder to see
_GLANCE = 2**15  # bytes
_BLOCK = 2**18


def plain_sheet(
    path: Path, head: bytes, text: str, options: ReadOptions
) -> tuple[Sheet, str] | None:
    """The file's rows and its SHA-256, or None if it must be read a chunk at a time.

    `text` is `head`, the start of the file, decoded.
    """
    *top, rest = text.split("\n", _TOP_LINES)
    body = head.split(b"\n", _TOP_LINES)[-1][:_GLANCE]
    # pandas skips the top by its own count of lines, which must end where ours does.
    skipped = head[: head.find(body)]
    if (
        len(top) < _TOP_LINES
        or len(skipped.splitlines()) != _TOP_LINES
        or not rest.startswith(cleaned(body.decode("latin-1")))
    ):
        return None
    sample = sheet_of_start("\n".join([*top, ""]), options)
    dialect, mark = sample.dialect, sample.mark
    if not sample.blocks or dialect is None or dialect not in map(Dialect, {*",;\t"} - {mark}):
        return None
    allowed = f"0123456789+-eE\r\n{mark}{dialect.delimiter}".encode()
    typical = dialect.rows([rest.partition("\n")[0]])[0]
    if typical.pattern != "n" * len(typical.cells) or body.translate(None, allowed):
        return None
    with path.open("rb") as file:
        before = _state(file)
        file.seek(-_GLANCE, io.SEEK_END)
        tail = file.read()
        bottom = tail.splitlines(keepends=True)[1:][-_BOTTOM_LINES:]
        too_long = before[0] * body.count(b"\n") > limits.ROWS * len(body)
        if tail.translate(None, allowed) or len(bottom) < _BOTTOM_LINES or too_long:
            return None
        pool = ThreadPoolExecutor(1)
        parsing = pool.submit(_columns, path, dialect.delimiter, mark, len(typical.cells))
        pool.shutdown(wait=False)
        digest, columns = _digest(file, head, before[0]), awaited(parsing)
        if not (digest and columns) or _state(file) != before:
            return None
    run = Run(typical, list(map(Parsed, columns)), len(columns[0]), None)
    parts: list[Run | bytes] = ["\n".join([*top, ""]).encode(), run, b"".join(bottom)]
    return sheet_of_parts(parts, sample, options), digest


def _state(file: BinaryIO) -> tuple[int, int, int]:
    """Of the file that now has this name, since pandas opens it anew."""
    status = os.stat(file.name)  # noqa: PTH116
    return status.st_size, status.st_mtime_ns, status.st_ino


def _digest(file: BinaryIO, head: bytes, size: int) -> str | None:
    """None if the file has been replaced, or holds the NULs at which pandas ends a cell."""
    file.seek(0)
    digest = hashlib.sha256(block := file.read(len(head)))
    if block != head:
        return None
    while block := file.read(_BLOCK):
        if b"\0" in block:
            return None
        digest.update(block)
        checkpoint(min(1.0, file.tell() / size))
    return digest.hexdigest()


@np.errstate(all="ignore")
def _columns(path: Path, delimiter: str, mark: Mark, width: int) -> list[Array]:
    """Between the top and bottom lines; none unless every cell there is a finite number."""
    try:
        frame = pd.read_csv(
            path.absolute(), sep=delimiter, decimal=mark, skiprows=_TOP_LINES, header=None,
            dtype=float, na_filter=False, skip_blank_lines=False, quoting=csv.QUOTE_NONE,
            compression=None, encoding_errors="replace",
        )  # fmt: skip
    except (ValueError, OverflowError):
        return []
    columns = [cells.to_numpy()[:-_BOTTOM_LINES] for _, cells in frame.items()]
    usable = len(columns) == width and all(np.isfinite(cells.sum()) for cells in columns)
    return columns if usable else []
