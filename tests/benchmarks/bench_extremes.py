"""The heaviest single fits, and how long it takes to refuse a model that cannot be fitted."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from curvefit_app import BasisRegression
from curvefit_app.analysis.outcome import Workspace, analyse
from curvefit_app.blas import one_thread
from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.settings import ColumnChoice, Settings
from curvefit_app.tables.table import Column, Table
from tests.benchmarks.timing import Row, seconds


def sample(count):
    """A wavy rise with 2% scatter."""
    random = np.random.default_rng(count)
    x = random.uniform(1, 50, count)
    return x, (3 + 0.4 * x + np.sin(x / 4)) * random.normal(1, 0.02, count)


def analysis_of(count):
    table = Table(tuple(map(Column, "xy", sample(count))))
    return Analysis(Dataset(table), Settings(ColumnChoice(("x",), ("y",))))


def robust_spline():
    x, y = sample(10**5)
    y[::40] += 10
    model = BasisRegression("spline", knots=490, robust=True)
    ours = seconds(lambda: model.fit(x, y).standard_errors, 1)
    yield Row("robust spline, 490 knots, 10⁵ rows", ours, goal="5 s")


def refusals():
    x, y = sample(10**6)
    cases = {
        "249 collinear harmonics": (BasisRegression("fourier", harmonics=249), x),
        "499 overlapping bumps": (BasisRegression("rbf", count=499, width=10.0), x),
        "490 knots on 50 values of x": (BasisRegression("spline", knots=490), x.round()),
        "100 knots on collinear inputs": (BasisRegression("spline", knots=100), np.c_[x, 2 * x]),
    }
    for case, (model, inputs) in cases.items():
        ours = seconds(partial(pytest.raises, CurvefitError, model.fit, inputs, y), 1)
        yield Row(f"refuse {case}, 10⁶ rows", ours, goal="2 s")


def exclusion():
    for degree in (1, 10):
        analysis = analysis_of(10**6).with_options(degree=degree).with_weighting(kind="1/y^2")
        analyse(analysis, workspace := Workspace())
        edits = (replace(analysis, excluded=Exclusions(np.array([row]))) for row in range(5))
        ours = seconds(lambda e=edits, w=workspace: analyse(next(e), w).results[0].fit.statistics)
        yield Row(f"exclude a point under 1/y², degree {degree}, 10⁶ rows", ours, goal="150 ms")


def run():
    with one_thread():
        for part in (robust_spline, refusals, exclusion):
            yield from part()
