"""Work shared among processes, one for each core.

The standard library's pools lose every pending task when one worker dies, and cannot interrupt a
task so that it removes its half-written file. This pool does both.
"""

import _thread
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker, util
from multiprocessing.connection import Connection, wait
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from curvefit_app.blas import always_one_thread
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import Cancelled, checkpoint, watching

T = TypeVar("T")
Task = TypeVar("Task")

_SPAWN = multiprocessing.get_context("spawn")
_TRIES = 2
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 3.0


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(usable or 1, 60)  # Windows cannot wait on more


def can_fork() -> bool:
    """A fork has no modules to load, but is safe only without threads, and so not in the window."""
    threads = Path("/proc/self/task")  # Linux lists them here, those of libraries too
    return sys.platform == "linux" and threads.is_dir() and len(list(threads.iterdir())) == 1


def in_processes(
    work: Callable[[Sequence[Task]], list[T]],
    tasks: Sequence[Task],
    chunks: Iterable[range],
    forks: bool = False,
) -> Generator[tuple[int, T | None], None, None]:
    """Each task's index and result as it finishes. The result is None if its process died twice.

    `work` is given one chunk of tasks at a time. Closing the iterator stops the workers.
    """
    waiting, left = deque(chunks), len(tasks)
    size = min(cores(), len(waiting))
    workers: list[_Worker] = []
    deaths: Counter[range | None] = Counter()  # by chunk; None is a death at start-up
    try:
        while left:
            checkpoint(1 - left / len(tasks))
            while waiting and len(workers) < size:
                workers.append(_Worker(work, forks))
            for worker in workers:
                # Queue a second chunk, except near the end, where another core may be free first.
                while waiting and len(worker.pending) < (2 if len(waiting) > 2 * size else 1):
                    worker.send(waiting.popleft(), tasks)
            news = wait([sign for worker in workers for sign in worker.signs], _POLL_SECONDS)
            for worker in [each for each in workers if any(sign in news for sign in each.signs)]:
                finished: Sequence[tuple[int, T | None]] | None = worker.receive()
                if finished is None:
                    workers.remove(worker)
                    finished = [(place, None) for place in _requeue(worker, waiting, deaths)]
                left -= len(finished)
                yield from finished
    finally:
        for worker in workers:
            worker.close_pipes()
        for worker in workers:
            worker.end()


def _requeue(dead: "_Worker", waiting: deque[range], deaths: Counter[range | None]) -> range:
    """Queue a dead worker's tasks singly, to find the one at fault. Gives any that are given up."""
    dead.end()
    culprit = dead.pending[0] if dead.ready and dead.pending else None
    deaths[culprit] += 1
    if deaths[None] > _TRIES * cores():
        raise CurvefitError("The batch's processes could not start.")
    given_up = dead.pending.popleft() if culprit and deaths[culprit] == _TRIES else range(0)
    waiting.extendleft(range(i, i + 1) for chunk in reversed(dead.pending) for i in reversed(chunk))
    return given_up


class _Worker:
    def __init__(self, work: Callable[..., object], forks: bool) -> None:
        self.pending: deque[range] = deque()
        self._unsent: deque[Sequence[object]] = deque()
        self.ready = False
        orders, self.orders = multiprocessing.Pipe(duplex=False)
        self.outcomes, outcomes = multiprocessing.Pipe(duplex=False)
        # A forked worker that kept these ends open would hide their closing from the others.
        util.register_after_fork(self, _Worker.close_pipes)
        context: Any = multiprocessing.get_context("fork") if forks else _SPAWN
        self.process = context.Process(target=_serve, args=(work, orders, outcomes), daemon=True)
        with orders, outcomes, _ctrl_c_blocked(forks):
            self.process.start()
        # On Windows the pipes of a worker that dies while starting stay open, so watch it too.
        self.signs: tuple[Connection, int] = (self.outcomes, self.process.sentinel)

    def send(self, chunk: range, tasks: Sequence[object]) -> None:
        """Orders wait until it is ready: writing to a pipe that nobody reads may never end."""
        self.pending.append(chunk)
        self._unsent.append(tasks[chunk.start : chunk.stop])
        self._send_orders()

    def _send_orders(self) -> None:
        with suppress(OSError):  # if it has died, `receive` will say so
            while self.ready and self._unsent:
                self.orders.send(self._unsent.popleft())

    def receive(self) -> list[tuple[int, Any]] | None:
        """Its finished tasks, or None if it has died. Its first message only says it is ready."""
        try:
            if not self.outcomes.poll():
                return None
            outcomes = self.outcomes.recv()
        except (EOFError, OSError):
            return None
        chunk, self.ready = self.pending.popleft() if self.ready else (), True
        self._send_orders()
        return list(zip(chunk, outcomes, strict=True))

    def close_pipes(self) -> None:
        self.orders.close()
        self.outcomes.close()

    def end(self) -> None:
        """Stop the process. A busy one is given time to remove its half-written file."""
        self.close_pipes()
        if self.pending:
            self.process.join(_GRACE_SECONDS)
        self.process.kill()
        self.process.join()


@contextmanager
def _ctrl_c_blocked(forks: bool) -> Iterator[None]:
    """Processes started in this block ignore Ctrl+C from birth; their parent stops them."""
    if sys.platform == "win32":
        yield
        return
    if not forks:
        resource_tracker.ensure_running()  # it clears the mask when it starts
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(work: Callable[[Any], object], orders: Connection, outcomes: Connection) -> None:
    """A worker's main loop. It ends when `orders` closes: the batch is over or the parent died."""
    chunks: SimpleQueue[object] = SimpleQueue()

    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)  # let the tidying up finish
        raise Cancelled

    def unless_stopped(unraisable: Any) -> None:
        """A stop may land in a finaliser, where Python would print it and carry on."""
        if unraisable.exc_type is not Cancelled:
            sys.__unraisablehook__(unraisable)

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                chunks.put(orders.recv())
        _thread.interrupt_main(signal.SIGTERM)
        chunks.put(())  # to wake an idle worker

    # A fork inherits its parent's progress bar, which is not for it to move.
    with suppress(Cancelled), watching(lambda _: None):
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, stop)
        sys.unraisablehook = unless_stopped
        threading.Thread(target=listen, daemon=True).start()
        always_one_thread()
        gc.freeze()  # the modules live to the end, and would only slow each collection
        gc.disable()
        with suppress(OSError):
            outcomes.send([])
            while True:
                outcomes.send(work(chunks.get()))
                gc.collect(0)  # what this chunk has left behind
        os._exit(0)  # at once, or `listen` could interrupt Python's shutdown
