"""Refreshing a panel after each fit, on a worker, so that dragging a slider stays smooth."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.workers import Runner

T = TypeVar("T")

PAUSE = 0.15  # seconds without a change, after which slow work begins
_QUICK, _QUICK_IN_A_DRAG = 0.025, 0.002  # seconds that the window may wait for the work
_MANY_ROWS = 5_000


class _ShowListener(QObject):
    def __init__(self, widget: QWidget, then: Callable[[], None]) -> None:
        super().__init__(widget)
        self._then = then
        widget.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._then()
        return False


class OutcomeWatcher(Generic[T]):
    """While `widget` is visible, `present` what `compute` makes of each outcome.

    `compute` runs on a worker, so it must not touch a widget. `present` gets None when there is
    nothing to show, and `fade` is called when the last result has gone out of date.

    Slow work waits for a pause in the changes. Work counts as slow if it was slow last time, or if
    it is `per_row` and the table is long.
    """

    def __init__(
        self,
        controller: Controller,
        widget: QWidget,
        compute: Callable[[Outcome], T],
        present: Callable[[T | None], None],
        fade: Callable[[], None],
        lane: str = "detail",
        title: str = "",
        per_row: bool = True,
    ) -> None:
        self._controller, self._widget = controller, widget
        self._compute, self._present, self._fade = compute, present, fade
        self._runner = Runner(controller.workers, lane, title)
        self._per_row = per_row
        self.error: CurvefitError | None = None
        controller.fitted.connect(self.refresh)
        controller.outdated.connect(self._outdate)
        _ShowListener(widget, self.refresh)

    def refresh(self, *, at_once: bool = False) -> None:
        runner, outcome = self._runner, self._controller.outcome
        runner.cancel()
        self.error = None
        if outcome is None or not self._widget.isVisible():
            self._present(None)
            return
        quick = _QUICK_IN_A_DRAG if self._controller.is_dragging else _QUICK
        many = self._per_row and outcome.analysis.table.row_count > _MANY_ROWS
        delay = PAUSE if (many or runner.seconds > quick) and not at_once else 0
        runner.submit(
            lambda: self._compute(outcome), self._done, self._failed, wait=quick, delay=delay
        )
        if runner.jobs:
            self._fade()

    def _done(self, value: T) -> None:
        self._present(value)
        if not self._controller.is_current:
            self._fade()

    def _failed(self, error: CurvefitError) -> None:
        self.error = error
        self._present(None)

    def _outdate(self) -> None:
        if self._runner.seconds > _QUICK:
            self._runner.cancel()
        self._fade()
