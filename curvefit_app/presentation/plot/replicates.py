"""Replicates as their mean with a bar. This is for display: the fit uses every replicate."""

from collections.abc import Iterator
from dataclasses import replace

from curvefit_app.presentation.plot.marks import Depth, Mark, Markers, Polyline, strokes
from curvefit_app.presentation.plot.scene import Scene
from curvefit_app.presentation.plot.style import Pen, Symbol, marker_size


def means(scene: Scene) -> Iterator[Mark]:
    """A point with no replicate has no bar."""
    if not scene.shows_means:
        return
    meaning = f"Points: mean ± {scene.view.error_bars.upper()} of the replicates."
    size = marker_size(sum(len(scene.means(curve)[0]) for curve in scene.curves))
    for curve in scene.curves:
        (x, mean, half), colour = scene.means(curve), curve.style.colour
        x = scene.with_zero_placed(x)
        ends = strokes(x, mean - half, x, mean + half)
        yield Polyline(*ends, Pen(colour))
        yield Markers(*ends, Symbol(colour, size, "cap"), depth=Depth.LINES)
        yield Markers(x, mean, replace(scene.symbol(curve), size=size), meaning=meaning)
