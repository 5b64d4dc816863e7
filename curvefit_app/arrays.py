"""Names for the array types that every package passes around."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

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
