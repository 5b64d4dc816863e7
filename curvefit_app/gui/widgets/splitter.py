"""Panes whose sizes follow their contents until the user drags them, and are then kept."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from curvefit_app.gui.preferences import Preferences


class Splitter(QSplitter):
    """The pane `main` takes whatever room the others leave."""

    def __init__(
        self,
        name: str,
        way: Qt.Orientation,
        sizes: dict[QWidget, int],
        main: QWidget,
        preferences: Preferences,
    ) -> None:
        super().__init__(way, childrenCollapsible=False)
        self.setObjectName(name)
        self._main = main
        for place, widget in enumerate(sizes):
            self.addWidget(widget)
            self.setStretchFactor(place, int(widget is main))
        self.setSizes(list(sizes.values()))
        self.is_set_by_user = self.restoreState(preferences.now.layout.get(name, b""))
        self.splitterMoved.connect(lambda: setattr(self, "is_set_by_user", True))

    def suggest(self, widget: QWidget, size: int) -> None:
        if not self.is_set_by_user:
            sizes, place = self.sizes(), self.indexOf(widget)
            sizes[self.indexOf(self._main)] += sizes[place] - size
            sizes[place] = size
            self.setSizes(sizes)
