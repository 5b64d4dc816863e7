"""Sheets as delimited text, for files and the clipboard. Numbers carry every digit."""

import codecs
import math
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import BinaryIO

import msgspec
import numpy as np

from curvefit_app.presentation.sheet import Cell, Cells, Sheet
from curvefit_app.progress import checkpoint

_CELLS_AT_ONCE = 10_000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-]([0-9]+[.,]?[0-9]*([eE][+-]?[0-9]+)?( ?[°%\w]+)?)?")  # -20 °C


def as_text(sheet: Sheet, delimiter: str = "\t", decimal: str = ".") -> str:
    """The header and every row, a line each."""
    return "".join(_blocks(sheet, delimiter, decimal, "\n"))


def without_guard(cell: str) -> str:
    """A copied cell, less the apostrophe that was to stop a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_csv(sheet: Sheet, delimiter: str, decimal: str, file: BinaryIO) -> None:
    file.write(codecs.BOM_UTF8)  # without it, Excel reads µ and ² in the computer's code page
    for block in _blocks(sheet, delimiter, decimal, "\r\n"):
        file.write(block.encode(errors="replace"))


def _blocks(sheet: Sheet, delimiter: str, decimal: str, end: str) -> Iterator[str]:
    @lru_cache(4096)
    def text(cell: str) -> str:
        if _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
            cell = "'" + cell  # a spreadsheet would run it
        # A spreadsheet may split at any of these, whichever delimiter was meant.
        quote = any(mark in cell for mark in f'"\r\n\t;,{delimiter}')
        return '"' + cell.replace('"', '""') + '"' if quote else cell

    yield delimiter.join(map(text, sheet.header)) + end
    step = max(1, _CELLS_AT_ONCE // len(sheet.columns))
    for start in range(0, sheet.row_count, step):
        checkpoint(start / sheet.row_count)
        parts = (column[start : start + step] for column in sheet.columns)
        fields = (_fields(part, text, decimal, decimal == delimiter) for part in parts)
        yield end.join(map(delimiter.join, zip(*fields, strict=True))) + end


def _fields(cells: Cells, text: Callable[[str], str], decimal: str, quote: bool) -> list[str]:
    def field(cell: Cell) -> str:
        if isinstance(cell, str):
            return text(cell)
        if cell is None or math.isnan(cell):
            return ""
        number = str(cell).replace(".", decimal)
        return f'"{number}"' if quote else number

    if not isinstance(cells, np.ndarray):
        return list(map(field, cells))
    if cells.dtype == object and len(cells) > 100:  # long columns of text have a shortcut
        listed = cells.tolist()
        if all(isinstance(cell, str) for cell in set(listed)):
            return list(map(text, listed))
    if cells.dtype.kind not in "fiu" or quote or np.isinf(cells).any():
        return list(map(field, cells.tolist()))
    # The JSON encoder gives the same shortest exact digits as `repr`, several times faster.
    numbers = msgspec.json.encode(cells.tolist()).decode()[1:-1].replace("null", "")
    return numbers.replace(",", "|").replace(".", decimal).split("|")
