"""Files of many chunks, with one odd line in the middle."""

import hashlib

import numpy as np
import pytest

N = 300_000
X, Y = np.arange(N) / 8, np.random.default_rng(5).normal(size=N)
LINES = [f"{x!r},{y!r}" for x, y in zip(X.tolist(), Y.tolist(), strict=True)]


@pytest.mark.parametrize(
    ("heading", "german", "end"),
    [("x,y", False, "\n"), ('A 5" disc\n\nx,y µg', True, "\r\n"), ("Old\rMac\nx,y", False, "\n")],
)
def test_every_row_and_digit_survives(heading, german, end, read):
    text = "\n".join([heading, *LINES, ""]).replace("\n", end)
    data = (text.replace(",", ";").replace(".", ",") if german else text).encode("cp1252")
    reading = read(data)
    np.testing.assert_array_equal([column.values for column in reading.table.columns], [X, Y])
    assert reading.used.last_line == len(text.splitlines())
    assert reading.sha256 == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize(
    ("line", "y"),
    [("7,", np.nan), ("7", np.nan), ("7,inf", np.nan), ("7,True", np.nan), ("7,1\x002", 12)],
)
def test_an_odd_cell_is_read_as_in_a_small_file(line, y, read):
    table = read("\n".join(["x,y", *LINES[:200_000], line, *LINES[200_000:], ""])).table
    np.testing.assert_array_equal(table.columns[1].values, np.insert(Y, 200_000, y))


def test_blank_lines_at_the_end_cost_no_row(read):
    table = read("\n".join(["x,y", *LINES, "", "", ""])).table
    np.testing.assert_array_equal(table.columns[1].values, Y)
