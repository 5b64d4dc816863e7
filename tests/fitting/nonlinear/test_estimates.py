"""Values, errors and derived values against lmfit, statsmodels and hand arithmetic."""

import lmfit
import numpy as np
import pytest
import statsmodels.api as sm
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import voigt_profile

from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.nonlinear.sensors import SENSORS
from curvefit_app.fitting.spec import Parameter
from tests.support.nonlinear import codes_of, errors_of, fitted, values_of

X = np.linspace(0.5, 10, 60)
NOISE = np.random.default_rng(0).normal(size=60)
LN2 = np.log(2)


def decay(x, a, tau, c):
    return a * np.exp(-x / tau) + c


def five_pl(x, plateau1, plateau2, transition, slope, asymmetry):
    return plateau2 + (plateau1 - plateau2) / (1 + (x / transition) ** slope) ** asymmetry


def five_pl_ec50(plateau1, plateau2, **shape):
    return brentq(lambda x: five_pl(x, 0, 1, **shape) - 0.5, 0.01, 100, xtol=1e-15)


def pseudo_voigt(x, height, centre, FWHM, eta, baseline):
    square = (2 * (x - centre) / FWHM) ** 2
    return height * (eta / (1 + square) + (1 - eta) * 0.5**square) + baseline


def voigt_fwhm(sigma, gamma, **_):
    half = voigt_profile(0, sigma, gamma) / 2
    return 2 * brentq(lambda x: voigt_profile(x, sigma, gamma) - half, 0, 100, xtol=1e-15)


def wave(x, amplitude, frequency, phase, offset):
    return amplitude * np.sin(2 * np.pi * frequency * x + phase) + offset


# The curve, its true parameters in the conventional form, and each derived value.
CASES = {
    "exponential": (
        lambda x, a, k: a * np.exp(k * x),
        (2, -0.3),
        {"half-life": lambda k, **_: -LN2 / k},
    ),
    "decay": (
        decay,
        (3, 2, 1),
        {"half-life": lambda tau, **_: LN2 * tau, "rate": lambda tau, **_: 1 / tau},
    ),
    "double-decay": (
        lambda x, a1, tau1, a2, tau2, c: decay(x, a1, tau1, c) + decay(x, a2, tau2, 0),
        (9, 0.5, 3, 3, 1),
        {"half-life1": lambda tau1, **_: LN2 * tau1, "half-life2": lambda tau2, **_: LN2 * tau2},
    ),
    "plateau": (
        lambda x, initial, plateau, k: plateau + (initial - plateau) * np.exp(-k * x),
        (1, 3, 0.5),
        {"half-time": lambda k, **_: LN2 / k},
    ),
    "power": (lambda x, a, b: a * x**b, (2, 0.6), {}),
    "arrhenius": (lambda x, A, Ea: A * np.exp(-Ea / (8.31446261815324 * x)), (4, 20), {}),
    "michaelis-menten": (lambda x, Vmax, Km: Vmax * x / (Km + x), (3, 2), {}),
    "hill": (lambda x, Vmax, K, n: Vmax * x**n / (K**n + x**n), (3, 3, 2.5), {}),
    "4pl": (
        lambda x, bottom, top, EC50, hill: bottom + (top - bottom) / (1 + (EC50 / x) ** hill),
        (0.5, 3, 3, -3),
        {
            "EC10": lambda EC50, hill, **_: EC50 * 9 ** (1 / hill),
            "EC90": lambda EC50, hill, **_: EC50 * 9 ** (-1 / hill),
        },
    ),
    "5pl": (five_pl, (0.5, 9, 2.5, 5, 0.4), {"EC50": five_pl_ec50}),
    "sigmoid": (
        lambda x, bottom, top, rate, midpoint: (
            bottom + (top - bottom) * (1 + np.tanh(rate * (x - midpoint) / 2)) / 2
        ),
        (1, 3, -1.5, 5),
        {},
    ),
    "logistic": (
        lambda x, capacity, rate, midpoint: capacity / (1 + np.exp(rate * (midpoint - x))),
        (3, 1.2, 5),
        {
            "doubling time": lambda rate, **_: LN2 / rate,
            "steepest slope": lambda capacity, rate, **_: capacity * rate / 4,
        },
    ),
    "gompertz": (
        lambda x, capacity, rate, inflection: capacity * np.exp(-np.exp(rate * (inflection - x))),
        (3, 0.8, 4),
        {
            "steepest slope": lambda capacity, rate, **_: capacity * rate / np.e,
            "lag": lambda rate, inflection, **_: inflection - 1 / rate,
        },
    ),
    "gaussian": (
        lambda x, height, centre, sigma, baseline: (
            height * np.exp(-((x - centre) ** 2) / (2 * sigma**2)) + baseline
        ),
        (-2, 4, 0.7, 3),
        {
            "FWHM": lambda sigma, **_: 2.3548200450309493 * sigma,
            "area": lambda height, sigma, **_: 2.5066282746310002 * height * sigma,
        },
    ),
    "lorentzian": (
        lambda x, height, centre, gamma, baseline: (
            height * gamma**2 / (gamma**2 + (x - centre) ** 2) + baseline
        ),
        (2, 4, 0.7, 1),
        {
            "FWHM": lambda gamma, **_: 2 * gamma,
            "area": lambda height, gamma, **_: np.pi * height * gamma,
        },
    ),
    "voigt": (
        lambda x, area, centre, sigma, gamma, baseline: (
            area * voigt_profile(x - centre, sigma, gamma) + baseline
        ),
        (5, 4, 0.5, 0.4, 1),
        {
            "FWHM": voigt_fwhm,
            "height": lambda area, sigma, gamma, **_: area * voigt_profile(0, sigma, gamma),
        },
    ),
    "pseudo-voigt": (
        pseudo_voigt,
        (2, 4, 1.2, 0.7, 1),
        {
            "area": lambda baseline, **peak: quad(
                pseudo_voigt, -np.inf, np.inf, (*peak.values(), 0)
            )[0]
        },
    ),
    "sine": (wave, (2, 0.4, -2, 1), {"period": lambda frequency, **_: 1 / frequency}),
    "damped-sine": (
        lambda x, amplitude, decay, frequency, phase, offset: wave(
            x, amplitude * np.exp(-decay * x), frequency, phase, offset
        ),
        (2, 0.3, 0.4, 2, 1),
        {
            "period": lambda frequency, **_: 1 / frequency,
            "half-life": lambda decay, **_: LN2 / decay,
        },
    ),
}


def by_lmfit(function, start, y, x=X, weights=None, fixed=()):
    model = lmfit.Model(function)
    parameters = model.make_params(**dict(zip(model.param_names, start, strict=True)))
    for name in fixed:
        parameters[name].vary = False
    tight = {"xtol": 1e-14, "ftol": 1e-14, "epsfcn": 1e-14}
    return model.fit(y, parameters, x=x, weights=weights, fit_kws=tight)


def assert_agrees(fit, peer):
    for name in peer.var_names:
        error = peer.params[name].stderr
        assert values_of(fit)[name] == pytest.approx(peer.params[name].value, abs=1e-4 * error)
        assert errors_of(fit)[name] == pytest.approx(error, rel=1e-4)


def test_every_named_curve_has_a_case():
    """lmfit allows no parameter `break`, and sensors are checked from the command."""
    assert CASES.keys() == CURVES.keys() - {"two-lines", *SENSORS}


@pytest.mark.parametrize("shift", [0, 4], ids=["near zero", "further out"])
@pytest.mark.parametrize("name", CASES)
def test_named_curve_and_its_derived_values(name, shift):
    function, truth, derived = CASES[name]
    x = X + shift * (name in ("exponential", "decay", "plateau", "sine", "damped-sine"))
    y = function(x, *truth) + 0.003 * NOISE
    fit, peer = fitted(name, x, y), by_lmfit(function, truth, y, x)
    assert_agrees(fit, peer)
    assert codes_of(fit) == []
    assert eval(fit.formula(), vars(np) | {"x": x}) == pytest.approx(peer.best_fit, abs=1e-6)
    assert [estimate.name for estimate in fit.derived] == list(derived)
    best = peer.best_values
    for estimate, rule in zip(fit.derived, derived.values(), strict=True):
        slopes = [
            (rule(**best | {p: best[p] + 1e-6}) - rule(**best | {p: best[p] - 1e-6})) / 2e-6
            for p in peer.var_names
        ]
        assert estimate.value == pytest.approx(rule(**best), rel=1e-6)
        assert estimate.se == pytest.approx(np.sqrt(slopes @ peer.covar @ slopes), rel=1e-3)


Y = decay(X, 3, 2, 1) * (1 + 0.03 * NOISE)
BOTH_WAYS = pytest.mark.parametrize("curve", ["decay", "a*exp(-x/tau) + c"])


@BOTH_WAYS
def test_weight_column_and_bands(curve):
    fit, peer = fitted(curve, X, Y, weights=X), by_lmfit(decay, (3, 2, 1), Y, weights=X**0.5)
    assert_agrees(fit, peer)
    assert fit.solution.rss == pytest.approx(peer.chisqr)
    band = peer.eval_uncertainty(sigma=0.95, dscale=1e-3)
    assert fit.predict((X,)).confidence == pytest.approx(band, rel=1e-3)


@BOTH_WAYS
def test_weights_follow_the_fitted_curve(curve):
    peer = by_lmfit(decay, (3, 2, 1), Y)
    for _ in range(12):
        peer = by_lmfit(decay, (3, 2, 1), Y, weights=1 / peer.best_fit)
    assert_agrees(fitted(curve, X, Y, weights="1/y^2"), peer)


@BOTH_WAYS
@pytest.mark.parametrize(("name", "value"), [("a", 3.1), ("tau", 1.9), ("c", 0.9)])
def test_fixed_parameter(curve, name, value):
    fit = fitted(curve, X, Y, Parameter(name, fixed=value))
    start = {"a": 3, "tau": 2, "c": 1} | {name: value}
    assert_agrees(fit, by_lmfit(decay, start.values(), Y, fixed=[name]))
    assert (values_of(fit)[name], fit.dof, codes_of(fit)) == (value, 58, [])
    assert np.isnan(errors_of(fit)[name])


@BOTH_WAYS
@pytest.mark.parametrize(("name", "bound"), [("a", {"low": 3.5}), ("tau", {"high": 1.5})])
def test_parameter_at_a_bound(curve, name, bound):
    fit, (limit,) = fitted(curve, X, Y, Parameter(name, **bound)), bound.values()
    start = {"a": 3, "tau": 2, "c": 1} | {name: limit}
    peer = by_lmfit(decay, start.values(), Y, fixed=[name])
    assert fit.solution.coefficients == pytest.approx(list(peer.best_values.values()), rel=1e-6)
    assert codes_of(fit) == ["at-bound"]
    assert np.isnan(errors_of(fit)[name])


@BOTH_WAYS
@pytest.mark.parametrize("setting", [{"low": 0, "high": 50}, {"start": 300}, {"start": -3}])
def test_idle_bounds_and_poor_starts_change_nothing(curve, setting):
    assert_agrees(fitted(curve, X, Y, Parameter("tau", **setting)), by_lmfit(decay, (3, 2, 1), Y))


def test_starts_say_which_part_is_which():
    y = decay(X, 9, 0.5, 0) + decay(X, 3, 3, 0) + 0.003 * NOISE
    for s, t in [(0.4, 5), (5, 0.4)]:
        found = fitted("a*exp(-x/s) + b*exp(-x/t)", X, y, Parameter("s", s), Parameter("t", t))
        assert values_of(found)["s"] == pytest.approx(0.5 if s < t else 3, rel=0.02)


@pytest.mark.parametrize("bounds", [(), (Parameter("c", low=-100),)])
def test_linear_formula_is_solved_exactly(bounds):
    x = np.arange(1000.0, 1021)
    fit = fitted("c*x^2 + a + x*b + d*x^3", x, 3 + 2 * x + x**2 + x**3, *bounds)
    assert values_of(fit) == pytest.approx({"a": 3, "b": 2, "c": 1, "d": 1}, rel=1e-12)


def test_linear_formula_with_an_offset_and_a_fixed_value():
    fit = fitted("a*ln(x) + k*x + b/2 + sin(x)", X, Y, Parameter("k", fixed=0.2), weights=X)
    peer = sm.WLS(Y - 0.2 * X - np.sin(X), np.c_[np.log(X), 0.5 + 0 * X], X).fit()
    assert fit.solution.coefficients[::2] == pytest.approx(peer.params, rel=1e-12)
    assert fit.standard_errors[::2] == pytest.approx(peer.bse, rel=1e-10)
    assert fit.residuals == pytest.approx(peer.resid, abs=1e-12)


def test_several_inputs():
    def rate(x, V, Km, Ki):
        return V * x[0] / (Km * (1 + x[1] / Ki) + x[0])

    x = X, np.resize([0.0, 5, 20], 60)
    y = rate(x, 3, 2, 7) + 0.02 * NOISE
    fit = fitted("V*x1/(Km*(1 + x2/Ki) + x1)", x, y)
    assert_agrees(fit, by_lmfit(rate, (3, 2, 7), y, np.array(x)))


@pytest.mark.parametrize(("name", "row"), [("decay", 0), ("decay", 30), ("gaussian", 50)])
def test_robust_fit_gives_a_spike_no_weight(name, row):
    function, truth, _ = CASES[name]
    y = function(X, *truth) + 0.03 * NOISE
    y[row] += 40
    fit, curve = fitted(name, X, y, robust=True), function(X, *truth)
    for _ in range(30):
        u = (y - curve) / (4.685 * np.median(np.abs(y - curve)) / 0.6744897501960817)
        peer = by_lmfit(function, truth, y, weights=np.maximum(1 - u * u, 0))
        curve = peer.best_fit
    assert fit.solution.coefficients == pytest.approx(list(peer.best_values.values()), rel=1e-5)
    assert (fit.robust.weights[row], codes_of(fit)) == (0, ["robust-zero"])
    clean = by_lmfit(function, truth, np.delete(y, row), np.delete(X, row))
    assert fit.standard_errors == pytest.approx(np.sqrt(np.diag(clean.covar)), rel=0.4)


@pytest.mark.parametrize("name", CASES)
def test_any_one_parameter_can_be_fixed_bounded_or_started(name):
    function, truth, _ = CASES[name]
    y = function(X, *truth) + 0.003 * NOISE
    for parameter, value in zip(lmfit.Model(function).param_names, truth, strict=True):
        limits = {"low": value - abs(value) / 2, "high": value + abs(value) / 2}
        for setting in ({"fixed": value}, limits, {"start": 1.1 * value}):
            fit = fitted(name, X, y, Parameter(parameter, **setting))
            assert fit.solution.coefficients == pytest.approx(truth, rel=0.03), (parameter, setting)
            assert codes_of(fit) == [], (parameter, setting)
