"""Flat, narrow tabs. A style sheet would do this too, but would freeze the pages' colours."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QTabBar

from curvefit_app.gui.widgets.theme import ink


class FlatTabBar(QTabBar):
    def tabSizeHint(self, place: int) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.tabText(place)) + 16, metrics.height() + 12)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for place in filter(self.isTabVisible, range(self.count())):
                box, is_current = self.tabRect(place), place == self.currentIndex()
                if is_current:
                    painter.fillRect(box, ink("selection" if self.hasFocus() else "base"))
                    painter.fillRect(box.x(), box.bottom() - 1, box.width(), 2, ink("accent"))
                painter.setPen(ink("text" if is_current else "muted"))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.tabText(place))
