"""What the fit has to say, beside the controls that would act on it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from curvefit_app.analysis.diagnosis import Finding, diagnose, notices_of
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.outcome_watcher import OutcomeWatcher
from curvefit_app.gui.widgets.basics import NoteBox, column
from curvefit_app.presentation.wording import all_notices, by_curve

_MOST_NOTES = 5
_DIAGNOSED_UNASKED = 50_000  # rows; beyond that, only the Diagnostics tab does the work
_CURVES_DIAGNOSED = 4


def _note_of(controller: Controller, finding: Finding, whose: str) -> Note:
    text, label = f"{whose}: {finding.text}" if whose else finding.text, finding.button
    if label and finding.apply:
        return Note(text, "caution", ((label, partial(controller.edit, label, finding.apply)),))
    return Note(text, "caution")


class Advice(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._boxes = [NoteBox(f"advice{i}") for i in range(_MOST_NOTES)]
        self.setLayout(column(*self._boxes))
        OutcomeWatcher(controller, self, self._notes, self._show, lambda: self.setEnabled(False))

    def _notes(self, outcome: Outcome) -> list[Note]:
        fits, several = outcome.fitted, len(outcome.results) > 1
        advice = []
        if sum(fit.n for _, fit in fits) <= _DIAGNOSED_UNASKED and len(fits) <= _CURVES_DIAGNOSED:
            advice = [
                _note_of(self._controller, finding, result.curve.label if several else "")
                for result, _ in fits
                for finding in diagnose(outcome, result).findings[:1]
            ]
            # Suspects are left to the advice, which names them once nothing else is wrong.
            pairs = [(r, n) for r, _ in fits for n in notices_of(outcome, r)]
            texts = by_curve(outcome, ((r, n.text) for r, n in pairs if n.code != "suspects"))
        else:
            texts = all_notices(outcome)
        notes = advice + [Note(text) for text in texts]
        if len(notes) > _MOST_NOTES:
            rest = (
                f"{len(notes) - _MOST_NOTES + 1:,} more notices are in the report and the workbook."
            )
            notes[_MOST_NOTES - 1 :] = [Note(rest)]
        return notes

    def _show(self, notes: list[Note] | None) -> None:
        self.setEnabled(True)
        for i, box in enumerate(self._boxes):
            box.show_note(notes[i] if notes and i < len(notes) else None)
