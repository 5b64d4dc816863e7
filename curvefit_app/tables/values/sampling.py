"""An oscilloscope may give the first time and the step once, in place of a column of times."""

from collections.abc import Sequence

import numpy as np

from curvefit_app.tables.table import Column
from curvefit_app.tables.values.cells import parse_number

_HEADINGS = ["start", "increment"]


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
