"""The penalty, and λ on a logarithmic slider whose range suits the data."""

import math

from PySide6.QtWidgets import QWidget

from curvefit_app.fitting.catalogue import BASES
from curvefit_app.fitting.linear.penalised import PENALTIES
from curvefit_app.gui.form import Entry, Form, quietly
from curvefit_app.gui.widgets import column, row
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.limited import with_share, with_strength
from curvefit_app.tables.values.typed import optional_number

_STEPS = 1000
_TIP = "The strength of the penalty: more gives a smoother curve with smaller coefficients."


def _is_linear(analysis: Analysis) -> bool:
    return analysis.settings.fit.model.kind in BASES


def is_penalised(analysis: Analysis) -> bool:
    return _is_linear(analysis) and analysis.settings.fit.penalty.kind != "none"


class _Strength(QWidget):
    def __init__(self, form: Form) -> None:
        super().__init__()
        self._controller, bind = form.controller, form.bind
        self._span, self._chosen = (1e-6, 1e3), 1.0
        self._entry = Entry(
            form.controller, "lambda_value", "λ", _TIP,
            lambda p, text: with_strength(p, optional_number(text, p.source.decimal)),
        )  # fmt: skip
        auto = bind.switch(
            "lambda_auto", "Auto", "Choose the λ that best predicts points left out in turn.",
            lambda p: p.settings.fit.penalty.strength is None,
            lambda p, on: with_strength(p, None if on else self._chosen),
        )  # fmt: skip
        self._slider = bind.slider("lambda", "λ", _TIP, _STEPS)
        self._slider.setSingleStep(_STEPS // 100)
        self._slider.valueChanged.connect(self._moved)
        self.setLayout(column(row(self._entry, auto), self._slider, gap=3))
        form.controller.changed.connect(self._show)
        form.controller.fitted.connect(self._follow_fit)

    def _strength_at(self, step: int) -> float:
        low, high = map(math.log, self._span)
        return float(f"{math.exp(low + (high - low) * step / _STEPS):.3g}")

    def _moved(self, step: int) -> None:
        self._controller.edit("λ", lambda p: with_strength(p, self._strength_at(step)))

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
        if not is_penalised(analysis):
            return
        typed = analysis.settings.fit.penalty.strength
        strength = self._chosen if typed is None else typed
        self._entry.show_text(f"{strength:.{3 if typed is None else 12}g}")
        if strength != self._strength_at(self._slider.value()) and not self._slider.isSliderDown():
            low, high = map(math.log, self._span)
            place = (math.log(strength) - low) / (high - low) if strength else 0
            quietly(self._slider, round(_STEPS * min(max(place, 0), 1)))


def add_penalty(form: Form) -> None:
    form.add(
        "Regularisation",
        form.bind.choice(
            "penalty", "Regularisation",
            "Hold the coefficients back, so that a flexible curve does not chase the noise.",
            lambda _: ((kind, each.label) for kind, each in PENALTIES.items()),
            lambda p: p.settings.fit.penalty.kind,
            # The same λ means something else under another penalty.
            lambda p, kind: p.with_penalty(kind=kind, strength=None),
        ),
        _is_linear,
    )  # fmt: skip
    form.add("λ", _Strength(form), is_penalised)
    form.add(
        "Lasso share ρ",
        form.bind.number(
            "l1_ratio", "Lasso share ρ", "From 0, like ridge, to 1, the lasso.",
            lambda p: p.settings.fit.penalty.l1_ratio, with_share,
        ),
        lambda p: _is_linear(p) and p.settings.fit.penalty.kind == "elastic-net",
    )  # fmt: skip


def add_penalty_switches(form: Form) -> None:
    form.add(
        "",
        form.bind.switch(
            "scale", "Scale the terms", "Penalise every term alike, whatever its units.",
            lambda p: p.settings.fit.penalty.scale, lambda p, on: p.with_penalty(scale=on),
        ),
        is_penalised,
    )  # fmt: skip
    form.add(
        "",
        form.bind.switch(
            "penalise_intercept", "Penalise the intercept", "Pull b0 towards zero as well.",
            lambda p: p.settings.fit.penalty.penalise_intercept,
            lambda p, on: p.with_penalty(penalise_intercept=on),
        ),
        lambda p: is_penalised(p) and p.settings.fit.model.intercept,
    )  # fmt: skip
