"""How often 95% intervals hold the truth. CURVEFIT_SIMULATIONS=10000 gives the long run."""

import os

import numpy as np
import pytest

from curvefit_app.analysis.readings.calibration import unknowns_of
from tests.support.calibration import (
    TRIPLICATES,
    analysed,
    analysis_of,
    with_readings,
    within_chance,
)

COUNT = int(os.environ.get("CURVEFIT_SIMULATIONS", 500))
TRUTHS = np.array([0.7, 10, 90])


def line(x):
    return 0.004 + 0.021 * x


@pytest.mark.parametrize(
    ("weights", "sd", "low", "high"),
    [
        pytest.param("none", lambda x: 0.01 + 0 * x, 0.94, 0.96, id="equal"),
        pytest.param("1/x^2", lambda x: 0.001 * x, 0.94, 0.96, id="1/x^2"),
        pytest.param("1/y^2", lambda x: 0.1 * line(x), 0.92, 0.97, id="1/y^2"),
        pytest.param("replicates", lambda x: 0.05 * line(x), 0.92, 0.97, id="replicates, CV"),
        pytest.param("replicates", lambda x: 0.02 * line(x) ** 0.5, 0.92, 0.97, id="counts"),
    ],
)
def test_unknowns_and_the_slope_are_covered(weights, sd, low, high):
    random, hits = np.random.default_rng(1), np.zeros(4)
    for _ in range(COUNT):
        y, readings = (random.normal(line(x), sd(x)) for x in (TRIPLICATES, TRUTHS))
        outcome, result = analysed(with_readings(analysis_of(TRIPLICATES, y, weights), readings))
        found, slope = unknowns_of(outcome, result), result.fit.coefficients[1]
        hits[:3] += (found.low <= TRUTHS) & (found.high >= TRUTHS)
        hits[3] += slope.low <= 0.021 <= slope.high
    print(f"{weights}: low, middle, high and slope are covered in {100 * hits / COUNT}%")
    assert all(within_chance(each, COUNT, low, high) for each in hits), hits / COUNT
