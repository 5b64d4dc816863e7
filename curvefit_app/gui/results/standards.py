"""The Standards tab: back-calculated values, the verdict, and detection limits."""

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets.basics import Part, holding, plain, row
from curvefit_app.gui.widgets.settings_form import control_for
from curvefit_app.presentation import calibration_sheets
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.settings import ACCEPTANCE_PRESETS, SETTINGS, Acceptance
from curvefit_app.setting import declared

_SHEETS = {
    calibration_sheets.levels: "Levels",
    calibration_sheets.standards: "Each standard",
    calibration_sheets.limits: "Detection limits",
}


def _acceptance(analysis: Analysis) -> Acceptance:
    return analysis.settings.readings.standards or Acceptance()


def _presets(analysis: Analysis) -> list[tuple[object, str]]:
    items = [
        (each, name.replace("-", " ").capitalize()) for name, each in ACCEPTANCE_PRESETS.items()
    ]
    own = _acceptance(analysis)
    return [*items] if own in ACCEPTANCE_PRESETS.values() else [*items, (own, "Own limits")]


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
        setting = SETTINGS["acceptance"]
        preset = self.bind.choice(
            setting.key,
            setting.label,
            setting.tip,
            items=_presets,
            read=_acceptance,
            write=lambda analysis, limits: analysis.with_settings(standards=limits),
        )
        preset.setMinimumContentsLength(13)
        boxes = [control_for(self.bind, level.key) for level in declared(Acceptance)]
        for box in boxes:
            box.line.setFixedWidth(44)
        report = self.bind.switch(
            "report_standards",
            "Apply",
            "Reject the standards that fail, and put the verdict in the exports.",
            read=lambda p: p.settings.readings.standards is not None,
            write=lambda p, on: p.with_settings(standards=_acceptance(p) if on else None),
        )
        return [preset, plain("± %"), *boxes, report]

    def _limits(self) -> list[Part]:
        method, alpha = control_for(self.bind, "limits_method"), control_for(self.bind, "alpha")
        method.setMinimumContentsLength(22)
        alpha.line.setFixedWidth(56)
        return [method, plain(SETTINGS["alpha"].label), alpha]

    def compute(self, outcome: Outcome) -> Page:
        make = self.chosen["show"]
        if make is calibration_sheets.standards:
            return Page(make(outcome), calibration_sheets.levels(outcome).note)
        return Page(make(outcome))
