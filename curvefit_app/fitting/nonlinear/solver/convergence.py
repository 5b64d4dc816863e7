"""Decide whether a descent that did not plainly converge has reached an answer all the same."""

from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Mask
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.nonlinear.definition import CurveDefinition
from curvefit_app.fitting.nonlinear.identifiability import assess
from curvefit_app.fitting.nonlinear.solver.levenberg_marquardt import Descent
from curvefit_app.fitting.nonlinear.solver.minimisation import Minimiser, has_settled
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem, States
from curvefit_app.fitting.nonlinear.starts.search import polish
from curvefit_app.fitting.nonlinear.two_lines import settle_on_corners


def conclude(minimiser: Minimiser, found: Descent) -> tuple[Mask, dict[int, CurvefitError]]:
    """Finish `found` in place. Gives stuck[curve, parameter], and the curves that failed."""
    problem = minimiser.problem
    if minimiser.definition.has_break:
        settle_on_corners(problem, found)
    stuck = np.zeros((len(found.converged), len(problem.model.names)), bool)
    errors: dict[int, CurvefitError] = {}

    if minimiser.rough:
        return stuck, errors

    def drifts(curve: int) -> bool:
        """Parameters may drift without end while the curve itself has settled."""
        one, sample = problem.single(curve), minimiser.sample.stack.curve(curve)
        return bool(
            assess(one, found.states.single(curve), sample, stuck[curve]).undetermined.any()
        )

    unfinished = np.flatnonzero(~found.converged & np.isfinite(found.states.cost)).tolist()
    curves = np.array([i for i in unfinished if not (found.stalled[i] and drifts(i))], np.intp)
    if not len(curves):
        return stuck, errors
    again = polish(problem, found.states.theta[curves], curves, 100)
    settled = has_settled(problem, found.states.take(curves), again.states)
    found.put(curves, again)
    for i, has_stopped in zip(curves.tolist(), settled, strict=True):
        if found.converged[i] or (has_stopped and drifts(i)):
            continue
        one = problem.single(i)
        if found.stalled[i] and (result := _around_obstacle(one, found.states.single(i))):
            found.states.put(np.array([i]), problem.at(result[0].theta, np.array([i])))
            stuck[i] = result[1]
        elif not (has_stopped and _is_level(one, found.states.single(i))):
            errors[i] = _not_converged(minimiser.definition, one)
    return stuck, errors


def _is_level(problem: SeparableProblem, states: States) -> bool:
    """Whether the minimum is within a thousandth of an error. Large residuals, as from a peak that
    the model leaves out, make the steps overshoot, so that they never reach the last digit."""
    slopes, residual = states.projected[0].T, states.residual[0]
    sizes = np.hypot.reduce(slopes)
    removable = residual @ np.linalg.qr(slopes[:, sizes > 0] / sizes[sizes > 0])[0]
    return bool(sizes.all() and removable @ removable < 1e-6 * states.cost[0] / len(problem.points))


def _around_obstacle(problem: SeparableProblem, states: States) -> tuple[States, Mask] | None:
    """Finish a descent that one parameter blocks, at a kink or where the formula ends."""
    if np.abs(np.log(np.abs(states.linear[states.linear != 0]))).max(initial=0) > 550:
        return None  # the obstacle is the range of floating-point numbers
    stuck = np.zeros(len(problem.model.names), bool)
    held = {}
    theta, cost = states.theta[0], states.cost[0]
    for i, name in enumerate(problem.model.nonlinear):
        slope = states.projected[0, i]
        nudge = 1e-5 * np.sqrt(cost) / (np.hypot.reduce(slope) or np.inf)
        costs = problem.costs(theta + np.outer([nudge, -nudge], np.arange(len(theta)) == i))
        downhill = costs[int(slope @ states.residual[0] < 0)]
        if downhill >= cost:
            held[name] = (theta[i], theta[i])
            stuck[len(problem.model.linear) + i] = np.isinf(costs).any()
    found = polish(replace(problem, bounds={**problem.bounds, **held}), theta[None])
    return (found.states, stuck) if found.converged[0] else None


def _not_converged(definition: CurveDefinition, problem: SeparableProblem) -> CurvefitError:
    points, hint = problem.points, ""
    if definition.is_typed and len(points.x) == 1 and points.x[0][0] >= 100 * points.span:
        hint = f"; as x is far from zero, it may help to write (x - {points.x[0][0]:.15g}) for x"
    return CurvefitError(
        "The fit did not converge. Give starts or bounds, or choose a curve with fewer "
        f"parameters{hint}."
    )
