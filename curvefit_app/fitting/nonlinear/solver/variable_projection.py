"""Variable projection (Golub and Pereyra, 1973), for a stack of curves and many trials at once.

The objective is Σ w·(y − offset(θ) − Σ cₗ·φₗ(θ))². At each trial θ the linear parameters c are
solved for exactly, so only θ is searched. The Jacobian is Kaufman's (1975) approximation.

A long curve's matrix [φ | slopes | y] is first reduced to a triangle by QR, block by block.
That keeps every length and angle, and keeps memory small for a million points.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, blocks
from curvefit_app.fitting.formula import Node
from curvefit_app.fitting.nonlinear.points import PointStack, SortedPoints
from curvefit_app.fitting.nonlinear.separable import FittedCurve, SeparableModel, separate_all_but
from curvefit_app.fitting.nonlinear.solver.small_matrices import (
    DEPENDENT,
    EPS,
    bounded_least_squares,
    column_lengths,
    least_squares,
    svd,
    times,
    triangle,
)
from curvefit_app.fitting.solution import input_names
from curvefit_app.progress import checkpoint

UNBOUNDED = (-np.inf, np.inf)
_SMALLEST = 1e-290  # a column below this has lost its digits to underflow
_CELLS = 16_384  # trials × points in one block
_SHORT = 48  # up to this many points, reducing them to a triangle costs more than it saves


class States(NamedTuple):
    """The fit at several trial θ, one to a row. y is in units of `SeparableProblem.unit`."""

    curve: Indices  # which curve of the stack each trial belongs to
    theta: Array
    cost: Array  # the RSS plus what rounding might hide; ∞ where the formula is undefined
    noise: Array  # the rounding error in the residual's length
    linear: Array
    residual: Array
    jacobian: Array  # transposed: one row a parameter, the linear ones first
    projected: Array  # the same for θ alone, less what the linear parameters can absorb

    def take(self, which: Indices | Mask | slice) -> "States":
        return States._make(part[which] for part in self)

    def single(self, row: int) -> "States":
        """One row, to go with `SeparableProblem.single`."""
        return self.take(slice(row, row + 1))._replace(curve=np.zeros(1, np.intp))

    def put(self, where: Indices | Mask, states: "States") -> None:
        for own, new in zip(self, states, strict=True):
            own[where] = new


@dataclass(frozen=True)
class SeparableProblem:
    """One formula with its constraints, and the curves that it is fitted to independently."""

    tree: Node
    stack: PointStack  # each curve's largest √w is 1
    unit: Array  # each curve's size of √w·y, which keeps squares from overflowing
    constants: Mapping[str, float]
    bounds: Mapping[str, tuple[float, float]]
    scales: frozenset[str] = frozenset()  # these step by ratios, and so keep their signs
    curve_constants: Mapping[str, Array] = field(default_factory=dict)  # one value a curve
    curve_bounds: Mapping[str, Array] = field(default_factory=dict)  # [curve, low or high]

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return input_names(len(self.stack.x))

    @cached_property
    def model(self) -> SeparableModel:
        given = frozenset([*self.inputs, *self.constants, *self.curve_constants])
        return separate_all_but(self.tree, given)

    @cached_property
    def limits(self) -> Array:
        """Two rows, the lower and upper bounds of the linear parameters, then the nonlinear."""
        pairs = [self.bounds.get(name, UNBOUNDED) for name in self.model.names]
        return np.array(pairs, dtype=float).reshape(-1, 2).T

    @cached_property
    def theta_limits(self) -> Array:
        return self.limits[:, len(self.model.linear) :]

    def limits_for(self, curves: Indices) -> Array:
        """`limits` with each curve's own bounds, as [low or high, curve, parameter]."""
        limits = self.limits[:, None]
        if self.curve_bounds:
            limits = limits.repeat(len(curves), axis=1)
            for name, ends in self.curve_bounds.items():
                limits[..., self.model.names.index(name)] = ends[curves].T
        return limits

    def theta_limits_for(self, curves: Indices) -> Array | None:
        """The same for the nonlinear parameters, or None if nothing is bounded."""
        if not (self.bounds or self.curve_bounds):
            return None
        return self.limits_for(curves)[..., len(self.model.linear) :]

    @cached_property
    def _linear_limits(self) -> Array | None:
        limits = self.limits[:, : len(self.model.linear)]
        return limits if np.isfinite(limits).any() else None

    @cached_property
    def points(self) -> SortedPoints:
        """The first curve's points, for work on a stack of one."""
        return self.stack.curve(0)

    def on(self, points: SortedPoints) -> "SeparableProblem":
        """A stack of one, on other points."""
        return self if points is self.points else replace(self, stack=PointStack.of([points]))

    def single(self, curve: int | np.intp) -> "SeparableProblem":
        """One curve as a stack of its own."""
        own = {name: float(values[curve]) for name, values in self.curve_constants.items()}
        stack, unit = self.stack.single(curve), self.unit[curve : curve + 1]
        constants = {**self.constants, **own}
        bounds = {**self.bounds, **{n: tuple(ends[curve]) for n, ends in self.curve_bounds.items()}}
        return SeparableProblem(self.tree, stack, unit, constants, bounds, self.scales)

    def take(self, curves: Indices) -> "SeparableProblem":
        """These curves as a stack. One may be named many times."""
        return replace(
            self,
            stack=self.stack.take(curves),
            unit=self.unit[curves],
            curve_constants={name: each[curves] for name, each in self.curve_constants.items()},
            curve_bounds={name: each[curves] for name, each in self.curve_bounds.items()},
        )

    def starts(self, guesses: Mapping[str, Array | float]) -> Array:
        """One row for each guess at the nonlinear parameters, moved inside their bounds."""
        columns = np.broadcast_arrays(0.0, *(guesses[name] for name in self.model.nonlinear))
        theta = np.stack([column.ravel() for column in columns], axis=1)[:, 1:]
        return np.asarray(theta.clip(*self.theta_limits))

    def trials(self, guesses: Mapping[str, Array | float], curves: int) -> Array:
        """Guesses whose last axis runs over `curves` curves, as [curve, trial, parameter]."""
        theta = self.starts(guesses)
        return theta.reshape(-1, curves, theta.shape[1]).swapaxes(0, 1)

    def all_values(self, states: States) -> dict[str, Array]:
        """Every parameter and constant by name, with one value for each of `states`."""
        found = np.hstack([states.linear * self.unit[states.curve, None], states.theta])
        values = {name: np.full(len(found), value) for name, value in self.constants.items()}
        values |= {name: own[states.curve] for name, own in self.curve_constants.items()}
        found = found.clip(*self.limits_for(states.curve))
        return values | dict(zip(self.model.names, found.T, strict=True))

    def values(self, states: States) -> dict[str, float]:
        """The same for the first of `states`."""
        return {name: float(each[0]) for name, each in self.all_values(states).items()}

    def curve(self, values: Mapping[str, float]) -> FittedCurve:
        return FittedCurve(self.model, values)

    def costs(self, theta: Array, curves: Indices | None = None) -> Array:
        """The cost alone, which is quicker than `at`. By default every trial is on curve 0."""
        curves = np.zeros(len(theta), np.intp) if curves is None else curves
        parts = blocks(len(theta), self._trials_a_block)
        matrices = ((self._reduced(theta[p], curves[p], slopes=False), curves[p]) for p in parts)
        return np.concatenate([self._solve(*each)[0] for each in matrices])

    def grid_costs(self, grid: Array) -> Array:
        """The costs of grid[curve, trial]. A grid with one row serves every curve."""
        stack, (_, size, width) = self.stack, grid.shape
        shared = len(grid) == 1 < len(stack) and stack.shares_x and stack.shares_weights
        shared &= not any(np.ptp(values) for values in self.curve_constants.values())
        if not shared or self._linear_limits is not None:
            theta = np.broadcast_to(grid, (len(stack), size, width)).reshape(-1, width)
            return self.costs(theta, np.arange(len(stack)).repeat(size)).reshape(-1, size)
        # Every curve has the same φ, so each trial's basis is factorised once for them all.
        root = 1.0 if stack.root_weights is None else stack.root_weights[0, :, None]
        y, costs = stack.y.T * root / self.unit, np.empty((size, len(stack)))
        for part in blocks(size, max(1, 4 * _CELLS // y.size)):
            theta = grid[0, part]
            matrix = self._columns(theta, np.zeros(len(theta), np.intp), slice(None), False).mT
            matrix *= root
            defined = np.asarray(np.isfinite(matrix).all(axis=(1, 2)))
            matrix[~defined] = 0
            span, values, _ = svd(_unit_columns(matrix[..., :-1])[0])
            target = y - matrix[..., -1:] / self.unit if matrix[..., -1].any() else y
            along = (span * (values > DEPENDENT)[:, None]).mT @ target
            sizes = np.abs(along / np.maximum(values, DEPENDENT)[..., None]).sum(axis=1)
            found = (column_lengths(target - span @ along) + 2 * EPS * (1 + sizes)) ** 2
            costs[part] = np.where(defined[:, None] & np.isfinite(found), found, np.inf)
        return costs.T

    def at(self, theta: Array, curves: Indices | None = None) -> States:
        curves = np.zeros(len(theta), np.intp) if curves is None else curves
        checkpoint()
        count = len(self.model.linear)
        parts = blocks(len(theta), self._trials_a_block)
        found = [self._reduced(theta[part], curves[part], slopes=True).mT for part in parts]
        rows = np.concatenate(found) if len(found) > 1 else found[0]
        cost, noise, linear, residual, span = self._solve(rows.mT, curves)
        slopes = self._slopes(rows, linear, theta, curves)
        sizes = column_lengths(slopes.mT)
        effects = np.abs(sizes * theta).sum(axis=1)
        cost[~np.isfinite(effects)] = np.inf
        slopes[np.isinf(cost)] = 0
        projected = slopes - (slopes @ span) @ span.mT
        projected[~(column_lengths(projected.mT) > DEPENDENT * sizes)] = 0
        jacobian = np.concatenate([rows[:, :count], slopes], axis=1)
        noise += EPS * effects
        return States(
            curves.copy(), theta.copy(), cost, noise, linear, residual, jacobian, projected
        )

    def _slopes(self, rows: Array, linear: Array, theta: Array, curves: Indices) -> Array:
        """The Jacobian in θ, from the slopes of each φ and of the offset."""
        model = self.model
        factors = np.hstack([linear, 1 / self.unit[curves, None]])[:, None, model.slope_parts]
        return np.asarray((model.slope_sums.T * factors) @ rows[:, len(model.linear) : -1])

    @property
    def _trials_a_block(self) -> int:
        return max(2, _CELLS // self.stack.width)

    def _reduced(self, theta: Array, curves: Indices, slopes: bool) -> Array:
        """For each trial, the weighted [φ | slopes | y − offset], or its triangle."""
        stack, pieces = self.stack, []
        own = curves if len(stack) > 1 else slice(None)
        for points in blocks(stack.width, _CELLS // 2):
            matrix = self._columns(theta, curves, points, slopes)
            matrix[:, -1] = (stack.y[own, points] - matrix[:, -1]) / self.unit[own, None]
            if stack.root_weights is not None:
                matrix *= stack.root_weights[own, None, points]
            # A slope may be infinite where the value is not, as at the foot of a square root.
            steep = matrix[:, len(self.model.linear) : -1]
            if slopes and not (finite := np.isfinite(steep)).all():
                steep[~finite] = 0
            pieces.append(triangle(matrix.mT) if stack.width > _SHORT else matrix.mT)
        return triangle(np.concatenate(pieces, axis=1)) if len(pieces) > 1 else pieces[0]

    def _columns(self, theta: Array, curves: Indices, points: slice, slopes: bool) -> Array:
        """For each trial, φ, the slopes if wanted, and the offset, one to a row."""
        model, stack = self.model, self.stack
        x = [each[slice(1) if stack.shares_x else curves, points] for each in stack.x]
        values: dict[str, Any] = {name: np.float64(v) for name, v in self.constants.items()}
        values |= {name: own[curves, None] for name, own in self.curve_constants.items()}
        values.update(zip(self.inputs, x, strict=True))
        values.update(zip(model.nonlinear, theta.T[..., None], strict=True))
        columns = (model.values_and_slopes if slopes else model.values).run(values)
        matrix = np.empty((len(theta), len(columns), x[0].shape[1]))
        for i, column in enumerate(columns):
            matrix[:, i] = column
        return matrix

    def _solve(self, matrices: Array, curves: Indices) -> tuple[Array, Array, Array, Array, Array]:
        """Cost, noise, linear parameters, residual, and a basis for what those can absorb."""
        defined = np.isfinite(matrices).all(axis=(1, 2))
        if not defined.all():
            matrices[~defined] = 0
        basis, sizes = _unit_columns(matrices[..., : len(self.model.linear)])
        target, unit = matrices[..., -1], self.unit[curves, None]
        scaled, span = least_squares(basis, target)
        linear = scaled / sizes
        if self._linear_limits is not None:
            limits = self._linear_limits[:, None] / unit
            low, high = limits * np.where(np.isinf(sizes), 1, sizes)
            scaled, span, sides = bounded_least_squares(basis, target, low, high, scaled, span)
            linear = np.choose(sides + 1, [limits[0], scaled / sizes, limits[1]])
        residual = target - times(basis, scaled)
        noise = 2 * EPS * (1 + np.einsum("ij->i", np.abs(scaled)))
        cost = (column_lengths(residual) + noise) ** 2
        defined &= np.isfinite(cost + np.einsum("ij->i", linear * unit))
        return np.where(defined, cost, np.inf), noise, linear, residual, span


def _unit_columns(basis: Array) -> tuple[Array, Array]:
    sizes = column_lengths(basis)
    sizes[sizes < _SMALLEST] = np.inf
    return basis * (1 / sizes)[:, None], sizes
