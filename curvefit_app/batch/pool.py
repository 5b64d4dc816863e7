"""Work shared among processes, one for each core.

The standard pools will not do: one of their workers that dies takes the others' work with it, and
none can be stopped in mid-task in a way that lets it tidy up.
"""

import _thread
import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, TypeVar

from curvefit_app.blas import always_one_thread
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import Cancelled, checkpoint

T = TypeVar("T")
Task = TypeVar("Task")

_SPAWN = multiprocessing.get_context("spawn")  # a fork would copy the window and its threads
_TRIES = 2
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 3.0


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(usable or 1, 60)  # Windows cannot wait on more


def in_processes(
    work: Callable[[Sequence[Task]], list[T]], tasks: Sequence[Task], lots: Iterable[range]
) -> Generator[tuple[int, T | None], None, None]:
    """Each task's place and outcome as they finish; None if it keeps killing its process.

    `work` is given one lot of tasks at a time. Closing the iterator stops the workers.
    """
    waiting, left = deque(lots), len(tasks)
    size = min(cores(), len(waiting))
    workers: list[_Worker] = []
    deaths: Counter[range | None] = Counter()  # None counts those that never got going
    try:
        while left:
            checkpoint(1 - left / len(tasks))
            while waiting and len(workers) < size:
                workers.append(_Worker(work))
            for worker in workers:
                # Near the end, a lot held in reserve could have gone to an idle core.
                while waiting and len(worker.held) < 1 + (len(waiting) > 2 * size):
                    worker.give(waiting.popleft(), tasks)
            spoken = wait([worker.outcomes for worker in workers], _POLL_SECONDS)
            for worker in [worker for worker in workers if worker.outcomes in spoken]:
                finished: Sequence[tuple[int, T | None]] | None = worker.hear()
                if finished is None:
                    workers.remove(worker)
                    finished = [(place, None) for place in _take_over(worker, waiting, deaths)]
                left -= len(finished)
                yield from finished
    finally:
        for worker in workers:
            worker.hang_up()
        for worker in workers:
            worker.end()


def _take_over(dead: "_Worker", waiting: deque[range], deaths: Counter[range | None]) -> range:
    """Put its tasks back, one to a lot so that the culprit shows. Gives those past hope."""
    dead.end()
    culprit = dead.held[0] if dead.ready and dead.held else None
    deaths[culprit] += 1
    if deaths[None] > _TRIES * cores():
        raise CurvefitError("The batch's processes could not start.")
    hopeless = dead.held.popleft() if culprit and deaths[culprit] == _TRIES else range(0)
    waiting.extendleft(range(i, i + 1) for lot in reversed(dead.held) for i in reversed(lot))
    return hopeless


class _Worker:
    def __init__(self, work: Callable[..., object]) -> None:
        self.held: deque[range] = deque()
        self.ready = False
        orders, self.orders = _SPAWN.Pipe(duplex=False)
        self.outcomes, outcomes = _SPAWN.Pipe(duplex=False)
        self.process = _SPAWN.Process(target=_serve, args=(work, orders, outcomes), daemon=True)
        with orders, outcomes, _deaf_to_ctrl_c():
            self.process.start()

    def give(self, lot: range, tasks: Sequence[object]) -> None:
        self.held.append(lot)
        with suppress(OSError):  # its death shows when it is next heard
            self.orders.send(tasks[lot.start : lot.stop])

    def hear(self) -> list[tuple[int, Any]] | None:
        """What it has finished, or None if it has died. Its first word says that it is ready."""
        try:
            outcomes = self.outcomes.recv()
        except (EOFError, OSError):
            return None
        lot, self.ready = self.held.popleft() if self.ready else (), True
        return list(zip(lot, outcomes, strict=True))

    def hang_up(self) -> None:
        self.orders.close()
        self.outcomes.close()

    def end(self) -> None:
        """Only one with a task in hand can have a file to tidy away."""
        self.hang_up()
        if self.held:
            self.process.join(_GRACE_SECONDS)
        self.process.kill()
        self.process.join()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process started here leaves the terminal's signals to its owner, even as it loads."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # it clears the mask when it starts
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(work: Callable[[Any], object], orders: Connection, outcomes: Connection) -> None:
    """A worker's life. Its orders end when the batch is over, and also if its owner is killed."""
    lots: SimpleQueue[object] = SimpleQueue()

    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)  # let the tidying up finish
        raise Cancelled

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                lots.put(orders.recv())
        _thread.interrupt_main(signal.SIGTERM)
        lots.put(())  # to wake an idle worker

    with suppress(Cancelled):
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, stop)
        threading.Thread(target=listen, daemon=True).start()
        always_one_thread()
        with suppress(OSError):
            outcomes.send([])
            while True:
                outcomes.send(work(lots.get()))
        os._exit(0)  # before the end of the orders can interrupt Python's own shutting down
