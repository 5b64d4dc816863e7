"""The frozen table that every reader makes and every fit starts from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import Array, frozen
from curvefit_app.tables.formatting import Kind as Kind
from curvefit_app.tables.formatting import format_value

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
