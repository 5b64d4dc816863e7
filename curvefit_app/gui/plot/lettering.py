"""Text on the screen's plot, with the subscripts and superscripts that were typed."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QFontMetricsF, QPainter

from curvefit_app.presentation.plot.scripts import RISE, SCRIPT_SIZE, TextRun, in_runs
from curvefit_app.presentation.wording import one_line

_TAGS = {1: "<sup>{}</sup>", 0: "{}", -1: "<sub>{}</sub>"}


def elided(text: str, is_typed: bool, font: QFont, room: float) -> list[TextRun]:
    """One line. A name from a file keeps its end, where its unit or its number is."""
    mode = Qt.TextElideMode.ElideRight if is_typed else Qt.TextElideMode.ElideMiddle
    metrics = QFontMetrics(font)
    return in_runs(one_line(text), is_typed, lambda t: [metrics.elidedText(t, mode, int(room))])[0]


def as_html(line: Sequence[TextRun]) -> str:
    return "".join(_TAGS[run.level].format(html.escape(run.text)) for run in line)


def _font_of(run: TextRun, font: QFont) -> QFont:
    if run.level:
        font = QFont(font)
        font.setPointSizeF(SCRIPT_SIZE * font.pointSizeF())
    return font


def advance(line: Sequence[TextRun], font: QFont) -> float:
    return sum(QFontMetricsF(_font_of(run, font)).horizontalAdvance(run.text) for run in line)


def paint_line(painter: QPainter, left: float, middle: float, line: Sequence[TextRun]) -> None:
    font, metrics = painter.font(), painter.fontMetrics()
    baseline = round(middle + (metrics.ascent() - metrics.descent()) / 2)
    for run in line:
        painter.setFont(_font_of(run, font))
        painter.drawText(QPointF(left, baseline - RISE[run.level] * metrics.ascent()), run.text)
        left += advance([run], font)
    painter.setFont(font)
