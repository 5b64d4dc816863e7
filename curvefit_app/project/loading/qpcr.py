"""A qPCR standard curve is known by its columns, and opens as a line in log₁₀ of the quantity."""

import re

import numpy as np

from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import name_of
from curvefit_app.tables.guess.headings import Meaning, meanings_of
from curvefit_app.tables.layout.finding import THRESHOLD_CYCLE
from curvefit_app.tables.table import Column

_LEAST_SPAN = 10  # times, from the lowest quantity to the highest
_NO_QUANTITY = re.compile(r"log|mean|av(era)?g|\bsd\b|dev", re.IGNORECASE)
_TARGET = re.compile(r"(target|detector|gene)( ?name)?", re.IGNORECASE)


def with_qpcr_fit(analysis: Analysis) -> Analysis:
    """Unchanged, unless y is a Ct and some column holds quantities. Each target gets a curve."""
    table, chosen = analysis.table, analysis.settings.columns
    if not THRESHOLD_CYCLE.match(name_of(table, chosen.y[0])):
        return analysis
    if (quantity := next(filter(_holds_quantities, table.columns), None)) is None:
        return analysis
    targets = (c.id for c in table.columns if _TARGET.fullmatch(c.name) and len(c.texts) > 1)
    group = next(targets, chosen.group if chosen.x == (quantity.id,) else None)
    analysis = analysis.with_settings(x=(quantity.id,), group=group)
    return analysis.with_model(kind="log10-line").with_view(log_x=True)


def _holds_quantities(column: Column) -> bool:
    if Meaning.CONCENTRATION not in meanings_of(column) or _NO_QUANTITY.search(column.name):
        return False
    values = column.values[np.isfinite(column.values) & (column.values != 0)]
    return bool(len(values) and 0 < values.min() <= values.max() / _LEAST_SPAN)
