"""Plates as readers write them, and tables that only look like plates."""

import numpy as np
import pytest
import xlsxwriter

from curvefit_app.analysis.outcome import analyse
from curvefit_app.errors import CurvefitError, MapNeeded
from curvefit_app.project.loading.opening import analysis_of
from curvefit_app.tables.read import read_file
from curvefit_app.tables.reading import ReadOptions

SIX = ",1,2,3\nA,0.11,0.21,0.41\nB,0.12,0.22,0.42\n"
WELLS = ["A1", "A2", "A3", "B1", "B2", "B3"]
READINGS = [0.11, 0.21, 0.41, 0.12, 0.22, 0.42]
LAYOUT = "Layout\n,1,2,3\nA,S1,S2,U1\n,1,2,\nB,S1,S2,U1\n,1,2,\n\n"
TWELVE = ",".join(map(str, range(1, 13)))


def lettered(letters, width, after=""):
    return "".join(
        f"{letter},{','.join(f'{r}.{c + 1}5' for c in range(width))}{after}\n"
        for r, letter in enumerate(letters)
    )


ORDINARY = {
    "samples with replicates": "Sample,1,2,3\n" + lettered("AB", 3),
    "groups": "Group,1,2,3,4\n" + lettered("ABC", 4),
    "no plate's shape": "Dye,1,2,3\n" + lettered("ABCDE", 3),
    "a column of means": ",1,2,3,Mean\n" + lettered("ABCD", 4),
    "more rows of another name": ",1,2,3\n" + lettered(["A", "B", "C", "Control"], 3),
    "the whole alphabet": ",1,2,3\n" + lettered("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 3),
    "grades": ",1,2,3\n" + lettered("ACF", 3),
    "numbered channels": f"Time,{TWELVE}\n" + lettered(range(8), 12),
    "channels and a temperature": f"Time,Temp,{TWELVE}\n" + lettered(range(8), 13),
    "months": f"Site,{TWELVE}\n" + lettered(["North", "South", "East", "West"], 12),
    "eight lettered rows with names": f"Id,{','.join('klmnopqrstuv')}\n" + lettered("ABCDEFGH", 12),
    "bare numbers": lettered(range(8), 11),
    "a first row that counts": "1,2,3\n4,5,6\n7,8,9\n",
    "two kinetic reads": "Time,A1,A2,A3,B1,B2,B3\n" + lettered(range(2), 6),
}


@pytest.mark.parametrize("text", ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_table_is_no_plate(text, read, cells):
    assert cells(read(text)) == cells(read(text, no_plate=True))
    assert read(text).axes is None


def test_no_plate_reads_the_grid_as_it_stands(read, cells):
    assert cells(read(SIX)) == {"Well": WELLS, "Reading": READINGS}
    assert cells(read(SIX, no_plate=True))["2"] == [0.21, 0.22]


def test_a_plate_with_no_concentrations_waits_for_its_map(read):
    with pytest.raises(MapNeeded, match="--layout"):
        analyse(analysis_of(read(f"450\n{SIX}\n570\n{SIX}"), "", ReadOptions()))


def test_concentrations_read_off_a_curve_are_not_x(read):
    found = "Conc\n,1,2,3\nA,1.0412,2.0133,3.9561\nB,1.1384,2.1107,4.0533\n"
    assert read(f"450\n{SIX}\n{found}").axes == ("Well", "450")


def test_a_layout_of_two_lines_gives_names_and_concentrations(read, cells):
    reading = read(f"{LAYOUT}OD\n{SIX}")
    assert reading.axes == ("Conc", "OD")
    assert cells(reading) == {
        "Well": WELLS,
        "Layout": ["S1", "S2", "U1"] * 2,
        "Conc": [1, 2, None] * 2,
        "OD": READINGS,
    }


def test_a_cell_of_several_lines_is_split(tmp_path, cells):
    with xlsxwriter.Workbook(tmp_path / "plate.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["", 1, 2, 3])
        for row, letter in enumerate("AB", 1):
            sheet.write_row(row, 0, [letter, "S1\n1\n0.1", "S2\n2\n0.2", "U1\n\n0.3"])
    reading = read_file(tmp_path / "plate.xlsx")
    assert reading.axes == ("Conc", "Reading")
    assert cells(reading)["Conc"] == [1, 2, None] * 2
    assert cells(reading)["Reading"] == [0.1, 0.2, 0.3] * 2


def test_a_masked_well_keeps_its_text_and_is_listed(read, cells):
    reading = read(SIX.replace("0.22", "*0.22*"))
    assert cells(reading)["Reading"][4] == "*0.22*"
    assert "no reading for B2" in reading.summary


def test_a_row_of_means_below_is_no_part_of_the_plate(read):
    table = read(f",{TWELVE}\n{lettered('ABCDEFGH', 12)}{lettered([''], 12)}").table
    assert (table.row_count, table.names) == (96, ("Well", "Reading"))


def test_part_of_a_plate_keeps_its_wells_names(read, cells):
    assert cells(read("<>,5,6\nC,1.5,2.5\nD,3.5,\n")) == {
        "Well": ["C5", "C6", "D5"],
        "Reading": [1.5, 2.5, 3.5],
    }


def test_gaps_between_spaces_stay_in_their_wells(read, cells):
    found = cells(read("      1     2     3\nA  0.11        0.41\nB  0.12  0.22  0.42\n"))
    assert found["Well"] == ["A1", "A3", "B1", "B2", "B3"]


def test_a_layout_of_two_lines_may_be_set_out_with_spaces(read, cells):
    text = f"{LAYOUT}OD\n{SIX}"
    lines = ("".join(cell.rjust(8) for cell in line.split(",")) for line in text.split("\n"))
    assert cells(read("\n".join(lines))) == cells(read(text))


def test_an_empty_line_after_every_line_moves_no_well(read, cells):
    text = ",Temp,1,2,3\n0:00:00,25,.1,.2,.3\n,,.4,.5,.6\n\n0:01:00,25,.2,.3,.4\n,,.5,.6,.7\n"
    assert cells(read(text.replace("\n", "\n\n")))["B2"] == [0.5, 0.6]


def test_row_letters_alone_will_do_for_a_whole_plate(read, cells):
    found = cells(read("Raw data\n\n" + lettered("ABCDEFGH", 12)))
    assert (found["Well"][13], found["Raw data"][13]) == ("B2", 1.25)


def test_rows_after_z_may_be_small_letters(read, cells):
    numbers = ",".join(map(str, range(1, 49)))
    found = cells(read(f",{numbers}\n" + lettered("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdef", 48)))
    assert (len(found["Well"]), found["Well"][-48], found["Reading"][-48]) == (1536, "AF1", 31.15)


def test_one_read_under_a_line_of_wells_is_a_plate(read, cells):
    text = f",Temperature,{','.join(WELLS)}\n,25.1,{','.join(map(str, READINGS))}\n"
    assert cells(read(text)) == {"Well": WELLS, "Reading": READINGS}


@pytest.mark.parametrize("names", [("Plate Number,Plate 1\n", "Plate Number,Plate 2\n"), ("", "")])
def test_each_plate_is_a_table(names, read, cells):
    text = f"{names[0]}450\n{SIX}\n{names[1]}450\n{SIX.replace('0.11', '0.99')}"
    assert len(read(text).tables) == 2
    assert cells(read(text))["450"][0] == 0.11
    assert cells(read(text, table=2))["450"][0] == 0.99


def test_a_series_comes_before_the_grid_derived_from_it(read):
    series = "Time,A1,A2\n0:00:00,0.1,0.2\n0:01:00,0.2,0.4\n0:02:00,0.3,0.7\n"
    text = f"{LAYOUT}{series}\nSlope\n{SIX}"
    reading = read(text)
    assert (reading.table.names, reading.used.table) == (("Time", "A1", "A2"), 2)
    assert read(text, table=1).axes == ("Conc", "Slope")


def test_a_map_alone_has_nothing_to_fit(read):
    with pytest.raises(CurvefitError, match="No readings"):
        read(",1,2,3\nA,S1,S2,S3\nB,S1,S2,S3\n")


def test_a_list_of_readings_beside_a_map_is_read(read, cells):
    listed = "".join(f"{well},{value}\n" for well, value in zip(WELLS, READINGS, strict=True))
    text = f"Well,OD\n{listed}\nMap\n,1,2,3\nA,S1,S2,S3\nB,S1,S2,S3\n"
    assert cells(read(text)) == {"Well": WELLS, "OD": READINGS}


def test_the_dilutions_of_samples_are_not_concentrations(read, cells):
    layout = ",1,2,3\n" + "".join(f"{r},STD1,STD2,SPL1,Well ID\n,1,2,10,Conc/Dil\n" for r in "AB")
    found = cells(read(f"{layout}\nOD\n{SIX}"))
    assert found["Conc/Dil"] == [1, 2, None] * 2
    assert found["Conc/Dil (samples)"] == [None, None, 10] * 2


@pytest.mark.parametrize(("name", "slope"), [("gen5_lowry", 0.00297), ("gen5_bca", 0.00336)])
def test_the_slope_is_the_one_that_the_reader_reports(name, slope, reference):
    reading = read_file(reference / "plate-readers" / f"{name}.txt")
    x, y = (next(c for c in reading.table.columns if c.name == n).values for n in reading.axes)
    known = ~np.isnan(x)
    assert np.polyfit(x[known], y[known], 1)[0] == pytest.approx(slope, abs=5e-6)
