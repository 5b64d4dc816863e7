"""Published and certified answers."""

import json

import numpy as np
import pytest

from curvefit_app.fitting.spec import Parameter
from tests.support.nist import nist_problem
from tests.support.nonlinear import codes_of, errors_of, fitted, values_of

NIST = """Bennett5 BoxBOD Chwirut1 Chwirut2 DanWood ENSO Eckerle4 Gauss1 Gauss2 Gauss3 Hahn1 Kirby2
Lanczos1 Lanczos2 Lanczos3 MGH09 MGH10 MGH17 Misra1a Misra1b Misra1c Misra1d Nelson Rat42 Rat43
Roszman1 Thurber"""


def read(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def fit_nist(reference, name, start=None):
    problem, table = nist_problem(reference, "nonlinear", name)
    x = tuple(table[column].astype(float) for column in problem["x"])
    y = np.log(table["y"]) if name == "Nelson" else table["y"].astype(float)
    starts = list(map(Parameter, problem["parameters"], problem[start])) if start else []
    return fitted(problem["formula"], x, y, *starts), problem


def reaches_certified_rss(fit, problem):
    # Lanczos1's is 1.4e-25, and rounding its data to float64 moves that in the third digit.
    return fit.solution.rss == pytest.approx(float(problem["rss"]), rel=1e-8, abs=2e-27)


@pytest.mark.parametrize("start", ["start1", "start2"])
@pytest.mark.parametrize("name", NIST.split())
def test_nist_from_its_starts(reference, name, start):
    fit, problem = fit_nist(reference, name, start)
    values, errors = values_of(fit), errors_of(fit)
    for i, parameter in enumerate(problem["parameters"]):
        assert values[parameter] == pytest.approx(float(problem["estimates"][i]), rel=1e-6, abs=0)
        if name != "Lanczos1":
            certified = float(problem["standard_errors"][i])
            assert errors[parameter] == pytest.approx(certified, rel=1e-4, abs=0)


@pytest.mark.parametrize("name", NIST.split())
def test_nist_from_the_formula_alone(reference, name):
    fit, problem = fit_nist(reference, name)
    assert reaches_certified_rss(fit, problem)
    shares = np.array(problem["standard_errors"], float) / np.array(problem["estimates"], float)
    assert set(codes_of(fit)) <= ({"poorly-determined"} if abs(shares).max() > 0.5 else set())


def calibration(reference, key, curve=None):
    folder = reference / "calibration"
    case = json.loads((folder / "expected.json").read_text())[key]
    table = read(folder / case["file"])
    if "rows" in case:
        table = table[table["state"] == "untreated"]
    x, y = (table[case[axis]].astype(float) for axis in "xy")
    return fitted(curve or case["formula"], x, y), case


@pytest.mark.parametrize(
    ("key", "curve", "renamed"),
    [
        ("dnase_run1_4pl", None, {}),
        ("dnase_run1_3pl", None, {}),
        ("puromycin_treated", None, {}),
        ("puromycin_untreated", None, {}),
        ("ryegrass_ll4", None, {}),
        ("dnase_run1_4pl", "4pl", {"A": "bottom", "B": "top"}),
        ("dnase_run1_3pl", "hill", {"Asym": "Vmax"}),
        ("puromycin_treated", "michaelis-menten", {"Vm": "Vmax", "K": "Km"}),
        ("ryegrass_ll4", "4pl", {"c": "bottom", "d": "top", "e": "EC50"}),
    ],
)
def test_calibration_values(reference, key, curve, renamed):
    fit, case = calibration(reference, key, curve)
    values, errors = values_of(fit), errors_of(fit)
    assert fit.solution.rss == pytest.approx(case["rss"]["recomputed"], rel=1e-9)
    assert fit.notices == ()
    for theirs, ours in (renamed or {name: name for name in values}).items():
        assert values[ours] == pytest.approx(case["estimates"][theirs]["recomputed"], rel=1e-5)
        assert errors[ours] == pytest.approx(case["standard_errors"][theirs]["recomputed"], 1e-5)


def test_error_of_the_dnase_curve(reference):
    fit, case = calibration(reference, "dnase_run1_3pl", "hill")
    x = (np.array([band["x"] for band in case["bands"]], float),)
    expected = [band["se_fit"]["recomputed"] for band in case["bands"]]
    assert fit.curve_sd(x) == pytest.approx(expected, rel=1e-6)


def test_ryegrass_effective_doses(reference):
    fit, case = calibration(reference, "ryegrass_ll4", "4pl")
    low, _, high = case["effective_doses"]
    for derived, dose in zip(fit.derived, (low, high), strict=True):
        assert derived.name == f"EC{dose['p']}"
        assert derived.value == pytest.approx(dose["estimate"]["recomputed"], rel=1e-6)
        assert derived.se == pytest.approx(dose["se_jtj"]["recomputed"], rel=1e-5)


def test_exponential_is_least_squares_on_y_itself(pitfalls):
    right = json.loads((pitfalls / "expected.json").read_text())["log_linearised.csv"]["right"]
    t, counts = np.loadtxt(pitfalls / "log_linearised.csv", delimiter=",", skiprows=1).T
    fit = fitted("exponential", t, counts)
    assert fit.solution.coefficients == pytest.approx(list(map(float, right["params"])), rel=1e-9)
    assert fit.standard_errors == pytest.approx(list(map(float, right["se"])), rel=1e-8)
    assert fit.solution.rss == pytest.approx(float(right["rss"]), rel=1e-12)
