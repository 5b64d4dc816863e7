"""How often 95% intervals hold the truth where the textbook's do not.

CURVEFIT_SIMULATIONS=2000 with `pytest -s` gives the long run, and prints each rate.
"""

import os

import numpy as np
import pytest

from curvefit_app import PolynomialRegression
from curvefit_app.analysis.readings.calibration import unknowns_of
from tests.support.calibration import (
    DOSES,
    LEVELS,
    analysed,
    analysis_of,
    four_pl,
    with_readings,
    within_chance,
)

COUNT = int(os.environ.get("CURVEFIT_SIMULATIONS", 100))
DUPLICATES = LEVELS.repeat(2)
TRUTHS = np.array([0.7, 10, 90])
SCATTERS = {
    "constant": lambda y: 0.01 + 0 * y,
    "proportional": lambda y: 0.05 * y,
    "mixed": lambda y: np.hypot(0.005, 0.04 * y),
}


def line(x):
    return 0.004 + 0.021 * x


def assert_covered(simulate, names, may_exceed=()):
    random = np.random.default_rng(1)
    hits = dict(zip(names, np.sum([simulate(random) for _ in range(COUNT)], axis=0), strict=True))
    print({name: round(100 * int(each) / COUNT, 1) for name, each in hits.items()})
    for name, each in hits.items():
        assert within_chance(each, COUNT, 0.92, 1 if name in may_exceed else 0.98), name


def read_back(analysis, readings, truths):
    """The fit, and whether each unknown's interval holds its truth."""
    outcome, result = analysed(with_readings(analysis, readings))
    found = unknowns_of(outcome, result)
    return result.fit, (found.low <= truths) & (truths <= found.high)


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


@pytest.mark.parametrize(
    ("weights", "scatter"),
    [*(("none", name) for name in SCATTERS), ("1/x^2", "mixed"), ("1/y^2", "constant")],
)
def test_unknowns_under_the_wrong_weights(weights, scatter):
    lift = 0.1 if weights == "1/y^2" else 0  # keeps the noisy readings above zero

    def simulate(random):
        y, new = (random.normal(line(x), SCATTERS[scatter](line(x))) for x in (DUPLICATES, TRUTHS))
        return read_back(analysis_of(DUPLICATES, y + lift, weights), new + lift, TRUTHS)[1]

    assert_covered(simulate, ["low", "middle", "top"], may_exceed=["low"])


@pytest.mark.parametrize("replicates", [2, 3])
@pytest.mark.parametrize("scatter", SCATTERS)
def test_weights_from_replicates(scatter, replicates):
    standards = LEVELS.repeat(replicates)

    def simulate(random):
        y, new = (random.normal(line(x), SCATTERS[scatter](line(x))) for x in (standards, TRUTHS))
        fit, hits = read_back(analysis_of(standards, y, "replicates"), new, TRUTHS)
        return [*hits, *map(holds, fit.coefficients, (0.004, 0.021))]

    assert_covered(simulate, ["low", "middle", "top", "intercept", "slope"])


@pytest.mark.parametrize(
    ("weights", "scatter", "blanks", "intercept"),
    [
        ("none", "constant", 1, False),
        ("none", "constant", 3, False),
        ("none", "constant", 1, True),
        ("1/y^2", "proportional", 1, False),
        ("1/y^2", "proportional", 2, False),
    ],
)
def test_a_line_less_its_blank(weights, scatter, blanks, intercept):
    standards = np.r_[np.zeros(blanks), DUPLICATES]

    def simulate(random):
        signals = (0.05 + 0.021 * x for x in (standards, TRUTHS))
        y, new = (random.normal(signal, SCATTERS[scatter](signal)) for signal in signals)
        analysis = analysis_of(standards, y, weights).with_model(intercept=intercept)
        fit, hits = read_back(analysis.with_settings(subtract_blank=True), new, TRUTHS)
        at = fit.predict((TRUTHS[:1],), new_points=False)
        in_band = abs(at.middle[0] - 0.021 * TRUTHS[0]) <= at.confidence[0]
        return [*hits, holds(fit.coefficients[-1], 0.021), in_band]

    assert_covered(simulate, ["low", "middle", "top", "slope", "band"])


def test_a_competitive_elisa_less_its_blank():
    doses, truths = DOSES.repeat(2), np.array([60.0, 250, 900])

    def simulate(random):
        y, new = (random.normal(1, 0.04, len(x)) * four_pl(x, 2.8, 0.06) for x in (doses, truths))
        analysis = analysis_of(doses, y, "1/y^2", "4pl").with_settings(subtract_blank=True)
        return read_back(analysis, new, truths)[1]

    assert_covered(simulate, ["low", "middle", "top"])


@pytest.mark.parametrize("x", [np.linspace(0, 1, 8).repeat(2), np.linspace(0, 1, 20)], ids=len)
@pytest.mark.parametrize("bend", [0, 0.15, 0.3])
def test_the_bands_of_auto_degree(x, bend):
    at = np.array([0, 0.5, 1])

    def simulate(random):
        y, new = (random.normal(v + bend * v * v, 0.03) for v in (x, at))
        fit, truth = PolynomialRegression("auto").fit(x, y), at + bend * at * at
        (low, high), (least, most) = fit.confidence_band(at), fit.prediction_band(at)
        return [*((low <= truth) & (truth <= high)), least[2] <= new[2] <= most[2]]

    assert_covered(simulate, ["start", "middle", "end", "new reading"])


@pytest.mark.parametrize(("count", "degree"), [(5, 1), (8, 1), (8, 2), (10, 3), (24, 1)])
@pytest.mark.parametrize("slip", [0, 10])
def test_robust_errors(count, degree, slip):
    x = np.linspace(-1, 1, count)

    def simulate(random):
        y = random.normal(x, 0.1) + 0.1 * slip * (np.arange(count) == random.integers(1, count - 1))
        fit = PolynomialRegression(degree, robust=True).fit(x, y).fits[0]
        return list(map(holds, fit.coefficients, (0, 1)))

    assert_covered(simulate, ["intercept", "slope"])
