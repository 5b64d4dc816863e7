"""The reference and the internal standard that a table's headings plainly name."""

import re
from collections.abc import Callable, Sequence

from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import name_of
from curvefit_app.project.plate.headings import DILUTION, subject_of
from curvefit_app.tables.analytes import is_internal_standard
from curvefit_app.tables.guess.headings import words_of
from curvefit_app.tables.table import Column, ColumnId

# The wavelengths in nm at which ELISA and MTT plates are read, and those used to correct them.
_CORRECTIONS = {
    405: (490, 492, 620, 630, 650),
    450: (540, 550, 570, 595, 600, 620, 630, 650, 655),
    490: (620, 630, 650, 655, 680, 690),
    492: (620, 630, 650),
    570: (630, 650, 690),
}
_MOST_PAIRS = 2_000  # of headings, as they are compared at every edit
_WAVELENGTH = re.compile(r"(?<![\d.])\d{3}(?![\d.])")


def spare_readings(analysis: Analysis) -> list[Column]:
    """The columns of numbers that could correct y."""
    chosen = analysis.settings.columns
    taken = {*chosen.x, *chosen.y, chosen.group}
    spare = [c for c in analysis.table.columns if c.kind == "number" and c.id not in taken]
    return [column for column in spare if subject_of(column.name) != DILUTION]


def obvious_references(analysis: Analysis) -> tuple[ColumnId, ...]:
    """Such as OD570 for OD450."""

    def corrects(y: str, other: str) -> bool:
        read, at = _WAVELENGTH.findall(y), _WAVELENGTH.findall(other)
        return len(read) == len(at) == 1 and int(at[0]) in _CORRECTIONS.get(int(read[0]), ())

    return _partners(analysis, corrects)


def obvious_standards(analysis: Analysis) -> tuple[ColumnId, ...]:
    """Such as IS Area for Area. A ratio has been divided already."""

    def is_standard(y: str, other: str) -> bool:
        return is_internal_standard(other) and not {"ratio", "response"} & {*words_of(y)}

    return _partners(analysis, is_standard)


def _partners(analysis: Analysis, suits: Callable[[str, str], bool]) -> tuple[ColumnId, ...]:
    """One column for every y, or one for each; none if any y is in doubt."""
    table, chosen = analysis.table, analysis.settings.columns
    spare = spare_readings(analysis)
    if len(spare) * len(chosen.y) > _MOST_PAIRS:
        return ()
    found = []
    for y in (name_of(table, id) for id in chosen.y):
        suited = [column for column in spare if suits(y, column.name)]
        if (place := _most_alike(y, [column.name for column in suited])) is None:
            return ()
        found.append(suited[place].id)
    return tuple(found[:1] if len(set(found)) == 1 else found)


def _most_alike(name: str, others: Sequence[str]) -> int | None:
    """The place of the one that shares most words with `name`, if there is no tie."""
    shared = [len({*words_of(name)} & {*words_of(other)}) for other in others]
    return shared.index(max(shared)) if shared and shared.count(max(shared)) == 1 else None
