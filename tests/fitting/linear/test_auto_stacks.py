"""Auto's choices for many curves at once, against the rule itself and against each curve alone."""

import numpy as np
import pytest

from curvefit_app import Lasso, PolynomialRegression, Ridge
from curvefit_app.fitting.linear import cross_validation


def by_the_rule(x, y, penalty):
    """Each degree's whole error curve, with nothing stacked or given up."""
    lowest = []
    for degree in range(len(x) - 2):
        fit = PolynomialRegression(degree, penalty=penalty()).fit(x, y).fits[0]
        path = fit.solution.penalised.path()
        place = path.errors.argmin()
        lowest.append((path.errors[place], path.error_margins[place], path.strengths[place]))
    error, margin, _ = min(lowest)
    return next((degree, s) for degree, (e, _, s) in enumerate(lowest) if e <= error + margin)


@pytest.mark.parametrize("x", [np.linspace(0.1, 10, 11), np.geomspace(0.01, 100, 11)])
@pytest.mark.parametrize("penalty", [Lasso, Ridge])
def test_giving_up_hopeless_strengths_changes_no_choice(x, penalty, monkeypatch):
    ys = (x / (1 + x))[:, None] + np.random.default_rng(0).normal(0, 0.02, (len(x), 3))
    expected = np.array([by_the_rule(x, y, penalty) for y in ys.T])
    monkeypatch.setattr(cross_validation, "_FULL_STACK", 4)  # as if the curves were many
    found = PolynomialRegression("auto", penalty=penalty()).fit(x, ys)
    assert np.column_stack([found.degree, found.strength]) == pytest.approx(expected)


@pytest.mark.parametrize("weights", [None, "1/y^2"])
@pytest.mark.parametrize("penalty", [None, Lasso()])
def test_groups_with_unequal_x_are_fitted_as_each_is_alone(penalty, weights):
    random, groups = np.random.default_rng(1), np.repeat(np.arange(4), [12, 12, 11, 12])
    x = random.uniform(1, 9, len(groups)) * (1 + groups)
    y = 3 + np.sqrt(x) + random.normal(0, 0.02, len(x))
    model = PolynomialRegression("auto", penalty=penalty)
    for group, fit in enumerate(model.fit(x, y, weights, groups=groups).fits):
        alone = model.fit(x[groups == group], y[groups == group], weights)
        assert fit.solution.coefficients == pytest.approx(alone.coefficients, rel=1e-7)
