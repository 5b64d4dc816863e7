"""The array types that every package passes around, and small tools for them."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from curvefit_app.progress import checkpoint

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Inputs = tuple[Array, ...]
"""One array for each input, all of one length."""

_A = TypeVar("_A", bound=NDArray[Any])


def frozen(array: _A) -> _A:
    """Make `array` read-only, and return it."""
    array.flags.writeable = False
    return array


def length(array: Array, axis: int = 0) -> Array:
    """The Euclidean norm along `axis`, for values whose squares would overflow or vanish."""
    result: Array = np.hypot.reduce(array, axis=axis, initial=0.0)
    return result


def blocks(count: int, size: int = 8192) -> Iterator[slice]:
    """Slices that cover `count` rows, small enough for the work on each to stay in cache."""
    for start in range(0, count, size):
        if start:
            checkpoint()
        yield slice(start, start + size)


def take(x: Inputs, rows: slice | Indices | Mask) -> Inputs:
    """The same rows of every input."""
    return tuple(values[rows] for values in x)


def sorting(values: Array) -> Indices:
    """The places of `values` in rising order. Instruments mostly write them so already."""
    return np.arange(len(values)) if (values[1:] >= values[:-1]).all() else np.argsort(values)


def in_blocks(work: Callable[[Inputs], Array], x: Inputs) -> Array:
    """`work(x)`, one value a row, with the memory of one block."""
    result = np.empty(len(x[0]))
    for rows in blocks(len(result)):
        result[rows] = work(take(x, rows))
    return result
