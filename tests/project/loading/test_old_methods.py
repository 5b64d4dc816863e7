"""A method of version 1 knows unnamed columns only by their places."""

import json

import numpy as np
import pytest

from tests.support.fit_command import fit, fit_json

READINGS = [2.031, 3.974, 6.128, 7.952, 10.07]


@pytest.fixture
def run(tmp_path):
    settings = {"x": ["Column 1"], "y": ["Column 2"]}
    method = tmp_path / "old.curvefit-method"
    method.write_text(json.dumps({"format": "curvefit-method", "version": 1, "settings": settings}))

    def run(*columns):
        np.savetxt(data := tmp_path / "run.csv", np.c_[1:6, *columns], "%g", ",")
        return data, "--method", method

    return run


def test_an_x_that_counts_is_fitted(run):
    (found,) = fit_json(*run(READINGS, [19.9, 21.4, 19.3, 20.2, 20.5]))
    values = [each["value"] for each in found["coefficients"]]
    assert values[::-1] == pytest.approx(np.polyfit(range(1, 6), READINGS, 1))


@pytest.mark.parametrize("x", [[1, 2, 5, 10, 20], [0.125, 0.25, 0.375, 0.5, 0.625]])
def test_a_count_that_was_added_before_x_is_refused(run, x):
    status, _, error = fit(*run(x, READINGS))
    assert status == 1 and "counts the rows" in error
