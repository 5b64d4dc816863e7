"""Many points as the cells of a grid that they occupy. No outlier is lost, as in a subsample."""

from collections.abc import Iterator

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, blocks
from curvefit_app.project.settings import Span


def _cells(
    x: Array, y: Array, x_span: Span, y_span: Span, width: int, height: int
) -> Iterator[tuple[slice, Indices]]:
    """Each point's cell in a grid with a border, where all that is outside or NaN lands."""
    for rows in blocks(len(x), 1 << 15):
        with np.errstate(all="ignore"):
            across, up = (
                (values[rows] - low) * (count / (high - low) if high > low else 0.0) + 1
                for values, (low, high), count in ((x, x_span, width), (y, y_span, height))
            )
        for values, count in ((across, width), (up, height)):
            np.fmax(values, 0, out=values)
            np.minimum(values, count + 1, out=values)
        yield rows, up.astype(np.intp) * (width + 2) + across.astype(np.intp)


def occupied(x: Array, y: Array, x_span: Span, y_span: Span, width: int, height: int) -> Mask:
    """Which cells hold a point: `height` rows from the low y up, of `width` cells each."""
    grid = np.zeros((height + 2) * (width + 2), bool)
    for _, cells in _cells(x, y, x_span, y_span, width, height):
        grid[cells] = True
    return grid.reshape(height + 2, width + 2)[1:-1, 1:-1]


def thin(x: Array, y: Array, x_span: Span, y_span: Span, width: int, height: int) -> Indices:
    """The place of one point from each occupied cell. Points on the spans' ends are inside."""
    x_span, y_span = ((low, high + (high - low) * 1e-9) for low, high in (x_span, y_span))
    grid = np.full((height + 2) * (width + 2), -1, np.intp)
    for rows, cells in _cells(x, y, x_span, y_span, width, height):
        grid[cells] = np.arange(rows.start, rows.start + len(cells))
    inside = grid.reshape(height + 2, width + 2)[1:-1, 1:-1]
    return np.sort(inside[inside >= 0])
