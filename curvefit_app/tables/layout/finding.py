"""Find the tables among a file's rows.

Each grows from a run of like rows, the fullest first, up and down for as long as the rows beyond
a gap still belong. Then its ends are settled and its header is looked for.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile

from curvefit_app.progress import checkpoint
from curvefit_app.tables.layout.edges import end_of_data, first_data_row
from curvefit_app.tables.layout.header import Header, find_header, is_another_header
from curvefit_app.tables.layout.row_profile import FEW_ROWS, Profile, direction
from curvefit_app.tables.layout.scoring import FIRST_ROWS, is_sweep, score, title_of
from curvefit_app.tables.sources.labels import has_setting_label, has_summary_label
from curvefit_app.tables.sources.rows import SourceRow, count_lines
from curvefit_app.tables.values.numbers import Mark, shape_of
from curvefit_app.tables.values.patterns import value_columns, value_pattern

_LONGEST_GAP = 1000  # rows
_WORDIEST_GAP = 60  # rows with no value
_NEAR = 12  # rows on each side of a gap that are compared
_AS_GOOD = 0.85  # of the best score, which a further column or a few more rows would explain
_LONG = 20  # rows, more than a table of settings has

THRESHOLD_CYCLE = re.compile(r"(mean )?c[tтqp](?![a-z])", re.IGNORECASE)
_QUANTITY = re.compile(r"quantity|copies|conc", re.IGNORECASE)


@dataclass(frozen=True)
class FoundTable:
    """A table's data is `rows[start:stop]`, less the lines in it that are not data."""

    start: int
    stop: int
    profile: Profile
    header: Header
    size: int  # rows
    title: str
    bulk: float  # this and the next two are as in `scoring.Score`
    weight: float
    is_course: bool
    is_sweep: bool

    @property
    def is_list_of_settings(self) -> bool:
        """Whether each row is a name and one value, as in a list of settings or of samples."""
        return self.profile.labelled and len(self.profile.columns) == 1

    @property
    def has_threshold_cycles(self) -> bool:
        """Whether it holds a qPCR's Ct values beside quantities."""
        names = self.header.names.cells if self.header.names and self.size >= 3 else []
        has_ct = any(THRESHOLD_CYCLE.fullmatch(name.strip()) for name in names)
        return has_ct and any(map(_QUANTITY.search, names))

    def is_worth_offering(self, main: "FoundTable") -> bool:
        """Whether to list it beside the main table. A few numbers in a preamble are no table."""
        names = self.header.names
        if len(self.profile.columns) == 1:
            alike = self.profile.pattern == main.profile.pattern
            return self.size >= 3 and alike and (bool(names) or not self.profile.labelled)
        if names and not value_pattern(names.pattern):
            return self.size >= 2
        return self.size >= 3 and (bool(names) or not self.profile.labelled)


def find_candidates(rows: Sequence[SourceRow], mark: Mark) -> list[FoundTable]:
    """The main table and any others worth offering, in the file's order."""
    candidates = _Finder(rows, mark).candidates()
    if not candidates:
        return []
    candidates.sort(key=lambda candidate: candidate.start)
    main = best_candidate(candidates)
    others = (
        candidate
        for candidate in candidates
        if candidate is not main and not rows[candidate.start].is_comment
    )
    offered = [main, *(candidate for candidate in others if candidate.is_worth_offering(main))]
    return sorted(offered, key=lambda candidate: candidate.start)


def best_candidate(candidates: Sequence[FoundTable]) -> FoundTable:
    """The first of those that score about the best, since derived tables follow their source.

    A qPCR export's Ct values come before its far longer table of amplification curves, and a
    sweep before the holds and waveforms around it.
    """
    with_ct = [candidate for candidate in candidates if candidate.has_threshold_cycles]
    candidates = with_ct or [c for c in candidates if c.is_sweep] or candidates
    best = max(candidates, key=lambda candidate: candidate.weight)

    def is_as_good(c: FoundTable) -> bool:
        is_unnamed_twin = c.size == best.size and c.is_course and not best.header.names
        return c.size >= _LONG and (is_unnamed_twin or c.weight >= _AS_GOOD * best.weight)

    return next(filter(is_as_good, candidates), best)


class _Finder:
    def __init__(self, rows: Sequence[SourceRow], mark: Mark) -> None:
        self.rows = rows
        self.mark = mark
        self.taken = bytearray(len(rows))
        self.walls: set[int] = set()  # headers that no table may grow across
        self.first_seen: dict[tuple[str, ...], int] = {}
        for at, row in enumerate(rows):
            if "t" in row.pattern and (not at or row.pattern != rows[at - 1].pattern):
                self.first_seen.setdefault(tuple(row.cells), at)

    def candidates(self) -> list[FoundTable]:
        candidates = []
        for start, stop in self._seeds():
            if self.taken.find(1, start, stop) < 0:
                checkpoint()
                candidates.append(self._candidate(start, stop))
        return candidates

    def _seeds(self) -> list[tuple[int, int]]:
        """Each range of rows with one pattern, the likeliest to lie in a table first."""
        # Ranges are sized by the stretch of equally long rows around them, so that a bad cell or
        # a blank line counts the same whether or not it was packed into a run.
        size_at: dict[int, int] = {}
        filled = [(at, row) for at, row in enumerate(self.rows) if row.pattern]
        for _, stretch in groupby(filled, lambda pair: _length_if_data(pair[1])):
            places, rows = zip(*stretch, strict=True)
            size_at |= dict.fromkeys(places, count_lines(rows))
        seeds = []
        start = 0
        for pattern, group in groupby(self.rows, lambda row: row.pattern):
            alike = list(group)
            if values := len(value_columns(pattern)):
                own = count_lines(alike)
                # One value a line may be a list of settings, but hardly if it is bare and long.
                bare = len(alike[0].cells) == 1 and len({row.text for row in alike[:_NEAR]}) > 1
                likely = values > 1 or (bare and own > _NEAR)
                rank = (likely, min(own, 3), values * size_at[start], own, start)
                seeds.append((rank, start, start + len(alike)))
            start += len(alike)
        return [(start, stop) for _, start, stop in sorted(seeds, reverse=True)]

    def _candidate(self, start: int, stop: int) -> FoundTable:
        seed, profile = (start, stop), Profile(self.rows[start].pattern, self.mark)
        stop = self._grow(profile, start, stop - 1, 1) + 1
        start = self._grow(profile, stop - 1, start, -1)
        longest = max(len(row.cells) for row in self.rows[min(start + 1, stop - 1) : stop])
        profile = replace(profile, cell_count=longest)
        floor = self.taken.rfind(1, 0, start) + 1
        ceiling = self.taken.find(1, stop) % (len(self.rows) + 1)
        first = first_data_row(self.rows, floor, start, stop, profile)
        last = end_of_data(self.rows, first, stop, ceiling, profile)
        header = find_header(self.rows[max(floor, first - 12) : first], profile)
        if walls := self._other_headers(header, first, last, profile) - self.walls:
            self.walls |= walls
            return self._candidate(*seed)
        top = min(start, first - header.height)
        self.taken[top : max(stop, last)] = b"\1" * (max(stop, last) - top)
        size = sum(row.count for row in self.rows[first:last] if row.pattern)
        title = title_of(self.rows[max(floor, first - header.height - 3) : first - header.height])
        first_rows = self.rows[first : min(last, first + FIRST_ROWS)]
        scored = score(first_rows, size, profile, header, title)
        swept = is_sweep(self.rows[first:last], profile, header)
        return FoundTable(first, last, profile, header, size, title, *scored, swept)

    def _other_headers(self, header: Header, start: int, stop: int, profile: Profile) -> set[int]:
        """The rows among a table's data that give its columns other names or other units."""
        return {
            at for at in range(start, stop) if is_another_header(self.rows[at], header, profile)
        }

    def _grow(self, profile: Profile, origin: int, edge: int, step: int) -> int:
        """The index of the last row of the table in the direction `step`."""
        gap: list[int] = []
        wordy = 0
        spaced = False
        at = edge + step
        while 0 <= at < len(self.rows) and not self.taken[at] and at not in self.walls:
            row = self.rows[at]
            match = profile.match(row)
            if at % 4096 == 0:
                checkpoint()
            if not row.pattern:
                spaced = True
            elif match.is_data and (not (spaced or wordy) or self._resumes(profile, edge, at)):
                if gap and not self._bridges(profile, origin, edge, gap, at, spaced):
                    break
                edge, gap, wordy, spaced = at, [], 0, False
            else:
                gap.append(at)
                wordy += not match.hits and "m" not in row.pattern
                if wordy > _WORDIEST_GAP or len(gap) > _LONGEST_GAP:
                    break
            at += step
        return edge

    def _resumes(self, profile: Profile, edge: int, at: int) -> bool:
        """Whether the row after a break is like the others, allowing for a bad or empty cell."""
        row, last = self.rows[at], self.rows[edge]
        if profile.is_full(row) or value_pattern(row.pattern) == value_pattern(last.pattern):
            return True
        if len(row.cells) != len(last.cells) or len(value_pattern(row.pattern)) > len(
            profile.pattern
        ):
            return False
        if all(row.cell(column) for column in profile.columns):
            return 2 * profile.match(row).hits >= len(profile.columns) > 1
        near = (
            self.rows[edge : edge + _NEAR]
            if at < edge
            else self.rows[max(0, edge - _NEAR) : edge + 1]
        )
        named = profile.labelled and row.pattern[0] == "t"  # as an unknown below the standards is
        return bool(named or row.cell(profile.columns[0])) and profile.is_plausible(row, near)

    def _bridges(
        self, profile: Profile, origin: int, edge: int, gap: list[int], beyond: int, spaced: bool
    ) -> bool:
        """Whether the rows from `beyond` onward belong with those that end at `edge`."""
        step = 1 if beyond > edge else -1
        odd = [self.rows[at] for at in gap if not profile.match(self.rows[at]).is_data]
        titles = [row for row in odd if profile.match(row).clashes or "m" not in row.pattern]
        if all(has_summary_label(row) or profile.match(row).is_outer for row in titles):
            return True
        behind = range(edge, origin - step, -step)[:_NEAR][::-1]
        near = [row for at in behind if profile.match(row := self.rows[at]).is_data]
        unjudged = len(near) < FEW_ROWS and not spaced and len(gap) == 1
        if unjudged and profile.has_one_bad_cell(titles[0]) and not has_setting_label(titles[0]):
            return True
        far, after = self._run(profile, beyond, step)
        sides = (_beside_gap(near[::-1])[::-1], _beside_gap(far))
        course = _trend_across(*(profile.values(side, profile.columns[0]) for side in sides))
        if course != "in step" and not profile.labelled and _differ_in_width(near, far):
            return False
        headings = [at for at in gap if profile.is_heading(self.rows[at])]
        if any(self.first_seen.get(tuple(self.rows[at].cells), at) < at for at in headings):
            return course == "in step" or (not spaced and len(headings) == len(titles))
        if headings and len(profile.columns) > 1:
            return course == "in step" and not spaced and len(titles) == 1
        alike = all(profile.is_plausible(row, near) for row in far[:3])
        if all(profile.match(row).hits and profile.is_plausible(row, near + far) for row in titles):
            headed = after is not None and profile.is_heading(after)
            return not (spaced and course == "back") and (alike or headed or len(far) > 2)
        if course == "in step":
            return True
        if spaced or any(row.is_section_title for row in titles):
            return False
        if course == "back" and (len(profile.columns) > 1 or not alike):
            return False
        if len(profile.columns) == 1:
            labels = {shape_of(row.cell(0)) for row in near}
            return alike and (step > 0 or len(far) > 2 or shape_of(titles[0].cell(0)) in labels)
        return step > 0 or len(far) > 2 or (after is not None and profile.is_heading(after))

    def _run(
        self, profile: Profile, at: int, step: int
    ) -> tuple[list[SourceRow], SourceRow | None]:
        """The first rows of data from `at`, and the row that ends them if they are few."""
        run: list[SourceRow] = []
        while 0 <= at < len(self.rows) and not self.taken[at] and len(run) < _NEAR:
            row = self.rows[at]
            if profile.match(row).is_data:
                run.append(row)
            elif row.pattern:
                return run, row
            at += step
        return run, None


def _length_if_data(row: SourceRow) -> int:
    return len(row.pattern) if row.pattern.strip("t_") else 0


def _differ_in_width(near: Sequence[SourceRow], far: Sequence[SourceRow]) -> bool:
    widths = [{len(row.cells) for row in side} for side in (near, far)]
    return min(len(near), len(far)) > 2 and widths[0].isdisjoint(widths[1])


def _beside_gap(rows: list[SourceRow]) -> list[SourceRow]:
    """The rows before any run, whose one typical value would look like a leap in x."""
    return list(takewhile(lambda row: not row.run, rows)) or rows[:1]


def _trend_across(near: list[float], far: list[float]) -> str:
    """How the first column crosses a gap: "in step", "back" to start again, or neither."""
    near, far = near[-6:], far[:6]
    if not near or not far:
        return ""
    longer = max(near, far, key=len)
    way = direction(longer) if len(longer) > 1 else 0
    leap = (far[0] - near[-1]) * way
    if leap < 0:
        # Unsorted values also step back, so both sides must be seen to run one way.
        ordered = all(len(set(side)) < 2 or direction(side) == way for side in (near, far))
        return "back" if ordered and len(set(longer)) > 2 else ""
    strides = [max(abs(b - a) for a, b in pairwise(side)) for side in (near, far) if len(side) > 1]
    if way and (len(strides) == 2 or len(longer) == 6) and direction(near + far) == way:
        return "in step" if max(leap, *strides) <= 2.2 * min(strides) else ""
    return ""
