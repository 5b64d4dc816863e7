"""Texts that the user has written on the plot."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.plot.graph import Graph
from curvefit_app.gui.plot.lettering import advance, as_html, elided, paint_line
from curvefit_app.gui.plot.movable import Movable
from curvefit_app.gui.plot.styling.live_dialog import LiveDialog
from curvefit_app.gui.widgets.basics import named
from curvefit_app.gui.widgets.theme import ink
from curvefit_app.presentation.plot.scripts import TextRun, in_runs, unmarked
from curvefit_app.project.editing.view_edits import with_text
from curvefit_app.project.view import PlotText

_PAD = 3
_TIP = "Click to change it, or drag it. The arrow keys move it, and Delete removes it."


class TitleLabel(QLabel):
    """The plot's title. A double click, or its menu, triggers `edit`."""

    def __init__(self, edit: QAction) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setObjectName("plot_title")
        self.setMinimumWidth(10)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(edit)
        self.hide()

    def show_title(self, title: str) -> None:
        (line,) = in_runs(title, True, lambda text: [text])
        self.setText(f"<b>{as_html(line)}</b>")
        self.setVisible(bool(title))

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.actions()[0].trigger()


class TextLabel(Movable):
    deleted = Signal()

    def __init__(self, graph: Graph, place: int) -> None:
        super().__init__(graph)
        named(self, f"plot_text_{place}", "Text", _TIP)
        self._graph = graph
        self.line: list[TextRun] = []

    def show_text(self, text: PlotText | None) -> None:
        self.setVisible(text is not None)
        if text:
            self.room = self._graph.room
            self.line = elided(text.text, True, self.font(), self.room.width() - 2 * _PAD)
            width = math.ceil(advance(self.line, self.font()))
            self.resize(width + 2 * _PAD, self.fontMetrics().height() + 2 * _PAD)
            self.setAccessibleName(unmarked(text.text))
            self.rest_at(text.at)
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.deleted.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(ink("text"))
            paint_line(painter, _PAD, self.height() / 2, self.line)
            self.paint_focus(painter)


class TextDialog(LiveDialog):
    """For the text at `place` among the view's, or for a new one after the last."""

    def __init__(self, controller: Controller, parent: QWidget, place: int, text: PlotText) -> None:
        super().__init__(controller, parent, "text_dialog", "Text")
        before = controller.analysis  # so that `place` holds, though an empty text is deleted

        def typed(words: str) -> None:
            self.change(lambda _: with_text(before, place, PlotText(words, text.at)))

        line = self.add_words("text_words", "Text", typed)
        line.setText(text.text)
        line.selectAll()
