"""Builders of the marks for values that were read off: tangents, areas, places and labels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from curvefit_app.analysis.readings.found import Found, found_of
from curvefit_app.arrays import Array
from curvefit_app.fitting.read_off.kinds import KINDS, OWN
from curvefit_app.fitting.read_off.measurement import height
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.plot.marks import (
    Depth,
    Mark,
    Markers,
    Polyline,
    Texts,
    band,
    guide,
    strokes,
)
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.presentation.plot.scene import FOUND_AT_ONCE, PlottedCurve, Scene
from curvefit_app.presentation.plot.scripts import unmarked
from curvefit_app.presentation.plot.style import ALERT, DASHED, Pen, Symbol
from curvefit_app.presentation.rounding import error_text, value_text
from curvefit_app.presentation.wording import one_line

_DIAMOND = Symbol(ALERT, 7.5, "diamond", outline=1.2)
_MEANING = "Diamonds: values read off the curve."
_OWN_MEANING = "Values written on the plot are ± their standard error."
_MOST_LABELS = 6
_LONGEST_NAME = 24
_INSET = 0.015  # of an axis, from the panel's edge to a label
_CORNER = 0.3  # of each axis: about what a few labels cover


def _is_quick(scene: Scene) -> bool:
    return scene.has_few_curves and scene.count <= FOUND_AT_ONCE and not scene.is_grid


def quick_found(scene: Scene) -> Iterator[Mark]:
    """These follow a handle as it is dragged."""
    return _marks(scene) if _is_quick(scene) else iter(())


def slow_found(scene: Scene) -> Iterator[Mark]:
    return iter(()) if _is_quick(scene) else _marks(scene)


def _marks(scene: Scene) -> Iterator[Mark]:
    yield from _own_values(scene)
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


def _own_values(scene: Scene) -> Iterator[Mark]:
    """Each is written in a free corner. One that is a place on an axis gets a line there too."""
    if all(find.kind != OWN for find in scene.outcome.analysis.settings.readings.find):
        return
    labels = []
    for curve, fit in scene.fitted:
        colour = curve.style.colour if scene.curve_count > 1 else ALERT
        for found in found_of(scene.outcome, curve.result):
            if found.find.kind == OWN:
                labels.append((_label(scene, curve, found), colour))
                if scene.mode == "curve" and scene.has_few_curves and found.estimate.determined:
                    yield from _line_on_axis(scene, fit, found, colour)
    if len(labels) > _MOST_LABELS:
        labels[_MOST_LABELS - 1 :] = [(f"and {len(labels) - _MOST_LABELS + 1:,} more", ALERT)]
    right, top = _free_corner(scene)
    x, y = _near_edge(scene.scales[0], right), _near_edge(scene.scales[1], top)
    for line, (text, colour) in enumerate(labels):
        above = -line if top else len(labels) - line
        yield Texts(x, y, (text,), colour, anchor=(right, above), meaning=_OWN_MEANING)


def _short(name: str) -> str:
    name = one_line(name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _label(scene: Scene, curve: PlottedCurve, found: Found) -> str:
    name, value, error = (
        _short(found.find.name),
        value_text(found.estimate),
        error_text(found.estimate),
    )
    text = f"{name} = {value}" if found.estimate.determined else f"{name}: {value}"
    if error:
        text += f" ± {error}"
    if scene.curve_count > 1 and not scene.is_grid:
        return f"{_short(unmarked(curve.typed_name) or curve.data.label)}: {text}"
    return text


def _line_on_axis(scene: Scene, fit: Fit, found: Found, colour: str) -> Iterator[Mark]:
    """With its name at one end, if it is the only curve's."""
    axis, value, (across, up) = found.measurement.axis, found.estimate.value, scene.scales
    if axis == "x":
        is_top = bool(up.drawn(up.place(height(fit, value))) < 0.5)  # away from the curve
        line, at = guide(x=value), (np.array([value]), _near_edge(up, is_top))
        anchor = 0.5, 0.0 if is_top else 1.0
    elif axis == "y":
        line, at, anchor = guide(y=value), (_near_edge(across, False), np.array([value])), (0, 0.5)
    else:
        return
    yield replace(line, pen=Pen(colour, 0.8, DASHED))
    if scene.curve_count == 1:
        yield Texts(*at, (_short(found.find.name),), colour, anchor=anchor)


def _near_edge(scale: Scale, is_far: bool) -> Array:
    """The value that is drawn just inside the left or bottom edge, or else the far one."""
    return np.array([scale.value_at(float(scale.drawn(1 - _INSET if is_far else _INSET)))])


def _free_corner(scene: Scene) -> tuple[bool, bool]:
    """Whether the corner with the fewest points is on the right, and at the top."""
    corners = [(False, True), (True, True), (True, False), (False, False)]
    counts = np.zeros(len(corners))
    for curve in scene.curves[:_MOST_LABELS]:
        for points in scene.readings(curve, sampled=scene.is_large):
            pairs = zip(scene.scales, scene.position(curve, points), strict=True)
            places = np.array([scale.drawn(scale.place(values)) for scale, values in pairs]).T
            counts += [(np.abs(places - each) < _CORNER).all(axis=1).sum() for each in corners]
    return corners[counts.argmin()]
