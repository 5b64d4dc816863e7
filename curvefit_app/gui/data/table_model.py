"""The project's table as a grid: a tick box, the data, then fitted values and residuals."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.row_view import among, fitted_at, fitted_suffix, reasons_at
from curvefit_app.analysis.samples import Roles
from curvefit_app.arrays import Indices
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.widgets.fast_table import Cell, FastTableModel, Index, ItemRole
from curvefit_app.presentation.rounding import to_digits
from curvefit_app.presentation.sheet import brief
from curvefit_app.project.columns import name_of
from curvefit_app.project.editing.edits import exclude, set_cells
from curvefit_app.project.roles import REASONS_OF_READ_ROWS, Role
from curvefit_app.setting import used_columns
from curvefit_app.tables.table import Column, ColumnId
from curvefit_app.tables.values.cells import format_cell

_BLANK_SHEET_ROWS = 30
_LONGEST_NUMBER = 12
_DIGIT_SPACE = "\N{FIGURE SPACE}"
_SHOWN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE, _TICKABLE = _SHOWN | Qt.ItemFlag.ItemIsEditable, _SHOWN | Qt.ItemFlag.ItemIsUserCheckable


def shown_cell(column: Column, row: int, colour: str = "text") -> Cell:
    """Text among numbers is marked. A long number is rounded, but never in its whole part."""
    if (text := column.text_at(row)) is not None:
        among_numbers = column.kind != "text"
        return Cell(text[:200], False, colour, "caution" if among_numbers else "")
    text = format_cell(column, row)
    if len(text) > _LONGEST_NUMBER and not column.is_time:
        value = float(column.values[row])
        whole = math.floor(math.log10(abs(value))) + 1
        text = f"{value:.{max(7, whole + 3) if whole < 16 else 7}g}"
    return Cell(text, True, colour)


class TableModel(FastTableModel):
    """A "line" is a place on screen and a "row" a place in the table; they differ once sorted."""

    restyled = Signal(int)  # from this column on, cells look different

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self.table = controller, controller.analysis.table
        self.order: Indices | None = None
        self.suspects: Indices = np.empty(0, np.intp)
        self.has_spare_line = False
        self._outputs: tuple[str, ...] = ()
        self._outcome: Outcome | None = None
        self._roles: Roles | None = None  # None where they follow from x alone
        self.is_outdated = False

    @property
    def first_result(self) -> int:
        return 1 + len(self.table.columns)

    def follow_project(self) -> None:
        analysis = self._controller.analysis
        if analysis.table.row_count != self.table.row_count:
            self.order = None
        edited = analysis.table is not self.table
        self.table, self._outputs = analysis.table, analysis.settings.columns.y
        if edited:
            self._outcome = None
        names = [name_of(self.table, y) for y in self._outputs]
        suffix = fitted_suffix(analysis)
        ends = [f" {name}{suffix}" if len(names) > 1 else suffix for name in names]
        results = [f"{kind}{end}" for end in ends for kind in ("Fitted", "Residual")]
        count = self.table.row_count
        if not analysis.source.name:
            count = max(count + 1, _BLANK_SHEET_ROWS)
        count = max(count, self.table.row_count + self.has_spare_line)
        self.reshape(("Use", *(column.label for column in self.table.columns), *results), count)
        if edited:
            self.dataChanged.emit(self.index(0, 0), self.index(count - 1, len(self.titles) - 1))

    def has_same_rows(self) -> bool:
        """Whether the latest fit uses the rows that the one on show does."""
        shown, latest = self._outcome, self._controller.outcome
        return bool(shown and latest and shown.curves is latest.curves)

    def follow_fit(self) -> None:
        first = self.first_result if self.has_same_rows() else 0
        outcome = self._controller.outcome
        self._outcome = outcome if outcome and outcome.analysis.table is self.table else None
        self.is_outdated = False
        self.restyled.emit(first)
        roles = outcome.samples.roles if outcome and outcome.samples.has_roles else None
        if roles is not self._roles:
            self._roles = roles
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, max(0, self.count - 1))

    def outdate(self) -> None:
        if not self.is_outdated:
            self.is_outdated = True
            self.restyled.emit(self.first_result)

    def rows_at(self, lines: Indices) -> Indices:
        """Lines under the last row stand for the rows that typing there would make."""
        if self.order is None:
            return lines
        return np.where(
            lines < len(self.order), self.order[lines.clip(0, len(self.order) - 1)], lines
        )

    def id_at(self, column: int) -> ColumnId | None:
        """None for the tick boxes and the results."""
        return self.table.columns[column - 1].id if 0 < column < self.first_result else None

    def row_at(self, line: int) -> int:
        return line if self.order is None or line >= len(self.order) else int(self.order[line])

    def row_title(self, row: int) -> str:
        """The role stands beside the number, where it stays in sight as the table scrolls."""
        row, roles = self.row_at(row), self._roles
        if roles is None or len(roles) != self.table.row_count or row >= len(roles):
            return str(row + 1)
        number = str(row + 1).rjust(len(str(self.count)), _DIGIT_SPACE)
        return f"{Role(roles[row]).label}  {number}"

    def widest_row_title(self) -> str:
        return f"{'' if self._roles is None else 'unknown  '}{self.count:02}"

    def sizing_text(self, column: int) -> str:
        if column < self.first_result:
            return "00000" if column else ""
        is_residual = (column - self.first_result) % 2
        return "-0.0000" if is_residual else "0.00000"

    def title_colour(self, column: int) -> str:
        used = self.id_at(column) in used_columns(self._controller.analysis.settings)
        return "accent" if used else "muted"

    def cells(self, rows: range, column: int) -> list[Cell]:
        real = self.rows_at(np.arange(rows.start, min(rows.stop, self.table.row_count)))
        return self._cells(real, column) + [Cell("")] * (len(rows) - len(real))

    def _cells(self, rows: Indices, column: int) -> list[Cell]:
        outcome, excluded = self._outcome, among(rows, self._controller.analysis.excluded.rows)
        if column == 0:
            return [Cell("", tick=not out) for out in excluded]
        if column < self.first_result:
            own = self.table.columns[column - 1]
            reasons = reasons_at(outcome, rows, own.id) if outcome else excluded
            return [
                shown_cell(own, row, "faded" if why and why not in REASONS_OF_READ_ROWS else "text")
                for row, why in zip(rows.tolist(), reasons, strict=True)
            ]
        is_residual = (column - self.first_result) % 2
        suspect = among(rows, self.suspects) & bool(is_residual)
        return [
            Cell(
                to_digits(value, 3 if is_residual else 5),
                True,
                "faded" if out or self.is_outdated else "muted",
                "caution" if odd else "",
            )
            for value, out, odd in zip(
                self.results(rows, column).tolist(), excluded, suspect.tolist(), strict=True
            )
        ]

    def results(self, rows: Indices, column: int) -> Any:
        output, which = divmod(column - self.first_result, 2)
        if self._outcome is None or self._outcome.analysis.settings.columns.y != self._outputs:
            return np.full(len(rows), np.nan)
        return fitted_at(self._outcome, self._outputs[output], rows)[which]

    def exact_text(self, row: int, column: int) -> str:
        if (row := self.row_at(row)) >= self.table.row_count or column == 0:
            return ""
        if column < self.first_result:
            return format_cell(self.table.columns[column - 1], row)
        return brief(float(self.results(np.array([row]), column)[0]), 15)

    def tip(self, row: int, column: int) -> str:
        rows = np.array([self.row_at(row)])
        if self._outcome and (reason := reasons_at(self._outcome, rows, self.id_at(column))[0]):
            return f"Left out: {reason}."
        if column >= self.first_result and among(rows, self.suspects)[0]:
            return "Suspect: further from the curve than the scatter explains. It is still used."
        return self.exact_text(row, column) if column else "Untick to leave the row out of the fit."

    def flags(self, index: Index) -> Qt.ItemFlag:
        column = index.column()
        return _TICKABLE if column == 0 else _EDITABLE if column < self.first_result else _SHOWN

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        row, column = self.row_at(index.row()), index.column()
        if role == ItemRole.CheckStateRole and column == 0 and row < self.table.row_count:
            out = Qt.CheckState(value) != Qt.CheckState.Checked
            self._controller.edit("Exclude or restore", lambda a: exclude(a, np.array([row]), out))
        elif role == ItemRole.EditRole and str(value) != self.exact_text(index.row(), column):
            self._controller.edit_rows(
                "Edit a cell", lambda a: set_cells(a, [row], column - 1, [[str(value)]])
            )
        return True
