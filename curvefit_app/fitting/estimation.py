"""The parameters that minimise one objective, over one curve or several."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, frozen, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.solution import Solution


class Estimation:
    """Parameters, their covariance and the objective Σ w·(y − f(x))², summed over its curves.

    `solve` gives one `Solution` a curve, and is put off until something needs it. Each holds its
    curve's share of the RSS and its rows of the joint covariance root; `parameter_count` is that
    of the whole. A parameter that curves share appears in each of them.

    `count` is the number of points in all the curves. `refit` answers `objective_holding`.
    `parameters` may be given if they are known without `solve`.
    """

    def __init__(
        self,
        solve: Callable[[], Sequence[Solution]],
        count: int,
        refit: Callable[[str, Array], Array] | None = None,
        parameters: Array | None = None,
    ) -> None:
        self._solve, self.count, self._refit, self._parameters = solve, count, refit, parameters

    @classmethod
    def of(cls, solution: Solution, count: int) -> "Estimation":
        """For one curve that is solved already."""
        return cls(lambda: (solution,), count, None, frozen(solution.coefficients))

    def with_solutions(self, *solutions: Solution) -> "Estimation":
        """The same minimum, with amended errors or notices."""
        return Estimation(lambda: solutions, self.count, self._refit, self._parameters)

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

    def objective_holding(self, name: str, values: Array) -> Array:
        """The least objective with a parameter or a derived value held at each of `values`.

        The weights stay at their final values. This is the profile of `name`.
        """
        if self._refit:
            return self._refit(name, values)
        # Without a penalty, a linear model's objective is exactly a parabola in each coefficient.
        for each in self.solutions:
            if name in each.names and each.coefficient_root is not None and not each.penalised:
                i = each.names.index(name)
                steps = (values - each.coefficients[i]) / length(each.coefficient_root[i])
                return np.asarray(self.objective + steps**2)
        raise CurvefitError(f"This model cannot be refitted with {name} held.")
