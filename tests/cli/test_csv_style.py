import csv
import re

import pytest

from curvefit_app.cli import main
from tests.support.batch import method_file
from tests.support.fit_command import fit


@pytest.fixture
def data(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n0,1.5\n1,4\n2,6.5\n3,9\n")
    return tmp_path / "a.csv"


def first_row(path, delimiter):
    return next(csv.DictReader(path.read_text("utf-8-sig").splitlines(), delimiter=delimiter))


@pytest.mark.parametrize(
    ("style", "delimiter", "decimal"),
    [
        ("comma", ",", "."),
        ("semicolon", ";", ","),
        ("semicolon-point", ";", "."),
        ("tab", "\t", "."),
    ],
)
def test_a_fit_writes_the_style_that_is_asked_for(data, style, delimiter, decimal):
    out = data.with_name("out.csv")
    assert fit(data, "--export", out, "--csv-style", style)[0] == 0
    assert re.match(rf"1[{decimal}](5|49999)", first_row(out, delimiter)["Value"])


def test_a_batch_overrules_its_methods_style(data, tmp_path):
    data.write_text(data.read_text().replace("x,y", "conc,abs"))
    words = "batch", method_file(tmp_path), data, "--out", tmp_path / "out"
    assert main([*map(str, words), "--csv-style", "semicolon"]) == 0
    assert re.match("2,(5|49999)", first_row(tmp_path / "out/summary.csv", ";")["b1"])
