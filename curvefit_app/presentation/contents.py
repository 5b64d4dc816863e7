"""What every export says beside its numbers: what was fitted, by which rules, and without what."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime

import numpy as np

from curvefit_app.analysis.description import conventions, describe
from curvefit_app.analysis.diagnosis import notices_of
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.table_unknowns import has_unknowns
from curvefit_app.arrays import take
from curvefit_app.errors import CurvefitError, listing, name_rows
from curvefit_app.fitting.formula import evaluate
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation import calibration_sheets, fit_sheets
from curvefit_app.presentation.sheet import Cell, Sheet, brief
from curvefit_app.project.columns import name_of
from curvefit_app.version import __version__

PROGRAM = f"Curvefit {__version__}"

_RUNS_IN_A_CELL = 1000  # a spreadsheet's cell holds 32,767 characters
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


ON_REQUEST: dict[Callable[[Outcome], Sheet], Callable[[Outcome], bool]] = {
    fit_sheets.predictions: lambda outcome: bool(fit_sheets.points_to_evaluate(outcome)),
    calibration_sheets.unknowns: has_unknowns,
    calibration_sheets.standards: lambda outcome: bool(
        outcome.analysis.settings.readings.standards
    ),
    calibration_sheets.levels: lambda outcome: bool(outcome.analysis.settings.readings.standards),
    calibration_sheets.limits: lambda outcome: bool(outcome.analysis.settings.readings.limits),
}
"""The sheets that only some projects have, and how to tell."""


def requested_sheets(outcome: Outcome) -> list[Sheet]:
    return [make(outcome) for make, wanted in ON_REQUEST.items() if wanted(outcome)]


def fitted(outcome: Outcome) -> list[tuple[Result, Fit]]:
    """The curves that were fitted. With none there is nothing to export."""
    if not outcome.fitted:
        raise outcome.failure or CurvefitError("There is no fit.")
    return outcome.fitted


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that a terminal obeys and XML forbids."""
    return _CONTROLS.sub(" ", text)


def subject(outcome: Outcome, result: Result) -> str:
    """Such as 'abs against conc, for plate A'."""
    response = result.response
    text = f"{response.y_title} against {listing([x.title for x in outcome.x])}"
    group = name_of(outcome.analysis.table, outcome.analysis.settings.columns.group or "")
    return text if response.group is None else f"{text}, for {group} {response.group}"


def left_out(result: Result, most: int) -> str:
    """Such as 'row 14 (excluded by the user)', with up to `most` runs of rows in all."""
    skipped = result.response.output.skipped
    each = max(3, most // max(1, len(skipped)))
    return "; ".join(f"{name_rows(entry.rows, each)} ({entry.reason})" for entry in skipped)


def by_curve(outcome: Outcome, texts: Iterable[tuple[Result, str]], most: int = 8) -> list[str]:
    """Each text once, after the names of its curves unless it holds for all that were fitted."""
    owners: dict[str, list[Result]] = {}
    for result, text in texts:
        owners.setdefault(text, []).append(result)
    everyone = [result for result, _ in outcome.fitted]
    return [
        text
        if results in (everyone, list(outcome.results))
        else f"{listing([result.response.label for result in results], most)}: {text}"
        for text, results in owners.items()
        if text
    ]


def all_left_out(outcome: Outcome, most: int) -> list[str]:
    texts = ((result, left_out(result, most)) for result in outcome.results)
    return by_curve(outcome, texts, most)


def all_conventions(outcome: Outcome) -> list[str]:
    pairs = ((r, rule) for r, fit in outcome.fitted for rule in conventions(outcome, r, fit))
    return by_curve(outcome, pairs)


def all_notices(outcome: Outcome, without: tuple[str, ...] = ()) -> list[str]:
    """Each failure, and each notice but those whose code is in `without`."""
    notices = ((r, notice) for r, _ in outcome.fitted for notice in notices_of(outcome, r))
    pairs = ((result, notice.text) for result, notice in notices if notice.code not in without)
    return failures(outcome) + by_curve(outcome, pairs)


def failures(outcome: Outcome) -> list[str]:
    return [f"{r.response.label} was not fitted. {r.error}" for r in outcome.results if r.error]


def origin(outcome: Outcome) -> list[tuple[str, str]]:
    """Where the data came from, and when and by what this export was made."""
    source = outcome.analysis.source
    edited = ", edited since it was read" * bool(outcome.analysis.dataset.edited and source.name)
    facts = [
        ("Source", (source.name or "typed or pasted data") + edited),
        ("SHA-256", source.sha256),
        ("Read as", source.summary),
        *(
            (f"Column {c.name}", f"computed as {c.formula}")
            for c in outcome.analysis.dataset.computed
        ),
        ("Date", datetime.now().astimezone().isoformat(" ", "seconds")),
        ("Program", PROGRAM),
    ]
    return [(name, text) for name, text in facts if text]


def annotated(sheet: Sheet, outcome: Outcome) -> Sheet:
    """The sheet with columns of notes, which each curve fills on its first row."""
    fits, header = fitted(outcome), ("Fit", "Rows left out", "Conventions", "Notices")
    if sheet.note and not sheet.row_count:  # a row must carry the reason why there is none
        whose = [fits[0][0].response.label] if len(fits) > 1 else []
        cells = whose + [None] * (len(sheet.header) - len(whose))
        sheet = Sheet.of_rows(sheet.title, sheet.header, [cells], sheet.note)
    notes = np.full((len(header), sheet.row_count), "", object)
    firsts: dict[Cell, int] = {fits[0][0].response.label: 0} if sheet.row_count else {}
    if len(fits) > 1 and sheet.row_count:
        labels = np.asarray(sheet.columns[0], object)
        starts = np.flatnonzero(np.r_[True, labels[1:] != labels[:-1]])
        firsts = dict(zip(labels[starts], starts.tolist(), strict=True))
    general = [*failures(outcome), sheet.note]
    for result, fit in fits:
        if (row := firsts.get(result.response.label)) is not None:
            own = [notice.text for notice in notices_of(outcome, result)]
            notes[:, row] = (
                f"{describe(fit)}; {subject(outcome, result)}",
                left_out(result, _RUNS_IN_A_CELL) or "none",
                " ".join(conventions(outcome, result, fit)),
                one_line(" ".join(general + own)).strip(),
            )
            general = []
    return replace(sheet, header=(*sheet.header, *header), columns=(*sheet.columns, *notes))


def _digits_needed(fit: Fit) -> int:
    """How many digits the coefficients need to give the curve to a millionth of its range."""
    template = next(iter(fit.solution.templates()), None)
    x = take(fit.domain.x, slice(None, None, -(-fit.n // 64)))
    y, inputs = fit.values(x), dict(zip(fit.domain.names, x, strict=True))
    allowed = 1e-6 * (np.ptp(y) or abs(y[0]))
    for digits in range(8, 17):
        if template:
            rounded = {name: float(f"{v:.{digits}g}") for name, v in template.values.items()}
            if np.all(np.abs(evaluate(template.tree, rounded | inputs) - y) <= allowed):
                return digits
    return 17


def coefficients_to_read(outcome: Outcome) -> Sheet:
    """The coefficients as text, with enough digits to be retyped and no more than a page needs."""
    sheet = fit_sheets.coefficients(outcome)
    with np.errstate(all="ignore"):
        digits = max(_digits_needed(fit) for _, fit in outcome.fitted)
    shown = {"Value": digits, "t": 4, "p": 3}
    return replace(
        sheet,
        columns=tuple(
            [_figures(cell, name, shown[name]) for cell in column] if name in shown else column
            for name, column in zip(sheet.header, sheet.columns, strict=True)
        ),
    )


class Figures(str):
    """A number that has been written out, and is still aligned as one."""


def _figures(cell: Cell, heading: str, digits: int) -> Figures:
    return Figures("<1e-300" if heading == "p" and cell == 0 else brief(cell, digits))


def to_read(sheet: Sheet, most: int) -> tuple[list[list[str]], list[bool], list[str]]:
    """A sheet for people: up to `most` rows under the header, which columns are numbers, and notes.

    Columns with nothing in them are dropped.
    """
    rows = list(sheet.rows(0, most))
    digits = [4 if heading.endswith(" %") else 6 for heading in sheet.header]
    texts = [[one_line(text) for text in map(brief, row, digits)] for row in rows]
    kept = [i for i in range(len(sheet.header)) if not rows or any(row[i] for row in texts)]
    numeric = [
        any(isinstance(row[i], Figures | int | float | np.number) for row in rows) for i in kept
    ]
    notes = sheet.note.splitlines()
    if sheet.row_count > most:
        notes.insert(0, f"{sheet.row_count - most:,} more rows are in the CSV and Excel exports.")
    table = [[row[i] for i in kept] for row in ([*map(one_line, sheet.header)], *texts)]
    return table, numeric, notes
