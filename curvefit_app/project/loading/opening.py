"""A project from a file, from a table that has just been read, or from nothing."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import ROW_NUMBER, match_name
from curvefit_app.project.dataset import Dataset, Source
from curvefit_app.project.loading.qpcr import with_qpcr_fit
from curvefit_app.project.plate.places import well_places
from curvefit_app.project.project import Project
from curvefit_app.project.report_fields import header_fields
from curvefit_app.project.settings import ColumnChoice, Settings
from curvefit_app.project.several_files.dates import written_date
from curvefit_app.project.storage.project_file import is_project, load_project
from curvefit_app.tables.analytes import ANALYTE, stacked_analytes
from curvefit_app.tables.guess import Arrangement, arranged, best_axes
from curvefit_app.tables.guess.cautions import Caution
from curvefit_app.tables.guess.headings import Meaning, is_unnamed, meanings_of
from curvefit_app.tables.read import read_file
from curvefit_app.tables.reading import Reading, ReadOptions
from curvefit_app.tables.table import Column, Table

_MANY_TABLES = 3


def analysis_of(
    reading: Reading, name: str, options: ReadOptions, named_y: Collection[str] = ()
) -> Analysis:
    """A line through the guessed columns. `named_y` comes from a command or a method."""
    guess = _by_analyte(reading, named_y) or arranged(reading, named_y)
    reading = guess.reading
    columns = ColumnChoice((guess.x or ROW_NUMBER,), guess.y, guess.group, len(guess.y) > 1)
    # In a kinetic read, every well is a curve of its own.
    wells = None if named_y or guess.group else well_places(reading.table)
    if wells and guess.y[0] in (ids := tuple(wells.columns.values())) and guess.x not in ids:
        columns = ColumnChoice(columns.x, ids)
    decimal = reading.used.decimal or "."
    source = Source(
        name,
        reading.sha256,
        options,
        reading.summary,
        decimal,
        reading.doubts,
        reading.table_lines,
        reading.unused,
        date=written_date(name, reading),
        fields=header_fields(reading),
        cautions=guess.cautions or _unread_times(guess) or _table_cautions(guess, options, named_y),
    )
    return with_qpcr_fit(Analysis(Dataset(reading.table, (source,)), Settings(columns)))


def _unread_times(guess: Arrangement) -> tuple[Caution, ...]:
    """The row number must not quietly stand in for times whose spelling is unknown."""
    for column in () if guess.x else guess.reading.table.columns:
        is_time = column.kind == "text" and Meaning.TIME in meanings_of(column)
        if is_time and len(column.texts) > 1 and any(map(str.isdigit, column.texts[0])):
            text = (
                f"x is the row number, since “{column.texts[0][:40]}” in “{column.name}” is not a "
                "known spelling of a time: write it as 2026-03-09 08:00."
            )
            return (Caution(ROW_NUMBER, guess.y[0], text),)
    return ()


def _table_cautions(
    guess: Arrangement, options: ReadOptions, named_y: Collection[str]
) -> tuple[Caution, ...]:
    """Among many tables, one with no column names was chosen by little more than its size."""
    count = len(guess.reading.tables)
    is_chosen = options.table or options.first_line or named_y
    if is_chosen or count < _MANY_TABLES or not all(map(is_unnamed, guess.reading.table.columns)):
        return ()
    text = f"The table is a guess: the file has {count}, and no column names mark this one out."
    return (Caution(guess.x or ROW_NUMBER, guess.y[0], text),)


def _by_analyte(reading: Reading, named_y: Collection[str]) -> Arrangement | None:
    """A wide export, stacked. Whoever names one of its own columns gets it as it is."""
    if reading.doubts or reading.axes or not (table := stacked_analytes(reading.table)):
        return None
    if any(match_name(reading.table, y) or not match_name(table, y) for y in named_y):
        return None
    summary = f"{reading.summary} The columns of each analyte are stacked."
    axes = best_axes(table)
    return Arrangement(replace(reading, table=table, summary=summary), axes.x, (axes.y,), ANALYTE)


def open_file(
    path: Path, options: ReadOptions, named_y: Collection[str] = ()
) -> tuple[Project, Reading | None]:
    """A data file with how it was read, or a saved project."""
    if is_project(path):
        return load_project(path), None
    reading = read_file(path, options)
    return Project.of(analysis_of(reading, path.name, options, named_y)), reading


def is_source(path: Path, dataset: Dataset) -> bool:
    """Whether it is a file that the data came from, by its name and its contents."""
    hashes = {s.sha256 for s in dataset.sources if s.name.casefold() == path.name.casefold()}
    with suppress(OSError):
        if hashes and path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() in hashes
    return False


def blank_analysis() -> Analysis:
    """An empty sheet to type into."""
    table = Table((Column("x", np.empty(0)), Column("y", np.empty(0))))
    return Analysis(Dataset(table), Settings(ColumnChoice(("x",), ("y",))))
