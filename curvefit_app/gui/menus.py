"""The menus and the toolbar."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QSpinBox,
    QToolBar,
    QWidget,
)

from curvefit_app.analysis.examples import EXAMPLES
from curvefit_app.analysis.pins import pinned
from curvefit_app.gui.controller import Note
from curvefit_app.gui.welcome import NEW_TIP, OPEN_TIP, PASTE_TIP
from curvefit_app.gui.widgets import theme
from curvefit_app.gui.widgets.basics import action, finish_typing, literal, named
from curvefit_app.gui.widgets.icons import icon
from curvefit_app.version import __version__

if TYPE_CHECKING:
    from curvefit_app.gui.window import MainWindow
    from curvefit_app.gui.work_page import WorkPage

Key = QKeySequence.StandardKey
_ON_THE_TOOLBAR = {
    "confidence_band": "Confidence",
    "prediction_band": "Prediction",
    "log_x": "",
    "log_y": "",
}


class _ShortcutGuard(QObject):
    """Keeps for the window the keys that a text box would take.

    They are Ctrl+E and Ctrl+K on Linux, and Undo and Redo unless an entry is half typed.
    """

    _is_typing = False

    def watch(self, _: QWidget | None, focus: QWidget | None) -> None:
        self._is_typing = False
        if isinstance(focus, QLineEdit | QSpinBox):
            focus.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.KeyPress and event.text():
            self._is_typing = event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.type() != QEvent.Type.ShortcutOverride:
            return False
        if event.matches(Key.Undo) or event.matches(Key.Redo):
            return not self._is_typing
        is_control = event.modifiers() == Qt.KeyboardModifier.ControlModifier
        return is_control and event.key() in (Qt.Key.Key_E, Qt.Key.Key_K)


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._actions: dict[str, QAction] = {}
        self._need_data: list[QAction] = []
        self._file()
        self._edit()
        self._data_menu = window.menuBar().addMenu("&Data")
        self._view_menu = window.menuBar().addMenu("&View")
        self._help()
        self._toolbar()
        self._enable()

    def complete(self, work: "WorkPage") -> None:
        """Add the panels' own commands."""
        window, data = self._window, self._data_menu
        work.table_commands.fill(data)
        self._need_data += data.actions()
        data.addSeparator()
        data.addActions(work.strip.commands)
        self._view()
        for name, label in _ON_THE_TOOLBAR.items():
            self._add_button(f"show_{name}", label)
        self._add_button("x_range")
        self._add_button("reset_zoom")
        for each in window.enlarger.actions():
            each.setIcon(icon(each.objectName()))
            each.setPriority(QAction.Priority.LowPriority)  # its icon alone
            self._add_button(each.objectName())
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(_ShortcutGuard(window).watch)
        window.controller.opened.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for each in self._need_data:
            each.setEnabled(self._window.controller.is_open)

    def _place(self, menu: QMenu, made: QAction, needs_data: bool = False) -> QAction:
        menu.addAction(made)
        self._actions[made.objectName()] = made
        if needs_data:
            self._need_data.append(made)
        return made

    def _add(
        self,
        menu: QMenu,
        name: str,
        label: str,
        run: Callable[[], object],
        keys: Key | str = "",
        tip: str = "",
        needs_data: bool = False,
    ) -> QAction:
        return self._place(menu, action(self._window, name, label, tip, run, keys), needs_data)

    def _file(self) -> None:
        window, documents = self._window, self._window.documents
        menu = window.menuBar().addMenu("&File")
        add, add_for_data = partial(self._add, menu), partial(self._add, menu, needs_data=True)
        add("new", "&New sheet", documents.new, Key.New, NEW_TIP)
        add("new_window", "New &window", window.open_another, "Ctrl+Shift+N")
        add("open", "&Open…", documents.choose_file, Key.Open, OPEN_TIP)
        tip = "Put more files on this plot, with a curve each."
        add_for_data("add_files", "A&dd files…", documents.choose_more, "Ctrl+Shift+O", tip)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(lambda: self._list_recent(recent))
        samples = menu.addMenu("Open sam&ple")
        for key, sample in EXAMPLES.items():
            self._add(samples, f"open_{key}", sample.title, partial(documents.sample, key))
        add_for_data("reading", "&How the file is read…", window.show_reading)
        tip = "Take in the rows that have been added to the file."
        add_for_data("reload", "Reloa&d", window.reloader.reload, "F5", tip)
        self._place(menu, window.reloader.follow, True)
        menu.addSeparator()
        tip = "Save the data and all your choices as a project."
        add_for_data("save", "&Save", documents.save, Key.Save, tip)
        add_for_data("save_as", "Save &as…", documents.save_as, "Ctrl+Shift+S")
        tip = "Write the coefficients, the figure or a report."
        add_for_data("export", "&Export…", window.exporter.ask, "Ctrl+E", tip)
        menu.addSeparator()
        add_for_data("save_method", "Save &method…", window.methods.save)
        add_for_data("apply_method", "App&ly method…", window.methods.choose)
        add("batch", "Run over &files…", window.choose_batch, "Ctrl+B")
        menu.addSeparator()
        add("close_window", "&Close window", window.close, "Ctrl+W")
        add("quit", "&Quit", window.close_all, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in self._window.preferences.now.recent:
            reopen = partial(self._window.documents.open, Path(name))
            menu.addAction(action(menu, "", literal(name), "", reopen))

    def _edit(self) -> None:
        window, controller = self._window, self._window.controller
        menu, history = window.menuBar().addMenu("&Edit"), controller.history
        add = partial(self._add, menu)
        undo = add("undo", "&Undo", history.undo, Key.Undo, "Take back the last change.")
        redo = add("redo", "&Redo", history.redo, Key.Redo, "Make the change again.")
        for step, possible, renamed, verb in (
            (undo, history.canUndoChanged, history.undoTextChanged, "&Undo"),
            (redo, history.canRedoChanged, history.redoTextChanged, "&Redo"),
        ):
            step.setEnabled(False)
            possible.connect(step.setEnabled)
            renamed.connect(lambda text, s=step, v=verb: s.setText(f"{v} {literal(text)}".strip()))
        menu.addSeparator()
        add("paste", "&Paste as a new table\tCtrl+V", window.documents.paste, tip=PASTE_TIP)
        for copy in window.exporter.copies:
            self._place(menu, copy, needs_data=True)
        menu.addSeparator()
        self._place(menu, window.exclude_tool, needs_data=True)
        tip = "Keep this curve and its coefficients beside the next."
        add("pin", "P&in this fit", self._pin, "Ctrl+K", tip, needs_data=True)
        unpin = add("unpin", "Remove the pi&ns", self._unpin, tip="Remove the pinned fits.")
        unpin.setVisible(False)
        controller.changed.connect(lambda: unpin.setVisible(bool(controller.analysis.pins)))

    def _pin(self) -> None:
        finish_typing()
        controller = self._window.controller
        controller.when_current(lambda outcome: controller.edit("Pin", lambda _: pinned(outcome)))

    def _unpin(self) -> None:
        self._window.controller.edit("Unpin", lambda analysis: replace(analysis, pins=()))

    def _view(self) -> None:
        window, menu = self._window, self._view_menu
        switches = window.plot.switches
        for each in switches.each.values():
            self._place(menu, each, needs_data=True)
        menu.addSeparator()
        for each in (switches.titles, *window.plot.editor.commands):
            self._place(menu, each, needs_data=True)
        self._place(menu, window.plot.handles.switch)
        self._place(menu, switches.reset)
        menu.addSeparator()
        for each in window.enlarger.actions():
            self._place(menu, each, needs_data=True)
        menu.addSeparator()
        looks, group = menu.addMenu("&Appearance"), QActionGroup(window)
        for name, label in theme.APPEARANCES.items():
            look = action(group, f"appearance_{name}", label, "")
            look.setChecked(name == window.preferences.now.appearance)
            look.triggered.connect(partial(self._set_appearance, name))
            looks.addAction(group.addAction(look))

    def _set_appearance(self, name: str, _: bool = True) -> None:
        self._window.preferences.keep(appearance=name)
        theme.apply(name)

    def _help(self) -> None:
        window, menu = self._window, self._window.menuBar().addMenu("&Help")
        about = Note(f"Curvefit {__version__}, free software under the MIT licence.")
        self._add(menu, "help", "&What the numbers mean", window.show_help, "F1")
        self._add(menu, "keys", "&Keys", window.show_keys, "Shift+F1")
        self._add(menu, "about", "&About Curvefit", lambda: window.controller.told.emit(about))

    def _toolbar(self) -> None:
        bar = self._bar = named(
            QToolBar("Toolbar", movable=False, iconSize=QSize(18, 18)), "toolbar", "Toolbar"
        )
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.toggleViewAction().setVisible(False)

        for group in (("open", "paste", "save"), ("undo", "redo"), ("exclude", "pin"), ("export",)):
            for name in group:
                self._actions[name].setIcon(icon(name))
                self._add_button(name, name.capitalize())
            if "pin" in group:
                self._add_button("unpin", "Unpin")
            if "export" not in group:
                bar.addSeparator()
        space = QWidget()
        space.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(space)
        self._window.addToolBar(bar)

    def _add_button(self, name: str, label: str = "") -> None:
        each = self._actions[name]
        each.setIconText(label or each.iconText())
        each.setIconVisibleInMenu(False)
        self._bar.addAction(each)
        made = self._bar.widgetForAction(each)
        made.setObjectName(f"{name}_button")
        made.setAccessibleName(each.iconText())
