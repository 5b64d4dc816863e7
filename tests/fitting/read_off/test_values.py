"""Values that are read off a curve, against calculus by hand, statsmodels and published answers."""

import json
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.optimize import curve_fit

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.pins import pinned
from curvefit_app.analysis.readings.found import found_of
from curvefit_app.fitting.read_off.kinds import Find
from curvefit_app.project.editing.edits import exclude
from curvefit_app.tables.table import Table
from tests.support.fit_command import fit_json
from tests.support.nonlinear import analysis_of

X = np.linspace(0, 10, 31)
NOISE = np.random.default_rng(1).normal(size=31)


def read(analysis, *finds):
    outcome = analyse(analysis.with_settings(find=finds))
    return found_of(outcome, outcome.results[0])


def polynomial(x, y, degree=1):
    return analysis_of("a", x, y).with_model(kind="polynomial", options={"degree": degree})


def delta(rule, best, covariance):
    """The rule's value and error, with exact complex-step derivatives."""
    gradient = np.array([rule(*(best + 1e-30j * row)).imag / 1e-30 for row in np.eye(len(best))])
    return rule(*best), np.sqrt(gradient @ covariance @ gradient)


def turning(sign):
    return lambda _, b, c, d: (-c + sign * np.sqrt(c * c - 3 * b * d)) / (3 * d)


CUBIC = {
    Find("slope", (2.0,)): lambda _, b, c, d: b + 4 * c + 12 * d,
    Find("area", (4.0, 1.0)): lambda a, b, c, d: 3 * a + 7.5 * b + 21 * c + 63.75 * d,
    Find("maximum"): turning(-1),
    Find("minimum"): turning(1),
    Find("inflection"): lambda _a, _b, c, d: -c / (3 * d),
    Find.own("q = b1/b2^2"): lambda _a, b, c, _d: b / c**2,
}


@pytest.mark.parametrize("find", CUBIC, ids=lambda find: find.kind)
def test_on_a_cubic(find):
    y = (X - 0.3) * (X - 5) * (X - 9.8) + NOISE
    peer = sm.OLS(y, np.vander(X, 4, increasing=True)).fit()
    value, se = delta(CUBIC[find], peer.params, peer.cov_params())
    own = read(polynomial(X, y, 3), find)[0].estimate
    assert own.value == pytest.approx(value, rel=1e-6)
    assert own.se == pytest.approx(se, rel=1e-4)
    assert own.high - own.value == pytest.approx(stats.t.ppf(0.975, 27) * se, rel=1e-4)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_on_a_dilution_series_in_any_unit(unit):
    def curve(x, bottom, top, half, hill):
        return bottom + (top - bottom) * x**hill / (half**hill + x**hill)

    x = np.append(0, np.geomspace(1e-3, 1e3, 30))
    y = curve(x, 1, 9, 0.05, 2) + 0.05 * NOISE
    best, covariance = curve_fit(curve, x, y, (1, 9, 0.05, 2), xtol=1e-14, ftol=1e-14)
    rules = {
        Find("inflection"): lambda _a, _b, k, n: unit * k * ((n - 1) / (n + 1)) ** (1 / n),
        Find("slope", (0.02 * unit,)): lambda a, b, k, n: (
            (b - a) * n * k**n * 0.02 ** (n - 1) / (k**n + 0.02**n) ** 2 / unit
        ),
    }
    for each in read(analysis_of("4pl", x * unit, y), *rules):
        expected = delta(rules[each.find], best, covariance)
        assert (each.estimate.value, each.estimate.se) == pytest.approx(expected, rel=1e-3, abs=0)


def test_the_minimum_of_two_lines_is_their_break():
    analysis = analysis_of("two-lines", X, np.abs(X - 4.1) + 0.05 * NOISE)
    known = analyse(analysis).results[0].fit.coefficients[3]
    own = read(analysis, Find("minimum"))[0].estimate
    assert (own.value, own.se) == pytest.approx((known.value, known.se), rel=1e-3)


def test_standard_addition(reference):
    folder = reference / "estimators"
    known = json.loads((folder / "expected.json").read_text())["standard_addition_silver"]
    (fit,) = fit_json(folder / "standard_addition_silver.csv", "--find", "x-intercept")
    (found,), known = fit["found"], known["answers"]
    assert found["name"] == "x-intercept"
    assert (-found["value"], found["se"]) == pytest.approx((known["value"], known["se"]))
    assert [-end for end in found["ci"][::-1]] == pytest.approx(known["fieller"])


@pytest.mark.parametrize(
    ("curve", "y", "find", "words"),
    [
        ("a + b*x", X + NOISE, Find("maximum"), "at an end"),
        ("a + b*x", X + NOISE, Find("inflection"), "no inflection"),
        ("a + b*x", X + NOISE, Find("crossing"), "Pin this fit"),
        ("a + b*x", X + NOISE, Find("offset", (1.0,)), "Narrow the x range"),
        ("exponential", np.exp(-X) + 0.01 * NOISE, Find("x-intercept"), "does not cross"),
        ("a/(x + 1)", 1 / (X + 1), Find("x-intercept"), "does not cross"),
        ("a/(x + 1)", 1 / (X + 1), Find("area", (-2.0, 3.0)), "infinite"),
        ("a*sqrt(x)", np.sqrt(X), Find("slope", (0.0,)), "no slope"),
        ("a + b*x", X + NOISE, Find.own("r = ln(-b)"), "undefined"),
    ],
)
def test_what_does_not_exist_is_not_a_number(curve, y, find, words):
    (own,) = read(analysis_of(curve, X, y), find)
    assert own.estimate.reported == "not found"
    assert words in own.note


def test_a_line_with_no_clear_slope_has_no_intercept():
    own = read(polynomial(X, 5 + 0.001 * X + NOISE), Find("x-intercept"))[0].estimate
    assert own.reported == "not determined"


def test_a_line_crosses_a_pinned_one_outside_both_ranges():
    y = np.abs(X - 5) + 0.05 * NOISE
    first = pinned(analyse(polynomial(X, y).with_settings(x_range=(None, 3.1))))
    own = read(first.with_settings(x_range=(6.9, None)), Find("crossing"))[0].estimate
    left, right = (sm.OLS(y[side], sm.add_constant(X[side])).fit() for side in (X < 3.1, X > 6.9))
    (a, b), covariance = left.params - right.params, left.cov_params() + right.cov_params()
    assert (own.value, own.se) == pytest.approx(delta(lambda a, b: -a / b, [a, b], covariance))
    at = np.array([1, -a / b])
    parts = np.array([at @ each.cov_params() @ at for each in (left, right)])
    t = stats.t.ppf(0.975, parts.sum() ** 2 / (parts**2 / 8).sum())
    (v0, v1), (_, v2) = t * t * covariance
    fieller = np.sort(np.roots([b * b - v2, 2 * (a * b - v1), a * a - v0]))
    assert (own.low, own.high) == pytest.approx(fieller)
    assert own.name == "crossing with pin 1"


@pytest.mark.parametrize("last", [10, 6.1], ids=["the same rows", "some of them"])
@pytest.mark.parametrize("excluded_later", [[], [2]])
def test_a_pin_of_the_same_rows_shares_their_errors(last, excluded_later):
    """Both lines are sums of the same y, so their gap's covariance is s²·(A − B)(A − B)ᵀ."""
    x, y = X + 1, 2 + X + 0.4 * NOISE
    pin = pinned(analyse(polynomial(x, y).with_model(intercept=False)))
    later = exclude(pin.with_model(intercept=True), np.array(excluded_later, int))
    (own,) = read(later.with_settings(x_range=(None, last + 1)), Find("crossing"))
    used = (last >= X) & ~np.isin(np.arange(31), excluded_later)
    line = sm.OLS(y[used], sm.add_constant(x[used])).fit()
    weights = np.linalg.pinv(sm.add_constant(x) * used[:, None]) - np.outer([0, 1], x / (x @ x))
    covariance = line.scale * weights @ weights.T
    expected = delta(lambda a, b: -a / b, weights @ y, covariance)
    assert (own.estimate.value, own.estimate.se) == pytest.approx(expected, rel=1e-5, abs=1e-7)
    assert ("whatever the readings" in own.note) == used.all()


def test_a_slope_at_a_break_says_which_side_it_is():
    analysis = analysis_of("two-lines", X, np.abs(X - 4.1) + 0.05 * NOISE)
    corner = analyse(analysis).results[0].fit.coefficients[3].value
    at, near, far = read(analysis, *(Find("slope", (corner - d,)) for d in (0, 0.005, 2)))
    assert at.estimate.value == pytest.approx(1, abs=0.05) and "right of a corner" in at.note
    assert "left line's" in near.note and not far.note


@pytest.mark.parametrize(
    ("formula", "axis"),
    [("-b1/(2*b2)", "x"), ("b0 - b1^2/(4*b2)", "y"), ("b0 + b1", None), ("b0/25", None)],
)
def test_an_own_value_knows_its_axis(formula, axis):
    (own,) = read(polynomial(X, (X - 4) ** 2 + NOISE, 2), Find.own(f"v = {formula}"))
    assert own.measurement.axis == axis


@pytest.mark.parametrize("sign", [1, -1], ids=["tension", "compression"])
@pytest.mark.parametrize(
    ("unit", "scale"), [("mm/mm", 1), ("%", 100), ("µε", 1e6), ("", 1), ("", 100), ("", 1e6)]
)
def test_yield_in_any_unit_of_strain(unit, scale, sign):
    """Ramberg and Osgood's curve has a plastic strain of 0.2% at 250, by its definition."""
    stress = np.linspace(0, 290, 1500)
    strain = stress / 70e3 + 0.002 * (stress / 250) ** 20
    back = np.linspace(1, 0, 200)  # the logger runs on as the machine returns
    strain, stress = np.append(strain, strain[-1] * back), np.append(stress, 0 * back)
    analysis = polynomial(sign * scale * strain, sign * stress)
    x, y = analysis.table.columns
    analysis = analysis.with_dataset(table=Table((replace(x, unit=unit), y)))
    ends = sorted((0, sign * scale * 0.002))
    rows = 1500 + np.flatnonzero(strain[1500:] <= 0.002)
    analysis = exclude(analysis.with_settings(x_range=tuple(ends)), rows)
    (own,) = read(analysis, Find.parse("yield"))
    assert bool(own.measurement.note) == (not unit)
    if not unit and scale > 1:
        assert own.estimate.reported == "not found" and "no unit" in own.note
        (own,) = read(analysis, Find.parse("yield:0.2:%" if scale == 100 else "yield:0.2:ue"))
    assert own.estimate.value == pytest.approx(sign * 250, abs=0.05)
    assert read(analysis, Find("greatest"))[0].estimate.value == sign * 290


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("after", "expected"), [([3, 0], None), ([250] * 80, 250)])
def test_a_break_is_no_yield_but_a_yield_drop_is(after, expected, sign):
    stress = np.append(np.arange(80) * 3.5, after)
    analysis = polynomial(sign * np.arange(len(stress)) * 5e-5, sign * stress)
    analysis = analysis.with_settings(x_range=tuple(sorted((0, sign * 0.002))))
    (own,) = read(analysis, Find("yield", (0.2,)))
    if expected:
        assert own.estimate.value == pytest.approx(sign * expected)
    else:
        assert "as at a break" in own.measurement.note
