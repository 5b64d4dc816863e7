import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.values.typed import decimal_of, number, numbers, optional_number, row_list


@pytest.mark.parametrize("usual", ".,")
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2.5", 2.5), ("2,5", 2.5), (" −3 ", -3), ("1e-3", 0.001), ("1,5E2", 150), ("0,125", 0.125),
        ("2.000", 2), ("1.234,5", 1234.5), ("1,234.5", 1234.5), ("1,234,567", 1234567), (".5", 0.5),
    ],
)  # fmt: skip
def test_either_mark_is_understood(text, value, usual):
    assert number(text, usual) == value


def test_the_one_doubtful_form_is_settled_by_the_file_or_refused():
    assert number("1,234", ",") == 1.234
    assert (decimal_of(["1,234", "2,5"]), decimal_of(["1,234", "2.5"], ",")) == (",", ".")
    with pytest.raises(CurvefitError, match=r"1\.234 or 1234"):
        number("1,234")


@pytest.mark.parametrize("text", ["", "abc", "nan", "inf", "1e999", "1_000", "1+1", "0x10", "5 mg"])
def test_what_is_not_a_number(text):
    with pytest.raises(CurvefitError, match="not a number"):
        number(text)


def test_an_empty_box_holds_nothing():
    assert (optional_number("  "), optional_number("0"), numbers(" ")) == (None, 0, ())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1 2;3", (1, 2, 3)), ("1, 2", (1, 2)), ("1,2,3", (1, 2, 3)), ("0.75,0.76", (0.75, 0.76)),
        ("0,75; 0,76", (0.75, 0.76)), ("0,75, 0,76", (0.75, 0.76)), ("1 , 2,", (1, 2)),
        ("1,2.5", (1, 2.5)), ("-1,-2", (-1, -2)), ("1,234; 2,5", (1.234, 2.5)),
    ],
)  # fmt: skip
def test_lists(text, values):
    assert numbers(text) == values


@pytest.mark.parametrize("text", ["100,200", "100,200,300", "0,75,0,76"])
def test_a_list_that_could_be_read_two_ways_is_refused(text):
    with pytest.raises(CurvefitError):
        numbers(text)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)), st.sampled_from(".,"))
def test_numbers_as_they_are_shown_come_back_exactly(values, usual):
    assert numbers("; ".join(map(repr, values)), usual) == tuple(values)


def test_row_lists():
    assert (row_list("3, 16 – 14;1 3", 20) + 1).tolist() == [1, 3, 14, 15, 16]
    assert not len(row_list("", 20))


@pytest.mark.parametrize("text", ["0", "21", "1-21", "a", "1-", "-1", "1.5", "9" * 5000])
def test_rows_that_do_not_exist(text):
    with pytest.raises(CurvefitError):
        row_list(text, 20)
