"""A sheet of results on screen."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent

from curvefit_app.export.csv_file import as_text
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.widgets.basics import named
from curvefit_app.gui.widgets.fast_table import Cell, FastTable, FastTableModel, Index, ItemRole
from curvefit_app.presentation.rounding import RoundedNumber, p_text, to_digits, unrounded
from curvefit_app.presentation.sheet import Cell as SheetCell
from curvefit_app.presentation.sheet import Sheet, brief
from curvefit_app.presentation.sheets.sorting import order_of

_DIGITS = {"Value": 7, "Std. error": 4, "t": 4}
_EMPTY = Sheet("", (), ((),))
_MOST_MEASURED, _MARGINS = 400, 13  # rows; pixels
_SPARE_MARGIN = 2  # pixels that a column gives up before another is hidden
_SHORT_TABLE = 30  # rows
_SHORTEST_NOTE = 120  # pixels
_MOST_COPIED = 20_000  # rows; Export writes any number
_MOST_SORTED = 50_000  # rows; more would hold the window up at every refit


def _qualifies(title: str) -> bool:
    """Whether a column only says how sure the value before it is."""
    return title.endswith("interval") or title.startswith("±")


class SheetModel(FastTableModel):
    edited = Signal(int, int, str)

    def __init__(self) -> None:
        super().__init__()
        self.sheet = _EMPTY
        self.editable: Collection[int] = ()
        self.digits = 5
        self.order: Sequence[int] = ()
        """For each line on screen, its row in the sheet as that was given."""
        self.sorted_by, self.descending = "", False

    def shown_title(self, column: int) -> str:
        title = self.titles[column]
        if title and title == self.sorted_by:
            return f"{'▾' if self.descending else '▴'} {title}"
        return title

    def _text(self, title: str, cell: SheetCell) -> str:
        if title == "p":
            return p_text(cell)
        if title.endswith("%") and isinstance(cell, float) and abs(cell) < 1e6:
            return f"{cell:z.1f}"
        return to_digits(cell, _DIGITS.get(title, self.digits))[:400]

    def cells(self, rows: range, column: int) -> list[Cell]:
        title, flagged = self.titles[column], self.sheet.flagged
        colour = "accent" if column in self.editable else "text"
        return [
            Cell(
                self._text(title, cell),
                isinstance(cell, RoundedNumber) or not isinstance(cell, str),
                colour,
                "caution" if flagged is not None and flagged[row] else "",
            )
            for row, cell in zip(
                rows, self.sheet.columns[column][rows.start : rows.stop], strict=True
            )
        ]

    def exact_text(self, row: int, column: int) -> str:
        return brief(unrounded(self.sheet.columns[column][row]), 15)

    def tip(self, row: int, column: int) -> str:
        if self.titles[column] == "p":
            return p_text(self.sheet.columns[column][row])
        if self.titles[column] != "Status":
            text = self.exact_text(row, column)
            after = "".join(self.titles[column + 1 : column + 2])
            if _qualifies(after) and "Value" not in self.titles:  # that column may be hidden
                error = brief(self.sheet.columns[column + 1][row])
                return f"{text}\n{after}: {error}" if error else text
            return text
        places = [self.titles.index(t) for t in ("Status", "Each", "Note") if t in self.titles]
        return "\n".join(filter(None, (self.exact_text(row, place) for place in places)))

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() in self.editable else flags

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        if value != self.exact_text(index.row(), index.column()):
            self.edited.emit(self.order[index.row()], index.column(), value)
        return True


class SheetView(FastTable):
    deleted = Signal(object)  # the selected rows

    def __init__(
        self, name: str, label: str, preferences: Preferences, rows: SheetModel | None = None
    ) -> None:
        self.rows = rows or SheetModel()
        super().__init__(self.rows)
        self._preferences = preferences
        named(self, name, label)
        self.verticalHeader().hide()
        self.fits_width = False
        """Whether columns of text give way, so that nothing needs scrolling sideways."""
        self.drops_errors = False
        """Whether the later values' errors give way, if that brings the rest into sight."""
        self.sorts = False
        """Whether a click on a heading sorts: rising, then falling, then as at first."""
        self.summary_rows = 0
        """How many rows at the foot stay there."""
        self._given = _EMPTY
        self.horizontalHeader().sectionClicked.connect(self.sort_by)

    def sort_by(self, column: int) -> None:
        model = self.rows
        if not self.sorts or model.count > _MOST_SORTED:
            return
        if _qualifies(model.titles[column]):  # by the value that it belongs to
            column = model.titles.index("Value") if "Value" in model.titles else column - 1
        title, was_rising = model.titles[column], not model.descending
        is_again = title == model.sorted_by
        model.sorted_by = "" if is_again and not was_rising else title
        model.descending = is_again and was_rising
        was_faded = self.faded
        if not self.summary_rows:  # the table of curves moves its own selection along
            self.clearSelection()
        self.show_sheet(self._given)
        self.set_faded(was_faded)
        self.setColumnWidth(column, max(self.columnWidth(column), self._title_width(column)))
        self.horizontalHeader().viewport().update()

    def _title_width(self, column: int) -> int:
        return self.fontMetrics().horizontalAdvance(self.rows.shown_title(column)) + _MARGINS

    def _sorted(self, sheet: Sheet) -> Sheet:
        model, count = self.rows, sheet.row_count
        model.order = range(count)
        if not model.sorted_by or model.sorted_by not in sheet.header or count > _MOST_SORTED:
            model.sorted_by = model.sorted_by if sheet is _EMPTY else ""
            return sheet
        body = count - self.summary_rows
        cells = sheet.columns[sheet.header.index(model.sorted_by)][:body]
        order = model.order = [*order_of(cells, model.descending), *range(body, count)]
        columns = tuple([column[i] for i in order] for column in sheet.columns)
        return replace(sheet, columns=columns, flagged=sheet.flags[order])

    def show_sheet(self, sheet: Sheet | None) -> None:
        self._given = sheet or _EMPTY
        sheet = self.rows.sheet = self._sorted(self._given)
        is_editing = self.state() == self.State.EditingState
        row, column = self.currentIndex().row(), self.currentIndex().column()
        self.rows.reshape(sheet.header, sheet.row_count)
        # An edit can add a column, as a second reading adds the CV. The cursor stays in its cell.
        if is_editing and not self.currentIndex().isValid():
            self.setCurrentIndex(self.rows.index(row, column))
            self.setFocus()
        self.faded = False
        self._fit_columns()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        if self.fits_width:
            self._fit_width()
        elif self.drops_errors:
            self._drop_errors()

    def _measured_cells(self, place: int) -> list[Cell]:
        return self.rows.cells(range(min(self.rows.count, _MOST_MEASURED)), place)

    def _text_width(self, place: int, cells: list[Cell]) -> int:
        texts = [self.rows.shown_title(place), *sorted({c.text for c in cells}, key=len)[-3:]]
        return max(map(self.fontMetrics().horizontalAdvance, texts)) + _MARGINS

    def _drop_errors(self) -> None:
        titles = self.rows.titles
        spare = [place for place, title in enumerate(titles) if _qualifies(title)][1:]
        for place in range(len(titles)):
            self.setColumnHidden(place, False)
        room = self.viewport().width()
        # A column may still be wide from an earlier fit. Only a short table is quick to measure.
        if self.horizontalHeader().length() > room and self.rows.count <= _SHORT_TABLE:
            for place in range(len(titles)):
                needed = self._text_width(place, self._measured_cells(place)) - _SPARE_MARGIN
                self.setColumnWidth(place, min(needed, self.columnWidth(place)))
        excess = self.horizontalHeader().length() - room
        if excess <= sum(map(self.columnWidth, spare)):
            while excess > 0:
                excess -= self.columnWidth(spare[-1])
                self.setColumnHidden(spare.pop(), True)

    def _fit_width(self) -> None:
        """Narrow the columns to fit: Note first, Status last. Tooltips show what is cut."""
        model, measure = self.rows, self.fontMetrics().horizontalAdvance
        widths, least = [], {}
        for place, title in enumerate(model.titles):
            cells = self._measured_cells(place)
            texts = sorted({cell.text for cell in cells}, key=len)[-3:]
            widths.append(self._text_width(place, cells))
            if any(cell.text and not cell.is_number for cell in cells):
                self.text_columns.add(place)
                least[place] = self._title_width(place)
            else:
                self.text_columns.discard(place)
                least[place] = max(map(measure, [title[:8], *texts])) + _MARGINS
        excess = sum(widths) - (self.width() - self.verticalScrollBar().sizeHint().width())
        order = {"Note": -1, "Sample": 1, "Status": 2, "Result": 2}
        for title in ("Note", "Each"):  # the status's tooltip has these too
            if title in model.titles:
                place = model.titles.index(title)
                is_gone = title == "Each" or excess > widths[place] - _SHORTEST_NOTE
                if is_gone and excess > 0:
                    excess -= widths[place]
                    del least[place]
        for place in range(len(widths)):
            self.setColumnHidden(place, place not in least)
        for place in sorted(least, key=lambda i: (order.get(model.titles[i], 0), -widths[i])):
            cut = max(0, min(excess, widths[place] - least[place]))
            excess -= cut
            self.setColumnWidth(place, widths[place] - cut)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        parts, sheet = self.selected_parts(), self.rows.sheet
        if event.matches(QKeySequence.StandardKey.Copy) and parts:
            top, left = min(p.top() for p in parts), min(p.left() for p in parts)
            rows = slice(top, max(p.bottom() for p in parts) + 1)
            columns = slice(left, max(p.right() for p in parts) + 1)
            if rows.stop - top > _MOST_COPIED:
                QGuiApplication.clipboard().setText("Too many rows to copy: use Export.")
                return
            cells = tuple(list(map(unrounded, c[rows])) for c in sheet.columns[columns])
            part = Sheet("", sheet.header[columns], cells)
            text = as_text(part, "\t", self._preferences.export.decimal)
            whole = part.row_count == sheet.row_count > 1
            QGuiApplication.clipboard().setText(
                text if whole else text.partition("\n")[2].rstrip("\n")
            )
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.rows.editable:
            self.deleted.emit(
                {row for p in parts for row in self.rows.order[p.top() : p.bottom() + 1]}
            )
        else:
            super().keyPressEvent(event)
