"""From an instrument's file to the saved report, with every click, drag and entry counted."""

import csv
import shutil

import numpy as np
import pytest

from tests.support.plates import GRID, RUNS, drag_over, elisa_results, grid_in, grid_text


def open_copy(user, path, folder):
    user.click("open_button")
    user.choose_file(folder / shutil.copy(path, folder))


def save_report(user):
    user.click("export_button")
    if not user["export_report"].isChecked():
        user.click("export_report")
    user.click("ok")


def exported(path):
    """The rows of the table of unknowns that was written beside the report on this file."""
    assert path.with_name(f"{path.stem}-report.pdf").read_bytes().startswith(b"%PDF")
    with path.with_name(f"{path.stem}-unknowns.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_an_elisa_drawn_by_hand_takes_twenty_and_the_next_plate_four(user, tmp_path):
    open_copy(user, GRID, tmp_path)
    drag_over(user, "A1", "H2")
    user.click("plate_standards")
    user.keys("1000 pg/mL", enter=False)
    user.click("plate_zero")
    user.click("plate_set")
    for first, last, dilution in (("A3", "H8", "2"), ("A9", "H12", "10")):
        drag_over(user, first, last)
        user.click("plate_samples")
        user.keys(dilution)
    user.click("subtract_offer")
    user.pick("model", "4PL (dose response)")
    save_report(user)
    assert user.actions <= 20
    levels = [*(1000 / 2.0 ** np.arange(7)), 0]
    signal, reference = grid_in(GRID, "450"), grid_in(GRID, "570")
    rows = exported(tmp_path / GRID.name)
    found = [float(row["Conc (pg/mL)"]) for row in rows]
    assert found == pytest.approx(elisa_results(signal - reference, levels), rel=1e-5)
    assert [row["Sample"] for row in rows if row["Status"] == "high CV"] == ["SPL11"]

    user.actions, later = 0, (signal**1.1).round(3)
    path = tmp_path / "next.txt"
    path.write_text(f"{grid_text(later)}\n{grid_text(reference, '570')}")
    user.click("open_button")
    user.choose_file(path)
    save_report(user)
    assert user.actions <= 4
    found = [float(row["Conc (pg/mL)"]) for row in exported(path)]
    assert found == pytest.approx(elisa_results(later - reference, levels), rel=1e-5)


def test_a_gen5_plate_with_its_own_layout_takes_five(user, reference, tmp_path):
    source = reference / "plate-readers" / "gen5_lowry.txt"
    open_copy(user, source, tmp_path)
    save_report(user)
    assert user.actions <= 5
    lines = source.read_text(encoding="utf-8").splitlines()
    slope, intercept = next(x for x in lines if "Y=A*X+B" in x).split("\t")[2:4]
    assert user.analysis.settings.fit.model.kind == "polynomial"
    found = [each.value for each in user.controller.outcome.results[0].fit.coefficients]
    assert found == pytest.approx([float(intercept), float(slope)], rel=2e-3)
    names = [line.split("\t")[1:13] for line in lines if line.endswith("Well ID")]
    values = [line.split("\t")[1:13] for line in lines if line.endswith("\tConc")]
    listed = {}
    for name, value in zip(np.ravel(names), np.ravel(values), strict=True):
        if name.startswith("SPL") and value != "?????":
            listed.setdefault(name, []).append(float(value))
    ours = {row["Sample"]: float(row["Conc/Dil"]) for row in exported(tmp_path / source.name)}
    assert ours == pytest.approx({name: np.mean(own) for name, own in listed.items()}, abs=1e-3)


def test_a_sequence_takes_nine_and_one_analyte_fails(user, tmp_path):
    open_copy(user, RUNS / "lcms.csv", tmp_path)
    user.click("divide_by_offer")
    user.pick("weights", "1/x²")
    save_report(user)
    assert user.actions <= 9
    with (RUNS / "lcms.csv").open() as file:
        table = list(csv.DictReader(file))
    ours = exported(tmp_path / "lcms.csv")
    for analyte in {row["Component Name"] for row in table}:
        own = [row for row in table if row["Component Name"] == analyte]
        for row in own:
            row["ratio"] = float(row["Area"]) / float(row["IS Area"])
        standards = [row for row in own if row["Sample Type"] == "Standard"]
        x, y = np.array([(r["Actual Concentration"], r["ratio"]) for r in standards], float).T
        while True:  # the worst standard outside its limit is rejected
            slope, intercept = np.polyfit(x, y, 1, w=1 / x)
            miss = np.abs((y - intercept) / slope / x - 1) / np.where(x == 1, 0.2, 0.15)
            if miss.max() <= 1:
                break
            x, y = np.delete(x, miss.argmax()), np.delete(y, miss.argmax())
        expected = {
            row["Sample Name"]: (row["ratio"] - intercept) / slope * float(row["Dilution Factor"])
            for row in own
            if row["Sample Type"] == "Unknown"
        }
        rows = [row for row in ours if analyte in row.values()]
        found = {row["Sample"]: float(row["Actual Concentration"]) for row in rows}
        assert found == pytest.approx(expected)
        assert any(row["Status"] == "run failed" for row in rows) == (analyte == "Theobromine")
    assert user.sees("verdict_failed")
