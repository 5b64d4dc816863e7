"""One axis: its title, limits, scale and direction."""

import math

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.styling.live_dialog import LiveDialog
from curvefit_app.gui.widgets.basics import named, plain, row
from curvefit_app.gui.widgets.binding import number_text
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.view_edits import AxisName, with_ends, with_log
from curvefit_app.tables.values.typed import optional_number


class AxisDialog(LiveDialog):
    def __init__(self, controller: Controller, parent: QWidget, axis: AxisName) -> None:
        super().__init__(controller, parent, "axis_dialog", f"{axis} axis")
        self._axis, view = axis, controller.analysis.view
        title = self.add_words("axis_title", "Title", lambda text: self._set("title", text or None))
        title.setText(getattr(view, f"{axis}_title") or "")
        title.setPlaceholderText("From the column's name")
        self._ends = [
            named(QLineEdit(placeholderText="Automatic"), f"axis_{name}", f"{name.title()} value")
            for name in ("lowest", "highest")
        ]
        self.form.addRow("Limits", row(self._ends[0], plain("to"), self._ends[1]))
        log = named(QCheckBox("Logarithmic"), "axis_log", "Logarithmic")
        log.setChecked(getattr(view, f"log_{axis}"))
        log.toggled.connect(self._set_log)
        turned = named(QCheckBox("Reversed"), "axis_reversed", "Reversed", "From high to low.")
        turned.setChecked(getattr(view, f"{axis}_reversed"))
        turned.toggled.connect(lambda on: self._set("reversed", on))
        self.form.addRow("Scale", row(log, turned, None, gap=16))
        self._shown: list[str] = []
        self._show_ends()
        for line in self._ends:
            line.editingFinished.connect(self.finish_typing)

    def _show_ends(self) -> None:
        view = self.controller.analysis.view
        ends, zoom = (getattr(view, f"{self._axis}_{part}") for part in ("ends", "limits"))
        if zoom and 0 < (length := zoom[1] - zoom[0]) < math.inf:
            # With about the digits that a pixel can tell. A small end of a log axis needs its own.
            sizes = (min(length, abs(end) or length) for end in zoom)
            digits = (2 - math.floor(math.log10(size)) for size in sizes)
            ends = tuple(map(round, zoom, digits))
        self._shown = [number_text(end) for end in ends]
        for line, text in zip(self._ends, self._shown, strict=True):
            line.setText(text)
            line.setCursorPosition(0)

    def _set(self, part: str, value: object) -> None:
        self.change(lambda analysis: analysis.with_view(**{f"{self._axis}_{part}": value}))

    def _set_log(self, on: bool) -> None:
        is_half_typed = not self.finish_typing()  # such as 0, which the other scale may allow
        self.change(lambda analysis: with_log(analysis, self._axis, on))
        if is_half_typed:
            self.finish_typing()
        else:
            self._show_ends()

    def finish_typing(self) -> bool:
        texts = [line.text() for line in self._ends]

        def limited(analysis: Analysis) -> Analysis:
            if texts == self._shown:
                return analysis
            low, high = (optional_number(text, analysis.source.decimal) for text in texts)
            return with_ends(analysis, self._axis, (low, high))

        # A dialog that is closing loses its focus too, and must not type after Cancel.
        if is_allowed := self.isVisible() and self.change(limited):
            self._shown = texts
        return is_allowed
