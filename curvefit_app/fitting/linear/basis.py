"""A linear model's terms, and the curve given by a weighted sum of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvefit_app import limits
from curvefit_app.arrays import Array, Inputs, in_blocks
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.formula import (
    Name,
    Node,
    Number,
    Program,
    add,
    multiply,
    parse,
    render,
    substitute,
)
from curvefit_app.fitting.linear.doubledouble import DoubleDouble
from curvefit_app.fitting.linear.reduction import Triangle
from curvefit_app.fitting.solution import Template

ONE = Number(1.0)
Function = Callable[..., Array]


def check_size(size: int) -> None:
    if size > limits.TERMS:
        raise CurvefitError(f"This model has {size:,} terms; the limit is {limits.TERMS}.")
    if size == 0:
        raise CurvefitError("This model has no terms: add one, or turn the intercept on.")


def for_each_input(domain: Domain, text: str, **shapes: str) -> list[Node]:
    """The term `text` once for each input. `shapes` names its constants that differ by input."""
    tree = parse(text)
    return [
        substitute(tree, {"x": Name(x)} | {old: Name(f"{new}_{x}") for old, new in shapes.items()})
        for x in domain.names
    ]


class Basis(ABC):
    """The terms shown to the user, and better-conditioned internal ones with the same span.

    With an intercept, both start with the constant 1. They are the same terms unless a subclass
    gives `to_shown` and `to_internal`.
    """

    degree: int | None = None
    remedy = "use fewer terms"
    is_banded = False  # each row touches a few adjacent terms, so all rows are reduced quickly

    def __init__(self, domain: Domain, intercept: bool, size: int, key: Hashable) -> None:
        check_size(size)
        self.domain, self.intercept, self.size = domain, intercept, size
        # Bases with one key share their leading terms, so one QR factorisation serves them all.
        self.key = key
        self.names = tuple(f"b{i + (not intercept)}" for i in range(size))

    @abstractmethod
    def design(self, x: Inputs, root: Array | None = None) -> Array:
        """The internal terms at `x`, times the rows' √weights `root`. One array row a term."""

    @property
    @abstractmethod
    def terms(self) -> tuple[str, ...]:
        """The name of each term shown."""

    @abstractmethod
    def templates(self, shown: Array, internal: Array) -> Iterable[Template]: ...

    def values(self, internal: Array, x: Inputs) -> Array:
        """The sum of the internal terms times these coefficients."""
        return internal @ self.design(x)

    def own_triangle(self, x: Inputs, ys: Inputs, root: Array | None) -> Triangle | None:
        """The rows reduced in a quicker way that these terms allow, if there is one."""
        return None

    def precise_design(self, x: Inputs) -> DoubleDouble:
        return DoubleDouble(self.design(x))

    @cached_property
    def to_shown(self) -> Array:
        """The matrix from internal coefficients to those shown."""
        return np.eye(self.size)

    @cached_property
    def to_internal(self) -> Array:
        """The inverse of `to_shown`."""
        return np.eye(self.size)

    def exactly_shown(self, internal: DoubleDouble) -> Array:
        """The coefficients shown, converted from the internal ones without rounding error."""
        return internal.high.copy()

    def _sum(self, shown: Array, nodes: Sequence[Node], shapes: Mapping[str, float]) -> Template:
        """The sum of coefficients times terms, without those whose coefficient is zero."""
        kept = [i for i, value in enumerate(shown) if value]
        tree = add(*(multiply(Name(f"b{i}"), nodes[i]) for i in kept))
        return Template(tree, {**shapes, **{f"b{i}": float(shown[i]) for i in kept}})


def _name_of(function: Function, place: int) -> str:
    """A lambda has no name, so it takes its coefficient's number."""
    name = str(getattr(function, "__name__", ""))
    return name if name.isidentifier() else f"f{place}"


class TermBasis(Basis):
    """Terms given as formulas or Python functions. `shapes` are constants that they name."""

    def __init__(
        self,
        domain: Domain,
        intercept: bool,
        parts: Sequence[Node | Function],
        shapes: Mapping[str, float] | None = None,
    ) -> None:
        self._parts = (ONE, *parts) if intercept else tuple(parts)
        self._shapes = dict(shapes or {})
        super().__init__(domain, intercept, len(self._parts), (self._parts, *self._shapes.values()))

    @cached_property
    def _programs(self) -> list[Program | Function]:
        return [part if callable(part) else Program([part]) for part in self._parts]

    def _terms_at(self, x: Inputs, places: Sequence[int]) -> Array:
        values: dict[str, object] = {name: np.float64(v) for name, v in self._shapes.items()}
        values |= zip(self.domain.names, x, strict=True)
        terms = np.empty((len(places), len(x[0])))
        with np.errstate(all="ignore"):
            for row, part in zip(terms, map(self._programs.__getitem__, places), strict=True):
                row[:] = part.run(values)[0] if isinstance(part, Program) else part(*x)
        return terms

    def design(self, x: Inputs, root: Array | None = None) -> Array:
        design = self._terms_at(x, range(self.size))
        if root is not None:
            design *= root
        return design

    def values(self, internal: Array, x: Inputs) -> Array:
        """As in the equation, a term whose coefficient is zero plays no part."""
        used = np.flatnonzero(internal)
        return internal[used] @ self._terms_at(x, used.tolist())

    @cached_property
    def terms(self) -> tuple[str, ...]:
        short = {name: float(f"{value:.10g}") for name, value in self._shapes.items()}
        return tuple(
            f"{_name_of(part, place)}({', '.join(self.domain.labels)})"
            if callable(part)
            else render(substitute(part, short), "text", self.domain.label_of)
            for place, part in enumerate(self._parts, not self.intercept)
        )

    def templates(self, shown: Array, internal: Array) -> Iterable[Template]:
        nodes = [part for part in self._parts if not callable(part)]
        return [self._sum(shown, nodes, self._shapes)] if len(nodes) == self.size else []


@dataclass(frozen=True)
class LinearCurve:
    basis: Basis
    internal: Array

    def values(self, x: Inputs) -> Array:
        with np.errstate(all="ignore"):
            return in_blocks(lambda part: self.basis.values(self.internal, part), x)

    def gradient(self, x: Inputs) -> Array:
        with np.errstate(all="ignore"):
            return self.basis.design(x)
