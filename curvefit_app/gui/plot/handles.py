"""Handles on the plot: the ends of the range of x, and the places of slopes and areas."""

import math
from collections.abc import Callable
from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QObject, QSignalBlocker, Qt

from curvefit_app.fitting.read_off.kinds import KINDS, Find
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.graph import Graph
from curvefit_app.gui.widgets.basics import action
from curvefit_app.gui.widgets.theme import ink
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.project.editing.finds import with_find_replaced

_PARKED = 0.012, 0.988  # along the axis, for an end that has no limit
_MOST_HANDLES = 40


def rounded_place(scale: Scale, place: float, pixels: float) -> float:
    """The x at a share of the way along an axis, with no more digits than a pixel can tell."""
    value = scale.value_at(place)
    pixel = abs(scale.value_at(place + 1 / pixels) - value)
    return round(value, -math.floor(math.log10(pixel))) if pixel else value


class _Handle(pg.InfiniteLine):
    """A vertical line that can be dragged. One drag is one step to undo."""

    def __init__(
        self, controller: Controller, graph: Graph, moved: Callable[[float], object], is_end: bool
    ) -> None:
        super().__init__(movable=True)
        self._graph = graph
        style = Qt.PenStyle.SolidLine if is_end else Qt.PenStyle.DotLine
        self.setPen(ink("mark"), width=1.5, style=style)
        self.setHoverPen(ink("mark"), width=3)
        self.addMarker("o" if is_end else "<|>", 0.5 if is_end else 0.92, 12 if is_end else 8)
        self.hide()

        def dragged() -> None:
            scale, width = graph.surface.x, graph.surface.width
            place = (self.value() - scale.low) / (scale.high - scale.low)
            if not controller.is_dragging:
                controller.begin_drag()
            moved(rounded_place(scale, place, width))

        self.sigDragged.connect(dragged)
        self.sigPositionChangeFinished.connect(lambda: controller.end_drag())
        graph.addItem(self, ignoreBounds=True)

    def rest_at(self, place: float) -> None:
        """At a share of the way along the axis, unless it is being dragged."""
        if not self.moving:
            scale = self._graph.surface.x
            with QSignalBlocker(self):
                self.setValue(scale.low + place * (scale.high - scale.low))


class RangeHandles(QObject):
    def __init__(self, controller: Controller, graph: Graph) -> None:
        super().__init__(graph)
        self._controller, self._graph = controller, graph
        self.switch = action(
            self, "x_range", "x range", "Drag two handles to fit only the points between them."
        )
        self.switch.triggered.connect(self._switched)
        controller.opened.connect(lambda: self.switch.setChecked(False))
        self.lines = [
            _Handle(controller, graph, partial(self._dragged, end), is_end=True) for end in (0, 1)
        ]
        self.refresh(possible=False)

    def refresh(self, possible: bool) -> None:
        """`possible` says that the plot's x is the first input."""
        limits, scale = self._controller.analysis.settings.rows.x_range, self._graph.surface.x
        self._possible = possible
        self.switch.setEnabled(possible)
        if limits != (None, None):
            self.switch.setChecked(True)
        for line, limit, parked in zip(self.lines, limits, _PARKED, strict=True):
            line.setVisible(shown := possible and self.switch.isChecked())
            if shown:
                line.rest_at(parked if limit is None else float(scale.place([limit])[0]))

    def _switched(self, on: bool) -> None:
        if not on:
            self._controller.edit("x range", lambda a: a.with_settings(x_range=(None, None)))
        self.refresh(self._possible)

    def _dragged(self, end: int, x: float) -> None:
        limits = list(self._controller.analysis.settings.rows.x_range)
        limits[end] = x
        low, high = limits
        if low is None or high is None or low < high:
            self._controller.edit("x range", lambda a: a.with_settings(x_range=(low, high)))


class FindHandles:
    """One for each place on x that a slope or an area takes."""

    def __init__(self, controller: Controller, graph: Graph) -> None:
        self._controller, self._graph = controller, graph
        self.lines: list[_Handle] = []

    def _owners(self) -> list[tuple[int, Find, int]]:
        """For each handle: its request's place, that request, and which of its numbers it is."""
        return [
            (place, find, which)
            for place, find in enumerate(self._controller.analysis.settings.readings.find)
            for which in range(len(find.at))
            if KINDS[find.kind].has_handles
        ][:_MOST_HANDLES]

    def refresh(self, possible: bool) -> None:
        """`possible` says that the plot's x is the only input."""
        owners, scale = self._owners() if possible else [], self._graph.surface.x
        for number in range(len(self.lines), len(owners)):
            moved = partial(self._dragged, number)
            self.lines.append(_Handle(self._controller, self._graph, moved, is_end=False))
        for number, line in enumerate(self.lines):
            line.setVisible(number < len(owners))
        for line, (_, find, which) in zip(self.lines, owners, strict=False):
            # On a logarithmic axis zero has no place, so its handle waits at the edge.
            x = find.at[which]
            line.rest_at(_PARKED[0] if scale.log and x <= 0 else float(scale.place([x])[0]))

    def _dragged(self, number: int, x: float) -> None:
        for place, find, which in self._owners()[number : number + 1]:
            moved = Find(find.kind, (*find.at[:which], x, *find.at[which + 1 :]))
            self._controller.edit(
                "Move handle", partial(with_find_replaced, place=place, find=moved)
            )
