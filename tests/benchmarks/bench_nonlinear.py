"""Nonlinear fits: speed beside lmfit, and how often a fit with no starts finds the minimum."""

import json
import os
import statistics
from functools import partial
from pathlib import Path

import numpy as np
from lmfit import models

from curvefit_app.fitting.nonlinear import CURVES, solve_curve
from tests.benchmarks.timing import Row, seconds
from tests.fitting.test_nonlinear_random import CASES, random_set, reaches_the_truth
from tests.fitting.test_nonlinear_reference import fit_nist, reaches_certified_rss

SETS = 200
MILLION = 10**6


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
        ours = seconds(partial(solve_curve, CURVES[name], {}, [], (x,), y, None), 3)
        peer = seconds(partial(lmfit_fit, shape, offset, x, y), 3)
        yield Row(f"{name}, 10⁶ points", ours, "lmfit", peer, "2×")


def small_fits():
    for name, count in CASES:
        times = []
        for seed in range(11):
            x, y, _ = random_set(name, count, seed, 100)
            fit = partial(solve_curve, CURVES[name], {"peaks": count}, [], (x,), y, None)
            times.append(seconds(fit, 3))
        yield Row(f"{label(name, count)}, 100 points", statistics.median(times), goal="30 ms")


def random_sets():
    for name, count in CASES:
        share = 100 * np.mean([reaches_the_truth(name, count, seed) for seed in range(SETS)])
        case = f"{label(name, count)}, {SETS} random sets no worse than the truth"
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
    yield from small_fits()
    yield from large_fits()
    if folder := os.environ.get("CURVEFIT_REFERENCE_DATA"):
        yield from nist_with_no_starts(Path(folder))
    yield from random_sets()
