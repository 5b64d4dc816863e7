"""The λ path tab: cross-validation error and the coefficients against λ. A click sets λ."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.fitting.solution import PenaltyPath
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.graph import Graph
from curvefit_app.gui.plot.shapes import Band, Key, KeyEntry, Line, Rule, Shape, Still
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets import holding, row
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.presentation.plot.scene import colour
from curvefit_app.project.limited import with_strength

_MOST_LINES = 40


@dataclass(frozen=True)
class _Chart:
    x: Scale
    y: Scale
    title: str
    shapes: list[Shape]


class PathTab(Tab):
    title, work = "λ path", "Cross-validating λ"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "path")
        self._graphs = [
            Graph(controller.workers, "path_error", "Cross-validation error against λ"),
            Graph(controller.workers, "path_coefficients", "Coefficients against λ"),
        ]
        self._drawn: tuple[PenaltyPath, tuple[_Chart, _Chart]] | None = None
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
        if drawn is None or drawn[0] is not path:
            drawn = self._drawn = path, _charts(path)
        return Page(more=(drawn[1], penalised.strength))

    def present(self, page: Page) -> None:
        for i, graph in enumerate(self._graphs):
            graph.setVisible(bool(page.more))
            if page.more:
                chart: _Chart = page.more[0][i]
                if graph.under is not chart.shapes:
                    graph.under = graph.steady = chart.shapes
                    graph.set_scales(chart.x, chart.y)
                    graph.set_titles("λ", chart.title)
                    graph.set_margin(graph.margin_needed())
                graph.over = [Rule(x=page.more[1], colour="mark")]
                graph.faded = False
                graph.redraw()

    def fade(self) -> None:
        for graph in self._graphs:
            graph.steady = None
            graph.set_faded(True)

    def _click(self, graph: Graph, event: Any) -> None:
        point = graph.box.mapFromScene(event.scenePos())
        if graph.box.rect().contains(point):
            strength = float(f"{graph.frame.values(point)[0]:.3g}")
            self.controller.edit("λ", lambda analysis: with_strength(analysis, strength))


def _charts(path: PenaltyPath) -> tuple[_Chart, _Chart]:
    x, errors, margins = path.strengths, path.errors, path.error_margins
    across = Scale.over([x], log=True, margin=0)
    error: list[Shape] = [
        Band(x, errors - margins, errors + margins, colour(0), 0.2),
        Line(x, errors, colour(0), 1.6),
        Rule(x=float(x[errors.argmin()])),
    ]
    betas = path.scaled_coefficients.T[:_MOST_LINES]
    lines: list[Shape] = [Rule(y=0), *(Line(x, beta, colour(i)) for i, beta in enumerate(betas))]
    if path.terms:
        lines.append(Key([KeyEntry(term, colour(i)) for i, term in enumerate(path.terms)]))
    return (
        _Chart(across, Scale.over([errors], log=True, margin=0.1), "CV error", [Still(error)]),
        _Chart(
            across, Scale.over([betas, [0.0]], margin=0.1), "Scaled\ncoefficient", [Still(lines)]
        ),
    )
