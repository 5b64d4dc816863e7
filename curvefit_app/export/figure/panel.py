"""One panel on paper: its axes and its marks."""

from typing import Any

import numpy as np
from matplotlib.path import Path

from curvefit_app.arrays import blocks
from curvefit_app.export.figure.canvas import LEADING, Box, Canvas
from curvefit_app.presentation.plot.geometry import batches, placed
from curvefit_app.presentation.plot.marks import Area, Markers, Panel, Polyline, Texts
from curvefit_app.presentation.plot.raster import thin
from curvefit_app.presentation.plot.scale import Ticks
from curvefit_app.presentation.plot.style import SHAPES, Pen, Symbol
from curvefit_app.progress import checkpoint

_VECTOR_POINTS = 2000  # more would make an SVG or PDF large and slow to open
_TEXT_GROUND = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1}


def pen_style(pen: Pen, size: float) -> dict[str, Any]:
    """Keywords for matplotlib, in proportion to text of `size` points."""
    dash = (0, pen.dash) if pen.dash else "-"
    return {"color": pen.colour, "linewidth": pen.width * size / 9, "linestyle": dash}


def symbol_style(symbol: Symbol, size: float) -> dict[str, Any]:
    """As `pen_style`. matplotlib scales a marker's outline to fit a square of `markersize`."""
    corners = SHAPES[symbol.shape]
    return {
        "linestyle": "",
        "marker": Path([*corners, corners[0]], closed=True),
        "markersize": 2 * np.abs(corners).max() * symbol.size * size / 9,
        "color": symbol.colour,
        "markerfacecolor": "none" if symbol.outline else symbol.colour,
        "markeredgewidth": symbol.outline * size / 9,
    }


def draw_marks(canvas: Canvas, box: Box, panel: Panel, size: float) -> None:
    for mark in batches(panel.marks):
        checkpoint()
        across, up = placed(mark, panel.x.scale, panel.y.scale)
        x, y = box.left + across * box.width, box.bottom - up * box.height
        match mark:
            case Polyline():
                canvas.line(x, y, **pen_style(mark.pen, size))
            case Area():
                canvas.area(x, y, facecolor=mark.colour, alpha=mark.opacity)
            case Texts():
                side = ("left", "center", "right")[round(2 * mark.anchor[0])]
                look = {"color": mark.colour, "ha": side, "va": "center", "bbox": _TEXT_GROUND}
                y = y + (0.5 - mark.anchor[1]) * LEADING * size
                for i in np.flatnonzero(np.isfinite(x)):
                    canvas.text(x[i], y[i], mark.texts[i], 0.85 * size, False, **look)
            case Markers():
                shown, style = np.flatnonzero(np.isfinite(x)), symbol_style(mark.symbol, size)
                if crowded := len(shown) > _VECTOR_POINTS:  # skip those that others would cover
                    cell = style["markersize"] / 2.5
                    grid = (max(1, round(side / cell)) for side in (box.width, box.height))
                    shown = thin(across, up, (0, 1), (0, 1), *grid)
                style["rasterized"] = crowded and len(shown) > _VECTOR_POINTS / 10
                for some in blocks(
                    len(shown), 2 * _VECTOR_POINTS
                ):  # one call would stall the window
                    canvas.line(x[shown[some]], y[shown[some]], **style)


def draw_axes(
    canvas: Canvas, box: Box, panel: Panel, x_ticks: Ticks, y_ticks: Ticks, size: float
) -> None:
    """The left and bottom axes, with their ticks and the ticks' labels."""
    tick = size / 3
    x, y = [box.left, box.left, box.right], [box.top, box.bottom, box.bottom]
    across, up = panel.x.scale, panel.y.scale
    for places, length in ((x_ticks[0], tick), (across.minor_ticks(), tick / 2)):
        for at in box.left + across.drawn(places) * box.width:
            x += np.nan, at, at
            y += np.nan, box.bottom, box.bottom + length
    for places, length in ((y_ticks[0], tick), (up.minor_ticks(), tick / 2)):
        for at in box.bottom - up.drawn(places) * box.height:
            x += np.nan, box.left, box.left - length
            y += np.nan, at, at
    canvas.line(x, y, linewidth=0.075 * size)
    for place, label in zip(*x_ticks, strict=True) if panel.x.labelled else ():
        at = box.left + float(across.drawn(place)) * box.width
        canvas.text(at, box.bottom + tick + 1.1 * size, label, size, ha="center")
    for place, label in zip(*y_ticks, strict=True) if panel.y.labelled else ():
        at = box.bottom - float(up.drawn(place)) * box.height + 0.36 * size
        canvas.text(box.left - tick - 0.3 * size, at, label, size, ha="right")
