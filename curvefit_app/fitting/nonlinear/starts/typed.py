"""Starts for a typed formula, by a seeded random search, and its conventional form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.formula import Node, names
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, Values
from curvefit_app.fitting.nonlinear.solver.levenberg_marquardt import descend
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem, States
from curvefit_app.fitting.nonlinear.starts.magnitudes import Magnitudes, is_wavy
from curvefit_app.fitting.nonlinear.starts.search import ROUGH, Guesses, SearchData, leaders, sift
from curvefit_app.fitting.nonlinear.starts.waves import centred, strong_frequencies
from curvefit_app.fitting.nonlinear.x_origin import about_origin, phases
from curvefit_app.progress import checkpoint

_DRAWS, _KEPT = 300, 24
_MOST_ROUNDS = 24
_FAR = 8  # half spans from zero
_PLATEAUS = (("top", "bottom"), ("max", "min"), ("upper", "lower"), ("high", "low"))


def typed_definition(tree: Node, domain: Domain) -> CurveDefinition:
    meanings = {name: "" for name in names(tree) if name not in domain.names}
    moved: Mapping[str, Node] = {}
    if len(domain.x) == 1 and abs(domain.middles[0]) > _FAR * domain.halves[0]:
        tree, moved = about_origin(tree)
    return CurveDefinition(
        tree, meanings, guess=guess, moved=moved, sample=300, smooth=not is_wavy(tree)
    )


def guess(data: SearchData) -> Guesses:
    """Multi-start search: random draws and mutations of the best, until the RSS stops falling."""
    problem = data.problem
    free = problem.model.nonlinear
    by_ratios = replace(problem, scales=frozenset(free))
    draws = _Draws(data)
    best: States | None = None
    quiet = 0
    for turn in range(_MOST_ROUNDS):
        checkpoint(turn / _MOST_ROUNDS)
        theta = draws.fresh(best)
        if best is not None and len(free) > 1 and turn % 2:
            theta = draws.mixed(theta, leaders(best, 3).theta)
        # Steps by ratios cross decades quickly; only plain steps can change a sign.
        found = sift(problem if turn % 3 == 1 else by_ratios, theta, _KEPT)
        if best is not None:
            theta = np.concatenate([leaders(best, 3).theta, leaders(found, 5).theta])
        else:
            theta = leaders(found, 8).theta
        found = descend(problem, theta, 30, ROUGH / 100).states
        quiet = 0 if best is None or found.cost[0] < best.cost[0] * (1 - 10 * ROUGH) else quiet + 1
        if quiet and best is not None:  # on a tie keep the earlier minimum: the new may be an alias
            order = np.argsort(np.append(best.cost[0] * (1 - 10 * ROUGH), found.cost))
            found = States._make(map(np.concatenate, zip(best.take(slice(1)), found, strict=True)))
            found = found.take(order)
        best = found
        if np.isfinite(best.cost[0]) and quiet >= min(2 * len(free) - 1, 8):
            break
    assert best is not None
    return dict(zip(free, leaders(best, 3).theta.T, strict=True))


class _Draws:
    """Random values for the nonlinear parameters."""

    def __init__(self, data: SearchData) -> None:
        self.data, self.problem = data, data.problem
        self.random = np.random.default_rng(0)
        self.magnitudes = Magnitudes(self.problem)

    def fresh(self, best: States | None) -> Array:
        problem, random, model = self.problem, self.random, self.problem.model
        theta = self.magnitudes.draw(random, _DRAWS, self._frequencies(best))
        theta = theta[:, len(model.linear) :]
        # People mostly write formulas so that the parameters are positive.
        theta[random.random(theta.shape) < random.choice([0, 0.2, 0.5], (_DRAWS, 1))] *= -1
        for name, column, low, high in zip(
            model.nonlinear, theta.T, *problem.theta_limits, strict=True
        ):
            if name in self.magnitudes.places:
                index, sign = self.magnitudes.places[name]
                share = random.random(_DRAWS) < (0.8 if sign > 0 else 0.3)
                column[share] = sign * self._places(index, best)[share]
            outside = (column < low) | (column > high)
            if np.isfinite(high - low):
                column[outside] = random.uniform(low, high, _DRAWS)[outside]
            else:
                edge, inward = (low, 1) if np.isfinite(low) else (high, -1)
                column[outside] = edge + inward * np.abs(column[outside])
        return theta

    def mixed(self, fresh: Array, parents: Array) -> Array:
        """Good parameters, with a few of them drawn afresh."""
        count = fresh.shape[1]
        first = self.random.integers(count, size=(len(fresh), 1))
        run = self.random.integers(1, min(count, 4), size=(len(fresh), 1))
        # Neighbours in the formula tend to belong together, like a peak's place and width.
        redrawn = (np.arange(count) - first) % count < run
        return np.where(redrawn, fresh, self.random.choice(parents, len(fresh)))

    def _residuals(self, best: States | None, everything: bool) -> Array:
        rows = self.data.all_points if everything else self.problem.points
        if best is not None:
            fitted = self.problem.curve(self.problem.values(best)).values(rows.x)
            rows = replace(rows, y=np.nan_to_num(rows.y - fitted))
        return centred(rows)

    def _places(self, index: int, best: States | None) -> Array:
        """Positions along an input: where the fit is poor, anywhere inside, or just outside."""
        x, random = self.problem.points.x[index], self.random
        misfit = np.abs(self._residuals(best, everything=False))
        misfit = np.nan_to_num(misfit / misfit.max()) ** 2 + 1e-9
        beyond = np.ptp(x) * np.exp(random.uniform(-6, 2, _DRAWS))
        kinds = [
            random.choice(x, _DRAWS, p=misfit / misfit.sum())
            + np.ptp(x) / len(x) * random.normal(0, 0.3, _DRAWS),
            random.uniform(x.min(), x.max(), _DRAWS),
            x.min() - beyond,
            x.max() + beyond,
        ]
        return np.choose(random.choice(4, _DRAWS, p=[0.4, 0.4, 0.1, 0.1]), kinds)

    def _frequencies(self, best: States | None) -> Array:
        if (index := self.magnitudes.wave_input) is None:
            return np.ones(1)
        x = self.data.all_points.x[index]
        strong = strong_frequencies(x, self._residuals(best, everything=True), 6)
        slow = self.random.uniform(0.1, 4, 3) / (np.ptp(x) or 1)
        return np.concatenate([strong, strong[:2], slow])


def conventional(problem: SeparableProblem, theta: Array, starts: Values) -> Array:
    """Among parameters that give the very same curve, those nearest to the user's starts.

    With no starts to go by, Top above Bottom is preferred, then positive values, then rising order.
    """
    free, count = problem.model.nonlinear, len(problem.model.linear)
    wanted = np.array([starts.get(name, np.nan) for name in problem.model.names])
    angles = np.isin(problem.model.names, [*phases(problem.tree)])
    plateaus = list(_plateaus(problem.model.names))

    def distance(values: Array) -> tuple[float, ...]:
        ratios = np.nan_to_num(np.log(np.abs(values / wanted)), posinf=0, neginf=0)
        apart = (ratios**2 + 100 * (values * wanted < 0)).round(4)
        negative = (values < 0) & ~angles
        # The nonlinear parameters say which part is which, so they count first.
        return (
            apart[count:].sum(),
            apart[:count].sum(),
            sum(values[upper] < values[lower] for upper, lower in plateaus),
            negative[count:].sum(),
            negative[:count].sum(),
            *np.abs(values[count:]),
        )

    for _ in range(2 * len(free)):
        variants = np.array([theta, *_variants(theta)])
        low, high = problem.theta_limits
        found = problem.at(variants[((variants >= low) & (variants <= high)).all(axis=1)])
        same = np.abs(np.sqrt(found.cost) - np.sqrt(found.cost[0])) <= 20 * found.noise[0]
        values = np.concatenate([found.linear * problem.unit, found.theta], axis=1)
        nearest = min(np.flatnonzero(same), key=lambda i: distance(values[i]), default=0)
        if nearest == 0:
            break
        theta = found.theta[nearest]
    return theta[None]


def _plateaus(parameters: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of each pair that is named like Top and Bottom, or Ymax and Ymin."""
    places = {name.casefold(): place for place, name in enumerate(parameters)}
    for name, place in places.items():
        for upper, lower in _PLATEAUS:
            if upper in name and (other := name.replace(upper, lower)) in places:
                yield place, places[other]


def _variants(theta: Array) -> Iterator[Array]:
    """Changes that often leave a curve as it is: signs, whole turns, and parts that swap."""
    count = len(theta)
    for i in range(count):
        turned = np.remainder(theta[i] + np.pi, 2 * np.pi) - np.pi
        changes = [-theta[i : i + 1], -theta[i : i + 2]]
        if abs(theta[i]) > np.pi:
            changes.append(np.array([turned]))
        if abs(theta[i]) > 1e-3:
            changes.append(np.array([turned - np.copysign(np.pi, turned)]))
        for change in changes:
            yield np.concatenate([theta[:i], change, theta[i + len(change) :]])
    for i, j in combinations(range(count), 2):
        for size in range(1, min(3, j - i, count - j) + 1):
            swapped = theta.copy()
            swapped[i : i + size], swapped[j : j + size] = theta[j : j + size], theta[i : i + size]
            yield swapped
