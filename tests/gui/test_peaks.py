"""Peaks in the window: their table, and adding, dragging and removing them with the mouse."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curvefit_app.project.storage.project_file import load_project, save_project

RUNS = Path(__file__).parents[1] / "data" / "runs"
X = np.linspace(0, 10, 200)
PEAKS = {2: 3, 5: 2, 8: 1}  # the height at each centre
Y = sum(height * np.exp(-0.5 * ((X - centre) / 0.3) ** 2) for centre, height in PEAKS.items())


@pytest.fixture
def two_of_three(user, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.01, len(X))
    np.savetxt(path := tmp_path / "s.csv", np.c_[X, Y + noise], delimiter=",")
    user.drop(path)
    user.pick("model", "Gaussian peaks")
    user.step_up("peaks")
    assert centres(user) == [2, 5]
    return user


def centres(user):
    return [round(x, 1) for x in user.numbers("Centre")]


def grip(user, peak, side=0):
    plot = user["plot"]
    handles = plot.parent().peak_handles
    point = next(each.point for each in handles.grips() if (each.peak, each.side) == (peak, side))
    return plot.viewport(), plot.mapFromScene(handles.mapToScene(point))


def test_five_peaks_on_a_cubic_in_six_actions(user):
    user.drop(RUNS / "five_peaks.csv")
    user.pick("model", "Gaussian peaks")
    user.pick("baseline", "Cubic")
    user.click("peaks_auto")
    assert user.actions <= 6
    assert user.numbers("Centre (cm-1)") == pytest.approx([1203, 1344.5, 1503, 1584, 1619], abs=0.5)
    assert user["peaks"].value() == 5


def test_a_click_adds_a_peak_and_delete_removes_one_each_in_one_step(two_of_three):
    user = two_of_three
    user.click(*user.at(8.1, 1.5))
    assert (centres(user), user["peaks"].value()) == ([2, 5, 8], 3)
    assert user.numbers("Share (%)") == pytest.approx([50, 100 / 3, 100 / 6], abs=0.2)
    user.click(*grip(user, 0))
    user.press("Delete")
    assert centres(user) == [5, 8]  # though the peak at 2 is the largest
    user.press("Ctrl+Z")
    assert centres(user) == [2, 5, 8]
    user.press("Ctrl+Z")
    assert centres(user) == [2, 5]


def test_a_dragged_peak_keeps_its_place_and_width_in_a_saved_project(two_of_three, tmp_path):
    user = two_of_three
    steps = user.controller.history.count()
    user.drag(*grip(user, 1), user.at(7.9, 1)[1])
    assert centres(user) == [2, 8]
    viewport, start = grip(user, 0, side=1)
    user.drag(viewport, start, user.at(3.5, 1.5)[1])
    assert user.numbers("FWHM")[0] == pytest.approx(3 / 1.5, rel=0.03)
    assert user.controller.history.count() == steps + 2
    save_project(user.controller.project, path := tmp_path / "p.curvefit")
    assert load_project(path).analysis.settings.fit == user.analysis.settings.fit


def test_a_right_click_removes_a_peak_and_a_setting_stays_with_its_own(two_of_three):
    user = two_of_three
    user.controller.edit("Fix", lambda a: a.with_parameter("sigma2", fixed=0.25))
    user.settle()
    viewport, top = grip(user, 0)
    QTest.mouseClick(viewport, Qt.MouseButton.RightButton, pos=top)
    menu = QApplication.activePopupWidget()
    user.click(menu, menu.actionGeometry(menu.actions()[0]).center())
    assert centres(user) == [5]
    assert user.numbers("FWHM") == pytest.approx([0.25 * np.sqrt(8 * np.log(2))])


def test_places_can_be_typed_and_fewer_peaks_drop_the_last(two_of_three):
    user = two_of_three
    user.type("peak_at", "8; 5.1; 2")
    assert centres(user) == [2, 5, 8]
    user.type("peaks", "2")
    assert (centres(user), user["peak_at"].text()) == ([5, 8], "8; 5.1")


def test_a_double_click_still_excludes_a_point_and_adds_no_peak(two_of_three):
    user = two_of_three
    user.double_click(*user.at(X[159], Y[159]))
    assert centres(user) == [2, 5]
    assert user.controller.outcome.fitted[0][1].n == len(X) - 1
