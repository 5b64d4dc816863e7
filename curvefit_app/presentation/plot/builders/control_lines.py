"""A trend's marks: the runs joined in order, and lines at their mean and at 2 and 3 SD from it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from curvefit_app.analysis.chain.trend import Trend, trend_of
from curvefit_app.presentation.plot.marks import Mark, Polyline, Texts, guide
from curvefit_app.presentation.plot.scene import Scene
from curvefit_app.presentation.plot.style import ALERT, DASHED, DOTTED, GREY, Pen

_MOST_CURVES = 8  # the lines of more could not be told apart
_MOST_JOINED = 2_000  # runs
_LABEL_REACH = 0.06, 0.025  # half its width and height, as shares of the axes
_MEANING = "Level lines: the mean, ±2 SD (dotted) and ±3 SD (dashed) of the filled points."


def control_lines(scene: Scene) -> Iterator[Mark]:
    if len(scene.curves) > _MOST_CURVES:
        return
    is_alone = len(scene.curves) == 1
    for curve in scene.curves:
        if not (trend := trend_of(scene.outcome, curve.result)):
            continue
        colour = curve.style.colour
        if len(trend.x) <= _MOST_JOINED:
            yield Polyline(trend.x, trend.y, Pen(colour, 0.6))
        pens = {
            0: Pen(GREY if is_alone else colour),
            2: Pen(GREY if is_alone else colour, 1.0, DOTTED),
            3: Pen(ALERT if is_alone else colour, 1.0, DASHED),
        }
        for level, y in trend.lines.items():
            yield replace(guide(y=y), pen=pens[abs(level)], meaning=_MEANING)
        if is_alone:
            yield from _labels(scene, trend)


def _labels(scene: Scene, trend: Trend) -> Iterator[Mark]:
    """Outside their lines, at the first place where they hide no run. With no room, only ±3 SD."""
    across, up = scene.scales
    lines = {level: float(up.place([y])[0]) for level, y in trend.lines.items() if level}
    if len(lines) < 4:
        return
    if not abs(lines[3] - lines[2]) > 2 * _LABEL_REACH[1]:
        lines = {level: lines[level] for level in (-3, 3)}
    outward = np.sign(list(lines)) * np.sign(lines[3] - lines[-3])
    heights = np.array([*lines.values()]) + _LABEL_REACH[1] * outward
    is_level = (np.abs(up.place(trend.y)[:, None] - heights) < _LABEL_REACH[1]).any(axis=1)
    places = np.linspace(0.06, 0.94, 12)
    hidden = (np.abs(across.place(trend.x[is_level])[:, None] - places) < _LABEL_REACH[0]).sum(0)
    x = np.full(len(lines), across.value_at(places[hidden.argmin()]))
    labels = tuple(f"{level:+} SD".replace("-", "−") for level in lines)
    yield Texts(x, np.array([up.value_at(height) for height in heights]), labels, GREY)
