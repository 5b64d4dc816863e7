"""A sheet of paper measured in points from its top left corner, as layouts are thought of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D

from curvefit_app.export.figure.fonts import INK, font

POINTS_PER_MM = 72 / 25.4
LEADING = 1.35


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def inside(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        width, height = max(1, self.width - left - right), max(1, self.height - top - bottom)
        return Box(self.left + left, self.top + top, width, height)


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.figure = Figure((width / 72, height / 72))
        self.has_other_fonts = False
        to_figure = Affine2D().scale(1 / width, -1 / height).translate(0, 1)
        self._points = to_figure + self.figure.transFigure

    def text(
        self, x: float, y: float, text: str, size: float, bold: bool = False, **style: Any
    ) -> None:
        """One line, with its baseline at `y` unless `style` says otherwise."""
        look = font(text, size, bold)
        self.has_other_fonts |= len(look.get_family()) > 2
        self.figure.text(x, y, text, fontproperties=look, transform=self._points, **style)

    def lines(
        self,
        x: float,
        top: float,
        lines: Sequence[str],
        size: float,
        bold: bool = False,
        **style: Any,
    ) -> float:
        """Lines from `top` down. It gives where the last one ends."""
        for i, line in enumerate(lines):
            self.text(x, top + (i * LEADING + 1) * size, line, size, bold, **style)
        return top + len(lines) * LEADING * size

    def line(self, x: Sequence[float], y: Sequence[float], **style: Any) -> None:
        style = {"color": INK, "linewidth": 0.6, **style}
        self.figure.add_artist(Line2D(x, y, transform=self._points, **style))

    def fill(self, box: Box, colour: Any) -> None:
        shape = Rectangle((box.left, box.top), box.width, box.height, color=colour, linewidth=0)
        shape.set_transform(self._points)
        self.figure.add_artist(shape)

    def axes(self, box: Box) -> Axes:
        """A bare area in which x and y run from 0 to 1, and which clips what is drawn in it."""
        left, bottom = box.left / self.width, 1 - box.bottom / self.height
        axes = self.figure.add_axes(
            (left, bottom, box.width / self.width, box.height / self.height)
        )
        axes.set(xlim=(0, 1), ylim=(0, 1))
        axes.set_axis_off()
        return axes


def choose_font_type(canvases: Sequence[Canvas]) -> None:
    """For a PDF. Journals ask for TrueType, but a font found for another script may not be one."""
    rcParams["pdf.fonttype"] = 3 if any(canvas.has_other_fonts for canvas in canvases) else 42
