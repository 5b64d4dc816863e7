"""The column that plainly tells several curves apart."""

import re
from itertools import islice

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError
from curvefit_app.tables.editing import moved
from curvefit_app.tables.groups import MOST_GROUPS, groups_of
from curvefit_app.tables.guess.candidates import Candidate
from curvefit_app.tables.guess.headings import Meaning, meanings_of, words_of
from curvefit_app.tables.plates.wells import well_column
from curvefit_app.tables.table import Column, Table

_ROWS = 50_000  # from the top, which are looked at
_MOST_TRIED = 8
_FEWEST_LEVELS = 3  # of x, in a curve
_MOST_CONTROLS = 2  # 0% and 100%
_CALIBRATES = re.compile(r"(?<![a-z])(stds?|standards?|cal|calib[a-z]*|[lmh]?qcs?)(?![a-z])", re.I)
_REPEATS = {"rep", "replicate", "repeat", "trial"}
_A_REPEAT = re.compile(r"\s*(?:rep|repl|replicate|repeat)[ ._#-]*\d+", re.IGNORECASE)
_NO_SERIES = _REPEATS | {"type", "role", "row", "column", "col"}
"""Words that head the repeats of one curve, or the parts that its samples play."""
_PLATES = {"plate", "barcode"}
_CONDITIONS = {Meaning.TEMPERATURE, Meaning.ANALYTE, Meaning.PRESSURE, Meaning.VOLTAGE}
_ANALYTES = {
    "analyte",
    "analyte name",
    "analyte peak name",
    "component",
    "component name",
    "element",
}


def heads_replicates(column: Column) -> bool:
    return not _REPEATS.isdisjoint(words_of(column.name[:100]))


def analyte_column(table: Table) -> Column | None:
    """A column that is headed as the analytes of a run, which no one would pool in one curve."""
    named = (c for c in table.columns if c.kind == "text" and 1 < len(c.texts) <= MOST_GROUPS)
    return next((c for c in named if " ".join(words_of(c.name[:100])) in _ANALYTES), None)


def group_column(table: Table, x: Column, y: Column) -> Column | None:
    """A column of names, each of which was measured over much the same values of x."""
    if (analytes := analyte_column(table)) and Meaning.CONCENTRATION in meanings_of(x):
        return analytes  # each may have its own levels
    is_timed = not meanings_of(x).isdisjoint({Meaning.TIME, Meaning.CYCLE, Meaning.SCANNED})
    no_series = _NO_SERIES if is_timed else _NO_SERIES | {"well", "wells"}

    def may_name_series(column: Column) -> bool:
        if column in (x, y) or not no_series.isdisjoint(words_of(column.name[:100])):
            return False
        if column.kind == "text":
            are_repeats = all(map(_A_REPEAT.fullmatch, column.texts))
            return 1 < len(column.texts) <= MOST_GROUPS and not are_repeats
        if table.row_count > _ROWS:
            return False
        meanings = meanings_of(column)
        named = Meaning.LABEL in meanings or (is_timed and Meaning.CONCENTRATION in meanings)
        # Left of a time, a number that is no mere count gives each series its condition.
        is_left = table.columns.index(column) < table.columns.index(x) and column.kind == "number"
        is_condition = is_timed and is_left and not (meanings - _CONDITIONS or _counts(column))
        return named or is_condition

    tried = list(islice(filter(may_name_series, table.columns), _MOST_TRIED))
    tried.sort(key=lambda column: Meaning.LABEL not in meanings_of(column))
    xs, wells = x.values[:_ROWS], well_column(table)
    # A reader visits one well after another, so no two share a time.
    is_visited = Meaning.TIME in meanings_of(x)
    crossed = (c for c in tried if _is_crossed(c, xs, by_range=is_visited and c is wells))
    first = next(crossed, None)
    if first and not _PLATES.isdisjoint(words_of(first.name[:100])):
        return next((c for c in crossed if _divides_plates(c, first)), first)
    return first


def _divides_plates(column: Column, plates: Column) -> bool:
    """Whether a plate holds several of its series, such as compounds, which must not be pooled.

    Standards and QCs are no such series: each plate has its own calibration.
    """
    if any(map(_CALIBRATES.search, column.texts)):
        return False
    names = column.values if column.codes is None else column.codes
    groups, _ = groups_of(moved(plates, lambda cells, _: cells[:_ROWS]))
    return any(len(np.unique(names[rows])) > 1 for rows in groups.values())


def _counts(column: Column) -> bool:
    candidate = Candidate(column)
    return column.spellings is None and candidate.counts and bool(candidate.levels[0] <= 1)


def _is_crossed(column: Column, x: Array, by_range: bool) -> bool:
    try:
        groups, unnamed = groups_of(moved(column, lambda cells, _: cells[:_ROWS]))
    except CurvefitError:  # too many names
        return False
    # Rows with no name are lost to every curve, as a reader's few references should be.
    if np.isfinite(x[unnamed]).sum() > (len(x) / 20 if by_range else 0):
        return False
    levels = [np.unique(x[rows][np.isfinite(x[rows])]) for rows in groups.values()]
    curves = [own for own in levels if len(own) >= _FEWEST_LEVELS]
    # Controls are replicated at one dose or none. Beside standards, such rows are unknowns.
    pairs = zip(levels, groups.values(), strict=True)
    controls = min(sum(len(own) <= 1 < len(rows) for own, rows in pairs), _MOST_CONTROLS)
    if controls and any(map(_CALIBRATES.search, groups)):
        controls = 0
    if len(curves) < 2 or 3 * len(curves) < 2 * (len(levels) - controls):
        return False
    if by_range and max(own[0] for own in curves) < min(own[-1] for own in curves):
        return True
    _, uses = np.unique(np.concatenate(levels), return_counts=True)
    return bool(2 * uses[uses > 1].sum() > uses.sum())
