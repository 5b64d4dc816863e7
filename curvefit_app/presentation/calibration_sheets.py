"""The sheets of a calibration. One that cannot be given has no rows, and says why in its note."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from curvefit_app.analysis.diagnosis import or_reason
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings import calibration
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.calibration.detection import METHODS
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.fit_sheets import for_each
from curvefit_app.presentation.sheet import Cell, Sheet
from curvefit_app.presentation.wording import level_percent
from curvefit_app.project.settings import LimitMethod


def _for_each_or_reason(
    outcome: Outcome, title: str, header: tuple[str, ...], make: Callable[[Result], Sheet]
) -> Sheet:
    """`make` gives one curve's columns. If it fails, that curve has a note and no rows."""

    def one(result: Result, _: Fit) -> Sheet:
        try:
            return replace(make(result), title=title, header=header)
        except CurvefitError as error:
            return Sheet.of_rows(title, header, [], str(error))

    return for_each(outcome, one)


def _pass_or_fail(passed: NDArray[np.bool_]) -> NDArray[np.object_]:
    return np.array(["fail", "pass"], object).take(passed.astype(int))


def unknowns(outcome: Outcome) -> Sheet:
    level = level_percent(outcome)
    sample = "Sample", "Readings", "Mean reading", "Dilution"
    estimate = outcome.x[0].name, "Std. error", f"{level} low", f"{level} high"
    header = *sample, *estimate, "Status", "Note"

    def make(result: Result) -> Sheet:
        found = calibration.unknowns_of(outcome, result)
        own = found.samples
        readings = found.reading + result.curve.blank_offset
        samples = [u.name for u in own], found.count, readings, [u.dilution for u in own]
        columns = *samples, found.x, found.se, found.low, found.high, found.status, found.notes
        failed = np.array([status != calibration.OK for status in found.status], bool)
        return Sheet("", (), columns, found.note, failed & (found.count > 0))

    return _for_each_or_reason(outcome, "Unknowns", header, make)


def standards(outcome: Outcome) -> Sheet:
    header = "Row", "Nominal", "Reading", "Back-calculated", "Error %", "Limit %", "Result"

    def make(result: Result) -> Sheet:
        found = calibration.standards_of(outcome, result, calibration.acceptance_of(outcome))
        marks = _pass_or_fail(found.passed)
        marks[found.solutions == 0] = f"fail: {calibration.NO_SOLUTION}"
        marks[found.solutions > 1] = f"fail: {calibration.SEVERAL}"
        marks[found.excluded] = "excluded"
        given = found.rows + 1, found.nominal, found.reading + result.curve.blank_offset
        columns = *given, found.back_calculated, found.error_percent, found.limit, marks
        return Sheet("", (), columns, flagged=~found.passed)

    return _for_each_or_reason(outcome, "Standards", header, make)


def levels(outcome: Outcome) -> Sheet:
    header = "Nominal", "Standards", "Passed", "Mean", "Error %", "CV %", "Limit %", "Result"

    def make(result: Result) -> Sheet:
        found = calibration.standards_of(outcome, result, calibration.acceptance_of(outcome))
        each = found.levels
        figures = each.mean, each.error_percent, each.cv_percent, each.limit
        columns = each.nominal, each.count, each.passes, *figures, _pass_or_fail(each.passed)
        return Sheet("", (), columns, found.verdict, ~each.passed)

    return _for_each_or_reason(outcome, "Levels", header, make)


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

    return _for_each_or_reason(outcome, "Limits", header, make)
