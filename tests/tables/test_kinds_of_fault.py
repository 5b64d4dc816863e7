"""More files of the kinds that are easily misread, each with the x and y that were written."""

import numpy as np
import pytest
from openpyxl import Workbook

from curvefit_app.tables.guess import arranged, uncertainty_of
from curvefit_app.tables.read import read_file, read_text

LEVELS = [0, 5, 10, 20, 40, 80]
SIGNAL = [0.009, 0.072, 0.138, 0.241, 0.459, 0.903]
AGAIN = [0.014, 0.066, 0.131, 0.247, 0.466, 0.895]
TIMES = (np.arange(30) / 20).tolist()
TRACE = (1 + np.random.default_rng(2).random(30)).round(3).tolist()
WELLS = (0.05 + np.random.default_rng(5).random((8, 12))).round(3)


def across(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def down(*columns):
    return across(*zip(*columns, strict=True))


def chosen(reading):
    """The values of x, and of each y."""
    found = arranged(read_text(reading) if isinstance(reading, str) else reading)
    by_name = {column.name: column.values.tolist() for column in found.reading.table.columns}
    return [by_name[name] for name in (found.x, *found.y)]


@pytest.mark.parametrize(
    "text",
    [
        "Mass (kg),Output (mV),SD (mV)\n" + down(LEVELS, SIGNAL, [0.004, 0.006] * 3),
        "Load (N),u (N),Output (mV)\n" + down(LEVELS, [0.05, 0.1, 0.15, 0.3, 0.5, 0.8], SIGNAL),
        "g,cm\n" + down(LEVELS, SIGNAL) + across([155, 1.822], [25.83, 0.3037]),
        "Conc,Response\n"
        + down(LEVELS, SIGNAL)
        + "\nConc,Response (fit)\n"
        + down(range(81), np.arange(81) / 90),
        across([f"{level} ppm" for level in LEVELS], SIGNAL),
        "No,Sample,Counts\n" + down(range(1, 7), [f"STD {n} ppb" for n in LEVELS], SIGNAL),
    ],
)
def test_six_standards_are_found(text):
    assert chosen(text) == [LEVELS, SIGNAL]


@pytest.mark.parametrize(
    "text",
    [
        across(["Replicate", *(f"{n} mg/L" for n in LEVELS)], [1, *SIGNAL], [2, *AGAIN]),
        across([f"{n} µM" for n in LEVELS], SIGNAL, AGAIN),
    ],
)
def test_amounts_with_units_head_their_replicates(text):
    assert chosen(text) == [LEVELS, SIGNAL, AGAIN]


def test_amounts_may_count_from_one_if_they_have_a_unit():
    text = across(["Conc (mM)", *range(1, 7)], ["Run 1", *SIGNAL], ["Run 2", *AGAIN])
    assert chosen(text) == [[*range(1, 7)], SIGNAL, AGAIN]


@pytest.mark.parametrize("names", [range(1, 7), (1.1, 1.2, 2.1, 2.2, 3.1, 3.2), range(101, 107)])
def test_a_numbering_of_standards_gives_no_amounts(names):
    text = "Sample,Counts\n" + down([f"STD {n}" for n in names], [9.5 * n for n in names])
    assert arranged(read_text(text)).reading.table.names == ("Sample", "Counts")


@pytest.mark.parametrize(
    "text",
    [
        "Time,Mass\n" + down(TIMES, TRACE) + "0,0\n" * 3,
        "Time,Mass\n" + down(TIMES[:9], TRACE[:9]) + "-1,-1\n" + down(TIMES[9:], TRACE[9:]),
        "Vial,Injection\n14,2\n" + down(TIMES, TRACE),
        "Sample,Vial,Inj Vol,Operator\nQC low,12,10,JK\n"
        + down(TIMES, TRACE, [""] * 30, [""] * 30),
        "Unix time,Time (s),CO2\n" + down(1770000000 + np.arange(30), TIMES, TRACE),
        "Time,H2O (ppm),CO2 (ppm)\n" + down(TIMES, TRACE[::-1], TRACE),
        across(TIMES, TRACE),
    ],
)
def test_a_trace_is_found_whole_and_alone(text):
    assert chosen(text) == [TIMES, TRACE]


def test_the_last_of_a_list_of_details_names_no_columns():
    text = "Operator,JK\nColumn,C18 long\n" + down(TIMES, TRACE)
    assert read_text(text).table.names == ("Column 1", "Column 2")


@pytest.mark.parametrize(
    ("setting", "left"), [("Missing value: -1", 28), ("Missing values: 2", 30)]
)
def test_a_declared_code_is_no_reading(setting, left):
    y = chosen(f"# {setting}\nTime,Level\n" + down(TIMES, [-1, *TRACE[1:-1], -1]))[1]
    assert np.isfinite(y).sum() == left


def test_replicates_are_neither_groups_nor_readings_of_their_own_numbers():
    long = "Sample,Conc,Abs\n" + down(["Rep 1"] * 6, LEVELS, SIGNAL)
    assert arranged(read_text(long + down(["Rep 2"] * 6, LEVELS, AGAIN))).group is None
    wide = "Conc,Ref,,New,\n,1,2,1,2\n" + down(LEVELS, SIGNAL, AGAIN, AGAIN, SIGNAL)
    table = arranged(read_text(wide)).reading.table
    assert (table.row_count, table.columns[0].texts) == (24, ("Ref", "New"))


def test_a_bare_s_is_the_sd_of_the_column_with_its_unit():
    text = "p (bar),U (mV),s (mV),s (bar)\n" + down(LEVELS, SIGNAL, AGAIN, AGAIN)
    table = read_text(text).table
    assert [uncertainty_of(table, c).name for c in table.columns[:2]] == ["s (bar)", "s (mV)"]


def test_standards_come_before_a_longer_sheet_of_results(tmp_path):
    book = Workbook()
    book.active.append(["Sample", "Abs", "Conc"])
    for number, value in enumerate(TRACE):
        book.active.append([f"P{number}", value, round(88.7 * value, 2)])
    sheet = book.create_sheet("Standards")
    for row in [("Conc", "Abs"), *zip(LEVELS, SIGNAL, strict=True)]:
        sheet.append(row)
    book.save(tmp_path / "run.xlsx")
    assert chosen(read_file(tmp_path / "run.xlsx")) == [LEVELS, SIGNAL]


def test_a_bare_block_of_a_plate_s_shape_is_a_plate_unless_it_begins_with_an_x():
    table = read_text(across(*WELLS)).table
    assert (table.names[0], table.columns[1].values.tolist()) == ("Well", WELLS.ravel().tolist())
    assert read_text(down(range(0, 40, 5), *WELLS.T[1:])).table.row_count == 8


def grid(values, label=""):
    lines = ([letter, *row, label] for letter, row in zip("ABCDEFGH", values, strict=True))
    return across(["", *range(1, 13), ""], *lines)


@pytest.mark.parametrize("width", [5, 12])
def test_decimal_commas_among_a_grid_s_commas_are_named(width):
    rows = [
        [*(f"{v:.3f}".replace(".", ",") for v in r[:width]), *[""] * (12 - width)] for r in WELLS
    ]
    (doubt,) = read_text(grid(rows)).doubts
    assert "held commas" in doubt.message


@pytest.mark.parametrize("title", ["Zeit [s],{0}", "Read 1:340 - Time {1} (0:0{1}:00)"])
def test_a_grid_for_each_time_is_a_kinetic_read(title):
    text = "".join(f"{title.format(60 * n, n)}\n{grid(WELLS + n)}\n" for n in range(4))
    assert chosen(text) == [[0, 60, 120, 180], (WELLS[0, 0] + np.arange(4)).tolist()]


def test_cycles_beyond_99_are_no_wavelengths_and_come_before_a_single_read():
    cycles = np.arange(1, 150)
    wells = ([f"A{n}", *(n + cycles / 8)] for n in range(1, 13))
    series = across(["Cycle Nr.", *cycles], ["Time [s]", *(90 * cycles)], *wells, ["a", 1])
    assert chosen(f"{grid(WELLS)}\n{series}") == [(90 * cycles).tolist(), (1 + cycles / 8).tolist()]


WOBBLE = [19.8, 19.9, 20.1, 20.2, 20.4, 20.3]
SWINGS = [8.91, 11.05, 12.68, 14.21, 15.55, 16.83]
DAYS = [f"2026-03-{day}" for day in (22, 22, 22, 23, 23, 24)]


@pytest.mark.parametrize(
    ("heading", "columns"),
    [
        ("Flask,Sucrose (%),Temp (C),nD", ([4, 1, 6, 2, 5, 3], LEVELS, WOBBLE, SIGNAL)),
        ("Date,Bath (C),R (kOhm)", (DAYS, LEVELS, SIGNAL)),
        ("Date,Bath (C),R (kOhm)", ([46103] * 3 + [46104] * 2 + [46105], LEVELS, SIGNAL)),
        ("Buffer lot,Step (cm),mV", ([2231, 2240, 2262, 2231, 2240, 2262], LEVELS, SIGNAL)),
        ("Dose (mg/L),Exposed,Share", (LEVELS, [20, 20, 19, 20, 21, 20], SIGNAL)),
        ("Length (cm),Time for one swing (s),Period (s)", (LEVELS, SIGNAL, SWINGS)),
    ],
)
def test_a_table_made_by_hand_opens_on_what_was_set_and_what_followed(heading, columns):
    assert chosen(f"{heading}\n{down(*columns)}") == [LEVELS, SIGNAL]


@pytest.mark.parametrize("heading", ["Glucose (mM),1,2", "Konz,Messung 1,Messung 2"])
def test_numbered_columns_that_agree_are_replicates(heading):
    assert chosen(f"{heading}\n{down(LEVELS, SIGNAL, AGAIN)}") == [LEVELS, SIGNAL, AGAIN]


@pytest.mark.parametrize(
    ("names", "group"), [(("2E3", "20E2"), "Klon"), ((25, 37), "Klon"), ((1, 2), None)]
)
def test_a_number_before_the_time_names_each_series_unless_it_counts(names, group):
    series = (down([name] * 6, LEVELS, y) for name, y in zip(names, (SIGNAL, SWINGS), strict=True))
    assert arranged(read_text("Klon,Zeit,Signal\n" + "".join(series))).group == group


def test_a_marker_may_part_the_names_from_the_data():
    text = "Time,Heat flow\nSegment 1: ramp\n" + down(TIMES, TRACE)
    assert read_text(text).table.names == ("Time", "Heat flow")


def test_series_written_across_may_have_a_gap_after_their_names():
    text = across(["Cycle", "", *range(1, 7)], ["Time", "", *LEVELS], ["C3", "", *SIGNAL])
    assert chosen(text + across(["C4", "", *AGAIN])) == [LEVELS, SIGNAL]
