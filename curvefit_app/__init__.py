"""Curvefit from Python: weighted least squares on any basis. Loads neither Qt nor pandas."""

import importlib
from typing import TYPE_CHECKING

from curvefit_app.version import __version__

if TYPE_CHECKING:
    from curvefit_app.api import (
        AutoModel,
        BasisRegression,
        CurvefitError,
        ElasticNet,
        FitResult,
        Lasso,
        LinearModel,
        NonlinearRegression,
        PolynomialRegression,
        Ridge,
    )
else:

    def __getattr__(name):
        """The API loads at first use, so that the window need not wait for it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("curvefit_app.api"), name)

    def __dir__():
        return __all__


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
    "__version__",
]
