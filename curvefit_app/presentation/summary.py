"""The results as plain text for a terminal."""

import unicodedata
from dataclasses import replace

from curvefit_app.analysis.description import describe
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.fitting.estimates import profile_together
from curvefit_app.presentation import wording
from curvefit_app.presentation.comparison import comparison_sentence
from curvefit_app.presentation.equations.short_equation import equation_to_read
from curvefit_app.presentation.readable import readable, rounded_coefficients
from curvefit_app.presentation.result_tables import Destination, sheets_for
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.presentation.sheets import answer_sheets, fit_sheets
from curvefit_app.presentation.verdicts import verdict_lines
from curvefit_app.presentation.wording import one_line

_MOST_ROWS = 1000
_MOST_ROW_RANGES = 60


def summary(outcome: Outcome) -> str:
    """The verdicts, the answers, each curve's fit, other tables and notes; no final newline."""
    verdicts = [line.text for line in verdict_lines(outcome)]
    parts = ["\n".join(map(one_line, verdicts))] if verdicts else []
    if sentence := comparison_sentence(outcome):
        parts.append(one_line(sentence))
    profile_together(fit for _, fit in outcome.fitted)
    if len(outcome.results) > 1 and outcome.fitted:
        parts.append(_table(answer_sheets.rounded_by_curve(outcome)))
    for result, fit in outcome.require_fits():
        alone = replace(outcome, results=(result,))
        lines = [f"{describe(fit)}: {wording.subject(outcome, result)}", "", equation_to_read(fit)]
        parts.append("\n".join(map(one_line, lines)))
        parts.append(_table(rounded_coefficients(alone)))
        parts.append(_table(fit_sheets.statistics(alone), header=False))
    parts += map(_table, sheets_for(Destination.PRINTED, outcome))
    left_out = wording.all_left_out(outcome, _MOST_ROW_RANGES)
    for title, lines in (
        ("Read as", wording.readings(outcome)),
        ("Rows left out", left_out + wording.left_out_earlier(outcome)),
        ("Notices", wording.all_notices(outcome)),
        ("Conventions", wording.all_conventions(outcome)),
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
    table = readable(sheet, _MOST_ROWS)
    rows = [table.header, *table.rows] if header and table.rows else table.rows
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(text: str, width: int, right: bool) -> str:
        gap = " " * (width - _width(text))
        return gap + text if right else text + gap

    lines = ["  ".join(map(padded, row, widths, table.numeric)) for row in rows]
    return _section(sheet.title, lines + table.notes)
