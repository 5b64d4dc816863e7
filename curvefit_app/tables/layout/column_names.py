"""A header's cells become one distinct name and a unit for each column."""

import re
from collections import Counter
from collections.abc import Sequence

from curvefit_app.tables.layout.header import Header, split_into_names
from curvefit_app.tables.layout.spacing import place_words
from curvefit_app.tables.sources.rows import SourceRow
from curvefit_app.tables.values.numbers import shown

_MARK = re.compile(r"(?:#+|//+|!|;|%+(?= ))\s*")
_NO_UNIT = re.compile(r"[-#]*|Units?:?")  # the last is the title of the line of units
_TAG = re.compile(r"[#~@*$]\w?")  # says what kind of line it is


def header_cells(
    row: SourceRow | None,
    body: Sequence[SourceRow],
    pattern: str,
    spaced: bool,
    names: bool = False,
) -> list[str]:
    """The cells of a header line, each over its column. `pattern` is that of all the data."""
    if row is None:
        return []
    cells = [" ".join(shown(cell).split()) for cell in row.cells]
    filled = [column for column, kind in enumerate(pattern) if kind != "_"]
    if row.is_comment or (cells[0] in ("#", "%") and spaced and len(cells) > len(pattern)):
        mark = _MARK.match(cells[0]) or re.match("%" if spaced else "$^", cells[0])
        if mark and (cells[0][mark.end() :] or spaced):
            cells[0] = cells[0][mark.end() :]
            cells = cells[1:] if spaced and not cells[0] else cells
    if all(cell.startswith("#") for cell in row.cells if cell) and len(cells) > 1:
        cells = [cell.lstrip("# ") for cell in cells]
    if spaced and len(cells) == len(pattern) + 1 and _TAG.fullmatch(row.cells[0]):
        cells = cells[-len(pattern) :]
    if spaced and all(cell.endswith(",") for cell in cells[:-1]):
        cells = [cell.removesuffix(",") for cell in cells]
    if pattern[0] == "_" and cells[0].endswith(":"):  # a title in the margin
        cells[0] = ""
    words = [cell for cell in cells if cell]
    numbered = not row.pattern.strip("n")  # wavelengths, say, with nothing over the time
    if names and len(cells) == len(pattern) - 1 and (numbered or _has_row_names(body, pattern)):
        return ["", *cells]
    if spaced and len(cells) != len(pattern):
        return place_words(row, cells, body, pattern, names)
    if spaced and names and "/" in cells:  # a title, whose words match the columns by chance
        return []
    if len(words) == 1 and len(filled) > 1 and names:
        words = split_into_names(row, len(filled)) or words
    if names and len(words) == len(filled) and _is_dense(body, filled):
        # Extra delimiters, put in to line things up, differ between the header and the data.
        placed = dict(zip(filled, words, strict=True))
        return [placed.get(column, "") for column in range(len(pattern))]
    return cells


def _is_dense(body: Sequence[SourceRow], filled: list[int]) -> bool:
    return all(row.cell(column) for row in body[:3] for column in filled)


def _has_row_names(body: Sequence[SourceRow], pattern: str) -> bool:
    """R writes a name or a quoted number before each row, and no heading over them."""
    quoted = pattern[0] == "n" and body[0].text.startswith('"1"') and body[0].text.count('"') == 2
    return quoted or (pattern[0] == "t" and pattern[-1] == "n" and all(r.cell(0) for r in body))


def name_columns(
    header: Header, body: Sequence[SourceRow], pattern: str, spaced: bool
) -> list[tuple[str, str, str]]:
    """Each column's name, unit and group, any of which may be blank."""
    names = header_cells(header.names, body, pattern, spaced, names=True)
    units, groups = (header_cells(r, body, pattern, spaced) for r in (header.units, header.groups))
    in_pairs = len(names) > 2 and len(names) % 2 == 0 and not any(names[1::2])
    if in_pairs and any(units) and all(names[::2]):
        names = [name for name in names[::2] for _ in "xy"]  # one name over each pair
    described = []
    group = ""
    for column in range(max(len(pattern), len(names))):
        name, unit, over = ("".join(row[column : column + 1]) for row in (names, units, groups))
        if unit[:1] + unit[-1:] in ("()", "[]"):
            unit = unit[1:-1].strip()
        group = over or group
        described.append((name or over, "" if _NO_UNIT.fullmatch(unit) else unit, group))
    return described


def distinct_names(names: Sequence[str], groups: Sequence[str]) -> list[str]:
    """Columns of one name take their groups' names, or else a number.

    Where the groups begin at the first column, as whole series side by side do, the first of
    a name keeps it.
    """
    group_counts = Counter(name for name, _ in set(zip(names, groups, strict=True)))
    result: list[str] = []
    used: set[str] = set()
    given = set(names)
    repeats: dict[str, int] = {}
    for place, (own, group) in enumerate(zip(names, groups, strict=True), 1):
        base = name = own or f"Column {place}"
        shared = own and group not in ("", own) and group_counts[own] > 1
        if shared and (own in used or groups[0] in ("", names[0])):
            base = name = f"{own} ({group})"
        while name in used or (name != own and name in given):
            repeats[base] = repeats.get(base, 1) + 1
            name = f"{base} ({repeats[base]})"
        used.add(name)
        result.append(name)
    return result
