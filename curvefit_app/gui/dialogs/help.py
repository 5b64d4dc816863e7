"""The manual's page on what each number means, and the list of keys."""

import html

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from curvefit_app.gui.widgets.basics import column, named
from curvefit_app.manual import page

_OTHER_KEYS = {
    "Anywhere": {
        "Tab, Shift+Tab": "The next control, the one before",
        "←, →": "Another tab, when the tabs have the focus",
        "Ctrl+V": "Paste as a new table",
    },
    "In a table": {
        "F2, or just type": "Change the cell",
        "Ctrl+C, Ctrl+V": "Copy, paste",
        "Space": "Exclude or restore the rows; hide or show the curves",
        "Delete": "Empty the cells; remove the unknowns",
    },
    "In the x or y list": {
        "Space": "Tick the column as well",
        "Shift+↑, Shift+↓": "Tick a run of columns",
        "Ctrl+A": "Tick them all",
    },
    "On the plot": {
        "+, −": "Zoom in, zoom out",
        "Delete": "Exclude the selected points; remove the selected peak or text",
        "Arrows, Enter": "Move or change the legend or text that has the focus",
        "Esc": "Stop excluding",
    },
    "On the plate": {"Arrows": "Choose a well; with Shift, a block", "Space": "Exclude or restore"},
}


class KeysDialog(QDialog):
    """The commands' keys are read from the window, so the list cannot fall behind."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Keys")
        named(self, "keys_dialog", self.windowTitle())
        commands = {
            each.shortcut().toString(QKeySequence.SequenceFormat.NativeText): each.iconText()
            for each in window.findChildren(QAction)
            if not each.shortcut().isEmpty()
        }
        # Single letters say what the chosen wells hold, and act only on the plate.
        letters = {key: f"Mark as {commands.pop(key)}" for key in sorted(commands) if len(key) == 1}
        groups = {"Commands": dict(sorted(commands.items())), **_OTHER_KEYS}
        groups["On the plate"] = groups["On the plate"] | letters
        rows = []
        for title, keys in groups.items():
            rows.append(f"<tr><td colspan=2><h3>{title}</h3></td></tr>")
            rows += (
                f"<tr><td width=150>{html.escape(key)}</td><td>{html.escape(what)}</td></tr>"
                for key, what in keys.items()
            )
        text = named(QTextBrowser(), "keys_text", "Keys")
        text.document().setDocumentMargin(14)
        text.setHtml(f"<table cellpadding=2>{''.join(rows)}</table>")
        self.setLayout(column(text, margin=10))
        self.resize(560, 600)


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("What the numbers mean")
        named(self, "help_dialog", self.windowTitle())
        self._text = named(QTextBrowser(openLinks=False), "help_text", "Help")
        self._text.document().setDocumentMargin(14)
        self._text.setMarkdown(page("numbers"))
        self._find = named(QLineEdit(placeholderText="Find, such as AICc"), "help_find", "Find")
        self._find.textEdited.connect(lambda: self._search(from_top=True))
        self._find.returnPressed.connect(lambda: self._search(from_top=False))
        self.setLayout(column(self._find, self._text, margin=10))
        self.resize(680, 600)

    def _search(self, from_top: bool) -> None:
        if from_top or not self._text.find(self._find.text()):
            self._text.moveCursor(self._text.textCursor().MoveOperation.Start)
            self._text.find(self._find.text())
