"""Rows such as Total and Mean, which describe the data and must not be fitted with it."""

import math
import re
import statistics
from collections.abc import Callable, Sequence
from itertools import pairwise

from curvefit_app.tables.layout.row_profile import FEW_ROWS, Profile, direction
from curvefit_app.tables.sources.labels import label_of, mentions_a_summary, names_a_summary
from curvefit_app.tables.sources.rows import SourceRow, count_lines, expanded
from curvefit_app.tables.values.numbers import decimals_of

# These also name samples and controls, so they count only next to a label such as Mean or Total.
_POSSIBLE = re.compile(r"(?:min|max|n|count|range|std|se|var|r2?|media)[.: =]*", re.IGNORECASE)
_LONGEST_SUM = 5000  # rows
_TRIED = 20  # stretches of summary rows whose arithmetic speaks for the rest
_LONGEST_FOOT = 5  # rows, from a row of means down
_BY_CHANCE = 2e-5  # below this probability, a row that equals the means is no reading
_BY_CHANCE_IF_SUSPECT = 2e-3  # it lacks a cell that the others have
_BY_CHANCE_IF_NO_LEVEL = 0.03


def summary_rows(rows: Sequence[SourceRow], profile: Profile) -> set[int]:
    """The indices of the summary rows among a table's rows, none of which is blank.

    At the foot a label is enough. Among the data, where `Total` or `Average` may name a group,
    the label must stand in a column of numbers, or the arithmetic must agree with the rows above
    or below. A row with no such label is known by its arithmetic alone.
    """
    labels = [_summary_label(row) for row in rows]
    runs = _labelled_runs(labels)
    tops = [0, *(run.stop for run in runs)]
    bottoms = [*(run.start for run in runs[1:]), len(rows)]
    proven = [
        any(
            _summarises(rows[at], group, profile)
            for group in (rows[top : run.start], rows[run.stop : bottom])
            for at in run[:_LONGEST_FOOT]
        )
        for run, top, bottom in zip(runs[:_TRIED], tops, bottoms, strict=False)
    ]
    # An instrument leaves outliers out of some means, so the others vouch for those.
    vouched = {labels[run[0]] for run, sure in zip(runs, proven, strict=False) if sure}
    habit = 2 * sum(proven) >= len(proven)
    found: set[int] = set()
    for number, run in enumerate(runs):
        own = [labels[at] for at in run]
        named = run.start > 0 and any(names_a_summary(label_of(rows[at])) for at in run)
        distinct = len(set(own)) == len(own)  # a label that repeats names a group
        at_foot = run.stop == len(rows) and distinct
        at_foot = at_foot and (bool(found) or set(own).isdisjoint(labels[: run.start]))
        out_of_place = any(profile.match(rows[at]).clashes for at in run)
        adds_up = own[0] in vouched or (number < len(proven) and proven[number])
        if (named and (at_foot or out_of_place)) or (habit and distinct and adds_up):
            found.update(run)
    if found or not 3 < count_lines(rows) <= _LONGEST_SUM:
        return found
    if means := _means_of_groups(rows, profile):
        return means
    for at in range(max(1, len(rows) - _LONGEST_FOOT), len(rows)):
        if _is_unlabelled_mean(rows[at], rows[:at], rows[at + 1 :], profile):
            return set(range(at, len(rows)))
        # Under a blank line, the sums of x and y may stand beside other working.
        pair = Profile(profile.pattern[: profile.columns[:2][-1] + 1], profile.mark)
        stands_off = at >= FEW_ROWS and rows[at].line > rows[at - 1].last_line + 1
        towers = stands_off and _towers_over(rows[at], rows[:at], pair)
        means_follow = at >= FEW_ROWS and _is_a_share_of(rows[at : at + 2], rows[:at], pair)
        means_follow = means_follow and _towers_over(rows[at], rows[:at], pair, by=1.5)
        if (towers or means_follow) and _agrees(rows[at], rows[:at], pair, mean=False):
            return set(range(at, len(rows)))
    return {len(rows) - 1} if len(rows) > 1 and _is_unlabelled_sum(rows, profile) else set()


def _summary_label(row: SourceRow) -> str:
    """The cell that may mark `row` as a summary, or nothing."""
    if row.run or "t" not in row.pattern:
        return ""
    if _POSSIBLE.fullmatch(label := label_of(row)):
        return label
    words = (cell for cell, kind in zip(row.cells, row.pattern, strict=False) if kind == "t")
    return next(filter(mentions_a_summary, words), "")


def _labelled_runs(labels: Sequence[str]) -> list[range]:
    """Each stretch of labelled rows that has a label such as Mean among them."""
    runs, start = [], 0
    for at, label in enumerate([*labels, ""]):
        if not label:
            if any(map(mentions_a_summary, labels[start:at])):
                runs.append(range(start, at))
            start = at + 1
    return runs


def _summarises(row: SourceRow, group: Sequence[SourceRow], profile: Profile) -> bool:
    """Whether `row` holds the sum or the mean in at least half the columns that vary in `group`.

    The others may hold a CV, or a concentration that was read off for the mean.
    """
    if not 2 <= count_lines(group) <= _LONGEST_SUM:
        return False
    varying: list[bool] = []
    constant: list[bool] = []
    for column in profile.columns[:8]:
        value, known = profile.value(row, column), profile.all_values(group, column)
        if not math.isnan(value) and len(known) > 1:
            slack = max(2e-3 * abs(value), _rounding(row.cell(column)))
            misses = (abs(value - sum(known)), abs(value - sum(known) / len(known)))
            (varying if min(known) < max(known) else constant).append(min(misses) <= slack)
    if len(varying) == 2 and not varying[1]:  # the middle one of three levels has the mean x
        return varying[0] and any(constant)
    verdicts = varying or constant
    return any(verdicts) and 2 * sum(verdicts) >= len(verdicts)


def _is_unlabelled_mean(
    row: SourceRow, above: Sequence[SourceRow], below: Sequence[SourceRow], profile: Profile
) -> bool:
    """Whether `row` equals the means of the rows above, to more digits than chance would give."""
    suspect = row.pattern != above[-1].pattern  # it lacks its x or its name
    if not suspect:
        # A mean of x steps back into the series. Most rows do not, which saves adding them up.
        ends = profile.values([above[0], row, above[-1]], profile.columns[0])
        if len(set(ends)) < 3 or not direction(ends):
            return False
    if count_lines(above) < 3 or not (profile.match(row).hits > 1 or profile.labelled):
        return False
    alike = [other for other in below if other.pattern == above[-1].pattern]
    if alike and _chance(alike[0], above, profile, statistics.stdev) == 1:
        return False  # the data goes on
    if _is_no_level(row, above, profile):
        return _chance(row, above, profile) < _BY_CHANCE_IF_NO_LEVEL
    return _chance(row, above, profile) < (_BY_CHANCE_IF_SUSPECT if suspect else _BY_CHANCE)


def _is_a_share_of(two: Sequence[SourceRow], above: Sequence[SourceRow], profile: Profile) -> bool:
    """Whether the second row is the first divided by the count of those above, as means are."""
    count = count_lines(above)
    return len(two) == 2 and all(
        abs(profile.value(two[0], c) / count - profile.value(two[1], c))
        <= _rounding(two[1].cell(c))
        for c in profile.columns
    )


def _is_no_level(row: SourceRow, above: Sequence[SourceRow], profile: Profile) -> bool:
    """Whether, below levels in order, `row` has a new x, or more digits than any of them."""
    x = profile.columns[0]
    levels, own = profile.all_values(above, x), profile.value(row, x)
    if math.isnan(own) or len(levels) < FEW_ROWS or not direction(levels):
        return False
    return own not in levels or any(
        _rounding(row.cell(column)) < min(_rounding(other.cell(column)) for other in above)
        for column in profile.columns[:8]
    )


def _means_of_groups(rows: Sequence[SourceRow], profile: Profile) -> set[int]:
    """Rows of their own pattern, if each holds the means of the group that it opens or ends."""
    for odd, opens in ((rows[0], True), (rows[-1], False)):
        places = [at for at, row in enumerate(rows) if row.pattern == odd.pattern]
        if not 2 <= len(places) <= len(rows) / 3:
            continue
        bounds = pairwise([*places, len(rows)] if opens else [-1, *places])
        chances = [
            _chance(rows[at], rows[top + 1 : bottom], profile, unlike=math.inf)
            for at, (top, bottom) in zip(places, bounds, strict=True)
        ]
        if math.prod(chances) < _BY_CHANCE_IF_SUSPECT:
            return set(places)
    return set()


def _chance(
    row: SourceRow,
    group: Sequence[SourceRow],
    profile: Profile,
    statistic: Callable[[list[float]], float] = statistics.fmean,
    unlike: float = 1,
) -> float:
    """The chance that a reading would match the group's statistic as `row` does, or `unlike`."""
    chance = 1.0
    for column in profile.columns[:8]:
        value, known = profile.value(row, column), profile.all_values(group, column)
        if math.isnan(value) or len(known) < 2:
            continue
        slack, spread = _rounding(row.cell(column)), max(known) - min(known)
        overflows = max(map(abs, known)) > 1e100
        if row.run or overflows or abs(value - statistic(known)) > slack:
            return unlike
        if spread and value not in known:
            chance *= min(1, 4 * slack / spread)
    return chance


def _rounding(cell: str) -> float:
    """The most by which writing the number can have changed it."""
    digits, _, exponent = decimals_of(cell).lower().partition("e")
    power = int(exponent) if re.fullmatch(r"[-+]?\d\d?", exponent) else 0
    return 0.501 * 10.0 ** (power - min(len(digits), 10))


def _is_unlabelled_sum(rows: Sequence[SourceRow], profile: Profile) -> bool:
    """A last row with no x, with a label in any language or with none, that adds up the rest."""
    last, rest = rows[-1], rows[:-1]
    if last.pattern != rest[-1].pattern and last.pattern[0] in "_t":
        several = profile.match(last).hits > 1
        # Coarse readings on both sides of zero can add up to one of themselves by chance.
        by_chance = not several and any(row.cells[1:] == last.cells[1:] for row in expanded(rest))
        return not by_chance and _agrees(last, rest, profile, mean=several)
    # Most last rows fail against the one row above, which saves reading all the others.
    if count_lines(rest) < 5 or not (profile.labelled or _towers_over(last, rest[-1:], profile)):
        return False
    if not _agrees(last, rest, profile, mean=False):
        return False
    return profile.labelled or _towers_over(last, rest, profile)


def _towers_over(
    last: SourceRow, rest: Sequence[SourceRow], profile: Profile, by: float = 2.1
) -> bool:
    """Whether `last` is over twice any other row: a doubling series also ends near its sum."""
    tops = [max(map(abs, profile.all_values(rest, c)), default=0) for c in profile.columns[:8]]
    ends = [abs(profile.value(last, column)) for column in profile.columns[:8]]
    return len(ends) > 1 and all(end > by * top for end, top in zip(ends, tops, strict=True))


def _agrees(row: SourceRow, group: Sequence[SourceRow], profile: Profile, mean: bool) -> bool:
    """Whether the values of `row` are the sums (or the means) of those in `group`."""
    agreed = False
    for column in profile.columns[:8]:
        if math.isnan(value := profile.value(row, column)):
            continue
        if len(known := profile.all_values(group, column)) < 2:
            return False
        total = sum(known)
        targets = [total, total / len(known)] if mean else [total]
        if not any(math.isclose(value, target, rel_tol=2e-3) for target in targets):
            return False
        agreed = agreed or total != 0
    return agreed
