"""Small parts that every panel uses. Users' text passes through them as text."""

import html
import textwrap
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSpinBox,
    QToolButton,
    QWidget,
)

from curvefit_app.gui.controller import Note
from curvefit_app.gui.widgets.growing_line import GrowingLine
from curvefit_app.gui.widgets.theme import ink

_LONGEST_BUTTON = 28  # characters on a line; more would widen the panel of notes

W = TypeVar("W", bound=QWidget)
Part = QWidget | QLayout | None
"""A part of a row or a column. None is a stretch that takes up the spare room."""


def as_tip(text: str) -> str:
    """Escape the text, since a tooltip would show anything that looks like HTML as HTML."""
    return text and "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def literal(text: str) -> str:
    """Escape ampersands, which buttons and menus take for the mark of a shortcut key."""
    return text.replace("&", "&&")


def finish_typing() -> None:
    """Commit half-typed text, as a toolbar button or a shortcut does not move the focus."""
    if isinstance(focus := QApplication.focusWidget(), QLineEdit | QSpinBox | GrowingLine):
        focus.clearFocus()


def named(widget: W, name: str, label: str, tip: str = "") -> W:
    """Give a widget its objectName, its name for screen readers and its tooltip."""
    widget.setObjectName(name)
    widget.setAccessibleName(label)
    widget.setToolTip(as_tip(tip))
    return widget


def plain(text: str = "", muted: bool = False, wrap: bool = False) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def heading(text: str, scale: float = 1.0) -> QLabel:
    label = plain(text)
    font = label.font()
    font.setBold(True)
    font.setPointSizeF(font.pointSizeF() * scale)
    label.setFont(font)
    return label


def button(name: str, label: str, tip: str, run: Callable[[], object]) -> QPushButton:
    made = named(QPushButton(literal(label), autoDefault=False), name, label, tip)
    made.clicked.connect(lambda: run())
    return made


def action(
    parent: QObject,
    name: str,
    label: str,
    tip: str,
    run: Callable[[], object] | None = None,
    keys: QKeySequence.StandardKey | str = "",
) -> QAction:
    """With nothing to `run`, it is a switch."""
    made = QAction(label, parent, toolTip=as_tip(tip), checkable=run is None)
    made.setObjectName(name)
    made.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else keys)
    if run:
        made.triggered.connect(lambda: run())
    return made


def context_menu(parent: QWidget) -> QMenu:
    """A menu that is shown once, and deleted when it closes."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def picker(name: str, label: str, tip: str, items: Iterable[tuple[object, str]] = ()) -> "Picker":
    made = named(Picker(), name, label, tip)
    made.offer(items)
    return made


class Picker(QComboBox):
    """A choice among Python values. Changes made by the program send no signal."""

    opening = Signal()

    def __init__(self) -> None:
        super().__init__(maxVisibleItems=40, minimumContentsLength=6)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.items: list[tuple[object, str]] = []

    def offer(self, items: Iterable[tuple[object, str]]) -> None:
        if (items := list(items)) != self.items:
            self.items = items
            with QSignalBlocker(self):
                self.clear()
                self.addItems([label for _, label in items])

    @property
    def value(self) -> object:
        return self.items[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def show_value(self, value: object) -> None:
        place = next((i for i, item in enumerate(self.items) if item[0] == value), -1)
        if place != self.currentIndex():
            with QSignalBlocker(self):
                self.setCurrentIndex(place)

    def showPopup(self) -> None:
        self.opening.emit()
        self.view().setMinimumWidth(min(480, self.view().sizeHintForColumn(0) + 24))
        super().showPopup()


def _box(way: QBoxLayout.Direction, parts: Iterable[Part], margin: int, gap: int) -> QBoxLayout:
    layout = QBoxLayout(way)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def row(*parts: Part, margin: int = 0, gap: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, gap)


def column(*parts: Part, margin: int = 0, gap: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, gap)


def holding(layout: QLayout) -> QWidget:
    """A widget around a layout, so that the whole can be hidden."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def fold(name: str, label: str, tip: str, body: QWidget) -> QToolButton:
    """A heading that shows and hides `body`."""
    toggle = named(QToolButton(autoRaise=True), name, label, tip)
    toggle.setCheckable(True)

    def follow(shown: bool) -> None:
        toggle.setText(f"{'▾' if shown else '▸'} {label}")
        body.setHidden(not shown)

    toggle.toggled.connect(follow)
    follow(False)
    return toggle


class NoteBox(QWidget):
    """A note on a tinted ground, hidden while there is none.

    If `wide`, its buttons stand beside the text: in a row, unless `stacked`.
    """

    def __init__(self, name: str, wide: bool = False, stacked: bool = False) -> None:
        super().__init__()
        self.setObjectName(name)
        self.note: Note | None = None
        self.label = plain(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumWidth(60)
        self._buttons = (row if wide and not stacked else column)(gap=4)
        self.box = (row if wide else column)(self.label, self._buttons, margin=7)
        self.box.setStretch(0, 1)
        self.setLayout(self.box)
        self.hide()

    def show_note(self, note: Note | None) -> None:
        before, self.note = self.note, note
        self.setEnabled(True)
        self.setHidden(note is None)
        if note is None:
            return
        self.label.setText(note.text)
        labels = [label for label, _ in note.buttons]
        if before is None or labels != [label for label, _ in before.buttons]:
            while item := self._buttons.takeAt(0):
                if old := item.widget():
                    old.hide()
                    old.deleteLater()
            for i, label in enumerate(labels):
                self._buttons.addWidget(made := self._button(i, label))
                made.show()  # now, so that the box's height allows for it
        if before is None or before.tone != note.tone:
            self.update()

    def _button(self, place: int, label: str) -> QPushButton:
        made = button(f"{self.objectName()}_{place}", label, "", lambda: self.press(place))
        if self.box.direction() == QBoxLayout.Direction.TopToBottom:
            made.setText(literal(textwrap.fill(label, _LONGEST_BUTTON)))
        return made

    def press(self, place: int) -> None:
        if self.note:
            self.note.buttons[place][1]()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink(self.note.tone if self.note else "info"))
            painter.drawRoundedRect(self.rect(), 5, 5)
