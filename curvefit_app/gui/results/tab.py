"""What the tabs under the plot share: controls, a note, and a sheet that follows the fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QWidget

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.outcome_watcher import OutcomeWatcher
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.sheet_view import SheetView
from curvefit_app.gui.widgets.basics import Part, Picker, as_tip, column, picker, plain, row
from curvefit_app.gui.widgets.binding import Binder
from curvefit_app.presentation.sheet import Sheet

_LONGEST_NOTE = 260


@dataclass(frozen=True)
class Page:
    """What a tab shows for one outcome."""

    sheet: Sheet | None = None
    note: str = ""
    more: Any = None  # whatever else the tab's own `present` needs


class Tab(QWidget):
    """A subclass lays out its controls, and gives `compute`, which runs on a worker."""

    title: str
    per_row = False  # whether `compute` takes longer as the table grows
    lane, work = "detail", ""  # `work` names what is slow enough to need a progress bar

    def __init__(self, controller: Controller, preferences: Preferences, name: str) -> None:
        super().__init__()
        self.setObjectName(f"{name}_tab")
        self.controller, self.bind = controller, Binder(controller)
        self.view = SheetView(name, self.title, preferences)
        self.view.sorts = True
        self.note = plain(wrap=True)
        self.note.setObjectName(f"{name}_note")
        self.note.setContentsMargins(6, 2, 6, 2)
        self.note.setMinimumSize(60, 1)
        self.note.hide()
        self.page = Page()
        self.chosen: dict[str, Any] = {}
        """Each `choice`'s value, for `compute`, which must not read a widget."""
        self.watcher = OutcomeWatcher(
            controller,
            self,
            self.compute,
            self._present,
            self.fade,
            self.lane,
            self.work,
            self.per_row,
        )

    def lay_out(self, *controls: Part, body: QWidget | None = None) -> None:
        top = [row(*controls, margin=4)] if controls else []
        layout = column(*top, self.note, body or self.view, gap=0)
        layout.setStretch(layout.count() - 1, 1)
        self.setLayout(layout)

    def choice(self, name: str, label: str, tip: str, items: Mapping[Any, str]) -> Picker:
        """A choice of what to show, which is no part of the project."""
        made = picker(f"{self.view.objectName()}_{name}", label, tip, items.items())
        made.setMinimumContentsLength(min(16, max(map(len, items.values()), default=8)))
        self.chosen[name] = made.value

        def pick() -> None:
            self.chosen[name] = made.value
            self.watcher.refresh(at_once=True)

        made.currentIndexChanged.connect(pick)
        return made

    def curve_choice(self) -> Picker:
        """For a tab that shows one curve at a time."""
        made = self.choice("curve", "Curve", "The curve that this tab is about.", {})
        made.hide()

        def offer() -> None:
            if outcome := self.controller.outcome:
                made.offer((curve.key, curve.label) for curve in outcome.curves)
                made.show_value(self.curve_of(outcome).curve.key)
                made.setHidden(len(outcome.curves) < 2)

        self.controller.fitted.connect(offer)
        offer()
        return made

    def curve_of(self, outcome: Outcome) -> Result:
        wanted = (r for r in outcome.results if r.curve.key == self.chosen.get("curve"))
        return next(wanted, outcome.results[0])

    def compute(self, outcome: Outcome) -> Page:
        raise NotImplementedError

    def present(self, page: Page) -> None:
        self.view.show_sheet(page.sheet)

    def shows_note(self, page: Page) -> bool:
        """Whether the sheet's own note deserves a line above it."""
        return True

    def fade(self) -> None:
        self.view.set_faded(True)
        self.note.setEnabled(False)

    def _present(self, page: Page | None) -> None:
        if page is None:
            error = self.watcher.error
            page = Page(note="" if self.controller.error or not error else str(error))
            if page == self.page:
                return
        self.page = page
        text = page.note or (page.sheet.note if page.sheet and self.shows_note(page) else "")
        lines = text.replace("\n", "  ")
        self.note.setText(lines if len(lines) <= _LONGEST_NOTE else lines[:_LONGEST_NOTE] + "…")
        self.note.setToolTip(as_tip(text[:3000]))
        self.note.setVisible(bool(text))
        self.note.setEnabled(True)
        self.present(page)
