"""Nonlinear least squares that finds its own starts, for named curves and typed formulas."""

from curvefit_app.fitting.nonlinear.definition import NamedCurve, parsed
from curvefit_app.fitting.nonlinear.named import CURVES

__all__ = ["CURVES", "NamedCurve", "parsed"]
