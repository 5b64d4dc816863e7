import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from curvefit_app import limits
from curvefit_app.project.several_files.dates import moments_of
from tests.support.fit_command import fit, fit_json, refusal, strict

RUNS = [Path(__file__).parents[1] / "data" / "runs" / f"run{k}.csv" for k in (1, 2, 3)]
X = np.arange(1.0, 7)


def slopes(fits):
    return {each["group"]: each["coefficients"][1]["value"] for each in fits}


def line(path, slope, header="x (s),y (mV)", row="{0},{1}"):
    path.parent.mkdir(exist_ok=True)
    rows = (row.format(x, round(slope * x + 0.3, 6)) for x in X)
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    return path


def test_each_file_is_a_curve_and_a_source():
    document = strict(fit(*RUNS, "--json")[1])
    expected = {p.stem: np.polyfit(*pd.read_csv(p).to_numpy().T, 1)[0] for p in RUNS}
    assert slopes(document["fits"]) == pytest.approx(expected, rel=1e-12)
    assert [(s["name"], s["sha256"]) for s in document["sources"]] == [
        (p.name, hashlib.sha256(p.read_bytes()).hexdigest()) for p in RUNS
    ]


def test_columns_match_by_name_whatever_their_order_case_and_separator(tmp_path):
    one = line(tmp_path / "001.csv", 2)
    other = line(tmp_path / "1.txt", 3, "Y (mV);X (s)", "{1};{0}")
    assert slopes(fit_json(one, other)) == pytest.approx({"001": 2, "1": 3})
    assert slopes(fit_json(one, other, "--x", "2")) == pytest.approx({"001": 1 / 2, "1": 1 / 3})


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("x (s),y (V)", ("a.csv", "mV", "b.csv", "in V")),
        ("x (s),y/V", ("mV", "in V")),
        ("x (s),z (mV)", ("b.csv", "“y")),
    ],
)
def test_a_mismatch_is_named(tmp_path, header, words):
    said = refusal(line(tmp_path / "a.csv", 2), line(tmp_path / "b.csv", 3, header))
    assert all(word in said for word in words), said


def test_a_column_that_is_not_fitted_may_differ(tmp_path):
    other = line(tmp_path / "b.csv", 3, "x (s),y (mV),Note", "{0},{1},fine")
    assert slopes(fit_json(line(tmp_path / "a.csv", 2), other)) == pytest.approx({"a": 2, "b": 3})


def test_files_of_one_name_stay_apart(tmp_path):
    files = line(tmp_path / "mon" / "run.csv", 2), line(tmp_path / "tue" / "run.csv", 3)
    assert slopes(fit_json(*files)) == pytest.approx({"mon/run": 2, "tue/run": 3})


def test_groups_within_files_are_not_merged(tmp_path):
    for name, factor in (("a", 1), ("b", 10)):
        rows = [f"{g},{x},{factor * k * x + 1}" for g, k in (("P", 1), ("Q", 2)) for x in X]
        (tmp_path / f"{name}.csv").write_text("\n".join(["Analyte,Conc,Area", *rows]))
    expected = {"a: P": 1, "a: Q": 2, "b: P": 10, "b: Q": 20}
    method = tmp_path / "m.curvefit-method"
    assert slopes(fit_json(tmp_path, "--save-method", method)) == pytest.approx(expected)
    assert slopes(fit_json(tmp_path, "--method", method)) == pytest.approx(expected)
    alone = fit_json(tmp_path / "b.csv", "--method", method)
    assert slopes(alone) == pytest.approx({"P": 10, "Q": 20})


def test_each_file_keeps_its_own_blanks(tmp_path):
    for name, blank in (("a", 1), ("b", 5)):
        rows = [f"{g},{x},{k * x + blank}" for g, k in (("P", 1), ("Q", 2)) for x in X]
        lines = ["Compound,Conc,Signal", *rows, f"Blank,0,{blank}", f"Blank,0,{blank}"]
        (tmp_path / f"{name}.csv").write_text("\n".join(lines))
    fits = fit_json(tmp_path, "--subtract-blank")
    assert [each["coefficients"][0]["value"] for each in fits] == pytest.approx([0] * 4, abs=1e-9)


def test_no_input_is_overwritten_even_from_the_saved_project(tmp_path):
    files = line(tmp_path / "a.csv", 2), line(tmp_path / "b.csv", 3)
    before = files[1].read_bytes()
    assert "not be overwritten" in refusal(*files, "--export", files[1])
    fit_json(*files, "--save", tmp_path / "p.curvefit")
    assert slopes(fit_json(tmp_path / "p.curvefit")) == pytest.approx({"a": 2, "b": 3})
    assert "not be overwritten" in refusal(tmp_path / "p.curvefit", "--export", files[1])
    assert files[1].read_bytes() == before


def test_too_many_files_are_refused_before_any_is_read(tmp_path):
    assert "limit" in refusal(*(tmp_path / f"{k}.csv" for k in range(limits.FILES + 1)))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["2026-11-01", "20261102_0930"], ["2026-11-01", "2026-11-02 09:30"]),
        (["01.02.2026", "03.02.2026"], ["2026-02-01", "2026-02-03"]),
        (["01-02-2026", "01-13-2026"], ["2026-01-02", "2026-01-13"]),
        (["1/13/2026 1:05:00 PM"], ["2026-01-13 13:05"]),
        (["01-02-2026", "03-02-2026"], None),
        (["2026-11-01", ""], None),
    ],
)
def test_dates_are_taken_only_where_there_is_one_way_to_read_them(texts, expected):
    assert moments_of(texts) == (expected and [pd.Timestamp(t).timestamp() for t in expected])
