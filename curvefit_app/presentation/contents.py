"""What every export says beside its numbers: what was fitted, by which rules, and without what."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime

import numpy as np

from curvefit_app.analysis.description import conventions, describe
from curvefit_app.analysis.diagnosis import notices_of
from curvefit_app.analysis.outcome import Analysis, Result
from curvefit_app.arrays import take
from curvefit_app.errors import CurvefitError, listing, name_rows
from curvefit_app.fitting.formula import evaluate
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation import calibration_sheets, fit_sheets
from curvefit_app.presentation.sheet import Cell, Sheet, brief
from curvefit_app.version import __version__

PROGRAM = f"Curvefit {__version__}"

_RUNS_IN_A_CELL = 1000  # a spreadsheet's cell holds 32,767 characters
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


def _has_unknowns(analysis: Analysis) -> bool:
    unknowns = analysis.project.unknowns
    return any(any(map(result.response.reads, unknowns)) for result, _ in analysis.fitted)


ON_REQUEST: dict[Callable[[Analysis], Sheet], Callable[[Analysis], bool]] = {
    fit_sheets.predictions: lambda analysis: bool(fit_sheets.points_to_evaluate(analysis)),
    calibration_sheets.unknowns: _has_unknowns,
    calibration_sheets.standards: lambda analysis: bool(analysis.project.settings.standards),
    calibration_sheets.levels: lambda analysis: bool(analysis.project.settings.standards),
    calibration_sheets.limits: lambda analysis: bool(analysis.project.settings.limits),
}
"""The sheets that only some projects have, and how to tell."""


def requested_sheets(analysis: Analysis) -> list[Sheet]:
    return [make(analysis) for make, wanted in ON_REQUEST.items() if wanted(analysis)]


def fitted(analysis: Analysis) -> list[tuple[Result, Fit]]:
    """The curves that were fitted. With none there is nothing to export."""
    if not analysis.fitted:
        raise analysis.failure or CurvefitError("There is no fit.")
    return analysis.fitted


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that a terminal obeys and XML forbids."""
    return _CONTROLS.sub(" ", text)


def subject(analysis: Analysis, result: Result) -> str:
    """Such as 'abs against conc, for plate A'."""
    response = result.response
    text = f"{response.y_title} against {listing([x.title for x in analysis.x])}"
    group = analysis.project.settings.group
    return text if response.group is None else f"{text}, for {group} {response.group}"


def left_out(result: Result, most: int) -> str:
    """Such as 'row 14 (excluded by the user)', with up to `most` runs of rows in all."""
    skipped = result.response.output.skipped
    each = max(3, most // max(1, len(skipped)))
    return "; ".join(f"{name_rows(entry.rows, each)} ({entry.reason})" for entry in skipped)


def by_curve(analysis: Analysis, texts: Iterable[tuple[Result, str]], most: int = 8) -> list[str]:
    """Each text once, after the names of its curves unless it holds for all that were fitted."""
    owners: dict[str, list[Result]] = {}
    for result, text in texts:
        owners.setdefault(text, []).append(result)
    everyone = [result for result, _ in analysis.fitted]
    return [
        text
        if results in (everyone, list(analysis.results))
        else f"{listing([result.response.label for result in results], most)}: {text}"
        for text, results in owners.items()
        if text
    ]


def all_left_out(analysis: Analysis, most: int) -> list[str]:
    texts = ((result, left_out(result, most)) for result in analysis.results)
    return by_curve(analysis, texts, most)


def all_conventions(analysis: Analysis) -> list[str]:
    pairs = ((r, rule) for r, fit in analysis.fitted for rule in conventions(analysis, r, fit))
    return by_curve(analysis, pairs)


def all_notices(analysis: Analysis, without: tuple[str, ...] = ()) -> list[str]:
    """Each failure, and each notice but those whose code is in `without`."""
    notices = ((r, notice) for r, _ in analysis.fitted for notice in notices_of(analysis, r))
    pairs = ((result, notice.text) for result, notice in notices if notice.code not in without)
    return failures(analysis) + by_curve(analysis, pairs)


def failures(analysis: Analysis) -> list[str]:
    return [f"{r.response.label} was not fitted. {r.error}" for r in analysis.results if r.error]


def origin(analysis: Analysis) -> list[tuple[str, str]]:
    """Where the data came from, and when and by what this export was made."""
    source = analysis.project.source
    edited = ", edited since it was read" * bool(source.edited and source.name)
    facts = [
        ("Source", (source.name or "typed or pasted data") + edited),
        ("SHA-256", source.sha256),
        ("Read as", source.summary),
        *((f"Column {c.name}", f"computed as {c.formula}") for c in analysis.project.computed),
        ("Date", datetime.now().astimezone().isoformat(" ", "seconds")),
        ("Program", PROGRAM),
    ]
    return [(name, text) for name, text in facts if text]


def annotated(sheet: Sheet, analysis: Analysis) -> Sheet:
    """The sheet with columns of notes, which each curve fills on its first row."""
    fits, header = fitted(analysis), ("Fit", "Rows left out", "Conventions", "Notices")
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
    general = [*failures(analysis), sheet.note]
    for result, fit in fits:
        if (row := firsts.get(result.response.label)) is not None:
            own = [notice.text for notice in notices_of(analysis, result)]
            notes[:, row] = (
                f"{describe(fit)}; {subject(analysis, result)}",
                left_out(result, _RUNS_IN_A_CELL) or "none",
                " ".join(conventions(analysis, result, fit)),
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


def coefficients_to_read(analysis: Analysis) -> Sheet:
    """The coefficients as text, with enough digits to be retyped and no more than a page needs."""
    sheet = fit_sheets.coefficients(analysis)
    with np.errstate(all="ignore"):
        digits = max(_digits_needed(fit) for _, fit in analysis.fitted)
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
