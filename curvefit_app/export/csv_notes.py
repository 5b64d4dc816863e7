"""A CSV file has no place for notes, so they go in extra columns, on each curve's first row."""

from dataclasses import replace

import numpy as np

from curvefit_app.analysis.description import conventions
from curvefit_app.analysis.diagnosis.notices import notices_of
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.presentation import wording
from curvefit_app.presentation.comparison import comparison_sentence
from curvefit_app.presentation.sheet import Cell, Sheet

_HEADER = "Fit", "Rows left out", "Conventions", "Notices"
_MOST_ROW_RANGES = 1000  # a spreadsheet's cell holds 32,767 characters


def with_note_columns(sheet: Sheet, outcome: Outcome) -> Sheet:
    fits = outcome.require_fits()
    if sheet.note and not sheet.row_count:  # add a row, to say why the table is empty
        cells: list[Cell] = [None] * len(sheet.header)
        if len(fits) > 1:
            cells[0] = fits[0][0].curve.label
        sheet = Sheet.of_rows(sheet.title, sheet.header, [cells], sheet.note)
    notes = np.full((len(_HEADER), sheet.row_count), "", object)
    if sheet.row_count:
        first_rows = sheet.first_rows or {fits[0][0]: 0}
        for result, fit in fits:
            if (row := first_rows.get(result)) is not None:
                notes[:, row] = (
                    wording.fit_and_subject(outcome, result, fit),
                    wording.left_out(outcome, result, _MOST_ROW_RANGES) or "none",
                    " ".join(conventions(outcome, result, fit)),
                    wording.one_line(" ".join(n.text for n in notices_of(outcome, result))),
                )
        about_all_curves = [comparison_sentence(outcome), *wording.failures(outcome), sheet.note]
        notes[-1, 0] = wording.one_line(" ".join([*about_all_curves, notes[-1, 0]])).strip()
    return replace(sheet, header=(*sheet.header, *_HEADER), columns=(*sheet.columns, *notes))
