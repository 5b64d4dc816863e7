"""Turn trees into numbers, with each repeated part worked out once."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.formula.functions import FUNCTIONS
from curvefit_app.fitting.formula.tree import (
    ONE,
    Call,
    Name,
    Node,
    Number,
    Power,
    Product,
    Reciprocal,
    Sum,
)

_LARGEST_MULTIPLIED_POWER = 32

_Step = tuple[Callable[..., Any], tuple[int, ...]]


class Program:
    """Several trees as one list of array operations, to be run many times."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self._slots: dict[Node | _Step, int] = {}
        self._seen: dict[int, int] = {}
        self._outputs = [self._place(node) for node in nodes]
        self._constants: list[Any] = [
            np.float64(key.value) if isinstance(key, Number) else None for key in self._slots
        ]
        self._inputs = [(key.name, i) for key, i in self._slots.items() if isinstance(key, Name)]
        steps = [(i, *key) for key, i in self._slots.items() if isinstance(key, tuple)]
        # Freeing each value after its last use keeps a long formula's memory to a few arrays.
        last_use = {source: i for i, _, sources in steps for source in sources}
        for output in self._outputs:
            last_use.pop(output, None)
        self._steps = [
            (i, work, sources, [source for source in sources if last_use.get(source) == i])
            for i, work, sources in steps
        ]

    def __len__(self) -> int:
        """The number of operations."""
        return len(self._steps)

    def run(self, values: Mapping[str, Any]) -> list[Any]:
        """Each tree's value, from numpy floats or arrays. The caller silences numpy's warnings."""
        slots = self._constants.copy()
        for name, i in self._inputs:
            slots[i] = values[name]
        for i, work, sources, spent in self._steps:
            if len(sources) == 2:
                slots[i] = work(slots[sources[0]], slots[sources[1]])
            else:
                slots[i] = work(*[slots[source] for source in sources])
            for source in spent:
                slots[source] = None
        return [slots[i] for i in self._outputs]

    def _slot(self, key: Node | _Step) -> int:
        return self._slots.setdefault(key, len(self._slots))

    def _place(self, node: Node) -> int:
        # Derivatives share their subtrees. Looking a node up by id avoids walking each again.
        if (slot := self._seen.get(id(node))) is None:
            slot = self._seen[id(node)] = self._compile(node)
        return slot

    def _compile(self, node: Node) -> int:
        match node:
            case Sum(terms):
                slot = self._place(terms[0])
                for term in terms[1:]:
                    slot = self._slot((operator.add, (slot, self._place(term))))
                return slot
            case Product(factors):
                slot = self._place(factors[0])
                for factor in factors[1:]:
                    if isinstance(factor, Reciprocal):
                        slot = self._slot((operator.truediv, (slot, self._place(factor.divisor))))
                    else:
                        slot = self._slot((operator.mul, (slot, self._place(factor))))
                return slot
            case Reciprocal(divisor):
                return self._slot((operator.truediv, (self._slot(ONE), self._place(divisor))))
            case Power(base, Number(n)) if 2 <= n <= _LARGEST_MULTIPLIED_POWER and n % 1 == 0:
                return self._slot((_whole_power(int(n)), (self._place(base),)))
            case Power(base, exponent):
                return self._slot((np.power, (self._place(base), self._place(exponent))))
            case Call(function, arguments):
                return self._slot((FUNCTIONS[function].value, tuple(map(self._place, arguments))))
        return self._slot(node)


@cache
def _whole_power(exponent: int) -> Callable[[Any], Any]:
    """Repeated squaring, which is many times quicker than `pow`."""
    bits = bin(exponent)[3:]

    def raised(base: Any) -> Any:
        result = base
        for bit in bits:
            result = result * result * base if bit == "1" else result * result
        return result

    return raised


@lru_cache(maxsize=64)
def _program_of(node: Node) -> Program:
    return Program([node])


def evaluate(node: Node, values: Mapping[str, float | Array]) -> Array:
    """The formula's value, in the shape of all `values` broadcast. NaN or ∞ where undefined."""
    arrays = {name: np.asarray(value, dtype=np.float64) for name, value in values.items()}
    with np.errstate(all="ignore"):
        (value,) = _program_of(node).run(arrays)
    result = np.asarray(value, dtype=np.float64)
    shape = np.broadcast_shapes(*{array.shape for array in arrays.values()})
    if result.shape != shape or isinstance(node, Name):
        return np.broadcast_to(result, shape).copy()
    return result
