"""The table of curves: it sorts, its ticks hide curves, and its current row is highlighted."""

import math
import re
from dataclasses import replace

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent

from curvefit_app.analysis.curve_table import CurveRow, CurveTable
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.sheet_view import SheetModel, SheetView
from curvefit_app.gui.widgets.fast_table import Cell
from curvefit_app.presentation.rounding import RoundedNumber
from curvefit_app.presentation.sheet import Cell as SheetCell
from curvefit_app.presentation.sheet import Cells, Sheet
from curvefit_app.project.curve_key import CurveKey

_TICKS = 0  # the column
_TICKS_TITLE = "✓"


class CurvesModel(SheetModel):
    def __init__(self) -> None:
        super().__init__()
        self.curves: list[CurveRow] = []  # as sorted; the rows after them are the mean and the SD
        self.hidden: frozenset[CurveKey] = frozenset()

    def cells(self, rows: range, column: int) -> list[Cell]:
        cells = super().cells(rows, column)
        if column == _TICKS:
            for i, curve in enumerate(self.curves[rows.start : rows.stop]):
                cells[i] = cells[i]._replace(tick=curve.key not in self.hidden)
        return cells

    def tip(self, row: int, column: int) -> str:
        if column == _TICKS:
            return (
                "Untick a curve to hide it on the plot. A click on the heading ticks all or none."
            )
        return super().tip(row, column)


class CurvesView(SheetView):
    hiding = Signal(object)  # the curves that are to be hidden
    chosen = Signal(object)  # a curve, or None

    def __init__(self, preferences: Preferences) -> None:
        self.listed = CurvesModel()
        super().__init__("curves", "One row a curve", preferences, self.listed)
        self._shown: tuple[Sheet, CurveTable] | None = None
        self._sorted_by, self._descending = "", False
        self._current: CurveKey | None = None
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        header = self.horizontalHeader()
        header.sectionClicked.connect(self._sort)
        self.clicked.connect(self._click)
        self.selectionModel().selectionChanged.connect(self._announce)

    def show_curves(
        self,
        sheet: Sheet,
        table: CurveTable,
        hidden: tuple[CurveKey, ...],
        current: CurveKey | None,
    ) -> None:
        """`sheet` has the rows of `table` first, and in the same order."""
        sheet = _with_flags_in_sight(sheet)
        if self._shown and self._shown[0].header[:2] != sheet.header[:2]:
            self.scrollToTop()
        self._shown, self._current = (sheet, table), current
        self.listed.hidden = frozenset(hidden)
        self._arrange()

    def _arrange(self) -> None:
        if not self._shown:
            return
        sheet, table = self._shown
        order, titles = list(range(len(table.rows))), list(sheet.header)
        if self._sorted_by in titles:
            place = titles.index(self._sorted_by)
            keys = [_sort_key(cell) for cell in sheet.columns[place]]
            known = [i for i in order if keys[i]]
            known.sort(key=keys.__getitem__, reverse=self._descending)
            order = known + [i for i in order if not keys[i]]
            titles[place] += " ▾" if self._descending else " ▴"
        self.listed.curves = [table.rows[i] for i in order]
        order += range(len(order), sheet.row_count)
        columns: list[Cells] = [[""] * len(order)]
        columns += ([cells[i] for i in order] for cells in sheet.columns)
        header, flagged = (_TICKS_TITLE, *titles), sheet.flags[order]
        self.show_sheet(replace(sheet, header=header, columns=tuple(columns), flagged=flagged))
        keys_shown = [curve.key for curve in self.listed.curves]
        if self._current not in keys_shown:
            self.clearSelection()
        elif self._selected_curve() != self._current:
            flag = QItemSelectionModel.SelectionFlag
            index = self.listed.index(keys_shown.index(self._current), 1)
            self.selectionModel().setCurrentIndex(index, flag.ClearAndSelect | flag.Rows)

    def _sort(self, column: int) -> None:
        if column == _TICKS:
            every = tuple(curve.key for curve in self.listed.curves)
            self.hiding.emit(() if self.listed.hidden else every)
        elif self._shown:
            header = self._shown[0].header
            # An interval sorts by the value that it belongs to.
            title = header[column - 2 if header[column - 1].endswith("interval") else column - 1]
            self._descending = title == self._sorted_by and not self._descending
            self._sorted_by = title
            self._arrange()

    def _selected_curves(self) -> list[CurveRow]:
        parts = self.selected_parts()
        return [curve for p in parts for curve in self.listed.curves[p.top() : p.bottom() + 1]]

    def _selected_curve(self) -> CurveKey | None:
        curves = self._selected_curves()
        return curves[0].key if len(curves) == 1 else None

    def _announce(self) -> None:
        self._current = self._selected_curve()
        self.chosen.emit(self._current)

    def _click(self, index: QModelIndex) -> None:
        if index.column() == _TICKS:
            self._toggle(self.listed.curves[index.row() : index.row() + 1])
            self.clearSelection()

    def _toggle(self, curves: list[CurveRow]) -> None:
        keys, hidden = {curve.key for curve in curves}, self.listed.hidden
        wanted = hidden - keys if keys <= hidden else hidden | keys
        self.hiding.emit(tuple(curve.key for curve in self.listed.curves if curve.key in wanted))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle(self._selected_curves())
        elif event.key() == Qt.Key.Key_Escape:
            self.clearSelection()
        else:
            super().keyPressEvent(event)


def _with_flags_in_sight(sheet: Sheet) -> Sheet:
    """The flags follow the first value and its interval, or are left out if there are none."""
    flags = sheet.header.index("Flag")
    order = [place for place in range(len(sheet.header)) if place != flags]
    if sheet.flags.any():
        order.insert(3, flags)
    header = tuple(sheet.header[i] for i in order)
    return replace(sheet, header=header, columns=tuple(sheet.columns[i] for i in order))


def _sort_key(cell: SheetCell) -> tuple[str | float, ...]:
    """Empty for a cell that goes last. Digits in names count as numbers, so A2 precedes A10."""
    if isinstance(cell, RoundedNumber):
        value = {">": math.inf, "<": -math.inf}.get(cell[:1], cell.exact)
        return () if math.isnan(value) else (value,)
    if not cell:
        return ()
    parts = re.split(r"(\d+(?:\.\d+)?)", str(cell).casefold())
    return tuple(float(part) if i % 2 else part for i, part in enumerate(parts))
