"""Whether to trust a result: each row's influence, the tests, and what to do about them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from curvefit_app.analysis.diagnosis.advice import Finding, findings
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.arrays import Array, Indices, frozen
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.diagnostics import pattern
from curvefit_app.fitting.diagnostics.influence import (
    influence,
    is_exact,
    suspects,
)
from curvefit_app.fitting.diagnostics.pattern import LackOfFit, Runs
from curvefit_app.fitting.result import Fit

T = TypeVar("T")
_FEW_DOF = 4


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The arrays have one entry for each fitted row, and NaN where a value does not exist."""

    rows: Indices  # in the table
    fitted: Array
    residuals: Array
    studentised: Array
    leverage: Array
    cooks: Array
    suspect_places: Indices  # in these arrays
    suspects: Indices  # in the table
    lack_of_fit: LackOfFit | str  # the test, or why there is none
    runs: Runs | str
    findings: tuple[Finding, ...]
    reassurance: str  # what to say when there is no finding
    note: str  # why some of the arrays are empty

    @property
    def summary(self) -> str:
        return " ".join(finding.text for finding in self.findings) or self.reassurance


def or_reason(work: Callable[[], T]) -> T | str:
    """A result, or the sentence that says why it cannot be given."""
    try:
        return work()
    except CurvefitError as error:
        return str(error)


def suspect_places(result: Result, fit: Fit) -> Indices:
    places: Indices = result.derived.get("suspects", lambda: frozen(suspects(fit)))
    return places


def suspects_of(result: Result) -> Indices:
    """The table rows that fail the outlier test."""
    if (fit := result.fit) is None:
        return np.empty(0, np.intp)
    return np.unique(fit.domain.table_rows(suspect_places(result, fit)))


def diagnose(outcome: Outcome, result: Result) -> Diagnosis:
    if (fit := result.fit) is None:
        raise result.error or CurvefitError("There is no fit.")
    found: Diagnosis = result.derived.get("diagnosis", lambda: _diagnose(result, fit))
    return found


@np.errstate(all="ignore")
def _diagnose(result: Result, fit: Fit) -> Diagnosis:
    each, places, exact = influence(fit), suspect_places(result, fit), is_exact(fit)
    lack, runs = or_reason(lambda: pattern.lack_of_fit(fit)), or_reason(lambda: pattern.runs(fit))
    tests = None if isinstance(lack, str) else lack, None if isinstance(runs, str) else runs
    note, reassurance = "", "The residuals look like random scatter, and no point stands out."
    if exact:
        note = reassurance = (
            "The curve passes through every point, so there is no scatter to judge."
        )
    elif fit.solution.root is None:
        note = "Lasso and elastic net give no leverage, so no point can be tested as a suspect."
        reassurance = "The residuals show no pattern."
    elif fit.dof < _FEW_DOF:
        reassurance = "Nothing stands out, but so few points could show only a gross fault."
    return Diagnosis(
        fit.domain.table_rows(np.arange(fit.n)), fit.y - fit.residuals, fit.residuals,
        each.studentised, each.leverage, each.cooks, places, suspects_of(result), lack, runs,
        () if exact else tuple(findings(fit, places, *tests)), reassurance, note,
    )  # fmt: skip
