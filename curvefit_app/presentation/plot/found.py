"""Builders of the marks for values that were read off: tangents, shaded areas and places."""

from collections.abc import Iterator

import numpy as np

from curvefit_app.analysis.readings.found import found_of
from curvefit_app.fitting.read_off.kinds import KINDS
from curvefit_app.presentation.plot.marks import Depth, Mark, Markers, Polyline, band, strokes
from curvefit_app.presentation.plot.scene import FOUND_AT_ONCE, Scene
from curvefit_app.presentation.plot.style import ALERT, DASHED, Pen, Symbol

_DIAMOND = Symbol(ALERT, 7.5, "diamond", outline=1.2)
_MEANING = "Diamonds: values read off the curve."


def _is_quick(scene: Scene) -> bool:
    return scene.has_few_curves and scene.count <= FOUND_AT_ONCE and not scene.is_grid


def quick_found(scene: Scene) -> Iterator[Mark]:
    """These follow a handle as it is dragged."""
    return _marks(scene) if _is_quick(scene) else iter(())


def slow_found(scene: Scene) -> Iterator[Mark]:
    return iter(()) if _is_quick(scene) else _marks(scene)


def _marks(scene: Scene) -> Iterator[Mark]:
    points = []
    for curve, _ in scene.fitted if scene.mode == "curve" else ():
        for found in found_of(scene.outcome, curve.result):
            own = found.measurement
            if found.estimate.instead:
                continue
            if own.point:
                points.append(own.point)
            if not scene.has_few_curves:
                continue
            if own.line:
                yield Polyline(*own.line, Pen(ALERT, 1.0, DASHED), depth=Depth.FRONT)
            if own.shade:
                x, y = own.shade
                yield band(x, y / 2, np.abs(y) / 2, curve.style.colour, 0.15, "Filled: the area.")
            if own.point and KINDS[found.find.kind].dimension == "x":
                bar = strokes(own.low, own.point[1], own.high, own.point[1])
                yield Polyline(*bar, Pen(ALERT, 1.2), depth=Depth.FRONT)
    if points:
        x, y = np.array(points).T
        yield Markers(x, y, _DIAMOND, depth=Depth.FRONT, meaning=_MEANING)
