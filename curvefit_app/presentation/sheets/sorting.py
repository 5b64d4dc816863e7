"""The order of a sheet's rows by one of its columns, as people expect it."""

import math
import re

import numpy as np

from curvefit_app.presentation.rounding import RoundedNumber
from curvefit_app.presentation.sheet import Cell, Cells

_Key = tuple[str | float, ...]


def order_of(cells: Cells, descending: bool) -> list[int]:
    """Empty cells, and values that the data do not determine, go last either way."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "if":
        return list(map(int, np.argsort(-cells if descending else cells, kind="stable")))
    keys = [_key(cell) for cell in cells]
    known = sorted(
        (i for i, key in enumerate(keys) if key), key=keys.__getitem__, reverse=descending
    )
    return known + [i for i, key in enumerate(keys) if not key]


def _key(cell: Cell) -> _Key:
    """Text and numbers alternate, so that any two keys compare, and A2 precedes A10."""
    if isinstance(cell, RoundedNumber):
        cell = {">": math.inf, "<": -math.inf}.get(cell[:1], cell.exact)
    if cell is None or cell == "":
        return ()
    if not isinstance(cell, str):
        return () if math.isnan(cell) else ("", cell)
    parts = re.split(r"(\d+(?:\.\d+)?)", cell.casefold())
    return tuple(float(part) if i % 2 else part for i, part in enumerate(parts))
