"""The plate on screen: it paints a `PlateDrawing`, and lets wells be chosen."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from curvefit_app.gui.widgets.basics import as_tip, named
from curvefit_app.gui.widgets.theme import ink
from curvefit_app.presentation.plate import PlateDrawing, WellMark, abbreviated
from curvefit_app.project.plate.exclusion import block
from curvefit_app.tables.plates.wells import ROW_LETTERS, SHAPES, Well

Key, Modifier = Qt.Key, Qt.KeyboardModifier
_STEPS = {Key.Key_Up: (-1, 0), Key.Key_Down: (1, 0), Key.Key_Left: (0, -1), Key.Key_Right: (0, 1)}
_MARGIN = 18  # pixels, for the letters and the numbers
_LARGEST, _LABELLED = 64, 21  # pixels from well to well
_CENTRE = Qt.AlignmentFlag.AlignCenter


class WellGrid(QWidget):
    chosen = Signal()  # by the user
    clicked = Signal()  # the mouse has let go of the wells
    toggled = Signal()  # Space: exclude or restore them

    def __init__(self) -> None:
        super().__init__()
        named(self, "plate", "Plate")
        self.drawing = PlateDrawing(SHAPES[0], {})
        self.selection: set[Well] = set()
        self.anchor = self._cursor = Well(0, 0)  # where the block began, and its far corner
        self._kept: set[Well] = set()  # chosen before this block, with Ctrl
        self._whole_lines = False, False  # whether the block spans all rows, and all columns
        self.is_faded = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setMinimumHeight(110)

    def show_drawing(self, drawing: PlateDrawing) -> None:
        reshaped, self.drawing, self.is_faded = drawing.shape != self.drawing.shape, drawing, False
        if reshaped:
            self.anchor = self._cursor = Well(0, 0)
            self.updateGeometry()
        self.update()

    def show_selection(self, wells: set[Well]) -> None:
        if wells != self.selection:
            self.selection = wells
            self.anchor = self._cursor = min(wells, default=self._cursor)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(280, self.heightForWidth(280))

    def heightForWidth(self, width: int) -> int:
        rows, columns = self.drawing.shape
        return round(_MARGIN + 2 + rows * min(_LARGEST, (width - _MARGIN - 2) / columns))

    @property
    def _pitch(self) -> float:
        rows, columns = self.drawing.shape
        width, height = self.width() - _MARGIN - 2, self.height() - _MARGIN - 2
        return max(1.0, min(_LARGEST, width / columns, height / rows))

    def box_of(self, well: Well) -> QRectF:
        pitch = self._pitch
        return QRectF(_MARGIN + well.column * pitch, _MARGIN + well.row * pitch, pitch, pitch)

    def _nearest(self, at: QPointF) -> Well:
        row, column = (int((value - _MARGIN) // self._pitch) for value in (at.y(), at.x()))
        return self._inside(row, column)

    def _inside(self, row: int, column: int) -> Well:
        rows, columns = self.drawing.shape
        return Well(min(max(row, 0), rows - 1), min(max(column, 0), columns - 1))

    def _extend_to(self, well: Well) -> None:
        self._cursor, first, last = well, self.anchor, well
        # A whole row or column goes only as far as the plate was read.
        all_rows, all_columns = self._whole_lines
        rows, columns = zip(*(self.drawing.wells or [well]), strict=True)
        if all_rows:
            first, last = first._replace(row=min(rows)), last._replace(row=max(rows))
        if all_columns:
            first, last = first._replace(column=min(columns)), last._replace(column=max(columns))
        # A well with no reading keeps its place, or the rest of a series would move up by one.
        wells = self._kept | set(block(first, last))
        mark = self.drawing.wells.get(well)
        self.setAccessibleDescription(mark.description if mark else well.name)
        self.update()
        if wells != self.selection:
            self.selection = wells
            self.chosen.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, modifiers = event.position(), event.modifiers()
        well = self._nearest(at)
        if event.button() != Qt.MouseButton.LeftButton and well in self.selection:
            return  # the menu is for the wells that are chosen
        self._whole_lines = at.y() < _MARGIN, at.x() < _MARGIN
        self._kept = set(self.selection) if modifiers & Modifier.ControlModifier else set()
        if not modifiers & Modifier.ShiftModifier:
            self.anchor = well
        self._extend_to(well)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._extend_to(self._nearest(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Key(event.key())):
            well = self._inside(self._cursor.row + step[0], self._cursor.column + step[1])
            if not event.modifiers() & Modifier.ShiftModifier:
                self.anchor, self._kept, self._whole_lines = well, set(), (False, False)
            self._extend_to(well)
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.anchor, self._whole_lines = Well(0, 0), (True, True)
            self._extend_to(self.anchor)
        elif event.key() == Key.Key_Space:
            if not self.selection:
                self._extend_to(self._cursor)
            self.toggled.emit()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            at = QPointF(event.pos())
            mark = self.drawing.wells.get(well := self._nearest(at))
            text = mark.description if mark and self.box_of(well).contains(at) else ""
            QToolTip.showText(event.globalPos(), as_tip(text), self, self.box_of(well).toRect())
            return True
        return super().event(event)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_margins(painter)
            chosen = ink("accent", 0.55)
            for well in self.selection:
                painter.fillRect(self.box_of(well), chosen)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.45 if self.is_faded else 1.0)
            font = painter.font()
            font.setPixelSize(max(8, min(13, round(self._pitch / 3.2))))
            painter.setFont(font)
            for well, mark in self.drawing.wells.items():
                self._paint_well(painter, self.box_of(well), mark, well in self.selection)
            self._outline_selection(painter)
            if self.hasFocus():
                painter.setPen(QPen(ink("text"), 1, Qt.PenStyle.DotLine))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.box_of(self._cursor))

    def _outline_selection(self, painter: QPainter) -> None:
        """A tint alone is lost among small blue wells."""
        painter.setPen(QPen(ink("text"), 1.6))
        for well in self.selection:
            box = self.box_of(well)
            corners = box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()
            for side, (down, right) in enumerate(((-1, 0), (0, 1), (1, 0), (0, -1))):
                if Well(well.row + down, well.column + right) not in self.selection:
                    painter.drawLine(corners[side], corners[(side + 1) % 4])

    def _paint_margins(self, painter: QPainter) -> None:
        (rows, columns), pitch = self.drawing.shape, self._pitch
        font = painter.font()
        font.setPixelSize(11 if pitch >= _LABELLED else 9)
        painter.setFont(font)
        painter.setPen(ink("muted"))
        every = 1 if pitch >= 12 else 4
        for row in range(0, rows, every):
            middle = self.box_of(Well(row, 0)).center().y()
            painter.drawText(QRectF(0, middle - 8, _MARGIN, 16), _CENTRE, ROW_LETTERS[row])
        for column in range(0, columns, every):
            middle = self.box_of(Well(0, column)).center().x()
            painter.drawText(QRectF(middle - 12, 0, 24, _MARGIN), _CENTRE, str(column + 1))

    def _paint_well(self, painter: QPainter, box: QRectF, mark: WellMark, chosen: bool) -> None:
        pitch = box.width()
        gap = max(0.5, pitch / (11 if chosen else 24))
        box = box.adjusted(gap, gap, -gap, -gap)
        fill = QColor(mark.fill) if mark.fill and not mark.excluded else ink("base")
        painter.setBrush(fill)
        painter.setPen(QPen(ink("faded"), 0.7))
        painter.drawRoundedRect(box, pitch / 3.5, pitch / 3.5)
        if mark.label and pitch >= _LABELLED:
            is_dark = mark.is_dark if mark.fill else None
            painter.setPen(ink("muted") if mark.excluded else ink("text", dark=is_dark))
            label, metrics = mark.label, painter.fontMetrics()
            if metrics.horizontalAdvance(label) > pitch - 1:
                label = metrics.elidedText(
                    abbreviated(label), Qt.TextElideMode.ElideRight, int(pitch)
                )
            painter.drawText(box, _CENTRE | Qt.TextFlag.TextDontClip, label)
        if mark.excluded:
            inner = box.adjusted(pitch / 6, pitch / 6, -pitch / 6, -pitch / 6)
            painter.setPen(QPen(ink("mark"), 1.5))
            painter.drawLine(inner.topLeft(), inner.bottomRight())
            painter.drawLine(inner.topRight(), inner.bottomLeft())
