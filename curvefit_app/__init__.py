"""Curvefit from Python: weighted least squares on any basis. Loads neither Qt nor pandas."""

from curvefit_app.api import (
    BasisRegression,
    ElasticNet,
    FitResult,
    Lasso,
    LinearModel,
    NonlinearRegression,
    PolynomialRegression,
    Ridge,
)
from curvefit_app.errors import CurvefitError
from curvefit_app.version import __version__

__all__ = [
    "BasisRegression",
    "CurvefitError",
    "ElasticNet",
    "FitResult",
    "Lasso",
    "LinearModel",
    "NonlinearRegression",
    "PolynomialRegression",
    "Ridge",
    "__version__",
]
