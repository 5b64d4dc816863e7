"""The PDF report: one page for an ordinary fit, and more as its tables need them."""

import re
from dataclasses import replace
from io import BytesIO
from typing import BinaryIO

from matplotlib.backends.backend_pdf import PdfPages

from curvefit_app.analysis.description import describe
from curvefit_app.analysis.diagnosis import diagnose
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import listing
from curvefit_app.export.figure.canvas import Box, choose_font_type
from curvefit_app.export.figure.fonts import GREY, drawing
from curvefit_app.export.figure.plot import Plot
from curvefit_app.export.figure.writer import metadata
from curvefit_app.export.pages import SIZE, Pages
from curvefit_app.presentation import contents, fit_sheets
from curvefit_app.presentation.sheet import Sheet, brief
from curvefit_app.progress import checkpoint
from curvefit_app.project.columns import name_of

_MOST_ROWS = 400  # of one table
_MOST_RUNS = 200
_SAID_ELSEWHERE = "suspects", "standards-fail", "undefined-weight"  # codes of notices
_PLOT_HEIGHTS = 300.0, 190.0  # the most and the least, in points


def write_report(outcome: Outcome, file: BinaryIO) -> None:
    contents.fitted(outcome)
    # The report has its own heading and equations.
    analysis = outcome.analysis.with_view(title="", equation=False, legend=True)
    with drawing():
        plot = Plot(replace(outcome, analysis=analysis), SIZE + 0.5, always_residuals=True)
        most, least = _PLOT_HEIGHTS
        pages, box = _laid_out(outcome, plot, most)
        if len(pages.canvases) == 2 and pages.used <= most - least:
            pages, box = _laid_out(outcome, plot, max(least, most - pages.used - 3 * SIZE))
        plot.draw(pages.canvases[0], box)
        pages.finish(f"{contents.PROGRAM}   {outcome.analysis.source.name}")
        choose_font_type(pages.canvases)
        with PdfPages(drawn := BytesIO(), metadata=metadata(outcome, "pdf")) as document:
            for done, canvas in enumerate(pages.canvases):
                checkpoint(done / len(pages.canvases))
                document.savefig(canvas.figure, dpi=300)
    file.write(drawn.getbuffer())


def _laid_out(outcome: Outcome, plot: Plot, plot_height: float) -> tuple[Pages, Box]:
    """Everything but the plot, and the place that was kept for it."""
    pages, fits = Pages(), outcome.fitted
    inputs = listing([x.title for x in outcome.x])
    outputs = listing(list(dict.fromkeys(r.response.y_title for r in outcome.results)), 3)
    group = name_of(outcome.analysis.table, outcome.analysis.settings.columns.group or "")
    subject = f"{outputs} against {inputs}" + f", by {group}" * bool(group)
    title = outcome.analysis.view.title.strip()
    pages.paragraph(title or subject, 14, bold=True, most=2)
    described = contents.by_curve(outcome, ((r, describe(fit)) for r, fit in fits))
    pages.paragraph("; ".join([subject] * bool(title) + described), 9, colour=GREY, most=3)
    box = pages.take(plot_height).inside(top=SIZE)
    if key := plot.key():
        pages.paragraph(" ".join(key), 0.9 * SIZE, colour=GREY)
    pages.heading("Equation" + "s" * (len(fits) > 1))
    for result, fit in fits[:_MOST_ROWS]:
        name = result.response.group
        pages.paragraph(f"{name}: " * bool(name) + fit.equation, 9 if len(fits) == 1 else SIZE)
    pages.heading("Coefficients")
    pages.table(contents.coefficients_to_read(outcome), _MOST_ROWS)
    _statistics(pages, outcome)
    for sheet in contents.requested_sheets(outcome):
        pages.heading(sheet.title)
        pages.table(sheet, _MOST_ROWS)
    _remarks(pages, outcome)
    return pages, box


def _statistics(pages: Pages, outcome: Outcome) -> None:
    """Every one for a single curve; for several, the main ones, a row each."""
    pages.heading("Statistics")
    each = [(r.response.label, dict(fit_sheets.statistic_rows(fit))) for r, fit in outcome.fitted]
    if len(each) == 1:
        pages.pairs([(name, brief(value)) for name, value in each[0][1].items()])
        return
    minor = "Maximum-likelihood σ", "Log-likelihood", "BIC"
    names = [n for n in dict.fromkeys(n for _, own in each for n in own) if n not in minor]
    rows = [(label, *map(own.get, names)) for label, own in each]
    pages.table(Sheet.of_rows("", ("Curve", *names), rows), _MOST_ROWS)


def _remarks(pages: Pages, outcome: Outcome) -> None:
    summaries = [(r, diagnose(outcome, r).summary) for r, _ in outcome.fitted]
    notices = contents.all_notices(outcome, without=_SAID_ELSEWHERE)
    left_out = [re.sub("^row", "Row", t) + "." for t in contents.all_left_out(outcome, _MOST_RUNS)]
    for title, texts in (
        ("Diagnostics", contents.by_curve(outcome, summaries) + notices),
        ("Rows left out", left_out or ["None."]),
        ("Conventions", [" ".join(contents.all_conventions(outcome))]),
    ):
        pages.heading(title)
        for text in texts[:_MOST_ROWS]:
            pages.paragraph(text)
    pages.heading("Record")
    for name, text in contents.origin(outcome):
        pages.paragraph(text, name=name)
