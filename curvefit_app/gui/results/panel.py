"""Under the plot: the verdict, the equation, and a tab for each kind of result."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.answers import ResultsTab
from curvefit_app.gui.results.checks import ChecksTab
from curvefit_app.gui.results.compare import CompareTab
from curvefit_app.gui.results.equation import EquationBar
from curvefit_app.gui.results.read_off import ReadOffTab
from curvefit_app.gui.results.samples import SamplesTab
from curvefit_app.gui.results.verdict import VerdictBar
from curvefit_app.gui.widgets.basics import column, holding, named
from curvefit_app.gui.widgets.tab_bar import FlatTabBar
from curvefit_app.project.analysis import Analysis
from curvefit_app.tables.plates.wells import well_column

_USUAL_SHARE = 0.34
_FEW_CURVES = 2  # whose table needs no more room than one curve's


def _has_one_input(analysis: Analysis) -> bool:
    return len(analysis.settings.columns.x) == 1


_TABS = {
    ResultsTab: None,
    SamplesTab: _has_one_input,
    ReadOffTab: None,
    ChecksTab: None,
    CompareTab: None,
}


class ResultsPanel(QWidget):
    """A tab is built when it is first opened, so that the window starts sooner."""

    wants_share = Signal(float)  # of the height that it shares with the plot

    def __init__(self, controller: Controller, preferences: Preferences, equation: EquationBar):
        super().__init__()
        self._controller, self._preferences = controller, preferences
        self._share = _USUAL_SHARE
        self._reads_much = False
        self.tabs = named(QTabWidget(), "results", "Results")
        self.tabs.setTabBar(named(FlatTabBar(expanding=False), "results_tabs", "Results"))
        self.tabs.setDocumentMode(True)
        # At the foot they stay put, however tall the equation or the table grows.
        self.tabs.setTabPosition(QTabWidget.TabPosition.South)
        self.tabs.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.tabs.setMinimumSize(420, 60)
        for kind in _TABS:
            self.tabs.addTab(holding(column()), kind.title)
        self.tabs.currentChanged.connect(self._build)
        self.tabs.tabBarClicked.connect(lambda: QTimer.singleShot(0, self, self._focus))
        self.tabs.currentChanged.connect(self.ask_for_room)
        self._build(0)
        layout = column(VerdictBar(controller, self), equation, self.tabs, gap=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        controller.changed.connect(self._follow_project)
        controller.fitted.connect(self._count_rows)
        self._is_fresh = self._chose_samples = False
        self.tabs.tabBarClicked.connect(lambda: setattr(self, "_chose_samples", False))
        controller.opened.connect(self._start_afresh)
        controller.fitted.connect(self._open_samples)

    def _start_afresh(self) -> None:
        self._is_fresh = True
        self._open_samples()

    def _open_samples(self) -> None:
        """A run with QCs, or a plate with its layout, opens on the Samples tab."""
        outcome = self._controller.outcome
        if self._is_fresh and outcome and self._controller.is_current:
            self._is_fresh, samples = False, outcome.samples
            is_run = samples.has_qcs or (samples.has_roles and well_column(samples.table))
            if is_run and _has_one_input(outcome.analysis):
                self.tabs.setCurrentIndex(list(_TABS).index(SamplesTab))
                self._chose_samples = True
            elif self._chose_samples:  # for the last file, and this one has none
                self.tabs.setCurrentIndex(0)
                self._chose_samples = False

    def _build(self, place: int) -> None:
        layout = self.tabs.currentWidget().layout()
        if layout is not None and not layout.count():
            tab = list(_TABS)[place](self._controller, self._preferences)
            layout.addWidget(tab)
            self.tabs.currentWidget().setFocusProxy(tab)
            tab.show()

    def ask_for_room(self) -> None:
        tab = list(_TABS)[self.tabs.currentIndex()]
        is_long = tab in (CompareTab, SamplesTab) or (tab is ReadOffTab and self._reads_much)
        self.wants_share.emit(0.5 if is_long else self._share)

    def _count_rows(self) -> None:
        outcome = self._controller.outcome
        if not outcome:
            return
        # However many peaks there are, so that the plot holds still while they are placed.
        has_peaks = any(fit.solution.peaks for _, fit in outcome.fitted[:1])
        share = 0.48 if len(outcome.results) > _FEW_CURVES else 0.42 if has_peaks else _USUAL_SHARE
        if share != self._share:
            self._share = share
            self.ask_for_room()

    def _focus(self) -> None:
        """Put the cursor in the tab's text box, if it has one."""
        if (tab := self.tabs.currentWidget().focusProxy()) and tab.focusProxy():
            tab.setFocus()

    def _follow_project(self) -> None:
        readings = self._controller.analysis.settings.readings
        has_two_tables = bool(readings.find and readings.at)
        is_long = len(readings.find) + len(readings.at) > 3 or bool(readings.lookup)
        if (has_two_tables or is_long) != self._reads_much:
            self._reads_much = not self._reads_much
            self.ask_for_room()
        for place, applies in enumerate(_TABS.values()):
            wanted = applies is None or applies(self._controller.analysis)
            if wanted != self.tabs.isTabVisible(place):
                if place == self.tabs.currentIndex():
                    self.tabs.setCurrentIndex(0)
                self.tabs.setTabVisible(place, wanted)
