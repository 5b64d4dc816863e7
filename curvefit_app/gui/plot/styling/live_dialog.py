"""A small dialog whose changes show on the plot as they are made."""

from collections.abc import Callable

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Change, Controller, Note
from curvefit_app.gui.widgets.basics import NoteBox, column, named, plain
from curvefit_app.gui.widgets.prompts import ok_and_cancel, pop_up
from curvefit_app.presentation.plot.scripts import HINT
from curvefit_app.project.view import LONGEST_TEXT

_ROOM_BELOW = 100  # pixels, for the title bar and for a problem


class LiveDialog(QDialog):
    """All its changes are one step to undo, and Cancel takes them back.

    It closes when anything else changes the project, as its fields would be out of date.
    """

    def __init__(self, controller: Controller, parent: QWidget, name: str, title: str) -> None:
        super().__init__(parent)
        named(self, name, title)
        self.setWindowTitle(title)
        self.setMinimumWidth(340)
        self.controller, self.form = controller, QFormLayout()
        self._before, self._gesture, self._is_editing = controller.project, object(), False
        self._problem = NoteBox(f"{name}_problem")
        controller.changed.connect(self._close_if_outdated)

    def pop_up_in(self, window: QWidget) -> None:
        """In its corner, clear of the plot. The form must be complete, as Tab follows it."""
        hint, buttons = plain(HINT, muted=True), ok_and_cancel(self, "OK", self._ok)
        # A problem appears last, or it would push Cancel away from under the pointer.
        self.setLayout(column(self.form, hint, buttons, self._problem, margin=12, gap=10))
        self.adjustSize()
        corner = window.mapToGlobal(window.rect().bottomRight())
        self.move(corner - QPoint(self.width() + 24, self.height() + _ROOM_BELOW))
        if first := self.findChild(QLineEdit):
            first.setFocus()
        pop_up(self, modal=False)

    def add_words(self, name: str, label: str, typed: Callable[[str], object]) -> QLineEdit:
        line = named(QLineEdit(maxLength=LONGEST_TEXT), name, label)
        line.textEdited.connect(typed)
        self.form.addRow(label, line)
        return line

    def change(self, change: Change) -> bool:
        """Returns whether it was allowed. If not, the dialog says why."""
        try:
            after = change(self.controller.analysis)
        except CurvefitError as error:
            self._problem.show_note(Note(str(error), "error"))
            self.resize(self.width(), self.heightForWidth(self.width()))
            return False
        self._problem.show_note(None)
        self._is_editing = True
        self.controller.edit(self.windowTitle(), lambda _: after, self._gesture)
        self._is_editing = False
        return True

    def finish_typing(self) -> bool:
        """Apply what cannot be applied key by key. Returns whether that was allowed."""
        return True

    def _ok(self) -> None:
        if self.finish_typing():
            self.accept()

    def _close_if_outdated(self) -> None:
        if self.isVisible() and not self._is_editing:
            self.accept()

    def reject(self) -> None:
        history, was_open = self.controller.history, self.isVisible()
        super().reject()
        while was_open and self.controller.project != self._before and history.canUndo():
            history.undo()
