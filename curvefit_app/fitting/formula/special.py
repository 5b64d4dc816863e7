"""Values of the functions that numpy lacks."""

import importlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

_ROOT_TWO, _ROOT_PI = math.sqrt(2), math.sqrt(math.pi)


def from_scipy(name: str) -> Callable[..., Any]:
    """A function of scipy.special, which is slow to import and so waits for the first call."""
    return lambda *arguments: getattr(importlib.import_module("scipy.special"), name)(*arguments)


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
    return from_scipy("voigt_profile")(x, np.abs(sigma), np.abs(gamma))


def voigt_slope(argument: int, x: Any, sigma: Any, gamma: Any) -> Any:
    """The derivative of `voigt` in one of its three arguments."""
    width = np.abs(sigma) * _ROOT_TWO
    offset = x + 1j * np.abs(gamma)
    z = offset / width
    w = from_scipy("wofz")(z)
    w_slope = 2j / _ROOT_PI - 2 * z * w
    # That difference cancels in the wings, where the asymptotic series takes over.
    q = (width / offset) ** 2
    wing = 1j / math.pi / offset
    if argument == 1:
        near = -(w + z * w_slope) / (_ROOT_PI * width) / sigma
        far = wing * (2 * sigma / offset) / offset * (1 + q * (3 + q * (11.25 + q * 52.5)))
    else:
        near = w_slope / (_ROOT_PI * width) / width
        far = -wing / offset * (1 + q * (1.5 + q * (3.75 + q * 13.125)))
    slope = np.where(np.abs(q) < 1e-3, far, near)
    return np.where(gamma < 0, slope.imag, -slope.imag) if argument == 2 else slope.real
