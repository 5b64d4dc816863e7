"""Any number of points as one picture, in which every occupied pixel is marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage

from curvefit_app.arrays import Array, Indices, blocks
from curvefit_app.gui.plot.shapes import Frame
from curvefit_app.gui.theme import ink
from curvefit_app.presentation.plot.raster import occupied

Marker = Literal["dot", "hollow", "ring", "cross"]

_BORDER = 24  # pixels around the picture, so that no stamp runs off it
_REACH = 9.0  # pixels from the pointer within which a point is the one meant


@dataclass(frozen=True, eq=False)
class Layer:
    """Points that look alike. `rows` are their table rows, or None for the whole table."""

    x: Array
    y: Array
    colour: str
    marker: Marker = "dot"
    rows: Indices | None = None
    label: str = ""

    def table_rows(self, places: Indices) -> Indices:
        return places if self.rows is None else self.rows[places]


def dot_radius(count: int) -> float:
    return float(np.interp(np.log10(count + 1), (1.7, 3, 4.3), (3.6, 2.3, 1.2)))


@cache
def _stamp(marker: Marker, radius: float, ratio: float) -> tuple[Indices, Indices, Array]:
    """The marker's pixels, as steps down and across from its middle, and how full each is."""
    radius = ratio * {"dot": radius, "hollow": max(radius, 2.0), "ring": radius + 3.2}.get(
        marker, 4
    )
    reach = min(int(radius) + 2, _BORDER)
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    distance = np.hypot(down, across)
    if marker == "cross":
        cover = (0.75 * ratio + 0.5 - np.abs(abs(down) - abs(across)) / 2**0.5) * (
            distance < 1.45 * radius
        )
    else:
        edge = 0.65 * ratio - np.abs(distance - radius)
        cover = 0.5 + (radius - distance if marker == "dot" else edge)
    shown = cover > 0.3
    return down[shown], across[shown], cover[shown].clip(0, 1)


def _mapped(values: Array, log: bool) -> Array:
    with np.errstate(all="ignore"):
        return np.log10(values) if log else values


def render(
    layers: Sequence[Layer], frame: Frame, ratio: float, radius: float, dark: bool
) -> QImage:
    """Later layers cover earlier ones. `ratio` is the screen's pixels for each of the frame's."""
    width, height = max(1, round(frame.width * ratio)), max(1, round(frame.height * ratio))
    stride = width + 2 * _BORDER
    pixels: NDArray[np.uint32] = np.zeros((height + 2 * _BORDER) * stride, np.uint32)
    spans = (frame.x.low, frame.x.high), (frame.y.low, frame.y.high)
    for layer in layers:
        x, y = _mapped(layer.x, frame.x.log), _mapped(layer.y, frame.y.log)
        up, across = np.divmod(occupied(x, y, *spans, width, height), width)
        cells = (height - 1 - up + _BORDER) * stride + across + _BORDER
        colour = ink(layer.colour, dark=dark)
        channels = np.array([colour.blue(), colour.green(), colour.red(), 255])
        down, right, covers = _stamp(layer.marker, round(radius, 1), ratio)
        shades = (covers[:, None] * channels).astype(np.uint8).view("<u4")[:, 0]
        steps, solid = down * stride + right, covers == 1
        for part in blocks(len(cells), 4096):
            # Opacity is the top byte, so the larger number is the more solid of two soft edges.
            soft = (cells[part] + steps[~solid, None]).ravel()
            np.maximum.at(pixels, soft, shades[~solid].repeat(len(cells[part])))
            pixels[cells[part] + steps[solid, None]] = shades.max()
    start = _BORDER * stride + _BORDER
    kind = QImage.Format.Format_ARGB32_Premultiplied
    return QImage(pixels[start:].data, width, height, 4 * stride, kind).copy()


def inside(layer: Layer, frame: Frame, box: QRectF) -> Indices:
    """The places of the layer's points in a box of pixels."""
    (left, top), (right, bottom) = frame.values(box.topLeft()), frame.values(box.bottomRight())
    near = np.flatnonzero((layer.x >= left) & (layer.x <= right))
    y = layer.y[near]
    return near[(y >= bottom) & (y <= top)]


def nearest(layers: Sequence[Layer], frame: Frame, point: QPointF) -> tuple[Layer, int] | None:
    """The point under the pointer, as its layer and its place there."""
    box = QRectF(point.x() - _REACH, point.y() - _REACH, 2 * _REACH, 2 * _REACH)
    best, found = _REACH, None
    for layer in layers:
        if len(places := inside(layer, frame, box)):
            x, y = frame.pixels(layer.x[places], layer.y[places])
            distances = np.hypot(x - point.x(), y - point.y())
            if distances.min() <= best:
                best, found = distances.min(), (layer, int(places[distances.argmin()]))
    return found
