"""A small cache that forgets its oldest entries, and a test of whether inputs have changed."""

from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from functools import cache
from threading import Lock
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")


def same_values(a: Any, b: Any) -> bool:
    """Whether two records of arrays hold the same, bit for bit. Their functions do not count."""
    if a is b:
        return True
    kind = type(a)
    if kind is not type(b):
        return False
    if kind is str:
        return bool(a == b)
    if isinstance(a, np.ndarray):
        return bool(a.shape == b.shape and a.tobytes() == b.tobytes())
    if isinstance(a, tuple | list):
        return len(a) == len(b) and all(map(same_values, a, b))
    if names := _field_names(kind):  # type: ignore[arg-type]  # a class is hashable
        for name in names:
            one, other = getattr(a, name), getattr(b, name)
            if one is not other and not same_values(one, other):
                return False
        return True
    return callable(a) or bool(a == b)


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else ()


class Memo(Generic[T]):
    """Holds the `size` most recently used values. Work is never done under the lock."""

    __slots__ = "_size", "_values"
    _lock = Lock()  # one serves them all, as it is held only for a moment

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, T] = {}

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
