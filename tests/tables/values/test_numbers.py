"""Number formats: what is read, and what is put in doubt."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.values.cells import format_value, parse_number


def table(values, delimiter="\t", x=None):
    x = x or range(1, len(values) + 1)
    quoted = [f'"{v}"' if delimiter in v else v for v in values]
    return f"x{delimiter}y\n" + "".join(
        f"{a}{delimiter}{b}\n" for a, b in zip(x, quoted, strict=True)
    )


@pytest.mark.parametrize(
    ("values", "delimiter", "expected"),
    [
        (["−1.5", "1D3", "+2.5e-3", ".5", "5."], ",", [-1.5, 1000, 0.0025, 0.5, 5]),
        (["(1.5)", "2.5-", "１２．５", "1.2×10^3"], ",", [-1.5, -2.5, 12.5, 1200]),
        (["1,234.5", "2,000", "12"], ",", [1234.5, 2000, 12]),
        (["850", "1,234", "12,000"], ",", [850, 1234, 12000]),
        (["1,234,567", "2,000", "12,34,567"], "\t", [1234567, 2000, 1234567]),
        (["1.234,5", "2.000", "12"], ";", [1234.5, 2000, 12]),
        (["1 234,5", "2\u00a0000", "3\u202f000,25"], ";", [1234.5, 2000, 3000.25]),
        (["1'234.5", "2’000"], ";", [1234.5, 2000]),
        (["1.234", "2.345"], ";", [1.234, 2.345]),
        (["1,234", "2,345"], ";", [1.234, 2.345]),
        (["1.234", "2.345"], "\t", [1.234, 2.345]),
        (["1,234", "0,345"], "\t", [1.234, 0.345]),
        (["1,234", "2,5"], "\t", [1.234, 2.5]),
        (["1,234", "1234,567"], "\t", [1.234, 1234.567]),
        (["1,234E+00", "2,345E+01"], "\t", [1.234, 23.45]),
        (["12.345", "123.456", "1.234.567"], ";", [12345, 123456, 1234567]),
        (["0.5", "0,75", "1.25"], "\t", [0.5, 0.75, 1.25]),
        (["1", "inf", "NaN", "-Infinity", "1e999"], ",", [1, "inf", "NaN", "-Infinity", "1e999"]),
        (
            ["1", "<0.5", "2 mg", "1_0", "10²", "3", "4", "5"],
            ",",
            [1, "<0.5", "2 mg", "1_0", "10²", 3, 4, 5],
        ),
        (
            ["0.1234567890123456789", "9007199254740993"],
            ",",
            [0.12345678901234568, 9007199254740992],
        ),
    ],
)
def test_spellings(values, delimiter, expected, read, cells):
    reading = read(table(values, delimiter))
    assert cells(reading)["y"] == expected
    assert not reading.doubts


@pytest.mark.parametrize(
    ("values", "label"),
    [(["5%", "7.5 %"], "y (%)"), (["5 mg/L", "7.5 mg/L"], "y (mg/L)"), (["$5", "$7.50"], "y ($)")],
)
def test_a_unit_in_every_cell_joins_the_label(values, label, read, cells):
    assert cells(read(table(values)))[label] == [5, 7.5]


def test_labels_that_begin_with_a_digit_stay_text(read):
    assert read(table(["1A", "1B", "2A"])).table.columns[1].kind == "text"


def test_another_column_settles_the_mark(read, cells):
    assert cells(read(table(["1,234", "2,345"], x=["0,5", "1"])))["y"] == [1.234, 2.345]
    assert cells(read(table(["1,234", "2,345"], x=["0.5", "1"])))["y"] == [1234, 2345]


@pytest.mark.parametrize(
    ("values", "delimiter", "line", "readings"),
    [
        (["1,234", "2,345"], "\t", "1,234 on line 2", [1.234, 1234]),
        (["1,234", "2,345"], ",", "1,234 on line 2", [1.234, 1234]),
        (["850", "1.200", "2.345"], ";", "1.200 on line 3", [850, 850]),
        (["0.512", "1,234", "1.5"], "\t", "1,234 on line 3", [0.512]),
    ],
)
def test_two_honest_readings_are_a_doubt(values, delimiter, line, readings, read, cells):
    text = table(values, delimiter)
    reading = read(text)
    (doubt,) = reading.doubts
    assert doubt.columns == ("y",)
    assert line in doubt.message and "--decimal" in doubt.message
    assert cells(reading)["y"] == values
    assert reading.used.decimal is None
    settled = [read(text, decimal=choice.options.decimal) for choice in doubt.choices]
    assert [cells(one)["y"][0] for one in settled] == readings
    assert not any(one.doubts for one in settled)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["50.026.184", "5.002.491", "50.022.881"], "ruined"),
        (["0.987654", "1.002.491", "1.022.881"], "ruined"),
        (["50.026.184", "50.024.911", "50.022.881"], "ruined"),
        (["5 mM", "1 mM", "500 µM"], "mixes units"),
    ],
)
def test_spoilt_columns_keep_their_text(values, cause, read, cells):
    reading = read(table(values, ";", x=["0", "0,2", "0,4"]))
    (doubt,) = reading.doubts
    assert cause in doubt.message
    assert cells(reading) == {"x": [0, 0.2, 0.4], "y": values}


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,5,1,25\n1,2,5\n1,5,3,75\n",
        "x,y\n1,950.5\n2,1,900.5\n3,2,850.5\n",
        "mass\n1,5\n2,7\n2,9\n",
    ],
)
def test_commas_that_may_be_inside_numbers_are_a_doubt(text, read):
    (doubt,) = read(text).doubts
    assert "--delimiter" in doubt.message
    assert not read(text, delimiter=",").doubts


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        (" 0,5 ", ".", 0.5),
        ("0,500", ".", 0.5),
        ("1,234", ".", 1234),
        ("1,234", ",", 1.234),
        ("2.000", ".", 2),
        ("−1e-3", ",", -0.001),
        *((bad, ".", None) for bad in ("", "nan", "inf", "1e999", "5 mg", "1,2,3", "--1", "1 2")),
    ],
)
def test_typed_numbers(text, decimal, expected):
    assert parse_number(text, decimal) == expected


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_formatted_number_reads_back(value):
    assert parse_number(format_value(value, "number")) == value


@given(
    st.lists(
        st.from_regex(r"[-+]?[0-9]{1,20}\.[0-9]{4,25}(e-?[0-9]{1,2})?", fullmatch=True),
        min_size=1,
        max_size=4,
    )
)
def test_long_numbers_round_as_python_rounds_them(texts):
    reading = read_text(table(texts), ReadOptions(first_line=2, last_line=len(texts) + 1))
    assert reading.table.columns[1].values.tolist() == list(map(float, texts))
