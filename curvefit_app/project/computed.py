"""Columns that follow a formula of other columns."""

from dataclasses import replace

import numpy as np

from curvefit_app import limits
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.formula import evaluate, names, parse
from curvefit_app.project.project import Project
from curvefit_app.project.settings import Computed
from curvefit_app.tables.table import Column, Table


def check_new_name(table: Table, name: str) -> str:
    """The name without outer spaces, if a column may take it."""
    name = name.strip()
    if not name:
        raise CurvefitError("A column needs a name.")
    if name in table.names:
        raise CurvefitError(f"There is already a column called {name}.")
    return name


def with_column(table: Table, column: Column) -> Table:
    if len(table.columns) >= limits.COLUMNS:
        raise CurvefitError(f"The limit is {limits.COLUMNS:,} columns.")
    return Table((*table.columns, column))


def sources_of(computed: Computed) -> tuple[str, ...]:
    return tuple(names(parse(computed.formula)))


def _column(table: Table, computed: Computed) -> Column:
    tree = parse(computed.formula, table.names)
    values = evaluate(tree, {c.name: c.values for c in table.columns}) + np.zeros(table.row_count)
    return Column(computed.name, np.where(np.isfinite(values), values, np.nan))


def add_computed(project: Project, name: str, formula: str) -> Project:
    """A new last column. The formula names columns, in [brackets] if they hold spaces."""
    computed = Computed(check_new_name(project.table, name), formula)
    table = with_column(project.table, _column(project.table, computed))
    for doubt in project.source.doubts:
        if set(doubt.columns) & set(sources_of(computed)):
            raise CurvefitError(doubt.message)
    return replace(project, table=table, computed=(*project.computed, computed))


def recomputed(project: Project, before: Table) -> Project:
    """Bring up to date the computed columns whose sources are not as they were in `before`."""
    table = project.table
    for computed in project.computed:
        changed = {column.name for column in table.columns if column not in before.columns}
        if changed & {computed.name, *sources_of(computed)}:
            new = _column(table, computed)
            table = Table(tuple(new if c.name == new.name else c for c in table.columns))
    return replace(project, table=table)
