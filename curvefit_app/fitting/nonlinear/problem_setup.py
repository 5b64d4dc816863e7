"""Check the data and the user's settings, and set up the problem that they describe."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError, name_rows
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, Values
from curvefit_app.fitting.nonlinear.points import PointStack
from curvefit_app.fitting.nonlinear.reporting import shift_origin
from curvefit_app.fitting.nonlinear.solver.small_matrices import column_lengths
from curvefit_app.fitting.nonlinear.solver.variable_projection import UNBOUNDED, SeparableProblem
from curvefit_app.fitting.nonlinear.x_origin import ORIGIN, origins_of
from curvefit_app.fitting.spec import Parameter


def check_points(
    definition: CurveDefinition,
    settings: Sequence[Parameter],
    stack: PointStack,
    domains: Sequence[Domain],
) -> dict[int, CurvefitError]:
    """Why some curves of a sorted stack cannot be fitted."""
    errors, x = {}, stack.x[0]
    if definition.domain != "any":
        positive = definition.domain == "positive"
        outside = np.less_equal if positive else np.less
        for i in np.flatnonzero(outside(x[:, 0], 0)).tolist():
            bad = domains[i].table_rows(np.flatnonzero(outside(domains[i].x[0], 0)))
            rows = name_rows(np.unique(bad))
            text = (
                f"This curve needs every x above zero, and {domains[i].labels[0]} is not in "
                f"{rows}; give temperatures in kelvin."
                if positive
                else f"This curve is undefined for a negative x, as in {rows}; "
                "if x is a log dose, choose the sigmoid."
            )
            errors[i] = CurvefitError(text, rows=bad)
    needed = max(1, len(definition.meanings) - len(fixed_values(settings)))
    counts = 1 + (x[:, 1:] != x[:, :-1]).sum(axis=1) if len(stack.x) == 1 else stack.counts
    for i in np.flatnonzero(counts < needed).tolist():
        what = "points" if counts[i] == stack.counts[i] else "different x values"
        errors[i] = CurvefitError(
            f"This curve needs at least {needed} {what}, one for each free parameter, "
            f"but the data have {counts[i]}."
        )
    return errors


def fixed_values(settings: Sequence[Parameter]) -> dict[str, float]:
    pinned = {p.name: p.low for p in settings if p.low is not None and p.low == p.high}
    return pinned | {p.name: p.fixed for p in settings if p.fixed is not None}


def constants_and_bounds(
    definition: CurveDefinition, settings: Sequence[Parameter]
) -> tuple[dict[str, float], dict[str, tuple[float, float]]]:
    constants = fixed_values(settings)
    bounds = dict(definition.limits)
    for p in settings:
        if not all(math.isfinite(value) for value in (p.start, p.fixed) if value is not None):
            raise CurvefitError(f"The value given for {p.name} must be a finite number.")
        low, high = definition.limits.get(p.name, UNBOUNDED)
        low, high = low if p.low is None else p.low, high if p.high is None else p.high
        if not (low <= high and low < math.inf and high > -math.inf):
            raise CurvefitError(f"The lower bound of {p.name} must lie below its upper bound.")
        if p.low is not None or p.high is not None:
            bounds[p.name] = low, high
    return constants, {name: limits for name, limits in bounds.items() if name not in constants}


def build_problem(
    definition: CurveDefinition, settings: Sequence[Parameter], stack: PointStack
) -> SeparableProblem:
    constants, bounds = constants_and_bounds(definition, settings)
    origins = {}
    if definition.moved:
        # A setting on a value at x = 0 holds only while x is counted from there.
        free = definition.moved.keys().isdisjoint([*constants, *bounds])
        origins[ORIGIN] = origins_of(stack.x[0]) if free else np.zeros(len(stack))
    weighted = stack.y
    if (root := stack.root_weights) is not None:
        stack = replace(stack, root_weights=(root := root / root.max(axis=1, keepdims=True)))
        weighted = weighted * root
    sizes = np.minimum(column_lengths(weighted), 1e307)
    unit = np.ldexp(1.0, np.frexp(sizes)[1])  # a power of two divides exactly
    scales = frozenset(definition.scales)
    ranges = {name: stack.x[0][:, [0, -1]] for name in definition.within_x}
    return SeparableProblem(
        definition.tree, stack, unit, constants, bounds, scales, origins, ranges
    )


def shifted_starts(
    definition: CurveDefinition, starts: Values, problem: SeparableProblem
) -> dict[str, Array]:
    """The user's starts for each curve, with x counted from its origin."""
    starts = {name: value for name, value in starts.items() if name not in problem.constants}
    found = {name: np.full(len(problem.stack), float(value)) for name, value in starts.items()}
    origins = problem.curve_constants.get(ORIGIN, np.array([problem.constants.get(ORIGIN, 0)]))
    given = dict.fromkeys(definition.meanings, math.nan) | starts | dict(problem.constants)
    for i in np.flatnonzero(origins) if starts else ():
        moved, _ = shift_origin(definition, given, -origins[i])
        for name in starts:
            found[name][i] = moved[name]
    # A start that needs one that was not given cannot be moved, and is left to the search.
    return {name: values for name, values in found.items() if not np.isnan(values).all()}


def undefined(problem: SeparableProblem, theta: Array, domain: Domain) -> CurvefitError:
    """The error for a formula that no parameters could make finite on every row."""
    model = problem.model
    values = dict.fromkeys(model.linear, 1.0) | dict(zip(model.nonlinear, theta, strict=True))
    bad = np.flatnonzero(np.isnan(problem.curve({**problem.constants, **values}).values(domain.x)))
    if not len(bad):
        return CurvefitError("The formula overflows on these data: give x or y in other units.")
    rows = domain.table_rows(bad)
    return CurvefitError(
        f"The formula is undefined or overflows in {name_rows(np.unique(rows))}, whatever "
        "parameters were tried: change it, or exclude those rows.",
        rows=rows,
    )
