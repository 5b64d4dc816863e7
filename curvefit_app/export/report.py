"""The PDF report. This module chooses its content, and assets/report.typ lays that out.

The content reaches the template as JSON, so users' text is never read as markup. To add a section,
add a function to `SECTIONS`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import BinaryIO

import matplotlib
import msgspec
import numpy as np
import typst

from curvefit_app.analysis.diagnosis.residuals import diagnose
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import listing
from curvefit_app.export.figure.writer import report_figure
from curvefit_app.export.logo import small_logo
from curvefit_app.export.report_blocks import (
    FactsBlock,
    FigureBlock,
    NumbersBlock,
    PlateBlock,
    PointsBlock,
    ReportBlock,
    SignaturesBlock,
    TableBlock,
    TextBlock,
    VerdictBlock,
)
from curvefit_app.presentation import sign_off, wording
from curvefit_app.presentation.comparison import comparison_sentence
from curvefit_app.presentation.equations.short_equation import left_to_right
from curvefit_app.presentation.plate import WellMark, abbreviated, plate_drawing
from curvefit_app.presentation.plot.scripts import unmarked
from curvefit_app.presentation.readable import readable, rounded_coefficients
from curvefit_app.presentation.result_tables import Destination, tables_for
from curvefit_app.presentation.rounding import RoundedNumber, supported
from curvefit_app.presentation.sheet import Cell, Sheet, brief
from curvefit_app.presentation.sheets import answer_sheets, fit_sheets
from curvefit_app.presentation.sheets.calibration_record import calibration_record, is_sensor
from curvefit_app.presentation.sheets.peak_sheets import has_peak_rows
from curvefit_app.presentation.wording import one_line
from curvefit_app.progress import checkpoint
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.plate.places import well_places
from curvefit_app.project.report_fields import COMMENT, LAB, check_fields
from curvefit_app.tables.plates.wells import ROW_LETTERS, Well

_MOST_ROWS = 400  # of a table, or paragraphs of a section; Typst cannot be cancelled in mid-layout
_MOST_POINTS = 36
_MOST_FINDINGS = 4  # under the verdict; more would push the results off the first page
_PLATE_CHARACTERS = 120  # across the page
_FIGURE_WIDTH_MM, _FIGURE_HEIGHTS_MM = 176, (86, 54)
_NOTICES_SAID_ELSEWHERE = (
    *("suspects", "standards-fail", "qcs-fail", "undefined-weight"),
    *("unknowns-outside", "unknowns-doubtful", "sigma-too-small", "sigma-too-large"),
)
_MINOR_STATISTICS = "Maximum-likelihood σ", "Log-likelihood", "BIC"
_EVIDENCE = "qcs", "standards", "levels", "limits"  # the tables that follow the plate


def write_report(outcome: Outcome, choices: ExportChoices, file: BinaryIO) -> None:
    outcome.require_fits()
    check_fields(choices.fields)
    logo = list(small_logo(choices.logo)) if choices.logo else None
    fields = sign_off.heading_fields(outcome, choices.fields)
    blocks: list[ReportBlock] = []
    for section in SECTIONS:
        blocks += section(outcome)
        checkpoint()
    for block in blocks:
        if isinstance(block, SignaturesBlock):
            block.analyst = one_line(fields.get("Analyst", ""))
    title, subtitle = _titles(outcome)
    content = {
        "paper": choices.paper,
        "logo": logo,
        "lab": one_line(fields.pop(LAB, "")),
        "comment": [one_line(line) for line in fields.pop(COMMENT, "").splitlines()],
        "fields": [(one_line(name), one_line(text)) for name, text in fields.items()],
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
    fits = wording.all_fits(outcome)
    if len(fits) > 4:
        fits[3:] = [f"and {len(fits) - 3:,} more"]
    if title := unmarked(outcome.analysis.view.title).strip():
        return title, "; ".join([subject, *fits])
    return subject, "; ".join(fits)


def _text(heading: str, paragraphs: list[str], prominent: bool = False) -> TextBlock:
    if (cut := len(paragraphs) - _MOST_ROWS) > 0:
        paragraphs = [*paragraphs[:_MOST_ROWS], f"{cut:,} more are not shown."]
    return TextBlock(heading, list(map(one_line, paragraphs)), prominent)


def _table(sheet: Sheet) -> TableBlock:
    """Percentages get one decimal, so that they line up."""
    columns = tuple(
        list(map(_percentage, column)) if name.endswith(" %") and name != "Limit %" else column
        for name, column in zip(sheet.header, sheet.columns, strict=True)
    )
    return TableBlock(sheet.title, readable(replace(sheet, columns=columns), _MOST_ROWS))


def _percentage(cell: Cell) -> Cell:
    """A miss of 15.04% must not look like the limit of 15%, so it keeps another digit."""
    if not (isinstance(cell, float) and 0 < abs(cell) < 1e6):
        return cell
    return RoundedNumber(f"{cell:z.{2 if round(cell, 1) % 5 == 0 and 1 < abs(cell) < 50 else 1}f}")


def _findings(outcome: Outcome) -> list[str]:
    findings = [(result, diagnose(outcome, result).summary) for result, _ in outcome.fitted]
    notices = wording.all_notices(outcome, without=_NOTICES_SAID_ELSEWHERE)
    return notices + wording.by_curve(outcome, findings)


def _verdict(outcome: Outcome) -> Iterator[ReportBlock]:
    lines = [s._replace(text=one_line(s.text)) for s in sign_off.statements(outcome)[:_MOST_ROWS]]
    if sentence := comparison_sentence(outcome):
        lines.append(sign_off.Statement("plain", one_line(sentence)))
    findings = [one_line(text) for text in _findings(outcome)]
    if len(findings) > _MOST_FINDINGS:
        more = f"{len(findings) - _MOST_FINDINGS + 1:,} more findings are under Further checks."
        findings[_MOST_FINDINGS - 1 :] = [more]
    yield VerdictBlock("Verdict", lines, findings)


def _results(outcome: Outcome) -> Iterator[ReportBlock]:
    if len(outcome.results) > 1:
        yield _table(answer_sheets.rounded_by_curve(outcome))
    for table in tables_for(Destination.PRINTED):
        if table.key not in _EVIDENCE and table.applies(outcome):
            make = sign_off.rounded_unknowns if table.key == "unknowns" else table.make
            yield _table(make(outcome))
    if is_sensor(outcome):
        yield _table(_rounded_record(calibration_record(outcome)))
    if len(outcome.results) == 1:
        yield from _curves(outcome)


def _rounded_record(sheet: Sheet) -> Sheet:
    """The last columns end at the second digit of U, and the measured ones keep their digits."""
    *first, reference, reading, converted, deviation, expanded = (
        np.asarray(column)[:_MOST_ROWS].tolist() for column in sheet.columns
    )

    def rounded(value: float, error: float) -> RoundedNumber:
        if not (1e-9 < error < 100 and np.isfinite(value)):
            return supported(value, error)
        return RoundedNumber(f"{value:z.{1 - int(np.floor(np.log10(error)))}f}")

    measured = ([RoundedNumber(brief(v, 10)) for v in own] for own in (reference, reading))
    found = (list(map(rounded, own, expanded)) for own in (converted, deviation, expanded))
    rest = [None] * (sheet.row_count - len(expanded))  # so that the table still says it is cut
    return replace(sheet, columns=tuple(own + rest for own in (*first, *measured, *found)))


def _curves(outcome: Outcome) -> Iterator[ReportBlock]:
    equations = [left_to_right(wording.named_equation(*pair)) for pair in outcome.fitted]
    single = len(equations) == 1
    for block in (
        _text("Curve" if single else "Curves", equations, prominent=single),
        _text("", sign_off.fitted_ranges(outcome)),
    ):
        block.leads = single
        yield block
    sheet = rounded_coefficients(outcome)
    if single and has_peak_rows(outcome):  # the table of peaks has their widths and areas
        count = len(outcome.fitted[0][1].coefficients)
        sheet = replace(sheet, columns=tuple(column[:count] for column in sheet.columns))
    yield _table(replace(sheet, title=""))


def _figure(outcome: Outcome) -> Iterator[ReportBlock]:
    """The plot without its title and equation, which the report gives itself."""
    analysis = outcome.analysis.with_view(title="", equation=False, legend=True)
    shown = replace(outcome, analysis=analysis)
    svgs, key = report_figure(shown, _FIGURE_WIDTH_MM, _FIGURE_HEIGHTS_MM)
    yield FigureBlock("", svgs, one_line(" ".join(key)))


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


def _evidence(outcome: Outcome) -> Iterator[ReportBlock]:
    for table in tables_for(Destination.PRINTED):
        if table.key in _EVIDENCE and table.applies(outcome):
            yield _table(table.make(outcome))
    if levels := sign_off.levels_behind_unknowns(outcome):
        yield msgspec.structs.replace(_table(levels), optional=True)


def _points(outcome: Outcome) -> Iterator[ReportBlock]:
    """The measured points of a small fit, unless another table lists them."""
    is_small = len(outcome.results) == len(outcome.x) == 1
    if not is_small or outcome.acceptance or is_sensor(outcome):
        return
    if outcome.fitted[0][1].n <= _MOST_POINTS:
        row, x, y, _, residual, _ = (sheet := fit_sheets.fitted_values(outcome)).columns
        columns = row, x, y, [RoundedNumber(brief(value, 3)) for value in residual]
        table = readable(Sheet("", (*sheet.header[:3], "Residual"), columns), _MOST_POINTS)
        yield PointsBlock("Measured points", table)


def _exclusions(outcome: Outcome) -> Iterator[ReportBlock]:
    lines = sign_off.exclusion_lines(outcome)
    yield _text("Rows left out", lines) if lines else _text("", ["No rows were left out."])


def _further_checks(outcome: Outcome) -> Iterator[ReportBlock]:
    if len(findings := _findings(outcome)) > _MOST_FINDINGS:
        yield _text("Further checks", findings[_MOST_FINDINGS - 1 :])


def _signatures(_: Outcome) -> Iterator[ReportBlock]:
    yield SignaturesBlock("")


def _several_curves(outcome: Outcome) -> Iterable[ReportBlock]:
    return _curves(outcome) if len(outcome.results) > 1 else ()


def _statistics(outcome: Outcome) -> Iterator[ReportBlock]:
    """All the statistics of a single curve; of several curves, the main ones, one row a curve."""
    each = [(r.curve.label, dict(fit_sheets.statistic_rows(fit))) for r, fit in outcome.fitted]
    if len(each) == 1:
        yield NumbersBlock("Statistics", [(n, brief(v) or "–") for n, v in each[0][1].items()])
        return
    names = list(dict.fromkeys(n for _, own in each for n in own if n not in _MINOR_STATISTICS))
    rows = [(label, *map(own.get, names)) for label, own in each]
    yield _table(Sheet.of_rows("Statistics", ("Curve", *names), rows))


def _conventions(outcome: Outcome) -> Iterator[ReportBlock]:
    yield _text("Conventions", [" ".join(wording.all_conventions(outcome))])


def _record(outcome: Outcome) -> Iterator[ReportBlock]:
    yield FactsBlock("Record", [(one_line(n), one_line(t)) for n, t in wording.origin(outcome)])


SECTIONS: tuple[Callable[[Outcome], Iterable[ReportBlock]], ...] = (
    _verdict,
    _results,
    _figure,
    _plate,
    _evidence,
    _points,
    _exclusions,
    _further_checks,
    _signatures,
    _several_curves,
    _statistics,
    _conventions,
    _record,
)
"""The report from top to bottom. A section that does not apply gives no blocks."""
