"""Nonlinear fits: speed beside lmfit, and how often a fit with no starts finds the minimum."""

import json
import os
import statistics
from functools import partial
from pathlib import Path

import numpy as np
from lmfit import models

from curvefit_app.api import NonlinearRegression
from tests.benchmarks.timing import Row, seconds
from tests.fitting.nonlinear.test_random import CASES, reaches_the_truth, shape_of
from tests.fitting.nonlinear.test_reference import fit_nist, reaches_certified_rss
from tests.fitting.nonlinear.test_stacks import four_pl
from tests.support.nonlinear import analysis_of, fit_of

SEEDS = range(7000, 7200)  # none of those in the tests
MILLION = 10**6
FROM_ZERO = "exponential", "power", "arrhenius", "michaelis-menten", "hill", "logistic", "gompertz"


def with_errors(analysis):
    return fit_of(analysis).standard_errors


def lmfit_fit(shape, offset, x, y):
    """lmfit from its own guess, on a constant where our curve has one."""
    parameters = shape.guess(y, x=x)
    if offset:
        parameters.add("c", value=0.0)
        shape = shape + models.ConstantModel()
    return shape.fit(y, parameters, x=x)


def large_fits():
    x = np.linspace(0.01, 10, MILLION)
    noise = 0.02 * np.random.default_rng(0).normal(size=MILLION)
    bell = 3 * np.exp(-0.5 * ((x - 4) / 0.7) ** 2) + 0.1
    for name, shape, offset, truth in [
        ("exponential", models.ExponentialModel(), False, 3 * np.exp(-0.3 * x)),
        ("decay", models.ExponentialModel(), True, 3 * np.exp(-0.6 * x) + 1),
        ("power", models.PowerLawModel(), False, 3 * x**0.6),
        ("sigmoid", models.StepModel(form="logistic"), True, 3 / (1 + np.exp(8 - 2 * x)) + 0.1),
        ("gaussian", models.GaussianModel(), True, bell),
        ("lorentzian", models.LorentzianModel(), True, 3 / (1 + ((x - 4) / 0.5) ** 2) + 0.1),
        ("voigt", models.VoigtModel(), True, bell + 1 / (1 + (x - 4) ** 2)),
        ("sine", models.SineModel(), True, 3 * np.sin(7 * x + 1) + 0.1),
    ]:
        y = truth + noise
        ours = seconds(partial(with_errors, analysis_of(name, x, y)), 3)
        peer = seconds(partial(lmfit_fit, shape, offset, x, y), 3)
        yield Row(f"{name}, 10⁶ points", ours, "lmfit", peer, "2×")


def shared_plateaus():
    random, x = np.random.default_rng(0), np.geomspace(0.01, 100, 12)
    shapes = np.exp(random.normal(size=384)), random.uniform(0.8, 1.3, 384)
    truth, noise = four_pl(x[:, None], 5, 100, *shapes), random.normal(0, 3, (12, 384))

    def intervals(y, share):
        return NonlinearRegression("4pl").fit(x, y, share=share).confidence_intervals

    for flat in 0, 40:
        y = np.where(np.arange(384) < flat, 5, truth) + noise
        ours, alone = (seconds(partial(intervals, y, share)) for share in (["bottom", "top"], []))
        case = f"384 4PLs that share both plateaus, {flat} of them flat, with intervals"
        yield Row(case, ours, "unshared", alone, "2 s")


def small_fits():
    for name, count in CASES:
        for weights in ("none", "1/y^2"):
            times = []
            for seed in range(9):
                x, y = positive_set(name, count, seed, relative=weights != "none")
                analysis = analysis_of(name, x, y, weights=weights, peaks=count)
                times.append(seconds(partial(with_errors, analysis), 2))
            case = f"{label(name, count)}, 100 points" + ", weights 1/y²" * (weights != "none")
            yield Row(case, statistics.median(times), goal="30 ms")


def positive_set(name, count, seed, relative):
    """100 points that stay clear of zero, as 1/y² weights need, with 3% scatter."""
    random = np.random.default_rng(seed)
    x, truth = shape_of(name, count)(random, 100)
    if name in FROM_ZERO:
        x, truth = (values[truth > 1e-9 * truth.max()] for values in (x, truth))
        x, truth = np.resize(x, 100), np.resize(truth, 100)
    else:
        truth = truth - truth.min() + np.ptp(truth) / 5
    return x, truth + 0.03 * (truth if relative else np.ptp(truth)) * random.normal(size=100)


def random_sets():
    for name, count in CASES:
        share = 100 * np.mean([reaches_the_truth(name, count, seed) for seed in SEEDS])
        case = f"{label(name, count)}, {len(SEEDS)} random sets no worse than the truth"
        yield Row(case, share, goal="99 %", unit="%")


def nist_with_no_starts(reference):
    problems = json.loads((reference / "nist-nonlinear" / "certified.json").read_text())
    slowest = max(seconds(partial(fit_nist, reference, name), 1) for name in problems)
    found = sum(reaches_certified_rss(*fit_nist(reference, name)) for name in problems)
    yield Row("NIST minima found with no starts", found, goal="26", unit="of 27")
    yield Row("NIST with no starts, the slowest", slowest, goal="5 s")


def label(name, count):
    return name if count == 1 else f"{name} × {count}"


def run():
    yield from shared_plateaus()
    yield from small_fits()
    yield from large_fits()
    if folder := os.environ.get("CURVEFIT_REFERENCE_DATA"):
        yield from nist_with_no_starts(Path(folder))
    yield from random_sets()
