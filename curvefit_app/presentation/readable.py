"""Sheets rounded and shortened for people to read, in a terminal or a report."""

from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.arrays import take
from curvefit_app.fitting.formula import evaluate
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.rounding import RoundedNumber
from curvefit_app.presentation.sheet import Cell, Sheet, brief
from curvefit_app.presentation.sheets import fit_sheets
from curvefit_app.presentation.wording import one_line


@dataclass(frozen=True)
class ReadableTable:
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]  # for each column
    flagged: list[bool]  # for each row
    notes: list[str]


def readable(sheet: Sheet, most_rows: int) -> ReadableTable:
    """The sheet's first rows as text, without the columns that are empty in all of them."""
    rows = list(sheet.rows(0, most_rows))
    digits = [4 if heading.endswith(" %") else 6 for heading in sheet.header]
    texts = [[one_line(text) for text in map(brief, row, digits)] for row in rows]
    kept = [i for i in range(len(sheet.header)) if not rows or any(row[i] for row in texts)]
    notes = [one_line(line) for line in sheet.note.splitlines()]
    if (cut := sheet.row_count - most_rows) > 0:
        notes.insert(0, f"{cut:,} more rows are in the CSV and Excel exports.")
    number = RoundedNumber | int | float | np.number
    return ReadableTable(
        header=[one_line(sheet.header[i]) for i in kept],
        rows=[[row[i] for i in kept] for row in texts],
        numeric=[any(isinstance(row[i], number) for row in rows) for i in kept],
        flagged=sheet.flags[:most_rows].tolist(),
        notes=notes,
    )


def rounded_coefficients(outcome: Outcome) -> Sheet:
    """The coefficients as text, with enough digits to be retyped and no more than a page needs."""
    sheet = fit_sheets.coefficients(outcome)
    with np.errstate(all="ignore"):
        digits = max(_digits_needed(fit) for _, fit in outcome.fitted)
    shown = {"Value": digits, "t": 4, "p": 3}
    return replace(
        sheet,
        columns=tuple(
            [_rounded(cell, name, shown[name]) for cell in column] if name in shown else column
            for name, column in zip(sheet.header, sheet.columns, strict=True)
        ),
    )


def _rounded(cell: Cell, heading: str, digits: int) -> RoundedNumber:
    return RoundedNumber("<1e-300" if heading == "p" and cell == 0 else brief(cell, digits))


def _digits_needed(fit: Fit) -> int:
    """How many digits the coefficients need to give the curve to a millionth of its range."""
    template = next(iter(fit.solution.templates()), None)
    x = take(fit.domain.x, slice(None, None, -(-fit.n // 64)))
    y, inputs = fit.values(x), dict(zip(fit.domain.names, x, strict=True))
    allowed = 1e-6 * (np.ptp(y) or abs(y[0]))
    for digits in range(8, 17):
        if template:
            rounded = {name: float(f"{v:.{digits}g}") for name, v in template.values.items()}
            if np.all(np.abs(evaluate(template.tree, rounded | inputs) - y) <= allowed):
                return digits
    return 17
