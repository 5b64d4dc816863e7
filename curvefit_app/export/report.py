"""The PDF report. This module chooses its content, and assets/report.typ lays that out.

The content reaches the template as JSON, so users' text is never read as markup. To add a section,
add a function to `SECTIONS`. A new kind of block needs a struct here and a layout in the template.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import BinaryIO

import matplotlib
import msgspec
import typst

from curvefit_app.analysis.description import describe
from curvefit_app.analysis.diagnosis import diagnose
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import listing
from curvefit_app.export.figure.writer import figure_key, figure_svg
from curvefit_app.presentation import answer_sheets, fit_sheets, wording
from curvefit_app.presentation.comparison import comparison_sentence
from curvefit_app.presentation.direction import left_to_right
from curvefit_app.presentation.plate import WellMark, abbreviated, plate_drawing
from curvefit_app.presentation.readable import ReadableTable, readable, rounded_coefficients
from curvefit_app.presentation.result_tables import Destination, sheets_for
from curvefit_app.presentation.sheet import Sheet, brief
from curvefit_app.presentation.verdicts import verdict_lines
from curvefit_app.presentation.wording import one_line
from curvefit_app.progress import checkpoint
from curvefit_app.project.plate.places import well_places
from curvefit_app.tables.plates.wells import ROW_LETTERS, Well

_MOST_ROWS = 400  # of a table, or paragraphs of a section; Typst cannot be cancelled in mid-layout
_MOST_ROW_RANGES = 200
_PLATE_CHARACTERS = 144  # across the page
_FIGURE_MM = 176, 100
_NOTICES_SAID_ELSEWHERE = "suspects", "standards-fail", "qcs-fail", "undefined-weight"
_MINOR_STATISTICS = "Maximum-likelihood σ", "Log-likelihood", "BIC"


class ReportBlock(msgspec.Struct):
    """A heading, which may be empty, and its content. A subclass's tag picks its layout."""

    heading: str


class FigureBlock(ReportBlock, tag="figure"):
    svg: str
    caption: str


class TextBlock(ReportBlock, tag="text"):
    paragraphs: list[str]
    prominent: bool = False


class VerdictBlock(ReportBlock, tag="verdict"):
    lines: list[tuple[bool, str]]  # whether a run passed, and in what words


class TableBlock(ReportBlock, tag="table"):
    table: ReadableTable


class NumbersBlock(ReportBlock, tag="numbers"):
    """Named numbers, three abreast."""

    pairs: list[tuple[str, str]]


class FactsBlock(ReportBlock, tag="facts"):
    """Named texts, one a line."""

    pairs: list[tuple[str, str]]


class PlateBlock(ReportBlock, tag="plate"):
    rows: list[tuple[str, list[tuple[str, str, bool, bool]]]]  # label, fill, is dark, is excluded
    legend: tuple[tuple[str, str], ...]


def write_report(outcome: Outcome, file: BinaryIO) -> None:
    wording.require_fits(outcome)
    blocks: list[ReportBlock] = []
    for section in SECTIONS:
        blocks += section(outcome)
        checkpoint()
    title, subtitle = _titles(outcome)
    content = {
        "title": one_line(title),
        "subtitle": one_line(subtitle),
        "program": wording.PROGRAM,
        "source": one_line(outcome.analysis.dataset.name),
        "blocks": blocks,
    }
    template = (files("curvefit_app") / "assets" / "report.typ").read_bytes()
    inputs = {"report": msgspec.json.encode(content).decode()}
    pdf = typst.compile(template, font_paths=_fonts(), sys_inputs=inputs)
    checkpoint()
    file.write(pdf)


@cache
def _fonts() -> typst.Fonts:
    """Matplotlib's DejaVu Sans, so that reports look alike everywhere, and the computer's fonts."""
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    return typst.Fonts(include_embedded_fonts=False, font_paths=[folder])


def _titles(outcome: Outcome) -> tuple[str, str]:
    outputs = listing(list(dict.fromkeys(r.curve.y_title for r in outcome.results)), 3)
    subject = f"{outputs} against {listing([x.title for x in outcome.x])}"
    if group := wording.group_name(outcome):
        subject += f", by {group}"
    fits = wording.by_curve(outcome, ((r, describe(fit)) for r, fit in outcome.fitted))
    if len(fits) > 4:
        fits[3:] = [f"and {len(fits) - 3:,} more"]
    if title := outcome.analysis.view.title.strip():
        return title, "; ".join([subject, *fits])
    return subject, "; ".join(fits)


def _text(heading: str, paragraphs: list[str], prominent: bool = False) -> TextBlock:
    if (cut := len(paragraphs) - _MOST_ROWS) > 0:
        paragraphs = [*paragraphs[:_MOST_ROWS], f"{cut:,} more are not shown."]
    return TextBlock(heading, list(map(one_line, paragraphs)), prominent)


def _table(sheet: Sheet) -> TableBlock:
    return TableBlock(sheet.title, readable(sheet, _MOST_ROWS))


def _verdicts(outcome: Outcome) -> Iterator[ReportBlock]:
    if lines := verdict_lines(outcome):
        yield VerdictBlock("", [(line.passed, one_line(line.text)) for line in lines[:_MOST_ROWS]])


def _comparison(outcome: Outcome) -> Iterator[ReportBlock]:
    if sentence := comparison_sentence(outcome):
        yield _text("Comparison", [sentence], prominent=True)


def _figure(outcome: Outcome) -> Iterator[ReportBlock]:
    """Without its own title and equation, since the report has both."""
    analysis = outcome.analysis.with_view(title="", equation=False, legend=True)
    shown = replace(outcome, analysis=analysis)
    svg = figure_svg(shown, *_FIGURE_MM)
    yield FigureBlock("", svg.decode(), one_line(" ".join(figure_key(shown))))


def _by_curve(outcome: Outcome) -> Iterator[ReportBlock]:
    if len(outcome.results) > 1:
        yield _table(answer_sheets.rounded_by_curve(outcome))


def _equations(outcome: Outcome) -> Iterator[ReportBlock]:
    equations = [left_to_right(wording.named_equation(*pair)) for pair in outcome.fitted]
    single = len(equations) == 1
    yield _text("Equation" if single else "Equations", equations, prominent=single)


def _coefficients(outcome: Outcome) -> Iterator[ReportBlock]:
    yield _table(rounded_coefficients(outcome))


def _statistics(outcome: Outcome) -> Iterator[ReportBlock]:
    """All the statistics of a single curve; of several curves, the main ones, one row a curve."""
    each = [(r.curve.label, dict(fit_sheets.statistic_rows(fit))) for r, fit in outcome.fitted]
    if len(each) == 1:
        yield NumbersBlock("Statistics", [(n, brief(v) or "–") for n, v in each[0][1].items()])
        return
    names = list(dict.fromkeys(n for _, own in each for n in own if n not in _MINOR_STATISTICS))
    rows = [(label, *map(own.get, names)) for label, own in each]
    yield _table(Sheet.of_rows("Statistics", ("Curve", *names), rows))


def _other_tables(outcome: Outcome) -> Iterable[ReportBlock]:
    return map(_table, sheets_for(Destination.PRINTED, outcome))


def _plate(outcome: Outcome) -> Iterator[ReportBlock]:
    """What each well was said to hold, so that whoever signs can check it."""
    places = well_places(outcome.analysis.table)
    if not places or not (outcome.analysis.dataset.plate_map or outcome.samples.has_roles):
        return
    drawing = plate_drawing(outcome.analysis, places, "role", outcome)
    rows, columns = drawing.shape

    def cell(well: Well) -> tuple[str, str, bool, bool]:
        mark = drawing.wells.get(well, WellMark(None, "", ""))
        room = _PLATE_CHARACTERS // columns
        label = one_line(mark.label if len(mark.label) <= room else abbreviated(mark.label))
        label = label if len(label) <= room else label[: room - 1] + "…"
        return label, mark.fill or "#FFFFFF", mark.is_dark, mark.excluded

    lines = [(ROW_LETTERS[r], [cell(Well(r, c)) for c in range(columns)]) for r in range(rows)]
    yield PlateBlock("Plate", lines, drawing.legend)


def _diagnostics(outcome: Outcome) -> Iterator[ReportBlock]:
    findings = [(result, diagnose(outcome, result).summary) for result, _ in outcome.fitted]
    notices = wording.all_notices(outcome, without=_NOTICES_SAID_ELSEWHERE)
    yield _text("Diagnostics", wording.by_curve(outcome, findings) + notices)


def _rows_left_out(outcome: Outcome) -> Iterator[ReportBlock]:
    texts = wording.all_left_out(outcome, _MOST_ROW_RANGES)
    yield _text("Rows left out", [re.sub("^row", "Row", text) + "." for text in texts] or ["None."])


def _conventions(outcome: Outcome) -> Iterator[ReportBlock]:
    yield _text("Conventions", [" ".join(wording.all_conventions(outcome))])


def _record(outcome: Outcome) -> Iterator[ReportBlock]:
    yield FactsBlock("Record", [(one_line(n), one_line(t)) for n, t in wording.origin(outcome)])


SECTIONS: tuple[Callable[[Outcome], Iterable[ReportBlock]], ...] = (
    _verdicts,
    _comparison,
    _figure,
    _by_curve,
    _equations,
    _coefficients,
    _statistics,
    _other_tables,
    _plate,
    _diagnostics,
    _rows_left_out,
    _conventions,
    _record,
)
"""The report from top to bottom. A section that does not apply gives no blocks."""
