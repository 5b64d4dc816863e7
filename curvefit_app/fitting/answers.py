"""A fit's values as a laboratory speaks of them: slope, IC50 and half-life, the main ones first."""

from typing import NamedTuple

import numpy as np

from curvefit_app.fitting.catalogue import options_of
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, Dimension
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.spec import Model

_LINES: dict[str, Dimension | None] = {
    "polynomial": "y/x",
    "logarithmic": "y",
    "log10-line": "y",
    "reciprocal": "x·y",
}
"""The linear models that can be a straight line in one term, with the dimension of its slope."""

_WORDS = {"hill": "Hill slope"}
_WORDS_IF_FALLING = {"EC50": "IC50", "EC10": "IC10", "EC90": "IC90"}
_MOST_ANSWERS = 6  # of a model that names none


class LabName(NamedTuple):
    name: str  # as in the fit's estimates, in JSON and in --fix
    label: str
    dimension: Dimension | None
    is_answer: bool  # whether it is what the model is usually fitted for


def lab_names(fit: Fit) -> list[LabName]:
    """Every coefficient and derived value, the answers first."""
    solution, model = fit.solution, fit.spec.model
    derived = [each.name for each in solution.derived]
    if model.kind in CURVES:
        options = model.options | {"peaks": solution.peaks}
        return _of_named_curve(fit, CURVES[model.kind].define(options), derived)
    own = [LabName(name, name, None, i < _MOST_ANSWERS) for i, name in enumerate(solution.names)]
    if _is_line(fit):
        *constant, slope = solution.names
        own = [LabName(slope, "slope", _LINES[model.kind], True)]
        # In powers of (x − mid-range), the constant is no intercept.
        own += [LabName(b, b if model.centre else "intercept", "y", True) for b in constant]
    return own + [LabName(name, name, None, True) for name in derived]


def line_coefficients(model: Model, inputs: int) -> dict[str, str]:
    """The names of a straight line's slope and intercept; empty for any other model."""
    if model.kind not in _LINES or inputs != 1 or options_of(model).get("degree", 1) != 1:
        return {}
    return {"slope": "b1"} | ({"intercept": "b0"} if model.intercept and not model.centre else {})


def _is_line(fit: Fit) -> bool:
    model = fit.spec.model
    terms = len(fit.solution.names) - model.intercept
    return model.kind in _LINES and len(fit.domain.x) == 1 and terms == 1


def _of_named_curve(fit: Fit, definition: CurveDefinition, derived: list[str]) -> list[LabName]:
    present = [*fit.solution.names, *derived]
    answers = [name for name in definition.answers or fit.solution.names if name in present]
    dimensions = {
        name: dimension for dimension, names in definition.units.items() for name in names
    }
    words = _WORDS | _WORDS_IF_FALLING if definition.doses and _falls(fit) else _WORDS
    return [
        LabName(name, words.get(name, name), dimensions.get(name), name in answers)
        for name in dict.fromkeys([*answers, *present])
    ]


def _falls(fit: Fit) -> bool:
    first, last = fit.values((np.array(fit.domain.ranges[0]),))
    return bool(last < first)
