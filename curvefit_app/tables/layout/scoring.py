"""One score for every table in a file, by which the likeliest to be wanted is opened."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curvefit_app.tables.guess.candidates import Candidate
from curvefit_app.tables.guess.headings import Meaning, meanings_of_name
from curvefit_app.tables.guess.vocabulary import SWEEPS
from curvefit_app.tables.layout.header import Header
from curvefit_app.tables.layout.row_profile import Profile, direction, is_count
from curvefit_app.tables.sources.rows import SourceRow
from curvefit_app.tables.table import Column
from curvefit_app.tables.values.numbers import shown
from curvefit_app.tables.values.patterns import value_columns, value_pattern

AXIS = re.compile(
    r"time|zeit|temps|tiempo|cycle|zyklus|wave ?[ln]|wellen|raman shift|nm$", re.IGNORECASE
)
FIRST_ROWS = 20  # that are looked at; they are rows of their own in a file of any size
_STANDARDS = re.compile(r"\b(?:standards?|stds?|calibrat\w+)\b(?!\.? ?(?:dev|err))", re.IGNORECASE)
_AMOUNTS = re.compile(r"[ck]on[cz]|dose|nominal|quantity", re.IGNORECASE)
_FITTED = re.compile(r"(?<![a-z])(?:fit|fitted|predicted|calculated)(?![a-z])", re.IGNORECASE)
_FITTED_FACTOR = 0.01  # another program's curve has many more rows than the readings
_SERIES_FACTOR = 12
_STANDARDS_FACTOR = 3


class Score(NamedTuple):
    bulk: float  # its size, more if it holds standards, and less if it is unlike data
    weight: float  # the same, but much more for a series
    is_course: bool  # something was varied in it, unlike in a list of results


def score(
    first_rows: Sequence[SourceRow], size: int, profile: Profile, header: Header, title: str
) -> Score:
    columns = len(profile.columns)
    factor, is_series = 1.0, columns > 1 and _is_series(first_rows, profile, header)
    if columns == 1:
        factor = 0.02 if profile.labelled else 0.15
    if not header.names:
        factor *= 0.3 if profile.labelled else 0.7
    elif columns > 1 and all(_FITTED.search(header.names.cell(c)) for c in profile.columns[1:]):
        factor *= _FITTED_FACTOR
    else:
        factor *= standards_factor(title)
    bulk = float((size - 0.8) * min(columns, 9) ** 0.5 * factor)
    if is_series:  # a few rows may be in order by chance
        return Score(bulk, bulk * min(_SERIES_FACTOR, 2 * size), True)
    return Score(bulk, bulk, _has_amounts(first_rows, profile, header))


def standards_factor(title: str) -> float:
    """What the title of a table, or of its sheet, adds to its weight."""
    return _STANDARDS_FACTOR if _STANDARDS.search(title) else 1


def _has_amounts(rows: Sequence[SourceRow], profile: Profile, header: Header) -> bool:
    """Whether a column may hold standards' amounts, and not just a result for every sample."""
    for column, name in enumerate(header.names.cells if header.names else ()):
        if _AMOUNTS.search(name):
            values = profile.values(rows, column) if column in profile.columns else []
            if len(values) < len(rows) or Candidate(Column("dose", np.array(values))).is_dosed:
                return True
    return False


def _is_series(rows: Sequence[SourceRow], profile: Profile, header: Header) -> bool:
    """Whether something was varied: one of the first columns runs one way, and is no mere count.

    A grid's first column may run one way too, but its heading is the number 1.
    """
    for column in profile.columns[:4]:
        name = shown(header.names.cell(column)) if header.names else ""
        values = profile.values(rows, column)
        if name.isdigit():
            return False
        if AXIS.match(name) and header.names and "Well" in header.names.cells:
            return True  # every well is listed for one time, and then for the next
        if len(set(values)) >= (3 if column == profile.columns[0] else 4) and direction(values):
            numbers_rows = is_count(values) and (len(profile.pattern) > 2 and not AXIS.match(name))
            if not (numbers_rows and "t" in profile.pattern):
                return True
    return False


def is_sweep(rows: Sequence[SourceRow], profile: Profile, header: Header) -> bool:
    """Whether a quantity such as a frequency was scanned, beside what such a scan measures."""
    if not (names := header.names) or len(profile.columns) < 3:
        return False
    columns = profile.columns[:12]
    meanings = [meanings_of_name(shown(names.cell(at))) for at in columns]
    for column, own in zip(columns, meanings, strict=True):
        measured = {y for sweep in SWEEPS if sweep.x in own for y in sweep.y}
        if Meaning.SCANNED in own and any(measured & other for other in meanings):
            start, end = (
                Candidate(Column("", np.array(profile.values(part, column))))
                for part in (rows[:FIRST_ROWS], rows[-FIRST_ROWS:])
            )
            if start.has_shape("even") and start.one_way == 1 and not end.is_held:
                return True
    return False


def title_of(above: Sequence[SourceRow]) -> str:
    """The nearest of the few rows above a table's header, if it is a short line of words."""
    row = next((row for row in reversed(above[-3:]) if row.pattern and not row.is_rule), None)
    if row is None or value_pattern(row.pattern[:1]):
        return ""
    if len(row.pattern.replace("_", "")) > 3 or len(value_columns(row.pattern)) > 1:
        return ""
    return " ".join(" ".join(map(shown, row.cells)).split())[:60].rstrip(": ")
