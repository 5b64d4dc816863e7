"""The marks of a scene, drawn for print: points, curves, bands and residuals."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb

from curvefit_app.analysis.outcome import Result
from curvefit_app.arrays import Array, Indices
from curvefit_app.export.figure.fonts import GREY, INK
from curvefit_app.export.figure.panel import Panel
from curvefit_app.presentation.plot.scene import COLOURS, Dots, Scene, Trace, colour
from curvefit_app.progress import checkpoint

Style = dict[str, Any]

_SHAPES = "os^Dv"  # five against eight colours tell forty curves apart, and survive grey print
_CROWD = 150  # points that would hide a curve of their own colour
_MOST_GUIDES = 12


@dataclass(frozen=True, eq=False)
class Series:
    """One curve's share of a scene."""

    scene: Scene
    result: Result
    index: int

    @cached_property
    def used(self) -> Dots:
        return self.scene.used(self.result)

    @cached_property
    def left_out(self) -> Dots:
        return self.scene.left_out(self.result)

    @cached_property
    def bars(self) -> Array | None:
        return self.scene.error_bars(self.result)

    @cached_property
    def suspects(self) -> Indices:
        return self.scene.suspects(self.result)

    @cached_property
    def trace(self) -> Trace | None:
        fit, view = self.result.fit, self.scene.view
        window = view.x_limits
        if window and not (0 if view.log_x else -np.inf) < window[0] < window[1]:
            window = None
        return self.scene.trace(fit, window) if fit else None

    @cached_property
    def unknowns(self) -> tuple[Array, Array]:
        return self.scene.unknowns(self.result)

    @cached_property
    def residuals(self) -> tuple[Array, Array]:
        """Of the points used and of those left out."""
        if (fit := self.result.fit) is None:
            return np.full(len(self.used.x), np.nan), np.full(len(self.left_out.x), np.nan)
        return self.scene.residuals(fit), self.scene.left_out_residuals(self.result, fit)

    @property
    def style(self) -> Style:
        if self.scene.mode == "contour":
            return {"marker": "o", "color": INK}
        return {"marker": _SHAPES[self.index % len(_SHAPES)], "color": colour(self.index)}


class Marks:
    """Draws series with marks in proportion to text of `size` points."""

    def __init__(self, series: list[Series], size: float) -> None:
        self.series, self.unit = series, size / 9
        self.count = sum(len(each.used.x) + len(each.left_out.x) for each in series)
        self.dot = self.unit * float(np.interp(np.log10(self.count + 1), (1.7, 4), (4.4, 1.6)))

    def curves(self, panel: Panel) -> None:
        for each in self.series:
            if (trace := each.trace) is None:
                continue
            own = colour(each.index)
            for half, opacity in ((trace.prediction, 0.1), (trace.confidence, 0.22)):
                if half is not None:
                    panel.band(trace.x, trace.y, half, own, opacity)
            crowded = len(each.used.x) > _CROWD
            shade = tuple(part * (0.45 if crowded else 1) for part in to_rgb(own))
            width = self.unit * (1.3 if len(self.series) <= len(COLOURS) else 0.6)
            panel.line(trace.x, trace.y, color=shade, linewidth=width, zorder=4 if crowded else 2)

    def points(self, panel: Panel, residuals: bool = False) -> None:
        for each in self.series:
            checkpoint()
            x, style = each.used.x, each.style
            y, others = each.residuals if residuals else (each.used.y, each.left_out.y)
            if each.bars is not None and not residuals:
                cap = self.dot * (self.count <= _CROWD)
                panel.error_bars(x, y, each.bars, style["color"], cap)
            edge = 0.35 * self.unit * (self.count <= _CROWD)
            panel.points(x, y, self.dot, **style, mec="white", mew=edge, zorder=3)
            hollow = {"mfc": "white", "mew": 0.18 * self.dot, "zorder": 3.5}
            panel.points(each.left_out.x, others, self.dot, **style | hollow)
            ring = {"marker": "o", "mfc": "none", "mec": INK, "mew": 0.6 * self.unit, "zorder": 5}
            panel.points(x[each.suspects], y[each.suspects], self.dot + 4 * self.unit, **ring)

    def unknowns(self, panel: Panel) -> None:
        """A cross on the curve and, for a few, the way from the reading down to x."""
        few = sum(len(each.unknowns[0]) for each in self.series) <= _MOST_GUIDES
        for x, y in (each.unknowns for each in self.series):
            if few:
                panel.guides(x, y, color=GREY, linewidth=0.5 * self.unit, linestyle=":")
            panel.points(x, y, 5 * self.unit, marker="x", color=INK, mew=self.unit, zorder=6)
