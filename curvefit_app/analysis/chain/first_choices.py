"""What to plot when results first become data: a curve if they have an x, or else a trend."""

import numpy as np

from curvefit_app.analysis.chain.results_as_data import OUTPUT, RUN, ResultColumns
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import ROW_NUMBER
from curvefit_app.project.dataset import FILE
from curvefit_app.project.settings import ColumnChoice
from curvefit_app.project.several_files.grouping import by_file, for_one_file
from curvefit_app.tables.guess import group_column
from curvefit_app.tables.plates.axes import mapped_input
from curvefit_app.tables.plates.wells import well_column
from curvefit_app.tables.table import Column, Table


def _varies(column: Column) -> bool:
    return len(np.unique(column.values[~np.isnan(column.values)])) > 1


def with_first_choices(
    analysis: Analysis, parent: Analysis, results: ResultColumns, trend: bool | None = None
) -> Analysis:
    """`trend` overrules the choice between a line and a trend, but not that of the columns."""
    y, about = results.values[0], results.about
    ids = {column.id for column in about}
    is_one_a_file = parent.settings.columns.group == FILE and len(parent.settings.columns.y) == 1
    dates = next((c for c in about if c.kind == "datetime" and _varies(c)), None)
    amounts = [c for c in about if c.kind == "number" and c.id != RUN and _varies(c)]
    amount = None if dates and is_one_a_file else mapped_input(amounts)
    wells = well_column(Table(about))
    if amount:
        mapped = Table(tuple(c for c in about if c is not wells and c.id not in (FILE, RUN)))
        outputs = OUTPUT if OUTPUT in ids else None
        group = group_column(mapped, amount, y) if wells or not outputs else None
        choice = ColumnChoice((amount.id,), (y.id,), group.id if group else outputs)
        analysis = analysis.with_settings(columns=choice)
        analysis = by_file(analysis) if FILE in ids and _is_whole_in_files(parent) else analysis
    elif FILE in ids:
        # Each analyte or output of the runs has a trend of its own.
        within = for_one_file(parent).settings.columns.group
        own = next((id for id in (within, OUTPUT, wells and wells.id) if id in ids), None)
        choice = ColumnChoice(
            (dates.id if dates else RUN,), (y.id,), own, time_unit="d", recognise_roles=False
        )
        analysis = analysis.with_settings(columns=choice)
        trend = trend is not False
    else:  # wells wait for their map
        x = wells.id if wells else dates.id if dates else ROW_NUMBER
        choice = ColumnChoice((x,), (y.id,), time_unit="d")
        analysis = analysis.with_settings(columns=choice)
    return as_trend(analysis) if trend else analysis


def _is_whole_in_files(parent: Analysis) -> bool:
    """Whether each file holds several curves, and so gives a curve of results by itself."""
    choice = for_one_file(parent).settings.columns
    return bool(choice.group) or (len(choice.y) > 1 and not choice.replicate_columns)


def as_trend(analysis: Analysis) -> Analysis:
    """A constant is fitted, so that the coefficient is the mean, and the residual SD the SD."""
    analysis = analysis.with_model(kind="polynomial", options={"degree": 0})
    return analysis.with_view(control_lines=True, confidence_band=False, residuals=False)
