"""Unknowns from the data's own rows, from a file and from pasted text."""

import csv
import re
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import structs

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.project.analysis import Analysis, Result
from curvefit_app.project.columns import column_named, used_names
from curvefit_app.project.settings import Unknown
from curvefit_app.tables.cells import format_cell, parse_number
from curvefit_app.tables.table import Column, Table

Cells = Sequence[str]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_NAME = _words(r"(sample|specimen|probe|unknown)?[ _]?(name|id|label|no\.?|nr\.?|number|code|#)?")
_DILUTION = _words(
    r"(.*[ _])?(dil\.?|dilution|verdünnung)([ _.]?(factor|faktor|fold).*| \(.*)?|df|factor"
)
_WEIGHT = _words(r"weights?|w|ws")  # not "sample weight (g)", which is a mass
_ASIDE = _words(
    r"(.*[ _%])?(mean|average|avg|median|sd|std|stdev|sem?|cv|rsd)\b.*"
    r"|n|row|index|well|vial|position|rep|replicate|run|date|time"
)
_READING = _words(r"(y|read|abs|od|signal|response|area|intensity|counts|rfu|rlu|value|rep).*")
_NO_NAME = _words(r"(unknowns?|unk|samples?|u|x|n/?a|nan|none|null|[-–—?]*)\.?")
_NO_READING = _words(r"n/?a|nan|[-–—]*")
# 1:10 reads as a time of day in a file, and comes back with seconds or hours added.
_FACTOR = _words(r"(?:(?:0:0)?1 ?(?:[:/]|in) ?|[x×] ?)?([^:]+?)(?::00| ?[x×]|[- ]?fold)?")


def offered_unknowns(analysis: Analysis) -> tuple[Unknown, ...]:
    """The rows that have a y and no x."""
    if len(analysis.x) > 1:
        return ()
    return tuple(u for result in analysis.results for u in _offered(analysis, result))


def _offered(analysis: Analysis, result: Result) -> tuple[Unknown, ...]:
    table, settings, response = analysis.project.table, analysis.project.settings, result.response
    rows = np.unique(response.unplaced.rows).tolist()
    if not rows:
        return ()
    y_names = settings.y if settings.replicate_columns else (response.y_name,)
    ys = [column for name in y_names if (column := column_named(table, name))]
    others = [c for c in table.columns if c.name not in used_names(settings)]
    factors = next((c for c in others if _DILUTION.fullmatch(c.name)), None)
    labels = [
        c for c in others if c is not factors and (c.kind == "text" or _NAME.fullmatch(c.name))
    ]
    labels += [c for c in [analysis.x[0].column] if c and c.texts]
    names = _best_names(labels, rows)
    return _merged(
        Unknown(
            "" if _NO_NAME.fullmatch(name) else name,
            tuple(float(y.values[row]) for y in ys if np.isfinite(y.values[row])),
            # An offer is made unasked, so a factor that cannot be read shows in the name instead.
            factor or 1.0,
            curve=response.label if len(analysis.results) > 1 else None,
        )
        for row, given in zip(rows, names, strict=True)
        for cell in [format_cell(factors, row).strip() if factors else ""]
        for factor in [_factor(cell, ".")]
        for name in [_offered_name(given, row, "" if factor else cell)]
    )


def _offered_name(given: str, row: int, unread_factor: str) -> str:
    name = f"Row {row + 1}" if _NO_NAME.fullmatch(given) else given
    return f"{name} (dilution “{unread_factor}” not applied)" if unread_factor else name


def _best_names(columns: Sequence[Column], rows: Sequence[int]) -> list[str]:
    """From the column headed like a name or, failing that, the one that tells most rows apart."""
    best, names = (False, 0), [""] * len(rows)
    for column in columns:
        cells = [format_cell(column, row).strip() for row in rows]
        distinct = sum(not _NO_NAME.fullmatch(cell) for cell in set(cells))
        if (merit := (bool(distinct and _NAME.fullmatch(column.name)), distinct)) > best:
            best, names = merit, cells
    return names


def _merged(unknowns: Iterable[Unknown]) -> tuple[Unknown, ...]:
    """Rows with one name and one dilution are replicates."""
    found: dict[object, tuple[Unknown, list[float]]] = {}
    for place, u in enumerate(unknowns):
        key = place if _NO_NAME.fullmatch(u.name) else (u.name, u.dilution, u.weight)
        found.setdefault(key, (u, []))[1].extend(u.readings)
    return tuple(structs.replace(u, readings=tuple(values)) for u, values in found.values())


def _factor(cell: str, decimal: str) -> float | None:
    """A dilution written as 10, 10x, 1:10 or 1/10; 1 for an empty cell."""
    if _NO_READING.fullmatch(cell) or cell.casefold() in ("neat", "none", "undiluted"):
        return 1.0
    match = _FACTOR.fullmatch(cell)
    value = parse_number(match[1], decimal) if match else None
    return value if value and value > 0 else None


def unknowns_from_table(table: Table, y: Sequence[str] = ()) -> tuple[Unknown, ...]:
    """One unknown a row. Columns named like the fit's `y`, if there are any, hold the readings."""
    columns = [
        c for c in table.columns if c.kind in ("number", "text") or _DILUTION.fullmatch(c.name)
    ]
    header = ["" if re.fullmatch(r"Column \d+", c.name) else c.name for c in columns]
    cells = [[format_cell(c, row).strip() for row in range(table.row_count)] for c in columns]
    return _from_columns(header, cells, y, ".")


def unknowns_from_text(text: str, y: Sequence[str] = ()) -> tuple[Unknown, ...]:
    """One unknown a line. Every line counts, so this does not search for a table as files do."""
    rows = _split([line for line in text.splitlines() if line.strip()])
    width = max(map(len, rows), default=0)
    rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
    commas = any(re.fullmatch(r"[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))", c) for row in rows for c in row)
    decimal, header = "," if commas else ".", [""] * width
    if len(rows) > 1 and all(parse_number(cell) is None for cell in rows[0]):
        known = _NAME, _DILUTION, _READING
        titled = any(cell and p.fullmatch(cell) for cell in rows[0] for p in known)
        if titled or all(rows[0][1:]):
            header = rows.pop(0)
    return _from_columns(header, list(zip(*rows, strict=True)), y, decimal)


def _split(lines: Sequence[str]) -> list[list[str]]:
    text = "\n".join(lines)
    delimiter = next((mark for mark in "\t;" if mark in text), None)
    # "0,75" and "A 0,75" hold one number, but "A,0,75" and "0.7,0.8" hold two.
    with_commas = [word for word in text.split() if "," in word]
    if not delimiter and any(parse_number(w, ",") is None or w[-1] == "," for w in with_commas):
        delimiter = ","
    if delimiter:
        try:
            return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter == ","))
        except csv.Error as error:
            raise CurvefitError("The text is not a table of names and readings.") from error
    rows = [line.split() for line in lines]
    starts = [next((i for i, w in enumerate(r) if parse_number(w) is not None), None) for r in rows]
    for i, (row, start) in enumerate(zip(rows, starts, strict=True)):
        if start:  # in "Sample 3 0.75", a whole number before a fraction ends the name
            start += row[start].isdecimal() and not "".join(row[start:]).isdecimal()
            rows[i] = [" ".join(row[:start]), *row[start:]]
    return rows


def _stem(name: str) -> str:
    """What the headers of replicate columns share."""
    return re.sub(r"[\W\d_]+|(?<![^\W\d_])[^\W\d_]$", "", name.casefold())


def _reading_columns(header: Cells, numeric: list[int], y: Sequence[str]) -> list[int]:
    named = {name.casefold() for name in y}
    free = [i for i in numeric if not _ASIDE.fullmatch(header[i])] or numeric
    choices = (
        [i for i in numeric if header[i].casefold() in named],
        [i for i in free if _stem(header[i]) in set(map(_stem, y)) - {""}],
        [i for i in free if _READING.fullmatch(header[i])],
        free,
    )
    chosen = next(filter(None, choices), [])
    if not chosen:
        raise CurvefitError("There are no readings here: no column holds numbers.")
    if chosen != choices[0] and len({_stem(header[i]) for i in chosen}) > 1:
        raise CurvefitError(
            f"It is not clear which of {listing([header[i] or 'an unnamed column' for i in chosen])} "
            "holds the readings: head it “reading”, or replicates “reading 1”, “reading 2”."
        )
    return chosen


def _from_columns(
    header: Cells, columns: Sequence[Cells], y: Sequence[str], decimal: str
) -> tuple[Unknown, ...]:
    values = [[parse_number(cell, decimal) for cell in column] for column in columns]
    places = range(len(columns))
    factors, weights = (
        next((i for i in places if p.fullmatch(header[i])), None) for p in (_DILUTION, _WEIGHT)
    )
    rest = [i for i in places if i not in (factors, weights) and any(columns[i])]
    numeric = [i for i in rest if any(v is not None for v in values[i])]
    names = [i for i in rest if header[i] and _NAME.fullmatch(header[i]) and numeric != [i]]
    if len(numeric) > 1 and not header[first := numeric[0]] and first == rest[0]:
        counts = len(values[first]) > 1 and values[first] == list(range(1, len(values[first]) + 1))
        if counts or 2 * values[first].count(None) > len(values[first]):
            names.append(first)
    names += [i for i in rest if i not in numeric]
    name = next((i for i in names if i not in numeric), names[0] if names else None)
    readings = _reading_columns(header, [i for i in numeric if i not in names], y)
    found = []
    for row in range(len(columns[0])):
        if not any(column[row] for column in columns):
            continue
        label = "" if name is None else columns[name][row]
        cells = [(columns[i][row], values[i][row]) for i in readings]
        # A reading such as OVER cannot be averaged, and must not vanish either.
        if words := [c for c, v in cells if v is None and not _NO_READING.fullmatch(c)]:
            label = f"{label} ({', '.join(words)})".strip()
        factor = 1.0 if factors is None else _factor(columns[factors][row], decimal)
        weight = None if weights is None else values[weights][row]
        for i, what, value in ((factors, "dilution", factor), (weights, "weight", weight)):
            if i is not None and columns[i][row] and (value or 0) <= 0:
                raise CurvefitError(
                    f"The {what} of {label or f'row {row + 1}'} is “{columns[i][row]}”, "
                    "but it must be a number above zero."
                )
        numbers = tuple(v for _, v in cells if v is not None)
        found.append(Unknown(label, numbers, factor or 1.0, weight))
    return _merged(found)
