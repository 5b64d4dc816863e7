"""Small projects to export, and readers that owe nothing to the writers."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pypdf

from curvefit_app.analysis.outcome import analyse
from curvefit_app.export.formats import FORMATS
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.opening import open_file
from curvefit_app.project.records import Unknown
from curvefit_app.project.settings import Acceptance, ColumnChoice, Settings
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.table import Column, Table

STANDARDS = Path(__file__).parents[1] / "data" / "pitfalls" / "standards.csv"


def analysis_of(columns, inputs=1):
    """The first columns are x, and the others y."""
    table = Table(tuple(Column(name, np.array(v, float)) for name, v in columns.items()))
    return Analysis(
        Dataset(table), Settings(ColumnChoice(table.names[:inputs], table.names[inputs:]))
    )


def line(x_name="x", y_name="y", count=12):
    x = np.arange(1.0, count + 1)
    return analysis_of({x_name: x, y_name: 1 + 2 * x + np.cos(3 * x)})


def with_groups(analysis, names, column="plate"):
    """The rows are dealt to `names` in turn."""
    count = analysis.table.row_count
    codes = (np.arange(count) % len(names)).astype(np.int32)
    groups = Column(column, np.full(count, np.nan), "text", "", codes, tuple(names))
    table = Table((*analysis.table.columns, groups))
    return analysis.with_dataset(table=table).with_settings(group=column)


def standards():
    """A quadratic with weights 1/x², without row 14."""
    analysis = exclude(open_file(STANDARDS, ReadOptions())[0].analysis, np.array([13]))
    return analysis.with_options(degree=2).with_weighting(kind="1/x^2")


def calibration():
    """With something in every table that can be exported."""
    analysis = standards().with_settings(
        standards=Acceptance(), limits="din", at=((5.0,), (500.0,))
    )
    return replace(analysis, unknowns=(Unknown("river", (0.75,)),))


def exported(analysis, key, **choices):
    file = io.BytesIO()
    FORMATS[key].writer(analyse(analysis), ExportChoices(**{"dpi": 60} | choices), file)
    return file.getvalue()


def csv_rows(data, delimiter=","):
    text = io.StringIO(data.decode("utf-8-sig"), newline="")
    return list(csv.DictReader(text, delimiter=delimiter, strict=True))


def workbook_of(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options)


def pdf_of(data):
    return pypdf.PdfReader(io.BytesIO(data), strict=True)


def pdf_text(data):
    return " ".join(" ".join(page.extract_text() for page in pdf_of(data).pages).split())
