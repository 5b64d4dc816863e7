"""Saves, exports and openings that could lose work. Writing is held on its thread for the races."""

import json
import os
import shutil
import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from curvefit_app.project.records import Unknown
from curvefit_app.project.storage.project_file import load_project
from tests.support.driver import spin
from tests.support.locks import lock


def degree_in(path):
    return load_project(path).analysis.settings.fit.model.options.get("degree", 1)


def type_names(text):
    line = QApplication.activeModalWidget().findChild(QLineEdit, "fileNameEdit")
    line.setText(text)
    QTest.keyClick(line, Qt.Key.Key_Return)
    spin()


@pytest.fixture
def saved(fitting, tmp_path):
    """A project that is open in the window."""
    fitting.click("save_button")
    fitting.choose_file(path := tmp_path / "work.curvefit")
    fitting.drop(path)
    return path


@pytest.fixture
def gate(fitting, monkeypatch):
    """While it is clear, a worker's writing waits."""
    event, real = threading.Event(), os.fsync
    event.set()

    def fsync(descriptor):
        if threading.current_thread().name.startswith("write"):
            event.wait()
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    yield event
    event.set()


def save_elsewhere(start, path, degree):
    other = start()
    other.drop(path)
    other.type("degree", str(degree))
    other.click("save_button")


def test_save_asks_before_overwriting_another_windows_work(fitting, saved, start, tmp_path):
    save_elsewhere(start, saved, 3)
    fitting.type("degree", "2")
    fitting.click("save_button")
    assert "changed elsewhere" in fitting.question() and degree_in(saved) == 3
    fitting.answer("Save As")
    fitting.choose_file(mine := tmp_path / "mine.curvefit")
    assert (degree_in(saved), degree_in(mine)) == (3, 2)
    save_elsewhere(start, mine, 4)
    fitting.click("save_button")
    fitting.answer("Overwrite")
    assert degree_in(mine) == 2


@pytest.mark.parametrize("changed", [True, False])
def test_recovered_work_asks_if_the_project_was_saved_since(
    fitting, saved, start, tmp_path, changed
):
    fitting.type("degree", "2")
    folder = tmp_path / "home" / "autosave"
    fitting.wait_for(lambda: list(folder.glob("*.curvefit")))
    (kept,) = folder.glob("*.curvefit")
    for ending in (".curvefit", ".json"):  # as a crash leaves them, with no lock
        shutil.copy(kept.with_suffix(ending), folder / f"crashed{ending}")
    if changed:
        save_elsewhere(start, saved, 3)
    later = start()
    later.window.autosave.offer()
    later.click("banner_0")
    later.click("save_button")
    assert (bool(later.question()), degree_in(saved)) == (changed, 3 if changed else 2)


@pytest.mark.parametrize("at_once", [True, False])
def test_an_edit_during_save_as_is_saved_to_the_new_file(fitting, saved, gate, tmp_path, at_once):
    fitting["degree"].setValue(2)
    fitting.menu("save_as")
    gate.clear()
    type_names("new.curvefit")
    fitting["degree"].setValue(3)
    if not at_once:
        gate.set()
        fitting.settle()
        fitting.controller.history.setIndex(0)  # what the first file holds, but not the new one
        assert fitting.window.isWindowModified()
        fitting["degree"].setValue(3)
    fitting["save_button"].click()
    gate.set()
    fitting.settle()
    assert (degree_in(saved), degree_in(tmp_path / "new.curvefit")) == (1, 3)
    assert not (fitting.question() or fitting.window.isWindowModified())


def test_save_as_keeps_the_projects_ending(fitting, tmp_path):
    fitting.click("save_button")
    fitting.choose_file(tmp_path / "other.csv")
    assert degree_in(tmp_path / "other.csv.curvefit") == 1
    assert not (tmp_path / "other.csv").exists()


@pytest.mark.parametrize("fails", [True, False])
def test_closing_waits_for_an_export_and_stays_if_it_fails(
    fitting, gate, monkeypatch, tmp_path, fails
):
    if fails:
        lock(monkeypatch, "standards-figure.png")
    fitting.click("export_button")
    gate.clear()
    fitting["ok"].click()
    fitting.window.close()
    gate.set()
    fitting.settle()
    assert fitting.window.isVisible() == ("Cannot write" in fitting.note()) == fails
    assert len(list(tmp_path.glob("standards-*"))) == (0 if fails else 2)


def test_replacing_a_set_removes_a_table_that_is_now_empty(fitting, tmp_path):
    for unknowns in ((Unknown(readings=(0.5,)),), ()):
        fitting.controller.edit("Unknowns", partial(replace, unknowns=unknowns))
        fitting.click("export_button")
        fitting.click("ok")
        assert (tmp_path / "standards-unknowns.csv").exists()
    assert "standards-unknowns.csv" in fitting.question()
    fitting.answer("Replace")
    assert not (tmp_path / "standards-unknowns.csv").exists()


def test_settings_that_go_to_the_next_file_are_still_unsaved(fitting, write):
    fitting.step_up("degree")
    x = np.arange(1.0, 9)
    fitting.drop(write(conc=x, abs=x * x))
    assert not fitting.question() and fitting["degree"].value() == 2
    fitting.window.close()
    assert "Save your work" in fitting.question()


def test_a_title_that_would_not_go_along_is_asked_about(fitting, write):
    fitting.controller.edit("Title", lambda analysis: analysis.with_view(title="Run 7"))
    fitting.drop(write(conc=range(5), abs=range(5)))
    assert "Save your work" in fitting.question()


def test_reopening_the_same_file_keeps_its_exclusions(fitting, standards):
    fitting.click(*fitting.cell(13, 0))
    fitting.drop(standards)
    assert not fitting.question() and fitting.window.isWindowModified()
    assert fitting.analysis.excluded.rows.tolist() == [13]
    fitting.click("banner_0")
    assert not fitting.analysis.excluded


def test_a_range_does_not_go_to_a_file_in_other_units(user, tmp_path):
    for name, unit in (("a.csv", "mg/L"), ("b.csv", "g/L")):
        (tmp_path / name).write_text(f"conc,abs\n{unit},AU\n1,1\n2,2.1\n3,3\n9,7\n")
    user.drop(tmp_path / "a.csv")
    user.controller.edit("Range", lambda analysis: analysis.with_settings(x_range=(None, 6.0)))
    user.drop(tmp_path / "b.csv")
    user.answer("Discard")
    assert "in mg/L" in user.note() and "in g/L" in user.note()
    assert user.analysis.settings.rows.x_range == (None, None)


def test_zooming_alone_is_not_unsaved_work(fitting):
    fitting.wheel(*fitting.at(20, 0.4), 2)
    fitting.wait_for(lambda: fitting.analysis.view.x_limits)
    assert not fitting.window.isWindowModified()
    fitting.step_up("degree")
    assert fitting.window.isWindowModified()
    fitting.click("undo_button")
    assert fitting.window.close()


def test_several_names_in_the_open_dialog_are_several_curves(fitting, write):
    names = [write(name, conc=range(5), abs=range(5)).name for name in ("a.csv", "b.csv")]
    fitting.menu("open")
    type_names(" ".join(map(json.dumps, names)))
    assert [result.curve.group for result in fitting.controller.outcome.results] == ["a", "b"]


def test_undo_and_redo_pass_a_text_box_unless_an_entry_is_half_typed(fitting):
    user = fitting
    user.tab("Samples")
    user.type("new_unknown", "0.5")
    assert user["new_unknown"].hasFocus() and len(user.analysis.unknowns) == 1
    user.press("Ctrl+Z")
    assert not user.analysis.unknowns
    user.press("Ctrl+Shift+Z")
    assert len(user.analysis.unknowns) == 1
    user.keys("7", enter=False)
    user.press("Ctrl+Z")
    assert len(user.analysis.unknowns) == 1 and not user["new_unknown"].text()
