"""The tabs that every fit has: coefficients, statistics, and the curve at typed points."""

from dataclasses import replace

from curvefit_app.errors import CurvefitError
from curvefit_app.export import fit_sheets
from curvefit_app.export.pin_sheets import coefficients_and_pins
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.form import Entry, number_text
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets import plain
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.project import Project
from curvefit_app.project.typed import numbers


class CoefficientsTab(Tab):
    title = "Coefficients"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "coefficients")
        self.lay_out()

    def compute(self, analysis: Analysis) -> Page:
        return Page(coefficients_and_pins(analysis))


class StatisticsTab(Tab):
    title = "Statistics"
    _SHEETS = (
        ("Statistics", fit_sheets.statistics),
        ("Covariance", fit_sheets.covariance),
        ("Rows left out", fit_sheets.left_out),
    )

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "statistics")
        items = {make: label for label, make in self._SHEETS}
        self.picker = self.choice("show", "Show", "Which table to show.", items)
        self.lay_out(plain("Show"), self.picker, None)

    def compute(self, analysis: Analysis) -> Page:
        return Page(self.chosen["show"](analysis))


class EvaluateTab(Tab):
    title = "Evaluate"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "predictions")
        tip = "Type x values, and the curve's value at each appears with both intervals."
        entry = Entry(controller, "at", "Values of x", tip, _with_points)

        def show(project: Project) -> None:
            several = len(project.settings.x) > 1
            entry.line.setPlaceholderText(
                "1 20; 2 25  (a value for each input)" if several else "1; 2.5; 10"
            )
            entry.show_text("; ".join(" ".join(map(number_text, p)) for p in project.settings.at))

        self.bind.follow(show)
        self.setFocusProxy(entry)
        self.lay_out(plain("The curve at"), entry)

    def compute(self, analysis: Analysis) -> Page:
        if not fit_sheets.points_to_evaluate(analysis):
            return Page()
        return Page(replace(fit_sheets.predictions(analysis), note=""))


def _with_points(project: Project, text: str) -> Project:
    inputs, mark = len(project.settings.x), project.source.decimal
    if inputs == 1:
        return project.with_settings(at=tuple((x,) for x in numbers(text, mark)))
    points = tuple(numbers(part, mark) for part in text.split(";") if part.strip())
    if any(len(point) != inputs for point in points):
        raise CurvefitError(f"Each point needs {inputs} values; put a semicolon between points.")
    return project.with_settings(at=points)
