"""The Results tab: the answer first, and the statistics one click further."""

from dataclasses import replace

from curvefit_app.analysis.curve_table import CurveTable, curve_table
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.gui.analysis_strip import USE_AS_DATA_TIP
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.curves_view import CurvesView
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets.basics import button, column, fold, holding, named, plain, row
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.presentation.sheets import answer_sheets, fit_sheets
from curvefit_app.presentation.sheets.pin_sheets import coefficients_and_pins
from curvefit_app.project.curve_key import CurveKey

_POINTS: dict[object, str] = {"none": "Points", "sd": "Mean ± SD", "sem": "Mean ± SEM"}
_LAYOUTS: dict[object, str] = {False: "One plot", True: "Grid"}


def _coefficients(outcome: Outcome) -> Sheet:
    sheet = coefficients_and_pins(outcome)
    if all(fit.is_penalised for _, fit in outcome.fitted):  # t and p would be empty
        return replace(sheet, header=sheet.header[:-2], columns=sheet.columns[:-2])
    return sheet


_DETAILS = {
    fit_sheets.statistics: "Statistics",
    _coefficients: "Coefficients",
    fit_sheets.covariance: "Covariance",
    fit_sheets.left_out: "Rows left out",
}


class ResultsTab(Tab):
    title = "Results"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "coefficients")
        which = self.choice("show", "Show", "Which table to show.", _DETAILS)
        tip = "Statistics such as AICc, the covariance, and the rows that were left out."
        self._details = fold("results_details", "Details", tip, which)
        self._details.toggled.connect(self._refresh)
        self.view.drops_errors = True
        self.curves = CurvesView(preferences)
        self.curves.hide()
        self.curves.hiding.connect(self._hide_curves)
        self.curves.chosen.connect(controller.highlight)
        controller.highlighted.connect(self._follow_highlight)
        self._about = named(plain(wrap=True), "curve_details", "The selected curve")
        self._about.setContentsMargins(6, 2, 6, 2)
        self._about.hide()
        for_several = row(
            self.bind.choice(
                "replicates_as",
                "Replicates",
                "How the plot shows replicates; the fit always uses each of them.",
                lambda _: list(_POINTS.items()),
                lambda analysis: analysis.view.error_bars,
                lambda analysis, value: analysis.with_view(error_bars=value),
            ),
            self.bind.choice(
                "curves_as",
                "Curves",
                "All the curves on one plot, or a small plot for each.",
                lambda _: list(_LAYOUTS.items()),
                lambda analysis: analysis.view.grid,
                lambda analysis, value: analysis.with_view(grid=value),
            ),
            button("use_as_data_button", "Use as data", USE_AS_DATA_TIP, controller.use_as_data),
        )
        self._several = holding(for_several)
        self._several.hide()
        controls = row(self._details, which, None, self._several, margin=3)
        body = column(self.view, self.curves, self._about, controls, gap=0)
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        self.lay_out(body=holding(body))

    def _refresh(self) -> None:
        self.chosen["details"] = self._details.isChecked()
        self.chosen["curve"] = self.controller.highlighted_curve
        self.watcher.refresh(at_once=True)

    def _hide_curves(self, hidden: tuple[CurveKey, ...]) -> None:
        self.controller.edit("Hide or show curves", lambda a: a.with_view(hidden=hidden))

    def compute(self, outcome: Outcome) -> Page:
        if self.chosen.get("details"):
            own = tuple(r for r, _ in outcome.fitted if r.curve.key == self.chosen.get("curve"))
            sheet = self.chosen["show"](replace(outcome, results=own) if own else outcome)
            return Page(sheet, f"{own[0].curve.label}. {sheet.note}" if own else "")
        table = curve_table(outcome)
        if len(table.rows) > 1:
            return Page(answer_sheets.rounded_by_curve(outcome, table), more=table)
        return Page(answer_sheets.one_curve(outcome, table))

    def shows_note(self, page: Page) -> bool:
        """A table of curves has its note as the tooltip of the rows that it is about."""
        return not isinstance(page.more, CurveTable)

    def present(self, page: Page) -> None:
        table: CurveTable | None = page.more
        controller = self.controller
        self.view.show_sheet(None if table else page.sheet)
        if table and page.sheet:
            hidden = controller.analysis.view.hidden
            self.curves.show_curves(page.sheet, table, hidden, controller.highlighted_curve)
        self.view.setHidden(bool(table))
        self.curves.setVisible(bool(table))
        self._several.setVisible(bool(controller.outcome and len(controller.outcome.results) > 1))
        self._follow_highlight()

    def _follow_highlight(self) -> None:
        table: CurveTable | None = self.page.more
        key, text = self.controller.highlighted_curve, ""
        if table and (curve := next((row for row in table.rows if row.key == key), None)):
            text = answer_sheets.other_values(table, curve)
        self._about.setText(text)
        self._about.setVisible(bool(text))
        self._about.setEnabled(True)

    def fade(self) -> None:
        super().fade()
        self.curves.set_faded(True)
        self._about.setEnabled(False)
