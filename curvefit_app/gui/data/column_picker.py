"""A list of columns, where a click on a name picks it alone and a tick adds it to the others."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent

from curvefit_app.gui.widgets.search_picker import SearchPicker

_TICK_WIDTH = 24
_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


class ColumnPicker(SearchPicker):
    chosen = Signal(object)  # the ids, in the order in which they were ticked

    def __init__(self) -> None:
        super().__init__()
        self._ids: tuple[str, ...] = ()
        self.reserved: set[str | None] = set()  # they play another part, so a run skips them
        self._anchor = 0  # where a run that is ticked with Shift begins
        self._has_ticked = False  # so that Enter confirms the ticks, and does not pick one alone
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

    def showPopup(self) -> None:
        self._anchor, self._has_ticked = max(0, self.currentIndex()), False
        super().showPopup()

    def _tick_all(self, places: Iterable[int]) -> None:
        """Choose those of them that the search shows."""
        shown = (self.items[place][0] for place in places if not self._list.isRowHidden(place))
        if ids := tuple(id for id in shown if id not in self.reserved):
            self._has_ticked = True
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
            self._has_ticked = True
            self.chosen.emit(ids)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonRelease:
            return self._takes_click(event)
        if not isinstance(event, QKeyEvent):
            return False
        if self._has_ticked and event.key() in _ENTER and self._popup.isVisible():
            if event.type() == QEvent.Type.KeyPress:
                self.hidePopup()
            return True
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
        key = event.key()
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self._tick_all(range(self.count()))
        elif key == Qt.Key.Key_Space:
            self._tick(self._list.currentIndex().row())
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and event.modifiers() & _SHIFT:
            self._list.keyPressEvent(event)
            self._tick_run(self._list.currentIndex().row())
        else:
            return super()._takes_key(event)
        return True

    def _caption(self) -> str:
        return ", ".join(dict(self.items)[id] for id in self._ids)
