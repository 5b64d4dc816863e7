"""The foot of the window: rows used, how the file was read, and the progress of long work."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QToolButton, QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.widgets.basics import as_tip, button, literal, named, plain, row
from curvefit_app.gui.widgets.icons import INK
from curvefit_app.gui.workers import Job, Runner, Workers
from curvefit_app.presentation.wording import all_left_out
from curvefit_app.project.analysis import Analysis

_PATIENCE = 0.3  # seconds before progress is shown


def _about(analysis: Analysis) -> str:
    source, count = analysis.source, len(analysis.dataset.sources)
    if analysis.link:
        return f"The data are {analysis.link.about}." if analysis.link.about else ""
    return f"{count:,} files. {source.name}: {source.summary}" if count > 1 else source.summary


class Progress(QWidget):
    """A progress bar and Cancel for the oldest job that has a title, of any `runner` or one."""

    def __init__(self, workers: Workers, name: str, runner: Runner | None = None) -> None:
        super().__init__()
        self.setObjectName(name)
        self._workers, self._runner = workers, runner
        self._title = plain()
        self._bar = named(QProgressBar(textVisible=False), f"{name}_bar", "Progress")
        self._bar.setFixedSize(120, 12)
        cancel = button(f"{name}_cancel", "Cancel", "Stop this work.", self._cancel)
        cancel.setFixedHeight(self.fontMetrics().height() + 6)
        self.setLayout(row(self._title, self._bar, cancel))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.hide()
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show)
        workers.started.connect(self._watch)
        workers.ended.connect(self._show)

    def _watch(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _job(self) -> Job | None:
        jobs = self._runner.jobs if self._runner else self._workers.jobs
        slow = (j for j in jobs if j.runner.title and time.monotonic() - j.asked > _PATIENCE)
        # Nobody asked for advice, so Cancel is meant for any other work first.
        return min(slow, key=lambda job: job.runner.lane == "advice", default=None)

    def _show(self) -> None:
        if job := self._job():
            self._title.setText(job.runner.title)
            self._bar.setRange(0, 0 if job.fraction is None else 100)
            self._bar.setValue(round(100 * (job.fraction or 0)))
        elif not self._workers.jobs:
            self._timer.stop()
        self.setVisible(job is not None)

    def _cancel(self) -> None:
        if job := self._job():
            self._workers.cancel(job)


class StatusBar(QStatusBar):
    def __init__(self, controller: Controller, show_reading: Callable[[], None]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._controller = controller
        self._rows = named(plain(), "rows_used", "Rows used")
        self._rows.setContentsMargins(6, 0, 6, 0)
        self._reading = named(QToolButton(autoRaise=True), "how_read", "How the file was read")
        self._reading.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._reading.setMinimumWidth(40)
        self._reading.clicked.connect(show_reading)
        self._reading.setStyleSheet(f"QToolButton {{ color: {INK} }}")
        self._reading.setCursor(Qt.CursorShape.PointingHandCursor)
        self._reading.hide()
        self._summary, self._counted = "", object()
        self.setFixedHeight(self.fontMetrics().height() + 12)
        self.addWidget(self._rows)
        self.addWidget(self._reading)
        self.addPermanentWidget(Progress(controller.workers, "progress"))
        controller.changed.connect(self._show_reading)
        controller.fitted.connect(self._show_rows)
        controller.outdated.connect(lambda: self._rows.setEnabled(False))
        controller.hinted.connect(lambda text: self.showMessage(text, 2000 + 30 * len(text)))

    def _show_reading(self) -> None:
        if (summary := _about(self._controller.analysis)) != self._summary:
            self._summary = summary
            self._reading.setToolTip(as_tip(f"{summary}\nClick to change how it is read."))
            self._reading.setVisible(bool(summary))
            self._elide()

    def _elide(self) -> None:
        room = max(80, self.width() - 560)
        text = self.fontMetrics().elidedText(self._summary, Qt.TextElideMode.ElideRight, room)
        self._reading.setText(literal(text))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._elide()

    def _show_rows(self) -> None:
        outcome = self._controller.outcome
        self._rows.setEnabled(True)
        if outcome is None:
            self._rows.clear()
            self._counted = None
        elif outcome.curves is not self._counted:
            self._counted, settings = outcome.curves, outcome.analysis.settings
            used = sum(result.curve.output.data.domain.count for result in outcome.results)
            every = outcome.analysis.table.row_count * len(settings.columns.y)
            what = "rows" if len(settings.columns.y) == 1 else "readings"
            self._rows.setText(f"{used:,} of {every:,} {what} used")
            few = every - used < 100_000 and len(outcome.results) < 50
            lines = all_left_out(outcome, 12)[:8] if few else []
            self._rows.setToolTip(as_tip("\n".join(f"Left out: {line}" for line in lines)))
