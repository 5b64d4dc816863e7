"""What goes with the user from one table to the next, and what belongs to its data."""

from dataclasses import replace

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Project
from curvefit_app.project.method import apply_method, method_of
from curvefit_app.project.opening import project_of
from curvefit_app.project.settings import ExportChoices
from curvefit_app.tables.reading import Reading, ReadOptions


def carried_over(earlier: Project, fresh: Project) -> Project:
    """A new table with the settings of the last. It refuses if the columns do not match."""
    return apply_method(method_of(earlier, ExportChoices()), fresh).with_view(title="")


def has_own_work(project: Project) -> bool:
    """Whether anything would be lost if only the settings went on to another file."""
    typed = project.source.edited or not project.source.name
    return bool(typed or len(project.excluded.rows) or project.unknowns or project.pins)


def read_again(project: Project, reading: Reading, options: ReadOptions) -> Project:
    """The project on another reading of its file. Exclusions stay if the rows are the same."""
    fresh = project_of(reading, project.source.name, options)
    try:
        fresh = apply_method(method_of(project, ExportChoices()), fresh)
    except CurvefitError:
        return replace(fresh, unknowns=project.unknowns)

    def choice_of_rows(given: ReadOptions) -> ReadOptions:
        return structs.replace(given, encoding=None, decimal=None, date_order=None)

    same_rows = (
        choice_of_rows(options) == choice_of_rows(project.source.options)
        and fresh.table.row_count == project.table.row_count
        and fresh.source.sha256 == project.source.sha256
        and not project.source.edited
    )
    excluded = project.excluded if same_rows else fresh.excluded
    return replace(fresh, excluded=excluded, unknowns=project.unknowns, pins=project.pins)
