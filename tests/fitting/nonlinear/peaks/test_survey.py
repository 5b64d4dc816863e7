"""The number, the sign and the places of peaks, on spectra whose truth is known."""

import numpy as np
import pytest
from scipy.optimize import least_squares

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.spec import Parameter, PlacedPeak
from tests.support.nonlinear import analysis_of, codes_of, fit_of, fitted, values_of

X = np.linspace(0, 10, 300)
NOISE = np.random.default_rng(0).normal(0, 0.01, len(X))


def bell(centre, sigma, x=X):
    return np.exp(-0.5 * ((x - centre) / sigma) ** 2)


def with_model(y, peaks=1, kind="gaussian", **model):
    return fit_of(analysis_of(kind, X, y, peaks=peaks).with_model(**model))


def each(fit, name):
    return [value for own, value in values_of(fit).items() if own.rstrip("0123456789") == name]


def random_spectrum(seed):
    """Two to six overlapping peaks on a cubic, and the RSS that scipy reaches from the truth."""
    random, count, x = np.random.default_rng(seed), 2 + seed % 5, np.linspace(0, 1, 500)
    widths = random.uniform(0.025, 0.08, count)
    gaps = (widths[1:] + widths[:-1]) / 2 * random.uniform(0.8, 2.5, count - 1)
    centres = np.append(0, np.cumsum(gaps * min(1, 0.75 / gaps.sum())))
    centres += random.uniform(0.1, 0.9 - centres[-1])
    truth = np.r_[random.uniform(0.2, 1, count), centres, widths / 2.355, random.normal(0, 0.4, 4)]

    def curve(values):
        height, centre, sigma = values[:-4].reshape(3, -1, 1)
        return (height * bell(centre, sigma, x)).sum(axis=0) + np.polyval(values[-4:], 2 * x - 1)

    y = curve(truth) + random.normal(0, random.uniform(0.005, 0.03), len(x))
    rss = 2 * least_squares(lambda values: curve(values) - y, truth, method="lm").cost
    return count, 900 + 1000 * x, y, rss


@pytest.mark.parametrize("seed", range(10))
def test_overlapping_peaks_on_a_cubic_reach_the_minimum_of_a_start_at_the_truth(seed):
    count, x, y, rss = random_spectrum(seed)
    peaks, sign = count if seed < 5 else "auto", (-1) ** seed
    solution = fitted("gaussian", x, sign * y, peaks=peaks, baseline="cubic").solution
    assert (solution.peaks, solution.rss) == (count, pytest.approx(rss, rel=1e-6))


@pytest.mark.parametrize(("baseline", "degree"), [("quadratic", 2), ("cubic", 3)])
def test_a_baseline_far_from_zero_is_reported_in_powers_of_x(baseline, degree):
    x, powers = X + 100, [-900, 29, -0.3, 0.001][: degree + 1]
    y = bell(104, 0.4, x) + np.polynomial.polynomial.polyval(x, powers)
    found = fitted("gaussian", x, y, baseline=baseline).solution.coefficients
    assert found == pytest.approx([1, 104, 0.4, *powers], rel=1e-6)


def test_peaks_have_one_sign_unless_the_user_mixes_them():
    y = bell(3, 0.3) - 0.5 * bell(7, 0.4) + NOISE
    assert min(each(with_model(y, 2), "height")) >= 0
    for peaks in (2, "auto"):
        mixed = with_model(y, peaks, mixed_signs=True)
        assert each(mixed, "height") == pytest.approx([1, -0.5], abs=0.02)
    for said in ({"start": -1}, {"high": 0}, {"fixed": -0.5}):
        fit = with_model(y, 2, parameters=(Parameter("height2", **said),))
        assert each(fit, "centre") == pytest.approx([3, 7], abs=0.02)


def test_a_centre_stays_inside_the_data_unless_the_user_lets_it_out():
    y = bell(11, 1.5) + NOISE / 10
    assert each(fit := with_model(y), "centre") == [10]
    assert "at-bound" in codes_of(fit)
    for said in ({"start": 11.5}, {"high": 20}, {"low": 10.5}):
        fit = with_model(y, parameters=(Parameter("centre", **said),))
        assert each(fit, "centre") == pytest.approx([11], abs=0.1)


@pytest.mark.parametrize("kind", ["gaussian", "lorentzian", "voigt", "pseudo-voigt"])
def test_a_placed_peak_is_not_drawn_to_a_larger_one(kind):
    y = 3 * bell(3, 0.2) + 0.5 * bell(7, 0.2) + NOISE
    fit = with_model(y, kind=kind, placed=(PlacedPeak(7.1),))
    assert each(fit, "centre") == pytest.approx([7], abs=0.03)


def test_a_peak_placed_on_nothing_stays_there_and_is_counted():
    y = bell(3, 0.3) + bell(8, 0.3) + NOISE
    for peaks in (3, "auto"):
        fit = with_model(y, peaks, placed=(PlacedPeak(5.5),))
        assert each(fit, "centre") == pytest.approx([3, 5.5, 8], abs=0.31)


def test_places_in_any_order_give_the_free_minimum_from_left_to_right():
    y = 0.6 * bell(3.3, 0.5) + bell(4.6, 0.6) + 0.3 * bell(7, 0.8) + NOISE
    placed = with_model(y, placed=tuple(map(PlacedPeak, (7.3, 3.1, 4.8))))
    assert values_of(placed) == pytest.approx(values_of(with_model(y, 3)), rel=1e-5, abs=1e-8)


def test_a_width_set_by_hand_is_kept_near():
    y = bell(5, 0.3) + NOISE
    near, far = (with_model(y, placed=(PlacedPeak(5, width),)) for width in (0.8, 3))
    assert each(near, "sigma") == pytest.approx([0.3], abs=0.01)
    assert each(far, "FWHM") == pytest.approx([2], rel=0.01)


@pytest.mark.parametrize("noise", ["none", "counts", "smoothed"])
def test_noise_is_not_counted_as_peaks(noise):
    random, y = np.random.default_rng(1), 20 + 5000 * bell(3, 0.2) + 2000 * bell(6, 0.4)
    if noise == "counts":
        y = random.poisson(y)
    elif noise == "smoothed":
        y = y + np.convolve(random.normal(0, 30, len(X)), np.ones(7) / 7, "same")
    assert with_model(y, "auto").solution.peaks == 2


@pytest.mark.parametrize(
    "placed", [(PlacedPeak(np.nan),), (PlacedPeak(1, 0),), (PlacedPeak(1),) * 13]
)
def test_impossible_places_are_refused(placed):
    with pytest.raises(CurvefitError, match=r"placed peak|1 to 12"):
        with_model(bell(5, 1), placed=placed)
