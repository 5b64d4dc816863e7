"""A whole plot in a box: title, legend, equation, axes and the residual strip."""

from dataclasses import replace

import numpy as np
from matplotlib import colormaps

from curvefit_app.errors import listing
from curvefit_app.export.canvas import LEADING, Box, Canvas
from curvefit_app.export.contents import one_line
from curvefit_app.export.fonts import GREY, fitted_lines, width
from curvefit_app.export.marks import Marks, Series, Style
from curvefit_app.export.panel import TICK, Panel
from curvefit_app.export.scale import Scale, Ticks
from curvefit_app.export.scene import Scene
from curvefit_app.progress import checkpoint
from curvefit_app.project.analysis import Analysis

_STRIP = 0.21  # of the height of both panels
_MOST_EQUATIONS = 4


class Plot:
    """`size` is that of its text, in points."""

    def __init__(self, analysis: Analysis, size: float) -> None:
        self.scene, self.view, self.size = Scene(analysis), analysis.project.view, size
        self.series = [Series(self.scene, r, i) for i, r in enumerate(self.scene.results)]
        self.marks = Marks(self.series, size)
        self.pins = self.scene.pins() if self.scene.mode == "curve" else []
        self.x, self.y = self._scales()

    def _scales(self) -> tuple[Scale, Scale]:
        xs, ys, lines = [], [], [trace.y for _, _, trace in self.pins]
        for each in self.series:
            checkpoint()
            xs += each.used.x, each.left_out.x
            ys += each.used.y, each.left_out.y
            if each.bars is not None:
                lines += each.used.y - each.bars, each.used.y + each.bars
            if trace := each.trace:
                halves = [0.0, *(h for h in (trace.confidence, trace.prediction) if h is not None)]
                lines += (trace.y + sign * half for half in halves for sign in (-1, 1))
        view, unknowns = self.view, [each.unknowns for each in self.series]
        return (
            Scale.over(xs, [x for x, _ in unknowns], view.log_x, view.x_limits),
            Scale.over(ys, lines + [y for _, y in unknowns], view.log_y, view.y_limits),
        )

    def key(self) -> list[str]:
        """What the marks mean, a sentence each."""
        series, level = self.series, f"{100 * self.scene.analysis.project.settings.fit.level:g}%"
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
        size, view = self.size, self.view
        box = self._heading(canvas, box).inside(top=0.5 * size)
        x_title = fitted_lines(one_line(self.scene.x_title), size, 0.8 * box.width, 2)
        area = box.inside(bottom=TICK + (1.6 + LEADING * len(x_title)) * size)
        if self.scene.mode == "contour":
            area = self._colour_bar(canvas, area)
        rows = [(area, self.y, self.scene.y_title)]
        # On a map no axis is the response, and in a very low figure there is no room.
        if view.residuals and self.scene.mode != "contour" and area.height > 9 * size:
            strip = max(_STRIP * area.height, 3.5 * size)
            rows = [
                (area.inside(bottom=strip + size), self.y, self.scene.y_title),
                (area.inside(top=area.height - strip), self._residual_scale(), "Residual"),
            ]
        ticks = [self._y_ticks(scale, part) for part, scale, _ in rows]
        titles = [fitted_lines(one_line(t), size, p.height + 2 * size, 2) for p, _, t in rows]
        left = (LEADING * max(map(len, titles)) + 0.7) * size + TICK + max(map(self._widest, ticks))
        x_ticks = self.x.ticks(area.width - left, lambda label: width(label, size) + 1.5 * size)
        # The last label may reach past the end of its axis.
        reach = (
            width(t, size) / 2 - (1 - p) * (area.width - left)
            for p, t in zip(*x_ticks, strict=True)
        )
        right = max(1.0, *reach, 1.0) if x_ticks[0] else 1.0
        panels = []
        for (part, scale, _), y_ticks, title in zip(rows, ticks, titles, strict=True):
            panel = Panel(canvas, part.inside(left=left, right=right), self.x, scale)
            panel.frame(x_ticks, y_ticks, size, x_labels=part is rows[-1][0])
            self._upright(canvas, box.left, part, title)
            panels.append(panel)
        middle = panels[0].box.left + panels[0].box.width / 2
        canvas.lines(middle, area.bottom + TICK + 1.6 * size, x_title, size, ha="center")
        self._fill(*panels)

    def _fill(self, main: Panel, strip: Panel | None = None) -> None:
        thin = {"color": GREY, "linewidth": 0.07 * self.size, "zorder": 4}
        if self.scene.mode == "contour" and (fit := self.series[0].result.fit):
            main.contours(*self.scene.surface(fit), self._levels()[1])
        if self.scene.mode == "observed":
            ends = np.concatenate(
                [[np.nanmin(s.used.y), np.nanmax(s.used.y)] for s in self.series if len(s.used.y)]
            )
            diagonal = np.linspace(ends.min(), ends.max(), 200)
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

    def _residual_scale(self) -> Scale:
        """Even about zero. A point that was left out may lie beyond it, lest it flatten the rest."""
        sizes = [np.abs(s.residuals[0]) + (0 if s.bars is None else s.bars) for s in self.series]
        most = max(float(np.fmax.reduce(each, initial=0)) for each in sizes) or 1.0
        return Scale(-1.15 * most, 1.15 * most)

    def _y_ticks(self, scale: Scale, box: Box) -> Ticks:
        room = 2.4 if box.height > 8 * self.size else 1.5
        return scale.ticks(box.height, lambda _: room * self.size)

    def _widest(self, ticks: Ticks) -> float:
        return max((width(label, self.size) for label in ticks[1]), default=0.0)

    def _upright(self, canvas: Canvas, left: float, beside: Box, lines: list[str]) -> None:
        turned = {"rotation": 90, "rotation_mode": "anchor", "ha": "center"}
        for i, line in enumerate(lines):
            x = left + (0.9 + LEADING * i) * self.size
            canvas.text(x, beside.top + beside.height / 2, line, self.size, **turned)

    def _heading(self, canvas: Canvas, box: Box) -> Box:
        """The title, legend and equations stand above the axes, where they can hide no point."""
        size, top = self.size, box.top
        most = max(1, int(0.13 * box.height / (LEADING * size)))
        if title := one_line(self.view.title).strip():
            lines = fitted_lines(title, 1.15 * size, box.width, min(2, most), bold=True)
            middle = box.left + box.width / 2
            top = canvas.lines(middle, top, lines, 1.15 * size, True, ha="center") + 0.3 * size
        if self.view.legend and len(self.series) + len(self.pins) > 1:
            top = self._legend(canvas, replace(box, top=top), most)
        if self.view.equation:
            fitted = [(s.result.response.group, s.result.fit) for s in self.series if s.result.fit]
            shown = fitted[: min(_MOST_EQUATIONS, most + 1)]
            for i, (group, fit) in enumerate(shown, 1):
                text = one_line(f"{group}: " * bool(group) + fit.equation)
                rest = len(fitted) - i if i == len(shown) else 0
                text += f"   (and {rest:,} more)" * bool(rest)
                lines = fitted_lines(text, 0.9 * size, box.width, max(1, most // len(shown)))
                top = canvas.lines(box.left, top, lines, 0.9 * size)
        return box.inside(top=top - box.top)

    def _legend(self, canvas: Canvas, box: Box, most: int) -> float:
        size, dot = 0.9 * self.size, {"markersize": 0.45 * self.size, "markevery": [1], "mew": 0}
        entries = [(each.result.response.label, each.style | dot) for each in self.series]
        entries += [(f"Pinned: {name}", self._pin_style(own)) for name, own, _ in self.pins]
        x, row, rest = 0.0, 0, width(f"and {len(entries):,} more", size)
        for i, (label, style) in enumerate(entries):
            label = fitted_lines(one_line(label), size, box.width - 2.5 * size, 1)[0]
            needs = 2.5 * size + width(label, size)
            if x and x + needs > box.width and row < most - 1:
                x, row = 0.0, row + 1
            left, baseline = box.left + x, box.top + (row * LEADING + 1) * size
            if (
                x
                and row == most - 1
                and x + needs + (rest + size) * (i < len(entries) - 1) > box.width
            ):
                canvas.text(left, baseline, f"and {len(entries) - i:,} more", size, color=GREY)
                break
            sample = [left + step * size for step in range(3)], [baseline - 0.35 * size] * 3
            canvas.line(*sample, **{"linewidth": 0.13 * self.size} | style)
            canvas.text(left + 2.5 * size, baseline, label, size)
            x += needs + 1.3 * size
        return box.top + ((row + 1) * LEADING + 0.2) * size

    def _levels(self) -> tuple[Scale, list[float]]:
        fit = self.series[0].result.fit
        scale = Scale.over([self.scene.surface(fit)[2]] if fit else [], margin=0)
        return scale, scale.steps(14)

    def _colour_bar(self, canvas: Canvas, area: Box) -> Box:
        size, levels = self.size, self._levels()[1]
        ticks = self._y_ticks(Scale(levels[0], levels[-1]), area)
        taken = (1.4 + LEADING + 0.5) * size + self._widest(ticks)
        left, step = area.right - taken, area.height / (len(levels) - 1)
        for i in range(len(levels) - 1):
            shade = colormaps["viridis"]((i + 0.5) / (len(levels) - 1))
            canvas.fill(Box(left, area.bottom - (i + 1) * step, size, step), shade)
        for place, label in zip(*ticks, strict=True):
            canvas.text(
                left + 1.4 * size, area.bottom - place * area.height + 0.36 * size, label, size
            )
        title = fitted_lines(one_line(self.series[0].result.response.y_title), size, area.height, 1)
        self._upright(canvas, area.right - LEADING * size, area, title)
        return area.inside(right=taken + size)
