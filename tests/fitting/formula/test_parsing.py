"""Typed text becomes the tree that its writer meant, or one sentence that says where it failed."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curvefit_app import limits
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.formula import (
    Number,
    derivative,
    evaluate,
    linear_parts,
    names,
    parse,
    parse_terms,
    render,
)


def value(text, **values):
    return float(evaluate(parse(text), values))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2*x", 7),
        ("-x^2", -9),
        ("2^x^2", 512),
        ("2**-x", 0.125),
        ("12/x/2", 2),
        ("10 - x - 2", 5),
        ("x − 2·x² ÷ 3 × 2", -9),
        ("x⁻¹", 1 / 3),
        ("1e-3*x + .5 + 2. + 007", 9.503),
        ("log(x)", math.log(3)),
        ("LN(x) + Exp(1) + lg(100)", math.log(3) + math.e + 2),
        ("pi + π", math.tau),
        ("pow(x, 2)", 9),
        ("max(1, x, 2) + min(5, 4, x, 7)", 6),
        ("(x > 2) + (x ≤ 2) + (1 < x <= 3)", 2),
        ("T2(x)", 17),
        ("2*e^(-x)", 2 * math.exp(-3)),
        ("y = 2*x", 6),
        ("f(x) = 2*x", 6),
        (" x\n+\t1 ", 4),
    ],
)
def test_meaning(text, expected):
    assert value(text, x=3) == pytest.approx(expected, rel=1e-15)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("b*x + a + b", ("b", "x", "a")),
        ("lambda*x + if + None", ("lambda", "x", "if", "None")),
        ("τ*x + µ + μ", ("τ", "x", "µ", "μ")),
        ("T0 + T1*x", ("T0", "T1", "x")),
        ("a*e^(k*x)", ("a", "k", "x")),
        ("d/(1 + (x/e)^b)", ("d", "x", "e", "b")),
        ("e^x + e", ("e", "x")),
    ],
)
def test_names_in_order_of_appearance(text, expected):
    assert names(parse(text)) == expected


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("", 0),
        ("2x", 1),
        ("a*x +", 5),
        ("a*(x + 1", 2),
        ("a*x)", 3),
        ("a**/x", 3),
        ("1,5*x", 1),
        ("a*exq(x)", 2),
        ("a*LOG(x)", 2),
        ("a(x + 1)", 0),
        ("a*exp", 2),
        ("sin x", 4),
        ("x + atan2(x)", 4),
        ("exp()", 4),
        ("a = x", 2),
        ("y = ", 4),
        ("x + 1e999", 4),
        ("x²^3", 2),
        ("x.real", 1),
        ("x[0]", 1),
        ("'x'", 0),
        ("__import__(os)", 0),
        ("_chain(x, x)", 0),
        ("x + \0", 4),
    ],
)
def test_fault_is_placed(text, position):
    with pytest.raises(CurvefitError) as caught:
        parse(text)
    assert caught.value.position == position


def test_columns_go_by_any_name_in_square_brackets():
    columns = ["A [mV]", "pi", "e"]
    tree = parse("[A [mV]]]*pi + e^2", columns)
    assert evaluate(tree, dict(zip(columns, [2, 5, 3], strict=True))) == 19


def test_terms_are_split_and_faults_placed_in_the_whole_text():
    assert parse_terms("x; ln(x);", ["x"]) == (parse("x"), parse("ln(x)"))
    with pytest.raises(CurvefitError) as caught:
        parse_terms("x; ln(z)", ["x"])
    assert caught.value.position == 6


def use_in_every_way(tree):
    evaluate(tree, dict.fromkeys(names(tree), 0.5))
    for name in names(tree)[:2]:
        evaluate(derivative(tree, name), dict.fromkeys(names(tree), 0.5))
        linear_parts(tree, [name])
    return [render(tree, style) for style in ("text", "latex", "python", "excel")]


DEPTH = limits.FORMULA_NESTING


@pytest.mark.parametrize(
    "text",
    [
        "(" * DEPTH + "x" + ")" * DEPTH,
        "sin(a+x*" * DEPTH + "x" + ")" * DEPTH,
        "+".join("x" * 1000),
        "*".join("x" * 1000),
        "/".join("x" * 1000),
    ],
    ids=["brackets", "functions", "sum", "product", "quotient"],
)
def test_formulas_at_the_limits_work(text):
    assert parse(use_in_every_way(tree := parse(text))[0].replace(" ", "")) == tree


@pytest.mark.parametrize(
    "text",
    [
        "x" + " " * limits.FORMULA_CHARACTERS,
        "(" * (DEPTH + 1) + "x" + ")" * (DEPTH + 1),
        "-" * 1999 + "x",
        "^".join("x" * 1000),
        "<".join("x" * 1000),
        "min(a,a,a,a,a,a,a,x-a/" * DEPTH + "x" + ")" * DEPTH,
        "T20(a-x/" * DEPTH + "x" + ")" * DEPTH,
    ],
    ids=["long", "brackets", "signs", "powers", "comparisons", "lists", "expansions"],
)
def test_formulas_past_the_limits_are_refused(text):
    with pytest.raises(CurvefitError):
        use_in_every_way(parse(text))


def test_huge_powers_end_at_once():
    assert value("9^9^9^9") == math.inf


def test_undefined_values_are_nan_without_a_warning():
    found = evaluate(parse("sqrt(x) + (ln(x) > 0)"), {"x": np.array([-1.0, 4.0])})
    np.testing.assert_array_equal(found, [np.nan, 3])


def test_linear_parts():
    offset, (a, b) = linear_parts(parse("3*(a + b*x)/2 - a*x + x^2"), ["a", "b"])
    assert [evaluate(part, {"x": 4}) for part in (offset, a, b)] == [16, -2.5, 6]
    assert linear_parts(parse("a*x"), ["a"])[0] == Number(0)
    for text in ("a*b*x", "a + x/b", "a*exp(b*x)", "a^2 + b"):
        assert linear_parts(parse(text), ["a", "b"]) is None


PIECES = [*"xxxae1029.+-*/^(()),<>=;[]²⁻ ", "**", "<=", "1e", "exp(", "max(", "voigt(", "T3(", "pi"]


@settings(max_examples=1500)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_ends_in_a_tree_or_our_error(text):
    try:
        use_in_every_way(parse(text))
        parse_terms(text, ["x"])
    except CurvefitError as error:
        assert 0 <= (error.position or 0) <= len(text)
        assert "\n" not in str(error)
