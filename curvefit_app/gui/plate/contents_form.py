"""The questions about the chosen wells: their values, names, replicates and direction."""

from typing import Literal, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from curvefit_app.analysis.roles.plate_layout import (
    likely_replicates,
    likely_series,
    map_so_far,
    readings_of,
    replicates_offered,
)
from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.widgets.basics import NoteBox, button, column, named, picker, plain, row
from curvefit_app.presentation.sheet import brief
from curvefit_app.project.plate import drawing
from curvefit_app.project.plate.drawing import Direction, Replicates, WellContents
from curvefit_app.project.plate.places import WellPlaces
from curvefit_app.tables.plates.plate_map import PlateMap
from curvefit_app.tables.plates.wells import Well

Filling = Literal["standards", "QCs", "controls", "samples"]

_DIRECTIONS = {"down": "Down", "right": "Left to right", "up": "Up", "left": "Right to left"}
_STEMS = {"QCs": "QC", "controls": "CTL", "samples": "SPL"}
_ASKED = {
    "standards": ("top", "factor", "zero"),
    "QCs": ("nominal", "names"),
    "controls": ("names",),
    "samples": ("dilution", "names"),
}
_LINES = {  # label, example, tip
    "top": ("Top value", "1000 pg/mL", "The first standard and its unit, or every level in turn."),
    "factor": ("Diluted by", "", "Each standard is this many times weaker than the last."),
    "nominal": ("Nominal", "30 300 800", "One value for each QC, or one for them all."),
    "dilution": ("Dilution", "none", "Such as 10 or 1:10. The results are multiplied by it."),
    "names": (
        "Names",
        "Paste a list",
        "One for each set of replicates. With none, they count up.",
    ),
}


class ContentsForm(QWidget):
    """A form with a preview of what the wells will hold. Enter accepts, and Escape closes."""

    accepted = Signal(
        str, object, str
    )  # what was drawn, each well's `WellContents`, and their unit
    closed = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.setObjectName("plate_form")
        self._controller = controller
        self._filling: Filling = "standards"
        self._wells: set[Well] = set()
        self._map = PlateMap()
        self._form = QFormLayout(verticalSpacing=4)
        self._lines: dict[str, QLineEdit] = {}
        for key, (label, example, tip) in _LINES.items():
            line = QLineEdit(placeholderText=example, maxLength=10**6)
            self._lines[key] = named(line, f"plate_{key}", label, tip)
        self._lines["factor"].setText("2")
        label = "The last is zero (a blank)"
        self._zero = named(QCheckBox(label), "plate_zero", label)
        self._replicates = picker("plate_replicates", "Replicates", "How a sample is repeated.")
        tip = "The way from the first standard or sample to the next."
        self._direction = picker("plate_direction", "Direction", tip, _DIRECTIONS.items())
        for line in self._lines.values():
            self._form.addRow(line.accessibleName(), line)
            line.textChanged.connect(self._preview)
        self._form.addRow("", self._zero)
        self._zero.toggled.connect(self._preview)
        for choice in (self._replicates, self._direction):
            self._form.addRow(choice.accessibleName(), choice)
            choice.currentIndexChanged.connect(self._preview)
        self._summary = named(plain(muted=True, wrap=True), "plate_preview", "What will be set")
        self._problem = NoteBox("plate_problem")
        accept = button("plate_set", "Set", "Describe the wells so (Enter).", self._accept)
        cancel = button("plate_cancel", "Cancel", "Leave the wells (Escape).", self.closed.emit)
        buttons = row(self._summary, accept, cancel)
        buttons.setStretch(0, 1)
        self.setLayout(column(self._form, self._problem, buttons, gap=4))
        self.hide()

    def ask(self, filling: Filling, places: WellPlaces) -> None:
        self._filling, self._map = filling, map_so_far(self._controller.analysis, places)
        for key, widget in (*self._lines.items(), ("zero", self._zero)):
            self._form.setRowVisible(widget, key in _ASKED[filling])
        for key in ("names", "dilution", "nominal"):  # left from other wells, these would mislead
            self._lines[key].clear()
        self.show()
        first = self._lines[_ASKED[filling][0]]
        first.setFocus()
        first.selectAll()

    def follow(self, wells: set[Well], start: Well, places: WellPlaces) -> None:
        """Suggest replicates and a direction for these wells."""
        self._wells = wells
        direction: Direction = "down"
        if self._filling == "samples":
            replicates = likely_replicates(wells, readings_of(self._controller.analysis, places))
        else:
            replicates, direction = likely_series(wells, start)
            whole = [each for each in replicates_offered(wells) if each.number == len(wells)]
            if self._filling != "standards" and whole and len(wells) <= 3:
                replicates = whole[0]
        self._replicates.offer((each, _in_words(each)) for each in replicates_offered(wells))
        self._replicates.show_value(replicates)
        self._direction.show_value(direction)
        self._preview()

    def _described(self) -> tuple[list[tuple[list[Well], WellContents]], str]:
        """Each set of replicates with what it holds, and the unit that was typed."""
        texts = {key: line.text() for key, line in self._lines.items()}
        decimal, unit = self._controller.analysis.source.decimal, ""
        replicates = cast(Replicates | None, self._replicates.value) or Replicates()
        direction = cast(Direction, self._direction.value)
        sets = drawing.replicate_sets(self._wells, replicates, direction)
        if self._filling == "standards":
            values, unit = drawing.amounts_in(texts["top"], decimal)
            factor = drawing.factor_of(texts["factor"], decimal)
            contents = drawing.standards(len(sets), values, factor, self._zero.isChecked())
            return list(zip(sets, contents, strict=True)), unit
        names = drawing.names_in(texts["names"], len(sets))
        names = names or drawing.free_names(
            self._map, self._wells, _STEMS[self._filling], len(sets)
        )
        if self._filling == "QCs":
            values, unit = drawing.amounts_in(texts["nominal"], decimal)
            contents = drawing.quality_controls(names, values)
        elif self._filling == "controls":
            contents = [WellContents("Control", name) for name in names]
        else:
            dilution = drawing.factor_of(texts["dilution"], decimal)
            contents = [WellContents("Unknown", name, dilution=dilution) for name in names]
        return list(zip(sets, contents, strict=True)), unit

    def _preview(self) -> None:
        self._problem.show_note(None)
        try:
            described, _ = self._described()
        except CurvefitError:  # it is still being typed
            described = []
        texts = [
            f"{wells[0].name}: {own.name if own.conc is None else brief(own.conc, 4)}"
            for wells, own in described
        ]
        shown = [*texts[:2], "…", texts[-1]] if len(texts) > 3 else texts
        self._summary.setText(", ".join(text.replace(": ", ":\u00a0") for text in shown))

    def _accept(self) -> None:
        try:
            described, unit = self._described()
        except CurvefitError as error:
            self._problem.show_note(Note(str(error), "error"))
            return
        contents = {well: own for wells, own in described for well in wells}
        self.accepted.emit(self._filling, contents, unit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._accept()
        elif event.key() == Qt.Key.Key_Escape:
            self.closed.emit()
        else:
            super().keyPressEvent(event)


def _in_words(replicates: Replicates) -> str:
    if replicates.number == 1:
        return "None"
    return f"{replicates.number}, {'side by side' if replicates.side_by_side else 'in a column'}"
