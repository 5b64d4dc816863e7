"""What the live plot draws for an analysis. It is composed on a worker."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import Qt

from curvefit_app.analysis.curves import CurveData
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.prefetch import EQUATIONS_SHOWN
from curvefit_app.arrays import Array, Indices
from curvefit_app.fitting.result import Fit
from curvefit_app.gui.plot.cloud import Layer
from curvefit_app.gui.plot.contours import contour_map
from curvefit_app.gui.plot.shapes import Band, Key, KeyEntry, Line, Shape, strokes, value_at
from curvefit_app.memo import Memo
from curvefit_app.presentation.plot.raster import thin
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.presentation.plot.scene import COLOURS, Dots, Scene, colour
from curvefit_app.progress import checkpoint

_ROUGH_ABOVE = 6_000  # points
_SAMPLE = 2_000
_STAND_IN_GRID = 300, 36
_MOST_BARS = 1_500
_CROWD = 150  # points that would hide a curve of their own colour


@dataclass(eq=False)
class Picture:
    scene: Scene
    x: Scale
    y: Scale
    count: int
    is_rough: bool  # the points that move with the fit are stand-ins for the rest
    points: list[Layer] = field(default_factory=list)
    under: list[Shape] = field(default_factory=list)
    over: list[Shape] = field(default_factory=list)
    residuals: list[Layer] = field(default_factory=list)
    residual_reach: float = 0.0


class Composer:
    """Keeps what does not change from one refit to the next."""

    def __init__(self) -> None:
        self._still: Memo[list[Layer]] = Memo(1)
        self._stand_ins: WeakKeyDictionary[CurveData, tuple[float, Indices]] = WeakKeyDictionary()

    def compose(self, outcome: Outcome, rough: bool) -> Picture:
        """A `rough` picture costs the same at any number of rows."""
        scene = Scene(outcome)
        responses = tuple(result.response for result in scene.results)
        count = sum(r.output.data.domain.count + len(r.left_out.y) for r in responses)
        still = scene.mode in ("curve", "contour")
        rough = rough and count > _ROUGH_ABOVE and (scene.has_residuals or not still)
        picture = Picture(scene, *scene.scales(), count, rough)
        for i, result in enumerate(scene.results):
            checkpoint()
            self._add_points(picture, result, _colour_of_points(scene, i))
            if result.fit:
                _add_curve(picture, result, result.fit, colour(i))
        if still:  # the same layers as last time, which need not be drawn again
            picture.points = self._still.get(
                (scene.mode, *responses), lambda: list(_still_layers(scene))
            )
        _add_the_rest(picture)
        return picture

    def _add_points(self, picture: Picture, result: Result, own: str) -> None:
        scene, response, fit = picture.scene, result.response, result.fit
        some = others = None
        if picture.is_rough:
            step = picture.count // _SAMPLE + 1
            some = np.arange(0, response.output.data.domain.count, step)
            some = self._stand_ins.get(response, (0, some))[1]
            others = np.arange(0, len(response.left_out.y), len(response.left_out.y) // _SAMPLE + 1)
        used, left_out = scene.used(result, some), scene.left_out(result, others)
        picture.points += _layers(used, left_out, own, response.label)
        if not (fit and scene.has_residuals):
            return
        residuals = scene.residuals(fit, some)
        reach = float(max(np.fmax.reduce(residuals), -np.fmin.reduce(residuals)))
        picture.residual_reach = max(picture.residual_reach, reach if reach < 1e300 else 0.0)
        missed = scene.left_out_residuals(result, fit, others)
        picture.residuals += _layers(
            Dots(used.x, residuals, used.rows), Dots(left_out.x, missed, left_out.rows), own, ""
        )
        if not picture.is_rough and picture.count > _ROUGH_ABOVE:
            self._choose_stand_ins(picture, response, used.x, residuals, reach)

    def _choose_stand_ins(
        self, picture: Picture, response: CurveData, x: Array, residuals: Array, reach: float
    ) -> None:
        """One point from each occupied cell of the closest fit's strip, so every outlier is one.

        Another fit moves all of a narrow column's residuals alike.
        """
        if reach < self._stand_ins.get(response, (np.inf,))[0]:
            across, up = _STAND_IN_GRID
            across = max(4, across // len(picture.scene.results))
            span = float(np.fmin.reduce(x)), float(np.fmax.reduce(x))
            chosen = thin(x, residuals, span, (-reach, reach), across, up)
            sample = np.arange(0, len(x), picture.count // _SAMPLE + 1)
            self._stand_ins[response] = reach, np.union1d(chosen, sample)


def _colour_of_points(scene: Scene, index: int) -> str:
    return "on map" if scene.mode == "contour" else colour(index)


def _layers(used: Dots, left_out: Dots, own: str, label: str) -> list[Layer]:
    hollow = "faded" if len(left_out.x) > _CROWD else own  # crowded rings merge
    return [
        Layer(used.x, used.y, own, "dot", used.rows, label),
        Layer(left_out.x, left_out.y, hollow, "hollow", left_out.rows, label),
    ]


def _still_layers(scene: Scene) -> Iterator[Layer]:
    for i, result in enumerate(scene.results):
        own = _colour_of_points(scene, i)
        yield from _layers(scene.used(result), scene.left_out(result), own, result.response.label)


def _add_curve(picture: Picture, result: Result, fit: Fit, own: str) -> None:
    scene, few = picture.scene, len(picture.scene.results) <= len(COLOURS)
    if (sigma := scene.error_bars(result)) is not None:
        some = np.arange(0, fit.n, picture.count // _MOST_BARS + 1)
        dots = scene.used(result, some)
        low = dots.y - sigma[some]
        low = np.maximum(low, value_at(picture.y, -1)) if picture.y.log else low
        picture.under.append(Line(*strokes(dots.x, low, dots.x, dots.y + sigma[some]), own))
    if trace := scene.trace(fit, (value_at(picture.x, 0), value_at(picture.x, 1))):
        for half, opacity in ((trace.prediction, 0.1), (trace.confidence, 0.22)):
            if half is not None:
                picture.under.append(Band(trace.x, trace.y - half, trace.y + half, own, opacity))
        crowded = fit.n > _CROWD and few
        line = Line(trace.x, trace.y, "text" if crowded else own, 1.8 if few else 1)
        (picture.over if crowded else picture.under).append(line)


def _add_the_rest(picture: Picture) -> None:
    scene, view, dashed = picture.scene, picture.scene.view, Qt.PenStyle.DashLine
    entries = [KeyEntry(r.response.label, colour(i)) for i, r in enumerate(scene.results)]
    for name, own, trace in scene.pins():
        picture.over.append(Line(trace.x, trace.y, own, 1.5, dashed))
        entries.append(KeyEntry(f"Pinned: {name}", own, dashed))
    entries = entries if len(entries) > 1 else []
    first = scene.results[0].fit
    if scene.mode == "observed":
        diagonal = [value_at(picture.x, place) for place in np.linspace(0, 1, 50)]
        picture.under.append(Line(diagonal, diagonal, "muted"))
    elif scene.mode == "contour" and first:
        shape, labels = contour_map(scene, first)
        picture.under.insert(0, shape)
        picture.over.append(labels)
    entries = entries if view.legend else []
    if scene.hides_points:
        entries.append(KeyEntry("Points at or below zero are off the log axis."))
    if view.equation:
        entries += [KeyEntry(fit.equation) for _, fit in scene.outcome.fitted[:EQUATIONS_SHOWN]]
    if entries:
        picture.over.append(Key(entries, *_emptiest_corner(picture)))


def _emptiest_corner(picture: Picture) -> tuple[bool, bool]:
    """Whether it is at the left, and whether at the top."""
    crowds = dict.fromkeys([(True, True), (False, True), (False, False), (True, False)], 0)
    for layer in picture.points[:32]:
        some = slice(None, None, len(layer.x) // 300 + 1)
        x, y = picture.x.place(layer.x[some]), picture.y.place(layer.y[some])
        for left, top in crowds:
            near = (x < 0.4 if left else x > 0.6) & (y > 0.65 if top else y < 0.35)
            crowds[left, top] += int(near.sum())
    return min(crowds, key=crowds.__getitem__)
