"""An x that has no column of its own: it is a start and a step, a rate, or every other line."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.tables.editing import moved
from curvefit_app.tables.table import Column
from curvefit_app.tables.values.cells import parse_number

_HEADINGS = ["start", "increment"]
_FEWEST_PAIRS = 10
_RATE = re.compile(r"(?im)^sampl(?:e|ing) rate[:=,;\t ]+(\d+(?:\.\d+)?)(?:[,;\t]\1)*[,;\t ]+Hz\b")
_COUNTS = re.compile(r"(?im)^[a-z ]*points[:=,;\t ]+(\d{1,9})((?:[,;\t]\1\b)+)")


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
    x, y = (_part(columns[0], slice(first, None, 2)) for first in (0, 1))
    return [replace(x, name="x", id="", unit=""), replace(y, name="y", id="")]


def at_sampling_rate(columns: list[Column], preamble: str) -> list[Column] | None:
    """A lone column with its times, if the lines above give its rate in Hz.

    A chromatograph writes its detectors' traces one after another, and lists their lengths.
    """
    if len(columns) > 1 or not (rate := _RATE.search(preamble)) or not float(rate[1]):
        return None
    traces, length = columns, len(columns[0].values)
    counts = _COUNTS.search(preamble)
    if counts and int(counts[1]) * (1 + counts[2].count(counts[1])) == length:
        size = int(counts[1])
        traces = [
            replace(_part(columns[0], slice(start, start + size)), name=f"Trace {number}", id="")
            for number, start in enumerate(range(0, length, size), 1)
        ]
    if traces[0].name.casefold() == "time":
        return None
    return [Column("Time", np.arange(len(traces[0].values)) / float(rate[1]), unit="s"), *traces]


def _part(column: Column, rows: slice) -> Column:
    return moved(column, lambda cells, _: cells[rows].copy())
