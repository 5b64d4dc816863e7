"""A graph's legend: in rows above the axes, as in the figure, or in a column where it was put."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPoint, QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from curvefit_app.gui.plot.lettering import advance, elided, paint_line
from curvefit_app.gui.plot.movable import Movable
from curvefit_app.gui.plot.painting import paint_symbol, qt_pen
from curvefit_app.gui.widgets.theme import ink, is_dark
from curvefit_app.presentation.plot.marks import LegendEntry, shortened
from curvefit_app.presentation.plot.scripts import TextRun
from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.view import Spot

_SAMPLE = 44  # pixels for an entry's line and marker
_PAD = 4
_GAP = 8  # between the entries of a row


class _Cell(NamedTuple):
    entry: LegendEntry
    line: list[TextRun]
    box: QRect


class Legend(Movable):
    """With `stacked`, each entry has a row to itself, as equations need."""

    def __init__(self, graph: QWidget, stacked: bool = False) -> None:
        super().__init__(graph)
        self.entries: Sequence[LegendEntry] = ()
        self.at: Spot | None = None
        self.faded = False
        self.cells: list[_Cell] = []
        self._stacked, self._most_width = stacked, 0
        self._laid_out: object = None
        self.let_be_edited(False)
        self.hide()

    def let_be_edited(self, editable: bool) -> None:
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not editable)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if editable else Qt.FocusPolicy.NoFocus)

    @property
    def _step(self) -> int:
        return self.fontMetrics().height() + 2

    def arrange(self, room: QRect, above: QRect) -> int:
        """Returns the height that it takes of the space `above` the axes."""
        self.room = room
        self.setVisible(bool(self.entries))
        if not self.entries:
            return 0
        if self.at or self.is_dragged:
            self._lay_out(None, room.width())
            self.rest_at(self.at or (0, 0))
            return 0
        self._lay_out(max(1, above.height() // self._step), above.width())
        self.move(max(above.left(), min(room.left(), above.right() - self.width())), above.top())
        return self.height()

    def _lay_out(self, rows: int | None, width: int) -> None:
        """In at most so many rows, or with None in a column."""
        if (wanted := (self.entries, rows or self.room.size(), width)) == self._laid_out:
            return
        self._laid_out, self._most_width = wanted, width
        if rows is None or self._stacked:
            most = len(self.entries) if rows else max(2, self.room.height() // self._step)
            entries = shortened(self.entries, most)
            self.cells = [self._cell(entry, 0, i) for i, entry in enumerate(entries)]
        else:
            self.cells = self._in_rows(rows)
        self.resize(1 + max(c.box.right() for c in self.cells), 1 + self.cells[-1].box.bottom())
        self.update()

    def _cell(self, entry: LegendEntry, left: int, row: int) -> _Cell:
        indent = _indent(entry)
        line = elided(entry.text, entry.is_typed, self.font(), self._most_width - indent - _PAD)
        width = indent + math.ceil(advance(line, self.font())) + _PAD
        return _Cell(entry, line, QRect(left, row * self._step, width, self._step))

    def _in_rows(self, rows: int) -> list[_Cell]:
        cells: list[_Cell] = []
        left = row = 0
        for entry in self.entries:
            cell = self._cell(entry, left, row)
            if left and cell.box.right() > self._most_width:
                if row == rows - 1:
                    return self._with_the_rest_counted(cells, row)
                row += 1
                cell = self._cell(entry, 0, row)
            cells.append(cell)
            left = cell.box.right() + _GAP
        return cells

    def _with_the_rest_counted(self, cells: list[_Cell], row: int) -> list[_Cell]:
        while True:
            shares_row = bool(cells) and cells[-1].box.top() == row * self._step
            left = cells[-1].box.right() + _GAP if shares_row else 0
            rest = self._cell(
                LegendEntry(f"and {len(self.entries) - len(cells):,} more"), left, row
            )
            if not shares_row or rest.box.right() <= self._most_width:
                return [*cells, rest]
            cells = cells[:-1]

    def curve_at(self, point: QPoint) -> CurveKey | None:
        return next((cell.entry.curve for cell in self.cells if cell.box.contains(point)), None)

    def pick_up(self, grip: QPoint) -> QPoint:
        if self.at:
            return grip
        self._lay_out(None, self.room.width())
        return QPoint(min(grip.x(), self.width() // 2), self._step // 2)

    def spot(self) -> Spot | None:
        """None if it was let go with its first entry above the axes."""
        return None if self.y() + self._step < self.room.top() else super().spot()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            dark = is_dark()
            painter.fillRect(self.rect(), ink("base", 0.8))
            painter.setOpacity(0.35 if self.faded else 1)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for entry, line, box in self.cells:
                middle = box.top() + box.height() / 2
                end = box.left() + _indent(entry)
                sample = QLineF(box.left() + _PAD, middle, end - _PAD, middle)
                if entry.pen:
                    painter.setPen(qt_pen(entry.pen, dark))
                    painter.drawLine(sample)
                if entry.symbol:
                    paint_symbol(painter, entry.symbol, sample.center(), dark)
                painter.setPen(ink("text"))
                paint_line(painter, end, middle, line)
            self.paint_focus(painter)


def _indent(entry: LegendEntry) -> int:
    if entry.pen and not (entry.pen.dash or entry.symbol):
        return _SAMPLE // 2  # a plain line shows only its colour
    return _SAMPLE if entry.pen or entry.symbol else _PAD
