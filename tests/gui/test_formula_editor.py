"""Typing a formula, for a model or for a computed column."""

import numpy as np
import pytest
from pytest import approx

X = np.arange(1.0, 13)


@pytest.fixture
def decay(user, tmp_path):
    rows = "".join(f"{x:g},{1 + 5 * np.exp(-x / 3):.9f}\n" for x in X)
    (path := tmp_path / "decay.csv").write_text("t,peak area\n" + rows)
    user.drop(path)
    return user


def curve(user):
    return user.window.controller.outcome.fitted[0][1].values((X,))


def test_a_named_curve_hands_over_its_equation_and_the_editor_takes_the_keys(decay):
    decay.window.controller.edit("Model", lambda analysis: analysis.with_model(kind="decay"))
    decay.pick("model", "Typed formula")
    assert "tau" in decay["formula"].text()
    assert curve(decay) == approx(1 + 5 * np.exp(-X / 3))
    decay.keys("a + b*x")
    assert decay.analysis.settings.fit.model.kind == "formula"
    assert curve(decay) == approx(np.polyval(np.polyfit(X, 1 + 5 * np.exp(-X / 3), 1), X))


def test_the_editor_grows_and_the_other_controls_stay(decay):
    decay.pick("model", "Typed formula")
    height, place = decay["formula"].height(), decay["weights"].pos()
    decay.type("formula", "offset + amplitude*exp(-x/lifetime) + drift*x + curvature*x^2")
    assert decay["formula"].height() > height and decay["weights"].pos() == place
    assert not decay["formula"].verticalScrollBar().maximum()


def test_a_click_puts_a_column_into_a_computed_columns_formula(decay):
    decay.menu("add_computed")
    decay.type("ask_0", "twice", enter=False)
    decay.type("ask_1", "2*", enter=False)
    listed = decay["ask_insertions"]
    listed.itemClicked.emit(listed.item(1))
    decay.click("ok")
    assert decay.analysis.table.columns[-1].values == approx(2 + 10 * np.exp(-X / 3))
