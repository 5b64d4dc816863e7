"""How often 95% intervals hold the truth. Run this file with a count to measure on more sets."""

import sys

import numpy as np
import pytest

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.pins import pinned
from curvefit_app.analysis.readings.found import found_of
from curvefit_app.fitting.estimates import profile_together
from curvefit_app.fitting.read_off.kinds import Find
from curvefit_app.tables.table import Column, Table
from tests.support.nonlinear import analysis_of

X = np.linspace(0, 10, 21)
STRESS = np.linspace(0, 270, 400)
STRAIN = STRESS / 70e3 + 0.002 * (STRESS / 250) ** 20
STRAIN_TO_BREAK = np.linspace(0, 0.2, 400)
NECKING = 300 - 6000 * (STRAIN_TO_BREAK - 0.13) ** 2
PARABOLA = {"kind": "polynomial", "options": {"degree": 2}}
LINE = {"kind": "polynomial", "options": {"degree": 1}}

# The model, x, the true curve, its scatter, and each value's truth.
CASES = {
    "line": (LINE, X, 3 + X, 0.5, {Find("x-intercept"): -3, Find.own("r = b0/b1"): 3}),
    "peak": (
        {"kind": "gaussian"},
        X,
        np.exp(-0.5 * ((X - 5) / 1.5) ** 2),
        0.04,
        {
            Find("maximum"): 5,
            Find("slope", (3.5,)): np.exp(-0.5) / 1.5,
            Find("area", (3.5, 6.5)): 0.6826894921 * 1.5 * np.sqrt(2 * np.pi),
        },
    ),
    "step": ({"kind": "gompertz"}, X, np.exp(-np.exp(4 - X)), 0.03, {Find("inflection"): 4}),
    "tensile": (LINE, STRAIN, STRESS, 1.0, {Find("yield", (0.2,)): 250, Find("greatest"): 270}),
    "necking": (LINE, STRAIN_TO_BREAK, NECKING, 1.0, {Find("greatest"): 300}),
    "valley": (PARABOLA, X, (X - 4) ** 2, 3.0, {Find("minimum"): 4}),
    "titration": ({"kind": "two-lines"}, X, np.abs(X - 4.2), 0.2, {"break": 4.2}),
}


def outcome_of(model, x, ys, finds):
    names = [f"y{i}" for i in range(len(ys))]
    table = Table((Column("in0", x), *map(Column, names, ys)))
    analysis = analysis_of("a", x, x).with_model(**model).with_dataset(table=table)
    x_range = (None, 0.002 if x is STRAIN else None)
    return analyse(analysis.with_settings(y=tuple(names), find=finds, x_range=x_range))


def rates(name, count):
    random, hits = np.random.default_rng(0), {}
    if name == "crossing":
        pairs = np.array([X, 8 - X / 3]) + random.normal(size=(count, 2, 21)) * [[0.3], [1]]
        outcomes = (outcome_of(LINE, X, pair, (Find("crossing"),)) for pair in pairs)
        found = (found_of(each, each.results[1])[0].estimate for each in outcomes)
        return {name: np.mean([each.low <= 6 <= each.high for each in found])}
    if name == "pin":  # a line through all the rows, and a parabola through most of them
        curve = 0.05 * (X - 5) ** 2
        line = np.polyfit(X, curve, 1)
        truth = np.roots(np.polysub(np.polyfit(X, curve, 2), line)).min()
        found = []
        for y in curve + random.normal(0, 0.05, (count, 21)):
            pin = pinned(outcome_of(LINE, X, [y], (Find("crossing"),)))
            outcome = analyse(pin.with_model(**PARABOLA).with_settings(x_range=(None, 9)))
            found.append(found_of(outcome, outcome.results[0])[0].estimate)
        return {name: np.mean([each.low <= truth <= each.high for each in found])}
    model, x, curve, scatter, truths = CASES[name]
    finds = tuple(find for find in truths if isinstance(find, Find))
    outcome = outcome_of(model, x, curve + random.normal(0, scatter, (count, len(x))), finds)
    profile_together(fit for _, fit in outcome.fitted if not finds)
    for result, fit in outcome.fitted:
        own = [each.estimate for each in found_of(outcome, result)] or fit.coefficients[3:]
        for each, truth in zip(own, truths.values(), strict=True):
            hits.setdefault(each.name, []).append(each.low <= truth <= each.high)
    return {label: np.mean(own) for label, own in hits.items()}


@pytest.mark.parametrize("name", [*CASES, "crossing", "pin"])
def test_intervals_hold_the_truth(name):
    """On 100 sets, a true 95% falls below 88% once in 700 tries."""
    assert min(rates(name, 100).values()) >= 0.88


if __name__ == "__main__":
    for case in sys.argv[2:] or (*CASES, "crossing", "pin"):
        print(case, rates(case, int(sys.argv[1])), flush=True)
