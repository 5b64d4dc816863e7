"""A trend's marks: the runs joined in order, and lines at their mean and at 2 and 3 SD from it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from curvefit_app.analysis.chain.trend import trend_of
from curvefit_app.presentation.plot.marks import Mark, Polyline, Texts, guide
from curvefit_app.presentation.plot.scene import Scene
from curvefit_app.presentation.plot.style import ALERT, DASHED, DOTTED, GREY, Pen

_MOST_CURVES = 8  # the lines of more could not be told apart
_MOST_JOINED = 2_000  # runs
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
            levels = [level for level in trend.lines if level]
            labels = tuple(f"{level:+} SD".replace("-", "−") for level in levels)
            x = np.full(len(levels), scene.scales[0].value_at(0.06))
            up = scene.scales[1]
            places = up.place([trend.lines[level] for level in levels])
            above = [up.value_at(place + 0.025) for place in places]
            yield Texts(x, np.array(above), labels, GREY)
