import math

import pytest

from curvefit_app.tables.read import read_file
from curvefit_app.tables.reading import ReadOptions


@pytest.fixture
def read(tmp_path):
    """Read text or bytes from a file, with overrides as keywords."""

    def read(content, **options):
        path = tmp_path / "data.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions(**options))

    return read


@pytest.fixture(scope="session")
def cells():
    """A reading's columns by label. A cell is a number, its text, or None when empty."""

    def cell(column, row):
        value = float(column.values[row])
        return column.text_at(row) if math.isnan(value) else value

    return lambda reading: {
        column.label: [cell(column, row) for row in range(len(column.values))]
        for column in reading.table.columns
    }
