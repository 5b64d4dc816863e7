"""Two lines, against published answers and a brute-force scan of the break."""

import json

import numpy as np
import pytest
from scipy import stats

from curvefit_app.fitting.spec import Parameter
from tests.support.fit_command import fit_json
from tests.support.nonlinear import fitted


def by_name(fit):
    return {estimate.name: estimate for estimate in fit.estimates}


def scan(x, y, w, places, flat_after=False):
    """The RSS at each break, by numpy's least squares."""
    shifted = x - places[:, None]
    terms = [np.ones_like(shifted), np.minimum(shifted, 0), np.maximum(shifted, 0)]
    design = np.stack(terms[: 3 - flat_after], axis=2) * np.sqrt(w)[:, None]
    fit = design @ (np.linalg.pinv(design) @ (y * np.sqrt(w))[:, None])
    return ((fit[..., 0] - y * np.sqrt(w)) ** 2).sum(axis=1)


def test_stagnant_band_heights(reference):
    folder = reference / "estimators"
    known = json.loads((folder / "expected.json").read_text())["segmented_stagnant"]["answers"]
    (fit,) = fit_json(folder / "segmented_stagnant.csv", "--model", "two-lines")
    found = {each["name"]: each for each in fit["coefficients"] + fit["derived"]}
    for name, place in (("intercept", 0), ("slope1", 1), ("break", 3)):
        assert found[name]["value"] == pytest.approx(known["value"][place], rel=1e-9)
        assert found[name]["se"] == pytest.approx(known["se"][place], rel=1e-6)
    assert fit["rss"] == pytest.approx(known["rss"], rel=1e-10)
    assert found["break"]["ci"] == pytest.approx(known["break_profile"], rel=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_no_break_fits_better_and_the_interval_holds_all_that_fit_as_well(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, 25).round(seed % 3)
    y = 0.4 * np.abs(x - 4) + random.normal(0, 0.1 + 0.05 * seed, 25)
    w = random.uniform(0.3, 3, 25)
    fit = fitted("two-lines", x + 1e6 * (seed % 2), y, weights=w)
    places = np.union1d(x, np.linspace(x.min(), x.max(), 1500))[1:-1]
    rss = scan(x, y, w, places)
    assert fit.solution.rss <= rss.min() * (1 + 1e-8)
    inside = places[rss <= fit.solution.rss * (1 + stats.t.ppf(0.975, 21) ** 2 / 21)]
    low = -np.inf if inside[0] == places[0] else inside[0]
    high = np.inf if inside[-1] == places[-1] else inside[-1]
    found = by_name(fit)["break"]
    ends = np.array([found.low, found.high]) - 1e6 * (seed % 2)
    assert ends == pytest.approx([low, high], abs=0.01)


def test_a_break_at_one_of_the_points():
    x = np.arange(9.0)
    y = np.abs(x - 4) - 0.3 * (x == 4) + 0.01 * np.sin(7 * x)
    found = by_name(fitted("two-lines", x, y))["break"]
    assert found.value == 4
    assert 3.5 < found.low < 4 < found.high < 4.5


def test_a_straight_line_has_no_break():
    x = np.arange(20.0)
    y = 2 * x + np.random.default_rng(0).normal(size=20)
    assert by_name(fitted("two-lines", x, y))["break"].reported == "not determined"


@pytest.mark.parametrize("seed", range(4))
def test_a_fixed_slope_and_a_bounded_break(seed):
    x, ones = np.arange(20.0), np.ones(20)
    y = np.minimum(x, 11.3) + np.random.default_rng(seed).normal(0, 0.8, 20)
    plateau = fitted("two-lines", x, y, Parameter("slope2", fixed=0))
    best = scan(x, y, ones, np.linspace(1, 18, 1701), flat_after=True).min()
    assert plateau.solution.rss == pytest.approx(best, rel=1e-4)
    bounded = fitted("two-lines", x, y, Parameter("slope2", fixed=0), Parameter("slope1", low=0))
    assert bounded.solution.rss == pytest.approx(best, rel=1e-4)
    early = fitted("two-lines", x, y, Parameter("break", low=2.5, high=6.5))
    assert early.solution.rss == pytest.approx(scan(x, y, ones, np.linspace(2.5, 6.5, 401)).min())
