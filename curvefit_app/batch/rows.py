"""A worker's job: open files with the method, fit and export them, and give their summary rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from curvefit_app.analysis.chain.updating import with_chain
from curvefit_app.analysis.description import conventions
from curvefit_app.analysis.diagnosis.notices import notices_of
from curvefit_app.analysis.outcome import Outcome, Result, analyse
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.analysis.readings.calibration import limits_of
from curvefit_app.analysis.readings.found import found_of
from curvefit_app.analysis.readings.quality_controls import quality_controls_of, verdict_of
from curvefit_app.batch.files import SUMMARY
from curvefit_app.batch.summary_table import BatchRow
from curvefit_app.errors import CurvefitError, or_reason
from curvefit_app.export.formats import planned, write
from curvefit_app.fitting.estimates import profile_together
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation import wording
from curvefit_app.presentation.equations.short_equation import equation_to_read
from curvefit_app.presentation.result_tables import Destination, tables_for
from curvefit_app.presentation.sheet import Cell, Sheet
from curvefit_app.presentation.sheets import fit_sheets
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.loading.method import Method, apply_method, shape_under
from curvefit_app.project.loading.next_file import open_for
from curvefit_app.project.loading.shape import Shape
from curvefit_app.project.project import Project

OK = "ok"
FAILED = "failed"
RUN_FAILED = "run failed"  # the fit was done, but its standards or its QCs miss their limits
NOT_EXPORTED = "not exported"

RowsByTable = dict[str, list[BatchRow]]
"""What one file adds to each table, by the table's key."""

_MOST_ROW_RANGES = 60
_Cells = dict[str, Cell]
_In = TypeVar("_In")
_Out = TypeVar("_Out")


class FileTask(NamedTuple):
    path: str
    label: str  # in the summary
    stem: str  # of its exports' names


class FileResult(NamedTuple):
    rows: RowsByTable
    shape: Shape | None = None  # of a file that gave a fit


def open_with_method(method: Method, path: Path) -> Analysis:
    """The file as the batch fits it. Its rows with a y and no x are its unknowns."""
    analysis = apply_method(method, open_for(method, path)[0].analysis)
    return analysis if analysis.unknowns else analysis.with_settings(from_rows=True)


def rows_of_files(method: Method, out: Path, tasks: Sequence[FileTask]) -> list[FileResult]:
    """A file that fails gets a row with the reason, and the others go on.

    Each step is done for all the files in turn, which keeps its code in the processor's cache.
    """
    analyses = [_or_failure(partial(open_with_method, method), Path(task.path)) for task in tasks]
    outcomes = [_or_failure(partial(_fitted, method), analysis) for analysis in analyses]
    found = [
        _or_failure(partial(_exported, method, out, task), outcome)
        for task, outcome in zip(tasks, outcomes, strict=True)
    ]
    return [
        FileResult(failure_rows(task.label, each)) if isinstance(each, str) else each
        for task, each in zip(tasks, found, strict=True)
    ]


def _or_failure(step: Callable[[_In], _Out], value: _In | str) -> _Out | str:
    """The step's result, or as a string the reason why this step or an earlier one failed."""
    try:
        return value if isinstance(value, str) else step(value)
    except Exception as error:
        return _reason(error)


def _fitted(method: Method, analysis: Analysis) -> tuple[Analysis, Outcome]:
    """The file's own analysis, and the outcome at the end of the method's chain."""
    return analysis, analyse(with_chain(Project.of(analysis), method).analysis)


def _exported(
    method: Method, out: Path, task: FileTask, fitted: tuple[Analysis, Outcome]
) -> FileResult:
    first, outcome = fitted
    rows = _rows(outcome, task.label)
    if not outcome.fitted:
        return FileResult(rows)
    try:
        write(planned(outcome, method.export, out, task.stem), outcome, method.export)
    except Exception as error:
        rows[SUMMARY] = [_not_exported(row, _reason(error)) for row in rows[SUMMARY]]
    return FileResult(rows, shape_under(method, first))


def _not_exported(row: BatchRow, reason: str) -> BatchRow:
    first, *rest = row.parts
    if first["Status"] == FAILED:
        return row
    status = NOT_EXPORTED if first["Status"] == OK else f"{RUN_FAILED}, {NOT_EXPORTED}"
    fault: _Cells = {"Status": status, "Reason": f"{first['Reason']} {reason}".strip()}
    return BatchRow((first | fault, *rest), True)


def _reason(error: Exception) -> str:
    if isinstance(error, CurvefitError):
        return str(error)
    if isinstance(error, MemoryError):
        return "This computer does not have enough free memory for this file."
    return f"Curvefit met an unexpected fault ({type(error).__name__}: {error})."


def failure_rows(label: str, reason: str, result: Result | None = None) -> RowsByTable:
    status: _Cells = {"Status": FAILED, "Reason": reason}
    return {SUMMARY: [BatchRow((_curve_cells(label, result) | status,), True)]}


def _curve_cells(label: str, result: Result | None) -> _Cells:
    output, group = (result.curve.y_name, result.curve.group) if result else ("", "")
    return {"File": label, "Output": output, "Group": group or ""}


def _rows(outcome: Outcome, label: str) -> RowsByTable:
    rows: RowsByTable = {SUMMARY: []}
    profile_together(fit for _, fit in outcome.fitted)
    for result in outcome.results:
        if result.fit is None:
            rows[SUMMARY] += failure_rows(label, str(result.error), result)[SUMMARY]
            continue
        curve = _curve_cells(label, result)
        rows[SUMMARY].append(_summary_row(outcome, result, result.fit, curve))
        alone = replace(outcome, results=(result,))
        for table in tables_for(Destination.BATCH):
            if table.applies(alone):
                rows.setdefault(table.key, []).extend(_rows_of_sheet(table.make(alone), curve))
    return rows


def _summary_row(outcome: Outcome, result: Result, fit: Fit, curve: _Cells) -> BatchRow:
    coefficients: _Cells = {}
    level = wording.level_percent(outcome)
    found = [each.estimate for each in found_of(outcome, result)]
    for estimate in (*found, *fit.estimates):
        coefficients[estimate.name] = estimate.shown
        coefficients[f"{estimate.name} std. error"] = estimate.se if estimate.determined else None
        for side, end in (("low", estimate.low), ("high", estimate.high)):
            coefficients[f"{estimate.name} {level} {side}"] = "open" if math.isinf(end) else end
    words: _Cells = {
        "Equation": equation_to_read(fit),
        "Notices": " ".join(notice.text for notice in notices_of(outcome, result)),
        "Rows left out": wording.left_out(outcome, result, _MOST_ROW_RANGES),
        "Read as": outcome.analysis.source.summary,
        # The titles carry each file's own units and, for dates, the moment that counts as zero.
        "Fit": wording.fit_and_subject(outcome, result, fit),
        "Conventions": " ".join(conventions(outcome, result, fit)),
    }
    first = curve | {"Status": OK, "Reason": ""}
    if (verdict := verdict_of(outcome, result)) and not verdict.passed:
        first |= {"Status": RUN_FAILED, "Reason": f"The run fails: {verdict.reason}."}
    rest = dict(fit_sheets.statistic_rows(fit)), _calibration(outcome, result), words
    is_flagged = first["Status"] != OK or not all(each.determined for each in found)
    return BatchRow((first, _without_clashes(coefficients, first, *rest), *rest), is_flagged)


def _without_clashes(named: _Cells, *fixed: _Cells) -> _Cells:
    """Rename a coefficient, such as a Hill slope called n, that shares a fixed column's name."""
    taken = set().union(*fixed)
    return {f"{name} (fitted)" if name in taken else name: cell for name, cell in named.items()}


def _calibration(outcome: Outcome, result: Result) -> _Cells:
    """The verdicts and the detection limits. If one is missing, the notices say why."""
    settings = outcome.analysis.settings
    cells: _Cells = {}
    if acceptance := outcome.acceptance:
        standards = or_reason(lambda: judged(result, acceptance))
        passed = not isinstance(standards, str) and standards.curve_passed
        cells["Standards"] = "pass" if passed else "fail"
        if qcs := or_reason(lambda: quality_controls_of(outcome, result)):
            cells["QCs"] = "pass" if not isinstance(qcs, str) and qcs.accepted else "fail"
    if method := settings.readings.limits:
        limits = or_reason(lambda: limits_of(outcome, result, method))
        if not isinstance(limits, str):
            cells["Limits by"] = limits.label
            cells["Decision limit"] = limits.decision
            cells["Detection limit"] = limits.detection
            cells["Quantification limit"] = limits.quantification
    return cells


def _rows_of_sheet(sheet: Sheet, curve: _Cells) -> list[BatchRow]:
    header = list(curve)
    for name in sheet.header:  # x is named by the user, and may be called Dilution
        header.append(f"{name} (2)" if name in header else name)
    return [
        BatchRow((dict(zip(header, (*curve.values(), *cells), strict=True)),), bool(flag))
        for cells, flag in zip(sheet.rows(), sheet.flags, strict=True)
    ]
