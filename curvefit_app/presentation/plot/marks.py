"""A plot as frozen data. Renderers draw these four kinds of mark, and know nothing of fits.

Positions are in the data's units; an infinite one lies beyond the panel's edge. Marks compare by
identity, so that the screen can tell at once which it need not draw again.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from curvefit_app.arrays import Array, Indices
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.presentation.plot.style import FAINT, Pen, Symbol
from curvefit_app.project.records import CurveKey
from curvefit_app.project.view import PlotText, Spot
from curvefit_app.tables.table import ColumnId


class Depth(IntEnum):
    """The order of drawing, from the back."""

    AREAS = 0
    LINES = 1
    POINTS = 2
    SELECTION = 3
    FINDINGS = 4
    FRONT = 5


@dataclass(frozen=True, eq=False)
class Observations:
    """The cells of the table that markers stand for. None spares an array as long as the table."""

    curve: CurveKey
    rows: Indices | None  # None: every row, in order
    y_columns: tuple[ColumnId, ...]
    columns: Indices | None  # places in `y_columns`; None: there is only one

    def cells(self, places: Indices) -> list[tuple[ColumnId, Indices]]:
        """The y columns of the markers at `places`, each with its rows."""
        rows = places if self.rows is None else self.rows[places]
        columns = np.zeros_like(places) if self.columns is None else self.columns[places]
        return [(self.y_columns[i], rows[columns == i]) for i in np.unique(columns)]


@dataclass(frozen=True, eq=False)
class _Positions:
    x: Array
    y: Array
    _: KW_ONLY
    depth: Depth = Depth.LINES
    meaning: str = ""  # a sentence for the caption's key


@dataclass(frozen=True, eq=False)
class Markers(_Positions):
    symbol: Symbol
    observations: Observations | None = None
    _: KW_ONLY
    depth: Depth = Depth.POINTS


@dataclass(frozen=True, eq=False)
class Polyline(_Positions):
    """It breaks at NaN."""

    pen: Pen


@dataclass(frozen=True, eq=False)
class Area(_Positions):
    """Closed outlines, with NaN between them. A hole runs the other way round."""

    colour: str
    opacity: float = 1.0
    _: KW_ONLY
    depth: Depth = Depth.AREAS


@dataclass(frozen=True, eq=False)
class Texts(_Positions):
    """Plain texts, each on a patch of the plot's ground."""

    texts: tuple[str, ...]
    colour: str
    _: KW_ONLY
    depth: Depth = Depth.FRONT
    anchor: tuple[float, float] = (0.5, 0.5)
    """How much of a text is left of its position (0, ½ or 1), and how many lines above it."""


Mark = Markers | Polyline | Area | Texts


@dataclass(frozen=True)
class PlotAxis:
    scale: Scale
    title: str = ""
    labelled: bool = True  # not if the panel below labels the same ticks
    is_typed: bool = False  # the title is the user's own, and may have subscripts


@dataclass(frozen=True)
class Panel:
    """A pair of axes, in one cell of the plot's grid."""

    name: str
    x: PlotAxis
    y: PlotAxis
    marks: tuple[Mark, ...]
    row: int = 0
    column: int = 0
    height: float = 1.0  # relative to the other rows
    width: float | None = None  # in points; None shares the room that is left


@dataclass(frozen=True)
class LegendEntry:
    text: str
    pen: Pen | None = None
    symbol: Symbol | None = None
    curve: CurveKey | None = None
    is_typed: bool = False


@dataclass(frozen=True)
class Plot:
    panels: tuple[Panel, ...]
    title: str = ""  # always typed by the user
    legend: tuple[LegendEntry, ...] = ()
    equations: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # about what the plot cannot show
    is_draft: bool = False  # a sample stands in for the points that move with the fit
    x_is_first_input: bool = False  # so that a range of it can be chosen on the plot
    can_zoom: bool = True
    legend_at: Spot | None = None  # in the first panel, as are the texts; None is above it
    texts: tuple[PlotText, ...] = ()

    @property
    def key(self) -> list[str]:
        """What the marks mean, a sentence each."""
        meanings = [mark.meaning for panel in self.panels for mark in panel.marks]
        return [text for text in dict.fromkeys([*meanings, *self.cautions]) if text]


def shortened(entries: Sequence[LegendEntry], most: int) -> Sequence[LegendEntry]:
    """At most `most` entries, the last of which counts any that had no room."""
    if len(entries) <= most:
        return entries
    return [*entries[: most - 1], LegendEntry(f"and {len(entries) - most + 1:,} more")]


def strokes(x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike) -> tuple[Array, Array]:
    """The x and y of a `Polyline` of separate strokes, such as error bars."""
    x0, y0, x1, y1, gaps = np.broadcast_arrays(x0, y0, x1, y1, [np.nan])
    return np.c_[x0, x1, gaps].ravel(), np.c_[y0, y1, gaps].ravel()


def guide(x: float | None = None, y: float | None = None, colour: str = FAINT) -> Polyline:
    """A line across the whole panel, at one x or one y."""
    (x0, x1), (y0, y1) = ((-np.inf, np.inf) if at is None else (at, at) for at in (x, y))
    return Polyline(*strokes(x0, y0, x1, y1), Pen(colour))


def band(x: Array, y: Array, half: Array, colour: str, opacity: float, meaning: str = "") -> Area:
    """The area from `y - half` to `y + half`."""
    known = np.isfinite(y) & ~np.isnan(half)
    x, low, high = x[known], y[known] - half[known], y[known] + half[known]
    around = np.concatenate([x, x[::-1], x[:1]]), np.concatenate([low, high[::-1], low[:1]])
    return Area(*around, colour, opacity, meaning=meaning)
