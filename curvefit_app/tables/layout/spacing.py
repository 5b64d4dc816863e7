"""Cells separated by spaces: there an empty cell leaves no trace, and a name may be two words."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise, zip_longest

from curvefit_app.tables.layout.header import split_into_names
from curvefit_app.tables.sources.rows import SourceRow, expanded, make_row

Span = tuple[int, int]


def realign(body: Sequence[SourceRow], names: SourceRow | None) -> list[SourceRow]:
    """Put the cells of short and long rows under the right columns."""
    widths = Counter[int]()
    for row in body:
        widths[len(row.cells)] += row.count
    if len(widths) == 1:
        return list(body)
    count = len(names.cells) if names else 0
    if count == min(widths) and all(r.pattern[0] == "t" and "  " not in r.text for r in body):
        return _mended(body, lambda row: _with_label_joined(row, len(row.cells) - count + 1))
    usual = widths.most_common(1)[0][0]
    body = _mended(body, lambda row: _with_phrases_joined(row) if len(row.cells) > usual else row)
    width = max(len(row.cells) for row in body)
    columns = _column_spans(body, width) or _column_spans(body, width := usual)
    width = width if columns else max(widths)
    return _mended(
        body, lambda row: _spread(row, columns, width) if len(row.cells) < width else row
    )


def _mended(body: Sequence[SourceRow], mend: Callable[[SourceRow], SourceRow]) -> list[SourceRow]:
    """Each row mended. A run is unpacked only if its typical line needs mending."""
    rows: list[SourceRow] = []
    for row in body:
        if not row.run:
            rows.append(mend(row))
        elif any(a != b for a, b in zip_longest(mend(row).cells, row.cells, fillvalue="")):
            rows += map(mend, expanded([row]))
        else:
            rows.append(row)
    return rows


def opens_group(row: SourceRow, below: Sequence[SourceRow]) -> bool:
    """Whether `row` is like the indented rows below it, but for labels that they do not repeat."""
    if len(below) < 2 or not all(r.text.startswith("  ") and not r.run for r in below):
        return False
    own, first, second = (
        {end: kind for (_, end), kind in zip(_spans(r.text, r.cells), r.pattern, strict=False)}
        for r in (row, *below)
    )
    alike = first == second and first.items() < own.items()
    return alike and [*first.values()].count("n") > 1 and min(own) < min(first)


def place_words(
    row: SourceRow, words: list[str], body: Sequence[SourceRow], pattern: str, names: bool
) -> list[str]:
    """A header line's words, when there are more or fewer of them than columns."""
    width = len(pattern)
    if listed := split_into_names(row, width):
        return listed
    moments = [c for c, cell in enumerate(body[0].cells) if pattern[c] == "d" and " " in cell]
    glued = re.split(r"(?<![-,])\0(?![\[(/])", "\0".join(words))
    glued = [word.replace("\0", " ") for word in glued]
    if len(glued) == width + len(moments):
        for column in moments:
            glued[column : column + 2] = [" ".join(glued[column : column + 2])]
        return glued
    columns = _column_spans(body, width)
    if columns and "  " in row.text and "  " in body[0].text:
        cells = [""] * width
        for word, span in zip(words, _spans(row.text, words), strict=True):
            column = _nearest(span, columns)
            cells[column] = f"{cells[column]} {word}".strip()
        if 5 * cells.count("") < width or len(words) < width:
            return cells
    is_title = row.is_comment and 2 * len(glued) < width
    if names and not is_title and len(glued) <= width + (width > 3):
        return [*glued[: width - 1], " ".join(glued[width - 1 :])]
    # A line of prose, or names that cannot be told apart: a wrong name is worse than none.
    return []


def _with_label_joined(row: SourceRow, words: int) -> SourceRow:
    """Join a label of several words, such as `Std 1`, unless the extra words end the row."""
    if row.pattern.endswith("t"):
        return row
    return make_row(row.line, [" ".join(row.cells[:words]), *row.cells[words:]], row.text)


def _with_phrases_joined(row: SourceRow) -> SourceRow:
    cells = []
    for kind, run in groupby(zip(row.pattern, row.cells, strict=False), lambda pair: pair[0]):
        words = [word for _, word in run]
        cells += [" ".join(words)] if kind == "t" else words
    return make_row(row.line, cells, row.text)


def _spread(row: SourceRow, columns: list[Span], width: int) -> SourceRow:
    if not ("  " in row.text or row.text.startswith(" ")):
        return row
    if columns:
        places = [_nearest(span, columns) for span in _spans(row.text, row.cells)]
        if all(a < b for a, b in pairwise(places)):
            placed = dict(zip(places, row.cells, strict=True))
            return make_row(row.line, [placed.get(c, "") for c in range(width)], row.text)
    cells = row.text.split(" ")
    return make_row(row.line, cells, row.text) if len(cells) == width else row


def _column_spans(body: Sequence[SourceRow], width: int) -> list[Span]:
    """Where each column lies, if the full rows line up."""
    rows = [row for row in body[:500] if len(row.cells) == width]
    full = [_spans(row.text, row.cells) for row in [r for r in rows if all(r.cells)] or rows]
    columns = [
        (min(start for start, _ in spans), max(end for _, end in spans))
        for spans in zip(*full, strict=True)
    ]
    return columns if all(a[1] <= b[0] for a, b in pairwise(columns)) else []


def _spans(text: str, cells: Sequence[str]) -> list[Span]:
    spans = []
    end = 0
    for cell in cells:
        start = max(end, text.find(cell, end))
        end = start + len(cell)
        spans.append((start, end))
    return spans


def _nearest(span: Span, columns: list[Span]) -> int:
    overlaps = [min(span[1], end) - max(span[0], start) for start, end in columns]
    return overlaps.index(max(overlaps))
