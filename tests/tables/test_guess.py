"""The default x and y."""

import pytest

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.guess import guess_axes
from curvefit_app.tables.read import read_text
from curvefit_app.tables.table import Table


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("g,k,a,b,c\nA,1,1,2,3\nB,1,2,3,4", ("a", "b")),
        ("No.,a,b\n1,5,2\n2,6,4", ("a", "b")),
        ("No.,a\n1,5\n2,6", ("No.", "a")),
        ("day,a,b\n1,5,2\n2,6,4", ("day", "a")),
        ("NO,a,b\n0.5,5,2\n2.5,6,4", ("NO", "a")),
        ("a,b\n1,5\n1,6", ("a", "b")),
        ("a,b\n1,5\n2,5", ("a", "b")),
        ("a,b\n1,5", ("a", "b")),
        ("g,empty,y\nA,,5\nB,,6", (None, "y")),
        ("a\tb\tc\n1\t1,234\t5\n2\t2,345\t7", ("a", "b")),
    ],
)
def test_default_axes(text, expected):
    assert guess_axes(read_text(text).table) == expected


def test_no_numbers_is_an_error():
    words = read_text("g,y\nA,1\nB,2").table.columns[0]
    with pytest.raises(CurvefitError, match="No column holds numbers"):
        guess_axes(Table((words,)))
