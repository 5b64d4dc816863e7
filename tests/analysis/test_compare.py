"""Compare's figures and its recommendation."""

from collections import Counter

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.optimize import curve_fit

from curvefit_app.analysis.diagnosis.compare import compare
from curvefit_app.analysis.examples import open_example
from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.pins import pinned
from curvefit_app.fitting.diagnostics.validation import cross_validated_error
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.nonlinear.sensors import SENSORS
from curvefit_app.presentation.sheets import diagnostic_sheets
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.loading.opening import open_file
from curvefit_app.tables.reading import ReadOptions
from tests.support.calibration import TRIPLICATES, analysed, analysis_of

X = TRIPLICATES


def compared(analysis, named=False):
    outcome = analyse(analysis)
    return compare(outcome, outcome.results[0], named)


def kind_of(candidate):
    model = candidate.spec.model
    shape = model.options.get("degree", 1) if model.kind == "polynomial" else model.kind
    return shape, candidate.spec.weighting.kind


def recommended(found):
    return kind_of(found.candidates[found.recommended])


def standards(pitfalls, name="standards.csv", excluded=(13,)):
    analysis = open_file(pitfalls / name, ReadOptions())[0].analysis
    return exclude(analysis, np.array(excluded, int), True)


def held_out_error(x, y, predict):
    folds = np.unique(x, return_inverse=True)[1] % 10
    misses = [y[folds == k] - predict(folds != k, x[folds == k]) for k in set(folds)]
    return np.sqrt(np.mean(np.concatenate(misses) ** 2))


@pytest.mark.parametrize(
    ("name", "excluded"),
    [
        ("standards.csv", [13]),
        ("standards.csv", []),
        ("standards_with_blanks.csv", [16]),
        ("standards_with_blanks.csv", []),
    ],
)
def test_the_weighted_quadratic_is_recommended(pitfalls, name, excluded):
    assert recommended(compared(standards(pitfalls, name, excluded))) == (2, "1/x^2")


def test_the_figures_on_the_standards(pitfalls):
    x, y = np.delete(np.loadtxt(pitfalls / "standards.csv", delimiter=",", skiprows=1), 13, 0).T
    found = {kind_of(c): c for c in compared(standards(pitfalls)).candidates}
    plain, weighted = found[2, "none"], found[2, "1/x^2"]
    assert (plain.standards_passed, plain.standards_count, plain.passes) == (17, 23, False)
    assert (weighted.standards_passed, weighted.passes) == (23, True)
    c, b, a = np.polyfit(x, y, 2, w=1 / x)
    errors = 100 * np.abs((np.sqrt(b * b - 4 * c * (a - y)) - b) / (2 * c) / x - 1)
    assert (weighted.total_error, weighted.worst_error) == approx((errors.sum(), errors.max()))
    aicc = {}
    for degree in (1, 2, 3):
        for power, weights in enumerate(("none", "1/x", "1/x^2")):
            root, k = x ** (-power / 2), degree + 2
            peer = sm.WLS(y, np.vander(x, degree + 1), root**2).fit()
            aicc[degree, weights] = -2 * peer.llf + 2 * k + 2 * k * (k + 1) / (23 - k - 1)

            def predict(rows, at, degree=degree, root=root):
                return np.polyval(np.polyfit(x[rows], y[rows], degree, w=root[rows]), at)

            assert found[degree, weights].cv_error == approx(held_out_error(x, y, predict))
    for key, candidate in found.items():
        known = aicc.get(key, np.nan) - min(aicc.values())
        assert candidate.delta_aicc == approx(known, abs=1e-6, nan_ok=True)


def test_aicc_is_not_compared_across_different_rows(pitfalls):
    found = compared(standards(pitfalls, "standards_with_blanks.csv", [16])).candidates
    assert {c.n for c in found} == {23, 26}
    assert {c.n for c in found if not np.isnan(c.delta_aicc)} == {23}


@pytest.mark.parametrize(("count", "closeness"), [(30, 1e-5), (3000, 1e-4)])
def test_cross_validation_of_a_nonlinear_curve(count, closeness):
    def curve(x, top, half):
        return top * x / (half + x)

    x = np.linspace(1, 50, count)
    y = curve(x, 5, 8) + np.random.default_rng(0).normal(0, 0.1, count)
    known = held_out_error(x, y, lambda r, at: curve(at, *curve_fit(curve, x[r], y[r], (5, 8))[0]))
    fit = analysed(analysis_of(x, y, model="michaelis-menten"))[1].fit
    assert cross_validated_error(fit) == approx(known, rel=closeness)


@pytest.mark.parametrize(
    ("x", "bend", "sd", "truth"),
    [
        (X, 0, 5e-4, (1, "none")),
        (X, 4.5e-5, 4e-4 * X, (2, "1/x^2")),
        (np.linspace(10, 100, 5), 4.5e-5, 0.003, (2, "none")),
        (np.linspace(10, 100, 6), 0, 0.01, (1, "none")),
    ],
)
def test_the_true_model_is_usually_recommended(x, bend, sd, truth):
    ys = np.random.default_rng(0).normal(0.004 + 0.021 * x - bend * x**2, sd, (10, len(x)))
    assert Counter(recommended(compared(analysis_of(x, y))) for y in ys)[truth] >= 8


def test_exact_data_get_their_own_degree():
    assert recommended(compared(analysis_of(X, 1 + X + X**2))) == (2, "none")


def test_pins_take_part_and_an_adopted_row_is_in_use(pitfalls):
    analysis = standards(pitfalls)
    pins = pinned(analyse(analysis.with_model(kind="power")))
    found = compared(pins.with_model(kind="polynomial"))
    assert kind_of(found.candidates[-1]) == ("power", "none")
    again = compared(analysis.with_settings(fit=found.candidates[found.recommended].spec))
    assert [c.is_current for c in again.candidates].count(True) == 1
    assert again.candidates[again.recommended].is_current
    sheet = diagnostic_sheets.comparison(again)
    assert sheet.row_count == len(again.candidates) and not any("R²" in h for h in sheet.header)


def test_every_named_curve_is_ranked_by_aicc():
    x = np.linspace(0, 60, 30)
    y = 9 * np.exp(-(((x - 25) / 7) ** 2) / 2) + np.random.default_rng(0).normal(1, 0.1, 30)
    found = compared(analysis_of(x, y), named=True)
    assert {c.spec.model.kind for c in found.candidates} >= CURVES.keys() - SENSORS
    fitted = [c.delta_aicc for c in found.candidates if not c.error]
    assert fitted == sorted(fitted) and all(c.error for c in found.candidates[len(fitted) :])
    assert recommended(found) == ("gaussian", "none")


def test_curves_with_too_many_parameters_come_last():
    x = np.arange(6.0)
    found = compared(analysis_of(x, 2 * np.exp(x / 2) + [0.1, -0.1] * 3), named=True)
    crowded = ["too many parameters" in (c.error or "") for c in found.candidates]
    assert crowded == sorted(crowded)
    kinds = {c.spec.model.kind for c, last in zip(found.candidates, crowded, strict=True) if last}
    assert {"4pl", "5pl"} <= kinds and recommended(found) == ("exponential", "none")


def test_an_elisa_keeps_its_4pl_and_its_zero_doses():
    assert recommended(compared(open_example("elisa"), named=True)) == ("4pl", "1/y^2")
    assert recommended(compared(open_example("elisa"))) in {("4pl", "1/y"), ("4pl", "1/y^2")}


def test_a_fit_that_failed_can_be_compared_with_ones_that_work():
    found = compared(analysis_of([1, 2, 3, 4, 5], [1.1, 1.9, 3.05, 4, 4.9], degree=9))
    assert recommended(found) == (1, "none")
    assert next(c for c in found.candidates if c.is_current).error
