"""Joint fits against statsmodels, and against scipy on the whole, dense problem."""

import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

from curvefit_app import (
    BasisRegression,
    CurvefitError,
    NonlinearRegression,
    PolynomialRegression,
    Ridge,
)
from curvefit_app.fitting.sharing.profiles import MOST_REFITTED


def dummies(terms, groups, shared):
    """The dummy-variable design, and the column of each [term, curve] in it."""
    columns, places = [], []
    for i, term in enumerate(terms):
        own = [groups >= 0] if i in shared else [groups == g for g in np.unique(groups)]
        places.append(len(columns) + np.arange(groups.max() + 1) * (i not in shared))
        columns += [term * rows for rows in own]
    return np.transpose(columns), np.array(places)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(2, 6), st.data())
def test_shared_coefficients_are_the_dummy_variable_regression(seed, degree, curves, data):
    shared = data.draw(st.sets(st.integers(0, degree), min_size=1))
    rng = np.random.default_rng(seed)
    groups = np.arange(curves).repeat(rng.integers(degree + 2, 40, curves))
    x, weights = rng.uniform(-2, 5, len(groups)), rng.uniform(0.2, 5, len(groups))
    y = groups + (2 + 0.1 * groups) * x + rng.normal(size=len(x))
    names = [f"b{i}" for i in shared]
    fit = PolynomialRegression(degree).fit(
        x, y, weights, groups=groups, share=names, trust_weights=True
    )

    terms = [x**i for i in range(degree + 1)]
    design, places = dummies(terms, groups, shared)
    oracle = sm.WLS(y, design, weights).fit()
    apart = sm.WLS(y, dummies(terms, groups, ())[0], weights).fit()
    assert_allclose(fit.coefficients, oracle.params[places], rtol=1e-7, atol=1e-9)
    assert_allclose(fit.standard_errors, oracle.bse[places], rtol=1e-7)
    assert_allclose(fit.confidence_intervals[:, 0], oracle.conf_int()[places, 0], atol=1e-7)
    assert set(fit.dof) == {oracle.df_resid}
    f, p, extra = apart.compare_f_test(oracle)
    assert_allclose([fit.comparison.f, fit.comparison.p], [f, p], rtol=1e-6)
    assert fit.comparison.dof == (extra, apart.df_resid)
    last = groups == curves - 1
    band = oracle.get_prediction(design[last]).conf_int()
    assert_allclose(np.array(fit.confidence_band(x[last]))[..., -1], band.T, atol=1e-7)
    order = places.T.ravel()
    whole = oracle.normalized_cov_params[np.ix_(order, order)]
    assert_allclose(fit.fits[0].estimation.covariance, whole, rtol=1e-6, atol=1e-10)


def logistic(x, bottom, top, log_dose, hill):
    return bottom + (top - bottom) / (1 + (np.exp(log_dose) / x) ** hill)


def doses(seed, curves, noise=3.0):
    rng = np.random.default_rng(seed)
    groups = np.arange(curves).repeat(9)
    x, logs = np.tile(np.geomspace(0.01, 100, 9), curves), rng.normal(0, 1, curves)
    y = logistic(x, 20, 100, logs[groups], 1.1) + rng.normal(0, noise, len(x))
    return x, y, groups, np.r_[20, 100, 1.1, logs]


def parallel(p, x, groups):
    return logistic(x, p[0], p[1], p[3:][groups], p[2])


def least(residuals, start):
    return optimize.least_squares(residuals, start, method="lm", xtol=1e-13, ftol=1e-13)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 5), st.sampled_from([None, "1/y^2", "1/x"]))
def test_a_nonlinear_fit_is_the_minimum_under_its_final_weights(seed, curves, weights):
    x, y, groups, truth = doses(seed, curves, noise=1)
    share = ["bottom", "top", "hill"]
    fit = NonlinearRegression("4pl").fit(x, y, weights, groups=groups, share=share)
    fitted = fit.predict(x)[np.arange(len(x)), groups]
    root = {None: np.ones(len(x)), "1/y^2": 1 / fitted, "1/x": x**-0.5}[weights]
    oracle = least(lambda p: (y - parallel(p, x, groups)) * root, truth)
    assert_allclose(fitted, parallel(oracle.x, x, groups), rtol=1e-6)
    dof = len(x) - len(truth)
    errors = np.sqrt(np.diag(np.linalg.inv(oracle.jac.T @ oracle.jac)) * 2 * oracle.cost / dof)
    assert_allclose(fit.standard_errors[[0, 1, 3], -1], errors[:3], rtol=1e-4)
    assert_allclose(fit.standard_errors[2] / fit.coefficients[2], errors[3:], rtol=1e-4)

    def alone(g):
        rows, start = groups == g, [*oracle.x[:2], oracle.x[3 + g], oracle.x[2]]
        return least(lambda p: (y[rows] - logistic(x[rows], *p)) * root[rows], start).cost

    apart, extra = sum(map(alone, range(curves))), 3 * (curves - 1)
    f = (oracle.cost - apart) / extra / (apart / (dof - extra))
    assert fit.comparison.f == pytest.approx(f, rel=1e-4)


@pytest.mark.parametrize("curves", [3, MOST_REFITTED + 1])
def test_each_profile_end_raises_the_joint_rss_by_its_allowance(curves):
    x, y, groups, truth = doses(1, curves)
    fit = NonlinearRegression("4pl").fit(x, y, groups=groups, reference=0)
    best, dof = least(lambda p: y - parallel(p, x, groups), truth), len(x) - len(truth)

    def height(place, value, plus=lambda free: 0):
        def residuals(free):
            return y - parallel(np.insert(free, place, value + plus(free)), x, groups)

        rise = least(residuals, np.delete(best.x, place)).cost / best.cost - 1
        return np.sqrt(rise * dof) / stats.t.ppf(0.975, dof)

    ends, potency = fit.confidence_intervals, fit.potency[2]
    heights = [height(1, end) for end in ends[1, :, 2]]
    heights += [height(5, np.log(end)) for end in ends[2, :, 2]]
    heights += [height(5, -np.log(end), lambda p: p[3]) for end in (potency.low, potency.high)]
    assert_allclose(heights, 1, atol=2e-3)
    assert fit.potency[0] is None and fit.comparison.is_parallelism
    assert (ends[1] == ends[1, :, :1]).all()


def test_a_typed_formula_far_from_zero_with_a_bound():
    rng = np.random.default_rng(2)
    x = np.linspace(200, 212, 15)
    y = np.exp(-(x[:, None] - 200) / 4) * [5, 8, 3] + 1 + rng.normal(0, 0.05, (15, 3))
    formula = "a*exp(-x/tau) + c"
    for bounds, low in (({}, -np.inf), ({"c": (1.2, None)}, 1.2)):
        fit = NonlinearRegression(formula, bounds=bounds).fit(x, y, share=["tau", "c"])
        oracle = optimize.least_squares(
            lambda p: (np.exp(-(x[:, None] - 200) / p[0]) * p[2:] + p[1] - y).ravel(),
            [4, 1.3, 5, 8, 3],
            bounds=([0, low, 0, 0, 0], np.inf),
            xtol=1e-13,
            ftol=1e-13,
        )
        assert_allclose(fit.coefficients[1:, 1], oracle.x[:2], rtol=1e-6)
        assert_allclose(fit.predict(x) - y, oracle.fun.reshape(y.shape), atol=1e-6)


def test_a_curve_too_short_to_fit_alone_borrows_the_shared_shape():
    x, y, groups, truth = doses(3, 3)
    kept = (groups < 2) | np.isin(np.arange(len(x)) % 9, [3, 5])
    x, y, groups = x[kept], y[kept], groups[kept]
    fit = NonlinearRegression("4pl").fit(x, y, groups=groups, reference=0)
    oracle = least(lambda p: y - parallel(p, x, groups), truth)
    assert_allclose(fit.coefficients[2], np.exp(oracle.x[3:]), rtol=1e-6)
    assert fit.comparison.dof == (4, 10)  # alone, two points use up two parameters


def test_flat_curves_get_words_and_no_potency():
    x, y, groups, _ = doses(4, 4, noise=1)
    y[groups == 2], y[groups == 3] = 19 + np.sin(np.arange(9)), 101 + np.cos(np.arange(9))
    fit = NonlinearRegression("4pl").fit(x, y, groups=groups, reference=0)
    assert [each[2] for each in fit.reported[2:]] == ["no response", "< 0.01"]
    assert [each.determined for each in fit.potency[1:]] == [True, False, False]
    assert fit.determined[[0, 1, 3]].all()


@pytest.mark.parametrize("hill", [1, -1])
def test_the_bottom_is_never_shared_under_the_name_of_the_top(hill):
    x = np.geomspace(0.01, 100, 12)
    y = logistic(x[:, None], 0, np.array([100, 20, 60]), 0, hill) + np.sin(np.arange(12))[:, None]
    fit = NonlinearRegression("4pl").fit(x, y, share="top")
    assert fit.coefficients[1, 0] > 20 and fit.comparison.p < 1e-6


def test_a_top_that_no_curve_nears_is_open_though_potency_is_not():
    x, groups = np.tile(np.geomspace(0.01, 1, 8), 3), np.arange(3).repeat(8)
    noise = np.random.default_rng(0).normal(0, 0.01, 24)
    y = np.array([3, 6, 1.5])[groups] * x**1.1 + noise
    fit = NonlinearRegression("4pl").fit(x, y, groups=groups, reference=0)
    assert not fit.determined[1:3].any()
    potency = fit.potency[1]
    assert potency.determined
    assert_allclose([potency.low, potency.high], 2 ** (1 / 1.1), rtol=0.02)


def test_splines_share_coefficients_on_common_knots():
    x = np.r_[np.linspace(0, 9, 30), np.linspace(1, 10, 30)]
    y, names = np.sin(x) + (np.arange(60) >= 30), [f"b{i}" for i in range(1, 7)]
    fit = BasisRegression("spline").fit(x, y, groups=np.arange(60) // 30, share=names)
    assert np.ptp(np.diff(fit.predict(np.linspace(1, 9, 20)))) < 1e-12


def test_memory_grows_with_the_number_of_curves():
    def peak(curves):
        x, y, groups, _ = doses(5, curves)
        tracemalloc.start()
        fit = NonlinearRegression("4pl").fit(x, y, groups=groups, share=["bottom", "top"])
        assert fit.comparison.dof[0] == 2 * (curves - 1) and (fit.standard_errors > 0).all()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(200) < 5 * peak(50)


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (PolynomialRegression(penalty=Ridge()), {"share": "b1"}, "combined with regularisation"),
        (PolynomialRegression("auto"), {"share": "b1"}, "combined with Auto degree"),
        (PolynomialRegression(robust=True), {"share": "b1"}, "combined with a robust fit"),
        (PolynomialRegression(), {"share": "slope"}, "no parameter slope to share: it has b0 and"),
        (PolynomialRegression(), {"reference": 0}, "Potency needs a curve with an EC50"),
        (BasisRegression("spline", knots=60), {"share": "b1"}, "the limit for sharing is 50"),
        (NonlinearRegression("4pl"), {"share": "EC50", "reference": 0}, "do not share or fix it"),
        (NonlinearRegression("4pl"), {"reference": 7}, "must be one of 0 and 1"),
    ],
)
def test_what_cannot_be_done_is_said(model, options, words):
    x, y, groups, _ = doses(6, 2)
    with pytest.raises(CurvefitError, match=words):
        model.fit(x, y, groups=groups, **options)
