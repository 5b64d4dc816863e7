"""Nonlinear least squares that finds its own starts, for named curves and typed formulas."""

from curvefit_app.fitting.nonlinear.fitter import CurveFitter
from curvefit_app.fitting.nonlinear.form import NamedCurve, parsed
from curvefit_app.fitting.nonlinear.model import FittedCurve
from curvefit_app.fitting.nonlinear.named_curves import CURVES

__all__ = ["CURVES", "CurveFitter", "FittedCurve", "NamedCurve", "parsed"]
