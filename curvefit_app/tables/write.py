"""A table as plain CSV: one header line, decimal points and ISO dates."""

import csv
from typing import TextIO

from curvefit_app.progress import checkpoint
from curvefit_app.tables.table import Column, Table, format_value

_CELLS_AT_ONCE = 20_000


def write_csv(table: Table, out: TextIO) -> None:
    """Write every cell as the table shows it, so that reading the result gives the same table."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(column.label for column in table.columns)
    step = max(1, _CELLS_AT_ONCE // len(table.columns))
    for start in range(0, table.row_count, step):
        checkpoint(start / table.row_count)
        rows = slice(start, start + step)
        writer.writerows(zip(*(_cells(column, rows) for column in table.columns), strict=True))


def _cells(column: Column, rows: slice) -> list[str]:
    cells = [format_value(value, column.kind) for value in column.values[rows].tolist()]
    if column.codes is None:
        return cells
    codes = column.codes[rows].tolist()
    return [
        cell if code < 0 else column.texts[code] for cell, code in zip(cells, codes, strict=True)
    ]
