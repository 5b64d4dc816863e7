"""The Read off tab's Table button, which asks for a lookup table in steps of x or of y."""

import math
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtWidgets import QMenu, QPushButton

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.fitting.read_off.lookup import Steps
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.widgets.basics import action, named
from curvefit_app.gui.widgets.binding import Binder, number_text
from curvefit_app.gui.widgets.prompts import ask_texts
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.settings import SETTINGS
from curvefit_app.tables.values.typed import number

Along = Literal["x", "y"]


class LookupButton(QPushButton):
    def __init__(self, controller: Controller, bind: Binder) -> None:
        super().__init__("Table", autoDefault=False)
        self._controller, tip = controller, SETTINGS["lookup"].tip
        named(self, "lookup_button", "Lookup table", tip)
        menu = QMenu(self)
        alongs: tuple[Along, ...] = "x", "y"
        for along in alongs:
            ask = partial(controller.when_current, partial(self._ask, along))
            menu.addAction(action(self, f"lookup_in_{along}", f"In steps of {along}…", tip, ask))
        self._remove = action(self, "remove_lookup", "Remove", "", partial(self._set, None))
        menu.addAction(self._remove)
        self.setMenu(menu)
        bind.follow(self._follow)

    def _follow(self, analysis: Analysis) -> None:
        has_table = analysis.settings.readings.lookup is not None
        self._remove.setEnabled(has_table)
        self.setEnabled(has_table or len(analysis.settings.columns.x) == 1)

    def _ask(self, along: Along, outcome: Outcome) -> None:
        analysis = outcome.analysis
        steps = analysis.settings.readings.lookup
        if steps is None or steps.along != along:
            steps = _round_steps(outcome, along)

        def make(*texts: str) -> None:
            start, stop, step = (number(text, analysis.source.decimal) for text in texts)
            self._set(Steps(start, stop, step, along).checked(len(outcome.results)))

        numbers = {"From": steps.start, "To": steps.stop, "Step": steps.step}
        name = outcome.x[0].name if along == "x" else outcome.fitted[0][1].y_label
        fields = {label: number_text(value) for label, value in numbers.items()}
        ask_texts(self, "Lookup table", fields, make, f"In even steps of {name}.")

    def _set(self, steps: Steps | None) -> None:
        self._controller.edit("Lookup table", lambda a: a.with_settings(lookup=steps))


def _round_steps(outcome: Outcome, along: Along) -> Steps:
    """Between five and fifty steps across the data."""
    values = [fit.domain.x[0] if along == "x" else fit.y for _, fit in outcome.fitted]
    low, high = min(map(np.min, values)), max(map(np.max, values))
    power = math.floor(math.log10((high - low) / 5 or 1))
    return Steps(round(float(low), -power), round(float(high), -power), float(f"1e{power}"), along)
