"""A sheet of results on screen."""

from collections.abc import Collection
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent

from curvefit_app.export.csv_file import as_text
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.widgets.basics import named
from curvefit_app.gui.widgets.fast_table import Cell, FastTable, FastTableModel, Index, Role
from curvefit_app.presentation.rounding import RoundedNumber, unrounded
from curvefit_app.presentation.sheet import Sheet, brief

_DIGITS = {"Value": 7, "Std. error": 4, "t": 4, "p": 3}
_EMPTY = Sheet("", (), ((),))
_MOST_MEASURED, _MARGINS = 400, 13  # rows; pixels
_SHORTEST_NOTE = 120  # pixels
_MOST_COPIED = 20_000  # rows; Export writes any number


class SheetModel(FastTableModel):
    edited = Signal(int, int, str)

    def __init__(self) -> None:
        super().__init__()
        self.sheet = _EMPTY
        self.editable: Collection[int] = ()

    def cells(self, rows: range, column: int) -> list[Cell]:
        title, flagged = self.titles[column], self.sheet.flagged
        digits = _DIGITS.get(title, 3 if title.endswith("%") else 5)
        colour = "accent" if column in self.editable else "text"
        return [
            Cell(
                brief(cell, digits)[:400],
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
        if self.titles[column] != "Status":
            return self.exact_text(row, column)
        places = [self.titles.index(t) for t in ("Status", "Each", "Note") if t in self.titles]
        return "\n".join(filter(None, (self.exact_text(row, place) for place in places)))

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() in self.editable else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.exact_text(index.row(), index.column()):
            self.edited.emit(index.row(), index.column(), value)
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

    def show_sheet(self, sheet: Sheet | None) -> None:
        sheet = self.rows.sheet = sheet or _EMPTY
        is_editing = self.state() == self.State.EditingState
        row, column = self.currentIndex().row(), self.currentIndex().column()
        self.rows.reshape(sheet.header, sheet.row_count)
        # An edit can add a column, as a second reading adds the CV. The cursor stays in its cell.
        if is_editing and not self.currentIndex().isValid():
            self.setCurrentIndex(self.rows.index(row, column))
            self.setFocus()
        self.faded = False
        if self.fits_width:
            self._fit_width()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.fits_width:
            self._fit_width()

    def _fit_width(self) -> None:
        """A note gives way first and a status last. What is cut is whole in its tooltip."""
        model, measure = self.rows, self.fontMetrics().horizontalAdvance
        widths, least = [], {}
        for place, title in enumerate(model.titles):
            cells = model.cells(range(min(model.count, _MOST_MEASURED)), place)
            texts = sorted({cell.text for cell in cells}, key=len)[-3:]
            widths.append(max(map(measure, [title, *texts])) + _MARGINS)
            if any(cell.text and not cell.is_number for cell in cells):
                self.text_columns.add(place)
                least[place] = measure(title) + _MARGINS
            else:
                self.text_columns.discard(place)
                least[place] = max(map(measure, [title[:8], *texts])) + _MARGINS
        excess = sum(widths) - (self.width() - self.verticalScrollBar().sizeHint().width())
        order = {"Note": -1, "Status": 1, "Result": 1}
        for title in ("Note", "Each"):  # the status's tooltip has these too
            if title in model.titles:
                place = model.titles.index(title)
                room = sum(widths[i] - least[i] for i in least if model.titles[i] != "Status")
                is_gone = excess > (widths[place] - _SHORTEST_NOTE if title == "Note" else room)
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
            self.deleted.emit({row for p in parts for row in range(p.top(), p.bottom() + 1)})
        else:
            super().keyPressEvent(event)
