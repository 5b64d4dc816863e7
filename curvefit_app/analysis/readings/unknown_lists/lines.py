"""Split the text of a list of unknowns into its header and its columns."""

import csv
import math
import re
from itertools import pairwise

from curvefit_app.analysis.readings.unknown_lists.cells import (
    NAME,
    WEIGHT,
    Cells,
    is_mark,
    is_missing_reading,
    number_and_unit,
    numbers_in,
    reading_stems,
    stem,
)
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.tables.sources.decoding import cleaned
from curvefit_app.tables.values.cells import parse_number
from curvefit_app.tables.values.dilution import any_case, is_about_dilution

_HEAD_LINES = 100  # how far down a header is looked for
_NOT_A_ROW = any_case(r'[\s,;"]*|"?sep=.*|\s*[-=_*]{3,}[-=_*\s,;]*|# \D[^\t,;]*[\t,;]*')
_STATISTIC = any_case(r"(mean|average|avg|sd|stdev|std\.? ?dev\.?|%? ?(cv|rsd) ?%?):?")
_UNIT = re.compile(r"[(\[].*[)\]]|-?")


def split(text: str, y_names: Cells) -> tuple[Cells, list[Cells]]:
    """The header, of empty cells where there is none, and the columns."""
    lines = cleaned(text).split("\n")
    lines = lines[_header_line(lines[:_HEAD_LINES], y_names) :]
    rows, by_spaces = _rows([line for line in lines if not _NOT_A_ROW.fullmatch(line)])
    if not rows:
        return [], []
    header = rows.pop(0) if len(rows) > 1 and _is_header(rows[0]) else []
    rows = [row for row in rows if row != header]  # a printout repeats it on every page
    if by_spaces:
        rows = [_join_name(_join_units(row), len(header)) for row in rows]
    width = max(map(len, [header, *rows]))
    header, *rows = [row + [""] * (width - len(row)) for row in [header, *rows]]
    if any(header) and len(rows) > 1 and _is_row_of_units(rows[0]):
        units = (cell.strip("()[]-") for cell in rows.pop(0))
        header = [f"{h} ({unit})" if unit else h for h, unit in zip(header, units, strict=True)]
    while len(rows) > 2 and _ends_with_summary(rows):
        rows.pop()
    return header, list(map(_without_unit, header, zip(*rows, strict=True)))


def _without_unit(heading: str, cells: Cells) -> Cells:
    """The numbers of a column of readings such as “0.75 AU”. Names and dilutions stay whole."""
    if NAME.fullmatch(heading) or WEIGHT.fullmatch(heading) or is_about_dilution(heading):
        return cells
    parts = [number_and_unit(cell) for cell in cells]
    units = list(dict.fromkeys(unit for _, unit in parts if unit))
    if not units or not all(_has_reading(c) or is_missing_reading(c) for c in cells):
        return cells
    if len(units) > 1:
        raise CurvefitError(f"One column mixes {listing(units)}: give its numbers in one unit.")
    return [number for number, _ in parts]


def _join_units(words: list[str]) -> list[str]:
    """A line split at spaces, with each unit joined to its number again."""
    cells: list[str] = []
    for word in words:
        joined = " ".join([*cells[-1:], word])
        if cells and number_and_unit(joined)[1] == word and _has_number(joined):
            cells[-1] = joined
        else:
            cells.append(word)
    return cells


def _ends_with_summary(rows: list[list[str]]) -> bool:
    """A sample may be called Total, so such a row is a summary only if it holds a column's sum."""
    label = rows[-1][0]
    if label.casefold().rstrip(":") not in ("total", "sum"):
        return bool(_STATISTIC.fullmatch(label))
    columns = ([parse_number(c) or 0.0 for c in column] for column in zip(*rows, strict=True))
    return any(last and math.isclose(sum(rest), last) for *rest, last in columns)


def _is_header(cells: Cells) -> bool:
    """A line with no numbers, unless it is a sample whose readings are all missing."""
    after_name = cells[1:] or cells
    return not all(map(is_missing_reading, after_name)) and not any(map(_has_number, cells))


def _has_number(cell: str) -> bool:
    """With a unit, only a fraction counts, since a heading may be “450 nm”."""
    number, unit = number_and_unit(cell)
    return bool(numbers_in(cell) or (unit and not number.isdecimal()))


def _has_reading(cell: str) -> bool:
    return bool(numbers_in(number_and_unit(cell)[0]))


def _is_row_of_units(cells: Cells) -> bool:
    if not cells[0] and _is_header(cells):
        return True
    return all(map(_UNIT.fullmatch, cells)) and not any(map(numbers_in, cells))


def _header_line(lines: Cells, y_names: Cells) -> int:
    """Where the list starts, below any title and instrument settings; 0 if it has no header."""
    # The delimiter is not known yet, since a title may hold any of them.
    rows = [[c.strip(' "') for c in re.split(r"[\t;,]|  +", s.rstrip("\t;, "))] for s in lines]
    numeric = [i for i, cells in enumerate(rows) if any(map(_has_reading, cells))]
    headers = [i for i, cells in enumerate(rows) if _is_header(cells)]
    stems = reading_stems(y_names)

    def has_known_heading(cells: Cells) -> bool:
        named = len(cells) > 1 and any(map(NAME.fullmatch, cells))
        return named or any(stem(cell) in stems for cell in cells)

    known = [i for i in headers if has_known_heading(rows[i])]
    starts = [a for a, b in pairwise([*known, len(rows)]) if any(a < i < b for i in numeric)]
    if not starts:  # take the first line of several words, if only one-cell titles are above it
        first = next((i for i, cells in enumerate(rows) if len(cells) > 1), 0)
        return first if first in headers and first < min(numeric, default=0) else 0
    start = starts[0]
    if other := next((i for i in starts if rows[i] != rows[start]), None):
        raise CurvefitError(
            f"Lines {start + 1} and {other + 1} both look like headers: give one list at a time."
        )
    if start - 1 in numeric and not rows[start - 1][0].endswith(":"):
        raise CurvefitError(
            f"Line {start} could be a sample, but it is above the header: move it below, or put "
            "an empty line after it."
        )
    return start


def _rows(lines: Cells) -> tuple[list[list[str]], bool]:
    """Each line's cells, and whether only spaces separate them."""
    text = "\n".join(lines)
    # A header shows the delimiter best, since a name further down may hold a semicolon.
    headed = bool(lines) and "," in lines[0] and _is_header(re.split(r"[\t;,]", lines[0]))
    delimiter = next((mark for mark in "\t;" if mark in (lines[0] if headed else text)), None)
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
    return [row for row in rows if any(row)], not delimiter


def _join_name(words: list[str], width: int) -> list[str]:
    """The cells of a line split at spaces, with the words of its name joined up again."""
    numbers = [parse_number(number_and_unit(w)[0]) is not None or is_mark(w) for w in words]
    numbers[0] = numbers[0] and (len(words) < 3 or not is_mark(words[0]))  # as in "Sat 1 0.75"
    start = len(words) - width + 1
    if not width:
        start = max((i + 1 for i, number in enumerate(numbers) if not number), default=0)
        # In "Sample 3 0.75", a whole number before a fraction ends the name.
        rest = "".join(words[start:])
        if 0 < start < len(words) and words[start].isdecimal() and re.search(r"\d\D\d", rest):
            start += 1
    name = words[:start]
    fractions = any(numbers[i] and not word.isdecimal() for i, word in enumerate(name))
    if (width and start < 1) or (fractions and len(name) > 1) or (len(name) > 1 and numbers[0]):
        raise CurvefitError(
            f"The columns of “{' '.join(words)}” cannot be told apart: put tabs or semicolons "
            "between them."
        )
    return [" ".join(name), *words[start:]]
