"""Levenberg–Marquardt for many trials at once, each a joint fit of some curves.

The steps are nested. After each step in the shared parameters, every curve finds its own ones
with its own damping, so that one awkward curve cannot hold up the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, take
from curvefit_app.fitting.sharing.elimination import Elimination, eliminate
from curvefit_app.fitting.sharing.rows import JointModel, JointRows
from curvefit_app.progress import checkpoint

_LARGEST_LOG_STEP = 3.0
_ADRIFT = 1e-4  # the share of its RSS that a curve still seems able to lose when its descent ends
_CREEP = 1e-8  # the share of the cost that is not worth more steps while some curves are adrift
_ROUNDING = 1e-30  # of a sum of squares, as the rows are scaled

Spring = Callable[[Array, Indices], tuple[Array, Array]]
"""One more row for each trial: its gradient[trial, curve, parameter], and its residual."""

Others = Callable[[Array, Indices], Array]
"""A triangle for each trial, which stands for the curves that are not among its members."""


class Position(NamedTuple):
    """Where some trials are. Shared values are repeated for each curve."""

    values: Array  # [trial, curve, parameter]
    triangles: Array
    pull: Array  # the spring's gradient
    miss: Array
    adrift: Mask  # [trial, curve]: its own parameters are running off, and cannot follow a step

    @property
    def rss(self) -> Array:
        squares = np.square(self.triangles[..., -1]).sum((1, 2))
        return np.where(np.isfinite(self.triangles).all((1, 2, 3)), squares, np.inf)

    @property
    def cost(self) -> Array:
        return np.nan_to_num(self.rss + self.miss**2, nan=np.inf, posinf=np.inf)

    def take(self, trials: Indices | Mask) -> "Position":
        return Position._make(part[trials] for part in self)


@dataclass(frozen=True)
class Trials:
    model: JointModel
    rows: JointRows
    members: Indices  # [trial, curve]
    tied: int = 0  # so many leading members take no steps of their own, as the spring acts on them
    spring: Spring | None = None
    others: Others | None = None
    holds_shared: bool = False

    def at(self, values: Array, trials: Indices) -> Position:
        count = values.shape[2]
        found = self.rows.triangles(
            self.model, values.reshape(-1, count), self.members[trials].ravel()
        ).reshape(*values.shape[:2], count + 1, count + 1)
        if self.others:
            both = np.concatenate([found[:, 0], self.others(values[:, 0], trials)], axis=1)
            found[:, 0] = np.linalg.qr(both, "r")
        pull, miss = np.zeros(values.shape), np.zeros(len(values))
        if self.spring:
            pull, miss = self.spring(values, trials)
        return Position(values, found, pull, miss, np.zeros(values.shape[:2], bool))

    def free(self, at: Position) -> Mask:
        """All but the parameters that are held, or pressed against a bound."""
        own, (low, high) = self.model.own, self.model.limits
        downhill = np.einsum("tcip,tci->tcp", at.triangles[..., :-1], at.triangles[..., -1])
        downhill += at.pull * at.miss[:, None, None]
        downhill[..., own:] = downhill[..., own:].sum(axis=1, keepdims=True)
        free: Mask = ~((at.values <= low) & (downhill <= 0) | (at.values >= high) & (downhill >= 0))
        free[..., own:] &= not self.holds_shared
        return free

    def eliminated(self, at: Position, free: Mask, damping: Array | float = 0.0) -> Elimination:
        return eliminate(at.triangles, self.model.own, free, np.maximum(damping, self.model.ridge))

    def descend(
        self,
        values: Array,
        trials: Indices,
        rounds: int,
        tolerance: float,
        doubtful: tuple[Array, Array] | None = None,
    ) -> Position:
        """Go on until a step promises, and gives, less than `tolerance` of the cost.

        After three steps, a trial also stops once its cost is plainly below or above the two ends
        of its `doubtful` range.
        """
        best = self._relaxed(values.copy(), values, trials, rounds, tolerance)
        damping, going = np.zeros(len(trials)), np.flatnonzero(np.isfinite(best.cost))
        for turn in range(rounds):
            if not len(going):
                break
            checkpoint()
            at = best.take(going)
            moved, promise = self._stepped(at, damping[going])
            new = self._relaxed(moved, at.values, trials[going], rounds, tolerance)
            cost = at.cost
            share = np.where(new.adrift.any(axis=1), max(10 * tolerance, _CREEP), tolerance)
            gain, least = cost - new.cost, share * cost + _ROUNDING
            # So near the minimum that rounding hides the gain, the step is still worth taking.
            noise = 1e-14 * cost + _ROUNDING
            better = gain > np.where(np.abs(promise) < 100 * noise, -noise, noise)
            for kept, part in zip(best, new, strict=True):
                kept[going[better]] = part[better]
            was = damping[going]
            eased = np.where(gain > 0.7 * promise, was / 3, was)
            damping[going] = np.where(gain > 0.2 * promise, eased, np.maximum(3 * was, 3e-3))
            goes_on = ((np.abs(promise) > least) | (gain > least)) & (was < 1e6)
            if doubtful and turn >= 2:
                low, high = take(doubtful, going)
                left = np.minimum(cost, new.cost)
                goes_on &= (left > low) & (left - 30 * np.maximum(np.abs(promise), gain) < high)
            going = going[goes_on]
        return best

    def _stepped(self, at: Position, damping: Array) -> tuple[Array, Array]:
        """The values after one step, and the fall in cost that it promises."""
        model, values = self.model, at.values
        is_loose = np.zeros(values.shape[1:], bool)  # those that then take steps of their own
        is_loose[self.tied :, : model.own] = True
        curved = ~model.is_linear
        free = self.free(at) & ~(at.adrift[..., None] & is_loose & curved)
        is_damped = np.where(is_loose, False, curved)
        is_damped[:, model.own :] |= (is_loose & curved).any()  # those must be able to follow
        found = self.eliminated(at, free, damping[:, None, None] * is_damped)
        step = found.step(at.pull, at.miss)
        logs = np.where(model.is_scale & ~is_loose, np.abs(step / values), 0)
        step /= np.fmax(logs.max((1, 2)) / _LARGEST_LOG_STEP, 1)[:, None, None]
        change = np.einsum("tcip,tcp->tci", at.triangles[..., :-1], step)
        pulled = (at.pull * step).sum((1, 2))
        promise = (change * (2 * at.triangles[..., -1] - change)).sum((1, 2))
        ratios = np.exp((step / values).clip(-_LARGEST_LOG_STEP, _LARGEST_LOG_STEP))
        moved = np.where(model.is_scale & (values != 0), values * ratios, values + step)
        return moved.clip(*model.limits), promise + pulled * (2 * at.miss - pulled)

    def _relaxed(
        self, values: Array, before: Array, trials: Indices, rounds: int, tolerance: float
    ) -> Position:
        """Refit each curve's own parameters, and then solve for all the linear ones."""
        model, adrift = self.model, np.zeros(values.shape[:2], bool)
        loose = np.s_[:, self.tied :]
        if values[loose].size and not model.is_linear[: model.own].all():
            members = self.members[trials][loose].reshape(-1, 1)
            alone = replace(self, members=members, tied=1, spring=None, others=None)
            values[loose], adrift[loose] = replace(alone, holds_shared=True)._refitted(
                values[loose], before[loose], rounds, tolerance
            )
        at = self.at(values, trials)
        if model.is_linear[: model.own if self.holds_shared else None].any():
            step = self.eliminated(at, self.free(at) & model.is_linear).step(at.pull, at.miss)
            at = self.at(values + step, trials)
        return at._replace(adrift=adrift)

    def _refitted(
        self, stepped: Array, before: Array, rounds: int, tolerance: float
    ) -> tuple[Array, Mask]:
        """Single curves, from where the joint step put them or, if better, where they were."""
        shape, own, every = stepped.shape, self.model.own, np.arange(len(self.members))
        stayed = np.concatenate([before[..., :own], stepped[..., own:]], axis=2)
        stepped, stayed = (each.reshape(-1, 1, shape[2]) for each in (stepped, stayed))
        is_better = self.at(stepped, every).cost <= self.at(stayed, every).cost
        start = np.where(is_better[:, None, None], stepped, stayed)
        at = self.descend(start, every, min(rounds // 2, 25), tolerance)
        left = np.square(self.eliminated(at, self.free(at)).own_residual).sum((1, 2))
        adrift = left > max(_ADRIFT, 100 * tolerance) * at.cost + _ROUNDING
        return at.values.reshape(shape), adrift.reshape(shape[:2])
