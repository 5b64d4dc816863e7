"""A user's own value: a formula in the fit's parameters, with a delta-method error."""

import math

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.answers import lab_names
from curvefit_app.fitting.estimates import has_no_response
from curvefit_app.fitting.formula import derivative, evaluate, names
from curvefit_app.fitting.nonlinear import parsed
from curvefit_app.fitting.read_off.measurement import Measurement, symmetric
from curvefit_app.fitting.result import Fit


def usable_names(fit: Fit) -> dict[str, str]:
    """The fit's own name for each that a formula may use, such as b1 for slope."""
    found = {
        word.replace(" ", "_").replace("-", "_"): each.name
        for each in lab_names(fit)
        for word in (each.label, each.name)
    }
    return found | {name: name for name in fit.solution.names}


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
    if solution.undetermined & {*used.values()} or (used and has_no_response(fit)):
        return Measurement(value, low=-math.inf, high=math.inf)
    if not fit.has_errors:
        return Measurement(value)
    rows = _error_rows(fit)
    errors = np.zeros(fit.error_root.shape[1])
    for word, name in used.items():
        errors += float(evaluate(derivative(tree, word), given)) * rows[name]
    return symmetric(value, float(length(errors)), fit.quantile)


def _error_rows(fit: Fit) -> dict[str, Array]:
    """Each value's row of the covariance root. One that is fixed or at a bound counts as exact."""
    solution = fit.solution
    assert solution.root is not None and solution.coefficient_root is not None
    rows = dict(zip(solution.names, solution.coefficient_root, strict=True))
    rows |= {each.name: each.gradient @ solution.root for each in solution.derived}
    return {name: np.nan_to_num(row) @ fit.error_root for name, row in rows.items()}
