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

_Layout = tuple[tuple[str, ...], ...]  # the headings of each part of a row


class BatchRow(NamedTuple):
    """Cells by heading, in parts such as coefficients and statistics.

    Files may differ in their headings. The table keeps each part's columns together, so that a b2
    that only one file has still comes next to b1.
    """

    parts: tuple[dict[str, Cell], ...]
    flagged: bool


class BatchTable:
    """Takes each file's rows in any order, and gives them back in the order of the files."""

    def __init__(self, title: str) -> None:
        self._title, self._lock = title, Lock()
        self._scratch = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the sheet)
        weakref.finalize(self, self._scratch.close)
        self._file_numbers, self._offsets, self._flags = array("q"), array("q"), array("b")
        self._layout_ids: dict[_Layout, int] = {}
        self._first_files: dict[_Layout, int] = {}
        self._cached: dict[int, tuple[int, list[Cell]]] = {}

    def add(self, file_number: int, rows: list[BatchRow]) -> None:
        for row in rows:
            layout = tuple(map(tuple, row.parts))
            layout_id = self._layout_ids.setdefault(layout, len(self._layout_ids))
            first = self._first_files.get(layout, file_number)
            self._first_files[layout] = min(file_number, first)
            self._file_numbers.append(file_number)
            self._flags.append(row.flagged)
            self._offsets.append(self._scratch.tell())
            pickle.dump(
                (layout_id, [c for part in row.parts for c in part.values()]), self._scratch
            )

    def finish(self) -> tuple[Sheet, list[int]]:
        """The sheet, and the number of each row's file."""
        self._scratch.flush()
        order = np.argsort(self._file_numbers, kind="stable")
        offsets, header = np.array(self._offsets)[order], self._header()
        places = [{name: i for i, name in enumerate(chain(*layout))} for layout in self._layout_ids]
        columns = tuple(
            _ScratchColumn(self, offsets, [p.get(name) for p in places]) for name in header
        )
        flagged = np.array(self._flags, bool)[order]
        return Sheet(self._title, header, columns, "", flagged), sorted(self._file_numbers)

    def _header(self) -> tuple[str, ...]:
        layouts = sorted(self._first_files, key=self._first_files.__getitem__)
        places = range(max(map(len, layouts)))
        parts = (layout[i] for i in places for layout in layouts if i < len(layout))
        return tuple(dict.fromkeys(chain(*parts)))

    def rows_at(self, offsets: list[int]) -> list[tuple[int, list[Cell]]]:
        """Each row's layout and cells. They are cached, as the next column will need them too."""
        with self._lock:
            if not self._cached.keys() >= set(offsets):
                self._cached.clear()
                for offset in offsets:
                    self._scratch.seek(offset)
                    self._cached[offset] = pickle.load(self._scratch)
            return [self._cached[offset] for offset in offsets]


class _ScratchColumn(Sequence[Cell]):
    """A column read from the scratch file. `places` has its cell's index in each layout."""

    def __init__(
        self, table: BatchTable, offsets: np.typing.NDArray[np.int64], places: list[int | None]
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
