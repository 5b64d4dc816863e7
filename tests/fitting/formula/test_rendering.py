"""Each style, read back by the program that it is meant for, gives the formula's own values."""

import csv
import shutil
import subprocess

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.mathtext import MathTextParser

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.formula import evaluate, parse, render, substitute
from curvefit_app.fitting.formula.functions import FUNCTIONS

VALUES = {"x": 0.37, "a": 1.9}
CALLS = [
    f"{row.name}({', '.join(['a' if name == 'acosh' else 'x', 'a', '-x'][: len(row.slopes)])})"
    for name, row in FUNCTIONS.items()
    if name == row.name and name[0].isalpha()
]
TRAPS = [
    *["-x^2", "(-x)^2", "-a^x", "a^x^a", "(a^x)^a", "a^-x", "x^-2", "(-2)^2*x", "2^-3*a", "1/x"],
    *["a/(x*a)", "a/x/a", "a/(x/a)", "a - (x - a)", "-(a + x)", "a*-x", "a/-x", "(x - x)^(a - a)"],
    *["1e-30*x", "1.5e22/a", "(1e22)^x", "pi*x", "-(x < a) + (x >= a)", "a/(x < a)", "cbrt(-x)"],
    *["floor(-x)", "ceil(-x)", "1/T2(x)", "T2(a - x)^2", "1/sign(-x)", "2^min(x, a)", "1/expm1(x)"],
]

formulas = st.recursive(
    st.sampled_from(["x", "a", "2", "3", "0.5", "1", "pi", "1.25e-7"]),
    lambda parts: (
        st.builds("({}{}{})".format, parts, st.sampled_from([*"+-*/^<"]), parts)
        | st.builds("{}({})".format, st.sampled_from(["-", "sin", "abs", "atan", "T2"]), parts)
        | st.builds("max({},{})".format, parts, parts)
    ),
    max_leaves=8,
)


def in_python(tree, values):
    return eval(render(tree, "python"), vars(np) | values)


@settings(max_examples=300)
@given(formulas | st.sampled_from(TRAPS))
def test_text_reads_back(text):
    tree = parse(text)
    again = evaluate(parse(render(tree, "text")), VALUES)
    np.testing.assert_allclose(again, evaluate(tree, VALUES), rtol=1e-14)


@settings(max_examples=300)
@given(formulas)
def test_python_reads_back(text):
    tree = parse(text)
    with np.errstate(all="ignore"):
        try:
            theirs = in_python(tree, {k: np.float64(v) for k, v in VALUES.items()})
        except ArithmeticError:  # Python's own floats refuse 1/0
            return
    if np.isfinite(ours := evaluate(tree, VALUES)) and np.isrealobj(theirs):
        assert theirs == pytest.approx(ours, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("text", CALLS + TRAPS)
def test_every_function_in_text_python_and_latex(text):
    tree = parse(text)
    expected = pytest.approx(float(evaluate(tree, VALUES)), rel=1e-9)
    assert evaluate(parse(render(tree, "text")), VALUES) == expected
    assert in_python(tree, VALUES) == expected
    assert in_python(tree, {name: np.full(2, value) for name, value in VALUES.items()}) == expected
    latex = render(tree, "latex")
    assert MathTextParser("path").parse(f"${latex}$").width > 0


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_spreadsheet_reads_back(tmp_path):
    trees = {text: parse(text) for text in CALLS + TRAPS if "voigt" not in text}
    book = openpyxl.Workbook()
    book.active.append(list(VALUES.values()))
    for tree in trees.values():
        book.active.append(["=" + render(tree, "excel", {"x": "A1", "a": "B1"})])
    book.save(tmp_path / "book.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "csv", "book.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    _, *rows = csv.reader((tmp_path / "book.csv").read_text().splitlines())
    for (text, tree), row in zip(trees.items(), rows, strict=True):
        assert float(row[0]) == pytest.approx(evaluate(tree, VALUES), rel=1e-9), text


def test_excel_has_no_voigt_profile():
    with pytest.raises(CurvefitError):
        render(parse("voigt(x, 1, 1)"), "excel")


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a*exp(-x/tau)", r"a \cdot \exp\left(-\frac{x}{\tau}\right)"),
        ("(x + b1)^2", r"\left(x + b_{1}\right)^{2}"),
        ("2.5e-7*sqrt(x)", r"2.5 \times 10^{-7} \cdot \sqrt{x}"),
    ],
)
def test_latex(text, latex):
    assert render(parse(text), "latex") == latex


@pytest.mark.parametrize("label", ["OD 450", "a]b", "2θ", "50% {x}_$", "exp", "class"])
def test_a_column_name_stays_a_name(label):
    tree = parse("2*x")
    assert evaluate(parse(render(tree, "text", {"x": label}), [label]), {label: 4}) == 8
    assert render(tree, "python", {"x": label}).removeprefix("2.0*").isidentifier()
    assert not set(render(tree, "latex", {"x": label}).replace(r"\%", "")) & {"%"}


def test_a_term_whose_factor_cancels_is_dropped():
    tree = substitute(parse("a*x + (1 - a)*exp(x)"), {"a": 1})
    assert tree == parse("x")
