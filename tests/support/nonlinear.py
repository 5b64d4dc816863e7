"""What the tests of nonlinear fits share: a fit by the same path as the window and the command."""

import numpy as np

from curvefit_app.analysis.outcome import analyse
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.spec import FitSpec, Model, Parameter, Weighting
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.settings import ColumnChoice, Settings
from curvefit_app.tables.table import Column, Table


def analysis_of(curve, x, y, *parameters: Parameter, weights="none", robust=False, **options):
    """`curve` is a name or a formula, `x` an array or a tuple, `weights` a kind or a column."""
    inputs = {f"in{i}": values for i, values in enumerate(x if isinstance(x, tuple) else (x,))}
    columns = inputs | {"out": y}
    if isinstance(weights, str):
        weighting = Weighting(weights)
    else:
        columns["w"], weighting = weights, Weighting("column", "w")
    if curve not in CURVES:
        curve, options = "formula", {"formula": curve}
    spec = FitSpec(Model(curve, options, parameters=parameters), weighting, robust=robust)
    table = Table(tuple(Column(name, np.array(v, float)) for name, v in columns.items()))
    return Analysis(Dataset(table), Settings(ColumnChoice(tuple(inputs), ("out",)), fit=spec))


def fit_of(analysis):
    (result,) = analyse(analysis).results
    if result.error:
        raise result.error
    return result.fit


def fitted(*arguments, **settings):
    return fit_of(analysis_of(*arguments, **settings))


def values_of(fit):
    return {estimate.name: estimate.value for estimate in fit.coefficients + fit.derived}


def errors_of(fit):
    return {estimate.name: estimate.se for estimate in fit.coefficients + fit.derived}


def codes_of(fit):
    return [notice.code for notice in fit.notices]
