"""The unknowns as a sheet that holds what was typed beside what was found, so it can be edited."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
from msgspec import structs

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.analysis.readings.table_unknowns import (
    reads_rows,
    table_unknowns,
    unknown_row_count,
)
from curvefit_app.analysis.readings.unknown_lists.cells import split_marks
from curvefit_app.errors import CurvefitError, listing, or_reason
from curvefit_app.presentation.sheet import Cells, Sheet, brief
from curvefit_app.presentation.sheets import calibration_sheets
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import name_of
from curvefit_app.project.records import Amendment, Unknown
from curvefit_app.tables.values.dilution import factor_in
from curvefit_app.tables.values.typed import numbers, optional_number

FIELDS = {"name": "Sample", "readings": "Readings", "dilution": "Dilution", "weight": "Weight"}


@dataclass(frozen=True, eq=False)
class UnknownsEditor:
    sheet: Sheet
    unknowns: tuple[Unknown, ...]  # one for each row
    analysis: Analysis  # that they belong to
    fields: dict[int, str]  # the columns that can be typed in
    offered: int  # rows of the data that have a y and no x


@lru_cache(1)
def _typed(unknowns: tuple[Unknown, ...]) -> np.ndarray:
    rows = [
        (u.name, "; ".join([*(f"{y:.15g}" for y in u.readings), *u.marks]), u.dilution, u.weight)
        for u in unknowns
    ]
    return np.array(rows, object).reshape(-1, len(FIELDS)).T


def editor_of(outcome: Outcome) -> UnknownsEditor:
    """An unknown that no curve can read still has a row, so that it can be changed or removed."""
    analysis = outcome.analysis
    offered = 0 if reads_rows(outcome) else unknown_row_count(outcome)
    found = [or_reason(partial(unknowns_of, outcome, result)) for result, _ in outcome.fitted]
    read = [unknown for each in found if not isinstance(each, str) for unknown in each.samples]
    in_table = (
        unknown for result in outcome.results for unknown in table_unknowns(outcome, result)
    )
    seen = set(map(id, read))
    unread = [unknown for unknown in (*in_table, *analysis.unknowns) if id(unknown) not in seen]
    unknowns = (*read, *unread)
    results = calibration_sheets.unknowns(outcome) if outcome.fitted else Sheet("", (), ((),))

    def padded(cells: Cells) -> Cells:
        return [*cells, *[None] * len(unread)] if unread else cells

    pairs = list(zip(results.header, map(padded, results.columns), strict=False))
    whose = pairs[: len(outcome.fitted) > 1]
    # After the curve's name come the sample, its count of readings, their mean and the dilution.
    answers = [
        pair
        for pair in pairs[len(whose) + 4 :]
        if pair[0] != "Std. error" and not re.fullmatch(r"Replicate \d+", pair[0])
    ]
    if any(title == "CV %" for title, _ in answers):
        values = (own for each in found if not isinstance(each, str) for own in each.each)
        texts = ["; ".join(brief(x, 4) or "–" for x in own) if own[1:] else "" for own in values]
        value, low, high, status, cv, note = answers
        answers = [("Each", padded(texts)), value, low, high, cv, status, note]
    typed = list(zip(FIELDS.values(), _typed(unknowns), strict=True))
    # Other weightings say for themselves what an unknown's weight is.
    weighted = outcome.analysis.settings.fit.weighting.kind in ("column", "sigma")
    weighted = weighted or any(typed[3][1])
    notes = [pair for pair in answers[-1:] if any(pair[1])]
    # Readings from the data table are seen and changed there, which leaves room for the results.
    given = typed[:3] if analysis.unknowns else [typed[0], typed[2]]
    shown = [*whose, *given, *answers[:-1], *(typed[3:] if weighted else ()), *notes]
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
        results.note or _note_on_unread(analysis, unread),
        None if flagged is None else np.array(flagged, bool),
    )
    return UnknownsEditor(sheet, unknowns, analysis, fields, offered)


def _note_on_unread(analysis: Analysis, unread: Sequence[Unknown]) -> str:
    owners = ((name_of(analysis.table, u.y or ""), u.group) for u in unread if not u.rows)
    curves = sorted({", ".join(filter(None, owner)) for owner in owners} - {""})
    return f"Readings of {listing(curves)} get no value from another curve." if curves else ""


def without_unknowns(
    analysis: Analysis, gone: Collection[Unknown], shown: Sequence[Unknown]
) -> Analysis:
    """Those from the table go all or none. They are matched by identity, as two may be equal."""
    chosen = set(map(id, gone))
    if any(unknown.rows for unknown in gone):
        if any(unknown.rows and id(unknown) not in chosen for unknown in shown):
            raise CurvefitError("This sample comes from the data table, so untick its rows there.")
        analysis = replace(with_no_unknowns(analysis), unknowns=analysis.unknowns)
    return replace(analysis, unknowns=tuple(u for u in analysis.unknowns if id(u) not in chosen))


def with_no_unknowns(analysis: Analysis) -> Analysis:
    analysis = replace(analysis, unknowns=(), amendments=analysis.roles_by_row)
    return analysis.with_settings(from_rows=False)


def with_cell(analysis: Analysis, unknown: Unknown, field: str, text: str) -> Analysis:
    if unknown.rows and field in ("name", "readings"):
        raise CurvefitError("This sample comes from the data table, so change it there.")
    value: object = text.strip()
    marks = unknown.marks
    if field == "readings":
        text, marks = split_marks(text)
        value = numbers(text, analysis.source.decimal)
    elif field != "name":
        read = factor_in if field == "dilution" else optional_number
        number = read(text.strip(), analysis.source.decimal)
        if text.strip() and not (number and number > 0):
            raise CurvefitError(f"The {field} must be a number above zero.")
        value = number
    if unknown.rows:
        return _amended(analysis, unknown, {field: value})
    changed = structs.replace(unknown, marks=marks, **{field: value})
    return replace(
        analysis, unknowns=tuple(changed if u is unknown else u for u in analysis.unknowns)
    )


def _amended(analysis: Analysis, unknown: Unknown, change: dict[str, object]) -> Analysis:
    """With one y, what is typed stays with the sample when another y is chosen."""
    y = unknown.y if len(analysis.settings.columns.y) > 1 else None
    earlier = [
        typed
        for typed in analysis.amendments
        if not typed.role and typed.y == y and not set(typed.rows).isdisjoint(unknown.rows)
    ]
    typed = structs.replace(
        earlier[-1] if earlier else Amendment((), y), rows=unknown.rows, **change
    )
    others = (other for other in analysis.amendments if other not in earlier)
    return replace(analysis, amendments=(*others, typed))
