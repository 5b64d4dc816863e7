"""Read a file or pasted text into a table."""

import csv
import hashlib
from pathlib import Path

import numpy as np

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.numbers import number_in
from curvefit_app.tables.reading import Reading, ReadOptions
from curvefit_app.tables.table import Column, Table

_GUESS = ReadOptions()


def read_file(path: Path, options: ReadOptions = _GUESS) -> Reading:
    try:
        return read_text(path.read_text("utf-8-sig", "replace"), options)
    except OSError as error:
        raise CurvefitError(f"Cannot open {path.name}: {error.strerror}.") from error


def read_text(text: str, options: ReadOptions = _GUESS) -> Reading:
    delimiter = options.delimiter or next((d for d in "\t;" if d in text), ",")
    rows = [row for row in csv.reader(text.splitlines(), delimiter=delimiter) if row]
    if len(rows) < 2:
        raise CurvefitError("No table of numbers was found.")
    columns = tuple(
        Column(name, np.array([number_in("".join(row[j : j + 1])) for row in rows[1:]]))
        for j, name in enumerate(rows[0])
    )
    digest = hashlib.sha256(text.encode()).hexdigest()
    used = ReadOptions(delimiter=delimiter)
    return Reading(Table(columns), used, "Plain CSV.", raw_head=text[:20000], sha256=digest)
