"""The right of the window: model, weights and penalty, and what the fit has to say."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from curvefit_app.fitting.catalogue import MODEL_OPTIONS
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.model.advice import Advice
from curvefit_app.gui.model.model_list import add_keep_button, add_model_list
from curvefit_app.gui.model.parameters import add_parameters
from curvefit_app.gui.model.peak_places import add_peak_places
from curvefit_app.gui.model.sharing import add_sharing
from curvefit_app.gui.model.strength import StrengthControl
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.widgets.basics import column, fold, holding, row
from curvefit_app.gui.widgets.binding import TextBox, Write
from curvefit_app.gui.widgets.settings_form import SettingsForm, control_for
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.choices import (
    with_option,
    with_penalty_kind,
    with_range,
    with_weights,
)
from curvefit_app.project.settings import SETTINGS


class ModelPanel(QScrollArea):
    """Settings are named here only to fix their order, or to give them special handling."""

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(widgetResizable=True)
        self.setMinimumWidth(250)
        self.setFrameShape(self.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

        form = SettingsForm(controller)
        models = add_model_list(form, preferences)
        typed = "formula", "terms"
        for name in MODEL_OPTIONS:
            if name not in typed:
                form.add_setting(name, _option_writer(name))
        add_sharing(form)
        form.add_setting("weights", with_weights)
        for key in ("weight_column", "y_sigma", "x_sigma_column", "x_sigma", "absolute_sigma"):
            form.add_setting(key)
        form.add_setting("penalty", with_penalty_kind)
        form.add_setting("lambda", control=StrengthControl(form.bind))
        form.add_remaining("model", but=typed)
        # What grows with a formula comes last, so that the other controls stay where they are.
        editors = {name: control_for(form.bind, name, _option_writer(name)) for name in typed}
        for name, editor in editors.items():
            form.add_setting(name, control=editor)
        add_keep_button(form, preferences)
        add_peak_places(form)
        add_parameters(form)
        models.activated.connect(lambda: _start_typing(editors.get(str(models.value))))

        more = SettingsForm(controller)
        more.add_setting("through_origin")
        more.add_setting("robust")
        more.add_remaining("more")
        _add_range_end(more, 0, "x_from", "Lowest x")
        _add_range_end(more, 1, "x_to", "Highest x")

        toggle = fold("more_options", "More options", "Settings that few fits need.", more)
        parts = form, row(toggle, None), more, Advice(controller), None
        self.setWidget(holding(column(*parts, margin=8, gap=8)))


def _start_typing(editor: TextBox | None) -> None:
    """Keys would otherwise go on to the list, and pick another model."""
    if editor:
        editor.setFocus()
        editor.line.selectAll()


def _option_writer(name: str) -> Write:
    return lambda analysis, value: with_option(analysis, name, value)


def _add_range_end(form: SettingsForm, end: int, name: str, label: str) -> None:
    def read(analysis: Analysis) -> float | None:
        return analysis.settings.rows.x_range[end]

    def write(analysis: Analysis, value: float | None) -> Analysis:
        ends = list(analysis.settings.rows.x_range)
        ends[end] = value
        return with_range(analysis, *ends)

    form.add(label, form.bind.number(name, label, SETTINGS["x_range"].tip, read, write, "no limit"))
