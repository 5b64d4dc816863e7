"""A workbook may keep a plate's layout on a sheet of its own, which is joined to the readings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from curvefit_app.tables.plates.axes import CONCENTRATION
from curvefit_app.tables.plates.joining import UNTITLED, CellColumn, WellTable

# The name must be plain. "Layout 2" may be for another plate, and "Standard curve" holds results.
_LAYOUT = re.compile(
    r"(?:plate[ _]?)?(?:layout(?: definitions?)?|map|template|sample[ _]?(?:name|id)s?"
    r"|(?P<amounts>conc(?:entration)?s?|doses?|dilutions?))(?: ?[(\[].*)?",
    re.IGNORECASE,
)


def names_a_layout(sheet: str) -> bool:
    return bool(_LAYOUT.fullmatch(sheet.strip()))


def with_layouts(plate: WellTable, layouts: Mapping[str, Sequence[WellTable]]) -> WellTable:
    """The plate with what it lacks from the plates on these sheets, by their names."""
    if plate.is_series:
        return plate
    for sheet, found in layouts.items():
        if len(found) != 1 or found[0].is_series:
            continue
        added = []
        for column in found[0].columns[1:]:
            untitled = column.name == UNTITLED
            if untitled and not ((name := _LAYOUT.fullmatch(sheet.strip())) and name["amounts"]):
                continue  # bare numbers on a map could be anything
            column = replace(column, name=sheet) if untitled else column
            if not any(_say_the_same(column, own) for own in plate.columns):
                cells = dict(zip(found[0].columns[0].cells, column.cells, strict=True))
                wells = plate.columns[0].cells
                added.append(replace(column, cells=[cells.get(well, "") for well in wells]))
        if added:
            how = f"{plate.how}, with its layout from sheet “{sheet}”"
            columns = [*plate.columns, *added]
            plate = replace(plate, columns=columns, how=how, sheets=(*plate.sheets, sheet))
    return plate


def _say_the_same(a: CellColumn, b: CellColumn) -> bool:
    return a.name == b.name or all(CONCENTRATION.search(column.name) for column in (a, b))
