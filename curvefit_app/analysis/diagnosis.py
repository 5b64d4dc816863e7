"""Whether to trust a result: each row's influence, the tests, and what to do about them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from curvefit_app.analysis.advice import Finding, describe_suspects, findings
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings import calibration, statuses
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.arrays import Array, Indices, frozen
from curvefit_app.errors import CurvefitError, Notice, listing, name_rows
from curvefit_app.fitting.diagnostics import pattern
from curvefit_app.fitting.diagnostics.influence import (
    influence,
    is_exact,
    normal_quantiles,
    suspects,
)
from curvefit_app.fitting.diagnostics.pattern import LackOfFit, Runs
from curvefit_app.fitting.result import Fit

__all__ = ["Diagnosis", "Finding", "diagnose", "normal_quantiles", "notices_of", "suspects_of"]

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


def notices_of(outcome: Outcome, result: Result) -> list[Notice]:
    """Every caution about a result, including each requested result that cannot be given."""
    found = [
        Notice("undefined-weight", f"Left out {name_rows(skipped.rows)}: {skipped.reason}.")
        for skipped in result.curve.output.skipped
        if skipped.reason.endswith("weight is undefined")
        or skipped.reason.startswith("its σ is zero")
    ]
    if (fit := result.fit) is None:
        return found
    found = [*fit.notices, *found]
    if len(rows := suspects_of(result)):
        found.append(Notice("suspects", describe_suspects(rows) + "."))
    points = [
        point for point in outcome.analysis.settings.readings.at if len(point) == len(outcome.x)
    ]
    low, high = np.array(fit.domain.ranges).T
    if points and (outside := int(((points < low) | (points > high)).any(axis=1).sum())):
        text = f"The curve is extrapolated at {outside:,} of the points asked for."
        found.append(Notice("extrapolated", text))
    return found + _calibration_notices(outcome, result)


def _calibration_notices(outcome: Outcome, result: Result) -> list[Notice]:
    settings, found = outcome.analysis.settings, []
    if unknowns_for(outcome, result):
        unknowns = or_reason(lambda: calibration.unknowns_of(outcome, result))
        if isinstance(unknowns, str):
            found.append(Notice("no-unknowns", unknowns))
        else:
            if unknowns.note:
                code = "flat-curve" if unknowns.note == calibration.FLAT else "no-intervals"
                found.append(Notice(code, unknowns.note))
            ends = statuses.BELOW_RANGE, statuses.ABOVE_RANGE
            if outside := sum(map(unknowns.status.count, ends)):
                who = "1 unknown is" if outside == 1 else f"{outside:,} unknowns are"
                found.append(Notice("unknowns-outside", f"{who} outside the standards' range."))
            doubts = Counter(s for s in unknowns.status if s not in (statuses.OK, *ends))
            if doubts and not unknowns.note:
                counts = listing([f"{status} ({count:,})" for status, count in doubts.items()])
                found.append(Notice("unknowns-doubtful", f"Not every unknown is ok: {counts}."))
    if acceptance := settings.readings.standards:
        standards = or_reason(lambda: calibration.standards_of(outcome, result, acceptance))
        if isinstance(standards, str):
            found.append(Notice("no-standards", standards))
        elif not standards.curve_passed:
            found.append(Notice("standards-fail", standards.verdict))
        elif len(rows := np.unique(standards.rows[standards.rejected])):
            text = f"The curve was refitted without the standards rejected in {name_rows(rows)}."
            found.append(Notice("standards-rejected", text))
    if method := settings.readings.limits:
        limits = or_reason(lambda: calibration.limits_of(outcome, result, method))
        if isinstance(limits, str):
            found.append(Notice("no-limits", limits))
    return found
