"""A whole plot in a box: title, legend, equation, axes and the residual strip."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.arrays import Array
from curvefit_app.errors import listing
from curvefit_app.export.figure.canvas import LEADING, Box, Canvas
from curvefit_app.export.figure.fonts import GREY, fitted_lines, width
from curvefit_app.export.figure.heading import heading
from curvefit_app.export.figure.marks import Marks, Series, Style
from curvefit_app.export.figure.panel import Panel
from curvefit_app.presentation.contents import one_line
from curvefit_app.presentation.plot.scale import Scale, Ticks, about_zero
from curvefit_app.presentation.plot.scene import Scene

_STRIP = 0.21  # of the height of both panels


class _Row(NamedTuple):
    box: Box
    scale: Scale
    ticks: Ticks
    title: str


class Plot:
    """`size` is that of its text, in points."""

    def __init__(self, outcome: Outcome, size: float, always_residuals: bool = False) -> None:
        self.scene, self.size = Scene(outcome), size
        self.series = [Series(self.scene, r, i) for i, r in enumerate(self.scene.results)]
        self.marks = Marks(self.series, size)
        self.pins = self.scene.pins() if self.scene.mode == "curve" else []
        self.x, self.y = self.scene.scales()
        self.has_strip = always_residuals or self.scene.has_residuals

    def key(self) -> list[str]:
        """What the marks mean, a sentence each."""
        series, level = self.series, f"{100 * self.scene.outcome.analysis.settings.fit.level:g}%"
        traces = [each.trace for each in series if each.trace]
        bands = [
            kind
            for kind in ("confidence", "prediction")
            if any(getattr(trace, kind) is not None for trace in traces)
        ]
        hidden = sum(
            int(((each.used.x <= 0) & self.x.log | (each.used.y <= 0) & self.y.log).sum())
            for each in series
        )
        meanings = {
            f"Shaded: {level} {listing(bands)} band{'s' * (len(bands) > 1)}.": bands,
            "Bars: ± σ.": any(each.bars is not None for each in series),
            "Hollow: left out.": any(len(each.left_out.x) for each in series),
            "Ringed: suspect, but used.": any(len(each.suspects) for each in series),
            "Crosses: unknowns.": any(len(each.unknowns[0]) for each in series),
            f"Off the log axis, but used: {hidden:,} point{'s' * (hidden != 1)}.": hidden,
        }
        return [text for text, applies in meanings.items() if applies]

    def draw(self, canvas: Canvas, box: Box) -> None:
        size = self.size
        keys = [(each.result.response.label, each.style) for each in self.series]
        keys += [(f"Pinned: {name}", self._pin_style(own)) for name, own, _ in self.pins]
        box = heading(canvas, box, self.scene, keys, size).inside(top=0.5 * size)
        x_title = fitted_lines(one_line(self.scene.x_title), size, 0.8 * box.width, 2)
        area = box.inside(bottom=(1.9 + LEADING * len(x_title)) * size)
        rows = self._rows(area)
        titles = [fitted_lines(one_line(r.title), size, r.box.height + 2 * size, 2) for r in rows]
        deepest = max(map(len, titles))
        left = (LEADING * deepest + 1.1) * size + max(self._widest(row.ticks) for row in rows)
        right = self._colour_bar(canvas, rows[0].box) if self.scene.mode == "contour" else 1.0
        length = area.width - left - right
        x_ticks = self.x.ticks(length, lambda label: width(label, size) + 1.5 * size)
        for place, label in zip(*x_ticks, strict=True):  # it may reach past the end of its axis
            right = max(right, width(label, size) / 2 - (1 - place) * length)
        panels = []
        for row, title in zip(rows, titles, strict=True):
            panel = Panel(canvas, row.box.inside(left=left, right=right), self.x, row.scale)
            panel.frame(x_ticks, row.ticks, size, x_labels=row is rows[-1])
            self._upright(
                canvas, box.left + (deepest - len(title)) * LEADING * size, row.box, title
            )
            panels.append(panel)
        middle = panels[0].box.left + panels[0].box.width / 2
        canvas.lines(middle, area.bottom + 1.9 * size, x_title, size, ha="center")
        self._fill(*panels)

    def _rows(self, area: Box) -> list[_Row]:
        """The main panel and, if there is room, the residual strip."""
        strips = []
        if self.has_strip and area.height > 9 * self.size:
            height = max(_STRIP * area.height, 4 * self.size)
            # A point that was left out may lie beyond the strip, lest it flatten the rest.
            scale, ticks = about_zero(each.residuals[0] for each in self.series)
            title = self.scene.residual_title
            strips = [_Row(area.inside(top=area.height - height), scale, ticks, title)]
            area = area.inside(bottom=height + self.size)
        return [_Row(area, self.y, self._y_ticks(self.y, area), self.scene.y_title), *strips]

    def _fill(self, main: Panel, strip: Panel | None = None) -> None:
        thin: Style = {"color": GREY, "linewidth": 0.07 * self.size, "zorder": 4}
        if self._surface:
            main.contours(*self._surface, self._levels)
        if self.scene.mode == "observed":
            steps = np.linspace(self.x.low, self.x.high, 400)
            diagonal = 10**steps if self.x.log else steps
            main.line(diagonal, diagonal, **thin)
        for _, own, trace in self.pins:
            main.line(trace.x, trace.y, **self._pin_style(own))
        self.marks.curves(main)
        self.marks.points(main)
        self.marks.unknowns(main)
        if strip:
            strip.axes.axhline(0.5, **thin)
            self.marks.points(strip, residuals=True)

    def _pin_style(self, colour: str) -> Style:
        return {"color": colour, "linewidth": 0.11 * self.size, "linestyle": "--"}

    def _y_ticks(self, scale: Scale, box: Box) -> Ticks:
        return scale.ticks(box.height, lambda _: min(2.4 * self.size, box.height / 4))

    def _widest(self, ticks: Ticks) -> float:
        return max((width(label, self.size) for label in ticks[1]), default=0.0)

    def _upright(self, canvas: Canvas, left: float, beside: Box, lines: list[str]) -> None:
        turned: Style = {"rotation": 90, "rotation_mode": "anchor", "ha": "center"}
        for i, line in enumerate(lines):
            x = left + (0.9 + LEADING * i) * self.size
            canvas.text(x, beside.top + beside.height / 2, line, self.size, **turned)

    @cached_property
    def _surface(self) -> tuple[Array, Array, Array] | None:
        fit = self.series[0].result.fit
        return self.scene.surface(fit) if fit and self.scene.mode == "contour" else None

    @cached_property
    def _levels(self) -> list[float]:
        return Scale.over(self._surface[2:] if self._surface else (), margin=0).steps(14)

    def _colour_bar(self, canvas: Canvas, area: Box) -> float:
        """At the right of `area`. It gives the width that it took."""
        size, levels = self.size, self._levels
        ticks = self._y_ticks(Scale(levels[0], levels[-1]), area)
        taken = (1.9 + LEADING) * size + self._widest(ticks)
        left, step = area.right - taken, area.height / (len(levels) - 1)
        for i in range(len(levels) - 1):
            shade = colormaps["viridis"]((i + 0.5) / (len(levels) - 1))
            canvas.fill(Box(left, area.bottom - (i + 1) * step, size, step), shade)
        for place, label in zip(*ticks, strict=True):
            baseline = area.bottom - place * area.height + 0.36 * size
            canvas.text(left + 1.4 * size, baseline, label, size)
        title = fitted_lines(one_line(self.series[0].result.response.y_title), size, area.height, 1)
        self._upright(canvas, area.right - LEADING * size, area, title)
        return taken + size
