"""A run in the window, by the command and in a batch, against a calculation made here."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from pytest import approx
from scipy.optimize import curve_fit

from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.cli import main
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import method_of, save_method
from tests.support.batch import rows_in
from tests.support.fit_command import fit_json

RUNS = Path(__file__).parents[1] / "data" / "runs"


def in_window(user):
    outcome = user.window.controller.outcome
    found = ((r.curve.group or "", unknowns_of(outcome, r)) for r in outcome.results)
    return {(g, u.name): x for g, own in found for u, x in zip(own.samples, own.x, strict=True)}


def by_command(*words):
    return {(f["group"] or "", u["name"]): u["x"] for f in fit_json(*words) for u in f["unknowns"]}


def in_batch(user, path, folder, x):
    """Two copies of the file, under the window's method. It gives the summary's rows too."""
    save_method(method_of(user.analysis, ExportChoices(())), method := folder / "m.curvefit-method")
    days = [str(shutil.copy(path, folder / f"day{day}.csv")) for day in (1, 2)]
    assert main(["batch", str(method), *days, "--out", str(folder / "out")]) == 0
    found = {}
    for row in rows_in(folder / "out" / "summary-unknowns.csv"):
        found.setdefault(row["File"], {})[row["Group"], row["Sample"]] = float(row[x])
    assert found["day1.csv"] == found["day2.csv"]
    return found["day1.csv"], rows_in(folder / "out" / "summary.csv")


def test_a_two_column_file_shows_nothing_of_the_response(user, write):
    user.drop(write(x=[1, 2, 3], y=[2, 4, 7]))
    assert not any(map(user.sees, ("subtract", "divide_by", "zero", "hundred")))


def test_a_sequence_gives_the_same_numbers_three_ways(user, tmp_path):
    path, expected = RUNS / "lcms.csv", {}
    for analyte, rows in pd.read_csv(path).groupby("Component Name"):
        ratio, x = rows["Area"] / rows["IS Area"], rows["Actual Concentration"]
        standard, unknown = (rows["Sample Type"] == kind for kind in ("Standard", "Unknown"))
        slope, intercept = np.polyfit(x[standard], ratio[standard], 1, w=1 / x[standard])
        found = (ratio - intercept) / slope * rows["Dilution Factor"]
        expected |= {(analyte, rows["Sample Name"][i]): found[i] for i in rows.index[unknown]}

    user.drop(path)
    assert not user.sees("subtract_offer")
    user.click("divide_by_offer")
    user.pick("weights", "1/x²")
    assert in_window(user) == approx(expected)
    assert by_command(path, "--divide-by", "IS Area", "--weights", "1/x^2") == approx(expected)
    samples, summary = in_batch(user, path, tmp_path, "Actual Concentration")
    assert samples == approx(expected)
    assert [row["Status"] for row in summary] == ["ok", "ok", "run failed"] * 2
    assert "2 of 6 QCs" in summary[2]["Reason"]

    first = pd.read_csv(path).iloc[2]
    fitted, residual = (user.numbers(f"{t} ratio", "data_table")[2] for t in ("Fitted", "Residual"))
    assert fitted + residual == approx(first["Area"] / first["IS Area"])


def test_a_plate_gives_the_same_numbers_three_ways(user, tmp_path):
    path = RUNS / "elisa_long.csv"
    rows = pd.read_csv(path)
    od, x = rows["OD450"] - rows["OD570"], rows["Conc (pg/mL)"]

    def logistic(x, bottom, top, middle, hill):
        return top + (bottom - top) / (1 + (x / middle) ** hill)

    (bottom, top, middle, hill), _ = curve_fit(
        logistic, x.dropna(), od[x.notna()], (0, 3, 500, 1), xtol=1e-13, ftol=1e-13
    )
    means = rows.assign(od=od)[x.isna()].groupby("Sample")[["od", "Dilution"]].mean()
    found = middle * ((bottom - top) / (means["od"] - top) - 1) ** (1 / hill) * means["Dilution"]
    expected = approx({("", name): value for name, value in found.items()}, rel=1e-5)

    user.drop(path)
    user.click("subtract_offer")
    user.pick("model", "4PL (dose response)")
    assert in_window(user) == expected
    assert by_command(path, "--subtract", "OD570", "--model", "4pl") == expected
    assert in_batch(user, path, tmp_path, "Conc (pg/mL)")[0] == expected


def test_controls_are_picked_from_lists(user):
    user.drop(RUNS / "compounds_long.csv")
    user.pick("zero", "No cells")
    user.pick("hundred", "DMSO")
    rows, outcome = pd.read_csv(RUNS / "compounds_long.csv"), user.window.controller.outcome
    low, high = rows.groupby("Compound")["RLU"].mean()[["No cells", "DMSO"]]
    assert (len(outcome.results), outcome.failure) == (8, None)
    first = rows["RLU"][rows["Compound"] == outcome.results[0].curve.group]
    assert outcome.results[0].fit.y == approx(100 * (first.to_numpy() - low) / (high - low))
