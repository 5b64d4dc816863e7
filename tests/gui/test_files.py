"""Opening, saving and exporting: nothing is lost, and every fault is one sentence."""

import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication


@pytest.mark.parametrize("content", [None, b"", bytes(range(256)) * 9, b"a,b\nx,y\nz,w\n"])
def test_a_bad_file_gets_a_sentence_and_what_was_open_stays(fitting, tmp_path, content):
    before = fitting.analysis
    if content is not None:
        (tmp_path / "bad.csv").write_bytes(content)
    fitting.drop(tmp_path / "bad.csv")
    assert fitting.note().endswith(".") and "unexpected" not in fitting.note()
    assert fitting.analysis is before and len(fitting.numbers()) == 2


def test_a_project_comes_back_whole(fitting, start, tmp_path):
    fitting.pick("weights", "1/x²")
    fitting.click("pin_button")
    fitting.step_up("degree")
    fitting.click(*fitting.cell(13, 0))
    fitting.click("show_log_x_button")
    assert fitting.window.isWindowModified()
    fitting.click("save_button")
    fitting.choose_file(tmp_path / "work.curvefit")
    assert not fitting.window.isWindowModified()
    later = start()
    later.click("recent_0")
    assert later.numbers() == pytest.approx([4.0217328e-3, 2.0899511e-2, -4.7277324e-5], rel=1e-7)
    assert later["show_log_x_button"].isChecked() and later.analysis.pins == fitting.analysis.pins


def test_closing_asks_about_unsaved_work(fitting, tmp_path):
    fitting.click(*fitting.cell(13, 0))
    fitting.window.close()
    fitting.answer("Cancel")
    assert fitting.window.isVisible()
    fitting.window.close()
    fitting.answer("Save")
    fitting.choose_file(tmp_path / "kept.curvefit")
    assert (tmp_path / "kept.curvefit").exists() and not fitting.window.isVisible()


def test_a_failed_save_keeps_the_window_open(fitting, tmp_path):
    fitting.click("save_button")
    fitting.choose_file(tmp_path / "work.curvefit")
    (tmp_path / "work.curvefit").unlink()
    (tmp_path / "work.curvefit").mkdir()
    fitting.step_up("degree")
    fitting.window.close()
    fitting.answer("Save")
    assert fitting.window.isVisible() and "Cannot write" in fitting.note()


def test_the_next_file_keeps_the_settings_but_not_the_exclusions(fitting, write):
    fitting.step_up("degree")
    fitting.click(*fitting.cell(13, 0))
    x = np.arange(1.0, 21)
    fitting.drop(write("next.csv", ABS=np.sqrt(x), Conc=x))
    fitting.answer("Discard")
    assert fitting.numbers() == pytest.approx(np.polyfit(x, np.sqrt(x), 2)[::-1])
    fitting.drop(write("other.csv", t=x, v=2 * x))
    assert not fitting.window.statusBar().currentMessage()
    assert fitting["degree"].value() == 1


def test_a_method_is_saved_and_applied_or_its_mismatch_reported(fitting, start, write, tmp_path):
    fitting.step_up("degree")
    fitting.menu("save_method")
    fitting.choose_file(method := tmp_path / "assay.curvefit-method")
    later, x = start(), np.arange(1.0, 9)
    later.drop(write(t=x, v=x))
    later.drop(method)
    assert "conc" in later.note() and later["degree"].value() == 1
    later.drop(write(conc=x, abs=x * x))
    later.menu("apply_method")
    later.choose_file(method)
    assert later.numbers() == pytest.approx([0, 0, 1], abs=1e-12)


def test_work_is_offered_after_a_crash(start, standards, tmp_path, pytestconfig):
    script = f"""
import os, pathlib
from PySide6.QtWidgets import QApplication
from tests.support.driver import User
application, home = QApplication([]), pathlib.Path({str(tmp_path / "home")!r})
user = User(home)
user.drop({str(standards)!r})
user.click(*user.cell(13, 0))
user.wait_for(lambda: list(home.glob("autosave/*.curvefit")))
os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=pytestconfig.rootpath).returncode == 9
    user = start()
    user.window.autosave.offer()
    user.click("banner_0")
    assert user.analysis.excluded.rows.tolist() == [13] and user.window.isWindowModified()
    other = start()
    other.window.autosave.offer()
    assert not other.note()  # that work belongs to a window that is still open


def test_an_ambiguous_file_asks_with_both_readings(user, tmp_path):
    (tmp_path / "a.txt").write_text("x\ty\n1\t1,100\n2\t2,100\n3\t3,100\n")
    user.drop(tmp_path / "a.txt")
    assert not user.sees("equation")
    user.click(next(b for i in (0, 1) if "comma" in (b := user[f"fit_problem_{i}"]).text()))
    assert user.numbers() == pytest.approx([0.1, 1])


def test_the_status_bar_opens_a_preview_where_the_sheet_is_chosen(user, tmp_path):
    book = openpyxl.Workbook()
    for sheet, slope, count in ((book.active, 2, 9), (book.create_sheet("Second"), 3, 5)):
        for line in [("x", "y"), *((x, slope * x) for x in range(1, count))]:
            sheet.append(line)
    book.save(tmp_path / "b.xlsx")
    user.drop(tmp_path / "b.xlsx")
    user.click("how_read")
    user.pick("read_sheet", "Second")
    assert user.numbers("y", "preview") == [3, 6, 9, 12]
    user.click("ok")
    assert user.numbers()[1] == pytest.approx(3)
    user.click("undo_button")
    assert user.numbers()[1] == pytest.approx(2)


def test_pasted_cells_are_fitted(user):
    QGuiApplication.clipboard().setText("Dosis\tSignal\n1\t2,5\n2\t4,5\n3\t6,5")
    user.press("Ctrl+V")
    assert user.numbers() == pytest.approx([0.5, 2]) and user.window.isWindowModified()


def test_export_remembers_its_choice_and_asks_before_overwriting(
    fitting, start, standards, tmp_path
):
    fitting.click("export_button")
    fitting.click("export_figure-png")
    fitting.click("export_report")
    fitting.type("export_folder", str(tmp_path / "out"))
    names = {"standards-coefficients.csv", "standards-report.pdf"}
    assert {path.name for path in (tmp_path / "out").iterdir()} == names
    (tmp_path / "out" / "standards-report.pdf").write_text("mine")
    later = start()
    later.drop(standards)
    later.click("export_button")
    later.click("ok")
    assert "standards-report.pdf" in later.question()
    later.answer("Cancel")
    assert (tmp_path / "out" / "standards-report.pdf").read_text() == "mine"
    later.click("ok")
    later.answer("Replace")
    assert (tmp_path / "out" / "standards-report.pdf").read_bytes().startswith(b"%PDF")


def test_a_folder_that_cannot_be_written_keeps_the_dialog_open(fitting, standards):
    fitting.click("export_button")
    fitting.type("export_folder", str(standards / "inside"))
    assert "Cannot write" in fitting.note("export_problem")


def test_the_clipboard_takes_the_equation_the_table_and_the_figure(fitting, standards):
    clipboard = QGuiApplication.clipboard()
    slope, intercept = np.polyfit(*np.loadtxt(standards, delimiter=",", skiprows=1).T, 1)
    fitting.click("copy")
    assert clipboard.text() == fitting["equation"].text()
    fitting.menu("copy_python")
    assert eval(clipboard.text(), {"x": 7.0}) == pytest.approx(intercept + 7 * slope, rel=1e-13)
    fitting.menu("copy_coefficients")
    assert float(clipboard.text().splitlines()[2].split("\t")[2]) == pytest.approx(slope, rel=1e-13)
    fitting.menu("copy_figure")
    assert clipboard.image().width() > 1000


def test_dropped_files_run_as_a_batch_and_a_row_opens_its_fit(fitting, write, tmp_path):
    x = np.arange(1.0, 9)
    files = [write(f"day{k}.csv", conc=x, abs=k * x + np.sin(x)) for k in (1, 2)]
    (tmp_path / "day3.csv").write_text("nothing here")
    fitting.drop(*files, tmp_path / "day3.csv")
    assert "day3.csv" in fitting.note()
    fitting.click("banner_0")
    fitting.click("batch_run")
    assert fitting.column("Status", "batch_summary") == ["ok", "ok", "failed"]
    assert (tmp_path / "Curvefit results" / "summary.csv").exists()
    fitting.click(*fitting.cell(1, 0, "batch_summary"))
    assert fitting.numbers() == pytest.approx(np.polyfit(x, 2 * x + np.sin(x), 1)[::-1])


def test_help_explains_the_statistics(user):
    user.press("F1")
    text = user["help_text"].toPlainText()
    assert all(word in text for word in ("Weights", "λ", "R²", "AICc", "BIC"))


def test_saving_on_the_way_to_reopening_a_project_opens_what_was_saved(fitting, tmp_path):
    fitting.click("save_button")
    fitting.choose_file(path := tmp_path / "work.curvefit")
    fitting.step_up("degree")
    fitting.drop(path)
    fitting.answer("Save")
    assert fitting["degree"].value() == 2


def test_what_is_still_being_typed_counts_in_an_export(fitting, tmp_path):
    fitting.type("degree", "3", enter=False)
    fitting.click("export_button")
    fitting.click("ok")
    assert "b3" in (tmp_path / "standards-coefficients.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(("language", "separator"), [("de_DE", ";"), ("ja_JP", ",")])
def test_the_locale_sets_the_csv_style_and_no_number(
    start, standards, tmp_path, language, separator
):
    QLocale.setDefault(QLocale(language))
    try:
        user = start()
        user.drop(standards)
        user.pick("penalty", "Ridge")
        user.type("lambda_value", "2.000")
        user.click("export_button")
        user.click("ok")
    finally:
        QLocale.setDefault(QLocale.system())
    assert user.analysis.settings.fit.penalty.strength == 2
    text = (tmp_path / "standards-coefficients.csv").read_text(encoding="utf-8-sig")
    assert text.startswith(f"Name{separator}Term")
