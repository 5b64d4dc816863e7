"""The plot and its residual strip, which follow the fit."""

import math
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.follower import PAUSE, Follower
from curvefit_app.gui.plot.cloud import Layer
from curvefit_app.gui.plot.handles import RangeHandles
from curvefit_app.gui.plot.marks import Marks, marks_of, selected_in
from curvefit_app.gui.plot.picture import Composer, Picture
from curvefit_app.gui.plot.pointer import PointGraph
from curvefit_app.gui.plot.shapes import Rule, value_at
from curvefit_app.gui.plot.switches import Switches
from curvefit_app.gui.widgets import column, heading
from curvefit_app.gui.workers import Runner
from curvefit_app.presentation.plot.scale import Scale

_IN_PLACE = 0.012


class PlotPanel(QWidget):
    def __init__(self, controller: Controller, exclude_tool: QAction) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self._controller, self._composer = controller, Composer()
        self._picture: Picture | None = None
        self._marks = Marks()
        self._quick, self._whole, self._lighting = (
            Runner(controller.workers, lane) for lane in ("picture", "whole picture", "points")
        )
        self.main = PointGraph(
            controller, "plot", "Plot", exclude_tool, lambda p: self._complete(p).points
        )
        self.strip = PointGraph(
            controller,
            "residual_plot",
            "Residuals",
            exclude_tool,
            lambda p: self._complete(p).residuals,
        )
        self.main.steady, self.strip.under = self.main.clouds, [Rule(y=0)]
        self.main.box.setMouseEnabled(True, True)
        self.main.box.sigRangeChangedManually.connect(self._zoomed)
        self.handles = RangeHandles(controller, self.main)
        self.switches = Switches(controller, self)
        for graph in (self.main, self.strip):
            graph.scene().sigMouseClicked.connect(self._clicked)
        self._title = heading("")
        self._title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._title.setMinimumWidth(10)
        self._title.hide()
        layout = column(self.switches.views, self._title, self.main, self.strip, gap=0)
        layout.setStretch(2, 5)
        layout.setStretch(3, 2)
        self.setLayout(layout)
        controller.opened.connect(self._forget)
        controller.fitted.connect(self._compose)
        controller.outdated.connect(self._outdate)
        controller.selected.connect(self._light)
        Follower(controller, self, marks_of, self._mark, lambda: self._mark(None))

    def _forget(self) -> None:
        self._composer = Composer()

    def _complete(self, picture: Picture) -> Picture:
        return self._composer.compose(picture.scene.outcome, False) if picture.is_rough else picture

    def _compose(self) -> None:
        self._whole.cancel()
        if (outcome := self._controller.outcome) is None:
            self._quick.cancel()
            self._show(None)
        else:
            composer = self._composer
            self._quick.submit(lambda: composer.compose(outcome, True), self._show, wait=_IN_PLACE)

    def _outdate(self) -> None:
        outcome = self._controller.outcome
        if not (outcome and outcome.analysis is self._controller.analysis):
            self._whole.cancel()
            self.main.set_faded(True)
            self.strip.set_faded(True)

    def _show(self, picture: Picture | None) -> None:
        main, strip = self.main, self.strip
        self._picture = main.picture = strip.picture = picture
        count = picture.count if picture else 0
        main.points.set(picture.points if picture else (), count)
        strip.points.set(picture.residuals if picture else (), count)
        for graph in (main, strip):
            graph.getPlotItem().setVisible(picture is not None)
        main.over = picture.over if picture else ()
        self._mark(self._marks if picture else None)
        self._light()
        if picture:
            self._lay_out(picture)
            if picture.is_rough:
                self._whole.submit(lambda: self._complete(picture), self._show, delay=PAUSE)
        self.handles.refresh(
            bool(picture and picture.scene.mode != "observed" and picture.scene.along == 0)
        )

    def _lay_out(self, picture: Picture) -> None:
        main, strip, scene = self.main, self.strip, picture.scene
        if scene.outcome.analysis is self._controller.analysis:
            main.set_faded(False)
            strip.set_faded(False)
        reach = _round_up(picture.residual_reach)
        before = main.frame, strip.frame, main.axes["left"].title, strip.axes["left"].title
        main.set_scales(picture.x, picture.y)
        strip.set_scales(picture.x, Scale(-reach, reach))
        main.set_titles("" if scene.has_residuals else scene.x_title, scene.y_title)
        strip.set_titles(scene.x_title, scene.residual_title.replace(" ", "\n"))
        if (
            strip.isHidden() == scene.has_residuals
            or main.axes["bottom"].style["showValues"] == scene.has_residuals
        ):
            strip.setVisible(scene.has_residuals)
            main.axes["bottom"].showLabel(not scene.has_residuals)
            main.axes["bottom"].setStyle(showValues=not scene.has_residuals)
            main.axes["bottom"].setHeight(6 if scene.has_residuals else None)
        if before != (main.frame, strip.frame, main.axes["left"].title, strip.axes["left"].title):
            # Room for most of the labels that a refit may bring, so that the plot holds still.
            margin = max(86, main.margin_needed(), strip.margin_needed())
            main.set_margin(margin)
            strip.set_margin(margin)
        self._title.setText(scene.view.title)
        self._title.setVisible(bool(scene.view.title))

    def _mark(self, marks: Marks | None) -> None:
        self._marks, picture = marks or Marks(), self._picture
        count = picture.count if picture else 0
        self.main.marks.set(self._marks.main, count)
        self.strip.marks.set(self._marks.strip, count)
        self.main.under = [*picture.under, *self._marks.guides] if picture else ()

    def _light(self) -> None:
        picture, rows = self._picture, self._controller.selection
        count = self._controller.analysis.table.row_count
        if not (picture and len(rows) and picture.scene.outcome.analysis.table.row_count == count):
            self._lighting.cancel()
            self.main.lit.set(())
            self.strip.lit.set(())
            return

        def show(lit: list[list[Layer]]) -> None:
            for graph, layers in zip((self.main, self.strip), lit, strict=True):
                graph.lit.set(layers, picture.count)

        if self._controller.is_dragging and picture.is_rough and self.main.lit.layers:
            self.strip.lit.set(())
            return
        both = picture.points, picture.residuals
        self._lighting.submit(
            lambda: [selected_in(each, rows, count) for each in both], show, wait=0.004
        )

    def _zoomed(self) -> None:
        """The new axes show at once, and become part of the project."""
        frame = self.main.frame
        x, y = (
            Scale(ends[0], ends[1], old.log)
            for ends, old in zip(self.main.box.viewRange(), (frame.x, frame.y), strict=True)
        )
        spans = [(value_at(scale, 0), value_at(scale, 1)) for scale in (x, y)]
        usable = all(
            1e-300 * scale.log <= abs(low) and 1e-13 * abs(high) < high - low < 1e300
            for scale, (low, high) in zip((x, y), spans, strict=True)
        )
        if not (usable and self._picture):
            self.main.box.setRange(
                xRange=(frame.x.low, frame.x.high), yRange=(frame.y.low, frame.y.high), padding=0
            )
            return
        self.main.set_scales(x, y)
        self.strip.set_scales(x, self.strip.frame.y)
        self._controller.edit(
            "Zoom", lambda p: p.with_view(x_limits=spans[0], y_limits=spans[1]), gesture="zoom"
        )

    def _clicked(self, event: Any) -> None:
        """A double click on an axis edits the titles."""
        box = self.main.box if self.sender() is self.main.scene() else self.strip.box
        if event.double() and not box.sceneBoundingRect().contains(event.scenePos()):
            self.switches.titles.trigger()


def _round_up(reach: float) -> float:
    """A little over 1, 2, 3 or 5 times a power of ten, so that most refits leave it alone."""
    unit = 10.0 ** math.floor(math.log10(reach := max(reach, 1e-300) if reach else 1.0))
    return 1.2 * unit * next(step for step in (1, 2, 3, 5, 10) if 1.08 * step * unit >= reach)
