"""Work off the window's thread, where only the newest request counts."""

import sys
import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from curvefit_app.errors import CurvefitError
from curvefit_app.progress import Cancelled, watching

T = TypeVar("T")
Failed = Callable[[CurvefitError], None]

_LONGEST_WAIT = 0.05  # seconds, in one turn of the event loop


class Stopped(CurvefitError):
    """The user pressed Cancel."""


@dataclass(eq=False)
class Job:
    runner: "Runner"
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Failed
    asked: float = field(default_factory=time.monotonic)
    fraction: float | None = None
    unwanted: bool = False
    future: futures.Future[Any] | None = None

    def run(self) -> Any:
        self._listen(None)
        start = time.monotonic()
        try:
            with watching(self._listen):
                return self.work()
        finally:
            took = time.monotonic() - start
            # A cancelled job shows only that the work takes at least this long.
            self.runner.seconds = max(took, self.runner.seconds) if self.unwanted else took

    def _listen(self, fraction: float | None) -> None:
        if self.unwanted:
            raise Cancelled
        if fraction is not None:
            self.fraction = fraction


class Workers(QObject):
    """A thread for each lane of work. Results arrive on the window's thread."""

    started = Signal()
    ended = Signal()
    _finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs: list[Job] = []
        self._lanes: dict[str, futures.ThreadPoolExecutor] = {}
        self._closed = False
        self._turn, self._deadline = QTimer(self, singleShot=True, interval=0), 0.0
        self._finished.connect(self._deliver_finished, Qt.ConnectionType.QueuedConnection)

    def add(self, job: Job, wait: float, delay: float) -> None:
        if self._closed:
            return
        queued = any(other.future and other.runner.lane == job.runner.lane for other in self.jobs)
        self.jobs.append(job)
        if delay:
            QTimer.singleShot(round(1000 * delay), self, lambda: self._start(job))
        else:
            self._start(job)
        if job.future and wait and not queued and self._ends_within(job.future, wait):
            self._deliver(job)
        else:
            self.started.emit()

    def _ends_within(self, future: futures.Future[Any], wait: float) -> bool:
        """Wait for a job. All waits in one turn of the event loop share one time limit."""
        if not self._turn.isActive():
            self._turn.start()
            self._deadline = time.monotonic() + _LONGEST_WAIT
        return bool(
            futures.wait([future], min(wait, max(0, self._deadline - time.monotonic()))).done
        )

    def drop(self, job: Job) -> None:
        job.unwanted = True
        self.jobs.remove(job)

    def cancel(self, job: Job) -> None:
        """Stop a job because the user pressed Cancel, and tell its owner."""
        self.drop(job)
        job.failed(Stopped(f"{job.runner.title} was cancelled."))

    @property
    def writing(self) -> list[Job]:
        """The saves and exports that have not ended."""
        return [job for job in self.jobs if job.runner.lane == "write" and job.runner.queues]

    def after(self, jobs: list[Job], then: Callable[[], object]) -> None:
        """Call `then` once these jobs of one lane have ended, unless one of them fails."""
        if not (jobs := [job for job in jobs if job in self.jobs]):
            then()
            return
        done = jobs[0].done

        def go_on(result: object) -> None:
            done(result)
            self.after(jobs[1:], then)

        jobs[0].done = go_on

    def close(self) -> None:
        """Stop every thread. Queued work, such as a save, finishes first."""
        self._closed = True
        for job in self.jobs:
            job.unwanted = not job.runner.queues
        self.jobs.clear()
        for lane in self._lanes.values():
            lane.shutdown()

    def _start(self, job: Job) -> None:
        if job not in self.jobs:
            return
        if (lane := job.runner.lane) not in self._lanes:
            self._lanes[lane] = futures.ThreadPoolExecutor(1, lane)
        job.future = self._lanes[lane].submit(job.run)
        job.future.add_done_callback(lambda _: self._finished.emit())

    def _deliver_finished(self) -> None:
        while job := next((j for j in self.jobs if j.future and j.future.done()), None):
            self._deliver(job)

    def _deliver(self, job: Job) -> None:
        self.jobs.remove(job)
        self.ended.emit()
        assert job.future
        if (error := job.future.exception()) is None:
            job.done(job.future.result())
        elif isinstance(error, CurvefitError):
            # A traceback would keep every array of the failed work alive.
            job.failed(error.with_traceback(None))
        elif isinstance(error, MemoryError):
            job.failed(CurvefitError("This computer does not have enough free memory for that."))
        else:
            job.failed(CurvefitError("An unexpected fault in the program stopped this."))
            sys.excepthook(type(error), error, error.__traceback__)


class Runner:
    """One kind of work. A new request cancels the last, unless the runner `queues` them.

    Work with a `title` shows its progress in the status bar, and can be cancelled there.
    """

    def __init__(self, workers: Workers, lane: str, title: str = "", queues: bool = False) -> None:
        self._workers, self.lane, self.title, self.queues = workers, lane, title, queues
        self.seconds = 0.0
        """How long the last job took."""

    @property
    def jobs(self) -> list[Job]:
        return [job for job in self._workers.jobs if job.runner is self]

    def submit(
        self,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Failed = lambda _: None,
        *,
        wait: float = 0.0,
        delay: float = 0.0,
    ) -> None:
        """Work that ends within `wait` seconds is delivered before this returns."""
        if not self.queues:
            self.cancel()
        self._workers.add(Job(self, work, done, failed), wait, delay)

    def cancel(self) -> None:
        for job in self.jobs:
            self._workers.drop(job)
