"""The choices about how the plot looks. The window puts them in its toolbar and menus."""

from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.widgets.basics import action, holding, plain, row
from curvefit_app.gui.widgets.binding import Binder
from curvefit_app.gui.widgets.prompts import ask_texts
from curvefit_app.presentation.plot.scripts import HINT
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import name_of
from curvefit_app.project.editing.view_edits import AxisName, plot_mode, with_log

_SWITCHES = {
    "confidence_band": ("Confidence band", "Shade where the true curve probably lies."),
    "prediction_band": ("Prediction band", "Shade where one new reading would probably fall."),
    "log_x": ("Log x", "Give x a logarithmic axis; the fit does not change."),
    "log_y": ("Log y", "Give y a logarithmic axis; the fit does not change."),
    "residuals": ("Residuals", "Show each point's distance from the curve under the plot."),
    "control_lines": ("Mean and SD lines", "Draw the mean of y, with ±2 and ±3 SD, for a trend."),
    "legend": ("Legend", "Name the curves when there are several."),
    "grid": ("Grid of curves", "Give each curve a small plot, in its well's place if it is one."),
    "equation": ("Equation on the plot", "Write the equation on the plot and its exports."),
}
_LOG_AXES: dict[str, AxisName] = {"log_x": "x", "log_y": "y"}


class ViewActions(QObject):
    def __init__(self, controller: Controller, plot: QWidget) -> None:
        super().__init__(plot)
        self._controller, self._plot, bind = controller, plot, Binder(controller)
        self.each = {name: self._switch(bind, name) for name in _SWITCHES}
        self.each |= {f"{kind}_bars": self._bars(bind, kind) for kind in ("sd", "sem")}
        controller.fitted.connect(self._offer)
        self.titles = action(
            self, "titles", "Titles…", "Type the titles of the plot and its axes.", self._ask_titles
        )
        self.reset = action(
            self,
            "reset_zoom",
            "Reset zoom",
            "Show the whole plot again.",
            lambda: self._change("Reset zoom", x_limits=None, y_limits=None),
            "Ctrl+0",
        )
        bind.follow(lambda a: self.reset.setEnabled(bool(a.view.x_limits or a.view.y_limits)))
        view = bind.choice(
            "several_inputs",
            "Plot",
            "How to show a fit that has several inputs.",
            _views,
            lambda a: plot_mode(a.view, len(a.settings.columns.x)),
            lambda a, value: a.with_view(
                several_inputs=value[0], slice_input=value[1], x_limits=None, y_limits=None
            ),
        )
        view.setMinimumContentsLength(26)
        self.views = holding(row(None, plain("Show"), view, margin=4))
        bind.follow(lambda analysis: self.views.setHidden(len(analysis.settings.columns.x) < 2))

    def _switch(self, bind: Binder, name: str) -> QAction:
        label, tip = _SWITCHES[name]
        switch = action(self, f"show_{name}", label, tip)

        def switched(on: bool) -> None:
            if name in _LOG_AXES:
                self._controller.edit(label, lambda a: with_log(a, _LOG_AXES[name], on))
            else:
                self._change(label, **{name: on})

        switch.triggered.connect(switched)
        bind.follow(lambda analysis: switch.setChecked(getattr(analysis.view, name)))
        return switch

    def _bars(self, bind: Binder, kind: str) -> QAction:
        label = f"Mean ± {kind.upper()}"
        tip = "Show replicates as their mean with a bar; the fit still uses each of them."
        switch = action(self, f"show_mean_{kind}", label, tip)
        switch.triggered.connect(lambda on: self._change(label, error_bars=kind if on else "none"))
        bind.follow(lambda analysis: switch.setChecked(analysis.view.error_bars == kind))
        return switch

    def _offer(self) -> None:
        outcome = self._controller.outcome
        self.each["grid"].setVisible(bool(outcome and len(outcome.results) > 1 == len(outcome.x)))

    def _change(self, text: str, **changes: Any) -> None:
        self._controller.edit(text, lambda analysis: analysis.with_view(**changes))

    def _ask_titles(self) -> None:
        view = self._controller.analysis.view
        ask_texts(
            self._plot,
            "Titles",
            {"Title": view.title, "x axis": view.x_title or "", "y axis": view.y_title or ""},
            lambda title, x, y: self._change(
                "Titles", title=title, x_title=x or None, y_title=y or None
            ),
            f"An axis that is left empty takes its column's name. {HINT}",
        )


def _views(analysis: Analysis) -> list[tuple[object, str]]:
    inputs = analysis.settings.columns.x
    views: list[tuple[object, str]] = [(("observed", 0), "Observed against predicted")]
    if len(inputs) == 2:
        views.append((("contour", 0), "Contour map"))
    return views + [
        (("slice", i), f"Slice along {name_of(analysis.table, x)}") for i, x in enumerate(inputs)
    ]
