"""Line icons, drawn in a colour that suits both light and dark."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

INK = "#2A88C4"

_SIDE, _SHARPNESS = 18, 3

# Each stroke is x,y points on an 18 × 18 grid; one that starts with "o" is a circle and radius.
_STROKES = {
    "open": ("2,14.5 2,3.5 7,3.5 8.5,5.5 14.5,5.5 14.5,8", "2,14.5 4.5,8 16.8,8 14.5,14.5 2,14.5"),
    "paste": ("6,3.5 3.5,3.5 3.5,16 14.5,16 14.5,3.5 12,3.5", "6,2 12,2 12,5.5 6,5.5 6,2"),
    "save": ("3,3 12.5,3 15,5.5 15,15 3,15 3,3", "6,15 6,10 12,10 12,15", "6,3 6,6 11,6"),
    "undo": ("6.5,3.5 3,7 6.5,10.5", "3,7 11,7 13.5,7.8 15,10 15,12 13.5,14.2 11,15 8,15"),
    "redo": ("11.5,3.5 15,7 11.5,10.5", "15,7 7,7 4.5,7.8 3,10 3,12 4.5,14.2 7,15 10,15"),
    "exclude": ("o 9,9 6.3", "4.7,13.3 13.3,4.7"),
    "pin": ("5.5,2.5 12.5,2.5", "7,2.5 7,7.5 4.5,11 13.5,11 11,7.5 11,2.5", "9,11 9,16"),
    "large_plot": ("2,3 16,3 16,15 2,15 2,3", "4.5,12.5 7.5,11.5 10.5,6.5 13.5,5.5"),
    "large_results": ("2,3 16,3 16,15 2,15 2,3", "2,7 16,7", "2,11 16,11", "7,3 7,15"),
    "export": ("3,10.5 3,15 15,15 15,10.5", "9,11.5 9,2.5", "5.5,6 9,2.5 12.5,6"),
}


def icon(name: str) -> QIcon:
    return drawn(_STROKES[name])


def thumbnail(heights: Sequence[float]) -> QIcon:
    """A small curve through evenly spaced heights."""
    low, high, last = min(heights), max(heights), len(heights) - 1
    scale = 13 / ((high - low) or 1)
    points = (f"{1 + 16 * i / last},{15.5 - (y - low) * scale}" for i, y in enumerate(heights))
    return drawn([" ".join(points)])


def drawn(strokes: Sequence[str]) -> QIcon:
    pixmap = QPixmap(_SIDE * _SHARPNESS, _SIDE * _SHARPNESS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(_SHARPNESS, _SHARPNESS)
        pen = QPen(QColor(INK), 1.5, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        for stroke in strokes:
            words = stroke.split()
            points = [QPointF(*map(float, word.split(","))) for word in words if "," in word]
            if words[0] == "o":
                painter.drawEllipse(points[0], float(words[-1]), float(words[-1]))
            else:
                painter.drawPolyline(points)
    return QIcon(pixmap)
