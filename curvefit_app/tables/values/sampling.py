"""An x that has no column of its own: it is given as a start and a step, or on every other line."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.tables.editing import moved
from curvefit_app.tables.table import Column
from curvefit_app.tables.values.cells import parse_number

_HEADINGS = ["start", "increment"]
_FEWEST_PAIRS = 10


def with_sample_times(
    columns: list[Column], lines: Sequence[Sequence[int]], first_line: int
) -> list[Column] | None:
    """The columns with times in place of the empty Start and Increment; None if they have none.

    Samples are counted from `first_line`, unless the first column numbers them.
    """
    traces, settings = columns[:-2], columns[-2:]
    names = [column.name.casefold() for column in columns]
    if names[-2:] != _HEADINGS or "time" in names or not traces:
        return None
    start, step = (parse_number(column.unit) for column in settings)
    if start is None or step is None or any(np.isfinite(c.values).any() for c in settings):
        return None
    numbered = traces[0].unit.casefold() == "sequence"
    samples = traces[0].values if numbered else np.concatenate(lines) - first_line
    return [Column("Time", start + step * samples, unit="s"), *traces]


def in_pairs(columns: list[Column]) -> list[Column] | None:
    """A lone column as x and y, if its first line and every other one are an even scale."""
    values = columns[0].values
    if len(columns) > 1 or len(values) % 2 or len(values) < 2 * _FEWEST_PAIRS:
        return None

    def is_scale(part: Array) -> bool:
        with np.errstate(all="ignore"):
            steps = np.diff(part)
            return bool((np.abs(steps - steps[0]) < 1e-6 * abs(steps[0])).all())

    if not is_scale(values[::2]) or is_scale(values[1::2]):
        return None
    x = moved(columns[0], lambda cells, _: cells[::2].copy())
    y = moved(columns[0], lambda cells, _: cells[1::2].copy())
    return [replace(x, name="x", id="", unit=""), replace(y, name="y", id="")]
