"""A plate as plain data: each well's colour, label and description, for any renderer."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.acceptance import MOST_ROWS, judged
from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.analysis.readings.quality_controls import quality_controls_of
from curvefit_app.analysis.readings.statuses import ABOVE_RANGE, BELOW_RANGE, OK
from curvefit_app.analysis.roles.plate_layout import map_so_far, readings_of
from curvefit_app.errors import CurvefitError
from curvefit_app.presentation.sheet import brief
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.plate.exclusion import excluded_wells
from curvefit_app.project.plate.headings import CONC, ROLE, SAMPLE, subject_of
from curvefit_app.project.plate.places import WellPlaces
from curvefit_app.project.roles import Role, role_in_name, role_in_type
from curvefit_app.project.settings import ACCEPTANCE_PRESETS
from curvefit_app.tables.plates.wells import PlateShape, Well

Colouring = Literal["reading", "role", "result", "status"]

_STATUS_COLOURS = {OK: "#8FD3BC", BELOW_RANGE: "#BFE0F5", ABOVE_RANGE: "#332288"}
_FAULT = "#D55E00"
_SCALE = np.array([(240, 247, 252), (134, 190, 222), (33, 113, 181), (8, 48, 107)])


@dataclass(frozen=True)
class WellMark:
    fill: str | None  # None where the colouring has nothing to say of the well
    label: str  # short enough to stand in it
    description: str
    excluded: bool = False

    @property
    def is_dark(self) -> bool:
        """Whether its label must be white to be read."""
        red, green, blue = bytes.fromhex((self.fill or "#FFFFFF")[1:])
        return 0.3 * red + 0.59 * green + 0.11 * blue < 133


@dataclass(frozen=True)
class PlateDrawing:
    shape: PlateShape
    wells: dict[Well, WellMark]  # only those that were read
    legend: tuple[tuple[str, str], ...] = ()  # colours, with what they mean


class _WellResult(NamedTuple):
    value: float
    status: str = ""


def plate_drawing(
    analysis: Analysis, places: WellPlaces, colouring: Colouring, outcome: Outcome | None = None
) -> PlateDrawing:
    """With no `outcome`, as while a plate waits for its map, there are no results or statuses."""
    readings, excluded = readings_of(analysis, places), excluded_wells(analysis, places)
    said = {column.name: column.by_well for column in map_so_far(analysis, places).columns}
    by_subject = {subject_of(name): cells for name, cells in reversed(said.items())}
    roles = _roles(places, by_subject, outcome)
    found = _well_results(places, outcome) if outcome else {}
    results = {well: own.value for well, own in found.items() if math.isfinite(own.value)}
    statuses = {well: own.status for well, own in found.items() if own.status}

    if colouring == "role":
        fills = {well: role.facts.colour for well, role in roles.items()}
        legend = tuple((role.facts.colour, role.label) for role in sorted(set(roles.values())))
    elif colouring == "status":
        fills = {well: _STATUS_COLOURS.get(status, _FAULT) for well, status in statuses.items()}
        legend = tuple(dict.fromkeys((fills[well], status) for well, status in statuses.items()))
    else:
        fills, legend = _graded(readings if colouring == "reading" else results)

    def label(well: Well) -> str:
        if colouring in ("reading", "result"):
            return _short((readings if colouring == "reading" else results).get(well))
        conc = by_subject.get(CONC, {}).get(well, "")
        if colouring == "role" and roles.get(well) in (Role.STANDARD, Role.ANCHOR):
            with suppress(ValueError):
                return _short(float(conc))
        return by_subject.get(SAMPLE, {}).get(well, "")

    def lines(well: Well) -> Iterator[str]:
        yield f"{well.name}: {roles[well].label}" if well in roles else well.name
        for name, cells in said.items():
            if well in cells and subject_of(name) != ROLE:
                yield f"{name}: {cells[well]}"
        yield f"Reading: {brief(readings[well])}" if well in readings else "No reading"
        if well in results:
            yield f"{'Result' if places.rows else 'Slope'}: {brief(results[well], 4)}"
        if well in excluded or well in statuses:
            yield f"Status: {'excluded' if well in excluded else statuses[well]}"

    marks = {
        well: WellMark(fills.get(well), label(well), "\n".join(lines(well)), well in excluded)
        for well in places.wells
    }
    return PlateDrawing(places.shape, marks, legend)


def abbreviated(label: str) -> str:
    """For a small well. The number in a name such as SPL17 tells it from its neighbours."""
    found = re.fullmatch(r"[^\W\d].*?(\d+)", label)
    return found[1] if found else label


def _short(value: float | None) -> str:
    if value is None:
        return ""
    if 1e4 <= abs(value) < 1e9:
        return f"{value / 1e6:.3g}M" if abs(value) >= 999_500 else f"{value / 1e3:.3g}k"
    if 0.01 <= abs(value) < 1:
        return f"{value:.2f}"
    return f"{value:.0f}" if 100 <= abs(value) < 1e4 else f"{value:.3g}"


def _graded(values: Mapping[Well, float]) -> tuple[dict[Well, str], tuple[tuple[str, str], ...]]:
    """From pale at the lowest value to dark at the highest."""
    if not values:
        return {}, ()
    low, high = min(values.values()), max(values.values())
    marks = [low, (low + high) / 2, high]
    share = (np.array([*values.values(), *marks]) - low) / ((high - low) or 1)
    stops = np.linspace(0, 1, len(_SCALE))
    channels = np.column_stack([np.interp(share, stops, channel) for channel in _SCALE.T])
    colours = ["#{:02X}{:02X}{:02X}".format(*rgb) for rgb in channels.round().astype(int).tolist()]
    legend = tuple(zip(colours[-3:], (brief(mark, 3) for mark in marks), strict=True))
    return dict(zip(values, colours, strict=False)), legend


def _roles(
    places: WellPlaces, said: Mapping[str | None, Mapping[Well, str]], outcome: Outcome | None
) -> dict[Well, Role]:
    """A well that nobody has described has none, though it is read as an unknown."""
    if outcome and places.rows:
        described = {well for cells in said.values() for well in cells}
        roles = {well: Role(outcome.samples.roles[rows[0]]) for well, rows in places.rows.items()}
        return {w: role for w, role in roles.items() if w in described or role != Role.UNKNOWN}
    found: dict[Well, Role | None] = dict.fromkeys(said.get(CONC, ()), Role.STANDARD)
    for subject, role_in in ((SAMPLE, role_in_name), (ROLE, role_in_type)):
        for well, text in said.get(subject, {}).items():
            found[well] = found.get(well, Role.UNKNOWN) if (own := role_in(text)) is None else own
    present = set(places.wells)
    return {well: role for well, role in found.items() if role is not None and well in present}


def _well_results(places: WellPlaces, outcome: Outcome) -> dict[Well, _WellResult]:
    if places.columns:
        wells = {id: well for well, id in places.columns.items()}
        own = {wells[r.curve.key.y]: r for r in outcome.results if r.curve.key.y in wells}
        return {well: _of_curve(result) for well, result in own.items()}
    if outcome.analysis.table.row_count > 10 * MOST_ROWS:
        return {}
    by_row: dict[int, _WellResult] = {}
    for result, _ in reversed(outcome.fitted):  # so that the first curve has the last word
        with suppress(CurvefitError):  # a curve that cannot be read backwards has no results
            by_row.update(_read_off(outcome, result))
    firsts = {well: int(rows[0]) for well, rows in places.rows.items()}
    return {well: by_row[row] for well, row in firsts.items() if row in by_row}


def _of_curve(result: Result) -> _WellResult:
    """In a kinetic read, a well's result is the slope of its straight line."""
    if (fit := result.fit) is None:
        return _WellResult(math.nan, "no fit")
    is_polynomial = fit.spec.model.kind == "polynomial"  # others' intervals would take long
    values = {each.name: each.value for each in fit.coefficients} if is_polynomial else {}
    return _WellResult(values["b1"] if list(values) == ["b0", "b1"] else math.nan, OK)


def _read_off(outcome: Outcome, result: Result) -> Iterator[tuple[int, _WellResult]]:
    """An unknown's wells all show the result of their sample."""
    unknowns = unknowns_of(outcome, result)
    for sample, x, status in zip(unknowns.samples, unknowns.x, unknowns.status, strict=True):
        yield from ((row, _WellResult(float(x), status)) for row in sample.rows)
    if qcs := quality_controls_of(outcome, result):
        for row, x, passed in zip(qcs.rows.tolist(), qcs.found, qcs.passed, strict=True):
            yield row, _WellResult(float(x), OK if passed else "QC fails")
    own = judged(result, outcome.acceptance or ACCEPTANCE_PRESETS["ligand-binding"])
    for at, row in enumerate(own.rows.tolist()):
        status = "rejected" if own.rejected[at] else OK if own.passed[at] else "standard fails"
        yield row, _WellResult(float(own.back_calculated[at]), status)
