"""The kinds of content in a report. Each has a layout in assets/report.typ, under its tag."""

import msgspec

from curvefit_app.presentation.readable import ReadableTable
from curvefit_app.presentation.sign_off import Statement


class ReportBlock(msgspec.Struct):
    """A heading, which may be empty, and its content. A subclass's tag picks its layout."""

    heading: str


class FigureBlock(ReportBlock, tag="figure"):
    svgs: list[str]  # the same plot at several heights, the tallest first
    caption: str


class TextBlock(ReportBlock, tag="text"):
    paragraphs: list[str]
    prominent: bool = False
    leads: bool = False  # it stays on the page where the next block starts


class VerdictBlock(ReportBlock, tag="verdict"):
    lines: list[Statement]
    findings: list[str]


class TableBlock(ReportBlock, tag="table"):
    table: ReadableTable
    optional: bool = False  # it is dropped if that saves a second page


class PointsBlock(ReportBlock, tag="points"):
    """A narrow table, three abreast."""

    table: ReadableTable
    optional: bool = True


class SignaturesBlock(ReportBlock, tag="signatures"):
    analyst: str = ""


class NumbersBlock(ReportBlock, tag="numbers"):
    """Named numbers, four abreast."""

    pairs: list[tuple[str, str]]


class FactsBlock(ReportBlock, tag="facts"):
    """Named texts, one a line."""

    pairs: list[tuple[str, str]]


class PlateBlock(ReportBlock, tag="plate"):
    rows: list[tuple[str, list[tuple[str, str, bool, bool]]]]  # label, fill, is dark, is excluded
    legend: tuple[tuple[str, str], ...]
