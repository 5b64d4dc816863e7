"""Starts for peaks by matching pursuit: add each one where it best explains the residuals.

The problem's bounds say which sign each peak may have, and where it may lie.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from curvefit_app.arrays import Array, blocks
from curvefit_app.fitting.formula import Node, substitute
from curvefit_app.fitting.nonlinear.definition import Values
from curvefit_app.fitting.nonlinear.solver.variable_projection import (
    UNBOUNDED,
    SeparableProblem,
    States,
)
from curvefit_app.fitting.nonlinear.starts.search import sift

CLEAR_PEAK = 12
"""The squared signal-to-noise ratio that noise alone seldom reaches."""

_MOVES = 3  # peaks, from the weakest up, that are tried elsewhere before the search gives up


@dataclass(frozen=True)
class Outline:
    """What the search needs to know about a peak shape."""

    size: str  # the parameter that multiplies it
    widths: Mapping[str, float]  # for a half width at half height of 1
    shape: Callable[[Array], Array]  # roughly, in the squared distance from the centre
    others: Values = field(default_factory=dict)  # a start for each other parameter

    @property
    def searched(self) -> tuple[str, ...]:
        return "centre", *self.widths, *self.others

    def starts(self, tag: str, centre: float | Array, half: float | Array) -> dict[str, Any]:
        widths = {name: half * share for name, share in self.widths.items()}
        return {name + tag: v for name, v in {"centre": centre, **widths, **self.others}.items()}

    def half_width(self, tag: str, values: Values) -> float:
        return sum(abs(values[name + tag]) for name in self.widths) / sum(self.widths.values())

    def renumbered(self, values: Values, old_tags: Mapping[str, str]) -> dict[str, float]:
        """The searched values, with each peak taking those of the peak `old_tags` gives it."""
        return {n + new: values[n + old] for new, old in old_tags.items() for n in self.searched}


def lowest(attempts: Sequence[States]) -> States:
    """The states of all the attempts, the best first."""
    found = States._make(map(np.concatenate, zip(*attempts, strict=True)))
    return found.take(np.argsort(found.cost))


class PeakSearch:
    """Places one curve's peaks. Those that are `confined` to part of the range go first."""

    def __init__(self, outline: Outline, tags: Sequence[str], problem: SeparableProblem) -> None:
        self.outline, self.problem = outline, problem
        first, last = problem.points.levels[[0, -1]]
        places = {tag: self._limits("centre" + tag) for tag in tags}
        self.confined = {t for t, (low, high) in places.items() if low > first or high < last}
        self.tags = sorted(tags, key=lambda tag: tag not in self.confined)
        self.centres, self.halves = _trial_peaks(problem.points.levels, problem.points.span)

    @cached_property
    def shapes(self) -> Array:
        return self._shapes(self.centres, self.halves)

    def best(self, known: Values | None = None) -> States:
        """All the peaks. Those of a like fit, if `known`, spare the search if they fit well."""
        attempts = []
        if known:
            theta = [self.problem.starts(each) for each in self._numberings(known)]
            attempts.append(sift(self.problem, np.concatenate(theta), len(theta), 30))
            if not self.leaves_structure(attempts[0]):
                return attempts[0]
        *_, grown = self.growing()
        return self.improved(lowest([*attempts, grown]))

    def growing(self) -> Iterator[States]:
        """The fit of one peak, then of two, and so on."""
        values: Values = {}
        for count, tag in enumerate(self.tags):
            yield (states := self.added(self.tags[:count], values, tag))
            values = self.only(self.tags[: count + 1]).values(states)

    def improved(self, states: States) -> States:
        """Move the peaks that are least missed to better places, while any helps."""
        for _ in range(2 * len(self.tags) - 2):
            if not self.leaves_structure(states):
                break
            values = self.problem.values(states)
            weakest = self.by_strength(values)[:_MOVES]
            moves = (self.added(self._without(tag), values, tag) for tag in weakest)
            better = next((each for each in moves if each.cost[0] < 0.99 * states.cost[0]), None)
            if better is None:
                break
            states = better
        return states

    def leaves_structure(self, states: States) -> bool:
        """Whether the residuals look like more than noise."""
        scores, residual = self._scores(self.problem, states, self.shapes)
        rss, count = residual @ residual, len(residual)
        if rss < (100 * states.noise[0]) ** 2:
            return False
        runs = residual[1:] @ residual[:-1] > 2 * rss / np.sqrt(count)
        return bool(runs or (scores**2).max() > CLEAR_PEAK * rss / count)

    def added(self, others: Sequence[str], values: Values, tag: str) -> States:
        """The best fits of the peaks `others`, which start at `values`, and one more."""
        shaped = self.outline.starts
        guesses = [
            {**values, **shaped(tag, centre, half)}
            for centre, half in self._best_trial_peaks(self.only(others), values, tag)
        ]
        for other in others:  # what looks like one peak may be two
            centre, half = values["centre" + other], self.outline.half_width(other, values)
            for side in (0.5, -0.5) if self.confined else (0.5,):
                left = shaped(other, centre - side * half, 0.7 * half)
                right = shaped(tag, centre + side * half, 0.7 * half)
                guesses.append({**values, **left, **right})
        problem = self.only([*others, tag])
        theta = np.concatenate([problem.starts(guess) for guess in guesses])
        return sift(problem, theta, 6, 12 if len(others) + 1 == len(self.tags) else 4)

    def by_strength(self, values: Values) -> list[str]:
        """The peaks, first the one whose removal raises the RSS least."""

        def cost_without(tag: str) -> float:
            rest = self.only(self._without(tag))
            return float(rest.costs(rest.starts(values))[0])

        return sorted(self.tags, key=cost_without)

    def only(self, tags: Sequence[str]) -> SeparableProblem:
        absent = tuple(sorted(self.outline.size + tag for tag in self.tags if tag not in tags))
        return replace(self.problem, tree=_dropped(self.problem.tree, absent))

    def _without(self, tag: str) -> list[str]:
        return [other for other in self.tags if other != tag]

    def _limits(self, name: str) -> tuple[float, float]:
        fixed = self.problem.constants.get(name)
        return self.problem.bounds.get(name, UNBOUNDED) if fixed is None else (fixed, fixed)

    def _numberings(self, values: Values) -> Iterator[Values]:
        """The peaks as they are, and then with each confined one on the peak nearest to it."""
        yield values
        left, old_tags = sorted(self.tags, key=lambda tag: values["centre" + tag]), {}
        for tag in self.tags:
            centres = np.array([values["centre" + old] for old in left])
            outside = np.abs(centres - centres.clip(*self._limits("centre" + tag)))
            old_tags[tag] = left.pop(int(outside.argmin()))
        yield self.outline.renumbered(values, old_tags)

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
        rows, residual = problem.points, residual_of(problem, states)
        slopes = problem.curve(problem.values(states)).gradient(rows.x) * np.sqrt(rows.weights)
        # What the others could absorb by changing a little is no evidence for a new peak.
        taken, _ = np.linalg.qr(np.nan_to_num(slopes).T)
        whole = np.einsum("ij,ij->i", shapes, shapes)
        novel = whole - ((shapes @ taken) ** 2).sum(axis=1)
        match = shapes @ (residual - taken @ (residual @ taken))
        return np.nan_to_num(match / np.sqrt(novel + 1e-3 * whole)), residual

    def _best_trial_peaks(
        self, rest: SeparableProblem, values: Values, tag: str
    ) -> Iterator[tuple[float, float]]:
        """The centres and half widths of the trial peaks that would help `rest` most."""
        centres, halves, shapes = self.centres, self.halves, self.shapes
        if tag in self.confined:
            name, share = next(iter(self.outline.widths.items()))
            low, high = self._limits(name + tag)
            halves = halves.clip(low / share, high / share) if high > 0 else halves
            centres = centres.clip(*self._limits("centre" + tag))
            centres, halves = np.unique([centres, halves], axis=1)
            shapes = self._shapes(centres, halves)
        scores, _ = self._scores(rest, rest.at(rest.starts(values)), shapes)
        low, high = self._limits(self.outline.size + tag)
        sign = 1 if low >= 0 else -1 if high <= 0 else 0
        left = scores * (sign or np.sign(scores[np.abs(scores).argmax()]))
        if not sign:
            best = left.argmin()
            yield centres[best], halves[best]
        for _ in range(2):
            best = left.argmax()
            yield centres[best], halves[best]
            near = np.abs(centres - centres[best]) < np.maximum(halves, halves[best])
            left[near & (np.abs(np.log(halves / halves[best])) < 1)] = -np.inf


def residual_of(problem: SeparableProblem, states: States) -> Array:
    """The weighted residual at each point, in the problem's units."""
    rows, curve = problem.points, problem.curve(problem.values(states))
    return np.nan_to_num((rows.y - curve.values(rows.x)) * np.sqrt(rows.weights) / problem.unit)


@lru_cache(maxsize=256)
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
