"""A thousand curves of 20 points through the API: every named curve, given no starts, beside a
loop of `curve_fit` that is given the true values."""

import warnings
from contextlib import suppress

import numpy as np
from scipy.optimize import curve_fit
from scipy.special import voigt_profile

from curvefit_app.api import NonlinearRegression
from tests.benchmarks.timing import Row, seconds

COUNT = 1000
DOSES, TIMES = np.geomspace(0.01, 100, 20), np.linspace(0.1, 10, 20)
OHMS, KELVIN = np.geomspace(2e3, 3e4, 20), np.linspace(280, 360, 20)


def bell(u):
    return np.exp(-0.5 * u * u)


def wave(x, a, frequency, phase, c):
    return a * np.sin(2 * np.pi * frequency * x + phase) + c


# Each curve's function, its x, and the lowest and highest true parameters.
SHAPES = {
    "exponential": (lambda x, a, k: a * np.exp(k * x), TIMES, [1, -0.5], [3, -0.1]),
    "decay": (lambda x, a, k, c: a * np.exp(-k * x) + c, TIMES, [1, 0.3, 0], [3, 1, 1]),
    "double-decay": (
        lambda x, a, fast, b, slow, c: a * np.exp(-x / fast) + b * np.exp(-x / slow) + c,
        TIMES,
        [2, 0.3, 2, 2.5, 0],
        [4, 0.6, 4, 5, 1],
    ),
    "plateau": (lambda x, a, b, k: b + (a - b) * np.exp(-k * x), TIMES, [0, 2, 0.3], [1, 3, 1]),
    "power": (lambda x, a, b: a * x**b, TIMES, [0.5, 0.3], [1, 0.8]),
    "arrhenius": (lambda x, a, e: a * np.exp(-e / (8.314 * x)), KELVIN, [2e4, 2.5e4], [5e4, 3e4]),
    "michaelis-menten": (lambda x, top, km: top * x / (km + x), TIMES, [1, 0.5], [3, 4]),
    "hill": (lambda x, top, k, n: top / (1 + (k / x) ** n), DOSES, [1, 0.2, 0.7], [3, 5, 2]),
    "4pl": (
        lambda x, a, b, ec50, hill: a + (b - a) / (1 + (ec50 / x) ** hill),
        DOSES,
        [0.1, 1, 0.2, 0.7],
        [0.3, 3, 5, 2],
    ),
    "5pl": (
        lambda x, a, b, c, slope, g: b + (a - b) / (1 + (x / c) ** slope) ** g,
        DOSES,
        [0.1, 1, 0.2, 0.7, 0.5],
        [0.3, 3, 5, 2, 2],
    ),
    "sigmoid": (
        lambda x, a, b, k, middle: a + (b - a) / (1 + np.exp(-k * (x - middle))),
        TIMES,
        [0, 2, 0.8, 3],
        [1, 3, 2, 7],
    ),
    "logistic": (
        lambda x, a, k, middle: a / (1 + np.exp(-k * (x - middle))),
        TIMES,
        [1, 0.8, 3],
        [3, 2, 7],
    ),
    "gompertz": (
        lambda x, a, k, middle: a * np.exp(-np.exp(-k * (x - middle))),
        TIMES,
        [1, 0.5, 2],
        [3, 1.5, 5],
    ),
    "two-lines": (
        lambda x, level, a, b, at: level + np.where(x < at, a, b) * (x - at),
        TIMES,
        [0, -0.5, 0.1, 3],
        [1, -0.1, 0.5, 7],
    ),
    "gaussian": (
        lambda x, a, centre, sd, c: a * bell((x - centre) / sd) + c,
        TIMES,
        [1, 3, 0.7, 0],
        [3, 7, 1.5, 1],
    ),
    "lorentzian": (
        lambda x, a, centre, half, c: a / (1 + ((x - centre) / half) ** 2) + c,
        TIMES,
        [1, 3, 0.7, 0],
        [3, 7, 1.5, 1],
    ),
    "voigt": (
        lambda x, a, centre, sd, half, c: a * voigt_profile(x - centre, sd, half) + c,
        TIMES,
        [4, 3, 0.5, 0.3, 0],
        [9, 7, 1, 0.8, 1],
    ),
    "pseudo-voigt": (
        lambda x, a, centre, half, eta, c: (
            a * (eta / (1 + (u := (x - centre) / half) ** 2) + (1 - eta) * bell(1.1774 * u)) + c
        ),
        TIMES,
        [1, 3, 0.7, 0.2, 0],
        [3, 7, 1.5, 0.8, 1],
    ),
    "sine": (wave, TIMES, [1, 0.1, -3, 3.5], [3, 0.4, 3, 5]),
    "damped-sine": (
        lambda x, k, a, *rest: wave(x, a * np.exp(-k * x), *rest),
        TIMES,
        [0.1, 1, 0.15, -3, 3.5],
        [0.3, 3, 0.4, 3, 5],
    ),
    "steinhart-hart": (
        lambda x, a, b, c: 1 / (a + b * np.log(x) + c * np.log(x) ** 3) - 273.15,
        OHMS,
        [1.1e-3, 2.3e-4, 8e-8],
        [1.15e-3, 2.4e-4, 9e-8],
    ),
    "beta-thermistor": (
        lambda x, r25, beta: 1 / (1 / 298.15 + np.log(x / r25) / beta) - 273.15,
        OHMS,
        [9e3, 3400],
        [11e3, 4000],
    ),
    "callendar-van-dusen": (
        lambda x, r0, a, b: r0 * (1 + a * x + b * x * x),
        30 * TIMES,
        [99, 3.8e-3, -6e-7],
        [101, 4e-3, -5e-7],
    ),
}
LAYOUTS = "equal x", "gaps in x", "own x"


def simulated(kind, layout="equal x", seed=0):
    """x and y as [curve, point], which points each curve keeps, and the true parameters."""
    (function, x, low, high), random = SHAPES[kind], np.random.default_rng(seed)
    truths, x = random.uniform(low, high, (COUNT, len(low))), np.tile(x, (COUNT, 1))
    noise, kept = random.normal(0, 0.03, x.shape), np.ones(x.shape, bool)
    if layout == "own x":
        x = x + np.gradient(x, axis=1) * random.uniform(-0.15, 0.15, x.shape)
    if layout == "gaps in x":
        kept = random.random(x.shape) > 0.1
    return x, function(x, *truths.T[..., None]) + noise, kept, truths


def loop_of_curve_fit(function, curves, truths, weighted):
    with warnings.catch_warnings(action="ignore"):
        for (x, y), truth in zip(curves, truths, strict=True):
            with suppress(RuntimeError):
                sigma = y if weighted else None
                found, _ = curve_fit(function, x, y, truth, sigma)
                for _ in range(2 if weighted else 0):
                    found, _ = curve_fit(function, x, y, found, function(x, *found))


def beside_curve_fit(kind, layout, weights=None):
    (x, y, kept, truths), model = simulated(kind, layout), NonlinearRegression(kind)
    if weights:  # which suit scatter in proportion to y
        exact = SHAPES[kind][0](x, *truths.T[..., None])
        y = exact * (1 + y - exact)
    curves = [(a[own], b[own]) for a, b, own in zip(x, y, kept, strict=True)]

    def ours():
        if layout == "equal x":
            return model.fit(x[0], y.T, weights).coefficients
        return model.fit(x[kept], y[kept], weights, groups=np.nonzero(kept)[0]).coefficients

    peer = seconds(lambda: loop_of_curve_fit(SHAPES[kind][0], curves, truths, bool(weights)), 3, 1)
    case = ", ".join(filter(None, [f"1,000 × {kind}", layout, weights]))
    name = "curve_fit from the truth" + (", reweighted twice" if weights else "")
    return Row(case, seconds(ours, 3, 1), name, peer, "2×")


def run():
    for kind in SHAPES:
        for layout in LAYOUTS:
            yield beside_curve_fit(kind, layout)
    yield beside_curve_fit("4pl", "equal x", "1/y^2")
