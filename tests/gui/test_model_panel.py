import time

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPoint
from scipy.optimize import curve_fit
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import StandardScaler

X = np.linspace(0.5, 3, 30)
Y = 2 * np.exp(-X / 1.3) + 0.5 + np.random.default_rng(1).normal(0, 0.01, 30)


@pytest.fixture
def decaying(user, write):
    user.drop(write(t=X, v=Y, sd=0.01 * X))
    return user


def slopes(model, degree):
    scaler = StandardScaler().fit(powers := X[:, None] ** np.arange(1, degree + 1))
    return model.fit(scaler.transform(powers), Y).coef_ / scaler.scale_


def test_dragging_lambda_turns_auto_off_and_is_one_step_to_undo(decaying):
    user = decaying
    user.type("degree", "4")
    assert not user.sees("lambda")
    user.pick("penalty", "Ridge")
    assert user["lambda_auto"].isChecked()
    slider, steps = user["lambda"], user.controller.history.count()
    handle = QPoint(8 + (slider.width() - 16) * slider.value() // 1000, slider.height() // 2)
    user.drag(slider, handle, QPoint(slider.width() * 2 // 3, handle.y()))
    assert not user["lambda_auto"].isChecked()
    assert user.controller.history.count() == steps + 1
    strength = float(user["lambda_value"].text())
    assert user.numbers()[1:] == pytest.approx(slopes(Ridge(strength), 4), rel=1e-6)
    user.click("undo_button")
    assert user["lambda_auto"].isChecked()
    user.click("redo_button")
    assert float(user["lambda_value"].text()) == strength


def test_a_typed_lambda_gives_the_lasso_and_a_bad_one_changes_nothing(decaying):
    user = decaying
    user.type("degree", "2")
    user.pick("penalty", "Lasso")
    user.type("lambda_value", "0,6")
    expected = slopes(Lasso(0.6 / 60, tol=1e-14, max_iter=10**6), 2)
    assert user.numbers()[1:] == pytest.approx(expected, rel=1e-6)
    user.type("lambda_value", "-1")
    assert "λ" in user.note("lambda_value_problem")
    assert user.analysis.settings.fit.penalty.strength == 0.6


def test_a_click_on_the_path_sets_lambda(decaying):
    user = decaying
    user.type("degree", "5")
    user.pick("penalty", "Ridge")
    user.tab("Compare")
    plot = user["path_error"]
    user.click(*user.at(-1, np.mean(plot.box.viewRange()[1]), "path_error"))
    assert float(user["lambda_value"].text()) == pytest.approx(0.1, rel=0.2)


def test_auto_shows_the_degree_that_it_chose(user, write):
    user.drop(write(x=X, y=X**3 - 4 * X**2 + np.random.default_rng(2).normal(0, 0.02, 30)))
    user.click("degree_auto")
    assert user["degree"].value() == 3
    user.step_up("degree")
    assert not user["degree_auto"].isChecked()
    assert len(user.numbers()) == 5


def test_an_sd_column_is_found_and_can_be_trusted(decaying):
    decaying.pick("weights", "SD column")
    oracle = sm.WLS(Y, sm.add_constant(X), (0.01 * X) ** -2).fit()
    assert decaying.numbers("Std. error") == pytest.approx(oracle.bse)
    decaying.click("absolute_sigma")
    assert decaying.numbers("Std. error") == pytest.approx(oracle.bse / oracle.scale**0.5)


def test_a_named_curve_needs_no_start_and_hides_the_penalty(decaying):
    decaying.pick("model", "Decay with an offset")
    expected = curve_fit(lambda x, a, tau, c: a * np.exp(-x / tau) + c, X, Y, (2, 1.3, 0.5))[0]
    assert decaying.numbers()[2:] == pytest.approx(expected, rel=1e-5)
    assert decaying.column("Name")[0] == "half-life"
    assert not decaying.sees("penalty") and not decaying.sees("degree")


def test_a_formula_is_checked_as_it_is_typed_and_its_parameters_can_be_fixed(decaying):
    user = decaying
    user.pick("model", "Typed formula")
    user.type("formula", "a*exp(-x/tau + c", enter=False)
    assert "character 6" in user.note("formula_problem")
    user.type("formula", "a*exp(-x/tau) + c", enter=False)
    user.wait_for(lambda: user.column("", "parameters") == ["a", "tau", "c"])
    user.edit_cell(2, 2, "0.5", "parameters")
    expected = curve_fit(lambda x, a, tau: a * np.exp(-x / tau) + 0.5, X, Y, (2, 1.3))[0]
    assert user.numbers() == pytest.approx([*expected, 0.5], rel=1e-5)


def test_a_kept_formula_is_there_at_the_next_start(decaying, start):
    decaying.pick("model", "Typed formula")
    decaying.type("formula", "a/x + b")
    decaying.click("keep_formula")
    decaying.type("ask_0", "R&D <b>curve")
    later = start()
    later.click("sample_decay")
    later.pick("model", "R&D <b>curve")
    assert later["formula"].text() == "a/x + b"


def test_an_undefined_term_offers_to_exclude_its_rows(user, write):
    user.drop(write(x=np.r_[0, X], y=np.r_[1, Y]))
    user.pick("model", "Logarithmic line")
    assert "row 1" in user.note("fit_problem")
    assert not user.sees("equation") and user["coefficients"].model().count == 0
    user.click("fit_problem_0")
    assert user.numbers() == pytest.approx(np.polyfit(np.log(X), Y, 1)[::-1])


def test_ticking_columns_gives_several_inputs_and_outputs(user, write):
    a, b, noise = np.random.default_rng(3).uniform(1, 2, (3, 40))
    u, v = a + 2 * b + noise, 3 * a - b - noise
    user.drop(write(a=a, b=b, u=u, v=v))
    user.pick("y_columns", "u")
    user.pick("y_columns", "v", tick=True)
    user.pick("x_columns", "b", tick=True)
    expected = np.linalg.lstsq(np.c_[np.ones(40), a, b], np.c_[u, v])[0].T.ravel()
    user.details("Coefficients")
    assert user.numbers() == pytest.approx(expected)
    for view in ("Contour map", "Slice along b", "Observed against predicted"):
        user.pick("several_inputs", view)
    assert user["residual_plot"].axes["bottom"].title == "Predicted"


def test_groups_get_a_curve_each_in_one_table(user, tmp_path):
    lines = [f"{name},{x},{k * x + 1}" for name, k in (("A", 2), ("B", 3)) for x in range(1, 6)]
    (tmp_path / "g.csv").write_text("\n".join(["plate,x,y", *lines, ""]))
    user.drop(tmp_path / "g.csv")
    user.pick("group", "plate")
    assert user.column("Curve", "curves") == ["A", "B", "Mean", "SD"]
    assert user.numbers("slope", "curves") == pytest.approx([2, 3, 2.5, 0.5**0.5])
    assert user.numbers("Residual", "data_table") == pytest.approx([0] * 10, abs=1e-12)


def test_a_pin_keeps_its_coefficients_beside_the_next(decaying):
    decaying.click("pin_button")
    decaying.step_up("degree")
    assert decaying.numbers("Pin 1")[:2] == pytest.approx(np.polyfit(X, Y, 1)[::-1])
    assert decaying.numbers() == pytest.approx(np.polyfit(X, Y, 2)[::-1])
    decaying.click("unpin_button")
    assert "Pin 1" not in decaying["coefficients"].model().titles


def test_the_curve_is_evaluated_at_typed_points(decaying):
    decaying.tab("Read off")
    decaying.keys("1.5; 9")
    frame = sm.OLS(Y, sm.add_constant(X)).fit().get_prediction([[1, 1.5], [1, 9]]).summary_frame()
    found = decaying.numbers("New reading high", "predictions")
    assert found == pytest.approx(frame["obs_ci_upper"].to_list())
    assert decaying.column("Note", "predictions") == ["", "extrapolated"]


def test_a_click_in_compare_adopts_the_recommended_fit(fitting):
    fitting.click(*fitting.cell(13, 0))
    fitting.tab("Compare")
    fitting.click("compare_grid")
    notes = fitting.column("Note", "comparison")
    best = next(i for i, note in enumerate(notes) if note.startswith("Recommended"))
    fitting.click(*fitting.cell(best, 0, "comparison"))
    assert (fitting["degree"].value(), fitting["weights"].currentText()) == (2, "1/x²")
    fitting.tab("Samples")
    fitting.pick("samples_show", "Standards")
    assert fitting.column("Result", "samples").count("pass") == 23


def test_typing_does_not_wait_for_enter(decaying):
    decaying.pick("model", "Typed terms")
    decaying.type("terms", "x; 1/x", enter=False)
    time.sleep(0.45)
    decaying.settle()
    expected = np.linalg.lstsq(np.c_[np.ones(30), X, 1 / X], Y)[0]
    assert decaying.numbers() == pytest.approx(expected)
