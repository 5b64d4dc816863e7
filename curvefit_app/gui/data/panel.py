"""The left of the window: which columns to fit, and the table."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.data.column_picker import ColumnPicker
from curvefit_app.gui.data.response_rows import add_controls, add_corrections, corrections_toggle
from curvefit_app.gui.data.table_list import table_list
from curvefit_app.gui.data.table_view import DataTable
from curvefit_app.gui.files.documents import Documents
from curvefit_app.gui.plate.tabs import TableOrPlate
from curvefit_app.gui.widgets.basics import column, holding, named, row
from curvefit_app.gui.widgets.settings_form import SettingsForm
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import ROW_NUMBER, name_of
from curvefit_app.project.editing.choices import numeric_columns, with_axis, with_time_unit
from curvefit_app.project.settings import SETTINGS


class DataPanel(QWidget):
    def __init__(self, controller: Controller, documents: Documents, exclude_tool: QAction) -> None:
        super().__init__()
        self._controller, form = controller, SettingsForm(controller)
        tables = table_list(controller, documents)
        form.add("Table", tables, lambda _: len(documents.contents.choices) > 1)
        toggle = corrections_toggle(form)
        for axis, what in (("x", "input"), ("y", "output")):
            tip = f"Click a column to make it {axis}, or tick several boxes for several {what}s. "
            tip += "Shift ticks a run of them, and Ctrl+A all."
            line = row(self._picker(form, axis, tip), gap=2)
            if axis == "y":
                line.addWidget(toggle)
            form.add_setting(f"{axis}_columns", control=holding(line))
        form.add_setting("replicate_columns")
        form.add_setting("time_unit", with_time_unit)
        add_corrections(form, toggle)
        form.add_remaining("data")
        add_controls(form)
        self.table = DataTable(controller)
        self.pages = TableOrPlate(controller, documents, exclude_tool, self.table)
        self.setLayout(column(row(form, margin=8), self.pages, gap=0))

    def _picker(self, form: SettingsForm, axis: str, tip: str) -> ColumnPicker:
        setting = SETTINGS[f"{axis}_columns"]
        picker = named(ColumnPicker(), setting.key, setting.label, tip)

        def show(analysis: Analysis) -> None:
            columns = analysis.settings.columns
            chosen = getattr(columns, axis)
            picker.reserved = {*columns.x, *columns.y, columns.group, ROW_NUMBER} - {*chosen}
            others = (ROW_NUMBER, *chosen) if axis == "x" else chosen
            offered = numeric_columns(analysis.table)
            picker.show_choice(offered | {id: name_of(analysis.table, id) for id in others}, chosen)

        picker.chosen.connect(
            lambda names: self._controller.edit(
                f"Choose {axis}", lambda a: with_axis(a, axis, names)
            )
        )
        form.bind.follow(show)
        return picker
