"""Fit a named curve or a typed formula: search, polish, judge and report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Array, Inputs, Mask
from curvefit_app.errors import CurvefitError, Notice
from curvefit_app.fitting.nonlinear import typed
from curvefit_app.fitting.nonlinear.descent import Descent, descend
from curvefit_app.fitting.nonlinear.form import Form, NamedCurve, Values
from curvefit_app.fitting.nonlinear.posing import check_rows, pose, undefined
from curvefit_app.fitting.nonlinear.problem import Problem, States
from curvefit_app.fitting.nonlinear.report import ORIGIN, move, report
from curvefit_app.fitting.nonlinear.rows import Rows
from curvefit_app.fitting.nonlinear.search import ROUGH, Survey, leaders, polish, sift
from curvefit_app.fitting.nonlinear.verdict import Verdict, judge
from curvefit_app.fitting.solution import Solution
from curvefit_app.fitting.spec import Parameter, Value

_MIDDLE_SIZE = 12_000
_STARTS_LEFT = Notice(
    "starts-left",
    "A search found a better fit than the one your starts lead to, and that is shown. "
    "To keep a parameter in one region, give it bounds.",
)


def solve_curve(
    curve: NamedCurve | str,
    options: Mapping[str, Value],
    parameters: Sequence[Parameter],
    x: Inputs,
    y: Array,
    root_weights: Array | None,
    start: Array | None = None,
) -> Solution:
    """Minimise Σ w·(y − f(x))². `start`, the coefficients of a like fit, skips the search."""
    if isinstance(curve, str):
        form = typed.typed_form(curve, len(x))
    elif len(x) > 1:
        raise CurvefitError(f"{curve.label} takes one x column; for more, type a formula.")
    else:
        form = curve.form(options)
    with np.errstate(all="ignore"):
        heaviest = 1.0 if root_weights is None else float(root_weights.max(initial=0))
        rows = Rows(x, y, None if root_weights is None else root_weights / heaviest).ordered()
        settings = [setting for setting in parameters if setting.name in form.meanings]
        check_rows(form, settings, rows, x[0])
        fit = _Fit(form, pose(form, settings, rows, isinstance(curve, str)), x)
        found = None if start is None else fit.resume(start)
        if found is None:
            starts = {p.name: p.start for p in settings if p.start is not None and p.fixed is None}
            found = fit.search(starts, isinstance(curve, str))
        return report(form, fit.problem, *found, heaviest, fit.notices)


def _no_worse(this: Descent, other: Descent) -> bool:
    """Whether `this` fits at least as well as `other`, but for a trifle."""
    own, limit = np.sqrt([this.states.cost[0], other.states.cost[0]])
    return bool(own <= limit * (1 + 1e-6) + 10 * other.states.noise[0] or np.isinf(limit))


class _Fit:
    """One fit, on three sizes of data: a sample, a middle size, and all the rows."""

    def __init__(self, form: Form, problem: Problem, given_x: Inputs) -> None:
        self.form, self.problem, self.given_x = form, problem, given_x
        self.middle = problem.on(problem.rows.thinned(_MIDDLE_SIZE, form.smooth))
        self.sample = problem.on(self.middle.rows.thinned(form.sample, form.smooth))
        self.notices: list[Notice] = []

    def resume(self, start: Array) -> tuple[States, Verdict] | None:
        values = {**dict(zip(self.form.meanings, start, strict=True)), **self.problem.constants}
        # The coefficients were reported for x itself or, if it was too far, about the origin.
        choices = [values, move(self.form, values, -values.get(ORIGIN, 0))[0]]
        theta = np.concatenate([self.problem.starts(choice) for choice in choices])
        theta = theta[[self.sample.costs(theta).argmin()]]
        try:
            return self._finish(self._conventional(polish(self.middle, theta)))
        except CurvefitError:
            return None

    def search(self, starts: Values, is_typed: bool) -> tuple[States, Verdict]:
        problem, survey = self.middle, Survey(self.sample, self.problem.rows)
        best = polish(problem, self._finalists(survey))
        if given := {name: starts[name] for name in problem.model.nonlinear if name in starts}:
            guided = self._from_starts(survey, given)
            if not _no_worse(guided, best):
                self.notices.append(_STARTS_LEFT)
            elif guided.converged[0] or not best.converged[0] or not _no_worse(best, guided):
                best = guided
        if is_typed and np.isfinite(best.states.cost[0]):
            theta = typed.conventional(self.sample, best.states, starts)
            if (theta != best.states.theta[0]).any():
                tidier = polish(problem, theta)
                best = tidier if _no_worse(tidier, best) else best
        return self._finish(self._conventional(best))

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

    def _conventional(self, found: Descent) -> Descent:
        """The same curve in its usual form, unless that would go against the user's settings."""
        problem = self.middle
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

    def _finish(self, found: Descent) -> tuple[States, Verdict]:
        problem = self.problem
        if self.middle is not problem:
            found = polish(problem, found.states.theta[:1], 60)
        if not np.isfinite(found.states.cost[0]):
            raise undefined(problem, found.states.theta, self.given_x)
        stuck = np.zeros(len(problem.model.names), bool)
        verdict = judge(problem, found.states, self.sample.rows, stuck)
        # Parameters may drift without end while the curve itself has settled.
        if found.converged[0] or (found.stalled[0] and verdict.undetermined.any()):
            return found.states, verdict
        again = polish(problem, found.states.theta[:1], 100)
        gain = 1 - again.states.cost[0] / found.states.cost[0]
        settled = gain * (len(problem.rows) - len(stuck) + 1) < 0.01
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
        if self.form.guess is not typed.guess or len(rows.x) > 1 or rows.x[0][0] < 100 * rows.span:
            return ""
        return f"; as x is far from zero, it may help to write (x - {rows.x[0][0]:.15g}) for x"
