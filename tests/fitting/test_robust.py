"""The bisquare fit."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.stats import chi2, norm

from curvefit_app.analysis.diagnosis.residuals import diagnose, suspects_of
from curvefit_app.presentation.sheets import diagnostic_sheets
from tests.support.calibration import DOSES, TRIPLICATES, analysed, analysis_of, command, four_pl

X = TRIPLICATES


def bisquare(y, design):
    model = sm.RLM(y, design, sm.robust.norms.TukeyBiweight())
    return model.fit(maxiter=2000, tol=1e-13, conv="coefs")


def corrected_errors(peer):
    """RLM's errors at the scale of the n − p largest residuals, times √(n/(n − p))."""
    count, size = peer.model.exog.shape
    scale = np.median(np.sort(np.abs(peer.resid))[size:]) / norm.ppf(0.75)
    rescaled = type(peer._results)(peer.model, peer.params, peer.normalized_cov_params, scale)
    return rescaled.bse * np.sqrt(count / (count - size))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("weights", "root"), [("none", np.ones(24)), ("1/x^2", 1 / X)])
def test_a_polynomial_agrees_with_rlm(seed, weights, root):
    noise = np.random.default_rng(seed).normal(size=24) + 12 * np.isin(np.arange(24), [4, 13])
    y = 1 + X - 0.002 * X**2 + 0.05 * noise / root
    peer = bisquare(y * root, np.vander(X, 3, increasing=True) * root[:, None])
    outcome, result = analysed(analysis_of(X, y, weights, robust=True, degree=2))
    assert result.fit.solution.coefficients == approx(peer.params, rel=1e-6)
    assert result.fit.standard_errors == approx(corrected_errors(peer), rel=1e-6)
    assert result.fit.residual_sd == approx(peer.scale, rel=1e-6)
    sheet = diagnostic_sheets.diagnostics(outcome)
    assert sheet.columns[sheet.header.index("Robust weight")] == approx(peer.weights, abs=1e-6)


def test_row_14_is_marked_and_hardly_moves_the_unknown(pitfalls):
    options = "--degree 2 --weights 1/x^2 --robust --unknown 0.75"
    found = command(pitfalls / "standards.csv", *options.split())
    assert (found["n"], found["suspect_rows"]) == (24, [14])
    assert found["unknowns"][0]["x"] == approx(39.163, rel=0.003)


def test_outliers_cannot_hide_each_other():
    x, bad = np.linspace(1, 9, 24), [3, 8, 12, 17]
    y = x + np.random.default_rng(0).normal(0, 0.1, 24) + 2 * np.isin(np.arange(24), bad)
    assert not len(suspects_of(analysed(analysis_of(x, y))[1]))
    found = diagnose(*analysed(analysis_of(x, y, robust=True)))
    assert found.suspects.tolist() == bad
    # The others are measured without the suspects, and a suspect as if it alone were put back.
    for back in ([], [8]):
        rows = np.setdiff1d(np.arange(24), np.setdiff1d(bad, back))
        known = sm.OLS(y[rows], sm.add_constant(x[rows])).fit().get_influence()
        own = np.isin(rows, back or rows)
        assert found.studentised[rows][own] == approx(known.resid_studentized_external[own])
        assert found.leverage[rows][own] == approx(known.hat_matrix_diag[own])
        assert found.cooks[rows][own] == approx(known.cooks_distance[0][own])


@pytest.mark.parametrize("weights", ["none", "1/y^2"])
def test_a_4pl_is_where_rlm_on_its_tangent_plane_stays(weights):
    dose = DOSES.repeat(3)
    noise = np.random.default_rng(0).normal(0, 0.02, 30) + 0.4 * np.isin(np.arange(30), [10, 22])
    y = four_pl(dose) + noise * (1 if weights == "none" else four_pl(dose))
    _, result = analysed(analysis_of(dose, y, weights, "4pl", robust=True))
    values = {c.name.lower(): c for c in result.fit.coefficients}
    found = [values[name] for name in ("bottom", "top", "ec50", "hill")]
    best = np.array([c.value for c in found])
    fitted = four_pl(dose, *best)
    steps = np.diag(1e-6 * best)
    tangents = np.array([four_pl(dose, *best + h) - four_pl(dose, *best - h) for h in steps]).T
    root = np.ones(30) if weights == "none" else 1 / fitted
    peer = bisquare((y - fitted) * root, tangents / (2e-6 * best) * root[:, None])
    assert peer.params / peer.bse == approx(0, abs=1e-4)
    assert [c.se for c in found] == approx(corrected_errors(peer), rel=1e-4)
    assert suspects_of(result).tolist() == [10, 22]


@pytest.mark.parametrize("x", [np.arange(10.0), np.arange(1, 300) / 7, X])
def test_exact_data_with_one_slip_give_the_exact_line_and_one_finding(x):
    y = 0.1 + 0.3 * x + 9 * (np.arange(len(x)) == 4)
    outcome, result = analysed(analysis_of(x, y, robust=True))
    assert result.fit.solution.coefficients == approx([0.1, 0.3], rel=1e-10)
    assert suspects_of(result).tolist() == [4]
    assert [finding.code for finding in diagnose(outcome, result).findings] == ["suspects"]


def test_chi_squared_counts_the_points_that_the_fit_ignores():
    sd = 0.02 * X
    y = 1 + X + sd * (np.random.default_rng(0).normal(size=24) + 12 * (np.arange(24) == 4))
    peer = bisquare(y / sd, np.vander(X, 2, increasing=True) / sd[:, None])
    analysis = analysis_of(X, y, "sigma", robust=True, columns={"sd": sd})
    found = analysed(analysis.with_weighting(column="sd", absolute_sigma=True))[1].fit.statistics
    assert found.chi_squared == approx(peer.resid @ peer.resid, rel=1e-6)
    assert found.chi_squared_p == approx(chi2.sf(peer.resid @ peer.resid, 22), rel=1e-3, abs=0)
