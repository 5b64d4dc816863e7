"""What the mouse does on a plot of the data. It has one meaning at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPalette
from PySide6.QtWidgets import QRubberBand

from curvefit_app.analysis.row_view import describe_row
from curvefit_app.arrays import Indices
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.cloud import Layer, inside, nearest
from curvefit_app.gui.plot.graph import Cloud, Graph
from curvefit_app.gui.plot.picture import Picture
from curvefit_app.gui.widgets import plain
from curvefit_app.presentation.sheet import brief
from curvefit_app.project.edits import exclude


class _Box(pg.ViewBox):
    graph: "PointGraph"

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            extend = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self.graph.click(QPointF(event.pos()), event.double(), extend)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        boxing = self.graph.tool.isChecked() and event.button() == Qt.MouseButton.LeftButton
        if boxing and axis is None:
            event.accept()
            box = QRectF(QPointF(event.buttonDownPos()), QPointF(event.pos())).normalized()
            self.graph.drag_box(box, event.isFinish())
        else:
            super().mouseDragEvent(event, axis)


class PointGraph(Graph):
    """A graph whose points are the table's rows. `every_point` gives them all, on a worker."""

    def __init__(
        self,
        controller: Controller,
        name: str,
        label: str,
        tool: QAction,
        every_point: Callable[[Picture], list[Layer]],
    ) -> None:
        super().__init__(controller.workers, name, label, _Box(enableMenu=False))
        self.box.graph = self
        self._controller, self.tool, self._every_point = controller, tool, every_point
        self.picture: Picture | None = None
        self.marks, self.lit = Cloud(self, controller.workers), Cloud(self, controller.workers)
        self.clouds += self.lit, self.marks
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
        tool.toggled.connect(self._show_tool)

    def _show_tool(self, down: bool) -> None:
        self.box.setCursor(Qt.CursorShape.CrossCursor if down else Qt.CursorShape.ArrowCursor)

    def _live(self) -> Picture | None:
        """The picture, unless rows have come or gone since, so that its points are other rows."""
        picture, table = self.picture, self._controller.analysis.table
        return picture if picture and picture.scene.outcome.analysis.table is table else None

    def _row_at(self, point: QPointF) -> tuple[Layer, int, int] | None:
        if self._live() and (found := nearest(self.points.layers, self.frame, point)):
            layer, place = found
            return layer, place, int(layer.table_rows(np.array([place]))[0])
        return None

    def click(self, point: QPointF, double: bool, extend: bool) -> None:
        found, controller = self._row_at(point), self._controller
        rows = np.array(found[2:] if found else (), np.intp)
        self.hover.hide()
        if self.tool.isChecked() != double:
            self._toggle(rows)
        elif not double:
            controller.select(np.setxor1d(controller.selection, rows) if extend else rows)

    def drag_box(self, box: QRectF, finished: bool) -> None:
        self._band.setGeometry(self.mapFromScene(self.box.mapRectToScene(box)).boundingRect())
        self._band.setHidden(finished)
        if finished and (picture := self._live()):
            frame = self.frame

            def rows() -> Indices:
                layers = self._every_point(picture)
                found = [layer.table_rows(inside(layer, frame, box)) for layer in layers]
                return np.concatenate([np.empty(0, np.intp), *found])

            self._controller.edit_rows("Exclude or restore", lambda p: exclude(p, rows()))

    def _toggle(self, rows: Indices) -> None:
        self._controller.edit("Exclude or restore", lambda analysis: exclude(analysis, rows))

    def _hover(self, scene_point: QPointF) -> None:
        point = self.box.mapFromScene(scene_point)
        idle = not self.scene().dragButtons and self.box.rect().contains(point)
        if not (idle and (found := self._row_at(point)) and self.picture):
            self.hover.hide()
            return
        layer, place, row = found
        curves = self.picture.scene.outcome.curves
        y = next((curve.key.y for curve in curves if curve.label == layer.label), None)
        lines = describe_row(self.picture.scene.outcome, row, y)
        if not layer.label:
            lines.append(f"{self.picture.scene.residual_title} = {brief(layer.y[place], 4)}")
        self.hover.setText(("\n" if self.height() > 150 else "   ").join(lines))
        self.hover.adjustSize()
        at, size = self.mapFromScene(scene_point), self.hover.size()
        x = at.x() + 14 if at.x() + 14 + size.width() < self.width() else at.x() - 14 - size.width()
        self.hover.move(max(0, x), max(0, min(at.y() + 14, self.height() - size.height())))
        self.hover.show()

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
