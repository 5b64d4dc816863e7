"""Which parameters the data determine, and how well.

The covariance is (JᵀWJ)⁻¹, from the SVD of the Jacobian with unit columns. A parameter is
undetermined if J is singular in it, or if its error is large and the curve is far from linear in
it within that error, so that the linearised error means nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from curvefit_app.arrays import Array, Mask, length
from curvefit_app.fitting.nonlinear.points import SortedPoints
from curvefit_app.fitting.nonlinear.solver.variable_projection import (
    UNBOUNDED,
    SeparableProblem,
    States,
)
from curvefit_app.fitting.nonlinear.starts.magnitudes import Magnitudes
from curvefit_app.fitting.nonlinear.x_origin import phases

_DEPENDENT = 1e-11
VAGUE, ADRIFT = 0.5, 2  # errors, as multiples of the value itself


@dataclass(frozen=True)
class Identifiability:
    """One entry for each free parameter, in the model's order."""

    root: Array  # of their covariance, for √w scaled as in the problem and unit error variance
    at_bound: Mask
    undetermined: Mask
    vague: Mask  # their errors are too large for a symmetric interval to hold
    redundant: Mask  # so far undetermined that `root` leaves them out
    scatter: float  # of a point of weight 1, in the units of y
    chances: Callable[[], Array]  # how often a search of noise would find as large a linear one


def assess(
    problem: SeparableProblem, states: States, sample: SortedPoints, stuck: Mask
) -> Identifiability:
    """Assess a stack of one. Parameters that are `stuck` count as being at a bound."""
    model, count = problem.model, len(problem.model.linear)
    values = np.append(states.linear[0], states.theta[0])
    units = np.where(np.arange(len(values)) < count, problem.unit[0], 1.0)
    low, high = problem.limits / units
    at_bound = (values <= low) | (values >= high) | stuck
    jacobian = states.jacobian[0].T * ~at_bound
    sizes = length(jacobian)
    sizes[sizes < 1e-290] = np.inf
    _, singular, directions = np.linalg.svd(
        jacobian / sizes, full_matrices=len(jacobian) < len(sizes)
    )
    rank = int((singular > _DEPENDENT).sum())
    root = directions[:rank].T / singular[:rank] / sizes[:, None]
    redundant = _redundant(length(directions[rank:]), np.abs(values) * sizes) & ~at_bound

    undetermined = redundant.copy()
    spare = len(problem.points) - len(values)
    scatter = length(states.residual[0]) / np.sqrt(spare) if spare > 0 else 0
    errors = length(root, 1) * max(scatter, 100 * states.noise[0])
    shares = errors / _reference_sizes(problem, values, errors)
    vague = np.zeros(len(values), bool)
    for i in count + np.flatnonzero(((shares > VAGUE) & ~at_bound)[count:]):
        name = model.names[i]
        vague[i] = name in problem.scales or _bends(
            problem.on(sample), problem.values(states), name, errors[i], 1e-3 * scatter
        )
    adrift = vague & (shares > ADRIFT)
    if adrift.any():
        # A parameter with a large error that comes almost wholly from these is undetermined too.
        unit_rows = np.nan_to_num(root / length(root, 1)[:, None])
        shared, _ = np.linalg.qr(unit_rows[adrift].T)
        carried = length(unit_rows @ shared, 1) > 0.99
        undetermined |= adrift | (carried & (errors > np.abs(values)) & ~at_bound)
    root *= (units / problem.unit[0])[:, None]
    chances = partial(_false_alarm_chances, problem, states)
    return Identifiability(
        root, at_bound, undetermined, vague, redundant, scatter * problem.unit[0], chances
    )


def _redundant(shares: Array, effects: Array) -> Mask:
    """The parameters that the others can compensate for, from their `shares` of J's null space."""
    plain = shares > 1e-6
    if not shares.any():
        return plain
    # Beside two huge terms that cancel, a small share may still be a large change in a value.
    changes = shares / effects
    least = changes[plain].min(initial=np.inf)
    return np.asarray(plain | ((shares > 1e-12) & (changes > 0.01 * least) & (least > 0)))


def _false_alarm_chances(problem: SeparableProblem, states: States) -> Array:
    """The F test of each linear parameter, allowing for a few tries at every x or frequency."""
    columns = states.jacobian[0, : len(problem.model.linear)].T
    sizes = length(columns) + 1e-300
    lost = states.linear[0] * sizes / np.linalg.norm(np.linalg.pinv(columns / sizes), axis=1)
    growth = 1 + lost**2 / states.cost[0]  # of the RSS, without that parameter
    spare = len(problem.points) - len(problem.model.names)
    chances: Array = 3 * len(problem.points.levels) * growth ** (-spare / 2) * (spare > 0)
    return chances


def _reference_sizes(problem: SeparableProblem, values: Array, errors: Array) -> Array:
    """What each error is compared with: the value, the span of x for a position, or a radian."""
    sizes = np.abs(values)
    angles = phases(problem.tree)
    sizes[[name in angles for name in problem.model.names]] = 1
    narrowest = min(np.ptp(x) for x in problem.points.x)
    if (errors[len(problem.model.linear) :] <= VAGUE * narrowest).all():
        return sizes  # no position could be vague by its span, and finding the positions is slow
    for name, (index, _) in Magnitudes(problem).places.items():
        if name in problem.model.nonlinear:
            i = problem.model.names.index(name)
            sizes[i] = min(sizes[i], np.ptp(problem.points.x[index]))
    return sizes


def _bends(
    problem: SeparableProblem, values: dict[str, float], name: str, error: float, negligible: float
) -> bool:
    """Whether the curve is far from linear in a parameter, within one error of its value.

    If so, that error means nothing. If not, the value merely lies near zero, as a phase may.
    """
    x, weights = problem.points.x, np.sqrt(problem.points.weights)
    curve = problem.curve(values)
    middle = curve.values(x)
    slope = np.nan_to_num(curve.gradient(x)[problem.model.names.index(name)])
    low, high = problem.bounds.get(name, UNBOUNDED)
    for step in np.clip([error, -error], low - values[name], high - values[name]):
        change = problem.curve(values | {name: values[name] + step}).values(x) - middle
        bend, straight = length((change - step * slope) * weights), length(step * slope * weights)
        if not bend < 0.5 * straight + negligible * problem.unit[0]:
            return True
    return False
