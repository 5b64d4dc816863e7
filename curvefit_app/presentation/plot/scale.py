"""One axis of a plot: what it spans, where a value falls on it, and its ticks."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from curvefit_app.arrays import Array
from curvefit_app.project.view import Ends, Span

Ticks = tuple[list[float], list[str]]

MARGIN = 0.04  # of the range of the data, at each end of an axis
ZERO_GAP = 1.0  # decades from a zero dose's place on a logarithmic axis to the lowest dose

_FAR = 1e3  # lengths of the axis; anything further off is moved to here, to stay finite
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def on_scale(values: ArrayLike, log: bool) -> Array:
    """The values in the units of a `Scale`'s ends."""
    with np.errstate(all="ignore"):
        return np.log10(np.asarray(values, float)) if log else np.asarray(values, float)


def _extent(arrays: Iterable[ArrayLike], log: bool) -> Span:
    low, high = math.inf, -math.inf
    for array in arrays:
        values = on_scale(array, log)
        finite = np.isfinite(values)
        low = min(low, float(values.min(where=finite, initial=np.inf)))
        high = max(high, float(values.max(where=finite, initial=-np.inf)))
    return low, high


@dataclass(frozen=True)
class Scale:
    """`low` and `high` are the ends, as logarithms if `log`."""

    low: float
    high: float
    log: bool = False
    fixed_ticks: tuple[float, ...] | None = None  # None chooses them to suit the axis's length
    zero: float | None = None  # where a logarithmic axis shows 0, as a logarithm, beyond a break
    is_reversed: bool = False  # only `drawn` heeds this; places always rise with the value

    @classmethod
    def over(
        cls,
        points: Iterable[ArrayLike],
        lines: Iterable[ArrayLike] = (),
        log: bool = False,
        limits: Span | None = None,
        margin: float = MARGIN,
    ) -> "Scale":
        """The user's limits, or else every point and as much of the lines as stays near them."""
        low, high = on_scale(limits or (0, 0), log).tolist()
        if -math.inf < low < high:
            return cls(low, high, log)
        low, high = _extent(points, log)
        if low > high:
            return cls(0.0, 1.0, log)
        if high - low <= 1e-14 * abs(high):
            half = 0.5 if log else abs(high) / 10 or 1.0
            low, high = low - half, high + half
        least, most = _extent(lines, log)
        reach = 0.4 * (high - low)
        low, high = min(low, max(least, low - reach)), max(high, min(most, high + reach))
        return cls(low - margin * (high - low), high + margin * (high - low), log)

    def within(self, ends: Ends) -> "Scale":
        """With the ends that are given. The other one gives way if it is on the wrong side."""
        low, high = on_scale([math.nan if end is None else end for end in ends], self.log).tolist()
        length = self.high - self.low
        if not math.isfinite(high):
            high = low + max(length, 1e-9 * abs(low)) if low >= self.high else self.high
        if not math.isfinite(low):
            low = high - max(length, 1e-9 * abs(high)) if high <= self.low else self.low
        return replace(self, low=low, high=high) if low < high else self

    def drawn(self, places: ArrayLike) -> Array:
        """Places as they are drawn, from the left or from the bottom. It is its own inverse."""
        shares = np.asarray(places, float)
        return 1 - shares if self.is_reversed else shares

    def place(self, values: ArrayLike) -> Array:
        """From 0 to 1 along the axis. What has no logarithm lies far below 0."""
        with np.errstate(all="ignore"):
            mapped = on_scale(np.maximum(values, 0) if self.log else values, self.log)
            return ((mapped - self.low) / (self.high - self.low)).clip(-_FAR, _FAR)

    def value_at(self, place: float) -> float:
        mapped = self.low + place * (self.high - self.low)
        return float(10 ** min(mapped, 308) if self.log else mapped)

    def ticks(self, length: float, room_for: Callable[[str], float]) -> Ticks:
        """The places and labels of as many round values as have room along `length`."""
        if (fixed := self.fixed_ticks) is not None:
            power = math.floor(math.log10(max(fixed, default=1)) + 1e-9)
            return self.place(fixed).tolist(), _labels(fixed, power)
        if self.zero is not None:
            return self._ticks_with_zero(self.zero, length, room_for)
        values, labels = self._round_values(9)
        for most in range(8, 0, -1):
            gap = np.diff(self.place(values)).min(initial=1) * length
            fewer = self._round_values(most)
            if gap >= max(map(room_for, labels), default=0) or len(fewer[0]) < 2:
                break
            values, labels = fewer
        return self.place(values).tolist(), labels

    def _ticks_with_zero(
        self, zero: float, length: float, room_for: Callable[[str], float]
    ) -> Ticks:
        places, labels = replace(self, zero=None).ticks(length, room_for)
        at_zero = (zero - self.low) / (self.high - self.low)
        kept = [
            (place, label)
            for place, label in zip(places, labels, strict=True)
            if self.value_at(place) > self.break_at
            and (place - at_zero) * length > 0.4 * (room_for("0") + room_for(label))
        ]
        if 0 <= at_zero <= 1:
            kept.insert(0, (at_zero, "0"))
        return [place for place, _ in kept], [label for _, label in kept]

    @property
    def break_at(self) -> float:
        """The value below which the axis is no longer logarithmic; 0 if it has no break."""
        return 0.0 if self.zero is None else float(10 ** (self.zero + ZERO_GAP / 2))

    def steps(self, most: int) -> list[float]:
        """Even, round values that enclose the span."""
        step = _round_step((self.high - self.low) / most)
        return [
            step * i for i in range(math.floor(self.low / step), math.ceil(self.high / step) + 1)
        ]

    def minor_ticks(self) -> list[float]:
        if not self.log or self.high - self.low > 10:
            return []
        values = [value for value in self._multiples(range(1, 10)) if value > self.break_at]
        places: list[float] = self.place(values).tolist()
        return places

    def _multiples(self, factors: Iterable[int], stride: int = 1) -> list[float]:
        powers = range(math.floor(self.low), math.floor(self.high) + 1)
        found = [float(f"{f}e{p}") for f in factors for p in powers if p % stride == 0]
        return sorted(value for value in found if -1e-9 <= self.place([value])[0] <= 1 + 1e-9)

    def _round_values(self, most: int) -> Ticks:
        low, high = self.low, self.high
        if self.log:
            values = self._multiples((1, 2, 5)) if high - low < 3 else []
            if not 3 <= len(values) <= most:
                values = self._multiples((1,), max(1, math.ceil((high - low) / (most + 1))))
            if len(values) >= 2 or high - low > 1.5:
                plain = all(1e-4 <= value <= 1e5 for value in values)
                return values, [f"{v:g}" if plain else _scientific(v, 0, True) for v in values]
            low, high = 10 ** min(low, 307), 10 ** min(high, 308)
        step = _round_step((high - low) / most)
        first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
        values = [step * i for i in range(first, last + 1)]
        return values, _labels(values, math.floor(math.log10(step) + 1e-9))


def about_zero(reach: float) -> Scale:
    """An axis for residuals up to ±`reach`. Its ends are round, so most refits leave it alone."""
    reach = max(reach, 1e-300) if 0 < reach < 1e300 else 1.0
    power = math.floor(math.log10(reach))
    tick = next(t for t in (float(f"{f}e{power}") for f in (1, 2, 3, 5, 10)) if 1.08 * t >= reach)
    return Scale(-1.2 * tick, 1.2 * tick, fixed_ticks=(-tick, 0.0, tick))


def _round_step(rough: float) -> float:
    power = math.floor(math.log10(max(rough, 1e-300)))
    return next(s for s in (float(f"{f}e{power}") for f in (1, 2, 5, 10)) if s >= rough)


def _scientific(value: float, decimals: int, bare: bool = False) -> str:
    mantissa, power = f"{value:.{decimals}e}".split("e")
    text = f"{mantissa}×10{str(int(power)).translate(_RAISED)}"
    return text.removeprefix("1×") if bare else text


def _labels(values: Sequence[float], last_place: int) -> list[str]:
    """Labels with digits down to 10 ** `last_place`, plain or scientific, whichever is shorter."""
    plain = [f"{value:.{max(0, -last_place)}f}" for value in values]
    powers = [
        _scientific(v, max(0, math.floor(math.log10(abs(v)) + 1e-12) - last_place)) if v else "0"
        for v in values
    ]
    longest = [
        max((len(text.lstrip("-")) for text in texts), default=0) for texts in (plain, powers)
    ]
    chosen = plain if longest[0] <= max(7, longest[1]) else powers
    return [text.replace("-", "−") for text in chosen]
