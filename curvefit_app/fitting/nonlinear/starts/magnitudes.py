"""How large a typed formula's parameters are likely to be, from the formula and the data.

Terms that are added have similar sizes, and the argument of exp or tanh is near 1. Each such
rule is linear in the logarithms of the parameters. Solving the rules together, each one bent
by a random amount, gives starts that suit the data in any units.
"""

from typing import Literal

import numpy as np

from curvefit_app.arrays import Array, Inputs
from curvefit_app.fitting.formula import Name, Node, Number, names
from curvefit_app.fitting.formula.functions import COMPARISONS
from curvefit_app.fitting.formula.tree import Call, Power, Product, Reciprocal, Sum, walk
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem
from curvefit_app.fitting.nonlinear.x_origin import WAVES

_ALIKE = ("min", "max", "atan2", *COMPARISONS)
_POWERS = {"sqrt": 1 / 2, "cbrt": 1 / 3, "abs": 1.0, "floor": 1.0, "ceil": 1.0}

_Kind = Literal["plain", "exponent", "wave"]


def is_wavy(tree: Node) -> bool:
    return any(isinstance(part, Call) and part.function in WAVES for part in walk(tree))


class Magnitudes:
    """The rules of one formula.

    A log size is a vector: a factor for each free parameter, then one for each input's size,
    one for each input's span, and a constant.
    """

    def __init__(self, problem: SeparableProblem) -> None:
        self.constants, self.free = problem.constants, problem.model.names
        self.x: Inputs = problem.points.x
        self.inputs = problem.inputs
        self.axes = np.eye(len(self.free) + 2 * len(self.inputs) + 1)
        self.rules: list[tuple[Array, _Kind]] = []
        self.places: dict[str, tuple[int, float]] = {}  # x − place: which x, and the sign
        self.wave_input: int | None = None
        y = float(np.abs(problem.points.y).max())
        self._require(problem.tree, self._known(y), "plain")

    def draw(self, random: "np.random.Generator", count: int, frequencies: Array) -> Array:
        """`count` rows of sizes for the free parameters."""
        rules = np.array([rule for rule, _ in self.rules])
        unknown, sizes, spans, constant = np.split(
            rules, np.cumsum([len(self.free), len(self.x), len(self.x)]), axis=1
        )
        span = np.log([np.ptp(x) or np.abs(x).max() or 1.0 for x in self.x])
        largest = np.log([np.abs(x).max() or 1.0 for x in self.x])
        # An input's size is that of some row; its span is often a small part of the whole.
        picks = np.stack([np.abs(random.choice(x, (count, len(rules)))) for x in self.x], axis=2)
        size = np.where(random.random((count, 1, 1)) < 0.3, largest, np.log(picks))
        size = np.where(np.isfinite(size), size, largest)
        part = random.uniform(0, 4, (count, len(rules))) * np.abs(spans).sum(axis=1).clip(0, 1)
        known = constant[:, 0] + (sizes * size).sum(axis=2) + spans @ span
        known -= part * spans.sum(axis=1)
        bend = random.normal(size=known.shape) * random.choice([0.5, 1.5, 3], (count, 1))
        for i, (_, kind) in enumerate(self.rules):
            if kind == "exponent":
                bend[:, i] = random.normal(size=count)
            elif kind == "wave":
                known[:, i] = constant[i, 0]
                bend[:, i] = np.log(2 * np.pi * random.choice(frequencies, count))
        # A wave's frequency must come out exactly, so its rule outweighs the others.
        weights = np.array([1e4 if kind == "wave" else 1 for _, kind in self.rules])
        inverse = np.linalg.pinv(unknown * weights[:, None], 1e-10) * weights
        drawn: Array = np.exp((bend - known) @ inverse.T)
        return drawn

    def _known(self, value: float) -> Array:
        result: Array = self.axes[-1] * np.log(abs(value) or 1.0)
        return result

    def _is_free(self, node: Node) -> bool:
        return any(name in self.free for name in names(node))

    def _require(self, node: Node, size: Array, kind: _Kind) -> None:
        """Add the rule that `node`, or each of its terms, is about as large as `size`."""
        if isinstance(node, Sum) and not self._place(node.terms):
            for term in node.terms:
                self._require(term, size, kind)
            return
        rule = self._size(node) - size
        if kind == "wave":
            powers = rule[len(self.free) : -1].reshape(2, -1).sum(axis=0)
            if np.count_nonzero(powers) == 1 and powers.sum() == 1:
                self.wave_input = int(powers.argmax())
            else:
                kind = "plain"
        self.rules.append((rule, kind))

    def _size(self, node: Node) -> Array:
        one = self._known(1)
        match node:
            case Number(value):
                return self._known(value)
            case Name(name) if name in self.constants:
                return self._known(self.constants[name])
            case Name(name):
                axis: Array = self.axes[(*self.free, *self.inputs).index(name)]
                return axis
            case Sum(terms):
                return self._common_size(terms)
            case Product(factors):
                return sum(map(self._size, factors), one)
            case Reciprocal(divisor):
                return -self._size(divisor)
            case Power(base, exponent) if (degree := self._value(exponent)) is not None:
                return degree * self._size(base)
            case Power(base, exponent):
                self._require(exponent, one, "exponent")
                if self._is_free(base) and not self._place(base.children):
                    self._require(base, one, "plain")
                    return one
                return self._size(base)
            case Call(function, (argument,)) if function in _POWERS:
                return _POWERS[function] * self._size(argument)
            case Call(function, arguments) if function in _ALIKE:
                size = self._common_size(arguments, -1)
                return size if function in ("min", "max") else one
            case Call("voigt", arguments):
                return -self._common_size(arguments, 0)
            case Call(function, arguments):
                self._require(arguments[0], one, "wave" if function in WAVES else "plain")
        return one

    def _value(self, node: Node) -> float | None:
        if isinstance(node, Name):
            return self.constants.get(node.name)
        return node.value if isinstance(node, Number) else None

    def _common_size(self, terms: tuple[Node, ...], sign: float = 1) -> Array:
        """The size of terms that are added (`sign` 1) or compared (−1)."""
        if sign and (place := self._place(terms, sign)):
            name, index = place
            if name in self.free:
                position = self.axes[self.free.index(name)]
                self.rules.append((position - self.axes[len(self.free) + index], "plain"))
            span: Array = self.axes[len(self.free) + len(self.inputs) + index]
            return span
        terms = tuple(term for term in terms if term != Number(0)) or terms
        first, *others = sorted(terms, key=self._is_free)
        size = self._size(first)
        for term in others:
            self._require(term, size, "plain")
        return size

    def _place(self, terms: tuple[Node, ...], sign: float = 1) -> tuple[str, int] | None:
        """For x ± a parameter or a number: the parameter's name, and which input x is."""
        if len(terms) != 2:
            return None
        signed = [
            (term.factors[1], -1)
            if isinstance(term, Product) and term.factors[:-1] == (Number(-1),)
            else (term, 1)
            for term in terms
        ]
        for (first, first_sign), (second, second_sign) in (signed, signed[::-1]):
            if isinstance(first, Name) and first.name in self.inputs:
                index = self.inputs.index(first.name)
                if isinstance(second, Number):
                    return "", index
                if isinstance(second, Name) and second.name not in self.inputs:
                    self.places[second.name] = index, -sign * first_sign * second_sign
                    return second.name, index
        return None
