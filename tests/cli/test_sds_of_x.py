"""Errors in x from the command, on a load cell whose reference force is the less certain."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import least_squares

from tests.support.fit_command import fit, fit_json, refusal

LOAD_CELL = Path(__file__).parents[1] / "data" / "runs" / "loadcell.csv"
X, SX, Y, SY = np.loadtxt(LOAD_CELL, delimiter=",", skiprows=1).T


def york(sx, sy):
    """A line's true positions can be eliminated by hand."""

    def misses(b):
        return (Y - b[0] - b[1] * X) / np.hypot(sy, b[1] * sx)

    return least_squares(misses, [0, 0.04], "3-point", xtol=1e-15, ftol=1e-15, gtol=1e-15).x


@pytest.mark.parametrize(
    ("options", "sx", "sy"),
    [
        (["--x-sigma-column", "u_F (kN)", "--sigma-column", "u_S (mV/V)"], SX, SY),
        (["--x-sigma-column", "u_F (kN)"], SX, SY),
        (["--x-sigma-column", "u_F (kN)", "--y-sigma", 0.001], SX, 0.001),
        (["--x-sigma", 0.5, "--y-sigma", 0.001], 0.5, 0.001),
        (["--y-sigma", 0.001], 0, 0.001),
    ],
)
def test_each_way_to_give_sds_is_used_and_saved(tmp_path, options, sx, sy):
    project, method = tmp_path / "cell.curvefit", tmp_path / "cell.curvefit-method"
    first = fit_json(LOAD_CELL, *options, "--save", project, "--save-method", method)
    for (found,) in first, fit_json(project), fit_json(LOAD_CELL, "--method", method):
        assert [each["value"] for each in found["coefficients"]] == approx(york(sx, sy), rel=1e-6)


def test_the_slope_is_less_sure_than_y_alone_says(tmp_path):
    trusted = LOAD_CELL, "--sigma-column", "u_S (mV/V)", "--absolute-sigma"
    (alone,) = fit_json(*trusted)
    (both,) = fit_json(*trusted, "--x-sigma-column", "u_F (kN)", "--export", tmp_path / "a.xlsx")
    assert both["coefficients"][1]["se"] > 4 * alone["coefficients"][1]["se"]
    assert "u_F (kN) in x and u_S (mV/V) in y" in both["description"]
    assert both["conventions"][0].startswith("Both x and y have errors")


def test_what_cannot_be_done(tmp_path):
    assert "regularised" in refusal(LOAD_CELL, "--x-sigma", 1, "--penalty", "ridge")
    (plain := tmp_path / "plain.csv").write_text("x,y\n1,2\n2,4.1\n3,5.9\n")
    for options, words in (
        (["--x-sigma", 1], "needs one for y too"),
        (["--x-sigma", 1, "--weights", "1/x"], "no weights but"),
        (["--y-sigma", 1, "--sigma-column", "x"], "no --sigma-column"),
    ):
        status, _, err = fit(plain, *options)
        assert status == 2 and words in err


@pytest.mark.parametrize(
    ("heading", "sx", "sy"),
    [
        ("F (kN),u_F (N),S (mV/V),u_S (µV/V)", SX * 1e3, SY * 1e3),
        ("F [kOhm],u_F [Ω],S [°C],u_S [mK]", SX * 1e3, SY * 1e3),
        ("F (ml),u_F (uL),S (K),u_S (°C)", SX * 1e3, SY),
        ("F (kN),u_F (%),S (V),u_S (ppm)", SX / X * 100, SY / Y * 1e6),
        ("F (wt%),u_F (%),S,u_S (%)", SX, SY),
        ("F (ppm),u_F (ppm),S (mV),u_S (MV)", SX, SY),
    ],
)
def test_sds_are_taken_in_the_unit_of_their_heading(tmp_path, heading, sx, sy):
    path = tmp_path / "units.csv"
    rows = np.column_stack([X, sx, Y, sy])
    np.savetxt(path, rows, delimiter=",", header=heading, comments="", encoding="utf-8")
    options = "--x", 1, "--y", 3, "--x-sigma-column", 2, "--sigma-column", 4, "--absolute-sigma"
    (found,) = fit_json(path, *options)
    intercept, slope = york(SX, SY)
    misses = (Y - intercept - slope * X) / np.hypot(SY, slope * SX)
    assert [each["value"] for each in found["coefficients"]] == approx([intercept, slope], rel=1e-6)
    assert found["chi_squared"] == approx(misses @ misses, rel=1e-6)
