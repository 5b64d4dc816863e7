"""The lasso's solutions for every λ, by the homotopy (LARS) method of Osborne et al. (2000).

The path is linear between the values of λ where a term enters or leaves. Each such bend is one
sweep (Goodnight 1979) of AᵀA, made for a whole stack of problems at once. Sweeps accumulate
rounding, so `active_set` checks where each path ends.
"""

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.progress import checkpoint

_EPS = float(np.finfo(float).eps)


def follow(a: Array, z: Array, l1: Array, last: Indices, view: Array) -> tuple[Array, Array]:
    """Minimise |z − A·β|² + l1·Σ|βⱼ|, for each problem along the first axis.

    Each row of `l1` falls geometrically, and is followed as far as its place `last`. Returns
    view·β as [problem, row of view, place], with NaN beyond `last`, and β itself at `last`.
    """
    ends, seen, beta = _bends(a, z, l1[np.arange(len(l1)), last] / 2, view)
    half, places = l1 / 2, l1.shape[1]
    # The piece that ends at a bend serves the places between that bend and the one before.
    above = np.log(half[:, :1] / ends) / np.log(half[:, :1] / half[:, 1:2])
    above = np.where(ends > ends[:, -1:], np.minimum(np.floor(above), last[:, None]), last[:, None])
    counts = np.diff(above.clip(-1), prepend=-1, append=places - 1).astype(np.intp).ravel()
    slopes = np.zeros(seen.shape)
    gaps = np.diff(ends)
    np.divide(np.diff(seen), gaps, out=slopes[..., 1:], where=gaps < 0)

    def spread(pieces: Array) -> Array:
        padded = np.concatenate([pieces, np.full((*pieces.shape[:-1], 1), np.nan)], axis=-1)
        return padded.reshape(-1, len(counts)).repeat(counts, axis=1).reshape(-1, *half.shape)

    values = spread(slopes)
    values *= half - spread(ends)
    values += spread(seen)
    return values.swapaxes(0, 1), beta


def _bends(a: Array, z: Array, lowest: Array, view: Array) -> tuple[Array, Array, Array]:
    """l1/2 at each [problem, bend], view·β at each [row of view, problem, bend], and the last β.

    A path that has reached `lowest` repeats that value.
    """
    count, _, terms = a.shape
    table, view = _Tableau(a, z), _problems_last(view)
    going, end = np.arange(count), np.full(count, np.inf)
    ends, seen, final = [lowest], [np.zeros((len(view), count))], np.zeros((count, terms))
    for steps_left in range(100 + 20 * terms, -1, -1):
        checkpoint()
        was_moving, bend = end > lowest, table.next_bend()
        end = np.fmax(np.minimum(bend * (steps_left > 0), end), lowest)
        moving = end > lowest
        beta = table.beta(end, moving)
        ends.append(ends[0].copy())
        seen.append(seen[0].copy())
        ends[-1][going], seen[-1][:, going] = end, np.einsum("ijn,jn->in", view, beta)
        (stopped,) = (was_moving > moving).nonzero()
        final[going[stopped]] = beta[:, stopped].T
        if not (left := np.count_nonzero(moving)):
            break
        table.sweep()
        if left < 0.8 * len(going):
            table.keep(moving)
            view, lowest, end, going = (v.compress(moving, -1) for v in (view, lowest, end, going))
    return np.stack(ends[1:], axis=-1), np.stack(seen[1:], axis=-1), final


class _Tableau:
    """AᵀA with the active terms swept. Problems lie along the last axis, numpy's innermost loop.

    An active term's β, or another's correlation with the residual, is level − rate·l1/2.
    """

    def __init__(self, a: Array, z: Array) -> None:
        peaks = np.abs(a).max(axis=1)
        price = np.divide(1, peaks, out=np.ones_like(peaks), where=peaks > 0)
        a = a * price[:, None]  # so that AᵀA cannot overflow; each term's penalty makes up for it
        parts = a.mT @ a, np.vecmat(z, a), price
        self._table, self._level, self._price = map(_problems_last, parts)
        self._rate, self._signs = np.zeros((2, *self._price.shape))
        self._idle = np.ones_like(self._price)
        self._noise, self._least_pivot = 8 * _EPS * np.abs(z).sum(axis=1), _EPS * a.shape[1]
        self._each = np.arange(len(a))

    def next_bend(self) -> Array:
        """l1/2 where next a correlation reaches ±price·l1/2, or a β reaches zero."""
        toward = np.copysign(self._idle, self._level)
        bends = self._level / (self._rate + toward * self._price + 1e-300)
        bends *= (toward - self._signs) * self._level > self._noise
        self._term = bends.argmax(axis=0)
        self._at = at = self._term * len(self._each) + self._each
        self._column = self._table.reshape(len(bends), -1).take(at, axis=1)
        # A term that the active ones already span cannot enter, and the path then runs straight on.
        can_bend = np.abs(self._column.take(at)) > self._least_pivot * self._idle.take(at)
        return np.asarray(bends.take(at) * can_bend)

    def beta(self, half: Array, is_bend: Mask) -> Array:
        beta: Array = (self._level - self._rate * half) * (1 - self._idle) * self._price
        beta.put(self._at[is_bend], 0)
        return beta

    def sweep(self) -> None:
        """Admit or drop the term of the next bend."""
        at, column, level, rate = self._at, self._column, self._level, self._rate
        pivot, enters = column.take(at), self._idle.take(at)
        sign, way, scaled = np.sign(level.take(at)) * enters, 2 * enters - 1, column / pivot
        change = (sign - self._signs.take(at)) * self._price.take(at)
        self._signs.put(at, sign)
        self._idle.put(at, 1 - enters)
        for side, before, after in (level, 0, 0), (rate, change * enters, change * (1 - enters)):
            own = side.take(at) + before
            side -= scaled * own
            side.put(at, way * own / pivot + after)
        self._table -= column[:, None] * scaled
        scaled *= way
        scaled.put(at, -1 / pivot)
        self._table[:, self._term, self._each] = scaled
        self._table[self._term, :, self._each] = scaled.T

    def keep(self, wanted: Mask) -> None:
        """Forget the other problems."""
        for name in "table", "level", "rate", "price", "signs", "idle", "noise":
            setattr(self, f"_{name}", getattr(self, f"_{name}").compress(wanted, axis=-1))
        self._each = self._each[: len(self._noise)]


def _problems_last(stack: Array) -> Array:
    return np.moveaxis(stack, 0, -1).copy()
