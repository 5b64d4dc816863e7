"""A method is refused by a file whose units or layout would change what its choices mean."""

import json

import pytest

from tests.support.fit_command import fit_json, refusal


def rows(count, start=1):
    return "".join(f"{x},{x / 10 + (-1) ** x / 1000}\n" for x in range(start, start + count))


@pytest.fixture
def method_on(tmp_path):
    """Saves a method on one text, and gives the command's words that apply it to another."""

    def words(first, second, *options):
        method, a, b = (tmp_path / name for name in ("m.curvefit-method", "a.csv", "b.csv"))
        a.write_text(first, "utf-8")
        b.write_text(second, "utf-8")
        own = fit_json(a, *options, "--save-method", method)
        assert fit_json(a, "--method", method) == own
        return b, "--method", method

    return words


def as_version_1(method, x, y, **reading):
    fields = {"reading": reading, "settings": {"x": [x], "y": [y]}}
    method.write_text(json.dumps({"format": "curvefit-method", "version": 1, **fields}))


UNIT_ROW, IN_NAME, Y_UNIT = "conc,abs\n{},AU\n", "conc ({}),abs\n", "conc,abs\nmin,{}\n"


@pytest.mark.parametrize(
    "headers", [(UNIT_ROW,) * 2, (IN_NAME,) * 2, (UNIT_ROW, IN_NAME), (Y_UNIT,) * 2]
)
@pytest.mark.parametrize("units", [("mg/L", "g/L"), ("mg/L", "µg/L"), ("nM", "nm"), ("mV", "MV")])
def test_other_units_are_refused_by_name(method_on, headers, units):
    texts = (header.format(unit) + rows(8) for header, unit in zip(headers, units, strict=True))
    said = refusal(*method_on(*texts, "--range", ":6"))
    assert all(f" {unit}" in said or f"({unit})" in said for unit in units)


@pytest.mark.parametrize("header", [UNIT_ROW.format("ug/l"), "Conc (µg/L),abs (AU)\n"])
def test_another_spelling_of_the_unit_is_accepted(method_on, header):
    words = method_on(UNIT_ROW.format("µg/L") + rows(8), header + rows(9), "--range", ":6")
    assert fit_json(*words)[0]["n"] == 6


def test_a_range_in_minutes_is_not_applied_to_clock_times(method_on):
    times = "".join(f"10:0{i}:00,{i * i}\n" for i in range(8))
    assert "times" in refusal(*method_on("t,y\n" + rows(8), "t,y\n" + times, "--range", ":6"))


@pytest.mark.parametrize("options", [(), ("--x", "1", "--y", "2"), ("--y", "Column 2")])
def test_unnamed_columns_need_the_same_layout(method_on, options):
    counted = "".join(f"{i},{line}\n" for i, line in enumerate(rows(6, 3).split(), 1))
    words = method_on(rows(6), counted, *options)
    assert all(count in refusal(*words) for count in ("2 columns", "3 columns"))
    as_version_1(words[-1], "Column 1", "Column 2")
    assert "3 columns" in refusal(*words)
    assert fit_json(*method_on(rows(6), rows(9), *options))[0]["n"] == 9


def test_a_repeated_name_needs_the_same_layout(method_on):
    three, four = (rows(6).replace("\n", more) for more in (",1\n", ",1,2\n"))
    words = method_on("x,A,A\n" + three, "x,A,A,A\n" + four, "--y", "A (2)")
    assert "4 columns" in refusal(*words)


@pytest.mark.parametrize(("preamble", "count"), [("", 12), ("", 4), ("Run 7\nBy AB\n\n", 12)])
def test_lines_at_the_tables_edges_move_with_them(method_on, preamble, count):
    texts = "conc,abs\n" + rows(6), f"{preamble}conc,abs\n" + rows(count)
    assert fit_json(*method_on(*texts, "--first-line", 2, "--last-line", 7))[0]["n"] == count


def test_a_version_1_last_line_does_not_cut_a_longer_file(method_on):
    words = method_on("conc,abs\n" + rows(6), "conc,abs\n" + rows(12))
    as_version_1(words[-1], "conc", "abs", first_line=2, last_line=7)
    assert fit_json(*words)[0]["n"] == 12
    assert fit_json(*words, "--last-line", 5)[0]["n"] == 4


def test_a_line_that_cut_rows_off_serves_only_tables_of_that_length(method_on):
    first = "conc,abs\n" + rows(8)
    assert fit_json(*method_on(first, "conc,abs\n" + rows(8, 3), "--last-line", 7))[0]["n"] == 6
    said = refusal(*method_on(first, "conc,abs\n" + rows(12), "--last-line", 7))
    assert "2–9" in said and "2–13" in said
    assert "first line" in refusal(*method_on("Run 7\n\n" + first, first, "--first-line", 5))
