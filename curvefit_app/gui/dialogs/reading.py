"""How a file is read: its raw text beside a live preview, with every guess open to change."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QGridLayout, QPlainTextEdit, QSpinBox, QSplitter, QWidget

from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Note
from curvefit_app.gui.data.table_model import shown_cell
from curvefit_app.gui.files.documents import read
from curvefit_app.gui.widgets.basics import NoteBox, Picker, column, named, picker, plain
from curvefit_app.gui.widgets.fast_table import Cell, FastTable, FastTableModel
from curvefit_app.gui.widgets.prompts import ok_and_cancel
from curvefit_app.gui.workers import Runner, Workers
from curvefit_app.tables.reading import Reading, ReadOptions
from curvefit_app.tables.table import Table
from curvefit_app.tables.values.cells import format_cell

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
    "cp437": "DOS",
    "mac_roman": "Western (Mac)",
}
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "table": ("Table", {}),
    "encoding": ("Encoding", _ENCODINGS),
    "delimiter": (
        "Separator",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "|"},
    ),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "date_order": ("Dates", {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}),
    "clock": ("0:30 is", {"h:mm": "Hours:minutes", "m:ss": "Minutes:seconds"}),
    "no_plate": ("Grid of wells", {False: "A plate", True: "An ordinary table"}),
}
_COUNTS = {
    "header_rows": ("Header lines", 0),
    "first_line": ("First line", 1),
    "last_line": ("Last line", 1),
}
_ACROSS = 5


class _Preview(FastTableModel):
    table = Table(())

    def cells(self, rows: range, column: int) -> list[Cell]:
        return [shown_cell(self.table.columns[column], row) for row in rows]

    def exact_text(self, row: int, column: int) -> str:
        return format_cell(self.table.columns[column], row)


class ReadingDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        workers: Workers,
        origin: Path | str,
        options: ReadOptions,
        then: Callable[[ReadOptions], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("How the file is read")
        named(self, "reading_dialog", self.windowTitle())
        self._origin, self._then = origin, then
        self._runner = Runner(workers, "open", "Reading")
        self._given = {name: getattr(options, name) for name in ReadOptions.__struct_fields__}
        self._pickers = {name: self._picker(name, label) for name, (label, _) in _CHOICES.items()}
        self._counts = {name: self._count(name, *about) for name, about in _COUNTS.items()}
        fields = QGridLayout()
        for i, control in enumerate([*self._pickers.values(), *self._counts.values()]):
            fields.addLayout(
                column(plain(control.accessibleName()), control, gap=2), *divmod(i, _ACROSS)
            )
            fields.setColumnStretch(i % _ACROSS, 1)
        self._raw = named(QPlainTextEdit(readOnly=True), "raw_text", "The file's own text")
        self._raw.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._raw.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._preview = _Preview()
        self._grid = named(FastTable(self._preview), "preview", "The table as it is read")
        sides = QSplitter()
        sides.addWidget(self._raw)
        sides.addWidget(self._grid)
        sides.setSizes([400, 440])
        self._summary = NoteBox("reading_summary")
        self._buttons = ok_and_cancel(self, "Read it this way", self._accept)
        layout = column(fields, sides, self._summary, self._buttons, margin=12, gap=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(880, 560)
        self.finished.connect(self._runner.cancel)
        self._offer(None)
        self._read()

    def _picker(self, name: str, label: str) -> Picker:
        made = picker(f"read_{name}", label, "Automatic leaves it to the program.")
        made.currentIndexChanged.connect(lambda: self._change(name, made.value))
        return made

    def _count(self, name: str, label: str, least: int) -> QSpinBox:
        spin = QSpinBox(minimum=least - 1, maximum=10**8)
        spin.setKeyboardTracking(False)
        spin.setSpecialValueText("Automatic")
        spin.setValue(least - 1 if self._given[name] is None else self._given[name])
        spin.valueChanged.connect(lambda n: self._change(name, n if n >= least else None))
        return named(spin, f"read_{name}", label, "Lines are counted as on the left.")

    def _change(self, name: str, value: object) -> None:
        self._given |= {name: value} | ({"table": None} if name in ("sheet", "no_plate") else {})
        self._read()

    def _read(self) -> None:
        origin, options = self._origin, ReadOptions(**self._given)
        self._grid.set_faded(True)
        self._runner.submit(lambda: read(origin, options), self._show, self._fail, wait=0.05)

    def _offer(self, reading: Reading | None) -> None:
        found: dict[str, dict[Any, str]] = {
            "sheet": {name: name for name in reading.sheets} if reading else {},
            "table": dict(enumerate(reading.tables, 1)) if reading else {},
        }
        for name, control in self._pickers.items():
            items, given = found.get(name, _CHOICES[name][1]), self._given[name]
            used = getattr(reading.used, name) if reading and given is None else None
            automatic = "Automatic" + (f" ({items.get(used, used)})" if used else "")
            own = {} if given is None else {given: items.get(given, str(given))}
            if reading or not control.items:
                guess = {} if name == "no_plate" else {None: automatic}
                control.offer((guess | items | own).items())
                control.show_value(given)
                control.setEnabled(control.count() > 2 or given is not None)
        if reading:
            for name, spin in self._counts.items():
                used = getattr(reading.used, name)
                spin.setSpecialValueText("Automatic" if used is None else f"Automatic ({used})")

    def _show(self, reading: Reading) -> None:
        self._offer(reading)
        lines = reading.raw_head.splitlines()
        self._raw.setPlainText("\n".join(f"{n:3}│ {line[:400]}" for n, line in enumerate(lines, 1)))
        self._set_table(reading.table)
        doubts = [doubt.message for doubt in reading.doubts[:2]]
        self._summary.show_note(
            Note(" ".join([reading.summary, *doubts]), "caution" if doubts else "info")
        )

    def _fail(self, error: CurvefitError) -> None:
        self._set_table(Table(()))
        self._summary.show_note(Note(str(error), "error"))

    def _set_table(self, table: Table) -> None:
        self._preview.reshape((), 0)
        self._preview.table = table
        self._preview.reshape(tuple(column.label for column in table.columns), table.row_count)
        self._grid.set_faded(False)
        for each in self._buttons.buttons():
            each.setEnabled(bool(table.columns) or each.objectName() == "cancel")

    def _accept(self) -> None:
        self.accept()
        self._then(ReadOptions(**self._given))
