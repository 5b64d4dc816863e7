"""When the first guess is no more than that, or its rows look like a mixture.

No vocabulary knows every instrument. So a guess is trusted only for what the table shows, and
any other is shown with the reason for doubt and the next best pairs.
"""

import re
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from curvefit_app.tables.guess.candidates import Candidate
from curvefit_app.tables.guess.headings import Meaning, is_unnamed, meanings_of
from curvefit_app.tables.guess.vocabulary import SWEEPS, WORTH_AS_Y
from curvefit_app.tables.table import Column, Table

_NARROW = 1.5  # points, which standing first is worth
_MANY = 10  # columns
_FEWEST = 20  # rows, in which a share of odd cells means something
_DATES = 20_000, 60_000  # a spreadsheet's numbers for the years 1954 to 2064
_MOST_ROWS = 50_000  # that are looked at
_RAMPED = {sweep.x for sweep in SWEEPS}


class Caution(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What is doubtful about a fit of these two columns, and what might be fitted instead."""

    x: str
    y: str
    text: str
    rivals: tuple[tuple[str, str], ...] = ()  # other pairs of x and y, if the doubt is the choice
    groups: tuple[str | None, ...] = ()  # if it is pooled runs: the guessed group, and their column


def weakness(
    table: Table,
    x: Candidate,
    y: Candidate,
    sound: Sequence[Candidate],
    leads: dict[Candidate, float],
) -> tuple[str, Candidate | None]:
    """Why this pair may not be the one measured, or "", and any x that the reason speaks for.

    `sound` are the columns that could have been measured, and `leads` the points by which x beat
    each of its rivals. A pair that the vocabulary knows as a sweep need not be asked about.
    """
    others = [c for c in sound if c not in (x, y)]
    is_set = x.one_way >= 0.75 or x.is_swept or x.restarts or (x.repeats and x.is_round)
    is_named = x.means(Meaning.CONCENTRATION, Meaning.SCANNED, Meaning.TIME) or y.symbol in "yY"
    if not (is_set or is_named) and (others or x.means(Meaning.RESPONSE)):
        return "nothing shows that this x was set or swept", None
    if not others:
        return "", None
    is_time_of_day = x.column.kind in ("datetime", "clock")
    if is_time_of_day and any(map(_names_each_row, table.columns)):
        return "the rows look like separate samples, not a course in time", None
    for other in others:
        is_inner = x.repeats and not (is_named or x.restarts) and other.restarts and other.counts
        if is_inner or (x.means(Meaning.TIME) and _may_be_swept(other, y)):
            return f"“{other.column.name}” may be what was varied", other
        is_alike = other.meanings & x.meanings or other.meanings == x.meanings
        if leads.get(other, _NARROW) < _NARROW and not (is_alike or is_unnamed(other.column)):
            return f"“{other.column.name}” would do as well for x", other
    if y.means(*WORTH_AS_Y, Meaning.ANALYTE, Meaning.CONCENTRATION) or x.is_dosed:
        return "", None
    # Beside a clock or a count, a ramp may be the machine's, whatever it is called.
    unlike = [c for c in others if _quantity(c) != _quantity(y)]
    if unlike and (x.means(Meaning.TIME) or x.counts) and table.row_count >= 2 * _FEWEST:
        ramps = [c for c in (y, *unlike) if _is_ramp(c)]
        if 0 < len(ramps) <= len(unlike):
            return f"“{ramps[0].column.name}” may be what was varied", ramps[0]
    # The first of many channels is as good as any, but not the first of many quantities.
    is_nameless = is_unnamed(y.column) or (is_time_of_day and not any(map(str.isalpha, y.symbol)))
    is_one_of_many = len(others) >= _MANY or (len(others) > 1 and _differ_in_size(y, others))
    if is_one_of_many if is_nameless else len({*map(_quantity, others)}) > 3:
        return "nothing marks this y out from the other columns", None
    return "", None


def _may_be_swept(other: Candidate, y: Candidate) -> bool:
    """Whether it may be a better x than time: it is ramped, or y is seldom plotted in time."""
    if other.means(Meaning.AUXILIARY, Meaning.TIME, *WORTH_AS_Y):
        return False
    is_ramp = other.means(*_RAMPED) and other.one_way > 0.9 and other.has_shape("smooth")
    needs_a_sweep = y.means(Meaning.FORCE, Meaning.STRESS, Meaning.MAGNETIC, Meaning.UPTAKE)
    return (is_ramp or needs_a_sweep) and other.ranges_widely


def _differ_in_size(y: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether unnamed columns are too unlike to be channels of one quantity."""
    sizes = [c.size for c in (y, *others) if is_unnamed(c.column) and len(c.levels)]
    return len(sizes) > 2 and max(sizes) > 10 * min(sizes)


def _is_ramp(c: Candidate) -> bool:
    return (
        c.is_swept
        and c.ranges_widely
        and not c.means(Meaning.TIME, Meaning.CYCLE, Meaning.AUXILIARY)
    )


def _quantity(c: Candidate) -> tuple[str, str]:
    """The same for channels such as `Mg24` and `Ca44`, which have numbers and share a unit."""
    return "" if re.search(r"\d", c.column.name) else c.symbol, c.unit.strip("0123456789., ")


def _names_each_row(column: Column) -> bool:
    is_label = column.kind == "text" and Meaning.LABEL in meanings_of(column)
    return is_label and 2 * len(column.texts) > len(column.values)


def mixture(x: Column, y: Column) -> str:
    """A sentence on why the rows seem to be of several kinds, or "" if they do not."""
    stride = len(y.values) // _MOST_ROWS + 1
    xs, ys = x.values[::stride], y.values[::stride]
    if len(ys) < _FEWEST:
        return ""
    # Beside standards, rows with no x are blanks and unknowns, and words say "not detected".
    if not meanings_of(x).isdisjoint({Meaning.SCANNED, Meaning.TIME, Meaning.CYCLE}):
        words = np.isnan(ys) & (False if y.codes is None else y.codes[::stride] >= 0)
        if words.mean() > 0.25:
            return f"{words.mean():.0%} of the cells of “{y.name}” are not numbers, so not fitted."
        lacking = (np.isnan(xs) | (xs == 0))[np.isfinite(ys)]
        if 2 * lacking.sum() > len(lacking):
            return (
                f"“{x.name}” is empty or 0 beside most readings: the rows may be of several steps."
            )
    # 1.5 to 31.12 can be typed as a day and a month, and such a date is saved as its number.
    dates = ys[(ys > _DATES[0]) & (ys < _DATES[1])]
    if len(dates) and (dates == np.round(dates)).all():
        rest = ys[np.abs(ys) <= _DATES[0]]
        if len(rest) > len(dates) and np.median(np.abs(rest)) < 100 and (rest % 1).any():
            return (
                f"A spreadsheet seems to have turned readings of “{y.name}” into dates, such as "
                f"{dates[0]:g}: export the data again."
            )
    return ""
