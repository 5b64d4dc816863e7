"""A cell that is merged down over its replicates, as a concentration often is, holds for each."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from curvefit_app.tables.sources.labels import has_summary_label
from curvefit_app.tables.sources.rows import make_row

Place = tuple[int, int]  # a row and a column, from 0


def fill_merged(rows: list[list[Any]], ranges: Sequence[tuple[Place, Place]]) -> None:
    """Repeat the labels, and the first value, that stand to the left of a row's own readings.

    Later merged values are usually a mean or an SD, which must not count once for each row.
    """
    over: dict[int, dict[int, Any]] = defaultdict(dict)
    for (top, left), (bottom, right) in ranges:
        if left == right and top < len(rows) and left < len(rows[top]):
            for at in range(top + 1, min(bottom + 1, len(rows))):
                over[at][left] = rows[top][left]
    for at, merged in over.items():
        row = rows[at]
        if has_summary_label(make_row(at, [cell for cell in row if isinstance(cell, str)])):
            continue
        readings = [c for c, cell in enumerate(row) if isinstance(cell, float | int)]
        for column in sorted(c for c in merged if readings and c < readings[-1]):
            row[column] = merged[column]
            if not isinstance(merged[column], str):
                break
