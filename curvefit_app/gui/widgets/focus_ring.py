"""A ring around the control that has the focus, once the keyboard has moved it.

The style's own mark is faint on a button, and missing on a flat button, a table or a plot.
"""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QApplication, QWidget

from curvefit_app.gui.widgets.theme import ink

_WIDTH = 2
_MOVES = QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide


class FocusRing(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("focus_ring")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._follow)

    def _follow(self, _: QWidget | None, focus: QWidget | None) -> None:
        if self._place():
            while focus and not focus.isWindow():  # it moves with each of its ancestors
                focus.installEventFilter(self)
                focus = focus.parentWidget()

    def _place(self) -> bool:
        window, focus = self.window(), QApplication.focusWidget()
        by_keys = window.testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        if not (by_keys and focus and focus.window() is window and focus.isVisible()):
            self.hide()
            return False
        self.setGeometry(QRect(focus.mapTo(window, QPoint()), focus.size()))
        inside = self.rect().adjusted(_WIDTH, _WIDTH, -_WIDTH, -_WIDTH)
        self.setMask(QRegion(self.rect()).subtracted(QRegion(inside)))
        self.show()
        self.raise_()
        return True

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() in _MOVES:
            self._place()
        return False

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ink("accent"))
