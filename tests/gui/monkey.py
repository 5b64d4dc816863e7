"""Seeded random use of the real window: python -m tests.gui.monkey [ACTIONS [SEED]]

It does not wait for fits, loads or exports. Whenever it does let the window come to rest, what
is on screen must equal a fresh fit of the project, and the project must survive being saved.
"""

import gc
import os
import random
import shutil
import sys
import tempfile
import time
import traceback
from collections import deque
from importlib.resources import files
from pathlib import Path

import numpy as np
from PySide6 import QtWidgets
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QContextMenuEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curvefit_app.analysis.chain.updating import all_up_to_date
from curvefit_app.analysis.outcome import analyse
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.nonlinear.peaks.fitted import FittedPeaks
from curvefit_app.gui.plate.well_grid import WellGrid
from curvefit_app.gui.plot.movable import Movable
from curvefit_app.gui.plot.styling.texts import TitleLabel
from curvefit_app.gui.widgets.growing_line import GrowingLine
from curvefit_app.presentation.equations.short_equation import short_equation
from curvefit_app.presentation.sheet import brief
from curvefit_app.project.storage.project_file import load_project, save_project
from tests.support.driver import LEFT, PLAIN, Key, User, spin
from tests.support.saved_examples import contents

RUNS = Path(__file__).parents[1] / "data" / "runs"
TOGETHER = [
    ["elisa_grid.txt", "elisa_layout.csv"],
    ["kinetics.txt", "kinetics_layout.csv"],
    ["run1.csv", "run2.csv", "run3.csv"],
    ["days"],
]
TEXTS = [
    "", "0", "1", "2", "3.5", "-1", "0,25", "1,234", "1e150", "1e-150", "1e999", "nan", "50", "abc",
    "<b>x", "=1+1", "R&D", "濃度", "x", "x; x^2", "log(x); 1/x", "x1*x2", "a*x+b", "a*exp(-x/t)+c",
    "a/(x-b)", "((", "2026-03-04", "1; 2; 3", "1 20; 2 25", "S1 0.3 0.31", "1\t2\n3\t5\n4\t9\n",
]  # fmt: skip
KEYS = [
    Key.Key_Delete, Key.Key_Space, Key.Key_Down, Key.Key_Up, Key.Key_Right, Key.Key_Return,
    Key.Key_Escape, Key.Key_Tab, Key.Key_F2, Key.Key_PageDown, Key.Key_7,
]  # fmt: skip
CONTROLS = (
    QtWidgets.QAbstractButton, QtWidgets.QComboBox, QtWidgets.QSlider, QtWidgets.QSpinBox,
    GrowingLine, WellGrid, Movable, TitleLabel, QtWidgets.QListView,
    QtWidgets.QLineEdit, QtWidgets.QTabBar, QtWidgets.QTableView, QtWidgets.QGraphicsView,
)  # fmt: skip
LEAVES_THE_PROGRAM = "quit", "close_window", "new_window", "Show folder"


def make_files(folder):
    shutil.copytree(RUNS, folder, dirs_exist_ok=True)
    for sample in (files("curvefit_app") / "assets" / "samples").iterdir():
        (folder / sample.name).write_bytes(sample.read_bytes())
    x = np.random.default_rng(0).uniform(1, 9, 30_000)
    tables = {
        "large": (x, np.sqrt(x) + np.sin(997 * x) / 9),
        "huge values": (x[:12] * 1e150, x[:12] ** 2 * 1e150),
        "tiny values": (x[:12] * 1e-150, x[:12] ** 2 * 1e-150),
        "constant": (x[:9], np.ones(9)),
        "one row": (x[:1], x[:1]),
    }
    for name, pair in tables.items():
        np.savetxt(folder / f"{name}.csv", np.c_[pair], delimiter=",", header="x,y", comments="")
    lines = [f"2026-03-{d:02};{'AB'[d % 2]};{d * d},5;0,{d}" for d in range(1, 25)]
    (folder / "dates.txt").write_text("\n".join(["day;lot;mass;sd", *lines, "2026-04-01;A;n/a;1"]))
    (folder / "doubt.txt").write_text("x\ty\n1\t1,100\n2\t2,100\n3\t3,300\n")
    (folder / "empty.csv").touch()


class Monkey:
    def __init__(self, user, folder, seed):
        self.user, self.folder, self.random = user, folder, random.Random(seed)
        self.log, self.checks, self._last_saved = deque(maxlen=12), 0, None
        make_files(folder)
        self.files = [*sorted(p for p in folder.iterdir() if p.is_file()), folder / "gone.csv"]

    def step(self):
        roll, modal = self.random.random(), QApplication.activeModalWidget()
        popup = QApplication.activePopupWidget()
        if isinstance(popup, QtWidgets.QMenu):
            self._choose_from(popup)
        elif popup:
            popup.close()
        elif isinstance(modal, QtWidgets.QFileDialog):
            self._answer_with_a_file(modal)
        elif modal or roll < 0.68:
            self._use(modal or self._window_or_dialog())
        elif roll < 0.72:
            self._open_files()
        elif roll < 0.9:
            actions = self.user.window.findChildren(QAction)
            usable = [a for a in actions if a.objectName() and a.isEnabled() and a.isVisible()]
            if (action := self.random.choice(usable)).objectName() not in LEAVES_THE_PROGRAM:
                self.log.append(action.objectName())
                QGuiApplication.clipboard().setText(self.random.choice(TEXTS))
                action.trigger()
        else:
            self.check()
        spin()

    def _window_or_dialog(self):
        dialogs = [d for d in self.user.window.findChildren(QtWidgets.QDialog) if d.isVisible()]
        return dialogs[-1] if dialogs and self.random.random() < 0.8 else self.user.window

    def _open_files(self):
        pick, documents = self.random, self.user.window.documents
        together = [self.folder / name for name in pick.choice(TOGETHER)]
        one, two = [pick.choice(self.files)], pick.sample(self.files, 2)
        paths = pick.choice([one, one, one, together, together, two])
        adds = self.user.controller.is_open and pick.random() < 0.15
        self.log.append(f"{'add' if adds else 'open'} {[path.name for path in paths]}")
        (documents.add if adds else documents.open_all)(paths)

    def _answer_menu(self):
        if isinstance(menu := QApplication.activePopupWidget(), QtWidgets.QMenu):
            self._choose_from(menu)

    def _choose_from(self, menu):
        usable = [a for a in menu.actions() if a.isEnabled() and a.isVisible() and a.text()]
        if not usable or (action := self.random.choice(usable)).objectName() in LEAVES_THE_PROGRAM:
            menu.close()
            return
        self.log.append(action.text())
        menu.setActiveAction(action)
        QTest.keyClick(menu, Key.Key_Return)

    def _answer_with_a_file(self, dialog):
        saving = dialog.acceptMode() == dialog.AcceptMode.AcceptSave
        path = self.folder / f"saved{len(self.files)}.{dialog.defaultSuffix()}"
        path = path if saving else self.random.choice(self.files)
        self.log.append(f"{dialog.windowTitle()}: {path.name}")
        if dialog.fileMode() == dialog.FileMode.Directory or saving == path.exists():
            dialog.reject()
            return
        self.files += [path] * saving
        dialog.findChild(QtWidgets.QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def _use(self, top):
        pick = self.random
        found = [w for kind in CONTROLS for w in top.findChildren(kind)]
        usable = [w for w in found if w.isVisible() and w.isEnabled()]
        # Big things are used more, and dialogs must end some time.
        usable += [w for w in usable if isinstance(w, QtWidgets.QAbstractScrollArea | WellGrid)] * 3
        usable += [w for w in usable if w.objectName() in ("ok", "cancel")] * 3
        if not usable:  # a dialog that is only read
            top.close()
            return
        widget = pick.choice(usable)
        self.log.append(widget.objectName() or type(widget).__name__)
        if widget.objectName().endswith("_folder") or widget.accessibleName() in LEAVES_THE_PROGRAM:
            return
        if isinstance(widget, QtWidgets.QComboBox):
            widget.setCurrentIndex(pick.randrange(max(1, widget.count())))
            self.log.append(widget.currentText())
        elif isinstance(widget, QtWidgets.QSpinBox):
            widget.setValue(widget.minimum() + min(pick.randrange(22), pick.randrange(22)))
        elif isinstance(widget, QtWidgets.QLineEdit | GrowingLine):
            self.log.append(text := pick.choice(TEXTS))
            widget.selectAll()
            (widget.insertPlainText if type(widget) is GrowingLine else widget.insert)(text)
            QTest.keyClick(widget, Key.Key_Return)
        elif isinstance(widget, QtWidgets.QPushButton | QtWidgets.QToolButton) and widget.menu():
            # A click would not return until the menu closed.
            widget.menu().popup(widget.mapToGlobal(QPoint()))
        elif isinstance(widget, QtWidgets.QAbstractButton):
            widget.click()
        else:
            self._point_at(widget)

    def _point_at(self, widget):
        pick = self.random
        surface = widget.viewport() if hasattr(widget, "viewport") else widget
        width, height = max(1, surface.width()), max(1, surface.height())
        a, b = (QPoint(pick.randrange(width), pick.randrange(height)) for _ in "ab")
        layers = [m for m in getattr(widget, "marks", ()) if getattr(m, "observations", None)]
        if (layers := [m for m in layers if len(m.x)]) and pick.random() < 0.5:
            layer = pick.choice(layers)
            i = pick.randrange(len(layer.x))
            (x,), (y,) = np.nan_to_num(
                widget.surface.pixels(layer.x[i : i + 1], layer.y[i : i + 1])
            )
            a = widget.mapFromScene(widget.box.mapToScene(x, y))
        self.log.append(how := pick.choice(["click", "double", "drag", "wheel", "key", "menu"]))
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
            self.log.append(key := pick.choice(KEYS))
            QTest.keyClick(widget, key)
        elif how == "drag":
            QTest.mousePress(surface, LEFT, PLAIN, a)
            for share in (0.5, 1):
                QTest.qWait(11)
                QTest.mouseMove(surface, a + (b - a) * share)
            QTest.mouseRelease(surface, LEFT, PLAIN, b)
        else:
            QTest.mouseClick(
                surface, LEFT, pick.choice([PLAIN, Qt.KeyboardModifier.ControlModifier]), a
            )
            if how == "double":
                QTest.mouseDClick(surface, LEFT, PLAIN, a)
                QTest.mouseRelease(surface, LEFT, PLAIN, a)

    def _rests_or_is_cancelled(self):
        """Like a person, it gives up on work that takes long."""
        jobs = self.user.controller.workers.jobs
        if any(time.monotonic() - job.asked > 3 for job in jobs) and self.user.sees("progress"):
            self.user["progress_cancel"].click()
        return not jobs

    def rest(self):
        self.user.wait_for(self._rests_or_is_cancelled, patience=120)
        self.user.settle()

    def _check_saving(self):
        if (project := self.user.controller.project) is self._last_saved:
            return
        self._last_saved, path = project, self.folder / "check.curvefit"
        save_project(project := all_up_to_date(project), path)
        (place, opened), (current, saved) = contents(load_project(path)), contents(project)
        assert place == current
        for ours, theirs in zip(opened, saved, strict=True):
            assert not (changed := [key for key in theirs if ours[key] != theirs[key]]), changed

    def check(self):
        user = self.user
        for dialog in user.window.findChildren(QtWidgets.QDialog):
            dialog.reject()
        user.window.enlarger.restore()  # a large plot hides the results, and the reverse
        self.rest()
        gc.collect(1)
        if not user.controller.is_open or user.controller.was_cancelled:
            return
        self.checks += 1
        self._check_saving()
        try:
            fresh = analyse(user.analysis)
            fits, failure = [fit for _, fit in fresh.fitted], fresh.failure
        except CurvefitError as error:
            fits, failure = [], error
        assert user.controller.is_current
        assert user.sees("fit_problem") == bool(failure), failure
        assert user.sees("equation") == bool(fits)
        if fits:
            assert user["equation"].isEnabled() and not user["plot"].faded
            assert user["plot"].outcome.analysis is user.analysis
            assert not user["plot"].is_draft
            for fit, (_, shown) in zip(fits, user.controller.outcome.fitted, strict=True):
                ours, theirs = (each.values(fit.domain.x) for each in (shown, fit))
                np.testing.assert_allclose(ours, theirs, 0, 1e-7 * np.abs(theirs).max())
            equation = short_equation(user.controller.outcome.fitted[0][1])
            assert equation[:200] in user["equation"].text() or user.controller.highlighted_curve
        shows_answer = user.sees("coefficients") and not user["results_details"].isChecked()
        if fits and shows_answer and not user.analysis.pins:
            fit, titles = user.controller.outcome.fitted[0][1], ["Value"]
            estimates = fit.estimates
            if fit.solution.peaks:  # a row a peak, with each value followed by its error
                titles = user["coefficients"].model().titles[1::2]
                estimates = [e for peak in FittedPeaks(fit).estimates for e in peak.values()]
            assert not user["coefficients"].faded
            on_screen = [text for title in titles for text in user.column(title)]
            assert sorted(on_screen) == sorted(brief(e.shown, 15) for e in estimates)


def main(count=20_000, seed=0):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, folder, faults = QApplication([]), Path(tempfile.mkdtemp()), []
    os.chdir(folder)
    gc.disable()
    monkey = Monkey(User(folder / "home"), folder, seed)

    def record(kind, error, trace):
        if (place := str(traceback.extract_tb(trace)[-1:])) not in faults:
            print("After:", *monkey.log, sep=" | ", file=sys.stderr)
            traceback.print_exception(error, limit=-5, chain=False)
        faults.append(place)

    sys.excepthook = record
    for _ in range(count):
        try:
            monkey.step()
        except Exception as error:
            record(type(error), error, error.__traceback__)
    monkey.rest()  # the window refuses to close during an export
    monkey.user.leave()
    application.processEvents()
    shutil.rmtree(folder)
    print(f"{count:,} actions, {monkey.checks:,} checks at rest, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
