"""“Treat as”: the user's choice of a role for some rows, kept to serve the next file too."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import structs

from curvefit_app.analysis.samples import Samples, label_columns, rows_called, samples_of
from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.records import Amendment
from curvefit_app.project.roles import RoleName
from curvefit_app.project.settings import Treatment

_MOST_ROWS = 2_000  # more than a plate's wells; a choice of more stays with its rows


def treat_rows(analysis: Analysis, rows: Indices, role: RoleName | None) -> Analysis:
    """With None, the rows go back to the roles that the table gives them.

    The choice is kept by name, well or x where those pick out just these rows, since a method can
    carry that. Otherwise it is kept by row, for this table alone.
    """
    samples, rows = samples_of(analysis.table, analysis.settings.columns), np.unique(rows)
    treated, by_row = [], []
    for earlier in analysis.settings.columns.treated:
        own = rows_called(samples, earlier.name, earlier.group)
        chosen = np.isin(own, rows)
        if not chosen.any() or (role and not chosen.all()):
            treated.append(earlier)
        elif not chosen.all():
            by_row.append(Amendment(tuple(own[~chosen].tolist()), role=earlier.role))
    by_row += _without_roles(analysis, rows)
    if role:
        named, rest = _by_name(samples, rows, role) if len(rows) <= _MOST_ROWS else ([], rows)
        treated += named
        if len(rest):
            by_row.append(Amendment(tuple(rest.tolist()), role=role))
    return replace(analysis, amendments=tuple(by_row)).with_settings(treated=tuple(treated))


def _without_roles(analysis: Analysis, rows: Indices) -> Iterator[Amendment]:
    for typed in analysis.amendments:
        if kept := tuple(np.setdiff1d(typed.rows, rows).tolist()) if typed.role else typed.rows:
            yield structs.replace(typed, rows=kept)


def _by_name(samples: Samples, rows: Indices, role: RoleName) -> tuple[list[Treatment], Indices]:
    """Treatments that cover as many of the rows as they can and no others, and the rows left."""
    found, rest = [], rows
    groups = [
        name for name, own in samples.groups.items() if own is not None and np.isin(own, rows).any()
    ]
    for column in label_columns(samples):
        for group in (None, *groups[:10]):
            for name in dict.fromkeys(column.written(row).strip() for row in rest.tolist()):
                own = rows_called(samples, name, group) if name else rest[:0]
                if np.isin(own, rest).any() and np.isin(own, rows).all():
                    found.append(Treatment(name, role, group))
                    rest = np.setdiff1d(rest, own)
    return found, rest


def treat_named(analysis: Analysis, name: str, role: RoleName) -> Analysis:
    """`name` is a sample's name, a well, a word in the type column, a group or a value of x."""
    columns = analysis.settings.columns
    if not len(rows := rows_called(samples_of(analysis.table, columns), name)):
        raise CurvefitError(f"No sample, well, type or x is called “{name}”.")
    others = [other for other in columns.treated if other.name.casefold() != name.casefold()]
    analysis = replace(analysis, amendments=tuple(_without_roles(analysis, rows)))
    return analysis.with_settings(treated=(*others, Treatment(name, role)))
