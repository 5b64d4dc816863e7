"""Many curves as a grid of small plots on the same axes, laid out as the plate if they are wells.

The grid is one panel, which runs from 0 to 1 each way, with every curve's marks moved into their
cell. A panel for each of 384 wells would take seconds to lay out and to draw.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.presentation.plot.geometry import placed
from curvefit_app.presentation.plot.marks import Depth, Mark, Markers, Polyline, Texts
from curvefit_app.presentation.plot.scale import MARGIN, Scale, Ticks
from curvefit_app.presentation.plot.scene import PlottedCurve, Scene
from curvefit_app.presentation.plot.scripts import unmarked
from curvefit_app.presentation.plot.style import FAINT, INK, Pen
from curvefit_app.presentation.sheet import brief
from curvefit_app.progress import checkpoint
from curvefit_app.project.columns import name_of
from curvefit_app.project.view import Ends
from curvefit_app.tables.plates.wells import ROW_LETTERS, Well, well_named

_GAP = 0.05  # of a cell, on each side
_FILLED = 1 - 2 * _GAP
_MOST_NAMED = 48  # cells; in more, a name would cover the curve
_NAME_HEIGHT = 0.05  # of the whole grid, kept free above each cell that is named
_LETTERS_ACROSS = 72  # that the names in one row may have together
_FRAME = np.array([0, 1, 1, 0, 0.0]), np.array([0, 0, 1, 1, 0.0])


@dataclass(frozen=True)
class GridScale(Scale):
    """An axis along `cells` plots. It gives their `names`, or else repeats the ticks of one."""

    inner: Scale | None = None
    cells: int = 1
    names: tuple[str, ...] = ()
    filled: float = _FILLED  # the share of a cell that its plot takes

    def ticks(self, length: float, room_for: Callable[[str], float]) -> Ticks:
        each = length / self.cells
        if self.names or self.inner is None:
            step = math.ceil(0.6 * max(map(room_for, self.names), default=1) / max(each, 1))
            named = list(enumerate(self.names))[:: max(1, step)]
            return [(i + 0.5) / self.cells for i, _ in named], [name for _, name in named]
        inside, texts = self.inner.ticks(each * _FILLED, room_for)
        own = sorted(zip(self.inner.drawn(inside).tolist(), texts, strict=True))
        places: list[float] = []
        labels: list[str] = []
        for cell in range(self.cells):
            for place, label in own:
                at = (cell + _GAP + place * self.filled) / self.cells
                room = 0.4 * (room_for(label) + room_for(labels[-1])) if labels else 0
                if not places or (at - places[-1]) * length >= room * self.filled / _FILLED:
                    places.append(at)
                    labels.append(label)
        return places, labels


class CurveGrid:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        wells = _wells(scene)
        self.is_plate = bool(wells)
        if wells:  # the part of the plate that holds curves
            top, left = min(w.row for w in wells), min(w.column for w in wells)
            self.places = [(well.row - top, well.column - left) for well in wells]
        else:
            top, left, across = 0, 0, math.ceil(math.sqrt(1.5 * len(scene.curves)))
            across = math.ceil(len(scene.curves) / math.ceil(len(scene.curves) / across))
            self.places = [divmod(i, across) for i in range(len(scene.curves))]
        self.rows, self.columns = (1 + max(each) for each in zip(*self.places, strict=True))
        self._first = Well(top, left)
        self._is_named = not wells and len(self.places) <= _MOST_NAMED
        self._height = _FILLED - (_NAME_HEIGHT * self.rows if self._is_named else 0)  # of a cell

    @property
    def scales(self) -> tuple[Scale, Scale]:
        x, y = self.scene.scales
        across = GridScale(0, 1, inner=x, cells=self.columns)
        up = GridScale(0, 1, inner=y, cells=self.rows, filled=self._height)
        if not self.is_plate:
            return across, up
        top, left = self._first
        numbers = tuple(str(left + i + 1) for i in range(self.columns))
        letters = ROW_LETTERS[top : top + self.rows][::-1]
        return replace(across, names=numbers), replace(up, names=letters)

    def title(self, title: str, scale: Scale, ends: Ends) -> str:
        """A plate's ticks name its wells, so the title says what each small axis spans."""
        if not self.is_plate:
            return title
        low, high = scale.low, scale.high
        margin = (high - low) * MARGIN / (1 + 2 * MARGIN)
        if not (self.scene.view.x_limits or self.scene.view.y_limits):
            low += margin if ends[0] is None else 0  # the data's own range
            high -= margin if ends[1] is None else 0
        span = (10**low if scale.zero is None else 0, 10**high) if scale.log else (low, high)
        texts = (
            brief(float(f"{end:.3g}")) if abs(end) > 1e-9 * abs(span[1]) else "0" for end in span
        )
        return f"{title}: {' to '.join(texts)}{', log scale' if scale.log else ''}"

    def marks(self, build: Callable[[Scene], Iterable[Mark]]) -> Iterator[Mark]:
        """What `build` makes of each curve alone, in that curve's cell."""
        for curve, place in zip(self.scene.curves, self.places, strict=True):
            checkpoint()
            yield from (self._in_cell(mark, place) for mark in build(self.scene.only(curve)))

    def kept_marks(self, build: Callable[[Scene], Iterable[Mark]]) -> Iterator[Mark]:
        """As `marks`, but only a curve that has changed is built again."""
        scene = self.scene
        look = scene.view, scene.scales, scene.marker_size, self.rows, self.columns, self._height
        pins = id(scene.outcome.analysis.pins), len(scene.pins)

        def make(curve: PlottedCurve, place: tuple[int, int]) -> list[Mark]:
            checkpoint()
            return [self._in_cell(mark, place) for mark in build(scene.only(curve))]

        for curve, place in zip(scene.curves, self.places, strict=True):
            key = look, pins, place, curve.style
            yield from curve.kept_with_fit("cell", key, partial(make, curve, place))

    def frames(self) -> Iterator[Mark]:
        outlines = [self._outline(place) for place in self.places]
        x, y = (np.r_[tuple(np.r_[each[i], np.nan] for each in outlines)] for i in (0, 1))
        yield Polyline(x, y, Pen(FAINT), depth=Depth.AREAS)
        if self._is_named:
            rows, columns = np.array(self.places).T
            x = (columns + 0.5) / self.columns
            y = 1 - (rows + _GAP) / self.rows - 0.4 * _NAME_HEIGHT
            most = _LETTERS_ACROSS // self.columns
            labels = (unmarked(curve.typed_name) or curve.data.label for curve in self.scene.curves)
            yield Texts(x, y, tuple(_shortened(text, most) for text in labels), INK)

    def highlight(self, curve: PlottedCurve) -> Mark:
        place = self.places[self.scene.curves.index(curve)]
        return Polyline(*self._outline(place), Pen(INK, 1.6), depth=Depth.SELECTION)

    def _outline(self, place: tuple[int, int]) -> tuple[Array, Array]:
        return self._moved(*_FRAME, place)

    def _moved(self, across: Array, up: Array, place: tuple[int, int]) -> tuple[Array, Array]:
        row, column = place
        x = (column + _GAP + across * _FILLED) / self.columns
        return x, (self.rows - 1 - row + _GAP + up * self._height) / self.rows

    def _in_cell(self, mark: Mark, place: tuple[int, int]) -> Mark:
        x, y = self._moved(*placed(mark, *self.scene.scales), place)
        if isinstance(mark, Markers):
            smaller = replace(mark.symbol, size=round(0.75 * mark.symbol.size, 1))
            return replace(mark, x=x, y=y, symbol=smaller)
        return replace(mark, x=x, y=y)


def _shortened(name: str, most: int) -> str:
    """Cut in the middle, since names that start with their file's differ only at the end."""
    head = (most - 1) // 3
    return name if len(name) <= most else f"{name[:head]}…{name[head + 1 - most :]}"


def _wells(scene: Scene) -> list[Well]:
    """Each curve's well, if its group or its column names one, and none if any curve has none.

    Samples are also called S1 and S2, so a few wells all in one row are not taken for a plate.
    """
    table, keys = scene.outcome.analysis.table, [curve.data.key for curve in scene.curves]
    names = [name_of(table, key.y) if key.group is None else key.group for key in keys]
    wells = [well for name in names if (well := well_named(name))]
    is_plate = len(set(wells)) == len(keys) and len({well.row for well in wells}) > 1
    return wells if is_plate else []
