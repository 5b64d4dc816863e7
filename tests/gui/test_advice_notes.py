"""One click in the window gives the right model and weights."""

from importlib.resources import files

import numpy as np
import pytest

ELISA = files("curvefit_app") / "assets" / "samples" / "elisa.csv"


@pytest.mark.parametrize("button", ["advice0_0", "compare_best"])
def test_one_click_fits_the_elisa_and_one_undo_takes_it_back(user, button):
    user.drop(ELISA)
    before = user.analysis.settings.fit
    if button == "compare_best":
        user.tab("Compare")
    user.click(button)
    fit = user.analysis.settings.fit
    assert (fit.model.kind, fit.weighting.kind) == ("4pl", "1/y^2")
    assert user.analysis.view.log_x  # as when the model is picked from the list
    user.press("Ctrl+Z")
    assert user.analysis.settings.fit == before


def test_a_misfit_under_auto_degree_is_offered_a_named_curve(user, write):
    x = np.linspace(0, 90, 150)  # more turns than any degree can follow
    user.drop(write(x=x, y=np.sin(x) + np.random.default_rng(0).normal(0, 0.02, 150)))
    user.click("degree_auto")
    assert "Sine" in user["advice0_0"].text()


@pytest.mark.parametrize(("button", "y"), [("advice0_0", "q"), ("advice0_2", "r")])
def test_one_click_keeps_a_weak_guess_or_takes_a_runner_up(user, write, button, y):
    user.drop(write(**dict(zip("pqr", np.random.default_rng(0).normal(size=(3, 30)), strict=True))))
    assert "a guess" in user["advice0"].note.text
    user.click(button)
    assert user.analysis.settings.columns.y == (y,) and not user.analysis.source.cautions
    user.press("Ctrl+Z")
    assert "a guess" in user["advice0"].note.text


def test_one_click_parts_runs_that_were_pooled(user, write):
    time = np.append(np.arange(15.0), np.arange(15.0) + 0.3)
    user.drop(write(Time=time, Signal=time * np.repeat([1, 2], 15), Gain=np.ones(30)))
    user.click("advice0_0")
    assert user.analysis.settings.columns.group == "Run"
