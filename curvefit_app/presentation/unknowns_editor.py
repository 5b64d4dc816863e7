"""The unknowns as a sheet that holds what was typed beside what was found, so it can be edited."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from msgspec import structs

from curvefit_app.analysis.calibration import unknowns_of
from curvefit_app.analysis.diagnosis import or_reason
from curvefit_app.analysis.dilution import factor_in
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.unknowns import offered_row_count
from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.presentation import calibration_sheets
from curvefit_app.presentation.sheet import Cells, Sheet
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.settings import Unknown
from curvefit_app.tables.values.typed import numbers, optional_number

FIELDS = {"name": "Sample", "readings": "Readings", "dilution": "Dilution", "weight": "Weight"}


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


def editor_of(outcome: Outcome) -> Editor:
    """An unknown that no curve can read still has a row, so that it can be changed or removed."""
    unknowns = outcome.analysis.unknowns
    offered = 0 if any(u.from_rows for u in unknowns) else offered_row_count(outcome)
    found = [or_reason(lambda r=r: unknowns_of(outcome, r)) for r, _ in outcome.fitted]  # type: ignore[misc]
    read = np.concatenate(
        [np.empty(0, np.intp), *(f.index for f in found if not isinstance(f, str))]
    )
    places = np.r_[read, np.setdiff1d(np.arange(len(unknowns)), read)]
    results = calibration_sheets.unknowns(outcome) if outcome.fitted else Sheet("", (), ((),))

    def padded(cells: Cells) -> Cells:
        return cells if len(read) == len(places) else [*cells, *[None] * (len(places) - len(read))]

    pairs = list(zip(results.header, map(padded, results.columns), strict=False))
    whose = pairs[: len(outcome.fitted) > 1]
    # After the curve's name come the sample, its count of readings, their mean and the dilution.
    answers = pairs[len(whose) + 4 :]
    typed = list(zip(FIELDS.values(), _typed(unknowns)[:, places], strict=True))
    # Other weightings say for themselves what an unknown's weight is.
    weighted = outcome.analysis.settings.fit.weighting.kind in ("column", "sigma")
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
        results.note or _strays(outcome, places[len(read) :]),
        None if flagged is None else np.array(flagged, bool),
    )
    return Editor(sheet, places, fields, len(unknowns), offered)


def _strays(outcome: Outcome, places: Indices) -> str:
    strays = (outcome.analysis.unknowns[i] for i in places)
    curves = sorted({", ".join(filter(None, (u.curve, u.group))) for u in strays} - {""})
    return f"Readings of {listing(curves)} get no value from another curve." if curves else ""


def without(analysis: Analysis, places: Collection[int]) -> Analysis:
    linked = {i for i, unknown in enumerate(analysis.unknowns) if unknown.from_rows}
    if not (linked.isdisjoint(places) or linked.issubset(places)):
        raise CurvefitError("This sample comes from the data table, so untick its rows there.")
    kept = tuple(unknown for i, unknown in enumerate(analysis.unknowns) if i not in places)
    return replace(analysis, unknowns=kept)


def with_cell(analysis: Analysis, place: int, field: str, text: str) -> Analysis:
    if analysis.unknowns[place].from_rows and field in ("name", "readings"):
        raise CurvefitError("This sample comes from the data table, so change it there.")
    value: object = text.strip()
    if field == "readings":
        value = numbers(text, analysis.source.decimal)
    elif field != "name":
        number = (
            factor_in(text.strip())
            if field == "dilution"
            else optional_number(text, analysis.source.decimal)
        )
        if text.strip() and not (number and number > 0):
            raise CurvefitError(f"The {field} must be a number above zero.")
        value = number
    unknowns = list(analysis.unknowns)
    unknowns[place] = structs.replace(unknowns[place], **{field: value})
    return replace(analysis, unknowns=tuple(unknowns))
