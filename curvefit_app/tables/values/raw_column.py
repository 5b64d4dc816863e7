"""What a column's cells look like, gathered over the whole of it before any is converted."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from curvefit_app.progress import checkpoint
from curvefit_app.tables.values.numbers import plain_text
from curvefit_app.tables.values.patterns import pattern_letter
from curvefit_app.tables.values.pieces import Piece

Cell = tuple[int, str]
"""A row's index and the text in it."""


@dataclass
class RawColumn:
    """One column before conversion, with a count of its cells' shapes and pattern letters."""

    name: str
    pieces: list[Piece]
    length: int = 0
    shapes: Counter[str] = field(default_factory=Counter)
    letters: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        for piece in self.pieces:
            checkpoint()
            self.length += len(piece)
            for shape, count in zip(piece.shapes, piece.shape_counts, strict=True):
                if count:
                    self.shapes[shape] += count
        for shape, count in self.shapes.items():
            self.letters[pattern_letter(shape)] += count

    def cells(self, wanted: Callable[[str], object]) -> Iterator[Cell]:
        """The cells whose shape is wanted, in order."""
        shapes = set(filter(wanted, self.shapes))
        start = 0
        for piece in self.pieces if shapes else ():
            checkpoint()
            for row in np.flatnonzero(piece.per_cell([s in shapes for s in piece.shapes], bool)):
                yield start + int(row), plain_text(piece.cells[row].decode())
            start += len(piece)


@dataclass(frozen=True)
class LineNumbers:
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
