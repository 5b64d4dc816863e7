"""The clicks, menus and keys that change the plot's axes, curves, legend and texts."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtWidgets import QMenu

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.movable import spot_in
from curvefit_app.gui.plot.pointer import PointGraph
from curvefit_app.gui.plot.styling.axis_dialog import AxisDialog
from curvefit_app.gui.plot.styling.curve_dialog import CurveDialog
from curvefit_app.gui.plot.styling.live_dialog import LiveDialog
from curvefit_app.gui.plot.styling.texts import TextDialog, TextLabel
from curvefit_app.gui.plot.switches import ViewActions
from curvefit_app.gui.plot.zoom import CLOSER, Zoom
from curvefit_app.gui.widgets.basics import action, context_menu, named
from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.editing.view_edits import AxisName, with_text
from curvefit_app.project.view import PlotText, Spot

_LEGEND_TIP = "Click a curve to change its name, colour, marker or line. Drag to move the legend."


class PlotEditor(QObject):
    """`commands` are for the View menu."""

    def __init__(
        self, controller: Controller, main: PointGraph, strip: PointGraph, switches: ViewActions
    ) -> None:
        super().__init__(main)
        self._controller, self._main, self._switches = controller, main, switches
        self.zoom = Zoom(controller, main, strip)
        self._labels: list[TextLabel] = []
        self._texts: tuple[PlotText, ...] = ()
        tip = "Set its title, limits, scale and direction."
        self._axes = {
            axis: action(self, f"{axis}_axis", f"&{axis} axis…", tip, partial(self._ask_axis, axis))
            for axis in ("x", "y")
        }
        tip = "Set a curve's name, colour, marker and line."
        style = action(self, "curve_style", "&Curve style…", tip, self._ask_curve)
        text = action(
            self, "add_text", "Add &text…", "Write on the plot.", self._add_text, "Ctrl+T"
        )
        self.commands = [*self._axes.values(), style, text, self.zoom.box_tool]
        legend = named(main.legend, "plot_legend", "Legend", _LEGEND_TIP)
        legend.let_be_edited(True)
        legend.dropped.connect(self._move_legend)
        legend.nudged.connect(partial(self._move_legend, gesture="legend"))
        legend.chosen.connect(lambda at: self._ask_curve(legend.curve_at(at)))
        legend.menu_wanted.connect(self._offer_for_legend)
        main.menu_opening.connect(self._offer_for_plot)
        main.rearranged.connect(self._place_texts)
        for graph in (main, strip):
            graph.scene().sigMouseClicked.connect(partial(self._clicked, graph))

    def show_texts(self, texts: tuple[PlotText, ...]) -> None:
        if texts != self._texts:
            self._texts = texts
            self._labels += map(self._new_label, range(len(self._labels), len(texts)))
            self._place_texts()

    def _place_texts(self) -> None:
        for place, label in enumerate(self._labels):
            label.show_text(self._texts[place] if place < len(self._texts) else None)

    def _new_label(self, place: int) -> TextLabel:
        label = TextLabel(self._main, place)
        label.dropped.connect(partial(self._move_text, place))
        label.nudged.connect(partial(self._move_text, place, gesture=label))
        label.chosen.connect(lambda: self._ask_text(place))
        label.deleted.connect(lambda: self._delete_text(place))
        label.menu_wanted.connect(lambda at: self._offer_for_text(place, at))
        return label

    def _open(self, make: Callable[..., LiveDialog], *more: object) -> None:
        """One at a time. An earlier dialog closes, and keeps what it did."""
        window = self._main.window()
        for earlier in window.findChildren(LiveDialog):
            earlier.accept()
        make(self._controller, window, *more).pop_up_in(window)

    def _ask_axis(self, axis: str) -> None:
        self._open(AxisDialog, axis)

    def _ask_curve(self, key: CurveKey | None = None) -> None:
        outcome = self._controller.outcome
        if labels := {r.curve.key: r.curve.label for r in (outcome.results if outcome else ())}:
            wanted = key or self._controller.highlighted_curve
            self._open(CurveDialog, labels, wanted if wanted in labels else next(iter(labels)))

    def _add_text(self, at: Spot = (0.5, 0.05)) -> None:
        self._open(TextDialog, len(self._controller.analysis.view.texts), PlotText("", at))

    def _ask_text(self, place: int) -> None:
        for text in self._controller.analysis.view.texts[place : place + 1]:
            self._open(TextDialog, place, text)

    def _move_text(self, place: int, at: Spot, gesture: object = None) -> None:
        for text in self._controller.analysis.view.texts[place : place + 1]:
            moved = partial(with_text, place=place, text=PlotText(text.text, at))
            self._controller.edit("Move text", moved, gesture)
            self._labels[place].rest_at(at)

    def _delete_text(self, place: int) -> None:
        self._main.setFocus()
        self._controller.edit("Delete text", partial(with_text, place=place, text=None))

    def _move_legend(self, at: Spot | None, gesture: object = None) -> None:
        self._controller.edit("Move legend", lambda a: a.with_view(legend_at=at), gesture)
        self._main.show_legend(self._main.legend.entries, self._main.notes.entries, at)

    def _clicked(self, graph: PointGraph, event: Any) -> None:
        if axis := self._axis_at(graph, event.scenePos()):
            if event.button() == Qt.MouseButton.RightButton:
                self._offer_for_axis(axis, graph, graph.mapFromScene(event.scenePos()))
            elif event.double():
                self._ask_axis(axis)

    def _axis_at(self, graph: PointGraph, point: QPointF) -> AxisName | None:
        box = graph.box.sceneBoundingRect()
        if point.y() > box.bottom():
            return "x"
        return "y" if graph is self._main and point.x() < box.left() else None

    def _offer_for_axis(self, axis: AxisName, graph: PointGraph, at: QPoint) -> None:
        menu = context_menu(graph)
        menu.addActions([self._axes[axis], self._switches.each[f"log_{axis}"]])
        menu.addSeparator()
        for way, factor in (("in", CLOSER), ("out", 1 / CLOSER)):
            step = menu.addAction(f"Zoom {way} along {axis}", partial(self.zoom.by, factor, axis))
            step.setEnabled(self.zoom.is_possible)
        menu.addAction(self._switches.reset)
        menu.popup(graph.mapToGlobal(at))

    def _offer_for_plot(self, menu: QMenu, point: QPointF) -> None:
        main = self._main
        key = main.curve_at(point)
        menu.addSeparator()
        menu.addAction("Curve style…", lambda: self._ask_curve(key))
        at = spot_in(main.room, QRect(main.mapFromScene(main.box.mapToScene(point)), QSize()))
        menu.addAction("Add text here…", lambda: self._add_text(at))
        menu.addActions([*self._axes.values(), self._switches.titles])
        menu.addSeparator()
        menu.addActions([self.zoom.box_tool, self._switches.reset])

    def _offer_for_legend(self, at: QPoint) -> None:
        legend, menu = self._main.legend, context_menu(self._main)
        key = legend.curve_at(at)
        menu.addAction("Curve style…", lambda: self._ask_curve(key))
        above = menu.addAction("Put above the plot", lambda: self._move_legend(None))
        above.setEnabled(legend.at is not None)
        menu.addAction("Hide the legend", self._switches.each["legend"].trigger)
        menu.popup(legend.mapToGlobal(at))

    def _offer_for_text(self, place: int, at: QPoint) -> None:
        menu = context_menu(self._main)
        menu.addAction("Change text…", lambda: self._ask_text(place))
        menu.addAction("Delete text", lambda: self._delete_text(place))
        menu.popup(self._labels[place].mapToGlobal(at))
