"""A batch's tables. Their rows wait in a scratch file, so memory does not grow with them."""

import pickle
import tempfile
import weakref
from array import array
from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple, overload

import numpy as np

from curvefit_app.export.sheet import Cell, Sheet
from curvefit_app.memo import Memo

OK = "ok"
SUMMARY_TITLE = "Summary"


class Row(NamedTuple):
    """Cells by their headings. A heading that only some rows have joins its own part."""

    parts: tuple[dict[str, Cell], ...]
    flagged: bool


Rows = dict[str, list[Row]]
"""What one file adds to each table, by the table's title."""


class Table:
    """Takes each file's rows in any order, and gives them back in the order of the files."""

    def __init__(self, title: str) -> None:
        self._title, self._lock = title, Lock()
        self._scratch = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the sheet)
        weakref.finalize(self, self._scratch.close)
        self._owners, self._offsets, self._flags = array("q"), array("q"), array("b")
        self._layouts: dict[tuple[tuple[str, ...], ...], int] = {}  # and the first file of each
        self._blocks: Memo[list[dict[str, Cell]]] = Memo(1)

    def add(self, owner: int, rows: list[Row]) -> None:
        for row in rows:
            layout = tuple(map(tuple, row.parts))
            self._layouts[layout] = min(owner, self._layouts.get(layout, owner))
            self._owners.append(owner)
            self._flags.append(row.flagged)
            self._offsets.append(self._scratch.tell())
            pickle.dump({k: v for part in row.parts for k, v in part.items()}, self._scratch)

    def finish(self) -> tuple[Sheet, list[int]]:
        """The sheet, and the file of each of its rows."""
        self._scratch.flush()
        order = np.argsort(self._owners, kind="stable")
        offsets, header = np.array(self._offsets)[order], self._header()
        columns = tuple(_Column(self, offsets, name) for name in header)
        flagged = np.array(self._flags, bool)[order]
        return Sheet(self._title, header, columns, "", flagged), sorted(self._owners)

    def _header(self) -> tuple[str, ...]:
        layouts = sorted(self._layouts, key=self._layouts.__getitem__)
        places = range(max(map(len, layouts)))
        names = (n for i in places for layout in layouts for p in layout[i : i + 1] for n in p)
        return tuple(dict.fromkeys(names))

    def rows_at(self, offsets: Sequence[int]) -> list[dict[str, Cell]]:
        """Kept for a moment, since each column in turn asks for the same rows."""
        return self._blocks.get(tuple(offsets), lambda: list(map(self._row_at, offsets)))

    def _row_at(self, offset: int) -> dict[str, Cell]:
        with self._lock:
            self._scratch.seek(offset)
            row: dict[str, Cell] = pickle.load(self._scratch)
        return row


class _Column(Sequence[Cell]):
    def __init__(self, table: Table, offsets: np.typing.NDArray[np.int64], name: str) -> None:
        self._table, self._offsets, self._name = table, offsets, name

    def __len__(self) -> int:
        return len(self._offsets)

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> list[Cell]: ...
    def __getitem__(self, index: int | slice) -> Cell | list[Cell]:
        rows = self._table.rows_at(np.atleast_1d(self._offsets[index]).tolist())
        cells = [row.get(self._name) for row in rows]
        return cells if isinstance(index, slice) else cells[0]
