"""Peaks through `curvefit fit`, and their table in the exports."""

from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import curve_fit

from curvefit_app.presentation.plot.style import COLOURS
from tests.support.fit_command import fit, fit_json

SPECTRUM = Path(__file__).parents[1] / "data" / "runs" / "five_peaks.csv"
ON_A_CUBIC = SPECTRUM, "--model=gaussian", "--baseline=cubic"
CENTRES = [1203, 1344.5, 1503, 1584, 1619]


def column(result, name, part="value"):
    return [peak[name][part] for peak in result["peaks"]]


@pytest.mark.parametrize(
    "options", [["--peaks=5"], ["--peaks=auto"], [f"--peak-at={x + 8}" for x in CENTRES]]
)
def test_five_peaks_reach_their_minimum(options):
    (result,) = fit_json(*ON_A_CUBIC, *options)
    assert column(result, "centre") == pytest.approx(CENTRES, abs=0.5)
    assert result["residual_sd"] == pytest.approx(12.80, abs=0.005)


def test_shares_and_their_errors_are_those_of_a_fit_in_shares():
    x, y = np.loadtxt(SPECTRUM, delimiter=",", skiprows=1).T

    def in_shares(x, total, *rest):
        shares = np.append(rest[:4], 100 - sum(rest[:4]))[:, None]
        centres, sigmas = np.reshape(rest[4:14], (2, 5, 1))
        bells = np.exp(-0.5 * ((x - centres) / sigmas) ** 2) / (sigmas * np.sqrt(2 * np.pi))
        return total * (shares * bells).sum(axis=0) + np.polyval(rest[14:], x / 500 - 3)

    start = [3000, 10, 45, 15, 20, *CENTRES, 40, 40, 40, 20, 12, 1, 1, 1, 2000]
    best, covariance = curve_fit(in_shares, x, y, start, xtol=1e-13, ftol=1e-13)
    (result,) = fit_json(*ON_A_CUBIC, "--peaks=5")
    assert column(result, "share")[:4] == pytest.approx(best[1:5], rel=1e-4)
    assert column(result, "share", "se")[:4] == pytest.approx(
        np.sqrt(np.diag(covariance))[1:5], rel=1e-3
    )


def test_the_figure_draws_each_peak_in_its_own_colour(tmp_path):
    fit_json(*ON_A_CUBIC, "--peaks=5", f"--export={tmp_path / 'a.svg'}")
    figure = (tmp_path / "a.svg").read_text(encoding="utf-8").upper()
    assert all(colour in figure for colour in COLOURS[1:6])


def test_a_place_needs_a_model_of_peaks():
    status, _, message = fit(SPECTRUM, "--peak-at=1200")
    assert status == 2
    assert "needs a model of peaks" in message


def test_the_terminal_lists_one_row_a_peak():
    status, text, _ = fit(*ON_A_CUBIC, "--peaks=5")
    heading, *rows = text.partition("\nPeaks\n")[2].splitlines()[:6]
    assert status == 0
    assert "Share (%)" in heading
    assert [float(row.split()[1]) for row in rows] == pytest.approx(CENTRES, abs=0.5)


def test_a_csv_named_for_peaks_has_a_row_for_each(tmp_path):
    fit_json(*ON_A_CUBIC, "--peaks=5", "--export", table := tmp_path / "run-peaks.csv")
    centres = np.loadtxt(table, delimiter=",", skiprows=1, usecols=1, encoding="utf-8-sig")
    assert centres == pytest.approx(CENTRES, abs=0.5)
