"""Commas that may be inside numbers, in a file that seems to be separated by commas."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from curvefit_app.tables.layout.finding import FoundTable
from curvefit_app.tables.reading import Choice, Doubt, ReadOptions
from curvefit_app.tables.sources.rows import SourceRow
from curvefit_app.tables.values.numbers import shape_of, spelling
from curvefit_app.tables.values.times import time_form

_WHOLE = re.compile(r"-?\d+")
_THOUSANDS = re.compile(r"(?:^|,)-?[1-9]\d{0,2},\d{3}(?:\.\d+)?(?:,|$)")


def is_one_column(rows: Sequence[SourceRow], candidate: FoundTable) -> bool | None:
    """Whether lines such as 12,5 are one number each. None if they could be either."""
    body = [row for row in rows[candidate.start : candidate.stop][:2000] if "n" in row.pattern]
    if candidate.header.names and len(candidate.header.names.cells) > 1:
        return False
    if not body or not all(spelling(shape_of(row.text.strip())) for row in body):
        return False
    pairs = [row.cells for row in body if len(row.cells) > 1]
    if not pairs:
        return False
    firsts = [int(cells[0]) for cells in pairs if _WHOLE.fullmatch(cells[0])]
    steps = {b - a for a, b in pairwise(firsts)}
    if steps == {0} or any(re.match(r"0\d", cells[1]) for cells in pairs):
        return True
    named = candidate.start > 0 and rows[candidate.start - 1].pattern == "t"
    if not named or (len(steps) == 1 and len(pairs) == len(body)):
        return False
    return True if len(pairs) < len(body) else None


def one_column_doubt(row: SourceRow, names: tuple[str, ...], options: ReadOptions) -> Doubt:
    text = row.text.strip()
    return Doubt(
        names,
        f"The comma is ambiguous: {text} on line {row.line} could be one number or two, so give "
        "--decimal comma for one or --delimiter comma for two.",
        (
            Choice("One column", f"{text} is one number", replace(options, decimal=",")),
            Choice("Two columns", f"{text} is two numbers", replace(options, delimiter=",")),
        ),
    )


def split_number_doubt(
    header: SourceRow, body: Sequence[SourceRow], names: tuple[str, ...], options: ReadOptions
) -> Doubt | None:
    """A doubt if rows are longer than the header, as when numbers hold unquoted commas."""
    width = len(header.cells)
    long = [row for row in body if row.pattern[width : width + 1] == "n"]
    if not long or width < 2:
        return None
    lengths = {len(row.pattern) for row in body}
    cells = {shape_of(cell) for row in body[:2000] for cell in row.cells}
    whole = not any("." in shape and spelling(shape) for shape in cells)
    # Where dates are written 4.3.2026, so are numbers 20,5.
    european = any((form := time_form(shape)) and form.dotted for shape in cells)
    padded = any(re.match(r"0\d", row.cells[width]) for row in long)
    signs = european or padded or len(lengths) > 1 or lengths == {2 * width}
    decimals = whole and max(lengths) <= 2 * width and signs
    thousands = all(_THOUSANDS.search(row.text) for row in long) and (
        len(lengths) > 1 or any(re.search(r",0\d\d", row.text) for row in long) or not whole
    )
    return _split_numbers(long[0], names, options) if decimals or thousands else None


def split_wells_doubt(
    lines: Sequence[SourceRow], names: tuple[str, ...], options: ReadOptions
) -> Doubt | None:
    """The same for a plate's grids, where `A,0,314,0,318` would put 0 and 314 in two wells."""
    width = next((len(row.cells) for row in lines if row.pattern.startswith("_n")), 0)
    for row in lines if width else ():
        surplus, numbers = len(row.cells) - width, row.pattern.count("n")
        if "." not in row.text and 1 < surplus <= numbers / 2 <= 1.5 * surplus:
            return _split_numbers(row, names, options)
    return None


def _split_numbers(row: SourceRow, names: tuple[str, ...], options: ReadOptions) -> Doubt:
    return Doubt(
        names,
        f"Line {row.line} ({row.text[:60]}) has more cells than the header, as if its "
        "numbers held commas: save the file with another separator or, if each comma does "
        "separate two cells, give --delimiter comma.",
        (
            Choice(
                "Every comma separates cells",
                " | ".join(row.cells),
                replace(options, delimiter=","),
            ),
        ),
    )
