"""Files big enough to be parsed in chunks give what small ones give."""

import hashlib

import numpy as np
import pytest

from curvefit_app import limits
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import Cancelled, watching

N = 30_000
RNG = np.random.default_rng(4)
X, Y = np.arange(N) / 8, RNG.normal(size=N) * 10.0 ** RNG.integers(-20, 20, N)
LINES = [f"{x!r},{y!r}" for x, y in zip(X.tolist(), Y.tolist(), strict=True)]


def joined(*parts):
    return "\n".join(line for part in parts for line in part) + "\n"


@pytest.mark.parametrize(
    ("delimiter", "decimal", "end", "encoding"),
    [
        (",", ".", "\n", "utf-8"),
        (";", ",", "\r\n", "cp1252"),
        ("\t", ",", "\r\n", "utf-16"),
        ("  ", ".", "\r", "utf-8-sig"),
    ],
)
def test_every_digit_survives(delimiter, decimal, end, encoding, read):
    lines = [*LINES[:20_000], "2500,OVRFLW", *LINES[20_001:]]
    text = joined(["Run of Monday", "", "t,µg"], lines, ["Total,12", "", "End,of,the,run"])
    data = text.replace(",", delimiter).replace(".", decimal).replace("\n", end).encode(encoding)

    reading = read(data)
    x, y = reading.table.columns
    assert (x.name, y.name, y.text_at(20_000)) == ("t", "µg", "OVRFLW")
    np.testing.assert_array_equal(x.values, X)
    np.testing.assert_array_equal(y.values, np.where(np.arange(N) == 20_000, np.nan, Y))
    assert (reading.used.first_line, reading.used.last_line) == (4, N + 3)
    assert reading.sha256 == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize("row", [0, 150, 9000, 20_000, N - 200, N - 1])
def test_one_word_among_plain_numbers(row, read, cells):
    y = ["OVRFLW" if i == row else i / 4 for i in range(N)]
    reading = read(joined(["x,y"], (f"{i},{cell}" for i, cell in enumerate(y))))
    assert cells(reading) == {"x": list(range(N)), "y": y}


def test_a_run_saved_in_parts_is_one_table(read, cells):
    lines = [
        ("\nPart,next\nx,y\n" if i % 9999 == 0 else "") + f"{i},{i / 4}" for i in range(29_998)
    ]
    assert cells(read(joined(lines)))["x"] == list(range(29_998))


@pytest.mark.parametrize("bad", ["NaN", "-", "1.2.3", "1e999", "1_0", "<0.5"])
def test_many_bad_cells_among_numbers(bad, read, cells):
    y = [bad if i % 40 == 7 else "−1.5" if i % 900 == 8 else i / 4 for i in range(N)]
    text = joined(["x,y"], (f"{i},{cell}" for i, cell in enumerate(y)))
    expected = [-1.5 if cell == "−1.5" else cell for cell in y]
    assert cells(read(text))["y"] == expected
    assert cells(read(text, first_line=12_002, last_line=25_001))["y"] == expected[12_000:25_000]


@pytest.mark.parametrize(("encoding", "cell"), [("utf-8", "−7.5"), ("cp1252", "–7.5")])
def test_the_first_sign_of_the_encoding_may_come_late(encoding, cell, read):
    reading = read(
        joined(["x,y"], LINES[:25_000], [f"3125,{cell}"], LINES[25_001:]).encode(encoding)
    )
    assert (reading.table.columns[1].values[25_000], reading.used.encoding) == (-7.5, encoding)


def test_plain_letters_are_utf_8_and_so_is_a_sign_after_megabytes(read):
    text = "Protein assay of the standards, in duplicate\nConcentration,Absorbance\n1,2\n2,3\n"
    assert read(text).used.encoding == "utf-8"
    assert read(text + "3.25,4.125\n" * 200_000 + "4,−7.5\n").table.columns[1].values[-1] == -7.5


@pytest.mark.parametrize("filler", ["\n", ",\n", "\0"])
def test_a_long_empty_tail(filler, read, cells):
    assert cells(read("x,y\n1,2\n2,5\n" + filler * 10**6)) == {"x": [1, 2], "y": [2, 5]}


def test_numbers_run_together_and_series_written_across(read, cells):
    y = [(-1) ** (i % 50 == 0) * (1 + i % 8 / 8) for i in range(15_000)]
    assert cells(read(joined(f"{i:11.4E}{v:11.4E}" for i, v in enumerate(y))))["Column 2"] == y
    wells = {f"W{w}": [w + i / 8 for i in range(150)] for w in range(384)}
    series = {"Time": list(range(150))} | wells
    assert cells(read(joined(",".join(map(str, [k, *v])) for k, v in series.items()))) == series


def test_lines_can_be_chosen_within_a_chunk(read):
    reading = read(joined(["x,y"], LINES), first_line=12_002, last_line=25_001)
    assert reading.table.names == ("x", "y")
    np.testing.assert_array_equal(reading.table.columns[1].values, Y[12_000:25_000])


def test_one_late_cell_settles_the_decimal_mark(read):
    lines = [f"{i}\t{1 + i % 9},{i % 1000:03}" for i in range(N)]
    assert read(joined(lines)).doubts
    reading = read(joined(lines[:20_000], ["20000\t2,5"], lines[20_000:]))
    assert not reading.doubts
    assert reading.table.columns[1].values[[1, -1]].tolist() == [2.001, 3.999]


def test_a_ruined_cell_deep_in_the_file_is_cited_by_its_line(read):
    (doubt,) = read(joined(["x,y"], LINES[:20_000], ["", "7,1.234.567"], LINES[20_000:])).doubts
    assert "1.234.567 on line 20003" in doubt.message


def test_progress_rises_and_cancel_stops_the_work(read):
    text, seen = joined(LINES * 3), []
    with watching(seen.append):
        read(text)
    fractions = [fraction for fraction in seen if fraction is not None]
    assert fractions == sorted(fractions) and fractions[0] < fractions[-1] == 1

    def cancel(fraction):
        if fraction:
            raise Cancelled

    with watching(cancel), pytest.raises(Cancelled):
        read(text)


def test_limits_are_named(read, tmp_path, monkeypatch):
    with pytest.raises(CurvefitError, match="2,000"):
        read(joined([",".join(["1.5"] * 2001)] * 3))
    monkeypatch.setattr(limits, "ROWS", 10_000)
    with pytest.raises(CurvefitError, match="10,000"):
        read(joined(LINES))
    monkeypatch.setattr(limits, "FILE_BYTES", 10**5)
    with pytest.raises(CurvefitError, match="GB"):
        read(joined(LINES))
