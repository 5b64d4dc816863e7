"""Find the minimum under one set of weights: search, polish and judge."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Mask
from curvefit_app.errors import CurvefitError, Notice
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.nonlinear.form import Form, Values
from curvefit_app.fitting.nonlinear.identifiability import Verdict, judge
from curvefit_app.fitting.nonlinear.levenberg_marquardt import EXACT, Descent, descend
from curvefit_app.fitting.nonlinear.model import FittedCurve
from curvefit_app.fitting.nonlinear.setup import undefined
from curvefit_app.fitting.nonlinear.starts import typed
from curvefit_app.fitting.nonlinear.starts.search import ROUGH, Survey, leaders, polish, sift
from curvefit_app.fitting.nonlinear.variable_projection import Problem, States

_MIDDLE_SIZE = 12_000
_HASTY = 1e-2
_TIE = 16  # variances of one point: what the luckiest of many aliases may gain
_STARTS_LEFT = Notice(
    "starts-left",
    "A search found a better fit than the one your starts lead to, and that is shown. "
    "To keep a parameter in one region, give it bounds.",
)


def _no_worse(this: Descent, other: Descent) -> bool:
    """Whether `this` fits at least as well as `other`, but for a trifle."""
    own, limit = np.sqrt([this.states.cost[0], other.states.cost[0]])
    return bool(own <= limit * (1 + 1e-6) + 10 * other.states.noise[0] or np.isinf(limit))


class Fit:
    """One fit, on three sizes of data: a sample, a middle size, and all the rows."""

    def __init__(self, form: Form, problem: Problem, domain: Domain) -> None:
        self.form, self.problem, self.domain = form, problem, domain
        self.notices: list[Notice] = []

    @cached_property
    def middle(self) -> Problem:
        return self.problem.on(self.problem.rows.thinned(_MIDDLE_SIZE, self.form.smooth))

    @cached_property
    def sample(self) -> Problem:
        return self.problem.on(self.middle.rows.thinned(self.form.sample, self.form.smooth))

    def resume(self, start: Values, hasty: bool) -> Descent:
        """Go on from an earlier fit. A `hasty` one stops most of the way to the minimum."""
        problem, theta = self.problem, self.problem.starts(start)
        found = descend(problem, theta, 60, EXACT, 1e-8, _HASTY * hasty)
        if hasty and not found.converged[0]:
            # Parameters that drift without end would keep the weights from ever settling.
            unmoved = problem.at(theta)
            if self._is_settled(unmoved, found.states):
                return found._replace(states=unmoved)
        return found if hasty else self._conventional(problem, found)

    def search(self, starts: Values, earlier: Values | None) -> Descent:
        problem, survey = self.middle, Survey(self.sample, self.problem.rows)
        theta = self._finalists(survey)
        if earlier and problem.model.nonlinear:
            theta = np.concatenate([problem.starts(earlier), theta])
        best = polish(problem, theta)
        best = best if self.form.smooth else self._without_alias(best)
        if given := {name: starts[name] for name in problem.model.nonlinear if name in starts}:
            guided = self._from_starts(survey, given)
            if not _no_worse(guided, best):
                self.notices.append(_STARTS_LEFT)
            elif guided.converged[0] or not best.converged[0] or not _no_worse(best, guided):
                best = guided
        if self.form.is_typed and np.isfinite(best.states.cost[0]):
            theta = typed.conventional(self.sample, best.states, starts)
            if (theta != best.states.theta[0]).any():
                tidier = polish(problem, theta)
                best = tidier if _no_worse(tidier, best) else best
        best = self._conventional(problem, best)
        return best if problem is self.problem else polish(self.problem, best.states.theta[:1], 60)

    def curve(self, found: Descent) -> FittedCurve:
        self._check_defined(found)
        return self.problem.curve(self.problem.values(found.states))

    def _check_defined(self, found: Descent) -> None:
        if not np.isfinite(found.states.cost[0]):
            raise undefined(self.problem, found.states.theta, self.domain)

    def _is_settled(self, before: States, after: States) -> bool:
        """Whether the RSS fell by a trifle beside the variance of one point."""
        spare = len(self.problem.rows) - len(self.problem.model.names) + 1
        return bool((1 - after.cost[0] / before.cost[0]) * spare < 0.01)

    def _without_alias(self, best: Descent) -> Descent:
        """The slow wave, if only noise in readings taken close together favours a quick one."""
        if (rows := self.problem.rows.huddled()) is None:
            return best
        sample = self.problem.on(rows.thinned(self.form.sample, average=False))
        slow = polish(self.middle, self._finalists(Survey(sample, rows)))
        loss = (slow.states.cost[0] / best.states.cost[0] - 1) * len(self.middle.rows)
        return slow if loss < _TIE else best

    def _from_starts(self, survey: Survey, given: Values) -> Descent:
        problem = self.middle
        if len(given) == len(problem.model.nonlinear):
            theta = problem.starts(given)
        else:
            theta = self._finalists(survey.holding(given)).clip(*problem.theta_limits)
        # Short first steps keep to the valley that the user pointed at.
        cautious = replace(problem, scales=problem.scales | frozenset(given))
        near = descend(cautious, theta, 50, ROUGH, 1).states.theta[:1]
        return polish(
            problem, descend(problem, np.concatenate([near, theta]), 50, ROUGH, 1).states.theta[:1]
        )

    def _finalists(self, survey: Survey) -> Array:
        problem = survey.problem
        if not problem.model.nonlinear:
            return np.empty((1, 0))
        theta = problem.starts(self.form.guess(survey))
        return theta if len(theta) <= 3 else leaders(sift(problem, theta, 8), 3)

    def _conventional(self, problem: Problem, found: Descent) -> Descent:
        """The same curve in its usual form, unless that would go against the user's settings."""
        if self.form.conventional is None or not np.isfinite(found.states.cost[0]):
            return found
        old = problem.values(found.states)
        new = {**old, **self.form.conventional(old)}
        allowed = all(new[name] == value for name, value in problem.constants.items()) and all(
            low <= new[name] <= high for name, (low, high) in problem.bounds.items()
        )
        if new == old or not allowed:
            return found
        return found._replace(states=problem.at(problem.starts(new)))

    def finish(self, found: Descent) -> tuple[States, Verdict]:
        """The minimum and what it determines, or an error if it is no minimum."""
        self._check_defined(found)
        problem = self.problem
        stuck = np.zeros(len(problem.model.names), bool)
        verdict = judge(problem, found.states, self.sample.rows, stuck)
        # Parameters may drift without end while the curve itself has settled.
        if found.converged[0] or (found.stalled[0] and verdict.undetermined.any()):
            return found.states, verdict
        again = polish(problem, found.states.theta[:1], 100)
        settled = self._is_settled(found.states, again.states)
        verdict = judge(problem, again.states, self.sample.rows, stuck)
        if again.converged[0] or (settled and verdict.undetermined.any()):
            return again.states, verdict
        if again.stalled[0] and (result := self._around_obstacle(again.states)):
            return result[0], judge(problem, result[0], self.sample.rows, result[1])
        raise CurvefitError(
            "The fit did not converge. Give starts or bounds, or choose a curve with fewer "
            f"parameters{self._hint()}."
        )

    def _around_obstacle(self, states: States) -> tuple[States, Mask] | None:
        """Finish a descent that one parameter blocks, at a kink or where the formula ends."""
        problem, count = self.problem, len(self.problem.model.linear)
        if np.abs(np.log(np.abs(states.linear[states.linear != 0]))).max(initial=0) > 550:
            return None  # the obstacle is the range of floating-point numbers
        stuck = np.zeros(len(problem.model.names), bool)
        held = {}
        theta, cost = states.theta[0], states.cost[0]
        for i, name in enumerate(problem.model.nonlinear):
            slope = states.projected[0, :, i]
            nudge = 1e-5 * np.sqrt(cost) / (np.hypot.reduce(slope) or np.inf)
            nudged = theta + np.outer([nudge, -nudge], np.arange(len(theta)) == i)
            costs = problem.costs(nudged)
            downhill = costs[int(slope @ states.residual[0] < 0)]
            if downhill >= cost:
                held[name] = (theta[i], theta[i])
                stuck[count + i] = np.isinf(costs).any()
        found = polish(replace(problem, bounds={**problem.bounds, **held}), theta[None])
        return (found.states, stuck) if found.converged[0] else None

    def _hint(self) -> str:
        rows = self.problem.rows
        if not self.form.is_typed or len(rows.x) > 1 or rows.x[0][0] < 100 * rows.span:
            return ""
        return f"; as x is far from zero, it may help to write (x - {rows.x[0][0]:.15g}) for x"
