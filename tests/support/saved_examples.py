"""What the version 1 files in tests/data/saved hold. No field has its default."""

from pathlib import Path

import numpy as np

from curvefit_app.fitting.spec import FitSpec, Model, Parameter, Penalty, Weighting
from curvefit_app.project.analysis import Analysis, RowSet
from curvefit_app.project.method import Method
from curvefit_app.project.settings import (
    Acceptance,
    Computed,
    ExportChoices,
    Pin,
    Settings,
    Source,
    Unknown,
    View,
)
from curvefit_app.tables.reading import Choice, Doubt, ReadOptions
from curvefit_app.tables.table import Column, Table

SAVED = Path(__file__).parents[1] / "data" / "saved" / "version1"
NAN = float("nan")

FIT = FitSpec(
    Model("decay", {"degree": 2}, False, True, (Parameter("tau", 2.0, 3.0, 0.0, float("inf")),)),
    Weighting("sigma", "σ", measured_y=True, absolute_sigma=True),
    Penalty("elastic-net", 0.1, 0.25, scale=False, penalise_intercept=True),
    robust=True,
    level=0.99,
)
SETTINGS = Settings(
    ("time",), ("濃度", "twice"), "plate", True, "min", (0.5, 100.0), True, FIT, ((1.0,), (2.5,)),
    Acceptance(25.0, 10.0, 12.0), "ich-blanks", 0.05,
)  # fmt: skip
VIEW = View(
    "R&D", "a < b", "$x$", True, True, (0.1, 10.0), (1.0, 2.0), False, True, False, True, False,
    "slice", 1,
)  # fmt: skip
READING = ReadOptions("cp1252", ";", ",", "dmy", "Run 2", 2, 1, 3, 9)
COMPUTED = (Computed("twice", "2*濃度"),)
METHOD = Method(
    1, READING, SETTINGS, VIEW, ExportChoices(("report",), ";", ",", 85.0, 60.0, 600), COMPUTED
)


def codes(*numbers):
    return np.array(numbers, np.int32)


PROJECT = Analysis(
    Table(
        (
            Column("time", np.array([1.7e9, 1.7e9 + 60, 1.7e9 + 120.5]), "datetime"),
            Column("濃度", np.array([0.1, NAN, -0.0]), "number", "µM", codes(-1, 0, -1), ("OVER",)),
            Column("σ", np.array([5e-324, 1 / 3, 1.7976931348623157e308])),
            Column("plate", np.full(3, NAN), "text", "", codes(1, -1, 0), ("=1+1", 'a\n"b"')),
            Column("clock", np.array([36000.0, 36060.0, NAN]), "clock"),
            Column("lap", np.array([1.5, 61.0, 3600.0]), "duration"),
            Column("twice", np.array([0.2, NAN, -0.0])),
        )
    ),
    SETTINGS,
    RowSet(np.array([0, 2])),
    (Unknown("river", (0.75, 0.76), 10.0, 4.0, "=1+1", True, "Pb"),),
    (Pin("first", ("time",), "濃度", FIT, "y = 1", ("1",), ("b0",), (1.0,), ((0.0, 1.0),), "h"),),
    COMPUTED,
    VIEW,
    Source(
        "run.csv", "ab" * 32, READING, "3 rows", ",",
        (Doubt(("lap",), "Which?", (Choice("This", "1:01", READING),)),), True,
    ),
)  # fmt: skip


def contents(analysis):
    """Everything in a project, in a form that == compares bit for bit."""
    rows = range(analysis.table.row_count)
    columns = [
        (c.name, c.kind, c.unit, list(map(repr, c.values.tolist())), list(map(c.text_at, rows)))
        for c in analysis.table.columns
    ]
    return vars(analysis) | {"table": columns, "excluded": analysis.excluded.rows.tolist()}
