"""Awkward data end in the right curve, a notice or a sentence: never in a quiet wrong curve."""

from dataclasses import replace

import numpy as np
import pytest

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.spec import Parameter
from curvefit_app.progress import Cancelled, watching
from curvefit_app.project.exclusions import Exclusions
from tests.support.nonlinear import (
    analysis_of,
    codes_of,
    errors_of,
    fit_of,
    fitted,
    values_of,
)

X = np.linspace(0, 10, 80)
NOISE = 0.02 * np.random.default_rng(1).normal(size=80)
DOSES = np.resize(np.append(0, np.geomspace(0.1, 100, 7)), 80)


def bell(centre, sigma):
    return np.exp(-0.5 * ((X - centre) / sigma) ** 2)


def assert_finds(fit, **truth):
    for name, value in truth.items():
        assert values_of(fit)[name] == pytest.approx(value, abs=4 * errors_of(fit)[name]), name
    assert fit.solution.rss <= NOISE @ NOISE


def without_errors(fit):
    return [estimate.name for estimate in fit.coefficients if np.isnan(estimate.se)]


@pytest.mark.parametrize("start", [400, 1990, 1.7e9, -1e6])
@pytest.mark.parametrize(
    ("curve", "y", "truth"),
    [
        ("decay", 3 * np.exp(-X / 2) + 1, {"tau": 2, "c": 1}),
        ("a*exp(-x/tau) + c", 3 * np.exp(-X / 2) + 1, {"tau": 2, "c": 1}),
        ("a*b^x", 1.2**X, {"b": 1.2}),
        ("top/(1 + exp(a - k*x))", 3 / (1 + np.exp(5 - X)), {"top": 3, "k": 1}),
        ("sine", np.sin(3 * X + 1), {"amplitude": 1, "period": 2 * np.pi / 3}),
        ("a*sin(w*x + p) + c", np.sin(3 * X + 1), {"a": 1, "w": 3}),
        ("a*exp(-k*x)*cos(w*x - p)", np.exp(-X / 5) * np.cos(3 * X), {"k": 0.2, "w": 3}),
        ("a*exp(-((x - m)/s)^2/2)", bell(4, 0.5), {"a": 1, "s": 0.5}),
    ],
)
def test_x_far_from_zero(curve, y, truth, start):
    fit = fitted(curve, X + start, y + NOISE)
    assert_finds(fit, **truth)
    assert codes_of(fit) in ([], ["origin-moved"])
    copy = eval(fit.formula(), vars(np) | {"x": X + start})
    assert copy == pytest.approx(y + NOISE - fit.residuals, abs=1e-5)


def test_typed_values_belong_to_x_itself_where_they_can():
    years = np.arange(1990.0, 2020)
    fit = fitted("a*exp(k*x)", years, 2e-30 * np.exp(0.04 * years), Parameter("a", 1e-30))
    assert values_of(fit) == pytest.approx({"a": 2e-30, "k": 0.04}, rel=1e-9, abs=0)
    assert codes_of(fit) == []


def test_timestamps_are_counted_from_the_first():
    fit = fitted("sine", X + 1.7e9, np.sin(3 * X + 1) + NOISE)
    assert_finds(fit, phase=1)
    assert codes_of(fit) == ["origin-moved"]


def test_dip_on_a_sloping_baseline():
    fit = fitted("gaussian", X + 1550, 5 + X - bell(6, 0.4) + NOISE, baseline="linear")
    assert_finds(fit, height=-1, centre=1556, sigma=0.4, slope=1, baseline=5 - 1550)


def test_overlapping_peaks_come_in_order():
    fit = fitted("gaussian", X, bell(5.5, 0.7) + 0.4 * bell(4, 0.6) + bell(8, 0.3) + NOISE, peaks=3)
    assert_finds(fit, centre1=4, sigma1=0.6, centre2=5.5, sigma2=0.7, centre3=8, sigma3=0.3)


def test_bounds_or_a_start_pick_the_smaller_of_named_peaks():
    y = bell(3, 0.3) + 0.5 * bell(7, 0.3) + NOISE
    bounded = fitted("gaussian", X, y, Parameter("centre", low=6, high=8))
    assert values_of(bounded)["centre"] == pytest.approx(7, abs=0.05)
    started = fitted("gaussian", X, y, Parameter("centre", 7))
    assert values_of(started)["centre"] == pytest.approx(7, abs=0.05)
    assert "starts-left" not in codes_of(started)
    typed = fitted("a*exp(-((x - centre)/w)^2) + c", X, y, Parameter("centre", 7))
    assert values_of(typed)["centre"] == pytest.approx(3, abs=0.05)
    assert codes_of(typed) == ["starts-left"]


@pytest.mark.parametrize("curve", ["sine", "amplitude*sin(2*pi*frequency*x + phase)"])
@pytest.mark.parametrize("frequency", [0.3, 2.3, 13])
def test_unevenly_sampled_wave(curve, frequency):
    x = np.random.default_rng(2).uniform(0, 10, 80)
    fit = fitted(curve, x, np.sin(2 * np.pi * frequency * x - 0.1) + NOISE)
    assert_finds(fit, amplitude=1, frequency=frequency, phase=-0.1)


@pytest.mark.parametrize("curve", ["sine", "amplitude*sin(2*pi*frequency*x + phase)"])
@pytest.mark.parametrize(("gap", "frequency"), [(1e-12, 0.16), (1e-3, 0.16), (0.05, 2.16)])
def test_paired_readings_do_not_lead_to_an_alias(curve, gap, frequency):
    x = np.repeat(np.arange(40.0), 2) + np.resize([0, gap], 80)
    assert_finds(fitted(curve, x, np.sin(2 * np.pi * frequency * x) + NOISE), frequency=frequency)


def test_foot_of_a_sigmoid_does_not_determine_its_top():
    foot = 0.1 + 200 * DOSES / (2e4 + DOSES)
    for seed in range(10):
        fit = fitted("4pl", DOSES, foot + np.random.default_rng(seed).normal(0, 0.002, 80))
        assert codes_of(fit) in (["undetermined"], ["poorly-determined"])
        assert "EC50" in fit.notices[0].text


@pytest.mark.parametrize(
    ("curve", "y", "lost"),
    [
        ("a*b*exp(-x/tau)", np.exp(-X), ["a", "b"]),
        ("a*x + b*x + c", X, ["a", "b"]),
        ("decay", 1 + 20 * X, ["a", "tau", "c"]),
    ],
)
def test_undetermined_parameters_have_no_errors(curve, y, lost):
    fit = fitted(curve, X, y + NOISE)
    assert (codes_of(fit), without_errors(fit)) == (["undetermined"], lost)


def test_width_of_a_voigt_peak_is_known_without_its_gaussian_part():
    for sign in (1, -1):
        fit = fitted("voigt", X, 1 / (1 + (X - 4) ** 2) + sign * NOISE)
        assert_finds(fit, FWHM=2, height=1)


@pytest.mark.parametrize("curve", ["gaussian", "lorentzian", "voigt", "sine", "damped-sine", "4pl"])
def test_noise_alone_is_not_taken_for_a_shape(curve):
    unremarked = 0
    for seed in range(20):
        try:
            unremarked += not fitted(curve, X, np.random.default_rng(seed).normal(size=80)).notices
        except CurvefitError:
            continue
    assert unremarked <= 2


@pytest.mark.parametrize("level", [0, 5])
@pytest.mark.parametrize("curve", sorted(CURVES.keys() - {"beta-thermistor"}))  # flat only at 25 °C
def test_constant_y(curve, level):
    fit = fitted(curve, X + 1, np.full(80, level))
    assert "constant-y" in codes_of(fit)
    assert fit.values((X + 1,)) == pytest.approx(level, abs=1e-9)


def test_as_many_points_as_parameters():
    fit = fitted("decay", [0, 1, 2], [5, 3, 2])
    assert fit.solution.coefficients == pytest.approx([4, 1 / np.log(2), 1])
    assert codes_of(fit) == ["exact-fit"]


@pytest.mark.parametrize(
    ("curve", "x", "y", "settings", "words"),
    [
        ("4pl", [1, 2, 3], [1, 2, 4], [], "at least 4 points"),
        ("a + b*x", [1, 1, 1], [1, 2, 4], [], "at least 2 different x"),
        ("gaussian", X, 1 + 2 * X, [Parameter("centre", low=-1e99, high=1e99)], "did not converge"),
        ("decay", X, 1e200 * (X + NOISE) ** 2, [], "overflows"),
        ("decay", X, 1e-200 * (X + NOISE) ** 2, [], "too small"),
        ("decay", (X, NOISE), X, [], "one x column"),
        ("decay", X, X, [Parameter("tau", low=2, high=1)], "lower bound"),
        ("a*exp(-k*t)", X, X, [], "must use x"),
        ("a*x1 + b*x3", (X, NOISE), X, [], "must use x1 or x2"),
    ],
)
def test_refusals(curve, x, y, settings, words):
    with pytest.raises(CurvefitError, match=words):
        fitted(curve, x, y, *settings)


@pytest.mark.parametrize("curve", ["4pl", "arrhenius", "a*ln(x)^2*exp(k*x)", "a + sqrt(x)"])
def test_undefined_rows_are_named_as_in_the_table(curve):
    analysis = analysis_of(curve, [1, 2, 3, -4, 5, 6, 7], [1, 2, 3, 4, 5, 6, 8])
    with pytest.raises(CurvefitError, match="row 4") as caught:
        fit_of(replace(analysis, excluded=Exclusions(np.array([0]))))
    assert list(caught.value.rows) == [3]


@pytest.mark.parametrize("settings", [{}, {"weights": "1/y^2"}, {"robust": True}])
@pytest.mark.parametrize("curve", ["4pl", "5pl", "a + b/(1 + (c/x)^h)"])
def test_row_order_changes_no_digit(curve, settings):
    y, order = 1 + DOSES / (5 + DOSES) + NOISE, np.random.default_rng(0).permutation(80)
    one, other = (fitted(curve, DOSES[rows], y[rows], **settings) for rows in (order, order[::-1]))
    assert list(one.solution.coefficients) == list(other.solution.coefficients)


def test_a_search_reports_progress_and_can_be_cancelled():
    shares = []

    def listen(done):
        if done:
            shares.append(done)
        if len(shares) == 2:
            raise Cancelled

    with watching(listen), pytest.raises(Cancelled):
        fitted("a*exp(-x/s) + b*sin(w*x)", X, np.exp(-X) + np.sin(X) + NOISE)
    assert 0 < shares[0] < shares[1] < 1


@pytest.mark.parametrize("curve", CURVES)
def test_thumbnail_is_a_curve_of_its_own_kind(curve):
    x, y = CURVES[curve].thumbnail()
    assert np.abs(fitted(curve, x, y).residuals).max() < 1e-8 * np.ptp(y)


@pytest.mark.parametrize("robust", [False, True])
def test_bands_exist_at_the_foot_of_a_square_root(robust):
    fit = fitted("a*x + sqrt(b)", X, X - 1 + NOISE, Parameter("b", low=0), robust=robust)
    assert (values_of(fit)["b"], codes_of(fit)[0]) == (0, "at-bound")
    assert fit.curve_sd((X,)) == pytest.approx(errors_of(fit)["a"] * X)


BANDS = {"height1": 0.6, "centre1": 3.3, "sigma1": 0.56, "height2": 0.9, "centre2": 4.8}
BANDS |= {"sigma2": 0.68, "height3": 0.35, "centre3": 7, "sigma3": 0.8}


@pytest.mark.parametrize(("name", "value"), BANDS.items())
def test_a_setting_belongs_to_its_own_peak(name, value):
    y = 0.6 * bell(3.3, 0.56) + 0.9 * bell(4.8, 0.68) + 0.35 * bell(7, 0.8) + NOISE / 4
    for setting in ({"fixed": value}, {"start": value}, {"low": 0.9 * value, "high": 1.1 * value}):
        fit = fitted("gaussian", X, y, Parameter(name, **setting), peaks=3)
        assert {each: values_of(fit)[each] for each in BANDS} == pytest.approx(BANDS, rel=0.05)
        assert codes_of(fit) == []
