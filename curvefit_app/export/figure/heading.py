"""A plot's title, legend and equations. They stand above the axes, where they hide no point."""

from collections.abc import Sequence

from curvefit_app.export.figure.canvas import LEADING, Box, Canvas
from curvefit_app.export.figure.fonts import GREY, fitted_lines, width
from curvefit_app.export.figure.marks import Style
from curvefit_app.presentation.contents import one_line
from curvefit_app.presentation.plot.scene import Scene

Keys = Sequence[tuple[str, Style]]

_MOST_EQUATIONS = 4
_SHARE = 0.13  # of the height, for each of the three


def heading(canvas: Canvas, box: Box, scene: Scene, keys: Keys, size: float) -> Box:
    """It gives the part of `box` that is left."""
    view, most = scene.view, max(1, int(_SHARE * box.height / (LEADING * size)))
    if title := one_line(view.title).strip():
        lines = fitted_lines(title, 1.15 * size, box.width, min(2, most), bold=True)
        canvas.lines(box.left + box.width / 2, box.top, lines, 1.15 * size, True, ha="center")
        box = box.inside(top=(1.15 * LEADING * len(lines) + 0.3) * size)
    size *= 0.9
    if view.legend and len(keys) > 1:
        box = box.inside(top=(_legend(canvas, box, keys, size, most) * LEADING + 0.2) * size)
    if view.equation:
        lines = _equations(scene, size, box.width, most + 1)
        canvas.lines(box.left, box.top, lines, size)
        box = box.inside(top=len(lines) * LEADING * size)
    return box


def _equations(scene: Scene, size: float, room: float, most: int) -> list[str]:
    texts = [
        f"{result.response.group}: " * bool(result.response.group) + result.fit.equation
        for result in scene.results[: _MOST_EQUATIONS + 1]
        if result.fit
    ]
    count, fits = min(most, _MOST_EQUATIONS), sum(bool(result.fit) for result in scene.results)
    if fits > min(count, len(texts)):
        texts = texts[: count - 1]
        texts.append(f"and {fits - len(texts):,} more")
    each = max(1, most // max(1, len(texts)))
    return [line for text in texts for line in fitted_lines(one_line(text), size, room, each)]


def _legend(canvas: Canvas, box: Box, keys: Keys, size: float, most: int) -> int:
    """As many keys as fit in `most` rows. It gives the number of rows."""
    look = {"linewidth": 0.14 * size, "markersize": 0.5 * size, "markevery": [1], "mew": 0}
    x, row, sample, gap = 0.0, 0, 2.5 * size, 1.3 * size
    for i, (name, style) in enumerate(keys):
        label = fitted_lines(one_line(name), size, box.width - sample, 1)[0]
        needs, rest = sample + width(label, size), f"and {len(keys) - i:,} more"
        if x and x + needs > box.width and row < most - 1:
            x, row = 0.0, row + 1
        left, baseline = box.left + x, box.top + (row * LEADING + 1) * size
        spare = box.width - x - needs - (gap + width(rest, size)) * (i < len(keys) - 1)
        if x and row == most - 1 and spare < 0:
            canvas.text(left, baseline, rest, size, color=GREY)
            break
        places = [left, left + size, left + 2 * size]
        canvas.line(places, [baseline - 0.35 * size] * 3, **look | style)
        canvas.text(left + sample, baseline, label, size)
        x += needs + gap
    return row + 1
