"""Each row's influence and the tests of the residuals, against statsmodels."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from statsmodels.sandbox.stats.runs import runstest_1samp

from curvefit_app.analysis.diagnosis.compare import compare
from curvefit_app.analysis.diagnosis.residuals import diagnose, suspects_of
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.analysis.readings.calibration import acceptance_of
from curvefit_app.fitting.diagnostics.influence import normal_quantiles
from curvefit_app.presentation.sheets import diagnostic_sheets
from curvefit_app.progress import Cancelled, watching
from curvefit_app.project.editing.edits import exclude
from tests.support.calibration import TRIPLICATES, analysed, analysis_of, codes, command

X = TRIPLICATES


def diagnosis(analysis):
    return diagnose(*analysed(analysis))


def peer(y, design, root=1.0):
    return sm.OLS(y * root, design * np.reshape(root, (-1, 1))).fit()


@given(st.integers(0, 999), st.integers(1, 3), st.sampled_from([0, 1, 2]), st.floats(0, 9))
def test_a_polynomial_agrees_with_statsmodels(seed, degree, power, slip):
    random, root = np.random.default_rng(seed), X ** (-power / 2)
    y = X + (random.normal(size=24) + slip * (np.arange(24) == seed % 24)) / root
    found = diagnosis(analysis_of(X, y, ["none", "1/x", "1/x^2"][power], degree=degree))
    fit = peer(y, np.vander(X / 100, degree + 1), root)
    known = fit.get_influence()
    assert found.leverage == approx(known.hat_matrix_diag)
    assert found.studentised == approx(known.resid_studentized_external)
    assert found.cooks == approx(known.cooks_distance[0])
    assert found.suspects.tolist() == np.flatnonzero(fit.outlier_test()[:, 2] < 0.05).tolist()
    f, p, dof = peer(y, np.eye(8).repeat(3, axis=0), root).compare_f_test(fit)
    lack = found.lack_of_fit
    assert (lack.f, lack.p, lack.dof, lack.pure_dof) == approx((f, p, dof, 16))


def test_a_nonlinear_curve_is_judged_by_its_tangent_plane():
    y = 5 * X / (8 + X) + np.random.default_rng(1).normal(0, 0.05, 24)
    outcome, result = analysed(analysis_of(X, y, model="michaelis-menten"))
    top, half = result.fit.solution.coefficients
    tangents = np.c_[X / (half + X), -top * X / (half + X) ** 2]
    known, found = (
        peer(y - top * X / (half + X), tangents).get_influence(),
        diagnose(outcome, result),
    )
    assert found.studentised == approx(known.resid_studentized_external, abs=1e-6)
    assert found.cooks == approx(known.cooks_distance[0], abs=1e-6)


def test_row_14_is_marked_and_kept(pitfalls):
    found = command(pitfalls / "standards.csv", "--degree", 2, "--weights", "1/x^2")
    assert (found["suspect_rows"], found["n"]) == ([14], 24) and "suspects" in codes(found)


def test_suspects_keep_their_table_rows():
    y = X + np.tile([-0.1, 0, 0.1], 8) + 5 * (np.arange(24) == 13)
    outcome, result = analysed(exclude(analysis_of(X, y), np.array([0, 5]), True))
    assert suspects_of(result).tolist() == [13]
    sheet = diagnostic_sheets.diagnostics(outcome)
    assert sheet.columns[0][sheet.flagged].tolist() == [14]


@pytest.mark.parametrize("model", [{}, {"model": "terms", "terms": "x"}])
@pytest.mark.parametrize("weights", ["none", "1/x^2"])
def test_among_many_rows_a_suspect_cannot_hide_behind_its_leverage(model, weights):
    random = np.random.default_rng(2)
    x = np.r_[random.uniform(1, 2, 30_000), 300 if weights == "none" else 1e-3]
    root = np.ones_like(x) if weights == "none" else 1 / x
    slips = np.zeros_like(x)
    slips[[77, 20_000, -1]] = 8, -8, 400 if weights == "1/x^2" else 70
    y = x + (random.normal(size=len(x)) + slips) / root
    fit = peer(y, sm.add_constant(x), root)
    inner = fit.get_influence().resid_studentized_internal
    outer = inner * np.sqrt((fit.df_resid - 1) / (fit.df_resid - inner**2))
    known = np.flatnonzero(np.abs(outer) > stats.t.isf(0.025 / len(x), fit.df_resid - 1))
    assert known.tolist() == [77, 20_000, 30_000] and abs(fit.resid[-1]) < 3
    assert suspects_of(analysed(analysis_of(x, y, weights, **model))[1]).tolist() == known.tolist()


def level_signs(signs):
    """A project whose residuals have these signs, or nearly."""
    return analysis_of(np.arange(len(signs)), np.array(signs, float), degree=0)


@given(st.lists(st.booleans(), min_size=4, max_size=11).filter(lambda s: len(set(s)) == 2))
def test_the_runs_test_counts_every_order(signs):
    def count(places):
        return 1 + sum((i in places) != (i + 1 in places) for i in range(len(signs) - 1))

    own = count(np.flatnonzero(signs).tolist())
    every = np.array([count(places) for places in combinations(range(len(signs)), sum(signs))])
    found = diagnosis(level_signs(signs)).runs
    assert (found.runs, found.p, found.expected) == approx(
        (own, (every <= own).mean(), every.mean())
    )


def test_the_runs_test_on_many_rows():
    signs = np.random.default_rng(5).random(3000) < 0.5
    z, _ = runstest_1samp(signs.astype(float), cutoff=0.5)
    assert diagnosis(level_signs(signs)).runs.p == approx(stats.norm.cdf(z), abs=0.01)


def test_normal_quantiles_are_bloms():
    known = stats.norm.ppf((np.array([3, 1, np.nan, 2]) - 0.375) / 3.25)
    assert normal_quantiles(np.array([5, -1, np.nan, 0.0])) == approx(known, nan_ok=True)


def test_what_cannot_be_given_has_a_reason_and_the_rest_is_there():
    x = np.arange(12.0)
    y = x + np.random.default_rng(0).normal(size=12)
    single = diagnosis(analysis_of(x, y))
    assert "replicates" in single.lack_of_fit and single.runs.p > 0
    lasso = diagnosis(analysis_of(x, y).with_penalty(kind="lasso", strength=0.1))
    assert np.isnan(lasso.leverage).all() and lasso.note and lasso.runs.p > 0
    exact = diagnosis(analysis_of(x, 0.1 * x))
    assert np.isnan(exact.studentised).all() and exact.note
    assert not exact.findings and not len(exact.suspects)
    two = diagnosis(analysis_of(x, y, columns={"pH": x % 5}).with_settings(x=("conc", "pH")))
    assert "one x column" in two.runs and two.leverage.sum() == approx(3)


@pytest.mark.parametrize(
    "work", [diagnose, compare, lambda a, result: judged(result, acceptance_of(a))]
)
def test_long_work_can_be_cancelled(work):
    x = np.linspace(1, 2, 50_000)
    outcome, result = analysed(analysis_of(x, x + 0.01 * np.sin(1e9 * x)))
    calls = iter(range(5))

    def stop_soon(_):
        if next(calls, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled), watching(stop_soon):
        work(outcome, result)
