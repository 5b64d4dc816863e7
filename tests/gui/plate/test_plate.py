import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication

from curvefit_app.project.plate.mapping import map_of
from curvefit_app.tables.plates.maps import read_map
from curvefit_app.tables.plates.wells import well_named
from tests.support.plates import GRID, LAYOUT, RUNS, drag_over, grid_in, grid_text, place_of


def said(user, well):
    plate_map = map_of(user.analysis)
    values = plate_map.values_of(well_named(well)) if plate_map else {}
    return {name: text for name, text in values.items() if text}


def paste_map(user, text):
    QGuiApplication.clipboard().setText(text)
    user.menu("paste_map")


def test_only_a_table_with_wells_has_a_plate(fitting):
    assert not fitting.sees("table_or_plate")
    fitting.drop(GRID)
    assert fitting.sees("plate") and not fitting.sees("data_table")
    fitting.menu("open_calibration")
    assert fitting.sees("data_table") and not fitting.sees("table_or_plate")


def test_each_description_is_one_step_and_the_keyboard_serves(plate):
    plate["plate"].setFocus()
    for keys in ("Down", "Shift+Down", *["Shift+Right"] * 3, "S"):
        plate.press(keys)
    plate.keys("8 nM")
    assert said(plate, "C3") == {"Sample": "STD3", "Role": "Standard", "Conc (nM)": "2"}
    plate.press("Down")
    plate.press("B")
    assert said(plate, "D4")["Role"] == "Blank"
    plate.press("Del")
    assert not said(plate, "D4")
    for _ in range(3):
        plate.menu("undo")
    assert plate.analysis.table.names == ("Well", "450", "570")


def test_a_series_starts_where_the_drag_did(plate):
    drag_over(plate, "H1", "A2")
    plate.click("plate_standards")
    plate.keys("128")
    assert [said(plate, well)["Conc"] for well in ("H2", "G1", "A1")] == ["128", "64", "1"]


def test_names_are_pasted_and_a_wrong_count_changes_nothing(plate):
    drag_over(plate, "A3", "C4")
    plate.click("plate_samples")
    for names in ("Ann\nBo, B.\n", "Ann\r\nBo, B.\r\n007\r\n"):
        assert not said(plate, "A3")
        QGuiApplication.clipboard().setText(names)
        plate["plate_names"].setFocus()
        plate.press("Ctrl+A")
        plate.press("Ctrl+V")
        plate.click("plate_set")
    assert [said(plate, well)["Sample"] for well in ("A4", "B3", "C4")] == ["Ann", "Bo, B.", "007"]


def test_a_standard_with_no_value_gets_a_sentence(plate):
    drag_over(plate, "A1", "H2")
    plate.click("plate_standards")
    plate.click("plate_set")
    assert "needs a value" in plate.note("plate_problem")
    assert plate.controller.history.count() == 0


def test_qcs_that_are_drawn_judge_the_run(plate):
    paste_map(plate, LAYOUT.read_text())
    plate.pick("model", "4PL (dose response)")
    for nominal, verdict in (("210", "verdict_passed"), ("100", "verdict_failed")):
        drag_over(plate, "A3", "A4")  # these read 211
        plate.click("plate_qcs")
        plate.keys(nominal)
        assert plate.sees(verdict)


def test_selection_and_exclusion_are_shared(plate):
    paste_map(plate, LAYOUT.read_text())
    drag_over(plate, "B1", "B2")
    assert plate.controller.selection.tolist() == [12, 13]
    plate.press("Space")
    assert plate.analysis.excluded.rows.tolist() == [12, 13]
    plate.double_click(*plate.at(250, grid_in(GRID, "450")[2, 0]))
    excluded = [well.name for well, mark in plate["plate"].drawing.wells.items() if mark.excluded]
    assert excluded[:2] == ["B1", "B2"] and excluded[2:] in (["C1"], ["C2"])
    plate.click("plate", QPoint(place_of(plate, "A5").x(), 5))  # the column's number
    assert plate.controller.selection.tolist() == list(range(4, 96, 12))
    plate.controller.select(np.array([95]))
    assert plate["plate"].selection == {well_named("H12")}


def test_a_map_is_loaded_and_saved_and_a_wrong_one_loses_nothing(plate, tmp_path):
    plate.menu("load_map")
    plate.choose_file(LAYOUT)
    before = plate.analysis
    for text, message in (
        (grid_text(np.ones((16, 24)), "Conc"), "384"),
        (GRID.read_text(), "only"),
    ):
        paste_map(plate, text)
        assert message in plate.note() and plate.analysis is before
    plate.menu("save_map")
    plate.choose_file(path := tmp_path / "map.csv")
    assert read_map(path.read_text(encoding="utf-8-sig")) == read_map(LAYOUT.read_text())


def test_drawing_on_a_layout_from_the_file_keeps_the_rest_of_it(user, reference):
    user.drop(reference / "plate-readers" / "gen5_lowry.txt")
    before = dict(zip(*(user.column(c, "samples") for c in ("Sample", "Conc/Dil")), strict=True))
    user.click("table_or_plate", user["table_or_plate"].tabRect(1).center())
    drag_over(user, "A7", "B7")
    user.click("plate_samples")
    user.keys("10")
    after = dict(
        zip(user.column("Sample", "samples"), user.numbers("Conc", "samples"), strict=True)
    )
    expected = {name: float(x) * (10 if name == "SPL1" else 1) for name, x in before.items()}
    assert after == pytest.approx(expected)


def test_a_kinetic_read_shows_its_plate(user):
    user.drop(RUNS / "kinetics.txt")
    user.click("table_or_plate", user["table_or_plate"].tabRect(1).center())
    drag_over(user, "A1", "D12")
    user.click("plate_standards")
    user.keys("400 µM")
    assert said(user, "D3")["Conc (µM)"] == "100"
    assert len(map_of(user.analysis).wells) == 48


@pytest.mark.parametrize("shape", [(16, 24), (32, 48)])
def test_a_large_plate_fits_the_window(user, tmp_path, shape):
    (path := tmp_path / "large.txt").write_text(grid_text(np.random.default_rng(0).random(shape)))
    user.drop(path)
    drag_over(user, "A1", "P2")
    user.click("plate_standards")
    assert len(user["plate"].selection) == 32
    assert user.window.minimumSizeHint().height() <= 680


def test_a_drag_counts_the_wells_that_have_no_reading(user, tmp_path):
    rows = [[2 / 2**row, 2.01 / 2**row, *[""] * 10] for row in range(8)]
    rows[2][0] = ""
    (tmp_path / "hole.txt").write_text(grid_text(rows))
    user.drop(tmp_path / "hole.txt")
    drag_over(user, "A1", "H2")
    assert user["plate_hint"].text() == "16 wells, A1 to H2"
    for _ in range(2):  # the wells that were read are excluded, and restored
        user.press("Space")
    assert user.controller.history.count() == 2
    user.click("plate_standards")
    user.click("plate_zero")
    user["plate_top"].setFocus()
    user.keys("1000")
    for column in "12":
        found = [float(said(user, row + column)["Conc"]) for row in "ABCDEFGH"]
        assert found == [*(1000 / 2**step for step in range(7)), 0]
    assert user.analysis.table.row_count == 16
