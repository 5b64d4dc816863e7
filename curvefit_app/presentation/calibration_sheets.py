"""The sheets of a calibration. One that cannot be given has no rows, and says why in its note."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

import numpy as np

from curvefit_app.analysis import calibration
from curvefit_app.analysis.diagnosis import or_reason
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.calibration.detection import METHODS
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.fit_sheets import for_each
from curvefit_app.presentation.sheet import Cell, Sheet
from curvefit_app.project.settings import LimitMethod


def _each(
    outcome: Outcome, title: str, header: tuple[str, ...], make: Callable[[Result], Sheet]
) -> Sheet:
    def one(result: Result, _: Fit) -> Sheet:
        try:
            return replace(make(result), title=title, header=header)
        except CurvefitError as error:
            return Sheet.of_rows(title, header, [], str(error))

    return for_each(outcome, one)


def unknowns(outcome: Outcome) -> Sheet:
    level = f"{100 * outcome.analysis.settings.fit.level:g}%"
    header = (
        "Sample", "Readings", "Mean reading", "Dilution", outcome.x[0].name, "Std. error",
        f"{level} low", f"{level} high", "Status", "Note",
    )  # fmt: skip

    def make(result: Result) -> Sheet:
        found = calibration.unknowns_of(outcome, result)
        own = found.samples
        columns = (
            [u.name for u in own], found.count, found.reading + result.response.blank_offset,
            [u.dilution for u in own], found.x, found.se, found.low, found.high,
            found.status, found.notes,
        )  # fmt: skip
        failed = np.array([status != calibration.OK for status in found.status], bool)
        return Sheet("", (), columns, found.note, failed & (found.count > 0))

    return _each(outcome, "Unknowns", header, make)


def standards(outcome: Outcome) -> Sheet:
    header = "Row", "Nominal", "Reading", "Back-calculated", "Error %", "Limit %", "Result"

    def make(result: Result) -> Sheet:
        found = calibration.standards_of(outcome, result, calibration.acceptance_of(outcome))
        marks = np.array(["fail", "pass"], object)[found.passed.astype(int)]
        marks[found.solutions == 0] = f"fail: {calibration.NO_SOLUTION}"
        marks[found.solutions > 1] = f"fail: {calibration.SEVERAL}"
        marks[found.excluded] = "excluded"
        columns = (
            found.rows + 1, found.nominal, found.reading + result.response.blank_offset,
            found.back_calculated, found.error_percent, found.limit, marks,
        )  # fmt: skip
        return Sheet("", (), columns, flagged=~found.passed)

    return _each(outcome, "Standards", header, make)


def levels(outcome: Outcome) -> Sheet:
    header = "Nominal", "Standards", "Passed", "Mean", "Error %", "CV %", "Limit %", "Result"

    def make(result: Result) -> Sheet:
        found = calibration.standards_of(outcome, result, calibration.acceptance_of(outcome))
        each = found.levels
        columns = (
            each.nominal, each.count, each.passes, each.mean, each.error_percent, each.cv_percent,
            each.limit, np.array(["fail", "pass"], object)[each.passed.astype(int)],
        )  # fmt: skip
        return Sheet("", (), columns, found.verdict, ~each.passed)

    return _each(outcome, "Levels", header, make)


def limits(outcome: Outcome) -> Sheet:
    header = "Method", "Decision limit", "Detection limit", "Quantification limit", "Note"
    chosen = outcome.analysis.settings.readings.limits

    def row(result: Result, method: LimitMethod) -> tuple[Cell, ...]:
        found = or_reason(lambda: calibration.limits_of(outcome, result, method))
        if isinstance(found, str):
            return METHODS[method], None, None, None, found
        return found.label, found.decision, found.detection, found.quantification, found.rule

    def make(result: Result) -> Sheet:
        rows = [row(result, method) for method in ([chosen] if chosen else get_args(LimitMethod))]
        refused = [bool(chosen) and cells[2] is None for cells in rows]
        return replace(Sheet.of_rows("", header, rows), flagged=refused)

    return _each(outcome, "Limits", header, make)
