"""The controls for errors in x, and their bars."""

from pathlib import Path

import numpy as np
import pytest

from curvefit_app.presentation.plot.compose import compose
from curvefit_app.presentation.plot.marks import Polyline

LOAD_CELL = Path(__file__).parents[1] / "data" / "runs" / "loadcell.csv"
CONTROLS = "y_sigma", "x_sigma_column", "x_sigma"


def test_sd_columns_go_with_their_axes(user):
    user.drop(LOAD_CELL)
    user.pick("weights", "SD column")
    assert user["weight_column"].currentText() == "u_S (mV/V)"
    assert user["x_sigma_column"].currentText() == "u_F (kN)"
    outcome = user.window.controller.outcome
    lines = [mark for mark in compose(outcome).panels[0].marks if isinstance(mark, Polyline)]
    (bars,) = (m for m in lines if len(m.x) == 33 and (m.y[::3] == m.y[1::3]).all())
    assert bars.x[1::3] - bars.x[::3] == pytest.approx(np.arange(1, 12) / 100)
    slope = outcome.fitted[0][1].parameters[1]
    user.pick("x_columns", "Signal (mV/V)")  # with errors in both, it is the same line
    assert user.window.controller.outcome.fitted[0][1].parameters[1] == pytest.approx(1 / slope)


def test_two_columns_take_constant_sds(user, tmp_path):
    (path := tmp_path / "methods.csv").write_text("x,y\n0,1\n1,0\n2,3\n3,2\n")
    user.drop(path)
    assert not any(map(user.sees, CONTROLS))
    user.pick("weights", "SD column")
    user.type("y_sigma", "1")
    user.type("x_sigma", "1")
    assert user.numbers() == pytest.approx([0, 1], abs=1e-6)  # y alone gives a slope of 0.6
