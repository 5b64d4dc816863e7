"""Weights from the scatter of replicates."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats

from curvefit_app.analysis.outcome import analyse
from tests.support.calibration import LEVELS, TRIPLICATES, analysed, analysis_of

X = TRIPLICATES
TRUE = 0.1 + 0.02 * X


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("power", [0, 1, 2])
def test_the_variance_function_is_a_gamma_regression_on_the_levels(power):
    y = TRUE + 0.02 * TRUE ** (power / 2) * np.random.default_rng(power).normal(size=24)
    means, variances = y.reshape(8, 3).mean(axis=1), y.reshape(8, 3).var(axis=1, ddof=1)
    family = sm.families.Gamma(sm.families.links.Log())
    law = sm.GLM(variances, sm.add_constant(np.log(means)), family).fit(tol=1e-14)
    fitted = TRUE
    for _ in range(30):
        weights = 1 / law.predict(sm.add_constant(np.log(fitted)))
        fitted = (peer := sm.WLS(y, sm.add_constant(X), weights).fit()).fittedvalues
    fit = analysed(analysis_of(X, y, "replicates"))[1].fit
    assert fit.solution.coefficients == approx(peer.params, rel=1e-6)
    assert fit.standard_errors == approx(peer.bse, rel=1e-5)
    slope, t = fit.coefficients[1], stats.t.ppf(0.975, 1 / (1 / 22 + 1 / 16))
    assert slope.high - slope.value == approx(t * peer.bse[1], rel=1e-5)


def test_replicates_that_happen_to_agree_do_not_take_over():
    y = TRUE * (1 + np.tile([-0.03, 0, 0.03], 8))
    y[9:12] = y[10]
    weights = analysed(analysis_of(X, y, "replicates"))[1].fit.root_weights
    assert weights[6] > weights[9] > weights[12]


@pytest.mark.parametrize("x", [LEVELS, X, np.r_[LEVELS, 0.5]])
def test_without_scatter_among_replicates_there_is_a_message(x):
    assert "repeated readings" in str(analyse(analysis_of(x, np.sqrt(x), "replicates")).failure)


@pytest.mark.parametrize(("slope", "warned"), [(-0.015, True), (0.015, False)])
def test_weights_from_a_y_that_falls_from_its_blank_are_pointed_out(slope, warned):
    x = np.r_[0, 0, TRIPLICATES[9:]]
    y = (2 + slope * x) * (1 + 0.002 * np.random.default_rng(0).normal(size=len(x)))
    _, result = analysed(analysis_of(x, y, "1/y^2").with_settings(subtract_blank=True))
    assert ("weights-after-blank" in [notice.code for notice in result.fit.notices]) == warned
