"""The PDF report, read back with pypdf."""

import hashlib
from dataclasses import replace
from datetime import date
from importlib.resources import files

import pytest

from curvefit_app.analysis.examples import EXAMPLES, open_example
from curvefit_app.analysis.outcome import analyse
from curvefit_app.version import __version__
from tests.support.exports import (
    STANDARDS,
    calibration,
    exported,
    line,
    pdf_of,
    pdf_text,
    standards,
    with_groups,
)


def plate(count):
    return with_groups(line(count=4 * count), [f"well {i}" for i in range(count)])


def test_the_report_of_an_ordinary_fit():
    data = exported(standards(), "report")
    assert len(pdf_of(data).pages) == 1
    text = pdf_text(data)
    wanted = [
        analyse(standards()).results[0].fit.equation, "0.0040217328", "0.020899511",
        "-4.7277324e-05", "0.000122893", "Residual SD", "Row 14 (excluded", "Weights are 1/x²",
        "standards.csv", hashlib.sha256(STANDARDS.read_bytes()).hexdigest(),
        date.today().isoformat(), __version__,
    ]  # fmt: skip
    assert [words for words in wanted if words not in text] == []


@pytest.mark.parametrize("key", sorted(EXAMPLES.keys() - {"plate", "sequence", "compounds"}))
def test_each_sample_fits_on_one_page(key):
    assert len(pdf_of(exported(open_example(key), "report")).pages) == 1


def test_the_report_has_calibration_and_findings():
    text = pdf_text(exported(calibration(), "report"))
    assert all(w in text for w in ("river", "39.16", "Back-calculated", "DIN 32645"))
    spoilt = replace(standards(), excluded=line().excluded)
    assert "Row 14 lies" in pdf_text(exported(spoilt, "report"))
    assert "Unknowns" not in pdf_text(exported(standards(), "report"))


def test_a_long_report_loses_no_curve_and_repeats_no_convention():
    text = pdf_text(exported(plate(30), "report"))
    assert all(f"well {i} b1" in text for i in range(30))
    assert text.count("Least squares") == 1


def test_the_report_always_shows_residuals():
    text = pdf_text(exported(open_example("two_inputs"), "report"))
    assert text.count("Residual ") == 2  # the strip's label, and Residual SD


@pytest.mark.parametrize("name", ["#panic()", "*a* _b_", '"]#read("x")', "a -- b // c", "@x <y>"])
def test_typst_markup_in_a_name_stays_text(name):
    analysis = with_groups(line(), [name, "other"]).with_view(title=name)
    text = pdf_text(exported(analysis, "report"))
    assert text.startswith(name) and f"{name} b0" in text and f"{name}: y =" in text


def test_a_long_table_is_cut_and_says_so():
    analysis = line(count=450).with_settings(standards=calibration().settings.readings.standards)
    assert "50 more rows are in" in pdf_text(exported(analysis, "report"))


def test_the_template_imports_nothing_so_needs_no_network():
    template = (files("curvefit_app") / "assets" / "report.typ").read_text(encoding="utf-8")
    code = [text.split("//")[0] for text in template.splitlines()]
    assert not [text for text in code if "import" in text or "include" in text or "eval" in text]
