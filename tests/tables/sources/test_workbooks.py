"""Workbooks written by other libraries."""

import io
from datetime import UTC, date, datetime, time, timedelta

import openpyxl
import pandas as pd
import pytest
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from curvefit_app import limits
from curvefit_app.errors import CurvefitError

ROWS = [["x", "y"], [1, 1.234], [2, 0.1 + 0.25], [3, 1234]]
XY = {"x": [1, 2, 3], "y": [1.234, 0.35, 1234]}


def xlsx(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(out := io.BytesIO())
    return out.getvalue()


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for at, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(at, column, cell)
    book.save(out := io.BytesIO())
    return out.getvalue()


def ods(rows):
    pd.DataFrame(rows).to_excel(out := io.BytesIO(), engine="odf", header=False, index=False)
    return out.getvalue()


@pytest.mark.parametrize("write", [lambda rows: xlsx(Data=rows), xls, ods])
def test_each_format_away_from_the_corner(write, read, cells):
    reading = read(write([[None] * 4, [None] * 4, *([None, None, *row] for row in ROWS)]))
    assert cells(reading) == XY
    assert (reading.used.first_line, reading.used.last_line) == (4, 6)


def test_the_first_visible_sheet_with_a_table_is_taken(read, cells):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    about = [["Operator", "Ann"], ["Gain", 5]]
    other = [["a", "b"], *([i, i * i] for i in range(9))]
    data = xlsx(hide, Empty=[], About=about, Old=other, Data=ROWS, More=other)
    reading = read(data)
    assert cells(reading) == XY
    assert (reading.used.sheet, len(reading.sheets)) == ("Data", 5)
    assert read(data, sheet="more").table.names == read(data, sheet="3").table.names == ("a", "b")
    with pytest.raises(CurvefitError, match="About"):
        read(data, sheet="Nothing")


def test_errors_truth_values_and_numbers_typed_as_text(read, cells):
    rows = [["x", 450], [1, 0.5], [2, "#DIV/0!"], [3, " 0,75"], [4, True], [5, 1.234], ["Sum", 9]]
    assert cells(read(xlsx(Data=rows)))["450"] == [0.5, "#DIV/0!", 0.75, "TRUE", 1.234]


def test_dates_times_and_durations(read):
    rows = [
        ["when", "y", "clock", "elapsed"],
        [date(2026, 3, 4), 1, time(9, 30), timedelta(minutes=5)],
        [datetime(2026, 4, 3, 12, 0, 1), 2, time(10, 0, 5), timedelta(hours=30)],
    ]
    when, _, clock, elapsed = read(xlsx(Data=rows)).table.columns
    moments = [datetime(2026, 3, 4, tzinfo=UTC), datetime(2026, 4, 3, 12, 0, 1, tzinfo=UTC)]
    assert when.values.tolist() == [moment.timestamp() for moment in moments]
    assert (clock.kind, clock.values.tolist()) == ("clock", [34200, 36005])
    assert (elapsed.kind, elapsed.values.tolist()) == ("duration", [300, 108000])


def test_a_clock_format_holds_over_a_day_and_1904_dates_are_right(read):
    def as_clock(book):
        for (cell,) in book["Data"]["A2:A4"]:
            cell.number_format = "h:mm"

    def as_clock_from_1904(book):
        as_clock(book)
        book.epoch = CALENDAR_MAC_1904

    for style in (as_clock, as_clock_from_1904):
        elapsed = read(xlsx(style, Data=[["t", "y"], [0.5, 1], [1, 2], [2.25, 4]])).table.columns[0]
        assert (elapsed.kind, elapsed.values.tolist()) == ("duration", [43200, 86400, 194400])
    rows = [["t", "y"], [date(1970, 1, 2), 1], [date(1970, 1, 4), 2]]
    data = xlsx(lambda book: setattr(book, "epoch", CALENDAR_MAC_1904), Data=rows)
    assert read(data).table.columns[0].values.tolist() == [86400, 259200]


def test_a_long_sheet_with_labels_and_dates(read, cells):
    rows = [[f"S{i % 7}", datetime(1970, 1, 1) + timedelta(minutes=i), i / 4] for i in range(3000)]
    assert cells(read(xlsx(Data=[["s", "t", "y"], *rows]))) == {
        "s": [row[0] for row in rows],
        "t": [60 * i for i in range(3000)],
        "y": [row[2] for row in rows],
    }


def test_whole_lines_in_the_first_column(read, cells):
    assert cells(read(xlsx(Data=[[f"{x};{y}"] for x, y in ROWS]))) == XY


def test_a_long_sheet(read, cells):
    y = [i / 4 if i != 2500 else "n/a" for i in range(4000)]
    data = xlsx(Data=[["x", "y"], *enumerate(y)])
    assert cells(read(data)) == {"x": list(range(4000)), "y": y}
    assert cells(read(data, first_line=1502, last_line=1601))["y"] == y[1500:1600]


def test_a_far_cell_is_refused_but_far_formatting_is_not(read, cells):
    with pytest.raises(CurvefitError, match="limit"):
        read(xlsx(lambda book: book["Data"].cell(1_000_000, 16_000, 1), Data=ROWS))

    def format_only(book):
        book["Data"].cell(1_000_000, 16_000).number_format = "0.0"

    assert cells(read(xlsx(format_only, Data=ROWS))) == XY


def test_damage_and_size_get_messages(read, monkeypatch):
    data = xlsx(Data=ROWS)
    with pytest.raises(CurvefitError, match="damaged"):
        read(data[: len(data) // 2])
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(CurvefitError, match="unpacks"):
        read(data)


@pytest.mark.parametrize("margin", [0, 2])
def test_an_x_merged_over_replicates_holds_for_each_but_a_mean_does_not(margin, read, cells):
    rows = [["x", "y", "avg"], [1, 2, 2.5], [None, 3], [2, 4, 4.5], [None, 5], [None, 9]]

    def merge(book):
        for top in (2 + margin, 4 + margin):
            for column in (1 + margin, 3 + margin):
                book["Data"].merge_cells(None, top, column, top + 1, column)

    found = cells(read(xlsx(merge, Data=[[]] * margin + [[None] * margin + r for r in rows])))
    assert found["x"] == [1, 1, 2, 2, None]
    assert found["avg"] == [2.5, None, 4.5, None, None]


def test_dates_that_a_spreadsheet_half_turned_round_are_not_fitted(read):
    def doubts(*first):
        dates = [*first, "13/03/2026", "14/03/2026"]
        return read(xlsx(Data=[["d", "y"], *([d, i] for i, d in enumerate(dates))])).doubts

    (doubt,) = doubts(date(2026, 11, 3), date(2026, 12, 3))
    assert doubt.columns == ("d",) and "13/03/2026 on row 4" in doubt.message
    assert not doubts(date(2026, 3, 11), date(2026, 3, 12))


def test_a_mean_row_under_a_merged_x_does_not_become_a_point(read, cells):
    rows = [["x", "tube", "y"]]
    for x in (1, 2, 3):
        rows += [[x, "a", 2 * x], [None, "b", 2 * x + 1], [None, "Mean", 2 * x + 0.5]]

    def merge(book):
        for top in (2, 5, 8):
            book["Data"].merge_cells(f"A{top}:A{top + 2}")

    found = cells(read(xlsx(merge, Data=rows)))
    points = [(x, y) for x, y in zip(found["x"], found["y"], strict=True) if x]
    assert points == [(1, 2), (1, 3), (2, 4), (2, 5), (3, 6), (3, 7)]


def test_a_series_on_a_later_sheet_beats_a_short_list(read):
    results = [["Name", "Area", "Height"], *([f"S{i}", i * 7 % 5, i * 3 % 4] for i in range(6))]
    series = [["t", "y"], *([i, i * i] for i in range(40))]
    reading = read(xlsx(Results=results, Empty=[], Trace=series))
    assert (reading.used.sheet, reading.unused) == ("Trace", ("sheet “Results”",))


def test_numbers_among_labels_are_spelt_alike_in_a_long_sheet(read, monkeypatch):
    monkeypatch.setattr("curvefit_app.tables.sources.workbook._BATCH", 400)
    numbers = [1e-5, 2.5e-7, 1e16, 0.0001, 123456.789, -3.0, 0.0, 1e22]
    labels = [*(f"lot {i}" for i in range(1199)), *numbers * 50]
    rows = [[at, at * at, label] for at, label in enumerate(labels)]
    lots = read(xlsx(Data=[["x", "y", "Lot"], *rows])).table.columns[2]
    expected = ["1e-05", "2.5e-07", "1e+16", "0.0001", "123456.789", "-3", "0", "1e+22"]
    assert [lots.written(row) for row in range(1399, 1407)] == expected
