"""The sheets of a calibration. One that cannot be given has no rows, and says why in its note."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings import calibration, statuses
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.analysis.readings.quality_controls import quality_controls_of
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError, or_reason
from curvefit_app.fitting.calibration.detection import METHODS
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.sheet import Cell, Cells, Sheet
from curvefit_app.presentation.sheets.fit_sheets import for_each
from curvefit_app.presentation.wording import level_percent
from curvefit_app.project.settings import LimitMethod
from curvefit_app.tables.plates.wells import well_column

_MOST_REPLICATES = 12  # that get a column each; JSON has them all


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


def _places(outcome: Outcome) -> tuple[list[str], Callable[[Indices], list[Cells]]]:
    """The headings of the columns that say where a reading is, and what makes those columns."""
    if (wells := well_column(outcome.samples.table)) is None:
        return ["Row"], lambda rows: [rows + 1]
    return ["Well", "Row"], lambda rows: [list(map(wells.written, rows.tolist())), rows + 1]


def unknowns(outcome: Outcome) -> Sheet:
    level = level_percent(outcome)
    sample = "Sample", "Readings", "Mean reading", "Dilution"
    estimate = outcome.x[0].name, "Std. error", f"{level} low", f"{level} high"
    counts = (len(u.readings) for r, _ in outcome.fitted for u in unknowns_for(outcome, r))
    width = min(max(counts, default=0), _MOST_REPLICATES)
    replicates = ("CV %", *(f"Replicate {i + 1}" for i in range(width))) if width > 1 else ()
    header = *sample, *estimate, "Status", *replicates, "Note"

    def make(result: Result) -> Sheet:
        found = calibration.unknowns_of(outcome, result)
        own = found.samples
        readings = result.curve.response.to_reading(found.reading)
        samples = [u.name for u in own], found.count, readings, [u.dilution for u in own]
        columns: list[Cells] = [*samples, found.x, found.se, found.low, found.high, found.status]
        if replicates:
            each = [(values + [np.nan] * width)[:width] for values in found.each]
            columns += [found.cv_percent, *np.array(each).reshape(-1, width).T]
        failed = np.array([status != statuses.OK for status in found.status], bool)
        measured = np.array([bool(u.readings or u.marks) for u in own], bool)
        return Sheet("", (), (*columns, found.notes), found.note, failed & measured)

    return _for_each_or_reason(outcome, "Unknowns", header, make)


def quality_controls(outcome: Outcome) -> Sheet:
    place, places_of = _places(outcome)
    header = "Sample", *place, "Nominal", "Reading", "Found", "Accuracy %", "Limit %", "Result"

    def make(result: Result) -> Sheet:
        if (qcs := quality_controls_of(outcome, result)) is None:
            return Sheet.of_rows("", header, [])
        marks = _pass_or_fail(qcs.passed)
        marks[qcs.outside & qcs.passed] = "pass, outside the range"
        marks[np.isnan(qcs.found)] = "fail: no value"
        marks[qcs.excluded] = "excluded"
        readings = result.curve.response.to_reading(qcs.reading)
        given = qcs.names, *places_of(qcs.rows), qcs.nominal, readings
        found = qcs.found, 100 + qcs.error_percent, np.full(len(marks), qcs.limit), marks
        return Sheet("", (), (*given, *found), flagged=~qcs.passed)

    return _for_each_or_reason(outcome, "QCs", header, make)


def standards(outcome: Outcome) -> Sheet:
    place, places_of = _places(outcome)
    header = *place, "Nominal", "Reading", "Back-calculated", "Error %", "Limit %", "Result"

    def make(result: Result) -> Sheet:
        found = judged(result, calibration.acceptance_of(outcome))
        marks = _pass_or_fail(found.passed)
        marks[found.solutions == 0] = f"fail: {statuses.NO_SOLUTION}"
        marks[found.solutions > 1] = f"fail: {statuses.SEVERAL}"
        marks[found.unreadable] = "fail: no reading"
        marks[found.rejected] = "rejected"
        marks[found.excluded] = "excluded"
        readings = result.curve.response.to_reading(found.reading)
        given = *places_of(found.rows), found.nominal, readings
        columns = *given, found.back_calculated, found.error_percent, found.limit, marks
        return Sheet("", (), columns, flagged=~found.passed)

    return _for_each_or_reason(outcome, "Standards", header, make)


def levels(outcome: Outcome) -> Sheet:
    header = "Nominal", "Standards", "Passed", "Mean", "Error %", "CV %", "Limit %", "Result"

    def make(result: Result) -> Sheet:
        found = judged(result, calibration.acceptance_of(outcome))
        each = found.levels
        figures = each.mean, each.error_percent, each.cv_percent, each.limit
        marks = _pass_or_fail(each.passed)
        marks[each.rejected] = "rejected"
        columns = each.nominal, each.count, each.passes, *figures, marks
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
