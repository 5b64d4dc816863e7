"""Models with hundreds of terms on many rows, which have short cuts of their own."""

import numpy as np
import pytest
from scipy.interpolate import BSpline

from curvefit_app import BasisRegression
from curvefit_app.errors import CurvefitError


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weight_decades", [1, 12])
def test_a_large_spline_agrees_with_dense_least_squares(intercept, weight_decades):
    random, x = np.random.default_rng(0), np.linspace(0, 61, 32_001)
    y = 1000 + np.sin(x) + random.normal(0, 0.1, len(x))
    w = 10 ** (weight_decades * random.random(len(x)) ** 2000)
    fit = BasisRegression("spline", knots=60, intercept=intercept).fit(x, y, w)
    design = BSpline.design_matrix(x, np.pad(np.arange(62.0), 3, mode="edge"), 3).toarray()
    if intercept:
        design[:, 0] = 1
    q, r = np.linalg.qr(design * np.sqrt(w)[:, None])
    expected = np.linalg.solve(r, q.T @ (y * np.sqrt(w)))
    variance = w @ (y - design @ expected) ** 2 / (len(x) - len(r))
    errors = np.sqrt(variance) * np.linalg.norm(np.linalg.inv(r), axis=1)
    assert fit.coefficients == pytest.approx(expected, abs=1e-6)
    assert fit.standard_errors == pytest.approx(errors, rel=1e-7)
    assert fit.predict(x) == pytest.approx(design @ expected, abs=1e-6)


@pytest.mark.parametrize(
    ("model", "inputs", "message"),
    [
        (BasisRegression("fourier", harmonics=100), lambda x: x, r"collinear.*fewer harmonics"),
        (BasisRegression("spline", knots=200), np.round, r"Too few distinct x.*fewer knots"),
        (BasisRegression("spline", knots=100), lambda x: np.c_[x, 2 * x], "collinear"),
        (BasisRegression("rbf", count=200, width=1e-9), lambda x: x, "collinear"),
    ],
)
def test_many_terms_are_refused_without_reducing_every_row(model, inputs, message, monkeypatch):
    monkeypatch.delattr("curvefit_app.fitting.linear.problem.reduce_rows")
    x = np.random.default_rng(0).uniform(0, 10, 60_000)
    with pytest.raises(CurvefitError, match=message):
        model.fit(inputs(x), np.sin(x))


def test_inputs_that_differ_in_one_row_only_are_not_refused(monkeypatch):
    monkeypatch.setattr("curvefit_app.fitting.linear.ordinary._SLOW_WORK", 0)
    x = np.random.default_rng(0).normal(size=(50_000, 1)).repeat(2, axis=1)
    x[12_345, 1] += 1
    fit = BasisRegression(["x1", "x2"]).fit(x, 1 + x @ [2, 3])
    assert fit.coefficients == pytest.approx([1, 2, 3])
