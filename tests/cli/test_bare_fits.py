"""Fits that leave nothing to find, or have no x to find it by."""

import numpy as np
import pytest

from tests.support.fit_command import fit, fit_json

X = np.arange(1.0, 9)
Y = X + np.cos(3 * X)


@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize(
    ("words", "curve"),
    [(["--formula=x"], X), (["--formula=x^2"], X**2), (["--formula=exp(k*x)", "--fix=k=0"], 1)],
)
def test_a_formula_with_no_free_parameter_is_compared_with_the_points(
    tmp_path, words, curve, outputs
):
    np.savetxt(data := tmp_path / "a.txt", np.c_[X, Y, Y, Y])
    words = data, *words, "--x=1", *(f"--y={2 + n}" for n in range(outputs))
    rss = [found["rss"] for found in fit_json(*words)]
    assert rss == pytest.approx([np.sum((Y - curve) ** 2)] * outputs)
    assert fit(*words, "--export", tmp_path / "a.xlsx", "--report", tmp_path / "a.pdf")[0] == 0


def test_the_row_number_does_not_quietly_stand_in_for_unreadable_times(tmp_path):
    lines = (f"W10-{n} 08h,{y}\n" for n, y in enumerate(Y))
    (data := tmp_path / "a.csv").write_text("time,y\n" + "".join(lines))
    assert "“W10-0 08h” in “time”" in fit_json(data)[0]["notices"][0]["text"]
