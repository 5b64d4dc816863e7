"""Weights from the scatter of replicates."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import optimize, stats

from curvefit_app.analysis.outcome import analyse
from tests.support.calibration import LEVELS, TRIPLICATES, analysed, analysis_of

X = TRIPLICATES
TRUE = 0.1 + 0.02 * X


@pytest.mark.parametrize(("a", "b"), [(0.01, 0), (0.005, 0.03), (0, 0.03)])
def test_the_scatter_model_makes_the_levels_variances_most_likely(a, b):
    y = np.random.default_rng(0).normal(TRUE, np.hypot(a, b * TRUE))
    means, variances = y.reshape(8, 3).mean(axis=1), y.reshape(8, 3).var(axis=1, ddof=1)

    def unlikelihood(ab):
        return -stats.gamma.logpdf(variances, 1, scale=ab[0] ** 2 + (ab[1] * means) ** 2).sum()

    limits = {"xatol": 1e-10, "fatol": 1e-13}
    a, b = optimize.minimize(unlikelihood, [0.01, 0.02], method="Nelder-Mead", options=limits).x
    fitted = TRUE
    for _ in range(30):
        weights = 1 / (a**2 + (b * fitted) ** 2)
        fitted = (peer := sm.WLS(y, sm.add_constant(X), weights).fit()).fittedvalues
    fit = analysed(analysis_of(X, y, "replicates"))[1].fit
    assert fit.solution.coefficients == approx(peer.params, rel=1e-4)
    assert fit.standard_errors == approx(peer.bse, rel=1e-3)
    slope, t = fit.coefficients[1], stats.t.ppf(0.975, 1 / (1 / 22 + 1 / 16))
    assert slope.high - slope.value == approx(t * slope.se)


def test_replicates_that_happen_to_agree_do_not_take_over():
    y = TRUE * (1 + np.tile([-0.03, 0, 0.03], 8))
    y[9:12] = y[10]
    weights = analysed(analysis_of(X, y, "replicates"))[1].fit.root_weights
    assert weights[6] > weights[9] > weights[12]


@pytest.mark.parametrize("x", [LEVELS, X, np.r_[LEVELS, 0.5]])
def test_without_scatter_among_replicates_there_is_a_message(x):
    assert "repeated readings" in str(analyse(analysis_of(x, np.sqrt(x), "replicates")).failure)
