"""JCAMP-DX spectra, against the worked example of the 1988 protocol and a packer of our own."""

from itertools import groupby, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions


def spectrum(data, count, form="XYDATA=(X++(Y..Y))", more=""):
    return (
        "##TITLE=film\n##JCAMP-DX=4.24\n##XUNITS=1/CM\n##YUNITS=ABSORBANCE\n##FIRSTX=1\n"
        f"##LASTX={count}\n##NPOINTS={count}\n{more}##{form}\n{data}\n##END=\n"
    )


@pytest.mark.parametrize(
    "data",
    [
        "1 1 2 3 3 2 1 0 -1 -2 -3",
        "1+1+2+3+3+2+1+0-1-2-3",
        "1ABCCBA@abc",
        "1AJJ%jjjjjj",
        "1AJT%jX",
        "1AJJ% $$ a comment\n4Cjjj\n7@jU\n10c",
        "1AJCT\n5 2 1 0E+00 -1.0E+00 -2 -3",
    ],
)
def test_every_packing_gives_the_same_points(data, read, cells):
    assert cells(read(spectrum(data, 10, more="##YFACTOR=0.1\n"))) == {
        "1/CM": list(range(1, 11)),
        "ABSORBANCE": [0.1, 0.2, 0.3, 0.3, 0.2, 0.1, 0, -0.1, -0.2, -0.3],
    }


def lettered(number, positive, negative):
    digits = str(abs(number))
    return (negative if number < 0 else positive)[int(digits[0])] + digits[1:]


@given(y=st.lists(st.sampled_from([0, 5, 10, -37, 123456]), min_size=6, max_size=40))
def test_differences_and_repeats_read_back(y, read, cells):
    lines = []
    for start in range(0, len(y), 7):
        part = y[start : start + 8]
        line = f"{start + 1}" + lettered(part[0], "@ABCDEFGHI", " abcdefghi")
        for step, run in groupby(b - a for a, b in pairwise(part)):
            line += lettered(step, "%JKLMNOPQR", " jklmnopqr")
            line += " STUVWXYZ"[count] if (count := len(list(run))) > 1 else ""
        lines.append(line)
    assert cells(read(spectrum("\n".join(lines), len(y))))["ABSORBANCE"] == y


def test_pairs_are_scaled_and_each_block_is_a_table(read, cells):
    block = spectrum("1,2; 2,4\n3,? 4,8", 4, "XYPOINTS=(XY..XY)", "##XFACTOR=10\n")
    reading = read(block + spectrum("1ABC", 3))
    assert cells(reading) == {"1/CM": [10, 20, 30, 40], "ABSORBANCE": [2, 4, "?", 8]}
    assert reading.tables[1].startswith("film: 3 rows")


PAGES = """##TITLE= decay
##NTUPLES= NMR FID
##VAR_NAME= TIME, REAL,
    IMAG, PAGE NUMBER
##SYMBOL= X, R, I, N
##VAR_DIM= 4, 4, 4, 2
##UNITS= s, mV, mV,
##FIRST= 0, 16, 1.5, 1
##LAST= 0.75, 2, 3, 2
##FACTOR= 0.25, 2, 0.5, 1
##PAGE= N=1
##DATA TABLE= (X++(R..R)), XYDATA
0Hmkj
##PAGE= N=2
##DATA TABLE= (XI..XI), XYPOINTS
0,3 1,4 2,5 3,6
##END NTUPLES= NMR FID
##END=
"""


@pytest.mark.parametrize(
    ("page", "name", "expected"), [(1, "REAL", [16, 8, 4, 2]), (2, "IMAG", [1.5, 2, 2.5, 3])]
)
def test_each_page_has_the_factors_of_its_own_variables(page, name, expected):
    x, y = read_text(PAGES, ReadOptions(table=page)).table.columns
    assert (x.values.tolist(), y.values.tolist()) == ([0, 0.25, 0.5, 0.75], expected)
    assert y.name.startswith(name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (spectrum("1ABC", 4), "3 points"),
        (spectrum("1AJ\n2CJ", 3), "does not continue"),
        (spectrum("1As999999999", 3), "more points"),
        (spectrum("1A&B", 3), "not numbers"),
        (PAGES.replace("X, R, I", "X, Y, Z"), "SYMBOL"),
    ],
)
def test_a_spectrum_that_cannot_be_trusted_is_refused(text, cause, read):
    with pytest.raises(CurvefitError, match=cause):
        read(text)
