"""The nodes of a formula, and constructors that keep a tree tidy."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Node:
    """A formula, or a part of one."""

    @property
    def children(self) -> tuple["Node", ...]:
        return ()


@dataclass(frozen=True)
class Number(Node):
    value: float


@dataclass(frozen=True)
class Name(Node):
    name: str


@dataclass(frozen=True)
class Sum(Node):
    terms: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.terms


@dataclass(frozen=True)
class Product(Node):
    """Factors taken from left to right. Only the first is ever a negative number."""

    factors: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.factors


@dataclass(frozen=True)
class Reciprocal(Node):
    """1/`divisor`. As a factor it divides, so that a/b is rounded once."""

    divisor: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.divisor,)


@dataclass(frozen=True)
class Power(Node):
    base: Node
    exponent: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.base, self.exponent)


@dataclass(frozen=True)
class Call(Node):
    function: str
    arguments: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.arguments


ZERO, ONE, MINUS_ONE = Number(0.0), Number(1.0), Number(-1.0)


def add(*nodes: Node) -> Node:
    """The sum, without its zeros. A nested sum keeps its brackets, which may preserve digits."""
    terms = [node for node in nodes if node != ZERO]
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    if isinstance(terms[0], Sum):
        terms[:1] = terms[0].terms
    return Sum(tuple(terms))


def multiply(*nodes: Node) -> Node:
    """The product, without its ones and with its sign in front. A factor 0 makes it 0."""
    factors: list[Node] = []
    sign = 1.0
    for node in nodes:
        for factor in node.factors if isinstance(node, Product) else (node,):
            if not isinstance(factor, Number):
                factors.append(factor)
                continue
            if factor.value == 0:
                return ZERO
            if factor.value < 0:
                sign = -sign
            if abs(factor.value) != 1:
                factors.append(Number(abs(factor.value)))
    if factors and isinstance(factors[0], Number):
        factors[0] = Number(sign * factors[0].value)
    elif sign < 0 or not factors:
        factors.insert(0, Number(sign))
    return factors[0] if len(factors) == 1 else Product(tuple(factors))


def negate(node: Node) -> Node:
    return multiply(MINUS_ONE, node)


def reciprocal(node: Node) -> Node:
    return ONE if node == ONE else Reciprocal(node)


def divide(numerator: Node, divisor: Node) -> Node:
    return multiply(numerator, reciprocal(divisor))


def power(base: Node, exponent: Node | float) -> Node:
    """`base` to the `exponent`. Anything to the power 0 is 1, and so is 0⁰."""
    if not isinstance(exponent, Node):
        exponent = Number(float(exponent))
    if exponent == ZERO:
        return ONE
    return base if exponent == ONE else Power(base, exponent)


def walk(node: Node) -> Iterator[Node]:
    """Every part of the tree, in reading order."""
    waiting = [node]
    while waiting:
        part = waiting.pop()
        yield part
        waiting.extend(reversed(part.children))


def names(node: Node) -> tuple[str, ...]:
    """The variables and parameters, in order of first appearance."""
    return tuple(dict.fromkeys(part.name for part in walk(node) if isinstance(part, Name)))
