"""Starting the window, and keeping it alive whatever goes wrong."""

import gc
import importlib
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QStandardPaths, Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from curvefit_app.gui.controller import Note
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.widgets import theme
from curvefit_app.gui.window import MainWindow
from curvefit_app.gui.workers import Runner
from curvefit_app.version import __version__

_LARGEST_LOG = 10**6
_PAINTING_MS = 200  # left for the first fit to be drawn


def prepare(application: QApplication, preferences: Preferences) -> None:
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files("curvefit_app") / "assets" / "icon.png")))
    theme.apply(preferences.now.appearance)
    application.styleHints().colorSchemeChanged.connect(
        lambda: theme.apply(preferences.now.appearance)
    )
    # How long a worker may hold the interpreter's lock. The default, 5 ms, makes a drag jerky.
    # Windows counts in whole milliseconds, and would take less for no wait at all: a busy loop.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0005)


def report_faults(window: MainWindow) -> None:
    """An unexpected exception is logged and shown, and the window lives on."""
    log = window.preferences.home / "faults.log"

    def report(kind: type[BaseException], error: BaseException, trace: object) -> None:
        text = "".join(traceback.format_exception(error))
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            mode = "w" if log.exists() and log.stat().st_size > _LARGEST_LOG else "a"
            with log.open(mode, encoding="utf-8", errors="replace") as file:
                file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} Curvefit {__version__}\n{text}\n")
        note = Note(
            f"Something unexpected went wrong ({kind.__name__}: {str(error)[:200]}). Your work "
            f"is still open. The details are in {log}.",
            "error",
        )
        # Later, since the fault may have come in the middle of painting.
        active = QApplication.activeWindow()
        shown = active if isinstance(active, MainWindow) else window
        QTimer.singleShot(0, shown, lambda: shown.controller.told.emit(note))

    sys.excepthook = report


class _FileOpenFilter(QObject):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._documents = window.documents

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._documents.open(Path(event.file()))
        return False


def load_in_background(window: MainWindow, *modules: str) -> None:
    """Import slow libraries on a worker, so that they are ready before the user needs them."""
    runner = Runner(window.controller.workers, "imports")
    runner.submit(lambda: list(map(importlib.import_module, modules)), done=lambda _: None)


def _new_application() -> QApplication:
    # macOS sends the arguments as events too, and Qt drops those only if it was given the same.
    arguments = sys.argv if sys.platform == "darwin" else ["curvefit"]
    # If Qt cannot start it ends the process, and its reason has to reach the log.
    qInstallMessageHandler(lambda _kind, _where, text: print(text, file=sys.stderr, flush=True))
    application = QApplication(arguments)
    qInstallMessageHandler(None)
    return application


def run(paths: Sequence[Path]) -> int:
    application = _new_application()
    application.setApplicationName("Curvefit")
    application.setDesktopFileName("curvefit")
    home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    preferences = Preferences(Path(home))
    prepare(application, preferences)
    window = MainWindow(preferences, show_early=not paths)
    from pyqtgraph.util.garbage_collector import GarbageCollector  # once the window is up

    # Python's own collector may run on a worker, and destroy Qt's objects there.
    collector = GarbageCollector(interval=1.0)
    report_faults(window)
    if sys.platform == "darwin":
        application.installEventFilter(_FileOpenFilter(window))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    gc.freeze()  # what is loaded now lives to the end, and would only slow each collection

    def load_the_rest() -> None:
        load_in_background(window, "pandas", "scipy.optimize")

    def after_first_fit() -> None:
        window.autosave.offer()
        QTimer.singleShot(_PAINTING_MS, window, load_the_rest)

    def begin() -> None:
        load_in_background(window, "scipy.special")
        if paths:
            window.documents.open_all(paths)
            # Anything else that loads now would delay the file's fit.
            once = Qt.ConnectionType.SingleShotConnection
            window.controller.fitted.connect(after_first_fit, once)
        else:
            load_the_rest()
        window.autosave.offer()

    QTimer.singleShot(0, begin)
    status = application.exec()
    window.controller.workers.close()
    collector.timer.stop()
    return status
