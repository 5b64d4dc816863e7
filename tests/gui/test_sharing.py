"""Share ticks, the sentence that compares the curves, and the reference."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from PySide6.QtGui import QImage

from curvefit_app.project.editing.edits import exclude

RUNS = Path(__file__).parents[1] / "data" / "runs"


@pytest.fixture
def runs(tmp_path):
    return [tmp_path / shutil.copy(RUNS / f"run{i}.csv", tmp_path) for i in (1, 2, 3)]


def stacked(runs):
    tables = [pd.read_csv(p, header=0, names=["x", "y"]).assign(run=p.stem) for p in runs]
    return pd.concat(tables, ignore_index=True)


def slopes(user):
    return [fit.solution.coefficients[1] for _, fit in user.controller.outcome.fitted]


def test_whether_the_slopes_differ_takes_six_actions(user, runs, tmp_path):
    user.drop(*runs)
    user.click("share_b1")
    sentence = user.note("comparison")
    user.click("export_button")
    user.click("ok")
    assert user.actions <= 6

    common = smf.ols("y ~ run + x", stacked(runs)).fit()
    apart = smf.ols("y ~ run * x", stacked(runs)).fit()
    f, p, _ = apart.compare_f_test(common)
    finding = "differ" if p < 0.05 else "do not differ significantly"
    assert f"The curves {finding} in slope: F(2, {apart.df_resid:g}) = {f:.4g}" in sentence
    (table,), (figure,) = tmp_path.glob("*coefficients.csv"), tmp_path.glob("*figure.png")
    rows = pd.read_csv(table)
    assert np.isclose(rows["Value"], common.params["x"], rtol=1e-10).sum() == 3
    assert sentence in table.read_text(encoding="utf-8-sig")
    assert not QImage(str(figure)).isNull()


def test_a_change_to_one_curve_refits_them_all(user, runs):
    user.drop(*runs)
    user.click("share_b1")
    user.controller.edit("Exclude", lambda analysis: exclude(analysis, np.array([0])))
    user.settle()
    expected = smf.ols("y ~ run + x", stacked(runs)[1:]).fit().params["x"]
    assert slopes(user) == pytest.approx([expected] * 3, rel=1e-10)


def test_a_refusal_can_be_taken_back_and_another_model_shares_nothing(user, runs):
    user.drop(*runs)
    user.click("share_b1")
    user.click("degree_auto")
    assert "cannot be combined with Auto degree" in str(user.controller.error)
    user.click("share_b1")
    assert len(set(slopes(user))) == 3 and not user.sees("comparison")
    user.click("degree_auto")
    user.click("share_b1")
    user.pick("model", "Power law")
    assert len(slopes(user)) == 3 and not user["share_b"].isChecked()


def test_one_curve_has_nothing_to_share(fitting):
    assert not fitting.sees("share_b1") and not fitting.sees("reference")


def test_a_reference_makes_the_curves_parallel(user, write):
    x = np.geomspace(0.01, 100, 9)
    ys = {"a": 100 / (1 + 2 / x) + np.sin(9 * x), "b": 100 / (1 + 0.5 / x) + np.cos(9 * x)}
    user.drop(*(write(f"{name}.csv", dose=x, y=y) for name, y in ys.items()))
    user.pick("model", "4PL (dose response)")
    user.pick("reference", "a")
    assert [user[f"share_{name}"].isChecked() for name in ("top", "hill", "EC50")] == [1, 1, 0]
    assert "parallel" in user.note("comparison")
    assert float(user.column("potency", "curves")[1]) == pytest.approx(4, rel=0.1)
