"""A drop-down list that, once it is long, is narrowed by typing."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPaintEvent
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

_LONG = 12  # items, above which the list has a search box


class SearchPicker(Picker):
    def __init__(self) -> None:
        super().__init__()
        self._list = cast("QListView", self.view())
        self._search = named(QLineEdit(placeholderText="Type to search"), "column_search", "Search")
        self._search.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the list hands it the letters
        self._search.textChanged.connect(self._filter)
        self._popup = self._list.window()
        cast("QBoxLayout", self._popup.layout()).insertWidget(0, self._search)
        self.setMaxVisibleItems(20)
        self._list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setItemDelegate(QStyledItemDelegate(self))
        self._list.installEventFilter(self)

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """Qt drops a plain list from an editable box, and not a menu that covers the screen."""
        super().initStyleOption(option)
        option.editable = True

    def showPopup(self) -> None:
        self._search.clear()
        self._search.setVisible(is_long := self.count() > _LONG)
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

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        return is_press and self._takes_key(cast("QKeyEvent", event))

    def _takes_key(self, event: QKeyEvent) -> bool:
        if not self._search.isVisible():
            return False
        if event.key() == Qt.Key.Key_Backspace:
            self._search.backspace()
        elif (text := event.text()) and text.isprintable():
            self._search.insert(text)
        else:
            return False
        return True

    def _caption(self) -> str:
        """What the closed box shows."""
        return self.currentText()

    def paintEvent(self, _: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.editable = False
        option.currentText = self.fontMetrics().elidedText(
            self._caption(), Qt.TextElideMode.ElideRight, self.width() - 28
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
