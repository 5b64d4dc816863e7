"""One least-squares problem, evaluated at many sets of nonlinear parameters at once.

One pass over the rows reduces [φ | slopes | y] to a small triangle. The linear parameters, the
residual and the Jacobian all follow from that triangle alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, blocks, length
from curvefit_app.fitting.formula import Node, names
from curvefit_app.fitting.nonlinear.model import FittedCurve, Separated, separate
from curvefit_app.fitting.nonlinear.rows import Rows
from curvefit_app.fitting.solution import input_names
from curvefit_app.progress import checkpoint

EPS = float(np.finfo(float).eps)
UNBOUNDED = (-np.inf, np.inf)
_DEPENDENT = 1e-13
_SMALLEST = 1e-290  # a column below this has lost its digits to underflow
_CELLS = 16_384  # starts × rows in one block


class States(NamedTuple):
    """The fit at several sets of nonlinear parameters, one to a row. y is in `Problem.unit`."""

    theta: Array
    cost: Array  # the RSS plus what rounding might hide; ∞ where the formula is undefined
    noise: Array  # the rounding error in the residual's length
    linear: Array
    residual: Array
    jacobian: Array  # in the linear parameters, then the nonlinear
    projected: Array  # in the nonlinear ones, when the linear follow them

    def take(self, which: Indices | Mask | slice) -> "States":
        return States(*(field[which] for field in self))


@dataclass(frozen=True)
class Problem:
    tree: Node
    rows: Rows  # the largest √w of all the rows is 1
    unit: float  # the size of √w·y, which keeps squares from overflowing
    constants: Mapping[str, float]
    bounds: Mapping[str, tuple[float, float]]
    scales: frozenset[str] = frozenset()  # these step by ratios, and so keep their signs

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return input_names(len(self.rows.x))

    @cached_property
    def model(self) -> Separated:
        given = {*self.inputs, *self.constants}
        return separate(self.tree, tuple(name for name in names(self.tree) if name not in given))

    @cached_property
    def limits(self) -> Array:
        """Two rows, the lower and upper bounds of the linear parameters, then the nonlinear."""
        pairs = [self.bounds.get(name, UNBOUNDED) for name in self.model.names]
        return np.array(pairs, dtype=float).reshape(-1, 2).T

    @cached_property
    def theta_limits(self) -> Array:
        return self.limits[:, len(self.model.linear) :]

    @cached_property
    def _linear_limits(self) -> Array | None:
        limits = self.limits[:, : len(self.model.linear)] / self.unit
        return limits if np.isfinite(limits).any() else None

    def on(self, rows: Rows) -> "Problem":
        return self if rows is self.rows else replace(self, rows=rows)

    def starts(self, guesses: Mapping[str, Array | float]) -> Array:
        """One row for each guess at the nonlinear parameters, moved inside their bounds."""
        columns = np.broadcast_arrays(0.0, *(guesses[name] for name in self.model.nonlinear))
        theta = np.stack([column.ravel() for column in columns], axis=1)[:, 1:]
        return np.asarray(theta.clip(*self.theta_limits))

    def values(self, states: States, row: int = 0) -> dict[str, float]:
        """Every parameter and constant by name."""
        found = np.append(states.linear[row] * self.unit, states.theta[row]).clip(*self.limits)
        return {**self.constants, **dict(zip(self.model.names, found.tolist(), strict=True))}

    def curve(self, values: Mapping[str, float]) -> FittedCurve:
        return FittedCurve(self.model, values)

    def costs(self, theta: Array) -> Array:
        """The cost alone, which is quicker to find than the states."""
        return self._solve(self._triangles(theta, slopes=False))[0]

    def at(self, theta: Array) -> States:
        model, count = self.model, len(self.model.linear)
        triangles = self._triangles(theta, slopes=True)
        cost, noise, linear, residual, span = self._solve(triangles)
        factors = np.full((len(theta), 1, count + 1), 1 / self.unit)
        factors[:, 0, :count] = linear
        slopes = (triangles[..., count:-1] * factors[..., model.slope_parts]) @ model.slope_sums
        sizes = length(slopes, 1)
        effects = np.abs(sizes * theta).sum(axis=1)
        cost[~np.isfinite(effects)] = np.inf
        slopes[np.isinf(cost)] = 0
        projected = slopes - span @ (span.mT @ slopes)
        projected *= (length(projected, 1) > _DEPENDENT * sizes)[:, None]
        noise = noise + EPS * effects
        jacobian = np.concatenate([triangles[..., :count], slopes], axis=2)
        return States(theta, cost, noise, linear, residual, jacobian, projected)

    def _triangles(self, theta: Array, slopes: bool) -> Array:
        size = _CELLS // 2
        batch = max(1, _CELLS // min(len(self.rows), size))
        found = []
        for starts in blocks(len(theta), batch):
            pieces = [
                self._factor(theta[starts], self.rows[rows], slopes)
                for rows in blocks(len(self.rows), size)
            ]
            merged = np.concatenate(pieces, axis=1)
            found.append(_triangle(merged) if len(pieces) > 1 else merged)
        checkpoint()
        return np.concatenate(found)

    def _factor(self, theta: Array, rows: Rows, slopes: bool) -> Array:
        model = self.model
        values: dict[str, object] = {name: np.float64(v) for name, v in self.constants.items()}
        values.update(zip(self.inputs, rows.x, strict=True))
        values.update(zip(model.nonlinear, theta.T[..., None], strict=True))
        *columns, offset = (model.values_and_slopes if slopes else model.values).run(values)
        matrix = np.empty((len(theta), len(columns) + 1, len(rows)))
        for i, column in enumerate(columns):
            matrix[:, i] = column
        matrix[:, -1] = (rows.y - offset) / self.unit
        if rows.root_weights is not None:
            matrix *= rows.root_weights
        triangles = _triangle(matrix.mT)
        if slopes and not np.isfinite(triangles).all():
            # A slope may be infinite where the value is not, as at the foot of a square root.
            np.nan_to_num(matrix[:, len(model.linear) : -1], copy=False, posinf=0, neginf=0)
            triangles = _triangle(matrix.mT)
        return triangles

    def _solve(self, triangles: Array) -> tuple[Array, Array, Array, Array, Array]:
        """Cost, noise, linear parameters, residual, and a basis for what those can absorb."""
        defined = np.isfinite(triangles).all(axis=(1, 2))
        triangles[~defined] = 0
        basis, target = triangles[..., : len(self.model.linear)], triangles[..., -1]
        sizes = length(basis, 1)
        sizes[sizes < _SMALLEST] = np.inf
        basis = basis / sizes[:, None]
        scaled, span = _least_squares(basis, target)
        if (limits := self._linear_limits) is not None:
            finite_sizes = np.where(np.isinf(sizes), 1, sizes)
            low, high = limits[:, None] * finite_sizes
            scaled, span, sides = _bounded(basis, target, low, high, scaled, span)
            linear = np.choose(sides + 1, [limits[0], scaled / sizes, limits[1]])
        else:
            linear = scaled / sizes
        residual = target - _times(basis, scaled)
        noise = 2 * EPS * (1 + np.abs(scaled).sum(axis=1))
        cost = (length(residual, 1) + noise) ** 2
        defined &= np.isfinite(cost + (linear * self.unit).sum(axis=1))
        return np.where(defined, cost, np.inf), noise, linear, residual, span


def _triangle(matrices: Array) -> Array:
    # numpy's mode "r" spends longer on clearing the lower half than on a small factorisation.
    factored = np.linalg.qr(matrices, mode="raw")[0].mT[:, : matrices.shape[2]]
    return np.where(_upper_half(*factored.shape[1:]), factored, 0.0)


@cache
def _upper_half(rows: int, columns: int) -> Mask:
    return ~np.tri(rows, columns, -1, dtype=bool)


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _least_squares(basis: Array, target: Array) -> tuple[Array, Array]:
    u, s, vt = np.linalg.svd(basis, full_matrices=False)
    kept = s > _DEPENDENT
    span = u * kept[:, None]
    return _times(vt.mT, _times(span.mT, target) / np.where(kept, s, 1)), span


def _bounded(
    basis: Array, target: Array, low: Array, high: Array, solution: Array, span: Array
) -> tuple[Array, Array, Indices]:
    """Least squares within bounds, by principal pivoting. A side is −1, 0 (free) or 1."""
    sides = np.zeros(solution.shape, np.intp)
    for turn in range(10 + 10 * solution.shape[1]):
        pull = _times(basis.mT, target - _times(basis, solution))
        outside = (solution > high).astype(np.intp) - (solution < low)
        changes = np.where(sides == 0, outside, -sides * (pull * sides < -8 * EPS))
        if not changes.any():
            break
        if turn > 2:  # changing many at once can go round in circles; one at a time cannot
            changes *= np.cumsum(changes != 0, axis=1) == 1
        sides += changes
        held = np.choose(sides + 1, [low, 0, high])
        free, span = _least_squares(basis * (sides == 0)[:, None], target - _times(basis, held))
        solution = np.where(sides == 0, free, held)
    return solution.clip(low, high), span, sides
