"""What a fit says about a few rows of the table, at a cost that does not grow with the rest."""

import numpy as np

from curvefit_app.analysis.curves import EXCLUDED, REJECTED
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.response import Response
from curvefit_app.analysis.response.signal import signals_of
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import column_of
from curvefit_app.tables.table import ColumnId

_INPUTS_DESCRIBED = 6


def among(rows: Indices, sorted_rows: Indices) -> Mask:
    if not len(sorted_rows):
        return np.zeros(len(rows), bool)
    places = sorted_rows.searchsorted(rows).clip(0, len(sorted_rows) - 1)
    return np.asarray(sorted_rows[places] == rows)


def fitted_at(outcome: Outcome, y: ColumnId, rows: Indices) -> tuple[Array, Array]:
    """The curve's value and the residual, for rows that were left out too; NaN where none.

    A subtracted blank is added back, so that the value compares with the table's reading.
    """
    table, settings = outcome.analysis.table, outcome.analysis.settings
    x = tuple(axis.values[rows] for axis in outcome.x)
    signals = signals_of(outcome.samples, settings.response)
    readings = next(signal for signal in signals if signal.y.id == y).series(rows).values
    fitted, residuals = np.full((2, len(rows)), np.nan)
    grouping = column_of(table, settings.columns.group) if settings.columns.group else None
    groups = [grouping.written(row).strip() if grouping else None for row in rows.tolist()]
    in_sight = set(groups)
    for result, fit in outcome.fitted:
        curve = result.curve
        if curve.response.key.group in in_sight and y in curve.y_columns:
            own = np.array([group == curve.group for group in groups])
            fitted[own] = fit.values(tuple(v[own] for v in x))
            responses = _responses_at(curve.response, y, rows[own])
            with np.errstate(all="ignore"):
                residuals[own] = responses - fitted[own]
                if (blank := curve.output.blank) and not blank.hundred:  # each plate has its own
                    fitted[own] += np.nan_to_num(readings[own] - responses, nan=blank.mean)
    return fitted, residuals


def _responses_at(response: Response, y: ColumnId, rows: Indices) -> Array:
    """`rows` are among the curve's own. Replicate columns lie end to end."""
    count = len(response.roles) // len(response.y_columns)
    places = rows if response.rows is None else response.rows[:count].searchsorted(rows)
    return response.y.values[response.y_columns.index(y) * count + places]


def fitted_suffix(analysis: Analysis) -> str:
    """What `fitted_at` gives, for a heading; empty if it compares with the y column itself."""
    rule = analysis.settings.response
    if rule.zero and rule.hundred:
        return " %"
    return " ratio" if rule.divide_by else " difference" if rule.subtract else ""


def reasons_at(outcome: Outcome, rows: Indices, column: ColumnId | None = None) -> list[str]:
    """Why each row, or its cell in a y `column`, is left out; empty if every curve uses it."""
    found, excluded = [""] * len(rows), outcome.analysis.excluded
    is_y = column in outcome.analysis.settings.columns.y
    for curve in outcome.curves:
        for skipped in curve.output.skipped if not is_y or column in curve.y_columns else ():
            left_out = among(rows, skipped.rows)
            if skipped.reason == EXCLUDED:  # a cell may be excluded without the rest of its row
                alone = excluded.cells.get(column or "", excluded.rows)
                left_out &= among(rows, excluded.rows) | among(rows, alone)
            elif skipped.reason == REJECTED and is_y:  # and so may one replicate be rejected
                rejected = curve.points(np.array(curve.inputs.rejected))
                own = np.array(curve.y_columns)[rejected.columns] == column
                left_out &= np.isin(rows, rejected.rows[own])
            for i in np.flatnonzero(left_out):
                found[i] = found[i] or skipped.reason
    return found


def describe_row(outcome: Outcome, row: int, y: ColumnId | None) -> list[str]:
    """The row's number and its cells, with that of `y` if one is given."""
    table, settings = outcome.analysis.table, outcome.analysis.settings
    own = [y] if y else []
    ys = settings.columns.y[:_INPUTS_DESCRIBED] if settings.columns.replicate_columns else own
    names = filter(None, (settings.columns.group, *settings.columns.x[:_INPUTS_DESCRIBED], *ys))
    columns = filter(None, (column_of(table, name) for name in names))
    lines = [f"{column.name} = {column.written(row)}" for column in columns]
    if reason := reasons_at(outcome, np.array([row]), y)[0]:
        lines.append(f"Left out: {reason}")
    return [f"Row {row + 1}", *lines]
