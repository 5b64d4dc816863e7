"""Every sheet in one Excel workbook, with cells where a typed x gives y."""

import math
from collections.abc import Iterable
from datetime import datetime
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
import xlsxwriter

from curvefit_app.analysis.description import describe
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.export.sheet_xml import copy_with_rows
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation import contents, fit_sheets
from curvefit_app.presentation.formulas import column_letters, excel_formula
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.project.columns import SECONDS, Axis

SHEET_ROWS = 2**20 - 1  # what Excel holds under a header
SHEET_COLUMNS = 2**14

_DAY_ZERO = datetime(1899, 12, 30)
_STYLES: dict[str, dict[str, Any]] = {
    "header": {"bold": True, "bg_color": "#E8EEF4", "bottom": 1},
    "number header": {"bold": True, "bg_color": "#E8EEF4", "bottom": 1, "align": "right"},
    "flagged": {"bg_color": "#FDE9DC"},
    "input": {"bg_color": "#FFF8D6", "border": 1},
    "date input": {"bg_color": "#FFF8D6", "border": 1, "num_format": "yyyy-mm-dd hh:mm:ss"},
    "output": {"bold": True},
    "note": {"italic": True, "font_color": "#555555"},
    "name": {"bold": True, "valign": "top"},
    "prose": {"text_wrap": True, "valign": "top"},
}


def write_workbook(outcome: Outcome, file: BinaryIO) -> None:
    book = _Book()
    book.table(fit_sheets.coefficients(outcome))
    book.table(fit_sheets.statistics(outcome))
    book.calculator(outcome)
    for sheet in (
        *contents.requested_sheets(outcome),
        fit_sheets.fitted_values(outcome),
        fit_sheets.sampled_curve(outcome),
        *[fit_sheets.covariance(outcome)] * any(fit.has_errors for _, fit in outcome.fitted),
        fit_sheets.left_out(outcome),
    ):
        book.table(sheet)
    book.about(outcome)
    book.write(file)


def write_sheets(sheets: Iterable[Sheet], file: BinaryIO) -> None:
    """A workbook of these tables alone."""
    book = _Book()
    for sheet in sheets:
        book.table(sheet)
    book.write(file)


class _Book:
    def __init__(self) -> None:
        self.outline, self.tables = BytesIO(), dict[int, tuple[Sheet, range]]()
        self.workbook = xlsxwriter.Workbook(self.outline, {"in_memory": True})
        self.workbook.set_properties({"comments": contents.PROGRAM})
        self.styles = {name: self.workbook.add_format(style) for name, style in _STYLES.items()}

    def write(self, file: BinaryIO) -> None:
        self.workbook.close()
        copy_with_rows(self.outline, self.tables, file)

    def put(self, page: Any, row: int, column: int, cell: str | float, style: str = "") -> None:
        """Text is never taken for a formula, a link or a number."""
        look = self.styles.get(style)
        if not isinstance(cell, str):
            page.write_number(row, column, cell, look)
        elif (text := cell.encode(errors="replace").decode()).startswith("<r>"):
            # XlsxWriter would copy it into the file as markup.
            page.write_rich_string(row, column, text[0], text[1], text[2:], *[look] * bool(look))
        else:
            page.write_string(row, column, text, look)

    def table(self, sheet: Sheet) -> None:
        """A table longer than Excel's sheets goes on in 'Title 2', 'Title 3', …"""
        if len(sheet.header) > SHEET_COLUMNS:
            raise CurvefitError(f"An Excel sheet cannot hold more than {SHEET_COLUMNS:,} columns.")
        for number, start in enumerate(range(0, max(sheet.row_count, 1), SHEET_ROWS), 1):
            page = self.workbook.add_worksheet(sheet.title + f" {number}" * (number > 1))
            self._header(page, sheet)
            if rows := range(sheet.row_count)[start : start + SHEET_ROWS]:
                page.write_blank(1, len(sheet.header) - 1, None, self.styles["flagged"])
                self.tables[len(self.workbook.worksheets()) - 1] = sheet, rows

    def _header(self, page: Any, sheet: Sheet) -> None:
        page.freeze_panes(1, 0)
        for i, (name, column) in enumerate(zip(sheet.header, sheet.columns, strict=True)):
            texts = [cell for cell in column[:200] if isinstance(cell, str)]
            page.set_column(i, i, min(60, max(11, *map(len, (name, *texts))) + 3))
            self.put(page, 0, i, name, "header" if texts else "number header")

    def calculator(self, outcome: Outcome) -> None:
        """A row for each curve. Where an input is a date, a second row takes it as one."""
        page, inputs = self.workbook.add_worksheet("Calculator"), len(outcome.x)
        fits, unit = outcome.fitted, outcome.analysis.settings.columns.time_unit
        y_title = fits[0][0].response.y_title if len(outcome.results) == 1 else "Curve value"
        titles = [*(x.title for x in outcome.x), y_title]
        for i, title in enumerate(titles):
            page.set_column(i, i, min(60, max(20, len(title) + 3)))
            self.put(page, 0, i, title, "number header")
        for i, (title, width) in enumerate((("Note", 14), ("Equation", 90)), inputs + 1):
            page.set_column(i, i, width)
            self.put(page, 0, i, title, "header")
        dated = any(x.origin for x in outcome.x)
        rows = [(result, fit, dates) for dates in range(1 + dated) for result, fit in fits]
        for row, (result, fit, dates) in enumerate(rows, 1):
            cells = []
            for i, (axis, x) in enumerate(zip(outcome.x, fit.domain.middles, strict=True)):
                cell = f"{column_letters(i)}{row + 1}"
                if dates and (zero := _day_number(axis)) is not None:
                    per_day = SECONDS["d"] / SECONDS[unit]
                    self.put(page, row, i, zero + x / per_day, "date input")
                    # A day number holds no finer time than this.
                    cell = f"(ROUND(({cell}-{zero!r})*86400,5)/{SECONDS[unit]:g})"
                else:
                    self.put(page, row, i, x, "input")
                cells.append(cell)
            self._formulas(page, row, fit, cells)
            group = result.response.group
            self.put(page, row, inputs + 2, f"{group}: " * bool(group) + fit.equation)
        hint = "Type in a yellow cell, and the curve's value follows."
        self.put(page, len(rows) + 2, 0, hint, "note")

    def _formulas(self, page: Any, row: int, fit: Fit, cells: list[str]) -> None:
        """Each holds its present value too, for programs that show a file without calculating."""
        y = float(fit.values(tuple(np.array([x]) for x in fit.domain.middles))[0])
        try:
            formula = excel_formula(fit, cells)
        except CurvefitError as error:
            self.put(page, row, len(cells), f"No live formula. {error}", "note")
            return
        value = y if math.isfinite(y) else "#NUM!"
        page.write_formula(row, len(cells), formula, self.styles["output"], value)
        spans = zip(cells, fit.domain.ranges, strict=True)
        outside = "+".join(f"({cell}<{low!r})+({cell}>{high!r})" for cell, (low, high) in spans)
        if len(outside) < 8000:
            note = f'=IF({outside.upper()},"extrapolated","in range")'
            page.write_formula(row, len(cells) + 1, note, self.styles["note"], "in range")

    def about(self, outcome: Outcome) -> None:
        page = self.workbook.add_worksheet("About")
        page.set_column(0, 0, 18)
        page.set_column(1, 1, 110)
        facts = []
        for result, fit in outcome.fitted:
            facts.append(("Fit", f"{describe(fit)}; {contents.subject(outcome, result)}"))
            facts.append(("Equation", fit.equation))
        facts += [("Rows left out", t) for t in contents.all_left_out(outcome, 60) or ["none"]]
        facts += [("Notice", text) for text in contents.all_notices(outcome)]
        facts += [(s.title, s.note) for s in contents.requested_sheets(outcome) if s.note]
        facts += [("Convention", text) for text in contents.all_conventions(outcome)]
        for row, (name, text) in enumerate(facts + contents.origin(outcome)):
            self.put(page, row, 0, name, "name")
            self.put(page, row, 1, text, "prose")


def _day_number(axis: Axis) -> float | None:
    """Excel's number for the date or time that counts as zero."""
    if axis.origin is None or axis.column is None:
        return None
    days = float(np.nanmin(axis.column.values)) / SECONDS["d"]
    return days + (datetime(1970, 1, 1) - _DAY_ZERO).days * (axis.column.kind == "datetime")
