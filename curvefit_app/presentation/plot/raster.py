"""Many points as the cells of a grid that they occupy. No outlier is lost, as in a subsample."""

from collections.abc import Iterator

import numpy as np

from curvefit_app.arrays import Array, Indices, blocks
from curvefit_app.project.view import Span


def _cells(
    x: Array, y: Array, x_span: Span, y_span: Span, width: int, height: int
) -> Iterator[tuple[slice, Indices]]:
    """Each point's cell, row by row from the low y up; one past the last if it is outside."""
    for rows in blocks(len(x), 1 << 15):
        with np.errstate(all="ignore"):
            across, up = (
                (values[rows] - low) * (count / (high - low) if high > low else 0.0)
                for values, (low, high), count in ((x, x_span, width), (y, y_span, height))
            )
            inside = (across >= 0) & (across < width) & (up >= 0) & (up < height)
            cells = up.astype(np.int32) * width + across.astype(np.int32)
        cells[~inside] = width * height
        yield rows, cells.astype(np.intp)


def occupied(x: Array, y: Array, x_span: Span, y_span: Span, width: int, height: int) -> Indices:
    """The cells that hold a point, each once."""
    grid = np.zeros(width * height + 1, bool)
    for _, cells in _cells(x, y, x_span, y_span, width, height):
        grid[cells] = True
    return np.flatnonzero(grid[:-1])


def thin(x: Array, y: Array, x_span: Span, y_span: Span, width: int, height: int) -> Indices:
    """The place of one point from each occupied cell. Points on the spans' ends are inside."""
    x_span, y_span = ((low, high + (high - low) * 1e-9) for low, high in (x_span, y_span))
    grid = np.full(width * height + 1, -1, np.intp)
    for rows, cells in _cells(x, y, x_span, y_span, width, height):
        grid[cells] = np.arange(rows.start, rows.start + len(cells))
    return np.sort(grid[:-1][grid[:-1] >= 0])
