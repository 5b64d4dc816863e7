"""Tables as an Excel workbook. XlsxWriter stores each number with 16 significant digits."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from io import BytesIO
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation import sign_off, wording
from curvefit_app.presentation.comparison import comparison_in, comparison_sheet
from curvefit_app.presentation.equations.formulas import column_letters, excel_formula
from curvefit_app.presentation.result_tables import Destination, tables_for
from curvefit_app.presentation.sheet import Cell, Sheet, brief
from curvefit_app.presentation.verdicts import verdict_sheet
from curvefit_app.progress import Cancelled, checkpoint
from curvefit_app.project.columns import SECONDS, Axis
from curvefit_app.project.export_choices import ExportChoices

SHEET_ROWS = 2**20 - 1  # what Excel holds under a header
SHEET_COLUMNS = 2**14

_ORDER = (
    *("unknowns", "by-curve", "others", "coefficients"),  # the results
    *("qcs", "standards", "levels", "limits", "left-out"),  # what they rest on
    *("fitted", "curve", "statistics", "covariance"),
)
_CELLS_AT_ONCE = 10_000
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


def write_workbook(outcome: Outcome, choices: ExportChoices, file: BinaryIO) -> None:
    """Every table in the report's order, a calculator where a typed x gives y, and the notes."""
    tables = [table for table in tables_for(Destination.WORKBOOK) if table.applies(outcome)]
    tables.sort(key=lambda table: _ORDER.index(table.key if table.key in _ORDER else "others"))
    sheets = [table.make(outcome) for table in tables]
    fields = sign_off.heading_fields(outcome, choices.fields)
    with _new_book(file) as book:
        if outcome.acceptance:
            book.table(verdict_sheet(outcome))
        if comparison_in(outcome):
            book.table(comparison_sheet(outcome))
        for table, sheet in zip(tables, sheets, strict=True):
            book.table(sheet)
            if table.key == "coefficients":
                book.calculator(outcome)
        book.about(outcome, sheets, fields)


def write_sheets(sheets: Iterable[Sheet], file: BinaryIO) -> None:
    """A workbook of these tables alone."""
    with _new_book(file) as book:
        for sheet in sheets:
            book.table(sheet)


@contextmanager
def _new_book(file: BinaryIO) -> Iterator["_Book"]:
    """Finished rows wait in a scratch folder, not in memory, so they must be written in order."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        workbook = xlsxwriter.Workbook(zipped := _CancellableBuffer(), options)
        workbook.set_properties({"comments": wording.PROGRAM})
        try:
            yield _Book(workbook)
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk
        finally:
            for page in workbook.worksheets():  # Windows cannot delete a file that is open
                with suppress(OSError):
                    page.row_data_fh.close()
    file.write(zipped.getbuffer())


class _CancellableBuffer(BytesIO):
    """XlsxWriter zips a workbook in one long call, which can be cancelled only when it writes."""

    _cancelled = False

    def write(self, data: Any) -> int:
        try:
            if not self._cancelled:  # an abandoned zip file still writes its ending
                checkpoint()
        except Cancelled:
            self._cancelled = True
            raise
        return super().write(data)


class _Book:
    def __init__(self, workbook: Any) -> None:
        self.workbook = workbook
        self.styles = {name: workbook.add_format(style) for name, style in _STYLES.items()}

    def put(self, page: Any, row: int, column: int, cell: Cell, style: str = "") -> None:
        """Unlike XlsxWriter's `write`, this never takes text for a formula or a link."""
        look = self.styles.get(style)
        if cell is not None and not isinstance(cell, str) and math.isfinite(cell):
            page.write_number(row, column, cell, look)
        elif text := brief(cell):
            # A file's name need not be valid Unicode.
            page.write_string(row, column, text.encode(errors="replace").decode(), look)
        else:
            page.write_blank(row, column, None, look)

    def table(self, sheet: Sheet) -> None:
        """A table longer than Excel's sheets goes on in 'Title 2', 'Title 3', …"""
        if len(sheet.header) > SHEET_COLUMNS:
            raise CurvefitError(f"An Excel sheet cannot hold more than {SHEET_COLUMNS:,} columns.")
        for number, start in enumerate(range(0, max(sheet.row_count, 1), SHEET_ROWS), 1):
            page = self.workbook.add_worksheet(f"{sheet.title} {number}" if start else sheet.title)
            self._header(page, sheet)
            self._rows(page, sheet, range(sheet.row_count)[start : start + SHEET_ROWS])

    def _rows(self, page: Any, sheet: Sheet, rows: range) -> None:
        flags, step = sheet.flags, max(1, _CELLS_AT_ONCE // len(sheet.header))
        for start in rows[::step]:
            checkpoint(start / sheet.row_count)
            for row, cells in enumerate(sheet.rows(start, min(start + step, rows.stop)), start):
                style = "flagged" if flags[row] else ""
                for column, cell in enumerate(cells):
                    self.put(page, row - rows.start + 1, column, cell, style)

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
        y_title = fits[0][0].curve.y_title if len(outcome.results) == 1 else "Curve value"
        titles = [*(x.title for x in outcome.x), y_title]
        for i, title in enumerate(titles):
            page.set_column(i, i, min(60, max(20, len(title) + 3)))
            self.put(page, 0, i, title, "number header")
        for i, (title, width) in enumerate((("Note", 14), ("Equation", 90)), inputs + 1):
            page.set_column(i, i, width)
            self.put(page, 0, i, title, "header")
        rows = [(result, fit, False) for result, fit in fits]
        if any(x.origin for x in outcome.x):
            rows += [(result, fit, True) for result, fit in fits]
        for row, (result, fit, takes_dates) in enumerate(rows, 1):
            cells = []
            for i, (axis, x) in enumerate(zip(outcome.x, fit.domain.middles, strict=True)):
                cell = f"{column_letters(i)}{row + 1}"
                if takes_dates and (zero := _day_number(axis)) is not None:
                    per_day = SECONDS["d"] / SECONDS[unit]
                    self.put(page, row, i, zero + x / per_day, "date input")
                    # Excel's dates are exact to about 10 µs; rounding removes the noise below.
                    cell = f"(ROUND(({cell}-{zero!r})*86400,5)/{SECONDS[unit]:g})"
                else:
                    self.put(page, row, i, x, "input")
                cells.append(cell)
            self._formulas(page, row, fit, cells)
            self.put(page, row, inputs + 2, wording.named_equation(result, fit))
        hint = "Type in a yellow cell, and the curve's value follows."
        self.put(page, len(rows) + 2, 0, hint, "note")

    def _formulas(self, page: Any, row: int, fit: Fit, cells: list[str]) -> None:
        """The formulas for y and its note, with their values for viewers that do not calculate."""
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
        if len(outside) < 8000:  # Excel's limit for a formula is 8,192 characters
            note = f'=IF({outside.upper()},"extrapolated","in range")'
            page.write_formula(row, len(cells) + 1, note, self.styles["note"], "in range")

    def about(self, outcome: Outcome, sheets: list[Sheet], fields: dict[str, str]) -> None:
        page = self.workbook.add_worksheet("About")
        page.set_column(0, 0, 18)
        page.set_column(1, 1, 110)
        facts = list(fields.items())
        for result, fit in outcome.fitted:
            facts.append(("Fit", wording.fit_and_subject(outcome, result, fit)))
            facts.append(("Equation", fit.equation))
        facts += [("Range", text) for text in sign_off.fitted_ranges(outcome)]
        left_out = wording.all_left_out(outcome, 60) + wording.left_out_earlier(outcome)
        facts += [("Rows left out", text) for text in left_out or ["none"]]
        facts += [("Notice", text) for text in wording.all_notices(outcome)]
        facts += [(sheet.title, sheet.note) for sheet in sheets if sheet.note]
        facts += [("Convention", text) for text in wording.all_conventions(outcome)]
        for row, (name, text) in enumerate(facts + wording.origin(outcome)):
            self.put(page, row, 0, name, "name")
            self.put(page, row, 1, text, "prose")


def _day_number(axis: Axis) -> float | None:
    """Excel's number for the date or time that counts as zero."""
    if axis.origin is None or axis.column is None:
        return None
    days = float(np.nanmin(axis.column.values)) / SECONDS["d"]
    if axis.column.kind == "datetime":
        days += (datetime(1970, 1, 1) - _DAY_ZERO).days
    return days
