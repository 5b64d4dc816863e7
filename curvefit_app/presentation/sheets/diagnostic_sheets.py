"""The sheets that say whether to trust a fit, and which fit to choose."""

from dataclasses import replace

import numpy as np

from curvefit_app.analysis.diagnosis.ranking import Comparison
from curvefit_app.analysis.diagnosis.residuals import diagnose
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.sheet import Cell, Cells, Sheet
from curvefit_app.presentation.sheets.fit_sheets import for_each


def diagnostics(outcome: Outcome) -> Sheet:
    """Every row that was used."""
    robust = outcome.analysis.settings.fit.robust
    header = ["Row", *(axis.name for axis in outcome.x), "Fitted", "Residual"]
    header += ["Studentised", "Leverage", "Cook's distance"]
    if robust:
        header.append("Robust weight")

    def make(result: Result, fit: Fit) -> Sheet:
        found, suspect = diagnose(outcome, result), np.zeros(fit.n, bool)
        suspect[found.suspect_places] = True
        columns: list[Cells] = [found.rows + 1, *fit.domain.x, found.fitted, found.residuals]
        columns += [found.studentised, found.leverage, found.cooks]
        if robust:
            columns.append(fit.robust.weights if fit.robust else np.full(fit.n, np.nan))
        columns.append(np.array(["", "suspect"], object)[suspect.view(np.int8)])
        return Sheet("Diagnostics", (*header, "Note"), tuple(columns), found.note, suspect)

    return for_each(outcome, make)


def tests(outcome: Outcome) -> Sheet:
    """Lack of fit and runs. The note holds the findings."""
    header = "Test", "Statistic", "p", "Note"

    def make(result: Result, _: Fit) -> Sheet:
        found = diagnose(outcome, result)
        lack, runs = found.lack_of_fit, found.runs
        rows: list[tuple[Cell, ...]] = []
        if isinstance(lack, str):  # the reason why the test cannot be done
            rows.append(("Lack of fit", None, None, lack))
        else:
            note = f"F on {lack.dof:g} and {lack.pure_dof} degrees of freedom"
            rows.append(("Lack of fit", lack.f, lack.p, note))
        if isinstance(runs, str):
            rows.append(("Runs", None, None, runs))
        else:
            note = f"Runs of one sign along x; chance gives {runs.expected:.1f}"
            rows.append(("Runs", runs.runs, runs.p, note))
        shape = any(finding.code in ("shape", "intercept") for finding in found.findings)
        failed = [shape and not isinstance(test, str) and test.p < 0.05 for test in (lack, runs)]
        return replace(Sheet.of_rows("Tests", header, rows, found.summary), flagged=failed)

    return for_each(outcome, make)


def comparison(comparison: Comparison) -> Sheet:
    """Row i is candidate i. The note is the recommendation."""
    scores = "ΔAICc", "Cross-validated error", "Total error %", "Worst error %", "Parameters"
    header = "Fit", "Standards passed", "Verdict", *scores, "Note"
    rows: list[tuple[Cell, ...]] = []
    for i, c in enumerate(comparison.candidates):
        if i == comparison.recommended:
            note = "Recommended, in use." if c.is_current else "Recommended."
        else:
            note = "In use." if c.is_current else ""
        passed = None if c.passes is None else f"{c.standards_passed} of {c.standards_count}"
        verdict = None if c.passes is None else "pass" if c.passes else "fail"
        figures = c.delta_aicc, c.cv_error, c.total_error, c.worst_error, c.parameters
        rows.append((c.name, passed, verdict, *figures, f"{note} {c.error or c.note}".strip()))
    # If no candidate passes the standards, the data are probably no calibration: flag only errors.
    judged = any(c.passes for c in comparison.candidates)
    failed = [bool(c.error) or (judged and not c.passes) for c in comparison.candidates]
    return replace(Sheet.of_rows("Comparison", header, rows, comparison.reason), flagged=failed)
