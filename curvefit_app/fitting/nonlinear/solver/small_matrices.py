"""Linear algebra on stacks of small matrices, where LAPACK's cost for each call would dominate."""

import numpy as np

from curvefit_app.arrays import Array, Indices, length

EPS = float(np.finfo(float).eps)
DEPENDENT = 1e-13  # a singular value of unit columns below this is rounding
_MANY = 48  # from this many matrices on, whole-array arithmetic beats a LAPACK call for each
_WELL_APART = 1e-5  # the volume that unit columns span, if none nearly depends on the others


def column_lengths(matrices: Array) -> Array:
    """Euclidean norms along axis 1. The slow, safe `length` takes over where squares fail."""
    found: Array = np.sqrt(np.einsum("ij...,ij...->i...", matrices, matrices))
    if (unsafe := (found < 1e-140) | (found > 1e140)).any():
        found[unsafe] = length(np.moveaxis(matrices, 1, -1)[unsafe], 1)
    return found


def times(matrices: Array, vectors: Array) -> Array:
    product: Array = np.einsum("ijk,ik->ij", matrices, vectors)
    return product


def svd(matrices: Array) -> tuple[Array, Array, Array]:
    """The thin SVD, in no particular order, of matrices whose columns are at most 1 long."""
    count, rows, columns = matrices.shape
    if count < _MANY or not 0 < columns <= min(2, rows):
        return np.linalg.svd(matrices, full_matrices=False)
    directions = np.ones((count, 1, 1))
    if columns == 2:
        # One Jacobi rotation makes two columns orthogonal; a second removes its rounding error.
        for turn in range(2):
            first, second = matrices[..., 0], matrices[..., 1]
            a, b, cross = (
                np.vecdot(first, first),
                np.vecdot(second, second),
                np.vecdot(first, second),
            )
            if turn and (cross * cross <= 1e-28 * a * b).all():
                break
            angle = 0.5 * np.arctan(np.where(cross == 0, 0, 2 * cross / (a - b)))
            cos, sin = np.cos(angle), np.sin(angle)
            rotation = np.stack([cos, sin, -sin, cos], axis=1).reshape(-1, 2, 2)
            matrices = (rotation @ matrices.mT).mT
            directions = rotation @ directions if turn else rotation
    values = np.sqrt(np.vecdot(matrices.mT, matrices.mT))
    return matrices * (1 / np.maximum(values, 1e-150))[:, None], values, directions


def triangle(matrices: Array) -> Array:
    """R of the QR factorisation."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def least_squares(basis: Array, target: Array) -> tuple[Array, Array]:
    """The minimum-norm solutions for unit columns, and an orthonormal basis of their span."""
    count, rows, columns = basis.shape
    if count < _MANY or not 1 < columns <= rows:
        return _least_squares_by_svd(basis, target)
    # Gram–Schmidt on [column, row, matrix], so that numpy's inner loops run over the matrices.
    q, r = basis.transpose(2, 1, 0).copy(), np.zeros((columns, columns, count))
    for j, column in enumerate(q):
        for i in [*range(j), *range(j)]:  # the second pass removes the rounding of the first
            along = np.einsum("ij,ij->j", q[i], column)
            column -= along * q[i]
            r[j, i] += along
        r[j, j] = np.sqrt(np.einsum("ij,ij->j", column, column))
        column *= 1 / r[j, j]
    solution = np.einsum("ijk,kj->ik", q, target)
    for j in reversed(range(columns)):
        solution[j] /= r[j, j]
        solution[:j] -= r[j, :j] * solution[j]
    solution, span = solution.T, q.transpose(2, 0, 1).copy().mT
    if (close := ~(r.diagonal().prod(axis=1) > _WELL_APART)).any():
        solution[close], span[close] = _least_squares_by_svd(basis[close], target[close])
    return solution, span


def _least_squares_by_svd(basis: Array, target: Array) -> tuple[Array, Array]:
    span, values, directions = svd(basis)
    if not (kept := values > DEPENDENT).all():
        span, values = span * kept[:, None], np.where(kept, values, 1)
    return times(directions.mT, times(span.mT, target) / values), span


def fit_terms(terms: Array, y: Array, root_weights: Array) -> tuple[Array, Array]:
    """Each curve's coefficients of terms[curve, point, term], and its weighted residuals."""
    basis, target = np.nan_to_num(terms * root_weights[..., None]), np.nan_to_num(y * root_weights)
    sizes = column_lengths(basis) + 1e-300
    found = least_squares(basis / sizes[:, None], target)[0] / sizes
    return found, target - times(basis, found)


def bounded_least_squares(
    basis: Array, target: Array, low: Array, high: Array, solution: Array, span: Array
) -> tuple[Array, Array, Indices]:
    """Least squares within bounds, by principal pivoting. Also gives the bound that each
    unknown is at: −1 for the lower, 1 for the upper and 0 for neither."""
    sides = np.zeros(solution.shape, np.intp)
    for turn in range(10 + 10 * solution.shape[1]):
        pull = times(basis.mT, target - times(basis, solution))
        outside = (solution > high).astype(np.intp) - (solution < low)
        changes = np.where(sides == 0, outside, -sides * (pull * sides < -8 * EPS))
        if not changes.any():
            break
        if turn > 2:  # changing many at once can go round in circles; one at a time cannot
            changes *= np.cumsum(changes != 0, axis=1) == 1
        sides += changes
        held = np.choose(sides + 1, [low, 0, high])
        free, span = least_squares(basis * (sides == 0)[:, None], target - times(basis, held))
        solution = np.where(sides == 0, free, held)
    return solution.clip(low, high), span, sides
