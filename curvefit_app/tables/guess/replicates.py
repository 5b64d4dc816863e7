"""Replicates as people write them: below an x that is written once, or side by side."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.tables.editing import rows_of
from curvefit_app.tables.guess.axes import Axes, best_axes
from curvefit_app.tables.guess.candidates import Candidate
from curvefit_app.tables.guess.cautions import Caution, mixture
from curvefit_app.tables.guess.grouping import analyte_column, group_column
from curvefit_app.tables.guess.headings import Meaning, is_unnamed, meanings_of, words_of
from curvefit_app.tables.guess.named_levels import named_levels
from curvefit_app.tables.guess.runs import RUN, runs_in, starts_again
from curvefit_app.tables.reading import Reading
from curvefit_app.tables.table import Column, Table

_MOST_ROWS = 10_000  # a longer table was not laid out by hand
_MOST_REPLICATES = 12
_REPEAT = re.compile(r" \(\d+\)$")  # as the reader numbers a repeated heading
_NUMBERED = re.compile(r"(?<![a-z])(rep|replicate|repeat|trial)[ ._#-]*\d\d?\b", re.IGNORECASE)
_NUMBERED_READING = re.compile(
    r"^(od|abs|absorbance|reading|measurement|messung|mesure|medida|area|ct|cq|run|r)"
    r"[ ._#-]*\d$",
    re.IGNORECASE,
)
_CURVE, _RESPONSE = "Curve", "Response"


@dataclass(frozen=True)
class Arrangement:
    """A reading made ready to fit, and the columns to fit. Several y are replicates."""

    reading: Reading
    x: str | None  # None for the row number
    y: tuple[str, ...]
    group: str | None = None
    cautions: tuple[Caution, ...] = ()


def arranged(reading: Reading, named_y: Collection[str] = ()) -> Arrangement:
    """Whoever names a y column gets no guessed replicates, and no group but analytes."""
    if reading.axes:  # a plate, whose grids say what they hold
        return Arrangement(reading, reading.axes[0], (reading.axes[1],))
    table, axes = reading.table, best_axes(reading.table)
    chosen = (Candidate(column) for column in table.columns if column.name == axes.x)
    has_amounts = any(x.is_dosed for x in chosen)
    if not (has_amounts or reading.doubts) and (found_levels := named_levels(table)):
        levels, readings = found_levels
        table, axes = Table((*table.columns, levels)), Axes(levels.name, readings.name)
        reading = _with_table(reading, table, f"“{levels.name}” is taken from the standards' names")
    by_name = dict(zip(table.names, table.columns, strict=True))
    if axes.x is None:
        return Arrangement(reading, None, (axes.y,))
    x, y = by_name[axes.x], by_name[axes.y]
    sets: list[list[Column]] = []
    if table.row_count <= _MOST_ROWS and not any(x.name in d.columns for d in reading.doubts):
        if (filled := _carried_down(table, x, y)) is not None:
            reading = _with_table(reading, filled, f"{x.name} is repeated down its replicates")
            x, table = filled.columns[table.columns.index(x)], filled
        sets = [] if reading.doubts else _replicate_sets(table, x)
    group: Column | None
    wants_stack = all(name.strip().casefold() == _RESPONSE.casefold() for name in named_y)
    if len(sets) > 1 and wants_stack and {_CURVE, _RESPONSE}.isdisjoint(table.names):
        note = f"The replicate columns of {len(sets)} curves are stacked"
        reading = _with_table(reading, table := _stacked(table, sets), note)
        x, y = table.columns[table.names.index(x.name)], table.columns[-1]
        ys, group = [y], table.columns[0]
    elif named_y:
        ys, group = [y], analyte_column(table) if Meaning.CONCENTRATION in meanings_of(x) else None
    else:
        ys = next((own for own in sets if y in own or Meaning.AVERAGE in meanings_of(y)), [y])
        group = group_column(table, x, y)
    is_settled = named_y or sets  # replicates that agree show what was measured
    cautions = (axes.caution,) if axes.caution and not is_settled else ()
    found = Arrangement(
        reading, x.name, tuple(c.name for c in ys), group.name if group else None, cautions
    )
    return _with_rows_checked(found, x, y, is_y_named=bool(named_y))


def _with_rows_checked(found: Arrangement, x: Column, y: Column, is_y_named: bool) -> Arrangement:
    """With repeated scans parted, and cautions about other mixtures. A plain file draws none."""
    table, cautions = found.reading.table, found.cautions
    is_plain = len(table.columns) == 2
    if not (is_plain or found.reading.doubts) and (text := mixture(x, y)):
        cautions += (Caution(x.id, y.id, text),)
    group = next((column for column in table.columns if column.name == found.group), None)
    if is_y_named and not group and starts_again(x):  # a method needs the same runs as before
        group = group_column(table, x, y)
    runs = runs_in(table, x, y, group)
    if not runs or (is_plain and not runs.are_scans):
        return replace(found, cautions=cautions)
    note = f"{x.name} starts again, so the column “{RUN}” is added"
    found = replace(
        found, reading=_with_table(found.reading, Table((*table.columns, runs.column)), note)
    )
    if runs.are_scans and not is_y_named:
        return replace(found, group=RUN, cautions=cautions)
    if not is_plain:
        text = f"“{x.name}” starts again, and one curve pools runs that differ: see “{RUN}”."
        cautions += (Caution(x.id, y.id, text, groups=(found.group, RUN)),)
    return replace(found, cautions=cautions)


def _with_table(reading: Reading, table: Table, note: str) -> Reading:
    return replace(reading, table=table, summary=f"{reading.summary} {note}.")


def _agree(readings: Array) -> bool:
    """Whether the readings on each line are much closer than the lines are to each other."""
    readings = readings[np.count_nonzero(np.isfinite(readings), axis=1) > 1]
    if len(readings) < 3:
        return False
    with np.errstate(all="ignore"):
        within = np.sqrt(np.mean(np.nanvar(readings, axis=1, ddof=1)))
        return bool(within < 0.4 * np.std(np.nanmean(readings, axis=1)))


def _carried_down(table: Table, x: Column, y: Column) -> Table | None:
    """The table with x, and the sample's name, on every replicate; None if it needs no change.

    A row with no x may as well be an unknown. So nearly every x must have such rows below it, with
    no name of their own and with readings like its own.
    """
    written = np.isfinite(x.values)
    if written.all() or Meaning.TIME in meanings_of(x):
        return None
    heads = np.flatnonzero(written)
    labels = [c for c in table.columns if c.kind == "text" and _names_samples(c)]
    runs = [_replicates_below(head, x, labels) for head in heads.tolist()]
    if len(runs) < 3 or 4 * sum(len(run) > 1 for run in runs) < 3 * len(runs):
        return None
    # Unnamed unknowns may follow the last standard, which has no more replicates than the rest.
    most = max(map(len, runs[:-1]))
    runs[-1] = runs[-1][:most]
    readings, source = np.full((len(runs), most), np.nan), np.arange(table.row_count)
    for line, run in zip(readings, runs, strict=True):
        line[: len(run)] = y.values[run]
        source[run] = run[0]
    if most > _MOST_REPLICATES or not _agree(readings):
        return None
    return Table(tuple(rows_of(c, source) if c in (x, *labels) else c for c in table.columns))


def _names_samples(column: Column) -> bool:
    """Wells and plates do not, since one sample's replicates lie in several."""
    if "plate" in words_of(column.name):
        return False
    return not all(re.fullmatch(r"[A-P]\d\d?", text.strip()) for text in column.texts) or (
        "well" not in column.name.casefold() and len(column.texts) < len(column.values)
    )


def _replicates_below(head: int, x: Column, labels: Sequence[Column]) -> list[int]:
    rows = [head]
    for row in range(head + 1, len(x.values)):
        renamed = any(c.written(row).strip() not in ("", c.written(head).strip()) for c in labels)
        if renamed or x.written(row).strip():
            break
        rows.append(row)
    return rows


def _stem(column: Column) -> str:
    """The heading without the number of the replicate."""
    name = _NUMBERED_READING.sub(r"\1", _REPEAT.sub("", column.name))
    name = _NUMBERED.sub("", name).strip(" ._-")
    return name[1:-1] if re.fullmatch(r"\([^()]+\)", name) else name


def _replicate_sets(table: Table, x: Column) -> list[list[Column]]:
    """The runs of columns to the right of x that share a heading, if they read alike."""
    after = [c for c in table.columns[table.columns.index(x) + 1 :] if c.kind == "number"]
    if not after or is_unnamed(after[0]):
        return []
    stems: dict[Column, str] = {}
    # Beside a time, bare numbers are more likely channels.
    is_timed = not meanings_of(x).isdisjoint({Meaning.TIME, Meaning.SCANNED})
    for place, column in enumerate(after):
        goes_on = is_unnamed(column) or (place and column.name == str(place + 1) and not is_timed)
        stems[column] = stems[after[place - 1]] if goes_on else _stem(column)
    runs = [list(run) for _, run in groupby(after, stems.__getitem__)]
    sets = [run for run in runs if len(run) > 1]
    if not sets or max(map(len, sets)) > _MOST_REPLICATES:
        return []
    # An inactive compound is flat, so its replicates show no agreement. Half of the sets will do.
    agreeing = sum(_agree(np.column_stack([c.values for c in own])) for own in sets)
    return sets if 2 * agreeing >= len(sets) else []


def _stacked(table: Table, sets: list[list[Column]]) -> Table:
    """One row a reading. The other columns are repeated beside each."""
    count, members = table.row_count, [column for own in sets for column in own]
    rows = np.concatenate([np.repeat(np.arange(count), len(own)) for own in sets])
    curves = np.repeat(np.arange(len(sets), dtype=np.int32), [count * len(own) for own in sets])
    names = tuple(_stem(own[0]) or own[0].name for own in sets)

    def in_order(cells: dict[Column, np.ndarray]) -> np.ndarray:
        return np.concatenate([np.column_stack([cells[c] for c in own]).ravel() for own in sets])

    texts: list[str] = []
    codes = {}
    for column in members:
        own = np.full(count, -1, np.int32) if column.codes is None else column.codes
        codes[column] = np.where(own < 0, own, own + len(texts))
        texts += column.texts
    units = {column.unit for column in members} - {""}
    response = Column(
        _RESPONSE,
        in_order({column: column.values for column in members}),
        unit=units.pop() if len(units) == 1 else "",
        codes=in_order(codes) if texts else None,
        texts=tuple(texts),
    )
    curve = Column(_CURVE, np.full(len(rows), np.nan), "text", codes=curves, texts=names)
    others = [rows_of(column, rows) for column in table.columns if column not in codes]
    return Table((curve, *others, response))
