"""A whole plot in a box: the heading, then the grid of panels, with room for their labels."""

from collections.abc import Sequence

from curvefit_app.export.figure.canvas import LEADING, Box, Canvas
from curvefit_app.export.figure.fonts import width
from curvefit_app.export.figure.heading import draw_heading
from curvefit_app.export.figure.lettering import draw_line, draw_lines, lettered
from curvefit_app.export.figure.overlay import draw_overlay
from curvefit_app.export.figure.panel import draw_axes, draw_marks
from curvefit_app.presentation.plot.marks import Panel, Plot, PlotAxis
from curvefit_app.presentation.plot.scale import Ticks
from curvefit_app.presentation.plot.scripts import TextRun


def draw_plot(canvas: Canvas, box: Box, plot: Plot, size: float) -> None:
    """`size` is that of the text, in points."""
    box = draw_heading(canvas, box, plot, size).inside(top=0.5 * size)
    rows = _rows(box, plot.panels, size)
    columns = [
        [panel for panel in plot.panels if panel.column == column]
        for column in sorted({panel.column for panel in plot.panels})
    ]
    margins = [
        max(_left_margin(panel, rows[panel.row], size) for panel in panels) for panels in columns
    ]
    fixed = [(panels[0].width or 0) * size / 9 for panels in columns]
    spare = box.width - sum(margins) - sum(fixed) - size * (len(columns) - 1)
    left, axes = box.left, []
    for panels, margin, own in zip(columns, margins, fixed, strict=True):
        length = own or max(1, spare / fixed.count(0))
        axes += _draw_column(canvas, panels, rows, left, margin, length, size)
        left += margin + length + size
    draw_overlay(canvas, axes[0], plot, size)


def _rows(box: Box, panels: Sequence[Panel], size: float) -> dict[int, Box]:
    """The height that each row's panels take, without the labels under them."""
    shares = {panel.row: panel.height for panel in sorted(panels, key=lambda panel: panel.row)}
    below = dict.fromkeys(shares, size)
    for panel in panels:
        if panel.x.labelled:
            lines = len(_title_lines(panel.x, 0.7 * box.width, size))
            below[panel.row] = max(below[panel.row], (1.9 + LEADING * lines) * size)
    unit = max(1, box.height - sum(below.values())) / sum(shares.values())
    rows, top = {}, box.top
    for row, share in shares.items():
        rows[row] = Box(box.left, top, box.width, share * unit)
        top += share * unit + below[row]
    return rows


def _title_lines(axis: PlotAxis, room: float, size: float) -> list[list[TextRun]]:
    return lettered(axis.title, axis.is_typed, size, room, 2)


def _y_labels(panel: Panel, row: Box, size: float) -> tuple[Ticks, list[list[TextRun]]]:
    """The y axis's ticks, and the lines of its title."""
    ticks = panel.y.scale.ticks(row.height, lambda _: min(2.4 * size, row.height / 4))
    return ticks, _title_lines(panel.y, row.height + 2 * size, size)


def _left_margin(panel: Panel, row: Box, size: float) -> float:
    (_, labels), title = _y_labels(panel, row, size)
    widest = max((width(label, size) for label in labels if panel.y.labelled), default=0)
    return (LEADING * len(title) + 1.1) * size + widest


def _draw_column(
    canvas: Canvas,
    panels: Sequence[Panel],
    rows: dict[int, Box],
    left: float,
    margin: float,
    length: float,
    size: float,
) -> list[Box]:
    """Returns the axes of each panel."""
    x_ticks = [p.x.scale.ticks(length, lambda t: width(t, size) + 1.5 * size) for p in panels]
    overhangs = (  # the last label may reach past the end of its axis
        width(label, size) / 2 - (1 - float(panel.x.scale.drawn(place))) * length
        for panel, ticks in zip(panels, x_ticks, strict=True)
        for place, label in zip(*ticks, strict=True)
    )
    length = max(1, length - max([1.0, *overhangs]))
    axes = [Box(left + margin, rows[p.row].top, length, rows[p.row].height) for p in panels]
    for panel, ticks, box in zip(panels, x_ticks, axes, strict=True):
        row = rows[panel.row]
        y_ticks, y_title = _y_labels(panel, row, size)
        draw_marks(canvas, box, panel, size)
        draw_axes(canvas, box, panel, ticks, y_ticks, size)
        for i, line in enumerate(y_title):
            x, y = left + (0.9 + LEADING * i) * size, box.top + box.height / 2
            draw_line(canvas, x, y, line, size, centred=True, upwards=True)
        x_title = _title_lines(panel.x, 0.7 * row.width, size)
        top = box.bottom + 1.9 * size
        draw_lines(canvas, box.left + length / 2, top, x_title, size, centred=True)
    return axes
