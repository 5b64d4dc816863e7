"""A method: the choices made for one file, kept so that they can serve others."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
from msgspec import structs

from curvefit_app import limits
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.spec import Record
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import id_of, match_name, name_of
from curvefit_app.project.dataset import Computed
from curvefit_app.project.editing.computed import add_computed, respelled, sources_of
from curvefit_app.project.editing.view_edits import with_curves_renamed
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.shape import Shape, difference, refuse_added_counter, shape_of
from curvefit_app.project.plate.mapping import map_of, with_map
from curvefit_app.project.project import Project
from curvefit_app.project.report_fields import for_a_method
from curvefit_app.project.settings import Settings
from curvefit_app.project.several_files.grouping import (
    by_file,
    file_column,
    for_one_file,
    is_by_file,
)
from curvefit_app.project.storage import version_1
from curvefit_app.project.storage.atomic import replacing
from curvefit_app.project.storage.json_format import decode, encode, faults_of, require
from curvefit_app.project.storage.validation import (
    check_declared,
    check_formula,
    check_map,
    check_settings,
)
from curvefit_app.project.view import View
from curvefit_app.setting import used_columns, with_columns_replaced
from curvefit_app.tables.plates.plate_map import PlateMap
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.table import Table

SUFFIX = ".curvefit-method"
VERSION = 2

_LARGEST_BYTES = 10**7


class Method(Record, frozen=True):
    version: int = VERSION
    reading: ReadOptions = ReadOptions()
    settings: Settings = Settings()
    view: View = View()
    export: ExportChoices = ExportChoices()
    computed: tuple[Computed, ...] = ()
    shape: Shape = Shape()
    plate_map: PlateMap | None = None
    pools_files: bool = False  # several files do not get a curve each
    name: str = ""  # of the analysis
    then: tuple["Method", ...] = ()  # for the analyses that use this one's results as data
    is_over_files: bool = False  # those compare files, and so do not apply to a single one


def method_of(analysis: Analysis, export: ExportChoices) -> Method:
    """All that does not belong to the analysis's own rows. Columns go by their present names."""
    pools = bool(file_column(analysis.table)) and not is_by_file(analysis)
    analysis = for_one_file(analysis)
    view = structs.replace(analysis.view, x_limits=None, y_limits=None, hidden=())
    view = with_curves_renamed(view, partial(name_of, analysis.table))
    settings = with_columns_replaced(analysis.settings, partial(name_of, analysis.table))
    reading, computed = analysis.source.options, analysis.dataset.computed
    export = structs.replace(export, fields=for_a_method(export.fields))
    method = Method(VERSION, reading, settings, view, export, computed, pools_files=pools)
    shape = shape_of(analysis, {name: name for name in _columns_read(method)}, settings.columns)
    plate_map = map_of(analysis)
    return structs.replace(method, shape=shape, plate_map=plate_map and plate_map.unplaced())


def method_of_project(project: Project, export: ExportChoices) -> Method:
    """The first analysis's method, with the chain of those that follow it."""

    def of(place: int) -> Method:
        analysis, links = project.analyses[place], (each.link for each in project.analyses)
        then = tuple(of(i) for i, link in enumerate(links) if link and link.parent == place)
        method = method_of(analysis, ExportChoices() if place else export)
        is_over_files = any(step.pools_files for step in then)
        return structs.replace(method, name=analysis.name, then=then, is_over_files=is_over_files)

    return of(0)


def _columns_read(method: Method) -> list[str]:
    """The names of the file's own columns that the method uses."""
    sources = (name for computed in method.computed for name in sources_of(computed))
    made = {computed.name for computed in method.computed}
    return [n for n in dict.fromkeys((*sources, *used_columns(method.settings))) if n not in made]


def save_method(method: Method, path: Path) -> None:
    """Write the method. One that could not be opened again is refused instead."""
    with faults_of(path, "save"):
        text = encode(method, "method", VERSION)
        _read(text)
    with replacing(path) as file:
        file.write(text)


def load_method(path: Path) -> Method:
    with faults_of(path, "open"), path.open("rb") as file:
        return _read(file.read(_LARGEST_BYTES + 1))


def _read(text: bytes) -> Method:
    if len(text) > _LARGEST_BYTES or b"curvefit-method" not in text.replace(b"\0", b""):
        raise CurvefitError("it is not a Curvefit method")
    fields, version = decode(text, "method", VERSION)
    if version == 1:
        fields = version_1.method_fields(fields)
    method = msgspec.convert(fields | {"version": VERSION}, Method)
    steps = [method]
    for step in steps:  # the list grows with each one's followers
        _check(step)
        steps += step.then
        require(len(steps) <= limits.ANALYSES, f"it has more than {limits.ANALYSES} analyses")
    return method


def _check(method: Method) -> None:
    require(
        method.settings.columns.x and method.settings.columns.y, "it names no columns for x and y"
    )
    check_settings(method.settings, method.view)
    check_declared(method.export)
    check_map(method.plate_map)
    for computed in method.computed:
        check_formula(computed)


def apply_method(method: Method, analysis: Analysis) -> Analysis:
    """A freshly opened analysis, set up as the method says. Columns match by name or not at all."""
    if method.plate_map:
        analysis = with_map(analysis, method.plate_map)
    shape = shape_under(method, analysis)
    if differing := difference(method.shape, shape):
        raise CurvefitError(f"The method needs {differing[0]}, but this file has {differing[1]}.")
    if not method.shape.layout:
        refuse_added_counter(analysis, shape)
    for computed in method.computed:
        analysis = _with_computed(analysis, computed, method.shape)
    found = _matched(analysis.table, used_columns(method.settings), method.shape)
    ids = {wanted: id_of(analysis.table, name) for wanted, name in found.items()}
    settings = with_columns_replaced(method.settings, ids.get)
    name = method.name or analysis.name
    view = with_curves_renamed(method.view, ids.get)
    analysis = replace(analysis, settings=settings, view=view, name=name)
    return analysis if method.pools_files else by_file(analysis)


def shape_under(method: Method, analysis: Analysis) -> Shape:
    """The shape of the columns that the method would use, under its names for them."""
    names = _matched(analysis.table, _columns_read(method), method.shape)
    return shape_of(analysis, names, method.settings.columns)


def _matched(table: Table, names: Iterable[str], shape: Shape) -> dict[str, str]:
    """The table's own name for each of the method's. A unit may have moved into the name."""

    def label(name: str) -> str:
        unit = shape.units.get(name, "")
        return name if unit in name else f"{name} ({unit})"

    matches = {name: match_name(table, name) or match_name(table, label(name)) for name in names}
    if missing := [f"“{label(name)}”" for name, match in matches.items() if match is None]:
        raise CurvefitError(
            f"The method needs the column{'s' if len(missing) > 1 else ''} {listing(missing)}, but "
            f"the columns here are {listing([column.label for column in table.columns], 12)}."
        )
    found = {name: match for name, match in matches.items() if match}
    for match in found.values():
        if len(rivals := [f"“{name}”" for name in found if found[name] == match]) > 1:
            raise CurvefitError(
                f"The method needs the columns {listing(rivals)}, but there is only {match}."
            )
    return found


def _with_computed(analysis: Analysis, computed: Computed, shape: Shape) -> Analysis:
    found = _matched(analysis.table, sources_of(computed), shape)
    formula = respelled(computed.formula, {old: new for old, new in found.items() if old != new})
    if {computed, Computed(computed.name, formula)} & set(analysis.dataset.computed):
        return analysis
    try:
        return add_computed(analysis, computed.name, formula)
    except CurvefitError as error:
        raise CurvefitError(f"The method cannot compute “{computed.name}”. {error}") from error
