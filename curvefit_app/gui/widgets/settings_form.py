"""The control for a declared setting, and the form that lists such controls."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.widgets.basics import Picker, column, holding, named, plain, row
from curvefit_app.gui.widgets.binding import Binder, TextBox, Write, quietly
from curvefit_app.gui.widgets.search_picker import SearchPicker
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.choices import columns_offered, with_value
from curvefit_app.project.settings import SETTINGS
from curvefit_app.setting import Panel, Setting

_TYPING_PAUSE_MS = 400


class SettingsForm(QWidget):
    """Labelled rows, each hidden while it does not apply."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller, self.bind = controller, Binder(controller)
        self.after_fits = Binder(controller, after_fits=True)
        self._added: set[str] = set()
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setVerticalSpacing(7)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(
        self,
        label: str,
        field: QWidget,
        when: Callable[[Analysis], object] | None = None,
        bind: Binder | None = None,
    ) -> None:
        """With no label, the field takes the whole width."""
        if label:
            self._rows.addRow(plain(label), field)
        else:
            self._rows.addRow(field)
        place = self._rows.rowCount() - 1

        def show(analysis: Analysis) -> None:
            if (wanted := when is None or bool(when(analysis))) != self._rows.isRowVisible(place):
                self._rows.setRowVisible(place, wanted)

        if when:
            (bind or self.bind).follow(show)

    def add_setting(
        self, key: str, write: Write | None = None, control: QWidget | None = None
    ) -> None:
        """Add one setting here. `write` is for one whose change must change others too."""
        setting = SETTINGS[key]
        self._added.add(key)
        control = control or control_for(self.bind, key, write)
        label = "" if _is_switch(setting) else setting.caption or setting.label
        if setting.kind is str and isinstance(control, TextBox):  # text needs the whole width
            label, control = "", holding(column(plain(label), control, gap=3))
        self.add(label, control, partial(is_shown, setting))

    def add_remaining(self, panel: Panel, but: Collection[str] = ()) -> None:
        """Add the panel's settings that were not added by name, with the tick boxes first."""
        own = [setting for setting in SETTINGS.values() if setting.panel == panel]
        for setting in sorted(own, key=lambda setting: not _is_switch(setting)):
            if setting.key not in self._added and setting.key not in but:
                self.add_setting(setting.key)


def is_shown(setting: Setting, analysis: Analysis) -> bool:
    """Whether the setting's control belongs in the window at present."""
    if not setting.applies(analysis.settings):
        return False
    if not setting.default and setting.value_in(analysis.settings) != setting.default:
        return True  # what has been turned on must not act unseen
    if setting.column in ("spare", "spare numbers") and not columns_offered(analysis, setting):
        return False
    return setting.offered is None or bool(setting.offered(analysis))


def _is_switch(setting: Setting) -> bool:
    return setting.kind is bool and not setting.choices


def control_for(bind: Binder, key: str, write: Write | None = None) -> Any:
    """The control that suits the setting's type."""
    setting = SETTINGS[key]
    write = write or (lambda analysis, value: with_value(analysis, key, value))
    if setting.choices or setting.column:
        return _list(bind, setting, write)
    if setting.kind is bool:
        return bind.switch(
            *_names(setting),
            lambda analysis: setting.value_in(analysis.settings) != setting.inverted,
            lambda analysis, ticked: write(analysis, ticked != setting.inverted),
        )
    return {int: _spin_box, float: _number_box, str: _text_box}[setting.kind](bind, setting, write)


def _names(setting: Setting) -> tuple[str, str, str]:
    return setting.key, setting.label, setting.tip


def _list(bind: Binder, setting: Setting, write: Write) -> Picker:
    nothing = {None: setting.empty} if setting.optional and setting.empty else {}

    def items(analysis: Analysis) -> list[tuple[object, str]]:
        choices = columns_offered(analysis, setting) if setting.column else setting.choices
        return [*nothing.items(), *choices.items()]

    kind = SearchPicker if setting.column else Picker
    return bind.choice(
        *_names(setting), items, lambda analysis: setting.value_in(analysis.settings), write, kind
    )


def _number_box(bind: Binder, setting: Setting, write: Write) -> QWidget:
    def read(analysis: Analysis) -> float | None:
        value: float | None = setting.value_in(analysis.settings)
        return 100 * value if setting.percent and value else value

    def write_typed(analysis: Analysis, typed: float | None) -> Analysis:
        if setting.percent and (typed := setting.in_percent().checked(typed)):
            typed = round(typed / 100, 12)
        return write(analysis, typed)

    empty = setting.empty if setting.optional else ""
    return bind.number(*_names(setting), read, write_typed, empty)


def _text_box(bind: Binder, setting: Setting, write: Write) -> QWidget:
    """The text is checked at every key, and takes effect when the typing pauses."""
    box = TextBox(bind.controller, *_names(setting), write, grows=True)
    pause = QTimer(box, singleShot=True, interval=_TYPING_PAUSE_MS)
    pause.timeout.connect(lambda: box.commit(gesture=setting.key) if box.isVisible() else None)
    box.line.textEdited.connect(lambda: pause.start() if box.check() else pause.stop())
    bind.follow(lambda analysis: box.show_text(setting.value_in(analysis.settings) or ""))
    return box


def _spin_box(bind: Binder, setting: Setting, write: Write) -> QWidget:
    """With `auto`, it also has a slider and an Auto box, under which it shows the fit's choice."""
    controller, (key, label, tip) = bind.controller, _names(setting)
    spin = named(QSpinBox(minimum=int(setting.low), maximum=int(setting.high)), key, label, tip)
    spin.setKeyboardTracking(False)
    controls: list[QWidget] = [spin]

    def edit(value: int) -> None:
        controller.edit(label, lambda analysis: write(analysis, value))

    def show() -> None:
        value = setting.value_in(controller.analysis.settings)
        if value == "auto":  # the solution gives what was chosen under the setting's name
            fits = controller.outcome.fitted if controller.outcome else []
            value = getattr(fits[0][1].solution, setting.name, None) if fits else None
        if value is not None:
            for control in controls:
                quietly(control, int(value))

    spin.valueChanged.connect(edit)
    controller.changed.connect(show)
    show()
    if not setting.auto:
        return spin
    controller.fitted.connect(show)
    slider = bind.slider(f"{key}_slider", label, tip, spin.maximum())
    slider.setMinimum(spin.minimum())
    slider.valueChanged.connect(edit)
    controls.append(slider)
    auto = bind.switch(
        f"{key}_auto",
        "Auto",
        "Choose the simplest one that predicts as well as any.",
        read=lambda analysis: setting.value_in(analysis.settings) == "auto",
        write=lambda analysis, on: write(analysis, "auto" if on else spin.value()),
    )
    top = row(spin, auto)
    top.setStretch(0, 1)
    return holding(column(top, slider, gap=3))
