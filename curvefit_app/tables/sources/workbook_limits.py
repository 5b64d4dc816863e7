"""Refuse a workbook that would exhaust memory, before any of it is loaded."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from curvefit_app import limits
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import checkpoint

SHEET_CELLS = 100_000_000  # in the rectangle around a sheet's cells, all of which is loaded
_SPARSE_CELLS = 10_000_000  # the limit for a rectangle that is over 99% empty
_QUICK_TO_SCAN = 2**20  # bytes

# Cells that hold something, as opposed to those that are only formatted.
_CELL = rb'r="([A-Z]{%s})(\d{%s})"[^>]*(?<!/)>(?!</)'
_FAR_CELL = [re.compile(_CELL % (b"2,", b"1,")), re.compile(_CELL % (b"1", b"7,"))]
_ANY_CELL = re.compile(_CELL % (b"1,", b"1,"))


def check_unpacked_size(data: bytes) -> None:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > limits.UNPACKED_BYTES:
            raise CurvefitError(
                f"The workbook unpacks to over the limit of {limits.UNPACKED_BYTES / 1e9:g} GB."
            )


def check_sheet_size(data: bytes, name: str) -> None:
    """Refuse a vast xlsx sheet. Its stated dimensions can be wrong, so its cells are scanned."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        path = _path_of(archive, name)
        if not path:
            return
        small = archive.getinfo(path).file_size < _QUICK_TO_SCAN
        if not small and not any(r.search(b) for b in _blocks(archive, path) for r in _FAR_CELL):
            return
        filled, lowest, rightmost = 0, (0, b""), (0, b"")
        for block in _blocks(archive, path):
            if cells := _ANY_CELL.findall(block):
                filled += len(cells)
                low = max(cells, key=lambda cell: int(cell[1]))
                right = max(cells, key=lambda cell: (len(cell[0]), cell[0]))
                lowest = max(lowest, (int(low[1]), b"".join(low)))
                rightmost = max(rightmost, (_column_number(right[0]), b"".join(right)))
    limit = min(SHEET_CELLS, max(_SPARSE_CELLS, 100 * filled))
    if lowest[0] * rightmost[0] > limit:
        far = " and ".join(dict.fromkeys(cell.decode() for _, cell in (lowest, rightmost)))
        raise CurvefitError(
            f"Sheet “{name}” has cells as far as {far}, which is past the limit of {limit:,} "
            "cells around its data: delete any stray ones."
        )


def _path_of(archive: zipfile.ZipFile, name: str) -> str | None:
    parts = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    if not set(parts) <= set(archive.namelist()):
        return None
    book, links = (ElementTree.fromstring(archive.read(part)) for part in parts)
    sheets = [sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == name]
    keys = {value for sheet in sheets for key, value in sheet.items() if key.endswith("}id")}
    targets = [link.get("Target", "") for link in links if link.get("Id") in keys]
    paths = {"xl/" + target.lstrip("/").removeprefix("xl/") for target in targets}
    return next((path for path in archive.namelist() if path in paths), None)


def _blocks(archive: zipfile.ZipFile, path: str) -> Iterator[bytes]:
    """The member's bytes, in blocks that overlap so that no tag is lost between two."""
    with archive.open(path) as member:
        overlap = b""
        while block := member.read(2**19):
            checkpoint()
            yield overlap + block
            overlap = block[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1][:8]))
