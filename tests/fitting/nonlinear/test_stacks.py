"""Curves that are fitted together, and refits with a value held."""

import numpy as np
import pytest
from scipy.optimize import least_squares

from curvefit_app.api import NonlinearRegression
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.engine import fit_outputs
from curvefit_app.fitting.rows import Series, prepare
from curvefit_app.fitting.spec import FitSpec, Model, Weighting

DOSES = np.geomspace(0.01, 100, 12)


def four_pl(x, bottom, top, ec50, hill):
    return bottom + (top - bottom) / (1 + (ec50 / x) ** hill)


def plate(count, own_x):
    random = np.random.default_rng(0)
    for i in range(count):
        x = DOSES[i % 7 == 0 :] * random.uniform(0.5, 2) if own_x else DOSES
        truth = 0.5, random.uniform(2, 4), random.uniform(0.3, 3), random.choice([-1, 1.5])
        yield x, four_pl(x, *truth) * (1 + 0.03 * random.normal(size=len(x))), truth


def outputs_of(curves, weighting):
    return [prepare([Series("x", x)], [Series("y", y)], weighting)[0] for x, y, *_ in curves]


@pytest.mark.parametrize("own_x", [False, True])
@pytest.mark.parametrize("weights", ["none", "1/y^2"])
def test_each_curve_of_a_stack_is_fitted_as_if_alone(own_x, weights):
    curves, spec = list(plate(64, own_x)), FitSpec(Model("4pl"), Weighting(weights))
    outputs = outputs_of(curves, spec.weighting)
    fits = fit_outputs(outputs, spec)
    for fit, (x, y, truth) in zip(fits, curves, strict=True):
        root = 1 if weights == "none" else 1 / fit.values((x,))
        peer = least_squares(lambda p, x=x, y=y, w=root: (four_pl(x, *p) - y) * w, truth)
        assert fit.solution.rss == pytest.approx(2 * peer.cost, rel=1e-5)
    for i in range(0, 64, 9):
        (alone,) = fit_outputs([outputs[i]], spec)
        assert fits[i].estimation.parameters == pytest.approx(alone.solution.coefficients, 1e-7)
        assert fits[i].standard_errors == pytest.approx(alone.standard_errors, 1e-6)


@pytest.mark.parametrize("weights", ["none", "1/y^2"])
def test_a_curve_that_fails_leaves_the_others(weights):
    good, spec = list(plate(2, False)), FitSpec(Model("4pl"), Weighting(weights))
    curves = [(DOSES - 1, good[0][1]), good[0], (np.ones(12), good[0][1]), good[1]]
    fits = fit_outputs(outputs_of(curves, spec.weighting), spec)
    assert [isinstance(fit, CurvefitError) for fit in fits] == [True, False, True, False]
    assert fits[3].solution.coefficients[1] == pytest.approx(good[1][2][1], rel=0.1)


def test_a_response_at_the_top_dose_alone_is_not_a_flat_line():
    x = np.repeat(100 / 4.0 ** np.arange(8), 2)
    y = np.append([1, 1, 4.36, 4.33], 4 + 0.25 * np.random.default_rng(0).normal(size=12))
    step = np.sum((y[2:] - y[2:].mean()) ** 2)
    assert NonlinearRegression("4pl").fit(x, y).rss <= step * 1.001
