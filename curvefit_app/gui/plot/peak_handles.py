"""Peaks under the mouse: click to add one, drag its top or its width, and Delete to remove it.

A drag draws a sketch of the peak and leaves the fit alone until the hand lets go, so it is as
quick at any number of points.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPen

from curvefit_app.fitting.nonlinear.peaks.fitted import FittedPeaks
from curvefit_app.fitting.spec import PlacedPeak
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.graph import PixelItem
from curvefit_app.gui.plot.handles import rounded_place
from curvefit_app.gui.plot.painting import paint_marks
from curvefit_app.gui.plot.pointer import PointGraph
from curvefit_app.gui.widgets.basics import context_menu
from curvefit_app.gui.widgets.theme import ink
from curvefit_app.presentation.plot.builders.peaks import steps_across
from curvefit_app.presentation.plot.marks import Polyline
from curvefit_app.presentation.plot.style import ALERT, DASHED, Pen
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing import peak_edits

_REACH = 9.0  # pixels from a handle within which it is the one meant
_LEFT, _RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


class _Grip(NamedTuple):
    peak: int
    side: int  # −1 or 1 for the width, 0 for the top
    point: QPointF


class _Sketch(NamedTuple):
    """The peak that is being dragged."""

    peak: int
    centre: float
    height: float
    width: float


class PeakHandles(PixelItem):
    """Lies over the plot, and passes on every event that is not about a peak."""

    def __init__(self, controller: Controller, graph: PointGraph) -> None:
        # It lies above the box, which would otherwise take every click.
        super().__init__(graph.box, 1, self._paint_handles)
        self._controller, self._graph = controller, graph
        self._fitted: FittedPeaks | None = None
        self._chosen: float | None = None  # the selected peak's x, as its number may change
        self._held: _Grip | None = None
        self.sketch: _Sketch | None = None
        self._after_click: Analysis | None = None  # if the last click added a peak
        graph.installEventFilter(self)
        controller.opened.connect(partial(self._choose, None))
        controller.selected.connect(self._yield_to_points)

    def refresh(self, possible: bool) -> None:
        """`possible` says that the plot's x is the input. Of several curves, one must be chosen."""
        outcome, wanted = self._graph.outcome, self._controller.highlighted_curve
        fits = [
            fit
            for result, fit in (outcome.fitted if outcome and possible else ())
            if outcome and (len(outcome.results) == 1 or result.curve.key == wanted)
        ]
        fit = fits[0] if fits and fits[0].solution.peaks else None
        if fit is not (self._fitted and self._fitted.fit):
            self._fitted = FittedPeaks(fit) if fit else None
            self._held = None
        if self._held is None:
            self.sketch = None
        self.setVisible(fit is not None)

    @property
    def _is_live(self) -> bool:
        """Whether the peaks on show are those of the present model, so that they can be edited."""
        outcome, now = self._graph.outcome, self._controller.analysis
        is_current = outcome is not None and outcome.analysis.settings == now.settings
        return is_current and self._fitted is not None and not self._graph.tool.isChecked()

    def grips(self) -> Iterator[_Grip]:
        """The tops first, since a narrow peak's handles crowd together."""
        if fitted := self._fitted:
            shapes = [_Sketch(i, p.centre, p.height, p.width) for i, p in enumerate(fitted.peaks)]
            if self.sketch:
                shapes[self.sketch.peak] = self.sketch
            _, centre, height, width = np.array(shapes).T
            sides = np.array([0, -1, 1]).repeat(len(shapes))
            x = np.tile(centre, 3) + sides * np.tile(width, 3) / 2
            y = fitted.baseline(x) + np.tile(height, 3) / (1 + np.abs(sides))
            for i, pixel in enumerate(np.transpose(self._graph.surface.pixels(x, y))):
                if np.isfinite(pixel).all() and self.area.contains(point := QPointF(*pixel)):
                    yield _Grip(i % len(shapes), int(sides[i]), point)

    def _grip_at(self, point: QPointF) -> _Grip | None:
        def distance(grip: _Grip) -> float:
            return float(np.hypot(grip.point.x() - point.x(), grip.point.y() - point.y()))

        nearest = min(self.grips(), key=distance, default=None)
        return nearest if nearest and distance(nearest) <= _REACH else None

    @property
    def _selected(self) -> int | None:
        if self._fitted is None or self._chosen is None:
            return None
        return int(np.argmin([abs(peak.centre - self._chosen) for peak in self._fitted.peaks]))

    def _choose(self, x: float | None) -> None:
        self._chosen = x
        if x is not None:
            self._controller.select(np.empty(0, np.intp))
            self._graph.setFocus()
        self._graph.redraw()

    def _yield_to_points(self) -> None:
        if len(self._controller.selection):
            self._choose(None)

    def _paint_handles(self, painter: QPainter) -> None:
        if self._graph.tool.isChecked():
            return
        if self.sketch:
            paint_marks(painter, self._sketch_lines(self.sketch), self._graph.surface)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(ink("mark"), 1.5))
        selected = self._selected
        for peak, side, point in self.grips():
            painter.setBrush(ink("mark" if peak == selected else "base"))
            if side:
                painter.drawRect(QRectF(point.x() - 2.5, point.y() - 2.5, 5, 5))
            else:
                painter.drawEllipse(point, 4.5, 4.5)

    def _sketch_lines(self, sketch: _Sketch) -> list[Polyline]:
        """The dragged peak on the baseline, and the whole curve with it."""
        assert self._fitted
        fit, peak = self._fitted.fit, self._fitted.peaks[sketch.peak]
        x = steps_across(fit, self._graph.surface.x, sketch.centre, sketch.width)
        own_x = peak.centre + (x - sketch.centre) * peak.width / sketch.width
        rise = sketch.height * peak.outline(own_x)
        return [
            Polyline(x, fit.values((x,)) - peak.at(x) + rise, Pen(ALERT, 0.6, DASHED)),
            Polyline(x, self._fitted.baseline(x) + rise, Pen(ALERT, 1.25)),
        ]

    def hoverEvent(self, event: Any) -> None:
        grip = self._grip_at(QPointF(event.pos())) if self._is_live and not event.isExit() else None
        if grip:
            shapes = Qt.CursorShape
            self.setCursor(shapes.SizeHorCursor if grip.side else shapes.SizeAllCursor)
        elif self.hasCursor():
            self.unsetCursor()

    def mouseClickEvent(self, event: Any) -> None:
        controller, point = self._controller, QPointF(event.pos())
        just_added, self._after_click = self._after_click is controller.analysis, None
        if event.double():  # it excludes a point, so take back the peak that its first click added
            if just_added:
                controller.history.undo()
                self._choose(None)
            return
        if not (self._is_live and self._fitted) or event.modifiers():
            return
        if grip := self._grip_at(point):
            event.accept()
            self._choose(self._fitted.peaks[grip.peak].centre)
            controller.hinted.emit("Drag the peak's top or its width; Delete removes it.")
            if event.button() == _RIGHT:
                self._offer_menu(grip.peak, event.screenPos().toPoint())
        elif event.button() == _LEFT and not len(controller.selection):
            x, (low, high) = self._x_at(point), self._fitted.fit.domain.ranges[0]
            if low <= x <= high:
                event.accept()
                if self._edit("Add peak", partial(peak_edits.with_peak_added, x=x)):
                    self._after_click = controller.analysis
                    self._choose(x)
                    controller.hinted.emit("Peak added. Ctrl+click selects a point instead.")

    def mouseDragEvent(self, event: Any) -> None:
        if event.isStart():
            is_ours = self._is_live and event.button() == _LEFT
            self._held = self._grip_at(QPointF(event.buttonDownPos())) if is_ours else None
        if not (self._held and self._fitted):
            return
        event.accept()
        grip, point = self._held, QPointF(event.pos())
        self.sketch = sketch = self._dragged(self._fitted, grip, point)
        self._choose(self._fitted.peaks[grip.peak].centre)
        if event.isFinish():
            self._held, self._chosen = None, sketch.centre
            to = PlacedPeak(sketch.centre, sketch.width if grip.side else None)
            change = partial(peak_edits.with_peak_moved, index=grip.peak, to=to)
            if not self._edit("Change peak's width" if grip.side else "Move peak", change):
                self.sketch = None

    def _dragged(self, fitted: FittedPeaks, grip: _Grip, point: QPointF) -> _Sketch:
        peak, surface = fitted.peaks[grip.peak], self._graph.surface
        if grip.side:
            middle = float(surface.pixels([peak.centre], [0.0])[0][0])
            edge = middle + grip.side * max(grip.side * (point.x() - middle), 1)
            width = 2 * abs(surface.values(QPointF(edge, 0))[0] - peak.centre)
            return _Sketch(grip.peak, self._x_at(QPointF(middle, 0)), peak.height, width)
        x = float(np.clip(self._x_at(point), *fitted.fit.domain.ranges[0]))
        height = surface.values(point)[1] - float(fitted.baseline(np.array([x]))[0])
        return _Sketch(grip.peak, x, height, peak.width)

    def _x_at(self, point: QPointF) -> float:
        surface = self._graph.surface
        return rounded_place(surface.x, point.x() / surface.width, surface.width)

    def _edit(self, text: str, change: Callable[..., Analysis]) -> bool:
        """`change` takes the analysis and its peaks. Says whether anything changed."""
        before, fitted = self._controller.analysis, self._fitted
        if fitted and self._is_live:
            self._controller.edit(text, lambda analysis: change(analysis, fitted.peaks))
        return self._controller.analysis is not before

    def _remove(self, index: int) -> None:
        if self._edit("Remove peak", partial(peak_edits.with_peak_removed, index=index)):
            self._choose(None)

    def _offer_menu(self, index: int, on_screen: QPoint) -> None:
        menu = context_menu(self._graph)
        menu.addAction("Remove this peak", lambda: self._remove(index))
        free = menu.addAction(
            "Let every peak move freely",
            lambda: self._controller.edit("Free the peaks", lambda a: a.with_model(placed=())),
        )
        free.setEnabled(bool(self._controller.analysis.settings.fit.model.placed))
        menu.popup(on_screen)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        selected = self._selected
        if selected is not None and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove(selected)
            return True
        if event.key() == Qt.Key.Key_Escape:
            self._held = self.sketch = None
            self._choose(None)
        return False
