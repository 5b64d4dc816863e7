"""A list of columns, where a click on a name picks it alone and a tick adds it to the others."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionComboBox, QStylePainter

from curvefit_app.gui.widgets.basics import Picker

_TICK_WIDTH = 24


class ColumnPicker(Picker):
    chosen = Signal(object)  # the ids, in the order in which they were ticked

    def __init__(self) -> None:
        super().__init__()
        self._ids: tuple[str, ...] = ()
        self.setItemDelegate(QStyledItemDelegate(self))
        self.view().installEventFilter(self)
        self.view().viewport().installEventFilter(self)
        self.currentIndexChanged.connect(self._pick)
        self.activated.connect(self._pick)

    def show_choice(self, offered: Mapping[str, str], ids: tuple[str, ...]) -> None:
        """`offered` gives each column's name by its id."""
        items = list(offered.items())
        if (items, ids) != (self.items, self._ids):
            self.offer(items)
            self._ids = ids
            self.show_value(ids[0] if ids else None)
            with QSignalBlocker(self):
                for i, id in enumerate(offered):
                    state = Qt.CheckState.Checked if id in ids else Qt.CheckState.Unchecked
                    self.setItemData(i, state, Qt.ItemDataRole.CheckStateRole)
            self.update()

    def _pick(self, place: int) -> None:
        if place >= 0:
            self.chosen.emit((self.items[place][0],))

    def _tick(self, place: int) -> None:
        id = self.items[place][0]
        others = tuple(other for other in self._ids if other != id)
        if place >= 0 and (ids := others if id in self._ids else (*others, id)):
            self.chosen.emit(ids)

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
            ", ".join(dict(self.items)[id] for id in self._ids),
            Qt.TextElideMode.ElideRight,
            self.width() - 28,
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
