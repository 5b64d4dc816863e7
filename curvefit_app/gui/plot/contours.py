"""A fit of two inputs as a map with bands of colour."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QImage

from curvefit_app.fitting.result import Fit
from curvefit_app.gui.plot.shapes import Labels, Map
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.presentation.plot.scene import Scene

_STEPS, _FINER = 60, 7


def contour_map(scene: Scene, fit: Fit) -> tuple[Map, Labels]:
    """The map, and the value at the edge of each band."""
    x, y, heights = scene.surface(fit, _STEPS)
    levels = Scale.over([heights], margin=0).steps(9)
    # Interpolating costs the same for any model, and gives the bands smooth edges.
    places = np.linspace(0, _STEPS - 1, _STEPS * _FINER)
    blend = (1 - np.abs(places[:, None] - np.arange(_STEPS))).clip(0)
    count = len(levels) - 1
    with np.errstate(all="ignore"):
        steps = (heights[::-1] - levels[0]) / (levels[1] - levels[0])
        bands = (blend @ np.nan_to_num(steps, nan=-1e9) @ blend.T).clip(-1, count - 1)
    shades = pg.colormap.get("viridis").map(np.linspace(0.35, 1, count), mode="qcolor")
    pixels = np.ascontiguousarray(np.floor(bands) + 1, np.uint8)
    side = len(pixels)
    image = QImage(pixels.data, side, side, side, QImage.Format.Format_Indexed8).copy()
    image.setColorTable([0, *(QColor(shade).rgba() for shade in shades)])
    labels = []
    for level in levels[1:-1]:
        above = heights > level
        edge = np.argwhere((above[1:, 1:] != above[:-1, :-1])[2:-2, 2:-2]) + 3
        if len(edge):  # nearest to a diagonal, so that the labels line up
            up, across = edge[np.abs(edge[:, 0] - edge[:, 1]).argmin()]
            labels.append((float(x[across]), float(y[up]), f"{level:.12g}"))
    return Map(image, (x[0], x[-1]), (y[-1], y[0])), Labels(labels)
