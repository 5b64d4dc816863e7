"""A line of a file or a sheet, as the table finder sees it.

A row's pattern has one letter for each cell: n a number, u a number with a unit, d a date or
time, m a mark for a missing value, t other text and _ nothing.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from curvefit_app.arrays import Array, Indices
from curvefit_app.tables.values.numbers import shape_of, spelling
from curvefit_app.tables.values.times import time_form

VALUES = "nud"
COMMENT_MARKS = ("#", "%", "//", "!", ";")
SEPARATOR = "\0"  # joins cells; none holds it

_MISSING = re.compile(
    r"[-+]?(?:nan|inf(?:inity)?|∞|9\.#\w+)|n[./]?[adv]\.?|null|none|missing|[-?*.x/—]{1,20}(?<!x)"
    r"|#[\w/ ¡]+[!?]|#n/?[av]|#{2,}|err(?:or)?(?::?9+)?|ov(?:e?r)?(?:flo?w|load|range)?|under"
    r"|[<>≤≥]=? ?(?:[-9.,e]+|[a-z]{2,4})|b[dlq][lqd]|u?l?lo[dq]|undet(?:ermined)?|no ?data",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=_*+~:#` ]{3,}")
_SECTION = re.compile(r"\[.+\]|<.+>|[$*]\w+|.+:|END\w*|[Ee]nd of .+")
_MASK = str.maketrans("mt", "__")


@dataclass(frozen=True)
class Parsed:
    """Numbers that are already read. The cells at `rows` are not, and have `texts` instead."""

    values: Array
    rows: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    texts: str = ""

    @classmethod
    def empty(cls, length: int) -> "Parsed":
        return cls(np.broadcast_to(np.nan, length))

    def part(self, start: int, stop: int) -> "Parsed":
        within = slice(*np.searchsorted(self.rows, [start, stop]))
        texts = SEPARATOR.join(self.texts.split(SEPARATOR)[within])
        return Parsed(self.values[start:stop], self.rows[within] - start, texts)


Piece = Parsed | str
"""Successive cells of one column. Texts are joined by SEPARATOR."""


@dataclass(frozen=True)
class Bulk:
    """Many ordinary lines of a large file, already parsed."""

    pieces: list[Piece]
    lines: Sequence[int]


@dataclass(slots=True, eq=False)
class Row:
    """One line, or with `bulk` a run of lines of which `cells` is a typical one."""

    line: int
    cells: list[str]
    pattern: str  # without the empty cells at its end
    text: str = ""
    bulk: Bulk | None = None

    @property
    def count(self) -> int:
        return len(self.bulk.lines) if self.bulk else 1

    @property
    def last_line(self) -> int:
        return int(self.bulk.lines[-1]) if self.bulk else self.line

    @property
    def is_rule(self) -> bool:
        """Whether it is a line drawn with dashes or the like."""
        return "n" not in self.pattern and all(map(_RULE.fullmatch, filter(None, self.cells)))

    @property
    def is_comment(self) -> bool:
        return self.pattern[:1] == "t" and self.cells[0].startswith(COMMENT_MARKS)

    @property
    def is_section_title(self) -> bool:
        return self.pattern == "t" and bool(_SECTION.fullmatch(self.cells[0]))

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def make_row(line: int, cells: list[str], text: str = "") -> Row:
    return Row(line, cells, _pattern(shape_of(SEPARATOR.join(cells))), text)


@lru_cache(maxsize=256)
def _pattern(shapes: str) -> str:
    return "".join(map(letter, shapes.split(SEPARATOR))).rstrip("_")


def cut_before(row: Row, line: int) -> list[Row]:
    """The row, or its two parts if it is a run of lines that has `line` within it."""
    if not row.bulk or not 0 < (at := bisect_left(row.bulk.lines, line)) < row.count:
        return [row]
    parts = []
    for start, stop in ((0, at), (at, row.count)):
        pieces: list[Piece] = [
            SEPARATOR.join(piece.split(SEPARATOR)[start:stop])
            if isinstance(piece, str)
            else piece.part(start, stop)
            for piece in row.bulk.pieces
        ]
        lines = row.bulk.lines[start:stop]
        parts.append(replace(row, line=int(lines[0]), bulk=Bulk(pieces, lines)))
    return parts


@lru_cache(maxsize=8192)
def letter(shape: str) -> str:
    """The pattern's letter for a cell of this shape."""
    if not shape:
        return "_"
    if spelt := spelling(shape):
        return "u" if spelt.unit else "n"
    if time_form(shape):
        return "d"
    return "m" if len(shape) < 30 and _MISSING.fullmatch(shape) else "t"


def mask(pattern: str) -> str:
    """The pattern of the values alone."""
    return pattern.translate(_MASK).rstrip("_")


def value_columns(pattern: str) -> list[int]:
    return [column for column, kind in enumerate(pattern) if kind in VALUES]
