"""Which rows make the table: the finder's answer, changed as the user's overrides say."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.layout.finding import FoundTable, best_candidate
from curvefit_app.tables.layout.header import Header, find_header, given_header
from curvefit_app.tables.layout.preamble_names import with_listed_names
from curvefit_app.tables.layout.row_profile import Profile
from curvefit_app.tables.layout.sheet import SheetLayout
from curvefit_app.tables.layout.spacing import realign
from curvefit_app.tables.layout.summaries import summary_rows
from curvefit_app.tables.layout.transpose import transposed
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.sources.labels import label_of
from curvefit_app.tables.sources.rows import SourceRow, count_lines, make_row
from curvefit_app.tables.values.numbers import decimals_of
from curvefit_app.tables.values.patterns import value_pattern

_PREAMBLE = 200  # lines in which to look for a list of names


@dataclass(frozen=True)
class Selection:
    """The table's rows, which lie in `rows[start:stop]` of its sheet."""

    number: int
    header: Header
    body: list[SourceRow]
    start: int
    stop: int
    passed_over: list[SourceRow]  # lines among the data, or just below it, that are not data
    turned: bool = False  # whether the file's lines have become columns


def select(sheet: SheetLayout, options: ReadOptions) -> Selection:
    rows = sheet.rows
    candidate = _chosen(sheet, options)
    start, stop = _bounds(rows, candidate, options)
    above = rows[max(0, start - 12 - 2 * (options.header_rows or 0)) : start]
    if options.header_rows is not None:
        header = given_header(above, options.header_rows, candidate.profile)
    else:
        header = (
            candidate.header if start == candidate.start else find_header(above, candidate.profile)
        )
        if not header.names and candidate.start < start < candidate.stop:
            header = candidate.header
        preamble = rows[max(0, start - _PREAMBLE) : start]
        header = with_listed_names(header, preamble, len(candidate.profile.pattern))
    headings = [row.cells for row in (header.names, header.units, header.groups) if row]
    body, passed_over = [], []
    for row, below in zip_longest(rows[start:stop], rows[start + 1 : stop]):
        match = candidate.profile.match(row)
        titles = not match.hits and below is not None and below.cells in headings
        if (
            row.pattern
            and not match.is_data
            and (titles or _is_aside(row, headings, candidate.profile))
        ):
            passed_over.append(row)
        elif row.pattern:
            body.append(row)
    summaries = summary_rows(body, candidate.profile)
    if stop > candidate.stop:  # the user has asked for those at the foot
        summaries = {at for at in summaries if body[at].line < rows[candidate.stop].line}
    if not options.first_line:
        summaries |= _counting_rows(body, candidate.profile)
    passed_over += [body[at] for at in summaries]
    body = [row for at, row in enumerate(body) if at not in summaries]
    if not body:
        raise CurvefitError("There are no rows of data between the first and the last line given.")
    if sheet.dialect and sheet.dialect.delimiter == " ":
        body = realign(body, header.names)
    if sheet.ends_mid_line and body[-1].line == rows[-1].line:
        body[-1] = _with_cut_cell_marked(body)
    passed_over += [
        row for row in rows[stop : stop + 1] if label_of(row) and value_pattern(row.pattern)
    ]
    passed_over.sort(key=lambda row: row.line)
    chosen = Selection(
        sheet.candidates.index(candidate) + 1, header, body, start, stop, passed_over
    )
    heading = rows[max(0, start - header.height) : start]
    if options.header_rows is None and (
        lines := transposed(heading, header.names, body, sheet.mark)
    ):
        header = Header(lines[0], height=header.height)
        return replace(chosen, header=header, body=lines[1:], turned=True)
    return chosen


def _chosen(sheet: SheetLayout, options: ReadOptions) -> FoundTable:
    candidates = sheet.candidates
    if not candidates:
        if not any(row.pattern for row in sheet.rows):
            raise CurvefitError("There is nothing to read: it is empty.")
        raise CurvefitError("No table of numbers was found: there are no rows of data.")
    if options.table is not None:
        if not 1 <= options.table <= len(candidates):
            raise CurvefitError(
                f"There is no table {options.table}: the last is {len(candidates)}."
            )
        return candidates[options.table - 1]
    first, last = options.first_line, options.last_line
    if first:
        candidates = [b for b in candidates if sheet.rows[b.stop - 1].last_line >= first][
            :1
        ] or candidates
    elif last:
        candidates = [b for b in candidates if sheet.rows[b.start].line <= last] or candidates
    return best_candidate(candidates)


def _bounds(
    rows: Sequence[SourceRow], candidate: FoundTable, options: ReadOptions
) -> tuple[int, int]:
    start, stop = candidate.start, candidate.stop
    if options.first_line:
        start = bisect_left(rows, options.first_line, key=lambda row: row.line)
    elif options.header_rows is not None:
        start = _below_header(rows, candidate, options.header_rows)
    if options.last_line:
        stop = bisect_right(rows, options.last_line, key=lambda row: row.line)
    elif start >= stop:
        stop = len(rows)
    return start, stop


def _below_header(rows: Sequence[SourceRow], candidate: FoundTable, count: int) -> int:
    """Where the data begins under a header of `count` lines."""
    top = candidate.start - candidate.header.height
    lines = [at for at in range(top, candidate.start) if rows[at].pattern]
    if count < len(lines):
        return next(
            (at for at in lines[count:] if value_pattern(rows[at].pattern)), candidate.start
        )
    missing = count - len(lines)
    while missing and top and rows[top - 1].pattern:
        top, missing = top - 1, missing - 1
    return candidate.start + missing


def _is_aside(row: SourceRow, headings: list[list[str]], profile: Profile) -> bool:
    """A repeated header, a comment, a ruled line, or what begins in the margin."""
    ruled = row.is_rule and (len(row.pattern) == 1 or "t" in row.pattern)
    in_margin = row.pattern == "t" and len(row.cells) == 1 and profile.pattern[0] == "_"
    return (
        row.cells in headings or row.is_comment or ruled or in_margin or profile.match(row).is_outer
    )


def _counting_rows(body: Sequence[SourceRow], profile: Profile) -> set[int]:
    """Short lines such as `Values;20`, where each opens a stretch of just that many rows."""
    short = [at for at, row in enumerate(body) if len(row.pattern) < len(profile.pattern)]
    for at, end in pairwise([*short, len(body)]):
        row, count = body[at], count_lines(body[at + 1 : end])
        sparse = 2 * profile.match(row).hits <= len(profile.columns)
        apart = at == 0 or len(row.cells) < len(profile.pattern)  # not a row with empty cells
        if not (sparse and apart and count >= 10 and str(count) in row.cells[1:]):
            return set()
    return set(short)


def _with_cut_cell_marked(body: list[SourceRow]) -> SourceRow:
    """The last row, with … after a number that was cut short as the file was being written."""
    last, before = body[-1], body[-21:-1]
    column = len(last.cells) - 1
    if len(before) < 3 or last.pattern[column:] != "n":
        return last
    short = all(len(row.pattern) > len(last.cells) for row in before)
    tails = [decimals_of(row.cell(column)) for row in before]
    lengths = set(map(len, tails))
    padded = len(before) >= 10 and len(lengths) == 1 and any(t.endswith("0") for t in tails)
    if short or (padded and len(decimals_of(last.cells[-1])) < lengths.pop()):
        return make_row(last.line, [*last.cells[:-1], last.cells[-1] + "…"], last.text)
    return last
