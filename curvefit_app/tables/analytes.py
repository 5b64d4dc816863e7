"""A wide export, with a set of columns for each analyte, as one row an analyte and sample.

Each analyte is then a group, beside its own concentrations and its own internal standard.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from os.path import commonprefix

import numpy as np

from curvefit_app.tables.editing import end_to_end, moved
from curvefit_app.tables.guess.headings import Meaning, meanings_of, meanings_of_name, name_and_unit
from curvefit_app.tables.table import Column, Kind, Table

ANALYTE = "Analyte"

_MOST_CELLS = 2_000_000
_MOST_COLUMNS = 3_000
_EDGES = " _-:;,.|/"
_WORD_AND_GAP = re.compile(r"[^ _:|.]+[ _:|.]*")
_PEAK = re.compile(r"(?<![a-z])(area|height|resp(onse)?|intensity|counts)(?![a-z])", re.IGNORECASE)
_DERIVED = re.compile(r"ratio|%|rel(ative)?\b|recovery", re.IGNORECASE)
# "is" is also a word, so it counts only in capitals, or as part of a name such as is_area.
_STANDARD = re.compile(
    r"(?<![A-Za-z])(IS|I\.S\.?|is(?=_)|(?<=_)is"
    r"|(?i:istd|sil-?is|int(ernal|\.)?[ _]?(standard|std)))(?![a-z])"
)
_ISOTOPE = re.compile(r"(?<=[-_ ])\[?(?:(?:[dD]\d+|13C\d*|15N\d*|2H\d+)[-,]?)+\]?(?![A-Za-z\d])")


def is_internal_standard(name: str) -> bool:
    """Whether a heading plainly names an internal standard's signal, as IS Area does."""
    if _DERIVED.search(name):
        return False
    if marked := _STANDARD.search(name):
        return bool(_PEAK.search(name)) or marked.end() == len(name.strip())
    return bool(_ISOTOPE.search(name) and _PEAK.search(name))


def stacked_analytes(table: Table) -> Table | None:
    """None unless there are several analytes, each with its own concentration or standard."""
    count = len(table.columns)
    if not 4 <= count <= _MOST_COLUMNS or count * table.row_count > _MOST_CELLS:
        return None
    if ANALYTE in table.names or len(analytes := _analytes(table)) < 2:
        return None
    fields: dict[str, dict[str, Column]] = {}
    common = []
    patterns = {
        analyte: re.compile(rf"(?<![^\W_]){re.escape(analyte)}(?![^\W_])")
        for analyte in sorted(analytes, key=len, reverse=True)  # "Vitamin B1" before "Vitamin B"
    }
    for column in table.columns:
        name = _without_unit(column)[0]
        owner = next((a for a in patterns if a in name and patterns[a].search(name)), "")
        if not owner:
            common.append(column)
            continue
        field = " ".join(patterns[owner].sub(" ", _ISOTOPE.sub("IS", name), 1).split())
        if fields.setdefault(field.strip(_EDGES), {}).setdefault(owner, column) is not column:
            return None
    names = [column.name for column in common]
    if not all(fields) or not fields.keys().isdisjoint(names):
        return None
    columns = {name: _joined(name, [own.get(a) for a in analytes]) for name, own in fields.items()}
    own_x = [
        name
        for name, column in columns.items()
        if Meaning.CONCENTRATION in meanings_of(column) and len(fields[name]) == len(analytes)
    ]
    if not own_x and not any(map(is_internal_standard, columns)):
        return None
    rows = np.tile(np.arange(table.row_count), len(analytes))
    codes = np.arange(len(analytes), dtype=np.int32).repeat(table.row_count)
    labels = tuple(analytes)
    if own_x and not columns[own_x[0]].unit:  # the units differ, so each analyte shows its own
        units = (_without_unit(fields[own_x[0]][analyte])[1] for analyte in analytes)
        labels = tuple(f"{a} ({u})" if u else a for a, u in zip(analytes, units, strict=True))
    group = Column(ANALYTE, np.full(len(rows), np.nan), "text", codes=codes, texts=labels)
    repeated = (moved(column, lambda cells, _: cells[rows]) for column in common)
    return Table((*repeated, group, *columns.values()))


def _without_unit(column: Column) -> tuple[str, str]:
    """Only a concentration's unit is split off: other brackets may hold ISTD, or the analyte."""
    name, unit = name_and_unit(column)
    is_unit = Meaning.CONCENTRATION in meanings_of_name(unit)
    return (name, unit) if is_unit else (column.name, column.unit)


def _analytes(table: Table) -> list[str]:
    """What differs between the headings of the peaks, such as Caffeine Area and Urea Area."""
    peaks: dict[str, list[str]] = {}
    for column in table.columns:
        name = column.name
        if (peak := _PEAK.search(name)) and not (
            is_internal_standard(name) or _DERIVED.search(name)
        ):
            peaks.setdefault(peak[1].casefold(), []).append(name)
    words = [
        _WORD_AND_GAP.findall(name) for name in peaks.get("area") or next(iter(peaks.values()), [])
    ]
    if len(words) < 2:
        return []
    start = len(commonprefix(words))  # noqa: RUF071 (these are words)
    end = len(commonprefix([own[start:][::-1] for own in words]))  # noqa: RUF071
    # A shared word may belong to the names, as acid does, or to the heading, as Results may.
    for first, last in sorted(product(range(start + 1), range(end + 1)), key=sum):
        names = ["".join(own[first : len(own) - last]).strip(_EDGES) for own in words]
        names = [name[1:-1] if re.fullmatch(r"\(.*\)|\[.*\]", name) else name for name in names]
        # The reader numbers a repeated heading, and those columns are replicates.
        is_named = all(re.search(r"[^\W\d]", name) and not _PEAK.search(name) for name in names)
        recurs = sum(names[0] in heading for heading in table.names) > 1
        if is_named and recurs and len(set(names)) == len(names):
            return names
    return []


def _joined(name: str, parts: Sequence[Column | None]) -> Column:
    """End to end. An analyte that lacks the column gets empty cells."""
    given = [part for part in parts if part]
    units = {_without_unit(part)[1] for part in given}
    kind: Kind = next((part.kind for part in given if part.kind != "text"), "text")
    unit = units.pop() if len(units) == 1 else ""
    model = replace(given[0], name=name, id=name, kind=kind, unit=unit)
    return end_to_end(model, [part or len(model.values) for part in parts])
