"""A batch's tables. Their rows wait in a scratch file, so memory does not grow with them."""

import pickle
import tempfile
import weakref
from array import array
from collections.abc import Sequence
from itertools import chain
from threading import Lock
from typing import NamedTuple, overload

import numpy as np

from curvefit_app.presentation.sheet import Cell, Sheet

SUMMARY_TITLE = "Summary"

_Layout = tuple[tuple[str, ...], ...]  # the headings of each part of a row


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
        self._numbers: dict[_Layout, int] = {}
        self._first_owners: dict[_Layout, int] = {}
        self._held: dict[int, tuple[int, list[Cell]]] = {}

    def add(self, owner: int, rows: list[Row]) -> None:
        for row in rows:
            layout = tuple(map(tuple, row.parts))
            number = self._numbers.setdefault(layout, len(self._numbers))
            self._first_owners[layout] = min(owner, self._first_owners.get(layout, owner))
            self._owners.append(owner)
            self._flags.append(row.flagged)
            self._offsets.append(self._scratch.tell())
            pickle.dump((number, [c for part in row.parts for c in part.values()]), self._scratch)

    def finish(self) -> tuple[Sheet, list[int]]:
        """The sheet, and the file of each of its rows."""
        self._scratch.flush()
        order = np.argsort(self._owners, kind="stable")
        offsets, header = np.array(self._offsets)[order], self._header()
        places = [{name: i for i, name in enumerate(chain(*layout))} for layout in self._numbers]
        columns = tuple(_Column(self, offsets, [p.get(name) for p in places]) for name in header)
        flagged = np.array(self._flags, bool)[order]
        return Sheet(self._title, header, columns, "", flagged), sorted(self._owners)

    def _header(self) -> tuple[str, ...]:
        layouts = sorted(self._first_owners, key=self._first_owners.__getitem__)
        places = range(max(map(len, layouts)))
        parts = (layout[i] for i in places for layout in layouts if i < len(layout))
        return tuple(dict.fromkeys(chain(*parts)))

    def rows_at(self, offsets: list[int]) -> list[tuple[int, list[Cell]]]:
        """Each row's layout and cells. They are kept, as the next column will ask for them too."""
        with self._lock:
            if not self._held.keys() >= set(offsets):
                self._held.clear()
                for offset in offsets:
                    self._scratch.seek(offset)
                    self._held[offset] = pickle.load(self._scratch)
            return [self._held[offset] for offset in offsets]


class _Column(Sequence[Cell]):
    """`places` says where its cell is in a row of each layout."""

    def __init__(
        self, table: Table, offsets: np.typing.NDArray[np.int64], places: list[int | None]
    ) -> None:
        self._table, self._offsets, self._places = table, offsets, places

    def __len__(self) -> int:
        return len(self._offsets)

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> list[Cell]: ...
    def __getitem__(self, index: int | slice) -> Cell | list[Cell]:
        rows = self._table.rows_at(np.atleast_1d(self._offsets[index]).tolist())
        cells = [None if (i := self._places[layout]) is None else row[i] for layout, row in rows]
        return cells if isinstance(index, slice) else cells[0]
