"""Lines, bands and keys, given in the data's units and drawn in pixels.

Mapping with numpy, not with a Qt transform, keeps values near 1e±150 and deep zooms drawable.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from curvefit_app.arrays import Array
from curvefit_app.gui.theme import ink, is_dark
from curvefit_app.presentation.plot.scale import Scale

_LONGEST_WIDE_LINE = 5000  # pixels; Qt takes a second over a long, jagged, wide one
_BEYOND = 4  # lengths of the axis, past which a point is moved closer


@dataclass(frozen=True)
class Frame:
    """Both axes, on an area of `width` by `height` pixels."""

    x: Scale
    y: Scale
    width: float = 1
    height: float = 1

    def pixels(self, x: ArrayLike, y: ArrayLike, floor: bool = False) -> tuple[Array, Array]:
        across = self.x.place(x).clip(-_BEYOND, _BEYOND) * self.width
        return across, (1 - self.y.place(y, floor).clip(-_BEYOND, _BEYOND)) * self.height

    def values(self, point: QPointF) -> tuple[float, float]:
        return (
            value_at(self.x, point.x() / self.width),
            value_at(self.y, 1 - point.y() / self.height),
        )


def value_at(scale: Scale, place: float) -> float:
    mapped = scale.low + place * (scale.high - scale.low)
    return float(10 ** min(mapped, 308) if scale.log else mapped)


class Shape(Protocol):
    def draw(self, painter: QPainter, frame: Frame) -> None: ...


@dataclass(frozen=True)
class Line:
    """It breaks at NaN."""

    x: ArrayLike
    y: ArrayLike
    colour: str
    width: float = 1.0
    style: Qt.PenStyle = Qt.PenStyle.SolidLine

    def draw(self, painter: QPainter, frame: Frame) -> None:
        x, y = frame.pixels(self.x, self.y)
        wide = self.width > 1 and np.nansum(np.abs(np.diff(y))) < _LONGEST_WIDE_LINE
        pen = QPen(ink(self.colour), self.width if wide else 0, self.style, Qt.PenCapStyle.FlatCap)
        painter.setPen(pen)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(pg.arrayToQPath(x, y, connect="finite"))


@dataclass(frozen=True)
class Rule:
    """A line across the whole plot, at one x or one y."""

    x: float | None = None
    y: float | None = None
    colour: str = "faded"

    def draw(self, painter: QPainter, frame: Frame) -> None:
        (x,), (y,) = np.round(frame.pixels([self.x or 0.0], [self.y or 0.0])) + 0.5
        line = (0, y, frame.width, y) if self.x is None else (x, 0, x, frame.height)
        if np.isfinite(line).all():
            painter.setPen(QPen(ink(self.colour), 1))
            painter.drawLine(QLineF(*line))


@dataclass(frozen=True)
class Band:
    x: Array
    low: Array
    high: Array
    colour: str
    opacity: float

    def draw(self, painter: QPainter, frame: Frame) -> None:
        around = np.concatenate([self.x, self.x[::-1]]), np.concatenate([self.low, self.high[::-1]])
        x, y = frame.pixels(*around, floor=True)
        known = np.isfinite(x + y)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillPath(pg.arrayToQPath(x[known], y[known]), ink(self.colour, self.opacity))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)


class Still:
    """Shapes that do not change, drawn once for each frame and then copied."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self._shapes = shapes
        self._drawn: tuple[object, QImage] | None = None

    def draw(self, painter: QPainter, frame: Frame) -> None:
        ratio = painter.device().devicePixelRatioF()
        if self._drawn is None or self._drawn[0] != (frame, ratio, is_dark()):
            size = round(frame.width * ratio), round(frame.height * ratio)
            image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(ratio)
            image.fill(0)
            with QPainter(image) as own:
                own.setRenderHint(QPainter.RenderHint.Antialiasing)
                for shape in self._shapes:
                    shape.draw(own, frame)
            self._drawn = (frame, ratio, is_dark()), image
        painter.drawImage(0, 0, self._drawn[1])


def strokes(x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike) -> tuple[Array, Array]:
    """The points of a `Line` that is a set of separate strokes."""
    x, y = (
        np.array(np.broadcast_arrays(a, b, np.nan, x0, y0)[:3]) for a, b in ((x0, x1), (y0, y1))
    )
    return x.T.ravel(), y.T.ravel()


@dataclass(frozen=True)
class Map:
    """A picture that covers a box, given by its top left and bottom right corners."""

    image: QImage
    x: tuple[float, float]
    y: tuple[float, float]

    def draw(self, painter: QPainter, frame: Frame) -> None:
        x, y = frame.x.place(self.x) * frame.width, (1 - frame.y.place(self.y)) * frame.height
        if np.isfinite([x, y]).all():
            painter.drawImage(QRectF(x[0], y[0], x[1] - x[0], y[1] - y[0]), self.image)


@dataclass(frozen=True)
class Labels:
    """Short texts on a map, each centred on its x and y."""

    each: Sequence[tuple[float, float, str]]

    def draw(self, painter: QPainter, frame: Frame) -> None:
        painter.setPen(ink("on map"))
        for x, y, text in self.each:
            (across,), (down,) = np.nan_to_num(frame.pixels([x], [y]), nan=-99)
            box = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-3, 0, 3, 0)
            box.moveCenter(QPointF(across, down))
            painter.fillRect(box, QColor(255, 255, 255, 190))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


@dataclass(frozen=True)
class KeyEntry:
    text: str
    colour: str = ""
    style: Qt.PenStyle = Qt.PenStyle.SolidLine


@dataclass(frozen=True)
class Key:
    """The legend, in a corner."""

    entries: Sequence[KeyEntry]
    at_left: bool = False
    at_top: bool = True

    def draw(self, painter: QPainter, frame: Frame) -> None:
        metrics, elide = painter.fontMetrics(), Qt.TextElideMode.ElideRight
        step, room = metrics.height() + 1, int(0.9 * frame.width) - 40
        entries, most = list(self.entries), max(2, int(0.7 * frame.height / step))
        if len(entries) > most:
            entries[most - 1 :] = [KeyEntry(f"and {len(entries) - most + 1:,} more")]
        texts = [metrics.elidedText(entry.text, elide, room) for entry in entries]
        indent = 28 * any(entry.colour for entry in entries)
        width = max(map(metrics.horizontalAdvance, texts)) + indent + 10
        left = 8 if self.at_left else frame.width - width - 8
        top = 7 if self.at_top else frame.height - step * len(texts) - 7
        painter.fillRect(QRectF(left, top - 3, width, step * len(texts) + 6), ink("base", 0.8))
        for i, (entry, text) in enumerate(zip(entries, texts, strict=True)):
            middle = top + (i + 0.5) * step
            if entry.colour:
                flat = Qt.PenCapStyle.FlatCap
                painter.setPen(QPen(ink(entry.colour), 2, entry.style, flat))
                painter.drawLine(QLineF(left + 5, middle, left + 27, middle))
            painter.setPen(ink("text"))
            painter.drawText(QPointF(left + indent + 5, top + i * step + metrics.ascent()), text)
