"""The λ path tab: cross-validation error and the coefficients against λ. A click sets λ."""

from typing import Any

from PySide6.QtCore import Qt, QTimer

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.fitting.solution import PenaltyPath
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.outcome_watcher import PAUSE
from curvefit_app.gui.plot.graph import Graph
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets.basics import holding, row
from curvefit_app.presentation.plot.charts import chosen_strength, decade_of, path_plot
from curvefit_app.presentation.plot.marks import Plot
from curvefit_app.project.editing.choices import with_value


class PathTab(Tab):
    title, work = "λ path", "Cross-validating λ"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "path")
        self._graphs = [
            Graph(controller.workers, "path_error", "Cross-validation error against λ"),
            Graph(controller.workers, "path_coefficients", "Coefficients against λ"),
        ]
        self._drawn: tuple[PenaltyPath, int, Plot] | None = None
        self._shown: tuple[PenaltyPath, Plot] | None = None
        self._rested = QTimer(self, singleShot=True, interval=round(1000 * PAUSE))
        self._rested.timeout.connect(lambda: self._draw(self.page, may_rescale=True))
        for graph in self._graphs:
            graph.setToolTip("Click to set λ.")
            graph.box.setCursor(Qt.CursorShape.PointingHandCursor)
            graph.scene().sigMouseClicked.connect(lambda event, g=graph: self._click(g, event))
        curve = self.curve_choice()
        self._body = holding(row(curve, *self._graphs, gap=0))
        self.view.setParent(self)
        self.view.hide()
        self.lay_out(body=self._body)

    def compute(self, outcome: Outcome) -> Page:
        fit = self.curve_of(outcome).fit
        if not (fit and (penalised := fit.solution.penalised)):
            return Page(note="Choose a regularisation to see how λ changes the fit.")
        path, drawn = penalised.path(), self._drawn
        decade = decade_of(path, penalised.strength)
        if drawn is None or drawn[0] is not path or drawn[1] != decade:
            drawn = self._drawn = path, decade, path_plot(path, decade)
        return Page(more=(path, drawn[2], penalised.strength))

    def present(self, page: Page) -> None:
        self._draw(page, may_rescale=not self.controller.is_dragging)

    def _draw(self, page: Page, may_rescale: bool) -> None:
        """In a drag, λ moves only its own mark. The axes follow when the hand rests."""
        self._rested.stop()
        before, self._shown = self._shown, None
        for graph in self._graphs:
            graph.setVisible(bool(page.more))
        if not page.more:
            return
        path, plot, strength = page.more
        if before and before[0] is path and before[1] is not plot and not may_rescale:
            plot = before[1]
            self._rested.start()
        for graph, panel in zip(self._graphs, plot.panels, strict=True):
            if not before or before[1] is not plot:
                graph.show_panel(panel, plot.legend if panel is plot.panels[-1] else ())
                graph.set_margin(graph.margin_needed())
            graph.show_marks([*panel.marks, chosen_strength(strength)])
            graph.set_faded(False)
        self._shown = path, plot

    def fade(self) -> None:
        self._rested.stop()
        for graph in self._graphs:
            graph.set_faded(True)

    def _click(self, graph: Graph, event: Any) -> None:
        point = graph.box.mapFromScene(event.scenePos())
        if graph.box.rect().contains(point):
            strength = float(f"{graph.surface.values(point)[0]:.3g}")
            self.controller.edit("λ", lambda analysis: with_value(analysis, "lambda", strength))
