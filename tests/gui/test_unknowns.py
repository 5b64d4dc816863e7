"""Unknowns are never read with readings that have since changed their meaning."""

import pytest

ROWS = "Sample,conc,a,b\n" + "".join(f"S{x},{x},{2 * x},{10 * x}\n" for x in range(1, 6))


@pytest.fixture
def reading(user, tmp_path):
    (tmp_path / "run.csv").write_text(ROWS + "River,,5,35\n")
    user.drop(tmp_path / "run.csv")
    user.tab("Samples")
    return user


def test_unknowns_from_rows_follow_the_table_and_the_choice_of_y(reading):
    assert reading.numbers("conc", "samples") == pytest.approx([2.5])
    reading.edit_cell(0, 1, "10", "samples")
    reading.edit_cell(5, 3, "6")
    assert reading.numbers("conc", "samples") == pytest.approx([30])
    assert not reading.sees("offered_unknowns")
    reading.pick("y_columns", "b")
    assert reading.numbers("conc", "samples") == pytest.approx([35])
    reading.edit_cell(0, 0, "7", "samples")
    assert "data table" in reading.note()


def test_a_typed_reading_is_not_read_off_another_column(reading):
    reading.click("clear_unknowns")
    reading.type("new_unknown", "QC 8")
    reading.pick("y_columns", "b")
    assert reading.column("conc", "samples") == [""]
    reading.pick("y_columns", "a")
    assert reading.numbers("conc", "samples") == pytest.approx([4])
    reading.edit_cell(0, 1, "2; 4", "samples")
    assert reading.numbers("conc", "samples") == pytest.approx([1.5])
    reading.press("Del")
    assert not reading.analysis.unknowns


def test_export_has_its_shortcut_while_a_reading_is_being_typed(reading):
    reading.press("Ctrl+E")
    assert reading.sees("export_dialog")
