"""The results as plain text for a terminal."""

import unicodedata
from dataclasses import replace

from curvefit_app.analysis.description import describe
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.presentation import contents, fit_sheets
from curvefit_app.presentation.contents import one_line
from curvefit_app.presentation.sheet import Sheet

_MOST_ROWS = 1000
_MOST_RUNS = 60


def summary(outcome: Outcome) -> str:
    """Each curve in turn, then what was asked of them. It has no final line end."""
    parts = []
    for result, fit in contents.fitted(outcome):
        alone = replace(outcome, results=(result,))
        lines = [f"{describe(fit)}: {contents.subject(outcome, result)}", "", fit.equation]
        parts.append("\n".join(map(one_line, lines)))
        parts.append(_table(contents.coefficients_to_read(alone)))
        parts.append(_table(fit_sheets.statistics(alone), header=False))
    parts += map(_table, contents.requested_sheets(outcome))
    for title, lines in (
        ("Rows left out", contents.all_left_out(outcome, _MOST_RUNS)),
        ("Notices", contents.all_notices(outcome)),
        ("Conventions", contents.all_conventions(outcome)),
    ):
        if lines:
            parts.append(_section(title, lines))
    return "\n\n".join(parts)


def _section(title: str, lines: list[str]) -> str:
    return "\n".join([title, *(f"  {one_line(line)}".rstrip() for line in lines)])


def _width(text: str) -> int:
    """In a terminal's cells, where a Chinese character takes two and an accent none."""
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.combining(character) > 0 for character in text)


def _table(sheet: Sheet, header: bool = True) -> str:
    rows, numeric, notes = contents.to_read(sheet, _MOST_ROWS)
    rows = rows if header and sheet.row_count else rows[1:]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(text: str, width: int, right: bool) -> str:
        gap = " " * (width - _width(text))
        return gap + text if right else text + gap

    lines = ["  ".join(map(padded, row, widths, numeric)) for row in rows]
    return _section(sheet.title, lines + notes)
