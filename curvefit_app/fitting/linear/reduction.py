"""QR factorisation of a least-squares problem, in one pass over its rows.

With B = Q·r the weighted basis, Y the weighted outputs and z = QᵀY, any coefficients c give
|Y − B·c|² = |z − r·c|² + leftover². So the small "triangle" r, z replaces the rows in a refit.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from curvefit_app.arrays import Array, Indices, blocks, length

Block = Callable[[slice | Indices], tuple[Array, Array]]
"""Gives the weighted basis and outputs of some rows, one array row for each term or output."""

_WELL_CONDITIONED = 30.0  # a Cholesky factor then keeps 13 digits
_BLOCK = 6144  # rows; with a dozen terms, BLAS still takes their products for small ones
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Triangle:
    r: Array  # terms × terms, upper triangular
    z: Array  # terms × outputs
    leftover: Array  # for each output, the norm of the least-squares residuals

    def leading(self, size: int) -> "Triangle":
        """The triangle of the first `size` terms alone."""
        if size == len(self.r):
            return self
        leftover = np.hypot(self.leftover, length(self.z[size:]))
        return Triangle(self.r[:size, :size], self.z[:size], leftover)

    def output(self, index: int) -> "Triangle":
        return Triangle(self.r, self.z[:, index : index + 1], self.leftover[index : index + 1])


def reduce_rows(block: Block, count: int, terms: int, root: Array | None = None) -> Triangle:
    """Reduce `count` rows, a block at a time. `root`, their √w, only helps to sample them."""
    if pilot := pilot_of(block, count, terms, root):
        for _ in range(2):
            pilot, accurate = _from_pilot(block, count, pilot) if pilot else (None, False)
            if pilot and accurate:
                return pilot
    triangle = None
    for rows in blocks(count):
        part = _factor(*block(rows))
        triangle = part if triangle is None else merge([triangle, part])
    assert triangle is not None
    return triangle


def reduce_banded(design: Any, outputs: Array, width: int, change: Array) -> Triangle | None:
    """The triangle of `design @ change`, where each sparse row has `width` adjacent terms.

    It comes from the normal equations, so it is None unless `design` is well conditioned.
    """
    from scipy.linalg import cho_solve, eigvals_banded

    gram = (design.T @ design).toarray()
    lengths = np.sqrt(np.diag(gram))
    if not np.all((lengths > 1e-100) & (lengths < 1e100)) or not np.abs(outputs).max() < 1e100:
        return None
    unit = gram / np.outer(lengths, lengths)
    squares = eigvals_banded([np.pad(np.diag(unit, k), (0, k)) for k in range(width)], lower=True)
    if squares[0] * _WELL_CONDITIONED**2 < squares[-1]:
        return None
    r = np.linalg.cholesky(gram, upper=True)
    coefficients, rest = np.zeros((len(r), outputs.shape[1])), outputs
    for _ in range(2):  # the second round fits what rounding left
        coefficients += cho_solve((r, False), design.T @ rest)
        rest = outputs - design @ coefficients
    both = np.asarray(np.linalg.qr(r @ np.hstack([change, coefficients]), mode="r"), float)
    return Triangle(both[:, : len(r)], both[:, len(r) :], length(rest))


def merge(parts: Sequence[Triangle]) -> Triangle:
    """The triangle of all the parts' rows together."""
    whole = _factor(np.vstack([p.r for p in parts]).T, np.vstack([p.z for p in parts]).T)
    return Triangle(whole.r, whole.z, length(np.array([p.leftover for p in [whole, *parts]])))


def _factor(basis: Array, outputs: Array) -> Triangle:
    """Householder QR, which is sound whatever the conditioning."""
    q, r = np.linalg.qr(basis.T)
    z = q.T @ outputs.T
    rest = outputs - z.T @ q.T
    peak = np.abs(rest).max(axis=1, keepdims=True) + np.finfo(float).tiny
    leftover = peak[:, 0] * np.linalg.norm(rest / peak, axis=1)
    if missing := len(basis) - len(r):
        r, z = (np.pad(part, ((0, missing), (0, 0))) for part in (r, z))
    return Triangle(r, z, leftover)


def pilot_size(terms: int) -> int:
    return max(2048, 4 * terms)


def pilot_of(block: Block, count: int, terms: int, root: Array | None) -> Triangle | None:
    """The triangle of a representative subset of the rows; None if they are few anyway."""
    if count <= 2 * (size := pilot_size(terms)):
        return None
    # Steps are jittered, since even ones could hit the same few x in a repeating layout.
    steps = np.arange(size)
    rows = ((steps + (0.5 + steps * _GOLDEN) % 1) * (count / size)).astype(np.intp)
    if root is None:
        return _factor(*block(rows))
    # A few rows may outweigh all the rest, so add the heaviest of each of 256 blocks. They are
    # scaled down, since every other row of the subset represents count/size rows.
    stretch = count // 256
    heavy = root[: 256 * stretch].reshape(256, stretch).argmax(axis=1) + np.arange(256) * stretch
    rows = np.setdiff1d(rows, heavy, assume_unique=True)
    shares = np.repeat([1, np.sqrt(size / count)], [len(rows), len(heavy)])
    return _factor(*(part * shares for part in block(np.concatenate([rows, heavy]))))


def _condition(r: Array) -> float:
    """The condition number with columns of equal length; infinite if `r` is unusable."""
    lengths = length(r)
    if not np.all((lengths > 1e-100) & (lengths < 1e100)):
        return np.inf
    return float(np.linalg.cond(r / lengths))


def _from_pilot(block: Block, count: int, pilot: Triangle) -> tuple[Triangle | None, bool]:
    """Preconditioned Cholesky QR, which is 2-5 times as quick as Householder's.

    The pilot makes the basis nearly orthonormal, and subtracting its fit leaves small outputs,
    so the normal equations lose no digits (compare CholeskyQR2, Yamamoto et al. 2015). Returns
    the triangle and whether it is accurate. An inaccurate one still serves as a better pilot.
    """
    condition = _condition(pilot.r)
    if condition > 1e7:  # beyond this, whitening loses digits of RSS that Householder keeps
        return None, False
    inverse = np.linalg.inv(pilot.r)
    whiten = condition > _WELL_CONDITIONED / 2
    guess = (pilot.z if whiten else inverse @ pilot.z).T
    gram, cross = np.zeros_like(pilot.r), np.zeros_like(pilot.z)
    squares = np.zeros_like(pilot.leftover)
    for rows in blocks(count, _BLOCK):
        basis, outputs = block(rows)
        if whiten:
            basis = inverse.T @ basis
        rest = guess @ basis
        np.subtract(outputs, rest, out=rest)
        _add_upper_products(gram, basis)
        cross += basis @ rest.T
        squares += np.vecdot(rest, rest)
    try:
        r = np.asarray(np.linalg.cholesky(gram, upper=True), float)
    except np.linalg.LinAlgError:
        return None, False
    in_range = (squares < 1e250) & ((squares > 1e-250) | (pilot.leftover < 1e-300))
    if (condition := _condition(r)) > 1e7 or not in_range.all():
        return None, False
    step = np.linalg.solve(r.T, cross)
    left, z = np.maximum(squares - (step * step).sum(axis=0), 0), step + r @ guess.T
    # Data that lie exactly on the curve leave only rounding, which has no digits to lose.
    kept = (left > squares / _WELL_CONDITIONED**2) | (np.sqrt(squares) < 1e-14 * length(z))
    accurate = condition <= _WELL_CONDITIONED and bool(kept.all())
    return Triangle(r @ pilot.r if whiten else r, z, np.sqrt(left)), accurate


def _add_upper_products(gram: Array, basis: Array) -> None:
    if len(basis) > 12:
        gram += basis @ basis.T
        return
    # For so few terms, BLAS's general product is twice as quick as its symmetric one.
    gram[:-1] += basis[:-1] @ basis.T
    gram[-1, -1] += basis[-1] @ basis[-1]
