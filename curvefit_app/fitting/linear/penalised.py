"""Ridge, lasso and elastic net, with λ by cross-validation, all from the rows' QR factors."""

import weakref
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, length
from curvefit_app.errors import CurvefitError, Notice, listing
from curvefit_app.fitting.linear import active_set
from curvefit_app.fitting.linear.basis import Basis, LinearCurve
from curvefit_app.fitting.linear.lasso_path import Homotopy
from curvefit_app.fitting.linear.problem import Problem, check_sizes, out_of_range, sum_of_squares
from curvefit_app.fitting.linear.reduction import Triangle, merge
from curvefit_app.fitting.solution import Penalised, PenaltyPath, Solution
from curvefit_app.fitting.spec import PENALTIES, Penalty

GRID = 100


def fold_scores(squares: Array, problem: Problem) -> tuple[Array, Array]:
    """Mean squared error and its standard error, from each fold's sum (the first axis)."""
    sizes = np.array([len(rows) for rows in problem.domain.folds])
    each = squares.T / sizes / (problem.total_weight / problem.domain.count)
    mean = np.average(each, axis=-1, weights=sizes)
    unit = np.where(mean > 0, mean, 1)
    spread = (each / unit[..., None]).std(axis=-1, ddof=1) * unit
    return mean, spread / np.sqrt(len(sizes))


def splits(problem: Problem, output: int, basis: Basis) -> list[tuple[Triangle, Triangle]]:
    """For each fold, the triangle of all the other folds, and its own."""
    if problem.domain.level_count < 3:
        raise CurvefitError("Auto needs at least 3 distinct x values to cross-validate on.")
    folds = [fold.output(output) for fold in problem.fold_triangles(basis)]
    return [(merge(folds[:k] + folds[k + 1 :]), fold) for k, fold in enumerate(folds)]


class PenalisedSystem:
    """One output's penalised problem in scaled coefficients β, ready for any λ."""

    def __init__(self, problem: Problem, output: int, basis: Basis, penalty: Penalty) -> None:
        # The problem caches its systems; a cycle would keep its rows alive until a collection.
        self._problem = weakref.ref(problem)
        self.output, self.basis, self.kind = output, basis, penalty.kind
        self._scale = penalty.scale
        self._l1, self._l2 = PENALTIES[penalty.kind].shares(penalty.l1_ratio)
        self._free = int(basis.intercept and not penalty.penalise_intercept)
        mean_weight = problem.total_weight / problem.domain.count
        self._unit = mean_weight**-0.5 if penalty.scale and mean_weight else 1.0
        self._last: Array | None = None

    @property
    def problem(self) -> Problem:
        problem = self._problem()
        assert problem is not None
        return problem

    @cached_property
    def _triangle(self) -> Triangle:
        return self.problem.triangle(self.basis).output(self.output)

    @cached_property
    def _terms(self) -> tuple[Indices, Array]:
        """The penalised terms that vary, and the map from their β to the coefficients shown."""
        a = self._triangle.r @ self.basis.to_internal * self._unit
        if not (np.isfinite(a).all() and 0 < self.problem.total_weight < np.inf):
            raise out_of_range()
        # Dropping the intercept's row centres every other column.
        sizes = length(a[self._free :])
        varying = np.flatnonzero(sizes > 1e-14 * length(a))
        if not len(varying) and self.basis.size > self._free:
            raise CurvefitError(f"{listing(self.basis.domain.labels)} is constant: nothing to fit.")
        scales = sizes[varying] / np.sqrt(self.problem.domain.count) if self._scale else 1.0
        return varying, np.eye(self.basis.size)[:, varying] / scales

    def _scaled(self, triangle: Triangle) -> tuple[Array, Array]:
        a = triangle.r @ (self.basis.to_internal @ self._terms[1])
        return a * self._unit, triangle.z[:, 0] * self._unit

    @cached_property
    def _whole(self) -> tuple[Array, Array]:
        a, z = self._scaled(self._triangle)
        check_sizes(self._terms[1].max(axis=0, initial=0) / length(a), float(length(z)))
        return a, z

    @cached_property
    def useful_range(self) -> tuple[float, float]:
        """From a λ that barely changes the fit, to one that shrinks nearly every β to zero."""
        a, z = (part[self._free :] for part in self._whole)
        if not a.size:
            return 1e-6, 1.0
        sizes, signal = np.linalg.svd(a, compute_uv=False), length(z)
        # A change of 1% of the scatter is negligible, so precise data reach a smaller λ.
        spare, harmless = self.problem.domain.count - self.basis.size, 1e-4
        if spare > 0 and signal:
            scatter = self._triangle.leftover[0] * self._unit / np.sqrt(spare)
            harmless = min(max(0.01 * scatter / signal, 1e-12), harmless)
        low, high = np.inf, 2 * np.abs(z @ a).max() / self._l1 if self._l1 else 0.0
        if high:
            floor = high * self._l1 * max(1e-4 * harmless, 1e-13)
            low = min(max(sizes[-1] * signal * harmless, floor), high * 1e-6)
        if self._l2:
            squares, floor = sizes**2 / self._l2, length(a).min() ** 2 / self._l2 * 1e-14 * harmless
            high = min(high or np.inf, squares[0] * 1e3)
            low = min(low, high * 1e-6, max(squares[-1] * harmless, floor))
        return (float(low), float(high)) if 0 < low < high < np.inf else (1e-6, 1.0)

    def _path(self, a: Array, z: Array, strengths: Array) -> Array:
        if not a.shape[1]:
            return np.zeros((len(strengths), 0))
        free = self._free
        return active_set.path(a[free:], z[free:], strengths * self._l1, strengths * self._l2)

    @cached_property
    def _strengths(self) -> Array:
        return np.geomspace(self.useful_range[1], self.useful_range[0], GRID)

    @cached_property
    def scores(self) -> tuple[Array, Array]:
        """Cross-validation error and its standard error along the grid of λ."""
        problem, squares = self.problem, []
        pairs = splits(problem, self.output, self.basis)
        for (train, test), weight in zip(pairs, problem.fold_weights, strict=True):
            a, z = self._scaled(train)
            # Fewer rows make a smaller RSS, so λ is scaled by the training rows' weight.
            betas = self._path(a, z, self._strengths * (1 - weight / problem.total_weight))
            test_a, test_z = self._scaled(test)
            misses = test_z - betas @ test_a.T
            if self._free:
                misses[:, 0] -= (z[0] - betas @ a[0]) * test.r[0, 0] / train.r[0, 0]
            squares.append(((misses / self._unit) ** 2).sum(axis=1) + test.leftover[0] ** 2)
        return fold_scores(np.nan_to_num(np.array(squares), nan=np.inf), problem)

    @property
    def best_strength(self) -> float:
        return float(self._strengths[self.scores[0].argmin()])

    @cached_property
    def path(self) -> PenaltyPath:
        errors, margins = self.scores
        terms = tuple(self.basis.terms[i] for i in self._terms[0])
        betas = self._path(*self._whole, self._strengths)
        return PenaltyPath(self._strengths, errors, margins, betas, terms)

    def describe(self, strength: float) -> Penalised:
        def path(_kept_alive: Problem = self.problem) -> PenaltyPath:
            """It may be asked for when nothing else holds the rows, as after iterated weights."""
            return self.path

        return Penalised(strength, self.useful_range, path)

    @cached_property
    def _homotopy(self) -> Homotopy:
        return Homotopy(*(part[self._free :] for part in self._whole))

    def _start(self, l1: float) -> Array | None:
        """A lasso of collinear terms has many answers, so it must not start from the last one."""
        return self._last if self._l2 else self._homotopy.at(np.array([l1]))[0]

    def solve(self, strength: float) -> Solution:
        basis, free, triangle = self.basis, self._free, self._triangle
        (varying, unscale), (a, z) = self._terms, self._whole
        l1, l2 = strength * self._l1, strength * self._l2
        beta, q, r = z[:0], a[free:], np.eye(0)
        if a.size and l1:
            beta = self._last = active_set.minimise(a[free:], z[free:], l1, l2, self._start(l1))
            q = active_set.factor(a[free:, beta != 0], l2)[0] if l2 else q
        elif a.size:
            q, r = active_set.factor(a[free:], l2)
            beta = np.asarray(np.linalg.solve(r, q.T @ z[free:]), float)
        shown = unscale @ beta + 0.0
        corner = triangle.r[0, 0] * self._unit
        if free:
            shown[0] = (z[0] - a[0] @ beta) / corner
        internal = basis.to_internal @ shown
        used = float((q * q).sum()) if l2 else int(np.count_nonzero(beta))
        spread = None
        if self.kind == "ridge":
            inverse = np.linalg.inv(r)
            spread = np.zeros((basis.size, free + len(beta)))
            spread[:, free:] = unscale @ inverse
            if free:
                spread[0, 0], spread[0, 1:] = 1 / corner, -a[0] @ inverse / corner
            spread *= self._unit
        missed = np.hypot(length(z[free:] - a[free:] @ beta) / self._unit, triangle.leftover[0])
        flat = [basis.terms[i] for i in sorted({*range(free, basis.size)} - {*varying.tolist()})]
        text = f"{listing(flat)}: constant over these rows, so the coefficient is set to 0."
        return Solution(
            curve=LinearCurve(basis, internal),
            names=basis.names,
            terms=basis.terms,
            coefficients=shown,
            rss=sum_of_squares(float(missed), float(length(triangle.z[:, 0]))),
            parameter_count=free + used,
            root=None if spread is None else basis.to_internal @ spread,
            coefficient_root=spread,
            templates=lambda: basis.templates(shown, internal),
            notices=(Notice("constant-term", text),) if flat else (),
            through_origin=not basis.intercept,
            degree=basis.degree,
            penalised=self.describe(strength),
        )
