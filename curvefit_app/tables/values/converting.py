"""A column's texts become its values. A cell that gives none keeps its text."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import Array, Indices
from curvefit_app.progress import checkpoint
from curvefit_app.tables.sources.rows import SEPARATOR, Parsed
from curvefit_app.tables.values.cells import format_value
from curvefit_app.tables.values.numbers import plain_text, shape_of, shown
from curvefit_app.tables.values.survey import Survey, count_shapes, piece_length

Reader = Callable[[str, str], Array | Sequence[float] | None]
"""Given a shape and the cells that have it, joined: their values, or None if they have none."""


class Converted(NamedTuple):
    values: Array
    codes: NDArray[np.int32] | None
    texts: tuple[str, ...]


def read_values(survey: Survey, reader: Reader) -> Array:
    """The values alone, for comparing one reading with another. Bare numbers have none."""
    parts = []
    for piece in survey.pieces:
        if isinstance(piece, str):
            parts.append(_values(piece, reader))
        else:
            parts.append(np.full(len(piece.values), np.nan))
            parts[-1][piece.rows] = _values(piece.texts, reader)
    return np.concatenate(parts)


def convert(survey: Survey, reader: Reader | None, values: Array | None = None) -> Converted:
    """Use up the survey's pieces. With no reader, and no `values` from one, all cells are text."""
    result = np.empty(survey.length) if values is None else values
    stop = survey.length
    unread = []
    while survey.pieces:
        # From the end, freeing each piece, so that a large column is never held twice.
        checkpoint()
        piece = survey.pieces.pop()
        start = stop - piece_length(piece)
        part, stop = result[start:stop], start
        if isinstance(piece, Parsed) and reader:
            part[:] = piece.values
            if len(piece.rows):
                part[piece.rows] = _values(piece.texts, reader)
                unread.append((start + piece.rows, piece.texts))
            continue
        texts = piece if isinstance(piece, str) else _as_text(piece)
        if values is None:
            part[:] = _values(texts, reader) if reader else np.nan
        if np.isnan(part).any() and len(texts) >= len(part):
            unread.append((np.arange(start, start + len(part)), texts))
    return Converted(result, *_coded(unread, result))


def _as_text(piece: Parsed) -> str:
    if np.isnan(piece.values).all():
        cells = [""] * len(piece.values)
    else:
        cells = [format_value(value, "number") for value in piece.values.tolist()]
    for row, text in zip(piece.rows.tolist(), piece.texts.split(SEPARATOR), strict=False):
        cells[row] = text
    return SEPARATOR.join(cells)


def _coded(
    unread: list[tuple[Indices, str]], values: Array
) -> tuple[NDArray[np.int32] | None, tuple[str, ...]]:
    """Number the distinct texts of the cells that have no value."""
    codes = None
    known: dict[str, int] = {"": -1}
    while unread:
        checkpoint()
        rows, joined = unread.pop()
        bad = np.isnan(values[rows])
        texts = list(compress(joined.split(SEPARATOR), bad.tolist()))
        for text in dict.fromkeys(texts):
            known.setdefault(text, len(known) - 1)
        if len(known) > 1:
            codes = np.full(len(values), -1, np.int32) if codes is None else codes
            codes[rows[bad]] = np.fromiter(map(known.__getitem__, texts), np.int32, len(texts))
    return codes, tuple(map(shown, known))[1:]


def _values(piece: str, reader: Reader) -> Array:
    checkpoint()
    piece = plain_text(piece)
    counts = count_shapes(piece)
    values = np.full(counts.total(), np.nan)
    if len(counts) == 1:
        if (read := reader(counts.popitem()[0], piece)) is not None:
            values[:] = read
        return values
    numbers = {shape: number for number, shape in enumerate(counts)}
    shapes = np.fromiter(map(numbers.__getitem__, shape_of(piece).split(SEPARATOR)), np.int32)
    by_shape = np.argsort(shapes, kind="stable")
    texts = np.array(piece.split(SEPARATOR), object)[by_shape].tolist()
    stop = 0
    for shape, count in counts.items():
        start, stop = stop, stop + count
        if (read := reader(shape, SEPARATOR.join(texts[start:stop]))) is not None:
            values[by_shape[start:stop]] = read
    return values
