"""Walk out along many profiles at once, each until it meets its limit or levels off below it.

Nothing here knows the model: a `Holder` holds a value and refits the rest. One walk finds one end
of one quantity of one fit, so the walks are numbered as [fit, quantity, end], flattened.

A walk's place z is its quantity, negated for a lower end so that every walk goes up. Its height τ
is √(rise in RSS / allowed rise). τ is nearly straight in z, so secants soon find τ = 1.
"""

from typing import NamedTuple, Protocol

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask

_ROUNDS = 48
_CLOSE = 1.5e-3  # from this near τ = 1, one more secant is good to about five digits
_DIGITS = 3e-4
_FAR, _ENDLESS = 1e3, 1e12  # distances, in first steps or as ratios


class Visits(NamedTuple):
    """One refit for each of some walks."""

    point: Array  # whatever the next refit needs to start from here
    values: Array  # [walk, quantity]: all the quantities of that fit
    rise: Array  # of the RSS above its minimum
    size: Array  # of the linear parameters, which grow without end as a curve degenerates
    at_bound: Mask  # whether any parameter is


class Holder(Protocol):
    allowance: Array  # each walk's allowed rise
    is_log: Mask  # each walk: whether its quantity is given as a logarithm

    def first_steps(self, walks: Indices, points: Array) -> Array:
        """A cautious guess at the distance from each point to the limit."""

    def hold(self, walks: Indices, points: Array, targets: Array, widths: Array) -> Visits:
        """Refit from `points`, with each quantity within a small share of `widths` of its target.

        `widths` are negative for a lower end.
        """


def find_ends(holder: Holder, fitted: Visits, wanted: Mask) -> Array:
    """ends[fit, quantity, end] of wanted[fit, quantity], from each walk's `fitted` minimum.

    An end that does not exist is infinite, and one that was not wanted is NaN.
    """
    walks = _Walks(holder, fitted, wanted)
    for turn in range(_ROUNDS):
        if not len(going := np.flatnonzero(walks.going)):
            break
        walks.advance(going)
        if turn > 1:
            walks.share_findings(np.unique(going // (2 * wanted.shape[1])))
    # A walk that ran out of rounds gives the nearest place known to be outside, if there is one.
    ends = np.where(walks.going, walks.outer, walks.end)
    ends = np.where(walks.ran_away(fitted), np.inf, ends) * walks.side
    return np.asarray(ends).reshape(*wanted.shape, 2)


class _Walks:
    def __init__(self, holder: Holder, fitted: Visits, wanted: Mask) -> None:
        count, self.quantities = 2 * wanted.size, wanted.shape[1]
        self.holder = holder
        self.side = np.tile([-1.0, 1.0], wanted.size)
        self.quantity = np.arange(count) // 2 % self.quantities
        self.going = np.zeros(count, bool)
        self.stalled = np.zeros(count, bool)  # it has met neither the limit itself nor a bound
        self.best = Visits._make(part.copy() for part in fitted)  # the farthest visit inside
        self.start = fitted.point.copy()
        self.end = np.full(count, np.nan)
        self.origin, self.first_step, self.first_size = np.zeros((3, count))
        self.inner, self.outer = np.zeros((2, count))  # the bracket; no outer end yet is ∞
        self.last, self.last_height, self.last_gain = np.zeros((3, count))
        self.target, self.width = np.zeros((2, count))  # the width is the distance for τ to rise 1
        self.streak = np.zeros(count, int)  # visits inside since the last one outside
        self._set_out(np.flatnonzero(wanted.repeat(2)))

    def _set_out(self, i: Indices) -> None:
        """Begin these walks at their best visits."""
        z = self.side[i] * self.best.values[i, self.quantity[i]]
        height = self._heights(i, self.best.rise[i])
        step = self.holder.first_steps(i, self.best.point[i])
        self.going[i], self.start[i] = True, self.best.point[i]
        self.origin[i] = self.inner[i] = self.last[i] = z
        self.first_step[i] = self.width[i] = step
        self.first_size[i], self.last_height[i] = self.best.size[i], height
        self.outer[i], self.last_gain[i], self.streak[i] = np.inf, 0, 0
        self.target[i] = z + step * np.maximum(1 - height, 0.1)

    def _heights(self, i: Indices, rise: Array) -> Array:
        return np.sqrt(
            np.maximum(np.where(np.isnan(rise), np.inf, rise), 0) / self.holder.allowance[i]
        )

    def advance(self, i: Indices) -> None:
        side, target, width, before = self.side[i], self.target[i], self.width[i], self.inner[i]
        seen = self.holder.hold(i, self.start[i], side * target, side * width)
        z = side * seen.values[np.arange(len(i)), self.quantity[i]]
        height = np.where(np.isfinite(z), self._heights(i, seen.rise), np.inf)
        inside = height < 1
        # A value that will not follow its target has met a bound, or the edge of the formula.
        blocked = inside & (target - z > np.maximum((target - before) / 2, 0.05 * width))
        shrinks = seen.size < self.best.size[i] / 2
        moved = inside & (z > before)
        for kept, new in zip(self.best, seen, strict=True):
            kept[i[moved]] = new[moved]
        inner = self.inner[i] = np.where(moved, z, before)
        outer = np.where(inner >= self.outer[i], np.inf, self.outer[i])
        outer = np.where(inside, outer, np.where((z > before) & (z < outer), z, target))
        outer = self.outer[i] = np.where(blocked, target, outer)
        self.streak[i] = np.where(inside & ~blocked, self.streak[i] + 1, 0)

        slope = (height - self.last_height[i]) / (z - self.last[i])
        slope = np.where((slope > 0) & np.isfinite(slope) & ~blocked, slope, np.nan)
        secant = z + (1 - height) / slope
        gain = height**2 - self.last_height[i] ** 2
        levels_off = (gain < 0.02 * (1 - height**2)) & (gain < self.last_gain[i] + 1e-6)
        self.last[i], self.last_height[i], self.last_gain[i] = z, height, gain

        travel, is_log = inner - self.origin[i], self.holder.is_log[i]
        reach = np.where(is_log, np.exp(travel), travel / self.first_step[i])
        is_far = (reach > _FAR) | (self.best.size[i] > _FAR * self.first_size[i])
        arrived = (np.abs(height - 1) < _CLOSE) & (np.abs(secant - z) < 2 * _CLOSE * width)
        bounded = blocked & seen.at_bound & (np.abs(z - before) < 1e-9 * width)
        # Where the profile jumps past the limit, as at a kink, halving finds the place.
        precision = np.minimum(travel / 100, _DIGITS * np.where(is_log, 1, np.abs(inner)))
        walled = outer - inner < np.maximum(precision, 1e-5 * self.first_step[i])
        # Shrinking parameters show a walk from a degenerate fit back towards the data.
        endless = np.isinf(outer) & (self.streak[i] > 1) & ~shrinks
        endless &= (is_far & levels_off) | (reach > _ENDLESS)
        # A wall so far out is where the arithmetic fails, and no true end.
        endless |= walled & is_far & (self.best.size[i] > self.first_size[i])
        self.end[i] = np.select([arrived, bounded, endless], [secant, inner, np.inf], inner)
        self.going[i] = ~(arrived | bounded | endless | walled)
        self.stalled[i] = ~(arrived | bounded | endless)

        near = np.abs(height - 1) < 0.3
        self.start[i] = np.where(near[:, None], seen.point, self.best.point[i])
        self._aim(i, secant, slope)

    def _aim(self, i: Indices, secant: Array, slope: Array) -> None:
        """The next targets: the secant's where it is safe, else a stride or half the bracket."""
        inner, outer = self.inner[i], self.outer[i]
        travel = np.maximum(inner - self.origin[i], self.first_step[i] / 2)
        stride = np.where(self.holder.is_log[i], np.minimum(1.5 * travel, 12), 5 * travel)
        is_open = np.isinf(outer)
        safe = (secant > inner) & (secant < np.where(is_open, inner + stride, outer))
        other = np.where(is_open, inner + stride, (inner + outer) / 2)
        # A refit from afar may have missed the valley, so an outer end is tried again from nearby.
        doubted = ~is_open & (self.streak[i] >= 2)
        other = np.where(doubted, outer + (outer - inner) / 20, other)
        self.target[i] = target = np.where(safe, secant, other)
        widest = np.where(safe, target - self.origin[i], 2 * (target - inner))
        self.width[i] = np.fmin(1 / slope, widest)

    def ran_away(self, fitted: Visits) -> Mask:
        """The walks that stalled far out, where refits fail by rounding or overflow.

        A sigmoid that has become a step is such a place. A walk from a degenerate fit back towards
        the data is long too, but its wall is real: there the opposite walk is the one that ran.
        """
        every = np.arange(len(self.side))
        opposite, size = every ^ 1, self.best.size
        travel = self.inner - self.side * fitted.values[every, self.quantity]
        is_log = self.holder.is_log
        ratio = np.where(is_log, np.exp(travel), self.inner / np.abs(self.inner[opposite]))
        is_short = self._heights(every, self.best.rise) < 0.9  # of the limit
        is_far = (ratio > _FAR**2) | (is_short & (ratio > _FAR / 10))
        is_lopsided = np.isfinite(self.end[opposite]) & (travel > travel[opposite])
        growth = size / np.minimum(size[opposite], fitted.size)
        # Among linear parameters so large, rounding alone raises the RSS to the limit.
        is_rounding = ~is_log & (ratio > _ENDLESS) & (growth > _ENDLESS)
        return np.asarray(is_rounding | (self.stalled & is_far & (is_lopsided | (growth > _FAR))))

    def share_findings(self, fits: Indices) -> None:
        """Move a walk on to where another walk of its fit has been, if that is well ahead.

        Any visit inside the limit lies in every quantity's interval. This rescues a walk that
        followed the wrong valley, or that began at an absurd value.
        """
        each = 2 * self.quantities
        i = fits[:, None] * each + np.arange(each)
        places = self.best.values[i].repeat(2, axis=2) * self.side[:each]  # [fit, finder, walk]
        usable = self.best.rise[i][..., None] < self.holder.allowance[i][:, None]
        places = np.where(usable & np.isfinite(places), places, -np.inf)
        finder = np.take_along_axis(i, places.argmax(axis=1), axis=1).ravel()
        place, i = places.max(axis=1).ravel(), i.ravel()
        going = self.going[i]
        ahead = place > np.where(going, self.outer[i], self.end[i]) + 0.01 * self.width[i]
        is_low = self.best.rise[finder] < self.holder.allowance[i] / 4
        has_shrunk = ~self.holder.is_log[i] & (np.abs(place) < -self.origin[i] / 30)
        ahead |= going & has_shrunk & is_low
        if ahead.any():
            for part in self.best:
                part[i[ahead]] = part[finder[ahead]]
            self._set_out(i[ahead])
