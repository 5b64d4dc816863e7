"""The one way from rows and settings to a fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError, Notice, listing
from curvefit_app.fitting.catalogue import BASES, Family, options_of
from curvefit_app.fitting.curves import CurveSolver
from curvefit_app.fitting.linear.problem import Problem
from curvefit_app.fitting.linear.solver import LinearSolver
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.robust import bisquare, without_robust_weights
from curvefit_app.fitting.rows import Data, Output
from curvefit_app.fitting.solution import Solution
from curvefit_app.fitting.spec import FitSpec, Penalty
from curvefit_app.fitting.weights import Weights, depends_on_y, weigh
from curvefit_app.progress import checkpoint

_ROUNDS = 1000
_CHOOSING_ROUNDS = 3  # Auto then keeps its degree and λ, or it might flip between two for ever
_HOLD_ROWS = 2_000


class Solver(Protocol):
    def __call__(
        self, problem: Problem, output: int, like: Solution | None = None, rough: bool = False
    ) -> Solution: ...


def solver_for(data: Data, spec: FitSpec, family: Family | None = None) -> Solver:
    options = options_of(spec.model)
    if family := family or BASES.get(spec.model.kind):
        return LinearSolver(data.domain, spec, family, options, data.bases)
    return CurveSolver(data.domain, spec, options, data.bases)


def fit_output(
    output: Output, spec: FitSpec, family: Family | None = None, draft: bool = False
) -> Fit:
    """Fit one output. `family` stands in for the model's kind when the terms are callables.

    A `draft` may keep the last fit's iterated weights, and then says that it is provisional.
    """
    data = output.data
    if not 0 < spec.level < 1:
        raise CurvefitError("The confidence level must be between 0 and 1, such as 0.95.")
    if not data.domain.count:
        reasons = listing([skipped.reason for skipped in output.skipped], 3)
        raise CurvefitError(f"There are no rows left to fit{f' ({reasons})' * bool(reasons)}.")
    solve = solver_for(data, spec, family)
    if isinstance(solve, CurveSolver):
        spec = FitSpec(spec.model, spec.weighting, Penalty(), spec.robust, spec.level)
    with np.errstate(all="ignore"):
        weights, index = _weights(output)
        if not (weights.follow_curve or spec.robust):
            return Fit(output, spec, solve(weights.problem, index), weights)
        key = "last", output.index, spec.robust
        if draft and data.domain.count > _HOLD_ROWS and (held := data.weights.get(key)):
            return Fit(output, spec, solve(held.problem, 0), held, provisional=True)
        fit, final = _iterate(output, spec, solve, weights, index)
        data.weights[key] = replace(weights, problem=final)
        return fit


def fit_outputs(
    outputs: Sequence[Output], spec: FitSpec, draft: bool = False
) -> list[Fit | CurvefitError]:
    """Fit each output. One that fails gives its error, and the others go on."""
    fits: list[Fit | CurvefitError] = []
    for done, output in enumerate(outputs):
        checkpoint(done / len(outputs) if done else None)
        try:
            fits.append(fit_output(output, spec, draft=draft))
        except CurvefitError as error:
            fits.append(error.with_traceback(None))
    return fits


def _weights(output: Output) -> tuple[Weights, int]:
    """The output's weights, and its place among the outputs that share them."""
    data = output.data
    own = depends_on_y(data.weighting)
    key, ys = (output.index, (data.ys[output.index],)) if own else (None, data.ys)
    if key not in data.weights:
        data.weights[key] = weigh(data.domain, ys, data.weighting, data.column)
    return data.weights[key], 0 if own else output.index


def _iterate(
    output: Output, spec: FitSpec, solve: Solver, weights: Weights, index: int
) -> tuple[Fit, Problem]:
    """Refit until the weights that the curve implies are those that it was fitted with."""
    domain, y, prior = output.data.domain, weights.problem.ys[index], weights.problem.root
    solution = solve(weights.problem, index, rough=True)
    fitted = solution.curve.values(domain.x)
    pace, last, robust, before = 1.0, np.inf, None, np.zeros_like(y)
    for turn in range(_ROUNDS):
        checkpoint()
        if weights.follow_curve:
            prior = 1 / weights.spread(domain.x, fitted)
            if not np.isfinite(prior).all():
                raise _reaches_zero(spec)
        root = scale = np.ones_like(y) if prior is None else prior
        size = np.abs(y * scale).max()
        if spec.robust:
            robust = bisquare((y - fitted) * scale, 1e-13 * size)
            root = scale * np.sqrt(robust.weights)
        problem = Problem(domain, (y,), root)
        solution = solve(problem, 0, None if turn < _CHOOSING_ROUNDS else solution, rough=True)
        step = solution.curve.values(domain.x) - fitted
        moved = step * scale / (size or 1)
        change = np.abs(moved).max()
        # Below 1e-8, a step that no longer shrinks is the solver's own rounding.
        if change < 1e-12 or last <= change < 1e-8:
            break
        # Smaller steps cure a swing to and fro, but would only prolong a slow, steady drift.
        if moved @ before < 0 and change > 0.9 * last and turn > _CHOOSING_ROUNDS:
            pace = max(pace * 0.8, 0.2)
        leap = _leap(moved, before) if turn % 4 == 3 and pace == 1 and change < 1e-3 else 1.0
        fitted, before = fitted + pace * leap * step, moved
        last = change if leap == 1 else np.inf
    if spec.weighting.kind in ("1/y", "1/y^2") and weights.follow_curve:
        _check_clear_of_zero(fitted, spec)
    if change > 1e-5:
        raise CurvefitError(
            "The weights did not settle, so there is no single answer: "
            + ("turn the robust fit off." if spec.robust else "choose other weights.")
        )
    solution = solve(problem, 0, solution)
    final = replace(weights, problem=problem)
    if robust:
        final = replace(weights, problem=Problem(domain, (y,), prior))
        solution = without_robust_weights(solution, final.problem)
        if ignored := int(np.count_nonzero(robust.weights == 0)):
            text = f"The robust fit gives no weight to {ignored:,} of the points."
            solution = replace(solution, notices=(*solution.notices, Notice("robust-zero", text)))
    fit = Fit(output, spec, solution, final, robust, solved=problem)
    if robust and ignored and ignored > fit.dof - 0.5:
        # The curve passes through all that remain, and its errors would be those of rounding.
        raise CurvefitError(
            "There are too few points for a robust fit, as none would be left to judge the "
            "scatter by: turn the robust fit off, or use a simpler model."
        )
    return fit, problem


def _leap(step: Array, before: Array) -> float:
    """Steps that shrink by one ratio along one line add up to 1/(1 − ratio) of the first."""
    along, earlier = float(step @ before), float(before @ before)
    in_line = along > 0.999 * np.sqrt(earlier * (step @ step))
    return min(1 / (1 - along / earlier), 20) if in_line and 0.6 < along / earlier < 1 else 1.0


def _check_clear_of_zero(fitted: Array, spec: FitSpec) -> None:
    # An exponential may fall through many decades, but a sum of terms this small is rounding.
    rounding = 1e-14 * np.abs(fitted).max() * (spec.model.kind in BASES)
    if fitted.min() <= rounding and fitted.max() >= -rounding:
        raise _reaches_zero(spec)


def _reaches_zero(spec: FitSpec) -> CurvefitError:
    return CurvefitError(
        f"The curve reaches zero among the data, where {spec.weighting.kind.replace('^2', '²')} "
        "weights are infinite: choose other weights, or leave out the blanks."
    )
