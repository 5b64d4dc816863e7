"""The Standards tab: back-calculated values, the verdict, and detection limits."""

from functools import partial

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.fitting.calibration.detection import METHODS
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets import Part, holding, plain, row
from curvefit_app.presentation import calibration_sheets
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.limited import with_acceptance, with_alpha
from curvefit_app.project.settings import ACCEPTANCE_PRESETS, Acceptance

_SHEETS = {
    calibration_sheets.levels: "Levels",
    calibration_sheets.standards: "Each standard",
    calibration_sheets.limits: "Detection limits",
}
_LEVELS = {
    "lowest": "the lowest level",
    "middle": "the levels between",
    "highest": "the highest level",
}


def _acceptance(analysis: Analysis) -> Acceptance:
    return analysis.settings.readings.standards or Acceptance()


def _presets(analysis: Analysis) -> list[tuple[object, str]]:
    items = [
        (each, name.replace("-", " ").capitalize()) for name, each in ACCEPTANCE_PRESETS.items()
    ]
    own = _acceptance(analysis)
    return [*items, *[(own, "Own limits")] * (own not in ACCEPTANCE_PRESETS.values())]


class StandardsTab(Tab):
    per_row = True
    title, work = "Standards", "Reading back the standards"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "standards")
        show = self.choice("show", "Show", "Which table to show.", _SHEETS)
        judging, limits = holding(row(*self._judging())), holding(row(*self._limits()))

        def swap() -> None:
            judging.setHidden(show.value is calibration_sheets.limits)
            limits.setHidden(show.value is not calibration_sheets.limits)

        show.currentIndexChanged.connect(swap)
        swap()
        self.lay_out(show, judging, limits, None)

    def _judging(self) -> list[Part]:
        preset = self.bind.choice(
            "acceptance", "Acceptance limits", "How far a standard may read from its true value.",
            _presets, _acceptance, lambda p, each: p.with_settings(standards=each),
        )  # fmt: skip
        preset.setMinimumContentsLength(13)
        parts: list[Part] = [preset, plain("± %")]
        for level, words in _LEVELS.items():
            entry = self.bind.number(
                f"acceptance_{level}", f"Limit for {words}",
                f"The error allowed at {words}, in percent.",
                partial(lambda level, p: getattr(_acceptance(p), level), level),
                partial(lambda level, p, value: with_acceptance(p, level, value), level),
            )  # fmt: skip
            entry.line.setFixedWidth(44)
            parts.append(entry)
        report = self.bind.switch(
            "report_standards", "In exports", "Put the standards and their verdict in the exports.",
            lambda p: p.settings.readings.standards is not None,
            lambda p, on: p.with_settings(standards=_acceptance(p) if on else None),
        )  # fmt: skip
        return [*parts, report]

    def _limits(self) -> list[Part]:
        method = self.bind.choice(
            "limits_method", "Method for the limits",
            "The method to report, and to mark unknowns below its quantification limit.",
            lambda _: [(None, "Every method (not exported)"), *METHODS.items()],
            lambda p: p.settings.readings.limits, lambda p, name: p.with_settings(limits=name),
        )  # fmt: skip
        method.setMinimumContentsLength(22)
        alpha = self.bind.number(
            "alpha", "α", "The chance of a false positive, for DIN 32645.",
            lambda p: p.settings.readings.alpha, with_alpha,
        )  # fmt: skip
        alpha.line.setFixedWidth(56)
        return [method, plain("α"), alpha]

    def compute(self, outcome: Outcome) -> Page:
        make = self.chosen["show"]
        if make is calibration_sheets.standards:
            return Page(make(outcome), calibration_sheets.levels(outcome).note)
        return Page(make(outcome))
