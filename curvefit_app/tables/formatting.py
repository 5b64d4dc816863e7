"""The standard text of a value, for cells that have no written text of their own."""

import math
from typing import Literal

import numpy as np

Kind = Literal["number", "datetime", "clock", "duration", "text"]
DAY = 86_400  # seconds


def format_value(value: float, kind: Kind) -> str:
    """The shortest exact number, an ISO date or h:mm:ss; "" where there is no value."""
    if not math.isfinite(value):
        return ""
    if kind in ("number", "text") or abs(value) > 1e14:
        return repr(float(value)).removesuffix(".0")
    if kind == "datetime":
        whole, fraction = _split_second(value)
        moment = str(np.datetime64(whole, "s"))
        return moment + fraction if whole % DAY or fraction else moment.partition("T")[0]
    whole, fraction = _split_second(abs(value))
    sign = "-" if value < 0 else ""
    return f"{sign}{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}{fraction}"


def _split_second(value: float) -> tuple[int, str]:
    """Whole seconds, and the fewest decimals (up to a nanosecond) that give `value` back."""
    whole = math.floor(value)
    for places in range(10):
        ticks = round((value - whole) * 10**places)
        if (whole * 10**places + ticks) / 10**places == value:
            break
    carry, ticks = divmod(ticks, 10**places)
    return whole + carry, f".{ticks:0{places}}".rstrip("0") if ticks else ""
