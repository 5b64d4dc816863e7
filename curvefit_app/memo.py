"""A small cache that forgets its oldest entries."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """Holds the `size` most recently used values. Work is never done under the lock."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, T] = {}
        self._lock = Lock()

    def peek(self, key: Hashable) -> T | None:
        return self._values.get(key)

    def put(self, key: Hashable, value: T) -> T:
        with self._lock:
            self._values.pop(key, None)
            self._values[key] = value
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]
        return value

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        known = self.peek(key)
        return self.put(key, make() if known is None else known)
