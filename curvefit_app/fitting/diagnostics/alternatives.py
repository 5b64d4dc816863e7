"""Whether another term or other weights would suit the residuals better.

Everything here works on a sample of the rows. An effect that a sample of this size cannot
show is too small to act on.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, Mask, length, take
from curvefit_app.fitting.diagnostics.influence import whitened
from curvefit_app.fitting.diagnostics.pattern import by_level
from curvefit_app.fitting.distributions import f_tail
from curvefit_app.fitting.result import Fit
from curvefit_app.progress import checkpoint

_ROWS = 10_000
_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Sample:
    x: Inputs
    rows: Indices  # in the table
    levels: Indices
    fitted: Array
    residuals: Array
    spread: Array  # 1/√w
    terms: Array  # the curve's gradient, one column a row

    def where(self, kept: Mask) -> "Sample":
        return Sample(
            take(self.x, kept), self.rows[kept], self.levels[kept], self.fitted[kept],
            self.residuals[kept], self.spread[kept], self.terms[:, kept],
        )  # fmt: skip

    def with_terms(self, extra: Array) -> "Sample":
        return replace(self, terms=np.vstack([self.terms, extra]))

    @property
    def position(self) -> Array:
        """Each row's place among the levels, from −1 to 1, however x is spaced."""
        ranks = np.unique(self.levels, return_inverse=True)[1]
        return np.asarray(2 * ranks / max(ranks.max(), 1) - 1)


def sample_of(fit: Fit, left_out: Indices) -> Sample:
    """Rows in an order of their own, so that the table's order changes nothing."""
    kept = np.ones(fit.n, bool)
    kept[left_out] = False
    levels, size = fit.domain.levels, min(_ROWS, _CELLS // len(fit.solution.names))
    places = np.flatnonzero(kept)
    if len(places) > size:
        # A hash of each row's own numbers picks the same rows in any order, with no full sort.
        bits = fit.y[places].view(np.uint64) + levels[places].astype(np.uint64)
        for _ in range(2):
            bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
        places = places[np.argpartition(bits, size)[:size]]
    places = places[np.lexsort((fit.y[places], levels[places]))]
    x, residuals = take(fit.domain.x, places), fit.residuals[places]
    spread = np.ones(len(places)) if fit.root_weights is None else 1 / fit.root_weights[places]
    return Sample(
        x,
        fit.domain.table_rows(places),
        levels[places],
        fit.y[places] - residuals,
        residuals / (np.abs(residuals).max() or 1.0),
        spread / spread.max(),
        np.nan_to_num(whitened(fit, x)),
    )


def _span(terms: Array) -> tuple[Array, float]:
    """Orthonormal rows with the span of `terms`, and the log of the volume that those enclose."""
    sizes = length(terms, axis=1)
    usable = (sizes > 0) & np.isfinite(sizes)
    terms, sizes = terms[usable], sizes[usable]
    _, values, rows = np.linalg.svd(terms / sizes[:, None], full_matrices=False)
    kept = values > 1e-9
    return rows[kept], float(np.log(values[kept]).sum() + np.log(sizes).sum())


def _refit(sample: Sample) -> tuple[float, int, float]:
    """The RSS, its degrees of freedom and the log volume, after one Gauss-Newton step."""
    checkpoint()
    rows, volume = _span(sample.terms / sample.spread)
    rest = sample.residuals / sample.spread
    rest = rest - (rows @ rest) @ rows
    return max(float(rest @ rest), 1e-300), len(rest) - len(rows), volume


@dataclass(frozen=True)
class Gain:
    p: float
    share: float  # of the residual sum of squares


def gain(sample: Sample, extra: Array) -> Gain:
    """The F test for adding the terms `extra` to the model."""
    (before, dof, _), (after, left, _) = _refit(sample), _refit(sample.with_terms(extra))
    # What is left of exact data once the suspects are gone is rounding.
    if (
        left < 1
        or left == dof
        or before < 1e-18 * float(np.sum((sample.residuals / sample.spread) ** 2))
    ):
        return Gain(1.0, 0.0)
    f = (before - after) / (dof - left) / (after / left)
    return Gain(f_tail(f, dof - left, left), 1 - after / before)


def powers(position: Array, degree: int) -> Array:
    """Every polynomial in `position` up to `degree`."""
    return np.asarray(np.polynomial.chebyshev.chebvander(position, degree).T, float)


def has_replicates(sample: Sample) -> bool:
    """Whether there are enough to judge the scatter without trusting the curve."""
    counts = np.unique(sample.levels, return_counts=True)[1]
    pure_dof = len(sample.rows) - len(counts)
    return pure_dof >= len(sample.rows) / 3 and int(np.count_nonzero(counts > 1)) > 2


def deviance(sample: Sample, spread: Array) -> float:
    """−2 × the restricted log-likelihood of a scatter in proportion to `spread`."""
    if not (np.isfinite(spread).all() and spread.min() > 1e-100 * spread.max()):
        return math.inf
    spread = spread / spread.max()
    if has_replicates(sample):
        levels = np.unique(sample.levels, return_inverse=True)[1]
        _, total, squares = by_level(levels, sample.residuals, spread**-2.0)
        rss, dof = float(squares.sum()), len(levels) - len(total)
        volume = float(np.log(total).sum()) / 2
    else:
        rss, dof, volume = _refit(replace(sample, spread=spread))
    if dof < 3 or rss < 1e-20 * float(np.sum((sample.residuals / spread) ** 2)):
        return math.inf
    return dof * math.log(rss) + 2 * float(np.log(spread).sum()) + 2 * volume
