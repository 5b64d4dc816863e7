"""The current project, its undo stack and its latest result. Every edit comes in here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from curvefit_app.analysis.chain.updating import Analyser, showing, with_results_as_data
from curvefit_app.analysis.outcome import Outcome, Workspace, analyse
from curvefit_app.analysis.prefetch import is_worth_preparing, prepare_degrees, ready_to_show
from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.gui.workers import Runner, Stopped, Workers
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.editing.choices import keep_unknowns_with_their_y
from curvefit_app.project.editing.view_edits import with_changed_axes_reset
from curvefit_app.project.loading.opening import blank_analysis
from curvefit_app.project.project import Project

Change = Callable[[Analysis], Analysis]
Rework = Callable[[Project, Analyser], Project]
_Then = Callable[[], object]

_IN_PLACE = 0.010  # seconds that a fit may take and still be drawn in the same frame
_UNDO_BYTES = 2 * 10**9


@dataclass(frozen=True)
class Note:
    """Something to tell the user, with buttons for what to do next."""

    text: str
    tone: Literal["info", "good", "caution", "error"] = "info"
    buttons: tuple[tuple[str, Callable[[], object]], ...] = ()


class _Edit(QUndoCommand):
    """Edits that follow one another with the same `gesture` are one step."""

    def __init__(
        self,
        text: str,
        show: Callable[[Project], None],
        before: Project,
        after: Project,
        gesture: object,
    ) -> None:
        super().__init__(text)
        self.show, self.before, self.after, self.gesture = show, before, after, gesture

    def id(self) -> int:
        return -1 if self.gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other.gesture != self.gesture:
            return False
        self.after = other.after
        return True

    def undo(self) -> None:
        self.show(self.before)

    def redo(self) -> None:
        self.show(self.after)


class Controller(QObject):
    opened = Signal()  # another project or another of its analyses, so the panels start afresh
    changed = Signal()
    fitted = Signal()  # a new `outcome`, or the `error` that there is instead
    outdated = Signal()  # the numbers on screen are not yet the project's
    selected = Signal()
    highlighted = Signal()
    told = Signal(Note)
    hinted = Signal(str)  # a passing word for the status bar

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.workers, self.history = Workers(self), QUndoStack(self)
        self.project, self.is_open = Project.of(blank_analysis()), False
        self.outcome: Outcome | None = None
        self.error: CurvefitError | None = None
        self.selection: Indices = np.empty(0, np.intp)
        self.highlighted_curve: CurveKey | None = None
        self._drag: object = None
        self._workspaces: dict[int | None, Workspace] = {}
        self._waiting: list[Callable[[Outcome], None]] = []
        self._fits = Runner(self.workers, "fit", "The fit")
        self._prefetch = Runner(self.workers, "fit")
        self._edits = Runner(self.workers, "edit", "The edit", queues=True)
        self._chain = Runner(self.workers, "fit", "Updating the analyses", queues=True)
        self._lag = QTimer(self, singleShot=True, interval=40)
        self._lag.timeout.connect(self.outdated)

    @property
    def analysis(self) -> Analysis:
        """The one on show. Panels see no other."""
        return self.project.analysis

    @property
    def is_dragging(self) -> bool:
        return self._drag is not None

    @property
    def is_current(self) -> bool:
        """Whether `outcome` or `error` is the final word on `analysis`."""
        fits = self.outcome.fitted if self.outcome else []
        return not (self._fits.jobs or any(fit.provisional for _, fit in fits))

    @property
    def was_cancelled(self) -> bool:
        return isinstance(self.error, Stopped)

    def open(self, project: Project, saved: bool = True) -> None:
        self._chain.cancel()
        self.history.clear()
        size = 1 + sum(8 * d.table.row_count * len(d.table.columns) for d in project.datasets)
        self.history.setUndoLimit(min(1000, max(20, _UNDO_BYTES // size)))
        self.project, self.is_open, self._workspaces = project, True, {}
        if not saved:
            self.history.resetClean()
        self._start(project)

    def _start(self, project: Project) -> None:
        """Show another analysis. Nothing that belonged to the last one may stay on screen."""
        self._edits.cancel()
        self._waiting.clear()
        self.project = project
        self.outcome = self.error = self._drag = self.highlighted_curve = None
        self.select(np.empty(0, np.intp))
        self.opened.emit()
        self.changed.emit()
        self.fitted.emit()
        self.refit()

    def edit(self, text: str, change: Change, gesture: object = None) -> None:
        """One step that can be undone. A change that is refused is reported and changes nothing."""
        try:
            after = keep_unknowns_with_their_y(self.analysis, change(self.analysis))
            after = with_changed_axes_reset(self.analysis, after)
        except CurvefitError as error:
            self.report(error)
            return
        if after != self.analysis:
            self.edit_project(text, self.project.with_analysis(after), gesture)

    def edit_project(self, text: str, project: Project, gesture: object = None) -> None:
        """As `edit`, for the list of analyses. The one on show must be up to date."""
        if project != self.project:
            gesture = self._drag or (gesture and (gesture, project.current))
            self.history.push(_Edit(text, self._show, self.project, project, gesture))

    def rework(self, text: str | None, change: Rework, then: _Then = lambda: None) -> None:
        """A change to the project that needs fits. With no `text`, it is not a step to undo."""
        before = self.project

        def done(after: Project) -> None:
            if self.project is not before:
                self.rework(text, change, then)
                return
            if text:
                self.edit_project(text, after)
            else:
                self._show(after)
            then()

        def analyser(analysis: Analysis) -> Outcome:
            return analyse(analysis, self._workspace_of(analysis))

        self._chain.submit(lambda: change(before, analyser), done, self.report, wait=0.06)

    def show_analysis(self, place: int) -> None:
        def change(project: Project, analyser: Analyser) -> Project:
            return showing(project, min(place, len(project.analyses) - 1), analyser)

        self.rework(None, change)

    def use_as_data(self) -> None:
        self.rework("Use as data", with_results_as_data)

    def edit_first(self, text: str, change: Change, then: _Then = lambda: None) -> None:
        """As `edit_rows`, for the analysis that holds the files, whichever is on show."""

        def changed(project: Project, analyser: Analyser) -> Project:
            project = project.with_analysis(change(project.analyses[0]), 0)
            return showing(project, project.current, analyser)

        if self.project.current:
            self.rework(text, changed, then)
        else:
            self.edit_rows(text, change, then)

    def _workspace_of(self, analysis: Analysis) -> Workspace:
        parent = analysis.link.parent if analysis.link else None
        return self._workspaces.setdefault(parent, Workspace())

    def edit_rows(self, text: str, change: Change, then: _Then = lambda: None) -> None:
        """As `edit`, for a change whose time grows with the table."""
        before = self.analysis

        def done(after: Analysis) -> None:
            now, earlier = self.analysis.table, before.table
            if self.analysis is before:
                self.edit(text, lambda _: after)
                then()
            elif (now.names, now.row_count) == (earlier.names, earlier.row_count):
                self.edit_rows(text, change, then)
            else:
                self.report(CurvefitError(f"The table changed meanwhile, so repeat “{text}”."))

        self._edits.submit(lambda: change(before), done, self.report, wait=0.06)

    def begin_drag(self) -> None:
        self._drag = object()

    def end_drag(self) -> None:
        self._drag = None
        if not self.is_current:
            self.refit()

    def select(self, rows: Indices) -> None:
        self.selection = rows
        self.selected.emit()

    def highlight(self, curve: CurveKey | None) -> None:
        """Single out one of several curves. Like the selection, this is no part of the project."""
        if curve != self.highlighted_curve:
            self.highlighted_curve = curve
            self.highlighted.emit()

    def report(self, error: CurvefitError) -> None:
        self.told.emit(Note(str(error), "error"))

    def when_current(self, then: Callable[[Outcome], None]) -> None:
        """Call `then` once the project's own fit is in, or say why there is none."""
        if not self.is_current:
            self._waiting.append(then)
        elif self.outcome and self.outcome.fitted:
            then(self.outcome)
        else:
            self.report(self.error or CurvefitError("There is no fit yet: open a file first."))

    def refit(self) -> None:
        analysis, draft = self.analysis, self.is_dragging
        workspace = self._workspace_of(analysis)
        self._prefetch.cancel()
        if not self._lag.isActive():
            self._lag.start()
        self._fits.submit(
            lambda: ready_to_show(analyse(analysis, workspace, draft)),
            lambda outcome: self._accept(outcome, outcome.failure),
            lambda error: self._accept(None, error),
            wait=_IN_PLACE,
        )

    def _show(self, project: Project) -> None:
        if project.current != self.project.current:
            self._start(project)
            return
        before, analysis, self.project = self.analysis, project.analysis, project
        if analysis.table.row_count != before.table.row_count:
            self.select(np.empty(0, np.intp))
        self.changed.emit()
        if _fit_inputs(analysis) != _fit_inputs(before):
            self.refit()
        elif not self._fits.jobs:
            self._accept(self.outcome, self.error)

    def _accept(self, outcome: Outcome | None, error: CurvefitError | None) -> None:
        self._lag.stop()
        self.outcome = replace(outcome, analysis=self.analysis) if outcome else None
        self.error = error
        self.fitted.emit()
        if not self.is_current:
            self.outdated.emit()
            return
        if outcome and is_worth_preparing(outcome):
            self._prefetch.submit(lambda: prepare_degrees(outcome), lambda _: None, delay=0.25)
        while self._waiting and self.is_current:
            self.when_current(self._waiting.pop(0))


def _fit_inputs(analysis: Analysis) -> tuple[object, ...]:
    return analysis.dataset, analysis.excluded, analysis.settings, analysis.roles_by_row
