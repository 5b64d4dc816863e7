"""The units of a fit's values, from those of its columns."""

import re

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.fitting.nonlinear.definition import Dimension
from curvefit_app.project.columns import column_of, is_time
from curvefit_app.tables.guess.headings import name_and_unit
from curvefit_app.tables.table import ColumnId

_AMOUNT_PER = re.compile(r"([fpnµμumk]?(g|mol|IU|U)|cells|copies|CFU)/\w{1,4}")
"""A heading such as pg/mL is all unit, where mass/mg is a name and a unit."""


def units_of(outcome: Outcome, y: tuple[ColumnId, ...] = ()) -> tuple[str, str]:
    """Of x and of the `y` columns, by default all; "" where the file gives none, or they differ."""
    table, settings = outcome.analysis.table, outcome.analysis.settings

    def unit_of(id: ColumnId) -> str:
        if is_time(table, id):
            return settings.columns.time_unit
        if (column := column_of(table, id)) is None:
            return ""
        return column.name if _AMOUNT_PER.fullmatch(column.name) else name_and_unit(column)[1]

    ys = {unit_of(id) for id in y or settings.columns.y}
    if settings.response.zero and settings.response.hundred:
        ys = {"%"}
    elif settings.response.divide_by:
        ys = set()
    return unit_of(outcome.x[0].id), ys.pop() if len(ys) == 1 else ""


def unit_for(dimension: Dimension | None, x: str, y: str) -> str:
    """Empty if it needs a unit that is not known. A slope may still read “per min”."""
    match dimension:
        case "x":
            return x
        case "y":
            return y
        case "1/x" if x:
            return f"per {x}"
        case "y/x" if x:
            return f"{y} per {x}".strip()
        case "x·y" if x and y:
            return f"{y}·{x}"
    return ""
