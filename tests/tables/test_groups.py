"""Groups are named by what was written, and their column keeps its numbers."""

import numpy as np
import pytest
import xlsxwriter

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.editing import moved, with_cells
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.read import read_file, read_text
from curvefit_app.tables.table import Column

CASES = [
    {"01": 1, "1": 1, "1.1": 1.1, "1.10": 1.1},
    {"007": 7, "7": 7, "4D5": 4e5, "4E5": 4e5},
    {"20260304123456781": 20260304123456781.0, "20260304123456782": 20260304123456782.0},
    {"-1": -1, "−1": -1, "5": 5, "5.0": 5},
    {"1,1": 1.1, "1,10": 1.1},
    {"5 mg": 5, "5.0 mg": 5},
    {"1 mM": np.nan, "10 µM": np.nan},
]


def check(column, labels, repeats):
    named, empty = groups_of(column)
    assert set(named) == set(labels) and not len(empty)
    for at, label in enumerate(labels):
        assert named[label].tolist() == list(range(at, len(labels) * repeats, len(labels)))
    np.testing.assert_array_equal(column.values, list(labels.values()) * repeats)


@pytest.mark.parametrize("repeats", [3, 1000])
@pytest.mark.parametrize("labels", CASES)
def test_text_and_workbooks(labels, repeats, tmp_path):
    rows = [("conc", "x", "y"), *((s, i, i / 4) for i, s in enumerate([*labels] * repeats))]
    text = "\n".join(f"{label}\t{x}\t{y}" for label, x, y in rows)
    check(read_text(text).table.columns[0], labels, repeats)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    check(read_file(tmp_path / "a.xlsx").table.columns[0], labels, repeats)


@pytest.mark.parametrize("labels", CASES[:5])
def test_typed_cells(labels):
    column = Column("g", np.zeros(2 * len(labels)))
    check(with_cells(column, dict(enumerate([*labels] * 2)), "."), labels, 2)


def test_written_text_follows_its_row_and_goes_when_overwritten():
    column = read_text("g,y\n1.10,1\n007,2\n2.50,3\n4E5,4").table.columns[0]
    column = moved(with_cells(column, {2: "3", 3: "5"}, "."), lambda a, e: np.insert(a, 1, e))
    assert list(map(column.written, range(5))) == ["1.10", "", "007", "3", "5"]


def test_numbers_come_first_and_too_many_groups_are_refused():
    column = with_cells(
        Column("g", np.zeros(5)), dict(enumerate(["A10", "10", "A2", "", "9"])), "."
    )
    named, empty = groups_of(column)
    assert (list(named), empty.tolist()) == (["9", "10", "A2", "A10"], [3])
    with pytest.raises(CurvefitError, match="1,001"):
        groups_of(Column("g", np.arange(1001.0)))


def test_measured_numbers_cost_one_more_byte_at_most():
    text = "x,y\n" + "".join(f"{i / 7:.4f},{i / 7!r}\n" for i in range(1000))
    assert all(column.spellings is None for column in read_text(text).table.columns)
