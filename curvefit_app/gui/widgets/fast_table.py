"""A table view whose cost depends on the cells in sight and not on the rows that it has."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRect,
    Qt,
    QTimer,
)
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QHeaderView, QTableView

from curvefit_app.gui.widgets.basics import as_tip, named
from curvefit_app.gui.widgets.theme import ink, is_dark

Index = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole

_LEFT, _RIGHT = (
    (side | Qt.AlignmentFlag.AlignVCenter).value | Qt.TextFlag.TextSingleLine.value
    for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_PAD = 5
_MOST_RESIZED = 2_000  # rows
_ROOT = QModelIndex()


class Cell(NamedTuple):
    text: str
    is_number: bool = False
    colour: str = "text"
    ground: str = ""
    tick: bool | None = None


class FastTableModel(QAbstractTableModel):
    """A subclass sets its shape with `reshape`, and gives `cells` and `exact_text`."""

    def __init__(self) -> None:
        super().__init__()
        self.titles: tuple[str, ...] = ()
        self.count = 0

    def cells(self, rows: range, column: int) -> Sequence[Cell]:
        raise NotImplementedError

    def exact_text(self, row: int, column: int) -> str:
        """What an editor or a tooltip holds."""
        raise NotImplementedError

    def tip(self, row: int, column: int) -> str:
        return self.exact_text(row, column)

    def row_title(self, row: int) -> str:
        return str(row + 1)

    def widest_row_title(self) -> str:
        return f"{self.count:02}"

    def sizing_text(self, column: int) -> str:
        """What a column should have room for, even while it is empty."""
        return "00"

    def shown_title(self, column: int) -> str:
        return self.titles[column]

    def title_colour(self, column: int) -> str:
        return "muted"

    def reshape(self, titles: tuple[str, ...], count: int) -> None:
        if (titles, count) != (self.titles, self.count):
            self.beginResetModel()
            self.titles, self.count = titles, count
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == ItemRole.DisplayRole and orientation == Qt.Orientation.Vertical:
            return self.row_title(section) if 0 <= section < self.count else None
        if (
            role in (ItemRole.DisplayRole, ItemRole.ToolTipRole)
            and orientation != Qt.Orientation.Vertical
        ):
            title = self.titles[section] if 0 <= section < len(self.titles) else ""
            return title if role == ItemRole.DisplayRole else as_tip(title)
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        row, column = index.row(), index.column()
        if not (0 <= row < self.count and 0 <= column < len(self.titles)):
            return None
        if role == ItemRole.EditRole:
            return self.exact_text(row, column)
        if role == ItemRole.ToolTipRole:
            return as_tip(self.tip(row, column))
        if role in (ItemRole.DisplayRole, ItemRole.CheckStateRole):
            cell = self.cells(range(row, row + 1), column)[0]
            if role == ItemRole.DisplayRole:
                return cell.text
            if cell.tick is not None:
                return Qt.CheckState.Checked if cell.tick else Qt.CheckState.Unchecked
        return None


class _Header(QHeaderView):
    """Qt's own header asks whether each section is wholly selected, which takes seconds."""

    def __init__(self, orientation: Qt.Orientation, table: "FastTable") -> None:
        super().__init__(orientation, table, sectionsClickable=True)
        self._table, self._across = table, orientation == Qt.Orientation.Horizontal

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        model, inner = self._table.source, rect.adjusted(_PAD, 0, -_PAD, 0)
        painter.fillRect(rect, self.palette().window())
        if self._across:
            title = self.fontMetrics().elidedText(
                model.shown_title(section), Qt.TextElideMode.ElideRight, inner.width() + 1
            )
            painter.setPen(ink(model.title_colour(section)))
            painter.drawText(inner, _LEFT if section in self._table.text_columns else _RIGHT, title)
        else:
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(inner, _RIGHT, model.row_title(section))


class FastTable(QTableView):
    """Cells are painted a column at a time, as Qt's delegate makes nine slow calls a cell."""

    def __init__(self, source: FastTableModel) -> None:
        super().__init__()
        self.setTabKeyNavigation(False)
        self.source, self.faded = source, False
        self._sized_for: tuple[str, ...] = ()
        self._sized_rows = 0
        self.text_columns: set[int] = set()
        """The columns of text, whose titles stand to the left."""
        source.setParent(self)
        self.setHorizontalHeader(_Header(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(_Header(Qt.Orientation.Vertical, self))
        self.setModel(source)
        self.setFrameShape(self.Shape.NoFrame)
        for corner in self.findChildren(QAbstractButton):  # a click on it selects everything
            named(corner, "select_all", "Select all").setStyleSheet(
                "border: none; background: transparent"
            )
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        height = self.fontMetrics().height() + 6
        self.horizontalHeader().setFixedHeight(height + 2)
        self.horizontalHeader().setMinimumSectionSize(24)
        self.verticalHeader().setMinimumSectionSize(height)
        self.verticalHeader().setDefaultSectionSize(height)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        source.modelReset.connect(self._size_columns)
        source.headerDataChanged.connect(self._size_row_titles)

    def set_faded(self, faded: bool) -> None:
        if faded != self.faded:
            self.faded = faded
            self.viewport().update()

    def _size_row_titles(self) -> None:
        width = self.fontMetrics().horizontalAdvance(self.source.widest_row_title())
        self.verticalHeader().setFixedWidth(width + 2 * _PAD + 2)

    def _size_columns(self) -> None:
        model, measure = self.source, self.fontMetrics().horizontalAdvance
        self._size_row_titles()
        # Added files bring more curves, and longer names for them.
        has_grown, self._sized_rows = self._sized_rows < model.count <= _MOST_RESIZED, model.count
        if model.titles != self._sized_for or 0 < model.count <= 30 or has_grown:
            is_new, self._sized_for = model.titles != self._sized_for, model.titles
            rows = range(min(model.count, 1 + 600 // (len(model.titles) or 1), 30))
            for column, title in enumerate(model.titles):
                cells = model.cells(rows, column)
                if any(c.text for c in cells) and not any(c.is_number for c in cells):
                    self.text_columns.add(column)
                else:
                    self.text_columns.discard(column)
                least = measure(model.sizing_text(column))
                widest = max(least, measure(title), *(measure(cell.text) for cell in cells))
                width = min(widest, 420 if column == len(model.titles) - 1 else 260) + 2 * _PAD + 3
                self.setColumnWidth(
                    column, width if is_new else max(width, self.columnWidth(column))
                )
            self._narrow_widest_text()

    def natural_width(self) -> int:
        bar = self.verticalScrollBar().sizeHint().width()
        return self.verticalHeader().width() + self.horizontalHeader().length() + bar + 4

    def _narrow_widest_text(self) -> None:
        """Narrow the widest column of text, if that alone brings every column into sight."""
        wide = max(self.text_columns, key=self.columnWidth, default=0)
        room = self.width() - self.verticalScrollBar().sizeHint().width()
        width = self.columnWidth(wide) - (self.horizontalHeader().length() - room)
        if (
            self.text_columns
            and self.verticalHeader().isHidden()
            and 120 < width < self.columnWidth(wide)
        ):
            self.setColumnWidth(wide, width)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, model = event.rect(), self.source
        top, left = self.rowAt(area.top()), self.columnAt(area.left())
        if top < 0 or left < 0:
            return
        rows = range(top, self.rowAt(area.bottom()) + 1 or model.count)
        columns = range(left, self.columnAt(area.right()) + 1 or len(model.titles))
        y, height, dark = self.rowViewportPosition(top), self.rowHeight(top), is_dark()
        with QPainter(self.viewport()) as painter:
            right = self.columnViewportPosition(columns[-1]) + self.columnWidth(columns[-1])
            rule = ink("rule", dark=dark)
            for i in range(1, len(rows) + 1):
                painter.fillRect(0, y + i * height - 1, right, 1, rule)
            for column in columns:
                box = QRect(
                    self.columnViewportPosition(column), y, self.columnWidth(column), height
                )
                self._paint_column(painter, rows, column, box, dark)
            if self.hasFocus() and self.currentIndex().isValid():
                painter.setPen(ink("accent", dark=dark))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(0, 0, 0, -1))

    def _paint_column(
        self, painter: QPainter, rows: range, column: int, box: QRect, dark: bool
    ) -> None:
        chosen = [
            range(part.top(), part.bottom() + 1)
            for part in self.selected_parts()
            if part.left() <= column <= part.right()
        ]
        x, y, width, height = box.x(), box.y(), box.width(), box.height()
        metrics, room, pen = self.fontMetrics(), width - 2 * _PAD, ""
        digit = metrics.horizontalAdvance("0")
        is_name = self.source.titles[column] == "Curve"  # all may start with their file's
        cut = Qt.TextElideMode.ElideMiddle if is_name else Qt.TextElideMode.ElideRight
        for row, cell in zip(rows, self.source.cells(rows, column), strict=True):
            ground = "selection" if any(row in part for part in chosen) else cell.ground
            if ground:
                painter.fillRect(x, y, width, height - 1, ink(ground, dark=dark))
            colour = "faded" if self.faded else cell.colour
            if (colour := "muted" if colour == "faded" and ground else colour) != pen:
                painter.setPen(ink(pen := colour, dark=dark))
            if cell.tick is not None:
                _paint_tick(painter, x + width // 2, y + height // 2, cell.tick)
            elif text := cell.text:
                if not cell.is_number:
                    text = metrics.elidedText(text, cut, room + 1)
                elif (
                    len(text) * digit > room and (needed := metrics.horizontalAdvance(text)) > room
                ):
                    self._widen(column, needed + 2 * _PAD)  # a number cut short reads as another
                painter.drawText(
                    x + _PAD, y, room, height, _RIGHT if cell.is_number else _LEFT, text
                )
            y += height

    def _widen(self, column: int, width: int) -> None:
        QTimer.singleShot(
            0, self, lambda: self.setColumnWidth(column, max(width, self.columnWidth(column)))
        )

    def selected_parts(self) -> list[Any]:
        """The selection as ranges; listing its cells would take seconds."""
        selection = self.selectionModel().selection()
        return [selection.at(i) for i in range(selection.count())]


def _paint_tick(painter: QPainter, x: int, y: int, ticked: bool) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(x + 0.5, y - 0.5)
    painter.setPen(ink("faded"))
    painter.drawRoundedRect(-6, -6, 12, 12, 2.5, 2.5)
    if ticked:
        painter.setPen(QPen(ink("accent"), 1.8))
        painter.drawPolyline([QPointF(-3.2, 0), QPointF(-1, 2.6), QPointF(3.4, -3)])
    painter.restore()
