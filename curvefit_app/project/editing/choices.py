"""Which columns can play which part, and what else a choice changes."""

import re
from dataclasses import replace

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import MODELS
from curvefit_app.fitting.curves import formula_of, parameters_of
from curvefit_app.fitting.formula import parse_terms
from curvefit_app.fitting.read_off.kinds import KINDS
from curvefit_app.fitting.read_off.lookup import Steps
from curvefit_app.fitting.solution import input_names
from curvefit_app.fitting.spec import PlacedPeak, is_penalised
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import ROW_NUMBER, SECONDS, column_of, id_of, is_time
from curvefit_app.project.editing.sensor_columns import (
    has_sensor_axes_swapped,
    with_temperature_unit,
)
from curvefit_app.project.editing.view_edits import with_changed_axes_reset
from curvefit_app.project.settings import SETTINGS, TimeUnit
from curvefit_app.setting import Setting
from curvefit_app.tables.guess import guess_axes, uncertainty_of
from curvefit_app.tables.table import ColumnId, Table

_WEIGHTS = re.compile(r"\b(w|wt|weights?)\b", re.IGNORECASE)


def numeric_columns(table: Table) -> dict[ColumnId, str]:
    """Each one's name, by its id."""
    return {column.id: column.name for column in table.columns if column.kind != "text"}


def columns_offered(analysis: Analysis, setting: Setting) -> dict[ColumnId, str]:
    """The names of the columns that a setting may refer to, by id, with those of text first."""
    if setting.column == "numbers":
        return numeric_columns(analysis.table)
    chosen = analysis.settings.columns
    taken = {*chosen.x, *chosen.y} - {setting.value_in(analysis.settings)}
    spare = [column for column in analysis.table.columns if column.id not in taken]
    texts = {column.id: column.name for column in spare if column.kind == "text"}
    numbers = {column.id: column.name for column in spare if column.kind != "text"}
    return numbers if setting.column == "spare numbers" else texts | numbers


def with_value(analysis: Analysis, key: str, value: object) -> Analysis:
    """Change the setting with this key, or refuse a value that its declaration does not allow."""
    after = replace(analysis, settings=SETTINGS[key].set_in(analysis.settings, value))
    return with_changed_axes_reset(analysis, after)


def with_range(analysis: Analysis, low: float | None, high: float | None) -> Analysis:
    if low is not None and high is not None and low > high:
        raise CurvefitError("The lowest x cannot be above the highest.")
    return analysis.with_settings(x_range=(low, high))


def with_penalty_kind(analysis: Analysis, kind: str) -> Analysis:
    """λ goes back to Auto, as the same number means something else under another penalty."""
    return analysis.with_penalty(kind=kind, strength=None)


def with_axis(analysis: Analysis, axis: str, ids: tuple[ColumnId, ...]) -> Analysis:
    """Choose the columns for "x" or "y". Taking the other axis's only column swaps the two."""
    other, was = "y" if axis == "x" else "x", analysis.settings.columns
    if ids == getattr(was, axis):
        return analysis
    rest = tuple(id for id in getattr(was, other) if id not in ids)
    swapped = tuple(id for id in getattr(was, axis) if id not in ids)
    free = tuple(id for id in numeric_columns(analysis.table) if id not in ids)[:1]
    after = analysis.with_settings(**{axis: ids, other: rest or swapped or free})
    if was.group in ids:
        after = after.with_settings(group=None)
    if after.settings.columns.x[:1] != was.x[:1]:
        after = after.with_settings(x_range=(None, None))
    after = with_changed_axes_reset(analysis, after)
    after = with_temperature_unit(_with_sds_following(analysis, after))
    return after.with_view(x_limits=None, y_limits=None)


def with_columns_confirmed(analysis: Analysis) -> Analysis:
    """Without the caution that x and y are a guess. Those about their rows still hold."""
    sources = (
        structs.replace(source, cautions=tuple(c for c in source.cautions if not c.rivals))
        for source in analysis.dataset.sources
    )
    return analysis.with_dataset(sources=tuple(sources))


def with_group(analysis: Analysis, id: ColumnId) -> Analysis:
    """Group by a column. If it was the only x or y, that axis is guessed among the rest."""
    was = analysis.settings.columns
    for axis, own, other in (("x", was.x, was.y), ("y", was.y, was.x)):
        if id in own:
            rest = Table(tuple(c for c in analysis.table.columns if c.id != id))
            guessed = [id_of(rest, name or ROW_NUMBER) for name in guess_axes(rest)]
            free = [each for each in guessed[:: 1 if axis == "x" else -1] if each not in other]
            ids = tuple(each for each in own if each != id) or tuple(free[:1])
            if not ids or (axis == "y" and ROW_NUMBER in ids):
                raise CurvefitError(f"No other column of numbers is left for {axis}.")
            analysis = with_axis(analysis, axis, ids)
    return analysis.with_settings(group=id)


def keep_unknowns_with_their_y(before: Analysis, after: Analysis) -> Analysis:
    """A typed reading measures the y that was chosen then, and must not be read off another."""
    was, now = before.settings.columns.y, after.settings.columns.y
    if was == now or after.table is not before.table or not after.unknowns:
        return after
    gone = was[0] if len(was) == 1 and was[0] not in now else None
    owners = (None if (unknown.y,) == now else unknown.y or gone for unknown in after.unknowns)
    pairs = zip(after.unknowns, owners, strict=True)
    return replace(after, unknowns=tuple(structs.replace(unknown, y=y) for unknown, y in pairs))


def with_time_unit(analysis: Analysis, unit: TimeUnit) -> Analysis:
    """The range, the points asked for and the placed peaks stay at the same moments."""
    settings = analysis.settings
    x, was = settings.columns.x, settings.columns.time_unit
    if unit == was:
        return analysis

    def moved(value: float, column: ColumnId) -> float:
        return value * SECONDS[was] / SECONDS[unit] if is_time(analysis.table, column) else value

    x_range = tuple(end and moved(end, first) for first in x[:1] for end in settings.rows.x_range)
    at = tuple(tuple(map(moved, point, x)) for point in settings.readings.at)
    finds = tuple(
        structs.replace(find, at=tuple(moved(place, x[0]) for place in find.at))
        if x and KINDS[find.kind].takes_x
        else find
        for find in settings.readings.find
    )
    if x and (steps := settings.readings.lookup) and steps.along == "x":
        start, stop, step = (moved(each, x[0]) for each in (steps.start, steps.stop, steps.step))
        analysis = analysis.with_settings(lookup=Steps(start, stop, step))
    placed = tuple(
        PlacedPeak(moved(peak.centre, first), peak.width and moved(peak.width, first))
        for first in x[:1]
        for peak in settings.fit.model.placed
    )
    if x and (sd := settings.fit.weighting.x_sigma):
        analysis = analysis.with_weighting(x_sigma=moved(sd, x[0]))
    analysis = analysis.with_model(placed=placed).with_settings(
        time_unit=unit, x_range=x_range or (None, None), at=at, find=finds
    )
    return analysis.with_view(x_limits=None, y_limits=None)


def sd_column(table: Table, measured: ColumnId) -> ColumnId | None:
    """The column that seems to hold the standard deviations of this x or y."""
    column = column_of(table, measured)
    found = uncertainty_of(table, column) if column else None
    return found.id if found else None


def with_weights(analysis: Analysis, kind: str) -> Analysis:
    """For a kind that needs a column, take one that is named for it or is the only one left."""
    chosen, column = analysis.settings.columns, None
    if kind in ("sigma", "column"):
        names = numeric_columns(analysis.table)
        free = [id for id in names if id not in (*chosen.x, *chosen.y, chosen.group)]
        if kind == "column":
            likely = [id for id in free if _WEIGHTS.search(names[id].replace("_", " "))]
        else:
            paired = {sd_column(analysis.table, y) for y in chosen.y[:1]}
            likely = [id for id in free if id in paired]
        column = likely[0] if likely else free[0] if len(free) == 1 else None
    of_x = None
    if kind == "sigma" and len(chosen.x) == 1 and not is_penalised(analysis.settings.fit):
        of_x = sd_column(analysis.table, chosen.x[0])
    if column == of_x:  # the only column left is named for x
        column = None
    return analysis.with_weighting(kind=kind, column=column, x_sigma_column=of_x)


def _with_sds_following(before: Analysis, after: Analysis) -> Analysis:
    """SDs belong to their measurements, so they must not stay behind when an axis changes."""
    was, now = before.settings.columns, after.settings.columns
    weighting, table = before.settings.fit.weighting, after.table
    of_x = weighting.x_sigma_column, weighting.x_sigma
    is_swap = (now.x, now.y) == (was.y, was.x)
    if weighting.kind != "sigma" or (of_x == (None, None) and not is_swap):
        return after
    known = {was.x[:1]: of_x, was.y[:1]: (weighting.column, weighting.y_sigma)}
    (x_column, x_sigma), (column, y_sigma) = (
        known.get(ids[:1]) or (sd_column(table, ids[0]) if ids else None, None)
        for ids in (now.x, now.y)
    )
    return after.with_weighting(
        column=column, y_sigma=y_sigma or None, x_sigma_column=x_column, x_sigma=x_sigma
    )


def with_model_kind(analysis: Analysis, kind: str) -> Analysis:
    """Starts and bounds are dropped, as a parameter of the same name may mean something else.

    Going from a named curve to a typed formula takes them along, with the equation to edit.
    """
    model = analysis.settings.fit.model
    if kind == model.kind:
        return analysis
    if kind == "formula" and (equation := formula_of(model)):
        return analysis.with_model(kind=kind).with_options(formula=equation)
    return with_axis_for_model(with_sensor_axes(analysis.with_model(kind=kind, parameters=())))


def with_sensor_axes(analysis: Analysis) -> Analysis:
    """A sensor's equation says which of temperature and resistance is x."""
    if has_sensor_axes_swapped(analysis):
        analysis = with_axis(analysis, "x", analysis.settings.columns.y)
    return with_temperature_unit(analysis)


def with_axis_for_model(analysis: Analysis) -> Analysis:
    """A dose response is an S only against log dose, and a thermistor spans decades."""
    model = MODELS.get(analysis.settings.fit.model.kind)
    if not (model and model.log_x) or analysis.view.log_x:
        return analysis
    return analysis.with_view(log_x=True, x_limits=None)


def with_option(analysis: Analysis, name: str, value: object) -> Analysis:
    """Set a model's option. A faulty formula is refused; parameters that go are forgotten."""
    if name == "terms":
        parse_terms(str(value), input_names(len(analysis.settings.columns.x)))
    analysis = with_value(analysis, name, value)
    if name == "peaks" and isinstance(value, int):
        analysis = analysis.with_model(placed=analysis.settings.fit.model.placed[:value])
    model = analysis.settings.fit.model
    names = parameters_of(model, len(analysis.settings.columns.x))
    return analysis.with_model(parameters=tuple(p for p in model.parameters if p.name in names))
