"""The main window. It lays the panels out, and holds no state of its own."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer, QEventLoop, QPoint, QSize, Qt, QThread
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.dialogs.help import HelpDialog, KeysDialog
from curvefit_app.gui.dialogs.reading import ReadingDialog
from curvefit_app.gui.files.autosave import Autosave
from curvefit_app.gui.files.documents import Documents
from curvefit_app.gui.files.exporting import Exporter
from curvefit_app.gui.files.methods import Methods
from curvefit_app.gui.files.reloading import Reloader
from curvefit_app.gui.menus import Menus
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.status_bar import StatusBar
from curvefit_app.gui.welcome import Welcome
from curvefit_app.gui.widgets.basics import action, finish_typing
from curvefit_app.gui.widgets.floating_note import FloatingNote
from curvefit_app.gui.widgets.focus_ring import FocusRing
from curvefit_app.gui.widgets.prompts import pop_up
from curvefit_app.tables.reading import ReadOptions

_TITLE_BAR = QSize(0, 32)  # which a window's own size leaves out
_EXPOSURE_MS = 200  # the longest wait for the desktop to show the window
_OTHER_WINDOWS: list["MainWindow"] = []  # Python would destroy one that nothing refers to


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences, show_early: bool = False) -> None:
        """With `show_early` its first page is on screen while the panels and pyqtgraph load."""
        super().__init__()
        self.setWindowTitle("Curvefit")
        self.setAcceptDrops(True)
        controller = self.controller = Controller(self)
        self.preferences, self.documents = preferences, Documents(controller, preferences, self)
        self.exporter, self.methods = Exporter(self.documents), Methods(self.documents)
        self.reloader = Reloader(controller, self.documents)
        self.autosave = Autosave(controller, self.documents, preferences.home)
        tip = "While this is down, a click or a box on the plot excludes or restores points."
        self.exclude_tool = action(self, "exclude", "E&xclude with the mouse", tip)
        self._pages = QStackedWidget()
        self._pages.addWidget(Welcome(self.documents, self.methods, preferences))
        self.setCentralWidget(self._pages)
        self.setStatusBar(StatusBar(controller, self.show_reading))
        self._menus = Menus(self)
        self._may_close = False
        controller.history.cleanChanged.connect(self._name)
        controller.changed.connect(self._name)
        self.documents.batch_wanted.connect(self.show_batch)
        self.documents.renamed.connect(self._name)
        self.documents.unreadable.connect(self._guide_reading)
        self.resize((self.screen().availableSize() - _TITLE_BAR).boundedTo(QSize(1280, 720)))
        self.restoreGeometry(preferences.now.layout.get("window", b""))
        if show_early:
            self._show_at_once()
        self._add_work_page()

    def _show_at_once(self) -> None:
        """Clicks and keys wait until the window is whole."""
        self.show()
        deadline = QDeadlineTimer(_EXPOSURE_MS)
        while not (self.windowHandle().isExposed() or deadline.hasExpired()):
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            QThread.msleep(1)
        self.repaint()

    def _add_work_page(self) -> None:
        from curvefit_app.gui.work_page import WorkPage

        self.work = WorkPage(self)
        self.plot, self.enlarger = self.work.plot, self.work.enlarger
        self._pages.addWidget(self.work)
        FloatingNote(self.controller, self._pages)
        self._menus.complete(self.work)
        FocusRing(self)
        self.controller.opened.connect(self._show_work)

    def _show_work(self) -> None:
        self._pages.setCurrentWidget(self.work)
        self.work.suit_the_data()

    def _name(self) -> None:
        self.setWindowTitle(f"{self.documents.name.replace('[*]', '[*][*]')}[*] – Curvefit")
        self.setWindowModified(self.documents.is_modified)

    def show_reading(self) -> None:
        if (origin := self.documents.origin) is None:
            self.controller.told.emit(Note("Open the data file itself to read it another way."))
            return
        options = self.controller.analysis.source.options
        pop_up(ReadingDialog(self, self.controller.workers, origin, options, self.documents.reread))

    def _guide_reading(self, path: Path) -> None:
        def open_with(options: ReadOptions) -> None:
            self.documents.open(path, options)

        pop_up(ReadingDialog(self, self.controller.workers, path, ReadOptions(), open_with))

    def show_help(self) -> None:
        pop_up(HelpDialog(self), modal=False)

    def show_keys(self) -> None:
        pop_up(KeysDialog(self), modal=False)

    def choose_batch(self) -> None:
        """Several files that are open need not be chosen again."""
        if len(files := self.documents.files) > 1:
            self.show_batch(files)
        else:
            self.documents.choose_batch()

    def open_another(self) -> "MainWindow":
        """An empty window beside this one. Each lives until it is closed itself."""
        other = MainWindow(self.preferences)
        other.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        _OTHER_WINDOWS.append(other)
        other.destroyed.connect(lambda: _OTHER_WINDOWS.remove(other))
        other.resize(self.size())
        other.move(self.pos() + QPoint(32, 32))
        other.show()
        return other

    def close_all(self) -> None:
        """Each window asks about its own unsaved work."""
        for window in QApplication.topLevelWidgets():
            if isinstance(window, MainWindow) and window.isVisible():
                window.close()

    def show_batch(self, paths: Sequence[Path]) -> None:
        from curvefit_app.gui.dialogs.batch import BatchDialog

        dialog = BatchDialog(self, self.controller, self.preferences, self.documents, paths)
        pop_up(dialog, modal=False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # Copy, since a move would let the file manager delete the user's file.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.documents.open_all(paths)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Paste opens a new table, unless the widget with the focus has used the key."""
        if event.matches(QKeySequence.StandardKey.Paste):
            self.documents.paste()

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        may_close, self._may_close = self._may_close, False
        if writing := self.controller.workers.writing:
            event.ignore()  # a save or an export that fails needs the window to say so
            self.controller.workers.after(writing, self._close_anyway if may_close else self.close)
            return
        if self.documents.is_modified and not may_close:
            event.ignore()
            self.documents.guard(self._close_anyway)
            return
        self.enlarger.restore()
        layout = self.work.sizes_set_by_user() | {"window": bytes(self.saveGeometry().data())}
        self.preferences.keep(layout=self.preferences.now.layout | layout)
        self.hide()
        self.controller.workers.close()
        self.autosave.end()

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()
