"""The table of curves: it sorts, its ticks hide curves, and its current row is highlighted."""

from dataclasses import replace

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent

from curvefit_app.analysis.curve_table import CurveRow, CurveTable
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.sheet_view import SheetModel, SheetView
from curvefit_app.gui.widgets.fast_table import Cell
from curvefit_app.presentation.sheet import Sheet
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
        if row >= len(self.curves) and column == 1:
            return self.sheet.note
        return super().tip(row, column)


class CurvesView(SheetView):
    hiding = Signal(object)  # the curves that are to be hidden
    chosen = Signal(object)  # a curve, or None

    def __init__(self, preferences: Preferences) -> None:
        self.listed = CurvesModel()
        super().__init__("curves", "One row a curve", preferences, self.listed)
        self._curves: tuple[CurveRow, ...] = ()
        self.sorts = self.drops_errors = True
        self._current: CurveKey | None = None
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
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
        if self.listed.titles[1:3] != sheet.header[:2]:
            self.scrollToTop()
        self._curves, self._current = table.rows, current
        self.summary_rows = sheet.row_count - len(table.rows)
        self.listed.hidden = frozenset(hidden)
        columns = [""] * sheet.row_count, *sheet.columns
        self.show_sheet(replace(sheet, header=(_TICKS_TITLE, *sheet.header), columns=columns))

    def show_sheet(self, sheet: Sheet | None) -> None:
        super().show_sheet(sheet)
        self.listed.curves = [self._curves[i] for i in self.listed.order[: len(self._curves)]]
        keys_shown = [curve.key for curve in self.listed.curves]
        if self._current not in keys_shown:
            self.clearSelection()
        elif self._selected_curve() != self._current:
            flag = QItemSelectionModel.SelectionFlag
            index = self.listed.index(keys_shown.index(self._current), 1)
            self.selectionModel().setCurrentIndex(index, flag.ClearAndSelect | flag.Rows)

    def sort_by(self, column: int) -> None:
        if column == _TICKS:
            every = tuple(curve.key for curve in self.listed.curves)
            self.hiding.emit(() if self.listed.hidden else every)
        else:
            super().sort_by(column)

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
