"""The lookup table, with the column that has the even steps first."""

import math

import numpy as np

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.lookup_tables import lookup_of
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.read_off.lookup import LookupTable
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.presentation.sheets.fit_sheets import for_each

_TITLE = "Lookup table"


def lookup_sheet(outcome: Outcome) -> Sheet:
    outcome.require_fits()  # a failed fit is the first thing to report
    if (steps := outcome.analysis.settings.readings.lookup) is None:
        raise CurvefitError("A lookup table needs its steps: give --at or --at-y as FROM:TO:STEP.")
    in_y = steps.along == "y"
    x_name = outcome.x[0].name
    y_name = outcome.fitted[0][1].y_label if len(outcome.fitted) == 1 else "Curve value"
    names = (y_name, x_name) if in_y else (x_name, y_name)
    header = *names, f"Interpolation error in {y_name}", "Note"

    def make(result: Result, fit: Fit) -> Sheet:
        if isinstance(table := lookup_of(outcome, result), str):
            return Sheet(_TITLE, header, ([None], [None], [None], [table]), table, [True])
        low, high = fit.domain.ranges[0]
        notes = np.select(
            [np.isnan(table.x + table.y), (table.x < low) | (table.x > high)],
            ["not on the curve", "extrapolated"],
            "",
        )
        values = (table.y, table.x) if in_y else (table.x, table.y)
        note = _worst_error(table, y_name, x_name if in_y else None)
        return Sheet(_TITLE, header, (*values, table.y_errors, notes.tolist()), note, notes != "")

    return for_each(outcome, make)


def _worst_error(table: LookupTable, y_name: str, x_name: str | None) -> str:
    if math.isnan(table.worst_in_y):
        return "No two neighbouring rows are on the curve."
    of_x = f", or {table.worst_in_x:.3g} in {x_name}" if x_name else ""
    return f"The worst error of linear interpolation is {table.worst_in_y:.3g} in {y_name}{of_x}."
