"""A line of a file or a row of a sheet, as the table finder sees it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from curvefit_app.tables.values.numbers import SEPARATOR, shape_of, shown
from curvefit_app.tables.values.patterns import pattern_letter
from curvefit_app.tables.values.pieces import Piece

COMMENT_MARKS = ("#", "%", "//", "!", ";")

_RULE = re.compile(r"[-=_*+~:#` ]{3,}")
_SECTION = re.compile(r"\[.+\]|<.+>|[$*]\w+|.+:|END\w*|[Ee]nd of .+")


@dataclass(frozen=True, eq=False)
class Run:
    """Many ordinary lines of data, held by column."""

    pieces: list[Piece]
    lines: Sequence[int]
    text_of: Callable[[int], str] | None = None  # a line by its number, where spacing matters


@dataclass(slots=True, eq=False)
class SourceRow:
    """One line or, with `run`, many ordinary lines of which `cells` is a typical one."""

    line: int
    cells: list[str]
    pattern: str  # see values.patterns; the empty cells at the end have no letters
    text: str = ""
    run: Run | None = None

    @property
    def count(self) -> int:
        return len(self.run.lines) if self.run else 1

    @property
    def last_line(self) -> int:
        return int(self.run.lines[-1]) if self.run else self.line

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

    @property
    def as_text(self) -> str:
        """The line, or a sheet's cells with tabs between them."""
        return self.text or "\t".join(map(shown, self.cells))

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def column(self, column: int) -> list[str]:
        """The cell in this column on each of the row's lines."""
        if self.run and column < len(self.run.pieces):
            return self.run.pieces[column].texts()
        return [self.cell(column)] * self.count


def make_row(line: int, cells: list[str], text: str = "") -> SourceRow:
    return SourceRow(line, cells, _pattern(shape_of(SEPARATOR.join(cells))), text)


@lru_cache(maxsize=256)
def _pattern(shapes: str) -> str:
    return "".join(map(pattern_letter, shapes.split(SEPARATOR))).rstrip("_")


def count_lines(rows: Iterable[SourceRow]) -> int:
    return sum([len(row.run.lines) if row.run else 1 for row in rows])


def expanded(rows: Iterable[SourceRow]) -> Iterator[SourceRow]:
    """The rows, with each run replaced by a row for each of its lines."""
    for row in rows:
        if not (run := row.run):
            yield row
            continue
        for line, *cells in zip(run.lines, *(piece.texts() for piece in run.pieces), strict=True):
            while cells and not cells[-1]:
                cells.pop()
            yield make_row(int(line), cells, run.text_of(line) if run.text_of else "")


def cut_before(row: SourceRow, line: int) -> list[SourceRow]:
    """The row, or its two parts if it is a run that has `line` within it."""
    if not (run := row.run) or not 0 < (at := bisect_left(run.lines, line)) < row.count:
        return [row]
    halves = [
        Run([piece.part(rows) for piece in run.pieces], run.lines[rows], run.text_of)
        for rows in (slice(at), slice(at, None))
    ]
    return [replace(row, line=int(half.lines[0]), run=half) for half in halves]
