"""Levenberg–Marquardt on the nonlinear parameters, for many curves and starts at once.

Each step minimises |r − Jδ|² + λ|Dδ|², where D is Moré's (1978) scaling by each parameter's
effect, and λ follows the ratio of the gain found to the gain expected. We keep our own because
scipy's `least_squares` takes one problem at a time, and is 7× slower on NIST's set even so.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, take
from curvefit_app.fitting.nonlinear.solver.small_matrices import column_lengths, svd, times
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem, States

EXACT = 1e-17
"""The tolerance of a final answer: the share of the RSS that one more step could remove."""

_LONGEST_RATIO = 1.5  # a scale changes by at most e to this power in one step
_LADDER = np.append(0, 3.0 ** np.arange(-56, 8))[:, None]
_PATIENCE = 5
_NEAR = 1e-3  # less damping than this says that the starts are already near their minima


class Descent(NamedTuple):
    """Where each start ended, sorted by curve and then by cost."""

    states: States
    converged: Mask
    stalled: Mask  # no longer gaining, though not at a smooth minimum

    def take(self, which: Indices | Mask) -> "Descent":
        return Descent(self.states.take(which), self.converged[which], self.stalled[which])

    def put(self, where: Indices | Mask, other: "Descent") -> None:
        self.states.put(where, other.states)
        self.converged[where], self.stalled[where] = other.converged, other.stalled

    def best(self) -> "Descent":
        """Each curve's lowest."""
        return self.take(np.diff(self.states.curve, prepend=-1) > 0)


class _Linearised(NamedTuple):
    """The singular value decomposition of the scaled Jacobian."""

    reach: Array  # the largest effect that each parameter has had
    values: Array
    directions: Array
    pull: Array  # the residual along each direction


def descend(
    problem: SeparableProblem,
    theta: Array,
    steps: int,
    tolerance: float | Array,
    damping: float = 1e-2,
    share: float = 0,
    curves: Indices | None = None,
    is_decided: Callable[[States, Array], Mask] | None = None,
) -> Descent:
    """Go downhill from each row of `theta`, which is a start for that row of `curves`.

    A start is dropped once it clearly cannot beat another of the same curve. It has converged when
    one more step could remove only `tolerance` of the RSS, or `share` of what the first could.
    The tolerance may be one for each curve.
    After three steps, `is_decided` may stop it sooner, given what one more could remove.
    """
    curves = np.zeros(len(theta), np.intp) if curves is None else curves
    ends = problem.at(_within_bounds(problem, theta, curves), curves)
    tolerance = np.broadcast_to(tolerance, len(problem.stack))
    converged, stalled = np.zeros((2, len(theta)), bool)
    scales = np.array([name in problem.scales for name in problem.model.nonlinear], bool)
    active = np.flatnonzero(np.isfinite(ends.cost))
    now = ends.take(active)
    reach = np.zeros(now.theta.shape)
    lam, growth = np.full(len(active), damping), np.full(len(active), 2.0)
    idle, pace = np.zeros(len(active), int), np.full(len(active), np.inf)
    negligible = np.maximum(tolerance, 1e-4 / problem.stack.counts)
    enough, lowest = np.zeros(len(theta)), np.full(len(problem.stack), np.inf)
    has_rivals = np.bincount(curves).max(initial=0) > 1
    for step in range(steps + 1 if len(active) else 0):
        ratios = scales & (now.theta != 0)
        slope = _linearise(problem, now, ratios, reach)
        promise = (slope.pull**2).sum(axis=1)
        converged[active] = (
            promise <= tolerance[now.curve] * now.cost + now.noise**2 + enough[active]
        )
        if not step:
            enough[active] = share * promise
        stalled[active] = idle >= _PATIENCE
        going = ~(converged | stalled)[active] & (step < steps)
        if is_decided and step >= 3:
            going &= ~is_decided(now, promise)
        blur = 4 * now.noise * np.sqrt(now.cost)  # the least change in RSS that is not rounding
        if has_rivals:
            np.minimum.at(lowest, now.curve, now.cost)
        if has_rivals and (step >= 3 or damping < _NEAR):
            hope = 4 * promise
            if damping >= _NEAR:
                hope = np.minimum(hope, 3 * (steps - step) * pace)
            going &= now.cost - np.abs(hope) <= lowest[now.curve] + 2 * blur
        if not going.any():
            ends.put(active, now)
            break
        if not going.all():
            ends.put(active[~going], now.take(~going))
            now, slope = now.take(going), _Linearised(*(part[going] for part in slope))
            active, ratios, idle = active[going], ratios[going], idle[going]
            promise, blur, pace, lam, growth = take((promise, blur, pace, lam, growth), going)
        reach = slope.reach
        moved, lam, expected, curvature = _step(now.theta, slope, ratios, lam)
        trial = problem.at(_within_bounds(problem, moved, now.curve), now.curve)
        gain = now.cost - trial.cost
        # The last digits lie below what the RSS can resolve, so there the step is trusted.
        accepted = (gain > 0) | ((promise < blur) & (gain > -blur))
        quality = np.where(expected < blur, 0.5, gain / expected)
        eased = np.where(quality > 0.25, lam, 2 * lam + curvature / 2)
        eased = np.where(quality > 0.75, lam / 8, eased)
        lam = np.where(accepted, eased, (lam + curvature) * growth - curvature)
        growth = np.where(accepted, 2, 2 * growth)
        pace = np.where(accepted, gain, pace)
        slow = gain < np.minimum(negligible[now.curve] * now.cost, 1e-3 * promise)
        idle = np.where(slow, idle + 1, 0)
        if not accepted.all():
            trial.put(~accepted, now.take(~accepted))
        now = trial
    return Descent(ends, converged, stalled).take(np.lexsort((ends.cost, ends.curve)))


def _within_bounds(problem: SeparableProblem, theta: Array, curves: Indices) -> Array:
    limits = problem.theta_limits_for(curves)
    return theta if limits is None else np.minimum(np.maximum(theta, limits[0]), limits[1])


def _linearise(problem: SeparableProblem, now: States, ratios: Mask, reach: Array) -> _Linearised:
    jacobian = (now.projected * np.where(ratios, now.theta, 1)[..., None]).mT
    sizes = column_lengths(jacobian)
    # Remembering a parameter's past effect keeps it from leaping away when that effect fades.
    least = np.where(ratios, 0.1 * np.sqrt(now.cost)[:, None], 1e-300)
    reach = np.maximum(np.maximum(reach / 2, sizes), least)
    jacobian /= reach[:, None]
    moving = sizes > 0
    if (limits := problem.theta_limits_for(now.curve)) is None:
        return _decompose(jacobian, moving, now.residual, reach)
    low, high = limits
    if not (sides := (now.theta >= high).astype(int) - (now.theta <= low)).any():
        return _decompose(jacobian, moving, now.residual, reach)
    # A parameter at a bound stays there if the gradient, or else the step, would take it out.
    sides *= np.where(ratios & (now.theta < 0), -1, 1)
    moving &= (low < high) & (sides * (now.residual[:, None] @ jacobian)[:, 0] <= 0)
    slope = _decompose(jacobian, moving, now.residual, reach)
    leaving = sides * ((slope.pull / slope.values)[:, None] @ slope.directions)[:, 0] > 0
    return _decompose(jacobian, moving & ~leaving, now.residual, reach) if leaving.any() else slope


def _decompose(jacobian: Array, moving: Mask, residual: Array, reach: Array) -> _Linearised:
    u, values, directions = svd(jacobian if moving.all() else jacobian * moving[:, None])
    kept = values > 1e-12
    pull = times(u.mT, residual) * kept
    return _Linearised(reach, np.where(kept, values, 1), directions * moving[:, None], pull)


def _step(
    theta: Array, slope: _Linearised, ratios: Mask, lam: Array
) -> tuple[Array, Array, Array, Array]:
    """The next parameters, the damping used, the gain expected and the curvature on the way."""
    values, pull = slope.values, slope.pull
    along = values * pull / (values**2 + lam[:, None])
    change = times(slope.directions.mT, along) / slope.reach
    if (far := (np.abs(change * ratios) > _LONGEST_RATIO).any(axis=1)).any():
        # Raise the damping, by the least rung of a ladder, until the step is short enough.
        lam, lams = lam.copy(), lam[far, None, None] + _LADDER
        alongs = (values * pull)[far, None] / (values[far, None] ** 2 + lams)
        changes = alongs @ slope.directions[far] / slope.reach[far, None]
        short = (np.abs(changes * ratios[far, None]) <= _LONGEST_RATIO).all(axis=2)
        first = np.arange(len(lams)), short.argmax(axis=1)
        lam[far], along[far], change[far] = lams[first][:, 0], alongs[first], changes[first]
    effect = values * along
    expected = (effect * (2 * pull - effect)).sum(axis=1)
    curvature = (effect**2).sum(axis=1) / ((along**2).sum(axis=1) + 1e-300)
    moved = np.where(ratios, theta * np.exp(change), theta + change)
    return moved, lam, expected, curvature
