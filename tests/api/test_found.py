"""Values read off the curve, and the recommended model, from Python."""

import numpy as np
import pytest
from pytest import approx

from curvefit_app import AutoModel, CurvefitError, NonlinearRegression, PolynomialRegression

X = np.linspace(0, 10, 21)
WOBBLE = 1e-6 * np.sin(17 * X)


def test_find_and_derive_serve_every_group_and_a_refit():
    x, y = np.r_[X, X], np.r_[1 + 2 * X + WOBBLE, 7 - X - WOBBLE]
    asked = {"find": ["area:0:2", "crossing", "maximum"], "derive": {"twice": "2*slope"}}
    result = PolynomialRegression(1).fit(x, y, groups=np.repeat(["a", "b"], 21), **asked)
    second = result.found[1]
    assert second["area from 0 to 2"].value == approx(12)
    assert second["crossing with curve 1"].value == approx(2)
    assert second["twice"].low < -2 < second["twice"].high
    assert not second["maximum"].determined and "at an end" in result.notices[1][-1].text
    assert result.refit(PolynomialRegression(1, robust=True)).found[0]["twice"].value == approx(4)


def test_a_yield_uses_the_rows_beyond_the_range():
    stress = np.linspace(0, 290, 1500)
    percent = 100 * stress / 70e3 + 0.2 * (stress / 250) ** 20
    result = PolynomialRegression(1).fit(percent, stress, x_range=(0, 0.2), find="yield:0.2:%")
    assert result.found["0.2% yield"].value == approx(250, abs=0.05)


@pytest.mark.parametrize("asked", [{"find": "slope:q"}, {"find": "top"}, {"derive": {"r": "Km"}}])
def test_a_bad_request_gets_a_sentence(asked):
    with pytest.raises(CurvefitError):
        PolynomialRegression(1).fit(X, X + WOBBLE, **asked)


def test_auto_finds_the_curve():
    noise = np.random.default_rng(0).normal(0, 0.02, 21)
    result = AutoModel().fit(X, 5 * np.exp(-0.5 * (X - 4) ** 2) + 1 + noise)
    assert result.model == "gaussian"


def test_a_thermistor_in_kelvin_is_not_taken_for_one_in_celsius():
    kelvin = 340 + 5 * X
    ohms = 1e4 * np.exp(3900 * (1 / kelvin - 1 / 298.15))
    assert NonlinearRegression("beta-thermistor").fit(ohms, kelvin).coefficients == approx(
        [1e4, 3900]
    )
