"""Which parameters the data determine, and how well."""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Mask, length
from curvefit_app.fitting.nonlinear.magnitudes import Magnitudes
from curvefit_app.fitting.nonlinear.problem import Problem, States
from curvefit_app.fitting.nonlinear.rows import Rows

_DEPENDENT = 1e-11
_LOOSE = 2  # an error this many times the value itself calls for a closer look


@dataclass(frozen=True)
class Verdict:
    """One entry for each free parameter, in the model's order."""

    root: Array  # of their covariance, for √w scaled as in the problem and unit error variance
    at_bound: Mask
    undetermined: Mask


def judge(problem: Problem, states: States, sample: Rows, stuck: Mask) -> Verdict:
    """Judge the first of `states`. Parameters that are `stuck` count as being at a bound."""
    model, count = problem.model, len(problem.model.linear)
    values = np.append(states.linear[0], states.theta[0])
    units = np.where(np.arange(len(values)) < count, problem.unit, 1.0)
    low, high = problem.limits / units
    at_bound = (values <= low) | (values >= high) | stuck
    jacobian = states.jacobian[0] * ~at_bound
    sizes = length(jacobian)
    sizes[sizes < 1e-290] = np.inf
    _, singular, directions = np.linalg.svd(jacobian / sizes)
    rank = int((singular > _DEPENDENT).sum())
    root = directions[:rank].T / singular[:rank] / sizes[:, None]
    # A change in these can be undone exactly by the others.
    undetermined = (length(directions[rank:]) > 1e-6) & ~at_bound

    spare = len(problem.rows) - len(values)
    scatter = length(states.residual[0]) / np.sqrt(spare) if spare > 0 else 0
    errors = length(root, 1) * max(scatter, 100 * states.noise[0])
    loose = (errors > _LOOSE * _yardsticks(problem, values)) & ~at_bound
    adrift = np.zeros(len(values), bool)
    for i in count + np.flatnonzero(loose[count:]):
        name = model.names[i]
        adrift[i] = name in problem.scales or _bends(
            problem.on(sample), problem.values(states), name, errors[i]
        )
    if adrift.any():
        # Others go with them if most of their error comes from them, and it is large.
        unit_rows = np.nan_to_num(root / length(root, 1)[:, None])
        shared, _ = np.linalg.qr(unit_rows[adrift].T)
        carried = length(unit_rows @ shared, 1) > 0.99
        undetermined |= adrift | (carried & (errors > np.abs(values)) & ~at_bound)
    return Verdict(root * (units / problem.unit)[:, None], at_bound, undetermined)


def _yardsticks(problem: Problem, values: Array) -> Array:
    """What each error is held against: the value, or for a position the span of x if less."""
    sizes = np.abs(values)
    for name, (index, _) in Magnitudes(problem).places.items():
        if name in problem.model.nonlinear:
            i = problem.model.names.index(name)
            sizes[i] = min(sizes[i], np.ptp(problem.rows.x[index]))
    return sizes


def _bends(problem: Problem, values: dict[str, float], name: str, error: float) -> bool:
    """Whether the curve is far from linear in a parameter, within one error of its value.

    If so, that error means nothing. If not, the value merely lies near zero, as a phase may.
    """
    x, weights = problem.rows.x, np.sqrt(problem.rows.weights)
    curve = problem.curve(values)
    middle = curve.values(x)
    slope = np.nan_to_num(curve.gradient(x)[problem.model.names.index(name)])
    for step in (error, -error):
        change = problem.curve(values | {name: values[name] + step}).values(x) - middle
        if not length((change - step * slope) * weights) < 0.5 * length(step * slope * weights):
            return True
    return False
