"""Values of the functions that numpy lacks."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

_ROOT_TWO, _ROOT_PI = math.sqrt(2), math.sqrt(math.pi)


def _scipy_special() -> Any:
    import scipy.special

    return scipy.special


def from_scipy(name: str) -> Callable[..., Any]:
    """A function of scipy.special, which is slow to import and so waits for the first call."""
    return lambda *arguments: getattr(_scipy_special(), name)(*arguments)


def chebyshev(degree: int, u: Any) -> Any:
    previous, current, twice = u, u * 0 + 1, 2 * u
    for _ in range(degree):
        previous, current = current, twice * current - previous
    return current


def compare(test: Callable[[Any, Any], Any], u: Any, v: Any) -> Any:
    """1 or 0, and NaN where either side is undefined."""
    return np.where(np.isnan(u) | np.isnan(v), np.nan, test(u, v))


def chain(u: Any, v: Any) -> Any:
    """A product in which 0·∞ is 0: the limit that a derivative has at a zero dose."""
    product = u * v
    if math.isnan(np.add.reduce(product, axis=None)):
        return np.where((u == 0) | (v == 0), 0.0, product)
    return product


def voigt(x: Any, sigma: Any, gamma: Any) -> Any:
    """The Voigt profile of unit area. The signs of its widths do not matter."""
    return _scipy_special().voigt_profile(x, np.abs(sigma), np.abs(gamma))


def voigt_slopes(x: Any, sigma: Any, gamma: Any) -> tuple[Any, Any, Any]:
    """The derivatives of `voigt` in its three arguments."""
    inverse = 1 / (np.abs(sigma) * _ROOT_TWO)
    offset = np.asarray(x + 1j * np.abs(gamma))
    z = offset * inverse
    w = _scipy_special().wofz(z)
    w_slope = 2j / _ROOT_PI - 2 * z * w
    along = np.asarray(w_slope * (inverse / _ROOT_PI) * inverse)
    widening = np.asarray((w + z * w_slope).real * (inverse / -_ROOT_PI) / sigma)
    # Those differences cancel in the far wings, where the asymptotic series takes over.
    if (far := ~(np.abs(z) < 100)).any():
        offset, sigma = (np.broadcast_to(part, far.shape)[far] for part in (offset, sigma))
        q = 2 * (sigma / offset) ** 2
        wing = 1j / math.pi / offset / offset
        along[far] = -wing * (1 + q * (1.5 + q * 3.75))
        widening[far] = (wing * (2 * sigma / offset) * (1 + q * (3 + q * 11.25))).real
    return along.real, widening, along.imag * np.where(gamma < 0, 1, -1)
