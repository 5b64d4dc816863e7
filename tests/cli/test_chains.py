import shutil

import pandas as pd
import pytest

from curvefit_app.analysis.outcome import analyse
from curvefit_app.cli import main
from curvefit_app.presentation.sign_off import exclusion_lines
from curvefit_app.project.storage.project_file import load_project
from tests.support.fit_command import fit, fit_json, refusal, strict
from tests.support.runs import DAYS, KINETICS, KINETICS_MAP, daily_slopes, vmax_and_km

TO_KM = KINETICS, "--layout", KINETICS_MAP, "--then", "--model", "michaelis-menten"


def values(fits):
    return [each["value"] for one in fits for each in one["coefficients"]]


def test_a_project_and_a_method_hold_the_chain(tmp_path):
    project, method = tmp_path / "p.curvefit", tmp_path / "m.curvefit-method"
    expected = pytest.approx(list(vmax_and_km()), rel=1e-6)
    assert values(fit_json(*TO_KM, "--save", project, "--save-method", method)) == expected
    assert values(fit_json(project)) == expected
    assert values(fit_json(KINETICS, "--method", method)) == expected
    assert len(fit_json(project, "--analysis", "1", "--range", "0:100", "--save", project)) == 48
    early = pytest.approx(list(vmax_and_km(slice(6))), rel=1e-6)
    assert values(fit_json(project, "--analysis", "MICHAELIS-MENTEN")) == early


def test_each_plate_gives_its_own_km_in_a_batch_and_on_one_plot(tmp_path):
    fit_json(*TO_KM, "--save-method", method := tmp_path / "m.curvefit-method")
    plates = [shutil.copy(KINETICS, tmp_path / name) for name in ("a.txt", "b.txt")]
    expected = pytest.approx([*vmax_and_km()] * 2, rel=1e-6)
    assert values(fit_json(*plates, "--method", method)) == expected
    assert values(fit_json(*plates, *TO_KM[1:])) == expected
    assert main(["batch", *map(str, (method, *plates, "--out", tmp_path / "out"))]) == 0
    summary = pd.read_csv(tmp_path / "out" / "summary.csv")
    assert list(summary[["Vmax", "Km"]].to_numpy().ravel()) == expected


def test_runs_that_are_excluded_are_judged_by_the_others(tmp_path):
    rates, trend = tmp_path / "rates.json", tmp_path / "t-trend.csv"
    words = "--export", rates, "--then", "--exclude", "18-20", "--export", trend
    assert fit(*DAYS, *words)[0] == 0
    slopes = daily_slopes()
    distances = (slopes - slopes[:17].mean()) / slopes[:17].std(ddof=1)
    table = pd.read_csv(trend)
    assert list(table["SDs from the mean"]) == pytest.approx(distances, rel=1e-8)
    assert list(table["Status"].str.startswith("beyond")) == [False] * 17 + [True] * 3
    assert rates.read_text().count('"group"') >= 20


def test_a_run_that_failed_is_named_in_the_fit_of_the_results():
    failed = [each["group"] for each in fit_json(*DAYS[:4]) if not each["run_passed"]]
    notices = fit_json(*DAYS[:4], "--then")[0]["notices"]
    said = " ".join(notice["text"] for notice in notices if notice["code"] == "flagged-results")
    assert failed and all(name in said for name in failed)


def test_one_curve_is_not_data():
    assert "several curves" in refusal(DAYS[0], "--then")


def test_a_fit_of_results_says_what_the_first_fits_left_out(tmp_path):
    first = *DAYS[:4], "--exclude", "2-3", "--reason", "bubble", "--range", "0:500"
    status, out, _ = fit(*first, "--then", "--save", project := tmp_path / "p.curvefit")
    signed = " ".join(exclusion_lines(analyse(load_project(project).analysis)))
    said = " ".join(strict(fit(project, "--json")[1])["left_out_earlier"])
    for text in (out, signed, said):
        assert status == 0 and "rows 2-3 (excluded by the user: bubble)" in text
        assert "below 0 or above 500" in text


def test_an_excluded_result_is_named_by_its_curve(tmp_path):
    fit(*DAYS[:4], "--then", "--exclude", "2", "--save", project := tmp_path / "p.curvefit")
    first, *_ = exclusion_lines(analyse(load_project(project).analysis))
    assert first.startswith(f"Row 2 (excluded by the user): {DAYS[1].stem}, ")
