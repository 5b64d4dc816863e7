"""Dates, clock times and durations, against the standard library's calendar."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvefit_app.tables.guess import guess_axes
from curvefit_app.tables.values.cells import format_value, parse_cell

MOMENTS = [datetime(2026, 1, 31, 0, 5, 9), datetime(2026, 2, 13, 12, 30), datetime(2026, 11, 2, 23)]


def stamp(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def table(times, delimiter="\t", name="t"):
    return f"{name}{delimiter}y\n" + "".join(f"{t}{delimiter}{i}.5\n" for i, t in enumerate(times))


@pytest.mark.parametrize(
    ("form", "delimiter"),
    [
        ("%Y-%m-%dT%H:%M:%S", ","),
        ("%Y-%m-%d %H:%M:%S.%f", " "),
        ("%Y/%m/%d %H:%M:%S", ";"),
        ("%d.%m.%Y %H:%M:%S,000", ";"),
        ("%d/%m/%y %H:%M:%S", ","),
        ("%m/%d/%Y %I:%M:%S %p", " "),
        ("%d-%b-%Y %H:%M:%S", ","),
        ("%B %d, %Y %H:%M:%S", "\t"),
        ("%a %b %d %H:%M:%S %Y", ","),
        ("%Y%m%dT%H%M%SZ", ","),
        ("%Y%m%d %H:%M:%S", ","),
        ("%d%b%Y:%H:%M:%S", ","),
        ("%Y-%m-%d_%H-%M-%S", ","),
    ],
)
def test_date_spellings(form, delimiter, read):
    reading = read(table([moment.strftime(form) for moment in MOMENTS], delimiter))
    time, y = reading.table.columns
    assert (time.name, time.kind, y.values.tolist()) == ("t", "datetime", [0.5, 1.5, 2.5])
    assert time.values.tolist() == [moment.replace(tzinfo=UTC).timestamp() for moment in MOMENTS]


@pytest.mark.parametrize(
    "times",
    [
        ["2026-03-29T01:30:00+01:00", "2026-03-29T03:30:00+02:00"],
        ["2026-03-29 01:30 CET", "2026-03-29 03:30 CEST"],
        ["2026-03-28T19:00:00-0530", "2026-03-29T01:30:00Z"],
    ],
)
def test_offsets_give_true_intervals(times, read):
    values = read(table(times)).table.columns[0].values
    assert values.tolist() == [stamp(2026, 3, 29, 0, 30), stamp(2026, 3, 29, 1, 30)]


@pytest.mark.parametrize(
    ("times", "name", "kind", "expected"),
    [
        (["23:59:00", "23:59:30", "00:00:10"], "t", "clock", [86340, 86370, 86410]),
        (["00:00:10", "23:59:30", "23:59:00"], "t", "duration", [86410, 86370, 86340]),
        (
            ["22:00", "08:00", "21:00", "07:00", "06:00"],
            "t",
            "clock",
            [79200, 28800, 75600, 25200, 21600],
        ),
        (["11:30 AM", "12:30 PM", "1:30 PM"], "t", "clock", [41400, 45000, 48600]),
        (["0:00:22", "25:00:00", "1 day, 2:00:00"], "t", "duration", [22, 90000, 93600]),
        (["59:58.5", "59:59.5", "00:00.5"], "t", "duration", [3598.5, 3599.5, 3600.5]),
        (["0:30", "1:00", "45:10"], "t (mm:ss)", "duration", [30, 60, 2710]),
        (["59:00", "59:30", "1:00:00"], "t", "duration", [3540, 3570, 3600]),
        (["1h 30m", "2h 0m 5s"], "t", "clock", [5400, 7205]),
    ],
)
def test_clocks_and_durations(times, name, kind, expected, read):
    column = read(table(times, name=name)).table.columns[0]
    assert (column.kind, column.values.tolist()) == (kind, expected)


def test_a_bad_date_keeps_its_text(read, cells):
    column = cells(read(table(["2026-02-27", "2026-02-30", "n/a", "2026-03-01"])))["t"]
    assert column == [stamp(2026, 2, 27), "2026-02-30", "n/a", stamp(2026, 3, 1)]


def test_dates_spaced_differently_under_each_order_are_a_doubt(read, cells):
    text = table(["03/03/2026", "03/04/2026", "03/06/2026"])
    reading = read(text)
    (doubt,) = reading.doubts
    assert "03/04/2026 on line 3" in doubt.message and "--date-order" in doubt.message
    assert guess_axes(reading.table) == ("t", "y")
    seconds = [cells(read(text, date_order=c.options.date_order))["t"][1] for c in doubt.choices]
    assert seconds == [stamp(2026, 4, 3), stamp(2026, 3, 4)]


def test_a_year_that_may_come_first_is_a_doubt(read):
    (doubt,) = read(table(["26/03/13", "26/03/14", "26/03/15"])).doubts
    assert [choice.options.date_order for choice in doubt.choices] == ["dmy", "ymd"]


def test_one_day_or_an_unbroken_log_needs_no_question(read):
    assert not read(table(["03/04/2026 10:00", "03/04/2026 11:00"])).doubts
    hours = [datetime(2026, 3, 4, 20) + timedelta(hours=i) for i in range(8)]
    for form in ("%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"):
        values = read(table([hour.strftime(form) for hour in hours])).table.columns[0].values
        assert np.diff(values).tolist() == [3600] * 7


@pytest.mark.parametrize("delimiter", [",", " "])
def test_a_date_beside_a_clock_time_is_one_x(delimiter, read, cells):
    text = "Date,Time,y\n03/04/2026,23:00:00,1\n04/04/2026,00:00:00,2\n04/04/2026,01:00:00,4\n"
    reading = read(text.replace(",", delimiter))
    x, y = guess_axes(reading.table)
    assert y == "y"
    assert cells(reading)[x] == [stamp(2026, 4, 3, 23), stamp(2026, 4, 4), stamp(2026, 4, 4, 1)]


@given(st.datetimes(datetime(1000, 1, 1), datetime(9000, 1, 1)))
def test_a_formatted_date_reads_back(moment):
    value = moment.replace(tzinfo=UTC).timestamp()
    text = format_value(value, "datetime")
    assert parse_cell(text, "datetime") == value
    assert abs(datetime.fromisoformat(text) - moment) < timedelta(milliseconds=0.1)


@given(st.integers(-(10**10), 10**10))
def test_a_formatted_duration_reads_back(milliseconds):
    value = milliseconds / 1000
    assert parse_cell(format_value(value, "duration"), "duration") == value


def test_a_time_has_the_same_value_as_its_seconds_written_as_a_number(read):
    plain = [f"{milliseconds / 1000:06.3f}" for milliseconds in range(20_000)]
    clock = [f"0:00:{text}" for text in plain]
    values = read(table(clock)).table.columns[0].values.tolist()
    assert values == [float(text) for text in plain]
    assert [format_value(value, "duration") for value in values] == [
        text.rstrip("0").removesuffix(".") for text in clock
    ]


def test_a_typed_date_must_be_unambiguous():
    assert parse_cell("03/04/2026", "datetime") is None
    assert parse_cell("13/04/2026", "datetime") == stamp(2026, 4, 13)
    assert parse_cell("12:00", "datetime") is None


@pytest.mark.parametrize(
    ("name", "labels", "added"),
    [("Flask", "AB", 0), ("Run", "12", 0), ("Flask", "AA", 86400), ("Day", "12", 86400)],
)
def test_stacked_series_each_keep_their_own_clock(name, labels, added, read, cells):
    rows = [f"{label},{hour}:00:00,{hour}.5\n" for label in labels for hour in (0, 6, 12, 20)]
    times = [0, 21600, 43200, 72000]
    found = cells(read(f"{name},t,y\n" + "".join(rows)))["t"]
    assert found == times + [time + added for time in times]


@pytest.mark.parametrize(
    ("times", "name", "expected"),
    [
        (["10.01.00", "10.02.00", "10.03.00"], "Zeit", [36060, 36120, 36180]),
        (["10.10.37", "10.20.37", "10.30.37"], "Time", [36637, 37237, 37837]),
        (["9.59.50", "10.00.05", "10.00.20"], "t", [35990, 36005, 36020]),
        (["10.01.26", "10.02.26", "11.02.26"], "Zeit", [(1, 10), (2, 10), (2, 11)]),
        (["01.14.26", "01.15.26", "02.01.26"], "t", [(1, 14), (1, 15), (2, 1)]),
    ],
)
def test_clock_times_with_dots_are_told_from_dates(times, name, expected, read):
    expected = [stamp(2026, *value) if isinstance(value, tuple) else value for value in expected]
    assert read(table(times, name=name)).table.columns[0].values.tolist() == expected
