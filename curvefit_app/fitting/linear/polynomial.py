"""Polynomials in any number of inputs, computed as products of Chebyshev polynomials."""

import decimal
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.formula import (
    Name,
    Node,
    Number,
    add,
    call,
    divide,
    multiply,
    power,
    render,
)
from curvefit_app.fitting.linear.basis import Basis
from curvefit_app.fitting.linear.doubledouble import DoubleDouble, two_sum
from curvefit_app.fitting.solution import Template

Monomial = tuple[int, ...]
"""The inputs that are multiplied, in order: (0, 0, 1) is x1²·x2."""

_EXACT = decimal.Context(prec=50)


@lru_cache(maxsize=64)
def _monomials(inputs: int, degree: int) -> dict[Monomial, int]:
    """Every monomial with its place: by total degree, then in the inputs' order."""
    every = (m for d in range(degree + 1) for m in combinations_with_replacement(range(inputs), d))
    return {monomial: place for place, monomial in enumerate(every)}


@lru_cache(maxsize=64)
def _orders(inputs: int, degree: int, skip: int) -> Indices:
    """The power of each input in each monomial, without its first `skip` factors."""
    return np.array(
        [[m[skip:].count(i) for i in range(inputs)] for m in _monomials(inputs, degree)]
    )


def _shifted(name: str, origin: float) -> Node:
    return add(Name(name), Number(-origin))


class ChebyshevBasis(Basis):
    """Products of Chebyshev polynomials of the inputs mapped to [-1, 1], up to a total degree."""

    degree: int
    remedy = "lower the degree"

    def __init__(self, domain: Domain, intercept: bool, degree: int) -> None:
        size = math.comb(len(domain.x) + degree, degree) - (not intercept)
        super().__init__(domain, intercept, size, ("chebyshev", intercept))
        self.degree = degree
        self._places = _monomials(len(domain.x), degree)
        self._own = list(self._places)[not intercept :]
        self._lead_factors: Sequence[tuple[float, float]] = ()

    @cached_property
    def _steps(self) -> list[tuple[int, int, int, int | None]]:
        """T(k) = 2u·T(k−1) − T(k−2), as (place, input, place of T(k−1), place of T(k−2))."""
        skip, steps = bool(self._lead_factors), []
        for monomial, place in self._places.items():
            if len(inner := monomial[skip:]):
                again = inner[-2:] == (inner[-1],) * 2
                before = self._places[monomial[:-2]] if again else None
                steps.append((place, inner[-1], self._places[monomial[:-1]], before))
        return steps

    def design(self, x: Inputs, root: Array | None = None) -> Array:
        rows = np.empty((len(self._places), len(x[0])))
        rows[0] = 1.0 if root is None else root
        for i, (origin, scale) in enumerate(self._lead_factors):
            np.multiply(rows[0], (x[i] - origin) * scale, out=rows[1 + i])
        mapping = zip(x, self.domain.middles, self.domain.halves, strict=True)
        u = [(values - middle) * (1 / half) for values, middle, half in mapping]
        twice = [2 * values for values in u] if self.degree > 1 else u
        for place, i, last, before in self._steps:
            np.multiply((u if before is None else twice)[i], rows[last], out=rows[place])
            if before is not None:
                rows[place] -= rows[before]
        return rows[not self.intercept :]

    def precise_design(self, x: Inputs) -> DoubleDouble:
        rows = {0: DoubleDouble(np.ones_like(x[0]), np.zeros_like(x[0]))}
        for i, (origin, scale) in enumerate(self._lead_factors):
            rows[1 + i] = two_sum(x[i], -origin).scaled(scale)
        mapping = zip(x, self.domain.middles, self.domain.halves, strict=True)
        u = [two_sum(values, -middle) / half for values, middle, half in mapping]
        for place, i, last, before in self._steps:
            row = u[i] * rows[last] if last else u[i]
            rows[place] = row if before is None else row.scaled(2) - rows[before]
        own = [rows[self._places[monomial]] for monomial in self._own]
        return DoubleDouble(np.array([row.high for row in own]), np.array([row.low for row in own]))

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        mapping = zip(self.domain.names, self.domain.middles, self.domain.halves, strict=True)
        u = [divide(_shifted(name, middle), Number(half)) for name, middle, half in mapping]
        return tuple(
            multiply(*(call(f"T{k}", u[i]) for i, k in Counter(m).items())) for m in self._own
        )

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return tuple(render(node, "text", self.domain.label_of) for node in self.nodes)

    def templates(self, shown: Array, internal: Array) -> Iterator[Template]:
        yield self._sum(shown, self.nodes, {})


class PowerBasis(ChebyshevBasis):
    """Shows powers of (x − origin), but computes with Chebyshev terms: powers are ill-conditioned.

    With no intercept, every internal term gets a lead factor (x − origin)·scale of its first
    input, so that all of them are zero at the origin.
    """

    def __init__(
        self, domain: Domain, intercept: bool, degree: int, origins: tuple[float, ...]
    ) -> None:
        super().__init__(domain, intercept, degree)
        self._origins = origins
        if not intercept:
            self.key = ("through", origins)
            parts = zip(origins, domain.middles, domain.halves, strict=True)
            self._lead_factors = [(o, 2.0 ** -math.frexp(abs(m - o) + h)[1]) for o, m, h in parts]

    def _powers(self, origins: Sequence[float], monomials: Sequence[Monomial]) -> tuple[Node, ...]:
        x = [_shifted(name, o) for name, o in zip(self.domain.names, origins, strict=True)]
        return tuple(
            multiply(*(power(x[i], Number(k)) if k > 1 else x[i] for i, k in Counter(m).items()))
            for m in monomials
        )

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return self._powers(self._origins, self._own)

    def _expand(
        self, tables: Sequence[Sequence[Sequence[Decimal]]]
    ) -> Iterator[tuple[int, Monomial, Decimal]]:
        """Multiply out each term, given tables[input][order] for its one-input factors."""
        skip = bool(self._lead_factors)
        for column, monomial in enumerate(self._own):
            parts, inner = [(monomial[:skip], Decimal(1))], monomial[skip:]
            for i in dict.fromkeys(inner):
                factors = [((i,) * k, v) for k, v in enumerate(tables[i][inner.count(i)]) if v]
                parts = [(start + more, a * b) for start, a in parts for more, b in factors]
            for part, factor in parts:
                yield column, part, factor

    def _in_powers(self, origins: Sequence[float]) -> list[tuple[int, int, Decimal]]:
        """The internal terms in powers of (x − origin), as (monomial, term, coefficient)."""
        entries = []
        with decimal.localcontext(_EXACT):
            tables = [
                _chebyshev_in_powers(Decimal(o) - Decimal(middle), Decimal(half), self.degree)
                for o, middle, half in zip(
                    origins, self.domain.middles, self.domain.halves, strict=True
                )
            ]
            for column, monomial, factor in self._expand(tables):
                if self._lead_factors:
                    origin, scale = self._lead_factors[monomial[0]]
                    factor *= Decimal(scale)
                    if step := Decimal(origins[monomial[0]]) - Decimal(origin):
                        entries.append((self._places[monomial[1:]], column, factor * step))
                entries.append((self._places[monomial], column, factor))
        return entries

    @cached_property
    def _conversion(self) -> list[tuple[int, int, Decimal]]:
        return self._in_powers(self._origins)

    def _matrix(self, entries: Sequence[tuple[int, int, Decimal]]) -> Array:
        matrix = np.zeros((len(self._places), self.size))
        for row, column, value in entries:
            matrix[row, column] += float(value)
        return matrix

    def _checked(self, matrix: Array) -> Array:
        if not np.isfinite(matrix).all() or np.abs(np.diag(matrix)).min() < 1e-306:
            raise CurvefitError(
                f"Powers of {self.domain.labels[0]} this high are too large or too small to "
                "compute: lower the degree, or use a unit that brings the values nearer to 1."
            )
        return matrix

    @cached_property
    def to_shown(self) -> Array:
        return self._checked(self._matrix(self._conversion)[not self.intercept :])

    @cached_property
    def to_internal(self) -> Array:
        parts = zip(self._origins, self.domain.middles, self.domain.halves, strict=True)
        tables = [_powers_in_chebyshev(middle - o, half, self.degree) for o, middle, half in parts]
        skip, matrix = bool(self._lead_factors), np.ones((self.size, self.size))
        orders = _orders(len(tables), self.degree, skip)[not self.intercept :]
        for own, table in zip(orders.T, tables, strict=True):
            matrix *= table[own[:, None], own]
        if skip:  # terms mix only with those that have the same lead factor
            leads = np.array([monomial[0] for monomial in self._own])
            matrix *= (leads[:, None] == leads) / np.array(self._lead_factors)[leads, 1]
        return self._checked(matrix)

    def exactly_shown(self, internal: DoubleDouble) -> Array:
        lows = np.broadcast_to(internal.low, self.size)
        with decimal.localcontext(_EXACT):
            exact = [Decimal(a) + Decimal(b) for a, b in zip(internal.high, lows, strict=True)]
            totals = [Decimal(0)] * len(self._places)
            for row, column, value in self._conversion:
                totals[row] += value * exact[column]
        return np.array([float(total) for total in totals[not self.intercept :]])

    def templates(self, shown: Array, internal: Array) -> Iterator[Template]:
        yield self._sum(shown, self.nodes, {})
        middles = self.domain.middles
        about_middle = self._matrix(self._in_powers(middles)) @ internal
        yield self._sum(about_middle, self._powers(middles, list(self._places)), {})


def _chebyshev_in_powers(offset: Decimal, half: Decimal, degree: int) -> list[list[Decimal]]:
    """Row k holds T_k((t + offset)/half) in powers of t."""
    a, b, zero = offset / half, 1 / half, Decimal(0)
    table = [[Decimal(1)], [a, b]]
    while len(table) <= degree:
        same, lower, before = [*table[-1], zero], [zero, *table[-1]], [*table[-2], zero, zero]
        table.append([2 * (a * p + b * q) - r for p, q, r in zip(same, lower, before, strict=True)])
    return table


@lru_cache(maxsize=256)
def _powers_in_chebyshev(offset: float, half: float, degree: int) -> Array:
    """Column k holds (offset + half·u)^k in T_j(u), from 2u·T_j = T_(j+1) + T_|j−1|.

    Each sum's terms share a sign, so floats lose nothing here.
    """
    size = degree + 1
    step = offset * np.eye(size) + half / 2 * (np.eye(size, k=1) + np.eye(size, k=-1))
    step[1:2, 0] = half
    table = np.eye(size)
    for k in range(degree):
        table[:, k + 1] = step @ table[:, k]
    return table
