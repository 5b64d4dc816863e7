"""Giving the whole window to the plot or to the results."""

from collections.abc import Sequence

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QWidget

from curvefit_app.gui.widgets.basics import action


class Enlarger(QActionGroup):
    """Two switches, of which at most one is down."""

    def __init__(
        self, window: QWidget, plot: QWidget, results: QWidget, sides: Sequence[QWidget]
    ) -> None:
        super().__init__(window)
        self.setExclusionPolicy(self.ExclusionPolicy.ExclusiveOptional)
        self._panes = [plot, results, *sides]
        for name, label, keys in (
            ("plot", "Large plo&t", "Ctrl+1"),
            ("results", "Large res&ults", "Ctrl+2"),
        ):
            tip = f"Give the whole window to the {name}, or take it back ({keys})."
            switch = self.addAction(action(self, f"large_{name}", label, tip, keys=keys))
            switch.toggled.connect(self._arrange)

    def restore(self) -> None:
        for switch in self.actions():
            switch.setChecked(False)

    def _arrange(self) -> None:
        pairs = zip(self._panes, self.actions(), strict=False)
        large = [pane for pane, switch in pairs if switch.isChecked()]
        for pane in self._panes:
            pane.setVisible(pane in large or not large)
