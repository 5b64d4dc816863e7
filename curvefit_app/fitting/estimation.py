"""The parameters that minimise one objective, over one curve or several."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from curvefit_app.arrays import Array, frozen
from curvefit_app.fitting.solution import Solution


class ProfileRequest(NamedTuple):
    """One curve's values, whose intervals hold all that raise the objective by at most margin²."""

    place: int  # among the profiler's curves
    solution: Solution
    wanted: Mapping[str, tuple[float, float]]  # each value, or NaN to skip it, and its t·se
    margin: float
    # A robust fit's or a blank's errors are not those of the objective alone. Each value's margin
    # is then such that a parabolic profile would give ± t·se.
    match_errors: bool


class Profiler(Protocol):
    def ends(self, requests: Sequence[ProfileRequest]) -> list[Array]:
        """For each request, ends[value, low or high]: infinite if open, and NaN if not found."""


class Estimation:
    """Parameters, their covariance and the objective Σ w·(y − f(x))², summed over its curves.

    `solve` gives one `Solution` a curve, and is put off until something needs it. Each holds its
    curve's share of the RSS and a root of its block of the covariance. A parameter that curves
    share appears in each of them.

    `count` is the number of points in all the curves. `parameters` may be given if they are known
    without `solve`. A nonlinear model has a `profiler`, which may serve other estimations too;
    `place` is that of the first curve among the profiler's.
    """

    def __init__(
        self,
        solve: Callable[[], Sequence[Solution]],
        count: int,
        parameters: Array | None = None,
        profiler: Profiler | None = None,
        place: int = 0,
    ) -> None:
        self._solve, self.count, self._parameters = solve, count, parameters
        self.profiler, self.place = profiler, place
        self.ends: dict[int, Array] = {}  # each curve's profile intervals, once they are found

    @classmethod
    def of(cls, solution: Solution, count: int) -> "Estimation":
        """For one curve that is solved already."""
        return cls(lambda: (solution,), count, frozen(solution.coefficients))

    def with_solutions(self, *solutions: Solution) -> "Estimation":
        """The same minimum, with amended errors or notices."""
        return Estimation(
            lambda: solutions, self.count, self._parameters, self.profiler, self.place
        )

    def responds_alone(self, curve: int) -> bool:
        """Whether a curve that shares parameters would beat a flat line if it shared none."""
        return False

    @cached_property
    def solutions(self) -> Sequence[Solution]:
        return self._solve()

    @property
    def parameters(self) -> Array:
        """Every curve's coefficients, one curve after another."""
        if self._parameters is not None:
            return self._parameters
        return frozen(np.concatenate([each.coefficients for each in self.solutions]))

    @property
    def covariance(self) -> Array | None:
        """Of `parameters`, if a point of weight 1 has variance 1. None if the method gives none."""
        roots = [each.coefficient_root for each in self.solutions]
        if any(root is None for root in roots):
            return None
        root = np.vstack([root for root in roots if root is not None])
        return np.asarray(root @ root.T)

    @cached_property
    def objective(self) -> float:
        return sum(each.rss for each in self.solutions)

    @property
    def dof(self) -> float:
        return self.count - self.solutions[0].parameter_count
