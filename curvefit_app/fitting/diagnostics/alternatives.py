"""Whether another term or other weights would suit the residuals better.

Everything here works on a subset of the rows. An effect that a subset of this size cannot
show is too small to act on.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, Mask, length, take
from curvefit_app.fitting.diagnostics.pattern import by_level
from curvefit_app.fitting.distributions import f_tail
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.uncertainty.tangent import whitened
from curvefit_app.progress import checkpoint

_ROWS = 10_000
_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Subset:
    """Some of a fit's rows, with the model linearised about the fitted curve."""

    x: Inputs
    rows: Indices  # in the table
    levels: Indices
    fitted: Array  # before any blank is subtracted, as weights from y take it
    residuals: Array
    spread: Array  # 1/√w
    terms: Array  # the curve's gradient, one column a row

    def where(self, kept: Mask) -> "Subset":
        return Subset(
            x=take(self.x, kept),
            rows=self.rows[kept],
            levels=self.levels[kept],
            fitted=self.fitted[kept],
            residuals=self.residuals[kept],
            spread=self.spread[kept],
            terms=self.terms[:, kept],
        )

    def with_terms(self, extra: Array) -> "Subset":
        return replace(self, terms=np.vstack([self.terms, extra]))

    @property
    def position(self) -> Array:
        """Each row's place among the levels, from −1 to 1, however x is spaced."""
        ranks = np.unique(self.levels, return_inverse=True)[1]
        return np.asarray(2 * ranks / max(ranks.max(), 1) - 1)


def subset_of(fit: Fit, left_out: Indices) -> Subset:
    """At most 10,000 rows, chosen and sorted by value so that the table's order has no effect."""
    kept = np.ones(fit.n, bool)
    kept[left_out] = False
    levels, size = fit.domain.levels, min(_ROWS, _CELLS // max(1, len(fit.solution.names)))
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
    return Subset(
        x,
        fit.domain.table_rows(places),
        levels[places],
        fit.y[places] - residuals + fit.output.offset,
        residuals / (np.abs(residuals).max() or 1.0),
        spread / spread.max(),
        np.nan_to_num(whitened(fit, x)),
    )


def _span(terms: Array) -> tuple[Array, float]:
    """Orthonormal rows with the span of `terms`, and ½·ln det(terms·termsᵀ), which REML needs."""
    sizes = length(terms, axis=1)
    usable = (sizes > 0) & np.isfinite(sizes)
    terms, sizes = terms[usable], sizes[usable]
    _, values, rows = np.linalg.svd(terms / sizes[:, None], full_matrices=False)
    kept = values > 1e-9
    return rows[kept], float(np.log(values[kept]).sum() + np.log(sizes).sum())


def _refit(subset: Subset) -> tuple[float, int, float]:
    """The RSS, its degrees of freedom and that log determinant, after one Gauss-Newton step."""
    checkpoint()
    rows, log_determinant = _span(subset.terms / subset.spread)
    rest = subset.residuals / subset.spread
    rest = rest - (rows @ rest) @ rows
    return max(float(rest @ rest), 1e-300), len(rest) - len(rows), log_determinant


@dataclass(frozen=True)
class FTest:
    p: float
    share: float  # of the residual sum of squares


def extra_terms_test(subset: Subset, extra: Array) -> FTest:
    """The extra-sum-of-squares F test for adding the terms `extra` to the model."""
    (before, dof, _), (after, left, _) = _refit(subset), _refit(subset.with_terms(extra))
    # With the suspects left out the data may be exact, and rounding must not be tested.
    if (
        left < 1
        or left == dof
        or before < 1e-18 * float(np.sum((subset.residuals / subset.spread) ** 2))
    ):
        return FTest(1.0, 0.0)
    f = (before - after) / (dof - left) / (after / left)
    return FTest(f_tail(f, dof - left, left), 1 - after / before)


def powers(position: Array, degree: int) -> Array:
    """Every polynomial in `position` up to `degree`."""
    return np.asarray(np.polynomial.chebyshev.chebvander(position, degree).T, float)


def has_replicates(subset: Subset) -> bool:
    """Whether there are enough to judge the scatter without trusting the curve."""
    counts = np.unique(subset.levels, return_counts=True)[1]
    pure_dof = len(subset.rows) - len(counts)
    return pure_dof >= len(subset.rows) / 3 and int(np.count_nonzero(counts > 1)) > 2


def deviance(subset: Subset, spread: Array) -> float:
    """−2 × the restricted (REML) log-likelihood, if each row's SD is proportional to `spread`."""
    if not (np.isfinite(spread).all() and spread.min() > 1e-100 * spread.max()):
        return math.inf
    spread = spread / spread.max()
    if has_replicates(subset):
        levels = np.unique(subset.levels, return_inverse=True)[1]
        _, total, squares = by_level(levels, subset.residuals, spread**-2.0)
        rss, dof = float(squares.sum()), len(levels) - len(total)
        log_determinant = float(np.log(total).sum()) / 2
    else:
        rss, dof, log_determinant = _refit(replace(subset, spread=spread))
    if dof < 3 or rss < 1e-20 * float(np.sum((subset.residuals / spread) ** 2)):
        return math.inf
    return dof * math.log(rss) + 2 * float(np.log(spread).sum()) + 2 * log_determinant
