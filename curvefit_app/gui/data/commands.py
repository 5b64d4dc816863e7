"""What can be done to the table, for the Data menu, a right click and the keys."""

import csv
import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QHeaderView, QMenu

from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.export.csv_file import as_text, without_guard
from curvefit_app.fitting.formula import Name, parse, render
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.data.table_view import DataTable
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.treat_menu import TreatMenu
from curvefit_app.gui.widgets.basics import action, context_menu
from curvefit_app.gui.widgets.prompts import ask_texts
from curvefit_app.gui.workers import Runner
from curvefit_app.presentation.sheet import Cells, Sheet
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing import edits
from curvefit_app.project.editing.choices import numeric_columns, with_axis, with_group
from curvefit_app.project.editing.computed import add_computed, check_new_name
from curvefit_app.project.exclusions import Exclusions, checked_reason
from curvefit_app.tables.table import ColumnId
from curvefit_app.tables.values.cells import format_cell

_NO_ROWS = "Select one or more rows of the table first."


class TableCommands(QObject):
    def __init__(
        self,
        controller: Controller,
        table: DataTable,
        preferences: Preferences,
        paste_as_table: Callable[[], None],
    ) -> None:
        super().__init__(table)
        self._controller, self._table, self._model = controller, table, table.rows
        self._preferences, self._paste_as_table = preferences, paste_as_table
        self._copier = Runner(controller.workers, "edit", "Copying")
        edit = controller.edit_rows

        def make(name: str, label: str, run: Callable[[], object]) -> QAction:
            return action(self, name, label, "", run)

        self._uses = [
            make("use_as_x", "Use as x", partial(self._use_as_axis, "x")),
            make("use_as_y", "Use as y", partial(self._use_as_axis, "y")),
            make("use_as_group", "Use as Group", self._use_as_group),
        ]
        self.groups = [
            [
                make("toggle_rows", "Exclude or restore\tSpace", self.toggle),
                make("exclude_with_reason", "Exclude with a reason…", self._explain),
                make("restore_all", "Restore every row", self._restore_all),
            ],
            [
                make("copy_cells", "Copy cells\tCtrl+C", self.copy),
                make("paste_cells", "Paste cells\tCtrl+V", self.paste),
                make("clear_cells", "Clear cells\tDel", self.clear),
            ],
            [
                make("insert_row", "Insert a row above", self._insert_row),
                make("add_row", "Add a row at the end", self._add_row),
                make("remove_rows", "Remove rows", self._remove_rows),
            ],
            [
                make("add_column", "Add a column", lambda: edit("Add a column", edits.add_column)),
                make("add_computed", "Add a computed column…", self._add_computed),
                make(
                    "add_weights",
                    "Add a column of weights",
                    lambda: edit("Add weights", edits.add_weight_column),
                ),
                make("rename_column", "Rename the column…", self._rename),
                make("remove_columns", "Remove columns", self._remove_columns),
            ],
            [
                make("sort_rising", "Sort rising", lambda: self._sort(False)),
                make("sort_falling", "Sort falling", lambda: self._sort(True)),
                make("sort_none", "Original order", lambda: table.sort_by(None)),
            ],
        ]
        table.pressed_key.connect(lambda name: getattr(self, name)())
        table.horizontalHeader().sectionDoubleClicked.connect(lambda: self._rename())
        for widget in (table, table.horizontalHeader(), table.verticalHeader()):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(lambda at, w=widget: self._pop_up(w, at))

    def fill(self, menu: QMenu, uses_first: bool = False) -> None:
        for group in [self._uses, *self.groups] if uses_first else [*self.groups, self._uses]:
            menu.addActions(group)
            if group is self.groups[0]:
                menu.addMenu(TreatMenu(self._controller, menu))
            menu.addSeparator()

    def _pop_up(self, widget: DataTable | QHeaderView, at: QPoint) -> None:
        table = self._table
        if (
            widget is table.horizontalHeader()
            and table.columnAt(at.x()) not in self._whole_columns()
        ):
            table.selectColumn(table.columnAt(at.x()))
        elif widget is table.verticalHeader() and table.rowAt(at.y()) not in table.selected_lines():
            table.selectRow(table.rowAt(at.y()))
        menu = context_menu(table)
        self.fill(menu, uses_first=widget is table.horizontalHeader())
        menu.popup(widget.viewport().mapToGlobal(at))

    def _whole_columns(self) -> list[int]:
        whole = all(part.height() == self._model.count for part in self._table.selected_parts())
        return self._table.selected_columns() if whole and self._table.selected_parts() else []

    def _rows(self) -> Indices:
        return self._model.rows_at(self._table.selected_lines())

    def _places(self) -> list[int]:
        """The selected columns of data, as places in the table."""
        return [c - 1 for c in self._table.selected_columns() if 0 < c < self._model.first_result]

    def _with_rows(self, text: str, change: Callable[[Analysis, Indices], Analysis]) -> None:
        if len(rows := self._rows()):
            self._controller.edit_rows(text, lambda analysis: change(analysis, rows))
        else:
            self._controller.report(CurvefitError(_NO_ROWS))

    def _with_columns(self, then: Callable[[list[int]], object]) -> None:
        if places := self._places():
            then(places)
        else:
            self._controller.report(CurvefitError("Select a column of data first."))

    def _use_as_axis(self, axis: str) -> None:
        def use(places: list[int]) -> None:
            columns = [self._model.table.columns[place] for place in places]
            if ids := tuple(column.id for column in columns if column.kind != "text"):
                self._controller.edit(f"Choose {axis}", lambda a: with_axis(a, axis, ids))
            else:
                fault = f"{columns[0].name} holds no numbers, so it cannot be {axis}."
                self._controller.report(CurvefitError(fault))

        self._with_columns(use)

    def _use_as_group(self) -> None:
        def use(places: list[int]) -> None:
            id = self._model.table.columns[places[0]].id
            self._controller.edit("Group", lambda analysis: with_group(analysis, id))

        self._with_columns(use)

    def _selected_column(self) -> ColumnId | None:
        """A selection within one of several y columns means those readings, not their rows."""
        columns = self._table.selected_columns()
        column = self._model.id_at(columns[0]) if len(columns) == 1 else None
        y = self._controller.analysis.settings.columns.y
        return column if len(y) > 1 and column in y else None

    def toggle(self) -> None:
        column = self._selected_column()
        self._with_rows("Exclude or restore", partial(edits.exclude, column=column))

    def _explain(self) -> None:
        column, rows = self._selected_column(), self._rows()

        def exclude(text: str) -> None:
            reason = checked_reason(text)

            def change(analysis: Analysis) -> Analysis:
                excluded = edits.exclude(analysis, rows, True, column).excluded
                return replace(analysis, excluded=excluded.with_reason(rows, reason, column or ""))

            self._controller.edit_rows("Exclude with a reason", change)

        if not len(rows):
            self._controller.report(CurvefitError(_NO_ROWS))
            return
        given = self._controller.analysis.excluded.explained([column or ""])
        earlier = next((text for text, own in given if rows[0] in own), "")
        hint = "The report gives it beside these rows."
        ask_texts(self._table, "Exclude with a reason", {"Reason": earlier}, exclude, hint)

    def _restore_all(self) -> None:
        if self._controller.analysis.excluded:
            self._controller.edit("Restore every row", lambda a: replace(a, excluded=Exclusions()))

    def delete(self) -> None:
        """Whole rows are excluded, as on the plot; other cells are emptied."""
        if 0 in self._table.selected_columns():  # the ticks, which only a whole row includes
            self.toggle()
        else:
            self.clear()

    def clear(self) -> None:
        # Ranges are cleared one by one, so that no unselected cell between them is emptied.
        model, blocks = self._model, []
        for part in self._table.selected_parts():
            lines = np.arange(part.top(), min(part.bottom() + 1, model.table.row_count))
            places = range(max(part.left(), 1) - 1, min(part.right(), model.first_result - 1))
            if len(lines) and places:
                blocks.append((model.rows_at(lines), places))

        def change(analysis: Analysis) -> Analysis:
            for rows, places in blocks:
                analysis = edits.clear_cells(analysis, rows, places)
            return analysis

        self._controller.edit_rows("Clear cells", change)

    def copy(self) -> None:
        model, table, rows = self._model, self._model.table, self._rows()
        columns = [column for column in self._table.selected_columns() if column]
        titles, titled = tuple(model.titles[c] for c in columns), bool(self._whole_columns())
        first_result, decimal = model.first_result, self._preferences.export.decimal

        def cells(place: int) -> Cells:
            if place >= first_result:
                return np.asarray(model.results(rows, place))
            column = table.columns[place - 1]
            if column.codes is None and column.kind == "number":
                return column.values[rows]
            plain = not column.is_time
            return [
                (column.text_at(row) or float(column.values[row]))
                if plain
                else format_cell(column, row)
                for row in rows.tolist()
            ]

        def text() -> str:
            header = titles if titled else ("",) * len(titles)
            whole = as_text(Sheet("", header, tuple(map(cells, columns))), "\t", decimal)
            return whole if titled else whole.partition("\n")[2]

        if columns and len(rows):
            clipboard = QGuiApplication.clipboard()
            self._copier.submit(text, clipboard.setText, self._controller.report, wait=0.05)

    def paste(self) -> None:
        """At the top left of the selection. Into an empty sheet, it is read as a file would be."""
        parts, current = self._table.selected_parts(), self._table.currentIndex()
        if not self._model.table.row_count or not current.isValid():
            self._paste_as_table()
            return
        top = min((part.top() for part in parts), default=current.row())
        left = max(1, min(self._table.selected_columns())) - 1
        text, rows_at = QGuiApplication.clipboard().text(), self._model.rows_at

        def change(analysis: Analysis) -> Analysis:
            try:
                lines = csv.reader(io.StringIO(text, newline=""), "excel-tab")
                block = [list(map(without_guard, line)) or [""] for line in lines]
            except csv.Error as error:
                raise CurvefitError("The clipboard's text is not a block of cells.") from error
            if not block:
                raise CurvefitError("The clipboard holds no text to paste.")
            rows = rows_at(np.arange(top, top + len(block))).tolist()
            return edits.set_cells(analysis, rows, min(left, len(analysis.table.columns)), block)

        self._controller.edit_rows("Paste cells", change)

    def _insert_row(self) -> None:
        row = min(
            self._model.row_at(max(0, self._table.currentIndex().row())),
            self._model.table.row_count,
        )
        self._controller.edit_rows("Insert a row", lambda a: edits.insert_rows(a, row))

    def _add_row(self) -> None:
        self._table.add_line()
        self._table.setCurrentIndex(self._model.index(self._model.table.row_count, 1))
        self._table.setFocus()

    def _remove_rows(self) -> None:
        self._with_rows("Remove rows", edits.remove_rows)

    def _remove_columns(self) -> None:
        self._with_columns(
            lambda places: self._controller.edit_rows(
                "Remove columns", lambda analysis: edits.remove_columns(analysis, places)
            )
        )

    def _rename(self) -> None:
        def ask(places: list[int]) -> None:
            def rename(name: str) -> None:
                after = edits.rename_column(self._controller.analysis, places[0], name)
                self._controller.edit("Rename a column", lambda _: after)

            old = self._model.table.names[places[0]]
            ask_texts(self._table, "Rename the column", {"Name": old}, rename)

        self._with_columns(ask)

    def _add_computed(self) -> None:
        def add(name: str, formula: str) -> None:
            check_new_name(self._model.table, name)
            parse(formula, self._model.table.names)
            change = partial(add_computed, name=name, formula=formula)
            self._controller.edit_rows("Add a computed column", change)

        hint = "Type a formula such as log([peak area]) / 2, and click a column to put it in."
        names = numeric_columns(self._model.table).values()
        columns = {name: render(Name(name), "text") for name in names}
        ask_texts(self._table, "Computed column", {"Name": "", "Formula": ""}, add, hint, columns)

    def _sort(self, falling: bool) -> None:
        self._table.sort_by(next(iter(self._table.selected_columns()), 1), falling)
