"""A linear model from its settings: build the basis, choose the degree and λ, and solve."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from curvefit_app import limits
from curvefit_app.arrays import Array, blocks, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import Family, Request
from curvefit_app.fitting.distributions import f_tail
from curvefit_app.fitting.domain import FOLDS, Domain
from curvefit_app.fitting.linear.basis import Basis
from curvefit_app.fitting.linear.cross_validation import Splits
from curvefit_app.fitting.linear.ordinary import invert, solve_ordinary, term_noise
from curvefit_app.fitting.linear.penalised import PenalisedSystem
from curvefit_app.fitting.linear.problem import Problem
from curvefit_app.fitting.solution import Solution
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.memo import Memo
from curvefit_app.progress import checkpoint
from curvefit_app.setting import check

_MOST_PENALISED_TERMS = 100  # Auto cross-validates λ at every degree, so it stops sooner
_STACK_CELLS = 4_000_000  # of the folds' triangles


class _AutoChoice(NamedTuple):
    degree: int | None
    place: int  # on the grid of λ


class _FoldedOutput(NamedTuple):
    """One output, ready to be cross-validated."""

    problem: Problem
    output: int
    fold_rows: Array
    top: Basis  # each candidate is some of its leading terms
    sizes: dict[int | None, int]  # by degree
    systems: dict[PenalisedSystem, tuple[int, ...]]  # each with the sizes that it serves

    @property
    def layout(self) -> tuple[object, ...]:
        layouts = ((system.layout, sizes) for system, sizes in self.systems.items())
        return self.fold_rows.shape, *self.sizes.items(), *layouts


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
            degree = self._choice(problem, output).degree
        basis = self._basis(degree, self._penalised)
        if self._penalised:
            system = self._system(problem, output, basis)
            lent = like.penalised.strength if like and like.penalised else None
            strength = self._penalty.strength or lent
            return system.solve(
                strength or float(system.strengths[self._choice(problem, output).place])
            )
        solution = solve_ordinary(problem, output, basis, polish=not rough)
        if self._family.derive:
            solution = replace(solution, derived=self._family.derive(solution))
        if self._penalty.kind == "none":
            return solution
        system = self._system(problem, output, self._basis(degree, penalised=True))
        return replace(solution, penalised=system.describe(0.0))

    @staticmethod
    def choose_together(tasks: Iterable[tuple["LinearSolver", Problem, int]]) -> None:
        """Make Auto's choices for many outputs of one model at once, which is far quicker.

        Each problem keeps its choice until it is solved. A fault is raised only then.
        """
        stacks: dict[object, list[tuple[object, _FoldedOutput]]] = {}
        for solver, problem, output in tasks:
            if solver._cross_validates and not problem.derived.peek(key := solver._key(output)):
                checkpoint()
                with suppress(CurvefitError):
                    entry = solver._entry(problem, output)
                    stacks.setdefault(entry.layout, []).append((key, entry))
        for stack in stacks.values():
            cells = FOLDS * stack[0][1].top.size ** 2
            for part in blocks(len(stack), 1 + _STACK_CELLS // cells):
                keys, entries = zip(*stack[part], strict=True)
                for key, entry, choice in zip(keys, entries, _choices(entries), strict=True):
                    entry.problem.derived.put(key, choice)

    @property
    def _cross_validates(self) -> bool:
        if self._options.get("degree") == "auto":
            return self._penalised or self._domain.level_count >= FOLDS
        return self._penalised and not self._penalty.strength

    def _key(self, output: int) -> tuple[object, ...]:
        return "choice", output, self._family, repr(self._model), self._shape

    def _choice(self, problem: Problem, output: int) -> _AutoChoice:
        def choose() -> _AutoChoice:
            degrees = list(self._sizes())
            if len(degrees) == 1 and (self._penalty.strength or not self._penalised):
                return _AutoChoice(degrees[0], 0)
            if self._cross_validates:
                return _choices([self._entry(problem, output)])[0]
            bases = [self._basis(degree, penalised=False) for degree in degrees]
            return _AutoChoice(_by_f_tests(problem, output, bases), 0)

        choice: _AutoChoice = problem.derived.get(self._key(output), choose)
        return choice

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

    def _sizes(self) -> dict[int | None, int]:
        """The number of terms at every degree that leaves some data to judge it by."""
        if (given := self._options.get("degree")) != "auto":
            return {given: self._basis(given, self._penalised).size}
        levels, lowest = self._domain.level_count, int(not self._model.intercept)
        room = levels - math.ceil(levels / FOLDS)  # the fewest levels in a training set
        if self._penalised:
            room = min(room, _MOST_PENALISED_TERMS)
        elif levels < FOLDS:
            room = min(levels, self._domain.count - 1)
        sizes: dict[int | None, int] = {lowest: self._basis(lowest, self._penalised).size}
        for degree in range(lowest + 1, limits.DEGREE + 1):
            size = math.comb(len(self._domain.x) + degree, degree) - lowest
            if size > limits.TERMS or (size > room and (degree > 1 or not self._penalised)):
                break
            sizes[degree] = size
        spans = zip(self._domain.middles, self._domain.halves, strict=True)
        is_moderate = all(1e-6 < half < 1e6 and abs(middle) < 1e6 * half for middle, half in spans)
        while len(sizes) > 1 and not is_moderate:
            with suppress(CurvefitError):
                basis = self._basis(next(reversed(sizes)), self._penalised)
                _ = basis.to_shown, basis.to_internal  # these refuse to overflow
                break
            sizes.popitem()
        return sizes

    def _entry(self, problem: Problem, output: int) -> _FoldedOutput:
        sizes = self._sizes()
        top = self._basis(next(reversed(sizes)), self._penalised)
        rows, systems = problem.fold_rows(top, output), {}
        if self._penalised:
            rest = tuple(sizes.values())
            # A line is not centred as higher degrees may be, which a penalised intercept feels.
            if self._penalty.penalise_intercept and self._model.intercept and len(rest) > 2:
                systems[self._system(problem, output, self._basis(1, True))] = rest[:2]
                rest = rest[2:]
            systems[self._system(problem, output, top)] = rest
        return _FoldedOutput(problem, output, rows, top, sizes, systems)


def _choices(entries: Sequence[_FoldedOutput]) -> list[_AutoChoice]:
    """The simplest degree within one standard error of the lowest error, each at its best λ."""
    first = entries[0]
    splits = Splits([each.problem for each in entries], [each.fold_rows for each in entries])
    if first.systems:
        stacks = zip(*(each.systems for each in entries), strict=True)
        scores = [
            score
            for systems, sizes in zip(stacks, first.systems.values(), strict=True)
            for score in PenalisedSystem.scores(systems, splits, sizes)
        ]
        errors, margins = np.transpose(scores, (1, 2, 0, 3))
    else:
        noise = np.array([term_noise(each.top) for each in entries])
        squares = splits.ordinary(list(first.sizes.values()), noise)
        errors, margins = np.array(splits.scores(squares))[..., None]
    choices, degrees = [], list(first.sizes)
    for entry, by_strength, margin in zip(entries, errors, margins, strict=True):
        places, error = by_strength.argmin(axis=1), by_strength.min(axis=1)
        best, y = error.argmin(), entry.problem.ys[entry.output]
        # Data exactly on a curve still leave an error: rounding, or the smallest λ's bias.
        rounding = max(1e-14 * np.abs(y).max(), 1e-10 * np.ptp(y) if first.systems else 0) ** 2
        chosen = (error <= error[best] + margin[best, places[best]] + rounding).argmax()
        choices.append(_AutoChoice(degrees[chosen], int(places[chosen])))
    return choices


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
