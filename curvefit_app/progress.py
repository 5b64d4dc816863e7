"""Progress and cancellation, without a callback in every signature.

Long work calls `checkpoint`. Whoever runs it may listen with `watching`, and stops it by
raising `Cancelled` from the listener.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


class Cancelled(BaseException):
    """The work is no longer wanted. Like KeyboardInterrupt, it passes `except Exception`."""


def checkpoint(done: float | None = None) -> None:
    """Offer a place to stop, and say what fraction is done if that is known."""
    if listener := _listener.get():
        listener(done)


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    """Send this thread's checkpoints to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
