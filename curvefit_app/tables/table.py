"""The frozen table that every reader makes and every fit starts from."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import Array, frozen

Kind = Literal["number", "datetime", "clock", "duration", "text"]
DAY = 86_400  # seconds
ColumnId = str
"""What settings call a column: the name that it first had, which renaming does not change."""

EMPTY_CELL = {"values": np.nan, "codes": -1, "decimals": 0, "spellings": b""}
"""A column's arrays, which have one entry a row, and what each holds for an empty cell."""


@dataclass(frozen=True, eq=False)
class Column:
    """One column. Each cell holds a finite number, or text, or nothing.

    `values` is NaN where there is no number. Times are in seconds: a datetime since 1970, a
    clock time since the first midnight, a duration since zero. A cell's text is
    `texts[codes[row]]`; its code is -1 where it has none, and `codes` is None if no cell has.

    A cell with a value also keeps how it was written, since 1.1 and 1.10 may name two groups.
    For a plain number one byte is enough: `decimals` counts its places after a point or, when
    negative, after a comma. Any other, such as 007 or 4E5, is in `spellings`, as UTF-8.
    """

    name: str
    values: Array
    kind: Kind = "number"
    unit: str = ""
    codes: NDArray[np.int32] | None = None
    texts: tuple[str, ...] = ()
    id: ColumnId = ""  # the name, unless one is given
    decimals: NDArray[np.int8] | None = None
    spellings: NDArray[np.bytes_] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", self.id or self.name)
        for field in EMPTY_CELL:
            if (cells := getattr(self, field)) is not None:
                frozen(cells)

    @property
    def label(self) -> str:
        """The name with its unit, for an axis."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def is_time(self) -> bool:
        """Whether it holds dates, clock times or durations."""
        return self.kind not in ("number", "text")

    def text_at(self, row: int) -> str | None:
        """The cell's text, or None if it holds a number or nothing."""
        if self.codes is None or self.codes[row] < 0:
            return None
        return self.texts[int(self.codes[row])]

    def written(self, row: int) -> str:
        """The cell as it was written, which names a group or a sample; "" if it is empty."""
        value = float(self.values[row])
        if np.isnan(value):
            return self.text_at(row) or ""
        if self.spellings is not None and self.spellings[row]:
            return bytes(self.spellings[row]).decode(errors="replace")
        if self.decimals is not None and (places := int(self.decimals[row])):
            return f"{value:.{abs(places)}f}".replace(".", "." if places > 0 else ",")
        return format_value(value, self.kind)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length, with distinct, non-blank names."""

    columns: tuple[Column, ...]

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)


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
