"""The rows of a workbook's tables, as XML made a column at a time.

XlsxWriter takes a Python call or three for every cell, so it writes each table's header only, and
the rows are put in as its file is copied.
"""

import math
import re
import zipfile
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import BinaryIO
from xml.sax.saxutils import escape

import numpy as np

from curvefit_app.export.csv_file import exact_digits
from curvefit_app.presentation.sheet import Cell, Cells, Sheet, brief
from curvefit_app.progress import checkpoint

_CELLS_AT_ONCE = 10_000
_CELL_CHARACTERS = 32_767
_CELLS_IN_2_GB = 40_000_000  # past which a zip entry needs a form that older programs refuse
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_HEIGHT = re.compile(rb'(<dimension ref="A[12]:[A-Z]+)2')
_LAST_ROW = re.compile(rb'<row r="\d+"[^>]*><c r="\w+" s="(\d+)"/></row>(?=</sheetData>)')


def copy_with_rows(
    outline: BinaryIO, tables: Mapping[int, tuple[Sheet, range]], file: BinaryIO
) -> None:
    """`tables` are by their page's place, from 0.

    Each such page must end in one blank cell, under the header's last and in the style for
    flagged rows. That gives the page its width, and tells the style's number.
    """
    parts = {f"xl/worksheets/sheet{place + 1}.xml": table for place, table in tables.items()}
    with (
        zipfile.ZipFile(outline) as source,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            if name not in parts:
                target.writestr(name, source.read(name))
                continue
            (sheet, rows), (head, style, tail) = parts[name], _LAST_ROW.split(source.read(name))
            large = len(rows) * len(sheet.columns) > _CELLS_IN_2_GB
            with target.open(name, "w", force_zip64=large) as member:
                member.write(_HEIGHT.sub(rb"\g<1>%d" % (len(rows) + 1), head, 1))
                for block in _blocks(sheet, rows, f'<c s="{style.decode()}"'):
                    member.write(block.encode(errors="replace"))
                member.write(tail)


def _blocks(sheet: Sheet, rows: range, flagged_cell: str) -> Iterator[str]:
    step = max(1, _CELLS_AT_ONCE // len(sheet.columns))
    for start in rows[::step]:
        checkpoint(start / sheet.row_count)
        some = slice(start, min(start + step, rows.stop))
        lines = list(map("".join, zip(*(_cells(c[some]) for c in sheet.columns), strict=True)))
        for i in () if sheet.flagged is None else np.flatnonzero(sheet.flagged[some]):
            lines[i] = lines[i].replace("<c", flagged_cell)
        first = start - rows.start + 2
        yield "".join(f'<row r="{i}">{line}</row>' for i, line in enumerate(lines, first))


def _cells(cells: Cells) -> list[str]:
    if not isinstance(cells, np.ndarray):
        return list(map(_cell, cells))
    if cells.dtype.kind not in "fiu" or not np.isfinite(cells).all():
        return list(map(_cell, cells.tolist()))
    return f"<c><v>{exact_digits(cells).replace('|', '</v></c>|<c><v>')}</v></c>".split("|")


def _cell(cell: Cell) -> str:
    if isinstance(cell, str) or cell is None or not math.isfinite(cell):
        return _text(brief(cell))
    return f"<c><v>{float(cell)!r}</v></c>"


@lru_cache(4096)
def _text(text: str) -> str:
    """Never taken for a formula, a link or a number."""
    safe = _UNWRITABLE.sub(lambda mark: f"_x{ord(mark[0]):04X}_", escape(text[:_CELL_CHARACTERS]))
    return f'<c t="inlineStr"><is><t xml:space="preserve">{safe}</t></is></c>' if text else "<c/>"
