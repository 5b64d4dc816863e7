"""The copied formulas and the workbook's live cell give the curve's own values."""

import shutil
import subprocess

import numpy as np
import openpyxl
import pytest

from curvefit_app.analysis.examples import open_example
from curvefit_app.analysis.outcome import analyse
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import MODELS
from curvefit_app.presentation.equations.formulas import column_letters, equation_as
from curvefit_app.project.loading.opening import analysis_of as project_of_reading
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions
from tests.support import nonlinear
from tests.support.exports import analysis_of, exported, line, with_groups, workbook_of

X = np.linspace(0.5, 10, 40)
RISE = 0.3 + 4 / (1 + (4 / X) ** 2.5)
PEAK = 1 + 3 / (1 + (X - 5) ** 2) + 2 * np.exp(-((X - 5) ** 2) / 2)
SHAPES = {
    "exponential": 2 * np.exp(0.2 * X),
    "decay": 1 + 5 * np.exp(-X / 3),
    "double-decay": 1 + 5 * np.exp(-X / 4) + 8 * np.exp(-X / 0.6),
    "plateau": 5 - 4 * np.exp(-X / 3),
    "michaelis-menten": 5 * X / (2 + X),
    "sine": 1 + np.sin(2 * X),
    "damped-sine": 1 + np.sin(2 * X) * np.exp(-X / 5),
} | dict.fromkeys(("gaussian", "lorentzian", "voigt", "pseudo-voigt"), PEAK)
OPTIONS = {
    "polynomial": {"degree": 9},
    "chebyshev": {"degree": 12},
    "terms": {"terms": "log(x); sqrt(x); -x^2; abs(x - 3); (x > 5); log10(x)*erf(x/4)"},
    "formula": {"formula": "a - b*exp(-x^2/c^2) + d*tanh(x)"},
}


def curve(kind, x=X):
    y = SHAPES.get(kind, RISE) + np.random.default_rng(0).normal(0, 0.005, len(x))
    return analysis_of({"x": x, "y": y}).with_model(kind=kind, options=OPTIONS.get(kind, {}))


def dated():
    text = "t,y\n" + "".join(f"2026-03-{d:02} 10:30,{d + np.cos(d):.3f}\n" for d in range(1, 20))
    analysis = project_of_reading(read_text(text), "", ReadOptions())
    return analysis.with_options(degree=2).with_settings(time_unit="h")


CASES = {kind: lambda kind=kind: curve(kind) for kind in MODELS} | {
    "timestamps": lambda: curve("polynomial", 1.7e9 + X).with_options(degree=4),
    "negative x": lambda: curve("polynomial", -X).with_options(degree=3),
    "lasso": lambda: curve("polynomial").with_penalty(kind="lasso", strength=0.1),
    "two inputs": lambda: open_example("two_inputs"),
    "dates": dated,
}
NOT_IN_EXCEL = {"voigt"}
IN_EXCEL = [name for name in CASES if name not in NOT_IN_EXCEL]


def somewhere(fit, fractions):
    return tuple(low + (high - low) * np.array(fractions) for low, high in fit.domain.ranges)


def like(values, fit):
    return pytest.approx(values, abs=1e-9 * np.ptp(fit.y), rel=0)


@pytest.mark.parametrize("name", CASES)
def test_python_formula(name):
    outcome = analyse(CASES[name]())
    ((_, fit),) = outcome.fitted
    x = somewhere(fit, np.linspace(0, 1, 11))
    known = vars(np) | dict(zip(fit.domain.names, x, strict=True))
    assert eval(equation_as(outcome, "python"), known) == like(fit.values(x), fit)


FRACTIONS = (0, 0.37, 1)


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """One workbook with every case's Calculator sheet and copied formula, and no stored values."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    book, folder = openpyxl.Workbook(), tmp_path_factory.mktemp("calc")
    for name in IN_EXCEL:
        analysis = CASES[name]()
        outcome, page = analyse(analysis), book.create_sheet(name)
        for row in workbook_of(exported(analysis, "workbook"))["Calculator"].values:
            page.append(row)
        points = np.array(somewhere(outcome.fitted[0][1], FRACTIONS)).T.tolist()
        for i, x in enumerate(points[1], 1):
            page.cell(2, i, x)
        for i, point in enumerate(points):
            copied = book.create_sheet(f"{name} {i}")
            copied.append(["x"])
            copied.append([*point, equation_as(outcome, "excel")])
    book["dates"]["A3"] = np.datetime64("2026-03-05T12:00:00").item()
    book["negative x"]["A2"] = 1
    book.save(folder / "typed.xlsx")
    (folder / "whole.xlsx").write_bytes(exported(line("=1+1"), "workbook"))
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "out", "typed.xlsx", "whole.xlsx"]
    subprocess.run(["soffice", profile, *convert], cwd=folder, check=True, timeout=170)
    return [
        workbook_of((folder / "out" / name).read_bytes(), data_only=True)
        for name in ("typed.xlsx", "whole.xlsx")
    ]


@pytest.mark.parametrize("name", IN_EXCEL)
def test_libreoffice_gives_the_curve(name, recalculated):
    ((_, fit),) = analyse(CASES[name]()).fitted
    book, column = recalculated[0], len(fit.domain.x) + 1
    x = somewhere(fit, FRACTIONS)
    copied = [book[f"{name} {i}"].cell(2, column).value for i in range(len(FRACTIONS))]
    # openpyxl writes an x with 16 digits, so the curve is taken there.
    x = tuple(np.array([float(f"{v:.16g}") for v in values]) for values in x)
    assert copied == like(fit.values(x), fit)
    outside = name == "negative x"
    expected = fit.values((np.ones(1),))[0] if outside else fit.values(x)[1]
    assert book[name].cell(2, column).value == like(expected, fit)
    assert book[name].cell(2, column + 1).value == ("extrapolated" if outside else "in range")


def test_a_date_can_be_typed_as_one(recalculated):
    ((_, fit),) = analyse(dated()).fitted
    hours = np.array([4 * 24 + 1.5])
    assert recalculated[0]["dates"]["B3"].value == like(fit.values((hours,))[0], fit)


def test_libreoffice_opens_the_whole_workbook(recalculated):
    x, y = (column.values for column in line().table.columns)
    calculator = recalculated[1]["Calculator"]
    assert calculator["A1"].value == recalculated[1]["Coefficients"]["B3"].value[1:-1] == "=1+1"
    assert [row[2] for row in recalculated[1]["Fitted values"].values][1:] == pytest.approx(y)
    assert calculator["B2"].value == pytest.approx(np.polyval(np.polyfit(x, y, 1), 6.5))


@pytest.mark.parametrize("name", NOT_IN_EXCEL)
def test_a_curve_that_excel_lacks_is_refused_but_keeps_its_workbook(name):
    analysis = CASES[name]()
    with pytest.raises(CurvefitError, match="Excel"):
        equation_as(analyse(analysis), "excel")
    assert workbook_of(exported(analysis, "workbook"))["Calculator"]["B2"].data_type == "s"


def test_excel_formula_with_a_decimal_comma():
    analysis = analysis_of({"x": [1, 2, 3], "y": [3.75, 3.75, 4.5]})
    analysis = analysis.with_model(kind="terms", options={"terms": "max(x, 2.5)"})
    assert equation_as(analyse(analysis), "excel", ",") == "=1,5*MAX(A2;2,5)"


def test_latex_escapes_names():
    outcome = analyse(analysis_of({"R&D $": [1, 2, 3], "a_b": [3, 5, 7]}))
    assert equation_as(outcome, "latex") == r"\text{a\_b} = 1 + 2 \cdot \text{R\&D \$}"


def test_a_name_cannot_add_a_line_of_python():
    outcome = analyse(with_groups(line(), ["a\nraise", "b"]))
    lines = equation_as(outcome, "python").splitlines()
    assert [text.partition("  # ")[2] for text in lines] == ["a raise", "b"]


def test_column_letters():
    wanted = list(map(openpyxl.utils.get_column_letter, range(1, 2001)))
    assert list(map(column_letters, range(2000))) == wanted


def test_a_copied_equation_does_not_pass_off_what_is_not_determined():
    """Only the product a·b is determined. Python must still give the curve, so it says so."""
    x = np.arange(1.0, 9)
    outcome = analyse(nonlinear.analysis_of("a*b*x + c", x, 3 * x + 1 + 0.01 * np.sin(9 * x)))
    assert "a·b·" in equation_as(outcome, "text")
    for style in ("text", "latex", "python"):
        assert "determined" in equation_as(outcome, style)
