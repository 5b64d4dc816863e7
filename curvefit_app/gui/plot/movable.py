"""Something that lies on a graph, and is moved by a drag or by the arrow keys."""

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QWidget

from curvefit_app.gui.widgets.theme import ink
from curvefit_app.project.view import Spot

_STEP = 8  # pixels for one press of an arrow key
_ARROWS: dict[int, QPoint] = {
    Qt.Key.Key_Left: QPoint(-_STEP, 0),
    Qt.Key.Key_Right: QPoint(_STEP, 0),
    Qt.Key.Key_Up: QPoint(0, -_STEP),
    Qt.Key.Key_Down: QPoint(0, _STEP),
}


def spot_in(room: QRect, box: QRect) -> Spot:
    """The spot within `room` that is nearest to `box`."""

    def share(offset: int, spare: int) -> float:
        return round(min(1.0, max(0.0, offset / max(1, spare))), 4)

    offset, spare = box.topLeft() - room.topLeft(), room.size() - box.size()
    return share(offset.x(), spare.width()), share(offset.y(), spare.height())


class Movable(QWidget):
    dropped = Signal(object)  # the spot
    nudged = Signal(object)  # likewise, by a key
    chosen = Signal(QPoint)  # by a click there, or by Enter
    menu_wanted = Signal(QPoint)

    def __init__(self, graph: QWidget) -> None:
        super().__init__(graph)
        self.room = QRect()  # the inside of the axes, in the graph's pixels
        self.is_dragged = False
        self._grip: QPoint | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def rest_at(self, spot: Spot) -> None:
        if not self.is_dragged:
            spare = self.room.size() - self.size()
            offset = QPoint(round(spot[0] * spare.width()), round(spot[1] * spare.height()))
            self.move(self.room.topLeft() + offset)

    def pick_up(self, grip: QPoint) -> QPoint:
        """A drag begins. Returns the point of the widget that follows the pointer."""
        return grip

    def spot(self) -> Spot | None:
        return spot_in(self.room, self.geometry())

    def paint_focus(self, painter: QPainter) -> None:
        if self.hasFocus():
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setPen(QPen(ink("accent"), 1, Qt.PenStyle.DotLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip = event.position().toPoint()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()  # its first click has already chosen

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            return
        at = event.position().toPoint()
        pointer = self.mapToParent(at)
        if not self.is_dragged:
            if (at - self._grip).manhattanLength() < QApplication.startDragDistance():
                return
            self.is_dragged = True
            self._grip = self.pick_up(self._grip)
        self.move(pointer - self._grip)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._grip is None:
            return
        grip, self._grip = self._grip, None
        if self.is_dragged:
            self.is_dragged = False
            self.dropped.emit(self.spot())
        else:
            self.chosen.emit(grip)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS:
            self.pick_up(QPoint())
            self.nudged.emit(spot_in(self.room, self.geometry().translated(_ARROWS[event.key()])))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.chosen.emit(QPoint())
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.pos())
