"""Questions to the user. Each returns at once, and calls back with the answer."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QWidget,
)

from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Note
from curvefit_app.gui.widgets.basics import NoteBox, button, column, named, plain, row
from curvefit_app.paths import typed_path

_MODES = {
    "open": QFileDialog.FileMode.ExistingFile,
    "several": QFileDialog.FileMode.ExistingFiles,
    "save": QFileDialog.FileMode.AnyFile,
    "folder": QFileDialog.FileMode.Directory,
}


def pop_up(dialog: QDialog, modal: bool = True) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if modal:
        dialog.open()
    else:
        dialog.show()


def ok_and_cancel(dialog: QDialog, label: str, run: Callable[[], None]) -> QDialogButtonBox:
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    named(box.button(box.StandardButton.Cancel), "cancel", "Cancel").setAutoDefault(False)
    ok = named(box.addButton(label, QDialogButtonBox.ButtonRole.AcceptRole), "ok", label)
    ok.setDefault(True)
    box.accepted.connect(run)
    box.rejected.connect(dialog.reject)
    return box


def confirm(parent: QWidget, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """Ask before work is lost. The first answer is the default; Cancel does nothing."""
    box = QMessageBox(QMessageBox.Icon.Warning, "Curvefit", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    roles = QMessageBox.ButtonRole.AcceptRole, QMessageBox.ButtonRole.DestructiveRole
    buttons = [box.addButton(label, role) for label, role in zip(answers, roles, strict=False)]
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(buttons[0])
    chosen: dict[object, Callable[[], object]] = dict(zip(buttons, answers.values(), strict=True))
    box.finished.connect(lambda: chosen.get(box.clickedButton(), lambda: None)())
    pop_up(box)


def choose_paths(
    parent: QWidget,
    title: str,
    mode: Literal["open", "several", "save", "folder"],
    start: Path,
    then: Callable[..., None],
    kinds: str = "",
) -> None:
    """For "save", `start` is the file to suggest, whose ending is always kept; else a folder.

    `then` gets each chosen path as an argument.
    """
    dialog = QFileDialog(parent, title, str(start.parent if mode == "save" else start), kinds)
    dialog.setFileMode(_MODES[mode])
    if mode == "save":
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(start.suffix)
        dialog.selectFile(start.name)

    def accepted() -> None:
        paths = list(map(typed_path, dialog.selectedFiles()))  # several can be typed in any mode
        if mode == "several":
            then(*paths)
        elif mode != "save" or paths[0].suffix.lower() == start.suffix:
            then(paths[0])
        elif os.path.lexists(path := paths[0].with_name(paths[0].name + start.suffix)):
            confirm(parent, f"{path.name} already exists.", {"Replace": lambda: then(path)})
        else:
            then(path)

    dialog.accepted.connect(accepted)
    pop_up(dialog)


def ask_texts(
    parent: QWidget,
    title: str,
    fields: Mapping[str, str],
    then: Callable[..., None],
    hint: str = "",
    insertions: Mapping[str, str] | None = None,
) -> None:
    """A line for each field. If `then` refuses the texts, the box stays open and says why.

    `insertions` are listed by their keys, and a click types one's value into the last line.
    """
    dialog = named(QDialog(parent), "ask", title)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(380)
    lines = [
        named(QLineEdit(text), f"ask_{i}", label) for i, (label, text) in enumerate(fields.items())
    ]
    problem = NoteBox("ask_problem")

    def accept() -> None:
        try:
            then(*(line.text() for line in lines))
        except CurvefitError as error:
            problem.show_note(Note(str(error), "error"))
            dialog.resize(dialog.width(), dialog.heightForWidth(dialog.width()))
            if error.position is not None:
                lines[-1].setFocus()
                lines[-1].setSelection(error.position, 1)
        else:
            dialog.accept()

    parts = [column(plain(line.accessibleName()), line, gap=2) for line in lines]
    buttons = ok_and_cancel(dialog, "OK", accept)
    hints = [plain(hint, muted=True, wrap=True)] if hint else []
    lists = [_insertion_list(insertions, lines[-1])] if insertions else []
    dialog.setLayout(column(*parts, *hints, *lists, problem, buttons, margin=12, gap=10))
    lines[0].selectAll()
    lines[0].setFocus()
    pop_up(dialog)


def _insertion_list(insertions: Mapping[str, str], line: QLineEdit) -> QListWidget:
    listed = named(
        QListWidget(), "ask_insertions", "Columns", "Click one to put it in the formula."
    )
    listed.addItems(list(insertions))
    listed.setMaximumHeight(140)
    listed.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the line keeps its cursor

    def insert(item: QListWidgetItem) -> None:
        line.insert(insertions[item.text()])
        line.setFocus(Qt.FocusReason.OtherFocusReason)

    listed.itemClicked.connect(insert)
    return listed


class FolderField(QWidget):
    """A folder that is typed or picked."""

    def __init__(self, name: str, folder: Path) -> None:
        super().__init__()
        self.line = named(
            QLineEdit(str(folder)), name, "Folder", "It is made if it does not exist."
        )
        browse = button(f"{name}_browse", "Browse…", "Pick the folder.", self._browse)
        self.setLayout(row(self.line, browse))

    @property
    def path(self) -> Path:
        return typed_path(self.line.text().strip()).absolute()

    def _browse(self) -> None:
        choose_paths(self, "Folder", "folder", self.path, lambda path: self.line.setText(str(path)))
