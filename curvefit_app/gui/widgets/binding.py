"""Controls that show one value of the analysis each, and edit it through the controller."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSlider, QWidget

from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.widgets.basics import NoteBox, Picker, column, named
from curvefit_app.gui.widgets.growing_line import GrowingLine
from curvefit_app.project.analysis import Analysis
from curvefit_app.tables.values.typed import optional_number

Read = Callable[[Analysis], Any]
Write = Callable[[Analysis, Any], Analysis]


def quietly(control: Any, value: int) -> None:
    """Set a slider, a spin box or a tick box without its signal."""
    with QSignalBlocker(control):
        if isinstance(control, QCheckBox):
            control.setChecked(bool(value))
        elif control.value() != value:
            control.setValue(value)


def number_text(value: float | None) -> str:
    return "" if value is None else f"{value:.12g}"


class Binder:
    """Makes controls that `read` their value from each new analysis, and `write` it back."""

    def __init__(self, controller: Controller, after_fits: bool = False) -> None:
        """`after_fits` is for controls that depend on the outcome too."""
        self.controller, self._after_fits = controller, after_fits

    def follow(self, show: Callable[[Analysis], object]) -> None:
        """Call `show` now and after every change."""
        self.controller.changed.connect(lambda: show(self.controller.analysis))
        if self._after_fits:
            self.controller.fitted.connect(lambda: show(self.controller.analysis))
        show(self.controller.analysis)

    def choice(
        self,
        name: str,
        label: str,
        tip: str,
        items: Callable[[Analysis], Iterable[tuple[object, str]]],
        read: Read,
        write: Write,
        kind: type[Picker] = Picker,
    ) -> Picker:
        control = named(kind(), name, label, tip)

        def show(analysis: Analysis) -> None:
            control.offer(items(analysis))
            control.show_value(read(analysis))

        def pick() -> None:
            value = control.value
            self.controller.edit(label, lambda analysis: write(analysis, value))
            show(self.controller.analysis)

        control.currentIndexChanged.connect(pick)
        self.follow(show)
        return control

    def switch(self, name: str, label: str, tip: str, read: Read, write: Write) -> QCheckBox:
        control = named(QCheckBox(label), name, label, tip)
        control.toggled.connect(lambda on: self.controller.edit(label, lambda a: write(a, on)))
        self.follow(lambda analysis: quietly(control, bool(read(analysis))))
        return control

    def slider(self, name: str, label: str, tip: str, steps: int) -> QSlider:
        """A slider, of which one drag is one step to undo."""
        control = named(QSlider(Qt.Orientation.Horizontal), name, label, tip)
        control.setMaximum(steps)
        control.setPageStep(max(1, steps // 20))
        control.sliderPressed.connect(self.controller.begin_drag)
        control.sliderReleased.connect(self.controller.end_drag)
        return control

    def number(
        self, name: str, label: str, tip: str, read: Read, write: Write, empty: str = ""
    ) -> "TextBox":
        """`write` gets None for an empty box, and may refuse a value."""
        box = TextBox(
            self.controller,
            name,
            label,
            tip,
            lambda analysis, text: write(analysis, optional_number(text, analysis.source.decimal)),
        )
        box.line.setPlaceholderText(empty)
        self.follow(lambda analysis: box.show_text(number_text(read(analysis))))
        return box


class TextBox(QWidget):
    """A line of typed text. What is wrong with it appears just below."""

    def __init__(
        self,
        controller: Controller,
        name: str,
        label: str,
        tip: str,
        write: Write,
        grows: bool = False,
    ):
        super().__init__()
        self._controller, self._write, self._label, self._shown = controller, write, label, ""
        self.line: QLineEdit | GrowingLine = GrowingLine() if grows else QLineEdit()
        named(self.line, name, label, tip)
        self.line.setMinimumWidth(44)
        self.problem = NoteBox(f"{name}_problem")
        self.setLayout(column(self.line, self.problem, gap=3))
        self.setFocusProxy(self.line)
        self.line.editingFinished.connect(self.commit)
        controller.opened.connect(self._forget)

    def _forget(self) -> None:
        self.line.setText(self._shown)
        self.problem.show_note(None)

    def show_text(self, text: str) -> None:
        """Half-typed text stays until the setting itself changes."""
        if text != self._shown:
            self._shown = text
            self.problem.show_note(None)
            if text != self.line.text():
                self.line.setText(text)
                if isinstance(self.line, QLineEdit):
                    self.line.setCursorPosition(0)

    def check(self) -> Analysis | None:
        """The analysis as the text would make it, or None if the text is at fault."""
        text = self.line.text()
        try:
            analysis = self._write(self._controller.analysis, text)
        except CurvefitError as error:
            in_use = f"\nThe results are still for {self._shown[:80]}" if self._shown else ""
            self.problem.show_note(Note(f"{error}{in_use}", "error"))
            return None
        self.problem.show_note(None)
        return analysis

    def commit(self, gesture: object = None) -> None:
        if self.line.text() == self._shown:
            self.problem.show_note(None)
        elif after := self.check():
            self._controller.edit(self._label, lambda _: after, gesture)
