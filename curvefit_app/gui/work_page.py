"""The window's page for an open project: the table, the plot, the results and the model."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from curvefit_app.gui.analysis_strip import AnalysisStrip
from curvefit_app.gui.data.commands import TableCommands
from curvefit_app.gui.data.panel import DataPanel
from curvefit_app.gui.enlarging import Enlarger
from curvefit_app.gui.model.panel import ModelPanel
from curvefit_app.gui.plot.panel import PlotPanel
from curvefit_app.gui.results.equation import EquationBar
from curvefit_app.gui.results.panel import ResultsPanel
from curvefit_app.gui.widgets.basics import column
from curvefit_app.gui.widgets.splitter import Splitter

if TYPE_CHECKING:
    from curvefit_app.gui.window import MainWindow


class WorkPage(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        controller, documents, preferences = window.controller, window.documents, window.preferences
        self._controller = controller
        data = self._data = DataPanel(controller, documents, window.exclude_tool)
        self.plot = PlotPanel(controller, window.exclude_tool)
        self.table_commands = TableCommands(controller, data.table, preferences, documents.paste)
        equation = EquationBar(controller, window.exporter.copies, documents.reread)
        results = self._results = ResultsPanel(controller, preferences, equation)
        model, way = ModelPanel(controller, preferences), Qt.Orientation
        heights = {self.plot: 415, results: 215}
        rows = self._rows = Splitter("rows", way.Vertical, heights, self.plot, preferences)
        widths = {data: 340, rows: 682, model: 250}
        self._columns = Splitter("columns", way.Horizontal, widths, rows, preferences)
        self._columns.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.enlarger = Enlarger(window, self.plot, results, [data, model])
        documents.replaced.connect(self.enlarger.restore)
        results.wants_share.connect(lambda share: rows.suggest(results, int(share * rows.height())))
        self.strip = AnalysisStrip(controller)
        self.setLayout(column(self.strip, self._columns, gap=0))

    def suit_the_data(self) -> None:
        """Give each panel the room that a newly opened table asks for."""
        data = self._data
        wanted = 400 if data.pages.has_wells else max(280, data.table.natural_width())
        self._columns.suggest(data, min(wanted, int(0.325 * self.window().width())))
        self._results.ask_for_room()
        is_empty = self._controller.analysis.table.row_count == 0
        (data.table if is_empty else self.plot.main).setFocus()

    def sizes_set_by_user(self) -> dict[str, bytes]:
        """The state of each splitter that the user has moved."""
        moved = [each for each in (self._rows, self._columns) if each.is_set_by_user]
        return {each.objectName(): bytes(each.saveState().data()) for each in moved}
