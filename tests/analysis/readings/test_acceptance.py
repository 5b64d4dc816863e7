"""Failing standards are rejected one at a time, and only if that gives a passing curve."""

import numpy as np
import pytest
from pytest import approx

from curvefit_app.analysis.diagnosis.compare import compare
from curvefit_app.analysis.outcome import Workspace, analyse
from curvefit_app.analysis.readings import acceptance
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.analysis.row_view import reasons_at
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.settings import ACCEPTANCE_PRESETS
from tests.support.calibration import (
    LEVELS,
    MISJUDGED,
    analysed,
    analysis_of,
    codes,
    command,
    printed,
)

LIMITS = ACCEPTANCE_PRESETS["chromatography"]
JUDGE = "--weights", "1/x^2", "--standards", "chromatography"
DUPLICATES = LEVELS.repeat(2)


def limited(x, y, **more):
    return analysis_of(x, y, weights="1/x^2", **more).with_settings(standards=LIMITS)


def spoiled(**factors):
    """Duplicates near y = x, with `row3=1.5` reading half as much again."""
    y = DUPLICATES * np.tile([0.99, 1.01], 8)
    for row, factor in factors.items():
        y[int(row[3:])] *= factor
    return y


def rejected_by_hand(x, y):
    """The rule, with numpy's line. None if it ends in a failing curve."""
    limit, kept = np.where(x == x.min(), 20, 15), np.ones(len(x), bool)
    while kept.mean() >= 0.75 and len(set(x[kept])) >= 6:
        slope, intercept = np.polyfit(x[kept], y[kept], 1, w=1 / x[kept])
        error = np.abs(100 * ((y - intercept) / slope / x - 1))
        if not (failing := kept & (error > limit)).any():
            return np.flatnonzero(~kept).tolist()
        worst = np.where(failing, error, 0).argmax()
        pair = x == x[worst]
        if failing[pair].all() and np.prod((y - intercept - slope * x)[pair]) < 0:
            others = kept & ~pair
            slope, intercept = np.polyfit(x[others], y[others], 1, w=1 / x[others])
            kept[pair] = (np.abs(100 * ((y - intercept) / slope / x - 1)) <= limit)[pair]
        kept[worst] = False
    return None


def test_a_failed_top_standard_is_rejected_and_narrows_the_range():
    path = MISJUDGED / "top_standard_fails.csv"
    x, y = np.loadtxt(path, delimiter=",", skiprows=1)[:-1].T
    slope, intercept = np.polyfit(x, y, 1, w=1 / x)
    found = command(path, *JUDGE, "--unknown", 120, "--unknown", 30)
    assert [u["status"] for u in found["unknowns"]] == ["above range", "ok"]
    assert found["unknowns"][0]["x"] == approx((120 - intercept) / slope)
    assert [row["rejected"] for row in found["standards"]["rows"]] == [False] * 7 + [True]
    assert (found["n"], found["standards"]["range"], found["run_passed"]) == (7, [1, 100], True)
    assert [(s["row"], s["reason"][:8]) for s in found["skipped_rows"]] == [(8, "rejected")]
    assert "standards-rejected" in codes(found) and "1 rejected" in printed(path, *JUDGE)
    assert printed(path, *JUDGE).count("15  rejected") == 2  # as a standard, and as a level


def test_a_failed_lowest_level_leaves_the_range_and_the_next_keeps_its_limit():
    options = "--weights", "1/x^2", "--standards", "ligand-binding", "--unknown", 1.5
    found = command(MISJUDGED / "lowest_level_fails.csv", *options)
    assert found["standards"]["range"] == [2, 200]
    assert found["standards"]["rows"][2]["limit_percent"] == 20
    assert found["unknowns"][0]["status"] == "below range"


def test_a_good_replicate_survives_the_bad_one_that_made_it_fail():
    _, result = analysed(limited(DUPLICATES, spoiled(row1=2.5)))
    assert result.curve.left_out.rows.tolist() == [1]


def test_unreadable_standards_count_as_failed():
    path = MISJUDGED / "standards_over_range.csv"
    found = command(path, "--standards", "chromatography", "--unknown", 10)
    assert "6 of 10" in found["standards"]["verdict"] and found["run_passed"] is False
    assert found["unknowns"][0]["status"] == "run failed"


def test_with_no_limits_nothing_is_rejected_and_there_is_no_verdict():
    found = command(MISJUDGED / "top_standard_fails.csv", "--weights", "1/x^2")
    assert (found["n"], found["run_passed"]) == (8, None)


def test_rejection_follows_the_rule_on_noisy_runs():
    random, kinds = np.random.default_rng(0), set()
    for _ in range(60):
        y = DUPLICATES * random.normal(1, 0.14, 16)
        _, result = analysed(limited(DUPLICATES, y))
        found, expected = judged(result, LIMITS), rejected_by_hand(DUPLICATES, y)
        assert found.curve_passed == (expected is not None)
        assert np.flatnonzero(found.rejected).tolist() == (expected or [])
        assert result.fit.n == 16 - len(expected or [])
        kinds.add(None if expected is None else len(expected))
    assert {None, 1, 2, 3} <= kinds


def test_excluded_standards_use_up_the_allowance():
    analysis = limited(DUPLICATES, spoiled(row9=1.5))
    for rows, passes in (([0, 2, 4], True), ([0, 2, 4, 6], False)):
        _, result = analysed(exclude(analysis, np.array(rows), True))
        found = judged(result, LIMITS)
        assert found.curve_passed == found.rejected.any() == passes


def test_blanks_are_fitted_only_while_no_limits_apply():
    plain = analysis_of(np.r_[0, LEVELS], np.r_[0.3, LEVELS])
    assert analysed(plain)[1].fit.n == 9
    assert analysed(plain.with_settings(standards=LIMITS))[1].fit.n == 8


def test_only_the_rejected_replicate_of_a_row_is_left_out():
    y = spoiled(row9=1.5)
    analysis = limited(LEVELS, y[::2], columns={"b": y[1::2]})
    outcome = analyse(analysis.with_settings(y=("abs", "b"), replicate_columns=True))
    assert outcome.results[0].fit.n == 15
    assert reasons_at(outcome, np.array([4]), "abs") == [""]
    assert reasons_at(outcome, np.array([4]), "b")[0].startswith("rejected")


def test_each_curve_keeps_its_own_rejections_and_its_cached_result():
    x, y = np.tile(DUPLICATES, 2), np.r_[spoiled(row9=1.5), spoiled(row4=0.5)]
    analysis = limited(x, y, columns={"day": np.repeat([1, 2], 16)}).with_settings(group="day")
    workspace = Workspace()
    first = analyse(analysis, workspace)
    assert [r.curve.left_out.rows.tolist() for r in first.results] == [[9], [20]]
    assert analyse(analysis, workspace).curves is first.curves
    second = analyse(exclude(analysis, np.array([30]), True), workspace)
    assert second.results[0] is first.results[0] and second.results[1].fit.n == 14
    unlimited = analyse(analysis.with_settings(standards=None), workspace)
    assert [r.fit.n for r in unlimited.results] == [16, 16]


@pytest.mark.parametrize("count", [1_000, 5_000])
def test_a_long_recording_costs_a_bounded_number_of_refits(count, monkeypatch):
    fits, estimated = [], acceptance.estimated
    monkeypatch.setattr(
        acceptance, "estimated", lambda *a, **k: fits.append(1) or estimated(*a, **k)
    )
    x = np.linspace(1, 100, count)
    _, result = analysed(limited(x, x * np.where(np.arange(count) % 10 == 5, 1.4, 1)))
    assert result.fit.n == count and len(fits) <= 51


def test_compare_fits_every_standard_and_gives_the_verdict_of_adopting():
    analysis = limited(DUPLICATES, spoiled(row1=3.0))
    outcome, result = analysed(analysis)
    assert result.fit.n == 15
    for candidate in (c for c in compare(outcome, result).candidates if not c.error):
        adopted = judged(analysed(analysis.with_settings(fit=candidate.spec))[1], LIMITS)
        assert candidate.n == 16
        assert candidate.passes == adopted.curve_passed
        assert candidate.standards_passed == adopted.passed.sum()
