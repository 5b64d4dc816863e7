"""The pass over many rows, on data that a sample of the rows misrepresents.

The oracle solves the normal equations in exact integers and 150-digit arithmetic.
"""

import mpmath
import numpy as np
import pytest

from curvefit_app import LinearModel, PolynomialRegression

COUNT = 6000  # too many for the polish, which would hide a poor reduction


def integers(values):
    """Exactly, in units of 2⁻²⁰⁰."""
    return np.array([int(v) for v in np.ldexp(values, 200).tolist()], object)


def exact(columns, units, y, w):
    """Coefficients, their errors and RSS. Column j is in units of 2^−units[j]."""
    columns, units, w = np.array([*columns, integers(y)]), [*units, 200], integers(w)
    size = len(columns) - 1
    with mpmath.workdps(150):
        sums = mpmath.matrix(size + 1)
        for i, weighted in enumerate(columns * w):
            for j in range(i + 1):
                total = mpmath.mpf(weighted @ columns[j])
                sums[i, j] = sums[j, i] = mpmath.ldexp(total, -200 - units[i] - units[j])
        inverse = sums[:size, :size] ** -1
        values = inverse * sums[:size, size]
        rss = sums[size, size] - (sums[size, :size] * values)[0]
        errors = [mpmath.sqrt(rss / (len(y) - size) * inverse[i, i]) for i in range(size)]
        return np.array(list(values), float), np.array(errors, float), float(rss)


def layout(name, rng):
    x, w = rng.uniform(1, 10, COUNT), np.ones(COUNT)
    lone = [1, 1237, 4001]
    match name:
        case "sorted":
            x.sort()
        case "repeating":
            x = np.tile(np.geomspace(0.1, 100, 8), COUNT // 8)
            w = x**-2
        case "clustered":
            x = np.sort(np.r_[rng.normal(5, 1e-3, COUNT - 12), np.linspace(1, 10, 12)])
        case "high leverage":
            x[lone] = 300, -80, 45
        case "a few heavy rows":
            w[lone] = 1e10
        case "weights over 12 decades":
            x = np.exp(rng.uniform(-7, 7, COUNT))
            w = x**-2
        case "far from zero":
            x += 1e6
    return x, w


LAYOUTS = [
    "random",
    "sorted",
    "repeating",
    "clustered",
    "high leverage",
    "a few heavy rows",
    "weights over 12 decades",
    "far from zero",
]


@pytest.mark.parametrize(("degree", "intercept"), [(0, True), (1, False), (4, True)])
@pytest.mark.parametrize("noise", [1e-6, 1.0])
@pytest.mark.parametrize("name", LAYOUTS)
def test_awkward_layouts_keep_their_digits(name, noise, degree, intercept):
    rng = np.random.default_rng(0)
    x, w = layout(name, rng)
    y = intercept + x * bool(degree) + noise * rng.normal(size=COUNT) / np.sqrt(w.clip(max=1e6))
    if name == "a few heavy rows":
        y[[1, 1237, 4001]] *= 1.5
    orders = range(not intercept, degree + 1)
    values, errors, rss = exact([integers(x) ** k for k in orders], [200 * k for k in orders], y, w)
    fit = PolynomialRegression(degree, intercept=intercept).fit(x, y, w)
    # Rounding y itself to 15 digits would move the residuals by this share.
    rounding = 1e-15 * np.sqrt(w @ y**2 / rss)
    assert fit.rss == pytest.approx(rss, rel=1e-11 + 10 * rounding, abs=0)
    assert fit.standard_errors == pytest.approx(errors, rel=1e-7 + 10 * rounding, abs=0)
    # Twelve digits, or else a negligible part of the coefficient's own error.
    allowed = np.maximum(1e-12 * np.abs(values), errors * (1e-6 + 1e3 * rounding))
    assert np.all(np.abs(fit.coefficients - values) < allowed)


@pytest.mark.parametrize("gap", [1e-2, 1e-6, 1e-9])
def test_nearly_collinear_inputs_lose_no_more_than_their_conditioning(gap):
    rng = np.random.default_rng(1)
    a, b, noise = rng.normal(size=(3, COUNT))
    rare = np.zeros(COUNT)
    rare[[1, 4001]] = gap < 1e-3
    x = np.c_[a, a + gap * b, rare + gap * rng.normal(size=COUNT)]
    y, ones = x @ [1, 2, 3] + 1e-3 * noise, np.ones(COUNT)
    values, errors, rss = exact(list(map(integers, [ones, *x.T])), [200] * 4, y, ones)
    fit = LinearModel().fit(x, y)
    assert fit.rss == pytest.approx(rss, rel=1e-9, abs=0)
    assert fit.standard_errors == pytest.approx(errors, rel=1e-11 + 1e-15 / gap, abs=0)
    assert np.abs((fit.coefficients - values) / errors).max() < 1e-9 + 1e-14 / gap


def test_many_rows_exactly_on_a_curve():
    x = np.arange(20_000.0)
    fit = PolynomialRegression(2).fit(x, np.c_[3 + 2 * x + x * x, 0 * x, 0 * x + 7])
    assert fit.predict(x[-9:]) == pytest.approx(np.c_[3 + 2 * x + x * x, 0 * x, 0 * x + 7][-9:])
    assert np.all(fit.residual_sd <= [1e-6, 0, 1e-13])
