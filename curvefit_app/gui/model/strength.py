"""λ: a box to type in, Auto, and a logarithmic slider whose range suits the data."""

import math

from PySide6.QtWidgets import QWidget

from curvefit_app.gui.widgets.basics import column, row
from curvefit_app.gui.widgets.binding import Binder, TextBox, quietly
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.choices import with_value
from curvefit_app.project.settings import SETTINGS
from curvefit_app.tables.values.typed import optional_number

_STEPS = 1000
_LAMBDA = SETTINGS["lambda"]


def _with_typed(analysis: Analysis, text: str) -> Analysis:
    return with_value(analysis, "lambda", optional_number(text, analysis.source.decimal))


class StrengthControl(QWidget):
    def __init__(self, bind: Binder) -> None:
        super().__init__()
        self._controller = bind.controller
        self._span, self._chosen = (1e-6, 1e3), 1.0  # until a fit gives better ones
        self._box = TextBox(
            bind.controller, "lambda_value", _LAMBDA.label, _LAMBDA.tip, _with_typed
        )
        auto = bind.switch(
            "lambda_auto",
            "Auto",
            "Choose the λ that best predicts points left out in turn.",
            read=lambda analysis: analysis.settings.fit.penalty.strength is None,
            write=lambda analysis, on: with_value(analysis, "lambda", None if on else self._chosen),
        )
        self._slider = bind.slider("lambda", _LAMBDA.label, _LAMBDA.tip, _STEPS)
        self._slider.setSingleStep(_STEPS // 100)
        self._slider.valueChanged.connect(self._moved)
        self.setLayout(column(row(self._box, auto), self._slider, gap=3))
        bind.controller.changed.connect(self._show)
        bind.controller.fitted.connect(self._follow_fit)

    def _strength_at(self, step: int) -> float:
        low, high = map(math.log, self._span)
        return float(f"{math.exp(low + (high - low) * step / _STEPS):.3g}")

    def _moved(self, step: int) -> None:
        self._controller.edit("λ", lambda a: with_value(a, "lambda", self._strength_at(step)))

    def _follow_fit(self) -> None:
        outcome = self._controller.outcome
        fits = outcome.fitted if outcome else []
        if found := [fit.solution.penalised for _, fit in fits if fit.solution.penalised]:
            self._chosen = found[0].strength
            if not self._slider.isSliderDown():
                lows, highs = zip(*(each.useful_range for each in found), strict=True)
                self._span = min(lows), max(highs)
        self._show()

    def _show(self) -> None:
        analysis = self._controller.analysis
        if not _LAMBDA.applies(analysis.settings):
            return
        typed = analysis.settings.fit.penalty.strength
        strength = self._chosen if typed is None else typed
        self._box.show_text(f"{strength:.{3 if typed is None else 12}g}")
        if strength != self._strength_at(self._slider.value()) and not self._slider.isSliderDown():
            low, high = map(math.log, self._span)
            place = (math.log(strength) - low) / (high - low) if strength else 0
            quietly(self._slider, round(_STEPS * min(max(place, 0), 1)))
