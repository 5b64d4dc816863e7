"""Titles, names and texts on paper, with the subscripts and superscripts that were typed."""

from collections.abc import Sequence
from typing import Any

from curvefit_app.export.figure.canvas import LEADING, Canvas
from curvefit_app.export.figure.fonts import fitted_lines, width
from curvefit_app.presentation.plot.scripts import RISE, SCRIPT_SIZE, TextRun, in_runs
from curvefit_app.presentation.wording import one_line

Line = Sequence[TextRun]

_LEAST_SCRIPT = 7.0  # points; journals accept no smaller text


def lettered(
    text: str, is_typed: bool, size: float, room: float, most: int, bold: bool = False
) -> list[list[TextRun]]:
    """At most `most` lines, each no wider than `room`."""
    if not text:
        return []
    return in_runs(one_line(text), is_typed, lambda t: fitted_lines(t, size, room, most, bold))


def _size_of(run: TextRun, size: float) -> float:
    return max(SCRIPT_SIZE * size, min(size, _LEAST_SCRIPT)) if run.level else size


def line_width(line: Line, size: float, bold: bool = False) -> float:
    return sum(width(run.text, _size_of(run, size), bold) for run in line)


def draw_line(
    canvas: Canvas,
    x: float,
    y: float,
    line: Line,
    size: float,
    bold: bool = False,
    centred: bool = False,
    upwards: bool = False,
) -> None:
    """From `x` and `y` on its baseline, or `centred` there."""
    style: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor"} if upwards else {}
    if len(line) == 1 and not line[0].level:
        canvas.text(x, y, line[0].text, size, bold, ha="center" if centred else "left", **style)
        return
    along = -line_width(line, size, bold) / 2 if centred else 0.0
    for run in line:
        rise, own = RISE[run.level] * size, _size_of(run, size)
        at = (x - rise, y - along) if upwards else (x + along, y - rise)
        canvas.text(*at, run.text, own, bold, **style)
        along += width(run.text, own, bold)


def draw_lines(
    canvas: Canvas,
    x: float,
    top: float,
    lines: Sequence[Line],
    size: float,
    bold: bool = False,
    centred: bool = False,
) -> None:
    for i, line in enumerate(lines):
        draw_line(canvas, x, top + (i * LEADING + 1) * size, line, size, bold, centred)
