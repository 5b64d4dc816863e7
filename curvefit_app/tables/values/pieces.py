"""Successive cells of one column, as they were written and sorted by shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import Indices
from curvefit_app.tables.values.numbers import SEPARATOR, plain_text, shape_of

Cells = NDArray[np.bytes_]
"""Texts in UTF-8, padded with NULs to one width that is a multiple of 8."""

MOST_BYTES = 2**26  # in one array of cells, which is as wide as its longest
_FEW_CELLS = 500  # for which a dict is quicker than pandas


@dataclass(frozen=True, eq=False)
class Piece:
    """The shape of `cells[row]` is `shapes[shape_codes[row]]`."""

    cells: Cells
    shapes: list[str]
    shape_codes: NDArray[np.unsignedinteger[Any]]

    def __len__(self) -> int:
        return len(self.cells)

    def part(self, rows: slice | Indices) -> "Piece":
        return Piece(self.cells[rows], self.shapes, self.shape_codes[rows])

    def texts(self) -> list[str]:
        return [cell.decode() for cell in self.cells.tolist()]

    @cached_property
    def shape_counts(self) -> list[int]:
        if len(self.shapes) == 1:
            return [len(self)]
        counts: list[int] = np.bincount(self.shape_codes, minlength=len(self.shapes)).tolist()
        return counts

    def per_cell(self, per_shape: Sequence[Any], dtype: type) -> NDArray[Any]:
        """For each cell, the entry of `per_shape` that belongs to its shape."""
        if len(set(per_shape)) == 1:
            return np.full(len(self), per_shape[0], dtype)
        return np.array(per_shape, dtype).take(self.shape_codes)

    def by_shape(self) -> Iterator[tuple[str, Indices | slice, Cells]]:
        """Each shape, with the rows and the cells that have it."""
        if len(self.shapes) == 1 and len(self):
            yield self.shapes[0], slice(None), self.cells
            return
        order = np.argsort(self.shape_codes, kind="stable")
        cells, stop = self.cells.take(order), 0
        for shape, count in zip(self.shapes, self.shape_counts, strict=True):
            start, stop = stop, stop + count
            if count:
                yield shape, order[start:stop], cells[start:stop]


def piece_of(cells: Cells) -> Piece:
    matrix = as_matrix(cells)
    nines = matrix - ord("0")  # then in place, since new arrays of this size are slow to get
    np.less(nines, 10, out=nines.view(bool))
    nines *= ord("9")
    np.maximum(matrix, nines, out=nines)
    shapes, codes = factorized(nines.view(cells.dtype).ravel())
    names = [shape_of(shape.decode()) for shape in shapes]
    return Piece(cells, names, codes.astype(np.min_scalar_type(len(shapes))))


def pieces_of(texts: Sequence[str]) -> list[Piece]:
    """One piece, unless a very long text would make that too large."""
    cells = SEPARATOR.join(texts).encode(errors="replace").split(b"\0")
    width = padded(max(map(len, cells)))
    if len(cells) > max(1, MOST_BYTES // width):
        return [*pieces_of(texts[: len(texts) // 2]), *pieces_of(texts[len(texts) // 2 :])]
    return [piece_of(np.array(cells, f"S{width}"))]


def empty_piece(length: int) -> Piece:
    return Piece(np.broadcast_to(np.zeros(1, "S8"), length), [""], np.zeros(length, np.uint8))


def padded(length: int) -> int:
    """The width of `Cells` that holds `length` bytes and at least one NUL."""
    return length // 8 * 8 + 8


def as_matrix(cells: Cells) -> NDArray[np.uint8]:
    return np.ascontiguousarray(cells).view(np.uint8).reshape(len(cells), cells.itemsize)


def joined(cells: Cells) -> str:
    """Cells of one shape as one string, with look-alike characters made ASCII."""
    return plain_text(as_matrix(cells)[:, : len(cells[0]) + 1].tobytes()[:-1].decode())


def factorized(cells: Cells) -> tuple[list[bytes], Indices]:
    """The distinct cells in order of appearance, and each cell's place among them."""
    if len(cells) < _FEW_CELLS:
        place_of: dict[bytes, int] = {}
        places = [place_of.setdefault(cell, len(place_of)) for cell in cells.tolist()]
        return list(place_of), np.array(places, np.intp)
    import pandas as pd  # slow to load, and a short file never needs it

    codes, examples = np.zeros(len(cells), np.intp), np.zeros(1, np.intp)
    # pandas hashes integers far faster than bytes, so take eight bytes at a time.
    for word in as_matrix(cells).view(np.uint64).T:
        is_first = len(examples) == 1
        if (word == (word[0] if is_first else word[examples].take(codes))).all():
            continue  # these bytes tell no more cells apart
        own, found = pd.factorize(word, size_hint=64)
        if not is_first:
            own, found = pd.factorize(codes * len(found) + own, size_hint=64)
        codes, examples = own, np.empty(len(found), np.intp)
        examples[codes] = np.arange(len(cells))
    return cells[examples].tolist(), codes
