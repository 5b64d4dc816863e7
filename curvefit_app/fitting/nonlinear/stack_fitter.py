"""Fit one named curve or typed formula to a stack of curves, under weights that may change."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from curvefit_app.arrays import Array, Indices, blocks, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.estimation import Estimation
from curvefit_app.fitting.linear.problem import out_of_range
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, Values
from curvefit_app.fitting.nonlinear.identifiability import assess
from curvefit_app.fitting.nonlinear.points import STACK_CELLS, PointStack
from curvefit_app.fitting.nonlinear.problem_setup import build_problem, check_points, undefined
from curvefit_app.fitting.nonlinear.profiles.profiler import StackProfiler
from curvefit_app.fitting.nonlinear.reporting import solution_of
from curvefit_app.fitting.nonlinear.separable import FittedCurve
from curvefit_app.fitting.nonlinear.solver.convergence import conclude
from curvefit_app.fitting.nonlinear.solver.levenberg_marquardt import Descent
from curvefit_app.fitting.nonlinear.solver.minimisation import Minimiser
from curvefit_app.fitting.nonlinear.solver.small_matrices import column_lengths
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem, States
from curvefit_app.fitting.nonlinear.starts.outliers import most_robust, without_spikes
from curvefit_app.fitting.nonlinear.x_origin import ORIGIN
from curvefit_app.fitting.solution import Solution
from curvefit_app.fitting.spec import Parameter

_SAME_VALLEY = 2  # the factor by which a point's √w may change before the search is repeated
_PROBES = 64


class StackFitter:
    """Minimises Σ w·(y − f(x))² for each of several curves.

    Methods take the indices of some curves, and √w[curve, point] for those in the given order of
    the points. A curve that fails is entered in `errors`, and the others go on.
    """

    def __init__(
        self,
        definition: CurveDefinition,
        parameters: Sequence[Parameter],
        domains: Sequence[Domain],
        given: PointStack,
        rough: bool = False,
    ) -> None:
        self._rough = rough
        self._definition, self._domains, self._given = definition, domains, given
        self._settings = [p for p in parameters if p.name in definition.meanings]
        self._starts = {p.name: p.start for p in self._settings if p.start is not None}
        self._order = given.order()
        self._sorted = given.reordered(self._order)
        self.errors = check_points(definition, self._settings, self._sorted, domains)
        self._theta: Array | None = None  # each curve's latest nonlinear parameters
        self._searched: Array | None = None  # the relative √w of each curve's latest search
        self._beat_starts = np.zeros(len(given), bool)

    def first_values(self, curves: Indices, root: Array | None, robust: bool) -> Array:
        """The fitted values that the first reweighting starts from."""
        minimiser = self._minimiser(curves, root)
        problem, states = minimiser.problem, self._search(minimiser, curves).states
        for i in np.flatnonzero(np.isfinite(states.cost)).tolist() if robust else ():
            self._resist_spikes(problem.single(i), states, i)
        self._searched = np.ones(self._given.y.shape)
        self._searched[curves] = 1 if root is None else self._relative(root, curves)
        return self._remember(problem, states, curves)

    def next_values(self, curves: Indices, root: Array, may_search: bool) -> Array:
        """The fitted values under new weights, most of the way to the minimum."""
        assert self._theta is not None and self._searched is not None
        moved, fitted = np.zeros(len(curves), bool), np.empty(root.shape)
        if may_search:
            old, new = self._searched[curves], self._relative(root, curves)
            moved[:] = ~(np.maximum(old, new) <= _SAME_VALLEY * np.minimum(old, new)).all(axis=1)
            self._searched[curves[moved]] = new[moved]
        for part in (moved, ~moved):
            if len(some := curves[part]):
                minimiser = self._minimiser(some, root[part])
                if part is moved:
                    found = self._search(minimiser, some)
                else:
                    found = minimiser.resume(self._theta[some], hasty=True)
                fitted[part] = self._remember(minimiser.problem, found.states, some)
        return fitted

    def estimations(self, curves: Indices, root: Array | None) -> list[Estimation]:
        """The final fits. Their errors and notices are worked out when first asked for."""
        definition, minimiser = self._definition, self._minimiser(curves, root)
        if self._theta is None:
            found = self._search(minimiser, curves)
        else:
            found = minimiser.resume(self._theta[curves], hasty=False)
        problem, states = minimiser.problem, found.states
        stuck, failed = conclude(minimiser, found)
        self.errors |= {int(curves[i]): error for i, error in failed.items()}
        heaviest = np.ones(len(curves)) if root is None else root.max(axis=1)
        self._check_range(problem, states, curves, problem.unit * heaviest)
        beat_starts = self._beat_starts[curves]

        def solve(i: int) -> tuple[Solution]:
            one, own = problem.single(i), states.single(i)
            with np.errstate(all="ignore"):
                known = assess(one, own, minimiser.sample.stack.curve(i), stuck[i])
                curve = one.curve(one.values(own))
                rss = float((length(own.residual[0]) * one.unit[0] * heaviest[i]) ** 2)
                is_held = bool(one.bounds) or len(one.model.names) < len(definition.meanings)
                return (
                    solution_of(
                        definition, curve, rss, known, is_held, heaviest[i], beat_starts[i]
                    ),
                )

        values = problem.all_values(states)
        table = np.empty((len(curves), len(definition.meanings)))  # y = x has no columns
        for place, name in enumerate(definition.meanings):
            table[:, place] = values[name]
        table.flags.writeable = False
        shifted = values.get(ORIGIN, np.zeros(len(curves))).tolist()
        count, counts = problem.stack.width, problem.stack.counts.tolist()
        profiler = StackProfiler(definition, minimiser.middle, states, heaviest, count)
        if count > STACK_CELLS:  # putting it off would keep a sorted copy of every point alive
            solved = () if self.errors else solve(0)
            return [Estimation(lambda: solved, count, profiler=profiler)]
        return [
            Estimation(partial(solve, i), counts[i], None if origin else row, profiler, i)
            for i, (origin, row) in enumerate(zip(shifted, table, strict=True))
        ]

    def curves_from(self, start: Values | None) -> list[FittedCurve]:
        """The curves alone, from the parameters of a like fit if any. An error is raised."""
        curves = np.arange(len(self._given))
        minimiser = self._minimiser(curves, self._given.root_weights)
        problem = minimiser.problem
        if start is None:
            states = self._search(minimiser, curves).states
        else:
            theta = problem.starts(start).repeat(len(curves), axis=0)
            states = minimiser.resume(theta, hasty=False).states
        self._check_defined(problem, states, curves)
        if self.errors:
            raise self.errors[min(self.errors)]
        return [problem.curve(problem.values(states.take(slice(i, i + 1)))) for i in curves]

    def _minimiser(self, curves: Indices, root: Array | None) -> Minimiser:
        own = slice(None) if len(curves) == len(self._given) else curves  # a slice copies nothing
        stack = self._sorted.take(own)
        root = stack.in_order(root, None if self._order is None else self._order[own])
        problem = build_problem(self._definition, self._settings, replace(stack, root_weights=root))
        return Minimiser(self._definition, problem, self._rough)

    def _relative(self, root: Array, curves: Indices) -> Array:
        """√w over its median. Padding, which is zero, sorts first."""
        middle = root.shape[1] - (self._given.counts[curves, None] + 1) // 2
        return np.asarray(root / np.take_along_axis(np.sort(root), middle, axis=1))

    def _search(self, minimiser: Minimiser, curves: Indices) -> Descent:
        found = minimiser.search(self._starts, None if self._theta is None else self._theta[curves])
        self._beat_starts[curves] = minimiser.beat_starts
        return found

    def _resist_spikes(self, one: SeparableProblem, states: States, curve: int) -> None:
        """Take the fit of the points without spikes instead, if the bisquare prefers it."""
        points = one.points
        if (tame := without_spikes(points)) is not None:
            other = Minimiser(self._definition, one.on(tame)).search(self._starts).states
            rivals = [one.curve(one.values(each)) for each in (states.single(curve), other)]
            if most_robust(points, [each.values(points.x) for each in rivals]):
                states.theta[curve], states.linear[curve] = other.theta[0], other.linear[0]

    def _remember(self, problem: SeparableProblem, states: States, curves: Indices) -> Array:
        if self._theta is None:
            self._theta = np.zeros((len(self._given), states.theta.shape[1]))
        self._theta[curves] = states.theta
        self._check_defined(problem, states, curves)
        fitted = np.empty((len(curves), self._given.width))
        for points in blocks(self._given.width):
            fitted[:, points] = self._values(problem, states, curves, points)
        return fitted

    def _values(
        self, problem: SeparableProblem, states: States, curves: Indices, points: slice
    ) -> Array:
        values = {name: each[:, None] for name, each in problem.all_values(states).items()}
        values.update(zip(problem.inputs, (x[curves, points] for x in self._given.x), strict=True))
        return np.asarray(problem.model.whole.run(values)[0])

    def _check_defined(self, problem: SeparableProblem, states: States, curves: Indices) -> None:
        for i in np.flatnonzero(np.isinf(states.cost)):
            error = undefined(problem.single(i), states.theta[i], self._domains[curves[i]])
            self.errors.setdefault(int(curves[i]), error)

    def _check_range(
        self, problem: SeparableProblem, states: States, curves: Indices, unit: Array
    ) -> None:
        """The search works in scaled units, and the user's own can still overflow."""
        self._check_defined(problem, states, curves)
        rss = (column_lengths(states.residual) * unit) ** 2
        probes = slice(None, None, self._given.width // _PROBES + 1)
        overflows = ~np.isfinite(self._values(problem, states, curves, probes)).all(axis=1)
        for faulty, text in (
            (~np.isfinite(rss), "The sum of squares overflows: give y in larger units."),
            (
                (rss < 1e-300) & (unit < 1e-130),
                "The sum of squares is too small to hold: give y in smaller units.",
            ),
            (overflows, str(out_of_range())),
        ):
            for curve in curves[faulty].tolist():
                self.errors.setdefault(curve, CurvefitError(text))
