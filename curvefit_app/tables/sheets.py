"""Which of a workbook's sheets to open, and what the others hold."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.layout.finding import best_candidate
from curvefit_app.tables.layout.scoring import standards_factor
from curvefit_app.tables.layout.sheet import SheetLayout
from curvefit_app.tables.plates.grids import may_hold_grids
from curvefit_app.tables.plates.layout_sheets import names_a_layout

_CONVINCING = 3  # the weight of a table with a header, two columns and three rows
_DECISIVE = 3000  # the weight of a series of about 200 rows, after which no sheet is loaded
_EARLIER = 10  # the advantage of an earlier sheet, as people put what matters first
_EARLIER_LIST = 2  # a list of results may well stand before the curves that it came from
_SETUP = re.compile(r"config|settings|set-?up|protocol", re.IGNORECASE)  # its grids are no readings
_AMPLIFICATION = re.compile(r"amplification|multicomponent|raw data|melt", re.IGNORECASE)

Scanner = Callable[[str], SheetLayout]
"""Finds the tables on the sheet of that name."""


def best_sheet(names: Sequence[str], scan: Scanner) -> tuple[str, SheetLayout, set[str]]:
    """The name and layout of the one with the best table, and those seen to hold no table."""
    best: tuple[str, SheetLayout] | None = None
    to_beat, passed, is_sound = -1.0, set(), False
    for name in names:
        try:
            sheet = scan(name)
        except CurvefitError:
            if not is_sound:
                raise
            continue  # a faulty sheet behind a sound one is named among the others
        is_table = not all(table.is_list_of_settings for table in sheet.candidates)
        if not is_table:
            passed.add(name)
        if (names_a_layout(name) or _SETUP.search(name)) and may_hold_grids(sheet.rows):
            best = best or (name, sheet)  # any sheet of readings takes its place
            continue
        if any(table.has_threshold_cycles for table in sheet.candidates):
            return name, sheet, passed
        weight = sheet.weight * standards_factor(name)
        if weight <= to_beat or (best and to_beat < 0 and not is_table):
            continue
        best, to_beat = (name, sheet), weight
        if is_sound := is_table and sheet.weight >= _CONVINCING:
            # A qPCR's Ct values follow its far longer sheet of amplification curves.
            awaits_results = _AMPLIFICATION.search(name) and "Results" in names
            if (sheet.weight >= _DECISIVE and not awaits_results) or may_hold_grids(sheet.rows):
                break
            to_beat *= _EARLIER if best_candidate(sheet.candidates).is_course else _EARLIER_LIST
    if best is None:
        raise CurvefitError("The workbook has no sheet of cells.")
    return *best, passed


def sound_sheets(names: Sequence[str], scan: Scanner) -> dict[str, SheetLayout]:
    """Those of them that can be read."""
    sheets = {}
    for name in names:
        with suppress(CurvefitError):
            sheets[name] = scan(name)
    return sheets
