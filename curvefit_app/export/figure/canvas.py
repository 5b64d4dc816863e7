"""A sheet of paper measured in points from its top left corner."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from curvefit_app.arrays import Array
from curvefit_app.export.figure.fonts import font, is_true_type
from curvefit_app.presentation.plot.style import INK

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
        self.figure = Figure((width / 72, height / 72))
        self._has_other_fonts = False
        to_figure = Affine2D().scale(1 / width, -1 / height).translate(0, 1)
        self._points = to_figure + self.figure.transFigure

    def text(
        self, x: float, y: float, text: str, size: float, bold: bool = False, **style: Any
    ) -> None:
        """One line, with its baseline at `y` unless `style` says otherwise."""
        look = font(text, size, bold)
        self._has_other_fonts |= not is_true_type(text)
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
        """Lines from `top` down. Returns where the last one ends."""
        for i, line in enumerate(lines):
            self.text(x, top + (i * LEADING + 1) * size, line, size, bold, **style)
        return top + len(lines) * LEADING * size

    def line(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        style = {"color": INK, "linewidth": 0.6, "zorder": 1, **style}
        self.figure.add_artist(Line2D(x, y, transform=self._points, **style))

    def area(self, x: Array, y: Array, **style: Any) -> None:
        """Closed outlines, with NaN between them."""
        outline = Path(np.c_[x, y])
        self.figure.add_artist(PathPatch(outline, linewidth=0, transform=self._points, **style))

    def saved(self, kind: str, dpi: float, metadata: dict[str, str] | None = None) -> bytes:
        # Journals ask for TrueType in a PDF, but not every font is one.
        rcParams["pdf.fonttype"] = 3 if self._has_other_fonts else 42
        file = BytesIO()  # matplotlib's PDF writer hides a full disk behind an error of its own
        self.figure.savefig(file, format=kind, dpi=dpi, metadata=metadata)
        return file.getvalue()
