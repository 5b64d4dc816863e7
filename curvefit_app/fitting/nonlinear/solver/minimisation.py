"""Find the global minimum of each curve in a stack, under one set of weights.

Starts are ranked on a small sample of the points, refined on a larger one, and only the best is
polished on them all. Every choice is made from one curve's own numbers, so its result does not
depend on the others in the stack.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, Values
from curvefit_app.fitting.nonlinear.problem_setup import shifted_starts
from curvefit_app.fitting.nonlinear.solver.levenberg_marquardt import EXACT, Descent, descend
from curvefit_app.fitting.nonlinear.solver.small_matrices import column_lengths, svd
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem, States
from curvefit_app.fitting.nonlinear.starts import typed
from curvefit_app.fitting.nonlinear.starts.search import (
    ROUGH,
    SearchData,
    leaders,
    polish,
    promising,
    sift,
)
from curvefit_app.fitting.nonlinear.two_lines import gaps_of

_MIDDLE_SIZE = 12_000
_HASTY = 1e-2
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

    def __init__(self, definition: CurveDefinition, problem: SeparableProblem) -> None:
        self.definition, self.problem = definition, problem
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
        if not self.definition.has_break:
            return None
        gaps = [gaps_of(self.problem, i) for i in self.curves.tolist()]
        if len(theta := [each.best()[:1] for each in gaps if each]) < len(gaps):
            return None
        states = self.problem.at(np.array(theta), self.curves)
        return Descent(states, np.ones(len(gaps), bool), np.zeros(len(gaps), bool))

    def resume(self, theta: Array, hasty: bool) -> Descent:
        """Go on from an earlier fit. A `hasty` one stops most of the way to the minimum."""
        if exact := self._exact():
            return exact
        problem = self.problem
        found = descend(problem, theta, 60, EXACT, 1e-8, _HASTY * hasty, self.curves)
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
        best = self._from_data(self.sample, earlier)
        for i in self.curves.tolist() if not definition.smooth else ():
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

    def _from_data(self, sample: SeparableProblem, earlier: Array | None) -> Descent:
        if not sample.model.nonlinear:
            return polish(self.middle, np.empty((len(self.curves), 0)), self.curves)
        if self.definition.grid is None:
            each = (SearchData(sample.single(i), self.problem.stack.curve(i)) for i in self.curves)
            found = [_finalists(self.definition, data) for data in each]
            curves = self.curves.repeat([len(theta) for theta in found])
            return self._polish_with(np.vstack(found), curves, earlier)
        x = sample.stack.x[0][: 1 if sample.stack.shares_x else None]
        grid = sample.starts(self.definition.grid(x.T))
        grid = grid.reshape(-1, len(x), grid.shape[1]).swapaxes(0, 1)
        costs = sample.grid_costs(grid)
        grid = np.broadcast_to(grid, (*costs.shape, grid.shape[2]))
        first = grid[self.curves, np.log(costs).round(9).argmin(axis=1)]
        best = descend(sample, first, 20, EXACT, 1e-3, curves=self.curves)
        doubtful = np.flatnonzero(~self._is_clear(sample, best))
        if sample is not self.middle:
            best = polish(self.middle, best.states.theta, self.curves)
        if len(doubtful):
            places, trials = promising(costs[doubtful], 8)
            curves = doubtful[places]
            sifted = descend(sample, grid[curves, trials], 12, ROUGH, curves=curves).states
            finalists = leaders(sifted, 3)
            best.put(doubtful, self._polish_with(finalists.theta, finalists.curve, earlier))
        return best

    def _polish_with(self, theta: Array, curves: Indices, earlier: Array | None) -> Descent:
        if earlier is not None:
            each = np.unique(curves)
            theta, curves = np.vstack([earlier[each], theta]), np.append(each, curves)
        return polish(self.middle, theta, curves)

    def _is_clear(self, problem: SeparableProblem, found: Descent) -> Mask:
        """Where the best start's minimum is so close and sharp that others need no trying.

        A better fit would have to lie within the residuals of this one. For these simple shapes,
        that leaves room for another valley only if some scale is loosely determined.
        """
        if self.definition.has_rival_minima or problem.bounds:
            return np.zeros(len(self.curves), bool)
        states, stack = found.states, problem.stack
        root = np.ones((1, stack.width)) if stack.root_weights is None else stack.root_weights
        mean = np.vecdot(root**2, stack.y) / np.vecdot(root, root)
        total = column_lengths((stack.y - mean[:, None]) * root) / problem.unit
        slopes = np.nan_to_num(states.projected.mT)
        sizes = column_lengths(slopes) + 1e-300
        _, values, directions = svd(slopes / sizes[:, None])
        variance = states.cost / (stack.counts - len(problem.model.names))
        errors = column_lengths(directions / values[..., None]) / sizes * np.sqrt(variance)[:, None]
        scales = [name in problem.scales for name in problem.model.nonlinear]
        limits = np.where(scales, _CLEAR_ERROR * np.abs(states.theta), np.inf)
        sharp = (errors < limits).all(axis=1)
        return np.asarray(found.converged & sharp & (states.cost < _CLEAR_RSS * total**2))

    def _prefer_slow_wave(self, best: Descent, curve: int) -> None:
        """Take the slow wave if only noise in readings taken close together favours a quick one."""
        whole = self.problem.single(curve)
        if not whole.model.nonlinear or (points := whole.points.clustered()) is None:
            return
        sample = whole.on(points.thinned(self.definition.sample, average=False))
        theta = _finalists(self.definition, SearchData(sample, points))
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
                data = SearchData(one, self.problem.stack.curve(i))
                found.append(_finalists(self.definition, data))
            theta = np.vstack(found).clip(*problem.theta_limits)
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


def _finalists(definition: CurveDefinition, data: SearchData) -> Array:
    """Up to three starts for a stack of one."""
    problem = data.problem
    if definition.grid:
        theta = problem.starts(definition.grid(problem.points.x[0][:, None]))
    else:
        assert definition.guess
        theta = problem.starts(definition.guess(data))
    return theta if len(theta) <= 3 else leaders(sift(problem, theta, 8), 3).theta
