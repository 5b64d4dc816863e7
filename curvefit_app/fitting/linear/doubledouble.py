"""Double-double arithmetic (Dekker 1971): about 32 digits, held as the sum of two floats."""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array

_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True, slots=True)
class DoubleDouble:
    high: Array
    low: Array | float = 0.0

    def __add__(self, other: "DoubleDouble") -> "DoubleDouble":
        total = two_sum(self.high, other.high)
        return _normalised(total.high, total.low + (self.low + other.low))

    def __sub__(self, other: "DoubleDouble") -> "DoubleDouble":
        return self + other.scaled(-1.0)

    def __mul__(self, other: "DoubleDouble") -> "DoubleDouble":
        product = two_product(self.high, other.high)
        return _normalised(
            product.high, product.low + (self.high * other.low + self.low * other.high)
        )

    def __truediv__(self, divisor: float) -> "DoubleDouble":
        quotient = self.high / divisor
        back = two_product(quotient, np.asarray(divisor))
        return _normalised(quotient, (self.high - back.high - back.low + self.low) / divisor)

    def scaled(self, power_of_two: float) -> "DoubleDouble":
        return DoubleDouble(self.high * power_of_two, self.low * power_of_two)

    def sum(self, axis: int) -> "DoubleDouble":
        """An accurate sum (Rump, Ogita and Oishi 2008): parts rounded to one grid add exactly."""
        peak = np.abs(self.high).max(axis=axis, keepdims=True)
        grid = np.ldexp(1.0, np.frexp(peak * (self.high.shape[axis] + 2))[1])
        coarse = (grid + self.high) - grid
        return two_sum(coarse.sum(axis=axis), (self.high - coarse + self.low).sum(axis=axis))


def two_sum(a: Array, b: Array | float) -> DoubleDouble:
    """a + b exactly (Knuth)."""
    total = a + b
    from_b = total - a
    return DoubleDouble(total, (a - (total - from_b)) + (b - from_b))


def two_product(a: Array, b: Array) -> DoubleDouble:
    """a·b exactly (Dekker)."""
    product = a * b
    (a1, a2), (b1, b2) = _split(a), _split(b)
    return DoubleDouble(product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2)


def _split(a: Array) -> tuple[Array, Array]:
    big = a * _SPLITTER
    upper = big - (big - a)
    return upper, a - upper


def _normalised(high: Array, low: Array | float) -> DoubleDouble:
    total = high + low
    return DoubleDouble(total, low - (total - high))
