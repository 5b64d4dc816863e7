"""What a supervisor needs of the report: its heading, its order, reasons, a sensor's record."""

import io
import re

import numpy as np
import pytest
import statsmodels.api as sm
from PIL import Image
from scipy import stats

from curvefit_app.analysis.outcome import analyse
from curvefit_app.presentation.sheets.calibration_record import calibration_record
from curvefit_app.project.editing import edits
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.loading.method import load_method
from curvefit_app.project.storage.project_file import load_project
from tests.support.exports import STANDARDS, analysis_of, pdf_of, pdf_text, workbook_of
from tests.support.fit_command import fit, refusal
from tests.support.plates import GRID, LAYOUT


def test_a_plates_report_is_in_order_and_lists_no_sample_as_left_out(tmp_path):
    report, book, logo = tmp_path / "r.pdf", tmp_path / "r.xlsx", tmp_path / "logo.jpg"
    Image.new("CMYK", (3000, 1000)).save(logo)
    words = "--layout", LAYOUT, "--model", "4pl", "--exclude", "A2", "--reason", "*air* #bubble"
    heading = "--field", "analyst==Ann <b>", "--field", "Lab=#panic()", "--logo", logo
    limits = "--standards", "ligand-binding"
    assert fit(GRID, *words, *heading, *limits, "--report", report, "--export", book)[0] == 0
    pages, text = pdf_of(report.read_bytes()).pages, pdf_text(report.read_bytes())
    assert len(pages) <= 3 and "The run passes" in pages[0].extract_text() and pages[0].images
    in_order = [
        *("#panic()", "Analyst =Ann <b>", "Run Plate 1", "Instrument Synergy H1", "Verdict"),
        *("P40", "Fitted range: Conc (pg/mL) from 15.6", "Shaded", "× excluded", "Back-calculated"),
        *("Row 2 (excluded by the user: *air* #bubble): well A2", "Reviewed by", "AICc"),
        "Conventions",
    ]
    places = [text.index(words) for words in in_order]
    assert places == sorted(places) and "(an unknown)" not in text
    sheets = workbook_of(book.read_bytes())
    names = ["Verdict", "Unknowns", "Standards", "Rows left out", "Statistics", "About"]
    assert [name for name in sheets.sheetnames if name in names] == names
    assert ("Analyst", "=Ann <b>") in list(sheets["About"].values)
    assert (2, "excluded by the user: *air* #bubble") in list(sheets["Rows left out"].values)


@pytest.mark.parametrize(("paper", "inches"), [("A4", (8.27, 11.69)), ("letter", (8.5, 11))])
def test_a_plain_fit_with_a_full_heading_takes_one_page(paper, inches, tmp_path):
    names = "Lab", "Analyst", "Run", "Instrument", "Lot", "Comment"
    fields = [f"--field={name}=Some words" for name in names]
    assert fit(STANDARDS, *fields, "--paper", paper, "--report", tmp_path / "r.pdf")[0] == 0
    (page,) = pdf_of((tmp_path / "r.pdf").read_bytes()).pages
    assert np.array(page.mediabox[2:], float) / 72 == pytest.approx(inches, abs=0.01)


def picture(size):
    Image.new("1", size).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b"<svg/>", "not a PNG or JPEG"),
        (lambda: picture((500, 500))[:60], "damaged"),
        (lambda: picture((6000, 6000)), "25 million pixels"),
    ],
)
def test_a_bad_logo_gets_one_sentence(make, words, tmp_path):
    (logo := tmp_path / "logo.png").write_bytes(make())
    assert words in refusal(STANDARDS, "--logo", logo, "--report", tmp_path / "r.pdf")
    assert not (tmp_path / "r.pdf").exists()


def test_reasons_are_saved_and_follow_their_rows_and_a_method_names_no_run(tmp_path):
    saved, method = tmp_path / "p.curvefit", tmp_path / "m.curvefit-method"
    words = "--exclude", "14", "--reason", "spilt", "--field", "Run=7", "--field", "Lab=North"
    assert fit(STANDARDS, *words, "--save", saved, "--save-method", method)[0] == 0
    assert load_method(method).export.fields == (("Lab", "North"),)
    analysis = edits.remove_rows(load_project(saved).analysis, np.array([0]))
    assert [(why, list(rows)) for why, rows in analysis.excluded.explained(())] == [("spilt", [12])]
    assert not edits.exclude(analysis, np.array([12]), False).excluded.reasons


def test_a_cells_reason_is_for_its_column_alone():
    rows = np.array([3])
    excluded = Exclusions(cells={"a": rows, "b": rows}).with_reason(rows, "bubble", "a")
    assert [why for why, _ in excluded.explained(["a"])] == ["bubble"]
    assert not list(excluded.explained(["b"]))


@pytest.mark.parametrize("reference_is_x", [True, False])
def test_a_sensors_record(reference_is_x):
    x = np.arange(8.0)
    y = 0.3 - 0.04 * x + 1e-3 * np.cos(3 * x)
    names = ("F_ref", "signal") if reference_is_x else ("signal", "F_ref")
    sheet = calibration_record(analyse(analysis_of(dict(zip(names, (x, y), strict=True)))))
    line = sm.OLS(y, sm.add_constant(x)).fit()
    expanded = stats.t.ppf(0.975, 6) * line.get_prediction().se_obs
    if reference_is_x:
        converted = (y - line.params[0]) / line.params[1]
        wanted = x, y, converted, converted - x, expanded / abs(line.params[1])
    else:
        wanted = y, x, line.fittedvalues, -line.resid, expanded
    assert np.array(sheet.columns[1:]) == pytest.approx(np.array(wanted), rel=1e-6)


def test_a_sensors_report_names_the_probe_from_the_files_header(tmp_path):
    rows = "".join(f"{t},{100 + 0.39 * t + 0.01 * (-1) ** t:.2f}\n" for t in range(0, 55, 5))
    (data := tmp_path / "probe.csv").write_text(f'Serial,TH-1\nOperator,"Ann"\n\nT_ref,R\n{rows}')
    assert fit(data, "--x", "T_ref", "--y", "R", "--report", tmp_path / "r.pdf")[0] == 0
    text = pdf_text((tmp_path / "r.pdf").read_bytes())
    assert re.search("Analyst Ann .*Serial number TH-1 .*Calibration record .*Deviation U", text)
