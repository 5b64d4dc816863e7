"""The rows that a curve was fitted without, and why."""

import numpy as np

from curvefit_app.analysis.curves import EXCLUDED, NOT_FITTED
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.analysis.samples import Role
from curvefit_app.fitting.rows import Skipped

_SAMPLES = {NOT_FITTED[role] for role in (Role.UNKNOWN, Role.QC, Role.CONTROL)}


def with_reasons(outcome: Outcome, result: Result) -> list[Skipped]:
    """Every row that was not fitted. Excluded rows are divided by the reasons given."""
    entries, excluded = [], outcome.analysis.excluded
    for entry in result.curve.output.skipped:
        rest = entry.rows
        if entry.reason == EXCLUDED:
            for reason, rows in excluded.explained(result.curve.y_columns):
                entries.append(Skipped(f"{EXCLUDED}: {reason}", np.intersect1d(entry.rows, rows)))
                rest = np.setdiff1d(rest, rows)
        entries.append(Skipped(entry.reason, rest))
    return [entry for entry in entries if len(entry.rows)]


def without_samples(outcome: Outcome, result: Result) -> list[Skipped]:
    """Unknowns, QCs and controls are never fitted, but they are used, so they are not left out."""
    entries = [entry for entry in with_reasons(outcome, result) if entry.reason not in _SAMPLES]
    if entries and (read := [r for each in unknowns_for(outcome, result) for r in each.rows]):
        entries = [
            entry
            if entry.reason.startswith(EXCLUDED)
            else Skipped(entry.reason, np.setdiff1d(entry.rows, read))
            for entry in entries
        ]
    return [entry for entry in entries if len(entry.rows)]
