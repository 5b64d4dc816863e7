"""CSV, JSON and xlsx, read back by other programs' readers and checked against statsmodels."""

import gc
import io
import itertools
import json
import tempfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from curvefit_app.analysis.curves import CurveData
from curvefit_app.analysis.outcome import analyse
from curvefit_app.export import workbook
from curvefit_app.export.csv_file import as_text, write_csv
from curvefit_app.export.csv_notes import with_note_columns
from curvefit_app.presentation.sheet import Sheet, brief
from curvefit_app.presentation.sheets import fit_sheets
from curvefit_app.progress import Cancelled, watching
from curvefit_app.project.dataset import Source
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.settings import Acceptance
from tests.support.exports import (
    STANDARDS,
    analysis_of,
    calibration,
    csv_rows,
    exported,
    line,
    standards,
    with_groups,
    workbook_of,
)

DATA = pd.read_csv(STANDARDS).drop(index=13)
X, Y = DATA.iloc[:, 0].to_numpy(), DATA.iloc[:, 1].to_numpy()
ORACLE = sm.WLS(Y, np.vander(X, 3, True), weights=X**-2.0).fit()
STYLES = {"english": (",", "."), "german": (";", ","), "tabs": ("\t", "."), "commas": (",", ",")}


def close(values):
    return pytest.approx(values, rel=1e-9)


@pytest.fixture(scope="module")
def sheets():
    return pd.read_excel(io.BytesIO(exported(calibration(), "workbook")), None, engine="openpyxl")


@pytest.fixture(params=[*STYLES, "xlsx"])
def table(request, sheets):
    def read(key, title):
        if request.param == "xlsx":
            return sheets[title]
        delimiter, decimal = STYLES[request.param]
        data = exported(calibration(), f"{key}-csv", delimiter=delimiter, decimal=decimal)
        return pd.read_csv(io.BytesIO(data), sep=delimiter, decimal=decimal)

    return read


def test_coefficients(table):
    found = table("coefficients", "Coefficients")
    assert found["Value"].to_numpy() == close(ORACLE.params)
    assert found["Std. error"].to_numpy() == close(ORACLE.bse)
    assert found[["95% low", "95% high"]].to_numpy() == close(ORACLE.conf_int())
    assert found["p"].to_numpy() == pytest.approx(ORACLE.pvalues, rel=1e-7, abs=0)


def test_statistics(table):
    found = table("statistics", "Statistics").set_index("Statistic")["Value"]
    assert found[["n", "R²", "Residual SD", "Log-likelihood"]].to_numpy() == close(
        [23, ORACLE.rsquared, ORACLE.scale**0.5, ORACLE.llf]
    )


def test_fitted_values(table):
    found = table("fitted", "Fitted values")
    assert found["Row"].tolist() == (DATA.index + 1).tolist()
    assert found.iloc[:, 1:6].to_numpy() == close(
        np.c_[X, Y, ORACLE.fittedvalues, ORACLE.resid, X**-2.0]
    )


def curve_at(x):
    at = ORACLE.get_prediction(np.vander(x, 3, True), weights=x**-2.0)
    return np.c_[at.predicted_mean, at.conf_int(), at.conf_int(obs=True)]


def test_sampled_curve(table):
    found = table("curve", "Curve").iloc[:, :6].to_numpy()
    assert found[[0, -1], 0].tolist() == [X.min(), X.max()]
    assert found[:, 1:] == close(curve_at(found[:, 0]))


def test_unknowns_predictions_and_rows_left_out(table):
    unknown = table("unknowns", "Unknowns").iloc[0, 4:8].to_numpy(float)
    assert unknown[[0, 2, 3]] == pytest.approx([39.16311, 37.581, 40.902], rel=2e-5)
    assert table("predictions", "Predictions")["Note"].fillna("").tolist() == ["", "extrapolated"]
    assert table("left-out", "Rows left out")["Row"].tolist() == [14]


def test_german_style_has_no_point_in_a_number():
    analysis = analysis_of({"x": [0.5, 1.5, 1234.5], "y": [1e-7, 2.25, -3.0]})
    lines = exported(analysis, "fitted-csv", delimiter=";", decimal=",").decode().split("\r\n")
    assert [text.split(";")[:3] for text in lines[2:4]] == [
        ["2", "1,5", "2,25"],
        ["3", "1234,5", "-3,0"],
    ]


def strict(data):
    return json.loads(data, parse_constant=pytest.fail)


def test_json_results():
    (fit,) = strict(exported(calibration(), "json"))["fits"]
    assert [c["value"] for c in fit["coefficients"]] == close(ORACLE.params)
    assert np.array(fit["covariance"]) == pytest.approx(ORACLE.cov_params(), rel=1e-8, abs=0)
    assert [row["row"] for row in fit["skipped_rows"]] == [14]
    assert fit["unknowns"][0]["x"] == pytest.approx(39.16311)


def test_json_values():
    (fit,) = strict(exported(standards(), "values-json"))["fits"]
    points, curve = fit["points"], fit["curve"]
    assert (points["x"], points["y"]) == (X.tolist(), Y.tolist())
    assert points["fitted"] == close(ORACLE.fittedvalues)
    assert close(curve_at(np.array(curve["x"]))) == np.array(list(curve.values()))[1:].T


def test_long_json_values_of_several_curves():
    fits = strict(exported(with_groups(line(count=200_004), "ab"), "values-json"))["fits"]
    assert [fit["points"]["row"] for fit in fits] == [list(range(i, 200_005, 2)) for i in (1, 2)]


def test_json_has_null_where_there_is_no_number():
    (fit,) = strict(exported(line(count=2), "json"))["fits"]
    assert fit["residual_sd"] is fit["coefficients"][0]["se"] is None
    (fit,) = strict(exported(line(count=2), "values-json"))["fits"]
    assert set(fit["curve"]["confidence_low"]) == {None}


def test_a_file_name_that_is_not_unicode():
    analysis = line().with_dataset(sources=(Source("caf\udce9.csv"),))
    assert strict(exported(analysis, "json"))["source"]["name"].startswith("caf")
    assert "About" in workbook_of(exported(analysis, "workbook"))
    assert exported(analysis, "report").startswith(b"%PDF")


def test_each_curve_has_its_own_notes():
    analysis = exclude(with_groups(line(), ["a", "b"]), np.array([3]))
    rows = csv_rows(exported(analysis, "coefficients-csv"))
    assert [row["Curve"] for row in rows] == ["a", "a", "b", "b"]
    assert [row["Rows left out"][:5] for row in rows] == ["none", "", "row 4", ""]


def test_a_table_that_cannot_be_given_says_why():
    flat = analysis_of({"x": [1, 2, 3, 4], "y": [5, 5, 5, 5]}).with_options(degree=0)
    analysis = flat.with_settings(standards=calibration().settings.readings.standards)
    (row,) = csv_rows(exported(analysis, "standards-csv"))
    assert "flat" in row["Notices"]


@given(st.lists(st.floats(-1e308, 1e308), min_size=1, max_size=8))
def test_csv_keeps_every_digit_and_a_workbook_sixteen(numbers):
    sheet, file = Sheet("T", ("array", "list"), (np.array(numbers), numbers)), io.BytesIO()
    write_csv(sheet, ";", ",", file)
    for column in sheet.header:
        cells = [row[column] for row in csv_rows(file.getvalue(), ";")]
        assert [float(cell.replace(",", ".")) for cell in cells] == numbers
    workbook.write_sheets([sheet], file := io.BytesIO())
    rows = list(workbook_of(file.getvalue())["T"].values)[1:]
    assert [tuple(map(float, row)) for row in rows] == [(float(f"{v:.15e}"),) * 2 for v in numbers]


@given(st.text(st.sampled_from('ab ,;"\t\r\nµ濃'), min_size=1).filter(lambda t: t[0] not in "\t\r"))
def test_any_text_survives_csv(text):
    write_csv(Sheet("T", ("a", "b"), ([text], [1])), ",", ".", file := io.BytesIO())
    assert csv_rows(file.getvalue()) == [{"a": text, "b": "1"}]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "-1e3*cmd|x"])
def test_csv_and_clipboard_never_hold_a_formula(text):
    assert as_text(Sheet("T", (text,), ([text],))).splitlines() == ["'" + text] * 2


@pytest.mark.parametrize("text", ["-20 °C", "+5", "-", "-1e-3"])
def test_a_sign_alone_makes_no_formula(text):
    assert as_text(Sheet("T", ("a",), ([text],))).splitlines()[1] == text


def test_a_table_longer_than_a_sheet_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 5)
    book = workbook_of(exported(line(), "workbook"))
    pages = [book[f"Fitted values{number}"] for number in ("", " 2", " 3")]
    assert [row[0] for page in pages for row in list(page.values)[1:]] == list(range(1, 13))


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@pytest.mark.parametrize("name", ["<r>a</r>", "_x0041_", "http://a", "a\x01b", "{=1}", "12"])
def test_awkward_text_in_a_workbook(name):
    data = exported(line(name), "workbook")
    assert pd.read_excel(io.BytesIO(data), "Fitted values", engine="calamine").columns[1] == name
    workbook.write_sheets([Sheet("T", ("a",), ([name, f" {name}&"],))], file := io.BytesIO())
    assert pd.read_excel(file, engine="calamine")["a"].tolist() == [name, f" {name}&"]


def test_gaps_flags_and_size_in_a_workbook():
    columns = np.array([1.5, np.nan, np.inf]), [None, "<c", 3]
    workbook.write_sheets([Sheet("T", ("a", "b"), columns, "", [0, 1, 0])], file := io.BytesIO())
    page = workbook_of(file.getvalue(), read_only=True)["T"]
    assert page.calculate_dimension() == "A1:B4"
    assert list(page.values)[1:] == [(1.5, None), (None, "<c"), ("∞", 3)]
    page = workbook_of(file.getvalue())["T"]
    assert [page.cell(row, 2).fill.fill_type for row in (2, 3, 4)] == [None, "solid", None]


def test_nearly_one_is_not_shown_as_one():
    assert [brief(v) for v in (0.9999997, 1.0, float("nan"), 3)] == ["0.999999700", "1", "", "3"]


def test_long_json_lists_keep_every_row_in_order():
    analysis = line(count=25_000).with_settings(standards=Acceptance())
    (fit,) = strict(exported(analysis, "json"))["fits"]
    rows = fit["standards"]["rows"]
    assert [(row["row"], row["nominal"]) for row in rows] == [(i, i) for i in range(1, 25_001)]


def test_curves_with_the_same_label_keep_their_own_notes(monkeypatch):
    monkeypatch.setattr(CurveData, "label", "same")
    outcome = analyse(exclude(with_groups(line(), ["a", "b"]), np.array([3])))
    sheet = with_note_columns(fit_sheets.coefficients(outcome), outcome)
    notes = sheet.columns[sheet.header.index("Rows left out")]
    assert [note[:5] for note in notes] == ["none", "", "row 4", ""]


@pytest.mark.filterwarnings("error")
def test_a_workbook_cancelled_at_any_step_leaves_no_scratch_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    sheets, steps = [Sheet("T", ("a",), ([1.0, 2.0],))], []
    with watching(steps.append):
        workbook.write_sheets(sheets, io.BytesIO())
    assert len(steps) > 5  # one for the rows, and the rest while zipping

    def cancel_from(step):
        passed = itertools.count()

        def listener(_):
            if next(passed) >= step:
                raise Cancelled

        return watching(listener)

    for step in range(len(steps)):
        with cancel_from(step), pytest.raises(Cancelled):
            workbook.write_sheets(sheets, io.BytesIO())
        assert not list(tmp_path.iterdir())
    gc.collect()  # an abandoned zip file must close without a warning
