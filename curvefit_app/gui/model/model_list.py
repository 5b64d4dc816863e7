"""The list of models, with the formulas that the user has kept."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import MODELS, options_of
from curvefit_app.fitting.curves import formula_of
from curvefit_app.fitting.formula import parse, render
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.widgets import icons
from curvefit_app.gui.widgets.basics import Picker, as_tip, button, plain
from curvefit_app.gui.widgets.prompts import ask_texts
from curvefit_app.gui.widgets.settings_form import SettingsForm
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.choices import with_model_kind, with_option
from curvefit_app.project.settings import SETTINGS


def _kept_name(preferences: Preferences, analysis: Analysis) -> str | None:
    model = analysis.settings.fit.model
    text = formula_of(model) if model.kind == "formula" else None
    return next((name for name, own in preferences.now.formulas.items() if own == text), None)


def add_model_list(form: SettingsForm, preferences: Preferences) -> Picker:
    """A value in the list is a kind, or the name of a kept formula in a tuple."""

    def items(_: Analysis) -> list[tuple[object, str]]:
        kept = [((name,), name) for name in preferences.now.formulas]
        return [*((kind, entry.label) for kind, entry in MODELS.items()), *kept]

    def read(analysis: Analysis) -> object:
        name = _kept_name(preferences, analysis)
        return (name,) if name else analysis.settings.fit.model.kind

    def write(analysis: Analysis, value: str | tuple[str]) -> Analysis:
        if isinstance(value, str):
            return with_model_kind(analysis, value)
        analysis = analysis.with_model(kind="formula", parameters=())
        return with_option(analysis, "formula", preferences.now.formulas[value[0]])

    setting = SETTINGS["model"]
    picker = form.bind.choice(setting.key, setting.label, setting.tip, items, read, write)
    picker.opening.connect(lambda: _illustrate(picker))
    equation = plain(muted=True, wrap=True)
    equation.setObjectName("model_equation")
    equation.setMinimumWidth(60)
    form.add_setting("model", control=picker)
    form.add("", equation, lambda analysis: analysis.settings.fit.model.kind in CURVES)
    form.bind.follow(lambda analysis: equation.setText(_equation(analysis)))
    return picker


def add_keep_button(form: SettingsForm, preferences: Preferences) -> None:
    kept_name = partial(_kept_name, preferences)

    def keep(name: str) -> None:
        if not name.strip():
            raise CurvefitError("The formula needs a name.")
        text = formula_of(form.controller.analysis.settings.fit.model)
        store(preferences.now.formulas | {name.strip(): text or ""})

    def store(formulas: dict[str, str]) -> None:
        preferences.keep(formulas=formulas)
        form.controller.changed.emit()

    def press() -> None:
        if name := kept_name(form.controller.analysis):
            store({key: text for key, text in preferences.now.formulas.items() if key != name})
        else:
            ask_texts(form, "Keep formula", {"Name": ""}, keep, "It will be in the Model list.")

    keeper = button(
        "keep_formula", "Keep formula…", "Keep it in the Model list, or drop it.", press
    )
    form.add("", keeper, lambda analysis: analysis.settings.fit.model.kind == "formula")
    form.bind.follow(
        lambda a: keeper.setText("Forget formula" if kept_name(a) else "Keep formula…")
    )


def _equation(analysis: Analysis) -> str:
    model = analysis.settings.fit.model
    with suppress(CurvefitError):
        if model.kind in CURVES and "peaks" in options_of(model):  # alike for any number of them
            one = CURVES[model.kind].formula({"baseline": "none"})
            return f"peak = {render(parse(one), 'text')}"
        if model.kind in CURVES and (text := formula_of(model)):
            return f"y = {render(parse(text), 'text')}"
    return ""


def _illustrate(picker: Picker) -> None:
    """Add icons and tips when the list is first opened, so as not to delay the window."""
    if picker.itemData(0, Qt.ItemDataRole.ToolTipRole):
        return
    for place, (kind, entry) in enumerate(MODELS.items()):
        tip = entry.tip
        if curve := CURVES.get(kind):
            picker.setItemIcon(place, icons.thumbnail(curve.thumbnail()[1].tolist()))
            tip += f"\ny = {render(parse(curve.formula({})), 'text')}"
        picker.setItemData(place, as_tip(tip), Qt.ItemDataRole.ToolTipRole)
