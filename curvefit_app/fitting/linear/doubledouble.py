"""Arrays with about 32 significant digits, each number held as the sum of two floats."""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array

_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True, slots=True)
class Wide:
    high: Array
    low: Array | float = 0.0

    def __add__(self, other: "Wide") -> "Wide":
        total = two_sum(self.high, other.high)
        return _tidy(total.high, total.low + (self.low + other.low))

    def __sub__(self, other: "Wide") -> "Wide":
        return self + other.scaled(-1.0)

    def __mul__(self, other: "Wide") -> "Wide":
        product = two_product(self.high, other.high)
        return _tidy(product.high, product.low + (self.high * other.low + self.low * other.high))

    def __truediv__(self, divisor: float) -> "Wide":
        quotient = self.high / divisor
        back = two_product(quotient, np.asarray(divisor))
        return _tidy(quotient, (self.high - back.high - back.low + self.low) / divisor)

    def scaled(self, power_of_two: float) -> "Wide":
        return Wide(self.high * power_of_two, self.low * power_of_two)

    def sum(self, axis: int) -> "Wide":
        """Rump's extraction: parts rounded to one coarse grid add up without error."""
        peak = np.abs(self.high).max(axis=axis, keepdims=True)
        grid = np.ldexp(1.0, np.frexp(peak * (self.high.shape[axis] + 2))[1])
        coarse = (grid + self.high) - grid
        return two_sum(coarse.sum(axis=axis), (self.high - coarse + self.low).sum(axis=axis))


def two_sum(a: Array, b: Array | float) -> Wide:
    """a + b exactly (Knuth)."""
    total = a + b
    from_b = total - a
    return Wide(total, (a - (total - from_b)) + (b - from_b))


def two_product(a: Array, b: Array) -> Wide:
    """a·b exactly (Dekker)."""
    product = a * b
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    return Wide(product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2)


def _halves(a: Array) -> tuple[Array, Array]:
    big = a * _SPLITTER
    upper = big - (big - a)
    return upper, a - upper


def _tidy(high: Array, low: Array | float) -> Wide:
    total = high + low
    return Wide(total, low - (total - high))
