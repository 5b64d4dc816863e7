"""The date of a run, from its file's name or from the lines above its table."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from curvefit_app.tables.reading import Reading

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_TIME = (
    r"(?:[T _,-]\s?(?P<hour>[01]\d|2[0-3]|\d(?=:))[:.h_-]?(?P<minute>[0-5]\d)"
    r"(?:[:._-]?(?P<second>[0-5]\d))?)?"
)
_END = r"(?!\d)(?:\s?(?P<half>[AP]M)\b)?"
_YEAR_FIRST = re.compile(
    rf"(?<!\d){_YEAR}(?P<mark>[-_./]?)(?P<one>[01]\d)(?P=mark)(?P<other>[0-3]\d){_TIME}{_END}"
)
_YEAR_LAST = re.compile(
    rf"(?<!\d)(?P<one>[0-3]?\d)(?P<mark>[-_./])(?P<other>[0-3]?\d)(?P=mark){_YEAR}{_TIME}{_END}"
)
_ABOUT_THE_RUN = re.compile(
    r"(?i)\W*((run|read|test|measurement|acquisition|start) )?(date|datum|acquired|measured)\b"
)


def _found(text: str) -> re.Match[str] | None:
    return _YEAR_FIRST.search(text) or _YEAR_LAST.search(text)


def written_date(name: str, reading: Reading) -> str:
    """As it is written, since only all the files together may show which number is the month."""
    above = reading.raw_head.splitlines()[: reading.table_lines[0] if reading.table_lines else 0]
    texts = [Path(name).stem, *filter(_ABOUT_THE_RUN.match, above)]
    return next((found[0] for found in map(_found, texts) if found), "")


def moments_of(texts: Sequence[str]) -> list[float] | None:
    """Seconds since 1970. None unless each is a date, and there is only one way to read them."""
    found = [match for match in map(_found, texts) if match]
    if len(found) < len(texts):
        return None
    readings = []
    for day_first in (True, False):
        try:
            readings.append([_moment(match, day_first) for match in found])
        except ValueError:
            continue
    return readings[0] if readings and readings[0] == readings[-1] else None


def _moment(found: re.Match[str], day_first: bool) -> float:
    month, day = int(found["one"]), int(found["other"])
    if found.re is _YEAR_LAST and (day_first or found["mark"] == "."):
        month, day = day, month
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "PM" else 0)
    return datetime(int(found["year"]), month, day, hour, minute, second, tzinfo=UTC).timestamp()
