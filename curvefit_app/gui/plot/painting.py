"""Marks, painted with Qt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from curvefit_app.arrays import Array, Indices, blocks
from curvefit_app.gui.widgets.theme import ink
from curvefit_app.presentation.plot import style
from curvefit_app.presentation.plot.geometry import batches, placed
from curvefit_app.presentation.plot.marks import (
    Area,
    Mark,
    Markers,
    Polyline,
    Texts,
)
from curvefit_app.presentation.plot.raster import occupied
from curvefit_app.presentation.plot.scale import Scale, on_scale
from curvefit_app.presentation.plot.style import SHAPES, Pen, Symbol

PIXELS_PER_POINT = 1.5

_LONGEST_WIDE_LINE = 5000  # pixels; Qt takes a second over a long, jagged, wide one
_BORDER = 24  # pixels around a picture of markers, so that none runs off it
_PIXEL_FORMAT = QImage.Format.Format_ARGB32_Premultiplied
_THEMED = {
    style.PAPER: "base",
    style.INK: "text",
    style.GREY: "muted",
    style.FAINT: "faded",
    style.ALERT: "mark",
    style.MAP_INK: "on map",
}


@dataclass(frozen=True)
class Surface:
    """Where marks are painted: both scales, on `width` by `height` logical pixels."""

    x: Scale
    y: Scale
    width: float
    height: float
    ratio: float  # device pixels for each logical one
    dark: bool

    def pixels(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        across, up = self.x.drawn(self.x.place(x)), self.y.drawn(self.y.place(y))
        return across * self.width, (1 - up) * self.height

    def values(self, point: QPointF) -> tuple[float, float]:
        across, up = self.x.drawn(point.x() / self.width), self.y.drawn(1 - point.y() / self.height)
        return self.x.value_at(float(across)), self.y.value_at(float(up))


def _colour(colour: str, dark: bool, opacity: float = 1.0) -> QColor:
    return ink(_THEMED.get(colour, colour), opacity, dark)


def qt_pen(pen: Pen, dark: bool, hairline: bool = False) -> QPen:
    width = pen.width * PIXELS_PER_POINT
    made = QPen(_colour(pen.colour, dark), 0 if hairline or width <= 1 else width)
    made.setCapStyle(Qt.PenCapStyle.FlatCap)
    if pen.dash:
        made.setDashPattern(pen.dash)
    return made


def paint_marks(painter: QPainter, marks: Sequence[Mark], surface: Surface) -> None:
    """Marks of one depth. Markers go on top."""
    joined = batches(marks)
    for mark in joined:
        if isinstance(mark, Markers):
            continue
        across, up = placed(mark, surface.x, surface.y)
        x, y = across * surface.width, (1 - up) * surface.height
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not isinstance(mark, Area))
        match mark:
            case Polyline():
                jagged = np.nansum(np.abs(np.diff(y))) > _LONGEST_WIDE_LINE
                painter.setPen(qt_pen(mark.pen, surface.dark, hairline=bool(jagged)))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawPath(pg.arrayToQPath(x, y, connect="finite"))
            case Area():
                # An opaque area is a colour scale, which must read alike in both themes.
                fill = _colour(mark.colour, surface.dark and mark.opacity < 1, mark.opacity)
                painter.fillPath(pg.arrayToQPath(x, y, connect="finite"), fill)
            case Texts():
                dark = surface.dark and mark.colour != style.MAP_INK
                painter.setPen(_colour(mark.colour, dark))
                for i in np.flatnonzero(np.isfinite(x)):
                    box = QRectF(painter.fontMetrics().boundingRect(mark.texts[i]))
                    box.adjust(-3, 0, 3, 0)
                    left, above = mark.anchor
                    box.moveTo(x[i] - left * box.width(), y[i] - above * box.height())
                    painter.fillRect(box, _colour(style.PAPER, dark, 0.75))
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, mark.texts[i])
    if markers := [mark for mark in joined if isinstance(mark, Markers)]:
        painter.drawImage(0, 0, _stamped(markers, surface))


def picture_of(marks: Sequence[Mark], surface: Surface) -> QImage:
    """Marks of one depth, on a clear ground. It may be called on a worker."""
    if len(markers := [m for m in marks if isinstance(m, Markers)]) == len(marks):
        return _stamped([m for m in batches(markers) if isinstance(m, Markers)], surface)
    image = _clear_image(*_device_size(surface), surface.ratio)
    with QPainter(image) as painter:
        paint_marks(painter, marks, surface)
    return image


def _device_size(surface: Surface) -> tuple[int, int]:
    ratio = surface.ratio
    return max(1, round(surface.width * ratio)), max(1, round(surface.height * ratio))


def _clear_image(width: int, height: int, ratio: float) -> QImage:
    image = QImage(width, height, _PIXEL_FORMAT)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    return image


def paint_symbol(painter: QPainter, symbol: Symbol, at: QPointF, dark: bool) -> None:
    colour, size = _colour(symbol.colour, dark), symbol.size * PIXELS_PER_POINT
    hollow = QPen(colour, symbol.outline * PIXELS_PER_POINT)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(hollow if symbol.outline else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if symbol.outline else colour)
    painter.drawPolygon(QPolygonF([at + QPointF(x, -y) * size for x, y in SHAPES[symbol.shape]]))


@cache
def _stamp(symbol: Symbol, ratio: float, dark: bool) -> tuple[Indices, Indices, NDArray[np.uint32]]:
    """A marker's pixels, as steps down and across from its middle, and their colours."""
    side = 2 * _BORDER + 1
    image = _clear_image(side, side, ratio)
    with QPainter(image) as painter:
        paint_symbol(painter, symbol, QPointF(side, side) / (2 * ratio), dark)
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(side, side)
    down, across = np.nonzero(pixels >> 24 > 60)  # fainter pixels would only cost time
    return down - _BORDER, across - _BORDER, pixels[down, across]


def _stamped(markers: Sequence[Markers], surface: Surface) -> QImage:
    """A marker on every pixel that holds a point: far quicker than Qt, and no outlier is lost."""
    (width, height), xs, ys = _device_size(surface), surface.x, surface.y
    stride = width + 2 * _BORDER
    pixels = np.zeros((height + 2 * _BORDER) * stride, np.uint32)
    for mark in markers:
        x, y = on_scale(mark.x, xs.log), on_scale(mark.y, ys.log)
        cells = occupied(x, y, (xs.low, xs.high), (ys.low, ys.high), width, height)
        up, across = np.divmod(cells, width)
        across = width - 1 - across if xs.is_reversed else across
        line = up if ys.is_reversed else height - 1 - up
        middles = (line + _BORDER) * stride + across + _BORDER
        down, right, shades = _stamp(mark.symbol, surface.ratio, surface.dark)
        steps, solid = down * stride + right, shades >> 24 == 255
        for part in blocks(len(middles), 4096):
            # Opacity is the top byte, so the larger number is the more solid of two soft edges.
            soft = (middles[part] + steps[~solid, None]).ravel()
            np.maximum.at(pixels, soft, shades[~solid].repeat(len(middles[part])))
            pixels[middles[part] + steps[solid, None]] = shades.max(initial=0)
    corner = _BORDER * stride + _BORDER
    image = QImage(pixels[corner:].data, width, height, 4 * stride, _PIXEL_FORMAT).copy()
    image.setDevicePixelRatio(surface.ratio)
    return image
