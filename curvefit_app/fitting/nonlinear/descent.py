"""Levenberg-Marquardt on the nonlinear parameters, from many starts at once."""

from typing import NamedTuple

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, length
from curvefit_app.fitting.nonlinear.problem import Problem, States

EXACT = 1e-17
"""The tolerance of a final answer: the share of the RSS that one more step could remove."""

_LONGEST_RATIO = 1.5  # a scale changes by at most e to this power in one step
_LADDER = np.append(0, 3.0 ** np.arange(-56, 8))[:, None]
_PATIENCE = 7


class Descent(NamedTuple):
    """Where each start ended, the best first."""

    states: States
    converged: Mask
    stalled: Mask  # no longer gaining, though not at a smooth minimum


class _Slope(NamedTuple):
    """The singular value decomposition of the scaled Jacobian."""

    reach: Array  # the largest effect that each parameter has had
    values: Array
    directions: Array
    pull: Array  # the residual along each direction


def descend(
    problem: Problem, theta: Array, steps: int, tolerance: float, damping: float = 1e-2
) -> Descent:
    """Go downhill from each row of `theta`. Starts that clearly cannot win are left early."""
    ends = problem.at(theta)
    converged, stalled = np.zeros((2, len(theta)), bool)
    scales = np.array([name in problem.scales for name in problem.model.nonlinear], bool)
    active = np.flatnonzero(np.isfinite(ends.cost))
    now = ends.take(active)
    reach = np.zeros(now.theta.shape)
    lam, growth = np.full(len(active), damping), np.full(len(active), 2.0)
    idle = np.zeros(len(active), int)
    for step in range(steps + 1):
        ratios = scales & (now.theta != 0)
        slope = _slope(problem, now, ratios, reach)
        promise = (slope.pull**2).sum(axis=1)
        converged[active] = promise <= tolerance * now.cost + now.noise**2
        stalled[active] = idle >= _PATIENCE
        going = ~(converged | stalled)[active] & (step < steps)
        if step >= 3:
            going &= now.cost - 4 * promise <= min(now.cost.min(), ends.cost.min())
        if not going.all():
            _store(ends, active, now)
            active, now, slope = active[going], now.take(going), _Slope(*(f[going] for f in slope))
            ratios, promise = ratios[going], promise[going]
            lam, growth, idle = lam[going], growth[going], idle[going]
        if not len(active):
            break
        reach = slope.reach
        moved, lam, expected, curvature = _step(problem, now.theta, slope, ratios, lam)
        trial = problem.at(moved)
        gain = now.cost - trial.cost
        # The last digits lie below what the RSS can resolve, so there the step is trusted.
        blur = 4 * now.noise * np.sqrt(now.cost)
        accepted = (gain > 0) | ((promise < blur) & (gain > -blur))
        quality = np.where(expected < blur, 0.5, gain / expected)
        eased = np.where(quality > 0.25, lam, 2 * lam + curvature / 2)
        eased = np.where(quality > 0.75, lam / 8, eased)
        lam = np.where(accepted, eased, (lam + curvature) * growth - curvature)
        growth = np.where(accepted, 2, 2 * growth)
        slow = gain < np.minimum(max(tolerance, 1e-9) * now.cost, 1e-3 * promise)
        idle = np.where(slow, idle + 1, 0)
        if accepted.all():
            now = trial
        else:
            _store(now, accepted, trial.take(accepted))
    order = np.argsort(ends.cost, kind="stable")
    return Descent(ends.take(order), converged[order], stalled[order])


def _store(into: States, where: Indices | Mask, states: States) -> None:
    for field, values in zip(into, states, strict=True):
        field[where] = values


def _slope(problem: Problem, now: States, ratios: Mask, reach: Array) -> _Slope:
    jacobian = now.projected
    if problem.bounds:
        low, high = problem.theta_limits
        push = (now.residual[:, None] @ jacobian)[:, 0]
        held = ((now.theta <= low) & (push <= 0)) | ((now.theta >= high) & (push >= 0))
        jacobian = jacobian * ~held[:, None]
    jacobian = jacobian * np.where(ratios, now.theta, 1)[:, None]
    # Remembering a parameter's past effect keeps it from leaping away when that effect fades.
    reach = np.maximum(reach / 2, length(jacobian, 1))
    reach = np.maximum(reach, np.where(ratios, 0.1 * np.sqrt(now.cost)[:, None], 1e-300))
    u, values, directions = np.linalg.svd(
        np.nan_to_num(jacobian / reach[:, None]), full_matrices=False
    )
    kept = values > 1e-12
    pull = (now.residual[:, None] @ u)[:, 0] * kept
    return _Slope(reach, np.where(kept, values, 1), directions, pull)


def _step(
    problem: Problem, theta: Array, slope: _Slope, ratios: Mask, lam: Array
) -> tuple[Array, Array, Array, Array]:
    """The next parameters, the damping used, the gain expected and the curvature on the way."""
    values, pull = slope.values, slope.pull
    along = values * pull / (values**2 + lam[:, None])
    change = (along[:, None] @ slope.directions)[:, 0] / slope.reach
    if (np.abs(change * ratios) > _LONGEST_RATIO).any():
        lams = lam[:, None, None] + _LADDER
        alongs = (values * pull)[:, None] / (values[:, None] ** 2 + lams)
        changes = alongs @ slope.directions / slope.reach[:, None]
        short = (np.abs(changes * ratios[:, None]) <= _LONGEST_RATIO).all(axis=2)
        first = np.arange(len(theta)), short.argmax(axis=1)
        lam, along, change = lams[first][:, 0], alongs[first], changes[first]
    effect = values * along
    expected = (effect * (2 * pull - effect)).sum(axis=1)
    curvature = (effect**2).sum(axis=1) / ((along**2).sum(axis=1) + 1e-300)
    moved = np.where(ratios, theta * np.exp(change), theta + change)
    return moved.clip(*problem.theta_limits), lam, expected, curvature
