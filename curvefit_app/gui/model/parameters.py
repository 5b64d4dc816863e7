"""A curve's parameters, each of which may be started, fixed or bounded."""

from contextlib import suppress
from typing import Any

from PySide6.QtCore import Qt

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.curves import parameters_of
from curvefit_app.fitting.spec import is_linear
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.widgets.basics import column, fold, holding, named, row
from curvefit_app.gui.widgets.binding import number_text
from curvefit_app.gui.widgets.fast_table import Cell, FastTable, FastTableModel, Index, ItemRole
from curvefit_app.gui.widgets.settings_form import SettingsForm
from curvefit_app.project.analysis import Analysis
from curvefit_app.tables.values.typed import optional_number

_FIELDS = {"start": "Start", "fixed": "Fix", "low": "Min", "high": "Max"}
_MOST_LINES = 8
_ROOM = 230  # pixels, in the panel at its narrowest


class _Parameters(FastTableModel):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.names: tuple[str, ...] = ()
        self.titles = ("", *_FIELDS.values())

    def follow(self, analysis: Analysis) -> None:
        self.names = ()
        with suppress(CurvefitError):
            self.names = parameters_of(
                analysis.settings.fit.model, len(analysis.settings.columns.x)
            )
        self.reshape(self.titles, len(self.names))

    def exact_text(self, row: int, column: int) -> str:
        if not column:
            return self.names[row]
        given = {p.name: p for p in self._controller.analysis.settings.fit.model.parameters}
        return number_text(getattr(given.get(self.names[row]), list(_FIELDS)[column - 1], None))

    def cells(self, rows: range, column: int) -> list[Cell]:
        texts = [self.exact_text(row, column) for row in rows]
        return [Cell(text or "–", colour="text" if text else "faded") for text in texts]

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() else flags

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        name, field = self.names[index.row()], list(_FIELDS)[index.column() - 1]
        self._controller.edit(
            f"{_FIELDS[field]} {name}",
            lambda a: a.with_parameter(name, **{field: optional_number(value, a.source.decimal)}),
        )
        return True


def _fit_columns(grid: FastTable, model: _Parameters) -> int:
    """Give each column what its longest number needs, and share out the rest. Gives the total."""
    rows, measure = range(len(model.names)), grid.fontMetrics().horizontalAdvance
    needs = [
        14 + max(map(measure, [title, *(model.exact_text(row, place) for row in rows)]))
        for place, title in enumerate(model.titles)
    ]
    spare = max(0, _ROOM - sum(needs)) // len(_FIELDS)
    for place, width in enumerate(needs):
        grid.setColumnWidth(place, width + spare if place else width)
    return sum(needs)


def add_parameters(form: SettingsForm) -> None:
    model = _Parameters(form.controller)
    grid = named(FastTable(model), "parameters", "Parameters")
    grid.verticalHeader().hide()
    grid.horizontalHeader().setMinimumSectionSize(1)
    grid.horizontalHeader().setStretchLastSection(True)
    grid.setEditTriggers(
        FastTable.EditTrigger.AllEditTriggers ^ FastTable.EditTrigger.CurrentChanged
    )
    tip = "No start is needed; type a value to start, fix or bound a parameter."
    toggle = fold("show_parameters", "Fix or bound parameters", tip, grid)

    def show(analysis: Analysis) -> None:
        model.follow(analysis)
        if model.names:
            line = grid.verticalHeader().defaultSectionSize()
            height = line * (min(len(model.names), _MOST_LINES) + 1) + 3
            if _fit_columns(grid, model) > _ROOM:
                height += grid.horizontalScrollBar().sizeHint().height()
            grid.setFixedHeight(height)
            grid.viewport().update()
            # A fixed value must never act unseen.
            chosen = analysis.settings.fit.model
            if chosen.parameters or chosen.kind == "formula":
                toggle.setChecked(True)

    form.bind.follow(show)
    both = holding(column(row(toggle, None), grid, gap=2))
    form.add("", both, lambda analysis: not is_linear(analysis.settings.fit))
