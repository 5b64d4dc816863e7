"""Marks made ready to draw: joined by style, placed from 0 to 1 across a panel, and cut to it.

Cutting here means that no SVG relies on clipping, which some viewers ignore, and that no renderer
meets a coordinate large enough to overflow.
"""

from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Array, Mask
from curvefit_app.presentation.plot.marks import Area, Mark, Markers, Polyline
from curvefit_app.presentation.plot.scale import Scale

_LONG = 20_000  # points, which would cost more to copy than to draw on their own


def batches(marks: Iterable[Mark]) -> list[Mark]:
    """The marks from back to front. Those of one style are joined, so many curves draw quickly."""
    alike: dict[Hashable, list[Mark]] = {}
    for mark in sorted(marks, key=lambda mark: mark.depth):
        if isinstance(mark, Markers | Polyline) and len(mark.x) < _LONG:
            style = mark.symbol if isinstance(mark, Markers) else mark.pen
            alike.setdefault((mark.depth, style), []).append(mark)
        else:
            alike[mark] = [mark]
    return [_joined(group) if len(group) > 1 else group[0] for group in alike.values()]


def _joined(marks: list[Mark]) -> Mark:
    gap = np.array([np.nan])
    x = np.concatenate([part for mark in marks for part in (mark.x, gap)])
    y = np.concatenate([part for mark in marks for part in (mark.y, gap)])
    return replace(marks[0], x=x, y=y)


def placed(mark: Mark, x: Scale, y: Scale) -> tuple[Array, Array]:
    """Where to draw a mark. A point that is not to be drawn is NaN."""
    places = np.array([x.place(mark.x), y.place(mark.y)])
    if isinstance(mark, Polyline | Area):
        places = _with_crossings(places)
    if not isinstance(mark, Area):
        places[:, _outside(places)] = np.nan
    across, up = places.clip(0, 1)  # which folds an area's outside onto the edges
    return x.drawn(across), y.drawn(up)


def _outside(places: Array) -> Mask:
    return np.asarray(~(np.abs(places - 0.5) <= 0.5 + 1e-9).all(axis=0))


def _with_crossings(places: Array) -> Array:
    """A path with a point added wherever it crosses the line of one of the panel's edges."""
    for axis, edge in ((0, 0), (0, 1), (1, 0), (1, 1)):
        beyond = places[axis] - edge
        if len(at := np.flatnonzero(beyond[:-1] * beyond[1:] < 0)):
            share = beyond[at] / (beyond[at] - beyond[at + 1])
            crossings = places[:, at] + share * (places[:, at + 1] - places[:, at])
            crossings[axis] = edge
            places = np.insert(places, at + 1, crossings, axis=1)
    return places
