"""The Read off tab: the curve at typed points and in steps, and the values found on it."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.readings.found import Found, check_own_values, found_of, strain_unit_of
from curvefit_app.analysis.readings.lookup_tables import has_lookup
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.read_off.kinds import KINDS, OWN, YIELD, Find
from curvefit_app.fitting.read_off.offset_line import (
    STRAIN_UNITS,
    UNKNOWN_STRAIN,
    is_plain_fraction,
)
from curvefit_app.fitting.read_off.own_values import usable_names
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.plot.handles import rounded_place
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.lookup_button import LookupButton
from curvefit_app.gui.results.sheet_view import SheetView
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.widgets.basics import action, column, holding, named, plain
from curvefit_app.gui.widgets.binding import TextBox, number_text
from curvefit_app.gui.widgets.prompts import ask_texts
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.presentation.sheets import fit_sheets, found_sheets
from curvefit_app.presentation.sheets.lookup_sheet import lookup_sheet
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import SECONDS, column_of
from curvefit_app.project.editing.finds import with_find, with_find_replaced, without_finds
from curvefit_app.project.settings import SETTINGS
from curvefit_app.tables.values.cells import parse_cell
from curvefit_app.tables.values.typed import numbers

_ROWS_WORTH_ROOM = 8


class ReadOffTab(Tab):
    """`view` holds the curve at typed points, `lookup` in steps, and `found` the rest.

    An empty one is hidden.
    """

    title = "Read off"

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__(controller, preferences, "predictions")
        at = SETTINGS["at"]
        self._box = TextBox(controller, at.key, at.label, at.tip, _with_points)
        self.setFocusProxy(self._box)

        self._menu = QMenu(self, toolTipsVisible=True)
        for key, kind in KINDS.items():
            run = self._ask_for_own if key == OWN else partial(self._add, key)
            self._menu.addAction(action(self, f"find_{key}", kind.label, kind.tip, run))
        adder = named(QPushButton("Find", autoDefault=False), "find", "Find", SETTINGS["find"].tip)
        adder.setMenu(self._menu)

        self._places: list[int] = []  # each row's request
        self.found = SheetView("found", "Values found", preferences)
        self.found.fits_width = True
        self.found.rows.edited.connect(self._edited)
        self.found.deleted.connect(self._remove)
        self.found.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        tip = "Stop finding the selected values."
        self.found.addAction(action(self, "remove_found", "Remove", tip, self._remove_selected))
        self._hint = plain("Type values of x, or find a slope, an area or a crossing.", muted=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)

        self.lookup = SheetView("lookup", "Lookup table", preferences)
        self.lookup.fits_width = True
        tabler = LookupButton(controller, self.bind)

        self.body = column(self.found, self.view, self.lookup, self._hint, gap=4)
        self.lay_out(adder, tabler, plain("The curve at"), self._box, body=holding(self.body))
        self.bind.follow(self._follow)

    def _follow(self, analysis: Analysis) -> None:
        readings, several = analysis.settings.readings, len(analysis.settings.columns.x) > 1
        example = "1 20; 2 25  (a value for each input)" if several else "1; 2.5; 10"
        self._box.line.setPlaceholderText(example)
        self._box.show_text("; ".join(" ".join(map(number_text, p)) for p in readings.at))
        for key, entry in zip(KINDS, self._menu.actions(), strict=True):
            entry.setEnabled(key == OWN or not several)
        self.found.setHidden(not readings.find)
        self.view.setHidden(not readings.at)
        self.lookup.setHidden(not readings.lookup)
        self._hint.setHidden(bool(readings.find or readings.at or readings.lookup))

    def compute(self, outcome: Outcome) -> Page:
        page = Page()
        if outcome.analysis.points_to_evaluate:
            page = Page(_with_short_titles(fit_sheets.predictions(outcome)))
        if table := lookup_sheet(outcome) if has_lookup(outcome) else None:
            page = replace(page, note=table.note)
        if not found_sheets.has_found(outcome):
            return replace(page, more=(None, [], table))
        sheet = found_sheets.rounded_found_values(outcome, _asked)
        places = [each.place for result in outcome.results for each in found_of(outcome, result)]
        return replace(page, more=(sheet, places, table))

    def present(self, page: Page) -> None:
        super().present(page)
        sheet, self._places, table = page.more or (None, [], None)
        self.lookup.show_sheet(table)
        self.found.rows.editable = [
            sheet.header.index("At") if sheet and "At" in sheet.header else -1
        ]
        if sheet is None and (finds := self.controller.analysis.settings.readings.find):
            # With no fit, the requests are still listed, so that they can be removed.
            sheet = Sheet("Read off", ("Name",), ([find.label for find in finds],))
            self._places = list(range(len(finds)))
        self.found.show_sheet(sheet)
        for view in (self.found, self.view, self.lookup):  # a short table leaves a long one room
            self.body.setStretchFactor(view, min(view.rows.count, _ROWS_WORTH_ROOM) + 1)

    def fade(self) -> None:
        super().fade()
        self.found.set_faded(True)
        self.lookup.set_faded(True)

    def _add(self, key: str) -> None:
        def add(outcome: Outcome) -> None:
            find = Find(key, _first_numbers(key, outcome))
            if key == YIELD and _lacks_strain_unit(outcome):
                answers = tuple(
                    (unit, partial(self._keep, structs.replace(find, strain_unit=unit)))
                    for unit in STRAIN_UNITS
                )
                self.controller.told.emit(
                    Note(f"{UNKNOWN_STRAIN} Which is it?", "caution", answers)
                )
            else:
                self._keep(find)

        self.controller.when_current(add)

    def _keep(self, find: Find) -> None:
        self.controller.edit(f"Find {find.label}", lambda analysis: with_find(analysis, find))

    def _ask_for_own(self) -> None:
        def add(name: str, formula: str) -> None:
            self._keep(self._checked(Find(OWN, name=name.strip(), formula=formula.strip())))

        def ask(outcome: Outcome) -> None:
            hint = f"Use {listing(list(usable_names(outcome.fitted[0][1])), 20)}."
            ask_texts(self, "Your own value", {"Name": "", "Formula": ""}, add, hint)

        self.controller.when_current(ask)

    def _checked(self, find: Find) -> Find:
        find.checked()
        if outcome := self.controller.outcome:
            check_own_values(outcome, [find])
        return find

    def _edited(self, row: int, _: int, text: str) -> None:
        def change(analysis: Analysis) -> Analysis:
            finds, place = analysis.settings.readings.find, self._places[row]
            if place >= len(finds):  # the table is still that of before a removal
                return analysis
            if (old := finds[place]).kind == OWN:
                new = self._checked(Find(OWN, name=old.name, formula=text.strip()))
            else:
                at = _typed_x(analysis, re.sub(r"\bto\b", ";", text))
                new = structs.replace(old, at=at).checked()
            return with_find_replaced(analysis, place, new)

        self.controller.edit("Change a found value", change)

    def _remove(self, rows: set[int]) -> None:
        places = {self._places[row] for row in rows}
        self.controller.edit("Remove found values", lambda a: without_finds(a, places))

    def _remove_selected(self) -> None:
        parts = self.found.selected_parts()
        self._remove({row for part in parts for row in range(part.top(), part.bottom() + 1)})


def _with_short_titles(predictions: Sheet) -> Sheet:
    """Those of the exported table are too wide for the tab."""
    titles, level = list(predictions.header), predictions.header[-5].partition(" ")[0]
    titles[-5:-1] = f"{level} low", f"{level} high", "New reading low", "New reading high"
    return replace(predictions, header=tuple(titles), note="")


def _asked(found: Found) -> str:
    return found.find.formula or " to ".join(map(number_text, found.find.at))


def _lacks_strain_unit(outcome: Outcome) -> bool:
    ranges = (fit.domain.ranges[0] for _, fit in outcome.fitted)
    return not strain_unit_of(outcome) and not all(map(is_plain_fraction, ranges))


def _first_numbers(key: str, outcome: Outcome) -> tuple[float, ...]:
    """Handles start at round places among the data, as the axis shows them."""
    kind = KINDS[key]
    if not kind.has_handles:
        return kind.start
    ends = np.array([fit.domain.ranges[0] for _, fit in outcome.fitted])
    scale = Scale.over([ends.ravel()], log=outcome.analysis.view.log_x, margin=0)
    exact = {0.0: float(ends.min()), 1.0: float(ends.max())}
    return tuple(exact.get(share, rounded_place(scale, share, 100)) for share in kind.start)


def _moments(analysis: Analysis, text: str) -> tuple[float, ...]:
    """Dates or clock times, as the numbers that are fitted; none if the text is not those."""
    column = column_of(analysis.table, analysis.settings.columns.x[0])
    if (
        column is None
        or column.kind not in ("datetime", "clock")
        or not re.search(r"\d[-/:]\d", text)
    ):
        return ()
    found = [parse_cell(part, column.kind) for part in text.split(";") if part.strip()]
    if None in found:
        raise CurvefitError("Write dates as 2026-04-15 13:30, with a semicolon between them.")
    origin, unit = np.nanmin(column.values), SECONDS[analysis.settings.columns.time_unit]
    return tuple(float((moment - origin) / unit) for moment in found if moment is not None)


def _typed_x(analysis: Analysis, text: str) -> tuple[float, ...]:
    return _moments(analysis, text) or numbers(text, analysis.source.decimal)


def _with_points(analysis: Analysis, text: str) -> Analysis:
    inputs, mark = len(analysis.settings.columns.x), analysis.source.decimal
    if inputs == 1:
        return analysis.with_settings(at=tuple((x,) for x in _typed_x(analysis, text)))
    points = tuple(numbers(part, mark) for part in text.split(";") if part.strip())
    if any(len(point) != inputs for point in points):
        raise CurvefitError(f"Each point needs {inputs} values; put a semicolon between points.")
    return analysis.with_settings(at=points)
