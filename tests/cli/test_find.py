"""--find and --derive, from the command to exports, saved files and batches."""

import re

import numpy as np
import pytest

from curvefit_app.cli import main
from tests.support.batch import rows_in
from tests.support.fit_command import fit, fit_json, refusal

ASKED = "--find", "area:0:2", "--find", "crossing", "--derive", "twice=2*slope"


@pytest.fixture
def lines(tmp_path):
    """y = 1 + 2x and z = 7 − x, which cross at x = 2."""
    x = np.arange(8.0)
    rows = np.column_stack([x, 1 + 2 * x + 1e-6 * np.sin(9 * x), 7 - x + 1e-6 * np.cos(5 * x)])
    np.savetxt(path := tmp_path / "lines.csv", rows, delimiter=",", header="x,y,z", comments="")
    return path, "--x", "x", "--y", "y", "--y", "z"


def values(entry):
    return {each["name"]: each["value"] for each in entry["found"]}


def test_they_are_exported_saved_and_given_for_a_batch(lines, tmp_path):
    project, method, table = (tmp_path / n for n in ("a.curvefit", "m.json", "a-found.csv"))
    files = "--save", project, "--save-method", method, "--export", table
    pictures = "--export", tmp_path / "a.svg", "--export", tmp_path / "a.xlsx"
    first, second = fit_json(*lines, *ASKED, *files, *pictures)
    assert values(first) == pytest.approx({"area": 6, "twice": 4}, rel=1e-5)
    assert values(second) == pytest.approx({"area": 12, "crossing": 2, "twice": -2}, rel=1e-5)
    assert [each["name"] for each in second["derived"]] == ["twice"]
    assert fit_json(project)[1]["found"] == second["found"]
    assert "crossing with y" in table.read_text("utf-8")
    main(["batch", str(method), str(lines[0]), "--out", str(tmp_path / "out")])
    row = rows_in(tmp_path / "out" / "summary.csv")[1]
    assert float(row["crossing with y"]) == pytest.approx(2, rel=1e-5)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("--find", "peak"), "area:LO:HI"),
        (("--find", "area:1"), "takes LO and HI"),
        (("--find", "slope:q"), "not a number"),
        (("--derive", "b1/b0"), "needs a name"),
        (("--derive", "r=b1/"), "at the end"),
    ],
)
def test_a_request_that_cannot_be_read(lines, words, said):
    status, _, error = fit(*lines, *words)
    assert status == 2
    assert said in error


def test_a_name_that_the_fit_lacks(lines):
    assert "no Km" in refusal(*lines, "--derive", "r=b1/Km")


@pytest.mark.parametrize("name", ["b0", "slope"])
def test_a_name_that_the_fit_has_already(lines, name):
    assert "another name" in refusal(*lines, "--derive", f"{name}=2")


def test_own_values_are_written_in_the_figure(lines, tmp_path):
    fit(*lines, "--derive", "zero=-intercept/slope", "--export", path := tmp_path / "a.svg")
    written = re.search(r"z: zero = ([\d.]+) ± ", path.read_text("utf-8"))
    assert float(written[1]) == pytest.approx(7)
