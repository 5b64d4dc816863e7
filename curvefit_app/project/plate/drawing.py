"""Drawing a map by hand: the user chooses some wells, and says what they hold."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Literal, NamedTuple

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.project.plate.headings import CONC, DILUTION, ROLE, SAMPLE, subject_of
from curvefit_app.tables.plates.plate_map import MapColumn, PlateMap
from curvefit_app.tables.plates.wells import Well
from curvefit_app.tables.values.dilution import factor_in
from curvefit_app.tables.values.typed import numbers

Direction = Literal["down", "right", "up", "left"]

_WITH_UNIT = re.compile(r"(.*?[\d.])\s*((?![eE][-+]?\d)(?:[^\W\d]|%)\D*)?")
_IN_BRACKETS = re.compile(r".*[(\[](.+)[)\]]")


class Replicates(NamedTuple):
    number: int = 1
    side_by_side: bool = True  # or else one above another


@dataclass(frozen=True)
class WellContents:
    """What one well holds. With no role, the map says nothing of it."""

    role: str = ""
    name: str = ""
    conc: float | None = None
    dilution: float | None = None


def replicate_sets(
    wells: Collection[Well], replicates: Replicates, direction: Direction
) -> list[list[Well]]:
    """The wells of each level or sample, in the order in which they are filled."""
    size = replicates.number
    if len(wells) % size:
        raise CurvefitError(f"{len(wells):,} wells cannot be shared out in sets of {size}.")
    ordered = sorted(wells, key=lambda well: well if replicates.side_by_side else well[::-1])
    sets = [ordered[at : at + size] for at in range(0, len(ordered), size)]

    def place(own: list[Well]) -> tuple[int, int]:
        row, column = own[0]
        return {
            "down": (column, row),
            "up": (column, -row),
            "right": (row, column),
            "left": (row, -column),
        }[direction]

    return sorted(sets, key=place)


def amounts_in(text: str, decimal: str) -> tuple[tuple[float, ...], str]:
    """The numbers and the unit in “1000 pg/mL” or “5 50 400 ng/mL”."""
    found = _WITH_UNIT.fullmatch(text.strip())
    values = numbers(found[1] if found else text, decimal)
    if any(value < 0 for value in values):
        raise CurvefitError("A concentration cannot be negative.")
    return values, (found[2] or "").strip() if found else ""


def factor_of(text: str, decimal: str) -> float:
    if (factor := factor_in(text.strip(), decimal)) is None or factor < 1:
        raise CurvefitError(f"“{text.strip()}” is not a dilution such as 2, 10 or 1:100.")
    return factor


def standards(
    levels: int, values: Sequence[float], factor: float, zero_last: bool
) -> list[WellContents]:
    """`values` is the top of a dilution series, or else every level. A zero is a blank."""
    if not values:
        raise CurvefitError("A standard needs a value: type the top one, or all of them.")
    diluted = levels - 1 if zero_last and len(values) < levels else levels
    if len(values) == 1 and diluted > 1:
        if factor == 1 or not values[0]:
            raise CurvefitError("A series needs a top value above 0 and a factor above 1.")
        values = [values[0] * factor**-step for step in range(diluted)]
    _check_count(len(values), diluted, "values", "levels")
    number = count(1)
    return [
        WellContents("Standard", f"STD{next(number)}", value) if value else blank()
        for value in (*values, *[0.0] * (levels - diluted))
    ]


def blank() -> WellContents:
    return WellContents("Blank", "BLK", 0.0)


def quality_controls(names: Sequence[str], values: Sequence[float]) -> list[WellContents]:
    if not values or 0 in values:
        raise CurvefitError("A QC needs its nominal value, above 0.")
    values = list(values) * len(names) if len(values) == 1 else values
    _check_count(len(values), len(names), "values", "QCs")
    return [WellContents("QC", name, value) for name, value in zip(names, values, strict=True)]


def names_in(text: str, needed: int) -> list[str]:
    """Pasted from a column or a row of a sheet, or typed with commas between."""
    parts = re.split(r"[\r\n\t]+" if re.search(r"[\r\n\t]", text.strip()) else "[,;]", text)
    if (names := [part.strip() for part in parts if part.strip()]) and len(names) != needed:
        raise CurvefitError(
            f"Each set of wells needs one name ({needed:,} in all), but the list has "
            f"{len(names):,}: change the names, or Replicates."
        )
    return names


def free_names(plate_map: PlateMap, redrawn: Collection[Well], stem: str, needed: int) -> list[str]:
    """SPL1, SPL2 and so on, without those of other wells, which would become replicates."""
    columns = [column for column in plate_map.columns if subject_of(column.name) == SAMPLE]
    taken = {name for c in columns for well, name in c.by_well.items() if well not in redrawn}
    names = (f"{stem}{number}" for number in count(1))
    return list(islice((name for name in names if name not in taken), needed))


def _check_count(given: int, needed: int, what: str, of: str) -> None:
    if given != needed:
        raise CurvefitError(f"The {what} number {given:,}, but the {of} {needed:,}.")


def drawn(plate_map: PlateMap, contents: dict[Well, WellContents], unit: str = "") -> PlateMap:
    """The map with these wells described anew. A column is added when it is first needed."""

    def text(value: float | None) -> str:
        return "" if value is None else f"{value:.12g}"

    said = {
        SAMPLE: {well: own.name for well, own in contents.items()},
        ROLE: {well: own.role for well, own in contents.items()},
        CONC: {well: text(own.conc) for well, own in contents.items()},
        DILUTION: {well: text(own.dilution) for well, own in contents.items()},
    }
    columns = list(plate_map.columns)
    for subject, cells in said.items():
        at = next((i for i, c in enumerate(columns) if subject_of(c.name) == subject), None)
        if at is None and any(cells.values()):
            at = len(columns)
            columns.append(MapColumn(subject))
        if at is not None:
            if subject == CONC and unit:
                columns[at] = _in_unit(columns[at], unit, contents)
            columns[at] = columns[at].with_cells(cells)
    return PlateMap(tuple(columns), plate_map.size)


def _in_unit(column: MapColumn, unit: str, redrawn: Collection[Well]) -> MapColumn:
    """One column has one unit, so another is refused while other wells rest on it."""
    if not (found := _IN_BRACKETS.fullmatch(column.name)):
        return structs.replace(column, name=f"{column.name} ({unit})")
    others = any(well not in redrawn and text != "0" for well, text in column.by_well.items())
    if others and found[1] != unit:
        raise CurvefitError(f"The other wells are in {found[1]}, so give these in {found[1]} too.")
    return structs.replace(column, name=f"{column.name[: found.start(1) - 1]}({unit})")
