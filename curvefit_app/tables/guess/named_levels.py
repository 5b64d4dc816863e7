"""Standards whose amounts are written only in their names, such as `STD 250 ppb`."""

import re
from itertools import islice

import numpy as np

from curvefit_app.tables.editing import rows_of
from curvefit_app.tables.guess.candidates import Candidate
from curvefit_app.tables.guess.headings import Meaning, meanings_of_name
from curvefit_app.tables.table import Column, Table

LEVEL = "Concentration"
_MOST_ROWS = 1000
_MOST_TRIED = 60  # columns, from the left
_STRAIGHT = 0.02  # of 1 − R², below which the readings bear the names out
_NAME = re.compile(
    r"(?P<word>(?:cal(?:ib[a-z]*)?[ ._-]*)?(?:std|standard|cal))?[ _-]*"
    r"(?P<amount>\d+(?:[.,]\d{1,2}|\.\d+)?|0,\d+) ?(?P<unit>[^\W\d_][^\s_]*)?",
    re.IGNORECASE,
)
_NO_READING = Meaning.CONCENTRATION, Meaning.TIME, Meaning.COUNTER, Meaning.UNCERTAINTY


def named_levels(table: Table) -> tuple[Column, Column] | None:
    """A column of those amounts, and the first readings that rise in step with them."""
    if table.row_count > _MOST_ROWS or LEVEL.casefold() in map(str.casefold, table.names):
        return None
    labels = (column for column in table.columns[:_MOST_TRIED] if column.kind == "text")
    if not (levels := next(filter(None, map(_amounts_in, labels)), None)):
        return None
    rows = np.flatnonzero(np.isfinite(levels.values))
    amounts = Candidate(rows_of(levels, rows))
    numbers = (c for c in table.columns if c.kind == "number")
    for column in islice(numbers, _MOST_TRIED):
        y = Candidate(rows_of(column, rows))
        is_reading = len(y.values) == len(rows) and not (y.counts or y.means(*_NO_READING))
        if is_reading and y.misfit(amounts, 3) < _STRAIGHT and _rises(y, amounts):
            return levels, column
    return None


def _rises(y: Candidate, x: Candidate) -> bool:
    return bool(y.values[np.argmax(x.values)] > y.values[np.argmin(x.values)])


def _amounts_in(labels: Column) -> Column | None:
    """None unless three or more share one unit or, with no unit, are more than a numbering."""
    found = {code: _NAME.fullmatch(text.strip()) for code, text in enumerate(labels.texts)}
    named = {code: name for code, name in found.items() if name and _is_standard(name)}
    amounts = {code: float(name["amount"].replace(",", ".")) for code, name in named.items()}
    units, levels = (
        {(name["unit"] or "").casefold() for name in named.values()},
        {*amounts.values()},
    )
    if labels.codes is None or len(levels) < 3 or len(units) > 1:
        return None
    # STD 1, STD 2 and STD 4 may be a numbering, and so may STD 1.1, STD 1.2 and STD 2.1.
    is_numbering = max(levels) < 2 * len(levels) + 1 and all(
        level >= 1 and round(level % 1, 9) in (0, 0.1, 0.2, 0.3) for level in levels - {0}
    )
    if units == {""} and (is_numbering or max(levels) < 3 * min(levels)):
        return None
    values = np.array([amounts.get(code, np.nan) for code in labels.codes.tolist()])
    return Column(LEVEL, values, unit=next(iter(named.values()))["unit"] or "")


def _is_standard(name: re.Match[str]) -> bool:
    if not (unit := name["unit"]):
        return bool(name["word"])
    return any(Meaning.CONCENTRATION in meanings_of_name(u) for u in (unit, unit.casefold()))
