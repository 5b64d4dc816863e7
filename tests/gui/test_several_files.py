import hashlib

import numpy as np
import openpyxl
import pytest
from PySide6.QtWidgets import QApplication

from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import format_for
from curvefit_app.export.formats import write as export
from curvefit_app.gui.results.sheet_view import SheetView
from curvefit_app.gui.window import MainWindow
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.export_choices import ExportChoices

X = np.arange(1.0, 9)


def slopes(user):
    return {r.curve.group: f.solution.coefficients[1] for r, f in user.controller.outcome.fitted}


def test_added_files_keep_exclusions_and_can_be_undone(user, write, tmp_path):
    files = [write(f"run{k}.csv", x=X, y=k * X + np.sin(X)) for k in (1, 2, 3)]
    user.drop(files[0])
    user.controller.edit("Exclude", lambda analysis: exclude(analysis, np.array([0])))
    for path in files[1:]:
        user.menu("add_files")
        user.choose_file(path)
    expected = {f"run{k}": k + np.polyfit(X, np.sin(X), 1)[0] for k in (2, 3)}
    expected["run1"] = 1 + np.polyfit(X[1:], np.sin(X[1:]), 1)[0]
    assert slopes(user) == pytest.approx(expected)
    with pytest.raises(CurvefitError, match="not be overwritten"):
        user.window.documents.check_not_source(files[2])
    book = tmp_path / "out.xlsx"
    export({book: format_for(book)}, user.controller.outcome, ExportChoices())
    cells = {c for sheet in openpyxl.load_workbook(book) for row in sheet.values for c in row}
    assert {hashlib.sha256(path.read_bytes()).hexdigest() for path in files} <= cells
    user.menu("undo")
    assert list(slopes(user)) == ["run1", "run2"]


def test_a_file_that_does_not_match_is_named_and_changes_nothing(user, write):
    user.drop(write("a.csv", x=X, y=2 * X), write("b.csv", x=X, y=3 * X))
    user.menu("add_files")
    user.choose_file(write("c.csv", x=X, z=X))
    assert "c.csv has no column “y”" in user.note()
    assert slopes(user) == pytest.approx({"a": 2, "b": 3})


def test_the_batch_is_one_click_away(user, write):
    user.drop(write("a.csv", x=X, y=2 * X), write("b.csv", x=X, y=3 * X))
    user.click("banner_0")
    user.click("batch_run")
    assert user.numbers("b1", "batch_summary") == pytest.approx([2, 3])


def test_a_new_window_leaves_this_work_alone(fitting):
    before = fitting.controller.project
    fitting.menu("new_window")
    (other,) = (
        window
        for window in QApplication.topLevelWidgets()
        if isinstance(window, MainWindow) and window.isVisible() and window is not fitting.window
    )
    assert not other.controller.is_open
    other.close()
    assert fitting.window.isVisible() and fitting.controller.project is before


def test_the_curves_names_get_room_for_their_files(user, tmp_path):
    first, second = tmp_path / "kinetics1.csv", tmp_path / "kinetics2.csv"
    rows = [f"WT-{well},{x},{well * x}" for well in range(1, 33) for x in X]
    for path in (first, second):
        path.write_text("\n".join(["Sample,Time,Signal", *rows]))
    user.drop(first)
    user.menu("add_files")
    user.choose_file(second)
    (view,) = (v for v in user.window.findChildren(SheetView) if v.rows.count == 64 + 2)
    assert view.columnWidth(view.rows.titles.index("Curve")) > view.fontMetrics().horizontalAdvance(
        "kinetics2: WT-10"
    )
