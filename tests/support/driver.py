"""A user of the real window, who has only a mouse and a keyboard, and counts what they do."""

import time

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import (
    QAction,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QListView,
    QMessageBox,
    QWidget,
)

from curvefit_app.gui.application import prepare
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.window import MainWindow

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
Key = Qt.Key


def spin():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class User:
    def __init__(self, home):
        # The system's own file dialogs cannot be clicked from here.
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        preferences = Preferences(home)
        prepare(QApplication.instance(), preferences)
        self.window = MainWindow(preferences)
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()
        self.controller, self.actions = self.window.controller, 0
        self.settle()

    def leave(self):
        while dialog := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            dialog.close()
            spin()
        self.controller.history.setClean()
        self.window.close()
        self.window.deleteLater()
        spin()

    @property
    def analysis(self):
        return self.controller.analysis

    def settle(self, patience=120):
        """Wait until no work is running and everything has been painted."""
        quiet, deadline = 0, time.monotonic() + patience
        while quiet < 3:
            spin()
            busy = self.controller.workers.jobs or self["data_table"].model().is_outdated
            quiet = 0 if busy else quiet + 1
            assert time.monotonic() < deadline, "the window did not come to rest"
            if not quiet:
                time.sleep(0.002)

    def wait_for(self, condition, patience=30):
        deadline = time.monotonic() + patience
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            spin()
            time.sleep(0.002)

    def _did(self):
        self.actions += 1
        self.settle()

    def __getitem__(self, name):
        found = self.window.findChildren(QWidget, name)
        assert found, f"there is no widget called {name}"
        return next((widget for widget in reversed(found) if widget.isVisible()), found[0])

    def sees(self, name):
        return any(widget.isVisible() for widget in self.window.findChildren(QWidget, name))

    def note(self, name="banner"):
        return self[name].label.text() if self.sees(name) else ""

    def click(self, name, at=None):
        widget = self[name] if isinstance(name, str) else name
        assert widget.isVisible() and widget.isEnabled(), f"{name} cannot be clicked"
        middle = QPoint(8, widget.height() // 2) if isinstance(widget, QCheckBox) else QPoint()
        QTest.mouseClick(widget, LEFT, PLAIN, at or middle)
        self._did()

    def move(self, widget, at):
        none, there = Qt.MouseButton.NoButton, QPointF(widget.mapToGlobal(at))
        event = QMouseEvent(QEvent.Type.MouseMove, QPointF(at), there, none, none, PLAIN)
        QApplication.sendEvent(widget, event)

    def double_click(self, widget, at):
        self.move(widget, at)
        QTest.mouseClick(widget, LEFT, PLAIN, at)
        QTest.mouseDClick(widget, LEFT, PLAIN, at)
        QTest.mouseRelease(widget, LEFT, PLAIN, at)
        self._did()

    def drag(self, widget, start, end, steps=6):
        self.move(widget, start)
        QTest.qWait(15)
        QTest.mousePress(widget, LEFT, PLAIN, start)
        for step in range(1, steps + 1):
            QTest.qWait(15)  # pyqtgraph passes over moves that come quicker
            QTest.mouseMove(widget, start + (end - start) * step / steps)
        QTest.mouseRelease(widget, LEFT, PLAIN, end)
        self._did()

    def wheel(self, widget, at, notches):
        event = QWheelEvent(
            QPointF(at), QPointF(widget.mapToGlobal(at)), QPoint(), QPoint(0, 120 * notches),
            Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False,
        )  # fmt: skip
        QApplication.sendEvent(widget, event)

    def pick(self, name, text, tick=False):
        """Two clicks: one opens the list. With `tick`, on the item's box and not its name."""
        combo = self[name]
        self.click(combo)
        view, index = combo.view(), combo.model().index(combo.findText(text), 0)
        assert index.isValid(), f"{name} does not offer {text}"
        view.scrollTo(index)
        at = QPoint(10 if tick else 60, view.visualRect(index).center().y())
        for point in (at + QPoint(30, 0), at):  # a list ignores a click that follows no move
            self.move(view.viewport(), point)
        self.click(view.viewport(), at)
        combo.hidePopup()
        self.window.activateWindow()
        self.settle()

    def step_up(self, name):
        self.click(name, QPoint(self[name].width() - 6, 5))

    def keys(self, text, enter=True):
        """One entry, in whatever has the focus."""
        if QApplication.focusWidget() is None:  # no window manager hands it back after a dialog
            self.window.activateWindow()
            spin()
        for character in text:
            QTest.sendKeyEvent(
                QTest.KeyAction.Click, QApplication.focusWidget(),
                Key(ord(character.upper())) if character.isascii() else Key.Key_unknown,
                character, PLAIN,
            )  # fmt: skip
        if enter:
            QTest.keyClick(QApplication.focusWidget(), Key.Key_Return)
        self._did()

    def type(self, name, text, enter=True):
        self[name].activateWindow()
        self[name].setFocus()
        spin()
        self[name].selectAll()
        QTest.keyClick(self[name], Key.Key_Delete)
        self.keys(text, enter)

    def press(self, keys):
        self.window.activateWindow()
        spin()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self._did()

    def menu(self, name):
        action = self.window.findChild(QAction, name)
        assert action.isEnabled(), f"{name} is disabled"
        action.trigger()
        self._did()

    def tab(self, title):
        bar = self["results"].tabBar()
        place = [bar.tabText(i) for i in range(bar.count())].index(title)
        assert bar.isTabVisible(place)
        self.click(bar, bar.tabRect(place).center())

    def details(self, title):
        """One of the tables behind the Results tab's Details."""
        self.click("results_details")
        self.pick("coefficients_show", title)

    def choose_file(self, path):
        """In the file dialog: a double click if the file is listed, or else its name typed."""
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, QFileDialog)
        if path.is_file() and dialog.directory().absolutePath() == path.parent.as_posix():
            dialog.setViewMode(QFileDialog.ViewMode.List)
            view = dialog.findChild(QListView, "listView")
            self.wait_for(lambda: self._listed(view, path.name))
            self.double_click(
                view.viewport(), view.visualRect(self._listed(view, path.name)).center()
            )
        else:
            line = dialog.findChild(QLineEdit, "fileNameEdit")
            line.setText(str(path))
            QTest.keyClick(line, Key.Key_Return)
            self._did()
        self.window.activateWindow()
        self.settle()

    @staticmethod
    def _listed(view, name):
        model, root = view.model(), view.rootIndex()
        places = (model.index(row, 0, root) for row in range(model.rowCount(root)))
        return next((index for index in places if index.data() == name), None)

    def question(self):
        box = QApplication.activeModalWidget()
        return box.text() if isinstance(box, QMessageBox) else ""

    def answer(self, label):
        box = QApplication.activeModalWidget()
        self.click(next(b for b in box.buttons() if b.text().replace("&", "") == label))

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        copy = Qt.DropAction.CopyAction
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(9, 9), copy, data, LEFT, PLAIN))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(9, 9), copy, data, LEFT, PLAIN))
        self._did()

    def at(self, x, y, name="plot"):
        """The viewport and the pixel of a point, as pyqtgraph itself maps it."""
        plot = self[name]
        return plot.viewport(), plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))

    def cell(self, row, column, name="data_table"):
        view = self[name]
        view.scrollTo(index := view.model().index(row, column))
        return view.viewport(), view.visualRect(index).center()

    def edit_cell(self, row, column, text, name="data_table"):
        self.click(*self.cell(row, column, name))
        self[name].setFocus()
        self.keys(text)

    def column(self, title, name="coefficients"):
        """A column's cells with every digit, as text."""
        model = self[name].model()
        place = model.titles.index(title)
        return [
            model.index(row, place).data(Qt.ItemDataRole.EditRole) for row in range(model.count)
        ]

    def numbers(self, title="Value", name="coefficients"):
        return [float(text or "nan") for text in self.column(title, name)]
