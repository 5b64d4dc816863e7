"""Stretches of ordinary lines are packed into runs, so that the table finder has few rows to see.

A line is ordinary if the finder would take it as data whatever stood around it. Every other line
stays a row of its own, with enough neighbours for the finder to judge it as in a short file.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from curvefit_app.arrays import Indices, Mask
from curvefit_app.tables.sources.labels import mentions_a_summary
from curvefit_app.tables.sources.rows import Run, SourceRow, make_row
from curvefit_app.tables.values.patterns import (
    match_of,
    pattern_letter,
    value_columns,
    value_pattern,
)
from curvefit_app.tables.values.pieces import Piece, factorized, padded

NEIGHBOURS = 24  # the most lines on one side of a row that the finder compares it with
FEWEST_LINES = 400  # for fewer, packing costs more time than it saves


def packed(
    pieces: Sequence[Piece],
    first_line: int,
    split: Callable[[int, int], list[SourceRow]],
    unsure: Mask | None = None,
    text_of: Callable[[int], str] | None = None,
) -> list[SourceRow]:
    """The rows of some lines, given their cells as one piece for each column.

    `split(start, stop)` makes a row of each line in that range, counted from 0. It is used for
    every line that is not packed, among them those that the caller is `unsure` of.
    """
    count = len(pieces[0])
    patterns, codes = _patterns(pieces)
    odd = _odd_lines(pieces, patterns, codes)
    near = np.zeros(count, bool)
    marked = np.flatnonzero(odd if unsure is None else odd | unsure)
    for at in marked.tolist():
        near[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1] = True
    fullness = np.array([len(value_columns(p)) if p else -1 for p in patterns], np.int16)[codes]
    rows = []
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(near)) + 1).tolist(), count]):
        best = start + int(np.argmax(fullness[start:stop]))
        if fullness[best] < 0 and not near[start]:
            rows.append(make_row(first_line + start, [""]))
        elif near[start] or fullness[best] < 1:
            rows += split(start, stop)
        else:
            kept: Any = slice(start, stop)
            lines: Any = range(first_line + start, first_line + stop)
            if fullness[start:stop].min() < 0:  # blank lines are left out
                kept = start + np.flatnonzero(fullness[start:stop] >= 0)
                lines = first_line + kept
            (row,) = split(best, best + 1)
            row.line, row.run = int(lines[0]), Run([p.part(kept) for p in pieces], lines, text_of)
            rows.append(row)
    return rows


def _patterns(pieces: Sequence[Piece]) -> tuple[list[str], Indices]:
    """The distinct patterns of the lines, and each line's place among them."""
    letters = np.zeros((len(pieces[0]), padded(len(pieces))), np.uint8)
    for column, piece in enumerate(pieces):
        letters[:, column] = piece.per_cell(
            [ord(pattern_letter(s)) for s in piece.shapes], np.uint8
        )
    patterns, codes = factorized(letters.view(f"S{letters.shape[1]}").ravel())
    return [pattern.decode().rstrip("_") for pattern in patterns], codes


def _odd_lines(pieces: Sequence[Piece], patterns: list[str], codes: Indices) -> Mask:
    counts = dict(zip(patterns, np.bincount(codes).tolist(), strict=True))
    usual = max(patterns, key=lambda pattern: counts[pattern] * len(value_columns(pattern)))
    matches = [match_of(pattern, usual) for pattern in patterns]
    ordinary = [
        not pattern or match.is_data or (not match.clashes and set(pattern) <= {"m", "_"})
        for pattern, match in zip(patterns, matches, strict=True)
    ]
    odd: Mask = ~np.array(ordinary)[codes]
    for piece in pieces:
        if any(words := [pattern_letter(s) == "t" and mentions_a_summary(s) for s in piece.shapes]):
            summaries = piece.per_cell(words, bool)
            if np.count_nonzero(summaries) < 0.9 * len(summaries):  # else it names a mode
                odd |= summaries
    # One line of each length, for the checks on rows that are longer than the header.
    for code in {len(pattern): code for code, pattern in enumerate(patterns)}.values():
        odd[np.argmax(codes == code)] = True
    odd[[0, -1]] = True
    if "" in patterns and len(patterns) > 1:
        # A blank line ends no table between two full lines, but may beside any other.
        filled = np.flatnonzero(codes != patterns.index(""))
        full = np.array([value_pattern(pattern) == value_pattern(usual) for pattern in patterns])[
            codes[filled]
        ]
        breaks = np.flatnonzero((np.diff(filled) > 1) & ~(full[:-1] & full[1:]))
        odd[filled[np.r_[0, breaks, breaks + 1, -1]]] = True
    return odd
