"""The answer in lab words: the values of one curve, or one row for each of several."""

import math
from collections.abc import Sequence

from curvefit_app.analysis.curve_table import CurveRow, CurveTable, ValueColumn, curve_table
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.fitting.estimates import NO_RESPONSE, Estimate
from curvefit_app.presentation.rounding import (
    RoundedNumber,
    error_text,
    interval_text,
    supported,
    value_text,
)
from curvefit_app.presentation.sheet import Cell, Sheet, brief
from curvefit_app.presentation.sheets.fit_sheets import exact_cells
from curvefit_app.presentation.sheets.peak_sheets import has_peak_rows, rounded_peaks
from curvefit_app.presentation.sheets.pin_sheets import beside_pins
from curvefit_app.presentation.wording import level_percent

BY_CURVE = "By curve"
ACROSS_CURVES = "Mean", "SD"  # the last rows of a table of curves

_MOST_OTHER_VALUES = 8


def by_curve(outcome: Outcome) -> Sheet:
    """For files: every digit, with each end of an interval in a column of its own."""
    outcome.require_fits()
    table, level = curve_table(outcome), level_percent(outcome)
    header = ["Curve"]
    columns: list[Sequence[Cell]] = [[*(row.label for row in table.rows), *ACROSS_CURVES]]
    for column in table.answers:
        parts = "std. error", f"{level} low", f"{level} high"
        header += [column.heading, *(f"{column.label} {part}" for part in parts)]
        cells = [exact_cells(row.values.get(column.name)) for row in table.rows]
        cells += [(number, None, None, None) for number in table.mean_and_sd(column.name)]
        columns += zip(*cells, strict=True)
    columns.append([*(row.r_squared for row in table.rows), None, None])
    return _finished(table, header, columns)


def rounded_by_curve(outcome: Outcome, table: CurveTable | None = None) -> Sheet:
    """For people: the curves in the order of `table`, with the digits that their errors support."""
    table = table or curve_table(outcome)
    header = ["Curve"]
    columns: list[Sequence[Cell]] = [[*(row.label for row in table.rows), *ACROSS_CURVES]]
    texts = [_texts_of(row) for row in table.rows]
    for column in table.answers:
        header += [column.heading, f"{level_percent(outcome)} interval"]
        mean, sd = table.mean_and_sd(column.name)
        cells = [own.get(column.name, (None, None)) for own in texts]
        # With no SD to round it by, the mean takes the digits of a value that it stands for.
        errors = (r.values[column.name].se for r in table.rows if r.number(column.name) == mean)
        error = sd if sd > 0 else next(errors, math.nan)
        cells += [(supported(mean, error, fewest=2), None), (supported(sd, sd), None)]
        columns += zip(*cells, strict=True)
    explained = (RoundedNumber.of(row.r_squared, brief(row.r_squared, 4)) for row in table.rows)
    columns.append([*explained, None, None])
    return _finished(table, header, columns)


def _texts_of(row: CurveRow) -> dict[str, tuple[Cell, Cell]]:
    """Kept with the curve, so that a change to one of a thousand rounds only that one again."""
    return row.result.kept(
        ("rounded values", *row.values.values()),
        lambda: {name: (value_text(e), interval_text(e)) for name, e in row.values.items()},
    )


def _finished(table: CurveTable, header: list[str], columns: list[Sequence[Cell]]) -> Sheet:
    """`columns` ends with R², which `header` lacks. The column of flags is added."""
    flags = [*(row.flag for row in table.rows), "", ""]
    gaps = any(math.isnan(row.number(c.name)) for c in table.answers for row in table.rows)
    return Sheet(
        BY_CURVE,
        (*header, "R²", "Flag"),
        (*columns, flags),
        "The mean and SD are of the values that are shown as numbers." if gaps else "",
        [bool(flag) for flag in flags],
        {row.result: place for place, row in enumerate(table.rows)},
    )


def one_curve(outcome: Outcome, table: CurveTable) -> Sheet:
    """All the values of a lone curve, the answers first, beside those of any pinned fits."""
    outcome.require_fits()
    if has_peak_rows(outcome) and not outcome.analysis.pins:
        return rounded_peaks(outcome)  # one row a peak has no room for pinned values
    curve, places = table.rows[0], {name: i for i, name in enumerate(table.rows[0].values)}
    columns = table.columns
    if len(table.answers) == len(columns):  # all are answers, so keep the equation's order
        columns = tuple(sorted(columns, key=lambda column: places[column.name]))
    rows: dict[tuple[Cell, ...], tuple[Cell, ...]] = {}
    for column in columns:
        e = curve.values[column.name]
        numbers = value_text(e), error_text(e), interval_text(e)
        rows[e.name, e.term] = column.heading, *numbers, _meaning(column, e)
    header = "Name", "Value", "Std. error", f"{level_percent(outcome)} interval", "Term"
    return beside_pins(outcome, curve.result, "Results", header, rows)


def other_values(table: CurveTable, curve: CurveRow) -> str:
    """What the table of curves has no room for, about one of them."""
    if curve.result.error:
        return f"{curve.label} was not fitted. {curve.result.error}"
    if curve.flag == NO_RESPONSE:
        return f"{curve.label} fits no better than a flat line."
    parts = [
        f"{column.heading} {value_text(e)}" + (f" ({interval_text(e)})" if interval_text(e) else "")
        for column in table.columns
        if not column.is_answer and (e := curve.values.get(column.name))
    ]
    return f"{curve.label}: {'; '.join(parts[:_MOST_OTHER_VALUES])}" if parts else ""


def _meaning(column: ValueColumn, estimate: Estimate) -> str:
    """With the name that the equation and the parameters' controls use, if that is another."""
    if column.label == column.name:
        return estimate.term
    return column.name if estimate.term == "1" else f"{column.name}: {estimate.term}"
