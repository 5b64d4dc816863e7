"""The equation and the headline statistics, or the reason why there are none."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QMenu, QScrollArea, QToolButton, QWidget

from curvefit_app.analysis.description import is_straight_line
from curvefit_app.analysis.outcome import Result, doubt_about
from curvefit_app.errors import MapNeeded, listing, name_rows
from curvefit_app.fitting.estimates import has_no_response
from curvefit_app.fitting.result import Fit
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.widgets.basics import (
    NoteBox,
    as_tip,
    column,
    heading,
    holding,
    named,
    plain,
    row,
)
from curvefit_app.gui.workers import Runner
from curvefit_app.presentation.equations.short_equation import (
    left_to_right,
    short_equation,
    undetermined_in,
)
from curvefit_app.presentation.sheet import brief
from curvefit_app.presentation.wording import one_line
from curvefit_app.project.editing.edits import exclude
from curvefit_app.tables.reading import ReadOptions

_LINES = 2
_LONGEST = 1500  # characters; laying out more takes over a frame
_QUICK = 0.025  # seconds that the window may wait for a nonlinear fit's equation


class EquationBar(QWidget):
    def __init__(
        self, controller: Controller, copies: list[QAction], reread: Callable[[ReadOptions], None]
    ) -> None:
        super().__init__()
        self._controller, self._reread = controller, reread
        self._profiler = Runner(controller.workers, "detail")
        self._equation = named(heading(""), "equation", "Equation")
        self._equation.setWordWrap(True)
        self._equation.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._equation.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(self._equation)
        self._headline = named(plain(muted=True), "headline", "Main statistics")
        self._headline.setMinimumWidth(60)
        copy = named(QToolButton(), "copy", "Copy", "Copy the equation; the arrow offers more.")
        copy.setText("Copy")
        copy.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        copy.setMenu(QMenu(copy))
        copy.menu().addActions(copies)
        copy.clicked.connect(copies[0].trigger)
        self._numbers = holding(row(column(self._scroll, self._headline, gap=1), copy))
        self._problem = NoteBox("fit_problem", wide=True, stacked=True)
        self.setLayout(column(self._problem, self._numbers, margin=6, gap=4))
        controller.fitted.connect(self._show)
        controller.highlighted.connect(self._follow_highlight)
        controller.outdated.connect(lambda: self._fade(True))

    def _follow_highlight(self) -> None:
        self._show()
        self._fade(not self._controller.is_current)

    def _fade(self, faded: bool) -> None:
        for widget in (self._equation, self._headline, self._problem):
            widget.setEnabled(not faded)

    def _show(self) -> None:
        outcome = self._controller.outcome
        fits = outcome.fitted if outcome else []
        key = self._controller.highlighted_curve
        fits = [each for each in fits if each[0].curve.key == key] or fits
        shown = fits if len(fits) <= _LINES else fits[:1]  # the table of curves needs the room
        self._numbers.setVisible(bool(fits))
        self._problem.show_note(self._note())
        self._fade(False)
        self._profiler.cancel()
        if not any(fit.estimation.profiler for _, fit in shown):
            self._write(_texts(shown, len(fits)))
            return
        # Which values are determined is known only from their profiles.
        wait = 0 if self._controller.is_dragging else _QUICK
        self._profiler.submit(partial(_texts, shown, len(fits)), self._write, wait=wait)
        if self._profiler.jobs:
            self._numbers.setEnabled(False)

    def _write(self, texts: tuple[str, str]) -> None:
        equation, headline = texts
        self._equation.setText(equation)
        self._headline.setText(headline)
        self._headline.setToolTip(as_tip(headline))
        self._headline.setVisible(bool(headline))
        self._numbers.setEnabled(True)
        self._fit_height()

    def _note(self) -> Note | None:
        controller = self._controller
        if (error := controller.error) is None:
            return None
        if doubt := doubt_about(controller.analysis):
            choices = tuple(
                (f"{choice.label}: {choice.example}"[:60], partial(self._reread, choice.options))
                for choice in doubt.choices
            )
            question = f"{', '.join(doubt.columns[:5])} can be read in two ways. Which is right?"
            return Note(question if len(choices) > 1 else doubt.message, "caution", choices)
        if not controller.analysis.table.row_count:
            return Note("Type your numbers in the table, or paste them from a spreadsheet.")
        if isinstance(error, MapNeeded):
            return Note(error.calm)
        if (rows := error.rows) is not None and len(rows):
            label = f"Exclude {name_rows(rows, 3)}"
            act = partial(controller.edit, label, lambda analysis: exclude(analysis, rows, True))
            return Note(str(error), "error", ((label, act),))
        again = (("Fit again", controller.refit),) if controller.was_cancelled else ()
        return Note(str(error), "error", again)

    def _fit_height(self) -> None:
        line = self._equation.fontMetrics().lineSpacing()
        needed = self._equation.heightForWidth(self._scroll.width())
        if (height := min(max(needed, line), _LINES * line)) != self._scroll.height():
            self._scroll.setFixedHeight(height)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._fit_height()


def _texts(shown: list[tuple[Result, Fit]], count: int) -> tuple[str, str]:
    """The equations of those `shown` of `count` curves, and the line under them."""
    lines = (
        one_line(": ".join(filter(None, (result.curve.group, short_equation(fit)))))
        for result, fit in shown
    )
    text = "\n".join(lines)
    if len(text) > _LONGEST:
        text = f"{text[:_LONGEST]} …\nCopy gives the whole of it."
    if count == 1:
        return left_to_right(text), _headline(shown[0][1])
    others = f"One of {count:,} curves: select another in Results, or Copy them all."
    return left_to_right(text), others if len(shown) == 1 else ""


def _headline(fit: Fit) -> str:
    if has_no_response(fit):
        return f"n = {fit.n:,}      No response: the curve fits no better than a flat line."
    r_squared = "R² (uncentred)" if fit.solution.through_origin else "R²"
    weighted = "Residual SD" if fit.root_weights is None else "Residual SD (weighted)"
    numbers = {r_squared: brief(fit.statistics.r_squared), weighted: brief(fit.residual_sd, 4)}
    parts = [f"n = {fit.n:,}", *(f"{k} = {v}" for k, v in numbers.items() if v)]
    if loose := undetermined_in(fit):
        parts.insert(0, f"Not determined: {listing(list(loose.values()), 3)}")
    elif is_straight_line(fit):
        parts.insert(0, "Straight line")
    return "      ".join(parts)
