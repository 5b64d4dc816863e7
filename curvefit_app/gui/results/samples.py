"""The Samples tab: the unknowns, the QCs and the standards, each with its limits."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QWidget

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.readings import unknown_lists
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results import limits
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets.basics import button, holding, named, row
from curvefit_app.gui.widgets.prompts import choose_paths
from curvefit_app.presentation.sheets import calibration_sheets
from curvefit_app.presentation.sheets.unknowns_editor import (
    FIELDS,
    UnknownsEditor,
    editor_of,
    with_cell,
    with_no_unknowns,
    without_unknowns,
)
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.records import Unknown
from curvefit_app.project.settings import SETTINGS

_Reader = Callable[..., tuple[Unknown, ...]]


_PAGES = {
    "unknowns": "Unknowns",
    "qcs": "QCs",
    "standards": "Standards",
    "levels": "Levels",
    "limits": "Detection limits",
}
_SHEETS = {
    "qcs": calibration_sheets.quality_controls,
    "standards": calibration_sheets.standards,
    "levels": calibration_sheets.levels,
    "limits": calibration_sheets.limits,
}


class SamplesTab(Tab):
    per_row = True
    title, work = "Samples", "Reading off the curve"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "samples")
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
        for each in (paste, load, clear):  # a style's usual width would crowd out the line
            each.setFixedWidth(each.fontMetrics().horizontalAdvance(each.text()) + 20)
        self._show = self.choice("show", "Show", "Which table to show.", _PAGES)
        self._show.setMinimumContentsLength(10)
        self._cv_limit, self._apply = limits.cv_control(self.bind), limits.apply_switch(self.bind)
        self._cv_limit.hide()
        entry = holding(row(self._line, self._offer, self._cv_limit, paste, load, clear))
        levels = limits.limit_boxes(self.bind, "lowest", "middle", "highest")
        self._controls: dict[QWidget, tuple[str, ...]] = {
            entry: ("unknowns",),
            limits.preset_control(self.bind): ("qcs", "standards", "levels"),
            limits.limit_boxes(self.bind, "qc"): ("qcs",),
            holding(row(levels, self._apply)): ("standards", "levels"),
            limits.detection_controls(self.bind): ("limits",),
        }
        self.lay_out(self._show, *self._controls, None)
        self._line.setMinimumWidth(110)
        self._show.currentIndexChanged.connect(self._offer_controls)
        controller.fitted.connect(self._offer_controls)
        self._offer_controls()
        self.view.fits_width = True
        self.view.rows.digits = 4
        self.view.rows.edited.connect(self._edit)
        self.view.deleted.connect(self._remove)

    def _offer_controls(self) -> None:
        """Hide Apply where QCs make the limits apply anyway, and the QCs' page if none exist."""
        if outcome := self.controller.outcome:
            has_qcs, shown = outcome.samples.has_qcs, self._show.value
            self._apply.setHidden(has_qcs)
            self._show.offer(item for item in _PAGES.items() if has_qcs or item[0] != "qcs")
            self._show.show_value(shown if has_qcs or shown != "qcs" else "unknowns")
            if self.chosen["show"] != self._show.value:
                self.chosen["show"] = self._show.value
                self.watcher.refresh()
        for control, pages in self._controls.items():
            control.setVisible(self._show.value in pages)

    def compute(self, outcome: Outcome) -> Page:
        if (shown := self.chosen["show"]) == "unknowns":
            editor = editor_of(outcome)
            return Page(editor.sheet if editor.unknowns else None, more=editor)
        sheet = _SHEETS[shown](outcome)
        if shown not in ("standards", "levels"):
            return Page(sheet)
        if outcome.acceptance:  # the verdict stands above the tabs
            return Page(replace(sheet, note=""))
        return Page(sheet, calibration_sheets.levels(outcome).note)

    def present(self, page: Page) -> None:
        editor: UnknownsEditor | None = page.more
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
            found = read(source, unknown_lists.curve_names_of(analysis))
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
        self.controller.edit("Clear the unknowns", with_no_unknowns)

    def _editor(self) -> UnknownsEditor | None:
        """None if the unknowns or their rows may have changed since they were drawn."""
        editor: UnknownsEditor | None = self.page.more
        now = self.controller.analysis
        is_current = editor and editor.analysis.unknowns is now.unknowns
        return editor if editor and is_current and editor.analysis.table is now.table else None

    def _edit(self, row: int, column: int, text: str) -> None:
        if editor := self._editor():
            unknown, field = editor.unknowns[row], editor.fields[column]
            self.controller.edit(FIELDS[field], lambda a: with_cell(a, unknown, field, text))

    def _remove(self, rows: Collection[int]) -> None:
        if editor := self._editor():
            gone = [editor.unknowns[row] for row in rows]
            self.controller.edit(
                "Remove unknowns",
                lambda analysis: without_unknowns(analysis, gone, editor.unknowns),
            )
