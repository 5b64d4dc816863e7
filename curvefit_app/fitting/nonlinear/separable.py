"""A formula split into its linear and nonlinear parameters, and the fitted curve."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from curvefit_app.arrays import Array, Inputs, blocks, in_blocks, take
from curvefit_app.fitting.formula import Node, Number, Program, derivative, linear_parts, names
from curvefit_app.fitting.solution import input_names


class SeparableModel:
    """A formula as offset + Σ cₗ·φₗ, where only the offset and the φ hold nonlinear parameters.

    The c are solved for exactly at every step (variable projection), so they need no starts.
    """

    def __init__(self, tree: Node, free: tuple[str, ...]) -> None:
        self.tree = tree
        self.linear = _linear_parameters(tree, free)
        self.nonlinear = tuple(name for name in free if name not in self.linear)
        self.names = self.linear + self.nonlinear
        parts = linear_parts(tree, self.linear)
        assert parts is not None
        offset, factors = parts
        slopes = {
            (part, parameter): slope
            for part, node in enumerate((*factors, offset))
            for parameter, name in enumerate(self.nonlinear)
            if (slope := derivative(node, name)) != Number(0)
        }
        self.values = Program([*factors, offset])
        self.values_and_slopes = Program([*factors, *slopes.values(), offset])
        self.slope_parts = np.array([part for part, _ in slopes], dtype=np.intp)
        # Sums the slopes, each times its c, into one Jacobian column a parameter.
        self.slope_sums = np.eye(len(self.nonlinear))[[parameter for _, parameter in slopes]]

    @cached_property
    def whole(self) -> Program:
        return Program([self.tree])

    @cached_property
    def gradient(self) -> Program:
        return Program([derivative(self.tree, name) for name in self.names])


separate = lru_cache(maxsize=128)(SeparableModel)


@lru_cache(maxsize=128)
def separate_all_but(tree: Node, given: frozenset[str]) -> SeparableModel:
    return separate(tree, tuple(name for name in names(tree) if name not in given))


def _linear_parameters(tree: Node, free: tuple[str, ...]) -> tuple[str, ...]:
    """A large set of parameters that enter linearly together."""
    alone = [name for name in free if linear_parts(tree, [name])]
    best: list[str] = []
    for first in alone:
        if first not in best:
            chosen = [first]
            for name in alone:
                if name != first and linear_parts(tree, [*chosen, name]):
                    chosen.append(name)
            best = max(best, chosen, key=len)
    return tuple(name for name in free if name in best)


@dataclass(frozen=True)
class FittedCurve:
    """The formula at its fitted values."""

    model: SeparableModel
    parameters: Mapping[str, float]

    def values(self, x: Inputs) -> Array:
        result = in_blocks(lambda block: self._run(self.model.whole, block)[0], x)
        result[np.isinf(result)] = np.nan
        return result

    def gradient(self, x: Inputs) -> Array:
        result = np.empty((len(self.model.names), len(x[0])))
        for rows in blocks(len(x[0])):
            for i, slope in enumerate(self._run(self.model.gradient, take(x, rows))):
                result[i, rows] = slope
        if (steep := ~np.isfinite(result)).any():
            # As in the fit, an infinite slope counts as none where the curve itself exists.
            result = np.where(steep, self.values(x) * 0, result)
        return result

    def _run(self, program: Program, x: Inputs) -> list[Array]:
        values = {name: np.float64(value) for name, value in self.parameters.items()}
        with np.errstate(all="ignore"):
            return program.run(values | dict(zip(input_names(len(x)), x, strict=True)))
