"""Where a table's data begins and ends, when the rows at its edges could be something else."""

from collections.abc import Sequence
from itertools import pairwise

from curvefit_app.tables.layout.header import are_details, heads_details
from curvefit_app.tables.layout.row_profile import FEW_ROWS, Profile, direction, numbers_replicates
from curvefit_app.tables.layout.spacing import opens_group
from curvefit_app.tables.layout.summaries import summary_rows
from curvefit_app.tables.sources.labels import (
    has_setting_label,
    has_sign_off_label,
    has_summary_label,
    label_of,
)
from curvefit_app.tables.sources.rows import SourceRow, count_lines
from curvefit_app.tables.values.numbers import decimals_of, shape_of
from curvefit_app.tables.values.patterns import value_pattern

_NEAR = 20  # rows of data that a doubtful row is compared with
_ALL_DIGITS = 10  # decimals, beyond which a number was not rounded
_SCAN = 12  # rows at even steps that make a scan, to which a stray number cannot belong
_LONGEST_MARK = 24  # characters that an instrument writes in place of a reading
_LONG = 200  # rows, more than a list of standards has


def first_data_row(
    rows: Sequence[SourceRow], floor: int, start: int, stop: int, profile: Profile
) -> int:
    """The first row of data, near `start` and not above `floor`."""
    over = rows[start - 1] if start > floor else None
    if start + 1 < stop and _are_details_like_data(rows[start], over, rows[start + 1], profile):
        return start + 1
    near = rows[start + 1 : min(stop, start + _NEAR)]
    for at in range(max(floor, start - 1), start + 1):
        if opens_group(rows[at], rows[at + 1 : min(stop, at + 3)]):
            return at
    top = start
    if start - 1 > floor and _are_details_like_data(
        rows[start - 1], rows[start - 2], rows[start], profile
    ):
        return start
    while top > floor and _is_spoilt_data(rows[top - 1], profile, [rows[start], *near]):
        top -= 1
    above = [row for row in rows[max(floor, top - 4) : top] if row.pattern and not row.is_rule]
    headed = bool(above) and profile.is_heading(above[-1]) and not above[-1].is_section_title
    if top < start and (headed or _is_lone_reading(rows[top:start], above, profile)):
        return top
    if (under := _under_a_header(rows, floor, start, profile)) < start:
        return under
    if headed:
        start += _column_details(rows[start : min(stop, start + _NEAR)], profile)
    if not headed or len(above[-1].pattern) < len(profile.columns):  # a title heads nothing
        start += _strays(rows[start:stop], profile, at_top=True)
        start += _counted_top(rows[start:stop], profile)
        start += _ragged_top(rows[start : min(stop, start + 2 * _NEAR)])
    while start + 1 < stop and not rows[start].run:
        near = rows[start + 1 : min(stop, start + _NEAR)]
        if _is_numeric_header(rows[start], near, profile, headed):
            headed = True
        elif rows[start].pattern and (headed or not _is_preamble(rows[start], near, profile)):
            break
        start += 1
    return start


def end_of_data(
    rows: Sequence[SourceRow], start: int, stop: int, ceiling: int, profile: Profile
) -> int:
    """The index past the last row of data, near `stop` and not beyond `ceiling`."""
    near = rows[max(start, stop - _NEAR) : stop]
    end = stop
    while end < ceiling and (
        _is_spoilt_data(rows[end], profile, near)
        or _is_written_alike(rows[end], profile, near)
        or _is_unread_sample(rows[end], profile, near)
    ):
        end += 1
    # Names below a few standards are unknowns, but below a long scan they are its results.
    if len({label_of(row) for row in rows[stop:end]}) < 3 or count_lines(rows[start:stop]) < _LONG:
        stop = end
    stop = _without_end_marks(rows, start, stop, profile)
    stop = _without_placeholders(rows, start, stop, profile)
    stop -= _strays(rows[start:stop][::-1], profile, at_top=False)
    filled = [at for at in range(start, stop) if rows[at].pattern]
    summaries = summary_rows([rows[at] for at in filled], profile)
    while len(filled) - 1 in summaries:
        filled.pop()
    return filled[-1] + 1


def _strays(rows: Sequence[SourceRow], profile: Profile, at_top: bool) -> int:
    """How many of the outermost `rows` hold numbers that are no part of the even scan within.

    They must be few, far out of step, and set apart by a break or by how they are written.
    """
    if count_lines(rows[: 2 * _SCAN]) <= _SCAN:
        return 0
    column = profile.columns[0]
    data = [at for at, row in enumerate(rows[: 2 * _SCAN]) if profile.values([row], column)]
    for outer, inner in pairwise(data[:4]):
        scan = rows[inner : inner + 6]
        last, values = rows[outer], profile.values(scan, column)
        apart = inner > outer + 1 or all(len(last.cells) != len(row.cells) for row in scan)
        if at_top and last.cells[column].isdigit():
            apart = apart or not any(row.cell(column).isdigit() for row in scan)
        if apart and len(values) == 6 and _is_evenly_spaced(values, tolerance=0.3):
            steps = (values[0] - profile.value(last, column)) / (values[1] - values[0])
            if steps < -3 or steps > 20:
                return inner
    return 0


def _counted_top(rows: Sequence[SourceRow], profile: Profile) -> int:
    """How many settings head a lone column, whose first number says how many readings follow."""
    count = rows[0].cell(0)
    if profile.width > 1 or not (count.isdecimal() and 2 < len(count) < 9):
        return 0
    extra = count_lines(rows) - int(count)
    is_unlike = not rows[-1].cell(0).isdecimal()
    return extra if is_unlike and 0 < extra < _SCAN and count_lines(rows[:extra]) == extra else 0


def _ragged_top(rows: Sequence[SourceRow]) -> int:
    """How many bare lines of settings come first, known by their other numbers of cells."""
    if len(rows) < _NEAR:
        return 0
    odd = [at for at, row in enumerate(rows) if len(row.cells) != len(rows[-1].cells)]
    widths = {len(rows[at].cells) for at in odd if rows[at].pattern}
    return odd[-1] + 1 if len(widths) > 1 and odd[-1] < min(_SCAN, 1.5 * len(odd)) else 0


def _is_spoilt_data(row: SourceRow, profile: Profile, near: Sequence[SourceRow]) -> bool:
    """A row of data whose first value, or every value, is bad."""
    if not row.pattern or row.is_rule or row.is_comment or has_setting_label(row):
        return False
    if (match := profile.match(row)).hits:
        wordy = match.clashes > max(2, match.hits)
        unjudged = len(near) < FEW_ROWS and match.hits > 1 and profile.has_one_bad_cell(row)
        fits = unjudged or profile.is_plausible(row, near)
        return fits and not (wordy or has_summary_label(row))
    cells = [row.pattern[column : column + 1] for column in profile.columns]
    return "m" in cells and not match.clashes


def _are_details_like_data(
    row: SourceRow, over: SourceRow | None, below: SourceRow, profile: Profile
) -> bool:
    """Details may begin with numbers. A first reading with a note beside it is no such row."""
    beyond = row.pattern[profile.width :]
    wordy = profile.match(row).clashes and (len(beyond) > 1 or beyond == "n")
    quoted = row.text.startswith('"') and '"' not in below.text
    if heads_details(over, row, profile):  # a trace starts from its lowest x
        return not profile.value(row, 0) <= profile.value(below, 0)
    return bool(wordy or quoted) and are_details(row, over, profile)


def _is_written_alike(row: SourceRow, profile: Profile, near: Sequence[SourceRow]) -> bool:
    """Whether a row with one bad cell has its numbers written as the rows above have them.

    A reading may lie far from the others, but a footer such as `Points,400` has its own format.
    """
    if not profile.has_one_bad_cell(row) or row.is_comment:
        return False
    if has_setting_label(row) or has_summary_label(row):
        return False

    def places(line: SourceRow, column: int) -> int:
        return min(len(decimals_of(line.cell(column))), _ALL_DIGITS)

    filled = [column for column in profile.columns if profile.values([row], column)]
    return all(places(row, c) in {places(line, c) for line in near if line.cell(c)} for c in filled)


def _is_unread_sample(row: SourceRow, profile: Profile, near: Sequence[SourceRow]) -> bool:
    """Whether it is like a named row above, but for a word such as `Saturated` as its reading.

    A footer such as `Operator,Smith` has its word next to its label, where x would be.
    """
    if (
        row.is_comment
        or has_setting_label(row)
        or has_summary_label(row)
        or has_sign_off_label(row)
    ):
        return False
    words = [column for column in profile.columns if row.pattern[column : column + 1] == "t"]
    if len(words) != 1 or not label_of(row) or len(row.cells[words[0]]) > _LONGEST_MARK:
        return False
    place, first = words[0], profile.columns[0]
    if not any(row.pattern[:place] == other.pattern[:place] for other in near):
        # No sample stands above it, so it must be a standard's row without the x.
        without_x = profile.pattern[:first] + "_" + profile.pattern[first + 1 :]
        if place == first or row.pattern[:place] != without_x[:place]:
            return False
    is_named_alike = shape_of(label_of(row)) in {shape_of(label_of(other)) for other in near}
    is_as_wide = any(len(row.cells) == len(other.cells) for other in near)
    return is_as_wide and profile.labelled and (is_named_alike or "_" in row.pattern[1:place])


def _column_details(rows: Sequence[SourceRow], profile: Profile) -> int:
    """How many rows under a header give each column a number, such as its dose, and have no x."""
    count = next((at for at, row in enumerate(rows) if row.pattern[:1] != "_"), 0)
    data = [row for row in rows[count:] if row.pattern]
    if not 0 < count <= 3 or len(profile.columns) < 4 or len(data) < FEW_ROWS:
        return 0
    if profile.columns[0] or any(row.pattern[0] == "_" for row in data):
        return 0
    if numbers_replicates(profile.across(rows[0])):
        return 1
    return 0 if all(profile.is_plausible(row, data) for row in rows[:count]) else count


def _is_lone_reading(
    spoilt: Sequence[SourceRow], above: Sequence[SourceRow], profile: Profile
) -> bool:
    """With no header, `abc,2.9` is a spoilt first row, but `time,1,2` is the header."""
    values = [v for column in profile.columns for v in profile.values(spoilt[:1], column)]
    if not profile.match(spoilt[0]).clashes:
        return bool(values)
    return not above and not all(v.is_integer() for v in values) and len(values) < 3


def _under_a_header(rows: Sequence[SourceRow], floor: int, start: int, profile: Profile) -> int:
    """Between a clear header and the data, rows with a bad cell are data whatever their values."""
    top = start
    for at in reversed(range(max(floor, start - 6), start)):
        row, match = rows[at], profile.match(rows[at])
        if profile.is_heading(row):
            in_a_list = at > 0 and rows[at - 1].pattern == rows[top].pattern
            return start if in_a_list else top
        cornered = row.cell(0) or profile.is_plausible(row, rows[start : start + _NEAR])
        if match.hits and match.clashes <= 1 and not row.is_comment and cornered:
            top = at
        elif row.pattern:
            break
    return start


def _is_numeric_header(
    row: SourceRow, near: Sequence[SourceRow], profile: Profile, headed: bool
) -> bool:
    """Whether `row` is a header of numbers, such as wavelengths or well numbers."""
    match = profile.match(row)
    if not headed and match.clashes > match.hits:
        return True
    no_corner = row.pattern[:1] == "_" and all(r.pattern[:1] != "_" for r in near if r.pattern)
    values = profile.across(row)
    if (no_corner or match.clashes) and near and _has_scale(values):
        return not any(_has_scale(profile.across(other)) for other in near[:2])
    if headed and not no_corner:
        return False
    if not headed and _is_evenly_spaced(values) and len(values) >= 4 - no_corner:
        return not any(_is_evenly_spaced(profile.across(other)) for other in near[:2])
    if not values or len(set(values)) < len(values) or len(near) < 2:
        return False
    strays = profile.strays(row, near)
    if len(values) >= 4:
        return bool(direction(values[1:])) and 4 * sum(strays) >= 3 * len(strays)
    whole = all(value.is_integer() and value > 0 for value in values)
    return whole and (no_corner or profile.labelled) and all(strays)


def _has_scale(values: Sequence[float]) -> bool:
    """Whether they begin with a long run one way, as a spectrum's uneven wavelengths do."""
    first = values[: 2 * _NEAR]
    return len(set(first)) == 2 * _NEAR and bool(direction(first))


def _is_evenly_spaced(values: Sequence[float], tolerance: float = 1e-6) -> bool:
    steps = [b - a for a, b in pairwise(values)]
    return len(steps) > 1 and all(
        abs(step - steps[0]) < tolerance * abs(steps[0]) for step in steps
    )


def _is_preamble(row: SourceRow, near: Sequence[SourceRow], profile: Profile) -> bool:
    """Whether `row`, of another width than the data below, holds a setting such as a count."""
    widths = {len(other.cells) for other in near[2:] if other.pattern}
    if profile.is_full(row) or len(near) < 3:
        return False
    return len(row.cells) not in widths or (
        profile.match(row).hits == 1 and not profile.is_plausible(row, near[:4])
    )


def _without_end_marks(rows: Sequence[SourceRow], start: int, stop: int, profile: Profile) -> int:
    """`stop`, less the last rows in which even the count or the clock falls back to 0 or −1."""
    end = stop
    while end > start and not rows[end - 1].run:
        if set(profile.across(rows[end - 1])) not in ({0}, {-1}):
            break
        end -= 1
    # After a few standards, 0,0 is their blank.
    may_be_blank = (
        len(profile.columns) == 2 and stop - end == 1 and -1 not in profile.across(rows[end])
    )
    fewest = 2 * _NEAR if may_be_blank else _NEAR
    if end == stop or len(profile.columns) < 2 or count_lines(rows[start:end]) < fewest:
        return stop
    scale = profile.values(rows[max(start, end - _NEAR) : end], profile.columns[0])
    rises = len(scale) > 1 and all(0 <= a < b for a, b in pairwise(scale))
    return end if rises and all(map(profile.is_full, rows[end:stop])) else stop


def _without_placeholders(
    rows: Sequence[SourceRow], start: int, stop: int, profile: Profile
) -> int:
    """`stop`, less the last rows that repeat one lone cell for readings never taken."""
    last = rows[stop - 1]
    if len(last.pattern.replace("_", "")) > 1 or value_pattern(last.pattern) == value_pattern(
        profile.pattern
    ):
        return stop
    end = stop
    while end > start + 1 and rows[end - 1].cells == last.cells:
        end -= 1
    return end if stop - end > 1 and not any(profile.values([last], profile.columns[0])) else stop
