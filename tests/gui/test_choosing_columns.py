"""Mending a wrong guess at the table or its columns."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

WELLS = [f"{row}{column}" for row in "AB" for column in range(1, 10)]
TWO_TABLES = "Run A\nconc,abs\n1,0.1\n2,0.2\n3,0.31\n4,0.4\n\nRun B\nt,v\n1,5\n2,7\n3,8\n4,11\n"


def opened(user, tmp_path, text):
    (path := tmp_path / "data.csv").write_text(text)
    user.drop(path)
    return user


@pytest.fixture
def wide(user, tmp_path):
    rows = [[t, *(t * t / 50 + k / 7 for k in range(len(WELLS)))] for t in range(6)]
    lines = (",".join(map(str, row)) for row in [["Time", *WELLS], *rows])
    return opened(user, tmp_path, "\n".join(lines) + "\n")


def test_search_and_enter_picks_a_column(wide):
    wide.click("y_columns")
    assert wide.sees("column_search")
    QTest.keyClicks(wide["y_columns"].view(), "b7")
    QTest.keyClick(wide["y_columns"].view(), Qt.Key.Key_Return)
    assert wide.analysis.settings.columns.y == ("B7",)


def test_the_group_list_is_searched_too(wide):
    wide.pick("y_columns", "A2")
    wide.click("group")
    QTest.keyClicks(wide["group"].view(), "b7")
    QTest.keyClick(wide["group"].view(), Qt.Key.Key_Return)
    assert wide.analysis.settings.columns.group == "B7"


@pytest.mark.parametrize(("typed", "expected"), [("", WELLS), ("b", WELLS[9:])])
def test_ctrl_a_ticks_all_that_are_shown_but_x(wide, typed, expected):
    wide.click("y_columns")
    view = wide["y_columns"].view()
    QTest.keyClicks(view, typed)
    QTest.keyClick(view, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClick(view, Qt.Key.Key_Return)
    assert not view.isVisible()
    columns = wide.analysis.settings.columns
    assert (columns.x, columns.y) == (("Time",), tuple(expected))


def test_shift_ticks_a_run(wide):
    wide.click("y_columns")
    view = wide["y_columns"].view()
    at = view.visualRect(view.model().index(4, 0)).center()
    QTest.mouseClick(
        view.viewport(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier, at
    )
    assert wide.analysis.settings.columns.y == ("A1", "A2", "A3", "A4")


def use(user, place, label):
    header = user["data_table"].horizontalHeader()
    header.customContextMenuRequested.emit(QPoint(header.sectionViewportPosition(place) + 5, 5))
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions()[:3] if action.text() == label)
    user.click(menu, menu.actionGeometry(action).center())
    columns = user.analysis.settings.columns
    return columns.x, columns.y, columns.group


def test_a_header_s_menu_gives_a_column_its_part(user, tmp_path):
    opened(user, tmp_path, "a,b,c\n1,1,3\n1,2,5\n1,4,6\n2,1,2\n2,2,7\n2,4,9\n")
    assert use(user, 3, "Use as y") == (("a",), ("c",), None)
    assert use(user, 1, "Use as Group") == (("b",), ("c",), "a")
    assert use(user, 1, "Use as x") == (("a",), ("c",), None)


def test_the_tables_are_listed_only_when_there_are_several(user, tmp_path):
    opened(user, tmp_path, TWO_TABLES)
    tables = user["table_list"]
    assert user.sees("table_list") and tables.currentIndex() == 0
    user.pick("table_list", tables.itemText(1))
    assert (user.analysis.table.names, tables.currentIndex()) == (("t", "v"), 1)
    user.press("Ctrl+Z")
    assert (user.analysis.table.names, tables.currentIndex()) == (("conc", "abs"), 0)
    opened(user, tmp_path, "x,y\n1,2\n2,3\n3,5\n")
    assert not user.sees("table_list")
    user.click("y_columns")
    assert not user.sees("column_search")
