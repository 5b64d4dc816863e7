"""Above everything else: the verdict on the run, or whether the curves differ."""

from PySide6.QtWidgets import QWidget

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import listing
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.outcome_watcher import OutcomeWatcher
from curvefit_app.gui.widgets.basics import NoteBox, as_tip, row
from curvefit_app.presentation.comparison import comparison_sentence
from curvefit_app.presentation.verdicts import VerdictLine, verdict_lines

_MOST_IN_TIP = 20


class VerdictBar(QWidget):
    def __init__(self, controller: Controller, panel: QWidget) -> None:
        super().__init__()
        self._boxes = {False: NoteBox("verdict_failed"), True: NoteBox("verdict_passed")}
        for box in self._boxes.values():
            box.box.setContentsMargins(7, 3, 7, 3)
        self._comparison = NoteBox("comparison")
        self._comparison.box.setContentsMargins(7, 3, 7, 3)
        layout = row(*self._boxes.values(), self._comparison, margin=3, gap=4)
        layout.setStretch(0, 5)
        layout.setStretch(1, 2)
        self.setLayout(layout)
        self.hide()
        OutcomeWatcher(controller, panel, _findings, self._show, lambda: self.setEnabled(False))

    def _show(self, findings: tuple[list[VerdictLine], str] | None) -> None:
        lines, comparison = findings or ([], "")
        self._comparison.show_note(Note(comparison) if comparison else None)
        for passed, box in self._boxes.items():
            own = [line for line in lines if line.passed == passed]
            box.show_note(_note(own, is_alone=own == lines) if own else None)
            box.setToolTip(as_tip("\n".join(line.text for line in own[:_MOST_IN_TIP])))
        self.setEnabled(True)
        self.setVisible(bool(lines or comparison))


def _findings(outcome: Outcome) -> tuple[list[VerdictLine], str]:
    return verdict_lines(outcome), comparison_sentence(outcome)


def _note(lines: list[VerdictLine], is_alone: bool) -> Note:
    if lines[0].passed and len(lines) == 1 and not is_alone:  # the failure needs the room
        return Note(f"✔ {lines[0].curve} passes.", "good")
    text = _in_short(lines)
    return Note(f"✔ {text}", "good") if lines[0].passed else Note(f"✘ {text}", "error")


def _in_short(lines: list[VerdictLine]) -> str:
    """Curves with one verdict share a sentence. The tooltip has each one's reason."""
    first = lines[0]
    if len(lines) == 1:
        return first.text
    if first.passed:
        return f"{listing([line.curve for line in lines], 4)} pass."
    reason = first.text.partition(" fails: ")[2].partition("; ")[0].rstrip(".")
    return f"{listing([line.curve for line in lines], 4)} fail. {first.curve}: {reason}."
