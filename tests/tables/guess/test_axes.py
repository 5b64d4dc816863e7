"""The default x and y."""

import numpy as np
import pytest

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.guess import guess_axes, uncertainty_of
from curvefit_app.tables.guess.vocabulary import WORDS
from curvefit_app.tables.read import read_text
from curvefit_app.tables.table import Column, Table


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("g,k,a,b,c\nA,1,1,2,3\nB,1,2,3,4", ("a", "b")),
        ("No.,a,b\n1,5,2\n2,6,4", ("a", "b")),
        ("No.,a\n1,5\n2,6", ("No.", "a")),
        ("day,a,b\n1,5,2\n2,6,4", ("day", "a")),
        ("NO,a,b\n0.5,5,2\n2.5,6,4", ("NO", "a")),
        ("a,b\n1,5\n1,6", ("a", "b")),
        ("a,b\n1,5\n2,5", ("a", "b")),
        ("a,b\n1,5", ("a", "b")),
        ("g,empty,y\nA,,5\nB,,6", (None, "y")),
        ("a\tb\tc\n1\t1,234\t5\n2\t2,345\t7", ("a", "b")),
    ],
)
def test_default_axes(text, expected):
    assert guess_axes(read_text(text).table) == expected


def test_no_numbers_is_an_error():
    words = read_text("g,y\nA,1\nB,2").table.columns[0]
    with pytest.raises(CurvefitError, match="No column holds numbers"):
        guess_axes(Table((words,)))


ROWS = np.arange(40.0)
NOISE = np.random.default_rng(1).normal(size=(3, 40))
CURVE = 1 - np.exp(-ROWS / 9) + 0.01 * NOISE[0]
DOSES = np.repeat([0, 1, 2, 5, 10, 20, 50, 100.0], 5)
STEPS = 5 * 2.0 ** np.arange(6)
TRIANGLE = 0.05 * np.minimum(ROWS, 40 - ROWS)


def table_of(columns):
    return Table(tuple(Column(name, np.array(values, float)) for name, values in columns.items()))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ox/red", ROWS > 20),
        ("Scan Number", ROWS + 1),
        ("Well", ROWS % 8 + 1),
        ("Sample ID", 70123 + 17 * ROWS),
        ("Step time (s)", ROWS % 15),
        ("Temp. [°C]", 37 + 0.1 * NOISE[1].round()),
        ("Setpoint", ROWS // 7 * 2.5),
        ("SD", np.abs(NOISE[1])),
        ("Ramp", 3 + 0.25 * ROWS),
    ],
)
def test_what_was_not_measured_is_passed_over(name, values):
    table = table_of({"Time (s)": 2 * ROWS, name: values, "Probe": CURVE, "Spare": NOISE[2]})
    assert guess_axes(table) == ("Time (s)", "Probe")


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (
            {"Area": 9 * DOSES + NOISE[0], "Calc. Conc": DOSES + NOISE[1], "Exp. Conc": DOSES},
            ("Exp. Conc", "Area"),
        ),
        (
            {"Level": ROWS // 5 + 1, "Amount": DOSES, "RT (min)": 2 + NOISE[1] / 99, "Peak": CURVE},
            ("Amount", "Peak"),
        ),
        ({"time/s": ROWS, "Ewe/V": TRIANGLE, "I/mA": CURVE}, ("Ewe/V", "I/mA")),
        ({"Time": ROWS, "Load": CURVE, "Strain": ROWS / 500}, ("Strain", "Load")),
        ({"Time": ROWS, "Temperature": 20 + 60 * CURVE, "RH": NOISE[1]}, ("Time", "Temperature")),
        ({"Time": ROWS, "Trace": ROWS == 9.0, "z": NOISE[1]}, ("Time", "z")),
        ({"Time": ROWS, "Trace": 900 * (ROWS == 9) + NOISE[0], "z": NOISE[1]}, ("Time", "Trace")),
        ({"Cycle": ROWS + 1, "A1": CURVE, "A2": CURVE**2}, ("Cycle", "A1")),
        ({"Cycle": ROWS + 1, "Time": 30 * ROWS, "A1": CURVE}, ("Time", "A1")),
        ({"Day": [0, 1, 2, 4], "Conc": [9, 7, 4, 3], "pH": [7, 6.9, 7.1, 7]}, ("Day", "Conc")),
        (
            {"Time (s)": ROWS, "WE(1).Potential (V)": TRIANGLE, "WE(1).Current (A)": CURVE},
            ("WE(1).Potential (V)", "WE(1).Current (A)"),
        ),
        ({"Year": 1980 + ROWS, "a": CURVE, "b": NOISE[1]}, ("Year", "a")),
        ({"Conc": DOSES, "Time": ROWS % 5, "Signal": CURVE}, ("Time", "Signal")),
        ({"S": STEPS, "S inverse": 1 / STEPS, "v": CURVE[:6]}, ("S", "v")),
        ({"T (C)": STEPS, "T (K)": STEPS + 273.15, "k": CURVE[:6]}, ("T (C)", "k")),
        ({"Setpoint": STEPS, "Flow": STEPS + CURVE[:6], "Off": CURVE[:6]}, ("Setpoint", "Flow")),
        ({"Dilution": STEPS, "OD450": CURVE[:6], "OD570": NOISE[1, :6]}, ("Dilution", "OD450")),
        (
            {"Standard": ROWS[:6] + 1, "Stock (mL)": STEPS, "Conc": STEPS, "Area": CURVE[:6]},
            ("Conc", "Area"),
        ),
        (
            {"Abs": NOISE[0, :6], "Conc": NOISE[1, :6], "Conc (2)": STEPS, "Abs (2)": CURVE[:6]},
            ("Conc (2)", "Abs (2)"),
        ),
        ({"x": ROWS, "sx": 1 + NOISE[1] ** 2, "y": CURVE}, ("x", "y")),
        ({"a": NOISE[0], "b": NOISE[1], "c": NOISE[2]}, ("a", "b")),
        ({"Abs": CURVE, "Conc": DOSES}, ("Abs", "Conc")),
    ],
)
def test_the_measured_pair(columns, expected):
    assert guess_axes(table_of(columns)) == expected


@pytest.mark.filterwarnings("error")
def test_any_names_over_any_shapes_give_two_different_columns():
    random = np.random.default_rng(2)
    terms = [term.strip(" \n*^$=") for words in WORDS.values() for term in words.split(",")]
    for _ in range(200):
        rows = np.arange(float(random.choice([1, 2, 5, 9, 30, 2500])))
        shapes = [rows + 1, 0 * rows, rows % 3, 1e300 / (1 + rows), 1e-320 * rows, -(rows**2)]
        shapes += [np.where(rows < len(rows) // 2, np.nan, 1), np.sin(rows), 5 * (rows == 3)]
        names = {f"{random.choice(terms)} ({unit})" for unit in ("s", "mM", "V", "", "°C")}
        table = table_of({name: shapes[random.integers(len(shapes))] for name in sorted(names)})
        x, y = guess_axes(table)
        assert x != y and y in table.names


@pytest.mark.parametrize(
    ("header", "pairs"),
    [
        ("F_ref (kN),u_F (kN),Signal (mV/V),u_S (mV/V)", {0: 1, 2: 3}),
        ("x,y,sy,sx", {0: 3, 1: 2}),
        ("conc,a,b,SD b,SD a", {0: None, 1: 4, 2: 3}),
        ("m (g),L (mm),error (g),error (mm)", {0: 2, 1: 3}),
        ("conc,OD,CV,sd", {0: None, 1: 3}),
        ("conc,sd conc,OD,other", {0: 1, 2: None}),
    ],
)
def test_an_sd_goes_with_the_column_that_it_resembles(header, pairs):
    table = table_of(dict.fromkeys(header.split(","), CURVE))
    for place, sd in pairs.items():
        assert uncertainty_of(table, table.columns[place]) is (sd and table.columns[sd])
