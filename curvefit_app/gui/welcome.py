"""The empty window, which says what to do."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication, QLabel, QToolButton, QWidget

from curvefit_app.analysis.examples import EXAMPLES
from curvefit_app.gui.files.documents import Documents
from curvefit_app.gui.files.methods import Methods
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.widgets.basics import button, column, heading, literal, named, plain, row
from curvefit_app.gui.widgets.icons import INK

OPEN_TIP = "Open a data file or a project."
PASTE_TIP = "Fit the cells on the clipboard."
NEW_TIP = "Start a blank sheet."

_RECENT_SHOWN = 7


class Welcome(QWidget):
    def __init__(self, documents: Documents, methods: Methods, preferences: Preferences) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        logo = QLabel(pixmap=QApplication.windowIcon().pixmap(88, 88))
        title = heading("Drop a data file here", 1.9)
        about = plain(
            "CSV, text or Excel, just as your instrument saved it. The fit appears at once.", True
        )
        for label in (logo, title, about):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        starts = [
            button("welcome_open", "Open a file…", OPEN_TIP, documents.choose_file),
            button("welcome_paste", "Paste data", PASTE_TIP, documents.paste),
            button("welcome_new", "Type data", NEW_TIP, documents.new),
        ]
        for start in starts:
            start.setMinimumSize(140, 34)
        starts[0].setDefault(True)
        samples = [
            _link(f"sample_{key}", s.title, "", partial(documents.sample, key))
            for key, s in EXAMPLES.items()
        ]
        lists = [column(heading("  Try simulated data"), *samples, None, gap=1)]
        for key, what, names, use in (
            ("recent", "Recent files", preferences.now.recent, documents.open),
            ("method", "Recent methods", preferences.now.methods, methods.start_with),
        ):
            links = [
                _link(f"{key}_{i}", Path(name).name[:40], name, partial(use, Path(name)))
                for i, name in enumerate(names[:_RECENT_SHOWN])
            ]
            if links:
                lists.append(column(heading(f"  {what}"), *links, None, gap=1))
        gap = [QWidget(minimumHeight=10) for _ in range(2)]
        rows = row(None, *starts, None, gap=10), row(None, *lists, None, gap=60)
        layout = column(
            None, logo, title, about, gap[0], rows[0], gap[1], rows[1], None, margin=20, gap=8
        )
        self.setLayout(layout)


def _link(name: str, label: str, tip: str, run: partial[None]) -> QToolButton:
    link = named(QToolButton(autoRaise=True), name, label, tip)
    link.setText(literal(label))
    link.setCursor(Qt.CursorShape.PointingHandCursor)
    link.setStyleSheet(f"QToolButton {{ color: {INK} }}")
    link.clicked.connect(lambda: run())
    return link
