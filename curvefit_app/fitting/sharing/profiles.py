"""Profile intervals under sharing: a value is held by a spring, and all the curves are refitted.

Refitting every curve for every curve's values would take the square of their number. So among
many, the curves that a value does not involve are replaced by their linearisation. They then fix
the shared values so well that this changes little, and the shared values' own profiles, which
always refit every curve, cover the case where they do not.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, blocks, take
from curvefit_app.fitting.estimation import ProfileRequest
from curvefit_app.fitting.nonlinear.profiles.quantities import REPORTED_ORIGIN, Quantities
from curvefit_app.fitting.nonlinear.profiles.search import Visits, find_ends
from curvefit_app.fitting.nonlinear.reporting import ORIGIN_MOVED
from curvefit_app.fitting.sharing.descent import Others, Position, Trials
from curvefit_app.fitting.sharing.nonlinear import SharedFormula
from curvefit_app.fitting.sharing.rows import JointRows

MOST_REFITTED = 16  # curves

_STIFFNESS = 15
_LONG, _STAND_IN = 5_000, 1_000  # points
_WALKS = 4_096  # in one search
_ROUNDING = 1e-11  # a margin below this, as the rows are scaled, cannot show a profile's shape

_Measure = Callable[[Array, Indices], tuple[Array, Array]]
"""From values and members: found[trial, quantity], and gradients[trial, quantity, curve, p]."""


class JointProfiler:
    def __init__(self, model: SharedFormula, trials: Trials, at: Position) -> None:
        self._model, self._trials, self._at = model, trials, at
        self._unit, self._values = trials.rows.unit, at.values[0]
        self._every = np.arange(len(self._values))
        self._quantities = Quantities(model.definition, model.separable)
        self._reported_origins = model.origins.copy()
        self._common: tuple[Array, list[tuple[Array, bool]]] | None = None
        self._is_long = trials.rows.counts.max() > _LONG

    @cached_property
    def _rows(self) -> JointRows:
        """Long curves are thinned to points on the fitted curves, as for a single fit."""
        rows = self._trials.rows
        if not self._is_long:
            return rows
        fitted, xs, ys, roots = rows.fitted(self._model, self._values), [], [], []
        for x, y, root in zip(rows.xs, fitted, rows.roots, strict=True):
            kept = np.argsort(x[0])[:: -(-len(y) // _STAND_IN)]
            xs.append(take(x, kept))
            ys.append(y[kept])
            roots.append(root[kept] * np.sqrt(len(y) / len(kept)))
        return JointRows(xs, ys, roots)

    def _measure(self, values: Array, members: Indices, slot: int = 0) -> tuple[Array, Array]:
        """The quantities of each trial's curve in `slot`. Gradients cover the curves up to it."""
        curves = members[:, slot]
        named = self._model.named(values[:, slot], curves)
        named[REPORTED_ORIGIN] = self._reported_origins[curves]
        found, slopes = self._quantities.at(named, len(curves))
        gradients = np.zeros((*found.shape, slot + 1, values.shape[2]))
        gradients[:, :, slot, self._model.order] = slopes
        return found, gradients

    @np.errstate(all="ignore")
    def ends(self, requests: Sequence[ProfileRequest]) -> list[Array]:
        names, is_log = self._quantities.names, self._quantities.is_log
        curves = np.array([each.place for each in requests])
        for each in requests:
            if any(notice.code == ORIGIN_MOVED for notice in each.solution.notices):
                self._reported_origins[each.place] = 0
        asked = np.array([[r.wanted.get(n, (np.nan,) * 2) for n in names] for r in requests])
        values, half_widths = asked[..., 0], asked[..., 1]
        half_widths = np.where(is_log, half_widths / np.abs(values), half_widths)
        half_widths[[not (r.match_errors or self._is_long) for r in requests]] = np.nan
        margin = requests[0].margin
        common, extremes = self._shared_ends(margin, half_widths[0])
        wanted = np.isfinite(values) & ~self._is_common
        found = self._walk(curves[:, None], self._measure, is_log, wanted, margin, half_widths)

        def measured(point: Array) -> Array:
            return self._measure(point[curves, None], curves[:, None])[0]

        found = np.where(self._is_common[:, None], common, _widened(found, extremes, measured))
        found[np.isnan(values)] = np.nan
        own = measured(self._values)
        turns = np.where(np.isclose(values, own, rtol=1e-3, atol=0), 0, values - own)  # of a phase
        sizes = np.where(np.isinf(found), found, np.exp(found)) * np.sign(values)[..., None]
        ends = np.sort(np.where(is_log[:, None], sizes, found + turns[..., None]))
        missing = np.full(2, np.nan)
        return [
            np.array([each[names.index(n)] if n in names else missing for n in request.wanted])
            for request, each in zip(requests, ends, strict=True)
        ]

    @cached_property
    def _is_common(self) -> Mask:
        """The quantities that rest on shared parameters alone, and so have one interval."""
        gradients = self._measure(self._values[:, None], self._every[:, None])[1]
        return np.asarray(~gradients[..., : self._model.own].any(axis=(0, 2, 3)))

    def _shared_ends(
        self, margin: float, half_widths: Array
    ) -> tuple[Array, list[tuple[Array, bool]]]:
        """Their ends, and every curve's values at each end, with whether it is open."""
        if self._common is None:
            is_log = self._quantities.is_log
            gradients = self._measure(self._values[:, None], self._every[:, None])[1]
            wanted, members = self._is_common & gradients[:1].any(axis=(2, 3)), self._every
            # If the curves run off together, as with a top that none of them nears, a linear value
            # is too far out to walk back from. One curve's scales then lead the way.
            is_far = False
            for guide in np.flatnonzero(is_log & ~self._is_common)[:1]:
                errors = self._unit_errors(self._every[:, None], gradients[:, guide]) * margin
                if is_far := not (errors < 1).any():
                    members, wanted[0, guide] = np.argsort(errors), True
            trials = Trials(self._model, self._rows, members[None], tied=int(is_far))
            holder = _JointHolder(trials, self._values, self._measure, is_log)
            ends = holder.ends(wanted, margin, half_widths[None])[0]
            walked = np.flatnonzero(~np.isnan(ends.ravel()))
            points = holder.farthest[:, np.argsort(members)]
            self._common = ends, [(points[i], np.isinf(ends.flat[i])) for i in walked]
        return self._common

    def _unit_errors(self, involved: Indices, gradients: Array) -> Array:
        """Of values that each rest on the curves in a row of `involved`."""
        roots = self._trials.eliminated(self._at, self._trials.free(self._at))
        own, shared = roots.own_root[0, involved], roots.shared_root[0, involved]
        return replace(roots, own_root=own, shared_root=shared).unit_errors(gradients) / self._unit

    def log_ratios(self, name: str, reference: int, margin: float) -> tuple[Array, Array, Array]:
        """ln(the reference's value / each curve's), its error for unit scatter, and its ends."""
        place = self._quantities.names.index(name)

        def measure(values: Array, members: Indices) -> tuple[Array, Array]:
            logs, gradients = np.zeros((len(values), 1)), np.zeros(values[:, None, :2].shape)
            for slot, sign in enumerate((-1, 1)):
                found, slopes = (part[:, place] for part in self._measure(values, members, slot))
                if not self._quantities.is_log[place]:
                    found, slopes = np.log(found), slopes / found[:, None, None]
                logs[:, 0] += sign * found
                gradients[:, 0, : slot + 1] += sign * slopes
            return logs, gradients

        def measured(point: Array) -> Array:
            return measure(point[pairs], pairs)[0]

        pairs = np.c_[self._every, np.full(len(self._every), reference)]
        logs, gradients = measure(self._values[pairs], pairs)
        errors = self._unit_errors(pairs, gradients[:, 0])
        half_widths = errors[:, None] * (margin if self._is_long else np.nan)
        others, ends = self._every != reference, np.full((len(pairs), 1, 2), np.nan)
        wanted, is_log = np.isfinite(logs[others]), np.ones(1, bool)
        ends[others] = self._walk(
            pairs[others], measure, is_log, wanted, margin, half_widths[others]
        )
        unmatched = np.full(len(self._quantities.names), np.nan)
        ends = _widened(ends, self._shared_ends(margin, unmatched)[1], measured)[:, 0]
        symmetric = logs + np.outer(errors * margin, [-1, 1])
        return logs[:, 0], errors, np.where(np.isnan(ends), symmetric, ends)

    def _walk(
        self,
        involved: Indices,
        measure: _Measure,
        is_log: Mask,
        wanted: Mask,
        margin: float,
        half_widths: Array,
    ) -> Array:
        """ends[fit, quantity, end], for quantities of the curves involved[fit, one or two]."""
        found = []
        for part in blocks(len(involved), max(1, _WALKS // (2 * len(is_log)))):
            members, others = involved[part], None
            if len(self._every) <= MOST_REFITTED:
                members = np.array([np.r_[each, np.delete(self._every, each)] for each in members])
            else:
                others = self._linearised(members[:, 0], involved[0, 1:], 2 * len(is_log))
            trials = Trials(self._model, self._rows, members, involved.shape[1], others=others)
            holder = _JointHolder(trials, self._values, measure, is_log)
            found.append(holder.ends(wanted[part], margin, half_widths[part]))
        return np.concatenate(found)

    def _linearised(self, curves: Indices, reference: Indices, walks_each: int) -> Others:
        """For each of `curves`, what the rest but the `reference` say of the shared values."""
        own, count = self._model.own, self._values.shape[1]
        free = self._trials.free(self._at)[0, :, :own] & ~self._at.adrift[0, :, None]
        triangles = self._rows.triangles(self._model, self._values, self._every)
        # A parameter that cannot move takes up none of its curve's pull on the shared values.
        triangles[..., :own] *= free[:, None]
        stops = np.eye(own, count + 1) * ~free[..., None]
        rests = _merged(triangles, stops)[:, own:, own:]
        rests[reference] = 0
        empty = np.zeros(rests.shape[1:])
        before = np.array([*accumulate(rests[:-1], _merged, initial=empty)])
        after = np.array([*accumulate(rests[:0:-1], _merged, initial=empty)])[::-1]
        without = _merged(before[curves], after[curves])

        def others(values: Array, walks: Indices) -> Array:
            found = np.zeros((len(walks), count + 1 - own, count + 1))
            found[..., own:] = without[walks // walks_each]
            shift = values[:, own:] - self._values[0, own:]
            found[..., -1] -= np.einsum("tip,tp->ti", found[..., own:-1], shift)
            return found

        return others


def _merged(first: Array, second: Array) -> Array:
    return np.asarray(np.linalg.qr(np.concatenate([first, second], axis=-2), "r"))


def _widened(
    ends: Array, extremes: Sequence[tuple[Array, bool]], measured: Callable[[Array], Array]
) -> Array:
    """Any fit within the limit lies in every interval. What follows an open end is open too."""
    low, high = ends[..., 0], ends[..., 1]
    for point, is_open in extremes:
        found, slack = measured(point), 0.01 * (ends[..., 1] - ends[..., 0])
        slack = np.where(np.isfinite(slack), slack, 0)
        low = np.where(found < low - slack, -np.inf if is_open else found, low)
        high = np.where(found > high + slack, np.inf if is_open else found, high)
    return np.stack([low, high], axis=-1)


class _JointHolder:
    """The search's `Holder`. Each of the `trials` is one fit, with its minimum at `values`."""

    def __init__(self, trials: Trials, values: Array, measure: _Measure, is_log: Mask) -> None:
        each = 2 * len(is_log)
        self._trials = replace(trials, members=trials.members.repeat(each, axis=0))
        self._measure, walks = measure, np.arange(len(self._trials.members))
        self._held = walks // 2 % len(is_log)
        self.is_log, self.allowance = is_log[self._held], np.zeros(len(walks))
        self.farthest = values[self._trials.members]  # each walk's last visit inside the limit
        self._start = self._trials.at(self.farthest[::each], walks[::each]).take(walks // each)
        self._least = self._start.rss

    def ends(self, wanted: Mask, margin: float, half_widths: Array) -> Array:
        """Where a half-width is given, a parabolic profile would end there."""
        walks, allowed = np.arange(len(self._held)), margin / self._trials.rows.unit
        self.allowance[:] = allowed**2
        if np.isfinite(half_widths).any():
            rises = (half_widths.repeat(2) / self._errors(self._start, walks)[0]) ** 2
            self.allowance = np.where((rises > 0) & np.isfinite(rises), rises, self.allowance)
        fitted = self._visits(self._start, walks)
        wanted = wanted & np.isfinite(fitted.values[:: 2 * wanted.shape[1]]) & (allowed > _ROUNDING)
        return find_ends(self, fitted, wanted)

    def _held_at(self, values: Array, walks: Indices) -> tuple[Array, Array]:
        found, gradients = self._measure(values, self._trials.members[walks])
        held = np.arange(len(walks)), self._held[walks]
        gradient = np.zeros(values.shape)
        gradient[:, : gradients.shape[2]] = gradients[held]
        return found[held], gradient

    def _errors(self, at: Position, walks: Indices) -> tuple[Array, Array]:
        """Each held quantity's error for unit scatter, and its value."""
        found, gradient = self._held_at(at.values, walks)
        roots = self._trials.eliminated(at, np.ones(gradient.shape, bool))
        return roots.unit_errors(gradient), found

    def _visits(self, at: Position, walks: Indices) -> Visits:
        model = self._trials.model
        involved = at.values[:, : max(self._trials.tied, 1)]
        return Visits(
            at.values.reshape(len(walks), -1),
            self._measure(at.values, self._trials.members[walks])[0],
            at.rss - self._least[walks],
            np.abs(involved[..., model.is_linear]).max(axis=(1, 2), initial=0),
            ((at.values <= model.limits[0]) | (at.values >= model.limits[1])).any(axis=(1, 2)),
        )

    def _values(self, points: Array) -> Array:
        return points.reshape(len(points), *self.farthest.shape[1:])

    def first_steps(self, walks: Indices, points: Array) -> Array:
        if not len(walks):
            return np.zeros(0)
        errors, found = self._errors(self._trials.at(self._values(points), walks), walks)
        symmetric = np.where(errors > 0, errors, np.inf) * np.sqrt(self.allowance[walks])
        size = np.abs(self._values(points)[:, 0, self._trials.model.is_linear]).max(1, initial=0)
        modest = np.maximum(np.abs(found), size) / 2
        return np.asarray(
            np.fmin(symmetric, np.where(self.is_log[walks] | (modest == 0), 1, modest))
        )

    def _spring(
        self, targets: Array, stiffness: Array, values: Array, walks: Indices
    ) -> tuple[Array, Array]:
        found, gradient = self._held_at(values, walks)
        return gradient * stiffness[walks, None, None], (targets[walks] - found) * stiffness[walks]

    def hold(self, walks: Indices, points: Array, targets: Array, widths: Array) -> Visits:
        aims, stiffness = np.zeros((2, len(self.allowance)))
        aims[walks] = targets + widths / _STIFFNESS**2  # the data will stretch the spring so far
        stiffness[walks] = _STIFFNESS * np.sqrt(self.allowance[walks]) / np.abs(widths)
        trials = replace(self._trials, spring=partial(self._spring, aims, stiffness))
        share = self.allowance[walks] / (self._least[walks] + self.allowance[walks])
        low, high = (self._least[walks] + rise * self.allowance[walks] for rise in (0.7, 1.5))
        at = trials.descend(self._values(points), walks, 15, 1e-4 * float(share.min()), (low, high))
        seen = self._visits(at, walks)
        inside = seen.rise < 1.003 * self.allowance[walks]
        self.farthest[walks[inside]] = at.values[inside]
        return seen
