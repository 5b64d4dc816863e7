"""A user's own value: a formula in the fit's parameters, with a delta-method error."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.answers import lab_names
from curvefit_app.fitting.estimates import has_no_response
from curvefit_app.fitting.formula import Node, derivative, evaluate, names
from curvefit_app.fitting.formula.tree import Number, walk
from curvefit_app.fitting.nonlinear import parsed
from curvefit_app.fitting.read_off.measurement import Measurement, symmetric
from curvefit_app.fitting.result import Fit

_POWERS = {"x": (1, 0), "y": (0, 1), "1/x": (-1, 0), "y/x": (-1, 1), "x·y": (1, 1)}  # of x and y
_PLAIN = 0.5, 1, 2, 3, 4, 0.25, math.log(2)
_X_FACTOR, _Y_FACTOR = 1.3, 1.7


def usable_names(fit: Fit) -> dict[str, str]:
    """The fit's own name for each that a formula may use, such as b1 for slope."""
    found = {
        word.replace(" ", "_").replace("-", "_"): each.name
        for each in lab_names(fit)
        for word in (each.label, each.name)
    }
    return found | {name: name for name in fit.solution.names}


def check_free_name(fit: Fit, name: str) -> None:
    if name in usable_names(fit):
        raise CurvefitError(f"The fit already has a value called {name}: choose another name.")


def check_names(fit: Fit, formula: str) -> None:
    known = usable_names(fit)
    if stray := [name for name in names(parsed(formula)) if name not in known]:
        raise CurvefitError(f"The fit has no {stray[0]}: it has {listing(list(known), 20)}.")


def own_value(fit: Fit, formula: str) -> Measurement:
    check_names(fit, formula)
    tree, known, solution = parsed(formula), usable_names(fit), fit.solution
    used = {word: known[word] for word in names(tree)}
    values = dict(zip(solution.names, solution.coefficients, strict=True))
    values |= {each.name: each.value for each in solution.derived}
    given = {word: np.float64(values[name]) for word, name in used.items()}
    if not math.isfinite(value := float(evaluate(tree, given))):
        raise CurvefitError("The formula is undefined for this fit.")
    loose = solution.undetermined | {each.name for each in fit.estimates if not each.determined}
    if loose & {*used.values()} or (used and has_no_response(fit)):
        return Measurement(value, low=-math.inf, high=math.inf)
    axis = _axis_of(fit, tree, used, given)
    if not fit.has_errors:
        return Measurement(value, axis=axis)
    rows = _error_rows(fit)
    errors = np.zeros(fit.error_root.shape[1])
    for word, name in used.items():
        errors += float(evaluate(derivative(tree, word), given)) * rows[name]
    return replace(symmetric(value, float(length(errors)), fit.quantile), axis=axis)


def _axis_of(
    fit: Fit, tree: Node, used: dict[str, str], given: dict[str, np.float64]
) -> Literal["x", "y"] | None:
    """A value is a place on an axis if it changes with that axis's unit, and with no other.

    A formula with a number such as 0.1 or 60 is taken to convert it to some other quantity.
    """
    if any(isinstance(part, Number) and abs(part.value) not in _PLAIN for part in walk(tree)):
        return None
    powers = {each.name: _POWERS.get(each.dimension or "", (0, 0)) for each in lab_names(fit)}
    if fit.spec.model.kind == "polynomial" and len(fit.domain.x) == 1 and not fit.spec.model.centre:
        first = 0 if fit.spec.model.intercept else 1
        powers |= {name: (-k, 1) for k, name in enumerate(fit.solution.names, first)}
    factors = {name: _X_FACTOR**i * _Y_FACTOR**j for name, (i, j) in powers.items()}
    rescaled = {word: given[word] * factors.get(name, 1) for word, name in used.items()}
    ratio = float(np.divide(evaluate(tree, rescaled), evaluate(tree, given)))
    if math.isclose(ratio, _X_FACTOR):
        return "x"
    return "y" if math.isclose(ratio, _Y_FACTOR) else None


def _error_rows(fit: Fit) -> dict[str, Array]:
    """Each value's row of the covariance root. One that is fixed or at a bound counts as exact."""
    solution = fit.solution
    assert solution.root is not None and solution.coefficient_root is not None
    rows = dict(zip(solution.names, solution.coefficient_root, strict=True))
    rows |= {each.name: each.gradient @ solution.root for each in solution.derived}
    return {name: np.nan_to_num(row) @ fit.error_root for name, row in rows.items()}
