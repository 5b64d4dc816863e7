"""Curves that are fitted together, and refits with a value held."""

import numpy as np
import pytest
from scipy.optimize import least_squares

from curvefit_app.api import NonlinearRegression
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.engine import fit_outputs
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.rows import Series, prepare
from curvefit_app.fitting.spec import FitSpec, Model, Weighting
from tests.benchmarks.bench_stacks import simulated

DOSES = np.geomspace(0.01, 100, 12)


def four_pl(x, bottom, top, ec50, hill):
    return bottom + (top - bottom) / (1 + (ec50 / x) ** hill)


def plate(count, own_x):
    random = np.random.default_rng(0)
    for i in range(count):
        x = DOSES[i % 7 == 0 :] * random.uniform(0.5, 2) if own_x else DOSES
        truth = 0.5, random.uniform(2, 4), random.uniform(0.3, 3), random.choice([-1, 1.5])
        yield x, four_pl(x, *truth) * (1 + 0.03 * random.normal(size=len(x))), truth


def outputs_of(curves, weighting):
    return [prepare([Series("x", x)], [Series("y", y)], weighting)[0] for x, y, *_ in curves]


@pytest.mark.parametrize("own_x", [False, True])
@pytest.mark.parametrize("weights", ["none", "1/y^2"])
def test_each_curve_of_a_stack_is_fitted_as_if_alone(own_x, weights):
    curves, spec = list(plate(64, own_x)), FitSpec(Model("4pl"), Weighting(weights))
    outputs = outputs_of(curves, spec.weighting)
    fits = fit_outputs(outputs, spec)
    for fit, (x, y, truth) in zip(fits, curves, strict=True):
        root = 1 if weights == "none" else 1 / fit.values((x,))
        peer = least_squares(lambda p, x=x, y=y, w=root: (four_pl(x, *p) - y) * w, truth)
        assert fit.solution.rss == pytest.approx(2 * peer.cost, rel=1e-5)
    for i in range(0, 64, 9):
        (alone,) = fit_outputs([outputs[i]], spec)
        assert fits[i].estimation.parameters == pytest.approx(alone.solution.coefficients, 1e-7)
        assert fits[i].standard_errors == pytest.approx(alone.standard_errors, 1e-6)


def uneven_plate(kind, spec):
    """Curves of different x, lengths and row orders, one of which shows nothing but noise."""
    (x, y, kept, _), random = simulated(kind, "gaps in x"), np.random.default_rng(0)
    y[5] = 2 + 0.03 * random.normal(size=20)
    rows = [random.permutation(np.flatnonzero(own)) for own in kept[:50]]
    curves = [(x[i, own] * (1 + i / 500), y[i, own]) for i, own in enumerate(rows)]
    return outputs_of(curves, spec.weighting)


@pytest.mark.parametrize("kind", CURVES)
def test_every_named_curve_is_fitted_as_if_alone(kind):
    spec = FitSpec(Model(kind))
    outputs = uneven_plate(kind, spec)
    for fit, output in zip(fit_outputs(outputs, spec)[:5], outputs, strict=False):
        (alone,) = fit_outputs([output], spec)
        assert (fit.n, fit.dof) == (alone.n, alone.dof)
        assert fit.solution.rss == pytest.approx(alone.solution.rss, 1e-8)
        assert fit.solution.undetermined == alone.solution.undetermined
        if alone.solution.undetermined:  # these have no one value to agree on
            continue
        assert fit.parameters == pytest.approx(alone.parameters, 1e-6)
        assert fit.standard_errors == pytest.approx(alone.standard_errors, 1e-5, nan_ok=True)


@pytest.mark.parametrize("kind", ["gaussian", "two-lines"])
@pytest.mark.parametrize(("weights", "robust"), [("1/x", False), ("none", True)])
def test_padding_changes_no_weights_or_intervals(kind, weights, robust):
    spec = FitSpec(Model(kind), Weighting(weights), robust=robust)
    outputs = uneven_plate(kind, spec)[:4]
    for fit, output in zip(fit_outputs(outputs, spec), outputs, strict=True):
        (alone,) = fit_outputs([output], spec)
        ends = [np.array([(c.low, c.high) for c in each.coefficients]) for each in (fit, alone)]
        assert ends[0] == pytest.approx(ends[1], 1e-5)


def test_each_peak_of_a_stack_stays_within_its_own_x():
    xs = [np.linspace(0, 4, 20), np.linspace(0, 10, 19)]
    curves = [(x, np.exp(-((x - 5) ** 2) / 4)) for x in xs]
    spec = FitSpec(Model("gaussian", {"baseline": "none"}))
    fits = fit_outputs(outputs_of(curves, spec.weighting), spec)
    assert [fit.parameters[1] for fit in fits] == pytest.approx([4, 5])


def test_groups_list_their_own_lost_rows():
    x, y, _ = next(plate(1, False))
    x, y, groups = np.repeat(x, 2), np.repeat(y, 2), np.tile(["b", "a"], 12)
    x[2], y[5], y[7] = np.nan, np.nan, np.nan
    result = NonlinearRegression("4pl").fit(x, y, groups=groups)
    assert [sorted(rows) for rows in result.skipped_rows] == [[3], [6, 8]]
    assert list(result.n) == [11, 10]


@pytest.mark.parametrize("weights", ["none", "1/y^2"])
def test_a_curve_that_fails_leaves_the_others(weights):
    good, spec = list(plate(2, False)), FitSpec(Model("4pl"), Weighting(weights))
    curves = [(DOSES - 1, good[0][1]), good[0], (np.ones(12), good[0][1]), good[1]]
    fits = fit_outputs(outputs_of(curves, spec.weighting), spec)
    assert [isinstance(fit, CurvefitError) for fit in fits] == [True, False, True, False]
    assert fits[3].solution.coefficients[1] == pytest.approx(good[1][2][1], rel=0.1)


def test_a_response_at_the_top_dose_alone_is_not_a_flat_line():
    x = np.repeat(100 / 4.0 ** np.arange(8), 2)
    y = np.append([1, 1, 4.36, 4.33], 4 + 0.25 * np.random.default_rng(0).normal(size=12))
    step = np.sum((y[2:] - y[2:].mean()) ** 2)
    assert NonlinearRegression("4pl").fit(x, y).rss <= step * 1.001
