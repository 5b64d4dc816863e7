"""Cross-validation of degrees and of λ, for a stack of problems whose folds have one shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Indices, blocks, length
from curvefit_app.fitting.linear.active_set import Paths
from curvefit_app.fitting.linear.problem import Problem

_FULL_STACK = 1500  # paths; in a smaller stack, much of the time is the cost of calling numpy
_DOUBT = 0.1  # of its squares, that a path which went astray is taken to miss by at least


@dataclass(frozen=True)
class CandidateTerms:
    """The leading terms of a penalised basis, with each problem's falling grid of λ."""

    size: int
    penalised: int  # how many of them have a β
    strengths: Array


class Splits:
    """Each fold's own rows, and the triangle of all the others, as [problem, fold, row, column].

    The last column is y.
    """

    def __init__(self, problems: Sequence[Problem], fold_rows: Sequence[Array]) -> None:
        self.problems, self.test = problems, np.array(fold_rows)
        count, folds, _, width = self.test.shape
        self.train = np.zeros((count, folds, width - 1, width))
        for fold in range(folds):
            others = np.delete(self.test, fold, axis=1).reshape(count, -1, width)
            r = np.asarray(np.linalg.qr(others, mode="r"))[:, : width - 1]
            self.train[:, fold, : r.shape[1]] = r

    def scores(self, squares: Array) -> tuple[Array, Array]:
        """Mean squared error and its standard error, from the sums at [problem, fold, place]."""
        sizes = np.array([list(map(len, p.domain.folds)) for p in self.problems])[..., None]
        weights = np.array([p.total_weight / p.domain.count for p in self.problems])
        each = np.fmin(squares, np.inf) / sizes / weights[:, None, None]
        mean = (each * (sizes / sizes.sum(axis=1, keepdims=True))).sum(axis=1)
        unit = np.where(mean > 0, mean, 1)
        return mean, (each / unit[:, None]).std(axis=1, ddof=1) * unit / np.sqrt(each.shape[1])

    def ordinary(self, sizes: Sequence[int], noise: Array) -> Array:
        """Each fold's squared error with so many leading terms; NaN if the rest cannot fit them.

        A triangle's inverse holds the inverses of all its leading blocks.
        """
        r, z = self.train[..., :-1], self.train[..., -1]
        missing = np.diagonal(r, axis1=-2, axis2=-1) == 0
        inverse = np.linalg.inv(r + missing[..., None] * np.eye(r.shape[-1]))
        squares = np.square(inverse * length(r, axis=-2)[..., None]).sum(axis=-2)
        condition = np.sqrt(np.where(missing, np.inf, squares).cumsum(axis=-1))
        predicted = ((self.test[..., :-1] @ inverse) * z[..., None, :]).cumsum(axis=-1)
        errors = np.square(self.test[..., -1:] - predicted).sum(axis=-2)
        return np.where(condition * noise[:, None, None] < 1, errors, np.nan)[
            ..., np.subtract(sizes, 1)
        ]


class PenalisedSplits:
    """Splits in terms of β, given each problem's map from β to its terms, and its rows' scale."""

    def __init__(
        self, splits: Splits, maps: Array, units: Array, free: int, shares: tuple[float, float]
    ) -> None:
        train, test, size = splits.train * units[:, None, None, None], splits.test, maps.shape[1]
        if free:  # the intercept follows from the first row, whatever β is
            test = test - test[..., :1] / train[..., :1, :1] * train[..., :1, :]
        self._a, self._z = train[..., free:size, :size] @ maps[:, None], train[..., free:size, -1]
        self._view, self._y = test[..., :size] @ maps[:, None], test[..., -1:]
        # Fewer rows make a smaller RSS, so λ is scaled by the training rows' weight.
        self._kept = np.array([1 - p.fold_weights / p.total_weight for p in splits.problems])
        self._free, self._shares = free, shares

    def squares(self, candidates: Sequence[CandidateTerms]) -> Iterator[Array]:
        """For each candidate, simplest first, the squared error at [problem, fold, place of λ].

        A λ is given up, as NaN, once some of its folds miss by more than all did for a simpler
        candidate: it could no longer be chosen.
        """
        best = np.full(self._kept.shape, np.inf)  # each fold's squares, at the lowest total so far
        # Only the lasso's many small steps repay padding several candidates to one size.
        together = 1 if self._shares[1] else max(1, _FULL_STACK // best.size)
        for part in blocks(len(candidates), together):
            for own in self._rivals(candidates[part], best):
                lowest = own[
                    np.arange(len(own)), :, np.fmin(own.sum(axis=1), np.inf).argmin(axis=1)
                ]
                best = np.where((lowest.sum(axis=1) < best.sum(axis=1))[:, None], lowest, best)
                yield own

    def _rivals(self, batch: Sequence[CandidateTerms], best: Array) -> Array:
        """The squares at [candidate, problem, fold, place], as far as they might beat `best`."""
        rows, terms = slice(batch[-1].size - self._free), slice(batch[-1].penalised)
        is_used = np.arange(terms.stop) < np.array([[each.penalised] for each in batch])
        grids = np.array([each.strengths for each in batch])
        squares = np.full((len(batch), *best.shape, grids.shape[-1]), np.nan)
        totals, astray = np.zeros(grids.shape), np.zeros(squares.shape[:-1], bool)
        least, waiting = best.sum(axis=1, keepdims=True), np.argsort(-best, axis=1)  # worst first

        def paths(c: Indices, p: Indices, f: Indices) -> Paths:
            a = self._a[p, f, rows, terms] * is_used[c, None]
            l1, l2 = np.multiply.outer(self._shares, grids[c, p] * self._kept[p, f, None])
            last = grids.shape[-1] - 1 - is_open[c, p, ::-1].argmax(axis=-1)
            return Paths(a, self._z[p, f, rows], l1, l2, last)

        is_open = totals <= least
        while waiting.size and is_open.any():
            which, problems = is_open.any(axis=-1).nonzero()
            folds, waiting = np.hsplit(waiting, [max(1, _FULL_STACK // len(which))])
            c, p = which.repeat(folds.shape[1]), problems.repeat(folds.shape[1])
            f = folds[problems].ravel()
            values, astray[c, p, f] = paths(c, p, f).quickly(self._view[p, f, :, terms])
            squares[c, p, f] = found = np.square(values - self._y[p, f]).sum(axis=1)
            found[astray[c, p, f]] = np.nan_to_num(found[astray[c, p, f]] * _DOUBT)
            totals[which, problems] += found.reshape(len(which), folds.shape[1], -1).sum(axis=1)
            is_open = totals <= least
        c, p, f = (astray & is_open.any(axis=-1, keepdims=True)).nonzero()
        if len(c):
            values = self._view[p, f, :, terms] @ paths(c, p, f).exactly()
            squares[c, p, f] = np.square(values - self._y[p, f]).sum(axis=1)
        return squares
