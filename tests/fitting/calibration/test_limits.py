"""Detection and quantification limits."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.optimize import brentq

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.readings.calibration import limits_of
from curvefit_app.errors import CurvefitError
from curvefit_app.presentation.sheets import calibration_sheets
from curvefit_app.project.editing.edits import exclude
from tests.support.calibration import (
    DOSES,
    analysed,
    analysis_of,
    codes,
    command,
    four_pl,
    read_off,
)

X = np.arange(8.0).repeat(3)
Y = 1 + 2 * X + np.random.default_rng(0).normal(0, 0.2, len(X))
PEER = sm.OLS(Y, sm.add_constant(X)).fit()


def limits(analysis, method):
    return limits_of(*analysed(analysis), method)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("method", "sigma"),
    [
        ("ich-residual", PEER.scale**0.5),
        ("ich-intercept", PEER.bse[0]),
        ("ich-blanks", Y[:3].std(ddof=1)),
    ],
)
def test_the_ich_methods(method, sigma, sign):
    found = limits(analysis_of(X, sign * Y), method)
    known = np.array([3.3, 10]) * sigma / PEER.params[1]
    assert (found.detection, found.quantification) == approx(known, rel=1e-10)
    assert np.isnan(found.decision) and found.label.startswith("ICH")


@pytest.mark.parametrize("alpha", [0.01, 0.05])
def test_din(alpha):
    def se(x):
        return PEER.get_prediction([1, x]).se_obs[0] / PEER.params[1]

    found = limits(analysis_of(X, Y).with_settings(alpha=alpha), "din")
    decision = stats.t.ppf(1 - alpha, 22) * se(0)
    last = brentq(lambda x: x - 3 * stats.t.ppf(1 - alpha / 2, 22) * se(x), 0, 7)
    assert (found.decision, found.detection) == approx((decision, 2 * decision), rel=1e-10)
    assert found.quantification == approx(last, rel=1e-9)


def test_blanks_are_left_out_of_a_weighted_fit_and_still_give_limits(pitfalls):
    path = pitfalls / "standards_with_blanks.csv"
    x, y = np.loadtxt(path, delimiter=",", skiprows=1).T
    c, b, _ = np.polyfit(x[3:], y[3:], 2, w=1 / x[3:])
    steps = np.array([3.3, 10]) * y[:3].std(ddof=1)
    found = command(path, "--degree", 2, "--weights", "1/x^2", "--limits", "ich-blanks")
    assert found["n"] == 24 and "undefined-weight" in codes(found)
    assert [entry["row"] for entry in found["skipped_rows"]] == [1, 2, 3]
    known = (np.sqrt(b * b + 4 * c * steps) - b) / (2 * c)
    assert [found["limits"][key] for key in ("detection", "quantification")] == approx(known)


def test_the_blanks_method_reads_off_a_4pl():
    dose = DOSES.repeat(2)
    found = limits(analysis_of(dose, four_pl(dose) + [0.01, -0.01] * 10, model="4pl"), "ich-blanks")
    rises = four_pl(np.array([found.detection, found.quantification])) - 0.06
    assert rises == approx(np.array([3.3, 10]) * 0.01 * 2**0.5, rel=1e-6)


def test_an_excluded_blank_does_not_count():
    found = limits(exclude(analysis_of(X, Y), np.array([0]), True), "ich-blanks")
    assert found.detection == approx(3.3 * Y[1:3].std(ddof=1) / np.polyfit(X[1:], Y[1:], 1)[0])


@pytest.mark.parametrize(
    ("analysis", "refused"),
    [
        (analysis_of(X, Y), set()),
        (analysis_of(X, Y, "1/x"), {"din", "ich-residual"}),
        (analysis_of(X, Y, degree=2), {"din", "ich-residual", "ich-intercept"}),
        (analysis_of(X[2:], Y[2:]), {"ich-blanks"}),
        (analysis_of(X, np.where(X, Y, 1)), {"ich-blanks"}),
        (analysis_of(X, Y).with_model(intercept=False), {"din", "ich-intercept"}),
        (analysis_of(X, Y).with_penalty(kind="lasso", strength=0.1), {"din", "ich-intercept"}),
        (analysis_of(X, 2 * X), {"din", "ich-residual", "ich-intercept", "ich-blanks"}),
    ],
)
def test_a_method_that_does_not_apply_says_why_and_the_rest_are_given(analysis, refused):
    sheet = calibration_sheets.limits(analyse(analysis))
    rows = dict(
        zip(("din", "ich-residual", "ich-intercept", "ich-blanks"), sheet.rows(), strict=True)
    )
    assert {method for method, row in rows.items() if row[2] is None} == refused
    for method in refused:
        with pytest.raises(CurvefitError) as error:
            limits(analysis, method)
        assert all(rows[other][0] in str(error.value) for other in rows.keys() - refused)


def test_the_quantification_limit_applies_only_when_a_method_is_chosen():
    analysis, readings = analysis_of(X, Y + PEER.resid), (4.0, 9.0)  # the limit is 1.77
    assert read_off(analysis, *readings).status == ("ok", "ok")
    found = read_off(analysis.with_settings(limits="ich-residual"), *readings)
    assert found.status == ("below the quantification limit", "ok") and np.isfinite(found.x).all()
