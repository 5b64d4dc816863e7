"""One pair of axes, and the marks that go in it. Values are in the data's own units."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from numpy.typing import ArrayLike

from curvefit_app.arrays import Array, blocks
from curvefit_app.export.figure.canvas import Box, Canvas
from curvefit_app.presentation.plot.raster import thin
from curvefit_app.presentation.plot.scale import Scale, Ticks

_VECTOR_POINTS = 2000  # more would make an SVG or PDF large and slow to open


class Panel:
    def __init__(self, canvas: Canvas, box: Box, x: Scale, y: Scale) -> None:
        self.canvas, self.box, self.x, self.y = canvas, box, x, y
        self.axes = canvas.axes(box)

    def frame(self, x_ticks: Ticks, y_ticks: Ticks, size: float, x_labels: bool = True) -> None:
        """The left and bottom axes, with their ticks."""
        box, canvas, tick = self.box, self.canvas, size / 3
        x, y = [box.left, box.left, box.right], [box.top, box.bottom, box.bottom]
        for places, length in ((x_ticks[0], tick), (self.x.minor_ticks(), tick / 2)):
            for at in (box.left + place * box.width for place in places):
                x += np.nan, at, at
                y += np.nan, box.bottom, box.bottom + length
        for places, length in ((y_ticks[0], tick), (self.y.minor_ticks(), tick / 2)):
            for at in (box.bottom - place * box.height for place in places):
                x += np.nan, box.left, box.left - length
                y += np.nan, at, at
        canvas.line(x, y, linewidth=0.075 * size)
        for place, label in zip(*x_ticks, strict=True) if x_labels else ():
            at = box.left + place * box.width
            canvas.text(at, box.bottom + tick + 1.1 * size, label, size, ha="center")
        for place, label in zip(*y_ticks, strict=True):
            at = box.bottom - place * box.height + 0.36 * size
            canvas.text(box.left - tick - 0.3 * size, at, label, size, ha="right")

    def line(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        self.axes.plot(self.x.place(x), self.y.place(y), **style)

    def guides(self, x: Array, y: Array, **style: Any) -> None:
        """Lines from the y axis across to each point, and from there down to the x axis."""
        across, up = self.x.place(x), self.y.place(y)
        zeros, gaps = np.zeros(len(x)), np.full(len(x), np.nan)
        path = np.c_[zeros, across, across, gaps], np.c_[up, up, zeros, gaps]
        self.axes.plot(path[0].ravel(), path[1].ravel(), **style)

    def band(self, x: Array, y: Array, half: Array, colour: str, opacity: float) -> None:
        with np.errstate(all="ignore"):
            low, high = (self.y.place(edge, floor=True) for edge in (y - half, y + half))
        self.axes.fill_between(self.x.place(x), low, high, color=colour, alpha=opacity, linewidth=0)

    def points(self, x: Array, y: Array, size: float, **style: Any) -> None:
        """Markers `size` points wide. Of many, those that another would cover are passed over."""
        if not len(x):
            return
        across, up = self.x.place(x), self.y.place(y)
        if len(across) > _VECTOR_POINTS:
            cells = (max(1, round(2.5 * side / size)) for side in (self.box.width, self.box.height))
            kept = thin(across, up, (0, 1), (0, 1), *cells)
            across, up = across[kept], up[kept]
        # Some SVG viewers ignore clipping, and would show a far residual among the data.
        seen = (np.abs(across - 0.5) <= 0.5 + size / self.box.width) & (
            np.abs(up - 0.5) <= 0.5 + size / self.box.height
        )
        across, up = across[seen], up[seen]
        many = len(x) > _VECTOR_POINTS and len(across) > _VECTOR_POINTS / 10
        for some in blocks(len(across), _VECTOR_POINTS * 2):  # one long call would stall the window
            self.axes.plot(
                across[some], up[some], linestyle="", markersize=size, rasterized=many, **style
            )

    def error_bars(self, x: Array, y: Array, half: Array, colour: str, cap: float) -> None:
        across = self.x.place(x)
        low, high = (self.y.place(end, floor=True) for end in (y - half, y + half))
        if len(x) > _VECTOR_POINTS:
            self._bars_as_picture(across, low, high, colour)
            return
        gaps = np.full(len(x), np.nan)
        self.axes.plot(
            np.c_[across, across, gaps].ravel(), np.c_[low, high, gaps].ravel(), color=colour,
            linewidth=0.6, marker="_" if cap else "", markersize=cap, markeredgewidth=0.6, zorder=2,
        )  # fmt: skip

    def _bars_as_picture(self, across: Array, low: Array, high: Array, colour: str) -> None:
        """A cell is covered where more bars have begun below it than have ended."""
        columns, rows = (max(1, round(2 * side)) for side in (self.box.width, self.box.height))
        seen = (across >= 0) & (across < 1) & (low < 1) & (high > 0)
        column = (across[seen] * columns).astype(np.intp)
        begun, ended = (
            np.bincount(cells.astype(np.intp) * columns + column, minlength=(rows + 1) * columns)
            for cells in (low[seen].clip(0, 1) * rows, np.ceil(high[seen].clip(0, 1) * rows))
        )
        covered = (begun - ended).reshape(rows + 1, columns).cumsum(axis=0)[:rows] > 0
        picture = np.full((rows, columns, 4), 255 * np.array(to_rgba(colour, 0.35)), np.uint8)
        picture[~covered, 3] = 0
        self.axes.imshow(
            picture, extent=(0, 1, 0, 1), origin="lower", aspect="auto", interpolation="none"
        )

    def contours(self, x: Array, y: Array, z: Array, levels: Sequence[float]) -> None:
        """Bands of colour between `levels`."""
        across, up = (np.nan_to_num(s.place(v, floor=True)) for s, v in ((self.x, x), (self.y, y)))
        self.axes.contourf(across, up, z, levels, cmap="viridis", zorder=0)
        self.axes.contour(across, up, z, levels, colors="white", linewidths=0.3, linestyles="solid")
