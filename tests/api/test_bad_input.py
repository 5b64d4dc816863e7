"""Input that is wrong, extreme or barely enough: a right answer or one sentence."""

import itertools
import math

import numpy as np
import pytest

from curvefit_app import (
    BasisRegression,
    CurvefitError,
    ElasticNet,
    Lasso,
    LinearModel,
    NonlinearRegression,
    PolynomialRegression,
    Ridge,
)
from curvefit_app.fitting.catalogue import BASES

X = np.arange(1.0, 13)
Y = 1 + 2 * X + np.sin(X)
LINE = PolynomialRegression(1)


def refusal(model, *data, **options):
    with pytest.raises(CurvefitError) as caught:
        model.fit(*data, **options)
    assert str(caught.value).endswith((".", "?")) and "\n" not in str(caught.value)
    return caught.value


def codes(fit):
    return [notice.code for notice in fit.notices]


def test_collinear_terms_are_named_and_the_innocent_are_not():
    text = str(refusal(BasisRegression("log(x); sqrt(x); log(x^2)"), X, Y))
    assert "ln(x) and ln(x²)" in text and "sqrt" not in text
    text = str(refusal(LinearModel(), np.c_[X, X % 5, 1.8 * X + 32], Y))
    assert "x1 and x3" in text and "x2" not in text
    text = str(refusal(LinearModel(), np.c_[X, 0 * X + 4], Y))
    assert "x2 is constant" in text and "x1" not in text


@pytest.mark.parametrize("count", [12, 9000])
def test_too_few_distinct_x_values_name_the_terms(count):
    x, y = np.resize([1.1, 2.7, 3.3], count), np.resize(Y, count)
    text = str(refusal(PolynomialRegression(3), x, y))
    assert "distinct" in text and "x³" in text
    assert PolynomialRegression(3, penalty=Ridge(1)).fit(x, y).effective_dof < 3


@pytest.mark.parametrize("penalty", [None, Ridge(1), Lasso()])
@pytest.mark.parametrize("basis", BASES)
def test_constant_x_is_refused(basis, penalty):
    assert "x" in str(refusal(BasisRegression(basis, penalty=penalty), 0 * X + 0.3, Y))


def test_a_constant_input_under_a_penalty_is_reported():
    fit = LinearModel(penalty=Ridge(1)).fit(np.c_[X, 0 * X + 0.1], Y)
    assert fit.coefficients[2] == 0 and "constant-term" in codes(fit)


@pytest.mark.parametrize("count", [12, 9000])
@pytest.mark.parametrize("penalty", [None, Lasso()])
def test_an_undefined_term_names_its_rows(count, penalty):
    x = np.arange(1.0, count + 1)
    x[[0, 4, 7]] = np.nan, 0, -1
    error = refusal(BasisRegression("x; log(x)", penalty=penalty), x, np.resize(Y, count))
    assert error.rows.tolist() == [4, 7]
    assert "ln(x)" in str(error) and "rows 5 and 8" in str(error)


def test_a_mistyped_term_points_at_the_place():
    assert refusal(BasisRegression("x; lgo(x)"), X, Y).position == 3


def test_typed_text_is_never_run(tmp_path):
    refusal(BasisRegression(f"open({str(tmp_path / 'made')!r}, 'w')"), X, Y)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("key", ["weights", "sigma"])
def test_a_negative_weight_names_its_row(key):
    assert refusal(LINE, X, Y, **{key: np.where(X == 4, -1, 1)}).rows.tolist() == [3]


def test_a_curve_through_zero_cannot_have_y_weights():
    assert "zero" in str(refusal(LINE, X, Y - 12, "1/y^2"))


def test_as_many_points_as_terms_give_the_exact_curve_and_no_errors():
    fit = PolynomialRegression(2).fit([0, 1, 2], [1, 2, 5])
    assert (fit.coefficients.tolist(), codes(fit)) == ([1, 0, 1], ["exact-fit"])
    assert np.isnan([*fit.standard_errors, fit.residual_sd, *fit.prediction_band([1])[0]]).all()


def test_one_row():
    assert PolynomialRegression(0).fit([2], [5]).coefficients.tolist() == [5]
    assert PolynomialRegression(1, intercept=False).fit([2], [5]).coefficients.tolist() == [2.5]
    assert "Too few points" in str(refusal(LINE, [2], [5]))


@pytest.mark.parametrize("count", [12, 9000])
@pytest.mark.parametrize("value", [0, 0.1])
@pytest.mark.parametrize("penalty", [None, Ridge(), Lasso()])
def test_constant_y_is_a_flat_line_with_no_r_squared(penalty, value, count):
    fit = PolynomialRegression(2, penalty=penalty).fit(np.arange(count), np.full(count, value))
    assert fit.coefficients.tolist() == [pytest.approx(value, rel=1e-14), 0, 0]
    assert math.isnan(fit.r_squared) and "constant-y" in codes(fit)
    assert str(fit) == f"y = {value}"


@pytest.mark.parametrize("count", [12, 6000])
@pytest.mark.parametrize("weights", [None, "1/x", "1/y^2"])
@pytest.mark.parametrize("penalty", [None, Ridge(), Lasso()])
def test_values_near_the_ends_of_the_range_scale_exactly(penalty, weights, count):
    x, y, model = np.resize(X, count), np.resize(Y, count), PolynomialRegression(1, penalty=penalty)
    plain = model.fit(x, y, weights)
    for a, b in [
        (1e150, 1),
        (1e-150, 1),
        (1, 1e150),
        (1, 1e-150),
        (1e150, 1e150),
        (1e-150, 1e-150),
    ]:
        fit = model.fit(x * a, y * b, weights)
        assert fit.coefficients / [b, b / a] == pytest.approx(plain.coefficients)
        assert fit.standard_errors / [b, b / a] == pytest.approx(plain.standard_errors, nan_ok=True)
        assert fit.r_squared == pytest.approx(plain.r_squared)


@pytest.mark.parametrize("basis", BASES)
def test_extremes_give_a_curve_or_a_sentence(basis):
    options = {"degree": 2} if basis == "polynomial" else {}
    sizes = [*itertools.product([1e-150, 1, 1e150], repeat=2), (1e-300, 1), (1e300, 1), (1, 1e300)]
    for (a, b), penalty, weights in itertools.product(
        sizes, [None, Ridge(1), Lasso(1)], [None, "1/x^2"]
    ):
        try:
            fit = BasisRegression(basis, penalty=penalty, **options).fit(X * a, Y * b, weights)
        except CurvefitError as error:
            assert "too large or too small" in str(error), (a, b, penalty, weights)
            continue
        case = a, b, penalty, weights
        assert np.isfinite([*fit.coefficients, fit.rss]).all(), case
        assert np.abs(fit.predict(X * a) / b - Y).max() < 25, case
        assert "nan" not in str(fit) + fit.formula and "inf" not in str(fit), case
        assert fit.formula or (a != 1 and basis in ("spline", "chebyshev")), case
        if fit.formula:
            retyped = eval(fit.formula, {**vars(np), "x": X * a})
            assert retyped / b == pytest.approx(fit.predict(X * a) / b), case


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: PolynomialRegression(21).fit(X, Y), "20"),
        (lambda: PolynomialRegression(20).fit(np.tile(X, (40, 1)).T, Y), "500"),
        (lambda: LinearModel().fit(np.tile(X, (500, 1)).T, Y), "500"),
        (lambda: BasisRegression("rbf", count=499).fit(np.tile(X, (400, 1)).T, Y), "500"),
        (lambda: BasisRegression("fourier", harmonics=200).fit(np.c_[X, X], Y), "500"),
        (lambda: BasisRegression("x+" * 1000 + "x").fit(X, Y), "2,000"),
        (lambda: BasisRegression("sin(" * 51 + "x" + ")" * 51).fit(X, Y), "50"),
    ],
)
def test_a_limit_is_named(make, limit):
    with pytest.raises(CurvefitError, match=limit):
        make()


def test_a_model_at_the_limits_is_fitted():
    rng = np.random.default_rng(0)
    x, right = rng.normal(size=(600, 499)), rng.normal(size=500)
    assert LinearModel().fit(x, right[0] + x @ right[1:]).coefficients == pytest.approx(right)
    x = np.linspace(0, 1, 99)
    assert PolynomialRegression(20).fit(x, np.sin(9 * x)).predict(x) == pytest.approx(np.sin(9 * x))


@pytest.mark.parametrize(
    "make",
    [
        lambda: LINE.fit([], []),
        lambda: LINE.fit(X, Y[1:]),
        lambda: LINE.fit(X, Y * np.nan),
        lambda: LINE.fit(X, Y, 0 * X),
        lambda: LINE.fit(X, Y, X[1:]),
        lambda: LINE.fit(X, Y, "1/z"),
        lambda: LINE.fit(X, Y, X, sigma=X),
        lambda: LINE.fit(X, Y, absolute_sigma=True),
        lambda: LINE.fit(X, Y, level=95),
        lambda: LINE.fit(["a"] * 12, Y),
        lambda: LINE.fit(X, Y * 1j),
        lambda: LINE.fit([[1, 2], [3]], [1, 2]),
        lambda: LINE.fit(X, Y).predict(np.c_[X, X]),
        lambda: PolynomialRegression(-1),
        lambda: PolynomialRegression(1.5),
        lambda: PolynomialRegression(0, intercept=False).fit(X, Y),
        lambda: PolynomialRegression(penalty="ridge"),
        lambda: PolynomialRegression(penalty=Ridge("best")),
        lambda: PolynomialRegression(penalty=Ridge(-1)).fit(X, Y),
        lambda: PolynomialRegression(penalty=Ridge(math.nan)).fit(X, Y),
        lambda: PolynomialRegression(penalty=ElasticNet(1, 2)).fit(X, Y),
        lambda: PolynomialRegression(penalty=Ridge()).fit([1, 2], [1, 2]),
        lambda: BasisRegression("spline", harmonics=2),
        lambda: BasisRegression([]).fit(X, Y),
        lambda: BasisRegression([3]).fit(X, Y),
        lambda: BasisRegression([lambda x: x[:3]]).fit(X, Y),
        lambda: BasisRegression([lambda x: x - x.mean()]).fit(X, Y),
    ],
)
def test_misuse_gets_a_sentence(make):
    with pytest.raises(CurvefitError):
        make()


@pytest.mark.parametrize(
    "model",
    [
        lambda: NonlinearRegression("gausian"),
        lambda: NonlinearRegression("decay", start=[1, 2, 3]),
        lambda: NonlinearRegression("decay", bounds={"tau": 5}),
        lambda: BasisRegression([math.sin]),
        lambda: BasisRegression([lambda a, b: a * b]),
    ],
)
def test_a_model_that_is_written_wrongly_gets_a_sentence(model):
    with pytest.raises(CurvefitError):
        model().fit(X, X**2)


def test_a_curves_name_may_have_capitals():
    fit = NonlinearRegression("Exponential").fit(X, 2 * np.exp(X / 4))
    assert fit.coefficients == pytest.approx([2, 0.25])


def test_functions_as_terms_give_a_readable_equation():
    y = -1.25 + 2.5 * np.sin(X) + X / 8 - 0.75 * X**2
    fit = BasisRegression([np.sin, lambda x: x, lambda x: x**2]).fit(X, y)
    assert str(fit) == "y = −1.25 + 2.5·sin(x) + 0.125·f2(x) − 0.75·f3(x)"


def test_a_robust_fit_of_few_points_never_claims_to_have_no_scatter():
    refused = 0
    for y in np.random.default_rng(0).normal(size=(60, 5)):
        try:
            assert PolynomialRegression(2, robust=True).fit(X[:5], y).residual_sd > 1e-6
        except CurvefitError:
            refused += 1
    assert 0 < refused < 15


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("derive", ["a=b1"]),
        ("share", 3),
        ("x_range", 3),
        ("x_range", ("a", 2)),
        ("find", [3]),
        ("reference", [0]),
    ],
)
def test_an_option_of_the_wrong_type_is_named(name, value):
    assert name in str(refusal(LINE, X, Y, **{name: value}))


def test_none_asks_for_nothing():
    found = LINE.fit(X, Y, share=None, find=None, x_range=None)
    assert found.coefficients == pytest.approx(np.polyfit(X, Y, 1)[::-1])
