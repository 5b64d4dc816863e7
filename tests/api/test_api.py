"""The Python API's shapes, copies and imports."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import curvefit_app
from curvefit_app import (
    BasisRegression,
    Lasso,
    LinearModel,
    NonlinearRegression,
    PolynomialRegression,
    Ridge,
)
from curvefit_app.progress import watching

X = np.arange(1.0, 13)
Y = 1 + 2 * X + np.resize([0.1, -0.1, -0.1, 0.1], 12)  # scatter that no line explains


def test_it_loads_neither_qt_nor_pandas_nor_the_root_finder():
    script = (
        "import sys; from curvefit_app import *;"
        "fit = PolynomialRegression(1).fit([1, 2, 3], [1, 2, 4]); fit.p_values, str(fit);"
        "print({'PySide6', 'pandas', 'matplotlib', 'scipy.optimize'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_unknown_names_are_attribute_errors():
    assert "Ridge" in dir(curvefit_app)
    assert not hasattr(curvefit_app, "Bridge")


def test_one_output_gives_flat_arrays_and_prints_its_equation():
    fit = PolynomialRegression(1).fit(list(X), tuple(Y))
    assert fit.coefficients == pytest.approx([1, 2])
    assert fit.predict(20) == pytest.approx(41) and np.ndim(fit.predict(20)) == 0
    assert fit.predict([0, 1]) == pytest.approx([1, 3])
    assert fit.predict([]).shape == (0,)
    assert (str(fit), fit.names) == ("y = 1 + 2·x", ("b0", "b1"))


def test_columns_of_y_give_columns_of_results():
    fit = PolynomialRegression(1).fit(X, np.c_[Y, 2 * Y, -Y])
    assert fit.coefficients == pytest.approx(np.outer([1, 2], [1, 2, -1]))
    assert fit.predict([0, 1, 2, 3]).shape == (4, 3)
    assert fit.covariance.shape == (2, 2, 3)
    assert len(str(fit).splitlines()) == 3


def test_outputs_of_different_degrees_are_padded_with_zeros():
    fit = PolynomialRegression("auto").fit(X, np.c_[1 + X, X * X])
    assert fit.coefficients == pytest.approx(np.array([[1, 0], [1, 0], [0, 1]]))


def test_a_plane_takes_a_data_frame_and_predicts_one_point():
    frame = pd.DataFrame({"a": X, "b": (X % 3).astype(int)})
    fit = LinearModel().fit(frame, 1 + frame.a - 4 * frame.b)
    assert fit.coefficients == pytest.approx([1, 1, -4])
    assert fit.predict([2, 1]) == pytest.approx([-1])


def test_functions_get_one_array_for_each_input():
    x = np.c_[X, X % 3]
    fit = BasisRegression([np.hypot, "x1*x2"]).fit(x, 1 + 2 * np.hypot(*x.T) - X * x[:, 1])
    assert fit.coefficients == pytest.approx([1, 2, -1])
    assert fit.terms == ("1", "hypot(x1, x2)", "x1·x2")
    assert "hypot(x1, x2)" in str(fit)


def test_gaps_and_masked_values_are_left_out_and_named():
    y = np.ma.array(np.where(X == 3, np.inf, Y), mask=X == 5)
    fit = PolynomialRegression(1).fit([None, *X[1:]], y, weights=X != 7)
    kept = ~np.isin(X, [1, 3, 5, 7])
    assert sorted(fit.skipped_rows) == [1, 3, 5, 7]
    assert fit.coefficients == pytest.approx(np.polyfit(X[kept], Y[kept], 1)[::-1])


def test_a_result_does_not_follow_changes_to_the_callers_arrays():
    x, y = X.copy(), Y.copy()
    fit = PolynomialRegression(0).fit(x, y)
    x[:], y[:] = 0, 0
    assert fit.refit(PolynomialRegression(1)).coefficients == pytest.approx([1, 2])
    with pytest.raises(ValueError, match="read-only"):
        fit.coefficients[0] = 0


def test_a_refit_makes_no_new_pass_over_the_rows():
    calls = []

    def counted(x):
        calls.append(len(x))
        return np.sin(x)

    x = np.linspace(0, 3, 50_000)
    fit = BasisRegression([counted, "x"]).fit(x, np.cos(x))
    assert sum(calls) < 1.1 * len(x)
    calls.clear()
    for penalty in (Ridge(1), Lasso(1)):
        assert fit.refit(BasisRegression([counted, "x"], penalty=penalty)).r_squared > 0.9
    assert sum(calls) < 100
    calls.clear()
    fit = PolynomialRegression(6).fit(x, np.cos(x))
    with watching(calls.append):  # every pass has checkpoints
        lower = fit.refit(PolynomialRegression(2)).coefficients
    assert not calls
    assert lower == pytest.approx(np.polyfit(x, np.cos(x), 2)[::-1])


def test_named_curves_and_formulas_give_the_same_kind_of_result():
    y = 3 * np.exp(-X / 4) + 1
    for model in (NonlinearRegression("decay"), NonlinearRegression("a*exp(-x/tau) + c")):
        fit = model.fit(X, y)
        assert dict(zip(fit.names, fit.coefficients, strict=True)) == pytest.approx(
            {"a": 3, "tau": 4, "c": 1}
        )
