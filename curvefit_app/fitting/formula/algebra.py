"""New trees from old: substitution, derivatives and the linear part."""

from collections.abc import Mapping, Sequence
from functools import cache

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.formula.functions import FUNCTIONS, call, placeholders
from curvefit_app.fitting.formula.parsing import parse_trusted
from curvefit_app.fitting.formula.tree import (
    MINUS_ONE,
    ONE,
    ZERO,
    Call,
    Name,
    Node,
    Number,
    Power,
    Product,
    Reciprocal,
    Sum,
    add,
    divide,
    multiply,
    negate,
    power,
    reciprocal,
)


def substitute(node: Node, mapping: Mapping[str, Node | float]) -> Node:
    """Put a tree or a number in the place of each mapped name."""
    if isinstance(node, Name):
        new = mapping.get(node.name, node)
        return new if isinstance(new, Node) else Number(float(new))
    return rebuilt(node, [substitute(child, mapping) for child in node.children])


def rebuilt(node: Node, parts: Sequence[Node]) -> Node:
    """A node of the same kind, with `parts` as its children."""
    match node:
        case Sum():
            numbers = [part.value for part in parts if isinstance(part, Number)]
            cancels = len(numbers) == len(parts) and sum(numbers) == 0  # as in 1 − 1
            return ZERO if cancels else add(*parts)
        case Product():
            return multiply(*parts)
        case Reciprocal():
            return reciprocal(*parts)
        case Power():
            return power(*parts)
        case Call(function):
            return Call(function, tuple(parts))
    return node


def derivative(node: Node, name: str) -> Node:
    """The exact derivative. Where the chain rule meets 0·∞, as at a zero dose, it gives 0."""
    if isinstance(node, Name):
        return ONE if node.name == name else ZERO
    if isinstance(node, Product):
        return _product_rule(node.factors, name)
    slopes = [derivative(child, name) for child in node.children]
    if isinstance(node, Sum):
        return add(*slopes)
    return add(*(_chain(_outer(node, i), slope) for i, slope in enumerate(slopes) if slope != ZERO))


def _product_rule(factors: tuple[Node, ...], name: str) -> Node:
    """The rule on the two halves, so that a long product's derivative stays small."""
    if len(factors) == 1:
        return derivative(factors[0], name)
    left, right = factors[: len(factors) // 2], factors[len(factors) // 2 :]
    return add(
        _chain(multiply(*right), _product_rule(left, name)),
        _chain(multiply(*left), _product_rule(right, name)),
    )


def _outer(node: Node, index: int) -> Node:
    """The derivative of a reciprocal, power or call in its child at `index`."""
    match node:
        case Reciprocal(divisor):
            return negate(divide(node, divisor))
        case Power(base, _) if index == 1:
            return _chain(node, call("ln", base))
        case Power(base, Number(exponent)):
            return multiply(Number(exponent), power(base, exponent - 1))
        case Power(base, exponent):
            return _chain(exponent, power(base, add(exponent, MINUS_ONE)))
    assert isinstance(node, Call)
    return substitute(_slope(node.function, index), placeholders(node.arguments))


@cache
def _slope(function: str, index: int) -> Node:
    if not (text := FUNCTIONS[function].slopes[index]):
        raise CurvefitError("The Voigt profile can be differentiated only once.")
    return parse_trusted(text)


def _chain(outer: Node, inner: Node) -> Node:
    if isinstance(outer, Number | Name) or isinstance(inner, Number):
        return multiply(outer, inner)
    return call("_chain", outer, inner)


def linear_parts(node: Node, parameters: Sequence[str]) -> tuple[Node, tuple[Node, ...]] | None:
    """Split a formula into offset + Σ parameter·factor. None if it is not of that form."""
    parts = _split(node, frozenset(parameters))
    if parts is None:
        return None
    return parts.get(None, ZERO), tuple(parts.get(name, ZERO) for name in parameters)


def _split(node: Node, parameters: frozenset[str]) -> dict[str | None, Node] | None:
    """Each parameter's factor, with the offset under the key None."""
    if isinstance(node, Name) and node.name in parameters:
        return {node.name: ONE}
    splits = []
    for child in node.children:
        if (split := _split(child, parameters)) is None:
            return None
        splits.append(split)
    varying = [i for i, split in enumerate(splits) if split.keys() != {None}]
    if not varying:
        return {None: node}
    if isinstance(node, Sum):
        terms: dict[str | None, list[Node]] = {}
        for split in splits:
            for key, term in split.items():
                terms.setdefault(key, []).append(term)
        return {key: add(*group) for key, group in terms.items()}
    if isinstance(node, Product) and len(varying) == 1:
        (i,) = varying
        before, after = node.factors[:i], node.factors[i + 1 :]
        return {key: multiply(*before, part, *after) for key, part in splits[i].items()}
    return None
