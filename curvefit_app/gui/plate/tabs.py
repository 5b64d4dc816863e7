"""Table | Plate. A table with no wells is shown alone, with no tabs."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.files.documents import Documents
from curvefit_app.gui.plate.pane import PlatePane
from curvefit_app.gui.widgets.basics import column, holding, named, row
from curvefit_app.gui.widgets.tab_bar import FlatTabBar
from curvefit_app.project.plate.mapping import is_waiting

_TABLE, _PLATE = 0, 1


class TableOrPlate(QWidget):
    def __init__(
        self, controller: Controller, documents: Documents, exclude_tool: QAction, table: QWidget
    ) -> None:
        super().__init__()
        self._controller = controller
        self.plate = PlatePane(controller, documents, exclude_tool)
        self._tabs = named(FlatTabBar(expanding=False), "table_or_plate", "Table or plate")
        self._pages = QStackedWidget()
        for title, page in (("Table", table), ("Plate", self.plate)):
            self._tabs.addTab(title)
            self._pages.addWidget(page)
        top = row(self._tabs, None, self.plate.tools)
        top.setContentsMargins(0, 0, 6, 0)
        self._top = holding(top)
        self.setLayout(column(self._top, self._pages, gap=0))
        self._tabs.currentChanged.connect(self._turn_to)
        controller.opened.connect(self._open)
        controller.changed.connect(self._follow)
        self._turn_to(_TABLE)

    @property
    def has_wells(self) -> bool:
        return self.plate.places is not None

    def _turn_to(self, page: int) -> None:
        self._pages.setCurrentIndex(page)
        self.plate.tools.setVisible(page == _PLATE)

    def _open(self) -> None:
        if is_waiting(self._controller.analysis):
            self._tabs.setCurrentIndex(_PLATE)

    def _follow(self) -> None:
        self._top.setVisible(self.has_wells)
        if not self.has_wells:
            self._tabs.setCurrentIndex(_TABLE)
