"""Habits of instruments' exports, each in a small file, and the columns that should open."""

import numpy as np
import pytest

from curvefit_app.tables.guess import arranged
from curvefit_app.tables.read import read_text

ROWS = np.arange(40)
NOISE = np.random.default_rng(3).normal(size=(3, 40)).round(3)
CURVE = (1 - np.exp(-ROWS / 9) + 0.05 * NOISE[0]).round(4)
WELLS = [f"{row}{column}" for row in "ABCD" for column in range(1, 11)]


def lines(*columns, between=","):
    return "".join(between.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def opened(text):
    """The table's columns by name, and the names of x and y."""
    found = arranged(read_text(text))
    return {c.name: c.values for c in found.reading.table.columns}, (found.x, *found.y)


def test_a_setting_with_a_unit_below_the_data_is_no_reading():
    text = "Read,A,B\n" + lines(ROWS, 6.0 * ROWS, 6.0 * ROWS + 0.5) + "Delay [s],0.0,0.5\n"
    assert len(opened(text)[0]["A"]) == 40


def test_of_two_like_tables_the_first_opens():
    first = "t,Mass\n" + lines(ROWS[:-1], CURVE[:-1])
    assert opened(first + "\nDerivative\nt,Rate\n" + lines(ROWS, NOISE[0]))[1] == ("t", "Mass")


@pytest.mark.parametrize("conditions", [",dwell=0.05,dwell=0.02", ",0s,0s\n,24.8 °C,25.1 °C"])
def test_conditions_under_the_names_are_no_names(conditions):
    text = f"Time,Boron,Zinc\n{conditions}\n" + lines(ROWS, CURVE, NOISE[0])
    assert list(opened(text)[0]) == ["Time", "Boron", "Zinc"]


def test_keywords_are_no_names():
    head = '*SCAN_EVEN "True"\n*SCAN_UNIT "deg"\n*DATA_START\n'
    text = head + lines(25 + ROWS / 4, CURVE, [1] * 40, between=" ")
    assert opened(text)[1] == ("Column 1", "Column 2")


def test_a_numbered_grid_of_dilutions_is_no_reading():
    def grid(title, cells):
        numbers = ",".join(map(str, range(1, 13)))
        return f"{title}\n,{numbers}\n" + lines("ABCDEFGH", *cells.reshape(12, 8)) + "\n"

    text = grid("1. Dilutions", np.ones(96)) + grid("2. Raw Data", np.arange(96) / 7)
    assert opened(text)[1] == ("Well", "2. Raw Data")


def test_a_list_of_wells_with_only_readings_waits_for_its_map():
    assert opened("Well,Label1,Label2\n" + lines(WELLS, CURVE, NOISE[1]))[1] == ("Well", "Label1")
    doses = np.tile([1, 5, 2, 10], 10)
    assert opened("Well,Salt,Rate\n" + lines(WELLS, doses, CURVE))[1] == ("Salt", "Rate")


@pytest.mark.parametrize("heading", ["{}", "A{} (10mm)", "{} nm"])
def test_spectra_among_other_results_are_turned(heading):
    text = lines(
        ["Plate", "P", "P"],
        ["Sample name", "one", "two"],
        ["Purity", 1.8, 1.9],
        *([heading.format(230 + at), CURVE[at], NOISE[1, at]] for at in ROWS),
        ["A260/A280", 1.7, 1.6],
    )
    columns, (x, y) = opened(text)
    assert y == "one"
    np.testing.assert_array_equal([columns[x], columns["two"]], [230 + ROWS, NOISE[1]])


def test_unnamed_row_numbers_give_way_to_an_uneven_scale():
    text = lines(ROWS + 1, np.cumsum(abs(NOISE[1]) + 0.01).round(3), CURVE)
    assert opened(text)[1] == ("Column 2", "Column 3")


@pytest.mark.parametrize(
    "text",
    [
        "CH1,CH2,Start,Increment,\nVolt,Volt,-4e-03,2e-05\n" + lines(CURVE, NOISE[1]),
        "X,CH1,Start,Increment,\nSequence,Volt,-4e-03,2e-05\n" + lines(ROWS, CURVE),
    ],
    ids=["bare", "numbered"],
)
def test_a_start_and_an_increment_make_the_times(text):
    columns, axes = opened(text)
    assert axes == ("Time", "CH1")
    np.testing.assert_allclose(columns["Time"], -4e-3 + 2e-5 * ROWS)


@pytest.mark.parametrize(("heading", "half"), [("Fractional Seconds", 0.5), ("Milliseconds", 500)])
def test_parts_of_a_second_join_the_clock(heading, half):
    clock = [f"16:18:{at // 2:02}" for at in ROWS]
    body = lines(CURVE, ["2026-05-26"] * 40, clock, ROWS % 2 * half)
    columns, axes = opened(f"Reading,Date,Time,{heading}\n{body}")
    assert axes == ("Date + Time", "Reading")
    np.testing.assert_allclose(np.diff(columns["Date + Time"]), 0.5)


LOOP = (7e4 * np.sin(ROWS / 5) ** 3).round(1)
RAMP = 35 + 5 * ROWS


@pytest.mark.parametrize(
    ("names", "second", "third", "wanted"),
    [
        ("Time,Field (Oe),Moment (emu)", LOOP, CURVE, (1, 2)),
        ("Time,Field (Oe),Moment (emu)", 1000 + NOISE[1], CURVE, (0, 2)),
        ("Time,Frequency (Hz),Z Real", 1e5 / 1.3**ROWS, CURVE, (1, 2)),
        ("Time,Ts,Value", np.minimum(RAMP, 150) + NOISE[1], CURVE, (0, 2)),
        ("Time,Phase,O2 (mg/L)", NOISE[1], CURVE, (0, 2)),
        ("Time,Rain,Air", ROWS % 7 // 6 * NOISE[1], CURVE, (0, 2)),
    ],
)
def test_what_was_swept_and_what_was_measured(names, second, third, wanted):
    _, axes = opened(f"{names}\n" + lines(ROWS, second, third))
    assert axes == tuple(names.split(",")[at] for at in wanted)


def test_the_programmed_temperature_gives_way_to_the_samples():
    text = "Temperature (Program),Temperature (Sample),Weight\n"
    assert opened(text + lines(RAMP, RAMP + NOISE[1] / 9, CURVE))[1][0] == "Temperature (Sample)"
