"""Text, from a file or the clipboard, becomes rows with their tables found."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from curvefit_app import limits
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import checkpoint
from curvefit_app.tables.layout.finding import Block, find_blocks
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.sources.commas import is_one_column
from curvefit_app.tables.sources.rows import SEPARATOR, Row, cut_before, mask
from curvefit_app.tables.sources.splitting import (
    Dialect,
    dialect_for,
    is_wrapped,
    likely_delimiters,
    unwrapped,
)
from curvefit_app.tables.values.numbers import Mark, spelling
from curvefit_app.tables.values.survey import count_shapes

if TYPE_CHECKING:
    from curvefit_app.tables.sources.bulk import Run

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_SAMPLE = 400  # lines
_MOST_PROSE = 200_000  # lines with no value


@dataclass(frozen=True)
class Sheet:
    """The rows of a text file or of one sheet, and the tables among them."""

    rows: Sequence[Row]
    blocks: Sequence[Block]
    mark: Mark = "."
    dialect: Dialect | None = None
    commas_in_doubt: bool = False
    ends_mid_line: bool = False


def sheet_of_text(text: str, options: ReadOptions) -> Sheet:
    """The whole of a short text."""
    lines = text.removesuffix("\n").split("\n")
    sheet = sheet_of_sample(lines, options)
    rows, blocks = sheet.rows, sheet.blocks
    if len(lines) > _SAMPLE and sheet.dialect:
        rows = sheet.dialect.rows(lines)
        blocks = find_blocks(rows, sheet.mark)
    unfinished = not text.endswith("\n")
    return replace(sheet, rows=rows, blocks=blocks, ends_mid_line=unfinished)


def sheet_of_start(text: str, options: ReadOptions) -> Sheet:
    """A sample from the start of a long text, which may be cut in mid-line."""
    sample = sheet_of_sample(text.split("\n")[:-1] or [text], options)
    if sample.blocks:
        check_columns(main_block(sample.blocks).profile.width)
    return sample


def sheet_of_sample(lines: list[str], options: ReadOptions) -> Sheet:
    """Stretches of lines from all over, split in the way that gives the best table."""
    declared = _SEP_LINE.fullmatch(lines[0])
    if len(lines) > _SAMPLE:
        starts = range(0, len(lines), len(lines) // 8)
        lines = [line for at in starts for line in lines[at : at + (40 if at else 120)]]
    if options.delimiter != ";" and is_wrapped(lines):
        sheet = _sheet_of_lines(list(map(unwrapped, lines)), declared, options)
        return replace(sheet, dialect=sheet.dialect and replace(sheet.dialect, wrapped=True))
    return _sheet_of_lines(lines, declared, options)


def _sheet_of_lines(
    lines: list[str], declared: re.Match[str] | None, options: ReadOptions
) -> Sheet:
    given = options.delimiter or (declared and declared[1])
    if given and (len(given) > 1 or given in '"\r\n\0'):
        raise CurvefitError("The delimiter must be one character, and not a quote or a line end.")
    candidates = [given] if given else likely_delimiters(lines)
    sheet = max((_tried(lines, delimiter, options) for delimiter in candidates), key=weight_of)
    if not given and sheet.blocks and sheet.dialect == Dialect(","):
        verdict = is_one_column(sheet.rows, main_block(sheet.blocks))
        unquoted = not any('"' in line for line in lines)
        if verdict or (options.decimal == "," and unquoted and verdict is None):
            return _tried(lines, "\t", options)
        return replace(sheet, commas_in_doubt=verdict is None)
    return sheet


def sheet_of_parts(parts: Iterable["Run | bytes"], sample: Sheet, options: ReadOptions) -> Sheet:
    """The whole of a long text, whose dialect is that of `sample`."""
    assert sample.dialect
    rows: list[Row] = []
    line, count, prose = 1, 0, 0
    unfinished = False
    for part in _with_text_joined(parts):
        if isinstance(part, bytes):
            unfinished = not part.endswith((b"\n", b"\r"))
            lines = [text.decode() for text in part.splitlines()]
            new = sample.dialect.rows(lines, line)
            line += len(lines)
        else:
            new = [part.as_row(line)]
            line += part.span
        rows += new
        count += sum(row.count for row in new if mask(row.pattern))
        prose += sum(not mask(row.pattern) for row in new if row.pattern)
        check_rows(count - _SAMPLE)  # some may prove to be a preamble
        if prose > _MOST_PROSE + count:
            raise CurvefitError("No table was found: the file is nearly all words.")
    rows = with_cuts(rows, options)
    blocks = find_blocks(rows, sample.mark)
    return replace(sample, rows=rows, blocks=blocks, ends_mid_line=unfinished)


def with_cuts(rows: list[Row], options: ReadOptions) -> list[Row]:
    """The rows, with no run of lines reaching across the first or the last line given."""
    for cut in filter(None, (options.first_line, options.last_line and options.last_line + 1)):
        rows = [part for row in rows for part in cut_before(row, cut)]
    return rows


def _with_text_joined(parts: Iterable["Run | bytes"]) -> Iterator["Run | bytes"]:
    """Join neighbouring texts, so that a quoted cell of several lines stays whole."""
    text = b""
    for part in parts:
        if isinstance(part, bytes):
            text += part
            if len(text) < 2**18 or (text.count(b'"') % 2 and len(text) < 2**20):
                continue
        if text:
            yield text
        text = b""
        if not isinstance(part, bytes):
            yield part
    if text:
        yield text


def main_block(blocks: Sequence[Block]) -> Block:
    return max(blocks, key=lambda block: block.weight)


def weight_of(sheet: Sheet) -> float:
    return main_block(sheet.blocks).weight if sheet.blocks else 0


def check_rows(count: int) -> None:
    if count > limits.ROWS:
        raise CurvefitError(f"The table has more rows than the limit of {limits.ROWS:,}.")


def check_columns(count: int) -> None:
    if count > limits.COLUMNS:
        raise CurvefitError(f"The table has more columns than the limit of {limits.COLUMNS:,}.")


def _tried(lines: list[str], delimiter: str, options: ReadOptions) -> Sheet:
    checkpoint()
    dialect = dialect_for(delimiter, lines)
    rows = dialect.rows(lines)
    mark = options.decimal or _likely_mark(rows, delimiter)
    return Sheet(rows, find_blocks(rows, mark), mark, dialect)


def _likely_mark(rows: Sequence[Row], delimiter: str) -> Mark:
    """For finding tables and for speed only: each column's mark is settled from all its cells."""
    if delimiter == "," and not any('"' in row.text for row in rows):
        return "."
    lean = 0
    cells = SEPARATOR.join(cell for row in rows for cell in row.cells[:20])
    for shape, count in count_shapes(cells).items():
        if (spelt := spelling(shape)) and len(spelt.marks) == 1 and not spelt.groups:
            lean += count if spelt.marks == (",",) else -count
        elif spelt and spelt.ambiguous and delimiter == ";":
            lean += "," in shape
    return "," if lean > 0 else "."
