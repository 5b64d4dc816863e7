"""Unpenalised fits and their statistics, against statsmodels, mpmath and hand arithmetic."""

import math

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import BSpline
from scipy.stats import chi2, norm

from curvefit_app import BasisRegression, LinearModel, PolynomialRegression
from curvefit_app.fitting.distributions import t_quantile, t_tails

seeds = st.integers(0, 10**6)


def close(value, digits=9):
    return pytest.approx(value, rel=10.0**-digits, abs=0)


def sample(seed, count=30):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0.5, 4, count)
    return x, 3 + 2 * x + rng.normal(size=count) * 0.2 * x, rng.uniform(0.1, 5, count)


@given(seeds, st.integers(1, 4), st.booleans(), st.sampled_from([9, 60, 7000]))
def test_weighted_polynomials_equal_statsmodels(seed, degree, intercept, count):
    x, y, w = sample(seed, count)
    design = np.vander(x, degree + 1, increasing=True)[:, not intercept :]
    theirs = sm.WLS(y, design, w).fit()
    ours = PolynomialRegression(degree, intercept=intercept).fit(x, y, w, level=0.9)
    assert np.all(np.abs(ours.coefficients - theirs.params) < 1e-8 * theirs.bse)
    assert ours.standard_errors == close(theirs.bse, 8)
    assert ours.covariance == close(theirs.cov_params(), 7)
    assert ours.t_values == pytest.approx(theirs.tvalues, rel=1e-8, abs=1e-8)
    assert ours.p_values == pytest.approx(theirs.pvalues, rel=1e-6, abs=1e-300)
    assert np.abs((ours.confidence_intervals - theirs.conf_int(0.1)).T / theirs.bse).max() < 1e-7
    assert (ours.rss, ours.dof) == (close(theirs.ssr), theirs.df_resid)
    assert ours.residual_sd == close(math.sqrt(theirs.scale))
    found, k = ours.statistics, design.shape[1] + 1
    assert found.r_squared == close(theirs.rsquared)
    assert found.adjusted_r_squared == close(theirs.rsquared_adj)
    assert found.r_squared_centred == close(1 - theirs.ssr / theirs.centered_tss, 8)
    assert found.log_likelihood == close(theirs.llf, 7)
    assert found.sigma_ml == close(math.sqrt(theirs.ssr / count))
    assert found.bic == close(theirs.bic + math.log(count), 7)
    assert found.aicc == close(theirs.aic + 2 + 2 * k * (k + 1) / (count - k - 1), 7)


@pytest.mark.parametrize(("weights", "power"), [(None, 0), ("1/x", 1), ("1/x^2", 2)])
def test_bands_use_the_weight_that_a_new_point_would_have(weights, power):
    (x, y, _), new = sample(1), np.array([0.2, 1.7, 2.2, 6.0])
    theirs = sm.WLS(y, np.vander(-x, 3), x**-power).fit()
    bands = theirs.get_prediction(np.vander(-new, 3), weights=new**-power)
    ours = PolynomialRegression(2).fit(-x, y, weights, trust_weights=True)
    assert np.transpose(ours.confidence_band(-new)) == close(bands.conf_int())
    assert np.transpose(ours.prediction_band(-new)) == close(bands.conf_int(obs=True))
    assert ours.fits[0].predict((-new,)).extrapolated.tolist() == [True, False, False, True]


def test_a_weight_column_is_interpolated_as_a_variance():
    x, y, w = sample(2)
    order, new = np.argsort(x), np.array([1.0, 2.5, 3.0])
    variance = np.interp(new, x[order], 1 / w[order])
    bands = (
        sm.WLS(y, np.vander(x, 2), w).fit().get_prediction(np.vander(new, 2), weights=1 / variance)
    )
    ours = PolynomialRegression(1).fit(x, y, w, trust_weights=True)
    assert np.transpose(ours.prediction_band(new)) == close(bands.conf_int(obs=True))


@pytest.mark.parametrize(("weights", "power"), [("1/y", 1), ("1/y^2", 2)])
def test_y_weights_come_from_the_curve_unless_measured_is_asked_for(weights, power):
    x, y, _ = sample(3)
    design = sm.add_constant(x)
    theirs = sm.WLS(y, design, y**-power).fit()
    measured = PolynomialRegression(1).fit(x, y, weights, measured_y=True)
    assert measured.coefficients == close(theirs.params)
    for _ in range(40):
        theirs = sm.WLS(y, design, theirs.fittedvalues**-power).fit()
    ours = PolynomialRegression(1).fit(x, y, weights)
    assert ours.coefficients == close(theirs.params)
    assert ours.standard_errors == close(theirs.bse)


def test_absolute_sigma_drops_the_scale_and_adds_chi_squared():
    x, y, sigma = sample(4)
    theirs = sm.WLS(y, sm.add_constant(x), sigma**-2).fit(cov_type="fixed scale")
    ours = PolynomialRegression(1).fit(x, y, sigma=sigma, absolute_sigma=True)
    assert ours.standard_errors == close(theirs.bse)
    assert ours.confidence_intervals[:, 1] == close(theirs.params + norm.ppf(0.975) * theirs.bse)
    assert ours.p_values == close(2 * norm.sf(np.abs(theirs.tvalues)), 7)
    assert ours.statistics.chi_squared == close(theirs.ssr)
    assert ours.statistics.chi_squared_p == close(chi2.sf(theirs.ssr, 28))


def test_two_inputs_run_by_total_degree():
    rng = np.random.default_rng(5)
    (a, b), y = rng.uniform(1, 3, (2, 40)), rng.normal(size=40)
    design = np.c_[np.ones(40), a, b, a * a, a * b, b * b]
    for intercept in (True, False):
        theirs = sm.OLS(y, design[:, not intercept :]).fit()
        ours = PolynomialRegression(2, intercept=intercept).fit(np.c_[a, b], y)
        assert ours.terms == ("1", "x1", "x2", "x1²", "x1·x2", "x2²")[not intercept :]
        assert ours.coefficients == close(theirs.params)
        assert ours.standard_errors == close(theirs.bse)
    plane = LinearModel().fit(np.c_[a, b], y)
    assert plane.coefficients == close(sm.OLS(y, design[:, :3]).fit().params)


def spline_columns(x):
    knots = np.pad(np.quantile(x, [0, 1 / 3, 2 / 3, 1]), 3, mode="edge")
    return BSpline.design_matrix(x, knots, 3, True).toarray().T[1:]


def waves(x, period):
    return [f(2 * np.pi * k * x / period) for k in (1, 2) for f in (np.sin, np.cos)]


def bumps(x):
    centres = np.linspace(x.min(), x.max(), 3)[:, None]
    return np.exp(-0.5 * ((x - centres) / (np.ptp(x) / 2)) ** 2)


def chebyshev_columns(x):
    return np.polynomial.chebyshev.chebvander(2 * (x - x.min()) / np.ptp(x) - 1, 3).T[1:]


@pytest.mark.parametrize("count", [30, 9000])
@pytest.mark.parametrize(
    ("model", "columns"),
    [
        (BasisRegression("chebyshev", degree=3), chebyshev_columns),
        (BasisRegression("fourier", harmonics=2), lambda x: waves(x, 2 * np.ptp(x))),
        (BasisRegression("fourier", harmonics=2, period=3.0), lambda x: waves(x, 3)),
        (BasisRegression("spline", knots=2), spline_columns),
        (BasisRegression("rbf", count=3), bumps),
        (BasisRegression("logarithmic"), lambda x: [np.log(x)]),
        (BasisRegression("reciprocal"), lambda x: [1 / x]),
        (BasisRegression("log(x); 1/x"), lambda x: [np.log(x), 1 / x]),
        (BasisRegression([np.sin, "log(x)"]), lambda x: [np.sin(x), np.log(x)]),
    ],
)
def test_every_basis_has_the_stated_terms(model, columns, count):
    x, y, w = sample(6, count)
    theirs = sm.WLS(y, np.column_stack([np.ones(count), *columns(x)]), w).fit()
    ours = model.fit(x, y, w)
    assert ours.coefficients == close(theirs.params, 8)
    assert ours.standard_errors == close(theirs.bse, 8)
    assert ours.predict(x) == close(theirs.fittedvalues)


def test_a_tiny_coefficient_of_a_huge_term_is_not_taken_for_rounding():
    x = np.linspace(195, 200, 9)
    fit = BasisRegression("exp(x); x").fit(x, 2 + 3 * np.exp(x - 200) + x)
    assert fit.coefficients == close([2, 3 * math.exp(-200), 1])


def test_aicc_needs_more_than_p_plus_two_rows():
    x, y, _ = sample(7)
    assert math.isnan(PolynomialRegression(1).fit(x[:4], y[:4]).statistics.aicc)
    assert math.isfinite(PolynomialRegression(1).fit(x[:5], y[:5]).statistics.aicc)


def exact_tails(t, dof):
    with mpmath.workdps(60):
        t, dof = mpmath.mpf(t), mpmath.mpf(dof)
        if dof == mpmath.inf:
            return float(mpmath.erfc(t / mpmath.sqrt(2)))
        return float(mpmath.betainc(dof / 2, 0.5, 0, dof / (dof + t * t), regularized=True))


@pytest.mark.parametrize("dof", [0.3, 1, 2, 3.7, 6, 20, 99, 101, 10**4, 2 * 10**7, math.inf])
def test_students_t_equals_mpmath(dof):
    t = np.array([1e-9, 0.01, 0.7, 1.9, 2.4, 2.5, 3, 8, 30])
    assert t_tails(-t, dof) == close([exact_tails(size, dof) for size in t], 12)
    for tail in (1e-12, 1e-4, 0.025, 0.3, 0.4999):
        assert exact_tails(-t_quantile(tail, dof), dof) == close(2 * tail, 11)
    assert t_quantile(0.75, dof) == -t_quantile(0.25, dof)


def test_students_t_at_its_edges():
    assert t_tails(np.array([0, np.inf, np.nan]), 5) == pytest.approx([1, 0, np.nan], nan_ok=True)
    assert math.isnan(t_quantile(0.975, 0))
    assert t_quantile(0.975, 1e-6) == math.inf
    assert t_quantile(0.5, 3) == 0
