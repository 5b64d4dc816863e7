"""The dilution that the table gives for a row, by one rule for unknowns and QCs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curvefit_app.analysis.samples import Samples
from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.plate.headings import SUPERSEDED
from curvefit_app.project.roles import Role
from curvefit_app.setting import used_columns
from curvefit_app.tables.table import Column
from curvefit_app.tables.values.dilution import dilution_column, factor_in, stray_unit


class RowDilution(NamedTuple):
    factor: float | None
    fault: str = ""  # why there is no factor


def side_columns(analysis: Analysis, samples: Samples) -> list[Column]:
    """The columns that may name a sample or give its dilution, as they play no other part."""
    used = used_columns(analysis.settings)
    return [
        column
        for column in analysis.table.columns
        if column.id not in used
        and column is not samples.type_column
        and not column.name.endswith(SUPERSEDED)
    ]


def dilutions_at(
    analysis: Analysis, samples: Samples, rows: Sequence[int]
) -> list[RowDilution] | None:
    """None if the table has no column of dilutions."""
    columns = side_columns(analysis, samples)
    try:
        place = dilution_column([column.name for column in columns])
    except CurvefitError:
        return [RowDilution(None, "head its dilution column “Dilution”")] * len(rows)
    if place is None:
        return None
    return [_in_cell(columns[place], row, analysis.source.decimal) for row in rows]


def qc_dilutions(analysis: Analysis, samples: Samples) -> Array | None:
    """For every row: a QC's factor, or else 1. None if no QC is diluted."""
    if not samples.has_qcs:
        return None
    rows, factors = np.flatnonzero(samples.roles == Role.QC), np.ones(len(samples.roles))
    if found := dilutions_at(analysis, samples, rows.tolist()):
        factors[rows] = [each.factor or 1 for each in found]
    return factors if (factors != 1).any() else None


def _in_cell(column: Column, row: int, decimal: str) -> RowDilution:
    written, unit = column.written(row).strip(), stray_unit(column.name, column.unit)
    if column.is_time or math.isnan(value := float(column.values[row])) or unit:
        factor = factor_in(written and written + unit, decimal)
    else:  # the reader has settled whether 2,500 is 2.5 or 2500, which the text alone cannot
        factor = value if value > 0 else None
    fault = "" if factor else f"its dilution “{written}{unit}” is not a factor"
    return RowDilution(factor, fault)
