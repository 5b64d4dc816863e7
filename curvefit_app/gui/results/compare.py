"""The Compare tab: many fits side by side. A click on one adopts it.

A regularised fit has its λ path here too.
"""

from dataclasses import replace

from PySide6.QtCore import QModelIndex

from curvefit_app.analysis.diagnosis.compare import compare, name_of_fit
from curvefit_app.analysis.diagnosis.ranking import Comparison
from curvefit_app.analysis.diagnosis.recommendation import recommend
from curvefit_app.analysis.outcome import Outcome, analyse
from curvefit_app.fitting.spec import FitSpec, is_penalised
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.path import PathTab
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets.basics import button, column, holding
from curvefit_app.gui.workers import Runner
from curvefit_app.presentation.sheets.diagnostic_sheets import comparison
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.choices import with_axis_for_model

_HINT = "Fit many models at once. The simplest one that nothing clearly beats is recommended."


class CompareTab(Tab):
    per_row = True
    title, lane, work = "Compare", "compare", "Comparing"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "comparison")
        self._named: bool | None = None  # None until a button is pressed
        self._is_new = False
        tip = "Fit a grid of degrees and weightings, with the pinned fits."
        grid = button(
            "compare_grid", "Compare degrees and weights", tip, lambda: self._start(False)
        )
        tip = "Fit each named curve with the weights that suit the data, and rank them."
        curves = button("compare_curves", "Try every named curve", tip, lambda: self._start(True))
        tip = "Find the model and weights that suit the data, and use them."
        best = button("compare_best", "Use the best fit", tip, self._use_best)
        self._chooser = Runner(controller.workers, self.lane, "Choosing a model")
        controller.changed.connect(self._chooser.cancel)
        self._path = PathTab(controller, preferences)
        tip = "Show how the error and the coefficients change with λ."
        self._to_path = button("compare_path", PathTab.title, tip, lambda: self._start(None))
        self._curve = holding(column(self.curve_choice()))
        body = holding(column(self.view, self._path))
        self.lay_out(best, grid, curves, self._to_path, self._curve, None, body=body)
        controller.changed.connect(self._arrange)
        self.view.setSelectionBehavior(self.view.SelectionBehavior.SelectRows)
        self.view.clicked.connect(self._adopt)
        self.view.activated.connect(self._adopt)
        controller.opened.connect(lambda: self._start(None))
        self._arrange()

    def _arrange(self) -> None:
        """The λ path is on show until a comparison is asked for."""
        has_path = is_penalised(self.controller.analysis.settings.fit)
        shows_path = has_path and self._named is None
        self._to_path.setVisible(has_path and not shows_path)
        self._path.setVisible(shows_path)
        self.view.setHidden(shows_path)
        self._curve.setHidden(shows_path)

    def _start(self, named: bool | None) -> None:
        self._named, self._is_new = named, True
        self._arrange()
        self.watcher.refresh(at_once=True)

    def _use_best(self) -> None:
        analysis, outcome = self.controller.analysis, self.controller.outcome
        if not self.controller.is_current:
            outcome = None
        self._chooser.submit(
            lambda: recommend(outcome or analyse(analysis)).spec, self._use, self.controller.report
        )

    def _use(self, spec: FitSpec) -> None:
        def change(analysis: Analysis) -> Analysis:
            is_new = spec.model.kind != analysis.settings.fit.model.kind
            after = analysis.with_settings(fit=spec)
            return with_axis_for_model(after) if is_new else after

        self.controller.edit(name_of_fit(spec), change)

    def compute(self, outcome: Outcome) -> Page:
        if self._named is None:
            return Page(note="" if is_penalised(outcome.analysis.settings.fit) else _HINT)
        found = compare(outcome, self.curve_of(outcome), self._named)
        sheet = comparison(found)
        names = [
            f"★ {each.name}" if i == found.recommended else each.name
            for i, each in enumerate(found.candidates)
        ]
        return Page(replace(sheet, columns=(names, *sheet.columns[1:])), more=found)

    def present(self, page: Page) -> None:
        super().present(page)
        candidates = page.more.candidates if page.more else ()
        self.view.clearSelection()
        if (place := next((i for i, c in enumerate(candidates) if c.is_current), None)) is not None:
            self.view.selectRow(self.view.rows.order.index(place))
        if self._is_new and page.more:
            self._is_new = False
            best = self.view.rows.index(self.view.rows.order.index(page.more.recommended or 0), 0)
            self.view.scrollTo(best, self.view.ScrollHint.PositionAtCenter)

    def _adopt(self, index: QModelIndex) -> None:
        found: Comparison | None = self.page.more
        if found and index.row() < len(found.candidates):
            self._use(found.candidates[self.view.rows.order[index.row()]].spec)
