"""Surveyed columns become a table's columns, with the doubts that remain about them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.tables.reading import Doubt, ReadOptions
from curvefit_app.tables.table import DAY, Column
from curvefit_app.tables.values.codes import missing_value_codes
from curvefit_app.tables.values.converting import make_column, number_reader, read_values
from curvefit_app.tables.values.dates import ORDER_NAMES, TimeColumn, packed_dates, restarts_with
from curvefit_app.tables.values.decimals import MarkChooser, proven_marks
from curvefit_app.tables.values.numbers import Mark, shape_of, spelling
from curvefit_app.tables.values.patterns import pattern_letter
from curvefit_app.tables.values.raw_column import LineNumbers, RawColumn
from curvefit_app.tables.values.summer_time import clock_changes
from curvefit_app.tables.values.times import FRACTION, Order, time_form


@dataclass
class ColumnConverter:
    """Converts the columns of one table, and remembers what it decided."""

    delimiter: str | None
    options: ReadOptions
    lines: LineNumbers
    missing: float | None = None  # the code that the file declares for no reading
    doubts: list[Doubt] = field(default_factory=list)
    marks: set[Mark] = field(default_factory=set)
    orders: set[Order] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def columns(self, raws: Sequence[RawColumn], units: Sequence[str]) -> list[Column]:
        kinds = [_kind(raw) for raw in raws]
        shown = {at: proven_marks(raws[at]) for at, kind in enumerate(kinds) if kind == "n"}
        chooser = MarkChooser(
            set().union(*shown.values()), self.delimiter, self.options, self.lines
        )
        times = {
            at: TimeColumn(
                raw, f"{raw.name} {units[at]}", self.options.date_order, self.options.clock
            )
            for at, raw in enumerate(raws)
            if kinds[at] == "d"
        }
        columns = []
        for at, (raw, unit) in enumerate(zip(raws, units, strict=True)):
            if at in shown:
                columns.append(self._numbers(raw, unit, chooser, shown[at]))
            elif at in times:
                columns.append(self._times(at, unit, times))
            else:
                columns.append(make_column(raw, "text", unit))
        for at, own in times.items():
            if own.as_written is None or columns[at].kind == "text":
                continue
            if any(restarts_with(own.as_written, columns[at].values, c) for c in columns):
                columns[at] = replace(columns[at], values=own.as_written)
            else:
                self.notes.append(f"“{own.raw.name}” runs on where its clock starts over")
        columns += self._joined(columns)
        if any(own.zoned for own in times.values()):
            return columns
        return [self._on_one_clock(c) if c.kind == "datetime" else c for c in columns]

    def _on_one_clock(self, column: Column) -> Column:
        """The moments as the clock of the first row would show them, summer time or not."""
        if not (changes := clock_changes(column.values)):
            return column
        values = column.values.copy()
        for row, jump in changes:
            values[row:] -= jump
            way = "back" if jump > 0 else "forward"
            where = self.lines.cite((row, "a change of summer time"))
            self.notes.append(f"“{column.name}” put {way} an hour after {where}")
        return replace(column, values=values)

    def _numbers(self, raw: RawColumn, unit: str, chooser: MarkChooser, own: set[Mark]) -> Column:
        decision = chooser.decide(raw, own)
        suffixes = _suffixes(raw)
        suffix = suffixes.most_common(1)[0][0]
        if doubt := decision.doubt or self._mixed_units(raw, suffixes, suffix):
            self.doubts.append(doubt)
            return make_column(raw, "number", unit)
        if own or any(
            (spelt := spelling(s)) and (spelt.ambiguous or spelt.groups) for s in raw.shapes
        ):
            self.marks |= own | {decision.mark}
        reader = number_reader(decision.mark, suffix, strict=bool(self.options.decimal))
        if not unit and suffix not in raw.name[-len(suffix) - 1 :]:
            unit = suffix
        values = read_values(raw, reader)
        declared = [self.missing] if self.missing and self.missing in values else []
        for code in {*declared, *missing_value_codes(values)}:
            values[values == code] = np.nan
            self.notes.append(f"{code:g} taken for a missing value")
        column = make_column(raw, "number", unit, values, decision.mark)
        dates = packed_dates(column.label, column.values)
        if dates is None:
            return column
        written = np.nan_to_num(column.values).astype(np.int32).astype("S8")
        return replace(column, values=dates, kind="datetime", decimals=None, spellings=written)

    def _mixed_units(self, raw: RawColumn, suffixes: Counter[str], usual: str) -> Doubt | None:
        """500 µM among values in mM must not be read as 500, nor quietly left out."""
        bare = usual in ("k", "u", "µ", "n", "p") and suffixes[""]  # 500 beside 1k
        others = suffixes.keys() - {usual} - (set() if bare else {""})
        if not usual or not others:
            return None
        cells = raw.cells(spelling)
        cell = next(cell for cell in cells if _suffix(cell[1]) in others)
        return Doubt(
            (raw.name,),
            f"Column “{raw.name}” mixes units, with {self.lines.cite(cell)} among values in "
            f"{usual}: convert them to one unit.",
        )

    def _times(self, at: int, unit: str, times: dict[int, TimeColumn]) -> Column:
        own = times[at]
        clocks = [times[i] for i in (at + 1, at - 1) if i in times and not times[i].dated]
        clock = next(iter(clocks[0].readings.values())) % DAY if clocks else None
        order = own.settle(list(times.values()), clock)
        if order is None:
            self.doubts.append(own.doubt(self.options, self.lines))
            return make_column(own.raw, "datetime", unit)
        if self.delimiter is None and (doubt := own.half_swapped(order, self.lines)):
            self.doubts.append(doubt)
            return make_column(own.raw, "datetime", unit)
        kind, values = own.finish(order)
        if np.isnan(values).all() or own.are_ratios:
            return make_column(own.raw, "text", unit)
        beside_date = any(times[i].dated for i in (at - 1, at + 1) if i in times)
        if not beside_date and (doubt := own.clock_doubt(self.options, self.lines)):
            self.doubts.append(doubt)
            return make_column(own.raw, "duration", unit)
        if own.needs_order:
            self.orders.add(order)
            self.notes.append(f"dates {ORDER_NAMES[order]}")
        if own.zoned:
            self.notes.append("times converted to UTC")
        if own.lacks_seconds:
            self.notes.append(f"“{own.raw.name}” read as hours:minutes")
        if own.in_minutes and any(form.fields.keys() == {"h", "m"} for form in own.forms):
            self.notes.append(f"“{own.raw.name}” read as minutes:seconds")
        return make_column(own.raw, kind, unit, values)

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
            values = date.values + clock.values % DAY + _fractions(clock, columns)
            return [Column(name, values, "datetime", codes=date.codes, texts=date.texts)]
        return []


def joined_name(date: Column, clock: Column) -> str:
    """The name of the column that the reader makes from a date and the clock time beside it."""
    return f"{date.name} + {clock.name}"


def _fractions(clock: Column, columns: Sequence[Column]) -> Array | float:
    """The parts of a second, where a clock that shows whole ones has them in a column apart."""
    for column in columns:
        if (found := FRACTION.fullmatch(column.name)) and not (clock.values % 1 > 0).any():
            parts = np.nan_to_num(column.values) / (1000 if found["milli"] else 1)
            if ((parts >= 0) & (parts < 1)).all():
                return parts
    return 0.0


def _kind(raw: RawColumn) -> str:
    """Whether it holds numbers (n), times (d) or text (t). One bad cell never makes it text."""
    letters = raw.letters
    if letters["d"] and letters["u"] > letters["n"] and _units_are_times(raw):
        return "d"
    numbers, words = letters["n"] + letters["u"], letters["t"]
    if letters["u"] > letters["n"] and not _share_a_dimension(raw):
        numbers, words = letters["n"], words + letters["u"]
    values = max(numbers, letters["d"])
    if not values or (words > values and _has_many_words(raw, values)):
        return "t"
    return "n" if numbers >= letters["d"] else "d"


def _units_are_times(raw: RawColumn) -> bool:
    """Beside `1 min 30 s`, `2 min` is a duration too."""
    return all(time_form(shape) for shape in raw.shapes if pattern_letter(shape) == "u")


def _has_many_words(raw: RawColumn, values: int) -> bool:
    """Whether its words are labels. One or two, such as `saturated`, mark bad readings."""
    if values < 2 or raw.letters["t"] > 20 * values:
        return True
    words: set[str] = set()
    for _, text in raw.cells(lambda shape: shape and not spelling(shape)):
        words.add(text)
        if len(words) > 2:
            return True
    return False


def _share_a_dimension(raw: RawColumn) -> bool:
    """Whether the suffixes are units, as in 5 mV and 1 V, not labels, as in 1A and 1B."""
    suffixes = _suffixes(raw).keys() - {""}
    spaced = any(" " in shape for shape in raw.shapes if spelling(shape))
    if len(suffixes) == 1:
        return spaced or not suffixes <= set("BDEGHabcef")
    return spaced or len({s[-1] for s in suffixes}) == 1 or suffixes <= set("pnuµmkKMG")


def _suffix(text: str) -> str:
    spelt = spelling(shape_of(text))
    return text[spelt.unit] if spelt and spelt.unit else ""


def _suffixes(raw: RawColumn) -> Counter[str]:
    counts = Counter({"": raw.letters["n"]})
    if raw.letters["u"]:
        for shape, count in raw.shapes.items():
            if "9" in (suffix := _suffix(shape)):
                suffix = _suffix(next(raw.cells(shape.__eq__))[1])
            if suffix:
                counts[suffix] += count
    return counts
