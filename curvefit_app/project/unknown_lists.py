"""Cells of text as unknowns. What could be read in two ways is refused, with the way to say it."""

import csv
import re
from collections.abc import Iterable, Sequence
from statistics import median

from msgspec import structs

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.progress import checkpoint
from curvefit_app.project.settings import Unknown
from curvefit_app.tables.cells import parse_number

Cells = Sequence[str]
Numbers = Sequence[tuple[float, ...]]  # those in each cell of a column


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


NAME = _words(r"(?=.)(sample|specimen|probe|unknown)?[ _]?(name|id|label|n[or]\.?|number|code|#)?")
NO_NAME = _words(r"(unknowns?|unk|samples?|u|x|n/?a|nan|none|null|[-–—?]*)\.?")
_NOTHING = _words(r"n/?a|nan|[-–—]*")
OFF_SCALE = _words(r"[<>#*].*|over(flow)?|ovrflw|under|sat(urated)?\.?|err(or)?")
_WEIGHT = _words(r"weights?|w|ws")  # not "weight (g)", which is a mass
_SUMMARY = _words(r"(.*[ _%])?(mean|average|avg|sd|stdev|cv|rsd)\b.*")
_ABOUT_DILUTION = _words(r"(?<![a-z])(dil(?![a-z])|dilf|dilu[tc]?i|verd(?![a-z])|verd[üu]e?nn)")
_DILUTION = _words(
    r"(\w+[ _-]|fa\w+ de )?(dil|dilu[tc]i[oó]n|verd|verd[üu]e?nnungs?)\.?[ _]?(fa[ck]tor|fold)?"
    r"( ?\(.*)?|df|factor"
)
# In a file, 1:10 reads as a time, and comes back with seconds or hours added.
_FACTOR = _words(r"((?:0:0|0)?1 ?(?:[:/]|in) ?|[x×] ?)?([^:]+?)(:00| ?[x×]|[- ]?fold)?")
_HEADER_ADVICE = "add a first line that names the columns, such as Sample, Reading, Dilution."


def factor_in(cell: str, decimal: str = ".") -> float | None:
    """A dilution written as 10, 10x, 1:10 or 1/10; 1 for an empty cell."""
    if _NOTHING.fullmatch(cell) or cell.casefold() in ("neat", "none", "undiluted"):
        return 1.0
    if not (match := _FACTOR.fullmatch(cell)) or (match[3] == ":00" and not match[1]):
        return None
    # 1:1.000 is a thousand, whatever the decimal mark.
    value = parse_number(re.sub(r"[.,](?=000\b)", "", match[2]) if match[1] else match[2], decimal)
    return value if value and value > 0 else None


def dilution_column(header: Cells) -> int | None:
    found = [i for i, name in enumerate(header) if _DILUTION.fullmatch(name)]
    doubtful = [header[i] for i in found] or [n for n in header if _ABOUT_DILUTION.search(n)]
    if len(found) != 1 and doubtful:
        raise CurvefitError(
            f"It is not clear what dilution to take from {listing(doubtful)}: head one column, "
            "with the whole factor, “Dilution”."
        )
    return found[0] if found else None


def merged(unknowns: Iterable[Unknown]) -> tuple[Unknown, ...]:
    """Rows with one name and one dilution are replicates."""
    found: dict[object, tuple[Unknown, list[float]]] = {}
    for place, u in enumerate(unknowns):
        key = place if NO_NAME.fullmatch(u.name) else (u.name, u.dilution, u.weight)
        found.setdefault(key, (u, []))[1].extend(u.readings)
    return tuple(structs.replace(u, readings=tuple(values)) for u, values in found.values())


def _is_header(cells: Cells) -> bool:
    """A sample with no reading, or one that is off the scale, is not a header."""
    named = not all(map(_is_gap, cells[len(cells) > 1 :]))
    return named and not any(_numbers_in(cell, ".") for cell in cells)


def _is_gap(cell: str) -> bool:
    return bool(_NOTHING.fullmatch(cell) or OFF_SCALE.fullmatch(cell))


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


def _reading_columns(
    header: Cells, numbers: dict[int, Numbers], y: Cells, replicates: bool
) -> list[int]:
    if not numbers:
        raise CurvefitError("There are no readings here: no column holds numbers.")
    exact = [i for i in numbers if header[i].casefold() in map(str.casefold, y)]
    if len({header[i].casefold() for i in exact}) > 1 and not replicates:
        raise CurvefitError(
            f"{listing([header[i] for i in exact])} are separate curves, so their readings "
            "cannot be averaged: give the unknowns of one at a time."
        )
    stems = {*map(_stem, y), "reading", "readings"} - {""}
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


def _is_marked_factor(cell: str) -> bool:
    return bool(parse_number(cell) is None and re.search(r"\d", cell) and factor_in(cell))


def from_columns(
    header: Cells, columns: Sequence[Cells], y: Cells, replicates: bool, decimal: str
) -> tuple[Unknown, ...]:
    used = [i for i, column in enumerate(columns) if any(column)]
    marked = (i for i in used[1:] if not header[i] and any(map(_is_marked_factor, columns[i])))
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
    readings = _reading_columns(
        header, {i: values[i] for i in numeric if i not in names}, y, replicates
    )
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
        if unread := [cell for cell in unread if not _NOTHING.fullmatch(cell)]:
            label = f"{label} ({', '.join(unread)})".strip()
        dilution, weight = ("" if i is None else columns[i][row] for i in (factors, weights))
        factor, own = factor_in(dilution, decimal), parse_number(weight, decimal)
        for what, cell, value in (("dilution", dilution, factor), ("weight", weight, own)):
            if (value or 0) <= 0 and not _NOTHING.fullmatch(cell):
                raise CurvefitError(
                    f"The {what} of {label or f'row {row + 1}'} is “{cell}”, but it must be a "
                    "number above zero."
                )
        numbers = tuple(v for i in readings for v in values[i][row])
        found.append(Unknown(label, numbers, factor or 1.0, own))
    return merged(found) if merge else tuple(found)
