"""A list of columns, where a click on a name picks it alone and a tick adds it to the others."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionComboBox, QStylePainter

from curvefit_app.gui.widgets import Picker

_TICK_WIDTH = 24


class ColumnPicker(Picker):
    chosen = Signal(object)  # the names, in the order in which they were ticked

    def __init__(self) -> None:
        super().__init__()
        self._names: tuple[str, ...] = ()
        self.setItemDelegate(QStyledItemDelegate(self))
        self.view().installEventFilter(self)
        self.view().viewport().installEventFilter(self)
        self.currentIndexChanged.connect(self._pick)
        self.activated.connect(self._pick)

    def show_choice(self, offered: Sequence[str], names: tuple[str, ...]) -> None:
        items = [(name, name) for name in offered]
        if (items, names) != (self.items, self._names):
            self.offer(items)
            self._names = names
            self.show_value(names[0] if names else None)
            with QSignalBlocker(self):
                for i, name in enumerate(offered):
                    state = Qt.CheckState.Checked if name in names else Qt.CheckState.Unchecked
                    self.setItemData(i, state, Qt.ItemDataRole.CheckStateRole)
            self.update()

    def _pick(self, place: int) -> None:
        if place >= 0:
            self.chosen.emit((self.itemText(place),))

    def _tick(self, place: int) -> None:
        name = self.itemText(place)
        others = tuple(other for other in self._names if other != name)
        if place >= 0 and (names := others if name in self._names else (*others, name)):
            self.chosen.emit(names)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonRelease:
            point = event.position().toPoint()
            if point.x() < _TICK_WIDTH or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                self._tick(self.view().indexAt(point).row())
                return True
        elif isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            if event.type() == QEvent.Type.KeyPress:
                self._tick(self.view().currentIndex().row())
            return True
        return False

    def paintEvent(self, _: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.fontMetrics().elidedText(
            ", ".join(self._names), Qt.TextElideMode.ElideRight, self.width() - 28
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
