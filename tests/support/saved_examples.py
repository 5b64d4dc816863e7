"""What the every_field files in tests/data/saved/version1 hold, in today's records."""

from pathlib import Path

import numpy as np

from curvefit_app.fitting.spec import FitSpec, Model, Parameter, Penalty, Weighting
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Computed, Dataset, Source
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import Method
from curvefit_app.project.project import Project
from curvefit_app.project.records import CurveKey, Pin, Unknown
from curvefit_app.project.settings import (
    Acceptance,
    ColumnChoice,
    ReadingRule,
    ResponseRule,
    RowRule,
    Settings,
)
from curvefit_app.project.view import View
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
    ColumnChoice(("time",), ("濃度", "twice"), "plate", True, "min", recognise_roles=False),
    ResponseRule(subtract_blank=True),
    RowRule(x_range=(0.5, 100.0)),
    FIT,
    ReadingRule(
        at=((1.0,), (2.5,)),
        standards=Acceptance(25.0, 10.0, 12.0),
        limits="ich-blanks",
        alpha=0.05,
        from_rows=False,
    ),
)
VIEW = View(
    "R&D", "a < b", "$x$", True, True, (0.1, 10.0), (1.0, 2.0), False, True, False, True, False,
    several_inputs="slice", slice_input=1,
)  # fmt: skip
READING = ReadOptions("cp1252", ";", ",", "dmy", None, "Run 2", 2, 1, 3, 9)
COMPUTED = (Computed("twice", "2*濃度"),)
METHOD = Method(
    2, READING, SETTINGS, VIEW, ExportChoices(("report",), ";", ",", 85.0, 60.0, 600), COMPUTED
)


def codes(*numbers):
    return np.array(numbers, np.int32)


TABLE = Table(
    (
        Column("time", np.array([1.7e9, 1.7e9 + 60, 1.7e9 + 120.5]), "datetime"),
        Column("濃度", np.array([0.1, NAN, -0.0]), "number", "µM", codes(-1, 0, -1), ("OVER",)),
        Column("σ", np.array([5e-324, 1 / 3, 1.7976931348623157e308])),
        Column("plate", np.full(3, NAN), "text", "", codes(1, -1, 0), ("=1+1", 'a\n"b"')),
        Column("clock", np.array([36000.0, 36060.0, NAN]), "clock"),
        Column("lap", np.array([1.5, 61.0, 3600.0]), "duration"),
        Column("twice", np.array([0.2, NAN, -0.0])),
    )
)
DOUBT = Doubt(("lap",), "Which?", (Choice("This", "1:01", READING),))
SOURCE = Source("run.csv", "ab" * 32, READING, "3 rows", ",", (DOUBT,))
ANALYSIS = Analysis(
    Dataset(TABLE, (SOURCE,), COMPUTED, edited=True),
    SETTINGS,
    Exclusions(np.array([0, 2])),
    # It was marked as one of the table's own, but the table has no such rows.
    unknowns=(Unknown("river", (0.75, 0.76), 10.0, 4.0, "濃度", "=1+1"),),
    pins=(
        Pin(
            "first",
            ("time",),
            CurveKey("濃度"),
            FIT,
            "y = 1",
            ("1",),
            ("b0",),
            (1.0,),
            ((0.0, 1.0),),
            "h",
        ),
    ),
    view=VIEW,
)
PROJECT = Project.of(ANALYSIS)


def contents(work):
    """Everything in a project or an analysis, in a form that == compares bit for bit."""
    project = work if isinstance(work, Project) else Project.of(work)
    return project.current, list(map(_analysis_contents, project.analyses))


def _analysis_contents(analysis):
    rows, excluded = range(analysis.table.row_count), analysis.excluded
    columns = [
        (c.id, c.name, c.kind, c.unit, [*map(repr, c.values.tolist())], [*map(c.written, rows)])
        for c in analysis.table.columns
    ]
    cells = {column: own.tolist() for column, own in excluded.cells.items()}
    dataset = vars(analysis.dataset) | {"table": columns}
    return vars(analysis) | {"dataset": dataset, "excluded": (excluded.rows.tolist(), cells)}
