"""What holds for every format."""

import io
import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from curvefit_app.analysis.examples import open_example
from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.roles.treatments import treat_rows
from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import FORMATS, format_for, planned, write
from curvefit_app.fitting.read_off.kinds import Find
from curvefit_app.fitting.read_off.lookup import Steps
from curvefit_app.presentation import result_tables
from curvefit_app.presentation.equations.formulas import equation_as
from curvefit_app.presentation.result_tables import ResultTable
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.presentation.summary import summary
from curvefit_app.progress import Cancelled, watching
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.records import Unknown
from tests.support.exports import (
    analysis_of,
    calibration,
    csv_rows,
    exported,
    line,
    pdf_of,
    pdf_text,
    with_groups,
    workbook_of,
)

NAMES = ["=1+1", "<b>x", "a < b", "$x$", "R&D", "濃度"]
SVG = "{http://www.w3.org/2000/svg}"


def words_of(analysis, key):
    """All that a reader of the format finds in the file, metadata included."""
    if key == "found-csv":
        analysis = analysis.with_settings(find=(Find("slope", (2.0,)),))
    if key == "peaks-csv":
        analysis = analysis.with_model(kind="gaussian")
    if key == "lookup-csv":
        analysis = analysis.with_settings(lookup=Steps(0.0, 4.0, 1.0))
    data = exported(analysis.with_view(control_lines=key == "trend-csv"), key)
    match Path(FORMATS[key].ending).suffix:
        case ".csv":
            return " ".join(f"{k} {v}" for row in csv_rows(data) for k, v in row.items())
        case ".c":
            return data.decode().replace("\n * ", " ")
        case ".json":
            return json.dumps(json.loads(data), ensure_ascii=False)
        case ".xlsx":
            return " ".join(str(c) for page in workbook_of(data) for r in page.values for c in r)
        case ".png":
            return " ".join(Image.open(io.BytesIO(data)).text.values())
        case ".svg":
            return " ".join(ElementTree.fromstring(data).itertext())
    return f"{pdf_text(data)} {pdf_of(data).metadata.subject}"


@pytest.mark.parametrize("key", FORMATS)
def test_every_export_names_rows_left_out_and_conventions(key):
    words = words_of(with_a_qc(calibration()), key)
    assert "row 14 (excluded" in words.lower() or '"row": 14, "reason": "excluded' in words
    assert "Weights are 1/x²" in words


@pytest.mark.parametrize("key", FORMATS)
def test_a_failed_fit_exports_nothing(key, tmp_path):
    path = tmp_path / "earlier"
    path.write_text("earlier")
    failed = analyse(line(count=2).with_options(degree=3))
    with pytest.raises(CurvefitError) as refusal:
        write({path: FORMATS[key]}, failed, ExportChoices())
    assert str(refusal.value) == str(failed.failure)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("earlier", "earlier")]


@pytest.mark.parametrize("style", ["text", "excel", "python", "latex"])
def test_a_failed_fit_has_no_equation(style):
    with pytest.raises(CurvefitError):
        equation_as(analyse(line(count=2).with_options(degree=3)), style)


@pytest.mark.parametrize("key", ["coefficients-csv", "workbook", "json", "values-json", "report"])
def test_a_curve_that_failed_beside_others_is_named(key):
    analysis = exclude(with_groups(line(), ["good", "lone"]), np.arange(3, 12, 2))
    reason = str(analyse(analysis).results[1].error)
    assert reason in words_of(analysis, key)
    assert {r.get("Curve") for r in csv_rows(exported(analysis, "coefficients-csv"))} == {None}


def test_a_figure_holds_no_error_message():
    analysis = exclude(with_groups(line(), ["good", "lone"]), np.arange(3, 12, 2))
    words = words_of(analysis, "figure-svg")
    assert str(analyse(analysis).results[1].error) not in words
    assert words.count("lone was not fitted.") == 1  # in the file's description


def with_a_qc(analysis):
    return treat_rows(analysis, np.array([5]), "qc")


def named():
    """Each awkward name as an output, and so in the legend."""
    x = np.arange(8.0)
    return analysis_of({"x": x} | {name: i * x + np.cos(x) for i, name in enumerate(NAMES)})


@pytest.mark.parametrize("key", [key for key in FORMATS if key != "figure-png"])
def test_awkward_names_appear_as_they_are(key):
    analysis = named().with_settings(
        standards=calibration().settings.readings.standards, at=((1.0,),)
    )
    analysis = replace(exclude(analysis, np.array([2])), unknowns=(Unknown("", (1.0,)),))
    words = words_of(with_a_qc(analysis), key)
    assert [name for name in NAMES if name not in words] == []


@pytest.mark.parametrize("name", NAMES)
def test_an_awkward_name_as_x(name):
    analysis = line(name).with_view(title=name, equation=True)
    header = list(csv_rows(exported(analysis, "fitted-csv"))[0])
    assert header[1] == "'" * name.startswith("=") + name
    cell = workbook_of(exported(analysis, "workbook"))["Fitted values"]["B1"]
    assert (cell.value, cell.data_type) == (name, "s")
    texts = ElementTree.fromstring(exported(analysis, "figure-svg")).iter(f"{SVG}text")
    assert [text.text for text in texts].count(name) == 2
    assert name in Image.open(io.BytesIO(exported(analysis, "figure-png"))).text["Title"]
    assert name in summary(analyse(analysis))
    assert name in equation_as(analyse(analysis), "text")


def asking_for_everything(analysis):
    asked = calibration()
    analysis = analysis.with_settings(
        standards=asked.settings.readings.standards, limits="din", at=((2.0,),)
    )
    return replace(analysis, unknowns=asked.unknowns)


UNUSUAL = {
    "replicate columns": lambda: named().with_settings(replicate_columns=True, subtract_blank=True),
    "robust": lambda: line().with_fit(robust=True).with_model(intercept=False),
    "lasso": lambda: line().with_options(degree=4).with_penalty(kind="lasso"),
    "exact": lambda: line(count=2).with_settings(x=("Row number",)),
    "two inputs": lambda: open_example("two_inputs"),
    "degrees that differ": lambda: (
        open_example("several_outputs").with_options(degree="auto").with_settings(x_range=(1, None))
    ),
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_unusual_fits_in_every_format(name):
    analysis = asking_for_everything(UNUSUAL[name]())
    may_be_empty = "left-out-csv", "predictions-csv", "qcs-csv", "trend-csv", "found-csv"
    for key in FORMATS.keys() - {"figure-png", "figure-pdf", "peaks-csv", *may_be_empty}:
        assert "Least squares" in words_of(analysis, key), key


def test_only_tables_with_something_in_them_are_planned(tmp_path):
    everything = ExportChoices(items=tuple(FORMATS))
    written = planned(analyse(with_a_qc(calibration())), everything, tmp_path, "a").values()
    unwritten = {key for key, format in FORMATS.items() if format not in written}
    assert unwritten == {"by-curve-csv", "trend-csv", "found-csv", "lookup-csv", "peaks-csv"}
    names = {path.name for path in planned(analyse(line()), everything, tmp_path, "a")}
    missing = {f"a{format.ending}" for format in FORMATS.values()} - names
    asked_for = "trend", "found", "predictions", "unknowns", "qcs", "standards", "limits"
    assert missing == {f"a-{name}.csv" for name in ("by-curve", "lookup", "peaks", *asked_for)}
    with pytest.raises(CurvefitError, match="figure-gif"):
        planned(analyse(line()), ExportChoices(items=("figure-gif",)), tmp_path, "a")


def test_the_extension_picks_the_format():
    picked = [format_for(Path(f"a.{end}")) for end in ("CSV", "json", "xlsx", "pdf")]
    assert picked == [FORMATS[k] for k in ("coefficients-csv", "json", "workbook", "figure-pdf")]
    with pytest.raises(CurvefitError, match=r"\.png"):
        format_for(Path("a.gif"))


@pytest.mark.parametrize("key", ["fitted-csv", "workbook", "values-json", "figure-png", "report"])
def test_a_cancelled_export_leaves_no_file(key, tmp_path):
    def cancel(_):
        raise Cancelled

    outcome = analyse(line())
    with watching(cancel), pytest.raises(Cancelled):
        write({tmp_path / "file": FORMATS[key]}, outcome, ExportChoices())
    assert not list(tmp_path.iterdir())


def test_one_more_record_puts_a_table_in_the_summary_workbook_and_report(monkeypatch):
    sheet = Sheet.of_rows("Peaks", ("Peak", "Area"), [("caffeine", 1.5)])
    tables = (*result_tables.RESULT_TABLES, ResultTable("peaks", "Peaks", lambda _: sheet))
    monkeypatch.setattr(result_tables, "RESULT_TABLES", tables)
    assert "caffeine" in summary(analyse(line()))
    assert all("caffeine" in words_of(line(), key) for key in ("workbook", "report"))
