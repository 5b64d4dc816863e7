"""What to export, and where."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import FORMATS
from curvefit_app.gui.controller import Note
from curvefit_app.gui.widgets.basics import NoteBox, column, heading, named, picker, plain, row
from curvefit_app.gui.widgets.prompts import FolderField, ok_and_cancel
from curvefit_app.project.settings import ExportChoices
from curvefit_app.setting import declared

_CSV_STYLES = {
    (",", "."): "1.5,2.5   (comma, decimal point)",
    (";", ","): "1,5;2,5   (semicolon, decimal comma)",
    (";", "."): "1.5;2.5   (semicolon, decimal point)",
    ("\t", "."): "Tab, decimal point",
    ("\t", ","): "Tab, decimal comma",
}
_UNITS = {"width_mm": " mm", "height_mm": " mm", "dpi": " dpi"}
_ACROSS = 3


class ExportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        outcome: Outcome,
        choices: ExportChoices,
        folder: Path,
        stem: str,
        then: Callable[["ExportDialog", ExportChoices, Path, str], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        named(self, "export_dialog", "Export")
        self.outcome, self._then = outcome, then
        self._ticks = {
            key: named(QCheckBox(f.label), f"export_{key}", f.label) for key, f in FORMATS.items()
        }
        groups: dict[str, QGridLayout] = {}
        for key, format in FORMATS.items():
            self._ticks[key].setChecked(key in choices.items)
            grid = groups.setdefault(format.group, QGridLayout())
            if format.applies(outcome):
                grid.addWidget(self._ticks[key], *divmod(grid.count(), _ACROSS))
        for grid in groups.values():
            for place in range(_ACROSS):
                grid.setColumnMinimumWidth(place, 170)
        self._style = picker(
            "csv_style", "CSV style", "Match it to your spreadsheet.", _CSV_STYLES.items()
        )
        self._style.show_value((choices.delimiter, choices.decimal))
        self._sizes = {}
        for size in declared(ExportChoices):
            if size.key in _UNITS:
                spin = QSpinBox(minimum=int(size.low), maximum=int(size.high))
                spin.setSuffix(_UNITS[size.key])
                spin.setValue(round(size.value_in(choices)))
                self._sizes[size.key] = named(spin, size.key, size.label, size.tip)
        self._folder = FolderField("export_folder", folder)
        self._stem = named(
            QLineEdit(stem), "export_name", "Name", "Each file's name starts with this."
        )
        self._problem = NoteBox("export_problem")
        width, height, dpi = self._sizes.values()
        form = QFormLayout()
        form.addRow("CSV style", self._style)
        form.addRow("Figure size", row(width, plain("×"), height, plain("at"), dpi, None))
        form.addRow("Folder", self._folder)
        form.addRow("Name", self._stem)
        sections = [column(heading(title), grid, gap=4) for title, grid in groups.items()]
        buttons = ok_and_cancel(self, "Export", self._export)
        self.setLayout(column(*sections, form, self._problem, buttons, margin=14, gap=12))

    def _export(self) -> None:
        delimiter, decimal = list(_CSV_STYLES)[max(0, self._style.currentIndex())]
        items = tuple(key for key, tick in self._ticks.items() if tick.isChecked())
        sizes = {name: spin.value() for name, spin in self._sizes.items()}
        choices = ExportChoices(items, delimiter, decimal, **sizes)  # type: ignore[arg-type]
        stem = self._stem.text().strip()
        try:
            if not stem or set(stem) & set('/\\:*?"<>|'):
                raise CurvefitError('The name cannot be empty or hold any of / \\ : * ? " < > |')
            self._then(self, choices, self._folder.path, stem)
        except CurvefitError as error:
            self._problem.show_note(Note(str(error), "error"))
