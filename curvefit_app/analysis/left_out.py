"""The rows that a curve was fitted without, and why."""

from collections.abc import Iterator

import numpy as np

from curvefit_app.analysis.curves import EXCLUDED
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.arrays import Indices
from curvefit_app.errors import name_rows
from curvefit_app.fitting.rows import OUT_OF_RANGE, Skipped
from curvefit_app.project.columns import name_of
from curvefit_app.project.roles import REASONS_OF_READ_ROWS

_MOST_ROW_RANGES = 200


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


def left_out_of_results(outcome: Outcome) -> tuple[str, ...]:
    """What these fits and any before them went without, for an analysis of their results."""
    by_reason: dict[str, list[Indices]] = {}
    for result in outcome.results:
        for entry in without_samples(outcome, result):
            if entry.reason != OUT_OF_RANGE:
                by_reason.setdefault(entry.reason, []).append(entry.rows)
    texts = [
        f"{name_rows(np.unique(np.concatenate(parts)), _MOST_ROW_RANGES)} ({reason})"
        for reason, parts in by_reason.items()
    ]
    ends = zip(("below", "above"), outcome.analysis.settings.rows.x_range, strict=True)
    if beyond := " or ".join(f"{side} {end:.12g}" for side, end in ends if end is not None):
        texts.append(f"any row with {outcome.x[0].title} {beyond} ({OUT_OF_RANGE})")
    link, name = outcome.analysis.link, outcome.analysis.dataset.name or "the table"
    fits = "In an earlier fit of results" if link else f"In the first fits, of {name}"
    return *(link.left_out if link else ()), *(f"{fits}: {text}." for text in texts)
