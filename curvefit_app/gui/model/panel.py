"""The right of the window: model, weights and penalty, and what the fit has to say."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from curvefit_app.fitting.catalogue import BASES
from curvefit_app.fitting.weights import WEIGHTINGS
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.form import Form
from curvefit_app.gui.model.advice import Advice
from curvefit_app.gui.model.kinds import add_keeping, add_model
from curvefit_app.gui.model.options import add_options
from curvefit_app.gui.model.parameters import add_parameters
from curvefit_app.gui.model.penalty import add_penalty, add_penalty_switches
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.widgets import column, fold, holding, row
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.choices import numeric_columns, with_weights
from curvefit_app.project.limited import with_level, with_range_end

_CENTRING = {None: "Automatic", True: "x − x₀ (centred)", False: "x"}


class ModelPanel(QScrollArea):
    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(widgetResizable=True)
        self.setMinimumWidth(250)
        self.setFrameShape(self.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        form = Form(controller)
        add_model(form, preferences)
        add_options(form)
        add_parameters(form)
        add_keeping(form, preferences)
        _add_weights(form)
        add_penalty(form)
        more = Form(controller)
        _add_more(more)
        toggle = fold("more_options", "More options", "Settings that few fits need.", more)
        parts = form, row(toggle, None), more, Advice(controller), None
        self.setWidget(holding(column(*parts, margin=8, gap=8)))


def _add_weights(form: Form) -> None:
    bind = form.bind

    def kind(analysis: Analysis) -> str:
        return analysis.settings.fit.weighting.kind

    form.add(
        "Weights",
        bind.choice(
            "weights", "Weights",
            "Give noisier points less say: 1/x² suits scatter that grows in step with x.",
            lambda _: WEIGHTINGS.items(), kind, with_weights,
        ),
    )  # fmt: skip
    form.add(
        "Column",
        bind.choice(
            "weight_column", "Weights' column", "The column that holds each row's weight or SD.",
            lambda p: numeric_columns(p.table).items(),
            lambda p: p.settings.fit.weighting.column,
            lambda p, name: p.with_weighting(column=name),
        ),
        lambda p: kind(p) in ("column", "sigma"),
    )  # fmt: skip
    form.add(
        "",
        bind.switch(
            "absolute_sigma", "Trust these SDs (absolute σ)",
            "Take the errors from the SDs alone, and test the fit against them with χ².",
            lambda p: p.settings.fit.weighting.absolute_sigma,
            lambda p, on: p.with_weighting(absolute_sigma=on),
        ),
        lambda p: kind(p) == "sigma",
    )  # fmt: skip


def _add_more(form: Form) -> None:
    bind = form.bind
    form.add(
        "",
        bind.switch(
            "through_origin", "Through the origin", "Leave out the intercept, b0.",
            lambda p: not p.settings.fit.model.intercept,
            lambda p, on: p.with_model(intercept=not on),
        ),
        lambda p: p.settings.fit.model.kind in BASES,
    )  # fmt: skip
    form.add(
        "",
        bind.switch(
            "robust", "Robust fit", "Give points that lie far from the curve little or no weight.",
            lambda p: p.settings.fit.robust, lambda p, on: p.with_fit(robust=on),
        ),
    )  # fmt: skip
    form.add(
        "",
        bind.switch(
            "subtract_blank", "Subtract blank",
            "Take the mean reading at x = 0 off every reading, and leave the blanks out.",
            lambda p: p.settings.response.subtract_blank,
            lambda p, on: p.with_settings(subtract_blank=on),
        ),
        lambda p: len(p.settings.columns.x) == 1 or p.settings.response.subtract_blank,
    )  # fmt: skip
    form.add(
        "",
        bind.switch(
            "measured_y", "Weights from the measured y",
            "Match software that weights by the readings; the fitted y gives less bias.",
            lambda p: p.settings.fit.weighting.measured_y,
            lambda p, on: p.with_weighting(measured_y=on),
        ),
        lambda p: p.settings.fit.weighting.kind in ("1/y", "1/y^2"),
    )  # fmt: skip
    add_penalty_switches(form)
    form.add(
        "Powers of",
        bind.choice(
            "centre", "Powers of", "Centring on the middle of the range keeps the terms distinct.",
            lambda _: _CENTRING.items(), lambda p: p.settings.fit.model.centre,
            lambda p, centre: p.with_model(centre=centre),
        ),
        lambda p: p.settings.fit.model.kind == "polynomial",
    )  # fmt: skip
    form.add(
        "Confidence, %",
        bind.number(
            "level", "Confidence level", "The level of every interval and band.",
            lambda p: 100 * p.settings.fit.level, with_level,
        ),
    )  # fmt: skip
    for end, (name, label) in enumerate((("x_from", "Lowest x"), ("x_to", "Highest x"))):
        form.add(
            label,
            bind.number(
                name, label, "Points beyond this are left out of the fit.",
                lambda p, end=end: p.settings.rows.x_range[end],  # type: ignore[misc]
                lambda p, value, end=end: with_range_end(p, end, value),  # type: ignore[misc]
                "no limit",
            ),
        )  # fmt: skip
