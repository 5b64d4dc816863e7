"""Workbooks with several sheets."""

import numpy as np
import pytest
import xlsxwriter

from curvefit_app.tables.contents import contents_of
from curvefit_app.tables.read import read_file
from curvefit_app.tables.reading import ReadOptions

AMOUNTS = np.repeat(2.0 ** np.arange(8), 12).reshape(8, 12)
READINGS = (AMOUNTS / 100 + np.arange(96).reshape(8, 12) / 1e4).round(4)
SERIES = [["Temp", "A1"], *([20 + at, at**2 / 7] for at in range(30))]


def grid(cells):
    return [["", *range(1, 13)], *([row, *own] for row, own in zip("ABCDEFGH", cells, strict=True))]


@pytest.fixture
def read_sheets(tmp_path):
    def read_sheets(sheets, **options):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)
        return read_file(tmp_path / "book.xlsx", ReadOptions(**options))

    return read_sheets


@pytest.mark.parametrize("order", [1, -1])
def test_a_layout_on_another_sheet_is_joined(read_sheets, order):
    names = [[f"S{row}"] * 12 for row in range(8)]
    sheets = [("450", grid(READINGS)), ("Conc (nM)", grid(AMOUNTS)), ("Layout", grid(names))]
    reading = read_sheets(dict(sheets[::order]))
    columns = dict(zip(reading.table.names, reading.table.columns, strict=True))
    x, y = (columns[name].values for name in reading.axes)
    np.testing.assert_array_equal([x, y], [AMOUNTS.ravel(), READINGS.ravel()])
    assert columns["Sample"].written(95) == "S7"
    assert "from sheet “Conc (nM)”" in reading.summary
    assert not reading.unused


@pytest.mark.parametrize("name", ["Plate 2", "Standard curve", "Conc 2", "Layout"])
def test_other_numbers_on_another_sheet_are_not(read_sheets, name):
    reading = read_sheets({"Plate 1": grid(READINGS), name: grid(AMOUNTS)})
    assert (len(reading.table.columns), reading.unused) == (2, (f"sheet “{name}”",))


def test_curves_come_before_a_longer_list_of_their_results(read_sheets):
    peaks = [["Name", "Melt", "Height"], *([f"S{at}", at * 7 % 11, at % 3] for at in range(90))]
    assert read_sheets({"Peaks": peaks, "Curves": SERIES}).used.sheet == "Curves"


def test_every_sheet_is_listed_by_its_table(read_sheets):
    sheets = {"One": SERIES, "Two": [["Second run"], *SERIES], "Three": grid(READINGS)}
    reading = read_sheets(sheets | {"Notes": [["Operator", "A"]]}, sheet="One")
    assert [title for _, title in contents_of(reading, ReadOptions()).choices] == [
        "One – 30 rows on rows 2–31: Temp and A1",
        "Two – Second run: 30 rows on rows 3–32: Temp and A1",
        "Three – 96 wells on rows 1–9: Well and Reading",
        "Notes",
    ]


def test_a_table_on_a_sheet_named_like_a_layout_keeps_its_place(read_sheets):
    assert read_sheets({"Concentration": SERIES, "Other": SERIES}).used.sheet == "Concentration"


def test_a_lone_layout_is_opened_before_a_sheet_of_notes(read_sheets):
    reading = read_sheets({"Conc": grid(AMOUNTS), "Notes": [["Gain", 5]]})
    assert reading.used.sheet == "Conc"


def test_a_layout_of_amounts_and_dilutions_gives_a_column_of_each(read_sheets):
    layout = [["", *range(1, 13)]]
    for row, letter in enumerate("ABCDEFGH"):
        layout.append([letter, f"Std{row + 1}", *(f"Un{row}{n}" for n in range(11))])
        layout.append(["", f"{2**row} microg/ml", *["1:25"] * 11])
    table = read_sheets({"Abs": grid(READINGS), "Layout definitions": layout}).table
    by_name = {column.name: column.values.reshape(8, 12) for column in table.columns}
    assert by_name["Conc (microg/ml)"][:, 0].tolist() == AMOUNTS[:, 0].tolist()
    assert np.isnan(by_name["Conc (microg/ml)"][:, 1:]).all()
    assert (by_name["Dilution"][:, 1:] == 25).all()


def test_ct_values_come_before_an_earlier_sheet_of_amplification_curves(read_sheets):
    curves = [["Well", "Cycle", "Rn"], *([n // 40 + 1, n % 40 + 1, n / 7] for n in range(2000))]
    results = [["Well", "CT", "Quantity"], *([n, 30.1 - 3.3 * n, 10**n] for n in range(1, 6))]
    assert read_sheets({"Amplification Data": curves, "Results": results}).used.sheet == "Results"
