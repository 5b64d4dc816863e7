"""Advice is rare on good data and right on bad. CURVEFIT_SIMULATIONS=4000 gives the long run."""

import os

import numpy as np
import pytest

from curvefit_app.analysis.diagnosis.residuals import diagnose
from curvefit_app.analysis.examples import open_example
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.analysis.readings.calibration import acceptance_of, unknowns_of
from curvefit_app.errors import CurvefitError
from curvefit_app.project.loading.opening import open_file
from curvefit_app.tables.reading import ReadOptions
from tests.support.calibration import (
    DOSES,
    TRIPLICATES,
    analysed,
    analysis_of,
    four_pl,
    within_chance,
)

COUNT = int(os.environ.get("CURVEFIT_SIMULATIONS", 200))
X, EVEN, DOSE = TRIPLICATES, np.linspace(1, 100, 30), DOSES.repeat(3)
MIXED = np.random.default_rng(0).permutation(X)


def line(x):
    return 0.004 + 0.021 * x


def bent(x):
    return line(x) - 4.5e-5 * x**2


def findings(analysis):
    return diagnose(*analysed(analysis)).findings


def simulated(count, x, truth, sd, **settings):
    random = np.random.default_rng(1)
    return (analysis_of(x, random.normal(truth, sd), **settings) for _ in range(count))


GOOD = {
    "six points": (EVEN[::5], line(EVEN[::5]), 0.01, {}),
    "triplicates": (X, line(X), 0.01, {}),
    "mixed, 1/x^2": (MIXED, bent(MIXED), 3e-4 * MIXED, {"weights": "1/x^2", "degree": 2}),
    "replicates": (X, line(X), 0.05 * line(X), {"weights": "replicates"}),
    "robust": (EVEN[::3], line(EVEN[::3]), 0.01, {"robust": True}),
    "4pl": (DOSE, four_pl(DOSE), 0.02, {"model": "4pl"}),
}


@pytest.mark.parametrize("case", GOOD)
def test_good_data_rarely_draw_advice(case):
    *data, settings = GOOD[case]
    drawn = []
    for analysis in simulated(COUNT, *data, **settings):
        try:
            drawn.append(bool(findings(analysis)))
        except CurvefitError:  # a robust fit of few points may not settle
            continue
    print(f"{case}: advice in {np.mean(drawn):.1%}")
    assert len(drawn) > 0.98 * COUNT and within_chance(sum(drawn), len(drawn), 0.03, 0.08)


def is_degree(degree):
    return lambda fit: fit.model.options.get("degree") == degree


def is_weighted(kind):
    return lambda fit: fit.weighting.kind == kind


BAD = {
    "a bend": (X, bent(X), 0.01, {}, is_degree(2)),
    "a bend, no replicates": (EVEN, bent(EVEN), 0.01, {}, is_degree(2)),
    "an S": (EVEN, line(EVEN) + 2e-6 * (EVEN - 50.5) ** 3, 0.01, {}, is_degree(3)),
    "growing scatter": (X, line(X), 3e-4 * X, {}, is_weighted("1/x^2")),
    "the same, no replicates": (EVEN, line(EVEN), 3e-4 * EVEN, {}, is_weighted("1/x^2")),
    "needless weights": (X, line(X), 0.002, {"weights": "1/x^2"}, is_weighted("none")),
    "ELISA": (DOSE, four_pl(DOSE), 0.03 * four_pl(DOSE), {"model": "4pl"}, is_weighted("1/y^2")),
}


@pytest.mark.parametrize("case", BAD)
def test_the_first_advice_cures_bad_data(case):
    *data, settings, is_cure = BAD[case]
    cured = 0
    for analysis in simulated(20, *data, **settings):
        first = next(iter(findings(analysis)), None)
        cured += bool(first and first.apply and is_cure(first.apply(analysis).settings.fit))
    assert cured >= 16


NOISE = np.random.default_rng(4).normal(0, 0.01, 30)


def test_other_faults_are_named():
    forced = analysis_of(EVEN, 0.3 + line(EVEN) + NOISE).with_model(intercept=False)
    assert findings(forced)[0].apply(forced).settings.fit.model.intercept
    drifting = analysis_of(MIXED, line(MIXED) + NOISE[:24] + 0.003 * np.arange(24))
    assert [finding.code for finding in findings(drifting)] == ["drift"]
    wave = findings(analysis_of(np.arange(200), np.sin(np.arange(200) / 6) + np.resize(NOISE, 200)))
    assert (wave[0].code, wave[0].button) == ("shape", "Use Sine")
    shrunk = analysis_of(EVEN, line(EVEN) + NOISE).with_penalty(kind="ridge", strength=30.0)
    assert findings(shrunk)[0].code == "shape"
    sure = analysis_of(EVEN, line(EVEN) + NOISE, "sigma", columns={"sd": np.full(30, 0.003)})
    sure = sure.with_weighting(column="sd", absolute_sigma=True)
    assert not findings(findings(sure)[0].apply(sure))


def test_a_bend_too_small_to_matter_draws_no_advice_among_many_rows():
    x = np.linspace(0, 1, 100_000)
    y = x + 0.2 * x**2 + np.random.default_rng(0).uniform(-0.3, 0.3, len(x))
    assert not findings(analysis_of(x, y))


def followed(analysis):
    """The project after every button has been pressed, and the findings on the way."""
    seen = []
    while found := findings(analysis):
        seen.append(found[0].code)
        analysis = found[0].apply(analysis)
        assert len(seen) < 6
    fit = analysis.settings.fit
    assert seen == ["shape", "scatter", "suspects"]
    assert (fit.model.options["degree"], fit.weighting.kind) == (2, "1/x^2")
    return analysis


def test_the_buttons_lead_to_the_right_fit_of_the_standards(pitfalls):
    analysis = followed(open_file(pitfalls / "standards.csv", ReadOptions())[0].analysis)
    assert analysis.excluded.rows.tolist() == [13]


def test_the_sample_tells_the_manuals_story():
    analysis = followed(open_example("calibration"))
    assert analysis.excluded.rows.tolist() == [16]
    outcome, result = analysed(analysis.with_settings(from_rows=True))
    assert judged(result, acceptance_of(outcome)).curve_passed
    found, truths = unknowns_of(outcome, result), np.array([3.1, 37, 120])
    assert found.status == ("ok", "ok", "above range")
    assert (found.low < truths).all() and (truths < found.high).all()
