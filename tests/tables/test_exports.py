"""Habits of instruments' exports, each in a small file, and the columns that should open."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from curvefit_app.tables.guess import arranged
from curvefit_app.tables.read import read_file, read_text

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
        "CH1,CH2,Start,Increment,\nVolt,Volt,-4e-03,2e-05\n" + lines(CURVE, NOISE[1], [""] * 40),
        "X,CH1,Start,Increment,\nSequence,Volt,-4e-03,2e-05\n" + lines(ROWS, CURVE, [""] * 40),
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


@pytest.mark.parametrize("count", [40, 1000])
def test_the_steps_among_a_cyclers_records_are_no_readings(count):
    records = [f",{at},Rest,0:00:{at % 60:02},3.{at},2026-03-16,0:01:00\n" for at in range(count)]
    records.insert(count // 2, "2,2,Rest,0.5,0:05:00,9.9,9.9\n")
    reading = read_text(",Point,Mode,Clock,Volts,Day,Span\n" + "".join(records))
    assert reading.table.row_count == count
    assert f"line {count // 2 + 2}" in reading.summary


def test_a_closing_row_of_zeros_is_no_reading_but_a_blank_is():
    assert len(opened("No.,p,V\n" + lines(ROWS + 1, RAMP, CURVE) + "0,0,0\n")[0]["p"]) == 40
    assert len(opened("c,a,b\n1,2,2\n2,4,5\n4,8,9\n0,0,0\n")[0]["c"]) == 4


def test_wider_lines_of_numbers_under_a_title_are_no_data():
    head = "Small angles\n40 0 0 0 0\n30.0 5.6 0.0 0.0\n"
    columns, (x, _) = opened(head + lines(1 + ROWS / 8, CURVE, NOISE[1], between=" "))
    np.testing.assert_array_equal(columns[x], 1 + ROWS / 8)


def test_results_below_a_spectrum_are_no_readings():
    spectrum = "".join(f"{nm}nm\t{nm % 7}.50\n" for nm in range(380, 781))
    assert read_text(spectrum + "CCT\t5465.00\nDuv\t0.01\nCRI\t98.77\n").table.row_count == 401


def test_x_and_y_on_alternate_lines():
    columns, _ = opened(lines(250 + ROWS, CURVE, between="\n"))
    np.testing.assert_array_equal([columns["x"], columns["y"]], [250 + ROWS, CURVE])
    assert list(opened("Count\n" + lines(ROWS))[0]) == ["Count"]


def test_a_setting_above_a_lone_column_is_not_its_name():
    assert list(opened("Gain:,0.5,0.5\n" + lines(np.tile(ROWS**2, 9)))[0]) == ["Column 1"]


def test_the_times_of_spectra_do_not_name_their_wavelengths():
    head = "Time,2026-03-16 10:00:01,2026-03-16 10:00:05\n[nm],\n"
    assert opened(head + lines(RAMP, CURVE, NOISE[1]))[1][0] == "[nm]"


def test_traces_one_after_another_share_the_times_of_their_rate():
    head = "Sampling Rate:,20.0,20.0,Hz\nTotal Data Points:,400,400,Pts.\n"
    first, second = np.tile(ROWS**2, 10), np.tile(ROWS**3, 10)
    columns, axes = opened(head + lines([*first, *second]))
    assert axes == ("Time", "Trace 1")
    np.testing.assert_array_equal(list(columns.values()), [np.arange(400) / 20, first, second])


@pytest.mark.parametrize("count", [40, 1000])
def test_results_and_markers_among_tagged_records_are_listed(count):
    def record(tag, at):
        return f"{tag},2026-03-16 10:{at // 60:02}:{at % 60:02},{400 + at}\n"

    body = "".join(record("US" if at == 9 else "M", at) for at in range(count))
    reading = read_text(f"Tag,Time,CO2\nStart\n{body}{record('R', count - 1)}")
    np.testing.assert_array_equal(reading.table.columns[2].values, 400 + np.arange(count))
    assert f"“R” on line {count + 3}" in reading.summary


@pytest.mark.parametrize(
    ("setting", "raw", "factor", "note"),
    [
        ("Intensity Multiplier,0.001", ROWS**2, 0.001, "multiplied by the file's 0.001"),
        ("Y Axis Multiplier:,2.5e-4", ROWS**2, 2.5e-4, "multiplied"),
        ("Intensity Multiplier,0.001", CURVE, 1, "of 0.001 not applied"),
        ("Y factor,7\nY factor,0.5", ROWS**2, 0.5, "multiplied by the file's 0.5"),
        ("Scale factor,20", ROWS**2, 1, "“Scale factor” of 20 not applied"),
        ("Electron multiplier,1200", ROWS**2, 1, ""),
        ("Dilution factor,10", ROWS**2, 1, ""),
    ],
)
def test_a_declared_factor_scales_raw_counts_or_is_reported(setting, raw, factor, note):
    reading = read_text(f"{setting}\nOperator,A\n\nTime,Intensity\n" + lines(ROWS / 2, raw))
    exact = [float(Decimal(str(value)) * Decimal(str(factor))) for value in raw]
    np.testing.assert_array_equal([c.values for c in reading.table.columns], [ROWS / 2, exact])
    assert note in reading.summary
    assert bool(note) == ("applied" in reading.summary or "multiplied" in reading.summary)


@pytest.mark.parametrize("minutes", [10, 60, -10])
@pytest.mark.parametrize("between", [" ", ","])
@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("Europe/Berlin", "2026-03-28 22:03Z"),
        ("Europe/London", "2026-10-24 22:00Z"),
        ("America/New_York", "2026-11-01 03:00Z"),
        ("Australia/Sydney", "2026-04-04 13:00Z"),
    ],
)
def test_a_log_across_a_change_of_summer_time_keeps_its_pace(zone, start, between, minutes):
    moments = pd.date_range(start, periods=40, freq=f"{abs(minutes)}min").tz_convert(zone)
    local = moments.strftime(f"%Y-%m-%d{between}%H:%M:%S")[:: np.sign(minutes)]
    found = arranged(read_text(f"Date{between}Time,Level\n" + lines(local, CURVE)))
    (x,) = (column for column in found.reading.table.columns if column.name == found.x)
    np.testing.assert_array_equal(np.diff(x.values), 60 * minutes)
    assert "summer time" in found.reading.summary


def test_an_hours_pause_on_another_day_is_kept():
    moments = pd.date_range("2026-03-24", periods=46, freq="10min").delete(range(12, 18))
    columns, (x, _) = opened("Time,Level\n" + lines(moments, CURVE))
    assert np.diff(columns[x]).max() == 4200


def test_wells_that_are_read_one_after_another_are_the_groups():
    text = "Well,Time,OD\n" + lines(WELLS[:4] * 10, ROWS * 1.5, CURVE)
    assert arranged(read_text(text)).group == "Well"


def test_the_time_of_injection_gives_way_to_the_standards():
    stamps = [f"2026-03-16 10:{at:02}:00" for at in ROWS]
    amounts = [1, 2, 5, 10, 20, 50, *[""] * 34]
    assert opened("Acquired,Conc,Area\n" + lines(stamps, amounts, CURVE))[1] == ("Conc", "Area")


@pytest.mark.parametrize("spelling", ["{}", '"7(1,{})"'])
def test_a_list_of_wells_is_not_fitted_against_the_time_of_reading(spelling):
    stamps = [f"2026-03-16 10:{at:02}:00" for at in ROWS]
    text = "Location,Read,IL6,TNF\n" + lines(map(spelling.format, WELLS), stamps, CURVE, NOISE[1])
    assert opened(text)[1] == ("Location", "IL6")


def test_a_scale_that_is_mostly_zero_was_not_swept():
    frequency = np.r_[np.zeros(30), 1e4 / 2 ** ROWS[:10]]
    text = "Potential (V),Time (s),Frequency (Hz),Zre\n"
    assert opened(text + lines(CURVE, ROWS, frequency, frequency**0.5))[1][0] == "Time (s)"


@pytest.mark.parametrize("heading", ["X{}", "Col {}", "{}"])
@pytest.mark.parametrize("rows", ["ABCDEFGH", "12345678"])
def test_a_plate_whose_columns_have_a_prefix_or_whose_rows_are_numbered(heading, rows):
    cells = (np.arange(96) * 37 % 96 / 50).reshape(8, 12)
    head = ",".join(["", *map(heading.format, range(1, 13))])
    columns, (x, y) = opened(f"{head}\n" + lines(rows, *cells.T))
    assert x == "Well"
    np.testing.assert_array_equal(columns[y], cells.ravel())


def test_a_sweep_opens_before_a_longer_hold():
    names, long = "Time,Stress,Shear rate\n", np.arange(400)
    hold = lines(long, 5 + long % 7 / 10, 100 + long % 3 / 10)
    sweep = lines(ROWS, CURVE, (10 ** (ROWS / 10)).round(3))
    assert opened(f"Hold\n{names}{hold}\nFlow\n{names}{sweep}")[1] == ("Shear rate", "Stress")


def test_an_even_ramp_beside_the_clock_is_x_for_a_melt():
    text = "Time [s],Temperature [°C],lyso,bsa\n" + lines(ROWS, 30 + ROWS, CURVE, NOISE[1])
    assert opened(text)[1] == ("Temperature [°C]", "lyso")


def test_cycles_beat_ticks_with_no_unit():
    cycles, wells = np.tile(ROWS + 1, 2), np.repeat(["A1", "A2"], 40)
    text = "Well,Cycle,Time,465-510\n" + lines(wells, cycles, 78533 * cycles, np.tile(CURVE, 2))
    assert opened(text)[1] == ("Cycle", "465-510")


def test_an_unnamed_column_of_one_volume_is_no_x():
    assert opened(lines([1] + [5] * 39, CURVE))[1] == (None, "Column 2")


def test_a_lone_column_starts_where_its_count_says():
    readings = np.tile(CURVE, 3)
    (values,) = opened(lines([120, 3999.4, 400.7, 1, *readings]))[0].values()
    np.testing.assert_array_equal(values, readings)


def test_an_uneven_scale_across_the_top_is_a_header():
    scale = (2000 - 1.9 * ROWS - ROWS**2 / 500).round(3)
    text = lines(
        *zip(["", *scale], *([at, *(2000 + 50 * NOISE[at])] for at in range(3)), strict=True)
    )
    assert [len(values) for values in opened(text)[0].values()] == [3] * 41


def test_sums_under_a_blank_line_are_no_reading():
    x, y = [29, 106, 98, 175, 97, 100], [4, 18, 17, 30, 16, 17]
    text = "RMS,Watts,Ratio\n" + lines(x, y, [7.2, 5.9, 5.8, 5.8, 6.1, 5.9]) + "\n605,102,5.93\n"
    assert opened(text)[0]["RMS"].tolist() == x


def test_rates_listed_by_well_open_before_settings_and_raw_signals(tmp_path):
    times, long = np.repeat([1.5, 8.0, 14.5, 21.0], 40), np.arange(1500)
    rates = {"Well": WELLS * 4, "Time": times, "OCR": np.tile(CURVE, 4) * times}
    grid = pd.DataFrame(NOISE.ravel()[:96].reshape(8, 12), list("ABCDEFGH"), range(1, 13))
    with pd.ExcelWriter(path := tmp_path / "assay.xlsx") as book:
        grid.to_excel(book, sheet_name="Configuration")
        pd.DataFrame(rates).to_excel(book, sheet_name="Rate", index=False)
        pd.DataFrame({"Tick": long, "O2": long % 7}).to_excel(book, sheet_name="Raw", index=False)
    assert read_file(path).used.sheet == "Rate"
