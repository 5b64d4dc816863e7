"""The menus and the toolbar."""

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
from curvefit_app.gui import theme
from curvefit_app.gui.controller import Note
from curvefit_app.gui.icons import icon
from curvefit_app.gui.widgets import action, finish_typing, literal, named
from curvefit_app.version import __version__

if TYPE_CHECKING:
    from curvefit_app.gui.window import MainWindow

Key = QKeySequence.StandardKey
_ON_THE_TOOLBAR = {
    "confidence_band": "Confidence",
    "prediction_band": "Prediction",
    "log_x": "",
    "log_y": "",
}


class _Shortcuts(QObject):
    """On Linux, a text box would take Ctrl+E and Ctrl+K for editing keys of its own."""

    def watch(self, _: QWidget | None, focus: QWidget | None) -> None:
        if isinstance(focus, QLineEdit | QSpinBox):
            focus.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        return (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.modifiers() == Qt.KeyboardModifier.ControlModifier
            and event.key() in (Qt.Key.Key_E, Qt.Key.Key_K)
        )


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._actions: dict[str, QAction] = {}
        self._need_data: list[QAction] = []
        self._file()
        self._edit()
        data = window.menuBar().addMenu("&Data")
        window.table_commands.fill(data)
        self._need_data += data.actions()
        self._view()
        self._help()
        self._toolbar()
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(_Shortcuts(window).watch)
        window.controller.opened.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for each in self._need_data:
            each.setEnabled(self._window.controller.is_open)

    def _add(self, menu: QMenu, made: QAction, needs_data: bool = False) -> None:
        menu.addAction(made)
        self._actions[made.objectName()] = made
        self._need_data += [made] * needs_data

    def _file(self) -> None:
        window, documents, menu = (
            self._window,
            self._window.documents,
            self._window.menuBar().addMenu("&File"),
        )
        make = partial(action, window)
        self._add(menu, make("new", "&New sheet", "Start a blank sheet.", documents.new, Key.New))
        self._add(
            menu,
            make(
                "open", "&Open…", "Open a data file or a project.", documents.choose_file, Key.Open
            ),
        )
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(lambda: self._list_recent(recent))
        samples = menu.addMenu("Open sam&ple")
        for key, sample in EXAMPLES.items():
            samples.addAction(make(f"open_{key}", sample.title, "", partial(documents.sample, key)))
        self._add(menu, make("reading", "&How the file is read…", "", window.show_reading), True)
        menu.addSeparator()
        self._add(
            menu,
            make(
                "save",
                "&Save",
                "Save the data and all your choices as a project.",
                documents.save,
                Key.Save,
            ),
            True,
        )
        self._add(menu, make("save_as", "Save &as…", "", documents.save_as, "Ctrl+Shift+S"), True)
        self._add(
            menu,
            make(
                "export",
                "&Export…",
                "Write the coefficients, the figure or a report.",
                window.exporter.ask,
                "Ctrl+E",
            ),
            True,
        )
        menu.addSeparator()
        self._add(menu, make("save_method", "Save &method…", "", window.methods.save), True)
        self._add(menu, make("apply_method", "App&ly method…", "", window.methods.choose), True)
        self._add(menu, make("batch", "Run over &files…", "", window.choose_batch, "Ctrl+B"))
        menu.addSeparator()
        self._add(menu, make("quit", "&Quit", "", window.close, "Ctrl+Q"))

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in self._window.preferences.now.recent:
            menu.addAction(
                action(
                    menu, "", literal(name), "", partial(self._window.documents.open, Path(name))
                )
            )

    def _edit(self) -> None:
        window, controller, menu = (
            self._window,
            self._window.controller,
            self._window.menuBar().addMenu("&Edit"),
        )
        make, history = partial(action, window), controller.history
        undo = make("undo", "&Undo", "Take back the last change.", history.undo, Key.Undo)
        redo = make("redo", "&Redo", "Make the change again.", history.redo, Key.Redo)
        for step, can, says, verb in (
            (undo, history.canUndoChanged, history.undoTextChanged, "&Undo"),
            (redo, history.canRedoChanged, history.redoTextChanged, "&Redo"),
        ):
            step.setEnabled(False)
            can.connect(step.setEnabled)
            says.connect(lambda text, s=step, v=verb: s.setText(f"{v} {literal(text)}".strip()))
            self._add(menu, step)
        menu.addSeparator()
        self._add(
            menu,
            make(
                "paste",
                "&Paste as a new table\tCtrl+V",
                "Fit the cells on the clipboard.",
                window.documents.paste,
            ),
        )
        for copy in window.exporter.copies:
            self._add(menu, copy, True)
        menu.addSeparator()
        self._add(menu, window.exclude_tool, True)

        def pin() -> None:
            finish_typing()
            controller.when_current(
                lambda outcome: controller.edit("Pin", lambda _: pinned(outcome))
            )

        self._add(
            menu,
            make(
                "pin",
                "P&in this fit",
                "Keep this curve and its coefficients beside the next.",
                pin,
                "Ctrl+K",
            ),
            True,
        )
        unpin = make(
            "unpin",
            "Remove the pi&ns",
            "Remove the pinned fits.",
            lambda: controller.edit("Unpin", lambda p: replace(p, pins=())),
        )
        self._add(menu, unpin)
        unpin.setVisible(False)
        controller.changed.connect(lambda: unpin.setVisible(bool(controller.analysis.pins)))

    def _view(self) -> None:
        window, menu = self._window, self._window.menuBar().addMenu("&View")
        switches = window.plot.switches
        for each in (*switches.each.values(), switches.titles):
            self._add(menu, each, True)
        self._add(menu, window.plot.handles.switch)
        self._add(menu, switches.reset)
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
        self._add(
            menu, action(window, "help", "&What the numbers mean", "", window.show_help, "F1")
        )
        self._add(
            menu,
            action(
                window, "about", "&About Curvefit", "", lambda: window.controller.told.emit(about)
            ),
        )

    def _toolbar(self) -> None:
        bar = named(
            QToolBar("Toolbar", movable=False, iconSize=QSize(18, 18)), "toolbar", "Toolbar"
        )
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.toggleViewAction().setVisible(False)

        def add(name: str, label: str = "") -> None:
            each = self._actions[name]
            each.setIconText(label or each.iconText())
            each.setIconVisibleInMenu(False)
            bar.addAction(each)
            made = bar.widgetForAction(each)
            made.setObjectName(f"{name}_button")
            made.setAccessibleName(each.iconText())

        for group in (("open", "paste", "save"), ("undo", "redo"), ("exclude", "pin"), ("export",)):
            for name in group:
                self._actions[name].setIcon(icon(name))
                add(name, name.capitalize())
            if "pin" in group:
                add("unpin", "Unpin")
            if "export" not in group:
                bar.addSeparator()
        space = QWidget()
        space.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(space)
        for name, label in _ON_THE_TOOLBAR.items():
            add(f"show_{name}", label)
        add("x_range")
        add("reset_zoom")
        self._window.addToolBar(bar)
