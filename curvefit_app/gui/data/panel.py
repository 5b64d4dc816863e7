"""The left of the window: which columns to fit, and the table."""

from PySide6.QtWidgets import QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.data.column_picker import ColumnPicker
from curvefit_app.gui.data.table_view import DataTable
from curvefit_app.gui.form import Form
from curvefit_app.gui.widgets import column, named, row
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.choices import group_columns, numeric_columns, with_axis, with_time_unit
from curvefit_app.project.columns import ROW_NUMBER, is_time, name_of

_TIME_UNITS = {"s": "Seconds", "min": "Minutes", "h": "Hours", "d": "Days"}


class DataPanel(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, form = controller, Form(controller)
        bind = form.bind
        for axis, what in (("x", "input"), ("y", "output")):
            tip = f"Click a column to make it {axis}, or tick several boxes for several {what}s."
            form.add(axis, self._picker(form, axis, tip))
        form.add(
            "",
            bind.switch(
                "replicate_columns", "The y columns are replicates",
                "Fit one curve to all the y columns, as repeated readings of one response.",
                lambda p: p.settings.columns.replicate_columns,
                lambda p, on: p.with_settings(replicate_columns=on),
            ),
            lambda p: len(p.settings.columns.y) > 1,
        )  # fmt: skip
        form.add(
            "Time in",
            bind.choice(
                "time_unit", "Time unit", "The unit in which dates and times are fitted.",
                lambda _: _TIME_UNITS.items(), lambda p: p.settings.columns.time_unit,
                with_time_unit,
            ),
            _fits_times,
        )  # fmt: skip
        form.add(
            "Group",
            bind.choice(
                "group", "Group", "Fit a separate curve for each value in this column.",
                lambda p: [(None, "None"), *group_columns(p).items()],
                lambda p: p.settings.columns.group, lambda p, name: p.with_settings(group=name),
            ),
            group_columns,
        )  # fmt: skip
        self.table = DataTable(controller)
        self.setLayout(column(row(form, margin=8), self.table, gap=0))

    def _picker(self, form: Form, axis: str, tip: str) -> ColumnPicker:
        picker = named(ColumnPicker(), f"{axis}_columns", f"Columns for {axis}", tip)

        def show(analysis: Analysis) -> None:
            chosen = getattr(analysis.settings.columns, axis)
            others = (ROW_NUMBER, *chosen) if axis == "x" else chosen
            offered = numeric_columns(analysis.table)
            picker.show_choice(offered | {id: name_of(analysis.table, id) for id in others}, chosen)

        picker.chosen.connect(
            lambda names: self._controller.edit(
                f"Choose {axis}", lambda p: with_axis(p, axis, names)
            )
        )
        form.bind.follow(show)
        return picker


def _fits_times(analysis: Analysis) -> bool:
    return any(
        is_time(analysis.table, name)
        for name in (*analysis.settings.columns.x, *analysis.settings.columns.y)
    )
