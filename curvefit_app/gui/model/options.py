"""A control for each option of each model, made from the option's own record."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSpinBox, QWidget

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import MODELS, checked
from curvefit_app.fitting.formula import parse_terms
from curvefit_app.fitting.solution import input_names
from curvefit_app.fitting.spec import Value
from curvefit_app.gui.form import Entry, Form, quietly
from curvefit_app.gui.widgets import column, holding, named, row
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.choices import with_option
from curvefit_app.setting import Setting

_TYPING_PAUSE_MS = 400


def add_options(form: Form) -> None:
    for option in dict.fromkeys(o for entry in MODELS.values() for o in entry.options):
        typed = option.kind is str and not option.choices
        add = form.add_wide if typed else form.add
        add(option.label, _control(form, option), partial(_applies, option))


def _applies(option: Setting, analysis: Analysis) -> bool:
    entry = MODELS.get(analysis.settings.fit.model.kind)
    return entry is not None and option in entry.options


def _value(option: Setting, analysis: Analysis) -> Value:
    value = analysis.settings.fit.model.options.get(option.name)
    try:
        return checked(option, value)
    except CurvefitError:  # another model's option of the same name
        return checked(option, None)


def _write(option: Setting, analysis: Analysis, value: Value) -> Analysis:
    if option.name == "terms":
        parse_terms(str(value), input_names(len(analysis.settings.columns.x)))
    return with_option(analysis, option.name, checked(option, value))


def _control(form: Form, option: Setting) -> QWidget:
    about = option.name, option.label, option.tip
    read, write = partial(_value, option), partial(_write, option)
    if option.choices:
        items = [(choice, choice.capitalize()) for choice in option.choices]
        return form.bind.choice(*about, lambda _: items, read, write)
    if option.kind is float:
        return form.bind.number(*about, read, write, "automatic")
    return _count(form, option) if option.kind is int else _text(form, option)


def _text(form: Form, option: Setting) -> Entry:
    """It is checked at every key, and fitted when the typing pauses."""
    entry = Entry(form.controller, option.name, option.label, option.tip, partial(_write, option))
    pause = QTimer(entry, singleShot=True, interval=_TYPING_PAUSE_MS)
    pause.timeout.connect(lambda: entry.commit(gesture=option.name) if entry.isVisible() else None)
    entry.line.textEdited.connect(lambda: pause.start() if entry.check() else pause.stop())
    form.bind.follow(lambda analysis: entry.show_text(str(_value(option, analysis))))
    return entry


def _count(form: Form, option: Setting) -> QWidget:
    controller = form.controller
    spin = named(QSpinBox(), option.name, option.label, option.tip)
    spin.setKeyboardTracking(False)
    spin.setRange(int(option.low), int(option.high))
    controls: list[QWidget] = [spin]

    def edit(value: int) -> None:
        controller.edit(option.label, lambda analysis: _write(option, analysis, value))

    def show() -> None:
        """Under Auto, the degree that was chosen."""
        value, outcome = _value(option, controller.analysis), controller.outcome
        if value == "auto":
            value = outcome.fitted[0][1].solution.degree if outcome and outcome.fitted else None
        for control in controls if value is not None else ():
            quietly(control, int(value or 0))

    spin.valueChanged.connect(edit)
    controller.changed.connect(show)
    show()
    if not option.auto:
        return spin
    controller.fitted.connect(show)
    slider = form.bind.slider(f"{option.name}_slider", option.label, option.tip, int(option.high))
    slider.valueChanged.connect(edit)
    controls.append(slider)
    auto = form.bind.switch(
        f"{option.name}_auto", "Auto", "Choose the simplest one that predicts as well as any.",
        lambda p: _value(option, p) == "auto",
        lambda p, on: _write(option, p, "auto" if on else spin.value()),
    )  # fmt: skip
    top = row(spin, auto)
    top.setStretch(0, 1)
    return holding(column(top, slider, gap=3))
