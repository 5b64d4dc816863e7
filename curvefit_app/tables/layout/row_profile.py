"""How well a row agrees with the rows of a table, in its pattern and in its values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from curvefit_app.tables.sources.rows import SourceRow
from curvefit_app.tables.values.numbers import Mark, number_in, plain_text, shape_of
from curvefit_app.tables.values.patterns import (
    Match,
    match_of,
    pattern_letter,
    value_columns,
    value_pattern,
)
from curvefit_app.tables.values.times import seconds, time_form

FEW_ROWS = 4  # fewer than this show too little of a column's range to rule a value out


@dataclass(frozen=True)
class Profile:
    """The pattern of a table's ordinary rows, and the decimal mark that they seem to use."""

    pattern: str
    mark: Mark
    cell_count: int | None = None  # of the longest lines, empty cells included, once it is known

    @cached_property
    def columns(self) -> list[int]:
        """The columns that hold values."""
        return value_columns(self.pattern)

    @property
    def width(self) -> int:
        """How many columns hold anything."""
        return len(self.pattern) - self.pattern.count("_")

    @property
    def labelled(self) -> bool:
        """Whether text comes before the first value."""
        return "t" in self.pattern[: self.columns[0]]

    def match(self, row: SourceRow) -> Match:
        return match_of(row.pattern, self.pattern)

    def is_full(self, row: SourceRow) -> bool:
        """Whether `row` has values in just the same columns."""
        return value_pattern(row.pattern) == value_pattern(self.pattern)

    def has_one_bad_cell(self, row: SourceRow) -> bool:
        """Whether `row` is like any other but for a word in place of one value."""
        match = self.match(row)
        whole = len(row.pattern) == len(self.pattern) and match.hits == len(self.columns) - 1
        return whole and match.hits > 0 and match.clashes == 1

    def is_heading(self, row: SourceRow) -> bool:
        """Whether `row` has different words over nearly all the columns of values."""
        words = {row.cell(c) for c in self.columns if row.pattern[c : c + 1] in ("t", "u")}
        return not self.match(row).hits and len(words) >= min(2, len(self.columns))

    def value(self, row: SourceRow, column: int) -> float:
        """The cell's value if it is of the column's kind, else NaN."""
        return _value_in(row.cell(column), self.pattern[column], self.mark)

    def values(self, rows: Sequence[SourceRow], column: int) -> list[float]:
        """The column's values in `rows`. A run gives only that of its typical line."""
        return [v for row in rows if not math.isnan(v := self.value(row, column))]

    def across(self, row: SourceRow) -> list[float]:
        """The row's values, from left to right."""
        return [value for column in self.columns for value in self.values([row], column)]

    def all_values(self, rows: Sequence[SourceRow], column: int) -> list[float]:
        """The column's values on every line of `rows`, which is slow for long runs."""
        cells = (cell for row in rows for cell in row.column(column))
        values = (_value_in(cell, self.pattern[column], self.mark) for cell in cells)
        return [value for value in values if not math.isnan(value)]

    def strays(self, row: SourceRow, others: Sequence[SourceRow]) -> list[bool]:
        """For each of the first values in `row`, whether it lies far from those of `others`."""
        verdicts = []
        for column in self.columns[:8]:
            value = self.value(row, column)
            if not math.isnan(value) and (known := self.values(others, column)):
                low, high = min(known), max(known)
                reach = 3 * (high - low)
                if self.pattern[column] != "d":
                    reach = max(reach, abs(low), abs(high))
                verdicts.append(not low - reach <= value <= high + reach)
        return verdicts

    def is_plausible(self, row: SourceRow, others: Sequence[SourceRow]) -> bool:
        """Whether most of the values in `row` could belong with those of `others`."""
        verdicts = self.strays(row, others)
        return 2 * sum(verdicts) < max(1, len(verdicts))


@lru_cache(maxsize=4096)  # the rows at a table's edges are looked at many times
def _value_in(cell: str, letter: str, mark: Mark) -> float:
    text, shape = plain_text(cell), shape_of(cell)
    if pattern_letter(shape) != letter:
        return math.nan
    if letter == "d" and (form := time_form(shape)):
        value = float(seconds(text, form)[0])
        return float(seconds(text, form, "mdy")[0]) if math.isnan(value) else value
    return number_in(text, mark)


def is_count(values: Sequence[float]) -> bool:
    """Whether the values go up in ones, as the numbers of rows and of a plate's columns do."""
    return all(b - a == 1 for a, b in pairwise(values))


def numbers_replicates(values: Sequence[float]) -> bool:
    """Whether they count from 0 or 1, perhaps again and again, as 1, 2, 3, 1, 2, 3 does."""
    counts = all(b in (a + 1, values[0]) for a, b in pairwise(values))
    return counts and len(values) > 2 and values[:2] in ([0, 1], [1, 2])


def direction(values: Sequence[float]) -> int:
    """1 if the values rise and never fall, -1 for the reverse, else 0."""
    steps = [b - a for a, b in pairwise(values)]
    return any(step > 0 for step in steps) - any(step < 0 for step in steps)
