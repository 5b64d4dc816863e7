"""Shared parameters and potency in the command, against answers from R."""

import json
from pathlib import Path

import openpyxl
import pytest
from pytest import approx

from tests.support.fit_command import fit, refusal, strict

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
