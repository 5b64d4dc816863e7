"""Ridge, lasso and elastic net, with λ by cross-validation, all from the rows' QR factors."""

import weakref
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, length
from curvefit_app.errors import CurvefitError, Notice, listing
from curvefit_app.fitting.linear import active_set
from curvefit_app.fitting.linear.basis import Basis, LinearCurve
from curvefit_app.fitting.linear.cross_validation import CandidateTerms, PenalisedSplits, Splits
from curvefit_app.fitting.linear.problem import Problem, check_sizes, out_of_range, sum_of_squares
from curvefit_app.fitting.linear.reduction import Triangle
from curvefit_app.fitting.solution import Penalised, PenaltyPath, Solution
from curvefit_app.fitting.spec import PENALTIES, Penalty

GRID = 100
_FEW_TERMS = 16  # for which a search from a rough answer is quicker than following the path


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

    @cached_property
    def _whole(self) -> tuple[Array, Array]:
        a, z = (
            self._triangle.r @ self._to_internal * self._unit,
            self._triangle.z[:, 0] * self._unit,
        )
        check_sizes(self._terms[1].max(axis=0, initial=0) / length(a), float(length(z)))
        return a, z

    @cached_property
    def _to_internal(self) -> Array:
        return self.basis.to_internal @ self._terms[1]

    @property
    def layout(self) -> bytes:
        """Systems with one penalty can be stacked if this is the same. It refuses a faulty one."""
        _ = self._whole
        return self._terms[0].tobytes()

    @staticmethod
    def _ranges(systems: Sequence["PenalisedSystem"], sizes: Sequence[int]) -> Iterator[Array]:
        """Each system's `useful_range`, with only so many leading terms."""
        first, free = systems[0], systems[0]._free
        a, z = (np.array(part) for part in zip(*(each._whole for each in systems), strict=True))
        counts = np.array([each.problem.domain.count for each in systems])
        leftover = np.array([each._triangle.leftover[0] * each._unit for each in systems])
        for size in sizes:
            scatter = np.hypot(leftover, length(z[:, size:], axis=1)) / np.sqrt(counts - size)
            own = a[:, free:size, : first._terms[0].searchsorted(size)]
            yield _useful_ranges(own, z[:, free:size], scatter, first._l1, first._l2)

    @cached_property
    def useful_range(self) -> tuple[float, float]:
        """From a λ that barely changes the fit, to one that shrinks nearly every β to zero."""
        low, high = next(self._ranges([self], [self.basis.size]))[0].tolist()
        return low, high

    @cached_property
    def strengths(self) -> Array:
        return _grid(np.array(self.useful_range))

    @staticmethod
    def scores(
        systems: Sequence["PenalisedSystem"], splits: Splits, sizes: Sequence[int]
    ) -> Iterator[tuple[Array, Array]]:
        """For so many leading terms, the error and its standard error at [system, place of λ]."""
        first = systems[0]
        candidates = [
            CandidateTerms(size, int(first._terms[0].searchsorted(size)), _grid(ranges))
            for size, ranges in zip(sizes, first._ranges(systems, sizes), strict=True)
        ]
        maps = np.array([each._to_internal for each in systems])
        units = np.array([each._unit for each in systems])
        penalised = PenalisedSplits(splits, maps, units, first._free, (first._l1, first._l2))
        return map(splits.scores, penalised.squares(candidates))

    @cached_property
    def _betas(self) -> Array:
        """A row for each of the `strengths`."""
        a, z = (part[None, self._free :] for part in self._whole)
        l1, l2 = self.strengths[None] * self._l1, self.strengths[None] * self._l2
        return np.transpose(active_set.Paths(a, z, l1, l2, np.array([GRID - 1])).exactly()[0])

    @cached_property
    @np.errstate(all="ignore")
    def path(self) -> PenaltyPath:
        splits = Splits([self.problem], [self.problem.fold_rows(self.basis, self.output)])
        errors, margins = next(self.scores([self], splits, [self.basis.size]))
        terms = tuple(self.basis.terms[i] for i in self._terms[0])
        return PenaltyPath(self.strengths, errors[0], margins[0], self._betas, terms)

    def describe(self, strength: float) -> Penalised:
        def path(_kept_alive: Problem = self.problem) -> PenaltyPath:
            """It may be asked for when nothing else holds the rows, as after iterated weights."""
            return self.path

        return Penalised(strength, self.useful_range, path)

    def _start(self, strength: float) -> Array | None:
        """A lasso of collinear terms has many answers, so it must not start from the last one."""
        if self._l2:
            return self._last
        a, z = (part[self._free :] for part in self._whole)
        if len(a) == a.shape[1] <= _FEW_TERMS and (np.abs(np.diag(a)) > 1e-7 * length(a)).all():
            return active_set.rough_lasso(a, z, strength * self._l1)
        return np.asarray(self._betas[np.abs(np.log(self.strengths / strength)).argmin()])

    def solve(self, strength: float) -> Solution:
        basis, free, triangle = self.basis, self._free, self._triangle
        (varying, unscale), (a, z) = self._terms, self._whole
        l1, l2 = strength * self._l1, strength * self._l2
        beta, q, r = z[:0], a[free:], np.eye(0)
        if a.size and l1:
            start = self._start(strength)
            beta = self._last = active_set.minimise(a[free:], z[free:], l1, l2, start)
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


def _useful_ranges(a: Array, z: Array, scatter: Array, l1: float, l2: float) -> Array:
    """The lowest and highest λ for each problem of a stack."""
    ranges = np.full((len(a), 2), (1e-6, 1.0))
    if not a.size:
        return ranges
    sizes, signal = np.linalg.svd(a, compute_uv=False), length(z, axis=1)
    # A change of 1% of the scatter is negligible, so precise data reach a smaller λ.
    harmless = np.fmin(np.maximum(0.01 * scatter / signal, 1e-12), 1e-4)
    low = high = np.full(len(a), np.inf)
    if l1:
        top = 2 * np.abs(np.vecmat(z, a)).max(axis=1) / l1
        floor = top * l1 * np.maximum(1e-4 * harmless, 1e-13)
        bottom = np.minimum(np.maximum(sizes[:, -1] * signal * harmless, floor), top * 1e-6)
        low, high = np.where(top > 0, [bottom, top], np.inf)
    if l2:
        squares, floor = sizes**2 / l2, length(a, axis=1).min(axis=1) ** 2 / l2 * 1e-14
        high = np.minimum(high, squares[:, 0] * 1e3)
        low = np.minimum(np.minimum(low, high * 1e-6), np.maximum(squares[:, -1], floor) * harmless)
    is_sound = (low > 0) & (low < high) & (high < np.inf)
    return np.where(is_sound[:, None], np.array([low, high]).T, ranges)


def _grid(ranges: Array) -> Array:
    """Values of λ that fall geometrically across each range."""
    low, high = ranges[..., :1], ranges[..., 1:]
    return np.asarray(high * np.exp(np.log(low / high) * (np.arange(GRID) / (GRID - 1))))
