"""The manual's page on what each number means, inside the program."""

from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from curvefit_app.gui.widgets.basics import column, named
from curvefit_app.manual import page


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
