"""The Python API: thin names over the engine that the window and the command use."""

from curvefit_app.api.models import (
    AutoModel,
    BasisRegression,
    ElasticNet,
    Lasso,
    LinearModel,
    NonlinearRegression,
    PolynomialRegression,
    Ridge,
)
from curvefit_app.api.result import FitResult
from curvefit_app.errors import CurvefitError

__all__ = [
    "AutoModel",
    "BasisRegression",
    "CurvefitError",
    "ElasticNet",
    "FitResult",
    "Lasso",
    "LinearModel",
    "NonlinearRegression",
    "PolynomialRegression",
    "Ridge",
]
