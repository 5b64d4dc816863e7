"""Results as data, with every click and entry counted."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QImage

from curvefit_app.presentation.plot.compose import compose
from curvefit_app.presentation.plot.marks import Polyline
from curvefit_app.project.editing.choices import with_range
from curvefit_app.project.editing.edits import exclude
from tests.support.runs import DAYS, KINETICS, KINETICS_MAP, daily_slopes, vmax_and_km


def coefficients(user):
    return list(user.controller.outcome.fitted[0][1].solution.coefficients)


def show(user, place):
    user.click("analyses", user["analyses"].tabRect(place).center())


def to_km(user, folder):
    for path in (KINETICS, KINETICS_MAP):
        user.drop(shutil.copy(path, folder))
    assert not user.sees("analyses")
    user.click("use_as_data_button")
    user.pick("model", "Michaelis-Menten")


def test_a_kinetic_plate_and_its_map_give_km_within_twelve_actions(user, tmp_path):
    to_km(user, tmp_path)
    user.click("export_button")
    user.click("ok")
    assert user.actions <= 12
    table = pd.read_csv(tmp_path / "kinetics Michaelis-Menten-coefficients.csv")
    assert list(table["Value"][:2]) == pytest.approx(vmax_and_km(), rel=1e-6)
    assert table["Value"][1] == pytest.approx(25, rel=0.03)
    assert not QImage(str(tmp_path / "kinetics Michaelis-Menten-figure.png")).isNull()


def test_a_plate_may_be_dropped_with_its_map(user):
    user.drop(KINETICS_MAP, KINETICS)
    user.menu("use_as_data")
    assert user.analysis.settings.columns.x == ("Conc (µM)",)


def test_an_edit_of_the_first_reaches_the_second_through_undo_save_and_open(start, tmp_path):
    to_km(user := start(), tmp_path)
    user.controller.edit("Exclude", lambda analysis: exclude(analysis, np.array([13])))  # B2
    show(user, 0)
    user.controller.edit("Range", lambda analysis: with_range(analysis, None, 100))
    early = vmax_and_km(slice(6), without=["B2"])
    user.menu("save")
    user.choose_file(saved := tmp_path / "work.curvefit")
    show(user, 1)
    assert coefficients(user) == pytest.approx(early, rel=1e-6)
    assert not user.window.isWindowModified()
    user.menu("undo")
    show(user, 1)
    assert coefficients(user) == pytest.approx(vmax_and_km(without=["B2"]), rel=1e-6)
    (later := start()).drop(saved)
    show(later, 1)
    assert coefficients(later) == pytest.approx(early, rel=1e-6)


def test_twenty_days_give_a_falling_trend_within_eight_actions(user, tmp_path):
    user.drop(shutil.copytree(DAYS[0].parent, tmp_path / "days"))
    user.tab("Results")
    user.click("use_as_data_button")
    user.click("export_button")
    user.click("ok")
    assert user.actions <= 8
    (path,) = (tmp_path / "days").glob("*-trend.csv")
    table, slopes = pd.read_csv(path), daily_slopes()
    assert list(table["Date"]) == [day.stem for day in DAYS]
    assert list(table["slope"]) == pytest.approx(slopes, rel=1e-9)
    assert table["slope"][-3:].max() < table["slope"][:-3].min()
    assert len(list((tmp_path / "days").glob("*-figure.png"))) == 1
    marks = compose(user.controller.outcome).panels[0].marks
    levels = [m.y[0] for m in marks if isinstance(m, Polyline) and np.isinf(m.x[0])]
    expected = slopes.mean() + np.array([-3, -2, 0, 2, 3]) * slopes.std(ddof=1)
    assert levels == pytest.approx(expected, rel=1e-9)


def test_a_batch_becomes_a_trend_and_another_day_joins_it(user, tmp_path):
    files = [tmp_path / shutil.copy(day, tmp_path) for day in DAYS[:4]]
    user.drop(*files[:3])
    user.click("banner_0")
    user.click("batch_exports")
    user.click("batch_run")
    user.click("batch_trend")
    assert coefficients(user) == pytest.approx([daily_slopes(files[:3]).mean()])
    user.menu("add_files")
    user.choose_file(files[3])
    assert coefficients(user) == pytest.approx([daily_slopes(files).mean()])


def test_an_analysis_is_renamed_and_removed_and_its_results_cannot_be_typed_over(user):
    user.drop(*DAYS[:3])
    user.menu("use_as_data")
    before = user.analysis
    user.edit_cell(0, before.table.names.index("slope"), "5")
    assert "follows the results" in user.note() and user.analysis is before
    user.menu("rename_analysis")
    user.type("ask_0", "R&D <b>")
    assert user["analyses"].tabText(1) == "R&&D <b>"
    user.menu("remove_analysis")
    assert not user.sees("analyses") and len(user.controller.outcome.results) == 3
    user.menu("undo")
    assert user.controller.project.titles == ["Line", "R&D <b>"]


def test_a_followed_file_is_still_followed_from_the_second_analysis(user, tmp_path):
    user.drop(shutil.copy(KINETICS, tmp_path))
    user.menu("follow_file")
    user.menu("use_as_data")
    assert user.controller.project.current == 1 and user.window.reloader.follow.isChecked()


def test_an_analysis_that_cannot_be_fitted_offers_nothing_of_another_to_share(user, tmp_path):
    to_km(user, tmp_path)
    show(user, 0)
    user.step_up("degree")  # a parabola has no slope for the second analysis
    assert user.sees("share_b2")
    show(user, 1)
    assert user.controller.error and not user.sees("share_b2") and not user.sees("reference")
