"""From an outcome to its plot. To show something new, write a builder and list it here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.presentation.equations.short_equation import equation_to_read, left_to_right
from curvefit_app.presentation.plot.builders import fits, found, peaks, points
from curvefit_app.presentation.plot.builders.control_lines import control_lines
from curvefit_app.presentation.plot.grid import CurveGrid
from curvefit_app.presentation.plot.marks import (
    Area,
    Depth,
    LegendEntry,
    Mark,
    Panel,
    Plot,
    PlotAxis,
    Polyline,
    guide,
)
from curvefit_app.presentation.plot.scale import about_zero
from curvefit_app.presentation.plot.scene import Scene
from curvefit_app.presentation.plot.style import PAPER, Symbol
from curvefit_app.project.curve_key import CurveKey

Builder = Callable[[Scene], Iterable[Mark]]

DATA, RESIDUALS = "plot", "residual_plot"  # the panels' names

_DATA_MARKS: tuple[Builder, ...] = (
    fits.contours,
    fits.diagonal,
    peaks.components,
    fits.curves,
    fits.pins,
    control_lines,
    fits.axis_break,
    points.means,
    points.error_bars,
    points.points,
)
# These need a pass over every row or unknown, so the screen adds them when a drag pauses.
_SLOW_MARKS: dict[str, tuple[Builder, ...]] = {
    DATA: (points.suspects, points.unknowns, found.slow_found),
    RESIDUALS: (partial(points.suspects, as_residuals=True),),
}
_MOST_EQUATIONS = 4
_VEIL = 0.75  # the opacity of what covers the other curves while one is highlighted


def compose(outcome: Outcome, residuals: bool | None = None) -> Plot:
    """The whole plot. `residuals` overrules the view's choice of a residual strip."""
    plot, slow = quick_plot(outcome, residuals=residuals), slow_marks(outcome)
    panels = (replace(p, marks=(*p.marks, *slow.get(p.name, ()))) for p in plot.panels)
    return replace(plot, panels=tuple(panels))


def quick_plot(outcome: Outcome, draft: bool = False, residuals: bool | None = None) -> Plot:
    """The plot without its `slow_marks`."""
    scene = Scene(outcome, draft, residuals)
    return Plot(
        (*_panels(scene), *fits.colour_bar(scene)),
        scene.view.title,
        _legend(scene) if scene.view.legend and not scene.is_grid else (),
        _equations(scene) if scene.view.equation else (),
        tuple(_cautions(scene)),
        is_draft=scene.is_draft,
        x_is_first_input=scene.mode != "observed" and scene.along == 0 and not scene.is_grid,
        can_zoom=not scene.is_grid,
        legend_at=scene.view.legend_at,
        texts=scene.view.texts,
    )


def slow_marks(outcome: Outcome) -> dict[str, tuple[Mark, ...]]:
    """By the name of their panel."""
    scene = Scene(outcome)
    if scene.is_grid:
        return {DATA: tuple(CurveGrid(scene).marks(partial(_built, builders=_SLOW_MARKS[DATA])))}
    return {name: _built(scene, builders) for name, builders in _SLOW_MARKS.items()}


def highlight(outcome: Outcome, key: CurveKey) -> dict[str, tuple[Mark, ...]]:
    """The marks that single out one curve: a veil over them all, and that curve again on top."""
    scene = Scene(outcome)
    curve = next((curve for curve in scene.curves if curve.data.key == key), None)
    if curve is None or len(scene.curves) < 2:
        return {}
    if scene.is_grid:
        return {DATA: (CurveGrid(scene).highlight(curve),)}
    corners = np.inf * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
    veil: Mark = Area(corners[0], corners[1], PAPER, _VEIL)
    alone = scene.only(curve)
    own: dict[str, tuple[Mark, ...]] = {
        DATA: _built(alone, _DATA_MARKS),
        RESIDUALS: (guide(y=0), *points.residuals(alone)),
    }
    return {name: tuple(_raised(mark) for mark in (veil, *marks)) for name, marks in own.items()}


def _raised(mark: Mark) -> Mark:
    if isinstance(mark, Polyline) and len(mark.x) > 3 and not mark.meaning:
        mark = replace(mark, pen=replace(mark.pen, width=max(mark.pen.width, 1.0)))
    return replace(mark, depth=Depth.SELECTION)


def _built(scene: Scene, builders: Iterable[Builder]) -> tuple[Mark, ...]:
    return tuple(mark for build in builders for mark in build(scene))


def _panels(scene: Scene) -> Iterator[Panel]:
    view = scene.view
    x = PlotAxis(scene.scales[0], _x_title(scene), is_typed=view.x_title is not None)
    y = PlotAxis(scene.scales[1], _y_title(scene), is_typed=view.y_title is not None)
    if scene.is_grid:
        grid = CurveGrid(scene)
        axes = zip(grid.scales, (x, y), (view.x_ends, view.y_ends), strict=True)
        x, y = (
            replace(own, scale=scale, title=grid.title(own.title, own.scale, ends))
            for scale, own, ends in axes
        )
        cells = grid.kept_marks(partial(_built, builders=_DATA_MARKS))
        yield Panel(DATA, x, y, (*grid.frames(), *cells))
        return
    bare_x = PlotAxis(x.scale, labelled=False)
    on_plot = _built(scene, (*_DATA_MARKS, found.quick_found))
    yield Panel(DATA, bare_x if scene.has_residuals else x, y, on_plot)
    if scene.has_residuals:
        marks = list(points.residuals(scene))
        # Points that were left out are hollow. They may lie off the axis, or they would flatten it.
        used = [mark.y for mark in marks if not mark.symbol.outline]
        if not scene.is_large:
            used = [np.concatenate([[0.0], *used])]
        ends = [extreme.reduce(each) for each in used for extreme in (np.fmin, np.fmax)]
        scale = about_zero(float(np.fmax.reduce(np.abs(ends), initial=0)))
        weighted = scene.outcome.analysis.settings.fit.weighting.kind != "none"
        y = PlotAxis(scale, "Weighted residual" if weighted else "Residual")
        yield Panel(RESIDUALS, x, y, (guide(y=0), *marks), row=1, height=0.28)


def _x_title(scene: Scene) -> str:
    if scene.view.x_title is not None:
        return scene.view.x_title
    return "Predicted" if scene.mode == "observed" else scene.outcome.x[scene.along].title


def _y_title(scene: Scene) -> str:
    if scene.view.y_title is not None:
        return scene.view.y_title
    if scene.mode == "contour":
        return scene.outcome.x[1].title
    titles = list(dict.fromkeys(curve.data.y_title for curve in scene.curves))
    title = ", ".join(titles) if len(titles) <= 3 else f"{titles[0]} … {titles[-1]}"
    return f"{title}, other inputs at mid-range" if scene.mode == "slice" else title


def _legend(scene: Scene) -> tuple[LegendEntry, ...]:
    entries = [
        LegendEntry(
            curve.typed_name or curve.data.label,
            None if curve.result.error else scene.pen(curve),
            _in_legend(scene.symbol(curve)),
            curve.data.key,
            is_typed=bool(curve.typed_name),
        )
        for curve in scene.curves
    ]
    entries += [LegendEntry(f"Pinned: {pin.name}", pin.pen) for pin in scene.pins]
    is_needed = len(entries) > 1 or any(entry.is_typed for entry in entries)
    return (*(entries if is_needed else ()), *points.role_legend(scene))


@lru_cache(maxsize=256)  # a thousand curves share a few dozen symbols
def _in_legend(symbol: Symbol) -> Symbol:
    return replace(symbol, size=4.7)


def _equations(scene: Scene) -> tuple[str, ...]:
    count = len(scene.fitted)
    shown = scene.fitted if count <= _MOST_EQUATIONS else scene.fitted[: _MOST_EQUATIONS - 1]
    texts = [
        f"{c.data.group}: {equation_to_read(fit)}" if c.data.group else equation_to_read(fit)
        for c, fit in shown
    ]
    if count > len(shown):
        texts.append(f"and {count - len(shown):,} more")
    return tuple(map(left_to_right, texts))


def _cautions(scene: Scene) -> Iterator[str]:
    if scene.ends_hide_points:
        yield "Some points lie beyond the limits of the axes."
    if count := points.count_off_log_axes(scene):
        yield f"Off the log axis, but used: {count:,} {'point' if count == 1 else 'points'}."
