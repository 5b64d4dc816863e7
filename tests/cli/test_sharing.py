"""Shared parameters and potency in the command, against answers from R."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from pytest import approx

from tests.support.fit_command import fit, fit_json, refusal, strict

RUNS = [Path(__file__).parents[1] / "data" / "runs" / f"run{i}.csv" for i in (1, 2, 3)]


def fitted(reference, name, *options):
    folder = reference / "estimators"
    status, out, err = fit(folder / f"{name}.csv", "--group", "group", *options, "--json")
    assert (status, err) == (0, "")
    found, expected = strict(out), json.loads((folder / "expected.json").read_text())[name]
    answers, test = expected["answers"], found["comparison"]
    assert [test["f"], test["p"]] == approx([answers["F"], answers["p"]], rel=1e-6)
    dof = answers["dof_separate"]
    assert test["dof"] == [answers["dof_shared"] - dof, dof]
    assert {each["dof"] for each in found["fits"]} == {answers["dof_shared"]}
    assert sum(each["rss"] for each in found["fits"]) == approx(answers["rss_shared"], rel=1e-9)
    return found["fits"], answers


def check(estimates, answers):
    assert [each["value"] for each in estimates] == approx(answers["value"], rel=1e-6)
    assert [each["se"] for each in estimates] == approx(answers["se"], rel=1e-6)


def test_a_shared_km(reference):
    options = "--model", "michaelis-menten", "--share", "Km"
    fits, answers = fitted(reference, "global_puromycin", *options)
    treated, untreated = (each["coefficients"] for each in fits)
    check([treated[0], *untreated], answers)
    assert treated[1] == approx(untreated[1] | {"ci": approx(untreated[1]["ci"])})


@pytest.mark.parametrize("shares", ["", "--share bottom --share top --share hill"])
def test_potency_and_parallelism(reference, shares):
    options = "--model", "4pl", "--reference", "reference", *shares.split()
    (standard, sample), answers = fitted(reference, "potency_dnase", *options)
    check([*standard["coefficients"], sample["potency"]], answers)
    assert sample["potency"]["ci"] == approx(answers["potency_profile"], rel=1e-4)
    assert standard["potency"] is None


def test_the_sentence_is_in_the_terminal_and_the_workbook(tmp_path):
    status, out, _ = fit(*RUNS, "--share", "b1", "--export", tmp_path / "out.xlsx")
    sentence = out.splitlines()[0]
    assert status == 0 and sentence.startswith("The curves") and "in slope: F(2, " in sentence
    assert openpyxl.load_workbook(tmp_path / "out.xlsx")["Comparison"]["A2"].value == sentence


def test_a_project_keeps_what_is_shared(tmp_path):
    first = fit(*RUNS, "--share", "b1", "--json", "--save", tmp_path / "runs.curvefit")[1]
    again = fit(tmp_path / "runs.curvefit", "--json")[1]
    assert strict(again)["comparison"] == strict(first)["comparison"]


def test_refusals():
    assert "only one curve" in refusal(RUNS[0], "--share", "b1")
    assert "acceptance limits" in refusal(*RUNS, "--share", "b1", "--standards", "chromatography")
    assert "run1, run2 and run3" in refusal(*RUNS, "--model", "hill", "--reference", "run4")
    assert "--model auto" in fit(*RUNS, "--share", "b1", "--model", "auto")[2]


def test_a_line_shares_its_slope_or_intercept_by_those_names():
    for word, name in (("slope", "b1"), ("intercept", "b0")):
        assert fit_json(*RUNS, "--share", word) == fit_json(*RUNS, "--share", name)


def dose_responses(path, **curves):
    """Each curve is (response at zero dose, at full dose, EC50, Hill slope)."""
    x, rng = np.logspace(-1, 3, 9).repeat(2), np.random.default_rng(0)
    lines = ["Sample,Dose,Response"]
    for name, (start, end, ec50, hill) in curves.items():
        y = start + (end - start) / (1 + (ec50 / x) ** hill) + rng.normal(0, 1.5, len(x))
        lines += [f"{name},{a},{b}" for a, b in zip(x, y, strict=True)]
    path.write_text("\n".join(lines))
    return path, "--model", "4pl", "--reference", "Ref"


def test_curves_that_the_shared_shape_does_not_suit(tmp_path):
    curves = {"Ref": (0, 100, 10, 1), "Steep": (0, 100, 30, 3), "Partial": (0, 40, 10, 1)}
    words = dose_responses(tmp_path / "a.csv", **curves, Inverse=(100, 0, 10, 1))
    fits = {each["group"]: each for each in fit_json(*words)}
    assert fits["Partial"]["coefficients"][2]["reported"] != "no response"
    for estimate in (fits["Inverse"]["coefficients"][2], fits["Inverse"]["potency"]):
        assert all(end is None or end == 0 or 1e-7 < end < 1e9 for end in estimate["ci"])


def test_an_ec50_beyond_the_doses_is_flagged_and_a_lone_potency_is_its_own_mean(tmp_path):
    words = dose_responses(tmp_path / "a.csv", Ref=(0, 100, 10, 1), Weak=(0, 100, 4000, 1))
    rows = {line.split()[0]: line for line in fit(*words)[1].splitlines()[4:7]}
    assert rows["Weak"].endswith("outside the doses") and "outside" not in rows["Ref"]
    assert rows["Mean"].split()[1] == rows["Weak"].split()[1]


def test_flat_curves_give_no_number_that_rests_on_their_ec50(tmp_path):
    curves = {"Ref": (0, 100, 10, 2), "Inactive": (0, 0, 10, 2), "Saturated": (0, 100, 1e-6, 2)}
    words = *dose_responses(tmp_path / "a.csv", **curves), "--derive", "pEC=-log10(EC50)"
    inactive, ref, saturated = fit_json(*words, "--find", "inflection")
    assert inactive["coefficients"][2]["reported"] == "no response"
    assert saturated["coefficients"][2]["reported"] == "< 0.1"
    assert [each["determined"] for each in ref["found"]] == [True, True]
    assert not any(each["determined"] for each in (*inactive["found"], *saturated["found"]))


def test_a_short_curve_whose_every_row_is_a_suspect_is_reported(tmp_path):
    lines = [f"A,{x},{2 * x + 0.01 * (-1) ** x}" for x in range(200)] + ["B,1,9", "B,2,-9"]
    (path := tmp_path / "a.csv").write_text("\n".join(["g,x,y", *lines]))
    words = "--x=x", "--y=y", "--group=g", "--share=b1", "--report", tmp_path / "a.pdf"
    assert "Rows 201-202 lie further" in fit(path, *words)[1]
