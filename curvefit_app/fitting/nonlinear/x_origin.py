"""Count x from a nearby origin, where the formula's own parameters can make up for that.

With x far from zero, the phase of sin(w·x + p) and the size of a·exp(k·x) change so fast with
w and k that no search can follow them, and the size soon overflows.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.formula import (
    Name,
    Node,
    add,
    call,
    divide,
    linear_parts,
    multiply,
    names,
    negate,
    substitute,
)
from curvefit_app.fitting.formula.algebra import rebuilt
from curvefit_app.fitting.formula.tree import MINUS_ONE, ONE, ZERO, Call, Power, Product, walk

ORIGIN = "_x0"
WAVES = ("sin", "cos", "tan")
_BACK = negate(Name(ORIGIN))
_FROM_ORIGIN = {"x": add(Name("x"), _BACK)}


def origins_of(x: Array) -> Array:
    """For each sorted row of x: zero if it is near zero, or else a round number at its start."""
    first, last, origins = x[:, 0], x[:, -1], np.zeros(len(x))
    spans = np.where(last > first, last - first, np.abs(first))
    far = np.flatnonzero(np.maximum(first, -last) > spans / 4)
    pairs = zip(first[far].tolist(), spans[far].tolist(), strict=True)
    origins[far] = [round(start, 2 - math.floor(math.log10(span))) for start, span in pairs]
    return origins


@lru_cache(maxsize=64)
def phases(tree: Node) -> frozenset[str]:
    """The names that are simply added to a wave's angle."""
    waves = (part for part in walk(tree) if isinstance(part, Call) and part.function in WAVES)
    found = (pair for wave in waves for pair in _addends(wave.arguments[0]))
    return frozenset(name for name, factor in found if factor in (ONE, MINUS_ONE))


@lru_cache(maxsize=64)
def about_origin(tree: Node) -> tuple[Node, Mapping[str, Node]]:
    """The formula with x − ORIGIN for x where possible, and how to move its parameters back."""
    uses = Counter(part.name for part in walk(tree) if isinstance(part, Name))
    if ORIGIN in uses:
        return tree, {}
    single = {name for name, count in uses.items() if count == 1} - {"x"}
    angles, moved = phases(tree), dict[str, Node]()

    def shifted(node: Node, size: str | None = None) -> Node:
        """`size` is a parameter that multiplies `node`."""
        if isinstance(node, Product):
            sizes = (f.name for f in node.factors if isinstance(f, Name) and f.name in single)
            size = next(sizes, None)
            return multiply(*(shifted(factor, size) for factor in node.factors))
        argument = _argument(node)
        if argument is None or (line := linear_parts(argument, ["x"])) is None:
            return rebuilt(node, [shifted(child) for child in node.children])
        offset, (slope,) = line
        for name, factor in _addends(argument):
            if name in single and names(slope):
                back = add(Name(name), divide(multiply(slope, _BACK), factor))
                wrapped = call("atan2", call("sin", back), call("cos", back))
                moved[name] = wrapped if name in angles else back
                return substitute(node, _FROM_ORIGIN)
        grows = not isinstance(node, Call) or node.function == "exp"
        if grows and size and offset == ZERO:
            moved[size] = multiply(moved.get(size, Name(size)), substitute(node, {"x": _BACK}))
            return substitute(node, _FROM_ORIGIN)
        return node

    about = shifted(tree)
    return about if moved else tree, moved


def _argument(node: Node) -> Node | None:
    """The one part of a function or a power through which x enters."""
    match node:
        case Call(_, (argument,)) if "x" in names(argument):
            return argument
        case Power(base, exponent) if "x" in names(exponent) and "x" not in names(base):
            return exponent
    return None


def _addends(node: Node) -> Iterator[tuple[str, Node]]:
    """The names that enter as a plain multiple of themselves, with that multiple."""
    for name in names(node):
        if (parts := linear_parts(node, [name])) and not names(parts[1][0]):
            yield name, parts[1][0]
