"""Starts for peaks by matching pursuit: add each one where it best explains the residuals."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from curvefit_app.arrays import Array, blocks
from curvefit_app.fitting.formula import Node, substitute
from curvefit_app.fitting.nonlinear.definition import Values
from curvefit_app.fitting.nonlinear.starts.search import Guesses, SearchData, leaders, sift
from curvefit_app.fitting.nonlinear.variable_projection import UNBOUNDED, SeparableProblem, States

_CLEAR_PEAK = 12  # the squared signal-to-noise ratio that noise alone seldom reaches


@dataclass(frozen=True)
class Outline:
    """What the search needs to know about a peak shape."""

    size: str  # the parameter that multiplies it
    widths: Mapping[str, float]  # for a half width at half height of 1
    shape: Callable[[Array], Array]  # roughly, in the squared distance from the centre


def guess_peaks(outline: Outline, tags: list[str], data: SearchData) -> Guesses:
    problem = data.problem
    attempts = _attempts(outline, tags, problem)
    own = {name + tag for name in (outline.size, "centre", *outline.widths) for tag in tags}
    constants = {name: v for name, v in problem.constants.items() if name not in own}
    bounds = {name: b for name, b in problem.bounds.items() if name not in own or b == (0, np.inf)}
    if len(tags) > 1 and (constants, bounds) != (problem.constants, problem.bounds):
        # A setting belongs to one numbered peak, so find the peaks first and number them after.
        free = replace(problem, constants=constants, bounds=bounds)
        values = free.values(_sorted(_attempts(outline, tags, free)))
        theta = [problem.starts(each) for each in _numberings(outline, tags, values, problem)]
        attempts.append(sift(problem, np.concatenate(theta), len(theta)))
    return dict(zip(problem.model.nonlinear, leaders(_sorted(attempts), 3).theta.T, strict=True))


def _sorted(attempts: list[States]) -> States:
    found = States._make(map(np.concatenate, zip(*attempts, strict=True)))
    return found.take(np.argsort(found.cost))


def _numberings(
    outline: Outline, tags: list[str], values: Values, problem: SeparableProblem
) -> Iterator[Values]:
    """The peaks from left to right, and then with each given centre on the peak nearest to it."""
    order = sorted(tags, key=lambda tag: values["centre" + tag])
    left, taken = list(order), {}
    for tag in tags:
        fixed = problem.constants.get("centre" + tag)
        limits = problem.bounds.get("centre" + tag) if fixed is None else (fixed, fixed)
        if limits:
            centres = np.array([values["centre" + old] for old in left])
            taken[tag] = left.pop(int(np.abs(centres - centres.clip(*limits)).argmin()))
    for olds in (order, [taken.get(tag) or left.pop(0) for tag in tags]):
        pairs = list(zip(tags, olds, strict=True))
        yield {n + new: values[n + old] for new, old in pairs for n in ("centre", *outline.widths)}


def _attempts(outline: Outline, tags: list[str], problem: SeparableProblem) -> list[States]:
    """Try peaks of one sign first, since peaks of mixed signs can cancel and mimic any shape."""
    search = _PeakSearch(outline, tags, problem)
    attempts: list[States] = []
    for states in search.attempts():
        attempts.append(states)
        if len(tags) == 1 or not search.leaves_structure(states):
            break
    return attempts


class _PeakSearch:
    """Places one curve's peaks. A `sign` is 1 for peaks, −1 for dips and 0 for either."""

    def __init__(self, outline: Outline, tags: list[str], problem: SeparableProblem) -> None:
        self.outline, self.problem = outline, problem
        given = {*problem.constants, *problem.bounds}
        self.constrained = {tag for tag in tags if "centre" + tag in given}
        self.tags = sorted(tags, key=lambda tag: tag not in self.constrained)
        self.centres, self.halves = _trial_peaks(problem.points.levels, problem.points.span)
        self.shapes = self._shapes(self.centres, self.halves)

    def attempts(self) -> Iterator[States]:
        """Ever more thorough tries at placing every peak."""
        part, first = self._add([], {}, self.tags[0], 0)
        if len(self.tags) == 1:
            yield first
        lead = 1 if part.values(first)[self.outline.size + self.tags[0]] > 0 else -1
        for sign in (lead, -lead, 0):
            part, states = self._only(self.tags[:1]), first
            if sign == -lead:
                part, states = self._add([], {}, self.tags[0], sign)
            for count, tag in enumerate(self.tags[1:], 1):
                part, states = self._add(self.tags[:count], part.values(states), tag, sign)
            yield states
            for _ in self.tags[1:]:  # move the peak whose removal raises the RSS least
                values = self.problem.values(states)
                weakest = self._weakest(values)
                _, moved = self._add(self._without(weakest), values, weakest, sign)
                if not moved.cost[0] < 0.99 * states.cost[0]:
                    break
                yield (states := moved)

    def leaves_structure(self, states: States) -> bool:
        """Whether the residuals look like more than noise."""
        scores, residual = self._scores(self.problem, states, self.shapes)
        rss, count = residual @ residual, len(residual)
        if rss < (100 * states.noise[0]) ** 2:
            return False
        runs = residual[1:] @ residual[:-1] > 2 * rss / np.sqrt(count)
        return bool(runs or (scores**2).max() > _CLEAR_PEAK * rss / count)

    def _add(
        self, others: list[str], values: Values, tag: str, sign: int
    ) -> tuple[SeparableProblem, States]:
        """The best fits of the peaks `others`, which start at `values`, and one more."""
        guesses = [
            {**values, **self._shaped(tag, centre, half)}
            for centre, half in self._best_trial_peaks(self._only(others), values, tag, sign)
        ]
        for other in others:  # what looks like one peak may be two
            centre, half = values["centre" + other], self._half_width(other, values)
            for side in (0.5, -0.5)[: 1 + bool(self.constrained)]:
                left = self._shaped(other, centre - side * half, 0.7 * half)
                right = self._shaped(tag, centre + side * half, 0.7 * half)
                guesses.append({**values, **left, **right})
        problem = self._only([*others, tag])
        theta = np.concatenate([problem.starts(guess) for guess in guesses])
        states = sift(problem, theta, 6, 10 if len(others) + 1 == len(self.tags) else 3)
        sizes = [name.startswith(self.outline.size) for name in problem.model.linear]
        agreeing = np.flatnonzero((states.linear[:, np.array(sizes, bool)] * sign >= 0).all(axis=1))
        return problem, states.take(agreeing) if len(agreeing) else states

    def _weakest(self, values: Values) -> str:
        def cost_without(tag: str) -> float:
            rest = self._only(self._without(tag))
            return float(rest.costs(rest.starts(values))[0])

        return min(self.tags, key=cost_without)

    def _without(self, tag: str) -> list[str]:
        return [other for other in self.tags if other != tag]

    def _only(self, tags: list[str]) -> SeparableProblem:
        absent = tuple(self.outline.size + tag for tag in self.tags if tag not in tags)
        return replace(self.problem, tree=_dropped(self.problem.tree, absent))

    def _shaped(self, tag: str, centre: float, half: float) -> Values:
        widths = {name + tag: half * share for name, share in self.outline.widths.items()}
        return {"centre" + tag: centre, **widths}

    def _half_width(self, tag: str, values: Values) -> float:
        shares = self.outline.widths
        return sum(abs(values[name + tag]) for name in shares) / sum(shares.values())

    def _shapes(self, centres: Array, halves: Array) -> Array:
        rows = self.problem.points
        shapes = np.empty((len(centres), len(rows)))
        for part in blocks(len(centres), 64):
            distance = (rows.x[0] - centres[part, None]) / halves[part, None]
            shapes[part] = self.outline.shape(distance * distance) * np.sqrt(rows.weights)
        return shapes

    def _scores(
        self, problem: SeparableProblem, states: States, shapes: Array
    ) -> tuple[Array, Array]:
        """How much of the residual each shape would explain, with its sign; and that residual."""
        rows, root_weights = problem.points, np.sqrt(problem.points.weights)
        curve = problem.curve(problem.values(states))
        residual = np.nan_to_num((rows.y - curve.values(rows.x)) * root_weights / problem.unit)
        # What the others could absorb by changing a little is no evidence for a new peak.
        taken, _ = np.linalg.qr(np.nan_to_num(curve.gradient(rows.x) * root_weights).T)
        whole = np.einsum("ij,ij->i", shapes, shapes)
        novel = whole - ((shapes @ taken) ** 2).sum(axis=1)
        match = shapes @ (residual - taken @ (residual @ taken))
        return np.nan_to_num(match / np.sqrt(novel + 1e-3 * whole)), residual

    def _best_trial_peaks(
        self, rest: SeparableProblem, values: Values, tag: str, sign: int
    ) -> Iterator[tuple[float, float]]:
        """The centres and half widths of the trial peaks that would help `rest` most."""
        centres, halves, shapes = self.centres, self.halves, self.shapes
        if tag in self.constrained:
            fixed = rest.constants.get("centre" + tag)
            limits = rest.bounds["centre" + tag] if fixed is None else (fixed, fixed)
            centres, halves = np.unique([centres.clip(*limits), halves], axis=1)
            shapes = self._shapes(centres, halves)
        scores, _ = self._scores(rest, rest.at(rest.starts(values)), shapes)
        low, high = rest.bounds.get(self.outline.size + tag, UNBOUNDED)
        size = rest.constants.get(self.outline.size + tag, 0)
        sign = 1 if low >= 0 or size > 0 else -1 if high <= 0 or size < 0 else sign
        stronger = sign or np.sign(scores[np.abs(scores).argmax()])
        if not sign:
            best = (stronger * scores).argmin()
            yield centres[best], halves[best]
        left = stronger * scores
        for _ in range(2):
            best = left.argmax()
            yield centres[best], halves[best]
            near = np.abs(centres - centres[best]) < np.maximum(halves, halves[best])
            left[near & (np.abs(np.log(halves / halves[best])) < 1)] = -np.inf


@lru_cache(maxsize=64)
def _dropped(tree: Node, sizes: tuple[str, ...]) -> Node:
    return substitute(tree, dict.fromkeys(sizes, 0.0))


def _trial_peaks(levels: Array, span: float) -> tuple[Array, Array]:
    """Centres and half widths that cover every size, from the spacing of x to its span."""
    centres = [levels[0] + span * np.linspace(0, 1, 9)]
    halves = [np.full(9, span / 8)]
    stride = 1
    while stride < len(levels) / 2:
        places = np.arange(0, len(levels), stride)
        below, above = (levels[(places + s).clip(0, len(levels) - 1)] for s in (-stride, stride))
        centres.append(levels[places])
        halves.append((above - below) / 2)
        stride *= 2
    return np.concatenate(centres), np.concatenate(halves)
