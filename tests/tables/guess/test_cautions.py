"""A guess on weak evidence, or rows of several kinds, draw a caution; other files stay quiet."""

import numpy as np
import pandas as pd
import pytest

from curvefit_app.tables.guess import arranged
from curvefit_app.tables.read import read_text

ROWS = np.arange(60)
NOISE = np.random.default_rng(5).normal(size=(12, 60)).round(3)
CURVE = (1 - np.exp(-ROWS / 9) + 0.01 * NOISE[0]).round(4)
TIME = {"Time (s)": 2.0 * ROWS}
TWICE, WAVE = np.tile(ROWS, 2), np.append(CURVE, 2 * CURVE)


def guessed(columns, named_y=()):
    return arranged(read_text(pd.DataFrame(columns).to_csv(index=False)), named_y)


@pytest.mark.parametrize(
    "columns",
    [
        {"a": NOISE[1], "b": NOISE[2]},
        {"a": NOISE[1], "b": NOISE[2], "SD": abs(NOISE[3])},
        {"Conc": ROWS / 7.3}
        | {f"{n} rep{k}": CURVE + NOISE[k] / 99 for n in "pqruw" for k in (1, 2)},
        TIME | {"left": CURVE, "right": NOISE[1]},
        TIME | {f"Pb{200 + at}": row for at, row in enumerate(NOISE)},
        TIME | {"Extension": ROWS / 7, "Load": CURVE},
    ],
)
def test_plain_and_well_founded_files_are_quiet(columns):
    assert guessed(columns).cautions == ()


@pytest.mark.parametrize(
    ("columns", "reason", "rival"),
    [
        (dict(zip("pqr", NOISE, strict=False)), "set or swept", ("p", "r")),
        (TIME | {"Rek": ROWS / 7, "Sila": CURVE}, "“Rek” may be", ("Time (s)", "Rek")),
        (TIME | {"Rek": CURVE, "Load": NOISE[1]}, "“Rek” may be", ("Rek", "Load")),
        (TIME | dict(zip("pqruw", NOISE, strict=False)), "marks this y", ("Time (s)", "q")),
        (
            {
                "Name": list("abcd"),
                "Date": [f"2026-01-2{day}" for day in range(4)],
                "Area": [5, 90, 40, 7],
                "RT": [3.1, 3.3, 3.2, 3.1],
            },
            "separate samples",
            ("Date", "RT"),
        ),
    ],
)
def test_a_weak_guess_gives_its_reason_and_a_runner_up(columns, reason, rival):
    found = guessed(columns)
    (caution,) = found.cautions
    assert reason in caution.text and rival in caution.rivals
    assert guessed(columns, named_y=found.y).cautions == ()


@pytest.mark.parametrize(
    ("x", "y", "said"),
    [
        (np.where(ROWS < 20, ROWS + 1, np.nan), CURVE, "empty or 0"),
        (ROWS, np.where(ROWS < 35, CURVE.astype(str), "over"), "42% of the cells"),
        (ROWS, np.where(ROWS % 7, CURVE, 41852 + ROWS), "into dates"),
    ],
)
def test_rows_of_several_kinds_are_named_even_for_a_chosen_y(x, y, said):
    found = guessed({"Note": "a", "Wavelength": x, "Signal": y}, named_y=["Signal"])
    assert [said in caution.text for caution in found.cautions] == [True]


def test_long_scans_that_differ_are_fitted_apart():
    found = guessed({"a": TWICE, "b": WAVE})
    runs = found.reading.table.columns[-1]
    assert found.group == runs.name and [runs.written(at) for at in (59, 60)] == ["1", "2"]


def test_runs_take_the_names_of_their_well_and_dye():
    wells, dyes = np.repeat(["A1", "A2"], 120), np.tile(np.repeat(["FAM", "HEX"], 60), 2)
    found = guessed(
        {"Well": wells, "Dye": dyes, "Cycle": np.tile(TWICE, 2), "RFU": np.tile(WAVE, 2)}
    )
    assert found.reading.table.columns[-1].texts == ("A1 FAM", "A1 HEX", "A2 FAM", "A2 HEX")


@pytest.mark.parametrize(
    "columns",
    [
        {"a": TWICE, "b": np.tile(CURVE, 2) + 0.02 * NOISE[1:3].ravel()},
        {"Replicate": np.repeat([1, 2], 60), "Time": TWICE, "Signal": WAVE},
        {"a": np.tile(ROWS[:20], 2), "b": np.append(CURVE[:20], 2 * CURVE[:20])},
    ],
)
def test_replicates_stay_pooled_and_quiet(columns):
    found = guessed(columns)
    assert (found.group, found.cautions, found.reading.table.names) == (None, (), tuple(columns))
