import numpy as np
import pytest
import statsmodels.api as sm

from tests.support.nonlinear import fitted


def test_a_robust_fit_that_creeps_towards_its_answer_gets_there():
    random = np.random.default_rng(10_000)
    x = random.uniform(1, 50, 10_000)
    y = 3 + 0.4 * x + np.sin(x / 4) + random.normal(0, 0.01, len(x)) * x
    model = sm.RLM(y / x, np.vander(x, 4, True) / x[:, None], sm.robust.norms.TukeyBiweight())
    expected = model.fit(maxiter=2000, tol=1e-13, conv="coefs").params
    fit = fitted("a + b*x + c*x^2 + d*x^3", x, y, weights="1/x^2", robust=True)
    assert fit.solution.coefficients == pytest.approx(expected, rel=1e-6)
