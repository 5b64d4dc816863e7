"""What kind of thing each cell of a row holds, as a string with one letter a cell.

The letters are n for a number, u for a number with a unit, d for a date or time, m for a mark
of a missing value, t for other text and _ for an empty cell.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from curvefit_app.tables.values.numbers import spelling
from curvefit_app.tables.values.times import time_form

VALUES = "nud"
_MISSING = re.compile(
    r"[-+]?(?:nan|inf(?:inity)?|∞|9\.#\w+)|n[./]?[adv]\.?|null|none|missing|[-?*.x/—]{1,20}(?<!x)"
    r"|#[\w/ ¡]+[!?]|#n/?[av]|#{2,}|err(?:or)?(?::?9+)?|ov(?:e?r)?(?:flo?w|load|range)?|under"
    r"|[<>≤≥]=? ?(?:[-9.,e]+|[a-z]{2,4})|b[dlq][lqd]|u?l?lo[dq]|undet(?:ermined)?|no ?data",
    re.IGNORECASE,
)
_MASK = str.maketrans("mt", "__")


class Match(NamedTuple):
    """Of a table's columns of values, how many a row fills with the right kind or a wrong one."""

    hits: int
    clashes: int
    is_data: bool
    is_outer: bool  # another kind of record, which begins in the margin, as a cycler's steps do


@lru_cache(maxsize=4096)
def match_of(pattern: str, usual: str) -> Match:
    pairs = [(own, due) for own, due in zip(pattern, usual, strict=False) if due in VALUES]
    hits = sum(own == due for own, due in pairs)
    clashes = sum(own not in (due, "_", "m") for own, due in pairs)
    margin = len(usual) - len(usual.lstrip("_"))
    is_outer = hits > 0 and clashes > 1 and "n" in pattern[:margin]
    is_data = hits > 0 and not is_outer and (not clashes or pairs[0][0] == pairs[0][1])
    return Match(hits, clashes, is_data, is_outer)


@lru_cache(maxsize=8192)
def pattern_letter(shape: str) -> str:
    """The pattern's letter for a cell of this shape."""
    if not shape:
        return "_"
    if spelt := spelling(shape):
        return "u" if spelt.unit else "n"
    if time_form(shape):
        return "d"
    return "m" if len(shape) < 30 and _MISSING.fullmatch(shape) else "t"


def value_pattern(pattern: str) -> str:
    """The pattern of the values alone."""
    return pattern.translate(_MASK).rstrip("_")


def value_columns(pattern: str) -> list[int]:
    return [column for column, kind in enumerate(pattern) if kind in VALUES]
