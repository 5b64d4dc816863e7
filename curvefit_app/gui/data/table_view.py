"""The data table on screen: its selection, its sorting and its keys."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QWidget

from curvefit_app.analysis.diagnosis.residuals import suspects_of
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.arrays import Indices
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.data.table_model import TableModel
from curvefit_app.gui.outcome_watcher import OutcomeWatcher
from curvefit_app.gui.widgets.basics import named
from curvefit_app.gui.widgets.fast_table import FastTable, ItemRole
from curvefit_app.gui.workers import Runner
from curvefit_app.tables.sorting import sorted_rows

_Select = QItemSelectionModel.SelectionFlag
_MOST_RUNS = 500
_PAUSE_MS = 60


class DataTable(FastTable):
    pressed_key = Signal(str)  # "copy", "paste", "delete" or "toggle"

    def __init__(self, controller: Controller) -> None:
        self.rows = TableModel(controller)
        super().__init__(self.rows)
        named(self, "data_table", "Data table")
        self._controller, self._sorter = controller, Runner(controller.workers, "edit", "Sorting")
        self._own: Indices | None = None  # the selection that this table made or shows
        self._mirroring = False
        self._tabbed = -2, 0  # the line on which Tab was used, and the column where that began
        self.setEditTriggers(
            self.EditTrigger.DoubleClicked
            | self.EditTrigger.EditKeyPressed
            | self.EditTrigger.AnyKeyPressed
        )
        self.rows.restyled.connect(self._restyle)
        self.selectionModel().selectionChanged.connect(self._share_selection)
        controller.opened.connect(self._start_afresh)
        controller.changed.connect(self._follow_project)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._catch_up)
        controller.fitted.connect(self._follow_fit)
        controller.outdated.connect(self.rows.outdate)
        controller.selected.connect(self._mirror_selection)
        OutcomeWatcher(controller, self, _suspects, self._mark, lambda: self._mark(None))

    def _start_afresh(self) -> None:
        self._sorter.cancel()
        self.rows.order, self.rows.has_spare_line = None, False
        self.rows.reshape((), 0)
        self.rows.follow_project()
        if not self.rows.table.row_count:
            self.setCurrentIndex(self.rows.index(0, 1))

    def _follow_project(self) -> None:
        line, column = self.currentIndex().row(), self.currentIndex().column()
        top = self.verticalScrollBar().value()
        before = self.rows.count, self.rows.titles
        self.rows.follow_project()
        if before != (self.rows.count, self.rows.titles) and line >= 0:
            place = min(line, self.rows.count - 1), min(column, len(self.rows.titles) - 1)
            self.selectionModel().setCurrentIndex(self.rows.index(*place), _Select.NoUpdate)
            self.verticalScrollBar().setValue(top)

    def _follow_fit(self) -> None:
        """In a burst of refits the fitted values stay grey, which leaves the frame to the plot."""
        if self._pause.isActive() and self.rows.has_same_rows():
            self.rows.outdate()
        else:
            self.rows.follow_fit()
        self._pause.start()

    def _catch_up(self) -> None:
        if self.rows.is_outdated and self._controller.is_current:
            self.rows.follow_fit()

    def _restyle(self, first: int) -> None:
        left = max(0, self.columnViewportPosition(first))
        self.viewport().update(left, 0, self.viewport().width() - left, self.viewport().height())
        if not first:
            self.horizontalHeader().viewport().update()

    def _mark(self, rows: Indices | None) -> None:
        rows = np.empty(0, np.intp) if rows is None else rows
        if len(rows) or len(self.rows.suspects):
            self.rows.suspects = rows
            self._restyle(self.rows.first_result)

    def selected_lines(self) -> Indices:
        """Those that hold a row, from the top."""
        chosen = np.zeros(self.rows.table.row_count, bool)
        for part in self.selected_parts():
            chosen[part.top() : part.bottom() + 1] = True
        return np.flatnonzero(chosen)

    def selected_columns(self) -> list[int]:
        parts = self.selected_parts()
        found = {column for part in parts for column in range(part.left(), part.right() + 1)}
        return sorted(found or {self.currentIndex().column()} - {-1})

    def _share_selection(self) -> None:
        if not self._mirroring:
            lines = self.selected_lines()
            everything = len(lines) == self.rows.table.row_count
            self._own = lines if everything else self.rows.rows_at(lines)
            self._controller.select(self._own)

    def _mirror_selection(self) -> None:
        rows, order = self._controller.selection, self.rows.order
        if rows is self._own:
            return
        lines = np.sort(rows) if order is None else np.flatnonzero(np.isin(order, rows))
        runs = np.split(lines, np.flatnonzero(np.diff(lines) > 1)[:_MOST_RUNS] + 1)[:_MOST_RUNS]
        selection, last = QItemSelection(), len(self.rows.titles) - 1
        for run in runs if len(lines) else ():
            selection.select(self.rows.index(int(run[0]), 0), self.rows.index(int(run[-1]), last))
        self._own, self._mirroring = rows, True
        self.selectionModel().select(selection, _Select.ClearAndSelect)
        if len(lines):
            first = self.rows.index(int(lines[0]), max(0, self.columnAt(0)))
            self.selectionModel().setCurrentIndex(first, _Select.NoUpdate)
            self.scrollTo(first)
        self._mirroring = False

    def sort_by(self, column: int | None, falling: bool = False) -> None:
        """Only the view is sorted: rows keep their numbers. None gives the table's own order."""
        model, table, excluded = self.rows, self.rows.table, self._controller.analysis.excluded

        def order() -> Indices | None:
            if column is None:
                return None
            rows = np.arange(table.row_count)
            if column >= model.first_result:
                return sorted_rows(model.results(rows, column), falling)
            if column == 0:
                return sorted_rows(np.where(excluded.mask(len(rows)), 0.0, 1.0), falling)
            return sorted_rows(table.columns[column - 1], falling)

        def show(found: Indices | None) -> None:
            if model.table.row_count == table.row_count:
                model.order = found
                self.clearSelection()
                self.viewport().update()
                self.verticalHeader().viewport().update()

        self._sorter.submit(order, show, self._controller.report, wait=0.05)

    def add_line(self) -> None:
        """An empty line at the end, which becomes a row when something is typed in it."""
        self.rows.has_spare_line = True
        self._follow_project()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        state = index.data(ItemRole.CheckStateRole)
        if state is not None and event.button() == Qt.MouseButton.LeftButton:
            ticked = Qt.CheckState(state) == Qt.CheckState.Checked
            wanted = Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked
            self.rows.setData(index, wanted, ItemRole.CheckStateRole)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.columnAt(event.position().toPoint().x()) == 0:
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def edit(self, index: QModelIndex, *how: object) -> bool:  # type: ignore[override]
        """Ticks are handled above, where the whole cell counts."""
        return index.column() > 0 and bool(super().edit(index, *how))

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """As in a spreadsheet: Tab goes across, and Enter down to where the Tabs began."""
        across = {hint.EditNextItem: 1, hint.EditPreviousItem: -1}.get(hint)
        super().closeEditor(editor, hint.NoHint if across else hint)
        line, column = self.currentIndex().row(), self.currentIndex().column()
        if across and 0 < column + across < self.rows.first_result:
            first = self._tabbed[1] if self._tabbed[0] == line else column
            self.setCurrentIndex(self.rows.index(line, column + across))
            self._tabbed = line, first
        elif across == 1 or hint == hint.SubmitModelCache:
            self._step_down()

    def _step_down(self) -> None:
        line, column = self.currentIndex().row(), self.currentIndex().column()
        column, self._tabbed = self._tabbed[1] if self._tabbed[0] == line else column, (-2, 0)
        if line + 1 == self.rows.table.row_count:
            self.add_line()
        if line + 1 < self.rows.count:
            self.setCurrentIndex(self.rows.index(line + 1, max(column, 1)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current = event.key(), self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.pressed_key.emit("copy")
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.pressed_key.emit("paste")
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.pressed_key.emit("delete")
        elif key == Qt.Key.Key_Space and not event.modifiers():
            self.pressed_key.emit("toggle")
        elif self.state() != self.State.EditingState and (
            key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            or (key == Qt.Key.Key_Down and current.row() == self.rows.count - 1)
        ):
            self._step_down()
        else:
            super().keyPressEvent(event)


def _suspects(outcome: Outcome) -> Indices:
    return np.unique(np.concatenate([suspects_of(result) for result in outcome.results]))
