"""The live plot: a graph for each panel, kept in step with the fit."""

from dataclasses import replace

from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QGridLayout, QWidget

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.outcome_watcher import PAUSE, OutcomeWatcher
from curvefit_app.gui.plot.handles import FindHandles, RangeHandles
from curvefit_app.gui.plot.painting import PIXELS_PER_POINT
from curvefit_app.gui.plot.peak_handles import PeakHandles
from curvefit_app.gui.plot.pointer import PointGraph
from curvefit_app.gui.plot.styling.editor import PlotEditor
from curvefit_app.gui.plot.styling.texts import TitleLabel
from curvefit_app.gui.plot.switches import ViewActions
from curvefit_app.gui.widgets.basics import column
from curvefit_app.gui.workers import Runner
from curvefit_app.presentation.plot.builders.points import selection
from curvefit_app.presentation.plot.compose import (
    DATA,
    RESIDUALS,
    highlight,
    quick_plot,
    slow_marks,
)
from curvefit_app.presentation.plot.marks import Depth, LegendEntry, Mark, Panel, Plot

MarksByPanel = dict[str, tuple[Mark, ...]]

_WAIT = 0.012  # seconds for which the window waits, to show a refit in the same frame
_LEAST_MARGIN = 86  # pixels: room for most labels that a refit may bring, so the plot holds still
_LABELS_STRETCH = 12  # hundredths of a full row's height, for the labels under a lower row


class PlotPanel(QWidget):
    def __init__(self, controller: Controller, exclude_tool: QAction) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self._controller, self._tool = controller, exclude_tool
        self._plot = Plot(())
        self._slow: MarksByPanel = {}
        self._selected: MarksByPanel = {}
        self._highlighted: MarksByPanel = {}
        self._arranged: object = None
        self._quick, self._whole, self._selecting = (
            Runner(controller.workers, lane) for lane in ("picture", "whole picture", "points")
        )
        self._grid = QGridLayout()
        self._grid.setSpacing(0)
        self._graphs: dict[str, PointGraph] = {}
        self.main = self._add_graph(DATA, "Plot", 0, 0)
        self.strip = self._add_graph(RESIDUALS, "Residuals", 1, 0)
        self.strip.setMinimumHeight(90)  # pixels, below which its three labels would overlap
        self.main.never_faded = Depth.POINTS, Depth.SELECTION, Depth.FINDINGS
        self.handles = RangeHandles(controller, self.main)
        self.find_handles = FindHandles(controller, self.main)
        self.peak_handles = PeakHandles(controller, self.main)
        self.switches = ViewActions(controller, self)
        self.editor = PlotEditor(controller, self.main, self.strip, self.switches)
        self._title = TitleLabel(self.switches.titles)
        layout = column(self.switches.views, self._title, gap=0)
        layout.addLayout(self._grid, 1)
        self.setLayout(layout)
        controller.fitted.connect(self._compose)
        controller.outdated.connect(self._outdate)
        controller.selected.connect(self._select)
        controller.highlighted.connect(self._highlight)
        self._highlighting = Runner(controller.workers, "points")
        OutcomeWatcher(controller, self, slow_marks, self._show_slow, lambda: self._show_slow(None))

    def _add_graph(self, name: str, label: str, row: int, place: int) -> PointGraph:
        graph = self._graphs[name] = PointGraph(self._controller, name, label, self._tool)
        self._grid.addWidget(graph, row, place)
        return graph

    def _compose(self) -> None:
        self._whole.cancel()
        if (outcome := self._controller.outcome) is None:
            self._quick.cancel()
            self._show(None, Plot(()))
        else:
            self._quick.submit(
                lambda: quick_plot(outcome, draft=True),
                lambda plot: self._show(outcome, plot),
                wait=_WAIT,
            )

    def _outdate(self) -> None:
        outcome = self._controller.outcome
        if not (outcome and outcome.analysis is self._controller.analysis):
            self._whole.cancel()
            for graph in self._graphs.values():
                graph.set_faded(True)

    def _show(self, outcome: Outcome | None, plot: Plot) -> None:
        self._plot = plot
        notes = [LegendEntry(text) for text in (*plot.cautions, *plot.equations)]
        for panel in plot.panels:
            if panel.name not in self._graphs:
                self._add_graph(panel.name, panel.y.title, panel.row, panel.column)
            self._graphs[panel.name].show_panel(panel)
        self.main.show_legend(plot.legend, notes, plot.legend_at)
        self.editor.show_texts(plot.texts)
        for graph in self._graphs.values():
            graph.outcome, graph.is_draft = outcome, plot.is_draft
            graph.getPlotItem().setVisible(outcome is not None)
            if outcome and outcome.analysis is self._controller.analysis:
                graph.set_faded(False)
        self._title.show_title(plot.title)
        self.editor.zoom.allow(plot.can_zoom)
        self._select()
        self._highlight()
        if outcome:
            self._arrange(plot.panels)
        if outcome and plot.is_draft:
            self._whole.submit(
                lambda: quick_plot(outcome), lambda whole: self._show(outcome, whole), delay=PAUSE
            )
        self.handles.refresh(plot.x_is_first_input)
        has_one_input = len(self._controller.analysis.settings.columns.x) == 1
        self.find_handles.refresh(plot.x_is_first_input and has_one_input)

    def _arrange(self, panels: tuple[Panel, ...]) -> None:
        """Show the graphs that have a panel, with the y axes of each column in line."""
        arrangement = [replace(panel, marks=()) for panel in panels], self.size()
        if arrangement == self._arranged:
            return
        self._arranged = arrangement
        for name, graph in self._graphs.items():
            graph.setVisible(any(panel.name == name for panel in panels))
        for row in range(self._grid.rowCount()):
            height = max((panel.height for panel in panels if panel.row == row), default=0)
            extra = _LABELS_STRETCH if row and height else 0
            self._grid.setRowStretch(row, round(100 * height) + extra)
        for panel in panels:
            graph = self._graphs[panel.name]
            margin = max(
                self._graphs[p.name].margin_needed() for p in panels if p.column == panel.column
            )
            graph.set_margin(margin if panel.width else max(margin, _LEAST_MARGIN))
            if panel.width:
                graph.setFixedWidth(round(margin + PIXELS_PER_POINT * panel.width) + 20)

    def _show_slow(self, marks: MarksByPanel | None) -> None:
        self._slow = marks or {}
        self._show_marks()

    def _show_selected(self, marks: MarksByPanel) -> None:
        self._selected = marks
        self._show_marks()

    def _show_marks(self) -> None:
        own = {panel.name: panel.marks for panel in self._plot.panels}
        for name, graph in self._graphs.items():
            parts = (own, self._slow, self._highlighted, self._selected) if name in own else ()
            graph.show_marks([mark for part in parts for mark in part.get(name, ())])

    def _highlight(self) -> None:
        def show(marks: MarksByPanel) -> None:
            self._highlighted = marks
            self._show_marks()

        self.peak_handles.refresh(self._plot.x_is_first_input)
        outcome, curve = self.main.outcome, self._controller.highlighted_curve
        if outcome and curve:
            self._highlighting.submit(lambda: highlight(outcome, curve), show, wait=_WAIT)
        else:
            self._highlighting.cancel()
            show({})

    def _select(self) -> None:
        plot, outcome, rows = self._plot, self.main.outcome, self._controller.selection
        count = self._controller.analysis.table.row_count
        if not (outcome and len(rows) and outcome.analysis.table.row_count == count):
            self._selecting.cancel()
            self._show_selected({})
        elif self._controller.is_dragging and plot.is_draft and self._selected:
            self._show_selected({DATA: self._selected[DATA]})  # too slow to follow a drag
        else:
            self._show_marks()
            self._selecting.submit(
                lambda: {p.name: tuple(selection(p.marks, rows, count)) for p in plot.panels},
                self._show_selected,
                wait=0.004,
            )
