"""What must hold for every basis and penalty."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curvefit_app import BasisRegression, ElasticNet, Lasso, PolynomialRegression, Ridge
from curvefit_app.fitting.formula import evaluate, parse

BASES = {
    "polynomial": {"degree": 4},
    "chebyshev": {"degree": 4},
    "fourier": {"harmonics": 2},
    "spline": {"knots": 2},
    "rbf": {"count": 4},
    "logarithmic": {},
    "reciprocal": {},
    "terms": {"terms": "sqrt(x); 1/x; x^2"},
}
SHIFTABLE = ["polynomial", "chebyshev", "fourier", "spline", "rbf"]
PENALTIES = [Ridge, Lasso, ElasticNet]
WEIGHTS = [None, "1/x", "1/x^2", "1/y", "1/y^2", "replicates"]

every_basis = pytest.mark.parametrize("basis", BASES)
few = settings(max_examples=10)
seeds, units = st.integers(0, 10**6), st.floats(-9, 9).map(lambda exponent: 10**exponent)
weightings = st.sampled_from(WEIGHTS)
penalties = st.sampled_from([None, Ridge(0.3), Lasso(0.3), ElasticNet(0.3), Ridge(), Lasso()])


def model(basis, penalty=None, intercept=True):
    return BasisRegression(basis, penalty=penalty, intercept=intercept, **BASES[basis])


def sample(seed, count=40):
    rng = np.random.default_rng(seed)
    x = np.round(rng.uniform(1, 9, count), 1)
    return x, (5 + x + np.sin(x)) * rng.normal(1, 0.03, count), rng


def same(curve, tolerance=1e-8):
    return pytest.approx(curve, rel=0, abs=tolerance * np.abs(curve).max())


def in_python(formula, **inputs):
    return eval(formula, {**vars(np), **inputs})


@every_basis
@few
@given(seeds, penalties, weightings, st.booleans())
def test_row_order_changes_nothing(basis, seed, penalty, weights, intercept):
    x, y, rng = sample(seed)
    intercept |= weights in WEIGHTS[3:]  # which need a curve that is clear of zero
    order, chosen = rng.permutation(len(x)), model(basis, penalty, intercept)
    first, second = chosen.fit(x, y, weights), chosen.fit(x[order], y[order], weights)
    assert second.predict(x) == same(first.predict(x))
    assert second.strength == pytest.approx(first.strength)


@every_basis
@few
@given(seeds, units, units, weightings)
def test_units_do_not_change_an_unpenalised_curve(basis, seed, x_unit, y_unit, weights):
    x, y, _ = sample(seed)
    first, second = (
        model(basis).fit(x, y, weights),
        model(basis).fit(x * x_unit, y * y_unit, weights),
    )
    assert second.predict(x * x_unit) / y_unit == same(first.predict(x))
    assert second.prediction_band(x * x_unit)[1] / y_unit == same(first.prediction_band(x)[1])


@given(seeds, units, penalties, weightings, st.sampled_from([0, 273.15]))
def test_the_unit_of_x_does_not_change_a_penalised_polynomial(seed, unit, penalty, weights, shift):
    x, y, _ = sample(seed)
    x, chosen = x + shift, PolynomialRegression(6, penalty=penalty)
    first = chosen.fit(x, y, weights).predict(x)
    assert chosen.fit(x * unit, y, weights).predict(x * unit) == same(first)


@every_basis
@few
@given(seeds, units, penalties)
def test_the_size_of_the_weights_changes_no_curve(basis, seed, size, penalty):
    x, y, rng = sample(seed)
    w, chosen = rng.uniform(0.5, 2, len(x)), model(basis, penalty)
    assert chosen.fit(x, y, w * size).predict(x) == same(chosen.fit(x, y, w).predict(x))


@every_basis
@few
@given(seeds, st.booleans())
def test_a_weight_of_two_is_a_doubled_row(basis, seed, intercept):
    x, y, rng = sample(seed)
    w, chosen = rng.integers(1, 3, len(x)), model(basis, None, intercept)
    doubled = chosen.fit(np.repeat(x, w), np.repeat(y, w))
    assert chosen.fit(x, y, w).coefficients == same(doubled.coefficients, 1e-11)


@every_basis
@pytest.mark.parametrize("penalty", PENALTIES)
def test_no_strength_is_no_penalty(basis, penalty):
    x, y, _ = sample(0)
    plain, zero = model(basis).fit(x, y, "1/x"), model(basis, penalty(0)).fit(x, y, "1/x")
    assert zero.coefficients.tolist() == plain.coefficients.tolist()
    assert zero.p_values.tolist() == plain.p_values.tolist()
    assert model(basis, penalty(1e-13)).fit(x, y, "1/x").predict(x) == same(plain.predict(x))


@every_basis
@few
@given(seeds, penalties, st.booleans(), st.booleans())
def test_the_exported_formula_is_the_curve(basis, seed, penalty, intercept, timestamps):
    x, y, _ = sample(seed)
    x = 1.7e9 + 3600 * x if timestamps and basis in SHIFTABLE else x
    fit, grid = model(basis, penalty, intercept).fit(x, y), np.linspace(x.min(), x.max(), 77)
    assert in_python(fit.formula, x=grid) == same(fit.predict(grid), 1e-9)


@pytest.mark.parametrize("basis", [*SHIFTABLE, "logarithmic"])
@pytest.mark.parametrize("penalty", [None, Lasso(0.1)])
def test_the_formula_of_two_inputs_is_the_surface(basis, penalty):
    x = np.random.default_rng(0).uniform([1, 2000], [4, 2030], (90, 2))
    fit = model(basis, penalty).fit(x, np.sin(x[:, 0]) + np.cos(x[:, 1] / 9))
    assert in_python(fit.formula, x1=x[:, 0], x2=x[:, 1]) == same(fit.predict(x))


@every_basis
@few
@given(seeds, st.sampled_from([0, 500, 1.7e9]), st.floats(-8, -1), st.sampled_from([30, 900]))
def test_a_retyped_equation_stays_close(basis, seed, shift, log_noise, count):
    rng = np.random.default_rng(seed)
    t = np.geomspace(0.1, 100, count)
    x, y = t + shift * (basis in SHIFTABLE), (2 + 0.37 * t - 1e-3 * t * t)
    y += rng.normal(size=count) * 10**log_noise * t
    fit = model(basis).fit(x, y, t**-2)
    retyped = evaluate(parse(str(fit).removeprefix("y = ")), {"x": x})
    allowed = np.clip(0.05 * fit.residual_sd * t, 1e-6 * np.ptp(y), 1e-3 * np.ptp(y))
    assert np.all(np.abs(retyped - fit.predict(x)) <= allowed)


def test_the_equation_has_four_digits_where_they_are_enough():
    x = np.arange(8.0)
    fit = PolynomialRegression(1).fit(x, np.pi + np.e * x + [1, -1, -1, 1, 1, -1, -1, 1])
    assert str(fit) == "y = 3.142 + 2.718·x"


def test_timestamps_are_written_about_their_middle():
    x = 1.7e9 + np.arange(0, 601, 30.0)
    fit = PolynomialRegression(3).fit(x, np.cos((x - 1.7e9) / 200))
    assert len(re.findall(r"\(x − 1700000300\)", str(fit))) == 3
    assert fit.terms == ("1", "x", "x²", "x³")


@every_basis
@few
@given(seeds, penalties, weightings, st.sampled_from([40, 40, 5200]))
def test_several_outputs_equal_each_alone(basis, seed, penalty, weights, count):
    x, y, rng = sample(seed, count)
    ys = y[:, None] * [1, 1e6, 3] * rng.normal(1, 0.01, (count, 3))
    ys[3, 2] = np.nan
    together = model(basis, penalty).fit(x, ys, weights)
    for k, column in enumerate(ys.T):
        alone = model(basis, penalty).fit(x, column, weights)
        assert together.predict(x)[:, k] == same(alone.predict(x))
        assert together.standard_errors[:, k] == pytest.approx(alone.standard_errors, nan_ok=True)
        assert together.r_squared[k] == pytest.approx(alone.r_squared)
        assert together.n[k] == count - (k == 2)
