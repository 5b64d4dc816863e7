"""A user who does anything that the window offers, and prefers what they have tried least."""

import gc
import random
import time
from collections import Counter
from itertools import cycle

import numpy as np
from PySide6 import QtWidgets
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QContextMenuEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QWidget

from curvefit_app.gui.data.column_picker import ColumnPicker
from curvefit_app.gui.plate.pane import PlatePane
from curvefit_app.gui.plate.well_grid import WellGrid
from curvefit_app.gui.plot.movable import Movable
from curvefit_app.gui.plot.styling.texts import TitleLabel
from curvefit_app.gui.widgets.growing_line import GrowingLine
from tests.gui.monkey import checks
from tests.gui.monkey.inputs import NUMBERS, PROJECTS, TEXTS, TOGETHER, make_files, make_project
from tests.support.driver import LEFT, PLAIN, Key, spin

KEYS = [
    getattr(Key, f"Key_{name}")
    for name in [
        "Delete",
        "Space",
        "Down",
        "Up",
        "Right",
        "Return",
        "Escape",
        "Tab",
        "F2",
        "PageDown",
        "7",
        "S",
        "U",
        "Plus",
    ]
]
MODIFIERS = [PLAIN, PLAIN, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier]
SURFACES = QtWidgets.QTableView, QtWidgets.QGraphicsView, WellGrid
CONTROLS = (
    *SURFACES,
    *(QtWidgets.QAbstractButton, QtWidgets.QComboBox, QtWidgets.QSlider, QtWidgets.QListView),
    *(QtWidgets.QAbstractSpinBox, QtWidgets.QLineEdit, GrowingLine, Movable, TitleLabel),
    *(QtWidgets.QTabBar, QtWidgets.QHeaderView, QtWidgets.QSplitterHandle),
)
LEAVES_THE_PROGRAM = "quit", "close_window", "new_window", "Show folder"
STARTS_AFRESH = "open", "new", "paste", "recent"  # used seldom, or no work would get far


def name_of(control):
    if isinstance(control, QtWidgets.QToolButton) and control.defaultAction():
        control = control.defaultAction()
    if name := control.objectName():
        return name
    kind = type(control).__name__
    if isinstance(control, QAction | QtWidgets.QAbstractButton):
        kind = control.text()[:20] or kind
    return f"{kind} in {control.parent().objectName() or type(control.parent()).__name__}"


def may_be_used(control):
    """A typed folder could lie outside the scratch folder, and some controls end the program."""
    name, label = control.objectName(), getattr(control, "accessibleName", str)()
    return not (name.endswith("_folder") or {name, label} & set(LEAVES_THE_PROGRAM))


class Monkey:
    def __init__(self, user, folder, seed, note=lambda *words: None):
        """`note` is told of each action before it is done."""
        self.user, self.folder, self.random, self.note = user, folder, random.Random(seed), note
        self.actions = self.checks = 0
        self.uses, self.offered, self.checked = Counter(), set(), Counter()
        self._saved, self._shown, self._newest = (None, None), set(), set()
        self._projects = cycle(self.random.sample(list(PROJECTS), len(PROJECTS)))
        make_files(folder)
        self.files = [*sorted(p for p in folder.iterdir() if p.is_file()), folder / "gone.csv"]

    def step(self):
        """One action, and now and then a check. It waits for no fit, load or export."""
        roll, modal = self.random.random(), QApplication.activeModalWidget()
        popup = QApplication.activePopupWidget()
        if not (modal or popup) and self.random.random() < 0.14:
            self.check()
        self.actions += 1
        if isinstance(popup, QMenu):
            self._choose_from(popup)
        elif popup:
            self._type_in_a_list(popup)
        elif isinstance(modal, QtWidgets.QFileDialog):
            self._answer_with_a_file(modal)
        elif dialog := modal or self._dialog_in_use():
            self._use(dialog)
        elif roll < 0.03:
            self._open_files()
        elif self.user.controller.error and self.random.random() < 0.25:
            self._get_a_fit_back()
        elif roll < 0.16:
            self._trigger()
        elif roll < 0.24 and (bars := self._tab_bars()):
            self._turn_a_page(bars)
        elif roll < 0.5 and self.user.sees("table_or_plate"):
            self._work_on_the_plate()
        else:
            self._use(self.user.window)
        spin()

    def _least_tried(self, controls):
        names = list(map(name_of, controls))
        self.offered.update(names)
        weights = []
        for control, name in zip(controls, names, strict=True):
            choices = control.count() if isinstance(control, QtWidgets.QComboBox) else 1
            weight = 1 + 100 / (1 + self.uses[name] / max(1, choices / 3)) ** 2
            if isinstance(control, SURFACES) or name == "ok":  # many controls in one
                weight += 6
            weights.append(weight / 5 if name.startswith(STARTS_AFRESH) else weight)
        (place,) = self.random.choices(range(len(controls)), weights)
        self.uses[names[place]] += 1
        self.note(names[place])
        return controls[place]

    def _dialog_in_use(self):
        """A dialog that is not modal is sometimes left open while the window is used."""
        dialogs = [d for d in self.user.window.findChildren(QDialog) if d.isVisible()]
        return dialogs[-1] if dialogs and self.random.random() < 0.8 else None

    def _tab_bars(self):
        bars = self.user.window.findChildren(QtWidgets.QTabBar)
        return [bar for bar in bars if bar.isVisible() and bar.count() > 1]

    def _turn_a_page(self, bars):
        bar = self.random.choice(bars)
        others = [i for i in range(bar.count()) if i != bar.currentIndex() and bar.isTabVisible(i)]
        self.note(name_of(bar), bar.tabText(place := self.random.choice(others)))
        self.uses[name_of(bar)] += 1
        QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(place).center())

    def _work_on_the_plate(self):
        """Describing wells takes four actions in the right order."""
        if self.user.sees("plate"):
            self._use(self.user.window.findChild(PlatePane))
        else:
            self._turn_a_page([self.user["table_or_plate"]])

    def _open_files(self):
        pick, documents = self.random, self.user.window.documents
        kind = pick.choice(["one", "one", "project", "project", "project", "together", "two"])
        if kind == "project":
            paths = [make_project(self.folder, next(self._projects))]
        elif kind == "together":
            paths = [self.folder / name for name in pick.choice(TOGETHER)]
        else:
            paths = pick.sample(self.files, 1 if kind == "one" else 2)
        adds = self.user.controller.is_open and pick.random() < 0.1
        self.note("add" if adds else "open", *(path.name for path in paths))
        if pick.random() < 0.7:  # as if just saved, so that no question stands in the way
            self.user.controller.history.setClean()
        (documents.add if adds else documents.open_all)(paths)

    def _get_a_fit_back(self):
        """Most random choices cannot be fitted, and a window with no numbers has none to check."""
        if (history := self.user.controller.history).canUndo():
            self.note("undo")
            history.undo()
        else:
            self._open_files()

    def _trigger(self):
        actions = [a for a in self.user.window.findChildren(QAction) if a.objectName()]
        usable = [a for a in actions if a.isEnabled() and a.isVisible() and may_be_used(a)]
        QGuiApplication.clipboard().setText(self._text())
        self._least_tried(usable).trigger()

    def _text(self):
        return self.random.choice(self.random.choice([NUMBERS, TEXTS]))

    def _answer_menu(self):
        if isinstance(menu := QApplication.activePopupWidget(), QMenu):
            self._choose_from(menu)

    def _choose_from(self, menu):
        entries = [a for a in menu.actions() if a.isEnabled() and a.isVisible() and a.text()]
        if not (usable := list(filter(may_be_used, entries))):
            self.note("close a menu")
            menu.close()
            return
        menu.setActiveAction(action := self._least_tried(usable))
        self.note(action.text())
        QTest.keyClick(menu, Key.Key_Return)

    def _answer_with_a_file(self, dialog):
        saving = dialog.acceptMode() == dialog.AcceptMode.AcceptSave
        path = self.folder / f"saved{len(self.files)}.{dialog.defaultSuffix()}"
        path = path if saving else self.random.choice(self.files)
        self.note(dialog.windowTitle(), path.name)
        if dialog.fileMode() == dialog.FileMode.Directory or saving == path.exists():
            dialog.reject()
            return
        if saving:
            self.files.append(path)
        dialog.findChild(QtWidgets.QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def _use(self, top):
        pick = self.random
        shown = [w for w in top.findChildren(QWidget) if w.isVisible() and isinstance(w, CONTROLS)]
        usable = [w for w in shown if w.isEnabled() and may_be_used(w)]
        usable = [w for w in usable if not isinstance(w, QtWidgets.QComboBox) or w.count()]
        if isinstance(top, QDialog) and (not usable or pick.random() < 0.5 / (len(usable) + 1)):
            self.note("close a dialog")
            top.close()
            return
        widget = self._least_tried(self._in_view(usable) if top is self.user.window else usable)
        if isinstance(widget, QtWidgets.QComboBox):
            self._choose_in(widget)
        elif isinstance(widget, QtWidgets.QAbstractSpinBox):
            self.note(value := widget.minimum() + min(pick.randrange(22), pick.randrange(22)))
            widget.setValue(value)
        elif isinstance(widget, QtWidgets.QLineEdit | GrowingLine):
            self._type_in(widget)
        elif isinstance(widget, QtWidgets.QPushButton | QtWidgets.QToolButton) and widget.menu():
            # A click would not return until the menu closed.
            widget.menu().popup(widget.mapToGlobal(QPoint()))
        elif isinstance(widget, QtWidgets.QAbstractButton):
            widget.click()
        else:
            self._point_at(widget)

    def _in_view(self, controls):
        """Often only those that appeared last, such as a form's, so that it gets filled in."""
        self._newest = set(controls) - self._shown or self._newest
        self._shown = set(controls)
        newest = [control for control in controls if control in self._newest]
        return newest if len(newest) > 1 and self.random.random() < 0.4 else controls

    def _type_in_a_list(self, popup):
        if (view := popup.findChild(QtWidgets.QListView)) and self.random.random() < 0.7:
            self.note("in the list", key := self.random.choice(KEYS))
            self.uses.update(w.objectName() for w in popup.findChildren(QtWidgets.QLineEdit))
            QTest.keyClick(view, key)
        else:
            self.note("close a list")
            popup.close()

    def _choose_in(self, combo):
        if self.random.random() < 0.08:
            combo.showPopup()
            return
        others = [i for i in range(combo.count()) if i != combo.currentIndex()]
        self.note(combo.itemText(place := self.random.choice(others or [0])))
        if isinstance(combo, ColumnPicker) and self.random.random() < 0.4:
            self.note("tick")
            combo.view().setCurrentIndex(combo.model().index(place, 0))
            QTest.keyClick(combo.view(), Key.Key_Space)
        else:
            combo.setCurrentIndex(place)
            if place < combo.count():  # the choice may have changed the list
                combo.activated.emit(place)

    def _type_in(self, line):
        self.note(repr(text := self._text()))
        line.selectAll()
        (line.insertPlainText if isinstance(line, GrowingLine) else line.insert)(text)
        # Return would close a dialog before its other lines were filled.
        in_dialog = isinstance(line.window(), QDialog) and self.random.random() < 0.7
        QTest.keyClick(line, Key.Key_Tab if in_dialog else Key.Key_Return)

    def _spot_on(self, widget, surface):
        """Anywhere, or on a plot as often on one of its points."""
        pick = self.random
        layers = [m for m in getattr(widget, "marks", ()) if getattr(m, "observations", None)]
        if (layers := [m for m in layers if len(m.x)]) and pick.random() < 0.5:
            layer = pick.choice(layers)
            i = [pick.randrange(len(layer.x))]
            (x,), (y,) = np.nan_to_num(widget.surface.pixels(layer.x[i], layer.y[i]))
            return widget.mapFromScene(widget.box.mapToScene(x, y))
        return QPoint(*(pick.randrange(max(1, size)) for size in surface.size().toTuple()))

    def _point_at(self, widget):
        pick = self.random
        surface = widget.viewport() if hasattr(widget, "viewport") else widget
        a, b = (self._spot_on(widget, surface) for _ in "ab")
        how = pick.choice(["click", "click", "double", "drag", "wheel", "key", "menu"])
        self.note(how, a.toTuple())
        if how == "wheel":
            self.user.wheel(surface, a, pick.choice([-9, -1, 1, 9]))
        elif how == "menu":
            QTest.mouseClick(surface, Qt.MouseButton.RightButton, PLAIN, a)
            asking = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, a, surface.mapToGlobal(a))
            if not QApplication.activePopupWidget():
                # A menu of a widget's own actions does not return until it is closed.
                waiting = QTimer(interval=0, timeout=self._answer_menu)
                waiting.start()
                QApplication.sendEvent(surface, asking)
                waiting.stop()
        elif how == "key":
            self.note(key := pick.choice(KEYS))
            QTest.keyClick(widget, key)
        elif how == "drag":
            QTest.mousePress(surface, LEFT, pick.choice(MODIFIERS), a)
            for share in (0.5, 1):
                QTest.qWait(11)  # pyqtgraph passes over moves that come quicker
                QTest.mouseMove(surface, a + (b - a) * share)
            QTest.mouseRelease(surface, LEFT, PLAIN, b)
        else:
            QTest.mouseClick(surface, LEFT, pick.choice(MODIFIERS), a)
            if how == "double":
                QTest.mouseDClick(surface, LEFT, PLAIN, a)
                QTest.mouseRelease(surface, LEFT, PLAIN, a)

    def rest(self):
        """Wait for all work. Like a person, it cancels what takes long."""
        workers, start = self.user.controller.workers, time.process_time()
        # The search for a better model takes seconds after most changes, so it is seldom let end.
        for_advice = 5 if self.random.random() < 0.04 else 0.2
        while workers.jobs:
            time.sleep(0.01)
            spin()
            patience = for_advice if all(j.runner.lane == "advice" for j in workers.jobs) else 1
            if time.process_time() - start > patience and self.user.sees("progress"):
                self.note("progress_cancel")
                self.user["progress_cancel"].click()
                self.uses["progress_cancel"] += 1
                start = time.process_time()
        self.user.settle()

    def check(self):
        user, controller = self.user, self.user.controller
        self.note("(check)")
        user.window.enlarger.restore()  # a large plot hides the results, and the reverse
        self.rest()
        gc.collect(2 if self.checks % 200 == 199 else 1)
        if not controller.is_open or controller.was_cancelled:
            return
        self.checks += 1
        self.checked.update(checks.features_of(controller.project))
        if (project := controller.project) is not self._saved[0]:
            self._saved = project, checks.check_saving(project, self.folder / "check.curvefit")
        if fresh := checks.check_fit(user):
            if not (tables := checks.check_tab(user, fresh)) and self.random.random() < 0.6:
                self._show_some_table()
                tables = checks.check_tab(user, fresh) if controller.outcome else []
            self.checked.update(tables)
        if self.random.random() < 0.05 and not QApplication.activeModalWidget():
            self._save_and_open()

    def _show_some_table(self):
        tabs, readings = self.user["results"], self.user.analysis.settings.readings
        has_values = readings.find or readings.at or readings.lookup
        wanted = "Read off" if has_values else self.random.choice(["Results", "Samples"])
        place = [tabs.tabText(i) for i in range(tabs.count())].index(wanted)
        tabs.setCurrentIndex(place if tabs.isTabVisible(place) else 0)
        self.rest()

    def _save_and_open(self):
        """Through the window's own commands, which first take in whatever is half typed."""
        user, path = self.user, self.folder / f"reopened{self.checks}.curvefit"
        self.note("(save and open)")
        for dialog in user.window.findChildren(QDialog):
            dialog.reject()
        user.menu("save_as")
        self.uses["save_as"] += 1
        user.choose_file(path)
        before = user.controller.project
        user.window.documents.open(path)
        self.rest()
        assert not user.question() and user.controller.project is not before
        saved = checks.check_saving(before, self.folder / "check.curvefit")
        checks.assert_same_project(user.controller.project, saved)
        self.checked["Save then Open"] += 1
