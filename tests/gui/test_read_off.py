"""The Read off tab, its handles, and how few actions the test lab's jobs take."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

RUNS = Path(__file__).parents[1] / "data" / "runs"
X = np.linspace(0, 10, 21)
WOBBLE = 1e-3 * np.sin(17 * X)


def find(user, kind):
    """Two clicks: one opens the menu."""
    menu = user["find"].menu()
    menu.popup(user["find"].mapToGlobal(user["find"].rect().bottomLeft()))
    user.actions += 1
    QTest.qWaitForWindowExposed(menu)
    entry = next(each for each in menu.actions() if each.objectName() == f"find_{kind}")
    user.click(menu, menu.actionGeometry(entry).center())


def found(user):
    return dict(zip(user.column("Name", "found"), user.column("Value", "found"), strict=True))


def drag_handle(user, line, to, y):
    viewport, start = user.at(line.value(), y)
    user.drag(viewport, start, user.at(to, y)[1])


def test_a_titration_gives_its_end_point_in_three_actions(user):
    user.drop(RUNS / "titration.csv")
    user.pick("model", "Two lines")
    assert user.actions <= 3
    assert user.sees("coefficients")
    first = [user.column(title, "coefficients")[0] for title in ("Name", "Value")]
    assert (first[0], round(float(first[1]), 2)) == ("break (mL)", 9.43)


def test_a_tensile_test_gives_its_modulus_and_yield_in_ten_actions(user):
    user.drop(RUNS / "tensile.csv")
    user.menu("x_range")
    drag_handle(user, user.window.plot.handles.lines[1], 0.003, 100)
    user.tab("Read off")
    find(user, "yield")
    assert float(found(user)["0.2% yield"]) == pytest.approx(276, abs=0.6)
    user.tab("Results")
    answers = dict(zip(*(user.column(t, "coefficients") for t in ("Name", "Value")), strict=True))
    assert float(answers["slope (MPa per mm/mm)"]) == pytest.approx(69_000, rel=0.01)
    assert user.actions <= 10


def test_a_slope_follows_its_handle_and_its_cell_and_can_be_removed(user, write):
    user.drop(write(x=X, y=X**2 + WOBBLE))
    user.step_up("degree")
    user.tab("Read off")
    assert not user.sees("found") and not user.sees("predictions")
    find(user, "slope")
    assert float(found(user)["slope at 5"]) == pytest.approx(10, abs=1e-3)
    (handle,) = user.window.plot.find_handles.lines
    drag_handle(user, handle, 8, 20)
    (at,) = user.analysis.settings.readings.find[0].at
    assert at == pytest.approx(8, abs=0.05)
    assert user.numbers("Value", "found") == pytest.approx([2 * at], abs=1e-2)
    user.press("Ctrl+Z")
    assert list(found(user)) == ["slope at 5"]
    user.edit_cell(0, 1, "2.5", "found")
    assert handle.value() == pytest.approx(2.5)
    user.click(*user.cell(0, 0, "found"))
    user["found"].setFocus()
    user.press("Del")
    assert not user.sees("found") and not handle.isVisible()


def test_an_own_value_is_refused_until_it_names_real_parameters(user, write):
    user.drop(write(x=X, y=3 + 2 * X + WOBBLE))
    user.tab("Read off")
    find(user, "own")
    user.type("ask_0", "<b>ratio", enter=False)
    user.type("ask_1", "slope/Km")
    assert user.sees("ask") and not user.analysis.settings.readings.find
    user.type("ask_1", "slope/intercept")
    assert float(found(user)["<b>ratio"]) == pytest.approx(2 / 3, abs=1e-3)


def test_a_strain_with_no_unit_is_asked_about(user, write):
    stress = np.linspace(0, 290, 300)
    user.drop(write(strain=stress / 700 + 0.2 * (stress / 250) ** 20, stress=stress))
    user.controller.edit("Range", lambda analysis: analysis.with_settings(x_range=(0, 0.2)))
    user.tab("Read off")
    find(user, "yield")
    assert "no unit" in user.note() and not user.sees("found")
    user.click(next(b for b in user["banner"].findChildren(QAbstractButton) if b.text() == "%"))
    assert float(found(user)["0.2% yield"]) == pytest.approx(250, abs=0.1)
