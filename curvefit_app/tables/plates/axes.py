"""Which of a plate's grids are x and y."""

import re
from collections.abc import Sequence

import numpy as np

from curvefit_app.tables.plates.wells import WELL
from curvefit_app.tables.table import Column, Table

CONCENTRATION = re.compile(
    r"conc|konz|dose|nominal|amount|quantity|standard|\bstd|(?-i:\b[mµμunp]M\b)|g/[mµμud]?l\b",
    re.IGNORECASE,
)
_COMPUTED = re.compile(r"calc|found|result|fit|interp|recover|deviation", re.IGNORECASE)
_DESCRIBES = re.compile(
    r"(?:\d+[.)] *)?(?:dil|layout|map\b|sample|role|group|replicate|volume)", re.IGNORECASE
)


def plate_axes(table: Table, in_layout: Sequence[bool]) -> tuple[str, str]:
    """The names of x and y. With no concentrations x is the well, and the plate awaits its map.

    `in_layout` says of each column whether its grid also names the wells' contents.
    """
    numeric = [
        (column, layout)
        for column, layout in zip(table.columns, in_layout, strict=False)
        if column.kind == "number"
    ]
    readings = [column for column, layout in numeric if not layout and is_reading(column)]
    y = readings[0] if readings else numeric[-1][0] if numeric else table.columns[-1]
    for column, layout in numeric:
        named = CONCENTRATION.search(column.name) and not _COMPUTED.search(column.name)
        if named and column is not y and (layout or _is_nominal(column, y)):
            return column.name, y.name
    return WELL, y.name


def is_reading(column: Column) -> bool:
    """Whether it holds numbers, and its name does not say that they describe the wells."""
    describes = CONCENTRATION.search(column.name) or _DESCRIBES.match(column.name)
    return column.kind == "number" and not describes


def mapped_input(columns: Sequence[Column]) -> Column | None:
    """Which of a map's columns is x: one named as a concentration, or else any other amount."""
    numeric = [c for c in columns if c.kind != "text" and np.isfinite(c.values).any()]
    amounts = [c for c in numeric if not (_DESCRIBES.match(c.name) or _COMPUTED.search(c.name))]
    named = [column for column in amounts if CONCENTRATION.search(column.name)]
    return next(iter(named or amounts), None)


def _is_nominal(column: Column, readings: Column) -> bool:
    """Whether it was pipetted. One read off a curve differs wherever the reading does."""
    both = ~np.isnan(column.values) & ~np.isnan(readings.values)
    values = column.values[both]
    levels = len(np.unique(values))
    if not both.any():  # a column whose decimal mark is in doubt has no values yet
        return True
    if 3 * levels <= 2 * len(np.unique(readings.values[both])):
        return True
    # Standards with no replicates are a few wells of the plate, or round numbers.
    few = 4 * levels <= np.isfinite(readings.values).sum()
    rounded = levels <= 12 and all(float(f"{value:.3g}") == value for value in values)
    return bool(few or rounded)
