"""A batch's files, each opened with the method, fitted, exported, and put into rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from curvefit_app.analysis.calibration import limits_of, standards_of
from curvefit_app.analysis.description import conventions, describe
from curvefit_app.analysis.diagnosis import notices_of, or_reason
from curvefit_app.analysis.outcome import Outcome, Result, analyse
from curvefit_app.analysis.table_unknowns import unknowns_for
from curvefit_app.batch.summary_table import SUMMARY_TITLE, Row, Rows
from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import planned, write
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation import calibration_sheets, contents, fit_sheets
from curvefit_app.presentation.sheet import Cell, Sheet
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.method import Method, apply_method
from curvefit_app.project.opening import open_file
from curvefit_app.project.settings import ExportChoices

OK = "ok"
FAILED = "failed"
NOT_EXPORTED = "not exported"
MORE_TABLES = {"Unknowns": calibration_sheets.unknowns, "Predictions": fit_sheets.predictions}

_MOST_RUNS = 60
_Cells = dict[str, Cell]
_In = TypeVar("_In")
_Out = TypeVar("_Out")


class Task(NamedTuple):
    path: str
    label: str  # in the summary
    stem: str  # of its exports' names


def open_with_method(method: Method, path: Path) -> Analysis:
    """The file as the batch fits it. Its rows with a y and no x are its unknowns."""
    analysis = apply_method(method, open_file(path, method.reading)[0].analysis)
    return analysis if analysis.unknowns else analysis.with_settings(from_rows=True)


def rows_of_files(method: Method, out: Path, tasks: Sequence[Task]) -> list[Rows]:
    """Whatever goes wrong with one file becomes its row's reason.

    Each step is done for all the files in turn, which keeps its code in the processor's cache.
    """
    analyses = [_tried(partial(open_with_method, method), Path(task.path)) for task in tasks]
    outcomes = [_tried(analyse, analysis) for analysis in analyses]
    found = [
        _tried(partial(_exported_rows, method.export, out, task), outcome)
        for task, outcome in zip(tasks, outcomes, strict=True)
    ]
    return [
        failure(task.label, rows) if isinstance(rows, str) else rows
        for task, rows in zip(tasks, found, strict=True)
    ]


def _tried(step: Callable[[_In], _Out], value: _In | str) -> _Out | str:
    """A string is the reason why this step or an earlier one failed."""
    try:
        return value if isinstance(value, str) else step(value)
    except Exception as error:
        return _reason(error)


def _exported_rows(choices: ExportChoices, out: Path, task: Task, outcome: Outcome) -> Rows:
    rows = _rows(outcome, task.label)
    try:
        if outcome.fitted:
            for target, format in planned(outcome, choices, out, task.stem).items():
                write(format, outcome, choices, target)
    except Exception as error:
        fault: _Cells = {"Status": NOT_EXPORTED, "Reason": _reason(error)}
        rows[SUMMARY_TITLE] = [
            row if row.flagged else Row((row.parts[0] | fault, *row.parts[1:]), True)
            for row in rows[SUMMARY_TITLE]
        ]
    return rows


def _reason(error: Exception) -> str:
    if isinstance(error, CurvefitError):
        return str(error)
    if isinstance(error, MemoryError):
        return "This computer does not have enough free memory for this file."
    return f"Curvefit met an unexpected fault ({type(error).__name__}: {error})."


def failure(label: str, reason: str, result: Result | None = None) -> Rows:
    status: _Cells = {"Status": FAILED, "Reason": reason}
    return {SUMMARY_TITLE: [Row((_whose(label, result) | status,), True)]}


def _whose(label: str, result: Result | None) -> _Cells:
    output, group = (result.response.y_name, result.response.group) if result else ("", "")
    return {"File": label, "Output": output, "Group": group or ""}


def _rows(outcome: Outcome, label: str) -> Rows:
    rows: Rows = {SUMMARY_TITLE: []}
    for result in outcome.results:
        if result.fit is None:
            rows[SUMMARY_TITLE] += failure(label, str(result.error), result)[SUMMARY_TITLE]
            continue
        whose = _whose(label, result)
        rows[SUMMARY_TITLE].append(_summary_row(outcome, result, result.fit, whose))
        for title, make in MORE_TABLES.items():
            wanted = (
                unknowns_for(outcome, result)
                if title == "Unknowns"
                else outcome.analysis.settings.readings.at
            )
            if wanted:
                sheet = make(replace(outcome, results=(result,)))
                rows.setdefault(title, []).extend(_rows_of_sheet(sheet, whose))
    return rows


def _summary_row(outcome: Outcome, result: Result, fit: Fit, whose: _Cells) -> Row:
    coefficients: _Cells = {}
    for estimate in (*fit.coefficients, *fit.derived):
        coefficients[estimate.name] = estimate.value
        coefficients[f"{estimate.name} std. error"] = estimate.se
    words: _Cells = {
        "Equation": fit.equation,
        "Notices": " ".join(notice.text for notice in notices_of(outcome, result)),
        "Rows left out": contents.left_out(result, _MOST_RUNS),
        # The titles carry each file's own units and, for dates, the moment that counts as zero.
        "Fit": f"{describe(fit)}; {contents.subject(outcome, result)}",
        "Conventions": " ".join(conventions(outcome, result, fit)),
    }
    first = whose | {"Status": OK, "Reason": ""}
    rest = dict(fit_sheets.statistic_rows(fit)), _calibration(outcome, result), words
    return Row((first, _apart(coefficients, first, *rest), *rest), False)


def _apart(named: _Cells, *fixed: _Cells) -> _Cells:
    """The user's names, such as a Hill slope called n, kept apart from the table's own."""
    taken = set().union(*fixed)
    return {f"{name} (fitted)" if name in taken else name: cell for name, cell in named.items()}


def _calibration(outcome: Outcome, result: Result) -> _Cells:
    """What cannot be given is empty here, and has its reason among the notices."""
    settings = outcome.analysis.settings
    cells: _Cells = {}
    if acceptance := settings.readings.standards:
        standards = or_reason(lambda: standards_of(outcome, result, acceptance))
        passed = not isinstance(standards, str) and standards.curve_passed
        cells["Standards"] = "pass" if passed else "fail"
    if method := settings.readings.limits:
        limits = or_reason(lambda: limits_of(outcome, result, method))
        if not isinstance(limits, str):
            cells["Limits by"] = limits.label
            cells["Decision limit"] = limits.decision
            cells["Detection limit"] = limits.detection
            cells["Quantification limit"] = limits.quantification
    return cells


def _rows_of_sheet(sheet: Sheet, whose: _Cells) -> list[Row]:
    header = list(whose)
    for name in sheet.header:  # x is named by the user, and may be called Dilution
        header.append(f"{name} (2)" if name in header else name)
    flags = [False] * sheet.row_count if sheet.flagged is None else sheet.flagged
    return [
        Row((dict(zip(header, (*whose.values(), *cells), strict=True)),), bool(flag))
        for cells, flag in zip(sheet.rows(), flags, strict=True)
    ]
