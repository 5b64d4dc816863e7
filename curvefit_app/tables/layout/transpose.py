"""Series that are written across, one to a line, become columns."""

import re
from collections.abc import Sequence

from curvefit_app import limits
from curvefit_app.tables.sources.rows import SourceRow, count_lines, make_row

_SERIES = re.compile(r"[_t]*t(?=(?:[m_]*[nud]){5})[nudm_]+")
_NUMBERS = re.compile(r"_*t(?=(?:[m_]*n){5})[nm_]+")
_SHORT = re.compile(r"_*tn{3,}")
_READINGS = re.compile(r"[t_][nm_]*")
_AXIS = re.compile(r"time|zeit|temps|tiempo|cycle|zyklus|wavel|wellenl", re.IGNORECASE)


def transposed(names: SourceRow | None, body: Sequence[SourceRow]) -> list[SourceRow]:
    """The new header and rows, or nothing if the table should stay as it is.

    Each line must be a name and then numbers. Two, or three long ones, can only be series. More
    may as well be a list of samples, unless the first is named as an axis is.
    """
    lines = [*([names] if names else []), *body]
    if not 2 <= count_lines(lines[: limits.COLUMNS + 1]) <= limits.COLUMNS:
        return []
    first = lines[0]
    corner = first.pattern.rfind("t")
    few = len(lines) <= 3 and all(_NUMBERS.fullmatch(row.pattern) for row in lines)
    pair = len(lines) == 2 and all(_SHORT.fullmatch(row.pattern) for row in lines)
    axis = _SERIES.fullmatch(first.pattern) and _AXIS.match(first.cells[corner])
    if (
        not few
        and not pair
        and not (axis and all(_READINGS.fullmatch(row.pattern, corner) for row in lines[1:]))
    ):
        return []
    rows = [
        make_row(first.line, [cell for row in lines for cell in row.column(column)])
        for column in range(corner, max(len(row.pattern) for row in lines))
    ]
    rows = [row for row in rows if row.pattern]
    rows[-1].line = lines[-1].last_line  # so that the table is said to span these lines
    return rows
