from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication, QTextDocument, QTextLayout

ODD_NAMES = ["=1+1", "<b>x", "a < b", "$x$", "R&D", "濃度"]


MISREAD = Path(__file__).parents[1] / "data" / "misread"


@pytest.fixture
def small(user, write):
    user.drop(write(x=[3, 1, 2, 4], y=[7.5, 3, 5, 9]))
    return user


def select_column(user, column):
    header = user["data_table"].horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(column) + 12, 8))


def test_numbers_typed_into_a_blank_sheet_are_fitted(user):
    user.click("welcome_new")
    for column, texts in ((1, ["1", "2", "3"]), (2, ["2,5", "4.5", "6.5"])):
        user.edit_cell(0, column, texts[0])
        for text in texts[1:]:
            user.keys(text)
    assert user.numbers() == pytest.approx([0.5, 2])


def test_an_edit_refits_and_is_undone(small):
    small.edit_cell(0, 2, "7")
    assert small.numbers() == pytest.approx([1, 2])
    small.press("Ctrl+Z")
    assert small.numbers("y", "data_table") == [7.5, 3, 5, 9]


def test_text_in_a_cell_is_kept_and_its_row_left_out(small):
    small.edit_cell(0, 2, "<LOD")
    assert small.column("y", "data_table")[0] == "<LOD"
    assert small.numbers() == pytest.approx([1, 2])
    small.details("Rows left out")
    assert small.column("Row") == ["1"]


def test_a_sorted_view_keeps_row_numbers_and_edits_the_right_row(small):
    select_column(small, 1)
    small.menu("sort_falling")
    model = small["data_table"].model()
    assert [model.row_title(line) for line in range(4)] == ["4", "1", "3", "2"]
    small.click(*small.cell(1, 0))
    small.edit_cell(0, 2, "9.5")
    assert small.analysis.excluded.rows.tolist() == [0]
    assert small.analysis.table.columns[1].values.tolist() == [7.5, 3, 5, 9.5]


def test_blocks_are_copied_and_pasted_and_the_table_grows(small):
    viewport, start = small.cell(0, 1)
    small.drag(viewport, start, small.cell(1, 2)[1])
    small["data_table"].setFocus()
    small.press("Ctrl+C")
    cells = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert np.array(cells, float).tolist() == [[3, 7.5], [1, 3]]
    small.click(*small.cell(3, 1))
    small.press("Ctrl+V")
    assert small.numbers("y", "data_table") == [7.5, 3, 5, 7.5, 3]


def test_rows_come_and_go_with_their_exclusions(small):
    small.click(*small.cell(2, 0))
    small.click(*small.cell(0, 1))
    small.menu("remove_rows")
    assert small.analysis.excluded.rows.tolist() == [1]
    small.menu("insert_row")
    assert small.analysis.excluded.rows.tolist() == [2]
    small.menu("add_row")
    small.keys("6")
    assert small.column("x", "data_table")[:5] == ["", "1", "2", "4", "6"]


def test_a_computed_column_follows_its_sources_and_a_fault_keeps_the_box_open(small):
    small.menu("add_computed")
    small.type("ask_0", "ratio", enter=False)
    small.type("ask_1", "y/z")
    assert "z" in small.note("ask_problem")
    small.type("ask_1", "y/x")
    small.window.activateWindow()
    small.edit_cell(0, 2, "6")
    assert small.numbers("ratio", "data_table")[:4] == [2, 3, 2.5, 2.25]


def test_a_single_weight_can_be_typed(small):
    small.menu("add_weights")
    small.edit_cell(0, 3, "4")
    expected = np.polyfit([3, 1, 2, 4], [7.5, 3, 5, 9], 1, w=[2, 1, 1, 1])[::-1]
    assert small.numbers() == pytest.approx(expected)


def test_removing_the_fitted_column_says_what_to_do(small):
    select_column(small, 2)
    small.menu("remove_columns")
    assert "Choose" in small.note("fit_problem")
    small.click("undo_button")
    assert len(small.numbers()) == 2


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_name_stays_text_everywhere(small, name):
    select_column(small, 2)
    small.menu("rename_column")
    small.type("ask_0", name)
    assert small["equation"].text().startswith(f"{name} = ")
    assert small["equation"].textFormat().name == "PlainText"
    assert small["y_columns"].currentText() == name
    assert small["plot"].axes["left"].label.toPlainText().strip() == name
    model = small["data_table"].model()
    tip = QTextDocument()
    tip.setHtml(model.headerData(2, small["data_table"].horizontalHeader().orientation(), 3))
    assert model.titles[2] == tip.toPlainText() == name


def test_tab_and_enter_fill_a_new_sheet_row_by_row(user):
    user.press("Ctrl+N")
    for x, y, end in (("1", "3", "Return"), ("2", "5", "Tab"), ("3", "7", "Return")):
        for text, key in ((x, "Tab"), (y, end)):
            user.keys(text, enter=False)
            user.press(key)
    assert user.numbers("x", "data_table")[:3] == [1, 2, 3]
    assert user.numbers() == pytest.approx([1, 2])


def test_the_range_and_typed_dates_keep_their_moments_in_another_unit(user, tmp_path):
    lines = [f"2026-03-{day:02},{day * day}\n" for day in range(1, 10)]
    (tmp_path / "d.csv").write_text("day,mass\n" + "".join(lines))
    user.drop(tmp_path / "d.csv")
    user.click("more_options")
    user.type("x_to", "350000")
    user.tab("Read off")
    user.keys("2026-03-03")
    user.pick("time_unit", "Days")
    assert user["equation"].text() == "mass = −1 + 6·day"
    assert user.numbers("Curve value", "predictions") == pytest.approx([11])


def test_a_label_like_a_formula_is_pasted_as_it_was_copied(user):
    user.drop(MISREAD / "atp.csv")
    user.click(*user.cell(0, 1))
    user["data_table"].setFocus()
    user.press("Ctrl+C")
    assert QGuiApplication.clipboard().text().strip() == "'+ATP"  # no spreadsheet will run it
    user.click(*user.cell(5, 1))
    user.press("Ctrl+V")
    assert user.analysis.table.columns[0].text_at(5) == "+ATP"


def test_an_equation_in_hebrew_names_reads_left_to_right(user):
    user.drop(MISREAD / "hebrew.csv")
    text = user["equation"].text()
    layout = QTextLayout(text)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    places = [line.cursorToX(text.index(part) + 1)[0] for part in ("בליעה", "=", "·", "ריכוז")]
    assert places == sorted(places)
