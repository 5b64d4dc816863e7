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
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from curvefit_app.blas import always_one_thread
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import Cancelled, checkpoint

T = TypeVar("T")

_SPAWN = multiprocessing.get_context("spawn")  # a fork would copy the window and its threads
_AHEAD = 4  # tasks handed to a worker at once, so that it need not wait for the next
_TRIES = 2
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 3.0


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(usable or 1, 60)  # Windows cannot wait on more


def in_processes(
    work: Callable[..., T], tasks: Sequence[tuple[Any, ...]]
) -> Generator[tuple[int, T | None], None, None]:
    """Each task's place and `work(*task)` as they finish; None if it keeps killing its process.

    Closing the iterator stops the workers.
    """
    waiting, size = deque(range(len(tasks))), min(cores(), len(tasks))
    workers: dict[object, _Worker] = {}
    deaths: Counter[int | None] = Counter()  # by task; None is before a worker was ready
    left = len(tasks)
    try:
        while left:
            checkpoint(1 - left / len(tasks))
            while waiting and len(workers) < size:
                worker = _Worker(work)
                workers[worker.pipe] = worker
            for worker in workers.values():
                # Near the end, a task held back could have gone to an idle core.
                while waiting and len(worker.held) < min(_AHEAD, 1 + len(waiting) // (4 * size)):
                    worker.give(waiting[0], tasks[waiting.popleft()])
            for pipe in wait([worker.pipe for worker in workers.values()], _POLL_SECONDS):
                worker = workers[pipe]
                try:
                    outcome = worker.pipe.recv()
                except (EOFError, OSError):
                    workers.pop(pipe).end()
                    culprit = worker.held[0] if worker.ready and worker.held else None
                    deaths[culprit] += 1
                    if deaths[None] > _TRIES * size:
                        raise CurvefitError("The batch's processes could not start.") from None
                    if culprit is not None and deaths[culprit] == _TRIES:
                        left -= 1
                        yield worker.held.popleft(), None
                    waiting.extendleft(reversed(worker.held))
                    continue
                if worker.ready:
                    left -= 1
                    yield worker.held.popleft(), outcome
                worker.ready = True
    finally:
        for worker in workers.values():
            worker.hang_up()
        for worker in workers.values():
            worker.end()


class _Worker:
    def __init__(self, work: Callable[..., object]) -> None:
        self.held: deque[int] = deque()
        self.ready = False
        self.pipe, pipe = _SPAWN.Pipe()
        lifeline, self.lifeline = _SPAWN.Pipe(duplex=False)
        self.process = _SPAWN.Process(target=_serve, args=(work, pipe, lifeline), daemon=True)
        with pipe, lifeline, _deaf_to_ctrl_c():
            self.process.start()

    def give(self, place: int, task: tuple[Any, ...]) -> None:
        self.held.append(place)
        with suppress(OSError):  # its death shows when its pipe is next read
            self.pipe.send(task)

    def hang_up(self) -> None:
        self.lifeline.close()
        self.pipe.close()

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


def _serve(work: Callable[..., object], pipe: Connection, lifeline: Connection) -> None:
    """A worker's life. The lifeline ends when the batch is over, and if its owner is killed."""

    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)  # let the tidying up finish
        raise Cancelled

    def watch() -> None:
        wait([lifeline])
        _thread.interrupt_main(signal.SIGTERM)

    with suppress(Cancelled):
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, stop)
        threading.Thread(target=watch, daemon=True).start()
        always_one_thread()
        with suppress(EOFError, OSError):
            pipe.send(None)
            while True:
                pipe.send(work(*pipe.recv()))
        os._exit(0)  # before the lifeline's end can interrupt Python's own shutting down
