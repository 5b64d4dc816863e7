"""Errors in x, against published answers and a direct minimisation over the true positions."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import least_squares

from curvefit_app import (
    BasisRegression,
    CurvefitError,
    LinearModel,
    NonlinearRegression,
    PolynomialRegression,
    Ridge,
)


def table(reference, name):
    folder = reference / "estimators"
    answers = json.loads((folder / "expected.json").read_text())[name]["answers"]
    return np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1).T, answers


def directly(curve, start, x, y, sx, sy):
    """The parameters, their unscaled errors and χ², with every u as one more parameter."""
    p = len(start)

    def misses(v):
        return np.r_[(x - v[p:]) / sx, (y - curve(v[p:], *v[:p])) / sy]

    tight = dict.fromkeys(("xtol", "ftol", "gtol"), 1e-14)
    found = least_squares(misses, np.r_[start, x], "3-point", x_scale="jac", **tight)
    errors = np.sqrt(np.diag(np.linalg.inv(found.jac.T @ found.jac)))
    return found.x[:p], errors[:p], 2 * found.cost


@pytest.mark.parametrize("name", ["york_pearson", "iso6143_example1"])
def test_published_lines(reference, name):
    (x, sx, y, sy), answers = table(reference, name)
    (fit,) = LinearModel().fit(x, y, sigma=sy, x_sigma=sx, absolute_sigma=True).fits
    assert fit.parameters == pytest.approx(answers["value"], rel=1e-8)
    assert fit.covariance == pytest.approx(np.array(answers["covariance"]), rel=1e-6)
    assert fit.statistics.chi_squared == pytest.approx(answers["chi2"], rel=1e-9)
    (fit,) = LinearModel().fit(x, y, sigma=sy, x_sigma=sx).fits
    assert fit.standard_errors == pytest.approx(answers["se_scaled_by_reduced_chi2"], rel=1e-6)


@pytest.mark.parametrize(("x_sigma", "key"), [(1, "value"), (2, "ratio4")])
def test_deming(reference, x_sigma, key):
    (x, y), answers = table(reference, "deming_creatinine")
    (fit,) = LinearModel().fit(x, y, sigma=1, x_sigma=x_sigma).fits
    assert fit.parameters == pytest.approx(answers[key], rel=1e-8)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.floats(0.01, 3))
def test_equal_sds_give_the_principal_axis(seed, noise):
    random = np.random.default_rng(seed)
    x, y = np.outer([1, random.normal()], np.linspace(0, 9, 12)) + random.normal(0, noise, (2, 12))
    along = np.linalg.eigh(np.cov(x, y))[1][:, 1]
    (fit,) = LinearModel().fit(x, y, sigma=1, x_sigma=1).fits
    assert fit.parameters[1] == pytest.approx(along[1] / along[0], rel=1e-6)


@pytest.mark.parametrize(
    ("model", "curve", "truth"),
    [
        (PolynomialRegression(2), lambda x, a, b, c: a + b * x + c * x * x, (1, -2, 0.4)),
        (BasisRegression("logarithmic"), lambda x, a, b: a + b * np.log(x), (1, 3)),
        (NonlinearRegression("a*x + x^2"), lambda x, a: a * x + x * x, (2,)),
        (NonlinearRegression("decay"), lambda x, a, t, c: a * np.exp(-x / t) + c, (9, 3, 1)),
        (
            NonlinearRegression("4pl"),
            lambda x, low, top, mid, hill: low + (top - low) / (1 + (mid / x) ** hill),
            (1, 9, 4, 3),
        ),
        (
            NonlinearRegression("gaussian"),
            lambda x, a, m, s, c: a * np.exp(-0.5 * ((x - m) / s) ** 2) + c,
            (8, 5, 1.2, 1),
        ),
    ],
)
def test_curves_reach_the_direct_minimum(model, curve, truth):
    random, u = np.random.default_rng(1), np.linspace(1, 10, 25)
    sx, sy = 0.05 + 0.01 * u, np.full(25, 0.08)
    x, y = random.normal(u, sx), random.normal(curve(u, *truth), sy)
    values, errors, chi_squared = directly(curve, truth, x, y, sx, sy)
    (fit,) = model.fit(x, y, sigma=sy, x_sigma=sx, absolute_sigma=True).fits
    assert np.abs((fit.parameters - values) / errors).max() < 1e-4
    assert fit.standard_errors == pytest.approx(errors, rel=1e-4)
    assert fit.statistics.chi_squared == pytest.approx(chi_squared, rel=1e-7)
    assert all(e.low < e.value < e.high for e in fit.coefficients)


@pytest.mark.parametrize("bounds", [{}, {"tau": (None, 3.3)}])
def test_a_profile_refits_the_true_positions(bounds):
    """With tau held at an end of its interval, a direct fit has χ² higher by 1.96²."""
    random, u = np.random.default_rng(2), np.linspace(0, 8, 12)
    x, y = random.normal(u, 0.4), random.normal(9 * np.exp(-u / 3) + 1, 0.1)
    model = NonlinearRegression("decay", bounds=bounds)
    (fit,) = model.fit(x, y, sigma=0.1, x_sigma=0.4, absolute_sigma=True).fits
    tau = fit.coefficients[1]
    for end in (tau.low, tau.high):
        held = directly(lambda x, a, c, t=end: a * np.exp(-x / t) + c, (9, 1), x, y, 0.4, 0.1)
        if end != pytest.approx(3.3):
            assert held[2] - fit.statistics.chi_squared == pytest.approx(1.96**2, rel=1e-3)
    assert (tau.high == pytest.approx(3.3)) == bool(bounds)


def test_auto_settles_on_one_degree():
    u = np.linspace(0.1, 1, 30)
    sds = {"sigma": 0.01 * np.ptp(np.sin(4 * u)), "x_sigma": 0.003 * (0.2 + u)}
    for random in map(np.random.default_rng, range(20)):
        x, y = random.normal(u, sds["x_sigma"]), random.normal(np.sin(4 * u), sds["sigma"])
        (auto,) = PolynomialRegression("auto").fit(x, y, **sds).fits
        (chosen,) = PolynomialRegression(auto.solution.degree).fit(x, y, **sds).fits
        assert auto.parameters == pytest.approx(chosen.parameters, rel=1e-6)
        assert auto.one_degree_higher


def test_a_shared_slope():
    random, u, second = np.random.default_rng(2), np.tile(np.arange(8.0), 2), np.arange(16) > 7
    x, y = random.normal(u, 0.3), random.normal(2 * u + 3 * second, 0.2)
    values, *_ = directly(lambda x, a, b, c: a + b * x + c * second, (0, 2, 3), x, y, 0.3, 0.2)
    fits = LinearModel().fit(x, y, sigma=0.2, x_sigma=0.3, groups=second, share="b1").fits
    assert fits[0].parameters == pytest.approx(values[:2], rel=1e-6)


def test_an_exact_x_changes_nothing():
    x, y = np.arange(6.0), [0.1, 1.2, 1.9, 3.3, 3.9, 5.2]
    (fit,) = LinearModel().fit(x, y, sigma=0.1, x_sigma=0).fits
    assert fit.parameters == pytest.approx(np.polyfit(x, y, 1)[::-1])


def test_a_zero_dose_stays_where_the_curve_is_defined():
    x = np.array([0, 0, 1, 2, 4, 8, 16, 32.0])
    y = 10 * x / (x + 4) + [-0.2, 0.1, 0.1, -0.1, 0.05, 0.1, -0.1, 0.02]
    (fit,) = NonlinearRegression("hill").fit(x, y, sigma=0.1, x_sigma=0.05).fits
    assert fit.parameters == pytest.approx([10, 4, 1], rel=0.1)


def test_what_cannot_be_done_gets_a_sentence():
    x = np.arange(6.0)
    with pytest.raises(CurvefitError, match="cannot be regularised"):
        LinearModel(penalty=Ridge(1)).fit(x, x, sigma=1, x_sigma=1)
    with pytest.raises(CurvefitError, match="takes one x column"):
        LinearModel().fit(np.c_[x, x * x], x, sigma=1, x_sigma=1)
    with pytest.raises(CurvefitError, match="x_sigma is negative in row 1"):
        LinearModel().fit(x, x, sigma=1, x_sigma=x - 1)
    with pytest.raises(CurvefitError, match="needs sigma"):
        LinearModel().fit(x, x, x_sigma=1)


def test_points_near_a_crest_find_the_side_that_they_belong_to():
    def wave(u, a, frequency, phase, c):
        return a * np.sin(2 * np.pi * frequency * u + phase) + c

    random, true_x, truth = np.random.default_rng(5), np.linspace(0, 10, 60), [2, 0.3, 0.4, 1]
    for _ in range(12):
        x = true_x + random.normal(0, 0.15, 60)
        y = wave(true_x, *truth) + random.normal(0, 0.05, 60)
        fit = NonlinearRegression("sine").fit(x, y, sigma=0.05, x_sigma=0.15)
        assert fit.rss <= directly(wave, truth, x, y, 0.15, 0.05)[2] + 1e-6
