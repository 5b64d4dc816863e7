"""Equations as Prism and Origin write them."""

import numpy as np
import pytest

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.formula import evaluate, names, parse
from tests.support.nonlinear import fitted

X = np.linspace(0.5, 6, 12)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Y=a*X", 2 * X),
        ("y = a*x^2;", 2 * X**2),
        ("Y=a*log(X)+ln(X)", 2 * np.log10(X) + np.log(X)),
        ("y=a*log(x)", 2 * np.log(X)),
        ("Y=sqr(X-a)", (X - 2) ** 2),
        ("Y=IF(X<a, 1, EXP(a-X))", np.where(X < 2, 1, np.exp(2 - X))),
    ],
)
def test_it_means_what_it_meant_there(text, expected):
    np.testing.assert_allclose(evaluate(parse(text), {"x": X, "a": 2.0}), expected)


def test_a_capital_beside_x_is_a_parameter():
    assert set(names(parse("X*x"))) == {"X", "x"}
    assert set(names(parse("Y=(X-X1)/X0"))) == {"x", "X1", "X0"}


def test_a_log_of_unknown_base_is_refused():
    with pytest.raises(CurvefitError, match="ln or log10"):
        parse("a*log(X)")


@pytest.mark.parametrize("slope", [-1.2, 0.8])
def test_top_is_above_bottom(slope):
    dose = np.linspace(-9, -4, 12)
    response = 5 + 90 / (1 + 10 ** ((-6.8 - dose) * slope))
    fit = fitted("Y=Bottom+(Top-Bottom)/(1+10^((LogIC50-X)*HillSlope))", dose, response)
    np.testing.assert_allclose(fit.solution.coefficients, [5, 95, -6.8, slope], rtol=1e-6)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Span=Y0-Plateau\nY=Plateau+Span*exp(-K*X)", "Plateau + (Y0-Plateau)*exp(-K*x)"),
        ("u=log(X); v=u^2; Y=a/v", "a/log10(x)^2"),
        ("t = x - x0 y = a*t^2", "a*(x - x0)^2"),
        ("Y=X^Hillslope/(X^HillSlope+K*k)", "x^Hillslope/(x^Hillslope+K*k)"),
    ],
)
def test_earlier_lines_are_written_out_and_prism_s_words_have_no_case(typed, plain):
    assert parse(typed) == parse(plain)


def test_case_matters_in_a_formula_that_is_not_prism_s():
    assert {*names(parse("y = Top*x + top"))} == {"Top", "top", "x"}


def test_lines_that_double_each_other_are_refused_at_once():
    lines = "".join(f"a{n + 1}=a{n}*a{n}\n" for n in range(80))
    with pytest.raises(CurvefitError, match="too long"):
        parse(f"{lines}Y=a80*X")
