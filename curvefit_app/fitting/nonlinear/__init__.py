"""Nonlinear least squares that finds its own starts, for named curves and typed formulas."""

from curvefit_app.fitting.nonlinear.curves import CURVES
from curvefit_app.fitting.nonlinear.form import NamedCurve
from curvefit_app.fitting.nonlinear.solve import solve_curve

__all__ = ["CURVES", "NamedCurve", "solve_curve"]
