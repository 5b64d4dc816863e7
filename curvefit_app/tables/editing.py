"""Changes to the cells of one column. Each gives a new column."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import Indices
from curvefit_app.progress import checkpoint
from curvefit_app.tables.table import EMPTY_CELL, Column, Kind, format_value
from curvefit_app.tables.values.cells import parse_cell

_TELLING_CELLS = 5  # a pasted column may begin with its name and unit


def moved(column: Column, move: Callable[[NDArray[Any], Any], NDArray[Any]]) -> Column:
    """The column after `move(array, what an empty cell holds in it)` on each of its arrays."""
    arrays: dict[str, Any] = {
        field: move(cells, empty)
        for field, empty in EMPTY_CELL.items()
        if (cells := getattr(column, field)) is not None
    }
    return replace(column, **arrays)


def end_to_end(model: Column, parts: Sequence[Column | int]) -> Column:
    """`model` with the cells of each part in turn. A number stands for so many empty cells."""
    texts: dict[str, int] = {}
    pieces = []
    for part in parts:
        if isinstance(part, int):
            part = Column(model.name, np.full(part, np.nan))
        elif part.codes is not None:
            codes = [texts.setdefault(text, len(texts)) for text in part.texts]
            part = replace(part, codes=np.array([*codes, -1], np.int32)[part.codes])
        pieces.append(part)
    arrays: dict[str, Any] = dict.fromkeys(EMPTY_CELL)
    for field, empty in EMPTY_CELL.items():
        own = [(getattr(piece, field), len(piece.values)) for piece in pieces]
        if kinds := [cells.dtype for cells, _ in own if cells is not None]:
            filled = (np.full(n, empty, kinds[0]) if cells is None else cells for cells, n in own)
            arrays[field] = np.concatenate(list(filled))
    return replace(model, texts=tuple(texts), **arrays)


def with_cells(column: Column, cells: Mapping[int, str], decimal: str) -> Column:
    """The column with texts typed into some rows. `decimal` is the mark that settles 1,234."""
    chosen = np.zeros(len(column.values), bool)
    chosen[list(cells)] = True
    column = moved(column, lambda array, empty: np.where(chosen, empty, array))
    kind, values = column.kind, column.values.copy()
    codes = np.full(len(values), -1, np.int32) if column.codes is None else column.codes.copy()
    if np.isnan(values).all():  # no other value depends on the kind, so these cells may choose it
        kinds: tuple[Kind, ...] = (kind, "number", "datetime", "duration")
        firsts = islice(filter(None, cells.values()), _TELLING_CELLS)
        fitting = (k for t in firsts for k in kinds if parse_cell(t, k, decimal) is not None)
        kind = next(fitting, kind)
    code_of = {text: code for code, text in enumerate(column.texts)}
    texts = list(column.texts)
    spelt: dict[int, bytes] = {}
    for done, (row, text) in enumerate(cells.items()):
        if not done % 4096:
            checkpoint()
        if (value := parse_cell(text, kind, decimal)) is not None:
            values[row] = value
            if text != format_value(value, kind):
                spelt[row] = text.encode()
        elif text:
            if text not in code_of:
                code_of[text] = len(texts)
                texts.append(text)
            codes[row] = code_of[text]
    column = replace(column, values=values, spellings=_with_spellings(column, spelt))
    worded = np.count_nonzero(codes >= 0)
    if kind in ("number", "text"):
        kind = "number" if np.count_nonzero(np.isfinite(values)) >= worded else "text"
    if not worded:
        return replace(column, kind=kind, codes=None, texts=())
    return replace(column, kind=kind, codes=codes, texts=tuple(texts))


def _with_spellings(column: Column, spelt: dict[int, bytes]) -> NDArray[np.bytes_] | None:
    if not spelt:
        return column.spellings
    old = np.zeros(len(column.values), "S1") if column.spellings is None else column.spellings
    spellings = old.astype(f"S{max(old.itemsize, *map(len, spelt.values()))}")
    spellings[list(spelt)] = list(spelt.values())
    return spellings


def rows_of(column: Column, rows: Indices) -> Column:
    return moved(column, lambda cells, _: cells[rows])
