"""Check the data and the user's settings, and set up the problem that they describe."""

import math
from collections.abc import Sequence

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError, name_rows
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.nonlinear.form import Form, Values
from curvefit_app.fitting.nonlinear.origin import ORIGIN, origin_of
from curvefit_app.fitting.nonlinear.report import move
from curvefit_app.fitting.nonlinear.rows import Rows
from curvefit_app.fitting.nonlinear.variable_projection import Problem
from curvefit_app.fitting.spec import Parameter


def check_rows(form: Form, settings: Sequence[Parameter], rows: Rows, domain: Domain) -> None:
    needed = max(1, len(form.meanings) - len(_fixed(settings)))
    count = len(rows.levels) if len(rows) and len(rows.x) == 1 else len(rows)
    if count < needed:
        what = "points" if count == len(rows) else "different x values"
        raise CurvefitError(
            f"This curve needs at least {needed} {what}, one for each free parameter, "
            f"but the data have {count}."
        )
    if form.domain == "positive" and rows.x[0][0] <= 0:
        bad = domain.table_rows(np.flatnonzero(domain.x[0] <= 0))
        raise CurvefitError(
            f"This curve needs every x above zero, and {domain.labels[0]} is not in "
            f"{name_rows(np.unique(bad))}; give temperatures in kelvin.",
            rows=bad,
        )
    if form.domain == "not negative" and rows.x[0][0] < 0:
        bad = domain.table_rows(np.flatnonzero(domain.x[0] < 0))
        raise CurvefitError(
            f"This curve is undefined for a negative x, as in {name_rows(np.unique(bad))}; "
            "if x is a log dose, choose the sigmoid.",
            rows=bad,
        )


def _fixed(settings: Sequence[Parameter]) -> dict[str, float]:
    pinned = {p.name: p.low for p in settings if p.low is not None and p.low == p.high}
    return pinned | {p.name: p.fixed for p in settings if p.fixed is not None}


def pose(form: Form, settings: Sequence[Parameter], rows: Rows) -> Problem:
    constants = _fixed(settings)
    bounds = {name: (low, math.inf) for name, low in form.floors.items()}
    for p in settings:
        if not all(math.isfinite(value) for value in (p.start, p.fixed) if value is not None):
            raise CurvefitError(f"The value given for {p.name} must be a finite number.")
        low = form.floors.get(p.name, -math.inf) if p.low is None else p.low
        high = math.inf if p.high is None else p.high
        if not (low <= high and low < math.inf and high > -math.inf):
            raise CurvefitError(f"The lower bound of {p.name} must lie below its upper bound.")
        if p.low is not None or p.high is not None:
            bounds[p.name] = low, high
    bounds = {name: limits for name, limits in bounds.items() if name not in constants}
    if form.moved:
        # A setting on a value at x = 0 holds only while x is counted from there.
        steered = not form.moved.keys().isdisjoint([*constants, *bounds])
        constants[ORIGIN] = 0.0 if steered else origin_of(rows)
    weighted = rows.y if rows.root_weights is None else rows.y * rows.root_weights
    largest = max(float(weighted.max()), -float(weighted.min())) or 1.0
    size = largest * (float(np.linalg.norm(weighted / largest)) or 1.0)
    unit = math.ldexp(1, math.frexp(min(size, 1e307))[1])  # a power of two divides exactly
    return Problem(form.tree, rows, unit, constants, bounds, frozenset(form.scales))


def starts_for(form: Form, settings: Sequence[Parameter], problem: Problem) -> Values:
    """The user's starts, for x counted from the problem's origin. Some may not carry over."""
    starts = {p.name: p.start for p in settings if p.start is not None and p.fixed is None}
    if not (starts and form.moved):
        return starts
    given = dict.fromkeys(form.meanings, math.nan) | starts | dict(problem.constants)
    moved, _ = move(form, given, -given[ORIGIN])
    return {name: moved[name] for name in starts if math.isfinite(moved[name])}


def undefined(problem: Problem, theta: Array, domain: Domain) -> CurvefitError:
    """The error for a formula that no parameters could make finite on every row."""
    model = problem.model
    values = dict.fromkeys(model.linear, 1.0) | dict(zip(model.nonlinear, theta[0], strict=True))
    bad = np.flatnonzero(np.isnan(problem.curve({**problem.constants, **values}).values(domain.x)))
    if not len(bad):
        return CurvefitError("The formula overflows on these data: give x or y in other units.")
    rows = domain.table_rows(bad)
    return CurvefitError(
        f"The formula is undefined or overflows in {name_rows(np.unique(rows))}, whatever "
        "parameters were tried: change it, or exclude those rows.",
        rows=rows,
    )
