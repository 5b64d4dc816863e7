"""A sum of terms whose curves share some coefficients."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, Mask, frozen
from curvefit_app.fitting.catalogue import Family, Request, options_of
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.linear.basis import Basis, LinearCurve
from curvefit_app.fitting.sharing.rows import JointRows
from curvefit_app.fitting.solution import Solution
from curvefit_app.fitting.spec import Model


def common_basis(family: Family, model: Model, domain: Domain) -> Basis:
    """Built on the rows of all the curves, so that a knot or a centre is the same in each."""
    origins = domain.middles if model.centre else (0.0,) * len(domain.x)
    return family.build(Request(domain, options_of(model), model.intercept, origins))


class SharedTerms:
    """The basis's well-conditioned terms, rotated so that the last ones set what is shared."""

    ridge = 1e-15
    is_exact = True

    def __init__(self, family: Family, basis: Basis, shared: Sequence[str]) -> None:
        self._family, self._basis = family, basis
        self._places = [basis.names.index(name) for name in shared]
        self.own = basis.size - len(shared)
        rotation = np.linalg.qr(basis.to_shown[self._places].T, "complete").Q
        self._rotation = np.roll(rotation, self.own, axis=1)
        self._to_shown = basis.to_shown @ self._rotation
        self._to_shown[self._places, : self.own] = 0
        self.is_linear, self.is_scale = np.ones(basis.size, bool), np.zeros(basis.size, bool)
        self.limits = np.outer([-np.inf, np.inf], np.ones(basis.size))

    def run(self, values: Array, curves: Indices, x: Inputs) -> list[Array]:
        design = self._rotation.T @ self._basis.design(tuple(each.ravel() for each in x))
        columns = design.reshape(-1, *x[0].shape)
        return [*columns, np.einsum("pci,cp->ci", columns, values)]

    def starts(self, rows: JointRows) -> Iterator[Array]:
        yield np.zeros((len(rows), self._basis.size))

    def searched(self, values: Array) -> Array | None:
        return None

    def solution(
        self, curve: int, values: Array, root: Array, rss: float, flags: Mask, scatter: float
    ) -> Solution:
        basis, internal, shown = self._basis, self._rotation @ values, self._to_shown @ values
        solution = Solution(
            curve=LinearCurve(basis, internal),
            names=basis.names,
            terms=basis.terms,
            coefficients=frozen(shown),
            rss=rss,
            parameter_count=basis.size,
            root=self._rotation @ root,
            coefficient_root=self._to_shown @ root,
            templates=lambda: basis.templates(shown, internal),
            through_origin=not basis.intercept,
            degree=basis.degree,
        )
        derive = self._family.derive
        return replace(solution, derived=derive(solution)) if derive else solution
