"""Cells of text as unknowns. What could be read in two ways is refused, with the way to say it."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import median

from msgspec import structs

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

Cells = Sequence[str]
Numbers = Sequence[tuple[float, ...]]  # those in each cell of a column


@dataclass(frozen=True)
class Curves:
    """What a list of unknowns may refer to."""

    y: Cells = ()
    replicates: bool = False  # several `y` are one response, and not a curve each
    group_column: str | None = None
    groups: Cells = ()
    decimal: str = "."  # the mark of the project's data, which settles 1,234
    y_ids: Cells = ()  # if they are not the names in `y`


NAME = any_case(
    r"(?=.)(sample|specimen|probe|unknown)?[ _]?(name|id|label|n[or]\.?|number|code|#)?"
)
NO_NAME = any_case(r"(unknowns?|unk|samples?|u|x|n/?a|nan|none|null|[-–—?]*)\.?")
OFF_SCALE = any_case(r"[<>#*].*|over(flow)?|ovrflw|under|sat(urated)?\.?|err(or)?")
_WEIGHT = any_case(r"weights?|w|ws")  # not "weight (g)", which is a mass
_SUMMARY = any_case(r"(.*[ _%])?(mean|average|avg|sd|stdev|cv|rsd)\b.*")
_HEADER_ADVICE = "add a first line that names the columns, such as Sample, Reading, Dilution."


def merged(unknowns: Iterable[Unknown]) -> tuple[Unknown, ...]:
    """Rows with one name and one dilution are replicates."""
    found: dict[object, tuple[Unknown, list[float]]] = {}
    for place, u in enumerate(unknowns):
        key = place if NO_NAME.fullmatch(u.name) else (u.name, u.dilution, u.weight, u.group)
        found.setdefault(key, (u, []))[1].extend(u.readings)
    return tuple(structs.replace(u, readings=tuple(values)) for u, values in found.values())


def _is_header(cells: Cells) -> bool:
    """A sample with no reading, or one that is off the scale, is not a header."""
    named = not all(map(_is_gap, cells[len(cells) > 1 :]))
    return named and not any(_numbers_in(cell, ".") for cell in cells)


def _is_gap(cell: str) -> bool:
    return bool(NOTHING.fullmatch(cell) or OFF_SCALE.fullmatch(cell))


def split(text: str) -> tuple[Cells, list[Cells]]:
    """The header, empty where there is none, and the columns."""
    lines = [line for line in text.lstrip("\ufeff").splitlines() if line.strip()]
    text = "\n".join(lines)
    delimiter = next((mark for mark in "\t;" if mark in text), None)
    # "0,75" and "A 0,75" hold one number, but "A,0,75" and "0.7,0.8" hold two.
    words = re.split(r",? +|\n", text)
    if not delimiter and any("," in word and parse_number(word) is None for word in words):
        delimiter = ","
    elif not delimiter and ", " in text:
        delimiter, lines = "\t", [line.replace(", ", "\t") for line in lines]
    try:
        found = csv.reader(lines, delimiter=delimiter or " ", skipinitialspace=True, strict=True)
        rows = [[cell.strip() for cell in row if delimiter or cell] for row in found]
    except csv.Error as error:
        raise CurvefitError("The text is not a table: a quotation mark is out of place.") from error
    header = rows.pop(0) if len(rows) > 1 and _is_header(rows[0]) else []
    if not delimiter:
        rows = [_between_spaces(row, len(header)) for row in rows]
    width = max(map(len, [header, *rows]))
    header, *rows = [row + [""] * (width - len(row)) for row in [header, *rows]]
    return header, list(zip(*rows, strict=True))


def _between_spaces(words: list[str], width: int) -> list[str]:
    """The cells of a line in which the name may hold spaces too."""
    numbers = [parse_number(word) is not None for word in words]
    start = len(words) - width + 1
    if not width:
        start = max((i + 1 for i, number in enumerate(numbers) if not number), default=0)
        # In "Sample 3 0.75", a whole number before a fraction ends the name.
        rest = "".join(words[start:])
        start += 0 < start < len(words) and words[start].isdecimal() and not rest.isdecimal()
    name = words[:start]
    fractions = any(numbers[i] and not word.isdecimal() for i, word in enumerate(name))
    if (width and start < 1) or (fractions and len(name) > 1) or (len(name) > 1 and numbers[0]):
        raise CurvefitError(
            f"The columns of “{' '.join(words)}” cannot be told apart: put tabs or semicolons "
            "between them."
        )
    return [" ".join(name), *words[start:]]


def _numbers_in(cell: str, decimal: str) -> tuple[float, ...]:
    """One number, or replicates such as "0.75; 0.76"; none if any part is not a number."""
    if (whole := parse_number(cell, decimal)) is not None:
        return (whole,)
    parts = [parse_number(part, decimal) for part in re.split(r"[,;]? +|;", cell)]
    return () if None in parts else tuple(part for part in parts if part is not None)


def _stem(name: str) -> str:
    """What the headers of replicate columns share: abs 1, abs 2 or abs A, but not A260, A280."""
    return re.sub(r"(?<!\d)\d\d?(?!\d)|[ _-][a-z]$|[\W_]", "", name.casefold())


def _look_alike(columns: Sequence[Numbers]) -> bool:
    """Whether columns could be replicates, and not a reading beside a dilution or a label."""
    whole = {all(v.is_integer() for cell in column for v in cell) for column in columns}
    rows = [[v for cell in row for v in cell] for row in zip(*columns, strict=True)]
    gaps = [(max(r) - min(r)) / (max(map(abs, r)) or 1) for r in rows if len(r) > 1]
    # A column of whole numbers is suspicious, but on one line 12 and 12.5 are just two readings.
    allowed = 0.5 if len(whole) == 1 else 0.1 if len(rows) == 1 else 0
    return len(columns) < 2 or median(gaps or [0]) < allowed


def _reading_columns(header: Cells, numbers: dict[int, Numbers], curves: Curves) -> list[int]:
    if not numbers:
        raise CurvefitError("There are no readings here: no column holds numbers.")
    exact = [i for i in numbers if header[i].casefold() in map(str.casefold, curves.y)]
    if len({header[i].casefold() for i in exact}) > 1 and not curves.replicates:
        raise CurvefitError(
            f"{listing([header[i] for i in exact])} are separate curves, so their readings "
            "cannot be averaged: give the unknowns of one at a time."
        )
    stems = {*map(_stem, curves.y), "reading", "readings"} - {""}
    named = exact or [i for i in numbers if _stem(header[i]) in stems]
    # One header may stand over several replicates, as a spreadsheet's merged cell does.
    under = [i for i in numbers if named and i > named[0] and not header[i]]
    if named and not under:
        return named
    plain = [i for i in numbers if not _SUMMARY.fullmatch(header[i])]
    chosen = named + under or (plain if len(plain) > 1 else list(numbers))
    kinds = {_stem(header[i]) for i in chosen if header[i]}
    if len(kinds) < 2 and _look_alike([numbers[i] for i in chosen]):
        return chosen
    if not any(header):
        raise CurvefitError(f"The numbers on a line do not look like replicates: {_HEADER_ADVICE}")
    raise CurvefitError(
        f"It is not clear which of {listing([header[i] or 'an unnamed column' for i in chosen])} "
        "holds the readings: head it “Reading”, or replicates “Reading 1”, “Reading 2”."
    )


def _spelt_like(text: str, names: Cells) -> str | None:
    """The one name that `text` is, letter case and the spelling of a number aside."""
    if text in names:
        return text
    found = [name for name in names if name.casefold() == text.casefold()]
    if len(found) != 1 and (number := parse_number(text)) is not None:
        found = [name for name in names if parse_number(name) == number]
    return found[0] if len(found) == 1 else None


def _group_column(
    header: Cells, columns: Sequence[Cells], used: Sequence[int], curves: Curves
) -> int | None:
    """The column headed like the fit's group column, or else words that are all its groups."""
    if curves.group_column is None:
        return None
    headed = (i for i in used if _spelt_like(header[i], [curves.group_column]))
    worded = (i for i in used if all(parse_number(cell) is None for cell in set(columns[i])))
    alike = (i for i in worded if all(_spelt_like(c, curves.groups) for c in set(columns[i])))
    return next(chain(headed, alike), None)


def from_columns(
    header: Cells, columns: Sequence[Cells], curves: Curves, decimal: str
) -> tuple[Unknown, ...]:
    used = [i for i, column in enumerate(columns) if any(column)]
    grouping = _group_column(header, columns, used, curves)
    used = [i for i in used if i != grouping]
    marked = (i for i in used[1:] if not header[i] and any(map(is_marked_factor, columns[i])))
    if (factors := dilution_column(header)) is None:
        factors = next(marked, None)
    weights = next((i for i in used if _WEIGHT.fullmatch(header[i])), None)
    used = [i for i in used if i not in (factors, weights)]
    values = {i: [_numbers_in(cell, decimal) for cell in columns[i]] for i in used}
    numeric = [i for i in used if any(values[i])]
    names = [i for i in used if NAME.fullmatch(header[i]) and numeric != [i]]
    names.sort(key=numeric.__contains__)
    if len(used) > 1 and not header[used[0]]:
        first = values[used[0]]
        counts = len(first) > 1 and first == [(row + 1,) for row in range(len(first))]
        words = [c for c, v in zip(columns[used[0]], first, strict=True) if not (v or _is_gap(c))]
        names += used[:1] * bool(counts or words or used[0] not in numeric)
    # Under another header, such as Operator, equal cells need not mean one sample.
    merge, names = bool(names), names + [i for i in used if i not in numeric and header[i]]
    readings = _reading_columns(header, {i: values[i] for i in numeric if i not in names}, curves)
    heading = header[readings[0]]
    curve = _spelt_like(heading, curves.y) if len(curves.y) > 1 and not curves.replicates else None
    curve = curve and (curves.y_ids or curves.y)[curves.y.index(curve)]
    owners = [heading] * len(columns[0]) if grouping is None else columns[grouping]
    groups = {cell: _spelt_like(cell, curves.groups) for cell in set(owners)}
    stems = {_stem(header[i]) for i in readings}
    texts = [i for i in used if i not in numeric and i > readings[0] and _stem(header[i]) in stems]
    names = [i for i in names if i not in texts]
    found = []
    for row in range(len(columns[0])):
        checkpoint()
        if not any(column[row] for column in columns):
            continue
        label = columns[names[0]][row] if names else ""
        # A reading such as OVER cannot be averaged, and must not vanish either.
        unread = [columns[i][row] for i in readings + texts if not values[i][row]]
        if unread := [cell for cell in unread if not NOTHING.fullmatch(cell)]:
            label = f"{label} ({', '.join(unread)})".strip()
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
        found.append(Unknown(label, numbers, factor or 1.0, own, curve, group))
    return merged(found) if merge else tuple(found)
