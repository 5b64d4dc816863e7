"""A column's texts become its values. A cell that gives none keeps its text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import Array
from curvefit_app.progress import checkpoint
from curvefit_app.tables.cells import format_value
from curvefit_app.tables.numbers import plain_text, shape_of, shown
from curvefit_app.tables.rows import SEPARATOR
from curvefit_app.tables.survey import Survey, count_shapes

Reader = Callable[[str, str], Array | Sequence[float] | None]
"""Given a shape and the cells that have it, joined: their values, or None if they have none."""


class Converted(NamedTuple):
    values: Array
    codes: NDArray[np.int32] | None
    texts: tuple[str, ...]


def read_values(survey: Survey, reader: Reader) -> Array:
    """The values alone, for comparing one reading with another."""
    parts = [_values(p, reader) if isinstance(p, str) else p for p in survey.pieces]
    return np.concatenate(parts)


def convert(survey: Survey, reader: Reader | None, values: Array | None = None) -> Converted:
    """Use up the survey's pieces. With no reader, and no `values` from one, all cells are text."""
    result = np.empty(survey.length) if values is None else values
    codes = None
    known: dict[str, int] = {"": -1}
    stop = survey.length
    parts = []
    while survey.pieces:
        # From the end, freeing each piece, so that a large column is never held twice.
        checkpoint()
        piece = survey.pieces.pop()
        if not isinstance(piece, str) and reader is None and values is None:
            piece = SEPARATOR.join(format_value(value, "number") for value in piece.tolist())
        count = piece.count(SEPARATOR) + 1 if isinstance(piece, str) else len(piece)
        part = result[stop - count : stop]
        stop -= count
        if not isinstance(piece, str):
            part[:] = piece
            continue
        if values is None:
            part[:] = _values(piece, reader) if reader else np.nan
        if np.isnan(part).any() and len(piece) >= count:
            parts.append((stop, piece, np.flatnonzero(np.isnan(part))))
    for start, piece, rows in reversed(parts):
        checkpoint()
        texts = piece.split(SEPARATOR)
        if len(rows) < len(texts):
            texts = [texts[row] for row in rows.tolist()]
        for text in dict.fromkeys(texts):
            known.setdefault(text, len(known) - 1)
        if len(known) > 1:
            codes = np.full(survey.length, -1, np.int32) if codes is None else codes
            codes[start + rows] = np.fromiter(map(known.__getitem__, texts), np.int32, len(texts))
    return Converted(result, codes, tuple(map(shown, known))[1:])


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
