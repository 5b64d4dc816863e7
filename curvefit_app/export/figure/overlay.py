"""What the user has placed inside the axes: the legend, and texts."""

import numpy as np

from curvefit_app.export.figure.canvas import LEADING, Box, Canvas
from curvefit_app.export.figure.heading import SAMPLE, draw_entry
from curvefit_app.export.figure.lettering import draw_lines, lettered, line_width
from curvefit_app.presentation.plot.marks import Plot, shortened
from curvefit_app.project.view import Spot


def draw_overlay(canvas: Canvas, axes: Box, plot: Plot, size: float) -> None:
    room = axes.inside(*[0.4 * size] * 4)
    if plot.legend and plot.legend_at:
        _draw_legend(canvas, room, plot, plot.legend_at, 0.9 * size)
    for text in plot.texts:
        if lines := lettered(text.text, True, size, room.width, 1):
            box = _placed(room, text.at, line_width(lines[0], size), LEADING * size)
            draw_lines(canvas, box.left, box.top, lines, size)


def _placed(room: Box, at: Spot, width: float, height: float) -> Box:
    left, top = room.left + at[0] * (room.width - width), room.top + at[1] * (room.height - height)
    return Box(left, top, width, height)


def _draw_legend(canvas: Canvas, room: Box, plot: Plot, at: Spot, size: float) -> None:
    step, indent = LEADING * size, SAMPLE * size
    entries = shortened(plot.legend, max(2, int(room.height / step)))
    labels = [lettered(e.text or " ", e.is_typed, size, room.width - indent, 1)[0] for e in entries]
    widest = max(line_width(label, size) for label in labels)
    box = _placed(room, at, indent + widest, step * len(entries))
    x = np.array([box.left, box.right, box.right, box.left])
    y = np.array([box.top, box.top, box.bottom, box.bottom])
    canvas.area(x, y, facecolor="white", alpha=0.8)
    for i, (entry, label) in enumerate(zip(entries, labels, strict=True)):
        draw_entry(canvas, box.left, box.top + i * step + size, entry, label, size)
