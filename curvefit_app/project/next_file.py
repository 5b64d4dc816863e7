"""What goes with the user from one table to the next, and what belongs to its data."""

from dataclasses import replace

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.method import apply_method, method_of
from curvefit_app.project.opening import analysis_of
from curvefit_app.project.settings import ExportChoices
from curvefit_app.tables.reading import Reading, ReadOptions


def carried_over(earlier: Analysis, fresh: Analysis) -> Analysis:
    """A new table with the settings of the last. It refuses if the columns do not match."""
    return apply_method(method_of(earlier, ExportChoices()), fresh).with_view(title="")


def has_own_work(analysis: Analysis) -> bool:
    """Whether anything would be lost if only the settings went on to another file."""
    typed = analysis.dataset.edited or not analysis.source.name
    return bool(
        typed or analysis.excluded or analysis.unknowns or analysis.amendments or analysis.pins
    )


def read_again(analysis: Analysis, reading: Reading, options: ReadOptions) -> Analysis:
    """The analysis on another reading of its file. Exclusions stay if the rows are the same."""
    fresh = analysis_of(reading, analysis.source.name, options)
    try:
        fresh = apply_method(method_of(analysis, ExportChoices()), fresh)
    except CurvefitError:
        return replace(fresh, unknowns=analysis.unknowns)

    def choice_of_rows(given: ReadOptions) -> ReadOptions:
        return structs.replace(given, encoding=None, decimal=None, date_order=None)

    same_rows = (
        choice_of_rows(options) == choice_of_rows(analysis.source.options)
        and fresh.table.row_count == analysis.table.row_count
        and fresh.source.sha256 == analysis.source.sha256
        and not analysis.dataset.edited
    )
    if same_rows:
        fresh = replace(fresh, excluded=analysis.excluded, amendments=analysis.amendments)
    return replace(fresh, unknowns=analysis.unknowns, pins=analysis.pins)
