"""The plate, with the buttons that say what its wells hold."""

import html
from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.roles.plate_layout import map_so_far
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.files.documents import Documents
from curvefit_app.gui.outcome_watcher import OutcomeWatcher
from curvefit_app.gui.plate.contents_form import ContentsForm, Filling
from curvefit_app.gui.plate.map_files import MapMenu
from curvefit_app.gui.plate.well_grid import WellGrid
from curvefit_app.gui.treat_menu import TreatMenu
from curvefit_app.gui.widgets.basics import (
    action,
    button,
    column,
    context_menu,
    holding,
    named,
    picker,
    plain,
    row,
)
from curvefit_app.memo import Memo
from curvefit_app.presentation.plate import Colouring, PlateDrawing, plate_drawing
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.plate.drawing import WellContents, blank, drawn
from curvefit_app.project.plate.exclusion import exclude_wells
from curvefit_app.project.plate.mapping import is_waiting, with_map
from curvefit_app.project.plate.places import WellPlaces, well_places
from curvefit_app.tables.plates.wells import Well

_COLOURINGS = {"reading": "Reading", "role": "Role", "result": "Result", "status": "Status"}


class PlatePane(QWidget):
    def __init__(self, controller: Controller, documents: Documents, exclude_tool: QAction) -> None:
        super().__init__()
        self._controller, self._exclude_tool = controller, exclude_tool
        self._places: Memo[WellPlaces | None] = Memo(1)
        self._colouring: Colouring = "reading"
        self._follows_work = True  # until the user picks a colouring, drawing shows the roles
        self.grid, self._form = WellGrid(), ContentsForm(controller)
        tip = "What the wells' colours and labels show."
        self._colours = picker("plate_colour", "Colour by", tip, _COLOURINGS.items())
        maps = named(QPushButton("Map"), "plate_map", "Map", "Load, paste or save the plate's map.")
        maps.setMenu(MapMenu(controller, documents, self))
        self.tools = holding(row(self._colours, maps))  # these stand beside the tabs
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        named(self._legend, "plate_legend", "Legend")
        self._hint = named(plain(muted=True, wrap=True), "plate_hint", "Chosen wells")
        # Room for two lines keeps the buttons still as the hint changes.
        self._hint.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self._buttons = holding(self._describing_buttons())
        parts = self.grid, self._legend, self._hint, self._buttons, self._form
        self.setLayout(column(*parts, None, margin=6))

        self._watcher = OutcomeWatcher(controller, self, self._drawing, self._show, self._fade)
        self._colours.activated.connect(self._pick_colouring)
        self.grid.chosen.connect(self._share_selection)
        self.grid.clicked.connect(self._clicked)
        self.grid.toggled.connect(self._toggle)
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.grid.customContextMenuRequested.connect(self._pop_up_menu)
        self._form.accepted.connect(self._draw)
        self._form.closed.connect(self._close_form)
        controller.selected.connect(self._mirror_selection)
        controller.opened.connect(self._start_afresh)

    @property
    def places(self) -> WellPlaces | None:
        table = self._controller.analysis.table
        return self._places.get(table, lambda: well_places(table))

    def _describing_buttons(self) -> QGridLayout:
        """Each has a key too, which works while the plate has the focus."""
        unused = WellContents("Ignored")
        choices: dict[str, tuple[str, str, Callable[[], object]]] = {
            "Standards…": ("S", "A series of known values.", partial(self._ask, "standards")),
            "Blanks": ("B", "Wells with none of the analyte.", partial(self._fill, blank())),
            "Samples…": ("U", "Unknowns, to be read off the curve.", partial(self._ask, "samples")),
            "QCs…": ("Q", "Known values that judge the run.", partial(self._ask, "QCs")),
            "Controls…": ("C", "Read, but not fitted or judged.", partial(self._ask, "controls")),
            "Empty": ("E", "Wells that were not used.", partial(self._fill, unused)),
        }
        layout = QGridLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for at, (label, (key, tip, run)) in enumerate(choices.items()):
            name = f"plate_{label.strip('…').lower()}"
            layout.addWidget(button(name, label, f"{tip} ({key})", run), *divmod(at, 3))
            self._add_action(action(self, f"{name}_action", label, tip, run, key))
        clear, delete = partial(self._fill, WellContents()), QKeySequence.StandardKey.Delete
        self._add_action(action(self, "plate_clear", "Clear", "", clear, delete))
        return layout

    def _add_action(self, made: QAction) -> None:
        made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.grid.addAction(made)

    def _pop_up_menu(self, at: QPoint) -> None:
        menu = context_menu(self)
        menu.addAction(action(menu, "plate_exclude", "Exclude or restore\tSpace", "", self._toggle))
        menu.addMenu(TreatMenu(self._controller, menu))
        menu.addSeparator()
        menu.addActions(self.grid.actions())
        menu.popup(self.grid.mapToGlobal(at))

    def _start_afresh(self) -> None:
        self._form.hide()
        self._buttons.show()
        self.grid.show_selection(set())
        self._describe_selection()
        if self._follows_work or is_waiting(self._controller.analysis):
            self._follows_work = True
            self._colour_by("role" if self._controller.analysis.dataset.plate_map else "reading")

    def _colour_by(self, colouring: Colouring) -> None:
        self._colouring = colouring
        self._colours.show_value(colouring)

    def _pick_colouring(self) -> None:
        self._follows_work = False
        self._colour_by(cast(Colouring, self._colours.value))
        self._watcher.refresh(at_once=True)

    def _drawing(self, outcome: Outcome) -> PlateDrawing | None:
        places = well_places(outcome.analysis.table)
        return plate_drawing(outcome.analysis, places, self._colouring, outcome) if places else None

    def _show(self, drawing: PlateDrawing | None) -> None:
        if drawing is None and self.isVisible() and (places := self.places):
            drawing = plate_drawing(self._controller.analysis, places, self._colouring)
        if drawing:
            self.grid.show_drawing(drawing)
            keys = (
                f'<span style="color:{colour}">■</span>&nbsp;{html.escape(meaning)}'
                for colour, meaning in drawing.legend
            )
            self._legend.setText(" &nbsp; ".join(keys))
            self._mirror_selection()

    def _fade(self) -> None:
        self.grid.is_faded = self._colouring in ("result", "status")
        self.grid.update()

    def _share_selection(self) -> None:
        if (places := self.places) and places.rows:
            self._controller.select(places.rows_of(self.grid.selection))
        self._describe_selection()
        if self._form.isVisible() and places and self.grid.selection:
            self._form.follow(self.grid.selection, self.grid.anchor, places)

    def _mirror_selection(self) -> None:
        if self.isVisible() and (places := self.places) and places.rows:
            chosen = np.zeros(self._controller.analysis.table.row_count, bool)
            chosen[self._controller.selection[self._controller.selection < len(chosen)]] = True
            wells = {well for well, rows in places.rows.items() if chosen[rows].any()}
            if wells != self.grid.selection & places.rows.keys():  # an empty well has no row
                self._form.hide()
                self._buttons.show()
                self.grid.show_selection(wells)
            self._describe_selection()

    def _describe_selection(self) -> None:
        wells = sorted(self.grid.selection)
        self._buttons.setEnabled(bool(wells))
        if not wells:
            text = "Drag over wells and say what they hold. For standards, start at the top one."
        elif len(wells) == 1:
            mark = self.grid.drawing.wells.get(wells[0])
            text = mark.description.replace("\n", " · ") if mark else wells[0].name
        else:
            text = f"{len(wells):,} wells, {wells[0].name} to {wells[-1].name}"
        self._hint.setText(text)

    def _clicked(self) -> None:
        if self._exclude_tool.isChecked():
            self._toggle()

    def _toggle(self) -> None:
        if (places := self.places) and (wells := self.grid.selection & set(places.wells)):
            self._controller.edit("Exclude or restore wells", lambda now: exclude_wells(now, wells))

    def _ask(self, filling: Filling) -> None:
        if (places := self.places) and self.grid.selection:
            self._form.ask(filling, places)
            self._buttons.hide()
            self._form.follow(self.grid.selection, self.grid.anchor, places)

    def _close_form(self) -> None:
        self.grid.setFocus()
        self._form.hide()
        self._buttons.show()

    def _fill(self, contents: WellContents) -> None:
        self._draw("wells", dict.fromkeys(self.grid.selection, contents))

    def _draw(self, what: str, contents: dict[Well, WellContents], unit: str = "") -> None:
        if not (contents and (places := self.places)):
            return

        def change(analysis: Analysis) -> Analysis:
            plate_map = drawn(map_so_far(analysis, places), contents, unit)
            return with_map(analysis, plate_map) if plate_map.columns else analysis

        if self._follows_work:
            self._colour_by("role")
        before = self._controller.analysis
        self._controller.edit(f"Set {what}", change)
        if self._controller.analysis is not before:
            self._close_form()
