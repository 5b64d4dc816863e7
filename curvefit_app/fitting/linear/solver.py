"""A linear model from its settings: build the basis, choose the degree and λ, and solve."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from curvefit_app import limits
from curvefit_app.arrays import Array, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import Family, Request
from curvefit_app.fitting.distributions import f_tail
from curvefit_app.fitting.domain import FOLDS, Domain
from curvefit_app.fitting.linear.basis import Basis
from curvefit_app.fitting.linear.ordinary import invert, solve_ordinary
from curvefit_app.fitting.linear.penalised import PenalisedSystem, fold_scores, splits
from curvefit_app.fitting.linear.problem import Problem
from curvefit_app.fitting.solution import Solution
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.memo import Memo
from curvefit_app.setting import check

_MOST_PENALISED_TERMS = 100  # Auto cross-validates λ at every degree, so it stops sooner


class LinearSolver:
    """Solves one linear model on one domain, for any weights."""

    def __init__(
        self,
        domain: Domain,
        spec: FitSpec,
        family: Family,
        options: dict[str, Any],
        bases: Memo[Basis],
    ) -> None:
        self._domain, self._model, self._penalty = domain, spec.model, spec.penalty
        self._family, self._options, self._bases = family, options, bases
        check(spec.penalty)
        self._penalised = spec.penalty.kind != "none" and spec.penalty.strength != 0

    def __call__(
        self, problem: Problem, output: int, like: Solution | None = None, rough: bool = False
    ) -> Solution:
        """Solve, with the degree and λ of `like` if given. `rough` skips iterative refinement."""
        degree = like.degree if like else self._options.get("degree")
        if degree == "auto":
            degree = problem.derived.get(
                ("degree", output, self._family, repr(self._model), self._shape),
                lambda: self._choose_degree(problem, output),
            )
        basis = self._basis(degree, self._penalised)
        if self._penalised:
            system = self._system(problem, output, basis)
            lent = like.penalised.strength if like and like.penalised else None
            return system.solve(self._penalty.strength or lent or system.best_strength)
        solution = solve_ordinary(problem, output, basis, polish=not rough)
        if self._family.derive:
            solution = replace(solution, derived=self._family.derive(solution))
        if self._penalty.kind == "none":
            return solution
        system = self._system(problem, output, self._basis(degree, penalised=True))
        return replace(solution, penalised=system.describe(0.0))

    @property
    def _shape(self) -> tuple[object, ...]:
        """Every setting of the penalty except λ, as a cache key."""
        penalty = self._penalty
        settings = penalty.kind, penalty.l1_ratio, penalty.scale, penalty.penalise_intercept
        return (*settings, self._penalised)

    def _system(self, problem: Problem, output: int, basis: Basis) -> PenalisedSystem:
        system: PenalisedSystem = problem.derived.get(
            (basis, output, self._shape),
            lambda: PenalisedSystem(problem, output, basis, self._penalty),
        )
        return system

    def _basis(self, degree: int | None, penalised: bool) -> Basis:
        model, domain = self._model, self._domain
        by_default = penalised and self._penalty.scale and model.intercept and (degree or 0) > 1
        origins = tuple(
            middle
            if model.centre or (model.centre is None and by_default and max(lo, -hi) > hi - lo)
            else 0.0
            for (lo, hi), middle in zip(domain.ranges, domain.middles, strict=True)
        )
        options = self._options if degree is None else {**self._options, "degree": degree}
        return self._bases.get(
            (self._family, *options.values(), model.intercept, origins),
            lambda: self._family.build(Request(domain, options, model.intercept, origins)),
        )

    def _candidates(self) -> list[Basis]:
        """Every degree that leaves some data to judge it by."""
        levels, lowest = self._domain.level_count, int(not self._model.intercept)
        room = levels - math.ceil(levels / FOLDS)  # the fewest levels in a training set
        if self._penalised:
            room = min(room, _MOST_PENALISED_TERMS)
        elif levels < FOLDS:
            room = min(levels, self._domain.count - 1)
        found = [self._basis(lowest, self._penalised)]
        for degree in range(lowest + 1, limits.DEGREE + 1):
            try:
                basis = self._basis(degree, self._penalised)
                basis.to_shown, basis.to_internal  # noqa: B018 (these refuse to overflow)
            except CurvefitError:
                break
            if basis.size > room and (degree > 1 or not self._penalised):
                break
            found.append(basis)
        return found

    def _choose_degree(self, problem: Problem, output: int) -> int | None:
        """The simplest degree within one standard error of the lowest cross-validation error."""
        bases = self._candidates()
        if len(bases) == 1:
            return bases[0].degree
        if self._penalised:
            problem.fold_triangles(bases[-1])
            scores = [self._system(problem, output, basis).scores for basis in bases]
            errors, margins = np.array([(e.min(), m[e.argmin()]) for e, m in scores]).T
        elif self._domain.level_count < FOLDS:
            return _by_f_tests(problem, output, bases)
        else:
            errors, margins = fold_scores(_held_out(problem, output, bases), problem)
        best = errors.argmin()
        # Data exactly on a curve still leave an error: rounding, or the smallest λ's bias.
        y = problem.ys[output]
        rounding = max(1e-14 * np.abs(y).max(), 1e-10 * np.ptp(y) * self._penalised) ** 2
        return bases[int((errors <= errors[best] + margins[best] + rounding).argmax())].degree


def _held_out(problem: Problem, output: int, bases: list[Basis]) -> Array:
    """Each fold's squared error at each degree; infinite where the other folds cannot fit it."""
    pairs = splits(problem, output, bases[-1])
    squares = np.full((len(pairs), len(bases)), np.inf)
    for row, (train, test) in zip(squares, pairs, strict=True):
        for i, basis in enumerate(bases):
            size = basis.size
            if (found := invert(basis, train.r[:size, :size])) is None:
                break
            missed = test.z[:, 0] - test.r[:, :size] @ (found[0] @ train.z[:size, 0])
            row[i] = missed @ missed + test.leftover[0] ** 2
    return squares


def _by_f_tests(problem: Problem, output: int, bases: list[Basis]) -> int | None:
    """The lowest degree that no higher one beats: the next at 5%, any other at 1%.

    Looking past the next one matters for symmetric data, where every other term is useless.
    """
    triangle, count = problem.triangle(bases[-1]).output(output), problem.domain.count
    bases = [b for b in bases if invert(b, triangle.r[: b.size, : b.size])] or bases[:1]
    total = np.hypot(length(triangle.z[:, 0]), triangle.leftover[0]) or 1.0
    rss = [max(triangle.leading(b.size).leftover[0] / total, 1e-14) ** 2 for b in bases]

    def beats(high: int, low: int) -> bool:
        extra, dof = bases[high].size - bases[low].size, count - bases[high].size
        p = f_tail((rss[low] / rss[high] - 1) * dof / extra, extra, dof)
        return p < (0.05 if high == low + 1 else 0.01)

    unbeaten = (
        low
        for low in range(len(bases))
        if not any(beats(k, low) for k in range(low + 1, len(bases)))
    )
    return bases[next(unbeaten)].degree
