"""The Unknowns tab: samples are typed, pasted or loaded, and read off the curve."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.readings import unknown_lists
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets.basics import button, holding, named, plain, row
from curvefit_app.gui.widgets.prompts import choose_paths
from curvefit_app.gui.widgets.settings_form import control_for
from curvefit_app.presentation.unknowns_editor import (
    FIELDS,
    Editor,
    cleared,
    editor_of,
    with_cell,
    without,
)
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.records import Unknown
from curvefit_app.project.settings import SETTINGS

_Reader = Callable[..., tuple[Unknown, ...]]


class UnknownsTab(Tab):
    title = "Unknowns"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "unknowns")
        self._preferences = preferences
        tip = "Type a sample's reading, or a name and its replicates, and press Enter."
        self._line = named(
            QLineEdit(placeholderText="Type a reading"), "new_unknown", "New unknown", tip
        )
        self._line.returnPressed.connect(self._type)
        self.setFocusProxy(self._line)
        offer = SETTINGS["offered_unknowns"]
        self._offer = button(offer.key, "", offer.tip, self._use_rows)
        self._offer.hide()
        tip = "Add names, readings and dilutions from"
        paste = button("paste_unknowns", "Paste", f"{tip} the clipboard.", self._paste)
        load = button("load_unknowns", "Load…", f"{tip} a file.", self._load)
        tip = "Remove every unknown; Delete removes the selected ones."
        clear = button("clear_unknowns", "Clear", tip, self._clear)
        limit = control_for(self.bind, "cv_limit")
        limit.line.setFixedWidth(44)
        self._cv_limit = holding(row(plain(SETTINGS["cv_limit"].label), limit))
        self._cv_limit.hide()
        self.lay_out(self._line, self._offer, self._cv_limit, paste, load, clear)
        self.view.rows.edited.connect(self._edit)
        self.view.deleted.connect(self._remove)

    def compute(self, outcome: Outcome) -> Page:
        editor = editor_of(outcome)
        return Page(editor.sheet if editor.unknowns else None, more=editor)

    def present(self, page: Page) -> None:
        editor: Editor | None = page.more
        self.view.rows.editable = editor.fields if editor else ()
        super().present(page)
        self._cv_limit.setVisible(bool(editor and "CV %" in editor.sheet.header))
        offered = editor.offered if editor else 0
        self._offer.setText(
            f"Use the {offered:,} rows with no x" if offered > 1 else "Use the row with no x"
        )
        self._offer.setAccessibleName(self._offer.text())
        self._offer.setVisible(bool(offered))

    def _add(self, text: str, read: _Reader, source: object) -> None:
        def change(analysis: Analysis) -> Analysis:
            found = read(source, unknown_lists.curves_of(analysis))
            return replace(analysis, unknowns=(*analysis.unknowns, *found))

        def added() -> None:
            if self._line.text().strip() == source:
                self._line.clear()
            self.view.scrollToBottom()

        self.controller.edit_rows(text, change, added)

    def _type(self) -> None:
        if text := self._line.text().strip():
            self._add("Add an unknown", unknown_lists.unknowns_from_text, text)

    def _paste(self) -> None:
        self._add(
            "Paste unknowns", unknown_lists.unknowns_from_text, QGuiApplication.clipboard().text()
        )

    def _load(self) -> None:
        def load(path: Path) -> None:
            self._add("Load unknowns", unknown_lists.unknowns_from_file, path)

        choose_paths(self, "Load unknowns", "open", self._preferences.folder, load)

    def _use_rows(self) -> None:
        self.controller.edit(
            "Add unknowns", lambda analysis: analysis.with_settings(from_rows=True)
        )

    def _clear(self) -> None:
        self.controller.edit("Clear the unknowns", cleared)

    def _editor(self) -> Editor | None:
        """None if the unknowns or their rows may have changed since they were drawn."""
        editor: Editor | None = self.page.more
        now = self.controller.analysis
        is_current = editor and editor.analysis.unknowns is now.unknowns
        return editor if editor and is_current and editor.analysis.table is now.table else None

    def _edit(self, row: int, column: int, text: str) -> None:
        if editor := self._editor():
            unknown, field = editor.unknowns[row], editor.fields[column]
            self.controller.edit(FIELDS[field], lambda p: with_cell(p, unknown, field, text))

    def _remove(self, rows: Collection[int]) -> None:
        if editor := self._editor():
            gone = [editor.unknowns[row] for row in rows]
            self.controller.edit(
                "Remove unknowns", lambda analysis: without(analysis, gone, editor.unknowns)
            )
