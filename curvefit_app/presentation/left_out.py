"""The rows that a curve was fitted without, and why."""

from collections.abc import Iterator

import numpy as np

from curvefit_app.analysis.curves import EXCLUDED
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.arrays import Indices
from curvefit_app.fitting.rows import Skipped
from curvefit_app.project.columns import name_of
from curvefit_app.project.roles import REASONS_OF_READ_ROWS


def with_reasons(outcome: Outcome, result: Result) -> list[Skipped]:
    """Every row that was not fitted. Excluded rows are divided by the reasons given."""
    entries, excluded = [], outcome.analysis.excluded
    for entry in result.curve.output.skipped:
        if entry.reason != EXCLUDED:
            entries.append(entry)
            continue
        for words, columns, rows in _exclusions(outcome, result, entry.rows):
            rest = rows
            for reason, explained in excluded.explained(columns):
                entries.append(Skipped(f"{words}: {reason}", np.intersect1d(rest, explained)))
                rest = np.setdiff1d(rest, explained)
            entries.append(Skipped(words, rest))
    return [entry for entry in entries if len(entry.rows)]


def _exclusions(
    outcome: Outcome, result: Result, rows: Indices
) -> Iterator[tuple[str, tuple[str, ...], Indices]]:
    """A cell that is excluded without its replicates is named by its column."""
    analysis, columns = outcome.analysis, result.curve.y_columns
    if len(columns) == 1:
        yield EXCLUDED, columns, rows
        return
    yield EXCLUDED, columns, np.intersect1d(rows, analysis.excluded.rows)
    for column in columns:
        if (cells := analysis.excluded.cells.get(column)) is not None:
            words = f"{EXCLUDED}, in {name_of(analysis.table, column)}"
            yield words, (column,), np.intersect1d(rows, cells)


def without_samples(outcome: Outcome, result: Result) -> list[Skipped]:
    """Unknowns, QCs and controls are never fitted, but they are used, so they are not left out."""
    entries = [e for e in with_reasons(outcome, result) if e.reason not in REASONS_OF_READ_ROWS]
    if entries and (read := [r for each in unknowns_for(outcome, result) for r in each.rows]):
        entries = [
            entry
            if entry.reason.startswith(EXCLUDED)
            else Skipped(entry.reason, np.setdiff1d(entry.rows, read))
            for entry in entries
        ]
    return [entry for entry in entries if len(entry.rows)]
