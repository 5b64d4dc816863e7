"""Rows such as Total and Mean, which describe the data and must not be fitted with it."""

import math
import re
from collections.abc import Sequence

from curvefit_app.tables.layout.row_profile import Profile
from curvefit_app.tables.sources.labels import label_of, names_a_summary
from curvefit_app.tables.sources.rows import SourceRow, count_lines, expanded

# These also name samples and controls, so they count only next to a label such as Mean or Total.
_POSSIBLE = re.compile(r"(?:min|max|n|count|range|std|se|var|r2?|media)[.: =]*", re.IGNORECASE)
_LONGEST_SUM = 5000  # rows


def summary_rows(rows: Sequence[SourceRow], profile: Profile) -> set[int]:
    """The indices of the summary rows among a table's rows, none of which is blank.

    At the foot a label is enough. Among the data, where `Total` or `Average` may name a group,
    the label must stand in a column of numbers, or the arithmetic must agree.
    """
    found: set[int] = set()
    labels = [label_of(row) if "t" in row.pattern else "" for row in rows]
    since = at = 0
    while at < len(rows):
        stop = at
        while stop < len(rows) and labels[stop] and _may_summarise(labels[stop], rows[stop]):
            stop += 1
        run = range(at, stop)
        if at and any(names_a_summary(labels[i]) for i in run):
            own = [labels[i] for i in run]
            at_foot = stop == len(rows) and len(set(own)) == len(own)
            at_foot = at_foot and (bool(found) or set(own).isdisjoint(labels[:at]))
            group = rows[since:at] if count_lines(rows[since:at]) <= _LONGEST_SUM else []
            if at_foot or any(
                profile.match(rows[i]).clashes or _agrees(rows[i], group, profile, mean=True)
                for i in run
            ):
                found.update(run)
                since = stop
        at = stop + 1
    if (
        not found
        and len(rows) > 1
        and 3 < count_lines(rows) <= _LONGEST_SUM
        and _is_unlabelled_sum(rows, profile)
    ):
        found.add(len(rows) - 1)
    return found


def _may_summarise(label: str, row: SourceRow) -> bool:
    return not row.run and (names_a_summary(label) or bool(_POSSIBLE.fullmatch(label)))


def _is_unlabelled_sum(rows: Sequence[SourceRow], profile: Profile) -> bool:
    """A last row with no x, with a label in any language or with none, that adds up the rest."""
    last, rest = rows[-1], rows[:-1]
    if last.pattern != rest[-1].pattern and last.pattern[0] in "_t":
        several = profile.match(last).hits > 1
        # Coarse readings on both sides of zero can add up to one of themselves by chance.
        by_chance = not several and any(row.cells[1:] == last.cells[1:] for row in expanded(rest))
        return not by_chance and _agrees(last, rest, profile, mean=several)
    if count_lines(rest) < 5 or not _agrees(last, rest, profile, mean=False):
        return False
    return profile.labelled or _towers_over(last, rest, profile)


def _towers_over(last: SourceRow, rest: Sequence[SourceRow], profile: Profile) -> bool:
    """Whether `last` is over twice any other row: a doubling series also ends near its sum."""
    tops = [max(map(abs, profile.all_values(rest, c)), default=0) for c in profile.columns[:8]]
    ends = [abs(profile.value(last, column)) for column in profile.columns[:8]]
    return len(ends) > 1 and all(end > 2.1 * top for end, top in zip(ends, tops, strict=True))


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
