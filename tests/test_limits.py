"""At a limit nothing is lost, and just past it the refusal names the limit."""

import numpy as np
import pytest

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions
from tests.support.fit_command import fit_json, refusal
from tests.support.plates import grid_text


def readings(rows, columns):
    return np.random.default_rng(0).uniform(0, 3, (rows, columns)).round(3)


def test_the_largest_plate_keeps_every_well():
    values = readings(32, 48)
    table = read_text(grid_text(values)).table
    assert table.columns[1].values.tolist() == values.ravel().tolist()


@pytest.mark.parametrize(
    "text",
    [
        grid_text(readings(32, 49)),
        grid_text(readings(32, 48)) + "AG" + "\t0.5" * 48 + "\n",
        grid_text(readings(32, 72)) + "\n" + grid_text(readings(32, 72), "570"),
    ],
    ids=["wider", "taller", "two grids"],
)
def test_a_larger_grid_is_refused_and_not_cut_down(text):
    with pytest.raises(CurvefitError, match="limit is 1,536 wells"):
        read_text(text)
    assert read_text(text, ReadOptions(no_plate=True)).table.row_count > 30


def test_a_map_with_a_well_beyond_the_largest_plate_is_refused(tmp_path):
    (tmp_path / "plate.txt").write_text(grid_text(readings(8, 12)))
    (tmp_path / "map.csv").write_text("Well,Conc\nA1,1\nA49,2\n")
    assert "1,536 wells" in refusal(tmp_path / "plate.txt", "--layout", tmp_path / "map.csv")


def test_lookup_tables_are_limited_over_all_curves_and_the_fits_are_still_given(tmp_path):
    rows = (f"L{lot},{x},{lot + x * x}" for lot in range(101) for x in range(3))
    (path := tmp_path / "lots.csv").write_text("\n".join(["Lot,x,y", *rows]))
    fits = fit_json(path, "--group", "Lot", "--at", "0:1:0.0001")
    assert [each["coefficients"][1]["value"] for each in fits] == pytest.approx([2] * 101)
    assert all("9,900 steps each" in each["lookup"]["error"] for each in fits)


def test_fifty_parameters_can_be_shared_among_and_no_more(tmp_path):
    x = np.linspace(0, 9, 80)
    rows = (f"{lot},{a},{np.sin(a) + np.cos(97 * a) / 50}" for lot in "AB" for a in x)
    (path := tmp_path / "lots.csv").write_text("\n".join(["Lot,x,y", *rows]))
    words = path, "--group", "Lot", "--model", "spline", "--share", "b1", "--knots"
    assert [len(each["coefficients"]) for each in fit_json(*words, 46)] == [50, 50]
    assert "limit for sharing is 50" in refusal(*words, 47)
