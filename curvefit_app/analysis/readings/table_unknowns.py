"""The unknowns among the table's own rows, with the names and dilutions written beside them."""

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import structs

from curvefit_app.analysis.curves import CurveData
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.dilutions import RowDilution, dilutions_at, side_columns
from curvefit_app.analysis.readings.unknown_lists.cells import NAME, NO_NAME
from curvefit_app.analysis.samples import Samples
from curvefit_app.arrays import Indices
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import column_of
from curvefit_app.project.records import Amendment, Unknown, is_off_scale
from curvefit_app.project.roles import READ_AS_UNKNOWNS, Role
from curvefit_app.tables.groups import as_people_sort
from curvefit_app.tables.guess.headings import Meaning, meanings_of
from curvefit_app.tables.plates.wells import well_column
from curvefit_app.tables.table import Column
from curvefit_app.tables.values.dilution import is_about_dilution

LEFT_OUT = "left out: "  # begins the mark for a reading that cannot be corrected

_HOLDS_SAMPLES: WeakKeyDictionary[Samples, bool] = WeakKeyDictionary()
_MOST_ROWS_UNASKED = 100_000


def unknown_row_count(outcome: Outcome) -> int:
    """How many rows hold an unknown. It is quick for any number of them."""
    found = np.zeros(outcome.analysis.table.row_count, bool)
    for result in outcome.results:
        found[result.curve.points(_unknown_places(outcome.analysis, result.curve)).rows] = True
    return int(np.count_nonzero(found))


def reads_rows(outcome: Outcome) -> bool:
    """Unless the user has said, rows with no x are read where they are plainly samples.

    In a recording, or beside a bare x, they are more likely to be gaps.
    """
    if (chosen := outcome.analysis.settings.readings.from_rows) is not None:
        return chosen
    if outcome.samples not in _HOLDS_SAMPLES:  # it is asked once for every curve
        _HOLDS_SAMPLES[outcome.samples] = _holds_samples(outcome.samples)
    return _HOLDS_SAMPLES[outcome.samples]


def _holds_samples(samples: Samples) -> bool:
    x = samples.x[0].column
    if len(samples.x) > 1 or x is None or len(samples.roles) > _MOST_ROWS_UNASKED:
        return False
    if samples.has_roles:
        return True
    meanings = meanings_of(x)
    is_named = samples.name_column is not None and Meaning.TIME not in meanings
    return is_named or Meaning.CONCENTRATION in meanings


def table_unknowns(outcome: Outcome, result: Result) -> tuple[Unknown, ...]:
    """Those of one curve. Its controls are read with them."""
    analysis, curve = outcome.analysis, result.curve
    if not reads_rows(outcome):
        return ()
    return result.kept(
        ("table unknowns", outcome.samples, analysis.amendments),
        lambda: tuple(_amended(u, curve, analysis.amendments) for u in _in_rows(outcome, curve)),
    )


def unknowns_for(outcome: Outcome, result: Result) -> tuple[Unknown, ...]:
    """Every unknown that is read off this curve: the table's, then those typed or listed."""
    listed = filter(result.curve.reads, outcome.analysis.unknowns)
    return (*table_unknowns(outcome, result), *listed)


def has_unknowns(outcome: Outcome) -> bool:
    return any(unknowns_for(outcome, result) for result in outcome.results)


def _in_rows(outcome: Outcome, curve: CurveData) -> list[Unknown]:
    analysis, samples = outcome.analysis, outcome.samples
    readings = _readings_by_row(analysis, curve)
    if not (rows := list(readings)):
        return []
    if (dilutions := dilutions_at(analysis, samples, rows)) is None:
        x, dilutions = samples.x[0], [RowDilution(1.0)] * len(rows)
        if is_about_dilution(x.name):  # Gen5's “Conc/Dil” holds a sample's dilution
            dilutions = [RowDilution(float(np.fmax(x.values[row], 1))) for row in rows]
    others = [c for c in side_columns(analysis, samples) if not is_about_dilution(c.name)]
    names, are_names = _names(others, samples, rows)
    wells = well_column(analysis.table)
    replicates: dict[tuple[str, float | None, int | None], list[int]] = {}
    for row, written, (factor, fault) in zip(rows, names, dilutions, strict=True):
        place_name = (wells and wells.written(row)) or f"Row {row + 1}"
        name = written or place_name
        if fault:
            # One bad cell must not stop the other samples, so this one alone gets no value.
            name += f" (not read: {fault})"
        replicates.setdefault((name, factor, None if are_names else row), []).append(row)
    unknowns = []
    for (name, factor, _), own in replicates.items():
        cells = [cell for row in own for cell in readings[row]] if factor else []
        unknown = Unknown(
            name,
            tuple(cell for cell in cells if isinstance(cell, float)),
            factor or 1.0,
            y=curve.key.y,
            group=curve.group,
            rows=tuple(own),
            marks=tuple(cell for cell in cells if isinstance(cell, str)),
        )
        unknowns.append(unknown)
    if wells and are_names:  # a plate is read across its rows, but is often filled down its columns
        unknowns.sort(key=lambda unknown: as_people_sort(unknown.name))
    return unknowns


def _unknown_places(analysis: Analysis, curve: CurveData) -> Indices:
    """The unknowns and controls that hold a number, or a mark such as OVER.

    A row that is known to be a sample is listed whatever it holds, as with Undetermined.
    """
    response = curve.response
    is_read = response.roles == Role.UNKNOWN
    if curve.inputs.has_roles:
        is_read = np.isin(response.roles, READ_AS_UNKNOWNS)
    places = np.flatnonzero(is_read & ~response.excluded)
    points = curve.points(places)
    kept = np.isfinite(points.y)
    is_sample = (response.roles[places] == Role.UNKNOWN) & curve.inputs.has_roles
    for place, y in enumerate(curve.y_columns):
        if len(places) and (column := column_of(analysis.table, y)):
            is_written = np.isfinite(column.values[points.rows])
            if column.codes is not None:
                marks = [i for i, text in enumerate(column.texts) if is_off_scale(text.strip())]
                codes = column.codes[points.rows]
                is_written |= np.isin(codes, marks) | (is_sample & (codes >= 0))
            kept |= (points.columns == place) & is_written
    return places[kept]


def _readings_by_row(analysis: Analysis, curve: CurveData) -> dict[int, list[float | str]]:
    """With their reference and internal standard applied, but no blank or control."""
    places, response = _unknown_places(analysis, curve), curve.response
    points = curve.points(places)
    readings: dict[int, list[float | str]] = {}
    columns = [column_of(analysis.table, y) for y in curve.y_columns]
    found = zip(points.rows.tolist(), points.columns.tolist(), places.tolist(), strict=True)
    for row, replicate, place in sorted(found):
        if column := columns[replicate]:
            cell: float | str = float(response.readings[place])
            if math.isnan(response.readings[place]):
                cell = (column.text_at(row) or "").strip() or LEFT_OUT + response.why_missing(place)
            readings.setdefault(row, []).append(cell)
    return readings


def _amended(unknown: Unknown, curve: CurveData, amendments: Sequence[Amendment]) -> Unknown:
    for typed in amendments:
        is_own = not typed.role and typed.y in (None, *curve.y_columns)
        if is_own and not set(typed.rows).isdisjoint(unknown.rows):
            dilution = typed.dilution or unknown.dilution
            unknown = structs.replace(unknown, dilution=dilution, weight=typed.weight)
    return unknown


def _names(
    others: Sequence[Column], samples: Samples, rows: Sequence[int]
) -> tuple[list[str], bool]:
    """The best labels for the rows, and whether they are names, so that equal ones are replicates.

    A row with no name of its own has "". A column headed like a name wins, then one of words,
    then the one that tells most rows apart. The x column counts too, since people write a sample's
    name where its x would be.
    """
    x, named = samples.x[0].column, samples.name_column
    best, names = (False, False, 0), [""] * len(rows)
    for column in [*others, *([x] if x else [])]:
        headed = bool(NAME.fullmatch(column.name)) or (column is named and column is not x)
        worded = bool(column.texts)
        is_label = headed or column.kind == "text" or column is x
        cells = [column.written(row).strip() for row in rows] if is_label else []
        if column is x:  # an instrument may have written its own result there
            cells = [
                cell if column.text_at(row) else "" for row, cell in zip(rows, cells, strict=True)
            ]
        unnamed = set(filter(NO_NAME.fullmatch, set(cells)))
        if headed:  # U and X stand for “unknown” only where they are repeated
            unnamed -= {c for c in unnamed if len(c) == 1 and c.isalpha() and cells.count(c) == 1}
        cells = ["" if cell in unnamed else cell for cell in cells]
        distinct = len(set(cells) - {""})
        if distinct and (headed, worded, distinct) > best:
            best, names = (headed, worded, distinct), cells
    return names, best[0]
