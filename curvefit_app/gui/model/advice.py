"""What the fit has to say, beside the controls that would act on it."""

from dataclasses import replace
from functools import partial
from itertools import zip_longest

from PySide6.QtWidgets import QWidget

from curvefit_app.analysis.diagnosis.advice import Finding
from curvefit_app.analysis.diagnosis.first_guess import cautions_about
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.outcome_watcher import OutcomeWatcher
from curvefit_app.gui.widgets.basics import NoteBox, column
from curvefit_app.presentation.notes import MOST_NOTES, NOTICE, notes_of


class Advice(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._boxes = [NoteBox(f"advice{i}") for i in range(MOST_NOTES)]
        self.setLayout(column(*self._boxes))
        # A lane of its own, since looking for a better model must not keep the tabs waiting.
        OutcomeWatcher(
            controller, self, self._notes, self._show, self._fade, "advice", "Checking the fit"
        )

    def _notes(self, outcome: Outcome) -> list[Note]:
        return list(map(self._note, notes_of(outcome)))

    def _note(self, finding: Finding) -> Note:
        first = [(finding.button, finding.apply)] if finding.button and finding.apply else []
        buttons = tuple(
            (label, partial(self._controller.edit, label, apply))
            for label, apply in (*first, *finding.alternatives)
        )
        note = Note(finding.text, "info" if finding.code == NOTICE else "caution")
        return replace(note, buttons=buttons)

    def _fade(self) -> None:
        """A caution about the columns needs no fit, so it does not wait for the other notes."""
        analysis = self._controller.analysis
        cautions = list(cautions_about(analysis, analysis.source))
        self.setEnabled(bool(cautions))
        for box, caution in zip_longest(self._boxes, cautions[:MOST_NOTES]):
            if caution:
                box.show_note(self._note(caution))
            else:
                box.setEnabled(False)

    def _show(self, notes: list[Note] | None) -> None:
        self.setEnabled(True)
        for i, box in enumerate(self._boxes):
            box.show_note(notes[i] if notes and i < len(notes) else None)
