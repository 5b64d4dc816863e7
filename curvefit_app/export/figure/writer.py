"""The plot as a PNG, SVG or PDF file, with a caption that says what was fitted."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import filterfalse
from typing import BinaryIO

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.export.figure.canvas import LEADING, POINTS_PER_MM, Box, Canvas
from curvefit_app.export.figure.fonts import drawing, fitted_lines
from curvefit_app.export.figure.layout import draw_plot
from curvefit_app.presentation import wording
from curvefit_app.presentation.plot.builders.points import is_all_off_log_axes
from curvefit_app.presentation.plot.compose import compose
from curvefit_app.presentation.plot.marks import Depth, Mark, Markers, Plot
from curvefit_app.presentation.plot.scene import Scene
from curvefit_app.presentation.plot.scripts import unmarked
from curvefit_app.presentation.plot.style import GREY, ring
from curvefit_app.project.export_choices import SMALLEST_TEXT, ExportChoices

MOST_PIXELS = 150_000_000

_PICTURE_PIXELS = 16_000_000  # for crowded points, which are a picture inside an SVG or PDF
_RING = replace(ring(0), size=0)
_RUNS_IN_CAPTION = 8
_RUNS_IN_METADATA = 1000


def write_figure(
    outcome: Outcome, choices: ExportChoices, file: BinaryIO, kind: str, preview_dpi: float = 0
) -> None:
    """`kind` is png, svg or pdf. The file's metadata hold in full what the caption cuts short."""
    outcome.require_fits()
    if is_all_off_log_axes(Scene(outcome)):
        raise CurvefitError("No point can be drawn: a log axis needs values above zero.")
    width, height = choices.width_mm * POINTS_PER_MM, choices.height_mm * POINTS_PER_MM
    square_inches, dpi = width * height / 72**2, preview_dpi or choices.dpi
    if kind != "png":
        dpi = min(dpi, (_PICTURE_PIXELS / square_inches) ** 0.5)
    elif square_inches * dpi**2 > MOST_PIXELS:
        raise CurvefitError(
            f"The limit for a PNG is {MOST_PIXELS // 10**6} million pixels: choose a smaller size "
            "or a lower resolution, or else SVG or PDF."
        )
    size, plot = choices.text_size, _plot(outcome, choices)
    with drawing(choices.font):
        canvas, box = Canvas(width, height), Box(0, 0, width, height).inside(*[0.4 * size] * 4)
        if choices.caption:
            small = max(0.75 * size, SMALLEST_TEXT)
            most = max(2, int(0.18 * height / (LEADING * small)))
            lines = fitted_lines(_caption(outcome, plot), small, box.width, most)
            box = box.inside(bottom=len(lines) * LEADING * small + 0.3 * size)
            canvas.lines(box.left, box.bottom + 0.3 * size, lines, small, color=GREY)
        draw_plot(canvas, box, plot, size)
        file.write(canvas.saved(kind, dpi, None if preview_dpi else metadata(outcome, kind)))


def _plot(outcome: Outcome, choices: ExportChoices) -> Plot:
    may_show = choices.shows_residuals(outcome.analysis.view)
    plot = compose(outcome, residuals=choices.residuals if may_show else False)
    if choices.rings:
        return plot
    panels = (replace(p, marks=tuple(filterfalse(_is_ring, p.marks))) for p in plot.panels)
    return replace(plot, panels=tuple(panels))


def _is_ring(mark: Mark) -> bool:
    if not isinstance(mark, Markers):
        return False
    return mark.depth == Depth.FINDINGS and replace(mark.symbol, size=0) == _RING


def report_figure(
    outcome: Outcome, width_mm: float, heights_mm: Iterable[float]
) -> tuple[list[str], list[str]]:
    """An SVG of each height, with residuals and no caption; and what the marks mean."""
    plot, width, svgs = compose(outcome, residuals=True), width_mm * POINTS_PER_MM, []
    with drawing():
        for height in (mm * POINTS_PER_MM for mm in heights_mm):
            canvas = Canvas(width, height)
            draw_plot(canvas, Box(0, 0, width, height).inside(2, 2, 2, 2), plot, 7.5)
            svgs.append(canvas.saved("svg", 300).decode())
    return svgs, plot.key


def _caption(outcome: Outcome, plot: Plot) -> str:
    """The most important sentences come first, as a small figure cuts the caption short."""
    left_out = wording.all_left_out(outcome, _RUNS_IN_CAPTION)
    sentences = [f"{text}." for text in wording.all_fits(outcome)[:3]]
    if failed := [result.curve.label for result in outcome.results if result.error]:
        sentences.append(f"Not fitted: {listing(failed)}.")
    if left_out:
        sentences.append(f"Left out: {'; '.join(left_out)}.")
    return wording.one_line(" ".join([*sentences, *plot.key]))


def metadata(outcome: Outcome, kind: str) -> dict[str, str]:
    """Under the names that each format has for them."""
    left_out = wording.all_left_out(outcome, _RUNS_IN_METADATA)
    facts = [
        *(f"Fit: {text}." for text in wording.all_fits(outcome)),
        f"Rows left out: {'; '.join(left_out) or 'none'}.",
        f"Conventions: {' '.join(wording.all_conventions(outcome))}",
        *(f"{result.curve.label} was not fitted." for result in outcome.results if result.error),
        *wording.all_notices(outcome)[len(wording.failures(outcome)) :],
    ]
    title = unmarked(outcome.analysis.view.title) or wording.subject(outcome, outcome.fitted[0][0])
    return {
        "Title": wording.one_line(title),
        "Subject" if kind == "pdf" else "Description": wording.one_line(" ".join(facts)),
        "Software" if kind == "png" else "Creator": wording.PROGRAM,
    }
