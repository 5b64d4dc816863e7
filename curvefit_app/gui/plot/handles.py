"""Two handles on the plot that limit the range of x."""

import math

import pyqtgraph as pg
from PySide6.QtCore import QObject, QSignalBlocker

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.graph import Graph
from curvefit_app.gui.widgets.basics import action
from curvefit_app.gui.widgets.theme import ink

_PARKED = 0.012, 0.988  # along the axis, for an end that has no limit


class RangeHandles(QObject):
    def __init__(self, controller: Controller, graph: Graph) -> None:
        super().__init__(graph)
        self._controller, self._graph = controller, graph
        self.switch = action(
            self, "x_range", "x range", "Drag two handles to fit only the points between them."
        )
        self.switch.triggered.connect(self._switched)
        controller.opened.connect(lambda: self.switch.setChecked(False))
        self.lines = [pg.InfiniteLine(movable=True) for _ in _PARKED]
        for end, line in enumerate(self.lines):
            line.setPen(ink("mark"), width=1.5)
            line.setHoverPen(ink("mark"), width=3)
            line.addMarker("o", 0.5, 12)
            line.hide()
            line.sigDragged.connect(lambda _, end=end: self._dragged(end))
            line.sigPositionChangeFinished.connect(lambda: controller.end_drag())
            graph.addItem(line, ignoreBounds=True)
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
            if shown and not line.moving:
                place = parked if limit is None else float(scale.place([limit])[0])
                with QSignalBlocker(line):
                    line.setValue(scale.low + place * (scale.high - scale.low))

    def _switched(self, on: bool) -> None:
        if not on:
            self._controller.edit("x range", lambda p: p.with_settings(x_range=(None, None)))
        self.refresh(self._possible)

    def _dragged(self, end: int) -> None:
        controller, surface = self._controller, self._graph.surface
        place = (self.lines[end].value() - surface.x.low) / (surface.x.high - surface.x.low)
        value = surface.x.value_at(place)
        pixel = abs(surface.x.value_at(place + 1 / surface.width) - value)
        limits = list(controller.analysis.settings.rows.x_range)
        limits[end] = round(value, -math.floor(math.log10(pixel))) if pixel else value
        low, high = limits
        if low is None or high is None or low < high:
            if not controller.is_dragging:
                controller.begin_drag()
            controller.edit("x range", lambda p: p.with_settings(x_range=(low, high)))
