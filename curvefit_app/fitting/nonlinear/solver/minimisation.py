"""Find the global minimum of each curve in a stack, under one set of weights.

A few likely starts are tried first, and only a curve that they leave in doubt is searched. Starts
are ranked on a small sample of the points, refined on a larger one, and only the best is polished
on them all. Every choice is made from one curve's own numbers, so its result does not depend on
the others in the stack.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.fitting.formula import evaluate
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, Values, parsed
from curvefit_app.fitting.nonlinear.points import PointStack, SortedPoints
from curvefit_app.fitting.nonlinear.problem_setup import shifted_starts
from curvefit_app.fitting.nonlinear.solver.levenberg_marquardt import EXACT, Descent, descend
from curvefit_app.fitting.nonlinear.solver.small_matrices import column_lengths, svd
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem, States
from curvefit_app.fitting.nonlinear.starts import typed
from curvefit_app.fitting.nonlinear.starts.first import detrended
from curvefit_app.fitting.nonlinear.starts.search import (
    ROUGH,
    SearchData,
    leaders,
    polish,
    sift,
)
from curvefit_app.fitting.nonlinear.two_lines import gaps_of

_MIDDLE_SIZE = 12_000
_HASTY = 1e-2
_FEW_STEPS, _ROUGHLY = 20, 1e-7
_TIE = 16  # variances of one point: what the luckiest of many aliases may gain
_CLEAR_RSS, _CLEAR_ERROR = 0.05, 0.25  # shares of the total sum of squares, and of a scale


def _no_worse(this: States, other: States) -> Mask:
    """Where `this` fits at least as well as `other`, but for a trifle."""
    own, limit = np.sqrt(this.cost), np.sqrt(other.cost)
    return np.asarray((own <= limit * (1 + 1e-6) + 10 * other.noise) | np.isinf(limit))


def has_settled(problem: SeparableProblem, before: States, after: States) -> Mask:
    """Where the RSS fell by a trifle beside the variance of one point."""
    spare = problem.stack.counts[after.curve] - len(problem.model.names) + 1
    return np.asarray((1 - after.cost / before.cost) * spare < 0.01)


class Minimiser:
    """Each method gives one result for each curve that it is asked about, in order."""

    def __init__(
        self, definition: CurveDefinition, problem: SeparableProblem, rough: bool = False
    ) -> None:
        """A `rough` one finds the RSS to about six digits, and gives up on a slow descent."""
        self.definition, self.problem, self.rough = definition, problem, rough
        self.curves = np.arange(len(problem.stack))
        self.beat_starts = np.zeros(len(self.curves), bool)  # where the user's starts lost

    @cached_property
    def middle(self) -> SeparableProblem:
        return self._thinned(self.problem, _MIDDLE_SIZE)

    @cached_property
    def sample(self) -> SeparableProblem:
        return self._thinned(self.middle, self.definition.sample)

    def _thinned(self, problem: SeparableProblem, size: int) -> SeparableProblem:
        if problem.stack.width <= size:
            return problem
        return replace(problem, stack=problem.stack.thinned(size, self.definition.smooth))

    def _exact(self) -> Descent | None:
        """The minima, if they need no search."""
        if not self.definition.has_break or (gaps := gaps_of(self.problem)) is None:
            return None
        states = self.problem.at(gaps.best()[0][:, None], self.curves)
        return Descent(states, np.ones(len(self.curves), bool), np.zeros(len(self.curves), bool))

    def resume(self, theta: Array, hasty: bool) -> Descent:
        """Go on from an earlier fit. A `hasty` one stops most of the way to the minimum."""
        if exact := self._exact():
            return exact
        problem = self.problem
        steps, tolerance = _FEW_STEPS if hasty else 60, EXACT
        if self.rough:
            steps, tolerance = _FEW_STEPS // 2, 1e-10
        found = descend(problem, theta, steps, tolerance, 1e-8, _HASTY * hasty, self.curves)
        if hasty and not found.converged.all():
            # Parameters that drift without end would keep the weights from ever settling.
            unmoved = problem.at(theta, self.curves)
            drifting = ~found.converged & has_settled(problem, unmoved, found.states)
            found.states.put(drifting, unmoved.take(drifting))
        return found if hasty else self._conventional(problem, found)

    def search(self, starts: Values, earlier: Array | None = None) -> Descent:
        """Search from the data alone, then from the user's `starts`, which win a tie."""
        if exact := self._exact():
            return exact
        problem, definition = self.middle, self.definition
        best = self._from_data(earlier)
        for i in _with_close_readings(self.problem.stack) if not definition.smooth else ():
            self._prefer_slow_wave(best, i)
        given = shifted_starts(definition, starts, problem)
        if given.keys() & {*problem.model.nonlinear}:
            self._prefer_starts(best, given)
        for i in (
            np.flatnonzero(np.isfinite(best.states.cost)).tolist() if definition.is_typed else ()
        ):
            own = best.states.take(slice(i, i + 1))
            wanted = {name: values[i] for name, values in given.items()}
            theta = typed.conventional(self.sample.single(i), own.theta[0], wanted)
            if (theta != own.theta).any():
                tidier = polish(problem, theta, own.curve)
                if _no_worse(tidier.states, own)[0]:
                    best.put(own.curve, tidier)
        best = self._conventional(problem, best)
        if problem is self.problem:
            return best
        return polish(self.problem, best.states.theta, self.curves, 60)

    def _from_data(self, earlier: Array | None) -> Descent:
        sample, definition = self.sample, self.definition
        if not sample.model.nonlinear:
            return polish(self.middle, np.empty((len(self.curves), 0)), self.curves)
        # A bound of the user's may shut out the fit's usual form, and leave it in another.
        if definition.first is None or sample.bounds != definition.limits:
            return self._searched(self.curves, earlier)
        best, is_clear = self._first_try(sample.trials(definition.first(sample), len(self.curves)))
        if not is_clear.any():
            return self._searched(self.curves, earlier)
        if sample is not self.middle:
            best = polish(self.middle, best.states.theta, self.curves)
        if len(doubtful := np.flatnonzero(~is_clear)):
            best.put(doubtful, self._searched(doubtful, earlier))
        return best

    def _first_try(self, trials: Array) -> tuple[Descent, Mask]:
        """The minima from each curve's best trial, and where they leave no need for a search.

        A better fit would have to lie within the residuals of this one. If those are small, that
        leaves room for another valley only where some scale is loosely determined.
        """
        problem, definition = self.sample, self.definition
        theta, curves = trials.reshape(-1, trials.shape[2]), self.curves.repeat(trials.shape[1])
        if trials.shape[1] > 1 and not definition.has_rivals:
            best = np.log(problem.grid_costs(trials)).round(9).argmin(axis=1)
            theta, curves = trials[self.curves, best], self.curves
        variation = column_lengths(detrended(problem.stack, definition.background)) / problem.unit
        close = _CLEAR_RSS * variation**2

        def is_hopeless(states: States, promise: Array) -> Mask:
            return np.asarray(states.cost - 2 * promise > close[states.curve])

        tolerance = _ROUGHLY if self.rough else EXACT
        damping = 1e-3 if definition.has_rivals else 1e-7
        ends = descend(problem, theta, _FEW_STEPS, tolerance, damping, 0, curves, is_hopeless)
        found = ends.best()
        states = found.states
        slopes = np.nan_to_num(states.projected.mT)
        sizes = column_lengths(slopes) + 1e-300
        _, values, directions = svd(slopes / sizes[:, None])
        variance = states.cost / (problem.stack.counts - len(problem.model.names))
        errors = column_lengths(directions / values[..., None]) / sizes * np.sqrt(variance)[:, None]
        is_clear = found.converged & (states.cost < close)
        named = problem.all_values(states)
        for name, error in zip(problem.model.nonlinear, errors.T, strict=True):
            if size := (definition.sharp or {s: s for s in problem.scales}).get(name):
                is_clear &= error < _CLEAR_ERROR * np.abs(evaluate(parsed(size), named))
        return found, is_clear

    def _searched(self, curves: Indices, earlier: Array | None) -> Descent:
        """The best of a thorough search's finalists and of the `earlier` minima."""
        sample = self.sample if curves is self.curves else self.sample.take(curves)
        theta, places = _finalists(self.definition, sample, map(self.problem.stack.curve, curves))
        owners = curves[places]
        if earlier is not None:
            theta, owners = np.vstack([earlier[curves], theta]), np.append(curves, owners)
        if self.rough:
            return descend(self.middle, theta, _FEW_STEPS, _ROUGHLY, 1e-4, curves=owners).best()
        return polish(self.middle, theta, owners)

    def _prefer_slow_wave(self, best: Descent, curve: int) -> None:
        """Take the slow wave if only noise in readings taken close together favours a quick one."""
        whole = self.problem.single(curve)
        if not whole.model.nonlinear or (points := whole.points.clustered()) is None:
            return
        sample = whole.on(points.thinned(self.definition.sample, average=False))
        theta, _ = _finalists(self.definition, sample, [points])
        slow = polish(self.middle, theta, np.full(len(theta), curve))
        loss = slow.states.cost[0] / best.states.cost[curve] - 1
        if loss * self.middle.stack.counts[curve] < _TIE:
            best.put(slow.states.curve, slow)

    def _prefer_starts(self, best: Descent, starts: dict[str, Array]) -> None:
        problem, nonlinear = self.middle, self.middle.model.nonlinear
        given = {name: starts[name] for name in nonlinear if name in starts}
        if len(given) == len(nonlinear):
            theta, curves = problem.starts(given), self.curves
        else:  # search for the others, with those that were given held
            found = []
            for i in self.curves:
                one = self.sample.single(i)
                held = {name: (values[i], values[i]) for name, values in given.items()}
                one = replace(one, bounds={**one.bounds, **held})
                found.append(_finalists(self.definition, one, [self.problem.stack.curve(i)])[0])
            theta = np.vstack(found)
            curves = self.curves.repeat([len(each) for each in found])
        # Short first steps keep to the valley that the user pointed at.
        cautious = replace(problem, scales=problem.scales | frozenset(given))
        near = descend(cautious, theta, 50, ROUGH, 1, curves=curves).best().states.theta
        theta, curves = np.vstack([near, theta]), np.append(self.curves, curves)
        rough = descend(problem, theta, 50, ROUGH, 1, curves=curves).best()
        guided = polish(problem, rough.states.theta, self.curves)
        self.beat_starts = ~_no_worse(guided.states, best.states)
        better = guided.converged | ~best.converged | ~_no_worse(best.states, guided.states)
        best.put(wins := better & ~self.beat_starts, guided.take(wins))

    def _conventional(self, problem: SeparableProblem, found: Descent) -> Descent:
        """The same curves in their usual form, unless that would go against the user's settings."""
        if self.definition.conventional is None:
            return found
        old = problem.all_values(found.states)
        new = {**old, **self.definition.conventional(old)}
        change = np.isfinite(found.states.cost) & np.any([new[n] != old[n] for n in old], axis=0)
        for name, value in problem.constants.items():
            change &= new[name] == value
        for name, (low, high) in problem.bounds.items():
            change &= (low <= new[name]) & (new[name] <= high)
        if change.any() and problem.model.nonlinear:
            usual = problem.at(problem.starts(new)[change], self.curves[change])
            # Far out on a flat valley, the usual form can lose the curve to rounding.
            intact = _no_worse(usual, found.states.take(change))
            found.states.put(usual.curve[intact], usual.take(intact))
        return found


def _finalists(
    definition: CurveDefinition, problem: SeparableProblem, all_points: Iterable[SortedPoints]
) -> tuple[Array, Indices]:
    """Up to three starts for each curve, and the curve that each is for."""
    stack = problem.stack
    if definition.guess:
        found = []
        for i, points in enumerate(all_points):
            one = problem.single(i)
            theta = one.starts(definition.guess(SearchData(one, points)))
            found.append(theta if len(theta) <= 3 else leaders(sift(one, theta, 8), 3).theta)
        return np.vstack(found), np.arange(len(stack)).repeat([len(each) for each in found])
    if definition.grid:
        x = stack.x[0][: 1 if stack.shares_x else None]
        grid = problem.trials(definition.grid(x.T), len(x))
    else:
        assert definition.first
        grid = problem.trials(definition.first(problem), len(stack))
    curves, trials = definition.picks(problem.grid_costs(grid))
    theta = grid[curves if len(grid) > 1 else 0, trials]
    best = leaders(descend(problem, theta, 12, ROUGH, curves=curves).states, 3)
    return best.theta, best.curve


def _with_close_readings(stack: PointStack) -> list[int]:
    """The curves in which many gaps of x are far below the widest."""
    gaps = np.diff(stack.x[0])
    narrow = (gaps > 0) & (gaps < gaps.max(axis=1, keepdims=True, initial=0) / 10)
    return [int(i) for i in np.flatnonzero(4 * narrow.sum(axis=1) >= (gaps > 0).sum(axis=1))]
