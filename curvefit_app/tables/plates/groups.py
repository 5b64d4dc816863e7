"""SoftMax Pro writes a plate's layout below it, as one table for each group of samples."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from curvefit_app.tables.plates.axes import CONCENTRATION
from curvefit_app.tables.plates.joining import CellColumn, WellTable
from curvefit_app.tables.plates.wells import Well, well_named
from curvefit_app.tables.sources.rows import SourceRow

_TITLE = "Group:"
_ROLES = {
    "Standard": re.compile(r"(?i)standard|std|calib"),
    "Blank": re.compile(r"(?i)blank"),
    "Control": re.compile(r"(?i)control|qc"),
}
_DILUTION = re.compile(r"(?i)dil(ution)?\.? ?(factor)?")
_UNIT = re.compile(r"\b(\w+/\w+|[mµμunp]M)\)?$")


class _Member(NamedTuple):
    plate: str  # empty if the table does not say
    well: Well
    group: str
    sample: str
    role: str
    conc: str
    unit: str
    dilution: str


def with_groups(plates: list[WellTable], rows: Sequence[SourceRow]) -> list[WellTable]:
    """Each plate with what the groups say of its wells. Of several, each must be named there."""
    if not (members := list(_members(rows))):
        return plates
    # Every group counts its samples from 01, and equal names would pass for replicates.
    read = {(m.group, m.sample) for m in members if m.role in ("Unknown", "Control")}
    if any(count > 1 for count in Counter(sample for _, sample in read).values()):
        members = [m._replace(sample=f"{m.group} {m.sample}") for m in members]
    unnamed = ("",) if len(plates) == 1 else ()
    return [
        _described(plate, [m for m in members if m.plate in (plate.title, *unnamed)])
        for plate in plates
    ]


def _members(rows: Sequence[SourceRow]) -> Iterator[_Member]:
    for at, title in enumerate(rows[:-2]):
        if title.cell(0).startswith(_TITLE):
            group = title.cell(0).removeprefix(_TITLE).strip() or title.cell(1)
            yield from _members_of(group, rows[at + 1].cells, rows[at + 2 :])


def _members_of(group: str, headings: list[str], body: Sequence[SourceRow]) -> Iterator[_Member]:
    if "Wells" not in headings or "Sample" not in headings:
        return
    role = next((role for role, words in _ROLES.items() if words.search(group)), "Unknown")
    # In any other group, a concentration is a result.
    nominal = (h for h in headings if CONCENTRATION.search(h) and "calc" not in h.lower())
    conc = next(nominal, None) if role == "Standard" else None
    dilution = next(filter(_DILUTION.fullmatch, headings), None)
    unit = found[1] if (found := _UNIT.search(conc or "")) else ""
    wells = headings.index("Wells")
    first: dict[str | None, str] = {}  # a sample's details stand only on its first line
    for row in takewhile(lambda row: well_named(row.cell(wells)), body):
        cells: dict[str | None, str] = {h: row.cell(at).strip() for at, h in enumerate(headings)}
        first = cells if cells["Sample"] else first
        if first and (well := well_named(cells["Wells"])):
            plate, sample = cells.get("WellPlateName", ""), first["Sample"]
            value, factor = first.get(conc, ""), first.get(dilution, "")
            yield _Member(plate, well, group, sample, role, value, unit, factor)


def _described(plate: WellTable, members: Sequence[_Member]) -> WellTable:
    by_well = {member.well.name: member for member in members}
    curves = {member.group for member in members if member.role == "Standard"}
    # With two sets of standards, the export does not say which one a sample is read from.
    if plate.is_series or len(curves) != 1 or len(by_well) < len(members):
        return plate
    unit = next((member.unit for member in members if member.unit), "")
    fields = {
        "Sample": "sample",
        "Role": "role",
        f"Conc ({unit})" if unit else "Conc": "conc",
        "Dilution": "dilution",
    }
    wells, *readings = plate.columns
    columns = [
        CellColumn(name, [getattr(by_well.get(well), field, "") for well in wells.cells], True)
        for name, field in fields.items()
    ]
    said = [column for column in columns if any(column.cells)]
    return replace(plate, columns=[wells, *said, *readings], how=f"{plate.how}, with its groups")
