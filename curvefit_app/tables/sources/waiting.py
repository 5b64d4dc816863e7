"""Wait for another thread without missing a request to cancel."""

from concurrent.futures import Future, wait
from typing import TypeVar

from curvefit_app.progress import checkpoint

_T = TypeVar("_T")


def awaited(future: Future[_T]) -> _T:
    while not future.done() and not wait([future], timeout=0.05).done:
        checkpoint()
    return future.result()
