"""Large text is parsed by pandas, a chunk at a time on each core.

Runs of ordinary lines come back as single rows that carry their cells in bulk. Every other line,
with its neighbours, comes back as text, so the table finder treats files of all sizes alike.
"""

import io
import os
import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curvefit_app import limits
from curvefit_app.arrays import Indices, Mask
from curvefit_app.tables.sources.rows import (
    SEPARATOR,
    Bulk,
    Parsed,
    Piece,
    Row,
    letter,
    make_row,
    value_columns,
)
from curvefit_app.tables.sources.splitting import GLUED, Dialect
from curvefit_app.tables.sources.waiting import awaited
from curvefit_app.tables.values.numbers import Mark, shape_of
from curvefit_app.tables.values.survey import count_shapes

Cells = NDArray[Any]
"""A column of a chunk: numbers, or texts as bytes."""

_SMALLEST = 8192  # bytes worth a call to pandas
_TEXT_BYTES = 32
_NEIGHBOURS = 6  # lines on each side of an odd one that the finder compares it with
_FEW = 200  # odd lines in a chunk; more than that are its ordinary bad cells or blank lines


@dataclass(frozen=True)
class Run:
    """`span` lines of a chunk. Those at `kept` are not blank, and have their cells in `pieces`."""

    typical: Row
    pieces: list[Piece]
    span: int
    kept: Indices | None

    def as_row(self, line: int) -> Row:
        if not self.pieces:  # all are blank
            return make_row(line, [""])
        lines: Any = range(line, line + self.span) if self.kept is None else line + self.kept
        typical = self.typical
        return Row(line, typical.cells, typical.pattern, typical.text, Bulk(self.pieces, lines))


def parse_chunks(
    chunks: Iterable[bytes], dialect: Dialect, mark: Mark
) -> Generator[Run | bytes, None, None]:
    """The runs, and the text between them, in order. Few chunks are in memory at once."""
    workers = min(4, os.cpu_count() or 1)
    waiting: deque[Future[list[Run | bytes]] | bytes] = deque()
    pool = ThreadPoolExecutor(workers)

    def finished(keep: int) -> Iterator[Run | bytes]:
        while len(waiting) > keep:
            first = waiting.popleft()
            yield from [first] if isinstance(first, bytes) else awaited(first)

    try:
        for chunk in chunks:
            short = len(chunk) < _SMALLEST
            waiting.append(chunk if short else pool.submit(_parse, chunk, dialect, mark))
            yield from finished(keep=6 * workers)
        yield from finished(keep=0)
    finally:
        pool.shutdown(cancel_futures=True)


def _parse(chunk: bytes, dialect: Dialect, mark: Mark) -> list[Run | bytes]:
    """What pandas cannot take line for line is halved until the trouble is in a small part."""
    middle = chunk.find(b"\n", len(chunk) // 2) + 1
    rewritten = dialect.wrapped or dialect.signs_apart
    usable = dialect.delimiter.isascii() and dialect.delimiter != mark and not rewritten
    if len(chunk) < _SMALLEST or not usable or not 0 < middle < len(chunk):
        return [chunk]
    if dialect.phrases and re.search(rb" (?<=\S )\S", chunk):
        return [chunk]
    starts = [0, *(chunk.find(b"\n", len(chunk) * k // 5) + 1 for k in range(1, 5))]
    lines = [chunk[start : chunk.find(b"\n", start) + 1].splitlines() for start in starts]
    sample = [dialect.rows([line[0].decode()])[0] for line in lines if line]
    typical = _fullest(sample)
    if not typical.pattern and not chunk.strip(f"{dialect.delimiter} \r\n".encode()):
        return [Run(typical, [], chunk.count(b"\n"), None)]
    if all(max(row.text, default="") <= ";" for row in sample) and (cut := _lone_words(chunk)):
        before, after = (_parse(part, dialect, mark) for part in (chunk[: cut[0]], chunk[cut[1] :]))
        return [*before, chunk[cut[0] : cut[1]], *after]
    if value_columns(typical.pattern):
        width = max(len(row.cells) for row in sample)
        if columns := _columns(chunk, dialect.delimiter, mark, typical, width):
            return _runs(chunk, columns, typical, dialect, mark)
    return _parse(chunk[:middle], dialect, mark) + _parse(chunk[middle:], dialect, mark)


def _lone_words(chunk: bytes) -> tuple[int, int] | None:
    """The lines around the only letters among numbers, which would slow pandas on all the rest."""
    codes = np.frombuffer(chunk, np.uint8)
    if codes.max() <= ord(";"):
        return None
    letters = np.flatnonzero(codes > ord(";"))
    start, stop = int(letters[0]), int(letters[-1])
    if stop - start > _SMALLEST:
        return None
    for _ in range(_NEIGHBOURS + 1):
        start = max(0, chunk.rfind(b"\n", 0, start))
        stop = chunk.find(b"\n", stop) + 1 or len(chunk)
    return start + bool(start), stop


def _fullest(rows: Iterable[Row]) -> Row:
    return max(rows, key=lambda row: len(value_columns(row.pattern)))


def _columns(chunk: bytes, delimiter: str, mark: Mark, typical: Row, width: int) -> list[Cells]:
    """Each column's cells; no columns if pandas' rows are not the chunk's lines."""
    # Among spaces, pandas sees a date and its clock time as two or three fields.
    parts = [
        len(cell.split()) if delimiter == " " and kind == "d" and '"' not in typical.text else 1
        for cell, kind in zip(typical.cells, typical.pattern, strict=False)
    ]
    kinds = "".join(kind * count for kind, count in zip(typical.pattern, parts, strict=True))
    width += len(kinds) - len(parts)
    sizes = {field: _TEXT_BYTES for field, kind in enumerate(kinds) if kind in "tud"}
    for _ in range(5):
        try:
            frame = _read_csv(chunk, delimiter, mark, width, sizes)
        except (ValueError, OverflowError) as error:
            wider = re.search(r"saw (\d+)", str(error))
            if not wider or (width := int(wider[1])) > 2 * limits.COLUMNS:
                return []
            continue
        fields = [cells.to_numpy() for _, cells in frame.items()]
        if again := [field for field, cells in enumerate(fields) if not _is_faithful(cells)]:
            sizes |= {field: 4 * sizes.get(field, _TEXT_BYTES // 4) for field in again}
            continue
        if b'"' in chunk and len(frame) != chunk.count(b"\n"):
            return []
        for at, count in enumerate(parts):
            for _ in range(count - 1):
                fields[at] = np.strings.add(np.strings.add(fields[at], b" "), fields.pop(at + 1))
        return [_trimmed(f) if _is_text(f) else f.astype(float, copy=False) for f in fields]
    return []


def _read_csv(chunk: bytes, delimiter: str, mark: Mark, width: int, sizes: dict[int, int]) -> Any:
    """Texts are read as bytes of the given `sizes`, which needs no Python objects."""
    return pd.read_csv(
        io.BytesIO(chunk),
        sep=r"\s+" if delimiter == " " else delimiter,
        decimal=mark,
        header=None,
        names=range(width),
        index_col=False,
        dtype={field: f"S{size}" for field, size in sizes.items()} or None,
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        skipinitialspace=b" " in chunk,  # a third slower, so only where it can matter
        low_memory=False,
    )


def _trimmed(cells: Cells) -> Cells:
    cells = np.strings.strip(cells)
    return cells.astype(f"S{np.strings.str_len(cells).max() + 1}")


def _is_text(cells: Cells) -> bool:
    return cells.dtype.kind == "S"


def _is_faithful(cells: Cells) -> bool:
    """Not where a text was cut short, or pandas found words, truth values or infinities."""
    if _is_text(cells):
        return not _matrix(cells)[:, -1].any()
    return cells.dtype.kind in "fiu" and not np.isinf(cells).any()


def _matrix(cells: Cells) -> NDArray[np.uint8]:
    return np.ascontiguousarray(cells).view(np.uint8).reshape(len(cells), -1)


def _runs(
    chunk: bytes, columns: list[Cells], typical: Row, dialect: Dialect, mark: Mark
) -> list[Run | bytes]:
    count = len(columns[0])
    if not any(_is_text(cells) or np.isnan(cells.min()) for cells in columns):
        return [Run(typical, list(map(Parsed, columns)), count, None)]
    padded = dialect.delimiter == " " and (b"  " in chunk or bool(GLUED.search(chunk.decode())))
    odd, blank = _odd_lines(columns, typical, padded, mark)

    def run(start: int, stop: int, like: Row) -> Run:
        kept = np.flatnonzero(~blank[start:stop]) if blank[start:stop].any() else None
        rows = slice(start, stop) if kept is None else start + kept
        kinds = typical.pattern.ljust(len(columns))
        pieces = [_piece(cells[rows], kinds[at] == "n", mark) for at, cells in enumerate(columns)]
        return Run(like, pieces, stop - start, kept)

    if not odd.any():
        return [run(0, count, typical)]
    ends = np.flatnonzero(np.frombuffer(chunk, np.uint8) == ord("\n")) + 1
    if len(ends) != count:  # some end in a lone CR
        return [chunk]
    starts = np.r_[0, ends]
    near = np.convolve(odd, np.ones(2 * _NEIGHBOURS + 1))[_NEIGHBOURS:-_NEIGHBOURS] > 0
    bounds = [0, *(np.flatnonzero(np.diff(near)) + 1).tolist(), count]
    parts: list[Run | bytes] = []
    for start, stop in pairwise(bounds):
        first = chunk[starts[start] : starts[min(stop, start + 20)]]
        some = [line.decode() for line in first.splitlines()]
        if near[start] or not value_columns((like := _fullest(dialect.rows(some))).pattern):
            parts.append(chunk[starts[start] : starts[stop]])
        else:
            parts.append(run(start, stop, like))
    return parts


def _piece(cells: Cells, numeric: bool, mark: Mark) -> Piece:
    """A few bad cells make pandas give up on a column, but need not slow the numbers among them."""
    if not _is_text(cells):
        return Parsed(cells)
    if numeric and 2 * len(rows := _not_plain(cells, mark)) < len(cells):
        plain = np.frombuffer(bytearray(cells.tobytes().replace(b",", b".")), cells.dtype)
        plain[rows] = b"0"
        with suppress(ValueError):  # such as 1.234.567
            if np.isfinite(values := plain.astype(float)).all():
                values[rows] = np.nan
                return Parsed(values, rows, _joined(cells[rows]))
    return _joined(cells)


def _not_plain(cells: Cells, mark: Mark) -> Indices:
    """The cells that are not written as plain numbers are."""
    allowed = f"0123456789+-eE{mark}\0".encode()
    foreign = cells.tobytes().translate(bytes(byte not in allowed for byte in range(256)))
    ends = _matrix(cells)[np.arange(len(cells)), np.strings.str_len(cells) - 1]
    other = (ends < ord("0")) | (ends > ord("9"))
    other[np.flatnonzero(np.frombuffer(foreign, bool)) // cells.itemsize] = True
    return np.flatnonzero(other)


def _joined(cells: Cells) -> str:
    if not len(cells):
        return ""
    # The padding after each text is NULs, of which one is kept as the separator.
    lengths = np.strings.str_len(cells)
    matrix = _matrix(cells.astype(f"S{lengths.max() + 1}"))
    if lengths.min() < lengths.max():
        matrix = matrix[np.arange(matrix.shape[1]) <= lengths[:, None]]
    return matrix.tobytes()[:-1].decode()


def _odd_lines(columns: list[Cells], typical: Row, padded: bool, mark: Mark) -> tuple[Mask, Mask]:
    """The lines that the finder should see, and the blank ones."""
    count = len(columns[0])
    blank, worded, valued, gapped = np.ones(count, bool), *np.zeros((3, count), bool)
    due = value_columns(typical.pattern)
    for at, cells in enumerate(columns):
        if at in due and _is_text(cells):
            letters = np.full(count, ord("n"), np.uint8)
            rows = _not_plain(cells, mark) if typical.pattern[at] == "n" else slice(None)
            letters[rows] = _letters(cells[rows])
            empty = letters == ord("_")
            own = letters == ord(typical.pattern[at])
            worded |= ~(own | empty | (letters == ord("m")))
        else:
            empty = cells == b"" if _is_text(cells) else np.isnan(cells)
            own = ~empty & (at in due)
        blank &= empty
        valued |= own
        gapped |= empty
    odd = worded & ~valued
    for unusual in (worded, ~valued):
        if np.count_nonzero(unusual) <= _FEW:
            odd |= unusual
    # Among padding, only a cell's place in the line tells which column is the empty one.
    return odd | (gapped & ~blank) if padded else odd, blank


def _letters(cells: Cells) -> NDArray[np.uint8]:
    joined = _joined(cells)
    letters = {shape: ord(letter(shape)) for shape in count_shapes(joined)}
    if len(distinct := set(letters.values())) == 1:
        return np.full(len(cells), distinct.pop(), np.uint8)
    return np.fromiter(map(letters.__getitem__, shape_of(joined).split(SEPARATOR)), np.uint8)
