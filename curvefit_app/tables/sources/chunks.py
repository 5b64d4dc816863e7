"""Text becomes rows, a chunk at a time on each core.

`Dialect` alone decides how a line is split. pandas only saves time, by cutting up the lines that
it is known to split in the same way, and never interprets a cell.
"""

import io
import os
import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, pairwise
from typing import TextIO

import numpy as np

from curvefit_app import limits
from curvefit_app.arrays import Indices, Mask
from curvefit_app.errors import CurvefitError
from curvefit_app.tables.sources.decoding import cleaned
from curvefit_app.tables.sources.rows import SourceRow
from curvefit_app.tables.sources.runs import FEWEST_LINES, packed
from curvefit_app.tables.sources.splitting import LINES_IN_A_CELL, Dialect
from curvefit_app.tables.sources.waiting import awaited
from curvefit_app.tables.values.patterns import pattern_letter, value_columns
from curvefit_app.tables.values.pieces import MOST_BYTES, Cells, Piece, as_matrix, padded, piece_of

CHUNK = 2**21  # characters
_THREADS = min(4, os.cpu_count() or 1)
_LONGEST_LINE = 2**24


def chunks_of(stream: TextIO, size: int) -> Iterator[bytes]:
    """The text in UTF-8, in chunks of whole lines. A quoted cell of several lines stays whole."""
    while text := stream.read(size):
        text += (rest := stream.readline(_LONGEST_LINE))
        if len(rest) == _LONGEST_LINE and rest.strip("\0"):
            raise CurvefitError("No table was found: a line is over 16 million characters.")
        quotes = text.count('"') if '"' in text else 0
        for _ in range(LINES_IN_A_CELL):
            if quotes % 2 == 0 and not text.endswith("\r"):  # an LF may belong with that CR
                break
            text += (line := stream.readline(_LONGEST_LINE))
            quotes += line.count('"')
        yield cleaned(text).encode(errors="replace")


def rows_of(chunks: Iterable[bytes], dialect: Dialect) -> Generator[list[SourceRow], None, None]:
    """The rows of each chunk, in order. Few chunks are in memory at once.

    The last is cut up on the caller's thread, so a short text starts no other.
    """
    waiting: deque[Future[list[SourceRow]]] = deque()
    pool, line = ThreadPoolExecutor(_THREADS), 1
    try:
        for chunk, following in pairwise(chain(filter(None, chunks), [b""])):
            count = _count_lines(chunk)
            if not following:
                last = _rows(chunk, line, count, dialect)
                yield from map(awaited, waiting)
                yield last
                return
            waiting.append(pool.submit(_rows, chunk, line, count, dialect))
            line += count
            if len(waiting) > 2 * _THREADS:
                yield awaited(waiting.popleft())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _line_ends(chunk: bytes) -> Mask:
    ends: Mask = np.frombuffer(chunk, np.uint8) == ord("\n")
    return ends


def _count_lines(chunk: bytes) -> int:
    return int(np.count_nonzero(_line_ends(chunk))) + (not chunk.endswith(b"\n"))


def _rows(chunk: bytes, first: int, count: int, dialect: Dialect) -> list[SourceRow]:
    """A chunk that pandas cannot take line for line is halved, to confine the trouble."""
    if count < FEWEST_LINES or not _suits_pandas(chunk, dialect):
        return dialect.rows(chunk.decode().removesuffix("\n").split("\n"), first)

    starts: Indices = np.r_[0, np.flatnonzero(_line_ends(chunk)) + 1, len(chunk)]

    def text(start: int, stop: int) -> str:
        return chunk[starts[start] : starts[stop]].decode().removesuffix("\n")

    def split(start: int, stop: int) -> list[SourceRow]:
        return dialect.rows(text(start, stop).split("\n"), first + start)

    sample = [split(at, at + 1)[0] for at in range(0, count, count // 5)]
    fields = _fields(chunk, count, dialect.delimiter, sample)
    if not fields:
        middle = count // 2
        quotes = chunk.count(b'"', 0, starts[middle])
        while quotes % 2 and middle < count // 2 + LINES_IN_A_CELL:
            quotes, middle = quotes + text(middle, middle + 1).count('"'), middle + 1
        top, bottom = chunk[: starts[middle]], chunk[starts[middle] :]
        rows = _rows(top, first, middle, dialect)
        return rows + _rows(bottom, first + middle, count - middle, dialect)
    spaced = dialect.delimiter == " "
    unsure = _join_moments(fields, sample) if spaced else np.zeros(count, bool)
    pieces = [_stripped(cells) for cells in fields]
    for piece in pieces:
        if any(loose := [shape != shape.strip() for shape in piece.shapes]):  # Unicode spaces
            unsure |= piece.per_cell(loose, bool)
    text_of = (lambda line: text(line - first, line - first + 1)) if spaced else None
    return packed(pieces, first, split, unsure, text_of)


def _suits_pandas(chunk: bytes, dialect: Dialect) -> bool:
    if dialect.wrapped or dialect.signs_apart or not dialect.delimiter.isascii():
        return False
    return not (dialect.phrases and re.search(rb" (?<=\S )\S", chunk))


def _fields(chunk: bytes, count: int, delimiter: str, sample: list[SourceRow]) -> list[Cells]:
    """The cells of each column; none if pandas' rows are not the chunk's lines."""
    import pandas as pd

    if chunk.count(b'"', 0, chunk.find(b"\n")) % 2:  # pandas would warn, and drop cells
        return []
    width = max(len(row.text.split() if delimiter == " " else row.cells) for row in sample) or 1
    sizes = {at: padded(max(len(row.cell(at)) for row in sample[1:]) + 2) for at in range(width)}
    for _ in range(8):
        dtypes = {at: f"S{sizes.setdefault(at, 8)}" for at in range(width)}
        if count * sum(sizes.values()) > MOST_BYTES:
            break
        try:
            frame = pd.read_csv(
                io.BytesIO(chunk),
                sep=r"\s+" if delimiter == " " else delimiter,
                header=None,
                names=range(width),
                index_col=False,
                dtype=dtypes,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=b" " in chunk,  # a third slower, so only where it can matter
                low_memory=False,
            )
        except ValueError as error:
            wider = re.search(r"saw (\d+)", str(error))
            if not wider or (width := int(wider[1])) > 2 * limits.COLUMNS:
                break
            continue
        if len(frame) != count:
            break
        fields = [cells.to_numpy() for _, cells in frame.items()]
        if not (cut := [at for at, cells in enumerate(fields) if as_matrix(cells)[:, -1].any()]):
            return fields
        sizes |= {at: 4 * sizes[at] for at in cut}
    return []


def _stripped(cells: Cells) -> Piece:
    piece = piece_of(cells)
    if all(shape == shape.strip() for shape in piece.shapes):
        return piece
    return piece_of(np.strings.strip(cells).astype(cells.dtype))


def _join_moments(fields: list[Cells], sample: list[SourceRow]) -> Mask:
    """Among spaces, rejoin each date and its clock time, which pandas takes for several cells.

    Gives the lines with another number of cells, where only the spacing shows which is which.
    """
    typical = max(sample[1:], key=lambda row: len(value_columns(row.pattern)))
    unsure = np.zeros(len(fields[0]), bool)
    for at, (cell, kind) in enumerate(zip(typical.cells, typical.pattern, strict=False)):
        if kind == "d" and " " in cell and '"' not in typical.text:
            for _ in cell.split()[1 : len(fields) - at]:
                both = np.strings.add(np.strings.add(fields[at], b" "), fields.pop(at + 1))
                fields[at] = np.strings.strip(both).astype(f"S{padded(both.itemsize)}")
            piece = piece_of(fields[at])
            unsure |= piece.per_cell([pattern_letter(s) not in "d_" for s in piece.shapes], bool)
    filled = np.count_nonzero([as_matrix(cells)[:, 0] for cells in fields], axis=0)
    unsure |= (filled != len(typical.cells)) & (filled > 0)
    return unsure
