"""The strip of a project's analyses, which is there only while it has two or more."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QTabBar

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.widgets.basics import (
    action,
    as_tip,
    context_menu,
    finish_typing,
    literal,
    named,
)
from curvefit_app.gui.widgets.prompts import ask_texts
from curvefit_app.presentation.wording import one_line

USE_AS_DATA_TIP = "Fit the results, one row a curve, in a new analysis that follows this one."


class AnalysisStrip(QTabBar):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        named(self, "analyses", "Analyses")
        self._controller = controller
        self.setExpanding(False)
        self.setElideMode(Qt.TextElideMode.ElideRight)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer_menu)
        self.currentChanged.connect(self._choose)
        self.tabBarDoubleClicked.connect(self._rename)

        def on_show(run: Callable[[int], None]) -> Callable[[], None]:
            return lambda: run(controller.project.current)

        self._use = action(
            self, "use_as_data", "&Use results as data", USE_AS_DATA_TIP, controller.use_as_data
        )
        self._next = action(self, "next_analysis", "Next analysis", "", self._step, "F6")
        self._renames = action(
            self, "rename_analysis", "Rename analysis…", "", on_show(self._rename)
        )
        self._removes = action(
            self, "remove_analysis", "Remove analysis", "", on_show(self._remove)
        )
        controller.changed.connect(self._follow)
        self._follow()

    @property
    def commands(self) -> list[QAction]:
        return [self._use, self._next, self._renames, self._removes]

    def _follow(self) -> None:
        project = self._controller.project
        titles = project.titles
        with QSignalBlocker(self):
            while self.count() > len(titles):
                self.removeTab(self.count() - 1)
            for place, (title, analysis) in enumerate(zip(titles, project.analyses, strict=True)):
                if place == self.count():
                    self.addTab("")
                if (text := literal(one_line(title))) != self.tabText(place):
                    self.setTabText(place, text)
                link = analysis.link
                tip = f"Follows the results of {titles[link.parent]}." if link else "The data."
                self.setTabToolTip(place, as_tip(f"{tip} Double-click to rename it."))
            self.setCurrentIndex(project.current)
        self.setHidden(len(titles) < 2)
        self._use.setEnabled(self._controller.is_open)
        self._next.setVisible(len(titles) > 1)
        self._renames.setVisible(len(titles) > 1)
        self._removes.setVisible(project.analysis.link is not None)

    def _choose(self, place: int) -> None:
        """The tab goes back until the analysis is up to date, so that it matches the panels."""
        finish_typing()
        self._controller.show_analysis(place)
        self._follow()

    def _step(self) -> None:
        self._choose((self.currentIndex() + 1) % self.count())

    def _offer_menu(self, at: QPoint) -> None:
        if (place := self.tabAt(at)) < 0:
            return
        menu = context_menu(self)
        menu.addAction(action(menu, "", "Rename…", "", lambda: self._rename(place)))
        if self._controller.project.analyses[place].link:
            menu.addAction(action(menu, "", "Remove", "", lambda: self._remove(place)))
        menu.popup(self.mapToGlobal(at))

    def _rename(self, place: int) -> None:
        controller = self._controller

        def rename(name: str) -> None:
            project, name = controller.project, one_line(name).strip()
            if name in (title for i, title in enumerate(project.titles) if i != place):
                raise CurvefitError(f"There is already an analysis called {name}.")
            renamed = replace(project.analyses[place], name=name)
            controller.edit_project("Rename the analysis", project.with_analysis(renamed, place))

        if place >= 0:
            ask_texts(self, "Rename", {"Name": controller.project.titles[place]}, rename)

    def _remove(self, place: int) -> None:
        project = self._controller.project
        gone = [t for i, t in enumerate(project.titles) if place in project.lineage(i)]
        self._controller.edit_project("Remove the analysis", project.without(place))
        self._controller.hinted.emit(f"Removed {listing(gone)}. Undo brings the work back.")
