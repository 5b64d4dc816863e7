"""A plot's title, legend and equations. They stand outside the axes, where they hide no point."""

from collections.abc import Sequence

from curvefit_app.export.figure.canvas import LEADING, Box, Canvas
from curvefit_app.export.figure.fonts import fitted_lines, width
from curvefit_app.export.figure.lettering import Line, draw_line, draw_lines, lettered, line_width
from curvefit_app.export.figure.panel import pen_style, symbol_style
from curvefit_app.presentation.plot.marks import LegendEntry, Plot
from curvefit_app.presentation.plot.style import GREY
from curvefit_app.presentation.wording import one_line

SAMPLE = 3.7  # times the text's size: the room for an entry's line and marker

_SHARE = 0.13  # of the height, for each of the three
_COLUMN_LEADING = 1.6
_FEW_ENTRIES, _SHARE_FOR_FEW = 12, 0.25  # so that even a small figure names ten curves


def draw_heading(canvas: Canvas, box: Box, plot: Plot, size: float) -> Box:
    """Returns the part of `box` that is left."""
    most = max(1, int(_SHARE * box.height / (LEADING * size)))
    if title := one_line(plot.title).strip():
        titles = lettered(title, True, 1.15 * size, box.width, min(2, most), bold=True)
        draw_lines(
            canvas, box.left + box.width / 2, box.top, titles, 1.15 * size, True, centred=True
        )
        box = box.inside(top=(1.15 * LEADING * len(titles) + 0.3) * size)
    size *= 0.9
    if plot.legend and not plot.legend_at and (room := _room_beside(box, plot.legend, size)):
        box = box.inside(right=room)
        for i, entry in enumerate(plot.legend):
            label = lettered(entry.text or " ", entry.is_typed, size, room, 1)[0]
            baseline = box.top + (i * _COLUMN_LEADING + 1.6) * size
            draw_entry(canvas, box.right + size, baseline, entry, label, size)
    elif plot.legend and not plot.legend_at:
        share = _SHARE_FOR_FEW if len(plot.legend) <= _FEW_ENTRIES else _SHARE
        most_rows = max(1, int(share * box.height / (LEADING * size)))
        rows = _draw_legend(canvas, box, plot.legend, size, most_rows)
        box = box.inside(top=(rows * LEADING + 0.2) * size)
    for equation in plot.equations:
        each = max(1, (most + 1) // len(plot.equations))
        lines = fitted_lines(one_line(equation), size, box.width, each)
        box = box.inside(top=canvas.lines(box.left, box.top, lines, size) - box.top)
    return box


def _room_beside(box: Box, entries: Sequence[LegendEntry], size: float) -> float:
    """The width of the legend as a column on the right, or 0 if it is better above the plot."""
    if len(entries) * _COLUMN_LEADING * size > 0.75 * box.height:
        return 0
    widths = [(SAMPLE + 1) * size + width(one_line(entry.text), size) for entry in entries]
    suits = sum(widths) > 0.8 * box.width and max(widths) < 0.18 * box.width
    return max(widths) if suits else 0


def _draw_legend(
    canvas: Canvas, box: Box, entries: Sequence[LegendEntry], size: float, most: int
) -> int:
    """As many entries as fit in `most` rows. Returns the number of rows."""
    x, row, sample, gap = 0.0, 0, SAMPLE * size, size
    for i, entry in enumerate(entries):
        label = lettered(entry.text or " ", entry.is_typed, size, box.width - sample, 1)[0]
        needs, rest = sample + line_width(label, size), f"and {len(entries) - i:,} more"
        if x and x + needs > box.width and row < most - 1:
            x, row = 0.0, row + 1
        left, baseline = box.left + x, box.top + (row * LEADING + 1) * size
        after = gap + width(rest, size) if i < len(entries) - 1 else 0
        if x and row == most - 1 and x + needs + after > box.width:
            canvas.text(left, baseline, rest, size, color=GREY)
            break
        draw_entry(canvas, left, baseline, entry, label, size)
        x += needs + gap
    return row + 1


def draw_entry(
    canvas: Canvas, left: float, baseline: float, entry: LegendEntry, label: Line, size: float
) -> None:
    y = baseline - 0.35 * size
    if entry.pen:
        canvas.line([left, left + 3.2 * size], [y, y], **pen_style(entry.pen, size))
    if entry.symbol:
        canvas.line([left + 1.6 * size], [y], **symbol_style(entry.symbol, size))
    draw_line(canvas, left + SAMPLE * size, baseline, label, size)
