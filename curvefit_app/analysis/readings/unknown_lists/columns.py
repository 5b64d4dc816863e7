"""Tell which columns of a list hold names, readings, dilutions, weights and groups."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import median

from msgspec import structs

from curvefit_app.analysis.readings.unknown_lists.cells import (
    NAME,
    NO_NAME,
    WEIGHT,
    Cells,
    is_mark,
    is_missing_reading,
    numbers_in,
    reading_stems,
    split_marks,
    stem,
)
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.progress import checkpoint
from curvefit_app.project.records import Unknown
from curvefit_app.tables.values.cells import parse_number
from curvefit_app.tables.values.dilution import (
    NOTHING,
    any_case,
    dilution_column,
    factor_in,
    is_marked_factor,
)

Numbers = Sequence[tuple[float, ...]]  # those in each cell of a column

_SUMMARY = any_case(r"(.*[ _%])?(mean|average|avg|sd|stdev|cv|rsd)\b.*")
_WITH_UNIT = re.compile(r"(.*\S) ?[(\[]([^()\[\]]+)[)\]]")
_HEADER_ADVICE = "add a first line that names the columns, such as Sample, Reading, Dilution."


@dataclass(frozen=True)
class CurveNames:
    """The names by which a list of unknowns may refer to the fitted curves."""

    y: Cells = ()
    y_ids: Cells = ()  # if they are not the names in `y`
    replicates: bool = False  # several `y` are one response, and not a curve each
    group_column: str | None = None
    groups: Cells = ()
    decimal: str = "."  # the mark of the project's data, which settles 1,234


def unknowns_in(
    header: Cells, columns: Sequence[Cells], curves: CurveNames, decimal: str
) -> tuple[Unknown, ...]:
    """One unknown a row, but for rows that the list names as replicates of one sample."""
    header = _without_reading_units(header, curves)
    used = [i for i, column in enumerate(columns) if any(column)]
    grouping = _group_column(header, columns, used, curves)
    used = [i for i in used if i != grouping]
    marked = (i for i in used[1:] if not header[i] and any(map(is_marked_factor, columns[i])))
    if (factors := dilution_column(header)) is None:
        factors = next(marked, None)
    weights = next((i for i in used if WEIGHT.fullmatch(header[i])), None)
    used = [i for i in used if i not in (factors, weights)]
    values = {i: [numbers_in(cell, decimal) for cell in columns[i]] for i in used}
    numeric = [i for i in used if any(values[i])]
    names = _name_columns(header, columns, values)
    readings = _reading_columns(header, {i: values[i] for i in numeric if i not in names}, curves)
    # A replicate column may hold no number at all, as when every cell is OVER.
    stems, worded = {stem(header[i]) for i in readings}, [i for i in used if i not in numeric]
    readings += [
        i
        for i in worded
        if (i > readings[0] and stem(header[i]) in stems)
        or (i not in names and _only_marks(columns[i]))
    ]
    # Other words, such as the operator, can label a row, but equal ones need not mean one sample.
    labels = [i for i in names + [i for i in worded if header[i]] if i not in readings]
    heading, y = header[readings[0]], None
    if len(curves.y) > 1 and not curves.replicates and (name := _matching_name(heading, curves.y)):
        y = (curves.y_ids or curves.y)[curves.y.index(name)]
    owners = [heading] * len(columns[0]) if grouping is None else columns[grouping]
    groups = {cell: _matching_name(cell, curves.groups) for cell in set(owners)}
    found = []
    for row in range(len(columns[0])):
        checkpoint()
        label = columns[labels[0]][row] if labels else ""
        marks = tuple(m for i in readings for m in _marks(columns[i][row], values[i][row]))
        dilution, weight = ("" if i is None else columns[i][row] for i in (factors, weights))
        factor, own = factor_in(dilution, decimal), parse_number(weight, decimal)
        for what, cell, value in (("dilution", dilution, factor), ("weight", weight, own)):
            if (value or 0) <= 0 and not NOTHING.fullmatch(cell):
                raise CurvefitError(
                    f"The {what} of {label or f'row {row + 1}'} is “{cell}”, but it must be a "
                    "number above zero."
                )
        numbers = tuple(v for i in readings for v in values[i][row])
        if (group := groups[owners[row]]) is None and grouping is not None:
            raise CurvefitError(
                f"The {curves.group_column} of {label or f'row {row + 1}'} is “{owners[row]}”, "
                f"but the groups are {listing(curves.groups)}."
            )
        found.append(Unknown(label, numbers, factor or 1.0, own, y, group, marks=marks))
    return _merge_replicates(found) if names else tuple(found)


def _marks(cell: str, numbers: tuple[float, ...]) -> tuple[str, ...]:
    """A reading such as OVER cannot be averaged, and must not vanish either."""
    if numbers:
        return split_marks(cell)[1]
    return () if NOTHING.fullmatch(cell) else (cell,)


def _only_marks(column: Cells) -> bool:
    return any(map(is_mark, column)) and all(map(is_missing_reading, column))


def _merge_replicates(unknowns: Iterable[Unknown]) -> tuple[Unknown, ...]:
    """Rows with one name and one dilution are replicates."""
    found: dict[object, list[Unknown]] = {}
    for place, u in enumerate(unknowns):
        key = place if NO_NAME.fullmatch(u.name) else (u.name, u.dilution, u.weight, u.group)
        found.setdefault(key, []).append(u)
    return tuple(
        structs.replace(
            rows[0],
            readings=tuple(value for u in rows for value in u.readings),
            marks=tuple(mark for u in rows for mark in u.marks),
        )
        for rows in found.values()
    )


def _without_reading_units(header: Cells, curves: CurveNames) -> Cells:
    """“abs (AU)” becomes “abs”. Beside “abs (570)”, the brackets of “abs (450)” are no unit."""
    stems, found = reading_stems(curves.y), map(_WITH_UNIT.fullmatch, header)
    split = {m[0]: m for m in found if m and stem(m[1]) in stems and m[0] not in curves.y}
    if len({match[2] for match in split.values()}) > 1:
        return header
    return [split[heading][1] if heading in split else heading for heading in header]


def _name_columns(
    header: Cells, columns: Sequence[Cells], values: Mapping[int, Numbers]
) -> list[int]:
    """Those headed like a name, words first, and then a first column of labels with no heading."""
    numeric = [i for i in values if any(values[i])]
    names = [i for i in values if NAME.fullmatch(header[i]) and numeric != [i]]
    names.sort(key=numeric.__contains__)
    if len(values) > 1 and not header[first := min(values)]:
        numbers = values[first]
        counts_rows = len(numbers) > 1 and numbers == [(row + 1,) for row in range(len(numbers))]
        cells = zip(columns[first], numbers, strict=True)
        has_words = any(not (number or is_missing_reading(cell)) for cell, number in cells)
        if counts_rows or has_words or not (first in numeric or _only_marks(columns[first])):
            names.append(first)
    return names


def _look_like_replicates(columns: Sequence[Numbers]) -> bool:
    """Whether columns could be replicates, and not a reading beside a dilution or a label."""
    whole = {all(v.is_integer() for cell in column for v in cell) for column in columns}
    rows = [[v for cell in row for v in cell] for row in zip(*columns, strict=True)]
    gaps = [(max(r) - min(r)) / (max(map(abs, r)) or 1) for r in rows if len(r) > 1]
    # A column of whole numbers is suspicious, but on one line 12 and 12.5 are just two readings.
    allowed = 0.5 if len(whole) == 1 else 0.1 if len(rows) == 1 else 0
    return len(columns) < 2 or median(gaps or [0]) < allowed


def _reading_columns(header: Cells, numbers: dict[int, Numbers], curves: CurveNames) -> list[int]:
    """Those headed like y or “Reading”, or else all the `numbers` if they look like replicates."""
    if not numbers:
        raise CurvefitError("There are no readings here: no column holds numbers.")
    exact = [i for i in numbers if header[i].casefold() in map(str.casefold, curves.y)]
    if len({header[i].casefold() for i in exact}) > 1 and not curves.replicates:
        raise CurvefitError(
            f"{listing([header[i] for i in exact])} are separate curves, so their readings "
            "cannot be averaged: give the unknowns of one at a time."
        )
    stems = reading_stems(curves.y)
    named = exact or [i for i in numbers if stem(header[i]) in stems]
    # One header may stand over several replicates, as a spreadsheet's merged cell does.
    under = [i for i in numbers if named and i > named[0] and not header[i]]
    if named and not under:
        return named
    plain = [i for i in numbers if not _SUMMARY.fullmatch(header[i])]
    chosen = named + under or (plain if len(plain) > 1 else list(numbers))
    kinds = {stem(header[i]) for i in chosen if header[i]}
    if len(kinds) < 2 and _look_like_replicates([numbers[i] for i in chosen]):
        return chosen
    if not any(header):
        raise CurvefitError(f"The numbers on a line do not look like replicates: {_HEADER_ADVICE}")
    raise CurvefitError(
        f"It is not clear which of {listing([header[i] or 'an unnamed column' for i in chosen])} "
        "holds the readings: head it “Reading”, or replicates “Reading 1”, “Reading 2”."
    )


def _matching_name(text: str, names: Cells) -> str | None:
    """The one name that equals `text`, ignoring letter case and how a number is written."""
    if text in names:
        return text
    found = [name for name in names if name.casefold() == text.casefold()]
    if len(found) != 1 and (number := parse_number(text)) is not None:
        found = [name for name in names if parse_number(name) == number]
    return found[0] if len(found) == 1 else None


def _group_column(
    header: Cells, columns: Sequence[Cells], used: Sequence[int], curves: CurveNames
) -> int | None:
    """The column headed like the fit's group column, or else one that holds only group names."""
    if curves.group_column is None:
        return None
    headed = (i for i in used if _matching_name(header[i], [curves.group_column]))
    worded = (i for i in used if all(parse_number(cell) is None for cell in set(columns[i])))
    alike = (i for i in worded if all(_matching_name(c, curves.groups) for c in set(columns[i])))
    return next(chain(headed, alike), None)
