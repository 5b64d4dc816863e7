"""A file that grows while it is open."""

import numpy as np
import pytest
from pytest import approx

from curvefit_app.project.storage.project_file import save_project

X = np.arange(1.0, 13)
Y = np.round(1 + 2 * X + np.cos(3 * X), 3)


def lines(count):
    return "t,v\n" + "".join(f"{x:g},{y}\n" for x, y in zip(X[:count], Y[:count], strict=True))


def line(user):
    return user.window.controller.outcome.fitted[0][1].solution.coefficients[::-1]


@pytest.fixture
def log(user, tmp_path):
    (path := tmp_path / "log.csv").write_text(lines(6))
    user.drop(path)
    return path


def test_f5_adds_the_new_rows_and_keeps_edits_exclusions_and_zoom(user, log):
    controller = user.window.controller
    controller.edit("Zoom", lambda analysis: analysis.with_view(x_limits=(2.0, 5.0)))
    user.edit_cell(1, 2, "9")
    user.click(*user.cell(3, 0))
    log.write_text(lines(12))
    user.press("F5")
    y = np.r_[Y[0], 9, Y[2:]]
    assert line(user) == approx(np.polyfit(np.delete(X, 3), np.delete(y, 3), 1))
    assert user.analysis.view.x_limits == (2.0, 5.0)
    user.press("Ctrl+Z")
    assert user.analysis.table.row_count == 6
    user.press("F5")
    assert user.analysis.table.row_count == 12


def test_following_reads_a_half_written_line_again(user, log, qtbot):
    user.menu("follow_file")
    log.write_text(lines(8)[:-3] + "\n")
    qtbot.waitUntil(lambda: user.analysis.table.row_count == 8, timeout=20_000)
    log.write_text(lines(10))
    qtbot.waitUntil(lambda: user.analysis.table.row_count == 10, timeout=20_000)
    user.settle()
    assert line(user) == approx(np.polyfit(X[:10], Y[:10], 1))
    user.press("Ctrl+Z")
    assert user.analysis.table.row_count == 6


@pytest.mark.parametrize(
    ("text", "words"), [(lines(4), "cut short"), (lines(9).replace("\n2,", "\n2.5,"), "replaced")]
)
def test_a_file_that_is_cut_short_or_replaced_loses_no_edits(user, log, text, words):
    user.edit_cell(1, 2, "9")
    before = user.analysis
    log.write_text(text)
    user.press("F5")
    assert words in user.note() and user.analysis is before


@pytest.mark.parametrize("added_later", [False, True])
def test_stacked_files_each_take_in_their_rows(user, tmp_path, qtbot, added_later):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    first.write_text(lines(5))
    second.write_text(lines(6).replace("t,v", "T,V"))
    if added_later:
        user.drop(first)
        user.edit_cell(0, 2, str(Y[0]))
        user.window.documents.add([second])
        user.settle()
    else:
        user.drop(first, second)
    user.click(*user.cell(5 + 3, 0))  # the fourth row of the second file
    first.write_text(lines(9))
    user.press("F5")
    user.menu("follow_file")
    second.write_text(lines(12).replace("t,v", "T,V"))
    qtbot.waitUntil(lambda: user.analysis.table.row_count == 21, timeout=20_000)
    user.settle()
    a, b = (fit.parameters[::-1] for _, fit in user.controller.outcome.fitted)
    assert a == approx(np.polyfit(X[:9], Y[:9], 1))
    assert b == approx(np.polyfit(np.delete(X, 3), np.delete(Y, 3), 1))
    first.write_text(lines(3))
    qtbot.waitUntil(lambda: "a.csv has been cut short" in user.note(), timeout=20_000)
    assert user.analysis.table.row_count == 21


@pytest.mark.parametrize(("row", "rows_after"), [(1, 10), (7, 8)])
def test_a_half_written_line_is_read_again_unless_it_was_itself_edited(user, log, row, rows_after):
    log.write_text(lines(8)[:-3] + "\n")
    user.press("F5")
    user.edit_cell(row, 2, "9")
    log.write_text(lines(10))
    user.press("F5")
    y = np.r_[Y[:row], 9, Y[row + 1 :]][:rows_after]
    assert line(user) == approx(np.polyfit(X[:rows_after], y, 1))


def test_a_reopened_project_takes_in_the_file_beside_it(user, log):
    user.click(*user.cell(3, 0))
    save_project(user.controller.project, saved := log.with_suffix(".curvefit"))
    user.controller.history.setClean()
    user.drop(saved)
    log.write_text(lines(12))
    user.press("F5")
    assert line(user) == approx(np.polyfit(np.delete(X, 3), np.delete(Y, 3), 1))
