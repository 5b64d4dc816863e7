"""The window as a whole: its tabs, its room, its words and its keys."""

import shutil

import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from tests.support.plates import RUNS


def click_heading(user, name, title):
    header = user[name].horizontalHeader()
    place = user[name].model().titles.index(title)
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 12, 8))


def shown(user, title, name="coefficients"):
    model = user[name].model()
    return [model.index(row, model.titles.index(title)).data() for row in range(model.count)]


def test_a_plain_fit_has_five_tabs_and_lab_words(fitting):
    bar = fitting["results"].tabBar()
    titles = [bar.tabText(i) for i in range(bar.count())]
    assert titles == ["Results", "Samples", "Read off", "Checks", "Compare"]
    assert fitting["headline"].text().startswith("Straight line")
    assert not fitting.sees("show_corrections")
    fitting.details("Coefficients")
    assert shown(fitting, "p")[1] == "< 0.0001"


def test_the_plot_or_the_results_take_the_window_with_one_click(fitting):
    before = fitting["plot"].size()
    fitting.click("large_plot_button")
    assert fitting["plot"].width() > 1200 and not fitting.sees("results")
    fitting.click("large_results_button")
    assert fitting["results"].height() > 500 and not fitting.sees("plot")
    fitting.click("large_results_button")
    assert fitting["plot"].size() == before and fitting.sees("data_table")


def test_an_edit_in_a_sorted_table_goes_to_the_row_that_is_seen(fitting):
    fitting.tab("Samples")
    for reading in ("0.5", "0.9", "0.1"):
        fitting.type("new_unknown", reading)
    click_heading(fitting, "samples", "conc")
    assert fitting.column("Readings", "samples") == ["0.1", "0.5", "0.9"]
    fitting.edit_cell(0, 0, "low", "samples")
    assert [u.readings for u in fitting.analysis.unknowns if u.name == "low"] == [(0.1,)]
    fitting.click(*fitting.cell(2, 0, "samples"))
    fitting.press("Delete")
    assert [u.readings for u in fitting.analysis.unknowns] == [(0.5,), (0.1,)]


def test_an_undetermined_value_is_no_number_in_the_equation_or_a_pin(user, tmp_path):
    rows = pd.read_csv(RUNS / "compounds_long.csv")
    weak = rows[rows["Compound"] == "CPD-5"].drop(columns="Compound")
    weak.to_csv(tmp_path / "weak.csv", index=False)
    user.drop(tmp_path / "weak.csv")
    user.pick("model", "4PL (dose response)")
    assert user["equation"].text().startswith("y = bottom + ")
    assert "x/IC50" in user["equation"].text()
    notes = " ".join(user.note(f"advice{i}") for i in range(3))
    assert "IC50" in notes and "EC50" not in notes
    user.menu("pin")
    assert shown(user, "Pin 1")[0] == shown(user, "Value")[0] == "> 10000"


def test_five_peaks_have_a_short_equation_and_a_table_in_full_sight(user):
    user.drop(RUNS / "five_peaks.csv")
    user.pick("model", "Gaussian peaks")
    user.pick("baseline", "Linear")
    user.type("peaks", "5")
    assert user["equation"].text() == "y = 5 Gaussian peaks + a linear baseline"
    table = user["coefficients"]
    assert table.horizontalScrollBar().maximum() == table.verticalScrollBar().maximum() == 0


def test_a_correction_that_no_heading_calls_for_waits_behind_a_button(user, write):
    user.drop(write(x=[1, 2, 3, 4], y=[2, 4, 7, 9], other=[0.1, 0.3, 0.2, 0.25]))
    assert not user.sees("subtract")
    user.click("show_corrections")
    spare = user["subtract"].itemText(1)
    user.pick("subtract", spare)
    user.click("show_corrections")
    assert user.sees("subtract") and not user.sees("divide_by")


def test_an_unrelated_file_opens_on_its_results_without_a_word(user, standards):
    user.drop(RUNS / "lcms.csv")
    user.pick("weights", "1/x²")
    user.controller.history.setClean()
    user.drop(standards)
    assert user.sees("coefficients")
    assert not user.note() and not user.window.statusBar().currentMessage()


def test_the_welcome_page_offers_a_saved_method(start, standards, tmp_path):
    first = start()
    first.drop(standards)
    first.step_up("degree")
    first.menu("save_method")
    first.choose_file(tmp_path / "assay.curvefit-method")
    second = start()
    assert second["recent_0"].text() == standards.name
    second.click("method_0")
    second.choose_file(tmp_path / shutil.copy(standards, tmp_path / "next.csv"))
    assert second["degree"].value() == 2


def test_the_focus_is_ringed_wherever_tab_takes_it(fitting):
    for _ in range(12):
        fitting.press("Tab")
        focus, ring = QApplication.focusWidget(), fitting["focus_ring"]
        assert ring.isVisible() and ring.size() == focus.size()
        assert ring.mapToGlobal(QPoint()) == focus.mapToGlobal(QPoint())


@pytest.mark.parametrize("line", ["Ctrl+K\nPin", "Ctrl+1\nLarge plot"])
def test_help_lists_the_keys(user, line):
    user.menu("keys")
    assert line in user["keys_text"].toPlainText()
