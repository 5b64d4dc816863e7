"""Back-calculated standards, replicate columns and blanks."""

import numpy as np
import pytest
from pytest import approx

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.presentation.sheets import calibration_sheets
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.settings import ACCEPTANCE_PRESETS, Acceptance
from tests.support.calibration import LEVELS, analysed, analysis_of, codes, command, printed

JUDGE = "--degree", 2, "--standards", "chromatography"


def standards_with(errors, acceptance=ACCEPTANCE_PRESETS["chromatography"], excluded=()):
    """Standards that miss y = x by `errors` percent, one row of them a level."""
    errors = np.array(errors, float)
    x = LEVELS[: len(errors)].repeat(errors.shape[1])
    analysis = analysis_of(x, x * (1 + errors.ravel() / 100), model="formula", formula="a*x")
    analysis = exclude(analysis.with_parameter("a", fixed=1.0), np.array(excluded, int), True)
    return judged(analysed(analysis)[1], acceptance)


def test_errors_means_and_cvs_are_those_of_the_quadratic_formula(pitfalls):
    x, y = np.loadtxt(pitfalls / "standards.csv", delimiter=",", skiprows=1).T
    used = np.arange(24) != 13
    c, b, a = np.polyfit(x[used], y[used], 2, w=1 / x[used])
    back = (np.sqrt(b * b - 4 * c * (a - y)) - b) / (2 * c)
    found = command(pitfalls / "standards.csv", *JUDGE, "--weights", "1/x^2", "--exclude", 14)
    rows, levels = found["standards"]["rows"], found["standards"]["levels"]
    assert [row["error_percent"] for row in rows] == approx(100 * (back / x - 1), abs=1e-8)
    assert [row["passed"] for row in rows] == used.tolist()
    assert back.max() > 100 and found["standards"]["passed"]
    groups = [back[used & (x == level)] for level in LEVELS]
    assert [level["mean"] for level in levels] == approx([g.mean() for g in groups])
    cvs = [100 * g.std(ddof=1) / g.mean() for g in groups]
    assert [level["cv_percent"] for level in levels] == approx(cvs)


def test_the_best_r_squared_fails_the_standards(pitfalls):
    found = command(pitfalls / "standards.csv", *JUDGE, "--exclude", 14)
    assert sum(row["passed"] for row in found["standards"]["rows"]) == 17
    assert not found["standards"]["passed"] and "standards-fail" in codes(found)


@pytest.mark.parametrize(
    ("acceptance", "limits"),
    [
        (ACCEPTANCE_PRESETS["chromatography"], [20, 15, 15]),
        (ACCEPTANCE_PRESETS["ligand-binding"], [25, 20, 25]),
        (Acceptance(3, 2, 1), [3, 2, 1]),
    ],
)
def test_each_limit_is_just_passed_and_just_failed(acceptance, limits):
    found = standards_with(
        [[limit, -limit, limit + 0.01, -limit - 0.01] for limit in limits], acceptance
    )
    assert found.passed.tolist() == [True, True, False, False] * 3


def test_the_verdict_needs_three_quarters_of_the_standards_and_six_levels():
    good, half, bad = [0, 0], [0, 30], [30, 30]
    assert standards_with([good] * 4 + [half] * 4).curve_passed
    assert standards_with([good] * 6 + [bad] * 2).curve_passed
    assert not standards_with([good] * 3 + [half] * 5).curve_passed
    assert not standards_with([good] * 5 + [bad]).curve_passed
    assert not standards_with([good] * 5).curve_passed


def test_excluded_standards_count_as_failed():
    assert standards_with([[1, -1]] * 8, excluded=[0, 2, 4, 6]).curve_passed
    assert not standards_with([[1, -1]] * 8, excluded=[0, 2, 4, 6, 8]).curve_passed


def test_blanks_and_rows_outside_the_range_are_no_standards(pitfalls):
    found = command(pitfalls / "standards_with_blanks.csv", *JUDGE, "--range", ":20")
    assert [row["row"] for row in found["standards"]["rows"]] == list(range(4, 22))


def test_one_standard_a_level_has_no_cv():
    found = standards_with([[1]] * 6)
    assert np.isnan(found.levels.cv_percent).all() and found.curve_passed


def test_a_standard_with_two_solutions_fails_and_says_so():
    x = np.arange(1.0, 10)
    sheet = calibration_sheets.standards(analyse(analysis_of(x, 20 - (x - 7.25) ** 2, degree=2)))
    assert list(sheet.columns[-1]) == ["pass"] * 5 + ["fail: several solutions"] * 4


def test_a_flat_curve_has_no_standards_but_keeps_its_fit(tmp_path):
    (path := tmp_path / "flat.csv").write_text("x,y\n1,5.1\n1,4.9\n2,5.1\n2,4.9\n3,5.1\n3,4.9\n")
    options = "--standards", "chromatography", "--limits", "din", "--unknown", 5
    found = command(path, *options)
    assert found["standards"] is found["limits"] is found["unknowns"][0]["x"] is None
    assert {"no-standards", "no-limits", "flat-curve"} <= codes(found)
    assert found["coefficients"][0]["value"] == approx(5)
    assert "flat" in printed(path, *options)


@pytest.mark.parametrize("weights", ["1/x^2", "replicates"])
def test_replicate_columns_equal_one_long_column(pitfalls, tmp_path, weights):
    long = pitfalls / "standards_with_blanks.csv"
    x, y = np.loadtxt(long, delimiter=",", skiprows=1).T
    wide = tmp_path / "wide.csv"
    np.savetxt(wide, np.c_[x[::3], y.reshape(-1, 3)], "%g", ",", header="conc,a,b,c", comments="")
    options = *JUDGE, "--weights", weights, "--limits", "ich-blanks", "--unknown", 0.75
    one = command(long, *options)
    many = command(wide, "--y", "a", "--y", "b", "--y", "c", "--replicates", *options)
    assert many["n"] == one["n"] and many["rss"] == approx(one["rss"])
    assert many["unknowns"][0]["interval"] == approx(one["unknowns"][0]["interval"])
    assert many["limits"]["detection"] == approx(one["limits"]["detection"])
    errors = [[row["error_percent"] for row in f["standards"]["rows"]] for f in (one, many)]
    assert errors[1] == approx(errors[0])
    rejected = [[r["row"] for r in f["standards"]["rows"] if r["rejected"]] for f in (one, many)]
    assert rejected == [[17], [6]]


def test_the_blank_comes_off_standards_and_unknowns_alike(pitfalls):
    path = pitfalls / "standards_with_blanks.csv"
    x, y = np.loadtxt(path, delimiter=",", skiprows=1).T
    blank = y[:3].mean()
    slope = x[3:] @ (y[3:] - blank) / (x @ x)
    found = command(path, "--subtract-blank", "--no-intercept", "--unknown", 0.75)
    assert (found["n"], found["blank"]) == (24, approx(blank))
    assert [entry["row"] for entry in found["skipped_rows"]] == [1, 2, 3]
    assert found["unknowns"][0]["x"] == approx((0.75 - blank) / slope)


def test_subtracting_needs_a_blank():
    failure = analyse(analysis_of(LEVELS, LEVELS).with_settings(subtract_blank=True)).failure
    assert "no blank" in str(failure)
