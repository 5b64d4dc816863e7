"""What to export, and where."""

from collections.abc import Callable
from pathlib import Path

from msgspec import structs
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QGridLayout, QLineEdit, QWidget

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import FORMATS
from curvefit_app.gui.controller import Note
from curvefit_app.gui.dialogs.export_figure import FigurePane
from curvefit_app.gui.dialogs.export_report import ReportForm
from curvefit_app.gui.widgets.basics import (
    NoteBox,
    column,
    fold,
    heading,
    holding,
    named,
    picker,
    row,
)
from curvefit_app.gui.widgets.prompts import FolderField, ok_and_cancel
from curvefit_app.gui.workers import Workers
from curvefit_app.project.export_choices import ExportChoices

_CSV_STYLES = {
    (",", "."): "1.5,2.5   (comma, decimal point)",
    (";", ","): "1,5;2,5   (semicolon, decimal comma)",
    (";", "."): "1.5;2.5   (semicolon, decimal point)",
    ("\t", "."): "Tab, decimal point",
    ("\t", ","): "Tab, decimal comma",
}
# These are the working behind the results, or are for programs, so they wait under More.
_SELDOM = "statistics-csv", "fitted-csv", "curve-csv", "left-out-csv", "json", "values-json"
_ACROSS = 3
_LEFT_WIDTH = 500


class ExportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        outcome: Outcome,
        choices: ExportChoices,
        folder: Path,
        stem: str,
        workers: Workers,
        keep: Callable[[Outcome, ExportChoices], None],
        then: Callable[["ExportDialog", ExportChoices, Path, str], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        named(self, "export_dialog", "Export")
        self.outcome, self._then, self._ticked_before = outcome, then, choices.items
        self._ticks: dict[str, QCheckBox] = {}
        self._more = QWidget()
        groups = self._tick_boxes()
        self._style = picker(
            "csv_style", "CSV style", "Match it to your spreadsheet.", _CSV_STYLES.items()
        )
        self._style.show_value((choices.delimiter, choices.decimal))
        self._folder = FolderField("export_folder", folder)
        self._stem = named(
            QLineEdit(stem), "export_name", "Name", "Each file's name starts with this."
        )
        self._problem = NoteBox("export_problem")
        offered = outcome.analysis.dataset.offered_fields
        self._report = ReportForm(choices, offered, folder, self._tell)
        self._report.setHidden("report" not in choices.items)
        self._ticks["report"].toggled.connect(self._report.setVisible)
        self._figure = FigurePane(outcome, choices, workers, lambda: keep(outcome, self._choices()))
        self.finished.connect(self._figure.stop)
        form = QFormLayout()
        form.addRow("CSV style", self._style)
        form.addRow("Folder", self._folder)
        form.addRow("Name", self._stem)
        sections = {title: column(heading(title), grid, gap=3) for title, grid in groups.items()}
        more = fold("export_more", "More tables", "Statistics, fitted values and JSON.", self._more)
        sections["Numbers"].addLayout(row(more, None))
        sections["Numbers"].addWidget(self._more)
        more.setChecked(any(key in choices.items for key in _SELDOM))
        sections["Report"].addWidget(self._report)
        buttons = ok_and_cancel(self, "Export", self._export)
        left = holding(column(*sections.values(), None, form, self._problem, buttons, gap=8))
        left.setFixedWidth(_LEFT_WIDTH)
        self.setLayout(row(self._figure, left, margin=12, gap=16))
        next(iter(self._ticks.values())).setFocus()

    def _tick_boxes(self) -> dict[str, QGridLayout]:
        """One for each format that applies, in a grid for each group."""
        groups: dict[str, QGridLayout] = {}
        self._more.setLayout(more := QGridLayout())
        more.setContentsMargins(0, 0, 0, 0)
        for key, format in FORMATS.items():
            if format.applies(self.outcome):
                tick = named(QCheckBox(format.label), f"export_{key}", format.label)
                tick.setChecked(key in self._ticked_before)
                grid = more if key in _SELDOM else groups.setdefault(format.group, QGridLayout())
                grid.addWidget(tick, *divmod(grid.count(), _ACROSS))
                self._ticks[key] = tick
        for grid in (*groups.values(), more):
            for place in range(_ACROSS):
                grid.setColumnMinimumWidth(place, _LEFT_WIDTH // _ACROSS - 12)
        return groups

    def _choices(self) -> ExportChoices:
        """A table that this fit lacks keeps its tick, for the next fit that has it."""
        delimiter, decimal = list(_CSV_STYLES)[max(0, self._style.currentIndex())]
        ticked = {key: key in self._ticked_before for key in FORMATS}
        ticked |= {key: tick.isChecked() for key, tick in self._ticks.items()}
        items = tuple(key for key, is_ticked in ticked.items() if is_ticked)
        choices = self._report.applied(self._figure.choices)
        return structs.replace(choices, items=items, delimiter=delimiter, decimal=decimal)

    def _tell(self, error: CurvefitError | None) -> None:
        self._problem.show_note(Note(str(error), "error") if error else None)

    def _export(self) -> None:
        stem = self._stem.text().strip()
        try:
            if not stem or set(stem) & set('/\\:*?"<>|'):
                raise CurvefitError('The name cannot be empty or hold any of / \\ : * ? " < > |')
            self._then(self, self._choices(), self._folder.path, stem)
        except CurvefitError as error:
            self._tell(error)
