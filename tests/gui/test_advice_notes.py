"""One click in the window gives the right model and weights."""

from importlib.resources import files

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
    user.press("Ctrl+Z")
    assert user.analysis.settings.fit == before
