"""Eight compounds, from the file to their IC50s, and the table of curves under the mouse."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from scipy.optimize import curve_fit

from curvefit_app.presentation.plot.marks import Depth, Markers
from curvefit_app.project.storage.project_file import load_project, save_project

RUNS = Path(__file__).parents[1] / "data" / "runs"


def ic50_by_scipy(name):
    def logistic(x, bottom, top, log_ic50, hill):
        return bottom + (top - bottom) / (1 + (x / 10**log_ic50) ** hill)

    own = pd.read_csv(RUNS / "compounds_long.csv").query("Compound == @name")
    return 10 ** curve_fit(logistic, own["Conc (nM)"], own["RLU"], (0, 5e4, 2, 1), xtol=1e-12)[0][2]


@pytest.fixture
def compounds(user):
    user.drop(RUNS / "compounds_long.csv")
    user.pick("model", "4PL (dose response)")
    return user


@pytest.mark.parametrize("shape", ["long", "wide"])
def test_ic50s_are_exported_within_twelve_actions(user, tmp_path, shape):
    path = Path(shutil.copy(RUNS / f"compounds_{shape}.csv", tmp_path))
    user.click("open_button")
    user.choose_file(path)
    user.pick("model", "4PL (dose response)")
    user.pick("replicates_as", "Mean ± SD")
    user.click("export_button")
    user.click("ok")
    assert user.actions <= 12
    assert user["plot"].surface.x.log
    with (tmp_path / f"{path.stem}-by-curve.csv").open(encoding="utf-8-sig") as file:
        found = {row["Curve"]: row["IC50 (nM)"] for row in csv.DictReader(file)}
    for name in ("Ref", "CPD-1", "CPD-2", "CPD-3", "CPD-4", "CPD-6"):
        assert float(found[name]) == pytest.approx(ic50_by_scipy(name), rel=1e-4)
    assert (found["CPD-5"], found["CPD-7"]) == ("> 10000", "no response")
    assert not QImage(str(tmp_path / f"{path.stem}-figure.png")).isNull()


def test_a_click_on_a_heading_sorts_by_value_with_words_last(compounds):
    header = compounds["curves"].horizontalHeader()
    compounds.click(header.viewport(), QPoint(header.sectionViewportPosition(2) + 20, 8))
    order = ["CPD-6", "Ref", "CPD-1", "CPD-2", "CPD-3", "CPD-4", "CPD-5", "CPD-7", "Mean", "SD"]
    assert compounds.column("Curve", "curves") == order


def test_a_selected_row_is_highlighted_and_has_its_details(compounds):
    compounds.click(*compounds.cell(2, 1, "curves"))
    assert compounds["equation"].text().startswith("CPD-3: ")
    assert compounds["curve_details"].text().startswith("CPD-3: bottom")
    raised = [m for m in compounds["plot"].marks if m.depth == Depth.SELECTION]
    assert [m.observations.curve.group for m in raised if isinstance(m, Markers)] == ["CPD-3"]
    compounds.click("results_details")
    assert compounds.column("Statistic").count("AICc") == 1


def test_a_tick_hides_a_curve_which_is_saved_and_can_be_undone(compounds, tmp_path):
    def drawn():
        marks = (m for m in compounds["plot"].marks if isinstance(m, Markers) and m.observations)
        return {mark.observations.curve.group for mark in marks}

    compounds.click(*compounds.cell(0, 0, "curves"))
    assert len(drawn()) == 7 and "CPD-1" not in drawn()
    save_project(compounds.controller.project, tmp_path / "a.curvefit")
    assert [key.group for key in load_project(tmp_path / "a.curvefit").analysis.view.hidden] == [
        "CPD-1"
    ]
    compounds.menu("undo")
    assert len(drawn()) == 8
    header = compounds["curves"].horizontalHeader()
    compounds.click(header.viewport(), QPoint(10, 8))
    assert not drawn()


def test_a_kinetic_read_opens_as_a_curve_a_well_and_points_are_excluded_in_the_grid(user):
    user.drop(RUNS / "kinetics.txt")
    table = user.analysis.table
    slope = np.polyfit(*(table.columns[i].values for i in (0, 2)), 1)[0]
    assert user.numbers("slope (per s)", "curves")[0] == pytest.approx(slope)
    user.pick("curves_as", "Grid")
    mark = next(m for m in user["plot"].marks if isinstance(m, Markers) and m.observations)
    user.double_click(*user.at(mark.x[-1], mark.y[-1]))
    assert [fit.n for _, fit in user.controller.outcome.fitted] == [15] + [16] * 47
