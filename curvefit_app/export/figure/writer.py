"""The plot as a PNG, SVG or PDF file, with a caption that says what was fitted."""

from typing import BinaryIO

from curvefit_app.analysis.description import describe
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.export.figure.canvas import LEADING, POINTS_PER_MM, Box, Canvas
from curvefit_app.export.figure.fonts import drawing, fitted_lines
from curvefit_app.export.figure.layout import draw_plot
from curvefit_app.presentation import wording
from curvefit_app.presentation.plot.compose import compose
from curvefit_app.presentation.plot.marks import Plot
from curvefit_app.presentation.plot.style import GREY
from curvefit_app.project.settings import ExportChoices

MOST_PIXELS = 150_000_000

_PICTURE_PIXELS = 16_000_000  # for crowded points, which are a picture inside an SVG or PDF
_RUNS_IN_CAPTION = 8
_RUNS_IN_METADATA = 1000


def write_figure(outcome: Outcome, choices: ExportChoices, file: BinaryIO, kind: str) -> None:
    """`kind` is png, svg or pdf. The file's metadata hold in full what the caption cuts short."""
    wording.require_fits(outcome)
    width, height = choices.width_mm * POINTS_PER_MM, choices.height_mm * POINTS_PER_MM
    square_inches, dpi = width * height / 72**2, float(choices.dpi)
    if kind != "png":
        dpi = min(dpi, (_PICTURE_PIXELS / square_inches) ** 0.5)
    elif square_inches * dpi**2 > MOST_PIXELS:
        raise CurvefitError(
            f"The limit for a PNG is {MOST_PIXELS // 10**6} million pixels: choose a smaller size "
            "or a lower resolution, or else SVG or PDF."
        )
    # Text is 9 points at the usual size and near 7 in one column of a journal.
    size = 9 * (min(width, 2 * height) * min(height, width) / 148_000) ** 0.25
    has_room_for_strip = height > 16 * size
    plot = compose(outcome, residuals=None if has_room_for_strip else False)
    with drawing():
        canvas, box = Canvas(width, height), Box(0, 0, width, height).inside(*[0.5 * size] * 4)
        small = max(0.72 * size, min(size, 5.5))
        most = max(2, int(0.18 * height / (LEADING * small)))
        lines = fitted_lines(_caption(outcome, plot), small, box.width, most)
        box = box.inside(bottom=len(lines) * LEADING * small + 0.3 * size)
        canvas.lines(box.left, box.bottom + 0.3 * size, lines, small, color=GREY)
        draw_plot(canvas, box, plot, size)
        file.write(canvas.saved(kind, dpi, metadata(outcome, kind)))


def figure_svg(outcome: Outcome, width_mm: float, height_mm: float) -> bytes:
    """For a report: with residuals and no caption. `figure_key` says what the marks mean."""
    width, height = width_mm * POINTS_PER_MM, height_mm * POINTS_PER_MM
    plot = compose(outcome, residuals=True)
    with drawing():
        canvas = Canvas(width, height)
        draw_plot(canvas, Box(0, 0, width, height).inside(2, 2, 2, 2), plot, 8.5)
        return canvas.saved("svg", 300)


def figure_key(outcome: Outcome) -> list[str]:
    return compose(outcome, residuals=False).key


def _fits(outcome: Outcome) -> list[str]:
    return wording.by_curve(outcome, ((r, describe(fit)) for r, fit in outcome.fitted))


def _caption(outcome: Outcome, plot: Plot) -> str:
    """The most needed first, as a small figure has room for only the beginning."""
    left_out = wording.all_left_out(outcome, _RUNS_IN_CAPTION)
    sentences = [f"{text}." for text in _fits(outcome)[:3]]
    if left_out:
        sentences.append(f"Left out: {'; '.join(left_out)}.")
    return wording.one_line(" ".join([*sentences, *plot.key, *wording.failures(outcome)]))


def metadata(outcome: Outcome, kind: str) -> dict[str, str]:
    """Under the names that each format has for them."""
    left_out = wording.all_left_out(outcome, _RUNS_IN_METADATA)
    facts = [
        *(f"Fit: {text}." for text in _fits(outcome)),
        f"Rows left out: {'; '.join(left_out) or 'none'}.",
        f"Conventions: {' '.join(wording.all_conventions(outcome))}",
        *wording.all_notices(outcome),
    ]
    title = outcome.analysis.view.title or wording.subject(outcome, outcome.fitted[0][0])
    return {
        "Title": wording.one_line(title),
        "Subject" if kind == "pdf" else "Description": wording.one_line(" ".join(facts)),
        "Software" if kind == "png" else "Creator": wording.PROGRAM,
    }
