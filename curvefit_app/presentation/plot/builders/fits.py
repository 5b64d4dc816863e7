"""Builders of the marks that show fits: curves, bands, pins and the contour map."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.errors import listing
from curvefit_app.fitting.estimates import has_no_response
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.plot.marks import (
    Area,
    Depth,
    Mark,
    Panel,
    PlotAxis,
    Polyline,
    Texts,
    band,
    strokes,
)
from curvefit_app.presentation.plot.scale import ZERO_GAP, Scale
from curvefit_app.presentation.plot.scene import CROWD, PlottedCurve, Scene
from curvefit_app.presentation.plot.style import GREY, MAP_INK, Pen, map_colour
from curvefit_app.progress import checkpoint

_Grid = tuple[Array, Array, Array, list[float]]

_MOST_BANDED = 8  # curves; the bands of more would be one fog
_MOST_BANDED_CELLS = 48
_BAND_OPACITY = {"confidence": 0.22, "prediction": 0.1}
_MAP_STEPS = 60


def curves(scene: Scene) -> Iterator[Mark]:
    view = scene.view
    wanted = {"confidence": view.confidence_band, "prediction": view.prediction_band}
    most = _MOST_BANDED_CELLS if scene.is_grid else _MOST_BANDED
    kinds = [kind for kind in wanted if wanted[kind] and scene.curve_count <= most]
    look = scene.scales[0], kinds, scene.along, scene.curve_count
    for curve, fit in scene.fitted if scene.mode in ("curve", "slice") else ():
        make = partial(_curve_marks, scene, curve, fit, kinds)
        yield from curve.kept_with_fit("curve marks", (look, curve.style), make)


def _curve_marks(scene: Scene, curve: PlottedCurve, fit: Fit, kinds: list[str]) -> list[Mark]:
    checkpoint()
    if (x := _x_along(scene, fit)) is None:
        return []
    marks: list[Mark] = []
    if kinds and fit.has_errors and not has_no_response(fit):  # its band is a spike
        at = fit.predict(scene.inputs_at(fit, x), scene.view.prediction_band)
        y, noun = at.y, "bands" if len(kinds) > 1 else "band"
        meaning = f"Shaded: {100 * fit.spec.level:g}% {listing(kinds)} {noun}."
        for kind in kinds:
            if (half := getattr(at, kind)) is not None:
                colour, opacity = curve.style.colour, _BAND_OPACITY[kind]
                marks.append(band(x, at.middle, half, colour, opacity, meaning))
    else:
        y = fit.values(scene.inputs_at(fit, x))
    if (zero := scene.scales[0].zero) is not None and fit.domain.ranges[0][0] == 0:
        # A short level stroke shows the curve's value at zero, on the far side of the break.
        x = np.r_[10 ** (zero + ZERO_GAP * np.array([-0.15, 0.3])), np.nan, x]
        y = np.r_[fit.values((np.zeros(2),)), np.nan, y]
    depth = Depth.FRONT if curve.count > CROWD and scene.has_few_curves else Depth.LINES
    return [*marks, Polyline(x, np.where(np.isfinite(y), y, np.nan), scene.pen(curve), depth=depth)]


def axis_break(scene: Scene) -> Iterator[Mark]:
    """Two slashes on a logarithmic x axis, between zero and the lowest dose."""
    x, y = scene.scales
    if x.zero is not None:
        at = float(x.place([x.break_at])[0])
        starts, ends = (
            [x.value_at(at + shift + step) for step in (-0.008, 0)] for shift in (0, 0.008)
        )
        if x.is_reversed:
            starts, ends = ends, starts
        foot, head = (y.value_at(place) for place in y.drawn([0, 0.04]))
        meaning = f"x = 0 stands {'right' if x.is_reversed else 'left'} of the break."
        yield Polyline(*strokes(starts, foot, ends, head), Pen(GREY, 0.8), meaning=meaning)


def _x_along(scene: Scene, fit: Fit) -> Array | None:
    """Even steps across the part of the fitted range that is in view, if any is."""
    scale, (low, high) = scene.scales[0], fit.domain.ranges[scene.along]
    low, high = max(low, scale.value_at(0)), min(high, scale.value_at(1))
    if scale.zero is not None:
        low = max(low, scale.break_at * 10 ** (0.15 * ZERO_GAP))
    if not low <= high or (scale.log and low <= 0):
        return None
    count = max(400 if scene.curve_count <= 100 else 50, 8 * len(fit.solution.names))
    return (np.geomspace if scale.log else np.linspace)(low, high, count)


def pins(scene: Scene) -> Iterator[Mark]:
    for *_, pen, x, y in scene.pins:
        yield Polyline(x, y, pen, depth=Depth.FRONT)


def diagonal(scene: Scene) -> Iterator[Mark]:
    """Where observed equals predicted. It bends if only one axis is logarithmic."""
    if scene.mode == "observed":
        x = np.array([scene.scales[0].value_at(place) for place in np.linspace(0, 1, 100)])
        yield Polyline(x, x, Pen(GREY))


def contours(scene: Scene) -> Iterator[Mark]:
    """A fit of two inputs as bands of colour, with the value at the edge of each."""
    if scene.mode != "contour" or not scene.fitted:
        return
    from contourpy import contour_generator  # imported late, as few plots need it

    x, y, heights, levels = _surface(scene)
    tracer = contour_generator(x, y, heights, fill_type="ChunkCombinedOffset")
    for (level, _), colour in zip(pairwise(levels), _band_colours(levels), strict=True):
        # Each area covers all that lies above its level, so that no seam shows between bands.
        filled = tracer.filled(level if level > levels[0] else -np.inf, np.inf)
        corners, starts = filled[0][0], filled[1][0]
        if corners is not None and starts is not None:
            across, up = np.insert(corners, starts[1:-1].astype(np.intp), np.nan, axis=0).T
            yield Area(across, up, colour)
    for level in levels[1:-1]:
        above = heights > level
        if len(edge := np.argwhere((above[1:, 1:] != above[:-1, :-1])[2:-2, 2:-2]) + 3):
            row, column = edge[np.abs(edge[:, 0] - edge[:, 1]).argmin()]  # along a diagonal
            yield Texts(x[[column]], y[[row]], (f"{level:.12g}".replace("-", "−"),), MAP_INK)


def colour_bar(scene: Scene) -> Iterator[Panel]:
    if scene.mode == "contour" and scene.fitted:
        levels, across = _surface(scene)[3], np.array([0.0, 1.0])
        bands = tuple(
            band(across, np.full(2, (low + high) / 2), np.full(2, (high - low) / 2), colour, 1)
            for (low, high), colour in zip(pairwise(levels), _band_colours(levels), strict=True)
        )
        x = PlotAxis(Scale(0, 1, fixed_ticks=()), labelled=False)
        y = PlotAxis(Scale(levels[0], levels[-1]), scene.curves[0].data.y_title)
        yield Panel("colour_bar", x, y, bands, column=1, width=10)


def _surface(scene: Scene) -> _Grid:
    """A grid over both inputs, the fit on it (a row for each y), and round levels that span it."""
    (curve, fit), logs = scene.fitted[0], (scene.view.log_x, scene.view.log_y)

    def evaluate() -> _Grid:
        x, y = (
            (np.geomspace if log and low > 0 else np.linspace)(low, high, _MAP_STEPS)
            for log, (low, high) in zip(logs, fit.domain.ranges, strict=True)
        )
        heights = fit.values(tuple(grid.ravel() for grid in np.meshgrid(x, y)))
        return x, y, heights.reshape(len(y), len(x)), Scale.over([heights], margin=0).steps(9)

    return curve.result.kept(("surface", logs), evaluate)


def _band_colours(levels: list[float]) -> list[str]:
    return [map_colour(share) for share in np.linspace(0, 1, len(levels) - 1)]
