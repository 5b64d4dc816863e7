"""A widget that shows one panel of a plot."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Signal
from PySide6.QtGui import QFontMetrics, QImage, QPainter
from PySide6.QtWidgets import QApplication

from curvefit_app.gui.plot.legend import Legend
from curvefit_app.gui.plot.lettering import as_html, elided
from curvefit_app.gui.plot.painting import Surface, paint_marks, picture_of
from curvefit_app.gui.widgets.basics import named
from curvefit_app.gui.widgets.theme import ink, is_dark
from curvefit_app.gui.workers import Runner, Workers
from curvefit_app.presentation.plot.marks import Depth, LegendEntry, Mark, Markers, Panel, PlotAxis
from curvefit_app.presentation.plot.scale import Scale, Ticks
from curvefit_app.project.view import Spot

_PAINTED_AFRESH = 6  # lines or areas; more are kept as a picture
_PAINTED_IN_PLACE = 60_000  # points; more go to a worker
_LEGEND_SHARE = 0.25  # of a graph's height, for the rows above its axes


class _AxisItem(pg.AxisItem):
    """Draws a `PlotAxis`. Its title is escaped, as pyqtgraph takes all titles for HTML."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        self.setStyle(hideOverlappingLabels=False, textFillLimits=[(0, 9)], maxTextLevel=0)
        self.plotted, self.title = PlotAxis(Scale(0, 1)), ""
        self._labels: list[str] = []
        self._metrics = QFontMetrics(QApplication.font())

    def _ticks(self, length: float) -> Ticks:
        if self.orientation == "left":
            room = (2.2 if length > 130 else 1.2) * self._metrics.height()
            return self.plotted.scale.ticks(length, lambda _: room)
        return self.plotted.scale.ticks(length, lambda t: self._metrics.horizontalAdvance(t) + 24)

    def width_needed(self, length: float) -> int:
        widest = max(map(self._metrics.horizontalAdvance, self._ticks(length)[1]), default=0)
        return max(36, widest) + 12 + self._metrics.height() * (1 + self.title.count("\n"))

    def tickValues(self, _low: float, _high: float, size: float) -> list[tuple[int, list[float]]]:
        scale = self.plotted.scale
        places, self._labels = self._ticks(size)
        levels = places, scale.minor_ticks()
        return [(1, [scale.low + p * (scale.high - scale.low) for p in each]) for each in levels]

    def tickStrings(self, values: list[float], *_: Any) -> list[str]:
        return self._labels[: len(values)]

    def show_axis(self, axis: PlotAxis) -> None:
        before, self.plotted, self.picture = self.plotted, axis, None
        if (axis.title, axis.is_typed) != (self.title, before.is_typed):
            self.title = axis.title
            self.setLabel(self._markup())
            self.showLabel(bool(axis.title))
            self.resizeEvent()
        if axis.labelled != before.labelled:
            self.setStyle(showValues=axis.labelled)
            if self.orientation == "bottom":
                self.setHeight(None if axis.labelled else 6)
        self.update()

    def _markup(self) -> str:
        length = self.size().height() if self.orientation == "left" else self.size().width()
        room = self.plotted.is_typed, QApplication.font(), max(90, length)
        lines = "<br>".join(as_html(elided(line, *room)) for line in self.title.split("\n"))
        return f'<div align="center" style="white-space: pre">{lines}</div>'

    def resizeEvent(self, event: Any = None) -> None:
        if vars(self).get("title") and (markup := self._markup()) != self.labelText:
            self.setLabel(markup)
        if self.label is not None:
            self.label.setTextWidth(-1)
            self.label.setTextWidth(self.label.document().idealWidth())
        super().resizeEvent(event)
        if self.label is not None and self.orientation == "left":
            # A title longer than a low axis hangs down beside the labels, not off the top.
            self.label.setY(max(self.label.y(), self.label.boundingRect().width() - 8))


class _Layer:
    """The marks of one depth. While a worker paints new ones, the last picture stands in."""

    def __init__(self, workers: Workers, redraw: Callable[[], None]) -> None:
        self.runner, self._redraw = Runner(workers, "points"), redraw
        self._asked: object = None
        self._picture: tuple[QImage, Surface] | None = None

    def paint(self, painter: QPainter, marks: Sequence[Mark], surface: Surface) -> None:
        if len(marks) <= _PAINTED_AFRESH and not any(isinstance(m, Markers) for m in marks):
            self.runner.cancel()
            self._asked = self._picture = None
            paint_marks(painter, marks, surface)
            return
        if (marks, surface) != self._asked:
            self._asked = marks, surface
            if sum(len(mark.x) for mark in marks) <= _PAINTED_IN_PLACE:
                self.runner.cancel()
                self._picture = picture_of(marks, surface), surface
            else:
                self.runner.submit(lambda: (picture_of(marks, surface), surface), self._take)
        if self._picture and (box := _box_of(self._picture[1], surface)):
            painter.drawImage(box, self._picture[0])

    def _take(self, picture: tuple[QImage, Surface]) -> None:
        self._picture = picture
        self._redraw()


def _box_of(then: Surface, now: Surface) -> QRectF | None:
    """Where a picture made for one surface lies in another; None if it is of no use there."""
    ends = []
    for old, new in ((then.x, now.x), (then.y, now.y)):
        low, high = ((end - new.low) / (new.high - new.low) for end in (old.low, old.high))
        if (old.log, old.is_reversed) != (new.log, new.is_reversed) or not -20 < low < high < 20:
            return None
        ends.append(sorted(new.drawn([low, high]).tolist()))
    (left, right), (bottom, top) = ends
    corner = QPointF(left * now.width, (1 - top) * now.height)
    return QRectF(corner, QPointF(right * now.width, (1 - bottom) * now.height))


class PixelItem(pg.GraphicsObject):
    """Covers the axes, and is painted in pixels, as Qt's own transforms fail on deep zooms."""

    def __init__(self, box: pg.ViewBox, depth: int, paint: Callable[[QPainter], None]) -> None:
        super().__init__()
        self._paint, self.area = paint, QRectF()
        self.setParentItem(box)
        self.setZValue(depth)
        box.sigResized.connect(self._fit_to)

    def _fit_to(self, box: pg.ViewBox) -> None:
        self.prepareGeometryChange()
        self.area = box.rect()

    def boundingRect(self) -> QRectF:
        return self.area

    def paint(self, painter: QPainter, *_: Any) -> None:
        self._paint(painter)


class Graph(pg.PlotWidget):
    rearranged = Signal()  # the axes lie elsewhere in the widget

    def __init__(self, workers: Workers, name: str, label: str, box: Any = None) -> None:
        self.axes = {side: _AxisItem(side) for side in ("left", "bottom")}
        super().__init__(axisItems=self.axes, viewBox=box, enableMenu=False)
        named(self, name, label)
        self.marks: Sequence[Mark] = ()
        self.faded = False
        self.never_faded: Collection[Depth] = ()  # what stays true while the fit is out of date
        self.legend, self.notes = Legend(self), Legend(self, stacked=True)
        self._headroom = 0
        self._layers = {depth: _Layer(workers, self.redraw) for depth in Depth}
        self.box = self.getPlotItem().getViewBox()
        self.box.setMouseEnabled(False, False)
        self.box.disableAutoRange()
        self.getPlotItem().hideButtons()
        self._arrange_legend()
        self.box.sigResized.connect(self._resized)
        self._canvas = PixelItem(self.box, -200, self._paint)  # under pyqtgraph's handles
        self.setMinimumSize(120, 50)
        self._colour()

    @property
    def surface(self) -> Surface:
        x, y = (self.axes[side].plotted.scale for side in ("bottom", "left"))
        width, height = max(1, self.box.width()), max(1, self.box.height())
        return Surface(x, y, width, height, self.devicePixelRatioF(), is_dark())

    @property
    def axes_area(self) -> QRect:
        return QRect(self.mapFromScene(self.box.sceneBoundingRect()).boundingRect())

    @property
    def room(self) -> QRect:
        """For what the user places inside the axes."""
        return self.axes_area.adjusted(4, 2, -4, -4)

    def show_legend(
        self,
        entries: Sequence[LegendEntry],
        notes: Sequence[LegendEntry] = (),
        at: Spot | None = None,
    ) -> None:
        """Both stand above the axes, where they cover no data, unless the legend has a spot."""
        self.legend.entries, self.notes.entries, self.legend.at = entries, notes, at
        self._arrange_legend()

    def _arrange_legend(self) -> None:
        top, room, most_height = 2, self.room, int(_LEGEND_SHARE * self.height()) - 6
        for each in (self.legend, self.notes):
            top += each.arrange(room, QRect(4, top, self.width() - 8, most_height))
        if (headroom := max(8, top + 4)) != self._headroom:
            self._headroom = headroom
            self.getPlotItem().layout.setContentsMargins(2, headroom, 16, 2)

    def _resized(self) -> None:
        self._arrange_legend()
        self.rearranged.emit()

    def show_panel(self, panel: Panel, legend: Sequence[LegendEntry] | None = None) -> None:
        if legend is not None:
            self.show_legend(legend)
        # A low panel has no room for its title on one line.
        title = panel.y.title.replace(" ", "\n") if panel.height < 1 else panel.y.title
        self._set_axes(panel.x, replace(panel.y, title=title))
        self.show_marks(panel.marks)

    def show_marks(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        self.redraw()

    def set_scales(self, x: Scale, y: Scale) -> None:
        bottom, left = self.axes["bottom"].plotted, self.axes["left"].plotted
        self._set_axes(replace(bottom, scale=x), replace(left, scale=y))
        self.redraw()

    def _set_axes(self, x: PlotAxis, y: PlotAxis) -> None:
        for side, axis, set_range, reverse in (
            ("bottom", x, self.box.setXRange, self.box.invertX),
            ("left", y, self.box.setYRange, self.box.invertY),
        ):
            if axis != self.axes[side].plotted:
                self.axes[side].show_axis(axis)
                reverse(axis.scale.is_reversed)
                set_range(axis.scale.low, axis.scale.high, padding=0)

    def _paint(self, painter: QPainter) -> None:
        surface = self.surface
        for depth, layer in self._layers.items():
            painter.setOpacity(0.35 if self.faded and depth not in self.never_faded else 1)
            layer.paint(painter, [mark for mark in self.marks if mark.depth == depth], surface)

    @property
    def is_painting(self) -> bool:
        """Whether a worker is still making a picture of some marks."""
        return any(layer.runner.jobs for layer in self._layers.values())

    def margin_needed(self) -> int:
        return self.axes["left"].width_needed(self.surface.height)

    def set_margin(self, width: int) -> None:
        if width != self.axes["left"].fixedWidth:
            self.axes["left"].setWidth(width)

    def set_faded(self, faded: bool) -> None:
        if faded != self.faded:
            self.faded = self.notes.faded = faded
            self.notes.update()
            self.redraw()

    def redraw(self) -> None:
        """Through the widget: an item's own update would paint and flush the window at once."""
        self.viewport().update(self.axes_area.adjusted(-1, -1, 1, 1))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "_canvas" in vars(self):
            self._colour()
        super().changeEvent(event)

    def _colour(self) -> None:
        self.setBackground(ink("base"))
        for axis in self.axes.values():
            axis.setPen(ink("faded"))
            axis.setTextPen(ink("text"))
