"""Weighted rows to be fitted, with a cache of their QR factors (see `reduction`)."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from curvefit_app.arrays import Array, Indices, blocks, length, take
from curvefit_app.errors import CurvefitError, listing, name_rows
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.linear.basis import Basis
from curvefit_app.fitting.linear.doubledouble import DoubleDouble
from curvefit_app.fitting.linear.reduction import Block, Triangle, merge, pilot_of, reduce_rows
from curvefit_app.memo import Memo


@dataclass(frozen=True, eq=False)
class Problem:
    """Outputs that share their rows and weights, and so share one pass over the rows."""

    domain: Domain
    ys: tuple[Array, ...]
    root: Array | None  # √w
    _whole: Memo[Triangle] = field(default_factory=lambda: Memo(4))
    _folds: Memo[tuple[Triangle, ...]] = field(default_factory=lambda: Memo(2))
    _precise: Memo[DoubleDouble] = field(default_factory=lambda: Memo(2))

    @cached_property
    def derived(self) -> Memo[Any]:
        """A cache of small results that depend only on these rows, to speed the next refit."""
        return Memo(96 + 32 * len(self.ys))

    @cached_property
    def total_weight(self) -> float:
        return self.domain.count if self.root is None else float(self.root @ self.root)

    def triangle(self, basis: Basis) -> Triangle:
        known = self._whole.peek(basis.key)
        if known is None or len(known.r) < basis.size:
            folds = self._folds.peek(basis.key)
            ready = folds is not None and len(folds[0].r) >= basis.size
            known = merge(folds) if folds and ready else self._reduce(basis, None)
            if basis.intercept:
                self._make_constants_exact(known)
        return self._whole.put(basis.key, known).leading(basis.size)

    def precise_design(self, basis: Basis) -> DoubleDouble:
        """The unweighted terms to 32 digits. It holds every row, so it is for small fits only."""
        known = self._precise.peek(basis.key)
        if known is None or len(known.high) < basis.size:
            known = self._precise.put(basis.key, basis.precise_design(self.domain.x))
        low = known.low[: basis.size] if isinstance(known.low, np.ndarray) else known.low
        return DoubleDouble(known.high[: basis.size], low)

    def fold_rows(self, basis: Basis, output: int) -> Array:
        """The weighted terms, then y, as [fold, row, column]. Rows of zeros even the folds out.

        A fold with many rows is replaced by its triangle, which has the same sums of squares.
        """
        if self.domain.level_count < 3:
            raise CurvefitError("Auto needs at least 3 distinct x values to cross-validate on.")
        folds, size = self.domain.folds, basis.size
        rows = np.zeros((len(folds), min(max(map(len, folds)), size + 1), size + 1))
        if rows.shape[1] <= size:
            self.triangle(basis)  # it refuses terms that are undefined
            design, outputs = self._block(basis, None, self.root)(np.concatenate(folds))
            is_row = np.arange(rows.shape[1]) < np.array(list(map(len, folds)))[:, None]
            rows[is_row] = np.vstack([design, outputs[output]]).T
            return rows
        known = self._folds.peek(basis.key)
        if known is None or len(known[0].r) < size:
            known = self._folds.put(basis.key, tuple(self._reduce(basis, own) for own in folds))
        for own, fold in zip(rows, known, strict=True):
            part = fold.output(output).leading(size)
            own[:size], own[size, size] = np.hstack([part.r, part.z]), part.leftover[0]
        return rows

    @cached_property
    def fold_weights(self) -> Array:
        root = self.root
        return np.array(
            [len(rows) if root is None else root[rows] @ root[rows] for rows in self.domain.folds]
        )

    def pilot(self, basis: Basis) -> Triangle | None:
        """A sample's triangle. None if the whole one is known already, or is as quick to find."""
        known = self._whole.peek(basis.key)
        if known is not None and len(known.r) >= basis.size:
            return None
        block = self._block(basis, None, self.root)
        return pilot_of(block, self.domain.count, basis.size, self.root)

    def _block(self, basis: Basis, chosen: Indices | None, roots: Array | None) -> Block:
        def block(part: slice | Indices) -> tuple[Array, Array]:
            rows = part if chosen is None else chosen[part]
            root = None if roots is None else roots[part]
            outputs = np.array(take(self.ys, rows))
            if root is not None:
                outputs *= root
            return basis.design(take(self.domain.x, rows), root), outputs

        return block

    def _reduce(self, basis: Basis, chosen: Indices | None) -> Triangle:
        roots = self.root if self.root is None or chosen is None else self.root[chosen]
        count = self.domain.count if chosen is None else len(chosen)
        triangle = basis.own_triangle(self.domain.x, self.ys, roots) if chosen is None else None
        if triangle is None:
            triangle = reduce_rows(self._block(basis, chosen, roots), count, basis.size, roots)
        if not (np.isfinite(triangle.r).all() and np.isfinite(triangle.z).all()):
            raise self._undefined_terms_error(basis)
        return triangle

    def _make_constants_exact(self, triangle: Triangle) -> None:
        """Give a constant y exactly zero slopes, where rounding would leave tiny ones."""
        rest = np.hypot(length(triangle.z[1:]), triangle.leftover)
        for k in np.flatnonzero(rest < 1e-12 * np.abs(triangle.z[0])):
            if (y := self.ys[k]).min() == y.max():
                triangle.z[:, k], triangle.leftover[k] = triangle.r[:, 0] * y[0], 0

    def _undefined_terms_error(self, basis: Basis) -> CurvefitError:
        terms, rows = np.zeros(basis.size, bool), np.zeros(self.domain.count, bool)
        for part in blocks(self.domain.count):
            bad = ~np.isfinite(basis.design(take(self.domain.x, part)))
            terms |= bad.any(axis=1)
            rows[part] = bad.any(axis=0)
        if not terms.any():
            return out_of_range()
        names = [basis.terms[i] for i in np.flatnonzero(terms)]
        places = self.domain.table_rows(np.flatnonzero(rows))
        return CurvefitError(
            f"{listing(names)} {'is' if len(names) == 1 else 'are'} undefined in "
            f"{name_rows(places)}: exclude {'it' if len(places) == 1 else 'them'}, "
            "or change the model.",
            rows=places,
        )


def out_of_range() -> CurvefitError:
    return CurvefitError(
        "The values are too large or too small to compute with: use units that bring them "
        "nearer to 1."
    )


def check_sizes(per_unit: Array, signal_length: float) -> None:
    """Refuse coefficients that would overflow or vanish, given their size for a signal of 1."""
    sizes = per_unit * signal_length
    if signal_length and not np.all((sizes > 1e-305) & (sizes < 1e305)):
        raise out_of_range()


def sum_of_squares(residual_length: float, signal_length: float) -> float:
    """RSS from the residuals' norm. It is refused if the square would overflow or underflow."""
    noticeable = residual_length > 1e-14 * signal_length
    if not residual_length < 1e154 or (noticeable and residual_length < 1e-157):
        raise out_of_range()
    return residual_length * residual_length
