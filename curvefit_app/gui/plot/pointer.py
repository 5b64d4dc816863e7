"""What the mouse and keys do on a plot of the data: select, exclude and hover."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QContextMenuEvent, QKeyEvent, QPalette
from PySide6.QtWidgets import QMenu, QRubberBand

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.row_view import describe_row
from curvefit_app.arrays import Indices
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.graph import Graph
from curvefit_app.gui.plot.painting import Surface
from curvefit_app.gui.treat_menu import TreatMenu
from curvefit_app.gui.widgets.basics import context_menu, plain
from curvefit_app.presentation.plot.compose import RESIDUALS, quick_plot
from curvefit_app.presentation.plot.marks import Mark, Markers, Observations
from curvefit_app.presentation.sheet import brief
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.editing.edits import exclude
from curvefit_app.tables.table import ColumnId

_REACH = 9.0  # pixels from the pointer within which a point is the one meant


def _inside(
    marks: Iterable[Mark], surface: Surface, box: QRectF
) -> Iterator[tuple[Markers, Observations, Indices]]:
    """Each mark that has observations in a box of pixels, and their places in it."""
    corners = surface.values(box.topLeft()), surface.values(box.bottomRight())
    (left, bottom), (right, top) = np.sort(corners, axis=0)
    for mark in marks:
        if isinstance(mark, Markers) and mark.observations:
            near = np.flatnonzero((mark.x >= left) & (mark.x <= right))
            y = mark.y[near]
            if len(places := near[(y >= bottom) & (y <= top)]):
                yield mark, mark.observations, places


def _toggled(analysis: Analysis, cells: Sequence[tuple[ColumnId, Indices]]) -> Analysis:
    """Restore the cells if all are excluded, and otherwise exclude them."""
    changed = analysis
    for excluded in (True, False):
        if changed is analysis:
            for column in dict(cells):
                rows = np.concatenate([rows for own, rows in cells if own == column])
                changed = exclude(changed, rows, excluded, column)
    return changed


class _PointerBox(pg.ViewBox):
    graph: "PointGraph"

    def mouseClickEvent(self, event: Any) -> None:
        # An axis passes its clicks on, in its own pixels. They are not meant for any point.
        if event.currentItem is not self:
            return
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            extend = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self.graph.click(QPointF(event.pos()), event.double(), extend)
        elif event.button() == Qt.MouseButton.RightButton:
            event.accept()
            self.graph.offer_menu(QPointF(event.pos()), event.screenPos().toPoint())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        boxing = self.graph.tool.isChecked() and event.button() == Qt.MouseButton.LeftButton
        if boxing and axis is None:
            event.accept()
            box = QRectF(QPointF(event.buttonDownPos()), QPointF(event.pos())).normalized()
            self.graph.drag_box(box, event.isFinish())
        else:
            super().mouseDragEvent(event, axis)


class PointGraph(Graph):
    """A graph whose points are cells of the table. `name` is that of its panel."""

    menu_opening = Signal(QMenu, QPointF)  # others may add to it; the point is in the axes' pixels

    def __init__(self, controller: Controller, name: str, label: str, tool: QAction) -> None:
        super().__init__(controller.workers, name, label, _PointerBox(enableMenu=False))
        self.box.graph = self
        self._controller, self.tool = controller, tool
        self.outcome: Outcome | None = None
        self.is_draft = False
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self.hover = plain()
        self.hover.setParent(self)
        self.hover.setObjectName(f"{name}_hover")
        self.hover.setMargin(4)
        self.hover.setAutoFillBackground(True)
        self.hover.setBackgroundRole(QPalette.ColorRole.Window)
        self.hover.setFrameShape(self.Shape.StyledPanel)
        self.hover.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hover.hide()
        self.scene().sigMouseMoved.connect(self._hover)
        tool.toggled.connect(self.show_tool)

    def show_tool(self, down: bool) -> None:
        self.box.setCursor(Qt.CursorShape.CrossCursor if down else Qt.CursorShape.ArrowCursor)

    def _live(self) -> Outcome | None:
        """The outcome on show, unless the table has changed, so that its rows are other rows."""
        outcome, table = self.outcome, self._controller.analysis.table
        return outcome if outcome and outcome.analysis.table is table else None

    def _cell_at(self, point: QPointF) -> tuple[ColumnId, Indices, float] | None:
        """The y column, the row and the plotted y of the point under the pointer."""
        surface, best, found = self.surface, _REACH, None
        box = QRectF(point.x() - _REACH, point.y() - _REACH, 2 * _REACH, 2 * _REACH)
        for mark, observations, places in _inside(self.marks if self._live() else (), surface, box):
            x, y = surface.pixels(mark.x[places], mark.y[places])
            distances = np.hypot(x - point.x(), y - point.y())
            if distances.min() <= best:
                best, place = distances.min(), places[[distances.argmin()]]
                found = *observations.cells(place)[0], float(mark.y[place[0]])
        return found

    def click(self, point: QPointF, double: bool, extend: bool) -> None:
        controller = self._controller
        column, rows, _ = self._cell_at(point) or (None, np.empty(0, np.intp), None)
        self.hover.hide()
        if self.tool.isChecked() != double:
            self._toggle(rows, column)
        elif not double:
            controller.select(np.setxor1d(controller.selection, rows) if extend else rows)

    def curve_at(self, point: QPointF) -> CurveKey | None:
        """The curve of a point near the pointer."""
        box = QRectF(point.x() - _REACH, point.y() - _REACH, 2 * _REACH, 2 * _REACH)
        return next((found.curve for _, found, _ in _inside(self.marks, self.surface, box)), None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self.offer_menu(self.box.rect().center(), self.mapToGlobal(self.axes_area.center()))

    def offer_menu(self, point: QPointF, on_screen: QPoint) -> None:
        """Roles are for the point under the pointer, or for the selection that it is part of."""
        self.hover.hide()
        menu = context_menu(self)
        if found := self._cell_at(point):
            if not np.isin(found[1], self._controller.selection).all():
                self._controller.select(found[1])
            menu.addMenu(TreatMenu(self._controller, menu))
            menu.addAction("Exclude or restore", lambda: self._toggle(self._controller.selection))
        self.menu_opening.emit(menu, point)
        if menu.isEmpty():
            menu.deleteLater()
        else:
            menu.popup(on_screen)

    def drag_box(self, box: QRectF, finished: bool) -> None:
        self._band.setGeometry(self.mapFromScene(self.box.mapRectToScene(box)).boundingRect())
        self._band.setHidden(finished)
        if not (finished and (outcome := self._live())):
            return
        surface, shown, is_draft, name = self.surface, self.marks, self.is_draft, self.objectName()

        def toggle(analysis: Analysis) -> Analysis:
            marks = shown
            if is_draft:  # which has only a sample of the points
                marks = next(p.marks for p in quick_plot(outcome).panels if p.name == name)
            found = _inside(marks, surface, box)
            return _toggled(analysis, [c for _, each, places in found for c in each.cells(places)])

        self._controller.edit_rows("Exclude or restore", toggle)

    def _toggle(self, rows: Indices, column: ColumnId | None = None) -> None:
        self._controller.edit("Exclude or restore", lambda a: exclude(a, rows, column=column))

    def _hover(self, scene_point: QPointF) -> None:
        point = self.box.mapFromScene(scene_point)
        idle = not self.scene().dragButtons and self.box.rect().contains(point)
        if not (idle and (found := self._cell_at(point)) and self.outcome):
            self.hover.hide()
            return
        column, rows, y = found
        lines = describe_row(self.outcome, int(rows[0]), column)
        if self.objectName() == RESIDUALS:
            lines.append(f"{' '.join(self.axes['left'].title.split())} = {brief(y, 4)}")
        self.hover.setText(("\n" if self.height() > 150 else "   ").join(lines))
        self.hover.adjustSize()
        at, size = self.mapFromScene(scene_point), self.hover.size()
        x = at.x() + 14 if at.x() + 14 + size.width() < self.width() else at.x() - 14 - size.width()
        self.hover.move(max(0, x), max(0, min(at.y() + 14, self.height() - size.height())))
        self.hover.show()
        self.hover.raise_()

    def leaveEvent(self, event: QEvent) -> None:
        self.hover.hide()
        super().leaveEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._toggle(self._controller.selection)
        elif event.key() == Qt.Key.Key_Escape:
            self.tool.setChecked(False)
        else:
            event.ignore()
