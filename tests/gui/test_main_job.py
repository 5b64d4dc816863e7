"""The ordinary jobs from start to finish, with every click and entry counted."""

import csv

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QSpinBox

CHECK_VALUES = [4.0217328e-3, 2.0899511e-2, -4.7277324e-5]


def fit_and_export(user, standards, then=lambda: None):
    user.click("open_button")
    user.choose_file(standards)
    user.pick("weights", "1/x²")
    user.step_up("degree")
    user.step_up("degree")  # a look at the cubic…
    user.double_click(*user.at(10, 0.257))
    user.click("degree", user["degree"].rect().bottomRight() - QPoint(6, 4))  # …and back
    then()
    user.click("export_button")
    user.click("ok")


def test_the_ordinary_job_takes_ten_actions(user, standards, tmp_path):
    before = standards.read_bytes()
    fit_and_export(user, standards)
    assert user.actions <= 10
    assert user.numbers() == pytest.approx(CHECK_VALUES, rel=1e-7)
    assert user["rows_used"].text() == "23 of 24 rows used"
    with (tmp_path / "standards-coefficients.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["Value"]) for row in rows] == pytest.approx(CHECK_VALUES, rel=1e-7)
    assert "14" in rows[0]["Rows left out"]
    assert QImage(str(tmp_path / "standards-figure.png")).width() == pytest.approx(1890, abs=1)
    assert standards.read_bytes() == before


def test_reading_an_unknown_too_takes_twelve(user, standards, tmp_path):
    def read_one():
        user.tab("Samples")
        user.keys("0.75")

    fit_and_export(user, standards, read_one)
    assert user.actions <= 12
    found = [user.numbers(title, "samples")[0] for title in ("conc", "95% low", "95% high")]
    assert found == pytest.approx([39.16311, 37.581, 40.902], abs=6e-4)
    assert "39.1631" in (tmp_path / "standards-unknowns.csv").read_text(encoding="utf-8-sig")


def test_the_advice_alone_leads_to_the_right_fit(fitting):
    for _ in range(3):
        fitting.click("advice0_0")
    assert fitting.numbers() == pytest.approx(CHECK_VALUES, rel=1e-7)
    assert not fitting.sees("advice0_0")


def test_a_file_shows_statsmodels_line_at_once(fitting, standards):
    x, y = np.loadtxt(standards, delimiter=",", skiprows=1).T
    oracle = sm.OLS(y, sm.add_constant(x)).fit()
    assert fitting.numbers() == pytest.approx(oracle.params)
    assert fitting.numbers("Std. error") == pytest.approx(oracle.bse)
    fitting.details("Coefficients")
    assert fitting.numbers("95% high") == pytest.approx(oracle.conf_int()[:, 1])
    assert f"R² = {oracle.rsquared:.6g}" in fitting["headline"].text()
    assert fitting["equation"].text() == "abs = {:.4g} + {:.4g}·conc".format(*oracle.params)
    assert fitting.numbers("Residual", "data_table") == pytest.approx(oracle.resid)


@pytest.mark.parametrize(
    "sample",
    ["calibration", "elisa", "decay", "peaks", "overfitting", "two_inputs", "several_outputs"],
)
def test_every_sample_opens_fitted_and_fits_the_window(user, sample):
    user.click(f"sample_{sample}")
    assert " = " in user["equation"].text()
    bar = user["results"].tabBar()
    for title in [bar.tabText(i) for i in range(bar.count()) if bar.isTabVisible(i)]:
        user.tab(title)
        assert user.window.minimumSizeHint().width() <= 1280
        assert user.window.minimumSizeHint().height() <= 680
    assert not user.note() and not user.note("fit_problem")


def test_every_control_has_a_name(user):
    user.click("sample_overfitting")
    for title in ("Results", "Checks", "Compare", "Samples", "Read off"):
        user.tab(title)
    kinds = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QSpinBox
    controls = [control for kind in kinds for control in user.window.findChildren(kind)]
    parts_of_qt = ("qt_", "Scroll")
    ours = [
        c
        for c in controls
        if not (c.objectName().startswith(parts_of_qt) or c.inherits("QScrollBar"))
    ]
    assert len(ours) > 80
    assert [c for c in ours if not (c.objectName() and c.accessibleName())] == []
    assert [user["penalty"].itemText(i) for i in range(4)] == [
        "None",
        "Ridge",
        "Lasso",
        "Elastic net",
    ]
