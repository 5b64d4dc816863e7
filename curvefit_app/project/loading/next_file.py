"""Carrying settings over to the next file, or to another reading of the same one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.choices import with_columns_confirmed
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import Method, apply_method, method_of
from curvefit_app.project.loading.opening import analysis_of
from curvefit_app.project.loading.shape import lines_for, shape_of
from curvefit_app.project.plate.mapping import has_own_layout, is_waiting, map_of
from curvefit_app.project.project import Project
from curvefit_app.project.storage.project_file import is_project, load_project
from curvefit_app.tables.read import read_file
from curvefit_app.tables.reading import Reading, ReadOptions

_NONE_GIVEN = ReadOptions()


def read_for(
    method: Method, read: Callable[[ReadOptions], Reading], given: ReadOptions = _NONE_GIVEN
) -> tuple[Reading, ReadOptions]:
    """A table read as the method says, and the options that did it. Those `given` overrule it."""
    unset = structs.asdict(_NONE_GIVEN)
    own = {name: value for name, value in structs.asdict(given).items() if value is not unset[name]}
    reading = read(options := structs.replace(method.reading, **own))
    if reading.table_lines:
        left = structs.replace(method.reading, **dict.fromkeys(own))
        suited = structs.replace(lines_for(left, method.shape, reading.table_lines), **own)
        if suited != options:
            return read(suited), suited
    return reading, options


def open_for(
    method: Method, path: Path, given: ReadOptions = _NONE_GIVEN
) -> tuple[Project, Reading | None]:
    """As `open_file`, for a file to which the method will be applied."""
    if is_project(path):
        return load_project(path), None
    reading, options = read_for(method, partial(read_file, path), given)
    return Project.of(analysis_of(reading, path.name, options, method.settings.columns.y)), reading


def carried_over(earlier: Analysis, fresh: Analysis) -> Analysis:
    """A new table with the settings of the last. It refuses if the columns do not match."""
    method = method_of(earlier, ExportChoices())
    if method.plate_map and has_own_layout(fresh):
        raise CurvefitError("This plate has a layout of its own.")
    carried = apply_method(method, fresh).with_view(title="", texts=())
    if not any(caution.rivals for caution in earlier.source.cautions):
        carried = with_columns_confirmed(carried)
    if is_waiting(carried):
        # The last plate was waiting for its map, but this one may have its own.
        return carried.with_settings(x=fresh.settings.columns.x)
    return carried


def is_same_file(earlier: Analysis, fresh: Analysis) -> bool:
    """Whether `fresh` holds the very data on which the earlier work was done."""
    was, now = earlier.source, fresh.source
    return (
        (was.name, was.sha256) == (now.name, now.sha256)
        and bool(now.sha256)
        and now.options in (was.options, _NONE_GIVEN)
        and not earlier.dataset.edited
        and len(earlier.dataset.sources) == 1
    )


def loses_work(earlier: Project, later: Project) -> bool:
    """Whether anything that the user chose or typed in `earlier` is missing from `later`."""
    was, now = earlier.unzoomed(), later.unzoomed()
    if was == now:
        return False
    one, other = was.analysis, now.analysis
    typed = one.dataset.edited or not one.source.name
    return bool(
        len(was.analyses) > 1
        or (typed or one.excluded or one.unknowns or one.amendments or one.pins)
        or (one.settings, one.view) != (other.settings, other.view)
        or one.dataset.computed != other.dataset.computed
        or (one.dataset.plate_map and map_of(one) != map_of(other))
    )


def _hashes(analysis: Analysis) -> list[str]:
    return [source.sha256 for source in analysis.dataset.sources]


def read_again(analysis: Analysis, reading: Reading, options: ReadOptions) -> Analysis:
    """The analysis on another reading of its file. Exclusions stay if the rows are the same."""
    return with_choices_of(analysis, analysis_of(reading, analysis.source.name, options))


def with_choices_of(analysis: Analysis, fresh: Analysis) -> Analysis:
    """`fresh` is another reading of the analysis's file or files."""
    fresh, options = replace(fresh, name=analysis.name), fresh.source.options
    method, was = method_of(analysis, ExportChoices()), analysis.source.options
    if (options.sheet, options.table) == (was.sheet, was.table):
        # It is the same table, though this reading may show units that the last one missed.
        shape = shape_of(fresh, {name: name for name in method.shape.units})
        method = structs.replace(method, shape=shape)
    try:
        fresh = apply_method(method, fresh)
    except CurvefitError:
        return replace(fresh, unknowns=analysis.unknowns)

    def choice_of_rows(given: ReadOptions) -> ReadOptions:
        return structs.replace(given, encoding=None, decimal=None, date_order=None, clock=None)

    same_rows = (
        choice_of_rows(options) == choice_of_rows(analysis.source.options)
        and fresh.table.row_count == analysis.table.row_count
        and _hashes(fresh) == _hashes(analysis)
        and not analysis.dataset.edited
    )
    if same_rows:
        fresh = replace(fresh, excluded=analysis.excluded, amendments=analysis.amendments)
    return replace(fresh, unknowns=analysis.unknowns, pins=analysis.pins)
