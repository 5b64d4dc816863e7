"""Projects and methods of format version 1, as those of the present version.

Version 1 had one table and one flat list of settings. It knew columns by name, which serves as
their id, and curves by their display label, which is parsed here and nowhere else.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.spec import FitSpec, Record
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import column_of
from curvefit_app.project.records import (
    LEVEL_WORD,
    Amendment,
    CurveKey,
    Pin,
    Positive,
    Unknown,
    is_off_scale,
)
from curvefit_app.project.settings import TimeUnit
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.values.cells import format_cell
from curvefit_app.tables.values.dilution import dilution_column, factor_in

Fields = dict[str, Any]

_STAGES = {
    "columns": ("x", "y", "group", "replicate_columns", "time_unit"),
    "response": ("subtract_blank",),
    "rows": ("x_range",),
    "readings": ("at", "standards", "limits", "alpha"),
}


class _OldUnknown(Record, frozen=True):
    name: str = ""
    readings: tuple[float, ...] = ()
    dilution: Positive = 1.0
    weight: Positive | None = None
    curve: str | None = None  # a curve's label if `from_rows`, and otherwise a y column
    from_rows: bool = False
    group: str | None = None


class _OldPin(Record, frozen=True):
    name: str  # begins with its curve's label if there were several curves
    x: tuple[str, ...]
    y: str
    fit: FitSpec
    equation: str
    terms: tuple[str, ...]
    names: tuple[str, ...]
    values: tuple[float, ...]
    curve: tuple[tuple[float, float], ...] = ()
    time_unit: TimeUnit = "s"


class OldLists(Record, frozen=True):
    """The parts of a project that can only be converted once its table has been read."""

    unknowns: tuple[_OldUnknown, ...] = ()
    pins: tuple[_OldPin, ...] = ()


def _taken(fields: Fields, *names: str) -> Fields:
    return {name: fields.pop(name) for name in names if name in fields}


def _settings(flat: object) -> Fields:
    rest = dict(msgspec.convert(flat, Fields))
    stages = {stage: _taken(rest, *names) for stage, names in _STAGES.items()}
    # Version 1 took every role from x, and read the rows with none only when it was asked to.
    stages["columns"]["recognise_roles"] = stages["readings"]["from_rows"] = False
    return rest | stages


def method_fields(old: Fields) -> Fields:
    return old | {"settings": _settings(old.get("settings", {}))}


def project_fields(old: Fields) -> tuple[Fields, OldLists]:
    rest = dict(old)
    lists = msgspec.convert(_taken(rest, "unknowns", "pins"), OldLists)
    source = dict(msgspec.convert(rest.pop("source", None), Fields))
    dataset = _taken(source, "edited")
    analysis = _taken(rest, "excluded_count", "view")
    analysis["settings"] = _settings(rest.pop("settings", None))
    dataset["sources"] = [source] if source else []
    return rest | dataset | {"analyses": [analysis]}, lists


def with_old_lists(analysis: Analysis, old: OldLists) -> Analysis:
    """An unknown from the table's rows was a copy of them. Now only what was typed over is kept."""
    keys, listed, amendments = dict(_labels(analysis)), [], []
    for unknown in old.unknowns:
        key = keys.get(unknown.curve or "") if unknown.from_rows else None
        if unknown.from_rows and not unknown.readings:  # its name says why it was not read
            analysis = analysis.with_settings(from_rows=True)
        elif unknown.from_rows and (rows := _rows_of(analysis, unknown, key)):
            analysis = analysis.with_settings(from_rows=True)
            amendments += _typed_over(analysis, unknown, key, rows)
        else:
            y, group = (
                (key.y, key.group) if key else (_y_of(analysis, unknown.curve), unknown.group)
            )
            values = unknown.readings, unknown.dilution, unknown.weight
            listed.append(Unknown(unknown.name, *values, y, group, marks=_marks_in(unknown.name)))
    pins = tuple(_pin(analysis, pin, keys) for pin in old.pins)
    return replace(analysis, unknowns=tuple(listed), amendments=tuple(amendments), pins=pins)


def _marks_in(name: str) -> tuple[str, ...]:
    """Version 1 kept a reading such as OVER only in the sample's name, as “A (OVER)”."""
    if not name.endswith(")"):
        return ()
    words = name[:-1].rpartition("(")[2].split(", ")
    return tuple(word for word in words if is_off_scale(word) and not LEVEL_WORD.fullmatch(word))


def _groups(analysis: Analysis) -> dict[str, Any]:
    name = analysis.settings.columns.group
    try:
        return groups_of(column)[0] if name and (column := column_of(analysis.table, name)) else {}
    except CurvefitError:  # too many to fit, so there were no curves either
        return {}


def _labels(analysis: Analysis) -> Iterator[tuple[str, CurveKey]]:
    columns, groups = analysis.settings.columns, _groups(analysis)
    outputs = columns.y[:1] if columns.replicate_columns else columns.y
    for y in outputs:
        if not groups:
            yield y, CurveKey(y)
        for group in groups:
            yield group if len(outputs) == 1 else f"{y}, {group}", CurveKey(y, group)


def _y_of(analysis: Analysis, name: str | None) -> str | None:
    """Replicate columns went by all their names."""
    y = analysis.settings.columns.y
    return y[0] if y and name == ", ".join(y) else name


def _rows_of(analysis: Analysis, unknown: _OldUnknown, key: CurveKey | None) -> list[int]:
    """The rows that have no x, and that hold the unknown's readings."""
    table, columns = analysis.table, analysis.settings.columns
    if not columns.x or (x := column_of(table, columns.x[0])) is None:
        return []
    rows = _groups(analysis)[key.group] if key and key.group else np.arange(table.row_count)
    rows = rows[np.isnan(x.values[rows])]
    names = (key.y,) if key and not columns.replicate_columns else columns.y
    ys = [y.values[rows] for name in names if (y := column_of(table, name))]
    rows = rows[np.isin(ys, unknown.readings).any(axis=0)] if ys else rows[:0]

    def is_named(row: int) -> bool:
        cells = (format_cell(column, row).strip() for column in table.columns)
        return unknown.name == f"Row {row + 1}" or unknown.name in cells

    return list(filter(is_named, rows.tolist()))


def _typed_over(
    analysis: Analysis, unknown: _OldUnknown, key: CurveKey | None, rows: list[int]
) -> list[Amendment]:
    table = analysis.table
    try:
        place = dilution_column(table.names)
    except CurvefitError:
        place = None
    written = 1.0 if place is None else factor_in(format_cell(table.columns[place], rows[0]))
    dilution = None if unknown.dilution == written else unknown.dilution
    if dilution is None and unknown.weight is None:
        return []
    return [Amendment(tuple(rows), key.y if key else None, dilution, unknown.weight)]


def _pin(analysis: Analysis, old: _OldPin, keys: dict[str, CurveKey]) -> Pin:
    y = _y_of(analysis, old.y) or old.y
    own = [label for label in keys if keys[label].y == y and old.name.startswith(f"{label}: ")]
    key = keys[max(own, key=len)] if own else CurveKey(y)
    about = old.fit, old.equation, old.terms, old.names, old.values
    return Pin(old.name, old.x, key, *about, old.curve, old.time_unit)
