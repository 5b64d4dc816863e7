"""Reading x off a curve."""

from dataclasses import replace

import lmfit
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.optimize import brentq

from curvefit_app.analysis.diagnosis.notices import notices_of
from curvefit_app.analysis.outcome import Workspace, analyse
from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.fitting.calibration.inverse import find_roots
from curvefit_app.presentation.sheets import calibration_sheets
from curvefit_app.project.records import Unknown
from tests.support.calibration import (
    DOSES,
    TRIPLICATES,
    analysed,
    analysis_of,
    four_pl,
    read_off,
    with_readings,
)

X = TRIPLICATES
NOISE = np.random.default_rng(0).normal(size=len(X))
LINE = 0.1 + 0.02 * X + 0.01 * NOISE
DOSE = DOSES.repeat(2)
ELISA = four_pl(DOSE) + 0.02 * NOISE[:20]


def notice_codes(analysis):
    return {notice.code for notice in notices_of(*analysed(analysis))}


@given(st.lists(st.floats(-900, 900), min_size=1, max_size=9))
def test_roots_are_cube_roots(cubes):
    cubes = np.array(cubes) + 1000
    ends = np.zeros(len(cubes)), np.full(len(cubes), 13.0)
    found = find_roots(lambda x, which: x**3 - cubes[which], ends, (-cubes, 13.0**3 - cubes))
    assert found == approx(np.cbrt(cubes), rel=1e-11)


@given(
    st.floats(0, 120),
    st.integers(1, 4),
    st.sampled_from([1e-9, 1.0, 1e9]),
    st.sampled_from([-1e-9, 1.0, -1.0, 1e9]),
)
def test_a_line_gives_fiellers_interval(x0, m, x_unit, y_unit):
    fit = sm.OLS(LINE, sm.add_constant(X)).fit()
    (a, b), c, t = fit.params, fit.cov_params(), stats.t.ppf(0.975, 22)
    d, own = b * x0, fit.scale / m
    square = (
        b * b - t * t * c[1, 1],
        -2 * (d * b + t * t * c[0, 1]),
        d * d - t * t * (own + c[0, 0]),
    )
    found = read_off(analysis_of(X * x_unit, LINE * y_unit), [(a + d) * y_unit] * m)
    ends = np.r_[found.low, found.x, found.high] / x_unit
    assert ends == approx(np.sort(np.r_[np.roots(square), x0]), abs=1e-8)
    assert found.se[0] / x_unit == approx(np.sqrt(own + [1, x0] @ c @ [1, x0]) / b, rel=1e-7)


@pytest.mark.parametrize("weights", ["1/x", "1/x^2", "1/y^2"])
def test_an_unknown_scatters_as_its_own_weight_says(weights):
    y = 0.1 + 0.02 * X + 4e-4 * X * NOISE
    analysis = analysis_of(X, y, weights).with_fit(trust_weights=True)
    a, b = analysed(analysis)[1].fit.solution.coefficients
    variance = {"1/x": lambda x: x, "1/x^2": np.square, "1/y^2": lambda x: (a + b * x) ** 2}[
        weights
    ]
    fit = sm.WLS(y, sm.add_constant(X), 1 / variance(X)).fit()
    found = read_off(analysis, 0.12, 1.9)
    for reading, low, high in zip((0.12, 1.9), found.low, found.high, strict=True):
        for end, edge in ((low, 1), (high, 0)):
            band = fit.get_prediction([1, end], weights=1 / variance(end)).conf_int(obs=True)
            assert band[0, edge] == approx(reading, rel=1e-8)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_4pl_with_a_zero_dose_agrees_with_lmfit(sign):
    starts = {"bottom": 0.06 * sign, "top": 2.8 * sign, "ec50": 240, "hill": 1.15}
    peer = lmfit.Model(four_pl).fit(sign * ELISA, dose=DOSE, **starts)
    t = stats.t.ppf(0.975, 16)

    def gap(x, reading, side):
        at = np.array([x])
        sd = peer.eval_uncertainty(dose=at, sigma=0.95, dscale=1e-4)[0] / t
        return peer.eval(dose=at)[0] - reading + side * t * np.sqrt(sd**2 + peer.redchi)

    readings = sign * np.array([0.2, 1.4, 2.4])
    found = read_off(analysis_of(DOSE, sign * ELISA, model="4pl"), *readings)
    for i, reading in enumerate(readings):
        known = sorted(brentq(gap, 1e-3, 1e4, (reading, side)) for side in (-1, 0, 1))
        assert [found.low[i], found.x[i], found.high[i]] == approx(known, rel=1e-4)
    assert found.status == ("ok",) * 3


@pytest.mark.parametrize("sign", [1, -1])
def test_readings_beyond_an_asymptote_say_which_side(sign):
    exact = four_pl(DOSE) + [0.02, -0.02] * 10
    found = read_off(analysis_of(DOSE, sign * exact, model="4pl"), *sign * np.r_[0, 3.5, 1, 2.78])
    assert found.status == ("below range", "above range", "ok", "above range")
    assert np.isnan(found.x[:2]).all() and np.isnan(found.low[:2]).all() and all(found.notes[:2])
    assert 2000 < found.low[3] < found.x[3] and found.high[3] == np.inf and found.notes[3]


@pytest.mark.parametrize("degree", [2, 5])
def test_many_unknowns_each_get_the_hull_of_every_x_that_fits(degree):
    random = np.random.default_rng(1)
    y = LINE - 8e-5 * X**2
    unknowns = tuple(
        Unknown("", (reading,) * (1 + i % 3), weight=None if i % 4 else 0.2)
        for i, reading in enumerate(random.uniform(0.15, 1.2, 400))
    )
    found = unknowns_of(*analysed(replace(analysis_of(X, y, degree=degree), unknowns=unknowns)))
    fit, grid = sm.OLS(y, np.vander(X / 100, degree + 1)).fit(), np.linspace(0.5, 100, 20_000)
    band = fit.get_prediction(np.vander(grid / 100, degree + 1))
    curve, variance, t = band.predicted_mean, band.var_pred_mean, stats.t.ppf(0.975, fit.df_resid)
    inside = np.flatnonzero((found.x >= 0.5) & (found.x <= 100))
    assert len(inside) > 100
    for i in inside:
        u = unknowns[i]
        own = fit.scale / len(u.readings) / (u.weight or 1)
        fits = grid[(u.readings[0] - curve) ** 2 <= t * t * (own + variance)]
        assert np.clip([found.low[i], found.high[i]], 0.5, 100) == approx(fits[[0, -1]], abs=0.006)


def test_an_interval_stops_at_zero_dose():
    found = read_off(analysis_of(DOSE, ELISA, model="4pl"), 0.08)
    assert found.low[0] == 0 < found.x[0] < found.high[0] < 15


def test_a_curve_that_turns_lists_every_solution():
    x = np.linspace(0, 10, 21)
    analysis = analysis_of(x, 25 - (x - 4) ** 2, degree=2)
    unknowns = [Unknown("", (y,), dilution=2) for y in (21, 0, 30, 25 - 1e-6, -24)]
    found = unknowns_of(*analysed(replace(analysis, unknowns=tuple(unknowns))))
    several = "several solutions"
    assert found.status[:4] == (several, "ok", "no solution", several)
    assert found.solutions[0] == approx((4, 12)) and found.solutions[3] == approx((7.998, 8.002))
    assert np.isnan(found.x[[0, 2, 3]]).all() and found.x[1] == approx(18)
    assert found.solutions[4] == approx((-6, 22))


def test_a_wave_has_a_solution_on_every_flank():
    x = np.linspace(0, 30, 200)
    found = read_off(analysis_of(x, np.sin(x) + 1e-7 * np.cos(x * x), model="sine"), 0.5)
    known = np.sort(np.add.outer(2 * np.pi * np.arange(5), [np.pi / 6, 5 * np.pi / 6]), None)
    assert found.solutions[0] == approx(known, abs=1e-5)


def test_a_pole_is_not_a_solution():
    x = np.r_[-3, -2, -1, 1, 2, 3.0]
    found = read_off(analysis_of(x, 1 / x, model="terms", terms="1/x"), 0.4, -2)
    assert found.x == approx([2.5, -0.5]) and found.status == ("ok", "ok")


def test_outside_the_range_the_value_comes_with_its_status():
    analysis = with_readings(analysis_of(X, 5 - 0.02 * X + 1e-4 * NOISE), [5.02, 2.0, 4.0])
    found = unknowns_of(*analysed(analysis))
    assert found.x == approx([-1, 150, 50], abs=0.02)
    assert found.status == ("below range", "above range", "ok")
    assert (found.low < found.x).all() and (found.x < found.high).all()
    assert "unknowns-outside" in notice_codes(analysis)


def test_dilution_multiplies_the_value_but_not_the_range():
    unknowns = Unknown("a", (1.0, 1.2)), Unknown("b", (1.0, 1.2), dilution=50)
    found = unknowns_of(*analysed(replace(analysis_of(X, LINE), unknowns=unknowns)))
    for plain, diluted in (found.x, found.se, found.low, found.high):
        assert diluted == approx(50 * plain)
    assert found.status == ("ok", "ok")


def test_timestamps_as_x_lose_no_digits():
    y = LINE - 4e-5 * X**2
    near, far = (read_off(analysis_of(X + start, y, degree=2), 1.0) for start in (0, 1.7e9))
    assert np.r_[far.x, far.low] - 1.7e9 == approx(np.r_[near.x, near.low], abs=1e-5)
    assert far.se == approx(near.se, rel=1e-3)


@pytest.mark.parametrize("y", [np.full(24, 3.0), 3 + np.tile([-0.1, 0, 0.1], 8) + 1e-5 * X])
def test_a_flat_curve_gives_no_values(y):
    analysis = with_readings(analysis_of(X, y), [3.0])
    found = unknowns_of(*analysed(analysis))
    assert np.isnan(found.x[0]) and found.status == ("no solution",)
    assert "flat-curve" in notice_codes(analysis)


@pytest.mark.parametrize(
    "analysis",
    [
        analysis_of(X, LINE).with_penalty(kind="lasso", strength=1e-4),
        analysis_of([0, 100], [0.1, 2.1]),
    ],
)
def test_a_fit_with_no_errors_still_gives_values(analysis):
    analysis = with_readings(analysis, [1.1])
    found = unknowns_of(*analysed(analysis))
    assert found.x == approx([50], rel=0.01) and np.isnan([found.se, found.low, found.high]).all()
    assert "no-intervals" in notice_codes(analysis)


def test_two_inputs_refuse_unknowns_and_keep_the_fit():
    analysis = analysis_of(X, LINE, columns={"pH": NOISE**2}).with_settings(x=("conc", "pH"))
    analysis = with_readings(analysis, [1.0])
    sheet = calibration_sheets.unknowns(analyse(analysis))
    assert sheet.row_count == 0 and sheet.note
    assert "no-unknowns" in notice_codes(analysis)


def test_unknowns_follow_every_edit():
    workspace, analysis = Workspace(), with_readings(analysis_of(X, X**2), [2500, []])

    def values(analysis):
        sheet = calibration_sheets.unknowns(analyse(analysis, workspace))
        return sheet.columns[sheet.header.index("conc")]

    slope, intercept = np.polyfit(X, X**2, 1)
    assert values(analysis) == approx([(2500 - intercept) / slope, np.nan], nan_ok=True)
    assert values(analysis.with_options(degree=2))[0] == approx(50)
    assert values(with_readings(analysis.with_options(degree=2), [100])) == approx([10])
