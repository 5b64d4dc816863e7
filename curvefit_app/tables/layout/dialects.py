"""Choose how to split a text's lines, by which way gives the best table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from curvefit_app.errors import CurvefitError
from curvefit_app.progress import checkpoint
from curvefit_app.tables.layout.commas import is_one_column
from curvefit_app.tables.layout.finding import best_candidate, find_candidates
from curvefit_app.tables.layout.sheet import SheetLayout
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.sources.rows import SourceRow
from curvefit_app.tables.sources.splitting import (
    Dialect,
    dialect_for,
    is_wrapped,
    likely_delimiters,
    unwrapped,
)
from curvefit_app.tables.values.numbers import SEPARATOR, Mark, shape_of, spelling

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_FIRST_LINES, _STRETCH = 120, 40
_SAMPLE = _FIRST_LINES + 7 * _STRETCH  # lines


def layout_of_sample(text: str, options: ReadOptions) -> SheetLayout:
    """Stretches from all over `text`, split in the way that gives the best table."""
    lines = text.split("\n", _SAMPLE)
    declared = _SEP_LINE.fullmatch(lines[0])
    if len(lines) > _SAMPLE:
        del lines[_FIRST_LINES:]
        for eighth in range(1, 8):
            # The first part is the end of a line, and the last is all that follows the stretch.
            lines += text[eighth * len(text) // 8 :].split("\n", _STRETCH + 1)[1:-1]
    if options.delimiter != ";" and is_wrapped(lines):
        sheet = _best_split(list(map(unwrapped, lines)), declared, options)
        return replace(sheet, dialect=sheet.dialect and replace(sheet.dialect, wrapped=True))
    return _best_split(lines, declared, options)


def _best_split(
    lines: list[str], declared: re.Match[str] | None, options: ReadOptions
) -> SheetLayout:
    given = options.delimiter or (declared and declared[1])
    if given and (len(given) > 1 or given in '"\r\n\0'):
        raise CurvefitError("The delimiter must be one character, and not a quote or a line end.")
    candidates = [given] if given else likely_delimiters(lines)
    sheet = max((_tried(lines, delimiter, options) for delimiter in candidates), key=_bulk)
    if not given and sheet.candidates and sheet.dialect == Dialect(","):
        verdict = is_one_column(sheet.rows, best_candidate(sheet.candidates))
        unquoted = not any('"' in line for line in lines)
        if verdict or (options.decimal == "," and unquoted and verdict is None):
            return _tried(lines, "\t", options)
        return replace(sheet, commas_in_doubt=verdict is None)
    return sheet


def _bulk(sheet: SheetLayout) -> float:
    """Being a series counts for nothing here, since a wrong split can make one by chance."""
    return max((table.bulk for table in sheet.candidates), default=0)


def _tried(lines: list[str], delimiter: str, options: ReadOptions) -> SheetLayout:
    checkpoint()
    dialect = dialect_for(delimiter, lines)
    rows = dialect.rows(lines)
    mark = options.decimal or _likely_mark(rows, delimiter)
    return SheetLayout(rows, find_candidates(rows, mark), mark, dialect)


def _likely_mark(rows: Sequence[SourceRow], delimiter: str) -> Mark:
    """For finding tables only: each column's mark is settled from all its cells."""
    if delimiter == "," and not any('"' in row.text for row in rows):
        return "."
    lean = 0
    cells = SEPARATOR.join(cell for row in rows for cell in row.cells[:20])
    for shape, count in Counter(shape_of(cells).split(SEPARATOR)).items():
        if (spelt := spelling(shape)) and len(spelt.marks) == 1 and not spelt.groups:
            lean += count if spelt.marks == (",",) else -count
        elif spelt and spelt.ambiguous and delimiter == ";":
            lean += "," in shape
    return "," if lean > 0 else "."
