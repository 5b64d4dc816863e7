"""Marks on the points: suspects, unknowns and the selection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.arrays import Indices
from curvefit_app.gui.plot.cloud import Layer
from curvefit_app.gui.plot.shapes import Line, Shape, strokes
from curvefit_app.presentation.plot.scene import Scene

_MOST_GUIDES = 12
_FAR = -1e300
_MOST_RINGS = 300


@dataclass(frozen=True)
class Marks:
    main: Sequence[Layer] = ()
    strip: Sequence[Layer] = ()
    guides: Sequence[Shape] = ()


def marks_of(outcome: Outcome) -> Marks:
    scene, main, strip = Scene(outcome), [], []
    guides: list[Shape] = []
    for result in scene.results:
        if (fit := result.fit) is None:
            continue
        if len(places := scene.suspects(result)):
            dots = scene.used(result, places)
            main.append(Layer(dots.x, dots.y, "mark", "ring"))
            strip.append(Layer(dots.x, scene.residuals(fit, places), "mark", "ring"))
        x, y = scene.unknowns(result)
        main.append(Layer(x, y, "text", "cross"))
        if len(x) and len(x) * len(scene.results) <= _MOST_GUIDES:
            left, bottom = (1e-300 if log else _FAR for log in (scene.view.log_x, scene.view.log_y))
            for ends in ((left, y), (x, bottom)):
                guides.append(Line(*strokes(x, y, *ends), "muted", 1, Qt.PenStyle.DotLine))
    return Marks(main, strip, guides)


def selected_in(layers: Sequence[Layer], rows: Indices, row_count: int) -> list[Layer]:
    """Rings round a few selected points; many change colour."""
    chosen = np.zeros(row_count, bool)
    chosen[rows] = True
    found = []
    for layer in layers:
        places = rows if layer.rows is None else np.flatnonzero(chosen[layer.rows])
        lit = replace(layer, x=layer.x[places], y=layer.y[places], colour="text")
        found.append(replace(lit, marker="ring") if len(rows) <= _MOST_RINGS else lit)
    return found
