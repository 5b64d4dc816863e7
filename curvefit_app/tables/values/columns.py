"""Surveyed columns become a table's columns, with the doubts that remain about them."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.tables.guess import joined_name
from curvefit_app.tables.reading import Doubt, ReadOptions
from curvefit_app.tables.sources.rows import SEPARATOR, letter
from curvefit_app.tables.table import Column, Kind
from curvefit_app.tables.values.converting import Reader, convert
from curvefit_app.tables.values.dates import ORDER_NAMES, Times, packed_dates, restarts_with
from curvefit_app.tables.values.decimals import Judge, marks_shown
from curvefit_app.tables.values.numbers import EXACT, Mark, number_in, shape_of, spelling
from curvefit_app.tables.values.survey import Lines, Survey
from curvefit_app.tables.values.times import DAY, Order, time_form

_LABELS = re.compile(
    r"(?i)(?:\w+[ _])?(?:lot|batch|group|run|plate|sample|series|version|id|code|label|name)"
    r"(?:[ _]?(?:no\.?|nr\.?|number|#))?"
)


@dataclass
class Typist:
    """Converts the columns of one table, and remembers what it decided."""

    delimiter: str | None
    options: ReadOptions
    lines: Lines
    doubts: list[Doubt] = field(default_factory=list)
    marks: set[Mark] = field(default_factory=set)
    orders: set[Order] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def columns(self, surveys: Sequence[Survey], units: Sequence[str]) -> list[Column]:
        kinds = [_kind(survey) for survey in surveys]
        # After a lone x, a column named Sample holds the readings.
        for at in range(len(kinds) if len(kinds) - kinds.count("t") > 2 else 1):
            if kinds[at] == "n" and _spellings_tell_labels_apart(surveys[at]):
                kinds[at] = "t"
        shown = {at: marks_shown(surveys[at]) for at, kind in enumerate(kinds) if kind == "n"}
        judge = Judge(set().union(*shown.values()), self.delimiter, self.options, self.lines)
        times = {
            at: Times(survey, f"{survey.name} {units[at]}", self.options.date_order)
            for at, survey in enumerate(surveys)
            if kinds[at] == "d"
        }
        columns = []
        for at, (survey, unit) in enumerate(zip(surveys, units, strict=True)):
            if at in shown:
                columns.append(self._numbers(survey, unit, judge, shown[at]))
            elif at in times:
                columns.append(self._times(at, unit, times))
            else:
                columns.append(_column(survey, "text", unit))
        for at, own in times.items():
            if own.as_written is None or columns[at].kind == "text":
                continue
            if any(restarts_with(own.as_written, columns[at].values, c) for c in columns):
                columns[at] = replace(columns[at], values=own.as_written)
            else:
                self.notes.append(f"“{own.survey.name}” runs on where its clock starts over")
        return columns + self._joined(columns)

    def _numbers(self, survey: Survey, unit: str, judge: Judge, own: set[Mark]) -> Column:
        verdict = judge.verdict(survey, own)
        suffixes = _suffixes(survey)
        suffix = suffixes.most_common(1)[0][0]
        if doubt := verdict.doubt or self._mixed_units(survey, suffixes, suffix):
            self.doubts.append(doubt)
            return _column(survey, "number", unit)
        if own or any(
            (spelt := spelling(s)) and (spelt.ambiguous or spelt.groups) for s in survey.shapes
        ):
            self.marks |= own | {verdict.mark}
        reader = _number_reader(verdict.mark, suffix, strict=bool(self.options.decimal))
        unit = unit or suffix * (suffix not in survey.name[-len(suffix) - 1 :])
        column = _column(survey, "number", unit, reader)
        dates = packed_dates(column.label, column.values)
        return column if dates is None else replace(column, values=dates, kind="datetime")

    def _mixed_units(self, survey: Survey, suffixes: Counter[str], usual: str) -> Doubt | None:
        """500 µM among values in mM must not be read as 500, nor quietly left out."""
        bare = usual in ("k", "u", "µ", "n", "p") and suffixes[""]  # 500 beside 1k
        others = suffixes.keys() - {usual} - (set() if bare else {""})
        if not usual or not others:
            return None
        cells = survey.cells(spelling)
        cell = next(cell for cell in cells if _suffix(cell[1]) in others)
        return Doubt(
            (survey.name,),
            f"Column “{survey.name}” mixes units, with {self.lines.cite(cell)} among values in "
            f"{usual}: convert them to one unit.",
        )

    def _times(self, at: int, unit: str, times: dict[int, Times]) -> Column:
        own = times[at]
        clocks = [times[i] for i in (at + 1, at - 1) if i in times and not times[i].dated]
        clock = next(iter(clocks[0].readings.values())) % DAY if clocks else None
        order = own.settle(list(times.values()), clock)
        if order is None:
            self.doubts.append(own.doubt(self.options, self.lines))
            return _column(own.survey, "datetime", unit)
        if self.delimiter is None and (doubt := own.half_swapped(order, self.lines)):
            self.doubts.append(doubt)
            return _column(own.survey, "datetime", unit)
        kind, values = own.finish(order)
        if np.isnan(values).all() or own.are_ratios:
            return _column(own.survey, "text", unit)
        if own.needs_order:
            self.orders.add(order)
            self.notes.append(f"dates {ORDER_NAMES[order]}")
        if own.zoned:
            self.notes.append("times converted to UTC")
        if own.lacks_seconds:
            self.notes.append(f"“{own.survey.name}” read as hours:minutes")
        return _column(own.survey, kind, unit, values=values)

    def _joined(self, columns: list[Column]) -> list[Column]:
        """A date beside a clock time is one moment, which is added as a last column."""
        for pair in pairwise(columns):
            date, clock = pair if pair[0].kind == "datetime" else pair[::-1]
            if date.kind != "datetime" or clock.kind not in ("clock", "duration"):
                continue
            name = joined_name(date, clock)
            elapsed = clock.kind == "duration" and "time" not in clock.name.lower()
            if (date.values % DAY > 0).any() or any(c.name == name for c in columns):
                continue
            if elapsed and not clock.name.startswith(("Column", "Zeit", "Uhr", "Heure", "Hora")):
                continue
            for at, doubt in enumerate(self.doubts):
                if date.name in doubt.columns:
                    self.doubts[at] = Doubt((date.name, name), doubt.message, doubt.choices)
            self.notes.append(f"column “{name}” added")
            values = date.values + clock.values % DAY
            return [Column(name, values, "datetime", codes=date.codes, texts=date.texts)]
        return []


def _column(
    survey: Survey, kind: Kind, unit: str, reader: Reader | None = None, values: Array | None = None
) -> Column:
    cells = convert(survey, reader, values)
    return Column(survey.name, cells.values, kind, unit, cells.codes, cells.texts)


def _kind(survey: Survey) -> str:
    """n, d or t. One bad cell never makes a column text, however short it is."""
    letters = survey.letters
    if letters["d"] and letters["u"] > letters["n"] and _units_are_times(survey):
        return "d"
    numbers, words = letters["n"] + letters["u"], letters["t"]
    if letters["u"] > letters["n"] and not _share_a_dimension(survey):
        numbers, words = letters["n"], words + letters["u"]
    values = max(numbers, letters["d"])
    if not values or (words > values and _has_many_words(survey, values)):
        return "t"
    return "n" if numbers >= letters["d"] else "d"


def _units_are_times(survey: Survey) -> bool:
    """Beside `1 min 30 s`, `2 min` is a duration too."""
    return all(time_form(shape) for shape in survey.shapes if letter(shape) == "u")


def _spellings_tell_labels_apart(survey: Survey) -> bool:
    """Lots 1.1 and 1.10, or 01 and 1, would become one as numbers."""
    if not (_LABELS.fullmatch(survey.name) and all(isinstance(p, str) for p in survey.pieces)):
        return False
    texts = {text for _, text in survey.cells(lambda shape: letter(shape) == "n")}
    return len(set(map(number_in, texts))) < len(texts)


def _has_many_words(survey: Survey, values: int) -> bool:
    """The same word or two in most rows, such as `saturated`, still marks bad readings."""
    if values < 2 or survey.letters["t"] > 20 * values:
        return True
    words: set[str] = set()
    for _, text in survey.cells(lambda shape: shape and not spelling(shape)):
        words.add(text)
        if len(words) > 2:
            return True
    return False


def _share_a_dimension(survey: Survey) -> bool:
    """Whether the suffixes are units, as in 5 mV and 1 V, not labels, as in 1A and 1B."""
    suffixes = _suffixes(survey).keys() - {""}
    spaced = any(" " in shape for shape in survey.shapes if spelling(shape))
    if len(suffixes) == 1:
        return spaced or not suffixes <= set("BDEGHabcef")
    return spaced or len({s[-1] for s in suffixes}) == 1 or suffixes <= set("pnuµmkKMG")


def _suffix(text: str) -> str:
    spelt = spelling(shape_of(text))
    return text[spelt.unit] if spelt and spelt.unit else ""


def _suffixes(survey: Survey) -> Counter[str]:
    counts = Counter({"": survey.letters["n"]})
    if survey.letters["u"]:
        for shape, count in survey.shapes.items():
            if "9" in (suffix := _suffix(shape)):
                suffix = _suffix(next(survey.cells(shape.__eq__))[1])
            counts[suffix] += count * bool(suffix)
    return counts


def _number_reader(mark: Mark, suffix: str, strict: bool) -> Reader:
    """`strict` refuses 0,5 where the mark is a point. A cell with another unit is never read."""

    def read(shape: str, cells: str) -> Array | list[float] | None:
        spelt = spelling(shape)
        if spelt is None or (spelt.unit and cells[spelt.unit] != suffix):
            return None
        if mark in spelt.plain or spelt.exact:
            texts = cells.replace(",", ".").replace(EXACT, "").split(SEPARATOR)
            values = np.fromiter(map(float, texts), np.float64, len(texts))
            values[np.isinf(values)] = math.nan
            return values
        if mark not in spelt.marks and (strict or spelt.groups):
            return None
        texts = cells.split(SEPARATOR)
        if spelt.ambiguous:
            return [number_in(text, mark) for text in texts]
        return [spelt.value(text, mark) for text in texts]

    return read
