"""The values that were read off the curves."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.found import Found, found_of
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.rounding import error_text, interval_text, value_text
from curvefit_app.presentation.sheet import Cell, Sheet
from curvefit_app.presentation.sheets.fit_sheets import exact_cells, for_each
from curvefit_app.presentation.wording import level_percent


def has_found(outcome: Outcome) -> bool:
    return bool(outcome.analysis.settings.readings.find)


def found_values(outcome: Outcome) -> Sheet:
    """For files: every digit."""
    level = level_percent(outcome)

    def cells(each: Found) -> tuple[Cell, ...]:
        estimate = each.estimate
        return estimate.name, *exact_cells(estimate), each.unit, estimate.term, each.note

    header = "Name", "Value", "Std. error", f"{level} low", f"{level} high"
    return _sheet(outcome, (*header, "Unit", "Formula", "Note"), cells)


def rounded_found_values(outcome: Outcome, asked: Callable[[Found], str]) -> Sheet:
    """For the window, with no empty column. At holds what was `asked`, and can be typed in."""

    def cells(each: Found) -> tuple[Cell, ...]:
        e = each.estimate
        numbers = value_text(e), error_text(e), interval_text(e)
        return e.name, asked(each), *numbers, each.unit, each.note

    interval = f"{level_percent(outcome)} interval"
    sheet = _sheet(outcome, ("Name", "At", "Value", "Std. error", interval, "Unit", "Note"), cells)
    used = [i for i, column in enumerate(sheet.columns) if any(column) or not sheet.row_count]
    header, columns = tuple(sheet.header[i] for i in used), tuple(sheet.columns[i] for i in used)
    return replace(sheet, header=header, columns=columns)


def _sheet(
    outcome: Outcome, header: Sequence[str], cells: Callable[[Found], Sequence[Cell]]
) -> Sheet:
    def make(result: Result, _: Fit) -> Sheet:
        found = found_of(outcome, result)
        flags = [bool(each.measurement.note or each.estimate.instead) for each in found]
        return replace(Sheet.of_rows("Read off", header, map(cells, found)), flagged=flags)

    return for_each(outcome, make)
