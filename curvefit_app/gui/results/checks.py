"""The Checks tab: what the residuals show, as advice, plots and tables."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from curvefit_app.analysis.diagnosis.advice import Finding
from curvefit_app.analysis.diagnosis.residuals import diagnose
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.graph import Graph
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets.basics import button, column, holding, literal, row
from curvefit_app.presentation.plot.charts import residual_chart
from curvefit_app.presentation.sheets import diagnostic_sheets

_PLOTS = {
    "fitted": "Residuals by fitted value",
    "x": "Residuals by x",
    "order": "Residuals in row order",
    "normal": "Normal quantiles",
    "influence": "Influence",
}
_SHEETS = {diagnostic_sheets.diagnostics: "Each point", diagnostic_sheets.tests: "Tests"}


class ChecksTab(Tab):
    per_row = True
    title, work = "Checks", "Checking the residuals"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "diagnostics")
        self._graph = Graph(controller.workers, "diagnostic_plot", "Diagnostic plot")
        self._body = QStackedWidget()
        self._body.addWidget(self._graph)
        self._body.addWidget(self.view)
        self._finding: Finding | None = None
        self._apply = button(
            "apply_advice", "Apply the advice", "Do as the advice says.", self._act
        )
        self._apply.hide()
        show = self.choice("show", "Show", "Which plot or table to show.", {**_PLOTS, **_SHEETS})
        # Beside the plot and not above it, as there is little height.
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        side = holding(column(show, self.curve_choice(), self.note, self._apply, margin=4, gap=3))
        side.setFixedWidth(36 * self.fontMetrics().averageCharWidth())
        self.setLayout(row(side, self._body, gap=0))

    def compute(self, outcome: Outcome) -> Page:
        result, show = self.curve_of(outcome), self.chosen["show"]
        found = diagnose(outcome, result)
        finding = next((each for each in found.findings if each.apply), None)
        if show in _SHEETS:
            return Page(show(replace(outcome, results=(result,))), found.summary, (finding, None))
        note = found.summary if found.note == found.summary else f"{found.summary} {found.note}"
        return Page(None, note, (finding, residual_chart(show, outcome, result, found)))

    def present(self, page: Page) -> None:
        super().present(page)
        self._finding, chart = page.more or (None, None)
        self._apply.setVisible(bool(self._finding))
        self._apply.setEnabled(True)
        self._apply.setText(literal(self._finding.button or "") if self._finding else "")
        self._body.setCurrentWidget(self._graph if chart else self.view)
        graph = self._graph
        graph.show_marks(())
        graph.set_faded(False)
        if chart:
            graph.show_panel(chart)
            graph.set_margin(graph.margin_needed())

    def fade(self) -> None:
        super().fade()
        self._graph.set_faded(True)
        self._apply.setEnabled(False)

    def _act(self) -> None:
        if self._finding and self._finding.apply:
            self.controller.edit(self._finding.button or "", self._finding.apply)
