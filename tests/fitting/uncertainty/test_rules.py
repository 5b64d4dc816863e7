"""Each rule that widens an interval, against its formula written out with whole matrices."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import optimize, stats

from curvefit_app import PolynomialRegression
from curvefit_app.analysis.description import conventions
from tests.support.calibration import (
    DOSES,
    LEVELS,
    analysed,
    analysis_of,
    command,
    four_pl,
    read_off,
    with_readings,
)

X = LEVELS.repeat(2)
DESIGN = sm.add_constant(X)
TRUE = 0.05 + 0.02 * X
UNEVEN = np.random.default_rng(4).normal(TRUE, np.hypot(0.005, 0.04 * TRUE))
AT = np.array([1.0, 30, 100])


def rules(analysis):
    outcome, result = analysed(analysis)
    return " ".join(conventions(outcome, result, result.fit))


def reml(y, signal):
    """a and b, by the likelihood of the contrasts that no line can change."""
    contrasts = np.linalg.svd(DESIGN)[0][:, 2:]

    def unlikelihood(ab):
        covariance = contrasts.T * (ab[0] ** 2 + (ab[1] * signal) ** 2) @ contrasts
        return -stats.multivariate_normal.logpdf(y @ contrasts, cov=covariance)

    limits = {"xatol": 1e-9, "fatol": 1e-12}
    return optimize.minimize(unlikelihood, [0.01, 0.03], method="Nelder-Mead", options=limits).x


def test_uneven_scatter_changes_the_prediction_band_and_nothing_else():
    peer, ours = sm.OLS(UNEVEN, DESIGN).fit(), PolynomialRegression().fit(X, UNEVEN)
    a, b = reml(UNEVEN, peer.fittedvalues)
    signal = sm.WLS(UNEVEN, DESIGN, 1 / (a**2 + (b * peer.fittedvalues) ** 2)).fit().fittedvalues
    a, b = reml(UNEVEN, signal)
    textbook = peer.get_prediction(sm.add_constant(AT))
    shares, curve = sm.add_constant(AT) @ np.linalg.pinv(DESIGN), textbook.predicted_mean
    variance = a**2 + (b * curve) ** 2 + shares**2 @ (a**2 + (b * signal) ** 2)
    half = stats.t.ppf(0.975, 7) * np.sqrt(variance)
    assert ours.prediction_band(AT)[1] - curve == approx(half, rel=1e-3)
    assert ours.coefficients == approx(peer.params, rel=1e-12)
    assert ours.standard_errors == approx(peer.bse, rel=1e-12)
    assert np.transpose(ours.confidence_band(AT)) == approx(textbook.conf_int())
    trusting = PolynomialRegression().fit(X, UNEVEN, trust_weights=True)
    assert np.transpose(trusting.prediction_band(AT)) == approx(textbook.conf_int(obs=True))


def test_the_command_gives_either_interval_and_says_which(tmp_path):
    path = tmp_path / "standards.csv"
    np.savetxt(path, np.c_[X, UNEVEN], delimiter=",", header="conc,abs", comments="")
    usual, trusting = (command(path, "--unknown", 1.9, *more) for more in ([], ["--trust-weights"]))
    assert "As the scatter contradicts" in " ".join(usual["conventions"])
    assert "trust the weights" in " ".join(trusting["conventions"])
    ours = PolynomialRegression().fit(X, UNEVEN).prediction_band(usual["unknowns"][0]["interval"])
    assert (ours[1][0], ours[0][1]) == approx((1.9, 1.9))
    ends = sm.add_constant(np.array(trusting["unknowns"][0]["interval"]))
    theirs = sm.OLS(UNEVEN, DESIGN).fit().get_prediction(ends).conf_int(obs=True)
    assert (theirs[0, 1], theirs[1, 0]) == approx((1.9, 1.9))


def test_the_scatter_is_tested_only_when_a_new_reading_is_asked_about():
    outcome, result = analysed(analysis_of(X, UNEVEN))
    result.fit.predict((AT,), new_points=False)
    assert result.fit.coefficients and conventions(outcome, result, result.fit)
    assert "mismatch" not in vars(result.fit)


def test_weights_that_suit_the_scatter_are_not_remarked_on():
    even = TRUE + np.tile([-0.01, 0.01], 8)
    assert "contradicts" not in rules(with_readings(analysis_of(X, even), [1.0]))


@pytest.mark.parametrize(("scale", "weights"), [(1e-100, None), (-1e100, None), (1e-30, "1/x")])
def test_the_units_of_y_do_not_matter(scale, weights):
    usual, scaled = (PolynomialRegression().fit(X, UNEVEN * k, weights) for k in (1, scale))
    widths = [np.ptp(fit.prediction_band(AT), axis=0) for fit in (usual, scaled)]
    assert widths[1] / abs(scale) == approx(widths[0], rel=1e-6)


@pytest.mark.parametrize("digits", [0, 6])
def test_a_large_table_gets_its_true_band_in_any_order(digits):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 30_000).round(digits)
    y = random.normal(100 + 100 * x, np.hypot(10, 5 + 5 * x)).round(digits)
    at, order = np.array([0, 5, 10]), random.permutation(len(x))
    fits = PolynomialRegression().fit(x, y), PolynomialRegression().fit(x[order], y[order])
    widths = [np.ptp(fit.prediction_band(at), axis=0) for fit in fits]
    assert widths[0] == approx(2 * 1.96 * np.hypot(10, 5 + 5 * at), rel=0.12)
    assert widths[1] == approx(widths[0], rel=1e-6)


def test_a_robust_fit_does_not_take_its_outlier_for_scatter():
    y = TRUE + np.tile([-0.01, 0.01], 8) + (np.arange(16) == 13)
    assert np.ptp(PolynomialRegression(robust=True).fit(X, y).prediction_band(50)) < 0.1


def less_blank(blanks, y, weights="none"):
    analysis = analysis_of(np.r_[np.zeros(len(blanks)), X], np.r_[blanks, y], weights)
    return analysis.with_settings(subtract_blank=True)


@pytest.mark.parametrize("blanks", [[0.06], [0.02, 0.05, 0.09]])
def test_a_free_intercept_takes_all_of_the_blanks_error_and_unknowns_none(blanks):
    peer, count = sm.OLS(UNEVEN, DESIGN).fit(), len(blanks)
    variance = (4 * peer.scale + count * np.var(blanks)) / (count + 3) / count
    fit = analysed(less_blank(blanks, UNEVEN))[1].fit
    assert fit.covariance == approx(peer.cov_params() + np.diag([variance, 0]))
    ours, plain = (read_off(a, 1.0) for a in (less_blank(blanks, UNEVEN), analysis_of(X, UNEVEN)))
    assert np.r_[ours.low, ours.high] == approx(np.r_[plain.low, plain.high])
    assert "blank's error" in rules(less_blank(blanks, UNEVEN))


def test_through_the_origin_one_blanks_error_reaches_the_slope():
    shared = np.eye(16) + 1
    scatter, shares = sm.GLS(UNEVEN - 0.08, X, shared).fit().scale, X / (X @ X)
    fit = analysed(less_blank([0.08], UNEVEN).with_model(intercept=False))[1].fit
    assert fit.solution.coefficients == approx([shares @ (UNEVEN - 0.08)])
    assert fit.covariance[0, 0] == approx(scatter * shares @ shared @ shares)


def test_weights_that_ignore_a_noise_floor_do_not_hide_the_blanks_error():
    y = TRUE + np.tile([-0.01, 0.01], 8)
    fit = analysed(less_blank([0.05], y, "1/x^2"))[1].fit
    peer = sm.WLS(y, DESIGN, X**-2.0).fit()
    a, b = reml(y, TRUE)
    assert fit.standard_errors[0] == approx(np.linalg.norm([peer.bse[0], a, b * 0.05]), rel=1e-3)


@pytest.mark.parametrize("weights", ["1/y", "1/y^2", "replicates"])
@pytest.mark.parametrize("measured", [False, True])
def test_a_competitive_elisa_has_the_same_shape_with_its_blank_subtracted(weights, measured):
    dose = DOSES.repeat(2)
    y = four_pl(dose, 2.8, 0.06) * np.random.default_rng(0).normal(1, 0.04, 20)
    y[2] = y[:2].mean()  # exactly 0 once the blank is off
    subtracted = analysis_of(dose, y, weights, "4pl").with_settings(subtract_blank=True)
    plain = analysis_of(dose[2:], y[2:], weights, "4pl")
    ours, right = (
        analysed(a.with_weighting(measured_y=measured))[1].fit for a in (subtracted, plain)
    )
    assert ours.values((dose[2:],)) + y[2] == approx(right.values((dose[2:],)), rel=1e-6)


@pytest.mark.parametrize("weights", [None, "1/x^2"])
def test_auto_degree_takes_its_bands_from_one_degree_higher(weights):
    y = np.c_[TRUE + np.tile([-0.01, 0.01], 8), TRUE + np.tile([0.02, -0.02], 8)]
    auto, higher = (PolynomialRegression(degree).fit(X, y, weights) for degree in ("auto", 2))
    assert auto.degree.tolist() == [1, 1]
    assert np.array(auto.confidence_band(AT)) == approx(np.array(higher.confidence_band(AT)))
    assert np.array(auto.prediction_band(AT)) == approx(np.array(higher.prediction_band(AT)))


def test_auto_degree_keeps_its_own_bands_where_no_higher_one_has_any():
    x, y = [1, 1, 2, 2], [1.0, 1.1, 2.0, 2.1]
    auto, line = (PolynomialRegression(degree).fit(x, y) for degree in ("auto", 1))
    assert np.array(auto.confidence_band(AT)) == approx(np.array(line.confidence_band(AT)))
