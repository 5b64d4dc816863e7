"""Numbers with the digits that their errors support. Exports keep every digit instead."""

import math

from curvefit_app.fitting.estimates import NO_RESPONSE, Estimate
from curvefit_app.presentation.sheet import Cell, brief

LEAST_P = 0.0001

_MOST_DIGITS = 10
_PLAIN_POWERS = range(-5, 9)  # beyond these, a number is written with an exponent


class RoundedNumber(str):
    """A number that is already text, but is still right-aligned like a number."""

    exact: float = math.nan  # before rounding, for a tooltip, a copy and sorting

    @classmethod
    def of(cls, value: float, text: str) -> "RoundedNumber":
        made = cls(text)
        made.exact = value
        return made


def unrounded(cell: Cell) -> Cell:
    return cell.exact if isinstance(cell, RoundedNumber) and not math.isnan(cell.exact) else cell


def to_digits(cell: Cell, digits: int) -> str:
    """As `brief`, but 4830 is not written 4.83e+03."""
    if isinstance(cell, float) and 10**digits - 0.5 <= abs(cell) < 10**_PLAIN_POWERS.stop:
        return f"{cell:.0f}"
    return brief(cell, digits)


def p_text(p: Cell) -> str:
    """A p-value is never zero, though it can be too small for the computer."""
    return f"< {LEAST_P}" if isinstance(p, float) and p < LEAST_P else brief(p, 3)


def supported(value: float, error: float, fewest: int = 1) -> RoundedNumber:
    """Rounded at the second significant digit of its error, and to at least `fewest` digits."""
    if not (math.isfinite(value) and value and 0 < error < math.inf):
        return RoundedNumber.of(value, brief(value))
    power = math.floor(math.log10(abs(value)))
    digits = max(fewest, power - math.floor(math.log10(error)) + 2)
    if digits > _MOST_DIGITS:  # the error is only the computer's rounding
        return RoundedNumber.of(value, brief(value, _MOST_DIGITS))
    if power not in _PLAIN_POWERS:
        return RoundedNumber.of(value, f"{value:.{digits - 1}e}")
    decimals = digits - 1 - power
    return RoundedNumber.of(value, f"{round(value, decimals):.{max(decimals, 0)}f}")


def value_text(estimate: Estimate) -> RoundedNumber:
    if estimate.instead:
        return RoundedNumber(estimate.instead)
    return supported(estimate.value, estimate.se)


def error_text(estimate: Estimate) -> RoundedNumber:
    return supported(estimate.se, estimate.se) if estimate.determined else RoundedNumber()


def interval_text(estimate: Estimate) -> RoundedNumber:
    """Such as “11.2 to 14.0”, or “above 830” if one end is open."""
    low, high = (
        supported(end, estimate.se if estimate.determined else abs(end), fewest=2)
        for end in (estimate.low, estimate.high)
    )
    has_low, has_high = math.isfinite(estimate.low), math.isfinite(estimate.high)
    if estimate.instead == NO_RESPONSE or not (has_low or has_high):
        return RoundedNumber()
    if has_low and has_high:
        return RoundedNumber(f"{low} to {high}")
    return RoundedNumber(f"above {low}" if has_low else f"below {high}")
