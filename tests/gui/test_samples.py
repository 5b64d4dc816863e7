"""The verdict, the Samples tab and Treat as."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.calibration import MISJUDGED

RUNS = MISJUDGED.parent / "runs"


def row_title(user, row):
    return user["data_table"].model().headerData(row, Qt.Orientation.Vertical).split()


def choose(user, name):
    menu = QApplication.activePopupWidget()
    menu.findChild(QAction, name).trigger()
    menu.close()
    user.settle()


def test_a_run_opens_on_its_verdict_and_samples(user):
    user.drop(RUNS / "lcms.csv")
    user.pick("weights", "1/x²")
    assert "Theobromine fails" in user.note("verdict_failed")
    assert "Caffeine and Paraxanthine pass" in user.note("verdict_passed")
    assert user.column("Sample", "samples")[:2] == ["Subj01", "Subj02"]
    assert row_title(user, 10) == ["QC", "11"]
    user.pick("samples_show", "QCs")
    assert user.numbers("Nominal", "samples")[:3] == [3, 450, 750]
    user.type("acceptance_qc", "60")
    assert not user.sees("verdict_failed")


@pytest.mark.parametrize("name", ["lcms.csv", "elisa_long.csv"])
def test_no_table_scrolls_sideways(user, name):
    user.drop(RUNS / name)
    user.tab("Samples")
    user.type("new_unknown", "A long name for a sample; 0.512; 0.534; 0.521")
    for _, page in user["samples_show"].items[:-1]:
        user.pick("samples_show", page)
        assert user["samples"].horizontalScrollBar().maximum() == 0, page


def test_a_plain_file_shows_no_role_and_no_verdict(fitting):
    assert row_title(fitting, 0) == ["1"]
    assert not (fitting.sees("verdict_passed") or fitting.sees("verdict_failed"))


def test_treat_as_on_the_plot_and_in_the_table(user, write):
    user.drop(write(conc=[1, 2, 3, 4, 5, 5], od=[2, 4, 6, 8, 10, 14]))
    widget, at = user.at(5, 14)
    QTest.mouseClick(widget, Qt.MouseButton.RightButton, pos=at)
    choose(user, "treat_as_qc")
    assert user.numbers() == pytest.approx([0, 2], abs=1e-9)
    assert row_title(user, 5) == ["QC", "6"] and user.sees("verdict_failed")
    widget, at = user.cell(0, 1)
    user.click(widget, at)
    user["data_table"].customContextMenuRequested.emit(at)
    choose(user, "treat_as_anchor")
    assert row_title(user, 0) == ["anchor", "1"]
    user.menu("undo")
    user.menu("undo")
    assert row_title(user, 5) == ["6"] and not user.sees("verdict_failed")
