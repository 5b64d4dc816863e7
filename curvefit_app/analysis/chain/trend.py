"""A result from run to run, judged by the mean and the SD of the runs that are not excluded."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.errors import Notice, listing
from curvefit_app.project.several_files.grouping import file_column

LEVELS = 2, 3  # SDs from the mean, for a warning and for action
FEWEST_RUNS = 3
FLAG = "Flag"  # the column of results that holds each curve's flag


@dataclass(frozen=True)
class Trend:
    mean: float
    sd: float  # the sample's, with n − 1
    x: Array  # of every run that has a value, in order
    y: Array
    rows: Indices  # in the table
    used: Mask  # whether each counts towards the mean and the SD

    @property
    def distances(self) -> Array:
        """From the mean, in SDs."""
        return (self.y - self.mean) / (self.sd or math.nan)

    @property
    def lines(self) -> dict[int, float]:
        """The height of each line, by its number of SDs."""
        levels = sorted((0, *LEVELS, *(-level for level in LEVELS)))
        return {level: self.mean + level * self.sd for level in levels}


def trend_of(outcome: Outcome, result: Result) -> Trend | None:
    """None unless the view asks for it, and there are enough runs."""
    if not outcome.analysis.view.control_lines or len(outcome.x) > 1:
        return None
    used, others = result.curve.fitted, result.curve.left_out
    if len(used.y) < FEWEST_RUNS:
        return None
    x = np.concatenate([used.x[0], others.x[0]])
    order = np.argsort(x, kind="stable")
    return Trend(
        float(used.y.mean()),
        float(used.y.std(ddof=1)),
        x[order],
        np.concatenate([used.y, others.y])[order],
        np.concatenate([used.rows, others.rows])[order],
        order < len(used.y),
    )


def has_trends(outcome: Outcome) -> bool:
    return any(trend_of(outcome, result) for result in outcome.results)


def run_names(outcome: Outcome, rows: Indices) -> list[str]:
    """By their files, or else by the table's first column of words."""
    table = outcome.analysis.table
    words = file_column(table) or next((c for c in table.columns if c.kind == "text"), None)
    return [(words and words.written(row)) or f"row {row + 1}" for row in rows.tolist()]


def trend_notices(outcome: Outcome, result: Result) -> Iterator[Notice]:
    if not (trend := trend_of(outcome, result)):
        return
    for sign, side in ((-1, "below"), (1, "above")):
        for level, upto in zip(LEVELS, (*LEVELS[1:], math.inf), strict=True):
            far = sign * trend.distances
            if len(rows := trend.rows[(far > level) & (far <= upto)]):
                names = listing(run_names(outcome, rows[:1000]), 6)
                yield Notice("beyond-control-line", f"Over {level} SD {side} the mean: {names}.")


def flag_notices(outcome: Outcome, result: Result) -> Iterator[Notice]:
    """A result that was doubtful in its own analysis is still doubtful as a point in the next."""
    link, table = outcome.analysis.link, outcome.analysis.table
    flags = next((c for c in table.columns if link and c.id == FLAG and FLAG in link.columns), None)
    if flags is None or flags.codes is None:
        return
    rows = np.unique(result.curve.fitted.rows)
    for code, flag in enumerate(flags.texts):
        if len(own := rows[flags.codes[rows] == code]):
            names = listing(run_names(outcome, own), 4)
            yield Notice("flagged-results", f"Used here, though flagged “{flag}”: {names}.")
