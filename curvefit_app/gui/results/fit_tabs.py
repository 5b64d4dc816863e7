"""The tab that gives the curve at typed points."""

import re
from dataclasses import replace

import numpy as np

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets.basics import plain
from curvefit_app.gui.widgets.binding import TextBox, number_text
from curvefit_app.presentation import fit_sheets
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import SECONDS, column_of
from curvefit_app.project.settings import SETTINGS
from curvefit_app.tables.values.cells import parse_cell
from curvefit_app.tables.values.typed import numbers


class EvaluateTab(Tab):
    title = "Evaluate"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "predictions")
        at = SETTINGS["at"]
        box = TextBox(controller, at.key, at.label, at.tip, _with_points)

        def show(analysis: Analysis) -> None:
            several = len(analysis.settings.columns.x) > 1
            box.line.setPlaceholderText(
                "1 20; 2 25  (a value for each input)" if several else "1; 2.5; 10"
            )
            box.show_text(
                "; ".join(" ".join(map(number_text, p)) for p in analysis.settings.readings.at)
            )

        self.bind.follow(show)
        self.setFocusProxy(box)
        self.lay_out(plain("The curve at"), box)

    def compute(self, outcome: Outcome) -> Page:
        if not fit_sheets.points_to_evaluate(outcome):
            return Page()
        return Page(replace(fit_sheets.predictions(outcome), note=""))


def _moments(analysis: Analysis, text: str) -> tuple[tuple[float], ...]:
    """Dates or clock times, as the numbers that are fitted; none if the text is not those."""
    column = column_of(analysis.table, analysis.settings.columns.x[0])
    if (
        column is None
        or column.kind not in ("datetime", "clock")
        or not re.search(r"\d[-/:]\d", text)
    ):
        return ()
    found = [parse_cell(part, column.kind) for part in text.split(";") if part.strip()]
    if None in found:
        raise CurvefitError("Write dates as 2026-04-15 13:30, with a semicolon between them.")
    origin, unit = np.nanmin(column.values), SECONDS[analysis.settings.columns.time_unit]
    return tuple((float((moment - origin) / unit),) for moment in found if moment is not None)


def _with_points(analysis: Analysis, text: str) -> Analysis:
    inputs, mark = len(analysis.settings.columns.x), analysis.source.decimal
    if inputs == 1 and (moments := _moments(analysis, text)):
        return analysis.with_settings(at=moments)
    if inputs == 1:
        return analysis.with_settings(at=tuple((x,) for x in numbers(text, mark)))
    points = tuple(numbers(part, mark) for part in text.split(";") if part.strip())
    if any(len(point) != inputs for point in points):
        raise CurvefitError(f"Each point needs {inputs} values; put a semicolon between points.")
    return analysis.with_settings(at=points)
