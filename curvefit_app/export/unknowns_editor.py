"""The unknowns as a sheet that holds what was typed beside what was found, so it can be edited."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from msgspec import structs

from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.export import calibration_sheets
from curvefit_app.export.sheet import Cells, Sheet
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.calibration import unknowns_of
from curvefit_app.project.diagnosis import or_reason
from curvefit_app.project.project import Project
from curvefit_app.project.settings import Unknown
from curvefit_app.project.typed import numbers, optional_number
from curvefit_app.project.unknown_lists import factor_in
from curvefit_app.project.unknowns import offered_row_count, offered_unknowns

FIELDS = {"name": "Sample", "readings": "Readings", "dilution": "Dilution", "weight": "Weight"}

_OFFERS_CHECKED = 500  # rows; the offer of more stands even after it was taken up


@dataclass(frozen=True, eq=False)
class Editor:
    sheet: Sheet
    places: Indices  # of each row's unknown in the project
    fields: dict[int, str]  # the columns that can be typed in
    count: int  # of the project's unknowns
    offered: int  # rows of the data that have a y and no x


@lru_cache(1)
def _typed(unknowns: tuple[Unknown, ...]) -> np.ndarray:
    rows = [
        (u.name, "; ".join(f"{y:.15g}" for y in u.readings), u.dilution, u.weight) for u in unknowns
    ]
    return np.array(rows, object).reshape(-1, len(FIELDS)).T


def editor_of(analysis: Analysis) -> Editor:
    """An unknown that no curve can read still has a row, so that it can be changed or removed."""
    unknowns, offered = analysis.project.unknowns, offered_row_count(analysis)
    if 0 < offered <= _OFFERS_CHECKED and set(offered_unknowns(analysis)) <= set(unknowns):
        offered = 0
    found = [or_reason(lambda r=r: unknowns_of(analysis, r)) for r, _ in analysis.fitted]  # type: ignore[misc]
    read = np.concatenate(
        [np.empty(0, np.intp), *(f.index for f in found if not isinstance(f, str))]
    )
    places = np.r_[read, np.setdiff1d(np.arange(len(unknowns)), read)]
    results = calibration_sheets.unknowns(analysis) if analysis.fitted else Sheet("", (), ((),))

    def padded(cells: Cells) -> Cells:
        return cells if len(read) == len(places) else [*cells, *[None] * (len(places) - len(read))]

    pairs = list(zip(results.header, map(padded, results.columns), strict=False))
    whose = pairs[: len(analysis.fitted) > 1]
    # After the curve's name come the sample, its count of readings, their mean and the dilution.
    answers = pairs[len(whose) + 4 :]
    typed = list(zip(FIELDS.values(), _typed(unknowns)[:, places], strict=True))
    # Other weightings say for themselves what an unknown's weight is.
    weighted = analysis.project.settings.fit.weighting.kind in ("column", "sigma")
    weighted = weighted or any(typed[3][1])
    notes = [pair for pair in answers[-1:] if any(pair[1])]
    shown = [*whose, *typed[:3], *answers[:-1], *typed[3:] * weighted, *notes]
    fields = {
        i: field
        for i, pair in enumerate(shown)
        for field, own in zip(FIELDS, typed, strict=True)
        if pair is own
    }
    flagged = None if results.flagged is None else padded(np.asarray(results.flagged))
    header, columns = zip(*shown, strict=True)
    sheet = Sheet(
        "Unknowns",
        header,
        columns,
        results.note,
        None if flagged is None else np.array(flagged, bool),
    )
    return Editor(sheet, places, fields, len(unknowns), offered)


def with_cell(project: Project, place: int, field: str, text: str) -> Project:
    value: object = text.strip()
    if field == "readings":
        value = numbers(text, project.source.decimal)
    elif field != "name":
        number = (
            factor_in(text.strip())
            if field == "dilution"
            else optional_number(text, project.source.decimal)
        )
        if text.strip() and not (number and number > 0):
            raise CurvefitError(f"The {field} must be a number above zero.")
        value = number
    unknowns = list(project.unknowns)
    unknowns[place] = structs.replace(unknowns[place], **{field: value})
    return replace(project, unknowns=tuple(unknowns))
