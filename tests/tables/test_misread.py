"""Files that invite a wrong reading, and their look-alikes that must be left alone."""

import json
from pathlib import Path

import numpy as np
import pytest

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.read import read_file
from curvefit_app.tables.reading import ReadOptions

FOLDER = Path(__file__).parents[1] / "data" / "misread"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))
DATA = "1,2.5\n2,4.25\n3,6.5\n4,8.75\n"


def columns_of(name, **options):
    table = read_file(FOLDER / name, ReadOptions(**options)).table
    return {column.name: column.values for column in table.columns}


@pytest.mark.parametrize(
    "name",
    [
        "across_names_lost.csv",
        "average_rows.csv",
        "blocks_merged.csv",
        "details_as_names.arw",
        "first_compound_unnamed.csv",
        "largest_table.txt",
        "row_lost_to_header.txt",
        "unlabelled_means.csv",
    ],
)
def test_the_right_columns(name):
    right = CASES[name]["right"]
    found = columns_of(name, table=1 if "--table" in CASES[name]["command"] else None)
    for column, facts in right["columns"].items():
        values = found[column]
        assert len(values) == right["rows"]
        assert {"first": values[0], "last": values[-1], "sum": values.sum()} == pytest.approx(facts)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("marker_rows.txt", 2),
        ("minutes_seconds.txt", 1),
        ("packed_spectrum.jdx", 1),
        ("standards_across.txt", 1),
    ],
)
def test_the_right_line(name, place):
    found = list(columns_of(name).values())
    x, y = found[0], found[place]
    line = np.polyfit(x[~np.isnan(x)], y[~np.isnan(x)], 1)[::-1]
    assert line == pytest.approx(CASES[name]["right"]["coef"])


@pytest.mark.parametrize(
    ("name", "rows", "unused"),
    [
        ("quotes.csv", 60, []),
        ("longnote.csv", 20, []),
        ("units.csv", 8, ["v (V)"]),
        ("units2.csv", 8, ["lines 14–19"]),
        ("runs.csv", 6, ["Run B", "Run C"]),
        ("sheets.xlsx", 6, ["Today"]),
    ],
)
def test_the_rows_that_are_read_and_the_tables_that_are_not(name, rows, unused):
    reading = read_file(FOLDER / name)
    assert reading.table.row_count == rows
    assert all(word in text for word, text in zip(unused, reading.unused, strict=True))


def test_a_stray_cell_is_named():
    with pytest.raises(CurvefitError, match="CM1048576"):
        read_file(FOLDER / "stray.xlsx")


def test_what_is_left_out_is_listed():
    assert "a marker on line 21" in read_file(FOLDER / "marker_rows.txt").summary
    assert "line 5 (Average)" in read_file(FOLDER / "average_rows.csv").summary
    area = read_file(FOLDER / "missing_codes.csv").table.columns[1]
    assert [area.text_at(row) for row in range(5)] == ["-9999"] * 4 + [None]


@pytest.mark.parametrize(
    ("y", "missing"),
    [
        ("1.5 9.9E37 2.5 -9.9E37 3.5", [1, 3]),
        ("1.5 -999.25 2.5 -9999 3.5", [1, 3]),
        ("0.5 1.5 2.5 9.999 9.999", [3, 4]),
        ("1 10 100 1000 9999", []),
        ("-1 -10 -101 -999", []),
        ("-12000 -9999 -5000 0 5000", []),
    ],
)
def test_a_code_must_lie_far_from_the_readings(y, missing, read):
    text = "x,y\n" + "".join(f"{x},{cell}\n" for x, cell in enumerate(y.split()))
    assert np.flatnonzero(np.isnan(read(text).table.columns[1].values)).tolist() == missing


def test_a_sweep_from_below_zero_has_no_markers(read):
    text = "x,y,z\n" + "".join(f"{x},{x + 1},{x + 5}\n" for x in [*range(-1, 9)] * 2)
    assert read(text).table.row_count == 20


SUMMARIES = {
    "in a later column": (
        "s,rep,y\nA,one,1.1\nA,two,1.4\nA,Mean,1.25\nB,one,2.1\nB,two,2.3\nB,Mean,2.2\n",
        [1.1, 1.4, 2.1, 2.3],
    ),
    "within a name, with an SD": (
        "s,x,y\nA avg,1,1.25\nSD,,.21\nA,1,1.1\nA,1,1.4\nB avg,2,2.2\nSD,,0.14\nB,2,2.1\nB,2,2.3\n",
        [1.1, 1.4, 2.1, 2.3],
    ),
    "of every column": (
        "x,y\n1,2.513\n2,4.251\n3,6.507\n5,8.759\n2.75,5.5075\n",
        [2.513, 4.251, 6.507, 8.759],
    ),
    "with few digits": ("x,y\n1,0.1\n2,0.2\n5,0.5\n10,1.1\n4.5,0.48\n", [0.1, 0.2, 0.5, 1.1]),
    "with one digit more": ("x,y\n1,2\n2,4\n3,7\n4,8\n5,10\n3,6.2\n", [2, 4, 7, 8, 10]),
    "a repeat of the middle level": ("x,y\n1,2\n2,4\n3,7\n4,8\n5,9\n3,6\n", [2, 4, 7, 8, 9, 6]),
    "with an SD below it": (
        "x,y\n1,0.11\n2,0.22\n4,0.43\n8,0.85\n16,1.61\n6.2000,0.6440\n6.0992,0.6096\n",
        [0.11, 0.22, 0.43, 0.85, 1.61],
    ),
    "over each group, unlabelled": (
        "s,well,x,y\nA,,9,1.145\n,A1,9,1.103\n,A2,9,1.187\nB,,5,0.630\n,B1,5,0.601\n,B2,5,0.659\n",
        [1.103, 1.187, 0.601, 0.659],
    ),
    "close replicates under one x": (
        "x,y\n1,1.001\n,1.000\n,1.002\n2,2.001\n,2.002\n,2.000\n",
        [1.001, 1.000, 1.002, 2.001, 2.002, 2.000],
    ),
    "a check at the middle": (f"x,y\n{DATA}2.5,5.4\n", [2.5, 4.25, 6.5, 8.75, 5.4]),
    "a grade": (
        "s,x,y\nLow,1,2.2\nAverage,2,4.9\nHigh,3,6.1\nLow,1,2.1\nAverage,2,4.7\nHigh,3,6.3\n",
        [2.2, 4.9, 6.1, 2.1, 4.7, 6.3],
    ),
}


@pytest.mark.parametrize(("text", "y"), SUMMARIES.values(), ids=SUMMARIES)
def test_a_mean_is_known_by_its_arithmetic(text, y, read, cells):
    assert cells(read(text))["y"] == y


@pytest.mark.parametrize("second", ["t,v\ns,V\n", "s,V\n", "min,A\n", ",V\n", "t,w\ns,mV\n"])
def test_new_names_or_units_begin_a_table(second, read, cells):
    text = f"t,v\ns,mV\n{DATA}{second}5,0.011\n6,0.013\n7,0.015\n"
    assert cells(read(text))["t (s)"] == [1, 2, 3, 4]
    assert next(iter(cells(read(text, table=2)).values())) == [5, 6, 7]


def test_an_elapsed_time_with_two_parts_is_asked_about(read, cells):
    text = "Time,A1\n0:00,0.1\n0:30,0.2\n1:00,0.3\n"
    (doubt,) = read(text).doubts
    assert "0:30 on line 3" in doubt.message
    readings = [cells(read(text, clock=choice.options.clock))["Time"] for choice in doubt.choices]
    assert readings == [[0, 30, 60], [0, 1800, 3600]]
    assert cells(read(text.replace("Time", "t (min)")))["t (min)"] == [0, 30, 60]
    assert cells(read(text.replace("Time", "t (h)")))["t (h)"] == [0, 1800, 3600]
    assert not read("Time,y\n9:00,1\n9:30,2\n10:00,4\n").doubts


def test_standards_beat_a_longer_list_of_unknowns(read, cells):
    unknowns = "".join(f"U{i},{i * 7 % 11}.5,{i * 5 % 13}.25\n" for i in range(30))
    text = f"Standards\nconc,OD\n{DATA}\nUnknowns\nName,OD,Result\n{unknowns}"
    reading = read(text)
    assert list(cells(reading)) == ["conc", "OD"]
    assert reading.tables[1].startswith("Unknowns: 30 rows")


def test_spectra_written_across_are_turned(read, cells):
    rows = "".join(f"S{s}," + ",".join(f"0.{s}{i}" for i in "139742") + "\n" for s in range(1, 6))
    found = cells(read("Sample,400,410,420,430,440,450\n" + rows))
    assert found["Column 1"] == [400, 410, 420, 430, 440, 450]
    assert found["S2"] == [0.21, 0.23, 0.29, 0.27, 0.24, 0.22]


@pytest.mark.parametrize(
    "details",
    [
        '"SampleName"\t"Channel"\n"Std 1"\t"UV 254"\n',
        '"Name"\t"Vial"\t"Inj"\n"Std 1"\t"3"\t"1"\n',
        '"Vial"\t"Inj"\t"Name"\t"Vol"\n"3"\t"1"\t"Std"\t"10.00"\n',
    ],
)
def test_a_samples_details_are_neither_names_nor_data(details, read, cells):
    assert cells(read(details + DATA.replace(",", "\t"))) == cells(read(DATA))


@pytest.mark.parametrize("names", [["a", "b", "c"], ["1", "2", "3"], ["", "", ""]])
@pytest.mark.parametrize("lowest", [0, "Blank"])
def test_standards_written_across_are_turned(names, lowest, read, cells):
    rows = "".join(f"{name},0.01,0.1{i},0.22,0.43,0.9\n" for i, name in enumerate(names))
    x, *ys = cells(read(f"mg/ml,{lowest},0.25,0.5,1,2\n{rows}")).values()
    assert x == [lowest, 0.25, 0.5, 1, 2]
    assert [y[1] for y in ys] == [0.1, 0.11, 0.12]
