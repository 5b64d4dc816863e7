"""Profile intervals, against published answers and against scipy's own refits."""

import json

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq, least_squares
from scipy.special import voigt_profile

from curvefit_app.api import NonlinearRegression
from tests.support.fit_command import fit_json

DOSES = np.repeat(1e4 / 3.0 ** np.arange(8), 2)
X = np.linspace(1, 9, 30)
NOISE = np.random.default_rng(0).normal(size=30)


def four_pl(x, bottom, top, ec50, hill):
    return bottom + (top - bottom) / (1 + (ec50 / x) ** hill)


def estimate_of(fit, name):
    (found,) = (each for each in fit.estimates if each.name == name)
    return found


def share_of_limit(fit, residuals, start, **options):
    """The rise in RSS after a refit, as a share of what a 95% interval allows."""
    rss = 2 * least_squares(residuals, start, x_scale="jac", ftol=1e-13, **options).cost
    return (rss / fit.solution.rss - 1) * fit.dof / stats.t.ppf(0.975, fit.dof) ** 2


@pytest.mark.parametrize(
    ("name", "model"), [("puromycin", "michaelis-menten"), ("bod", "A*(1-exp(-k*x))")]
)
def test_published_intervals(reference, name, model):
    folder = reference / "estimators"
    answers = json.loads((folder / "expected.json").read_text())[f"profile_{name}"]["answers"]
    x, y = np.loadtxt(folder / f"profile_{name}.csv", delimiter=",", skiprows=1).T
    found = NonlinearRegression(model).fit(x, y)
    expected = np.transpose([answers["low"], answers["high"]])
    assert found.confidence_intervals == pytest.approx(expected, rel=2e-4)
    assert found.standard_errors == pytest.approx(answers["se"], rel=1e-5)


def test_an_end_that_does_not_exist_is_open(reference):
    path = reference / "estimators" / "profile_bod.csv"
    (fit,) = fit_json(path, "--formula", "A*(1-exp(-k*x))", "--level", "0.99")
    assert [each["ci"][1] for each in fit["coefficients"]] == [None, None]


def voigt_of_width(width, area, centre, sigma, baseline):
    def excess(gamma):
        return voigt_profile(width / 2, sigma, gamma) - voigt_profile(0, sigma, gamma) / 2

    return area * voigt_profile(X - centre, sigma, brentq(excess, 0, 5)) + baseline


CASES = [  # the curve with the value held, and a start for the rest
    ("4pl", 0, "top", 3, lambda v, a, c, h: four_pl(X, a, v, c, h), (1, 4, 3)),
    ("4pl", 0, "EC50", 4, lambda v, a, b, h: four_pl(X, a, b, v, h), (1, 3, 3)),
    ("4pl", 0, "EC90", 8, lambda v, a, b, h: four_pl(X, a, b, v / 9 ** (1 / h), h), (1, 3, 3)),
    ("exponential", 50, "half-life", 2, lambda v, a: a * 0.5 ** (X / v), (2,)),
    ("exponential", 20, "a", 900, lambda v, k: v * np.exp(k * (X + 20)), (-0.3,)),
    ("sine", 5, "phase", 3.1, lambda v, a, w, c: a * np.sin(w * (X + 5) + v) + c, (1, 2, 0)),
    ("voigt", 0, "FWHM", 2, voigt_of_width, (9, 5, 0.5, 0)),
    ("gaussian", 0, "area", 3, lambda v, m, s, c: v * stats.norm.pdf(X, m, s) + c, (5, 1, 0)),
]


@pytest.mark.parametrize(("model", "shift", "name", "truth", "curve", "rest"), CASES)
def test_each_end_raises_the_rss_to_the_limit(model, shift, name, truth, curve, rest):
    y = curve(truth, *rest) + 0.04 * NOISE
    (fit,) = NonlinearRegression(model).fit(X + shift, y, "1/x").fits
    found = estimate_of(fit, name)
    assert found.low < found.value < found.high
    for end in found.low, found.high:
        share = share_of_limit(fit, lambda p, v=end: (curve(v, *p) - y) / (X + shift) ** 0.5, rest)
        assert share == pytest.approx(1, abs=1e-3)


def test_a_bound_ends_its_own_interval_and_narrows_the_others():
    y = four_pl(X, 1, 3, 4, 3) + 0.1 * NOISE
    (free,) = NonlinearRegression("4pl").fit(X, y).fits
    cap = estimate_of(free, "top").value + 0.02
    (fit,) = NonlinearRegression("4pl", bounds={"top": (None, cap)}).fit(X, y).fits
    assert estimate_of(fit, "top").high == pytest.approx(cap)
    end = estimate_of(fit, "EC50").high
    bounds = -np.inf, [np.inf, cap, np.inf]
    share = share_of_limit(
        fit, lambda p: four_pl(X, p[0], p[1], end, p[2]) - y, (1, 2, 3), bounds=bounds
    )
    assert share == pytest.approx(1, abs=1e-3)


def test_a_long_curve_keeps_its_lopsided_interval():
    x = np.linspace(0.1, 2, 40_000)
    y = 5 * x / (3 + x) + np.random.default_rng(1).normal(0, 2, len(x))
    (fit,) = NonlinearRegression("michaelis-menten").fit(x, y).fits
    km = estimate_of(fit, "Km")
    assert km.high - km.value > 1.2 * (km.value - km.low)
    for end in km.low, km.high:
        share = share_of_limit(fit, lambda p, v=end: p[0] * x / (v + x) - y, (5,))
        assert share == pytest.approx(1, abs=0.03)


def test_a_partial_curve_s_ec50_is_covered_alone_or_in_a_stack():
    noise = np.random.default_rng(2).normal(0, 5, (16, 300))
    y = four_pl(DOSES, 0, 100, 3000, 1)[:, None] + noise
    low, high = NonlinearRegression("4pl").fit(DOSES, y).confidence_intervals[2]
    assert 0.92 <= np.mean((low <= 3000) & (high >= 3000)) <= 0.98
    assert (low > 0).all()
    alone = NonlinearRegression("4pl").fit(DOSES, y[:, 7]).confidence_intervals[2]
    assert alone == pytest.approx([low[7], high[7]], rel=1e-4)


def rss_of_best_step(x, y):
    """A rising 4PL of endless slope: two plateaus, and one dose anywhere between them."""
    splits = [(y[x <= at], y[x > at]) for at in np.unique(x)[:-1]]
    splits += [(y[x < at], y[x == at], y[x > at]) for at in np.unique(x)[1:-1]]
    rising = (parts for parts in splits if (np.diff([p.mean() for p in parts]) > 0).all())
    return min((sum(len(p) * p.var() for p in parts) for parts in rising), default=np.inf)


def test_a_slope_is_open_if_a_step_fits_and_no_end_is_where_the_arithmetic_failed():
    x, rng = np.logspace(-2, 0, 5).repeat(2), np.random.default_rng(3)
    y = four_pl(x[:, None], 5, 100, 10 ** rng.uniform(-2, 0.5, 300), 1.5)
    y += rng.normal(0, 4, y.shape)
    result = NonlinearRegression("4pl").fit(x, y)
    ends = result.confidence_intervals
    assert np.abs(ends[np.isfinite(ends)]).max() < 1e12
    for fit, own in zip(result.fits, y.T, strict=True):
        limit = fit.solution.rss * (1 + stats.t.ppf(0.975, 6) ** 2 / 6)
        hill = estimate_of(fit, "hill")
        if hill.value > 0 and rss_of_best_step(x, own) < limit:
            assert hill.high == np.inf
