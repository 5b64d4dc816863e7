"""Exact minimisers of |z − A·β|² + l1·Σ|βⱼ| + l2·Σβⱼ², on a small matrix A.

Coordinate descent stalls on terms as alike as powers of x. An active-set method ends in a
finite number of steps at the exact answer (feature-sign search, Lee et al. 2007).
"""

import numpy as np

from curvefit_app.arrays import Array, Mask, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.linear.lasso_path import Homotopy
from curvefit_app.progress import checkpoint

_EPS = float(np.finfo(float).eps)


def factor(a: Array, l2: float) -> tuple[Array, Array]:
    """Q's upper rows and R, for A stacked on √l2·I.

    The ridge is never quite zero. That changes no answer, but makes a step with dependent
    columns run far along their null direction, where it meets a sign change and drops one.
    """
    ridge = np.maximum(np.sqrt(l2), 4 * _EPS * length(a))
    q, r = np.linalg.qr(np.concatenate([a, np.diag(ridge)]))
    return q[: len(a)], r


def minimise(a: Array, z: Array, l1: float, l2: float, start: Array | None = None) -> Array:
    """The minimiser, for l1 > 0. A `start` only shortens the search."""
    beta = np.zeros(a.shape[1]) if start is None else start.copy()
    signs = np.sign(beta)
    sizes = length(a)
    noise = 8 * _EPS * sizes * length(z)
    traces = 256 * _EPS * length(z) / sizes
    settled = set()
    for _ in range(200 + 50 * len(beta)):
        checkpoint()
        active = np.flatnonzero(signs)
        residual = z
        if len(active):
            q, r = factor(a[:, active], l2)
            inverse = np.linalg.inv(r)
            reduced = q.T @ z - (l1 / 2) * (signs[active] @ inverse)
            target, current = inverse @ reduced, beta[active]
            # In a tie, rounding leaves a trace of a term that should be exactly zero.
            crossing = np.flatnonzero(target * signs[active] <= traces[active])
            if len(crossing):
                steps = np.nan_to_num(current[crossing] / (current - target)[crossing]).clip(0, 1)
                beta[active] += steps.min() * (target - current)
                first = active[crossing[steps == steps.min()]]
                beta[first] = signs[first] = 0
                continue
            beta[active] = target
            residual = z - q @ reduced
        pull = residual @ a
        excess = np.where(signs == 0, np.abs(pull) - (l1 / 2) * (1 + 1e-12) - noise, 0) / sizes
        # Every step lowers the objective, so only rounding can bring a sign pattern back.
        if excess.max() <= 0 or (pattern := signs.tobytes()) in settled:
            return beta
        settled.add(pattern)
        # With many terms, admitting several at a time saves most of the factorisations.
        worst = np.argsort(-excess, kind="stable")[: 1 + len(beta) // 24]
        worst = worst[excess[worst] > 0]
        signs[worst] = np.sign(pull[worst])
    raise CurvefitError("The penalised fit did not settle: raise λ, or use fewer terms.")


def path(a: Array, z: Array, l1: Array, l2: Array) -> Array:
    """The minimiser for each pair of strengths, from the largest down, as rows."""
    if not l1.any():
        return _with_signs(a, z, np.ones(a.shape[1]), l1, l2)[0]
    return _elastic_path(a, z, l1, l2) if l2.any() else _lasso_path(a, z, l1)


def _lasso_path(a: Array, z: Array, l1: Array) -> Array:
    """The homotopy's answers, solved again wherever they fail the optimality (KKT) conditions."""
    betas, half, sizes = Homotopy(a, z).at(l1), l1[:, None] / 2, length(a)
    pull = (z - betas @ a.T) @ a
    miss = np.where(betas != 0, np.abs(pull - half * np.sign(betas)), np.abs(pull) - half)
    noise = 64 * _EPS * np.outer(np.abs(betas) @ sizes + length(z), sizes)
    # A path is only cross-validated and plotted, so an error of 1 in 10⁴ in λ is harmless.
    for row in np.flatnonzero(~(miss <= 1e-4 * half + noise).all(axis=1)):
        betas[row] = minimise(a, z, l1[row], 0.0, betas[row - 1] if row else None)
    return betas


def _elastic_path(a: Array, z: Array, l1: Array, l2: Array) -> Array:
    """A full search runs only where a term enters or leaves; one SVD serves the λ between."""
    betas, done = np.zeros((len(l1), a.shape[1])), 0
    while done < len(l1):
        betas[done] = minimise(a, z, l1[done], l2[done], betas[max(done - 1, 0)])
        signs = np.sign(betas[done])
        done += 1
        # Among many terms the signs seldom hold for long enough to repay an SVD.
        if len(signs) < 40 or (done > 1 and (np.sign(betas[done - 2]) == signs).all()):
            betas[done:], holds = _with_signs(a, z, signs, l1[done:], l2[done:])
            done += int(np.append(holds, False).argmin())
    return betas


def _with_signs(a: Array, z: Array, signs: Array, l1: Array, l2: Array) -> tuple[Array, Mask]:
    """For each (l1, l2), the minimiser assuming these signs, and whether that assumption holds."""
    active, half, betas = signs != 0, l1[:, None] / 2, np.zeros((len(l1), len(signs)))
    u, s, vt = np.linalg.svd(a[:, active], full_matrices=False)
    inner = (s * (z @ u) - half * (vt @ signs[active])) / (s * s + l2[:, None])
    betas[:, active] = inner @ vt
    pull = (z - (inner * s) @ u.T) @ a[:, ~active]
    holds = (betas[:, active] * signs[active] > 0).all(axis=1) & (np.abs(pull) <= half).all(axis=1)
    return betas, holds
