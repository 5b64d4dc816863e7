"""A raw column's texts become its values, and every cell keeps how it was written."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import msgspec
import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import Array, Mask, blocks
from curvefit_app.progress import checkpoint
from curvefit_app.tables.table import Column, Kind
from curvefit_app.tables.values.numbers import EXACT, SEPARATOR, Mark, number_in, shown, spelling
from curvefit_app.tables.values.pieces import Cells, Piece, as_matrix, factorized, joined
from curvefit_app.tables.values.raw_column import RawColumn

ShapeReader = Callable[[str, Cells], Array | Sequence[float] | None]
"""Given a shape and the cells that have it: their values, or None if they have none."""

_EXACT_DIGITS = 15  # a float holds any number of this many digits
_FIXED_POINT = re.compile(r"-?(9+)(?:([.,])(9+))?")


def number_reader(mark: Mark, suffix: str, strict: bool) -> ShapeReader:
    """`strict` refuses 0,5 where the mark is a point. A cell with another unit is never read."""

    def read(shape: str, cells: Cells) -> Array | list[float] | None:
        spelt = spelling(shape)
        if spelt is None or (spelt.unit and joined(cells[:1])[spelt.unit] != suffix):
            return None
        if _fixed_point(shape, mark) and len(cells[0]) == len(shape):
            return _fixed_point_values(shape, cells)
        if mark in spelt.plain or spelt.exact:
            values = np.fromiter(_floats(shape, cells), float, len(cells))
            return np.where(np.isinf(values), np.nan, values)
        if mark not in spelt.marks and (strict or spelt.groups):
            return None
        texts = joined(cells).split(SEPARATOR)
        if spelt.ambiguous:
            return [number_in(text, mark) for text in texts]
        return [spelt.value(text, mark) for text in texts]

    return read


def _floats(shape: str, cells: Cells) -> list[float]:
    """The JSON decoder rounds as `float` does, and is several times as fast on long numbers."""
    text = bytearray(f"{joined(cells)},".encode())
    lines = np.frombuffer(text, np.uint8).reshape(len(cells), -1)
    lines[:, -1] = ord(",")
    for old, new in ((",", "."), (EXACT, " ")):
        if old in shape:
            lines[:, shape.index(old)] = ord(new)
    try:
        return msgspec.json.decode(b"[" + text[:-1] + b"]", type=list[float])
    except msgspec.DecodeError:  # JSON has no +1, .5 or 007, and nothing beyond the largest float
        return list(map(float, text[:-1].split(b",")))


def _fixed_point(shape: str, mark: Mark) -> re.Match[str] | None:
    found = _FIXED_POINT.fullmatch(shape)
    return (
        found if found and found[2] in (None, mark) and shape.count("9") <= _EXACT_DIGITS else None
    )


def _fixed_point_values(shape: str, cells: Cells) -> Array:
    """The digits make an exact integer, so one division rounds just as `float` would."""
    weights, offset, scale = _place_values(shape, cells.itemsize)
    matrix, whole = as_matrix(cells), np.empty(len(cells))
    for rows in blocks(len(cells), 4096):
        whole[rows] = matrix[rows].astype(float) @ weights
    whole -= offset
    whole /= scale
    return whole


@lru_cache(maxsize=1024)
def _place_values(shape: str, width: int) -> tuple[Array, float, float]:
    """Each byte's worth in the integer, their sum for a cell of zeros, and the signed divisor."""
    places = [at for at, character in enumerate(shape) if character == "9"]
    weights = np.zeros(width)
    weights[places[::-1]] = [10**power for power in range(len(places))]
    scale = 10.0 ** len(shape.lstrip("-9")[1:])
    return weights, ord("0") * weights.sum(), -scale if shape.startswith("-") else scale


def read_values(raw: RawColumn, reader: ShapeReader) -> Array:
    """Each cell's value, or NaN."""
    values = np.empty(raw.length)
    rest = values
    for piece in raw.pieces:
        checkpoint()
        part, rest = rest[: len(piece)], rest[len(piece) :]
        for shape, rows, cells in piece.by_shape():
            read = reader(shape, cells)
            part[rows] = np.nan if read is None else read
    return values


def make_column(
    raw: RawColumn, kind: Kind, unit: str, values: Array | None = None, mark: Mark | None = None
) -> Column:
    """The column with these `values`, or with none. Numbers were read with the decimal `mark`.

    The raw column's pieces are freed one by one, so that a long column is not held twice.
    """
    values = np.full(raw.length, np.nan) if values is None else values
    decimals = np.zeros(raw.length, np.int8)
    codes, spellings = None, None
    code_of = {b"": -1}
    stop = 0
    while raw.pieces:
        checkpoint()
        piece = raw.pieces.pop(0)
        start, stop = stop, stop + len(piece)
        part = values[start:stop]
        if (unread := np.isnan(part)).any():
            texts, places = factorized(piece.cells[unread])
            if any(texts):
                own = [code_of.setdefault(text, len(code_of) - 1) for text in texts]
                codes = np.full(raw.length, -1, np.int32) if codes is None else codes
                codes[start:stop][unread] = np.array(own)[places]
        if unread.all():
            continue
        decimals[start:stop], spelt = _how_written(piece, part, mark)
        if (spelt := spelt & ~unread).any():
            cells = piece.cells[spelt]
            width = f"S{np.strings.str_len(cells).max()}"
            if spellings is None:
                spellings = np.zeros(raw.length, width)
            spellings = spellings.astype(np.promote_types(spellings.dtype, width), copy=False)
            spellings[start:stop][spelt] = cells
    words = tuple(shown(text.decode()) for text in code_of if text)
    kept = decimals if decimals.any() else None
    return Column(raw.name, values, kind, unit, codes, words, decimals=kept, spellings=spellings)


def _how_written(piece: Piece, values: Array, mark: Mark | None) -> tuple[NDArray[np.int8], Mask]:
    """`Column.decimals` for the piece, and the cells whose text that would not give back."""
    places, least = zip(*(_notation(shape, mark) for shape in piece.shapes), strict=True)
    spelt = np.abs(values) < piece.per_cell(least, float)
    if as_matrix(piece.cells).max() > 127:  # a typographic minus has the shape of a plain one
        spelt |= (as_matrix(piece.cells) > 127).any(axis=1)
    return piece.per_cell(places, np.int8), spelt


@lru_cache(maxsize=8192)
def _notation(shape: str, mark: Mark | None) -> tuple[int, float]:
    """A shape's signed decimal places, and the size below which its text must be stored.

    That size finds the leading zeros of 007, and is infinite for shapes such as that of 4E5.
    """
    spelt = spelling(shape)
    if mark is None or spelt is None:
        return 0, np.inf
    if found := _fixed_point(shape, mark):
        whole, places = len(found[1]), len(found[3] or "")
        return places if mark == "." else -places, 10.0 ** (whole - 1) if whole > 1 else 0
    # A long fraction is a computed number and no name, and its text would treble the memory.
    digits = shape[spelt.digits]
    computed = mark in spelt.plain and mark in digits and digits.count("9") > _EXACT_DIGITS
    return 0, 0 if spelt.exact or computed else np.inf
