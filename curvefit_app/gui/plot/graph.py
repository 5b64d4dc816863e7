"""A pair of axes that shows shapes and clouds of points."""

import html
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter
from PySide6.QtWidgets import QApplication

from curvefit_app.gui.plot.cloud import Layer, dot_radius, render
from curvefit_app.gui.plot.shapes import Frame, Shape
from curvefit_app.gui.theme import ink, is_dark
from curvefit_app.gui.widgets import named
from curvefit_app.gui.workers import Runner, Workers
from curvefit_app.presentation.plot.scale import Scale

_DRAWN_IN_PLACE = 60_000  # points


class _Axis(pg.AxisItem):
    """The exported figure's ticks, with a title that is never taken for markup."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        self.setStyle(hideOverlappingLabels=False, textFillLimits=[(0, 9)], maxTextLevel=0)
        self.is_log, self.title = False, ""
        self._labels: list[str] = []
        self._metrics = QFontMetrics(QApplication.font())

    def labelled(self, scale: Scale, length: float) -> tuple[list[float], list[str]]:
        if self.orientation == "left":
            return scale.ticks(
                length, lambda _: (2.2 if length > 130 else 1.2) * self._metrics.height()
            )
        return scale.ticks(length, lambda label: self._metrics.horizontalAdvance(label) + 24)

    def width_for(self, scale: Scale, length: float) -> int:
        widest = max(
            map(self._metrics.horizontalAdvance, self.labelled(scale, length)[1]), default=0
        )
        return max(36, widest) + 12 + self._metrics.height() * (1 + self.title.count("\n"))

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[int, list[float]]]:
        scale = Scale(min(low, high), max(low, high), self.is_log)
        if not scale.low < scale.high:
            return []
        places, self._labels = self.labelled(scale, size)
        levels = places, scale.minor_ticks()
        return [(1, [scale.low + p * (scale.high - scale.low) for p in each]) for each in levels]

    def tickStrings(self, values: list[float], *_: Any) -> list[str]:
        return self._labels[: len(values)]

    def set_title(self, text: str) -> None:
        if text != self.title:
            self.title = text
            self.setLabel(self._markup())
            self.resizeEvent()

    def _markup(self) -> str:
        length = self.size().height() if self.orientation == "left" else self.size().width()
        room = Qt.TextElideMode.ElideMiddle, max(90, int(length))
        lines = "<br>".join(
            html.escape(self._metrics.elidedText(line, *room)) for line in self.title.split("\n")
        )
        return f'<div align="center" style="white-space: pre">{lines}</div>'

    def resizeEvent(self, event: Any = None) -> None:
        if vars(self).get("title") and (markup := self._markup()) != self.labelText:
            self.setLabel(markup)
        if self.label is not None:
            self.label.setTextWidth(-1)
            self.label.setTextWidth(self.label.document().idealWidth())
        super().resizeEvent(event)


class Cloud:
    """A picture of points. Many are drawn on a worker, while the last picture stands in."""

    def __init__(self, graph: "Graph", workers: Workers) -> None:
        self._graph, self._runner = graph, Runner(workers, "points")
        self.layers: tuple[Layer, ...] = ()
        self.radius = 3.0
        self._asked: object = None
        self._drawn: tuple[QImage, Frame] | None = None

    def set(self, layers: Sequence[Layer], count: int | None = None) -> None:
        """`count` is the number of points that the markers' size should suit."""
        self.layers = tuple(layer for layer in layers if len(layer.x))
        self.radius = dot_radius(sum(len(layer.x) for layer in layers) if count is None else count)
        if not self.layers:
            self._runner.cancel()
            self._asked = self._drawn = None
        self._graph.redraw()

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if not self.layers:
            return
        asked = self.layers, frame, self._graph.devicePixelRatioF(), self.radius, is_dark()
        if asked != self._asked:
            self._asked = asked
            if sum(len(layer.x) for layer in self.layers) <= _DRAWN_IN_PLACE:
                self._runner.cancel()
                self._drawn = render(*asked), frame
            else:
                self._runner.submit(lambda: render(*asked), lambda image: self._take(image, frame))
        if self._drawn and (box := _box_of(self._drawn[1], frame)):
            painter.drawImage(box, self._drawn[0])

    def _take(self, image: QImage, frame: Frame) -> None:
        self._drawn = image, frame
        self._graph.redraw()


def _box_of(then: Frame, now: Frame) -> QRectF | None:
    """Where a picture made for one frame lies in another; None if it is of no use there."""
    ends = []
    for old, new in ((then.x, now.x), (then.y, now.y)):
        low, high = ((end - new.low) / (new.high - new.low) for end in (old.low, old.high))
        if old.log != new.log or not -20 < low < high < 20:
            return None
        ends.append((low, high))
    (left, right), (bottom, top) = ends
    corner = QPointF(left * now.width, (1 - top) * now.height)
    return QRectF(corner, QPointF(right * now.width, (1 - bottom) * now.height))


class _Canvas(pg.GraphicsObject):
    def __init__(self, graph: "Graph") -> None:
        super().__init__()
        self._graph, self._area = graph, QRectF()

    def fit_to(self, area: QRectF) -> None:
        self.prepareGeometryChange()
        self._area = area

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_: Any) -> None:
        graph, frame = self._graph, self._graph.frame
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for shapes in (graph.under, graph.clouds, graph.over):
            painter.setOpacity(0.35 if graph.faded and shapes is not graph.steady else 1)
            for shape in shapes:
                shape.draw(painter, frame)


class Graph(pg.PlotWidget):
    """Shapes are drawn `under` the clouds of points and `over` them."""

    def __init__(self, workers: Workers, name: str, label: str, box: Any = None) -> None:
        self.axes = {side: _Axis(side) for side in ("left", "bottom")}
        super().__init__(axisItems=self.axes, viewBox=box, enableMenu=False)
        named(self, name, label)
        self.points = Cloud(self, workers)
        self.clouds: list[Shape] = [self.points]
        self.under: Sequence[Shape] = ()
        self.over: Sequence[Shape] = ()
        self.steady: object = None
        """Which of the three lists, if any, holds good while the fit is out of date."""
        self.faded = False
        self._scales = Frame(Scale(0, 1), Scale(0, 1))
        self.box = self.getPlotItem().getViewBox()
        self.box.setMouseEnabled(False, False)
        self.box.disableAutoRange()
        self.getPlotItem().hideButtons()
        self.getPlotItem().layout.setContentsMargins(2, 8, 16, 2)
        self._canvas = _Canvas(self)
        self._canvas.setParentItem(self.box)
        self._canvas.setZValue(-200)  # under pyqtgraph's own items, such as handles
        self.box.sigResized.connect(lambda: self._canvas.fit_to(self.box.rect()))
        self.setMinimumSize(120, 50)
        self._colour()

    @property
    def frame(self) -> Frame:
        size = self.box.size()
        return replace(self._scales, width=max(1, size.width()), height=max(1, size.height()))

    def set_scales(self, x: Scale, y: Scale) -> None:
        if (x, y) != (self._scales.x, self._scales.y):
            self._scales = Frame(x, y)
            for axis, scale in zip(self.axes.values(), (y, x), strict=True):
                axis.is_log, axis.picture = scale.log, None
            self.box.setRange(xRange=(x.low, x.high), yRange=(y.low, y.high), padding=0)
            self.redraw()

    def set_titles(self, x: str, y: str) -> None:
        self.axes["bottom"].set_title(x)
        self.axes["left"].set_title(y)

    def margin_needed(self) -> int:
        return int(self.axes["left"].width_for(self._scales.y, self.frame.height))

    def set_margin(self, width: int) -> None:
        if width != self.axes["left"].fixedWidth:
            self.axes["left"].setWidth(width)

    def set_faded(self, faded: bool) -> None:
        if faded != self.faded:
            self.faded = faded
            self.redraw()

    def redraw(self) -> None:
        """Through the widget: an item's own update would paint and flush the window at once."""
        area = self.mapFromScene(self.box.sceneBoundingRect()).boundingRect()
        self.viewport().update(area.adjusted(-1, -1, 1, 1))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "_canvas" in vars(self):
            self._colour()
        super().changeEvent(event)

    def _colour(self) -> None:
        self.setBackground(ink("base"))
        for axis in self.axes.values():
            axis.setPen(ink("faded"))
            axis.setTextPen(ink("text"))
