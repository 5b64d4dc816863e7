"""QCs are read back and never fitted, and a run passes only if they do."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx

from tests.support.calibration import MISJUDGED, command, printed

LCMS = MISJUDGED.parent / "runs" / "lcms.csv"
BY_RATIO = "--y", "Area", "--divide-by", "IS Area", "--weights", "1/x^2"


def test_theobromine_fails_on_its_qcs():
    table = pd.read_csv(LCMS)
    fits = json.loads(printed(LCMS, *BY_RATIO, "--json"))["fits"]
    assert [fit["run_passed"] for fit in fits] == [True, True, False]
    for fit, (_, own) in zip(fits, table.groupby("Component Name"), strict=True):
        x, y, kind = own["Actual Concentration"], own["Area"] / own["IS Area"], own["Sample Type"]
        used = kind == "Standard"
        slope, intercept = np.polyfit(x[used], y[used], 1, w=1 / x[used])
        back = (y - intercept) / slope * own["Dilution Factor"]
        is_qc = kind == "Quality Control"
        assert fit["standards"]["passed"]
        assert [row["found"] for row in fit["qc"]["rows"]] == approx(back[is_qc].tolist())
        within = (back / x - 1)[is_qc].abs() <= 0.15
        assert [row["passed"] for row in fit["qc"]["rows"]] == within.tolist()
        assert [u["x"] for u in fit["unknowns"]] == approx(back[kind == "Unknown"].tolist())
    assert "ok" not in {unknown["status"] for unknown in fits[2]["unknowns"]}


def test_the_verdict_comes_first(tmp_path):
    text = printed(LCMS, *BY_RATIO, "--export", tmp_path / "run.xlsx")
    assert text.startswith("The run of Theobromine fails:") and "QCs" in text.splitlines()[0]
    first = openpyxl.load_workbook(tmp_path / "run.xlsx").worksheets[0]
    assert [cell.value for cell in first[2][:2]] == ["Theobromine", "fail"]


@pytest.mark.parametrize(
    ("readings", "more", "passed"),
    [
        ((2, 2, 4, 4, 6, 6), (), True),
        ((2.3, 1.7, 4, 9, 6, 9), (), True),  # on the limit, and just two thirds
        ((2, 9, 4, 9, 6, 9), (), False),
        ((2, 2, 4, 4, 9, 9), (), False),  # two thirds, but none at the top
        ((2, 2, 4, 4, 9, 9), ("--exclude", "13,14"), False),
        ((2, 2, 4, 4, "OVER", "OVER"), (), False),
        ((2, 2, 4, 4, 7.1, 7.1), ("--standards", "ligand-binding"), True),
    ],
)
def test_two_thirds_of_all_and_half_at_each_level(tmp_path, readings, more, passed):
    rows = [f"STD{x},{x},{x}" for x in range(1, 9)]
    rows += [f"QC{x},{x},{y}" for x, y in zip((2, 2, 4, 4, 6, 6), readings, strict=True)]
    (tmp_path / "run.csv").write_text("\n".join(["Sample,conc,abs", *rows]))
    found = command(tmp_path / "run.csv", *more)
    assert (found["n"], found["qc"]["passed"], found["run_passed"]) == (8, passed, passed)


def test_a_diluted_qc_is_judged_before_its_dilution(tmp_path):
    rows = [*(f"STD{x},{x},{x}," for x in range(1, 9)), "Dil QC,50,5.2,10"]
    (tmp_path / "run.csv").write_text("\n".join(["Sample,conc,abs,Dilution", *rows]))
    assert command(tmp_path / "run.csv")["qc"]["rows"][0]["error_percent"] == approx(4)
