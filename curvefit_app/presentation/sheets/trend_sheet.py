"""A trend as a table: each run, and how far it lies from the mean."""

import numpy as np

from curvefit_app.analysis.chain.trend import FEWEST_RUNS, LEVELS, run_names, trend_of
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.errors import CurvefitError
from curvefit_app.presentation.sheet import Cells, Sheet, stack
from curvefit_app.tables.table import format_value


def runs(outcome: Outcome) -> Sheet:
    outcome.require_fits()
    sheets = [(result.curve.label, _of_curve(outcome, result)) for result in outcome.results]
    if not (found := [(label, sheet) for label, sheet in sheets if sheet]):
        raise CurvefitError(f"A trend needs the mean and SD lines, and {FEWEST_RUNS} runs or more.")
    return stack(found)


def _of_curve(outcome: Outcome, result: Result) -> Sheet | None:
    if not (trend := trend_of(outcome, result)):
        return None
    axis, count = outcome.x[0], len(trend.y)
    heading = axis.title
    x: Cells = trend.x
    if (column := axis.column) and column.kind == "datetime":
        heading, x = axis.name, [format_value(v, "datetime") for v in column.values[trend.rows]]
    far = np.abs(trend.distances)
    status = np.full(count, f"within {LEVELS[0]} SD", object)
    for level in LEVELS:
        status[far > level] = f"beyond {level} SD"
    status[~trend.used] += ", not in the mean"
    y = result.curve.y_title if len(outcome.samples.y) == 1 else "y"
    return Sheet(
        "Trend",
        ("Name", heading, y, "Mean", "SD", "SDs from the mean", "Status"),
        (
            run_names(outcome, trend.rows),
            x,
            trend.y,
            np.full(count, trend.mean),
            np.full(count, trend.sd),
            trend.distances,
            status,
        ),
        flagged=far > LEVELS[0],
    )
