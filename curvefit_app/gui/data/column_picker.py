"""A list of columns, where a click on a name picks it alone and a tick adds it to the others."""

from collections.abc import Iterable, Mapping
from typing import cast

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
)

from curvefit_app.gui.widgets.basics import Picker, named

_TICK_WIDTH = 24
_LONG = 12  # columns, above which the list has a search box
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


class ColumnPicker(Picker):
    chosen = Signal(object)  # the ids, in the order in which they were ticked

    def __init__(self) -> None:
        super().__init__()
        self._ids: tuple[str, ...] = ()
        self.reserved: set[str | None] = set()  # they play another part, so a run skips them
        self._anchor = 0  # where a run that is ticked with Shift begins
        self._list = cast("QListView", self.view())
        self._search = named(QLineEdit(placeholderText="Type to search"), "column_search", "Search")
        self._search.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the list hands it the letters
        self._search.textChanged.connect(self._filter)
        self._popup = self._list.window()
        cast("QBoxLayout", self._popup.layout()).insertWidget(0, self._search)
        self.setMaxVisibleItems(20)
        self._list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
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

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """Qt drops a plain list from an editable box, and not a menu that covers the screen."""
        super().initStyleOption(option)
        option.editable = True

    def showPopup(self) -> None:
        self._search.clear()
        self._search.setVisible(is_long := self.count() > _LONG)
        self._anchor = max(0, self.currentIndex())
        super().showPopup()
        if is_long and self.count() <= self.maxVisibleItems():
            self._popup.resize(self._popup.size() + QSize(0, self._search.sizeHint().height()))

    def hidePopup(self) -> None:
        super().hidePopup()
        self._search.clear()

    def _filter(self, text: str) -> None:
        found = [text.casefold() in name.casefold() for _, name in self.items]
        for place, is_found in enumerate(found):
            self._list.setRowHidden(place, not is_found)
        if text:
            first = found.index(True) if any(found) else -1
            self._list.setCurrentIndex(self.model().index(first, 0))

    def _tick_all(self, places: Iterable[int]) -> None:
        """Choose those of them that the search shows."""
        shown = (self.items[place][0] for place in places if not self._list.isRowHidden(place))
        if ids := tuple(id for id in shown if id not in self.reserved):
            self.chosen.emit(ids)

    def _tick_run(self, place: int) -> None:
        if place >= 0:
            self._tick_all(range(min(self._anchor, place), max(self._anchor, place) + 1))

    def _pick(self, place: int) -> None:
        if place >= 0:
            self.chosen.emit((self.items[place][0],))

    def _tick(self, place: int) -> None:
        id, self._anchor = self.items[place][0], max(0, place)
        others = tuple(other for other in self._ids if other != id)
        if place >= 0 and (ids := others if id in self._ids else (*others, id)):
            self.chosen.emit(ids)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonRelease:
            return self._takes_click(event)
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.KeyPress:
            return self._takes_key(event)
        return event.key() == Qt.Key.Key_Space

    def _takes_click(self, event: QMouseEvent) -> bool:
        point = event.position().toPoint()
        place = self._list.indexAt(point).row()
        if event.modifiers() & _SHIFT:
            self._tick_run(place)
        elif point.x() < _TICK_WIDTH or event.modifiers() & _CONTROL:
            self._tick(place)
        else:
            return False
        return True

    def _takes_key(self, event: QKeyEvent) -> bool:
        key, text = event.key(), event.text()
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self._tick_all(range(self.count()))
        elif key == Qt.Key.Key_Space:
            self._tick(self._list.currentIndex().row())
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and event.modifiers() & _SHIFT:
            self._list.keyPressEvent(event)
            self._tick_run(self._list.currentIndex().row())
        elif self._search.isVisible() and key == Qt.Key.Key_Backspace:
            self._search.backspace()
        elif self._search.isVisible() and text and text.isprintable():
            self._search.insert(text)
        else:
            return False
        return True

    def paintEvent(self, _: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.editable = False
        option.currentText = self.fontMetrics().elidedText(
            ", ".join(dict(self.items)[id] for id in self._ids),
            Qt.TextElideMode.ElideRight,
            self.width() - 28,
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
