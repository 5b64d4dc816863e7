"""The samples stage: the chosen columns as numbers, with each row's group and role.

This is the only place that infers a role from the table. Later stages ask for it.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError, MapNeeded
from curvefit_app.fitting.rows import Skipped
from curvefit_app.memo import Memo
from curvefit_app.project.columns import Axis, axis_of, column_of
from curvefit_app.project.settings import ColumnChoice
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.plates.wells import well_column
from curvefit_app.tables.table import ColumnId, Table


class Role(IntEnum):
    STANDARD = 0  # its x is known, so it is fitted
    BLANK = 1
    UNKNOWN = 2  # its x is to be read off the curve


Roles = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Samples:
    table: Table
    choice: ColumnChoice
    x: tuple[Axis, ...]
    y: tuple[Axis, ...]
    roles: Roles  # one for each row
    groups: dict[str | None, Indices | None]  # each one's rows; {None: None} for the whole table
    ungrouped: tuple[Skipped, ...]  # rows whose group is empty


def samples_of(table: Table, choice: ColumnChoice, inputs: Memo[Axis] | None = None) -> Samples:
    """`inputs` keeps the first x between calls, because it remembers how to sort its rows."""
    if not (choice.x and choice.y):
        raise CurvefitError("Choose a column for x and one for y.")
    if (wells := well_column(table)) and wells.id in choice.x:
        raise MapNeeded

    def axis(column: ColumnId) -> Axis:
        return axis_of(table, column, choice.time_unit)

    key = column_of(table, choice.x[0]), table.row_count, choice.time_unit
    first = (inputs or Memo(1)).get(key, lambda: axis(choice.x[0]))
    x = (first, *map(axis, choice.x[1:]))
    groups: dict[str | None, Indices | None] = {None: None}
    ungrouped: tuple[Skipped, ...] = ()
    if choice.group and (column := column_of(table, choice.group)):
        named, empty = groups_of(column)
        if not named:
            raise CurvefitError(f"{column.name} is empty, so there are no groups to fit.")
        groups = dict(named.items())
        ungrouped = (Skipped(f"{column.name} is empty", empty),) if len(empty) else ()
    return Samples(table, choice, x, tuple(map(axis, choice.y)), _roles(x), groups, ungrouped)


def _roles(x: tuple[Axis, ...]) -> Roles:
    """With one input, a row at x = 0 is a blank and a row with no x is an unknown."""
    roles = np.full(len(x[0].values), Role.STANDARD, np.int8)
    if len(x) == 1:
        roles[x[0].values == 0] = Role.BLANK
        roles[np.isnan(x[0].values)] = Role.UNKNOWN
    return roles
