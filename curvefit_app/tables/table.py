"""The frozen table that every reader makes and every fit starts from."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import Array, frozen

Kind = Literal["number", "datetime", "clock", "duration", "text"]
ColumnId = str
"""What settings call a column: the name that it first had, which renaming does not change."""


@dataclass(frozen=True, eq=False)
class Column:
    """One column. Each cell holds a finite number, or text, or nothing.

    `values` is NaN where there is no number. Times are in seconds: a datetime since 1970, a
    clock time since the first midnight, a duration since zero. A cell's text is
    `texts[codes[row]]`; its code is -1 where it has none, and `codes` is None if no cell has.
    """

    name: str
    values: Array
    kind: Kind = "number"
    unit: str = ""
    codes: NDArray[np.int32] | None = None
    texts: tuple[str, ...] = ()
    id: ColumnId = ""  # the name, unless one is given

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", self.id or self.name)
        frozen(self.values)
        if self.codes is not None:
            frozen(self.codes)

    @property
    def label(self) -> str:
        """The name with its unit, for an axis."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def text_at(self, row: int) -> str | None:
        """The cell's text, or None if it holds a number or nothing."""
        if self.codes is None or self.codes[row] < 0:
            return None
        return self.texts[int(self.codes[row])]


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
