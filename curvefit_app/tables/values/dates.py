"""A column of times: its kind, the order of day and month, and clocks that pass midnight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from msgspec.structs import replace

from curvefit_app.arrays import Array, Indices
from curvefit_app.tables.reading import Choice, Clock, Doubt, ReadOptions
from curvefit_app.tables.table import DAY, Column, Kind, format_value
from curvefit_app.tables.values.converting import ShapeReader, read_values
from curvefit_app.tables.values.numbers import SEPARATOR
from curvefit_app.tables.values.pieces import Cells, joined
from curvefit_app.tables.values.raw_column import LineNumbers, RawColumn
from curvefit_app.tables.values.times import Order, TimeForm, seconds, time_form

ORDER_NAMES: dict[Order, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_DATE = re.compile(r"dat(?:e|um)|fecha|日付|yyyymmdd", re.IGNORECASE)
_DAY_NAME = re.compile(
    rf"{_DATE.pattern}|day|tag\b|\b(?:jour|d[ií]a|dag|h|hours?)\b", re.IGNORECASE
)
_PACKED = TimeForm({"year": range(4), "month": range(4, 6), "day": range(6, 8)})
_RATIO = re.compile(r"\b(?:dil|ratio|tit(?:er|re)|verdünn)", re.IGNORECASE)
_TIME = re.compile(r"time|zeit|\b(?:ora|hora|heure|tijd|tid|klo|aika|klokk)", re.IGNORECASE)
_MINUTES = re.compile(r"(?<![h:a-z])m(?:m|in)?:s|(?<![:\w])min(?:ute)?s?\b(?!:)", re.IGNORECASE)
_HOURS = re.compile(
    r"\bh(?:h|rs?)?:m+(?:in)?\b(?!:)|\b(?:h|hrs?|hours?|clock|uhrzeit)\b(?!:)", re.I
)
_DAWN = 6 * 3600  # a column that starts earlier is more likely a stopwatch's than a clock's


@dataclass
class TimeColumn:
    """One column of times, with its values under each order that could be right."""

    raw: RawColumn
    heading: str
    given: Order | None
    clock: Clock | None = None
    forms: list[TimeForm] = field(init=False)
    dated: bool = field(init=False)
    readings: dict[Order, Array] = field(init=False)
    in_minutes: bool = False  # whether 12:30 is minutes and seconds
    dotted_clock: bool = False  # whether 10.05.30 is a time of day
    as_written: Array | None = None  # the values before days were added, if any were

    def __post_init__(self) -> None:
        self.dotted_clock = self._dots_mark_a_clock()
        counted = [(f, n) for shape, n in self.raw.shapes.items() if (f := self._form(shape))]
        self.dated = sum(n if form.dated else -n for form, n in counted) >= 0
        self.forms = [form for form, _ in counted if form.dated == self.dated]
        self.in_minutes = not self.dated and self._pairs_are_minutes()
        orders: list[Order] = [self.given or "dmy"]
        if self.needs_order and not self.given:
            short_year = all(len(f.fields["c"]) == 2 for f in self.forms if f.needs_order)
            orders += ["mdy", "ymd"] if short_year else ["mdy"]
        self.readings = {
            order: read_values(self.raw, self._reader(order, self.in_minutes)) for order in orders
        }
        if len(orders) > 1:
            self._drop_unlikely_orders()

    @property
    def needs_order(self) -> bool:
        return any(form.needs_order for form in self.forms)

    @property
    def zoned(self) -> bool:
        return any(form.zone is not None for form in self.forms)

    @property
    def lacks_seconds(self) -> bool:
        """Whether 12:30 was taken for hours and minutes with nothing to confirm it."""
        plain = not self.dated and not any(
            "s" in f.fields or f.half or f.lettered for f in self.forms
        )
        return plain and not self.in_minutes

    @property
    def are_ratios(self) -> bool:
        """Dilutions such as 1:20 and 1:80 are not times."""
        if not self.lacks_seconds and not _RATIO.search(self.heading):
            return False
        if self.dated or any("s" in form.fields or form.lettered for form in self.forms):
            return False
        cells = [text for _, text in islice(self.raw.cells(bool), 100)]
        impossible = any(re.fullmatch(r"1:(?:[6-9]\d|\d|\d{3,})", text) for text in cells)
        return impossible or bool(_RATIO.search(self.heading))

    def _form(self, shape: str) -> TimeForm | None:
        form = time_form(shape)
        if form and self.dotted_clock:
            return TimeForm(dict(zip("hms", map(form.fields.__getitem__, "abc"), strict=True)))
        return form

    def _dots_mark_a_clock(self) -> bool:
        """Whether 10.05.30 is a time. Two must say so of the heading, the months and the years."""
        shapes = set(filter(time_form, self.raw.shapes))
        if not shapes or not shapes <= {"9.99.99", "99.99.99"} or _DATE.search(self.heading):
            return False
        cells = islice(self.raw.cells(shapes.__contains__), 5000)
        first, middle, last = np.array([text.split(".") for _, text in cells], int).T
        if first.max() > 23 or max(middle.max(), last.max()) > 59:
            return False
        no_dates = bool(((first == 0) | (middle == 0) | (middle > 12)).any())
        no_years = not last.any() or int(np.ptp(last)) > 20
        return bool(_TIME.search(self.heading)) + no_dates + no_years >= 2

    def clock_doubt(self, options: ReadOptions, lines: LineNumbers) -> Doubt | None:
        """An elapsed 0:30 is half an hour or half a minute, and a rate differs sixtyfold."""
        if not self.lacks_seconds or self.clock or _HOURS.search(self.heading):
            return None
        values = self.readings["dmy" if self.given is None else self.given]
        rows = np.flatnonzero(values > 0)
        if not len(rows) or (values[rows[0]] >= _DAWN and np.nanmax(values) <= DAY and values[0]):
            return None
        cell = next(cell for cell in self.raw.cells(time_form) if cell[0] >= rows[0])
        meanings: dict[Clock, tuple[str, float]] = {
            "m:ss": ("Minutes and seconds", values[rows[0]] / 60),
            "h:mm": ("Hours and minutes", values[rows[0]]),
        }
        return Doubt(
            (self.raw.name,),
            f"The times in column “{self.raw.name}” are ambiguous: {lines.cite(cell)} could be "
            "minutes and seconds or hours and minutes, so give --clock m:ss or --clock h:mm.",
            tuple(
                Choice(label, f"{cell[1]} is {value:,.0f} s", replace(options, clock=clock))
                for clock, (label, value) in meanings.items()
            ),
        )

    def half_swapped(self, order: Order, lines: LineNumbers) -> Doubt | None:
        """A spreadsheet that expects the other order turns 11/03 round and leaves 13/03 as text."""
        if len({form.needs_order for form in self.forms}) < 2:
            return None
        values = self.readings[order]
        known = ~np.isnan(values)
        days = (np.nan_to_num(values) // DAY).astype(np.int64).astype("datetime64[D]")
        early = (days - days.astype("datetime64[M]")).astype(int) < 12
        texts = list(self.raw.cells(lambda shape: (f := time_form(shape)) and f.needs_order))
        is_text = np.zeros(len(values), bool)
        is_text[[row for row, _ in texts]] = True
        steps = np.diff(values[known])
        if (early == is_text)[known].any() or (steps >= 0).all() or (steps <= 0).all():
            return None
        return Doubt(
            (self.raw.name,),
            f"A spreadsheet seems to have swapped day and month in column “{self.raw.name}”, "
            f"as only days past the 12th are still text, such as {lines.cite(texts[0])}: open the "
            "original file here, or retype those dates and check the others.",
        )

    def _pairs_are_minutes(self) -> bool:
        """Whether 12:30 is minutes and seconds: under mm:ss, beside 59:59.9 or before 1:00:00."""
        if self.clock:
            return self.clock == "m:ss"
        forms = [form for form in self.forms if not form.lettered]
        if _MINUTES.search(self.heading) or any("h" not in form.fields for form in forms):
            return True
        if len({"s" in form.fields for form in forms}) < 2:
            return False
        hours, minutes = (read_values(self.raw, self._reader("dmy", m)) for m in (False, True))
        return bool((np.diff(minutes) < 0).sum() < (np.diff(hours) < 0).sum())

    def _reader(self, order: Order, minutes: bool) -> ShapeReader:
        def read(shape: str, cells: Cells) -> Array | None:
            form = self._form(shape)
            if form is None or form.dated != self.dated:
                return None
            values = seconds(joined(cells), form, order)
            is_pair = form.fields.keys() == {"h", "m"} and not form.lettered
            return values / 60 if minutes and is_pair else values

        return read

    def _drop_unlikely_orders(self) -> None:
        bad = {order: int(np.isnan(values).sum()) for order, values in self.readings.items()}
        self._keep([order for order in bad if bad[order] == min(bad.values())])
        if "ymd" in self.readings and len(self.readings) > 1:
            # Two-digit years rarely come first, so that reading must be much the more compact.
            spans = {order: _span(values) for order, values in self.readings.items()}
            if spans.pop("ymd") * 20 >= min(spans.values()):
                self._keep(list(spans))
        if all(form.dotted for form in self.forms if form.needs_order) and "dmy" in self.readings:
            self._keep([order for order in self.readings if order != "mdy"])
        self._keep([order for order, values in self.readings.items() if _runs_on(values)])

    def _keep(self, orders: Sequence[Order]) -> None:
        if kept := {order: self.readings[order] for order in self.readings if order in orders}:
            self.readings = kept

    def settle(self, others: Sequence["TimeColumn"], clock: Array | None) -> Order | None:
        """The order, or None if the readings that remain space the points differently."""
        self._keep(
            [next(iter(t.readings)) for t in others if t.needs_order and len(t.readings) == 1]
        )
        if clock is not None and len(self.readings) > 1:
            self._keep([o for o, values in self.readings.items() if _runs_on(values + clock)])
        first, *rest = self.readings.values()
        if any(_span(other - first) > 0.5 for other in rest):
            return None
        american = "mdy" in self.readings and any(form.half for form in self.forms)
        return "mdy" if american else next(iter(self.readings))

    def doubt(self, options: ReadOptions, lines: LineNumbers) -> Doubt:
        first, second, *_ = self.readings.values()
        row = int(np.argmax(np.abs(np.nan_to_num(first - second)) > 0))
        cell = next(cell for cell in self.raw.cells(time_form) if cell[0] >= row)
        days = {o: format_value(v[cell[0]], "datetime") for o, v in self.readings.items()}
        return Doubt(
            (self.raw.name,),
            f"The order of day and month in column “{self.raw.name}” is ambiguous: the date "
            f"{lines.cite(cell)} could be {' or '.join(days.values())}, so give "
            f"{' or '.join(f'--date-order {order}' for order in days)}.",
            tuple(
                Choice(
                    ORDER_NAMES[order].capitalize(),
                    f"{cell[1]} is {day}",
                    replace(options, date_order=order),
                )
                for order, day in days.items()
            ),
        )

    def finish(self, order: Order) -> tuple[Kind, Array]:
        """The column's kind and values."""
        values = self.readings[order]
        known = values[~np.isnan(values)]
        if self.dated:
            return "datetime", values
        no_clock = any(f.lettered and not f.fields.keys() >= {"h", "m"} for f in self.forms)
        if no_clock or not len(known) or known.min() < 0 or known.max() >= DAY:
            return "duration", values
        if any("h" not in form.fields for form in self.forms):
            return "duration", self._run_on(values, 3600) if known.max() < 3600 else values
        from_zero = known[0] < 3600 and not any(form.half for form in self.forms)
        return "duration" if from_zero else "clock", self._run_on(values, DAY)

    def _run_on(self, values: Array, period: int) -> Array:
        result = _unwrapped(values.copy(), period)
        self.as_written = values if (result > values).any() else None
        return result


def restarts_with(written: Array, run_on: Array, other: Column) -> bool:
    """Whether the times start over just where `other` names a new series, not a new day."""
    if other.kind not in ("text", "number") or _DAY_NAME.search(other.name):
        return False
    rows = np.flatnonzero(~np.isnan(written))
    added = np.round(run_on - written)[rows]
    wraps = np.flatnonzero(np.diff(added))
    if np.ptp(run_on[rows]) < np.abs(np.diff(added)).max():  # no time of day comes round again
        return False
    return np.array_equal(wraps, _changes(other, rows))


def _changes(column: Column, rows: Indices) -> Indices:
    """The places among `rows` after which the column's value changes. A blank is no change."""
    labels = column.values[rows]
    if column.kind == "text" and column.codes is not None:
        labels = np.where(column.codes[rows] < 0, np.nan, column.codes[rows])
    filled = np.flatnonzero(~np.isnan(labels))
    return filled[np.flatnonzero(np.diff(labels[filled])) + 1] - 1


def packed_dates(heading: str, values: Array) -> Array | None:
    """The seconds of numbers such as 20260131, if the heading says that they are dates."""
    if not _DATE.search(heading):
        return None
    known = ~np.isnan(values)
    days, places = np.unique(values[known], return_inverse=True)
    if not len(days) or days[0] < 1900_00_00 or days[-1] > 2200_00_00 or (days % 1).any():
        return None
    dates = seconds(SEPARATOR.join(f"{day:.0f}" for day in days), _PACKED)
    result = values.copy()
    result[known] = dates[places]
    return None if np.isnan(dates).any() else result


def _span(values: Array) -> float:
    return float(np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values)))


def _runs_on(values: Array) -> bool:
    """Whether a log of several readings a day passes each midnight without a leap."""
    steps = np.abs(np.diff(values[~np.isnan(values)]))
    return len(steps) > 1 and steps.max() < DAY and steps.max() <= 10 * np.median(steps)


def _unwrapped(values: Array, period: int) -> Array:
    """Add a day at each midnight, if the times then run one way throughout."""
    known = ~np.isnan(values)
    steps = np.diff(values[known])
    for way in (1, -1):
        wraps = way * steps < -period * (0.5 if way > 0 else 0.8)
        slips = (way * steps < 0) & ~wraps
        if (
            wraps.any()
            and slips.sum() <= len(steps) // 50
            and (way * steps > 0).sum() >= wraps.sum()
        ):
            days = way * np.r_[0, np.cumsum(wraps)]
            values[known] += period * (days - days.min())
            break
    return values
