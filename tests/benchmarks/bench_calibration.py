"""Unknowns against a loop of scipy's brentq, and diagnostics against statsmodels."""

import numpy as np
import statsmodels.api as sm
from scipy.optimize import brentq

from curvefit_app.analysis.diagnosis.compare import compare
from curvefit_app.analysis.diagnosis.notices import notices_of
from curvefit_app.analysis.diagnosis.residuals import diagnose
from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.analysis.readings.calibration import acceptance_of
from curvefit_app.fitting.diagnostics.influence import influence
from curvefit_app.presentation.sheets import calibration_sheets
from tests.benchmarks.timing import Row, seconds
from tests.support.calibration import DOSES, TRIPLICATES, analysis_of, four_pl, with_readings


def after_a_refit(work, analysis, repeat=5):
    """The time of `work(analysis, result)` alone, with nothing kept from an earlier run."""
    fresh = [analyse(analysis) for _ in range(repeat)]
    return seconds(lambda: work(outcome := fresh.pop(), outcome.results[0]), repeat)


def unknowns(name, curve, x, random, **settings):
    analysis = analysis_of(x, curve(x) * random.normal(1, 0.02, len(x)), **settings)
    readings = curve(random.uniform(x.min(), x.max(), 1000))
    analysis = with_readings(analysis, readings)
    ours = after_a_refit(lambda outcome, _: calibration_sheets.unknowns(outcome), analysis, 30)
    peer = seconds(lambda: [brentq(lambda v, y=y: curve(v) - y, 0, x.max()) for y in readings])
    case = f"1,000 unknowns with intervals, {name}"
    return Row(case, ours, "brentq, no intervals", peer, "10 ms")


def checks(count, label, random):
    x = random.uniform(1, 100, count)
    y = bent(x) + random.normal(0, 0.01, count)
    analysis, design = analysis_of(x, y, degree=2), np.vander(x, 3)

    def peer():
        found = sm.OLS(y, design).fit().get_influence()
        return found.resid_studentized_internal, found.cooks_distance

    ours, known = seconds(lambda: influence(analyse(analysis).results[0].fit)), seconds(peer)
    yield Row(f"fit, leverage and Cook's distance, {label} rows", ours, "statsmodels", known)
    yield Row(f"suspects and notices, {label} rows", after_a_refit(notices_of, analysis))
    yield Row(f"diagnostics with advice, {label} rows", after_a_refit(diagnose, analysis))
    ours = after_a_refit(lambda a, result: judged(result, acceptance_of(a)), analysis)
    yield Row(f"standards, {label} rows", ours)
    yield Row(f"compare degrees and weights, {label} rows", after_a_refit(compare, analysis, 3))
    ours = after_a_refit(lambda *both: compare(*both, named_curves=True), analysis, 1)
    yield Row(f"try every named curve, {label} rows", ours)


def bent(x):
    return 0.004 + 0.021 * x - 4.5e-5 * x**2


def run():
    random = np.random.default_rng(0)
    for degree in (1, 2, 5):
        name = f"degree {degree}"
        yield unknowns(name, bent, TRIPLICATES, random, weights="1/x^2", degree=degree)
    yield unknowns("4PL", four_pl, DOSES.repeat(2), random, weights="1/y^2", model="4pl")
    for count, label in ((20, "20"), (10**4, "10⁴"), (10**6, "10⁶")):
        yield from checks(count, label, random)
