"""What a fit says about a few rows of the table, at a cost that does not grow with the rest."""

import numpy as np

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.project.columns import SECONDS, column_named
from curvefit_app.tables.values.cells import format_cell

_INPUTS_DESCRIBED = 6


def among(rows: Indices, sorted_rows: Indices) -> Mask:
    if not len(sorted_rows):
        return np.zeros(len(rows), bool)
    places = sorted_rows.searchsorted(rows).clip(0, len(sorted_rows) - 1)
    return np.asarray(sorted_rows[places] == rows)


def fitted_at(outcome: Outcome, y_name: str, rows: Indices) -> tuple[Array, Array]:
    """The curve's value and the residual, for rows that were left out too; NaN where none.

    A blank that was subtracted is added back, so that the value compares with the table's.
    """
    table, settings = outcome.analysis.table, outcome.analysis.settings
    x, fitted = tuple(axis.values[rows] for axis in outcome.x), np.full(len(rows), np.nan)
    grouping = column_named(table, settings.group) if settings.group else None
    groups = [format_cell(grouping, row).strip() if grouping else None for row in rows.tolist()]
    for result, fit in outcome.fitted:
        response = result.response
        if response.group in groups and (settings.replicate_columns or response.y_name == y_name):
            own = np.array([group == response.group for group in groups])
            fitted[own] = fit.values(tuple(v[own] for v in x)) + response.blank_offset
    column = column_named(table, y_name)
    y = rows + 1.0 if column is None else column.values[rows]
    if column and column.kind not in ("number", "text"):
        origin = 0 if column.kind == "duration" else np.fmin.reduce(column.values, initial=np.inf)
        y = (y - origin) / SECONDS[settings.time_unit]
    with np.errstate(all="ignore"):
        return fitted, y - fitted


def reasons_at(outcome: Outcome, rows: Indices) -> list[str]:
    """Why each row is left out of a curve; empty for a row that all of its curves use."""
    found = [""] * len(rows)
    for result in outcome.results:
        for skipped in result.response.output.skipped:
            for i in np.flatnonzero(among(rows, skipped.rows)):
                found[i] = found[i] or skipped.reason
    return found


def describe_row(outcome: Outcome, row: int, curve: str) -> list[str]:
    """The row's number and its cells, for the curve with this label if one is given."""
    table, settings = outcome.analysis.table, outcome.analysis.settings
    own = [r.response.y_name for r in outcome.results if r.response.label == curve]
    ys = settings.y[:_INPUTS_DESCRIBED] if settings.replicate_columns else own
    names = filter(None, (settings.group, *settings.x[:_INPUTS_DESCRIBED], *ys))
    columns = filter(None, (column_named(table, name) for name in names))
    lines = [f"{column.name} = {format_cell(column, row)}" for column in columns]
    reason = reasons_at(outcome, np.array([row]))[0]
    return [f"Row {row + 1}", *lines, *[f"Left out: {reason}"] * bool(reason)]
