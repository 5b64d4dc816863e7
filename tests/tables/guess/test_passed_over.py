"""Columns and lines that look like the measurement or its names, and are not."""

import warnings

import numpy as np
import pandas as pd
import pytest

from curvefit_app.errors import CurvefitError
from curvefit_app.project.loading.opening import analysis_of
from curvefit_app.tables.guess import arranged
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions

ROWS = np.arange(60)
NOISE = np.random.default_rng(3).normal(size=(8, 60)).round(3)
CURVE = (np.exp(-ROWS / 9) + 0.01 * NOISE[0]).round(4)
STEPS = 6 + ROWS**3
WELLS = [f"{row}{column}" for row in "AB" for column in (1, 2, 3)]


def lines(*columns, between=" "):
    return "".join(between.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def axes_of(columns):
    found = arranged(read_text(pd.DataFrame(columns).to_csv(index=False)))
    return found.x, found.y[0]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"ticks": STEPS, "tau": STEPS / 40, "g": CURVE}, ("tau", "g")),
        ({"p": STEPS / 8, "k": STEPS / 40, "g": CURVE}, ("p", "g")),
        (
            {"p": np.tile(ROWS[:20] / 4, 3), "k": np.repeat([51.5, 62.5, 73.5], 20), "g": CURVE},
            ("p", "g"),
        ),
        (
            {"Time": ROWS, "wind min": CURVE - 1, "wind avg": CURVE, "wind max": CURVE + 1},
            ("Time", "wind avg"),
        ),
        (dict(zip(WELLS, NOISE, strict=False)), (None, "A1")),
    ],
)
def test_copies_settings_extremes_and_other_wells_are_passed_over(columns, expected):
    assert axes_of(columns) == expected


def test_marked_standards_show_the_calibration_among_dated_samples():
    amounts = np.append([0.5, 1, 2, 5], 1 + CURVE[4:])
    columns = {
        "Type": ["Std"] * 4 + ["Samp"] * 56,
        "Conc": amounts,
        "Int": (900 * amounts + NOISE[1]).round(1),
        "Date": pd.date_range("2026-01-20", periods=60, freq="min"),
    }
    assert axes_of(columns) == ("Conc", "Int")


def test_named_reads_under_a_line_of_wells_are_a_plate():
    text = f"Well,{','.join(WELLS)}\nOD:600,1,2,3,4,5,6\nGFP,7,8,9,10,11,12\nRFP,3,1,4,1,5,9\n"
    reading = read_text(text)
    assert reading.table.names == ("Well", "OD:600", "GFP", "RFP")
    assert reading.axes == ("Well", "OD:600")
    assert reading.table.columns[2].values.tolist() == [7, 8, 9, 10, 11, 12]


@pytest.mark.parametrize("above", ["[Data 1]", "memory slot= 0", "Counts = 60 2"])
def test_a_title_or_a_setting_names_no_columns(above):
    table = read_text(f"{above}\n{lines(ROWS / 4, CURVE)}").table
    assert (table.names, table.row_count) == (("Column 1", "Column 2"), 60)


@pytest.mark.parametrize(("scale", "cautions"), [(1, 0), (500, 1)])
def test_unnamed_columns_of_unlike_sizes_draw_a_caution(scale, cautions):
    found = arranged(read_text(lines(ROWS / 4, scale * NOISE[1], NOISE[2], NOISE[3])))
    assert len(found.cautions) == cautions


def test_one_of_many_unnamed_tables_draws_a_caution_until_it_is_chosen():
    parts = {"Rate": 60, "Lag": 30, "Bins": 25}
    text = "".join(f"[{name}]\n{lines(ROWS[:n] / 4, CURVE[:n])}\n" for name, n in parts.items())
    for options, count in ((ReadOptions(), 1), (ReadOptions(table=1), 0)):
        assert len(analysis_of(read_text(text, options), "a", options).source.cautions) == count


def test_the_first_of_two_unnamed_tables_of_one_length_opens():
    text = f"[Result]\n{lines(ROWS / 4, CURVE)}\n[Raw]\n{lines(ROWS / 4, *NOISE[:4])}"
    assert read_text(text).table.columns[1].values.tolist() == CURVE.tolist()


def test_a_spectrum_wider_than_the_limit_is_turned_but_a_table_is_refused():
    waves = 200 + np.arange(2048) / 4
    text = f"Wavelength,{','.join(map(str, waves))}\nLeaf,{','.join(map(str, waves % 7))}\n"
    assert read_text(text).table.columns[0].values.tolist() == waves.tolist()
    with pytest.raises(CurvefitError, match="more columns"):
        read_text((",".join(map(str, waves % 7)) + "\n") * 5)


def test_a_lone_quote_above_the_data_draws_no_warning():
    rows = np.arange(1500)
    with warnings.catch_warnings(action="error"):
        text = '" File: a b\n"  Wave:630  Pix:1050  Val: 0.013  Avg:1\n' + lines(rows / 2, rows % 7)
        assert read_text(text).table.row_count == 1500
