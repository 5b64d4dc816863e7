"""Every model's C compiles without a warning, and gives the fitted curve."""

import shutil
import subprocess

import numpy as np
import pytest

from curvefit_app.fitting.catalogue import BASES
from curvefit_app.fitting.formula.functions import FUNCTIONS
from curvefit_app.fitting.nonlinear import CURVES
from tests.support.compiled import compiled
from tests.support.fit_command import fit_json

pytestmark = pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
X = np.linspace(0.1, 0.9, 40)
Y = np.sin(5 * X) + 2


def exported(folder, columns, *options):
    """The library made from `--export`, and the JSON of the same fit."""
    data, source = folder / "data.csv", folder / "curve.c"
    header = ",".join('"' + name.replace('"', '""') + '"' for name in columns)
    rows = np.transpose(list(columns.values()))
    np.savetxt(data, rows, "%.17g", ",", header=header, comments="", encoding="utf-8")
    fits = fit_json(data, *options, "--export", source)
    return compiled(source), fits


def assert_reproduces(folder, x, y, *options):
    steps = f"--at={x.min()}:{x.max()}:{np.ptp(x) / 57}"
    call, (fit,) = exported(folder, {"x": x, "y": y}, *options, steps)
    found, wanted = [call("curve", at) for at in fit["lookup"]["x"]], fit["lookup"]["y"]
    assert found == pytest.approx(wanted, rel=0, abs=1e-10 * np.abs(wanted).max())


@pytest.mark.parametrize("kind", CURVES)
def test_named_curves(tmp_path, kind):
    assert_reproduces(tmp_path, *CURVES[kind].thumbnail(), "--model", kind)


@pytest.mark.parametrize("kind", BASES)
def test_bases(tmp_path, kind):
    assert_reproduces(tmp_path, X, Y, "--model", kind)


@pytest.mark.parametrize(
    ("shift", "options"),
    [
        (0, ["--degree", 0]),
        (1e6, ["--degree", 9]),
        (0, ["--model", "chebyshev", "--degree", 20]),
        (0, ["--model", "spline", "--knots", 25]),
        (0, ["--degree", 6, "--penalty", "lasso"]),
        (0, ["--formula", "a*(x < 0.5)/(x < 2) - b*(x >= 0.3) - x^-2 + pi"]),
        (0, ["--formula", "a*voigt(x - 0.5, 0, 0.1) + b*voigt(x - 0.3, 0.02, 0)"]),
    ],
)
def test_awkward_curves(tmp_path, shift, options):
    assert_reproduces(tmp_path, X + shift, Y, *options)


def test_every_function(tmp_path):
    arguments = {1: "x", 2: "x, 0.5", 3: "x, 0.2, 0.1"}
    calls = [
        f"{name}({'x + 1' if name == 'acosh' else arguments[len(row.slopes)]})"
        for name, row in FUNCTIONS.items()
        if name[0].isalpha() and name == row.name
    ]
    assert_reproduces(tmp_path, X, Y, "--formula", "a + " + " + ".join(calls))


def test_several_inputs_and_curves(tmp_path):
    columns = {"a": X, "b": Y, "p": 1 + 2 * X + 3 * Y, "q": X - Y}
    call, _ = exported(tmp_path, columns, "--x", "a", "--x", "b", "--y", "p", "--y", "q")
    assert [call("curve_1", 5, 7), call("curve_2", 5, 7)] == pytest.approx([32, -2])


@pytest.mark.parametrize(
    "name",
    [
        "a */ int broken; /* b",
        "a *\\\n/ int broken;",
        "a *??/\n/ int broken; ??/",
        "a **// /*/ \u202e int broken; \\",
    ],
)
def test_names_stay_in_their_comments(tmp_path, name):
    call, _ = exported(tmp_path, {name: X, f"{name}2": 2 * X}, "--x", 1, "--y", 2)
    assert call("curve", 4) == pytest.approx(8)
    assert "broken" in (tmp_path / "curve.c").read_text(encoding="utf-8")
    code = subprocess.check_output(["gcc", "-std=c99", "-E", tmp_path / "curve.c"], text=True)
    assert "broken" not in code
