"""The latest note. It floats over the window, so that no panel moves, until the next edit."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QToolButton, QWidget

from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.widgets.basics import NoteBox, named

_WIDTH = 590
_INFO_MS = 9_000


class FloatingNote(NoteBox):
    def __init__(self, controller: Controller, over: QWidget) -> None:
        super().__init__("banner", wide=True)
        self.setParent(over)
        self._over = over
        close = named(QToolButton(autoRaise=True), "banner_close", "Close the note")
        close.setText("×")
        close.clicked.connect(self._dismiss)
        self.box.addWidget(close)
        self._timer = QTimer(self, singleShot=True, interval=_INFO_MS)
        self._timer.timeout.connect(self._dismiss)
        over.installEventFilter(self)
        controller.told.connect(self._tell)
        controller.changed.connect(self._dismiss)

    def _tell(self, note: Note) -> None:
        self.show_note(note)
        self._place()
        self.raise_()
        if note.tone == "info":
            self._timer.start()
        else:  # a caution or an error stays until it is dismissed
            self._timer.stop()

    def _dismiss(self) -> None:
        if self.note:
            self.show_note(None)

    def press(self, place: int) -> None:
        note = self.note
        self._dismiss()
        if note:
            note.buttons[place][1]()

    def _place(self) -> None:
        self.box.invalidate()
        width = min(_WIDTH, self._over.width() - 20)
        left = (self._over.width() - width) // 2
        if width == _WIDTH:  # with room to spare, it is centred on the plot
            left += 85
        self.setGeometry(left, 8, width, self.box.totalHeightForWidth(width))

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.note:
            self._place()
        return False
