"""One curve: its name on the plot, colour, marker and line."""

from collections.abc import Iterable, Mapping
from typing import get_args

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.styling.live_dialog import LiveDialog
from curvefit_app.gui.widgets.basics import Picker, button, named, picker, row
from curvefit_app.gui.widgets.prompts import pop_up
from curvefit_app.presentation.plot.style import COLOUR_NAMES, COLOURS, LINE_WIDTH, LINES
from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.editing.view_edits import look_of, with_look
from curvefit_app.project.view import CurveLook, MarkerName

_AUTOMATIC = None, "Automatic"
_WIDTHS = {0.75: "Thin", LINE_WIDTH: "Medium", 2.0: "Thick", 3.0: "Very thick"}


class CurveDialog(LiveDialog):
    """`labels` are those of every curve, any of which can be picked here."""

    def __init__(
        self, controller: Controller, parent: QWidget, labels: Mapping[CurveKey, str], key: CurveKey
    ) -> None:
        super().__init__(controller, parent, "curve_dialog", "Curve style")
        self._labels, self._keys = labels, list(labels)
        self._curve = picker("curve_which", "Curve", "The curve to change.", labels.items())
        self._curve.show_value(key)
        self._curve.currentIndexChanged.connect(self._show_look)
        if len(labels) > 1:
            self.form.addRow("Curve", self._curve)
        self._name = self.add_words("curve_name", "Name", lambda text: self._set(name=text))
        self._pickers: dict[str, Picker] = {}
        other = button("curve_other_colour", "Other…", "Pick any colour.", self._ask_colour)
        colour = self._picker("colour", zip(COLOURS, COLOUR_NAMES, strict=True))
        self.form.addRow("Colour", colours := row(colour, other))
        colours.setStretch(0, 1)
        markers = ((name, name.capitalize()) for name in get_args(MarkerName))
        self.form.addRow("Marker", self._picker("marker", markers))
        lines = self._picker("line", ((name, name.capitalize()) for name in LINES))
        self.form.addRow("Line", row(lines, self._picker("width", _WIDTHS.items())))
        self._show_look()

    @property
    def _look(self) -> CurveLook:
        return look_of(self.controller.analysis.view, self._keys[self._curve.currentIndex()])

    def _picker(self, field: str, items: Iterable[tuple[object, str]]) -> Picker:
        made = picker(f"curve_{field}", field.capitalize(), "", [_AUTOMATIC, *items])
        made.currentIndexChanged.connect(lambda: self._set(**{field: made.value}))
        self._pickers[field] = made
        return made

    def _set(self, **changes: object) -> None:
        self.change(lambda analysis: with_look(analysis, self._look.key, **changes))

    def _show_look(self) -> None:
        look = self._look
        self._name.setText(look.name)
        self._name.setPlaceholderText(self._labels[look.key])
        for field, each in self._pickers.items():
            if (value := getattr(look, field)) not in dict(each.items):
                each.offer([*each.items, (value, str(value))])
            each.show_value(value)
        for place, (colour, _) in enumerate(self._pickers["colour"].items[1:], start=1):
            swatch = QPixmap(14, 14)
            swatch.fill(QColor(str(colour)))
            self._pickers["colour"].setItemIcon(place, QIcon(swatch))

    def _ask_colour(self) -> None:
        def take(colour: QColor) -> None:
            self._set(colour=colour.name().upper())
            self._show_look()

        dialog = QColorDialog(QColor(self._look.colour or COLOURS[0]), self)
        named(dialog, "colour_dialog", "Colour").colorSelected.connect(take)
        pop_up(dialog)
