"""Each named curve on random data in any units. The true curve is the oracle."""

import numpy as np
import pytest
from scipy.special import voigt_profile

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.nonlinear.sensors import SENSORS
from tests.support.nonlinear import fitted


def spread(random, low, high):
    return np.exp(random.uniform(np.log(low), np.log(high)))


def sign(random):
    return random.choice([-1, 1])


def even_or_not(random, n):
    """x from 0 to 1: evenly spaced, at random, or in triplicate."""
    kind = random.integers(3)
    if kind == 2 and n >= 60:
        return np.resize(np.linspace(0, 1, n // 3), n)
    return random.random(n) if kind == 1 else np.linspace(0, 1, n)


def doses(random, n):
    """A dilution series, often with blanks."""
    levels = np.geomspace(spread(random, 1e-4, 1e-2), 1, min(n, random.choice([8, 12, 100])))
    return np.resize(np.append(levels, [0] * random.integers(2)), n)


def peaks(outline, count):
    def make(r, n):
        x = np.linspace(0, 1, n) if r.random() < 0.7 else r.random(n)
        centres = 0.1 + 0.8 * (np.arange(count) + r.uniform(0.15, 0.85, count)) / count
        heights = sign(r) * r.uniform(0.25, 1, count)
        halves = [spread(r, max(0.015, 2 / n), 0.25 / count) for _ in centres]
        parts = (
            a * outline(r, (x - c) / w) for a, c, w in zip(heights, centres, halves, strict=True)
        )
        return x + r.choice([0, 3, 1000]), sum(parts) + r.normal()

    return make


def voigt(r, u):
    sigma, gamma = r.uniform(0.2, 0.8, 2)
    return voigt_profile(u, sigma, gamma) / voigt_profile(0, sigma, gamma)


def on_unit_range(shape, shifts=(0,)):
    def make(r, n):
        x = even_or_not(r, n)
        return x + r.choice(shifts), shape(r, x)

    return make


def dose_response(shape):
    def make(r, n):
        x = doses(r, n)
        with np.errstate(divide="ignore"):
            ratio = (x / spread(r, 0.02, 0.4)) ** (sign(r) * spread(r, 0.5, 4))
        return x, shape(r, 1 / (1 + ratio))

    return make


def wave(r, x):
    return np.sin(2 * np.pi * spread(r, 0.6, len(np.unique(x)) / 4) * x + r.uniform(0, 7))


def step(r, x):
    return np.exp(-sign(r) * spread(r, 4, 40) * (x - r.uniform(0.2, 0.8)))


def double_decay(r, x):
    fast = spread(r, 0.02, 0.15)
    slow = r.choice([1, 1, -1]) * r.uniform(0.3, 2) * np.exp(-x / (fast * r.uniform(3, 15)))
    return np.exp(-x / fast) + slow + r.normal()


def power(r, n):
    x = np.geomspace(spread(r, 1e-3, 0.5), 1, n)
    return x, x ** (sign(r) * spread(r, 0.2, 3))


def arrhenius(r, n):
    x = 1 + even_or_not(r, n) * spread(r, 0.1, 2)
    return x, np.exp(-r.choice([1, 1, -1]) * spread(r, 2, 40) / x)


def saturation(r, n):
    x = doses(r, n) if r.random() < 0.5 else even_or_not(r, n)
    return x, x / (spread(r, 0.02, 2) + x)


FAR = (0, 0, 3, 1e6)
OUTLINES = {
    "gaussian": lambda r, u: 2 ** -(u * u),
    "lorentzian": lambda r, u: 1 / (1 + u * u),
    "voigt": voigt,
    "pseudo-voigt": lambda r, u: (eta := r.random()) / (1 + u * u) + (1 - eta) * 2 ** -(u * u),
}
TRUTHS = {
    "exponential": on_unit_range(lambda r, x: np.exp(sign(r) * spread(r, 0.3, 12) * x), FAR),
    "decay": on_unit_range(lambda r, x: np.exp(-x / spread(r, 0.04, 2)) + r.normal(), FAR),
    "double-decay": on_unit_range(double_decay, FAR),
    "plateau": on_unit_range(lambda r, x: 1 - np.exp(-x * spread(r, 0.7, 25)), FAR),
    "power": power,
    "arrhenius": arrhenius,
    "michaelis-menten": saturation,
    "hill": dose_response(lambda r, share: share),
    "4pl": dose_response(lambda r, share: share + r.normal()),
    "5pl": dose_response(lambda r, share: share ** spread(r, 0.3, 3) + r.normal()),
    "sigmoid": on_unit_range(lambda r, x: 1 / (1 + step(r, x)) + r.normal(), FAR),
    "logistic": on_unit_range(lambda r, x: 1 / (1 + step(r, x)), FAR),
    "gompertz": on_unit_range(lambda r, x: np.exp(-step(r, x)), FAR),
    "two-lines": on_unit_range(
        lambda r, x: np.abs(x - r.uniform(0.2, 0.8)) + r.normal() * x + r.normal(), FAR
    ),
    **{name: peaks(outline, 1) for name, outline in OUTLINES.items()},
    "sine": on_unit_range(lambda r, x: wave(r, x) + 3 * r.normal(), FAR),
    "damped-sine": on_unit_range(
        lambda r, x: np.exp(-spread(r, 0.3, 8) * x) * wave(r, x) + r.normal(), FAR
    ),
}
CASES = [(name, 1) for name in TRUTHS] + [(name, k) for name in OUTLINES for k in (2, 3)]


def shape_of(name, count):
    return TRUTHS[name] if count == 1 else peaks(OUTLINES[name], count)


def random_set(name, count, seed, n=None):
    """Shuffled x and y, each in a unit from 1e-9 to 1e9, and the RSS of the true curve."""
    random = np.random.default_rng([seed, count, *name.encode()])
    n = n or int(spread(random, 20 * count, 300))
    x, truth = shape_of(name, count)(random, n)
    truth = truth * sign(random) * spread(random, 1e-9, 1e9)
    y = truth + np.ptp(truth) * spread(random, 1e-3, 0.05) * random.normal(size=n)
    order = random.permutation(n)
    return x[order] * spread(random, 1e-9, 1e9), y[order], np.sum((y - truth) ** 2)


def reaches_the_truth(name, count, seed, n=None):
    x, y, true_rss = random_set(name, count, seed, n)
    try:
        solution = fitted(name, x, y, peaks=count).solution
    except CurvefitError:
        return False
    rss = np.sum((y - solution.curve.values((x,))) ** 2)
    return rss <= true_rss and solution.rss == pytest.approx(rss, rel=1e-5, abs=0)


def test_every_named_curve_has_random_sets():
    assert TRUTHS.keys() == CURVES.keys() - SENSORS  # a sensor's units cannot be drawn at random


@pytest.mark.parametrize(("name", "count"), CASES)
def test_fit_is_no_worse_than_the_true_curve(name, count):
    assert [seed for seed in range(8) if not reaches_the_truth(name, count, seed)] == []


@pytest.mark.parametrize("name", ["decay", "4pl", "gaussian", "sine", "damped-sine"])
def test_search_on_a_sample_serves_many_rows(name):
    assert reaches_the_truth(name, 1, 0, 40_000)


@pytest.mark.parametrize("seed", [9, 5190])
def test_faint_fast_part_of_a_double_decay(seed):
    assert reaches_the_truth("double-decay", 1, seed)
