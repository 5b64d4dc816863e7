"""Refit a stack of curves, each with one quantity held near a target.

The hold is a spring: one more point, whose residual is the quantity's distance from its target.
Wherever the refit comes to rest, no other parameters give that value with a lower RSS, so it lies
exactly on the profile. Nothing is eliminated from the formula, and so every bound still applies,
and different quantities can share one stack.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.fitting.nonlinear.profiles.quantities import Quantities
from curvefit_app.fitting.nonlinear.profiles.search import Visits
from curvefit_app.fitting.nonlinear.solver.levenberg_marquardt import descend
from curvefit_app.fitting.nonlinear.solver.small_matrices import column_lengths
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem, States

_STIFFNESS = 15  # against the data's own pull; a stiffer spring makes curved valleys slow


@dataclass(frozen=True, kw_only=True)
class _SprungProblem(SeparableProblem):
    """Each curve of the stack is one walk."""

    quantities: Quantities
    held: Indices
    targets: Array
    springs: Array  # the extra point's √w

    def measure(self, linear: Array, theta: Array, curves: Indices) -> tuple[Array, Array]:
        """Every quantity, and the gradient of the held one."""
        values: dict[str, Any] = {name: np.float64(v) for name, v in self.constants.items()}
        values |= {name: own[curves] for name, own in self.curve_constants.items()}
        values.update(zip(self.model.linear, linear.T * self.unit[curves], strict=True))
        values.update(zip(self.model.nonlinear, theta.T, strict=True))
        found, gradients = self.quantities.at(values, len(curves))
        gradient = gradients[np.arange(len(curves)), self.held[curves]]
        gradient[:, : linear.shape[1]] *= self.unit[curves, None]
        return found, gradient

    def _reduced(self, theta: Array, curves: Indices, slopes: bool) -> Array:
        matrices, count = super()._reduced(theta, curves, slopes).mT, len(self.model.linear)
        offsets, gradient = self.measure(np.zeros((len(curves), count)), theta, curves)
        extra = np.zeros(matrices.shape[:2])
        extra[:, :count] = gradient[:, :count]
        extra[:, -1] = self.targets[curves] - offsets[np.arange(len(curves)), self.held[curves]]
        extra *= self.springs[curves, None]
        return np.concatenate([matrices, extra[..., None]], axis=2).mT

    def _slopes(self, rows: Array, linear: Array, theta: Array, curves: Indices) -> Array:
        slopes = super()._slopes(rows, linear, theta, curves)
        gradient = self.measure(linear, theta, curves)[1][:, linear.shape[1] :]
        slopes[..., -1] = gradient * self.springs[curves, None]
        return slopes


class StackHolder:
    """The search's `Holder` for curves that are fitted independently, with their minima at `theta`.

    `allowance` is each curve's allowed rise in RSS, in the problem's units.
    """

    def __init__(
        self, problem: SeparableProblem, quantities: Quantities, theta: Array, allowance: Array
    ) -> None:
        each = 2 * len(quantities.names)
        curves = np.arange(len(theta)).repeat(each)
        held, own = np.arange(len(curves)) // 2 % (each // 2), problem.take(curves)
        self._problem = _SprungProblem(
            own.tree,
            own.stack,
            own.unit,
            own.constants,
            own.bounds,
            own.scales,
            own.curve_constants,
            own.curve_bounds,
            quantities=quantities,
            held=held,
            targets=np.zeros(len(curves)),
            springs=np.zeros(len(curves)),
        )
        self.allowance, self.is_log = allowance[curves], quantities.is_log[held]
        self._at_fit = problem.at(theta, np.arange(len(theta)))
        self._least = column_lengths(self._at_fit.residual)[curves] ** 2
        self.noise = self._at_fit.noise[curves]
        states = self._at_fit.take(curves)._replace(curve=np.arange(len(curves)))
        self.fitted = self._visits(states, states.residual)
        self.unit_errors, self._steps = self._errors(states, _inverse_root(self._at_fit)[curves])

    def _visits(self, states: States, residual: Array) -> Visits:
        problem, walks = self._problem, states.curve
        rise = column_lengths(residual) ** 2 - self._least[walks]
        found = np.hstack([states.linear * problem.unit[walks, None], states.theta])
        low, high = problem.limits_for(walks)
        return Visits(
            states.theta,
            problem.measure(states.linear, states.theta, walks)[0],
            np.where(np.isfinite(states.cost), rise, np.inf),
            np.abs(states.linear).max(axis=1, initial=0),
            ((found <= low) | (found >= high)).any(axis=1),
        )

    def _errors(self, states: States, root: Array) -> tuple[Array, Array]:
        """Each held quantity's error for unit scatter, and a distance that is surely not absurd."""
        walks = states.curve
        values, gradient = self._problem.measure(states.linear, states.theta, walks)
        errors = column_lengths((gradient[:, None] @ root)[:, 0])
        alone = np.abs(gradient) / column_lengths(states.jacobian.mT)  # with the others unmoved
        alone = np.where(np.isfinite(alone), alone, 0).max(axis=1) * np.sqrt(self.allowance[walks])
        own = np.abs(values[np.arange(len(walks)), self._problem.held[walks]])
        is_linear = gradient[:, : states.linear.shape[1]].any(axis=1)
        modest = np.maximum(own / 2, np.where(is_linear | (alone < 1e3 * own), alone, 0))
        return errors, np.where(self.is_log[walks] | (modest == 0), 1, modest)

    def first_steps(self, walks: Indices, points: Array) -> Array:
        errors, modest = self.unit_errors[walks], self._steps[walks]
        if (points != self.fitted.point[walks]).any():
            states = self._problem.at(points, walks)
            errors, modest = self._errors(states, _inverse_root(states))
        symmetric = np.where(errors > 0, errors, np.inf) * np.sqrt(self.allowance[walks])
        return np.asarray(np.fmin(symmetric, modest))

    def _is_decided(self, states: States, promise: Array) -> Mask:
        """A slow refit need not finish once it is plainly inside the limit, or plainly beyond."""
        rise, allowed = states.cost - self._least[states.curve], self.allowance[states.curve]
        return np.asarray((rise < 0.7 * allowed) | (rise - 10 * promise > 1.2 * allowed))

    def hold(self, walks: Indices, points: Array, targets: Array, widths: Array) -> Visits:
        aims, springs = np.zeros((2, len(self.allowance)))
        aims[walks] = targets + widths / _STIFFNESS**2  # the data will stretch the spring so far
        springs[walks] = _STIFFNESS * np.sqrt(self.allowance[walks]) / np.abs(widths)
        problem = replace(self._problem, targets=aims, springs=springs)
        tolerance = 1e-4 / problem.stack.counts
        states = descend(problem, points, 15, tolerance, 1e-10, 0, walks, self._is_decided).states
        return self._visits(states, states.residual[:, :-1])


def _inverse_root(states: States) -> Array:
    """A root of (JᵀJ)⁻¹, which is huge, but finite, in a direction that the data do not fix."""
    jacobian = np.nan_to_num(states.jacobian.mT)
    sizes = np.maximum(column_lengths(jacobian), 1e-150)
    _, values, directions = np.linalg.svd(jacobian / sizes[:, None], full_matrices=False)
    return np.asarray(directions.mT / np.maximum(values, 1e-14)[:, None] / sizes[..., None])
