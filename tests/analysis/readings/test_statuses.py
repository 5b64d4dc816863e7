"""An unknown is ok only if every condition holds, and otherwise names the first that does not."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import curvefit_app
from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.analysis.readings.unknown_lists import CurveNames, unknowns_from_text
from curvefit_app.presentation.sheets import calibration_sheets
from curvefit_app.presentation.sheets.unknowns_editor import editor_of, with_cell
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.loading.opening import open_file
from curvefit_app.project.records import Unknown
from curvefit_app.project.settings import ACCEPTANCE_PRESETS
from curvefit_app.tables.reading import ReadOptions
from tests.support.calibration import (
    DOSES,
    LEVELS,
    MISJUDGED,
    TRIPLICATES,
    analysed,
    analysis_of,
    codes,
    command,
    four_pl,
    read_off,
    with_readings,
)

SAMPLES = Path(curvefit_app.__file__).parent / "assets" / "samples"
ELISA = SAMPLES / "elisa.csv", "--model", "4pl", "--weights", "1/y^2"
SCATTER = np.tile([0.99, 1, 1.01], 8)


def line(y=TRIPLICATES * SCATTER):
    return analysis_of(TRIPLICATES, y, weights="1/x^2")


def status(*words):
    return command(*words)["unknowns"][0]["status"]


def from_rows(path, **settings):
    return open_file(path, ReadOptions())[0].analysis.with_settings(from_rows=True, **settings)


def test_a_reading_among_levels_that_fail_is_below_range():
    assert status(SAMPLES / "calibration.csv", "--unknown", 0.0463) == "below range"


def test_a_fitted_blank_is_not_the_lowest_level():
    found = command(*ELISA, "--unknown", 0.068)["unknowns"][0]
    assert 0 < found["x"] < 7.8 and found["status"] == "below range"


@pytest.mark.parametrize("mark", ["OVER", "Overflow", "OVRFLW", ">4.0", "#SAT", "****", "Range?"])
def test_an_over_range_replicate_is_above_range_and_keeps_its_value(mark):
    alone, marked = command(*ELISA, "--unknown", 1.6, "--unknown", f"1.6,{mark}")["unknowns"]
    assert (alone["status"], marked["status"]) == ("ok", "above range")
    assert marked["x"] == approx(alone["x"]) and mark in marked["note"]


def test_an_under_range_replicate_is_below_range():
    assert status(*ELISA, "--unknown", "0.2,<0.05") == "below range"


@pytest.mark.parametrize(
    "text",
    [
        "1.6, OVER",
        "OVER,1.6",
        "1.6 OVER",
        "A 1.6 OVER",
        "A\t1.6\tOVER",
        "A;OVER;1,6",
        "A\t1.6; OVER",
        "Sample,Reading\nA,1.6\nA,OVER",
        "Sample,First,Second\nA,1.6,OVER",
        "Sample,Reading 1,Reading 2\nA,OVER,1.6",
    ],
)
def test_a_list_keeps_the_mark_with_its_sample(text):
    (found,) = unknowns_from_text(text, CurveNames(("abs",)))
    assert (found.readings, found.marks) == ((1.6,), ("OVER",))


@pytest.mark.parametrize("name", ["QC low", "Low", "High", "Sat 1", "#1"])
def test_a_name_is_no_mark(name):
    assert unknowns_from_text(f"{name} 0.75", CurveNames()) == (Unknown(name, (0.75,)),)


def test_marks_in_the_tables_own_rows(tmp_path):
    rows = "".join(f"Std,{x},{y}\n" for x, y in np.c_[TRIPLICATES, TRIPLICATES * SCATTER])
    (path := tmp_path / "run.csv").write_text(
        f"Sample,conc,abs\n{rows}A,,60\nA,,OVER\nB,,60\nB,,n/a\nC,,OVER\nC,,OVER\n"
    )
    found = unknowns_of(*analysed(from_rows(path).with_weighting(kind="1/x^2")))
    assert [u.name for u in found.samples] == ["A", "B", "C"]
    assert found.status == ("above range", "ok", "above range")


def test_a_mark_can_be_typed_into_the_table_and_out_again():
    analysis = with_readings(line(), [30])
    analysis = with_cell(analysis, analysis.unknowns[0], "readings", "30; OVER")
    assert {"30; OVER", "above range"} <= set(next(editor_of(analyse(analysis)).sheet.rows()))
    analysis = with_cell(analysis, analysis.unknowns[0], "readings", "30")
    assert analysis.unknowns == (Unknown(readings=(30.0,)),)


def test_a_reading_that_a_hooked_standard_also_gives_has_several_solutions():
    for reading in (1.35, 1.8):
        options = "--model", "4pl", "--unknown", reading
        found = command(MISJUDGED / "hook.csv", *options)["unknowns"][0]
        assert found["status"] == "several solutions" and found["x"] > 100


@pytest.mark.parametrize("sign", [1, -1])
def test_a_rejected_standard_still_shows_a_hook(sign):
    y = sign * np.r_[LEVELS[:-1] * SCATTER[:7], 30]
    analysis = analysis_of(LEVELS, y, weights="1/x^2")
    limited = analysis.with_settings(standards=ACCEPTANCE_PRESETS["chromatography"])
    assert read_off(limited, sign * 25, sign * 35).status == ("ok", "several solutions")


def test_excluding_the_top_standards_hides_a_slip_but_not_a_hook():
    options = "--model", "4pl", "--weights", "1/y^2", "--exclude", "17-20", "--unknown"
    assert status(MISJUDGED / "hook.csv", *options, 1.35) == "several solutions"
    assert status(MISJUDGED / "hook.csv", *options, 0.8) == "ok"
    slipped = analysis_of(LEVELS, np.r_[LEVELS[:-1] * SCATTER[:7], 0.1], weights="1/x^2")
    assert read_off(exclude(slipped, np.array([7]), True), 25).status == ("ok",)


def test_an_excluded_negative_x_does_not_switch_the_checks_off():
    analysis = analysis_of(np.r_[-999, TRIPLICATES], np.r_[0, TRIPLICATES * SCATTER])
    assert read_off(exclude(analysis, np.array([0]), True), [20, 40]).status == ("high CV",)


def test_a_rejected_spike_or_one_dropped_replicate_is_no_hook():
    for place, reading in ((19, 400), (23, 40)):
        y = TRIPLICATES * SCATTER
        y[place] = reading
        analysis = line(y).with_settings(standards=ACCEPTANCE_PRESETS["chromatography"])
        assert read_off(analysis, 45, 80).status == ("ok", "ok")


def test_a_failing_level_spoils_the_stretch_on_both_its_sides():
    analysis = line(TRIPLICATES * SCATTER * np.where(TRIPLICATES == 10, 1.45, 1))
    expected = "ok", "standards fail here", "standards fail here", "ok"
    assert read_off(analysis, 4, 8, 16, 30).status == expected


def test_a_value_with_no_interval_is_not_quantifiable():
    found = read_off(analysis_of([1, 10], [2, 20]), 8)
    assert found.status == ("not quantifiable",) and found.x == approx([4])


def test_the_cv_is_that_of_the_separate_values():
    y = TRIPLICATES * SCATTER + 40
    slope, intercept = np.polyfit(TRIPLICATES, y, 1, w=1 / TRIPLICATES)
    each = 5 * (np.array([50, 55]) - intercept) / slope
    analysis = replace(line(y), unknowns=(Unknown("A", (50, 55), 5), Unknown("B", (50,))))
    outcome, result = analysed(analysis)
    found, cv = unknowns_of(outcome, result), 100 * each.std(ddof=1) / each.mean()
    assert found.each[0] == approx(each) and found.cv_percent[0] == approx(cv)
    assert found.status == ("high CV", "ok") and np.isnan(found.cv_percent[1])
    sheet = calibration_sheets.unknowns(outcome)
    row = dict(zip(sheet.header, next(sheet.rows()), strict=True))
    assert [row["Replicate 1"], row["Replicate 2"], row["CV %"]] == approx([*each, cv])
    assert unknowns_of(*analysed(analysis.with_settings(cv_limit=30))).status == ("ok", "ok")


def test_the_cv_limit_is_an_option_and_a_replicate_past_the_asymptote_breaks_it():
    found = command(*ELISA, "--unknown", "0.5,0.7")
    assert found["unknowns"][0]["status"] == "high CV" and "unknowns-doubtful" in codes(found)
    assert status(*ELISA, "--unknown", "0.5,0.7", "--cv-limit", 40) == "ok"
    assert status(*ELISA, "--unknown", "0.5,3.5", "--cv-limit", 400) == "high CV"


def test_only_p11_of_the_plate_has_a_high_cv():
    path = MISJUDGED.parent / "runs" / "elisa_long.csv"
    analysis = from_rows(path, x=("Conc (pg/mL)",), y=("OD450",))
    found = unknowns_of(*analysed(analysis.with_model(kind="4pl").with_weighting(kind="1/y^2")))
    high = [i for i, status in enumerate(found.status) if status == "high CV"]
    assert [found.samples[i].name for i in high] == ["P11"]
    assert found.cv_percent[high] == approx([45], abs=1)


@pytest.mark.parametrize(
    ("heading", "start", "expected"),
    [("conc", 0, "below range"), ("Time (s)", 0, "ok"), ("t", 0, "ok"), ("angle", -3, "ok")],
)
def test_percentages_apply_only_to_amounts(tmp_path, heading, start, expected):
    rows = "".join(f"{x},{x + 0.4 * (-1) ** x}\n" for x in range(start, 12))
    (path := tmp_path / "data.csv").write_text(f"{heading},y\n{rows}")
    found = command(path, "--unknown", "0.4,1.4")["unknowns"][0]
    assert found["status"] == expected
    assert (found["cv_percent"] is None) == (expected == "ok")


def test_a_long_recording_is_judged_on_a_sample_of_its_rows():
    x = np.tile(LEVELS, 5_000)
    y = x + np.random.default_rng(0).normal(0, 1, len(x))
    assert read_off(analysis_of(x, y), 0.7, 30).status == ("below range", "ok")


def share_ok(kind, runs):
    """Of in-range duplicates, on assays with 3% scatter and the right model and weights."""
    random, statuses = np.random.default_rng(1), []
    x, curve, settings = {
        "line": (LEVELS.repeat(2), lambda x: 0.004 + 0.02 * x, {"weights": "1/x^2"}),
        "4pl": (DOSES[:-1].repeat(2), four_pl, {"weights": "1/y^2", "model": "4pl"}),
    }[kind]
    for _ in range(runs):
        analysis = analysis_of(x, curve(x) * random.normal(1, 0.03, len(x)), **settings)
        true = np.exp(random.uniform(np.log(x[x > 0].min()), np.log(x.max()), (20, 1)))
        statuses += read_off(analysis, *curve(true) * random.normal(1, 0.03, (20, 2))).status
    return statuses.count("ok") / len(statuses)


@pytest.mark.parametrize("kind", ["line", "4pl"])
def test_good_assays_keep_their_unknowns_ok(kind):
    assert share_ok(kind, 30) >= 0.95
