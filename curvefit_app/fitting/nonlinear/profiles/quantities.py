"""A curve's parameters and derived values, as functions of the solver's own parameters."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.formula import (
    Name,
    Node,
    Program,
    call,
    derivative,
    linear_parts,
    names,
    substitute,
)
from curvefit_app.fitting.formula.tree import ZERO, Call
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, parsed
from curvefit_app.fitting.nonlinear.separable import SeparableModel
from curvefit_app.fitting.nonlinear.x_origin import ORIGIN

REPORTED_ORIGIN = "_x0 reported"
"""How far values such as a size at x = 0 are moved: by the curve's origin, or not at all."""


class Quantities:
    """One that keeps its sign is measured by its logarithm, in which its profile is straighter.

    Each must be linear in the model's linear parameters, to be held while those are solved for.
    """

    def __init__(self, definition: CurveDefinition, model: SeparableModel) -> None:
        self._helpers, self._free = definition.helpers, model.names
        back = {ORIGIN: Name(REPORTED_ORIGIN)}
        moved = {name: substitute(parsed(tree), back) for name, tree in definition.moved.items()}
        trees = {name: _unwrapped(moved.get(name, Name(name))) for name in definition.meanings}
        trees |= {q.name: substitute(parsed(q.formula), moved) for q in definition.derived}
        trees = {name: tree for name, tree in trees.items() if linear_parts(tree, model.linear)}
        self.names = tuple(trees)
        positive = {q.name for q in definition.derived if q.positive}
        scales, logs = {*definition.scales} - {*model.linear}, []
        for name, tree in trees.items():
            used = {*names(tree)} & {*model.names}
            is_positive = name in positive and used.isdisjoint(model.linear)
            logs.append(is_positive or used <= scales)
            if logs[-1]:
                trees[name] = call("ln", tree if is_positive else call("abs", tree))
        self.is_log = np.array(logs, bool)
        self._slopes = {
            (i, j): slope
            for i, tree in enumerate(trees.values())
            for j, name in enumerate(model.names)
            if name in names(tree) and (slope := derivative(tree, name)) != ZERO
        }
        self._program = Program([*trees.values(), *self._slopes.values()])

    def at(self, values: Mapping[str, Any], count: int) -> tuple[Array, Array]:
        """values[trial, quantity] and gradients[trial, quantity, free parameter]."""
        results = self._program.run({**values, **(self._helpers(values) if self._helpers else {})})
        found = np.empty((len(self.names), count))
        gradients = np.zeros((len(self.names), len(self._free), count))
        for i in range(len(found)):
            found[i] = results[i]
        for place, slope in zip(self._slopes, results[len(found) :], strict=True):
            gradients[place] = slope
        return found.T, gradients.transpose(2, 0, 1)


def _unwrapped(tree: Node) -> Node:
    """A phase without its reduction to ±π, which would break its profile in two."""
    match tree:
        case Call("atan2", (Call("sin", (angle,)), _)):
            return angle
    return tree
