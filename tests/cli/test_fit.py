"""`curvefit fit`: right answers, its options and its JSON."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm

from tests.support.fit_command import fit, fit_json, strict

PITFALLS = Path(__file__).parents[1] / "data" / "pitfalls"
EXPECTED = json.loads((PITFALLS / "expected.json").read_text())
STANDARDS = PITFALLS / "standards.csv", "--degree", 2, "--weights", "1/x^2", "--exclude", 14


def close(value, rel=1e-11):
    return pytest.approx(np.array(value, float), rel=rel, abs=0)


def each(entry, key="value"):
    return [coefficient[key] for coefficient in entry["coefficients"]]


@pytest.fixture
def runs(tmp_path):
    """A file of 24 rows, and its columns."""
    rng = np.random.default_rng(0)
    t, u, w = rng.uniform(1, 5, (3, 24))
    columns = {"Time": t, "u": u, "a": 1 + t + rng.random(24), "b": t * u + rng.random(24), "w": w}
    with (path := tmp_path / "runs.csv").open("w", newline="") as file:
        rows = zip(*columns.values(), ["P10", "P2"] * 12, strict=True)
        csv.writer(file).writerows([[*columns, "plate"], *rows])
    return path, *columns.values()


@pytest.mark.parametrize("name", [name for name in EXPECTED if "coef" in EXPECTED[name]["right"]])
def test_pitfalls(name):
    words, right = (PITFALLS / name, *EXPECTED[name]["options"]), EXPECTED[name]["right"]
    (entry,) = fit_json(*words, "--at", 700)
    found = {
        "n": entry["n"], "coef": each(entry), "se": each(entry, "se"), "rss": entry["rss"],
        "r2": entry["r_squared"], "r2_uncentred": entry["r_squared"],
        "r2_centred": entry["r_squared_centred"], "y_at_700": entry["predictions"][0]["y"],
        "skipped_data_rows": [row["row"] for row in entry["skipped_rows"]],
        "r2_of_line_with_intercept": fit_json(PITFALLS / name)[0]["r_squared"],
    }  # fmt: skip
    if "se_absolute_sigma" in right:
        found["se_absolute_sigma"] = each(fit_json(*words, "--absolute-sigma")[0], "se")
    for key, value in right.items():
        assert found[key] == close(value), key


def test_the_standards_check_values_and_the_fixed_json_keys():
    asked = "--at", 5, "--unknown", 0.75, "--standards", "chromatography"
    (entry,) = fit_json(*STANDARDS, *asked)
    assert each(entry) == close([4.0217328e-3, 2.0899511e-2, -4.7277324e-5], 3e-8)
    assert each(entry, "se") == close([1.2289269e-4, 1.2610761e-4, 2.4433039e-6], 5e-8)
    fixed = {"x": ["conc"], "y": "abs", "n": 23, "dof": 20, "degree": 2, "lambda": None}
    assert entry.items() >= (fixed | {"suspect_rows": [], "limits": None}).items()
    assert entry.keys() >= {"rss", "residual_sd", "r_squared", "equation", "formula", "notices"}
    assert entry["coefficients"][0].keys() >= {"name", "term", "value", "se", "ci", "p"}
    assert (each(entry, "name"), each(entry, "term")[0]) == (["b0", "b1", "b2"], "1")
    assert [row["row"] for row in entry["skipped_rows"]] == [14]
    assert entry["predictions"][0].keys() >= {"x", "y", "confidence", "prediction"}
    assert eval(entry["formula"], {"x": 5.0}) == close(entry["predictions"][0]["y"])
    assert entry["unknowns"][0]["x"] == close(39.16311, 2e-7)
    assert entry["standards"]["rows"][0].keys() >= {"row", "error_percent", "passed"}


def test_the_summary_gives_the_equation_and_the_rows_left_out():
    status, out, err = fit(*STANDARDS)
    assert (status, err) == (0, "")
    assert "abs = 0.004022 + 0.0209·conc − 4.728e-05·conc²" in out and "row 14" in out


def test_blanks_under_1_over_x_are_left_out_and_named():
    path = PITFALLS / "standards_with_blanks.csv"
    (entry,) = fit_json(path, "--weights", "1/x")
    x, y = np.loadtxt(path, delimiter=",", skiprows=1).T
    assert [row["row"] for row in entry["skipped_rows"]] == (np.flatnonzero(x == 0) + 1).tolist()
    assert "undefined-weight" in [notice["code"] for notice in entry["notices"]]
    assert each(entry) == close(np.polyfit(x[x > 0], y[x > 0], 1, w=x[x > 0] ** -0.5)[::-1])


def test_what_does_not_exist_is_null(runs):
    (entry,) = fit_json(runs[0], "--degree", 3, "--penalty", "lasso", "--at", 2)
    assert each(entry, "se") == each(entry, "ci") == each(entry, "p") == [None] * 4
    assert entry["lambda"] > 0 and entry["predictions"][0]["confidence"] is None
    (entry,) = fit_json(runs[0], "--exclude", "3-24")
    assert (entry["dof"], entry["residual_sd"], entry["aicc"]) == (0, None, None)


def test_columns_go_by_name_or_number_and_outputs_by_turn(runs):
    path, t, u, a, b, w = runs
    words = "--x", " TIME ", "--x", 2, "--y", "a", "--y", 4, "--weight-column", "W"
    design = np.c_[np.ones(24), t, u, t * t, t * u, u * u]
    entries = fit_json(path, *words, "--degree", 2, "--at", "-1,2", "--level", 0.8)
    assert [(e["x"], e["y"]) for e in entries] == [(["Time", "u"], "a"), (["Time", "u"], "b")]
    for entry, y in zip(entries, (a, b), strict=True):
        right = sm.WLS(y, design, w).fit()
        assert each(entry) == close(right.params, 1e-9)
        assert np.array(each(entry, "ci")) == close(right.conf_int(0.2), 1e-9)
        (at,), band = entry["predictions"], right.get_prediction([1, -1, 2, 1, -2, 4])
        assert at["confidence"] == close(band.conf_int(alpha=0.2)[0], 1e-9) and at["extrapolated"]


def test_a_guessed_column_is_not_one_that_has_another_part(runs):
    for words, x, y in [
        (["--y", "a"], "Time", "a"),
        (["--x", "a"], "a", "u"),
        (["--sigma-column", "u"], "Time", "a"),
    ]:
        (entry,) = fit_json(runs[0], *words)
        assert (entry["x"], entry["y"]) == ([x], y)


def test_typed_terms_a_range_and_exclusions(runs):
    path, t, _, a, _, _ = runs
    words = "--y", "a", "--terms", "log(x); 1/x", "--range", "-1:4", "--exclude", "1,3-4"
    (entry,) = fit_json(path, *words, "--no-intercept")
    kept = (t <= 4) & ~np.isin(np.arange(1, 25), [1, 3, 4])
    assert each(entry) == close(np.linalg.lstsq(np.c_[np.log(t), 1 / t][kept], a[kept])[0])
    assert [row["row"] for row in entry["skipped_rows"]] == (np.flatnonzero(~kept) + 1).tolist()


def test_the_textbook_ridge(runs):
    path, t, u, _, _, w = runs
    words = "--penalty", "ridge", "--lambda", 3, "--no-scale", "--penalise-intercept"
    (entry,), x = fit_json(path, *words, "--weight-column", "w"), np.c_[np.ones(24), t]
    assert each(entry) == close(np.linalg.solve(x.T * w @ x + 3 * np.eye(2), x.T * w @ u))
    assert entry["lambda"] == 3


def test_groups_are_fitted_apart_and_exported_together(runs, tmp_path):
    path, t, _, a, _, _ = runs
    entries = fit_json(path, "--y", "a", "--group", "plate", "--export", tmp_path / "all.csv")
    assert [entry["group"] for entry in entries] == ["P2", "P10"]
    for entry, first in zip(entries, (1, 0), strict=True):
        assert each(entry) == close(np.polyfit(t[first::2], a[first::2], 1)[::-1])
    text = (tmp_path / "all.csv").read_text("utf-8-sig")
    assert all(repr(value) in text for entry in entries for value in each(entry))


def test_a_group_that_fails_leaves_the_others_and_sets_the_status(runs):
    rows = ",".join(map(str, range(1, 23, 2)))
    status, out, err = fit(runs[0], "--group", "plate", "--exclude", rows, "--json")
    good, bad = strict(out)["fits"]
    assert (status, good["n"], bad["n"]) == (1, 12, None)
    assert err.startswith("P10") and bad["error"] in err


@pytest.mark.parametrize(("unit", "seconds"), [("s", 1), ("min", 60), ("d", 86400)])
def test_dates_count_from_the_earliest(tmp_path, unit, seconds):
    path = tmp_path / "log.csv"
    path.write_text("when,y\n2026-03-02 06:00,7\n2026-03-01 06:00,5\n2026-03-04 18:00,12\n")
    (entry,) = fit_json(path, "--time-unit", unit)
    assert each(entry) == close([5, 2 * seconds / 86400])
    assert entry["time_origin"].startswith("2026-03-01")
    assert entry["time_origin"] in fit(path)[1]


def test_a_saved_project_or_method_gives_the_same_fit(tmp_path):
    analysis, method = tmp_path / "p.curvefit", tmp_path / "m.json"
    (first,) = fit_json(*STANDARDS, "--save", analysis, "--save-method", method)
    assert fit_json(analysis) == [first]
    assert fit_json(STANDARDS[0], "--method", method, "--exclude", 14) == [first]
    (changed,) = fit_json(analysis, "--degree", 1)
    assert (changed["degree"], changed["weights"], changed["n"]) == (1, "1/x^2", 23)


def test_the_command_loads_no_qt_and_nothing_that_it_does_not_use():
    script = (
        "import sys; from curvefit_app.cli import main; status = main(sys.argv[1:]);"
        "print(status, {'PySide6', 'pyqtgraph', 'matplotlib', 'scipy.optimize'} & set(sys.modules))"
    )
    out = subprocess.check_output([sys.executable, "-c", script, "fit", *map(str, STANDARDS)])
    assert out.splitlines()[-1] == b"0 set()"
