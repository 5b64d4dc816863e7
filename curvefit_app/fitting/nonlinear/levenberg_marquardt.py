"""Levenberg-Marquardt on the nonlinear parameters, from many starts at once."""

from typing import NamedTuple

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, length
from curvefit_app.fitting.nonlinear.variable_projection import Problem, States

EXACT = 1e-17
"""The tolerance of a final answer: the share of the RSS that one more step could remove."""

_LONGEST_RATIO = 1.5  # a scale changes by at most e to this power in one step
_LADDER = np.append(0, 3.0 ** np.arange(-56, 8))[:, None]
_PATIENCE = 5
_NEAR = 1e-3  # less damping than this says that the starts are already near their minima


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
    problem: Problem,
    theta: Array,
    steps: int,
    tolerance: float,
    damping: float = 1e-2,
    share: float = 0,
) -> Descent:
    """Go downhill from each row of `theta`. Starts that clearly cannot win are left early.

    It is enough to get within `share` of the gain that the first step promised.
    """
    ends = problem.at(theta)
    converged, stalled = np.zeros((2, len(theta)), bool)
    scales = np.array([name in problem.scales for name in problem.model.nonlinear], bool)
    active = np.flatnonzero(np.isfinite(ends.cost))
    now = ends.take(active)
    reach = np.zeros(now.theta.shape)
    lam, growth = np.full(len(active), damping), np.full(len(active), 2.0)
    idle, pace = np.zeros(len(active), int), np.full(len(active), np.inf)
    negligible = max(tolerance, 1e-4 / len(problem.rows))
    enough = 0.0
    for step in range(steps + 1 if len(active) else 0):
        ratios = scales & (now.theta != 0)
        slope = _slope(problem, now, ratios, reach)
        promise = (slope.pull**2).sum(axis=1)
        converged[active] = promise <= tolerance * now.cost + now.noise**2 + enough
        enough = enough if step else share * promise.min()
        stalled[active] = idle >= _PATIENCE
        going = ~(converged | stalled)[active] & (step < steps)
        if step >= 3 or damping < _NEAR:
            hope = (
                4 * promise
                if damping < _NEAR
                else np.minimum(4 * promise, 3 * (steps - step) * pace)
            )
            going &= now.cost - hope <= min(now.cost.min(), ends.cost.min())
        if not going.all():
            _store(ends, active, now)
            active, now, slope = active[going], now.take(going), _Slope(*(f[going] for f in slope))
            ratios, promise, pace = ratios[going], promise[going], pace[going]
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
        pace = np.where(accepted, gain, pace)
        slow = gain < np.minimum(negligible * now.cost, 1e-3 * promise)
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
    jacobian = now.projected * np.where(ratios, now.theta, 1)[:, None]
    sizes = length(jacobian, 1)
    # Remembering a parameter's past effect keeps it from leaping away when that effect fades.
    least = np.where(ratios, 0.1 * np.sqrt(now.cost)[:, None], 1e-300)
    reach = np.maximum(np.maximum(reach / 2, sizes), least)
    jacobian /= reach[:, None]
    moving = sizes > 0
    low, high = problem.theta_limits
    sides = (now.theta >= high).astype(int) - (now.theta <= low) if problem.bounds else None
    if sides is None or not sides.any():
        return _decompose(jacobian, moving, now.residual, reach)
    # A parameter at a bound stays there if the gradient, or else the step, would take it out.
    sides *= np.where(ratios & (now.theta < 0), -1, 1)
    moving &= (low < high) & (sides * (now.residual[:, None] @ jacobian)[:, 0] <= 0)
    slope = _decompose(jacobian, moving, now.residual, reach)
    leaving = sides * ((slope.pull / slope.values)[:, None] @ slope.directions)[:, 0] > 0
    return _decompose(jacobian, moving & ~leaving, now.residual, reach) if leaving.any() else slope


def _decompose(jacobian: Array, moving: Mask, residual: Array, reach: Array) -> _Slope:
    u, values, directions = np.linalg.svd(jacobian * moving[:, None], full_matrices=False)
    kept = values > 1e-12
    pull = (residual[:, None] @ u)[:, 0] * kept
    return _Slope(reach, np.where(kept, values, 1), directions * moving[:, None], pull)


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
