"""The rows below y that make the response: a reference, an internal standard and two controls."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QToolButton, QWidget

from curvefit_app.analysis.response.baselines import possible_controls
from curvefit_app.gui.widgets.basics import button, holding, literal, named, plain, row
from curvefit_app.gui.widgets.settings_form import SettingsForm
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import name_of
from curvefit_app.project.editing.choices import with_value
from curvefit_app.project.editing.response_columns import (
    obvious_references,
    obvious_standards,
    spare_readings,
)
from curvefit_app.project.settings import SETTINGS
from curvefit_app.tables.table import ColumnId

_Columns = tuple[ColumnId, ...]
_OBVIOUS = {"subtract": obvious_references, "divide_by": obvious_standards}


def corrections_toggle(form: SettingsForm) -> QToolButton:
    """The button beside y that shows both corrections, where no heading suggests them."""
    tip = "Subtract a reference from y, or divide y by an internal standard."
    toggle = named(QToolButton(autoRaise=True), "show_corrections", "Correct y", tip)
    toggle.setText("− ÷")
    toggle.setCheckable(True)
    toggle.toggled.connect(lambda: form.controller.changed.emit())
    form.controller.opened.connect(lambda: toggle.setChecked(False))

    def show(analysis: Analysis) -> None:
        is_all_shown = all(_is_called_for(key, analysis) for key in _OBVIOUS)
        toggle.setHidden(is_all_shown or not spare_readings(analysis))

    form.bind.follow(show)
    return toggle


def add_corrections(form: SettingsForm, toggle: QToolButton) -> None:
    """Minus and Divide by, each shown if in use, suggested by a heading or asked for."""

    def is_needed(key: str, analysis: Analysis) -> bool:
        is_asked_for = toggle.isChecked() and bool(spare_readings(analysis))
        return is_asked_for or _is_called_for(key, analysis)

    for key, obvious in _OBVIOUS.items():
        form.add(SETTINGS[key].caption, _correction(form, key, obvious), partial(is_needed, key))


def _is_called_for(key: str, analysis: Analysis) -> bool:
    return bool(SETTINGS[key].value_in(analysis.settings) or _OBVIOUS[key](analysis))


def _with_response(key: str, analysis: Analysis, value: object) -> Analysis:
    """A zoom on the old response would show nothing of the new."""
    return with_value(analysis, key, value).with_view(y_limits=None)


def _correction(form: SettingsForm, key: str, obvious: Callable[[Analysis], _Columns]) -> QWidget:
    """A list of columns, and a button for the one that the headings point to."""
    setting, write = SETTINGS[key], partial(_with_response, key)

    def chosen(analysis: Analysis) -> _Columns:
        columns: _Columns = setting.value_in(analysis.settings)
        return columns

    def label(analysis: Analysis, columns: _Columns) -> str:
        return ", ".join(name_of(analysis.table, id) for id in columns) or "None"

    def items(analysis: Analysis) -> list[tuple[object, str]]:
        singles = ((column.id,) for column in spare_readings(analysis))
        choices = dict.fromkeys([(), obvious(analysis), *singles, chosen(analysis)])
        return [(columns, label(analysis, columns)) for columns in choices]

    def accept() -> None:
        form.controller.edit(setting.label, lambda analysis: write(analysis, obvious(analysis)))

    def show(analysis: Analysis) -> None:
        columns = () if chosen(analysis) else obvious(analysis)
        name = label(analysis, columns)[:24] if len(columns) == 1 else "each one's own"
        offer.setText(literal(f"Use {name}"))
        offer.setHidden(not columns)

    picker = form.bind.choice(key, setting.label, setting.tip, items, chosen, write)
    offer = button(f"{key}_offer", f"Use the {setting.label.lower()}", setting.tip, accept)
    layout = row(picker, offer)
    layout.setStretch(0, 1)
    field = holding(layout)
    form.bind.follow(show)
    return field


def add_controls(form: SettingsForm) -> None:
    """The 0% and 100% lists, shown only if some group or sample could be a control."""
    controller = form.controller

    def candidates() -> tuple[str, ...]:
        return possible_controls(controller.outcome.samples) if controller.outcome else ()

    def items(key: str, analysis: Analysis) -> list[tuple[object, str]]:
        names = dict.fromkeys([None, *candidates(), SETTINGS[key].value_in(analysis.settings)])
        return [(name, name or "None") for name in names]

    def read(key: str, analysis: Analysis) -> object:
        return SETTINGS[key].value_in(analysis.settings)

    def is_needed(analysis: Analysis) -> bool:
        rule = analysis.settings.response
        return bool(rule.zero or rule.hundred or candidates())

    zero, hundred = (
        form.after_fits.choice(
            key,
            SETTINGS[key].label,
            SETTINGS[key].tip,
            partial(items, key),
            partial(read, key),
            partial(_with_response, key),
        )
        for key in ("zero", "hundred")
    )
    layout = row(zero, plain("100%"), hundred)
    layout.setStretch(0, 1)
    layout.setStretch(2, 1)
    form.add("0%", holding(layout), is_needed, form.after_fits)
