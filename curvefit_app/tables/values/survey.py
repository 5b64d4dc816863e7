"""What a column's cells look like, gathered over the whole of it before any is converted."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from curvefit_app.progress import checkpoint
from curvefit_app.tables.sources.rows import SEPARATOR, Piece, letter
from curvefit_app.tables.values.numbers import Mark, plain_text, shape_of

Cell = tuple[int, str]
"""A row's index and the text in it."""


def piece_length(piece: Piece) -> int:
    return piece.count(SEPARATOR) + 1 if isinstance(piece, str) else len(piece.values)


def texts_of(piece: Piece) -> tuple[str, Sequence[int]]:
    """The cells that are still text, and their places in the piece."""
    if isinstance(piece, str):
        return piece, range(piece_length(piece))
    return piece.texts, piece.rows.tolist()


def count_shapes(piece: str) -> Counter[str]:
    shapes = shape_of(piece)
    first = shapes.partition(SEPARATOR)[0] + SEPARATOR
    count = (len(shapes) + 1) // len(first)
    if shapes + SEPARATOR == first * count:
        return Counter({first[:-1]: count})
    return Counter(shapes.split(SEPARATOR))


@dataclass
class Survey:
    """One column, not yet converted. Its arrays were read with the decimal mark `parsed_with`."""

    name: str
    pieces: list[Piece]
    parsed_with: Mark = "."
    length: int = 0
    shapes: Counter[str] = field(default_factory=Counter)
    letters: Counter[str] = field(default_factory=Counter)
    parsed_fractions: bool = False

    def __post_init__(self) -> None:
        for piece in self.pieces:
            self.length += piece_length(piece)
            texts, rows = texts_of(piece)
            if rows:
                checkpoint()
                self.shapes.update(count_shapes(texts))
            if isinstance(piece, str):
                continue
            values = piece.values
            if not np.isnan(values[0]) or not np.isnan(values).all():
                self.letters["n"] += len(values) - len(rows)
                self.parsed_fractions = self.parsed_fractions or any(
                    (np.floor(part) < part).any() for part in (values[:100], values)
                )
        for shape, count in self.shapes.items():
            self.letters[letter(shape)] += count

    def cells(self, wanted: Callable[[str], object]) -> Iterator[Cell]:
        """The cells whose shape is wanted, in order."""
        shapes = set(filter(wanted, self.shapes))
        start = 0
        for piece in self.pieces if shapes else ():
            checkpoint()
            texts, rows = texts_of(piece)
            cells = plain_text(texts).split(SEPARATOR)
            for at, shape, text in zip(rows, shape_of(texts).split(SEPARATOR), cells, strict=False):
                if shape in shapes:
                    yield start + at, text
            start += piece_length(piece)


@dataclass(frozen=True)
class Lines:
    """The line of the file that each row of the table came from."""

    runs: Sequence[Sequence[int]]
    word: str = "line"

    def cite(self, cell: Cell) -> str:
        """'1,234 on line 7'."""
        row, text = cell
        for run in self.runs:
            if row < len(run):
                break
            row -= len(run)
        return f"{text} on {self.word} {run[row]}"
