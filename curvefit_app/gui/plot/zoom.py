"""Zoom: by the wheel or a drag, in the plot or on one axis; to a box; and by the keys."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QRubberBand

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.pointer import PointGraph
from curvefit_app.gui.widgets.basics import action
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.project.view import Span

CLOSER = 0.7  # of an axis's length, after one step

_LEAST_SIDE = 6  # pixels; a flatter box zooms only the other axis
_KEYS: dict[int, float] = {
    Qt.Key.Key_Plus: CLOSER,
    Qt.Key.Key_Equal: CLOSER,
    Qt.Key.Key_Minus: 1 / CLOSER,
}


class Zoom(QObject):
    def __init__(self, controller: Controller, main: PointGraph, strip: PointGraph) -> None:
        super().__init__(main)
        self._controller, self._main, self._strip = controller, main, strip
        self._corner: QPoint | None = None
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, main)
        self.box_tool = action(
            self, "zoom_box", "Zoom to a box\tShift+drag", "Then drag a box on the plot."
        )
        self.box_tool.toggled.connect(self._show_tool)
        main.box.sigRangeChangedManually.connect(lambda: self._moved(main))
        strip.box.sigRangeChangedManually.connect(lambda: self._moved(strip))
        main.viewport().installEventFilter(self)
        main.installEventFilter(self)
        self.allow(False)

    def allow(self, possible: bool) -> None:
        self._main.box.setMouseEnabled(possible, possible)
        self._strip.box.setMouseEnabled(possible, False)  # it holds the x axis while it is shown
        self.is_possible = possible
        self.box_tool.setEnabled(possible)

    def by(self, factor: float, axes: str = "xy") -> None:
        """Multiply the length of these axes, about their middles."""
        surface = self._main.surface
        x, y = (
            _between(scale, 0.5 - factor / 2, 0.5 + factor / 2) if name in axes else _span(scale)
            for name, scale in (("x", surface.x), ("y", surface.y))
        )
        self._to(x, y, "zoom")

    def _moved(self, graph: PointGraph) -> None:
        x, y = graph.box.viewRange()
        self._to(x, y if graph is self._main else _span(self._main.surface.y), "zoom")

    def _to(self, x_span: Span, y_span: Span, gesture: str | None) -> None:
        """The new axes show at once, and those that changed become part of the project."""
        main, strip, old = self._main, self._strip, self._main.surface
        x, y = (
            replace(scale, low=low, high=high)
            for scale, (low, high) in ((old.x, x_span), (old.y, y_span))
        )
        if not (main.outcome and self.is_possible and _is_drawable(x) and _is_drawable(y)):
            main.box.setRange(xRange=_span(old.x), yRange=_span(old.y), padding=0)
            strip.box.setRange(xRange=_span(old.x), padding=0)
            return
        main.set_scales(x, y)
        strip.set_scales(x, strip.surface.y)
        limits = {
            name: (new.value_at(0), new.value_at(1))
            for name, was, new in (("x_limits", old.x, x), ("y_limits", old.y, y))
            if abs(new.low - was.low) + abs(new.high - was.high) > 1e-6 * (was.high - was.low)
        }
        self._controller.edit("Zoom", lambda a: a.with_view(**limits), gesture)

    def _to_box(self, box: QRect) -> None:
        main, surface = self._main, self._main.surface
        area = main.box.mapRectFromScene(main.mapToScene(box).boundingRect())
        x, y = _span(surface.x), _span(surface.y)
        if area.width() >= _LEAST_SIDE:
            across = surface.x.drawn([area.left() / surface.width, area.right() / surface.width])
            x = _between(surface.x, *sorted(across.tolist()))
        if area.height() >= _LEAST_SIDE:
            up = [1 - edge / surface.height for edge in (area.top(), area.bottom())]
            y = _between(surface.y, *sorted(surface.y.drawn(up).tolist()))
        self._to(x, y, None)

    def _show_tool(self, down: bool) -> None:
        self._main.show_tool(down or self._main.tool.isChecked())
        if down:
            self._main.setFocus()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            return self._draws_box(event)
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in _KEYS:
                self.by(_KEYS[event.key()])
                return True
            if event.key() == Qt.Key.Key_Escape:
                self._put_box_away()
        return False

    def _draws_box(self, event: QMouseEvent) -> bool:
        at, is_left = event.position().toPoint(), event.button() == Qt.MouseButton.LeftButton
        if self._corner is None:
            is_shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            is_wanted = self.is_possible and (is_shifted or self.box_tool.isChecked())
            if is_wanted and is_left and event.type() == QEvent.Type.MouseButtonPress:
                self._corner = at
            return self._corner is not None
        box = QRect(self._corner, at).normalized() & self._main.axes_area
        self._band.setGeometry(box)
        self._band.show()
        if is_left and event.type() == QEvent.Type.MouseButtonRelease:
            self._put_box_away()
            self._to_box(box)
        return True

    def _put_box_away(self) -> None:
        self._corner = None
        self._band.hide()
        self.box_tool.setChecked(False)


def _span(scale: Scale) -> Span:
    return scale.low, scale.high


def _between(scale: Scale, start: float, end: float) -> Span:
    length = scale.high - scale.low
    return scale.low + start * length, scale.low + end * length


def _is_drawable(scale: Scale) -> bool:
    """Whether floating point can still tell its ends apart, and hold their distance."""
    low, high = scale.value_at(0), scale.value_at(1)
    return (low >= 1e-300 or not scale.log) and 1e-13 * abs(high) < high - low < 1e300
