"""Whether to trust a result: each row's influence, the tests, and what to do about them."""

from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.analysis.diagnosis.advice import Finding, about_suspects, faults, misstated_sds
from curvefit_app.analysis.diagnosis.better_fit import with_better_fit
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.arrays import Array, Indices, frozen
from curvefit_app.errors import or_reason
from curvefit_app.fitting.diagnostics import pattern
from curvefit_app.fitting.diagnostics.influence import influence, is_exact, suspects
from curvefit_app.fitting.diagnostics.pattern import LackOfFit, Runs
from curvefit_app.fitting.diagnostics.spikes import lone_spike
from curvefit_app.fitting.result import Fit

_Tests = tuple[LackOfFit | str, Runs | str]
_FEW_DOF = 4
_FEW_ROWS = 5_000  # few enough to refit in search of a spike that no residual shows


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


def suspect_places(result: Result, fit: Fit) -> Indices:
    return result.kept("suspects", lambda: frozen(suspects(fit)))


def suspects_of(result: Result) -> Indices:
    """The table rows that fail the outlier test."""
    if (fit := result.fit) is None or not len(places := suspect_places(result, fit)):
        return np.empty(0, np.intp)
    return np.unique(fit.domain.table_rows(places))


def diagnose(outcome: Outcome, result: Result) -> Diagnosis:
    found = result.kept("diagnosis", lambda: _diagnose(result, result.require_fit()))
    return replace(found, findings=with_better_fit(outcome, found.findings))


@np.errstate(all="ignore")
def _diagnose(result: Result, fit: Fit) -> Diagnosis:
    each, places, exact = influence(fit), suspect_places(result, fit), is_exact(fit)
    lack, runs = _tests(fit)
    findings = () if exact else _findings(result, fit, places, (lack, runs))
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
        rows=fit.domain.table_rows(np.arange(fit.n)),
        fitted=fit.y - fit.residuals,
        residuals=fit.residuals,
        studentised=each.studentised,
        leverage=each.leverage,
        cooks=each.cooks,
        suspect_places=places,
        suspects=suspects_of(result),
        lack_of_fit=lack,
        runs=runs,
        findings=findings,
        reassurance=reassurance,
        note=note,
    )


def _tests(fit: Fit) -> _Tests:
    return or_reason(lambda: pattern.lack_of_fit(fit)), or_reason(lambda: pattern.runs(fit))


def _faults(fit: Fit, places: Indices, tests: _Tests) -> list[Finding]:
    lack, runs = tests
    return faults(
        fit,
        places,
        None if isinstance(lack, str) else lack,
        None if isinstance(runs, str) else runs,
    )


def _findings(result: Result, fit: Fit, places: Indices, tests: _Tests) -> tuple[Finding, ...]:
    """The most basic first. `places` are those of the suspects."""
    found = _faults(fit, places, tests)
    # A spike drags the curve off the other points, which then look like a wrong model.
    worth_refitting = len(places) == 1 or (
        fit.n <= _FEW_ROWS and (found or len(places) or fit.notices)
    )
    if worth_refitting and (spike := lone_spike(fit)):
        others, more = spike.others, suspects(spike.others)
        found = [] if is_exact(others) else _faults(others, more, _tests(others))
        places = np.union1d(np.intersect1d(places, more + (more >= spike.place)), [spike.place])
    if len(places):
        curable = any(finding.apply for finding in found)
        found.append(about_suspects(result.curve, fit, places, after_others=curable))
    elif not found and (misstated := misstated_sds(fit)):
        found.append(misstated)
    return tuple(found)
