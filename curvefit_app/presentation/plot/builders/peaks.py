"""The builder that draws each fitted peak on its baseline."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.nonlinear.peaks.fitted import FittedPeaks
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.plot.marks import Mark, Polyline, Texts, band
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.presentation.plot.scene import Scene
from curvefit_app.presentation.plot.style import COLOURS, DASHED, GREY, Pen

_MOST_CURVES = 4  # on one plot; the peaks of more would hide each other
_MOST_CELLS = 48  # in a grid
_SEEN = 0.002  # of its height; lower, a peak would only thicken the baseline
_MEANING = "Thin lines: each peak on the baseline, which is dashed."


def components(scene: Scene) -> Iterator[Mark]:
    too_many = len(scene.fitted) > _MOST_CURVES or (
        scene.is_grid and scene.curve_count > _MOST_CELLS
    )
    for curve, fit in () if too_many else scene.fitted:
        if fit.solution.peaks:
            colour = curve.style.colour if scene.curve_count > 1 else None
            make = partial(_marks, fit, scene.scales[0], colour)
            yield from curve.kept_with_fit("peak marks", (scene.scales[0], colour), make)


def steps_across(fit: Fit, scale: Scale, centre: float, width: float) -> Array:
    """Over the fitted range that is in view, and closer together on a peak, however narrow."""
    low, high = fit.domain.ranges[0]
    across = np.linspace(scale.low, scale.high, 200)
    x = np.r_[
        low, high, 10**across if scale.log else across, centre + width * np.linspace(-2, 2, 61)
    ]
    return np.unique(x[(low <= x) & (x <= high)])


def _marks(fit: Fit, scale: Scale, colour: str | None) -> list[Mark]:
    """With no `colour`, each peak has its own, and its number."""
    fitted, marks = FittedPeaks(fit), list[Mark]()
    x = steps_across(fit, scale, np.nan, np.nan)
    marks.append(
        Polyline(x, fitted.baseline(x), Pen(colour or GREY, 0.8, DASHED), meaning=_MEANING)
    )
    for i, peak in enumerate(fitted.peaks):
        own = colour or COLOURS[1 + i % (len(COLOURS) - 1)]  # the first is the points'
        x = steps_across(fit, scale, peak.centre, peak.width)
        x = x[peak.outline(x) > _SEEN]
        if len(x) and peak.height:
            under, rise = fitted.baseline(x), peak.at(x)
            marks.append(band(x, under + rise / 2, np.abs(rise) / 2, own, 0.14))
            marks.append(Polyline(x, under + rise, Pen(own, 0.8)))
        if peak.tag and not colour:
            at = np.array([peak.centre])
            marks.append(Texts(at, fitted.baseline(at) + peak.height / 4, (peak.tag,), own))
    return marks
