"""The ways in which dates, clock times and durations are spelt, and their seconds.

Cells of one shape have their fields in the same places, so they are read together as a matrix.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import Array
from curvefit_app.tables.table import DAY

Order = Literal["dmy", "mdy", "ymd"]
FRACTION = re.compile(r"frac\w*[ _.]*sec\w*|(?P<milli>milli[ _]?sec\w*|msec|ms)", re.IGNORECASE)
"""The heading of a clock's parts of a second."""

_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari jänner",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2}
_ZONE_HOURS |= {"mez": 1, "mesz": 2, "eet": 2, "eest": 3, "jst": 9, "aest": 10, "aedt": 11}
_ZONE_HOURS |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6}
_ZONE_HOURS |= {"pst": -8, "pdt": -7}

_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_SECONDS = r"(?P<s>99?)(?:[.,:](?P<f>9+))?"
_HALF = r"(?: ?(?P<half>[ap])(?:\.? ?m\.?)?)?"
_ZONE = rf"(?: ?(?P<zone>{'|'.join(_ZONE_HOURS)}))?(?: ?(?P<east>[+-])(?P<zh>99?):?(?P<zm>99)?)?"
_HALVES = {"午前": "a", "午後": "p", "上午": "a", "下午": "p", "오전": "a", "오후": "p"}
_CLOCK = (
    rf"(?:(?P<early>{'|'.join(_HALVES)}) ?)?"
    rf"(?P<h>99?)[:.h](?P<m>99?)(?:(?:[:.]|min){_SECONDS}s?)?{_HALF}{_ZONE}"
)
_DATES = (
    r"(?P<year>9999)(?:[-/.年] ?)(?P<month>99?)(?:[-/.月] ?)(?P<day>99?)[日.]?",
    r"(?P<a>99?)(?P<by>[-/]|\. ?)(?P<b>99?)(?P=by)(?P<c>9999|99)",
    rf"(?P<day>99?)(?:st|nd|rd|th)?[-/. ]{{0,2}}{_NAME}[-/, ]{{0,2}}(?P<year>9999|99)",
    rf"{_NAME}[-/ ]+(?P<day>99?)(?:st|nd|rd|th)?[-/, ]+(?P<year>9999|99)",
    rf"(?P<year>9999)[-/ ]{_NAME}[-/ ](?P<day>99?)",
)
_LETTERED = (
    r"(?:(?P<days>9{1,6}) ?d ?)?(?:(?P<h>9{1,6}) ?h ?)?(?:(?P<m>9{1,6}) ?m(?:in)? ?)?"
    r"(?:(?P<s>9{1,6})(?:[.,](?P<f>9+))? ?s)?"
)
_FORMS = (  # compiled at first use, as most files hold no times
    *(rf"{_WEEKDAY}{date}(?:(?:[T_/:-]|,? +){_CLOCK})?" for date in _DATES),
    rf"{_WEEKDAY}{_NAME} +(?P<day>99?) {_CLOCK} (?P<year>9999)",
    rf"{_CLOCK} {_DATES[1]}",
    rf"(?P<year>9999)(?P<month>99)(?P<day>99)[T_](?P<h>99):?(?P<m>99):?{_SECONDS}{_ZONE}",
    rf"(?P<year>9999)(?P<month>99)(?P<day>99)[T_ -](?P<h>99?):(?P<m>99)(?::{_SECONDS})?{_ZONE}",
    rf"{_DATES[0]}[T_ ](?P<h>99)[-_](?P<m>99)[-_]{_SECONDS}",  # as in a file's name
    r"(?P<year>9999)-(?P<month>99)",
    rf"{_NAME}[- ](?P<year>9999|(?<=-)99)",
    r"(?P<minus>-)?(?P<m>9{1,6}):(?P<s>99)[.,](?P<f>9+)",
    r"(?P<minus>-)?(?:(?P<days>9{1,6})(?: ?d(?:ays?)?,? ?|[. ](?=99:99:)))?"
    rf"(?P<h>9{{1,9}}):(?P<m>99)(?::{_SECONDS})?{_HALF}",
    _LETTERED,
)
_DIGIT_FIELDS = ("year", "month", "day", "a", "b", "c", "days", "h", "m", "s", "f", "zh", "zm")


@dataclass(frozen=True)
class TimeForm:
    """Where the fields of a time stand in every cell of one shape."""

    fields: dict[str, range]
    month: int = 0  # where a name gives it
    half: str = ""  # "a" or "p"
    zone: int | None = None  # hours east of Greenwich, before any written offset
    west: bool = False
    negative: bool = False
    dotted: bool = False
    lettered: bool = False  # 1 h 30 min, which can be read in only one way

    @property
    def dated(self) -> bool:
        return "year" in self.fields or self.needs_order

    @property
    def needs_order(self) -> bool:
        """Whether it is like 03/04/2026."""
        return "a" in self.fields


@lru_cache(maxsize=8192)
def time_form(shape: str) -> TimeForm | None:
    """How to read cells of this shape, or None if they are not times."""
    if "9" not in shape or len(shape) > 64:
        return None
    for form in _FORMS:
        if not (found := re.fullmatch(form, shape, re.IGNORECASE)):
            continue
        parts = {name: part.lower() for name, part in found.groupdict().items() if part}
        if "name" in parts and parts["name"] not in _MONTHS:
            continue
        return TimeForm(
            fields={name: range(*found.span(name)) for name in _DIGIT_FIELDS if name in parts},
            month=_MONTHS.get(parts.get("name", ""), 0),
            half=_HALVES.get(parts.get("early", "")) or parts.get("half", ""),
            zone=_ZONE_HOURS.get(parts.get("zone", ""), 0 if "east" in parts else None),
            west=parts.get("east") == "-",
            negative="minus" in parts,
            dotted=parts.get("by", "").startswith("."),
            lettered=form is _LETTERED,
        )
    return None


def seconds(cells: str, form: TimeForm, order: Order = "dmy") -> Array:
    """The seconds of cells of one shape, joined by NULs. NaN for the 31st of February."""
    joined = cells.encode("ascii", "replace") + b"\0"
    letters = np.frombuffer(joined, np.uint8).reshape(-1, joined.index(0) + 1)
    zero = np.zeros(len(letters), np.int64)

    def field(name: str) -> NDArray[np.int64]:
        number = zero
        for place in form.fields.get(name, range(0))[:15]:
            number = number * 10 + (letters[:, place] - 48)
        return number

    hours, minutes, whole = field("h"), field("m"), field("s")
    valid = ((whole <= 60) & ((minutes < 60) | ("h" not in form.fields))) | form.lettered
    if form.half:
        valid &= hours <= 12
        hours = hours % 12 + 12 * (form.half == "p")
    whole = whole + 60 * minutes + 3600 * hours + DAY * field("days")
    if form.dated:
        names = ("year", "month", "day")
        if form.needs_order:
            names = ("abc"[order.index("y")], "abc"[order.index("m")], "abc"[order.index("d")])
        year, month, day = map(field, names)
        if len(form.fields[names[0]]) <= 2:
            year = year + np.where(year < 69, 2000, 1900)
        month = month + form.month
        day = day + (names[2] not in form.fields)
        months = (year - 1970) * 12 + month - 1
        starts = np.arange(months.min(), months.max() + 2).astype("datetime64[M]")
        days = starts.astype("datetime64[D]").astype(np.int64)
        first, following = (days[months - months.min() + k] for k in (0, 1))
        valid &= (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
        valid &= (hours <= 24) & (year >= 1000)
        offset = (3600 * field("zh") + 60 * field("zm")) * (-1 if form.west else 1)
        whole = whole + DAY * (first + day - 1) - offset - 3600 * (form.zone or 0)
    fraction, per_second = field("f"), 10.0 ** len(form.fields.get("f", range(0))[:15])
    ticks = whole * per_second + fraction
    # 1628 / 1000 rounds once and is 1.628, where 1 + 0.628 rounds twice and is not.
    total = np.where(np.abs(ticks) < 2.0**53, ticks / per_second, whole + fraction / per_second)
    return np.where(valid, -total if form.negative else total, np.nan)
